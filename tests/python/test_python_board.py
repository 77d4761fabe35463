"""The lock, the clocks, failures and messages, on a fake board."""

import logging
import pickle

import numpy as np
import pytest
from harness import BUILD, opencv_edges, picture
from installation import FORKS_KNOWINGLY
from numpy.testing import assert_array_equal

IMAGE = picture()
FAST = {"governor": "performance"}


def test_the_last_sharer_gives_back_the_board(edgepipe, open_filter, process, board, lock):
    first, second = open_filter(**FAST), open_filter(sigma=2, **FAST)
    process(IMAGE, **FAST)
    for close in first.close, edgepipe.close:
        close()
        assert board.clocks()[0] == "performance" and not lock.is_free()
    assert_array_equal(second(IMAGE), opencv_edges(IMAGE, 13, 2))
    second.close()
    assert board.clocks() == board.untouched() and lock.is_free()


def test_process_with_clocks_holds_its_lock_until_close(edgepipe, open_filter, process, board,
                                                        lock):
    process(IMAGE, **FAST)
    process(IMAGE, lock_file=None)
    for clash in lambda: open_filter(batch=3), lambda: process(IMAGE, batch=3):
        with pytest.raises(edgepipe.Error, match="this process already holds") as failure:
            clash()
        assert failure.value.status == "lock"
    edgepipe.close()
    assert lock.is_free()
    assert_array_equal(process(IMAGE, batch=3), opencv_edges(IMAGE))


def test_a_forgotten_filter_gives_back_the_board(open_filter, board, lock):
    open_filter(**FAST)(IMAGE)
    assert board.clocks() == board.untouched() and lock.is_free()


def test_relative_paths_outlast_a_change_of_folder(open_filter, board, place, monkeypatch):
    monkeypatch.chdir(place.root)
    with open_filter(sysfs_root="sys", state_dir="state", **FAST):
        assert board.clocks()[0] == "performance"
        monkeypatch.chdir("sys")
    assert board.clocks() == board.untouched()


@pytest.mark.parametrize("given, status, words", [
    ({"governor": "turbo"}, "clock", "turbo"),
    ({"max_temp": 30, "cool_timeout": 0}, "hot", "too hot"),
    ({"memory": 1, "canny": (1, 2)}, "memory", "budget")])
def test_a_failure_says_its_kind_and_can_leave_a_worker(edgepipe, process, board, given, status,
                                                        words):
    with pytest.raises(edgepipe.Error, match=words) as failure:
        process(np.zeros((2048, 2048), np.uint8), **given)
    received = pickle.loads(pickle.dumps(failure.value))
    assert (received.status, str(received)) == (status, str(failure.value))


def test_messages_go_to_the_logger_in_order(edgepipe, open_filter, board, caplog):
    caplog.set_level(logging.INFO, "edgepipe")
    with open_filter(max_temp=30, cool_timeout=0, **FAST) as find_edges:
        with pytest.raises(edgepipe.Error):
            find_edges(IMAGE)
        board.file("governor").unlink()
        board.file("governor").mkdir()
    assert [(record.name, record.levelname, record.getMessage()[:14]) for record in caplog.records
            ] == [("edgepipe", "INFO", "too hot: gpu-t"), ("edgepipe", "WARNING", "the GPU clocks")]


def test_without_opencl(script):
    assert script("""
        print(edgepipe.Filter(**{**BOARD, "device": None}).info.backend)
        try:
            edgepipe.process(IMAGE, **{**BOARD, "device": "gpu"})
        except edgepipe.Error as error:
            print(error.status)
        """, EDGEPIPE_OPENCL_LIBRARY="/nonexistent").finish() == "cpu\nno_device\n"


def test_a_gpu_gives_the_same_pixels_and_is_kept_from_a_forked_child(script):
    assert script("""
        native = edgepipe.process(IMAGE[::-1], **{**BOARD, "lock_file": None})
        with edgepipe.Filter(**{**BOARD, "device": "opencl:0"}) as on_gpu:
            print((on_gpu(IMAGE[::-1]) == native).all(), on_gpu.info.device_type)
        if os.fork():
            sys.exit(os.wait()[1])
        print(edgepipe.Filter(**{**BOARD, "device": "auto"}, sigma=3).info.backend)
        try:
            edgepipe.Filter(**{**BOARD, "device": "gpu"})
        except edgepipe.Error as error:
            print(error.status, "fork()" in str(error))
        os._exit(0)
        """, EDGEPIPE_OPENCL_LIBRARY=BUILD / "libtest_driver.so",
                  PYTHONWARNINGS=FORKS_KNOWINGLY).finish() == "True gpu\ncpu\nno_device True\n"
