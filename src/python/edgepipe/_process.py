"""Calls that filter or score an image, and keep the device open for the next."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _idle, _lifetime
from ._errors import ClosedError
from ._options import is_of_score, shows_options
from ._pool import ContextPool
from ._requests import Device, Request, request_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._arrays import Gradient, Gradients, Pixels
    from ._inputs import Picture
    from ._keywords import Keywords, ScoreKeywords

_pools: dict[Device, ContextPool] = {}


def _close_before_fork() -> None:
    """The child then finds the lock free, and Python finds no threads of ours to warn of."""
    for pool in list(_pools.values()):
        if not pool.sets_clocks:
            pool.close_idle(lambda context: True)
    _idle.end_alarms()


os.register_at_fork(before=_close_before_fork, after_in_child=_pools.clear)


def _run(request: Request, image: object, out: object) -> Any:
    device, wanted, order = request
    while not _lifetime.is_exiting():
        pool = _pools.get(device) or _pools.setdefault(device, ContextPool(dict(device)))
        try:
            return pool.process(wanted, order, image, out)
        except ClosedError:
            continue  # close() came just before this call, which therefore opens the device anew
        finally:
            if not pool.sets_clocks:
                _idle.watch(pool)
    # The caller is an atexit function that runs after ours, so nothing else would close it.
    pool = ContextPool(dict(device))
    try:
        return pool.process(wanted, order, image, out)
    finally:
        pool.close()


@overload
def process(image: Picture, out: Gradients | Gradient | None = None, *,
            edges: Literal["gradients"], **options: Unpack[Keywords]) -> Gradients: ...


@overload
def process(image: Picture, out: Pixels | None = None, *,
            edges: Literal["l1", "l2", "x", "y", "none", None] = None,
            **options: Unpack[Keywords]) -> Pixels: ...


@overload
def process(image: Picture, out: Pixels | Gradients | Gradient | None = None, *,
            edges: str, **options: Unpack[Keywords]) -> Any: ...


@shows_options()
def process(image: Picture, out: object = None, **options: object) -> Any:
    """Gives what Filter(**options)(image, out) does. No option carries over to the next call.

    The device stays open for the next call, but its lock is given up after a second without one.
    With clocks set, both are kept until close() or the interpreter's exit.
    """
    return _run(request_for(options, False), image, out)


@shows_options(is_of_score)
def score(image: Picture, **options: Unpack[ScoreKeywords]) -> float:
    """Gives the sharpness, cv2.Laplacian(grey, cv2.CV_64F).var(), with no blur unless asked.

    It shares its device with process(), and keeps it open in the same way.
    """
    return float(_run(request_for(dict(options), True), image, None))


def close() -> None:
    """Gives up the devices that process() and score() keep open. Filters are not affected."""
    for key in list(_pools):
        pool = _pools.pop(key, None)
        if pool:
            pool.close()
