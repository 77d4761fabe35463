"""Checks of single values. ctypes would silently cut an integer or a string short."""

from __future__ import annotations

import math
import numbers
import os
from enum import IntEnum

import numpy as np


def _wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def _check_range(name: str, number: float, lowest: float, highest: float) -> None:
    if not lowest <= number <= highest:
        raise ValueError(f"{name} must be from {lowest:g} to {highest:.10g}, not {number}")


def integer(name: str, value: object, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise _wrong_type(name, "an integer", value)
    _check_range(name, int(value), lowest, highest)
    return int(value)


def real(name: str, value: object, lowest: float, highest: float) -> float:
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
        raise _wrong_type(name, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        number = -math.inf if value < 0 else math.inf
    _check_range(name, number, lowest, highest)
    return number


def flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise _wrong_type(name, "True or False", value)
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise _wrong_type(name, "a string", value)
    return value


def choice(name: str, value: object, choices: type[IntEnum]) -> int:
    try:
        return choices[text(name, value).upper()]
    except KeyError:
        listed = ", ".join(member.name.lower() for member in choices)
        raise ValueError(f"{name} must be one of {listed}, not {value!r}") from None


def _c_string(name: str, encoded: bytes) -> bytes:
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{name} cannot be empty or hold a NUL")
    return encoded


def word(name: str, value: object) -> bytes:
    return _c_string(name, text(name, value).encode())


def path(name: str, value: object) -> bytes:
    """It is made absolute, so that the clocks can be restored after a chdir()."""
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise _wrong_type(name, "a path", value)
    encoded = _c_string(name, os.fsencode(value))
    return encoded if encoded.startswith(b"/") else os.path.join(os.getcwdb(), encoded)


def pair(name: str, value: object) -> tuple[object, object]:
    if not isinstance(value, (tuple, list, np.ndarray)):
        raise _wrong_type(name, "a pair", value)
    if len(value) != 2:
        raise ValueError(f"{name} must be a pair, not {len(value)} items")
    return value[0], value[1]
