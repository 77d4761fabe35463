"""One call that filters an image, and keeps the device open for the next."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _idle, _lifetime
from ._errors import ClosedError
from ._options import Texts, shows_options, split_options, texts_of
from ._pool import ContextPool

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._arrays import Gradient, Gradients, Pixels
    from ._keywords import Keywords

_pools: dict[frozenset[tuple[str, object]], ContextPool] = {}


def _close_before_fork() -> None:
    """The child then finds the lock free, and Python finds no threads of ours to warn of."""
    for pool in list(_pools.values()):
        if not pool.sets_clocks:
            pool.close_idle(lambda context: True)
    _idle.end_alarms()


os.register_at_fork(before=_close_before_fork, after_in_child=_pools.clear)


def _pool_for(device: Texts) -> ContextPool:
    key = frozenset(device.items())
    return _pools.get(key) or _pools.setdefault(key, ContextPool(device))


def _process_and_keep(device: Texts, wanted: Texts, image: object, out: object) -> Any:
    pool = _pool_for(device)
    try:
        return pool.process(wanted, image, out)
    finally:
        if not pool.sets_clocks:
            _idle.watch(pool)


def _process_and_close(device: Texts, wanted: Texts, image: object, out: object) -> Any:
    pool = ContextPool(device)
    try:
        return pool.process(wanted, image, out)
    finally:
        pool.close()


@overload
def process(image: Pixels, out: Gradients | Gradient | None = None, *,
            edges: Literal["gradients"], **options: Unpack[Keywords]) -> Gradients: ...


@overload
def process(image: Pixels, out: Pixels | None = None, *,
            edges: Literal["l1", "l2", "x", "y", "none", None] = None,
            **options: Unpack[Keywords]) -> Pixels: ...


@overload
def process(image: Pixels, out: Pixels | Gradients | Gradient | None = None, *,
            edges: str, **options: Unpack[Keywords]) -> Any: ...


@shows_options()
def process(image: Pixels, out: object = None, **options: object) -> Any:
    """Gives what Filter(**options)(image, out) does. No option carries over to the next call.

    The device stays open for the next call, but its lock is given up after a second without one.
    With clocks set, both are kept until close() or the interpreter's exit.
    """
    filter_options, device_options = split_options(options)
    wanted, device = texts_of(filter_options), texts_of(device_options)
    while not _lifetime.is_exiting():
        try:
            return _process_and_keep(device, wanted, image, out)
        except ClosedError:
            continue  # close() came just before this call, which therefore opens the device anew
    # The caller is an atexit function that runs after ours, so nothing else would close it.
    return _process_and_close(device, wanted, image, out)


def close() -> None:
    """Gives up the devices that process() keeps open. Filters are not affected."""
    for key in list(_pools):
        pool = _pools.pop(key, None)
        if pool:
            pool.close()
