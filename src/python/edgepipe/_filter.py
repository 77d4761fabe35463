"""A filter that its user opens and closes."""

from __future__ import annotations

import copy
import threading
import weakref
from typing import TYPE_CHECKING, Any, NoReturn, overload

from ._info import Info
from ._inputs import check_order
from ._options import is_of_filter, shows_options, split_options, texts_of
from ._pool import ContextPool

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._arrays import Gradient, Gradients, Pixels
    from ._inputs import Picture
    from ._keywords import FilterKeywords, Keywords


class Filter:
    """A filter on an open device, to be called with images. Any threads may use it at once.

    It holds the lock and the clocks until it is closed or collected, or the interpreter exits.
    """

    @shows_options()
    def __init__(self, *, edges: str | None = None, **options: Unpack[Keywords]) -> None:
        """None stands for an option's default."""
        given: dict[str, object] = {"edges": edges, **options}
        order = check_order(given.pop("pixel_format", None))
        filter_options, device_options = split_options(given)
        self._wanted = texts_of(filter_options), order  # in one piece, for calls during set()
        self._options = copy.deepcopy(filter_options)  # the caller may reuse a list for canny
        self._setting = threading.RLock()
        self._pool = ContextPool(texts_of(device_options))
        self._finalizer = weakref.finalize(self, self._pool.close)
        self._finalizer.atexit = False  # _lifetime sees to the exit
        try:
            self._pool.run(self._wanted[0], None)
        except BaseException:
            self.close()
            raise

    @overload
    def __call__(self, image: Picture, out: None = None) -> Any: ...

    @overload
    def __call__(self, image: Picture, out: Pixels) -> Pixels: ...

    @overload
    def __call__(self, image: Picture, out: Gradients | Gradient) -> Gradients: ...

    def __call__(self, image: Picture, out: object = None) -> Any:
        """Filters a uint8 array of HxW or HxWxC, a uint16 one of HxW, or a Pillow image.

        The result, in `out` if that is given, is a uint8 array, or with edges="gradients" a pair
        of int16 arrays, (gx, gy). Colour gives HxW, except with a blur alone or an overlay.
        """
        return self._pool.process(*self._wanted, image, out)

    @overload
    def set(self, **options: Unpack[FilterKeywords]) -> None: ...

    @overload
    def set(self, *, edges: str | None, **options: Unpack[FilterKeywords]) -> None: ...

    @shows_options(is_of_filter)
    def set(self, **options: object) -> None:
        """Changes some of the filter's options for later calls. If it fails, none is changed."""
        keeps_order = "pixel_format" not in options
        order = check_order(options.pop("pixel_format", None))
        changes, device_options = split_options(options)
        if device_options:
            raise ValueError(f"{', '.join(device_options)} cannot change while the device is open; "
                             "open another Filter")
        self._pool.check_usable()
        with self._setting:
            merged = {**self._options, **changes}
            texts = texts_of(merged)
            self._pool.run(texts, None)
            wanted = texts, self._wanted[1] if keeps_order else order
            self._options, self._wanted = copy.deepcopy(merged), wanted

    @property
    def info(self) -> Info:
        """The device's name, the back end and the counters. It never waits for the device."""
        return self._pool.info(self._wanted[0])

    def close(self) -> None:
        """Ends other threads' waits, lets their frames finish, and gives up the device."""
        self._pool.close()
        self._finalizer.detach()  # a Ctrl-C that came during a finalizer would be lost

    def __enter__(self) -> Filter:
        self._pool.check_usable()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Filter cannot be copied or pickled; open another with the same options")
