"""Keywords to the library's options. Its table names them, and it checks their values."""

from __future__ import annotations

import difflib
import inspect
import itertools
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _abi, _values
from ._abi import OptionKind, OptionScope
from ._errors import exception_for
from ._library import library

Texts = dict[str, bytes]  # by keyword, as the command would take them
_Function = TypeVar("_Function", bound=Callable[..., Any])

_TO_TEXT: dict[int, Callable[[str, object], bytes]] = {
    OptionKind.FLAG: _values.flag, OptionKind.INTEGER: _values.integer,
    OptionKind.MEBIBYTES: _values.integer, OptionKind.REAL: _values.real,
    OptionKind.PAIR: _values.pair, OptionKind.CHOICE: _values.choice,
    OptionKind.DEVICE: _values.choice, OptionKind.PATH: _values.path, OptionKind.WORD: _values.word,
    OptionKind.WINDOW: _values.window, OptionKind.COLOR: _values.word}

_TABLE: dict[str, _abi.Option] = {
    option.keyword: option
    for option in itertools.takewhile(lambda option: option.name, library.ep_options())}
OPTIONS = {keyword: option for keyword, option in _TABLE.items() if keyword != _abi.SCORE}
_OTHER_NAMES = {option.other_name.decode(): keyword for keyword, option in OPTIONS.items()
                if option.other_name}


def _unknown_option(name: str) -> TypeError:
    if name == _abi.SCORE:
        return TypeError("score is no keyword; call edgepipe.score(image)")
    similar = difflib.get_close_matches(name, [*OPTIONS, "pixel_format"], 1)
    hint = f"; did you mean {similar[0]!r}?" if similar else ""
    return TypeError(f"there is no option {name!r}{hint}")


def split_options(options: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Gives the filter's options, and those of the device and the board."""
    for_filter: dict[str, object] = {}
    for_device: dict[str, object] = {}
    for name, value in options.items():
        keyword = _OTHER_NAMES.get(name, name)
        if keyword not in OPTIONS:
            raise _unknown_option(name)
        if keyword != name and keyword in options:
            raise TypeError(f"{keyword} and {name} are one option, so give only one of them")
        is_filter = OPTIONS[keyword].scope == OptionScope.FILTER
        (for_filter if is_filter else for_device)[keyword] = value
    return for_filter, for_device


def texts_of(options: Mapping[str, object]) -> Texts:
    return {keyword: _TO_TEXT[OPTIONS[keyword].kind](keyword, value)
            for keyword, value in options.items() if value is not None}


def make_params(texts: Texts) -> _abi.Params:
    """The library's defaults, with these changed. It points into `texts`."""
    params, error = _abi.Params(), _abi.Error()
    library.ep_params_init(params)
    for keyword, text in texts.items():
        name = _TABLE[keyword].name
        if library.ep_params_set(params, name, text, error):
            error.message = error.message.replace(name, keyword.encode(), 1)
            raise exception_for(error)
    return params


_PIXEL_FORMAT_HELP = "pixel_format=bgr|rgb|bgra|rgba: the order of a colour array's channels"


def is_of_filter(option: _abi.Option) -> bool:
    return bool(option.scope == OptionScope.FILTER)


def is_of_score(option: _abi.Option) -> bool:
    return option.keyword in _abi.GREY_KEYWORDS or not is_of_filter(option)


def shows_options(is_shown: Callable[[_abi.Option], bool] = lambda option: True
                  ) -> Callable[[_Function], _Function]:
    """Puts the keywords in place of **options, for help() and inspect."""
    shown = {name: OPTIONS[_OTHER_NAMES.get(name, name)] for name in [*OPTIONS, *_OTHER_NAMES]}
    shown = {name: option for name, option in shown.items() if is_shown(option)}
    types = {"pixel_format": _abi.PIXEL_FORMAT_TYPE,
             **{name: option.annotation for name, option in shown.items()}}

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        before = [parameter for parameter in signature.parameters.values()
                  if parameter.kind == parameter.POSITIONAL_OR_KEYWORD]
        keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None,
                                      annotation=annotation)
                    for name, annotation in types.items()]
        setattr(function, "__signature__", signature.replace(parameters=before + keywords))
        lines = (textwrap.fill(f"{name}={(option.values or b'True').decode()}: "
                               + option.help.decode(), 80, subsequent_indent="    ")
                 for name, option in shown.items())
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", _PIXEL_FORMAT_HELP,
                                      *lines])
        return function

    return decorate
