"""The keywords, for editors and type checkers. scripts/list_options.py writes this file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, TypedDict


class GreyKeywords(TypedDict, total=False):
    blur: int | None
    sigma: float | None
    border: Literal["reflect101", "replicate"] | None
    window: Sequence[float] | Literal["auto"] | None
    depth: int | None
    pixel_format: Literal["bgr", "rgb", "bgra", "rgba"] | None


class FilterKeywords(GreyKeywords, total=False):
    gain: float | None
    threshold: int | None
    canny: Sequence[float] | None
    color: bool | None
    colour: bool | None
    range: Literal["full", "limited"] | None
    dilate: int | None
    close: int | None
    overlay: str | None


class DeviceKeywords(TypedDict, total=False):
    device: str | None
    threads: int | None
    memory: int | None
    binaries: str | bytes | os.PathLike[Any] | None
    cache_dir: str | bytes | os.PathLike[Any] | None
    build_timeout: float | None
    lock_file: str | bytes | os.PathLike[Any] | None
    lock_timeout: float | None
    no_lock: bool | None
    governor: str | None
    min_freq: int | None
    max_freq: int | None
    state_dir: str | bytes | os.PathLike[Any] | None
    batch: int | None
    max_temp: float | None
    cool_timeout: float | None
    sysfs_root: str | bytes | os.PathLike[Any] | None


class Keywords(FilterKeywords, DeviceKeywords):
    pass


class ScoreKeywords(GreyKeywords, DeviceKeywords):
    pass
