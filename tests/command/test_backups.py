"""No image or video that edgepipe did not make is lost to an output or a report."""

import json
import os
import resource

import numpy as np
import pytest
from cards import JPEG, PNG, VIDEO
from harness import encode, opencv_edges, picture, read, tree

WRITERS = {"image": "run --format png in.jpg", "video": "stream in.y4m",
           "synced video": "stream --sync in.y4m", "report": "run in.jpg out.png --report"}
each_writer = pytest.mark.parametrize("writer", WRITERS)


def write(place, writer, name, *options, **settings):
    place.put("in.jpg", JPEG)
    place.put("in.y4m", VIDEO)
    return place.run(*WRITERS[writer].split(), name, *options, **settings)


@each_writer
def test_an_original_is_kept_once_with_a_warning(place, writer):
    place.put("to/x", PNG)
    assert "warning: to/x was not made by edgepipe, so it is kept as to/x~ " in write(
        place, writer, "to/x", "--quiet").messages
    assert write(place, writer, "to/x", "--quiet").messages == ""
    files = tree(place / "to")
    assert files.pop("x") != PNG and files == {"x~": PNG}


@each_writer
def test_overwrite_keeps_nothing_but_spares_a_hard_link(place, writer):
    os.link(place.put("to/x", PNG), place / "twin")
    assert write(place, writer, "to/x", "--overwrite", "--quiet").messages == ""
    assert os.listdir(place / "to") == ["x"] and (place / "to/x").read_bytes() != PNG
    assert (place / "twin").read_bytes() == PNG


@each_writer
def test_the_backup_is_made_where_a_link_leads(place, writer):
    place.put("to/x", PNG)
    (place / "link").symlink_to("to/x")
    write(place, writer, "link")
    assert (place / "link").is_symlink() and (place / "link").read_bytes() != PNG
    assert (place / "to/x~").read_bytes() == PNG


@each_writer
def test_an_original_that_cannot_be_renamed_stays(place, writer):
    name = "n" * 255
    place.put(f"to/{name}", PNG)
    assert "cannot make a backup" in write(place, writer, f"to/{name}", code=1).messages
    assert tree(place / "to") == {name: PNG}


@pytest.mark.parametrize("data, is_kept", [
    (JPEG, True), (VIDEO, True), (encode(picture(), ".webp"), True),
    (b"GIF89a\1\0\1\0\0\0\0;", True), (encode(picture(), ".bmp"), True),
    (encode(picture(), ".tif"), True), (b"P5 1 1 255 x", True), (JPEG[:900], True),
    (VIDEO.replace(b"Cmono", b"Cmono XEDGEPIPE=12"), True), (VIDEO + b" XEDGEPIPE=1\n", True),
    (VIDEO.replace(b"Cmono", b"XEDGEPIPE=1 Cmono"), False), (b"", False), (b"{}\n", False),
    (bytes(999), False), (PNG[:20], False)], ids=lambda value: str(value)[:20])
def test_what_counts_as_an_original(place, data, is_kept):
    place.put("to/x", data)
    write(place, "image", "to/x")
    assert tree(place / "to").get("x~") == (data if is_kept else None)


def test_a_file_that_cannot_be_read_is_kept(place):
    place.put("to/x", PNG).chmod(0)
    (place / "to").chmod(0o777)
    assert "cannot be read" in write(place, "image", "to/x", unprivileged=True).messages
    assert (place / "to/x~").stat().st_size == len(PNG)


def test_a_backup_replaces_nothing(place):
    place.put("to/x.~1~/inside", "mine")
    (place / "to/x.~2~").symlink_to("nowhere")
    for original in PNG, JPEG, VIDEO:
        place.put("to/x", original)
        write(place, "image", "to/x")
    files = tree(place / "to")
    del files["x"]
    assert files == {"x~": PNG, "x.~1~/inside": b"mine", "x.~3~": JPEG, "x.~4~": VIDEO}


