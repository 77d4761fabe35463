"""The contexts behind one Filter, or behind process() with one set of device options."""

from __future__ import annotations

import dataclasses
import os
import time
from collections.abc import Callable
from typing import Any

from . import _abi, _lifetime
from ._arrays import Arrays
from ._context import Context
from ._errors import ClosedError, Error
from ._info import Info
from ._options import Texts, make_params


class ContextPool:
    """Each call has a context to itself, so that no other can change its filter under it.

    There are as many as there have been calls at once, and the library puts them on one device.
    Single operations on the lists are atomic; a lock could be left held by fork() or by Ctrl-C.
    """

    def __init__(self, device: Texts) -> None:
        make_params(device)  # so that no pool is kept for values that are refused
        self.sets_clocks = any(device.get(keyword, b"0") != b"0"
                               for keyword in ("governor", "min_freq", "max_freq"))
        self._device = device
        self._owner = os.getpid()
        self._contexts: list[Context] = []
        self._idle: list[Context] = []
        self._is_closed = False

    def check_usable(self) -> None:
        if self._owner != os.getpid():
            raise Error("this Filter was opened before fork(); open another in this process",
                        "closed")
        if self._is_closed:
            raise ClosedError()

    def _take(self) -> Context:
        self.check_usable()
        try:
            return self._idle.pop()
        except IndexError:
            return self._add_context()

    def _add_context(self) -> Context:
        context = Context(self._device)
        self._contexts.append(context)
        _lifetime.track(context)
        if self._is_closed:  # close() may have gone through the list already
            _lifetime.close_contexts([context])
        return context

    def run(self, wanted: Texts, arrays: Arrays | None) -> Any:
        """Gives the result. Without arrays, it only makes the filter ready."""
        try:
            context = self._take()
            try:
                context.use_filter(wanted)
                if arrays is None:
                    return None
                if _abi.SCORE in wanted:
                    return context.score(arrays.input)
                context.process(arrays.input, arrays.output)
            finally:
                context.idle_since = time.monotonic()
                self._idle.append(context)
        except Error:
            _lifetime.end_thread_if_exiting()
            raise
        return arrays.finish()

    def process(self, wanted: Texts, order: str | None, image: object, out: object) -> Any:
        try:
            arrays = Arrays(image, out, wanted, order)
        except ValueError:
            make_params(wanted)  # a misspelt value is the likelier cause
            raise
        return self.run(wanted, arrays)

    def info(self, current: Texts) -> Info:
        self.check_usable()
        # The variant and the tuning depend on the filter, which idle contexts may not have yet.
        contexts = sorted(self._contexts, key=lambda context: context.filter != current)
        infos = [info for info in map(Context.info, contexts) if info]
        if not infos:
            _lifetime.end_thread_if_exiting()
            raise ClosedError()
        return dataclasses.replace(infos[0], copied_frames=sum(i.copied_frames for i in infos))

    def idle(self) -> list[Context]:
        return list(self._idle)

    def close_idle(self, is_unwanted: Callable[[Context], bool]) -> None:
        """Calls under way are not affected, and later ones open what they need."""
        for context in filter(is_unwanted, self.idle()):
            try:
                self._idle.remove(context)
            except ValueError:
                continue  # a call has just taken it
            _lifetime.close_contexts([context])
            self._contexts.remove(context)

    def close(self) -> None:
        self._is_closed = True
        if self._owner == os.getpid():
            _lifetime.close_contexts(list(self._contexts))
