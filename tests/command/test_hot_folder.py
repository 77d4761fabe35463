"""`--files-from` on a pipe that stays open, and `--events`."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import encode, opencv_edges, picture, read, tree, unsanitized, wait_until
from test_pages import NAMES, scan

PNG, JPEG, OTHER = encode(picture(1)), encode(picture(2), ".jpg"), encode(picture(3))


def events_in(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


class Hot:
    """A run that is given names, and answers with their events."""

    def __init__(self, place, *arguments, **settings):
        (place / "in").mkdir(exist_ok=True)
        self.process = place.start("run", "--files-from", "-", "--events", "-",
                                   *(arguments or ["in", "out"]), **settings)

    def write(self, text):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def event(self):
        line = self.process.stdout.readline()
        assert line, self.process.messages
        return json.loads(line)

    def send(self, name):
        self.write(name + "\n")
        return self.event()


@pytest.mark.parametrize("threads, driver", [(1, None), (3, None), (3, {})])
def test_each_name_is_done_while_the_list_stays_open(place, threads, driver):
    hot = Hot(place, "--threads", threads, "in", "out", driver=driver)
    for name, seed in ("a", 1), ("day/b", 2), ("a", 3):
        place.put(f"in/{name}.png", encode(picture(seed)))
        event = hot.send(f"{name}.png")
        assert ("from other input" in (event.pop("reason") or "")) == (seed == 3)
        assert event == {"input": f"in/{name}.png", "status": "done",
                         "outputs": [f"out/{name}.png"]}
        assert np.array_equal(read(place / f"out/{name}.png"), opencv_edges(picture(seed)))
    hot.write("gone.png\nday/")
    assert hot.event()["status"] == "failed"
    assert hot.send("b.png")["input"] == "in/day/b.png"
    assert hot.process.finish(1).report["frames"] == {"done": 4, "failed": 1, "skipped": 0}


def busy_with(place, hot, name):
    """Returns once the run has read a picture that takes it a while."""
    place.put(f"in/{name}", encode(picture(5, 3000, 3000), ".pgm"))

    def bytes_read():
        return int(Path(f"/proc/{hot.process.pid}/io").read_text().split()[1])

    hot.send("gone")
    before = bytes_read()
    hot.write(name + "\n")
    wait_until(lambda: bytes_read() > before + 2 * 3000 * 3000)


def test_the_later_of_two_arrivals_wins(place):
    hot = Hot(place, "--threads", 3, "--small", "in", "out")
    busy_with(place, hot, "a.png")
    place.put("in/.new", PNG).rename(place / "in/a.png")
    assert [hot.send("a.png")["status"], hot.event()["status"]] == ["done", "done"]
    hot.process.finish(1)
    place.check_outputs(1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait(place, number):
    place.put("in/a.png", PNG)
    hot = Hot(place)
    hot.send("a.png")
    hot.process.send_signal(number)
    assert hot.process.wait() == -number
    # The summary comes only from a run that has ended by itself, within the grace period.
    assert "1 image in" in hot.process.messages and hot.process.report["signal"] == number


def test_native_code_takes_over_from_a_gpu_that_fails(place):
    place.put_pictures(6)
    hot = Hot(place, device="auto", driver={"fail": "clEnqueueNDRangeKernel:4+"})
    assert [hot.send(f"00{number}.png")["status"] for number in range(6)] == ["done"] * 6
    assert "fallback" in hot.process.finish().report
    place.check_outputs(6)


def test_a_fifo_may_get_its_writer_later(place):
    place.put("in/a.png", PNG)
    os.mkfifo(place / "list")
    process = place.start("run", "--files-from", "list", "in", "out")
    wait_until((place / "out").exists)
    (place / "list").write_text("a.png")
    process.finish()
    place.check_outputs(1)


@pytest.mark.parametrize("is_live", [True, False])
@pytest.mark.parametrize("files", [
    {"part.jpg": JPEG, "part.png": PNG}, {"part.png": PNG, "part.jpg": PNG},
    {"scan.tif": scan(), "scan.jpg": JPEG}, {"scan.p2.jpg": JPEG, "scan.tif": scan()}],
    ids=["other", "copy", "pages", "like a page"])
def test_a_namesake_that_comes_later_leaves_the_outputs_of_one_whole_run(place, files, is_live):
    hot = Hot(place)
    for name, data in files.items():
        place.put(f"in/{name}", data)
        if is_live:
            assert hot.send(name)["status"] == "done"
        else:
            place.run("run", "in", "out")
    hot.process.finish()
    place.run("run", "in", "whole")
    assert tree(place / "out") == tree(place / "whole")


def test_only_the_namesakes_own_output_is_renamed(place):
    place.put("in/a.jpg", JPEG)
    place.put("elsewhere/a.png", OTHER)
    place.run("run", "elsewhere", "out")
    place.run("run", "in/a.jpg", "in")
    before = tree(place / "in")["a.png"], tree(place / "out")["a.png"]
    for output in "in", "out":
        place.run("run", "in/a.jpg", output)
    assert (tree(place / "in")["a.png"], tree(place / "out")["a.png"]) == before


def test_outputs_inside_input_do_not_feed_back(place):
    place.put("in/a.png", PNG)
    hot = Hot(place, "in", "in/edges")
    assert hot.send("a.png")["outputs"] == ["in/edges/a.png"]
    assert hot.send("edges/a.png")["reason"] == "inside OUTPUT"
    assert hot.process.finish().report["frames"] == {"done": 1, "failed": 0, "skipped": 1}


def test_an_input_that_came_earlier_is_not_replaced(place):
    place.put("in/in/a.png", PNG)
    place.run("run", "in/in/a.png", "in/a.png")
    place.put("in/b.png", PNG)
    (place / "in/link.png").symlink_to(place.put("b.png", OTHER))
    before = tree(place / "in")
    hot = Hot(place, "--overwrite", "in", ".")
    assert hot.send("a.png")["status"] == "done"
    assert "among the inputs" in hot.send("in/a.png")["reason"]
    assert "link into OUTPUT" in hot.send("link.png")["reason"]
    hot.process.finish(1)
    assert tree(place / "in") == before


@pytest.mark.parametrize("names", [["A/a.png", "B/a.png"], ["B/a.png", "A/a.png"]])
def test_a_link_does_not_give_two_arrivals_one_output(place, names):
    place.put("in/A/a.png", PNG)
    place.put("in/B/a.png", OTHER)
    (place / "out/A").mkdir(parents=True)
    (place / "out/B").symlink_to("A")
    hot = Hot(place)
    assert {name: hot.send(name)["status"] for name in names} == {
        "A/a.png": "done", "B/a.png": "failed"}
    assert np.array_equal(read(place / "out/A/a.png"), opencv_edges(picture(1)))


def test_a_list_that_goes_wrong_after_an_output_is_not_wrong_usage(place):
    place.put("in/a.png", PNG)
    hot = Hot(place)
    hot.send("a.png")
    hot.write("a.png\0")
    assert hot.process.wait() == 1 and "--null" in hot.process.report["error"]


@unsanitized
def test_memory_stays_flat(place):
    tiny = place.put("tiny", encode(picture(0, 8, 8)))
    hot = Hot(place, "--threads", 2, "in", "out")

    def peak_after(numbers):
        for start in numbers[::100]:
            names = [f"cam.{number}.{'x' * 150}.png" for number in range(start, start + 100)]
            for name in names[::4]:
                os.link(tiny, place / "in" / name)
            hot.write("".join(name + "\n" for name in names))
            assert sum(hot.event()["status"] == "done" for _ in names) == 25
        return int(re.search(r"VmHWM:\s*(\d+)",
                             Path(f"/proc/{hot.process.pid}/status").read_text())[1])

    # By then the lists of failures are full, and each thread has had every kind of work.
    early = peak_after(range(4500))
    assert peak_after(range(4500, 10000)) - early < 300
    report = hot.process.finish(1).report
    assert report["frames"]["failed"] == 7500 and len(report["failures"]) == 1000
    assert "cam.9999." in "".join(failure["input"] for failure in report["failures"])


def test_events_tell_of_each_input_once_and_are_appended(place):
    odd = 'q"\\\n\x1b' + os.fsdecode(b"\xe9") + "写"
    for name, data in {f"{odd}.png": PNG, "scan.tif": scan(), "cut.jpg": JPEG[:900],
                       "notes.txt": "text"}.items():
        place.put(f"in/{name}", data)
    for _ in range(2):
        place.run("run", "--resume", "--events", "log", "in", "out", code=1)
    events = events_in(place / "log")
    first, second = ({event.pop("input"): event for event in part}
                     for part in (events[:4], events[4:]))
    shown = odd.replace("\udce9", "\\xe9")
    assert len(events) == 8 and "truncated" in first["in/cut.jpg"].pop("reason")
    assert first == {
        f"in/{shown}.png": {"outputs": [f"out/{shown}.png"], "status": "done", "reason": None},
        "in/scan.tif": {"outputs": [f"out/{name}" for name in NAMES], "status": "done",
                        "reason": None},
        "in/cut.jpg": {"outputs": [], "status": "failed"},
        "in/notes.txt": {"outputs": [], "status": "skipped", "reason": "not an image"}}
    assert second["in/scan.tif"] == {**first["in/scan.tif"], "status": "skipped",
                                     "reason": "up to date"}


def test_events_begin_on_a_line_of_their_own_and_do_not_tell_of_their_log(place):
    place.run("run", "--events", "log", "gone", "out", code=1)
    place.put("in/log", (place / "log").read_text() + '{"inp')
    place.put("in/a.png", PNG)
    place.run("run", "--events", "in/log", "in", "out")
    old, cut, new = (place / "in/log").read_text().splitlines()
    assert (json.loads(old)["input"], cut, json.loads(new)["input"]) == (
        "gone", '{"inp', "in/a.png")


@pytest.mark.parametrize("line", [
    "in/a.png", "in/bare", "in/empty.jpg", "hard", "notes", "other.json", "in", "out", "out/a.png",
    "to-output", "list --files-from list", "new --report new", "- --report -",
    "new --files-from gone", "new --report in/a.png", "notes --overwrite"])
def test_events_go_into_nothing_but_a_log(place, line):
    for name, data in {"in/a.png": PNG, "in/bare": PNG, "in/empty.jpg": "", "in/.hidden": "",
                       "notes": "mine\n", "other.json": '{"input": "a"}\n', "list": ""}.items():
        place.put(name, data)
    os.link(place / "in/empty.jpg", place / "hard")
    (place / "to-output").symlink_to("out/a.png")
    before = tree(place.root)
    result = place.run("run", "--events", *line.split(), "in", "out", code=2)
    assert tree(place.root) == {**before, result.log.name: result.log.read_bytes()}
    assert not (place / "out").exists() and not result.output


def test_events_on_standard_output(place):
    place.put("in/a.png", PNG)
    place.run("run", "--events", "-", "in/a.png", "-", code=2)
    with open(place.put("photo", JPEG), "ab") as photo:
        place.run("run", "--events", "-", "in", "out", stdout=photo, code=2)
    assert (place / "photo").read_bytes() == JPEG
    closed, pipe = os.pipe()
    os.close(closed)
    place.run("run", "--events", "-", "in", "out", stdout=pipe, stdin=subprocess.DEVNULL,
              code=-signal.SIGPIPE)


def test_events_that_cannot_be_written_fail_the_run_but_not_its_outputs(place):
    place.put_pictures(3)
    assert "events" in place.run("run", "--events", "/dev/full", "in", "out", code=1).messages
    place.check_outputs(3)
