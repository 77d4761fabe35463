"""One ep_context, which serves one call at a time and which any thread may close."""

from __future__ import annotations

import ctypes as c
import threading
from collections.abc import Callable

from . import _abi
from ._callbacks import Callbacks
from ._errors import ClosedError, exception_for
from ._info import Info, copy_info
from ._library import library
from ._options import Texts, make_params


class Context:
    def __init__(self, device: Texts) -> None:
        self.filter: Texts | None = None
        self.idle_since = 0.0  # on the monotonic clock
        self._device = device
        self._handle = c.c_void_p()
        self._error = _abi.Error()
        self._callbacks = Callbacks()
        # Both are re-entrant, because a signal's handler may call close() on a thread within them.
        self._call_lock = threading.RLock()
        self._handle_lock = threading.RLock()  # for what must not wait for a call to end
        self._is_in_call = False

    def use_filter(self, wanted: Texts) -> None:
        """The first use opens the device."""
        if wanted == self.filter:
            return
        self.filter = None  # after Ctrl-C, it is not known whether the change was made
        if self._handle:
            self._call(library.ep_set_filter, self._handle, make_params(wanted))
        else:
            params = make_params(wanted | self._device)
            params.share_matching = True
            params.are_stills = True
            params.ways = 1 << _abi.Way.PLAIN
            self._callbacks.attach(params)
            self._call(library.ep_open, params, self._handle)
        self.filter = wanted

    def process(self, source: bytes, target: bytes) -> None:
        self._call(library.ep_process_image, self._handle, source, target)

    def score(self, source: bytes) -> float:
        sharpness = c.c_double()
        self._call(library.ep_score_image, self._handle, source, sharpness)
        return sharpness.value

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        with self._call_lock:
            try:
                self._is_in_call = True
                self._callbacks.begin_call()
                if self._callbacks.is_cancelled:
                    raise ClosedError()
                status = function(*arguments, self._error)
            finally:
                self._is_in_call = False
                if self._callbacks.is_cancelled:
                    self.close()
                self._callbacks.finish_call()
            if status:
                raise exception_for(self._error)

    def info(self) -> Info | None:
        """None unless it is open."""
        raw = _abi.Info()
        with self._handle_lock:
            if not self._handle:
                return None
            library.ep_get_info(self._handle, raw)
            return copy_info(raw)

    def cancel(self) -> None:
        """Ends any wait, and refuses later calls. A call under way closes the context after it."""
        self._callbacks.is_cancelled = True

    def close(self) -> None:
        self.cancel()
        with self._call_lock, self._handle_lock:
            # Only a signal's handler or a log handler gets here during a call, and cannot wait.
            if not self._is_in_call:
                library.ep_close(self._handle)
                self._callbacks.close()

    def close_within(self, seconds: float) -> None:
        """Leaves the context open if a call stays in the driver for that long."""
        if self._call_lock.acquire(timeout=seconds):
            try:
                self.close()
            finally:
                self._call_lock.release()

    def restore_clocks(self, seconds: float) -> None:
        """The lock is only held for long in ep_close(), which sees to the clocks first."""
        if self._handle_lock.acquire(timeout=seconds):
            try:
                if self._handle:
                    library.ep_restore_clocks(self._handle)
            finally:
                self._handle_lock.release()
        self._callbacks.log_messages()
