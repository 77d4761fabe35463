"""The interpreter's exit and fork(), with filters still open."""

import pytest
from harness import BUILD, COUNTERS
from installation import FORKS_KNOWINGLY


@pytest.mark.parametrize("opening", [
    "kept = edgepipe.Filter(**BOARD, governor='performance')",
    "edgepipe.process(IMAGE, **BOARD, governor='performance')"])
def test_the_clocks_are_restored_at_exit(script, board, opening):
    running = script(f"{opening}; print('open'); sys.stdin.read(); sys.exit(3)")
    running.expect("open")
    assert board.clocks()[0] == "performance"
    running.finish(3)
    assert board.clocks() == board.untouched()


def test_daemon_threads_end_quietly_and_do_not_set_the_clocks_again(script, board):
    """The main thread calls process() after the package's exit function, too."""
    running = script("""
        import atexit
        def work():
            while True:
                edgepipe.process(IMAGE, **BOARD, governor="performance")
                has_begun.set()
        def watch():
            while watched.info:
                time.sleep(0.001)
        has_begun, watched = threading.Event(), edgepipe.Filter(**BOARD, governor="performance")
        threads = [threading.Thread(target=job, daemon=True) for job in (work, work, watch)]
        for thread in threads:
            thread.start()
        has_begun.wait()
        atexit._run_exitfuncs()
        for thread in threads:
            thread.join()
        print(edgepipe.process(IMAGE, **BOARD, governor="performance").shape)
        os._exit(0)
        """)
    assert running.finish() == "(48, 64)\n"
    assert board.clocks() == board.untouched()


def test_exit_ends_the_waits_of_daemon_threads(script, board, lock):
    board.heat("gpu-thermal", 90)
    lock.take()
    script("""
        import logging
        waits = threading.Semaphore(0)
        logging.getLogger("edgepipe").setLevel(logging.INFO)
        logging.getLogger("edgepipe").addFilter(lambda record: waits.release())
        hot = {**BOARD, "lock_file": "other.lock", "governor": "performance"}
        for options in hot, BOARD:
            threading.Thread(target=edgepipe.process, args=[IMAGE], kwargs=options,
                             daemon=True).start()
            waits.acquire()
        """).finish()
    assert board.clocks() == board.untouched()


def test_a_hung_driver_does_not_keep_the_clocks_or_the_interpreter(script, board, place):
    script(f"""
        on_gpu = edgepipe.Filter(**dict(BOARD, device="gpu"), governor="performance")
        def work():
            while True:
                on_gpu(IMAGE)
        threading.Thread(target=work, daemon=True).start()
        while not np.fromfile("counters", np.int64)[{COUNTERS.index("hanging")}]:
            time.sleep(0.01)
        """,
           EDGEPIPE_OPENCL_LIBRARY=BUILD / "libtest_driver.so", DRIVER_COUNTERS=place / "counters",
           DRIVER_HANG="clWaitForEvents:50").finish()
    assert board.clocks() == board.untouched()


def test_a_forked_child_has_its_own_contexts_and_leaves_the_board_alone(script, board, lock):
    running = script("""
        inherited = edgepipe.Filter(**BOARD, governor="performance")
        unlocked = {**BOARD, "lock_file": None}
        expected = edgepipe.process(IMAGE, **unlocked)
        if os.fork() == 0:
            try:
                inherited(IMAGE)
            except edgepipe.Error as error:
                print(error)
            inherited.close()
            sys.exit(int((edgepipe.process(IMAGE, **unlocked) != expected).any()))
        print("status", os.wait()[1], (inherited(IMAGE) == expected).all())
        sys.stdin.read()
        """, PYTHONWARNINGS=FORKS_KNOWINGLY)
    running.expect("this Filter was opened before fork()")
    running.expect("status 0 True")
    assert board.clocks()[0] == "performance" and not lock.is_free()
    running.finish()
    assert board.clocks() == board.untouched()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_of_multiprocessing_restores_its_clocks(script, board, method):
    assert script(f"""
        import multiprocessing
        def work():
            edgepipe.process(IMAGE, **BOARD, governor="performance")
            print(open("{board.file("governor")}").read().strip())
        if __name__ == "__main__":
            worker = multiprocessing.get_context("{method}").Process(target=work)
            worker.start()
            worker.join()
        """).finish() == "performance\n"
    assert board.clocks() == board.untouched()
