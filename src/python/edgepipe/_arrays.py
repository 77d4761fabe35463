"""NumPy arrays as the library's images, copied only where it cannot address their rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _abi, _values
from ._abi import Format

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
    Pixels = NDArray[np.uint8]
    Gradient = NDArray[np.int16]
    Gradients = tuple[Gradient, Gradient]

_UINT8, _INT16 = np.dtype(np.uint8), np.dtype(np.int16)
_FORMATS = {(): Format.GREY, (1,): Format.GREY, (2,): Format.CHANNELS_2, (3,): Format.CHANNELS_3,
            (4,): Format.CHANNELS_4}


def _is_addressable(array: Array) -> bool:
    """Each row must be contiguous, and must not overlap the next."""
    if array.flags.c_contiguous:
        return True
    row = array[0]
    return bool(row.flags.c_contiguous and abs(array.strides[0]) >= row.nbytes)


def describe(image_format: int, planes: Sequence[Array]) -> _abi.Image:
    """The result only borrows the arrays' memory."""
    height, width = planes[0].shape[:2]
    image = _abi.Image(image_format, width, height)
    for number, array in enumerate(planes):
        plane = image.planes[number]
        plane.data = array.ctypes.data
        # NumPy leaves the stride of a lone row arbitrary.
        plane.stride = array.strides[0] if height > 1 else array.nbytes
    return image


def _check_bands(image: Any) -> None:
    """NumPy takes a Pillow image's samples as stored, be they indices, inks or hues."""
    if hasattr(image, "getbands") and not re.fullmatch("(L|RGB)[AaX]?", image.mode):
        raise TypeError(f"a Pillow image must hold 8-bit grey or RGB, not mode {image.mode}; "
                        "convert it to mode L for edges, or to RGB for a blur")


def _check_input(image: object) -> Array:
    _check_bands(image)
    array = np.asarray(image)
    if array.dtype != _UINT8:
        given = array.dtype if isinstance(image, np.ndarray) else type(image).__name__
        raise TypeError(f"the image must be an array of uint8, not {given}")
    if array.ndim < 2 or array.shape[2:] not in _FORMATS:
        raise ValueError(f"the image must be HxW, or HxWxC with 1 to 4 channels, not {array.shape}")
    height, width = array.shape[:2]
    # The library checks this too, but only after the output has been allocated.
    if not 0 < height * width <= _abi.MAX_PIXELS or max(height, width) > _abi.MAX_SIDE:
        raise ValueError(f"an image cannot have the shape {array.shape}: the limits are 1 to "
                         f"{_abi.MAX_SIDE} a side, and {_abi.MAX_PIXELS} pixels")
    return array


def _overlaps_itself(array: Array) -> bool:
    """Slices are evenly spaced, so if any two share a byte, the first shares one with another."""
    if array.flags.c_contiguous:
        return False
    return bool(np.shares_memory(array[:1], array[1:])) or _overlaps_itself(array[0])


def _check_output(out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        given = out.dtype if isinstance(out, np.ndarray) else type(out).__name__
        raise TypeError(f"out must be an array of {dtype}, not {given}")
    if out.shape != shape:
        raise ValueError(f"out must have the image's shape {shape}, not {out.shape}")
    if _overlaps_itself(np.asarray(out)):
        raise ValueError("out is broadcast or overlaps itself, so its pixels share memory")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    return out


def _pixel_outputs(out: object, shape: tuple[int, ...]) -> list[Array]:
    return [np.empty(shape, _UINT8) if out is None else _check_output(out, shape, _UINT8)]


def _gradient_outputs(out: object, shape: tuple[int, ...]) -> list[Array]:
    if out is None:
        # In one block, which malloc() keeps for the next call. It returns two to the system.
        return list(np.empty((2, *shape), _INT16))
    gx, gy = (_check_output(plane, shape, _INT16)
              for plane in _values.two("out for gradients", out))
    if np.shares_memory(gx, gy):
        raise ValueError("the two arrays of out overlap")
    return [gx, gy]


class Arrays:
    """One call's input and outputs. It keeps their memory alive while the library works on it."""

    def __init__(self, image: object, out: object, edges: object) -> None:
        pixels = _check_input(image)
        input_format = _FORMATS[pixels.shape[2:]]
        if input_format != Format.GREY and edges != b"none":
            raise ValueError(f"an image of {pixels.shape[2]} channels can only be blurred: pass "
                             "color=True, or make it grey to find its edges")
        is_gradients = edges == b"gradients"
        self._outputs = (_gradient_outputs if is_gradients else _pixel_outputs)(out, pixels.shape)
        self._read = pixels if _is_addressable(pixels) else pixels.copy(order="C")
        self._copies: list[tuple[Array, Array]] = []
        self.input = describe(input_format, [self._read])
        self.output = describe(Format.GRADIENTS if is_gradients else input_format,
                               [self._memory_for(output) for output in self._outputs])

    def _memory_for(self, output: Array) -> Array:
        plain = np.asarray(output)  # a subclass such as np.matrix may index in its own way
        if _is_addressable(plain):
            return plain
        written = np.empty(plain.shape, plain.dtype)
        self._copies.append((plain, written))
        return written

    def finish(self) -> Any:
        """Fills any output that the library could not write itself, and gives the result."""
        for output, written in self._copies:
            np.copyto(output, written)
        return self._outputs[0] if len(self._outputs) == 1 else tuple(self._outputs)
