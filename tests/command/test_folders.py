"""Which files a run takes, and what it calls their outputs."""

import fcntl
import os
import pty
import shlex
import subprocess

import numpy as np
import pytest
from harness import BUILD, encode, opencv_edges, picture, read, tree, unsanitized, wait_until

PNG, JPEG = encode(picture(1)), encode(picture(2), ".jpg")


def test_a_tree_is_mirrored_and_a_bad_file_fails_alone(place):
    for name in ["day1/a.JPG", "day1/deep/b.jpeg", "c.jfif", "bare", "d.v2.jpg"]:
        place.put(f"in/{name}", JPEG)
    place.put("in/really-png.jpg", PNG)
    for name in ["._a.jpg", ".thumbnails/a.jpg", "notes.txt", "c.xmp"]:
        place.put(f"in/{name}", JPEG if name[0] == "." else "P5 is next")
    place.put("in/cut.jpg", JPEG[:900])
    result = place.run("run", "in/", "out", code=1)
    assert sorted(tree(place / "out")) == [
        "bare.png", "c.png", "d.v2.png", "day1/a.png", "day1/deep/b.png", "really-png.png"]
    assert np.array_equal(read(place / "out/really-png.png"), opencv_edges(picture(1)))
    assert result.report["frames"] == {"done": 6, "failed": 1, "skipped": 4}
    failure, summary = result.messages.splitlines()
    assert "in/cut.jpg: truncated" in failure
    assert "6 images" in summary and summary.endswith("1 failed, 4 skipped, on native CPU")
    assert result.output == b""


def test_names_are_literal_and_never_reach_the_terminal_raw(place):
    names = ["a b", "größe 写真", os.fsdecode(b"latin\xe9"), "two\nlines", "50%d off", "-dash",
             "cam:1", "\x1b[31mred\x9b", 'quo"te\\', "$(touch x)", "n" * 240,
             "a\u202egpj.exe", "\u2067isolated"]
    for name in names:
        place.put(f"in/{name}.jpg", JPEG)
        place.put(f"in/{name} bad.jpg", b"")
    result = place.run("run", "in", "out", code=1)
    assert sorted(tree(place / "out")) == sorted(f"{name}.png" for name in names)
    assert {failure["input"] for failure in result.report["failures"]} == {
        f"in/{name} bad.jpg".replace("\udce9", "\\xe9") for name in names}
    lines = result.messages.split("\n")
    assert len(lines) == len(names) + 2 and all(line.isprintable() for line in lines)
    assert "größe 写真" in result.messages


@pytest.mark.parametrize("option", ["--\x1b[2J\u202e", "-\x1b", "--s=\x1b", "--blur=\x1b"])
def test_nor_does_a_wrong_option(place, option):
    messages = place.run("run", option, "in", "out", code=2).messages
    assert "\\x1b" in messages and messages.replace("\n", "").isprintable()


def test_special_files_do_not_hang_a_run(place):
    place.put("in/real.png", PNG)
    place.put("elsewhere/far.png", PNG)
    os.mkfifo(place / "in/pipe.jpg")
    for link, target in {"zero.png": "/dev/zero", "up": "..", "folder": "../elsewhere",
                         "file.png": "../elsewhere/far.png", "loop.jpg": "loop.jpg"}.items():
        (place / "in" / link).symlink_to(target)
    report = place.run("run", "in", "out", code=1).report
    assert sorted(tree(place / "out")) == ["file.png", "real.png"]
    assert report["frames"] == {"done": 2, "failed": 1, "skipped": 4}
    assert "not a regular file" in place.run("run", "in/pipe.jpg", "x.png", code=1).messages


def test_unreadable_files_and_folders_fail_by_name(place):
    place.put("in/a.jpg", JPEG).chmod(0)
    place.put("in/shut/b.jpg", JPEG).parent.chmod(0)
    place.put("in/c.jpg", JPEG)
    report = place.run("run", "in", "out", code=1, unprivileged=True).report
    (place / "in/shut").chmod(0o700)
    assert sorted(failure["input"] for failure in report["failures"]) == ["in/a.jpg", "in/shut"]
    assert list(tree(place / "out")) == ["c.png"]


def test_shared_stems_keep_their_extensions_and_collisions_fail(place):
    for name in ["a.jpg", "a.png", "a.jpg.jpeg", "b.jpg", "b.png/c.jpg"]:
        place.put(f"in/{name}", JPEG)
    report = place.run("run", "in", "out", code=1).report
    assert sorted(tree(place / "out")) == ["a.jpg.png", "a.png.png", "b.png/c.png"]
    assert [failure["input"] for failure in report["failures"]] == ["in/a.jpg.jpeg", "in/b.jpg"]
    place.run("run", "--files-from", "-", "in", "shard", data=b"a.png\n")
    assert list(tree(place / "shard")) == ["a.png.png"]


