"""The library's `log` and `cancelled` callbacks, built so that they lose no exception.

Python runs a signal's handler when the main thread next runs Python code. During a wait in the
library, that is on entering a callback. A function would get the KeyboardInterrupt before its first
`try`, and ctypes would print it and carry on. So neither callback is a Python function: `log` is a
built-in that stores its arguments, and `cancelled` resumes a generator that is inside a `try`.
"""

from __future__ import annotations

import ctypes as c
import functools
import logging
import operator
from collections.abc import Generator

from ._abi import LogLevel, Params

_logger = logging.getLogger("edgepipe")
_LEVELS: dict[int, int] = {LogLevel.WARNING: logging.WARNING, LogLevel.NOTICE: logging.INFO,
                           LogLevel.DETAIL: logging.DEBUG}


class _Level(c.c_int):
    """ctypes makes a new one for each call, so no message takes the key of another."""

    __hash__ = object.__hash__


# log(user, level, message) is user[level] = message, and cancelled(user) is user.poll().
_LOG = c.CFUNCTYPE(None, c.py_object, _Level, c.c_char_p)(operator.setitem)
_CANCELLED = c.CFUNCTYPE(c.c_bool, c.py_object)(operator.methodcaller("poll"))


class Callbacks(dict[_Level, bytes]):
    """One context's `user`. Its items are the messages that have yet to be logged."""

    def __init__(self) -> None:
        super().__init__()
        self.is_cancelled = False
        self._interruption: BaseException | None = None
        self._start_polling()

    def attach(self, params: Params) -> None:
        params.log, params.cancelled = c.cast(_LOG, c.c_void_p), c.cast(_CANCELLED, c.c_void_p)
        params.user = self

    def _start_polling(self) -> None:
        self._answers = self._answer_polls()
        # Once the generator has ended, the answer is always True.
        self.poll = functools.partial(next, self._answers, True)
        self.poll()

    def _answer_polls(self) -> Generator[bool, None, None]:
        try:
            yield False
            while not self.is_cancelled:
                self.log_messages()
                yield False
        except BaseException as interruption:
            self._interruption = interruption

    def log_messages(self) -> None:
        for level in list(self):
            message = self.pop(level, None)  # a thread that restores the clocks may have been first
            if message is not None:
                _logger.log(_LEVELS[level.value], "%s", message.decode(errors="backslashreplace"))

    def begin_call(self) -> None:
        if self._answers.gi_frame is None and not self.is_cancelled:
            self._start_polling()

    def finish_call(self) -> None:
        """Logs what is left, and raises what a signal's handler raised during the call."""
        try:
            if self:
                self.log_messages()
            if self._interruption is not None:
                raise self._interruption
        finally:
            self._interruption = None

    def close(self) -> None:
        """Ends the generator now. The garbage collector would drop an exception from it."""
        self.is_cancelled = True
        self.poll()
        self.finish_call()
