"""Without --overwrite, only edgepipe's own files and blank ones are replaced."""

import json
import os
import re
import resource
import signal

import cv2
import pytest
from cards import JPEG, PNG, VIDEO
from harness import SOURCE, encode, picture, read, tree, wait_until
from PIL import Image, PngImagePlugin
from test_damage import segment
from test_decoding import chunk

WRITERS = {"image": "run --format png in.jpg", "video": "stream in.y4m",
           "synced video": "stream --sync in.y4m", "report": "run in.jpg out.png --report"}
each_writer = pytest.mark.parametrize("writer", WRITERS)


def write(place, writer, name, *options, **settings):
    place.put("in.jpg", JPEG)
    place.put("in.y4m", VIDEO)
    return place.run(*WRITERS[writer].split(), name, *options, **settings)


@each_writer
def test_another_file_is_refused_before_any_work_and_an_own_one_is_replaced(place, writer):
    place.put("to/x", PNG)
    assert "--overwrite" in write(place, writer, "to/x", code=2).messages
    assert tree(place / "to") == {"x": PNG} and not (place / "out.png").exists()
    os.link(place / "to/x", place / "twin")
    for options in ["--overwrite"], []:
        assert write(place, writer, "to/x", "--quiet", *options).messages == ""
        assert os.listdir(place / "to") == ["x"] and (place / "to/x").read_bytes() != PNG
    assert (place / "twin").read_bytes() == PNG


@each_writer
def test_the_rule_holds_where_a_link_leads(place, writer):
    place.put("to/x", PNG)
    (place / "link").symlink_to("to/x")
    write(place, writer, "link", code=2)
    write(place, writer, "link", "--overwrite")
    assert (place / "link").is_symlink() and (place / "to/x").read_bytes() != PNG


@each_writer
def test_the_longest_name(place, writer):
    for _ in range(2):
        write(place, writer, "n" * 255)


REPORT = b'{\n  "frames": {\n    "done": 1\n  },\n  "pool": {}\n}\n'
NOTE = (SOURCE / "tests/formats/note-1.pgm").read_bytes()


@pytest.mark.parametrize("data, is_kept", [
    (JPEG, True), (VIDEO, True), (encode(picture(), ".webp"), True), (b"P5 1 1 255 x", True),
    (JPEG[:900], True), (b"\0\0\0\x18ftypmp42", True), (picture().tobytes(), True),
    (b"notes\n", True), (b"{}\n", True), (bytes(99999) + b"x", True), (REPORT * 2, True),
    (b"I saw " + NOTE, True), (NOTE.replace(b"options 1", b"options 3"), True),
    (VIDEO.replace(b"Cmono", b"Cmono XEDGEPIPE=12"), True), (VIDEO + b" XEDGEPIPE=1\n", True),
    (VIDEO.replace(b"Cmono", b"XEDGEPIPE=1 Cmono"), False), (b"", False), (bytes(99999), False),
    (REPORT, False), (NOTE, False), (PNG[:20], False)], ids=lambda value: str(value)[:20])
def test_what_may_be_replaced(place, data, is_kept):
    place.put("in/a.jpg", JPEG)
    place.put("in/b.jpg", JPEG)
    place.put("out/a.png", data)
    report = place.run("run", "in", "out", code=int(is_kept)).report
    assert [failure["input"] for failure in report["failures"]] == ["in/a.jpg"] * is_kept
    files = tree(place / "out")
    assert files == {"a.png": data if is_kept else files["b.png"], "b.png": files["b.png"]}


def annotate(path):
    """As an editor does that keeps the note."""
    image, text = Image.open(path), PngImagePlugin.PngInfo()
    text.add_text("Comment", image.info["Comment"])
    image.putpixel((5, 5), 255 - image.getpixel((5, 5)))
    image.save(path, pnginfo=text)


def save_smaller_with_trailer(path):
    note = re.search(rb"edgepipe-options[ -~]+", path.read_bytes())[0]
    data = encode(read(path), ".jpg", cv2.IMWRITE_JPEG_QUALITY, 50)
    path.write_bytes(data[:2] + segment(0xfe, note) + data[2:] + b"\0")


def change(path, at, data, length=None):
    old = path.read_bytes()
    path.write_bytes(old[:at] + data + old[at + (len(data) if length is None else length):])