@pytest.mark.parametrize("options", [[], ["--resume"]])
def test_a_link_that_gives_two_inputs_one_output(place, options):
    place.put("in/DCIM/a.png", PNG)
    place.put("in/dcim/a.jpg", JPEG)
    (place / "out/DCIM").mkdir(parents=True)
    (place / "out/dcim").symlink_to("DCIM")
    for _ in range(2):
        report = place.run("run", *options, "in", "out", code=1).report
        assert "collides" in report["failures"][0]["reason"] and len(report["failures"]) == 1
        assert np.array_equal(read(place / "out/DCIM/a.png"), opencv_edges(picture(1)))


@pytest.mark.parametrize("other, code", [(JPEG, 1), (PNG, 0)], ids=["other", "same"])
def test_another_inputs_output_that_takes_a_free_name_meanwhile_stays(place, other, code):
    place.put("in/a.png", PNG)
    place.put("other", other)
    with open(place.put("lock", "")) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        waiting = place.start("run", "--lock-file", "lock", "in", "out", driver={})
        wait_until((place / "out").exists)
        place.run("run", "other", "out/a.png")
        first = tree(place / "out")
    assert ("collides" in waiting.finish(code).messages) == bool(code)
    assert tree(place / "out") == first


def test_outputs_that_were_hard_linked_do_not_collide(place):
    place.put("in/a.png", PNG)
    place.run("run", "in", "out")
    for folder in "in", "out":
        os.link(place / folder / "a.png", place / folder / "b.png")
    assert place.run("run", "--resume", "in", "out").report["frames"]["skipped"] == 2
    assert place.run("run", "in", "out").report["frames"]["done"] == 2


def test_output_inside_input_is_not_read_back(place):
    place.put("in/a.png", PNG)
    for _ in range(2):
        assert place.run("run", "in", "in/edges").report["frames"]["done"] == 1
    assert list(tree(place / "in/edges")) == ["a.png"]


@pytest.mark.parametrize("operands", [
    "in in", "in link", "in/a.png in/a.png", "in/a.png link/a.png", "in/a.png in", "in .",
    "in/a.png alias.png", "links in", "in/a.png /dev/null --format png",
    "in/a.png b.png --report in/a.png", "in out --report in/in/a.png", "in in/in",
    "in/a.png b.png --report ./b.png", "in . --files-from list",
    "in out --files-from list --report list", "in new/../in", "in/a.png hard.png",
    "in out --report hard.png", "in out --report out/a.png", "in out --report to-output",
    "in in/in --overwrite", "in/a.png new/../in/a.png --overwrite",
    "in . --files-from list --overwrite", "in/a.png in in/in --exclude in/in --overwrite"])
def test_what_would_replace_an_input_is_refused_before_any_work(place, operands):
    place.put("in/a.png", PNG)
    place.put("in/in/a.png", JPEG)
    place.put("list", "in/a.png")
    (place / "link").symlink_to("in")
    (place / "alias.png").symlink_to("in/a.png")
    (place / "to-output").symlink_to("out/a.png")
    os.link(place / "in/a.png", place / "hard.png")
    (place / "links").mkdir()
    (place / "links/a.png").symlink_to("../in/a.png")
    before = tree(place.root)
    result = place.run("run", *operands.split(), code=2)
    assert tree(place.root) == {**before, result.log.name: result.log.read_bytes()}


def test_one_file_goes_into_a_folder_and_a_missing_one_fails(place):
    place.put("a.JPG", JPEG)
    place.run("run", "a.JPG", "new/", "--format", "jpeg")
    assert list(tree(place / "new")) == ["a.jpg"]
    place.put("a.png", PNG)
    place.run("run", "a.JPG", ".")
    assert (place / "a.png").read_bytes() == PNG and (place / "a.JPG.png").exists()
    assert place.run("run", "gone", "out", code=1).report["failures"][0]["input"] == "gone"


@pytest.mark.parametrize("listing", [
    b"000.png\nsub/001.png\n", b"\xef\xbb\xbf000.png\r\n\r\n \r\nsub/001.png",
    b"./000.png\n.\n./sub//001.png\n000.png\n", b"000.png\rsub/001.png\r",
    b"000.png\0sub/001.png\0"])
def test_lists_as_people_save_them(place, listing):
    place.put_pictures(3)
    place.put_pictures(3, "in/sub")
    place.put("list", listing)
    null = ["--null"] if b"\0" in listing else []
    report = place.run("run", "--files-from", "list", *null, "in", "out").report
    assert sorted(tree(place / "out")) == ["000.png", "sub/001.png"]
    assert report["frames"]["done"] == 2


@pytest.mark.parametrize("listing, cause", [("a.png\n".encode("utf-16"), "UTF-16"),
                                            (b"a.png\0b.png\0", "--null")])
def test_a_list_in_another_form_names_the_cause(place, listing, cause):
    place.put("in/a.png", PNG)
    result = place.run("run", "--files-from", "-", "in", "out", data=listing, code=2)
    assert cause in result.messages


