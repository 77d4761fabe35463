import fcntl
import os
import signal
import subprocess

import pytest
from boards import Board
from harness import needs_root, wait_until

LOCKED = ["--lock-file", "gpu.lock"]


def is_held(path):
    return subprocess.run(["flock", "--nonblock", path, "true"]).returncode == 1


@pytest.mark.parametrize("options, driver, is_taken", [
    ([], None, False), ([], {}, True), (["--no-lock"], {}, False),
    (["--device", "opencl"], {"platforms": "cpu"}, False), (["--max-freq", "500"], None, True)])
def test_when_the_default_lock_is_taken(place, options, driver, is_taken):
    Board(place)
    process = place.hold(*options, driver=driver, rigged=True, env={"RIG_LOCK_FILE": "default"})
    assert (place / "default").exists() == is_taken == is_held(place / "default")
    process.finish()
    assert not is_held(place / "default")


def test_waiting_is_announced_once_with_the_holder(place):
    place.put_pictures(1)
    with open(place / "gpu.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = place.start("run", *LOCKED, "in", "out")
        process.wait_for("waiting for the GPU lock")
        result = place.run("run", *LOCKED, "--lock-timeout", "0.3", "in", "late", code=3)
        assert result.messages.count("waiting") == 1 and "still held" in result.report["error"]
        result = place.run("run", *LOCKED, "--lock-timeout", "0", "in", "late", code=3)
        assert "waiting" not in result.messages
        place.run("run", *LOCKED, "--no-lock", "in", "anyway")
        if f" {os.getpid()} " in open("/proc/locks").read():
            assert f"(pid {os.getpid()})" in process.messages
        place.check_outputs(0)
    assert process.finish().messages.count("waiting") == 1
    place.check_outputs(1)


def test_neighbours_that_queue_for_the_lock_leave_it_a_turn(place):
    """One of them is always in the queue, so the lock is never seen to be free."""
    turns = "while test ! -e stop; do flock gpu.lock sh -c 'touch busy; sleep 0.1'; done"
    neighbours = [subprocess.Popen(["sh", "-c", turns], cwd=place.root) for _ in range(2)]
    try:
        wait_until((place / "busy").exists)
        for _ in range(5):
            place.hold(*LOCKED, "--lock-timeout", "5").finish()
    finally:
        place.put("stop", "")
        for neighbour in neighbours:
            neighbour.wait()


def test_a_signal_ends_the_wait_and_a_kill_leaves_nothing_stale(place):
    holder = place.hold(*LOCKED)
    inode = (place / "gpu.lock").stat().st_ino
    waiter = place.start("stream", *LOCKED)
    waiter.wait_for("waiting")
    waiter.send_signal(signal.SIGINT)
    assert waiter.finish(-signal.SIGINT).report["frames"]["done"] == 0
    holder.kill()
    holder.wait()
    place.hold(*LOCKED, "--lock-timeout", "0").finish()
    assert (place / "gpu.lock").stat().st_ino == inode


@needs_root
@pytest.mark.parametrize("creator_is_root", [True, False])
def test_between_users_in_a_sticky_folder(place, creator_is_root):
    (place / "locks").mkdir()
    (place / "locks").chmod(0o1777)
    options = ["--lock-file", "locks/gpu.lock", "--lock-timeout", "0"]
    holder = place.hold(*options, unprivileged=not creator_is_root, umask=0o077)
    result = place.run("stream", *options, unprivileged=creator_is_root, code=3)
    assert "still held" in result.messages
    holder.finish()
    place.hold(*options, unprivileged=creator_is_root).finish()


def test_a_link_is_not_followed(place):
    (place / "gpu.lock").symlink_to("victim")
    assert "symbolic link" in place.run("stream", *LOCKED, code=3).messages
    assert not (place / "victim").exists()


def test_only_the_default_path_may_be_impossible(place):
    process = place.hold(driver={}, rigged=True, env={"RIG_LOCK_FILE": "no/such/folder"})
    assert "warning: going on without the GPU lock" in process.finish().messages
    assert "no/such" in place.run("stream", "--lock-file", "no/such/folder", code=3).messages


def test_a_gpu_that_fails_to_open_is_not_kept_locked(place):
    place.hold(device="auto", driver={"fail": "clCreateContext:1"}, rigged=True,
               env={"RIG_LOCK_FILE": "default"})
    assert (place / "default").exists() and not is_held(place / "default")
