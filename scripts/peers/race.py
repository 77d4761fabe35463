"""Contenders take turns, so that a busy moment hits them all, and each gets its median."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from contender import Contender

ROUNDS = 5
Maker = Callable[[], Contender]


@dataclass
class Result:
    name: str
    milliseconds: float
    differing: float  # the share of pixels unlike the first contender's


def frames_in(seconds: float, contender: Contender, least: int) -> int:
    contender.seconds_for(least)
    return max(least, round(seconds * least / contender.seconds_for(least)))


def race(contenders: list[Contender], counts: list[int], rounds: int = ROUNDS) -> list[Result]:
    """There is one result for each name: that of its fastest contender."""
    turns = [[1e3 * contender.seconds_for(count) / count
              for contender, count in zip(contenders, counts)] for _ in range(rounds)]
    ours = np.asarray(contenders[0].first_output())
    best: dict[str, Result] = {}
    for contender, times in zip(contenders, zip(*turns)):
        result = Result(contender.name, statistics.median(times),
                        float(np.mean(np.asarray(contender.first_output()) != ours)))
        best[result.name] = min(best.get(result.name, result), result, key=lambda r: r.milliseconds)
    return list(best.values())


def describe_pixels(differing: float) -> str:
    return f"{differing:.2%} of pixels differ" if differing else "same pixels"