@pytest.mark.parametrize("operand", ["in", "./in/", "link"])
def test_absolute_names_inside_input(place, operand):
    place.put_pictures(3, "in/sub")
    (place / "link").symlink_to("in")
    names = [place / name for name in ("in", "in/sub/000.png", "link/sub/001.png")]
    place.run("run", "--files-from", place.put("list", "\n".join(map(str, names))), operand, "out")
    assert sorted(tree(place / "out")) == ["sub/000.png", "sub/001.png"]


def test_a_slip_in_a_list_is_named_unless_the_file_is_called_so(place):
    for name in "a.png", "in/b.png", "c.png ":
        place.put(f"in/{name}", PNG)
    report = place.run("run", "--files-from", "-", "in", "out", code=1,
                       data=b"./in/a.png\na.png \nin/b.png\nc.png \n").report
    before, after = (failure["reason"] for failure in report["failures"])
    assert "INPUT before it" in before and "space after it" in after
    assert sorted(tree(place / "out")) == ["c.png", "in/b.png"]


def test_a_listed_name_cannot_lead_outside(place):
    secret = place.put("secret/a.png", PNG)
    place.put("in/b.png", PNG)
    (place / "in/door").symlink_to("../secret")
    names = f"../secret/a.png\n{secret}\ndoor/a.png\nx/../../secret/a.png\ngone.png\ngone\nb.png\n"
    report = place.run("run", "--files-from", "-", "in", "out", data=names.encode(), code=1).report
    assert report["frames"] == {"done": 1, "failed": 6, "skipped": 0}
    assert list(tree(place / "out")) == ["b.png"] and tree(place / "secret") == {"a.png": PNG}


def test_concurrent_shards_give_the_same_tree_as_one_run(place):
    for folder in "in", "in/a", "in/a/b c":
        place.put_pictures(12, folder)
        place.put(f"{folder}/003.jpg", JPEG)
    place.run("run", "in", "whole")
    command = shlex.join([str(BUILD / "edgepipe"), "run", "--device", "cpu", "--no-lock",
                          "--sysfs-root", "sys", "--state-dir", "state"])
    subprocess.run(["bash", "-o", "pipefail", "-c",
                    "find in -type f -printf '%P\\0' | parallel --pipe --recend '\\0' -N 4 -j 6 "
                    + shlex.quote(command + " --null --files-from - in shards")],
                   cwd=place.root, env={**os.environ, "HOME": str(place.root)}, check=True)
    assert tree(place / "shards") == tree(place / "whole") and len(tree(place / "whole")) == 39


def test_a_terminal_gets_a_bar_that_is_erased(place):
    place.put_pictures(5)
    ours, theirs = pty.openpty()
    place.run("run", "in", "out", stderr=theirs, env={"TERM": "xterm"})
    shown = os.read(ours, 65536).decode()
    assert "] 1/5 " in shown and "/s " in shown and " left" in shown
    assert shown.rsplit("\r\x1b[K", 1)[1].startswith("edgepipe: 5 images")


@unsanitized
def test_more_files_need_no_more_frames(place):
    for number in range(120):
        place.put(f"in/{number}.png", PNG)
    assert place.run("run", "--threads", "2", "in", "out").report["pool"]["buffers_created"] <= 6


@pytest.mark.parametrize("options", [
    "--blur 4", "--blur 0", "--blur 65", "--blur 5x", "--sigma -1", "--sigma nan", "--sigma 1,5",
    "--gain 0", "--gain 65", "--threshold 256", "--threshold -1", "--edges canny", "--border wrap",
    "--device tpu", "--device opencl:", "--threads 0", "--memory 0", "--quality 0", "--format gif",
    "--background 256", "--batch 0", "--null", "--size 2x2", "--nonsense",
    "--no-lock --governor performance", "--no-lock --max-freq 300", "--files-from gone",
    "--min-freq 900 --max-freq 300"])
def test_wrong_usage_touches_nothing(place, options):
    place.put("in/a.png", PNG)
    result = place.run("run", *options.split(), "in", "out", code=2)
    assert result.messages and sorted(os.listdir(place.root)) == ["in", result.log.name]


def test_the_report_has_every_key_and_can_go_to_standard_output(place):
    place.put("in/a.png", PNG)
    result = place.run("run", "--quiet", "--report", "-", "in", "out")
    result.log.with_suffix(".json").write_bytes(result.output)
    report = result.report
    assert result.messages == "" and "kernels" not in report
    assert (report["device"]["backend"], report["device"]["type"]) == ("cpu", "cpu")
    assert report["thermal"]["peak_celsius"] is None and report["thermal"]["pauses"] == 0
    assert report["failures"] == [] and report["pool"]["buffers_created"] == 1
    assert 0 < report["device_seconds"] < report["seconds"] and report["frames_per_second"] > 0
