"""Keywords to fields of ep_params, with the command's names, units and ranges."""

from __future__ import annotations

import difflib
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Union

from . import _values
from ._abi import Border, Device, Edges

Option = Union[None, bool, int, float, str, bytes, os.PathLike[Any], Sequence[float]]
Fields = dict[str, object]
_Parser = Callable[[str, object], Fields]

_INT_MAX = 2**31 - 1
_A_YEAR = 3.2e7
_NUMBERED_DEVICE = re.compile(r"opencl:([0-9]+)", re.IGNORECASE)


def _field(field: str, check: Callable[..., object], *limits: object) -> _Parser:
    return lambda name, value: {field: check(name, value, *limits)}


def _parse_canny(name: str, value: object) -> Fields:
    low, high = (_values.real(f"a threshold of {name}", threshold, 0, sys.float_info.max)
                 for threshold in _values.pair(name, value))
    return {"canny_low": low, "canny_high": high}


def _parse_device(name: str, value: object) -> Fields:
    numbered = _NUMBERED_DEVICE.fullmatch(_values.text(name, value))
    if not numbered:
        return {"device": _values.choice(name, value, Device)}
    return {"device": Device.OPENCL,
            "device_index": _values.integer("the device's number", int(numbered[1]), 0, _INT_MAX)}


def _parse_memory(name: str, value: object) -> Fields:
    return {"memory_bytes": _values.integer(name, value, 1, 10**12) << 20}


FILTER_OPTIONS: dict[str, _Parser] = {
    "blur": _field("blur", _values.integer, 1, 63),
    "sigma": _field("sigma", _values.real, 0, 10),
    "edges": _field("edges", _values.choice, Edges),
    "gain": _field("gain", _values.real, 1 / 256, 64),
    "threshold": _field("threshold", _values.integer, 0, 255),
    "canny": _parse_canny,
    "color": _field("color", _values.flag),  # no field of ep_params; see _apply_color()
    "border": _field("border", _values.choice, Border),
}
DEVICE_OPTIONS: dict[str, _Parser] = {
    "device": _parse_device,
    "threads": _field("threads", _values.integer, 1, 1024),
    "memory": _parse_memory,
    "binaries": _field("binaries_dir", _values.path),
    "cache_dir": _field("cache_dir", _values.path),
    "build_timeout": _field("build_timeout", _values.real, 1e-9, _A_YEAR),
    "lock_file": _field("lock_file", _values.path),
    "lock_timeout": _field("lock_timeout", _values.real, 0, _A_YEAR),
    "no_lock": _field("no_lock", _values.flag),
    "governor": _field("governor", _values.word),
    "min_freq": _field("min_mhz", _values.integer, 1, 100000),
    "max_freq": _field("max_mhz", _values.integer, 1, 100000),
    "state_dir": _field("state_dir", _values.path),
    "batch": _field("batch", _values.integer, 1, _INT_MAX),
    "max_temp": _field("max_celsius", _values.real, 0, 200),
    "cool_timeout": _field("cool_timeout", _values.real, 0, _A_YEAR),
    "sysfs_root": _field("sysfs_root", _values.path),
}


def _unknown_option(name: str) -> TypeError:
    similar = difflib.get_close_matches(name, [*FILTER_OPTIONS, *DEVICE_OPTIONS], 1)
    hint = f"; did you mean {similar[0]!r}?" if similar else ""
    return TypeError(f"there is no option {name!r}{hint}")


def split_options(options: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Gives the filter's options, and those of the device and the board."""
    for_filter, for_device = {}, {}
    for name, value in options.items():
        if name in FILTER_OPTIONS:
            for_filter[name] = value
        elif name in DEVICE_OPTIONS:
            for_device[name] = value
        elif name != "colour":
            raise _unknown_option(name)
        elif "color" in options:
            raise TypeError("color and colour are one option, so give only one of them")
        else:
            for_filter["color"] = value
    return for_filter, for_device


def _parse(options: Mapping[str, object], parsers: Mapping[str, _Parser]) -> Fields:
    fields: Fields = {}
    for name, value in options.items():
        if value is not None:
            fields.update(parsers[name](name, value))
    return fields


def _apply_color(fields: Fields) -> None:
    if "canny_low" in fields or fields.setdefault("edges", Edges.NONE) != Edges.NONE:
        raise ValueError('color only blurs, so it cannot go with canny, or edges other than "none"')
    if "threshold" in fields or fields.get("gain", 1) != 1:
        raise ValueError("color only blurs, so it cannot go with gain or threshold")


def filter_fields(options: Mapping[str, object]) -> Fields:
    """The library checks the rest: an odd blur, and which options go together."""
    fields = _parse(options, FILTER_OPTIONS)
    if fields.pop("color", False):
        _apply_color(fields)
    return fields


def device_fields(options: Mapping[str, object]) -> Fields:
    return _parse(options, DEVICE_OPTIONS)
