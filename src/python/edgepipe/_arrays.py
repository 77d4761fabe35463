"""NumPy arrays as the library's images, copied only where it cannot address their rows."""

from __future__ import annotations

import ctypes as c
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _abi, _values
from ._abi import Format
from ._inputs import take_input
from ._options import Texts

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._inputs import Array

    Pixels = NDArray[np.uint8]
    Gradient = NDArray[np.int16]
    Gradients = tuple[Gradient, Gradient]

_UINT8, _INT16 = np.dtype(np.uint8), np.dtype(np.int16)
_GREY, _GREYS, _GRADIENTS = Format.GREY, (Format.GREY, Format.GREY16), Format.GRADIENTS
# An Image of one plane. ctypes takes several times as long to fill one in.
_ONE_PLANE = struct.Struct(f"iiiPn{c.sizeof(_abi.Image) - struct.calcsize('iiiPn')}x")
_first_byte_of: Callable[[Any], c.c_char] = c.c_char.from_buffer


def _is_addressable(array: Array) -> bool:
    """Each row must be contiguous, and must not overlap the next."""
    if array.flags.c_contiguous:
        return True
    row = array[0]
    return bool(row.flags.c_contiguous and abs(array.strides[0]) >= row.nbytes)


def describe(image_format: int, array: Array) -> bytes:
    """Gives the bytes of an Image, which only borrows the array's memory."""
    try:
        address = c.addressof(_first_byte_of(array))  # several times as fast as array.ctypes
    except TypeError:  # it is read-only, or has gaps
        address = array.ctypes.data
    height = len(array)
    # NumPy leaves the stride of a lone row arbitrary.
    stride = array.strides[0] if height > 1 else array.nbytes
    return _ONE_PLANE.pack(image_format, array.shape[1], height, address, stride)


def _describe_gradients(gx: Array, gy: Array) -> bytes:
    """The image of gx as far as its plane, and then the plane of gy with a blank one."""
    first, size = _abi.Image.planes.offset, c.sizeof(_abi.Plane)
    return describe(_GRADIENTS, gx)[:first + size] + describe(_GRADIENTS, gy)[first:-size]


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
        raise ValueError(f"out must have the result's shape {shape}, not {out.shape}")
    if _overlaps_itself(np.asarray(out)):
        raise ValueError("out is broadcast or overlaps itself, so its pixels share memory")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    return out


def _gradient_outputs(out: object, shape: tuple[int, ...]) -> tuple[Array, Array]:
    if out is None:
        # In one block, which malloc() keeps for the next call. It returns two to the system.
        both = np.empty((2, *shape), _INT16)
        return both[0], both[1]
    gx, gy = (_check_output(plane, shape, _INT16)
              for plane in _values.two("out for gradients", out))
    if np.shares_memory(gx, gy):
        raise ValueError("the two arrays of out overlap")
    return gx, gy


def _only_blurs(wanted: Texts) -> bool:
    return wanted.get("color") == b"true" or (
        wanted.get("edges") == b"none" and "threshold" not in wanted
        and wanted.get("gain", b"1.0") == b"1.0")


def _is_askew_on(output: Array, read: Array) -> bool:
    """The library paints over its input or apart from it, but not in between."""
    return bool(np.may_share_memory(output, read)) and (
        output.ctypes.data != read.ctypes.data or output.strides != read.strides)


class Arrays:
    """One call's input and outputs. It keeps their memory alive while the library works on it."""

    __slots__ = "input", "output", "_read", "_result", "_copies"

    def __init__(self, image: object, out: object, wanted: Texts, order: str | None) -> None:
        only_blurs = _only_blurs(wanted)
        pixels, input_format = take_input(image, order, not only_blurs)
        self._read = pixels if _is_addressable(pixels) else pixels.copy(order="C")
        self.input = describe(input_format, self._read)
        if _abi.SCORE in wanted:
            return
        shape, output_format = pixels.shape, _GREY
        if input_format not in _GREYS:
            if only_blurs or "overlay" in wanted:
                output_format = input_format
            else:
                shape = shape[:2]
        self._result: Any
        self._copies: list[tuple[Array, Array]] = []
        if wanted.get("edges") == b"gradients":
            self._result = _gradient_outputs(out, shape)
            self.output = _describe_gradients(*map(self._memory_for, self._result))
        elif out is None:
            self._result = np.empty(shape, _UINT8)
            self.output = describe(output_format, self._result)
        else:
            self._result = _check_output(out, shape, _UINT8)
            self.output = describe(output_format, self._memory_for(self._result))
            if "overlay" in wanted and _is_askew_on(self._result, self._read):
                self._read = self._read.copy()
                self.input = describe(input_format, self._read)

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
        return self._result
