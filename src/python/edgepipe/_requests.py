"""The keywords of process() and score(), which are converted once if calls repeat them."""

from __future__ import annotations

import marshal
from typing import NamedTuple

from . import _abi
from ._inputs import check_order
from ._options import OPTIONS, Texts, split_options, texts_of

Device = frozenset[tuple[str, bytes]]


class Request(NamedTuple):
    device: Device
    wanted: Texts
    order: str | None


_MOST_KNOWN = 256
_PLAIN_TYPES = {type(None), bool, int, float, str}
# What a relative path means changes with the working folder.
_PATHS = {keyword for keyword, option in OPTIONS.items() if option.kind == _abi.OptionKind.PATH}

_known: dict[bytes, Request] = {}


def _convert(options: dict[str, object], is_score: bool) -> Request:
    given = dict(options)
    order = check_order(given.pop("pixel_format", None))
    filter_options, device_options = split_options(given)
    device, wanted = texts_of(device_options), texts_of(filter_options)
    if is_score:
        wanted[_abi.SCORE] = b"true"
    return Request(frozenset(device.items()), wanted, order)


def _is_plain(value: object) -> bool:
    """To marshal, NumPy's values are bytes of no type."""
    items = value if isinstance(value, (tuple, list)) else [value]
    return _PLAIN_TYPES.issuperset(map(type, items))


def request_for(options: dict[str, object], is_score: bool) -> Request:
    try:
        # Unlike ==, this tells 1 from 1.0 and True. Version 2 ignores the values' identities.
        key = marshal.dumps((options, is_score), 2)
    except ValueError:
        return _convert(options, is_score)
    request = _known.get(key)
    if request is None:
        request = _convert(options, is_score)
        if _PATHS.isdisjoint(options) and all(map(_is_plain, options.values())):
            if len(_known) >= _MOST_KNOWN:
                _known.clear()
            _known[key] = request
    return request
