"""Writes the lists that must be plain text from the library's table of options.

Those are the man page's list, and the keywords that editors read. A test holds both to the table.

Usage: list_options.py LIBEDGEPIPE_SO [ROOT]
"""
import ctypes as c
import itertools
import re
import runpy
import sys
import textwrap
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[1]
MANUAL, KEYWORDS = "packaging/edgepipe.1", "src/python/edgepipe/_keywords.py"
MANUAL_LIST = re.compile(r'(?<=^\.\\" From scripts/list_options\.py:\n).*?(?=^\.\\" The end)',
                         re.DOTALL | re.MULTILINE)
# Not imported, since the package would load a library of its own.
ABI = runpy.run_path(str(SOURCE / "src/python/edgepipe/_abi.py"))

KEYWORDS_START = '''\
"""The keywords, for editors and type checkers. scripts/list_options.py writes this file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, TypedDict
'''


def read_table(library: str) -> list[Any]:
    ep_options = c.CDLL(library).ep_options
    ep_options.restype = c.POINTER(ABI["Option"])
    return list(itertools.takewhile(lambda option: option.name, ep_options()))


def names_of(option: Any) -> list[str]:
    return [name.decode() for name in (option.name, option.other_name) if name]


def manual_entry(option: Any) -> str:
    names = ", ".join(rf"\fB--{name}\fR" for name in names_of(option))
    values = rf" \fI{option.values.decode()}\fR" if option.values else ""
    return f".TP\n{names}{values}\n{option.help.decode()}\n".replace("-", r"\-")


def keyword_class(header: str, options: list[Any], *more: str) -> str:
    lines = [f"{name.replace('-', '_')}: {option.annotation}"
             for option in options for name in names_of(option)] + list(more)
    return f"\n\nclass {header}:\n" + textwrap.indent("\n".join(lines or ["pass"]) + "\n", "    ")


def keywords(options: list[Any]) -> str:
    """`edges` decides the type of the result, so each signature names it by itself."""
    filters = [option for option in options if option.scope == ABI["OptionScope"].FILTER]
    greys = [option for option in filters if option.keyword in ABI["GREY_KEYWORDS"]]
    pictures = [option for option in filters
                if option not in greys and option.keyword not in ("edges", ABI["SCORE"])]
    return (KEYWORDS_START
            + keyword_class("GreyKeywords(TypedDict, total=False)", greys,
                            f"pixel_format: {ABI['PIXEL_FORMAT_TYPE']}")
            + keyword_class("FilterKeywords(GreyKeywords, total=False)", pictures)
            + keyword_class("DeviceKeywords(TypedDict, total=False)",
                            [option for option in options if option not in filters])
            + keyword_class("Keywords(FilterKeywords, DeviceKeywords)", [])
            + keyword_class("ScoreKeywords(GreyKeywords, DeviceKeywords)", []))


def main(library: str, root: str = str(SOURCE)) -> None:
    options = read_table(library)
    entries = "".join(manual_entry(option) for option in options if option.keyword != ABI["SCORE"])
    Path(root, MANUAL).write_text(MANUAL_LIST.sub(lambda _: entries, (SOURCE / MANUAL).read_text()))
    Path(root, KEYWORDS).write_text(keywords(options))


if __name__ == "__main__":
    main(*sys.argv[1:])
