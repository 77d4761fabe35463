"""process() keeps its device for the next call, but stays out of other processes' way."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BUILD, opencv_edges, picture, wait_until
from installation import FORKS_KNOWINGLY, call
from numpy.testing import assert_array_equal

IMAGE = picture()

# Preloaded, it moves the default lock into the working folder.
MOVED_LOCK = """
#include <fcntl.h>
#include <string.h>

int open64(const char *path, int flags, mode_t mode)
{
    return openat(AT_FDCWD, strcmp(path, "/var/lock/gpu.lock") ? path : "gpu.lock", flags, mode);
}
"""


def wait_for_alarms():
    wait_until(lambda: all(thread.name != "edgepipe-idle" for thread in threading.enumerate()))


def test_the_lock_is_given_up_and_taken_again(edgepipe, process, lock, monkeypatch):
    for _ in range(2):
        monkeypatch.setattr(edgepipe._idle, "_IDLE_SECONDS", 3600)
        assert_array_equal(process(IMAGE), opencv_edges(IMAGE))
        edgepipe._idle.end_alarms()
        assert not lock.is_free()
        monkeypatch.setattr(edgepipe._idle, "_IDLE_SECONDS", 0.1)
        edgepipe._idle.end_alarms()
        wait_until(lock.is_free)


def test_what_has_no_lock_or_has_clocks_stays_open(edgepipe, process, board, lock):
    process(IMAGE, lock_file=None)
    process(IMAGE, governor="performance")
    opened = set(edgepipe._lifetime._contexts)
    wait_for_alarms()
    assert len(opened) == 2 and edgepipe._lifetime._contexts == opened
    assert board.clocks()[0] == "performance" and not lock.is_free()


def test_calls_go_on_while_idle_contexts_are_closed(edgepipe, process, lock, monkeypatch):
    monkeypatch.setattr(edgepipe._idle, "_IDLE_SECONDS", 0)
    expected = opencv_edges(IMAGE)

    def work(_):
        assert_array_equal(process(IMAGE), expected)
        edgepipe._idle.end_alarms()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(300)))
    wait_until(lock.is_free)


def test_the_command_gets_its_turn_after_a_call_that_failed(script, place, board):
    running = script("""
        try:
            edgepipe.process(IMAGE, **BOARD, max_temp=30, cool_timeout=0)
        except edgepipe.Error as error:
            print(error.status)
        sys.stdin.read()
        """)
    running.expect("hot")
    place.hold("--lock-file", "gpu.lock").finish()
    running.finish()


def test_no_thread_or_lock_is_left_at_a_fork(script):
    """Python 3.12 and later count the threads there, and warn of more than one."""
    assert script("""
        import fcntl
        edgepipe.process(IMAGE, **BOARD)
        edgepipe.process(IMAGE, device="cpu")
        if os.fork() == 0:
            os._exit(0)
        print(threading.active_count(), len(edgepipe._lifetime._contexts))
        fcntl.flock(open("gpu.lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        print(edgepipe.process(IMAGE, device="cpu").shape)
        """).finish() == "1 0\n(48, 64)\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_workers_after_a_call_on_the_gpu(script, place, method):
    """A wide blur goes to a Mali. The options are the defaults, but for the board's paths."""
    call("gcc", "-shared", "-fPIC", "-o", place / "moved.so", place.put("moved.c", MOVED_LOCK))
    assert script(f"""
        import multiprocessing
        def work(image):
            return edgepipe.process(image, sigma=2, sysfs_root=BOARD["sysfs_root"],
                                    state_dir=BOARD["state_dir"])
        if __name__ == "__main__":
            expected = work(IMAGE)
            (info,) = (context.info() for context in edgepipe._lifetime._contexts)
            with multiprocessing.get_context("{method}").Pool(3) as pool:
                results = pool.map(work, [IMAGE] * 12, 1)
            print(info.backend, info.holds_lock, (np.array(results) == expected).all())
        """, EDGEPIPE_OPENCL_LIBRARY=BUILD / "libtest_driver.so", LD_PRELOAD=place / "moved.so",
                  PYTHONWARNINGS=FORKS_KNOWINGLY).finish() == "opencl True True\n"
    assert (place / "gpu.lock").exists()
