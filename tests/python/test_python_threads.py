"""Calls, changes and close() from several threads at once."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import opencv_edges, picture, wait_until
from numpy.testing import assert_array_equal

IMAGE = picture(0, 200, 100)


@pytest.fixture
def threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        yield pool
    sys.setswitchinterval(usual)


def test_each_call_of_process_has_its_own_options(process, threads):
    def work(blur):
        expected = opencv_edges(IMAGE, blur)
        return all(np.array_equal(process(IMAGE, blur=blur), expected) for _ in range(150))

    assert all(threads.map(work, [1, 3, 5, 7]))


def test_process_goes_on_through_close(edgepipe, process, threads, lock):
    expected = opencv_edges(IMAGE)

    def work():
        for _ in range(50):
            try:
                assert_array_equal(process(IMAGE), expected)
            except edgepipe.Error as error:
                assert "while this call waited" in str(error)

    workers = [threads.submit(work) for _ in range(2)]
    wait_until(lambda: edgepipe.close() or all(worker.done() for worker in workers))
    for worker in workers:
        worker.result()
    edgepipe.close()
    assert lock.is_free()


def test_a_call_has_the_filter_from_before_or_after_a_change(open_filter, threads):
    with open_filter(edges="gradients") as shared:
        allowed = [np.array(shared(IMAGE)), opencv_edges(IMAGE)]

        def work():
            for _ in range(150):
                result = shared(IMAGE)
                assert any(np.array_equal(result, expected) for expected in allowed)

        workers = [threads.submit(work) for _ in range(2)]
        while not all(worker.done() for worker in workers):
            shared.set(edges="l1")
            shared.set(edges="gradients")
        for worker in workers:
            worker.result()


def test_info_counts_the_copies_of_every_thread(open_filter, threads):
    with open_filter() as shared:
        list(threads.map(lambda image: shared(image, out=image), np.stack([IMAGE] * 200)))
        assert shared.info.copied_frames == 200


def test_close_waits_for_frames_under_way(edgepipe, open_filter, threads, lock):
    image = picture(1, 1000, 1000)
    expected = opencv_edges(image, 31, 5)
    shared, has_begun = open_filter(sigma=5), threading.Event()

    def work():
        with pytest.raises(edgepipe.Error, match="closed"):
            while np.array_equal(shared(image), expected):
                has_begun.set()

    workers = [threads.submit(work) for _ in range(3)]
    assert has_begun.wait(60)
    shared.close()
    assert lock.is_free()
    for worker in workers:
        worker.result()


def test_other_threads_run_during_a_cool_down_and_close_ends_it(edgepipe, open_filter, board,
                                                                threads):
    board.heat("gpu-thermal", 90)
    with open_filter(governor="performance", cool_timeout=60) as hot:
        waiting = threads.submit(hot, IMAGE)
        wait_until(lambda: hot.info.pauses == 1)
    assert board.clocks() == board.untouched()
    assert waiting.exception().status == "closed"


def test_the_gil_is_released_while_a_frame_is_filtered(open_filter, threads):
    image = np.full((4000, 2000), 9, np.uint8)
    out = np.zeros_like(image)
    with open_filter(edges="none", blur=63, threads=1) as blur:
        for _ in range(50):
            out.fill(0)
            work = threads.submit(blur, image, out=out)
            while not work.done():
                if out[::3999, 0].tolist() == [9, 0]:
                    return
    pytest.fail("this thread never saw a frame half done")


def test_opening_and_closing_leaks_no_thread_or_descriptor(edgepipe, open_filter, process):
    def counts():
        return [len(os.listdir(f"/proc/self/{kind}")) for kind in ("fd", "task")]

    before = counts()
    for number in range(30):
        open_filter()(IMAGE)
        process(IMAGE, threshold=number)
    assert len(edgepipe._lifetime._contexts) == 1
    edgepipe.close()
    assert not edgepipe._lifetime._contexts
    wait_until(lambda: all(now <= then for now, then in zip(counts(), before)), 10)
