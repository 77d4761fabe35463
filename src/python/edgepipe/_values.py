"""A keyword's value as text for the library, if it has the right type."""

from __future__ import annotations

import numbers
import os

import numpy as np


def _wrong_type(name: str, expected: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def integer(name: str, value: object) -> bytes:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise _wrong_type(name, "an integer", value)
    return b"%d" % int(value)


def real(name: str, value: object) -> bytes:
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
        raise _wrong_type(name, "a number", value)
    try:
        return b"%r" % float(value)
    except OverflowError:
        return b"inf"


def two(name: str, value: object) -> tuple[object, object]:
    if not isinstance(value, (tuple, list, np.ndarray)):
        raise _wrong_type(name, "a pair", value)
    if len(value) != 2:
        raise ValueError(f"{name} must be a pair, not {len(value)} items")
    return value[0], value[1]


def pair(name: str, value: object) -> bytes:
    return b",".join(real(f"each of {name}", item) for item in two(name, value))


def flag(name: str, value: object) -> bytes:
    if not isinstance(value, (bool, np.bool_)):
        raise _wrong_type(name, "True or False", value)
    return b"true" if value else b"false"


def _c_string(name: str, encoded: bytes) -> bytes:
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{name} cannot be empty or hold a NUL")
    return encoded


def word(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise _wrong_type(name, "a string", value)
    return _c_string(name, value.encode())


def choice(name: str, value: object) -> bytes:
    return word(name, value).lower()


def window(name: str, value: object) -> bytes:
    if isinstance(value, str) and value.lower() != "auto":
        raise ValueError(f'{name} must be (low, high) or "auto", not {value!r}')
    return b"auto" if isinstance(value, str) else pair(name, value)


def path(name: str, value: object) -> bytes:
    """It is made absolute, so that the clocks can be restored after a chdir()."""
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise _wrong_type(name, "a path", value)
    encoded = _c_string(name, os.fsencode(value))
    return encoded if encoded.startswith(b"/") else os.path.join(os.getcwdb(), encoded)
