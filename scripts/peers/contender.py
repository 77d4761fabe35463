"""What every peer has in common."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Image = Any  # a numpy array, or a pair of them for gradients, or a sharpness
CANNY = 50, 150
SHARPNESS_DIGITS = 6
BOX = 1024  # that large photographs are shrunk to fit
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Contender:
    """Of several with one name, each a way to use that peer, the fastest counts."""

    name: str
    seconds_for: Callable[[int], float]  # to do that many frames
    first_output: Callable[[], Image]  # what it makes of the first frame


def timed(work: Callable[[int], object]) -> Callable[[int], float]:
    def seconds_for(count: int) -> float:
        start = time.perf_counter()
        work(count)
        return time.perf_counter() - start

    return seconds_for


def into_empty(folder: Path, contender: Contender) -> Contender:
    """Each turn is a first run. Clearing up after the last is not timed."""
    def seconds_for(count: int) -> float:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return contender.seconds_for(count)

    return Contender(contender.name, seconds_for, contender.first_output)


def in_rotation(name: str, step: Callable[[Image], Image], frames: list[Image]) -> Contender:
    """One frame at a time, from one thread."""
    def work(count: int) -> None:
        for frame in islice(cycle(frames), count):
            step(frame)

    return Contender(name, timed(work), lambda: step(frames[0]))


def one_frame_per_thread(steps: list[Callable[[int], object]]) -> Callable[[int], None]:
    """Each thread has a step of its own, which it calls with the numbers of its frames."""
    pool = ThreadPoolExecutor(len(steps))

    def work(count: int) -> None:
        def share(thread: int) -> None:
            for number in range(thread, count, len(steps)):
                steps[thread](number)

        list(pool.map(share, range(len(steps))))

    return work
