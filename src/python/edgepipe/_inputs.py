"""What callers give as an image, as an array in one of the library's formats."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from . import _abi, _values
from ._abi import Format

if TYPE_CHECKING:
    from numpy.typing import NDArray

    class PillowImage(Protocol):
        def getbands(self) -> tuple[str, ...]: ...

    Array = NDArray[Any]
    Picture = NDArray[np.uint8] | NDArray[np.uint16] | PillowImage

_UINT8, _LITTLE_UINT16 = np.dtype(np.uint8), np.dtype("<u2")
_FORMATS = {(): Format.GREY, (1,): Format.GREY, (2,): Format.CHANNELS_2, (3,): Format.CHANNELS_3,
            (4,): Format.CHANNELS_4}
_ORDERS = {"bgr": Format.BGR, "rgb": Format.RGB, "bgra": Format.BGRA, "rgba": Format.RGBA}
# NumPy takes a Pillow image's samples as stored, be they indices, inks or hues.
_CONVERSIONS = {"1": "L", "P": "RGB", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB", "HSV": "RGB"}
_PILLOW_ORDERS = {"RGB": "rgb", "RGBA": "rgba", "RGBa": "rgba", "RGBX": "rgba"}


def check_order(pixel_format: object) -> str | None:
    if pixel_format is None:
        return None
    order = _values.choice("pixel_format", pixel_format).decode()
    if order not in _ORDERS:
        raise ValueError(f"pixel_format cannot be {pixel_format!r}: it is {'|'.join(_ORDERS)}")
    return order


def _from_pillow(image: Any, order: str | None, needs_grey: bool) -> tuple[Array, str | None]:
    if image.mode in _CONVERSIONS:
        has_alpha = image.mode == "P" and "transparency" in image.info
        image = image.convert("RGBA" if has_alpha else _CONVERSIONS[image.mode])
    mode, array = image.mode, np.asarray(image)
    if mode in _PILLOW_ORDERS:
        if order and not order.startswith("rgb"):
            raise ValueError(f"a Pillow image of mode {mode} is not {order}; give no pixel_format")
        return array, _PILLOW_ORDERS[mode]
    if mode in ("LA", "La"):
        return array[..., 0] if needs_grey else array, None
    if mode == "L" or mode.startswith("I;16"):
        return array, None
    # Before version 10.3, Pillow opens a PNG of 16 bits in this mode.
    if mode == "I" and not (array >> 16).any():
        return array.astype(np.uint16), None
    raise TypeError(f"a Pillow image must hold grey of up to 16 bits or colour, not mode {mode}; "
                    "convert it to mode L or RGB")


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or shape[2:] not in _FORMATS:
        raise ValueError(f"the image must be HxW, or HxWxC with 1 to 4 channels, not {shape}")
    height, width = shape[:2]
    # The library checks this too, but only after the output has been allocated.
    if not 0 < height * width <= _abi.MAX_PIXELS or max(height, width) > _abi.MAX_SIDE:
        raise ValueError(f"an image cannot have the shape {shape}: the limits are 1 to "
                         f"{_abi.MAX_SIDE} a side, and {_abi.MAX_PIXELS} pixels")


def _colour_format(channels: int, order: str | None, needs_grey: bool) -> Format:
    if order and len(order) != channels:
        raise ValueError(f'pixel_format="{order}" has {len(order)} channels, not {channels}')
    if order:
        return _ORDERS[order]
    if not needs_grey:
        return _FORMATS[channels,]
    if channels == 2:
        raise ValueError("an image of 2 channels can only be blurred: pass color=True, or take one")
    alpha = "a" * (channels - 3)
    raise ValueError(f"the order of an array's {channels} channels is never guessed: pass "
                     f'pixel_format="bgr{alpha}", as OpenCV has them, or "rgb{alpha}"')


@functools.lru_cache(64)
def _format_of(shape: tuple[int, ...], is_deep: bool, order: str | None,
               needs_grey: bool) -> Format:
    _check_shape(shape)
    if len(shape) == 2 or shape[2] == 1:
        return Format.GREY16 if is_deep else Format.GREY
    if is_deep:
        raise ValueError(f"an image of uint16 must be grey, not of {shape[2]} channels")
    return _colour_format(shape[2], order, needs_grey)


def take_input(image: object, order: str | None, needs_grey: bool) -> tuple[Array, Format]:
    """Only a blur alone does without the grey, and so without the order of the channels."""
    if hasattr(image, "getbands"):
        image, order = _from_pillow(image, order, needs_grey)
    array = np.asarray(image)
    is_deep = array.dtype != _UINT8
    if is_deep and array.dtype.type is not np.uint16:
        given = array.dtype if isinstance(image, np.ndarray) else type(image).__name__
        raise TypeError(f"the image must be an array of uint8 or uint16, not {given}")
    image_format = _format_of(array.shape, is_deep, order, needs_grey)
    return array.astype(_LITTLE_UINT16, copy=False) if is_deep else array, image_format
