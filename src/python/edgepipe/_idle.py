"""Closes the contexts that process() keeps, if they hold the lock for a second without a call."""

from __future__ import annotations

import os
import threading
import time

from ._context import Context
from ._pool import ContextPool

_IDLE_SECONDS = 1.0
# How long fork() waits for an alarm that is closing a device.
_PATIENCE_SECONDS = 2.0

_pools: set[ContextPool] = set()  # those that have had a call since an alarm looked at them
_is_alarm_set = False  # only a running alarm sets it, so Ctrl-C cannot leave it wrong


class _Alarm(threading.Thread):
    """Unlike a cancelled Timer, one that rings early still does its work."""

    def __init__(self, seconds: float) -> None:
        super().__init__(name="edgepipe-idle", daemon=True)
        self._seconds = seconds
        self.rings_early = threading.Event()

    def run(self) -> None:
        global _is_alarm_set
        _is_alarm_set = True
        self.rings_early.wait(self._seconds)
        _is_alarm_set = False  # first, so that a call which ends from now on sets another
        for pool in list(_pools):
            _pools.discard(pool)
            pool.close_idle(_keeps_others_waiting)
            ends = [context.idle_since for context in pool.idle() if _holds_lock(context)]
            if ends:
                watch(pool, min(ends) + _IDLE_SECONDS - time.monotonic())


def _holds_lock(context: Context) -> bool:
    """A build may be about to take it."""
    info = context.info()
    return info is not None and (info.holds_lock or info.is_building)


def _keeps_others_waiting(context: Context) -> bool:
    """A build counts as a call. Closing would wait for it, and so would the next call."""
    info = context.info()
    if info is not None and info.is_building:
        context.idle_since = time.monotonic()
    return time.monotonic() >= context.idle_since + _IDLE_SECONDS and _holds_lock(context)


def watch(pool: ContextPool, seconds: float = _IDLE_SECONDS) -> None:
    """Two calls may set an alarm each, which does no harm."""
    _pools.add(pool)
    if not _is_alarm_set:
        try:
            _Alarm(seconds).start()
        except RuntimeError:  # no thread can be had
            pool.close_idle(_holds_lock)


def _await_exit(thread: threading.Thread) -> None:
    """join() returns while the kernel still counts the thread, and Python warns by that count."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    if thread.is_alive():
        thread.join(_PATIENCE_SECONDS)
    while os.path.exists(f"/proc/self/task/{thread.native_id}") and time.monotonic() < deadline:
        time.sleep(1e-4)


def end_alarms() -> None:
    """One is set anew only if a context with the lock is still idle."""
    for thread in threading.enumerate():
        if isinstance(thread, _Alarm) and thread is not threading.current_thread():
            thread.rings_early.set()
            _await_exit(thread)


def _forget_parent() -> None:
    global _is_alarm_set
    _pools.clear()
    _is_alarm_set = False


os.register_at_fork(after_in_child=_forget_parent)
