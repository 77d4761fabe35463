"""Ctrl-C and other signals, which must reach the caller and leave the filter usable."""

import signal

SHOW_NOTICES = """
        import logging
        logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")"""


def test_ctrl_c_while_waiting_for_the_lock(script, lock):
    lock.take()
    waiting = script(SHOW_NOTICES + """
        try:
            edgepipe.Filter(**BOARD, lock_timeout=3600)
        except KeyboardInterrupt:
            print("interrupted")
        """)
    waiting.expect("waiting for the GPU lock")
    waiting.send_signal(signal.SIGINT)
    assert waiting.finish() == "interrupted\n"


def test_ctrl_c_in_each_of_two_cool_downs_and_then_a_frame(script, board):
    board.heat("gpu-thermal", 90)
    waiting = script(SHOW_NOTICES + """
        for _ in range(2):
            try:
                edgepipe.process(IMAGE, **BOARD)
            except KeyboardInterrupt:
                print("interrupted")
        print(edgepipe.process(IMAGE, **BOARD).shape)
        """)
    for _ in range(2):
        waiting.expect("too hot")
        waiting.send_signal(signal.SIGINT)
        waiting.expect("interrupted")
    waiting.expect("too hot")
    board.heat("gpu-thermal", 40)
    assert waiting.finish() == "(48, 64)\n"


def test_an_interrupted_filter_is_not_kept_alive(script, board):
    board.heat("gpu-thermal", 90)
    waiting = script(SHOW_NOTICES + """
        import gc
        gc.disable()
        try:
            edgepipe.Filter(**BOARD, governor="performance")(IMAGE)
        except KeyboardInterrupt:
            pass
        print("left")
        sys.stdin.read()
        """)
    waiting.expect("too hot")
    waiting.send_signal(signal.SIGINT)
    waiting.expect("left")
    assert board.clocks() == board.untouched()
    waiting.finish()


def test_a_handler_may_close_the_filter_that_it_interrupts(script, board):
    board.heat("gpu-thermal", 90)
    waiting = script(SHOW_NOTICES + """
        hot = edgepipe.Filter(**BOARD, governor="performance")
        signal.signal(signal.SIGTERM, lambda *_: (hot.close(), sys.exit(7)))
        try:
            hot(IMAGE)
        finally:
            print("left")
            sys.stdin.read()
        """)
    waiting.expect("too hot")
    waiting.terminate()
    waiting.expect("left")
    assert board.clocks() == board.untouched()
    waiting.finish(7)


def test_a_handler_that_returns_does_not_end_the_wait(script, board):
    board.heat("gpu-thermal", 90)
    waiting = script(SHOW_NOTICES + """
        hot = edgepipe.Filter(**BOARD)
        signal.signal(signal.SIGUSR1, lambda *_: print("pauses", hot.info.pauses))
        print(hot(IMAGE).shape, hot.info.pauses)
        """)
    waiting.expect("too hot")
    waiting.send_signal(signal.SIGUSR1)
    waiting.expect("pauses 1")
    board.heat("gpu-thermal", 40)
    assert waiting.finish() == "(48, 64) 1\n"


def test_no_interrupt_is_lost_whenever_it_comes(script, board):
    """Each call logs and polls. Its wait is too short to delay the next attempt."""
    board.heat("gpu-thermal", 90)
    assert script("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for attempt in range(600):
            hot = edgepipe.Filter(**BOARD, cool_timeout=1e-4, threads=1)
            try:
                signal.setitimer(signal.ITIMER_REAL, (1 + attempt % 300) * 1e-6)
                try:
                    hot(IMAGE)
                except edgepipe.Error:
                    pass
                for _ in range(10000):  # one long sleep could begin just after the signal
                    time.sleep(0.001)
                sys.exit("an interrupt was lost")
            except KeyboardInterrupt:
                hot.close()
        """).finish() == ""