@pytest.mark.parametrize("name, edit, is_kept", [
    ("x.png", annotate, True),
    ("x.png", lambda path: change(path, -12, chunk(b"tEXt", b"Author\0me"), 0), True),
    ("x.jpg", lambda path: path.write_bytes(path.read_bytes() + b"caption"), True),
    ("x.jpg", save_smaller_with_trailer, True),
    ("x.pgm", lambda path: change(path, 9000, b"\xff" * 5000), True),
    ("x.pgm", lambda path: change(path, 90000, bytes(600)), True),
    ("x.pgm", lambda path: change(path, 4096 * 20, bytes(4096)), False),
    ("x.png", lambda path: change(path, 5000, b"rot"), False)])
def test_an_output_that_was_edited_is_kept_and_a_damaged_one_is_not(place, name, edit, is_kept):
    """Half of the picture is flat, so the PGM has blocks of zeros from the start."""
    pixels = picture(0, 300, 400)
    pixels[:200] = 0
    place.put("in.png", encode(pixels))
    place.run("run", "in.png", name)
    whole = (place / name).read_bytes()
    edit(place / name)
    edited = (place / name).read_bytes()
    place.run("run", "in.png", name, code=2 * is_kept)
    assert edited != whole and (place / name).read_bytes() == (edited if is_kept else whole)


def test_a_file_that_cannot_be_read_is_kept(place):
    place.put("to/x", PNG).chmod(0)
    (place / "to").chmod(0o777)
    assert "cannot be read" in write(place, "image", "to/x", unprivileged=True, code=2).messages


def test_a_report_spares_a_photograph_that_is_not_listed(place):
    place.put("in/a.jpg", JPEG)
    place.put("in/b.png", PNG)
    place.run("run", "--files-from", "-", "--report", "in/b.png", "in", "out", data=b"a.jpg",
              code=2)
    assert (place / "in/b.png").read_bytes() == PNG


def test_a_file_that_appears_during_the_run_is_kept(place):
    process = place.hold("--report", "late")
    place.put("late", "mine")
    assert "--overwrite" in process.finish(1).messages and (place / "late").read_text() == "mine"


def test_a_forgotten_output_costs_no_capture(place):
    place.put("cap1.nv12", b"123456")
    place.put("cap2.nv12", b"abcdef")
    line = "stream --size 2x2 --pixel-format nv12 cap1.nv12 cap2.nv12".split()
    assert "--overwrite" in place.run(*line, code=2).messages
    assert (place / "cap2.nv12").read_bytes() == b"abcdef"


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_a_name_that_promises_a_container(place, options):
    place.put("long.mp4", "film")
    for name in "long.mp4", "new.MKV":
        assert "| ffmpeg -i - " in place.run("stream", *options, "-", name, code=2).messages
    assert (place / "long.mp4").read_text() == "film" and not (place / "new.MKV").exists()


def test_a_link_among_a_folders_outputs_is_replaced_and_its_target_spared(place):
    place.put("in/a.jpg", JPEG)
    (place / "out").mkdir()
    (place / "out/a.png").symlink_to(place.put("far.png", PNG))
    place.run("run", "in", "out")
    assert os.listdir(place / "out") == ["a.png"] and (place / "far.png").read_bytes() == PNG


def test_a_run_that_fails_early_leaves_the_old_file(place):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    place.put("to/x.png", PNG)
    place.put("cut.jpg", JPEG[:900])
    place.put("large.png", encode(picture(0, 200, 200)))
    place.run("run", "--overwrite", "cut.jpg", "to/x.png", code=1)
    place.run("run", "--overwrite", "large.png", "to/x.png", code=1, preexec_fn=limit)
    place.run("stream", "--overwrite", "cut.jpg", "to/x.png", code=1)
    assert tree(place / "to") == {"x.png": PNG}


@pytest.mark.parametrize("options", [[], ["--sync"]])
def test_a_stream_that_fails_keeps_the_old_video_and_its_own_frames(place, options):
    (place / "to").mkdir()
    cut, new = VIDEO + b"FRAME\n1", place.run("stream", data=VIDEO).output
    place.run("stream", *options, "--gain", "2", "-", "to/x", data=cut, code=1)
    old = (place / "to/x").read_bytes()
    for name in "x.part", "x.part2":
        result = place.run("stream", *options, "-", "to/x", data=cut, code=1)
        assert f"to/{name}," in result.messages
    assert tree(place / "to") == {"x": old, "x.part": new, "x.part2": new} and len(old) == len(new)


def test_a_stream_with_no_frames_keeps_the_old_video(place):
    (place / "to").mkdir()
    place.run("stream", "-", "to/x", data=VIDEO)
    before = tree(place / "to")
    result = place.run("stream", "-", "to/x", data=VIDEO.partition(b"FRAME")[0], code=1)
    assert "no frame came" in result.messages and tree(place / "to") == before


