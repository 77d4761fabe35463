"""Signals, kills and full disks lose nothing."""

import fcntl
import os
import resource
import signal
import subprocess

import pytest
from boards import Board
from harness import encode, picture, tree, wait_until


def put_large(place, count):
    for number in range(count):
        place.put(f"in/{number:03}.png", encode(picture(number % 3, 900, 700)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_broken_run_resumes_to_the_same_bytes(place, number):
    put_large(place, 24)
    place.run("run", "--small", "in", "whole")
    process = place.start("run", "--small", "in", "out")
    wait_until(lambda: any((place / "out").glob("0*")) and any((place / "out").glob(".*")))
    process.send_signal(number)
    process.finish(-number)
    whole, broken = tree(place / "whole"), tree(place / "out")
    finished = [name for name in broken if name in whole]
    assert 0 < len(finished) < 24 and all(broken[name] == whole[name] for name in finished)
    if number != signal.SIGKILL:
        assert process.report["frames"]["done"] == len(finished) == len(broken)
    report = place.run("run", "--small", "--resume", "in", "out").report
    assert report["frames"] == {"done": 24 - len(finished), "failed": 0, "skipped": len(finished)}
    assert tree(place / "out") == whole


def test_only_abandoned_temporaries_are_removed(place):
    place.put_pictures(1)
    dead, live = (place.put(f"out/.edgepipe-1-{number}.tmp", "part") for number in (1, 2))
    users = place.put("out/.edgepipe-notes.tmp", "mine")
    with open(live) as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        place.run("run", "in", "out")
    assert not dead.exists() and live.exists() and users.exists()


@pytest.mark.parametrize("kind", ["png", "jpeg", "pgm"])
def test_a_failed_write_leaves_the_earlier_output(place, kind):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    put_large(place, 2)
    place.run("run", "--format", kind, "--gain", "2", "in", "out")
    before = tree(place / "out")
    report = place.run("run", "--format", kind, "in", "out", code=1, preexec_fn=limit).report
    assert ["too large" in failure["reason"] for failure in report["failures"]] == [True, True]
    assert tree(place / "out") == before


def test_a_full_disk(place):
    (place / "disk").mkdir()
    mount = ["unshare", "-rm", "sh", "-c",
             'mount -t tmpfs -o size=1200k none disk || exit; "$@"; code=$?; cp -a disk out;'
             " exit $code", "sh"]
    if subprocess.run([*mount, "true"], cwd=place.root, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small file system")
    (place / "out").rmdir()
    put_large(place, 6)
    report = place.run("run", "--threads", "1", "in", "disk", code=1, prefix=mount).report
    assert all("No space left" in failure["reason"] for failure in report["failures"])
    assert 0 < place.check_outputs(report["frames"]["done"]) < 6


def test_a_read_only_output(place):
    place.put_pictures(2)
    (place / "out").mkdir(0o555)
    result = place.run("run", "in", "out", code=1, unprivileged=True)
    assert result.messages.count("Permission denied") == 2 and not tree(place / "out")


def test_a_file_that_vanishes_fails_alone(place):
    board = Board(place)
    board.heat("gpu-thermal", 99)
    place.put_pictures(5)
    process = place.start("run", "--threads", "1", "in", "out")
    process.wait_for("too hot")
    (place / "in/003.png").unlink()
    board.heat("gpu-thermal", 40)
    assert [failure["input"] for failure in process.finish(1).report["failures"]] == ["in/003.png"]
    place.check_outputs(4)


def test_a_signal_ends_a_run_whose_driver_hangs(place):
    board = Board(place)
    place.put_pictures(5)
    process = place.start("run", "--governor", "performance", "in", "out",
                          driver={"hang": "clWaitForEvents:2+"})
    wait_until(lambda: process.counters.hanging)
    assert board.clocks()[0] == "performance"
    process.terminate()
    assert process.finish(-signal.SIGTERM).report["signal"] == signal.SIGTERM
    assert board.clocks() == board.untouched()


def test_nohup_keeps_its_meaning(place):
    process = place.hold(prefix=["nohup"])
    process.send_signal(signal.SIGHUP)
    assert process.finish(data=b"12").report["frames"]["done"] == 3


def test_a_report_that_nobody_reads_does_not_outlast_a_signal(place):
    os.mkfifo(place / "report")
    process = place.hold("--report", "report")
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM
