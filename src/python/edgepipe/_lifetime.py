"""What becomes of open contexts when the interpreter exits or forks."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from collections.abc import Sequence

from ._context import Context

# How long the exit waits for calls on daemon threads, which a hung driver may never return.
_PATIENCE_SECONDS = 2.0

_contexts: set[Context] = set()
_exiting_thread: int | None = None
_is_worker_exit_watched = False


def track(context: Context) -> None:
    _contexts.add(context)
    end_thread_if_exiting()
    _watch_worker_exit()


def close_contexts(contexts: Sequence[Context]) -> None:
    # All are cancelled first, as one may be waiting for another to open the device.
    for context in contexts:
        context.cancel()
    for context in contexts:
        context.close()
        _contexts.discard(context)


def is_exiting() -> bool:
    return _exiting_thread is not None


def end_thread_if_exiting() -> None:
    """A daemon thread must not set the clocks again. SystemExit ends it without a traceback."""
    if is_exiting() and _exiting_thread != threading.get_ident():
        raise SystemExit


def _restore_clocks() -> None:
    for context in list(_contexts):
        context.restore_clocks(_PATIENCE_SECONDS)


def _close_at_exit() -> None:
    global _exiting_thread
    _exiting_thread = threading.get_ident()
    contexts = list(_contexts)
    for context in contexts:
        context.cancel()
    _restore_clocks()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for context in contexts:
        context.close_within(max(0, deadline - time.monotonic()))


def _watch_worker_exit() -> None:
    """multiprocessing's forked workers skip atexit, but run its own finalizers.

    Those run before the worker's other threads have ended, so the contexts stay open.
    """
    global _is_worker_exit_watched
    multiprocessing = sys.modules.get("multiprocessing")
    if not _is_worker_exit_watched and multiprocessing and multiprocessing.parent_process():
        _is_worker_exit_watched = True
        sys.modules["multiprocessing.util"].Finalize(None, _restore_clocks, exitpriority=0)


def _forget_parent() -> None:
    global _exiting_thread, _is_worker_exit_watched
    _contexts.clear()
    _exiting_thread = None
    _is_worker_exit_watched = False


atexit.register(_close_at_exit)
os.register_at_fork(after_in_child=_forget_parent)