def test_a_report_spares_a_photograph_that_is_not_listed(place):
    place.put("in/a.jpg", JPEG)
    place.put("in/b.png", PNG)
    place.run("run", "--files-from", "-", "--report", "in/b.png", "in", "out", data=b"a.jpg")
    assert (place / "in/b.png~").read_bytes() == PNG


def test_a_link_among_a_folders_outputs_is_replaced_and_its_target_spared(place):
    place.put("in/a.jpg", JPEG)
    (place / "out").mkdir()
    (place / "out/a.png").symlink_to(place.put("far.png", PNG))
    place.run("run", "in", "out")
    assert os.listdir(place / "out") == ["a.png"] and (place / "far.png").read_bytes() == PNG


def test_a_run_that_fails_early_moves_nothing(place):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    place.put("to/x.png", PNG)
    place.put("cut.jpg", JPEG[:900])
    place.put("large.png", encode(picture(0, 200, 200)))
    place.run("run", "cut.jpg", "to/x.png", code=1)
    place.run("run", "large.png", "to/x.png", code=1, preexec_fn=limit)
    place.run("stream", "cut.jpg", "to/x.png", code=1)
    assert tree(place / "to") == {"x.png": PNG}


@pytest.mark.parametrize("options", [[], ["--sync"]])
def test_a_stream_that_fails_late_leaves_the_backup_and_its_frames(place, options):
    place.put("to/x", VIDEO)
    place.run("stream", *options, "-", "to/x", data=VIDEO + b"FRAME\n1", code=1)
    assert tree(place / "to") == {"x~": VIDEO, "x": place.run("stream", data=VIDEO).output}


def test_backups_in_a_folder_are_skipped_and_change_no_names(place):
    for name in "a.jpg", "a.jpg~", "a.~1~", "old~/b.png":
        place.put(f"in/{name}", JPEG)
    assert place.run("run", "in", "out").report["frames"] == {"done": 1, "failed": 0, "skipped": 3}
    place.run("run", "--files-from", "-", "in", "out", data=b"a.jpg\na.jpg~\nold~/b.png")
    place.run("run", "in/a.jpg", "out")
    assert list(tree(place / "out")) == ["a.png"]


def test_concurrent_runs_keep_each_original_once(place):
    originals = {f"{number}.png~": encode(picture(number)) for number in range(60)}
    for name, data in originals.items():
        place.put(f"in/{name[:-1]}", PNG)
        place.put(f"out/{name[:-1]}", data)
    for process in [place.start("run", "in", "out") for _ in range(4)]:
        process.finish()
    assert {name: data for name, data in tree(place / "out").items() if "~" in name} == originals
    assert np.array_equal(read(place / "out/59.png"), opencv_edges(picture(1)))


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


@each_writer
@pytest.mark.parametrize("name, data", [
    ("P1.RAF", b"FUJIFILMCCD-RAW 0201"), ("x.pam", b"P7\nWIDTH 1\n"), ("x.tga", bytes(40))])
def test_an_image_that_is_known_only_by_its_name_is_kept(place, writer, name, data):
    place.put(name, data)
    write(place, writer, name)
    assert (place / f"{name}~").read_bytes() == data


@pytest.mark.parametrize("writer", ["video", "synced video"])
@pytest.mark.parametrize("data", [b"frames", VIDEO])
def test_a_video_respects_the_old_files_permissions(place, writer, data):
    os.link(place.put("x", data), place / "twin")
    (place / "x").chmod(0o444)
    assert "denied" in write(place, writer, "x", unprivileged=True, code=1).messages
    assert (place / "x").read_bytes() == data
    (place / "x").chmod(0o600)
    write(place, writer, "x")
    assert (place / "x").stat().st_mode & 0o777 == 0o600


def test_a_report_on_a_descriptor_reaches_neither_an_output_nor_a_file_being_read(place):
    with open(place / "out.png", "wb") as output:
        write(place, "report", "-", stdout=output, code=2)
    with open(place.put("photo", JPEG), "rb") as photo:
        write(place, "report", f"/dev/fd/{photo.fileno()}", pass_fds=[photo.fileno()], code=1)
    assert (place / "photo").read_bytes() == JPEG