def start_video(place, grows, *options):
    """Leaves a stream open, with one frame written under the name `grows`."""
    process = place.start("stream", *options, "-", "x")
    os.write(process.stdin.fileno(), VIDEO)
    wait_until(lambda: (place / grows).exists() and b"FRAME" in (place / grows).read_bytes())
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_old_video_stays_whole_until_the_new_one_has_ended(place, number):
    old = place.put("x", VIDEO.replace(b"Cmono", b"Cmono XEDGEPIPE=1")).read_bytes()
    process = start_video(place, "x.part")
    assert (place / "x").read_bytes() == old
    process.send_signal(number)
    assert process.wait(60) == -number  # with its input still open, which would end it too
    new = place.run("stream", data=VIDEO).output
    assert [path.read_bytes() for path in sorted(place.root.glob("x*"))] == (
        [new] if number == signal.SIGINT else [old, new])


def test_a_signal_that_comes_twice_as_from_timeout_ends_the_video_too(place):
    place.put("x", VIDEO.replace(b"Cmono", b"Cmono XEDGEPIPE=1"))
    process = start_video(place, "x.part")
    process.terminate()
    wait_until(lambda: "ShdPnd:\t0000000000000000" in open(f"/proc/{process.pid}/status").read())
    os.kill(process.pid, signal.SIGTERM)
    assert process.wait(60) == -signal.SIGTERM and not (place / "x.part").exists()


@pytest.mark.parametrize("exists, options", [(False, []), (True, []), (False, ["--sync"])])
def test_two_streams_into_one_name_cannot_both_succeed(place, exists, options):
    if exists:
        place.run("stream", "-", "x", data=VIDEO)
    first = start_video(place, "x.part" if exists or options else "x", *options)
    second = place.run("stream", "--overwrite", "--gain", "2", "-", "x", data=VIDEO, code=None)
    codes = first.finish(None).returncode, second.returncode
    assert sorted(codes) == [0, 1]
    assert (place / "x").read_bytes() == place.run("stream", "--gain", 1 + codes[0],
                                                   data=VIDEO).output


@pytest.mark.parametrize("mode", ["a", "w"])
@pytest.mark.parametrize("name", ["/dev/stderr", "/dev/fd/2", "log"])
def test_a_report_to_standard_error_follows_what_is_there(place, name, mode):
    with open(place / "log", mode) as log:
        print("earlier", file=log, flush=True)
        write(place, "report", name, stderr=log)
        print("later", file=log)
    earlier, summary, *report, later = (place / "log").read_text().splitlines()
    assert (earlier, later) == ("earlier", "later") and "1 image in" in summary
    assert json.loads("".join(report))["frames"]["done"] == 1


@pytest.mark.parametrize("is_standard_output", [True, False])
def test_a_report_to_another_open_file_is_appended(place, is_standard_output):
    with open(place.put("log", "earlier\n"), "a") as log:
        if is_standard_output:
            write(place, "report", "log", stdout=log)
        else:
            write(place, "report", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
    earlier, report = (place / "log").read_text().split("\n", 1)
    assert earlier == "earlier" and json.loads(report)["frames"]["done"] == 1


@pytest.mark.parametrize("line", [
    "--report o in", "--report - in o", "--report link in /dev/stdout"])
def test_a_report_cannot_share_a_file_with_the_frames(place, line):
    place.put("in", VIDEO)
    (place / "link").symlink_to("o")
    with open(place.put("o", "earlier"), "a") as frames:
        assert "report" in place.run("stream", *line.split(), stdout=frames, code=2).messages
    assert (place / "o").read_text() == "earlier"


def test_report_and_frames_may_both_be_thrown_away(place):
    with open(os.devnull, "w") as nothing:
        result = place.run("stream", "--report", os.devnull, data=VIDEO, stdout=nothing)
    assert "1 frame in" in result.messages


def test_an_image_does_not_replace_the_log(place):
    with open(place.put("log", "earlier\n"), "a") as log:
        write(place, "image", "/dev/stderr", stderr=log, code=2)
    assert (place / "log").read_text().startswith("earlier\n")


def test_a_report_on_a_descriptor_reaches_neither_an_output_nor_a_file_being_read(place):
    with open(place / "out.png", "wb") as output:
        write(place, "report", "-", stdout=output, code=2)
    with open(place.put("photo", JPEG), "rb") as photo:
        write(place, "report", f"/dev/fd/{photo.fileno()}", pass_fds=[photo.fileno()], code=1)
    assert (place / "photo").read_bytes() == JPEG
