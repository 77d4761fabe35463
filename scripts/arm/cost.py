"""Prints what a 1080p frame costs the arm64 command, a pixel. arm-cost.sh runs it.

It counts what one further frame of a photograph executes, borders included, and weighs each block
of code by llvm-mca's model of a core.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cycles import MODELS, cycles_per_instruction
from execution import Block, extra_instructions, trace

WIDTH, HEIGHT = 1920, 1080
PIXELS = WIDTH * HEIGHT
PROFILE_LINES = 8


@dataclass
class Row:
    name: str
    arguments: str
    limit: float  # instructions a pixel
    pixel_format: str = "gray"
    is_score: bool = False


@dataclass
class Cost:
    instructions: Counter[str]  # of one frame, by function
    cycles_per_instruction: dict[str, float]  # by core


ROWS = [
    Row("default", "", 3.5),
    Row("limited range", "--range limited", 3.9),
    Row("sigma 2, l2", "--sigma 2 --edges l2", 11.5),
    Row("Canny", "--canny 50,150", 8.4),
    Row("Canny of BGR", "--canny 50,150", 10.2, "bgr24"),
    Row("Canny, dilate", "--canny 50,150 --dilate 3", 8.6),
    Row("RGB overlay", "--canny 50,150 --overlay ff0000", 12.2, "rgb24"),
    Row("colour blur", "--color --blur 5", 6.0, "rgb24"),
    Row("colour 3x3", "--color --blur 3", 3.8, "rgb24"),
    Row("grey 3x3", "--edges none --blur 3", 1.4),
    Row("sharpness", "", 2.3, is_score=True),
]
HEADINGS = (f"{'':14}{'instructions/px':>16}{'modelled cycles/px':>30}\n"
            f"{'filter':14}{'counted':>9}{'limit':>7}  " + "".join(f"{c:>7}" for c in MODELS))
CAVEAT = ("Cycles are llvm-mca's models, not timings: they see no caches and no mispredictions.\n"
          "The A53's model is poor, the A72's is the A57's, and the A76's is the Neoverse N1's.")


def raw_frame(picture: Path, pixel_format: str) -> bytes:
    colours = "-grayscale" if pixel_format == "gray" else "-rgb"
    netpbm = subprocess.check_output(["djpeg", colours, "-pnm", str(picture)])
    _, size, _, pixels = netpbm.split(b"\n", 3)
    if size.decode() != f"{WIDTH} {HEIGHT}":
        raise ValueError(f"{picture} is not {WIDTH}x{HEIGHT}")
    return pixels


def trace_stream(options: argparse.Namespace, row: Row, video: bytes) -> list[Block]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(video)
        return trace([str(options.edgepipe), "stream", "--quiet", "--device", "cpu", "--threads",
                      "1", "--size", f"{WIDTH}x{HEIGHT}", "--pixel-format", row.pixel_format,
                      *row.arguments.split(), file.name, "-"], options.sysroot)


def trace_score(options: argparse.Namespace, row: Row, pixels: bytes) -> list[Block]:
    """`score` needs a picture, so a single pixel stands for none."""
    size = f"{WIDTH} {HEIGHT}" if pixels else "1 1"
    with tempfile.NamedTemporaryFile(suffix=".pgm") as file:
        Path(file.name).write_bytes(f"P5 {size} 255\n".encode() + (pixels or b"\0"))
        return trace([str(options.edgepipe), "score", "--quiet", "--device", "cpu", "--threads",
                      "1", *row.arguments.split(), file.name], options.sysroot)


def measure(options: argparse.Namespace, row: Row) -> Cost:
    """One frame against none, which also charges the frame for allocating its buffers."""
    trace_row = trace_score if row.is_score else trace_stream
    idle = trace_row(options, row, b"")
    busy = trace_row(options, row, raw_frame(options.picture, row.pixel_format))
    instructions = extra_instructions(busy, idle)
    # Most of starting up is the dynamic linker, which comes first.
    return Cost(instructions, cycles_per_instruction(options.llvm_mca, busy[len(idle):]))


def judge(row: Row, cost: Cost) -> bool:
    """Prints the row."""
    counted = cost.instructions.total() / PIXELS
    cycles = "".join(f"{counted * ratio:7.2f}" for ratio in cost.cycles_per_instruction.values())
    passes = counted <= row.limit
    print(f"{row.name:14}{counted:9.2f}{row.limit:7.1f}  {cycles}{'' if passes else '  FAILS'}",
          flush=True)
    return passes


def print_profile(cost: Cost) -> None:
    for function, count in cost.instructions.most_common(PROFILE_LINES):
        if count >= 0.005 * PIXELS:
            print(f"{count / PIXELS:23.2f}  {function}")


def report(results: Iterable[tuple[Row, Cost]], with_profile: bool) -> int:
    """Prints the table, and gives the exit status."""
    print(HEADINGS)
    verdicts = []
    for row, cost in results:
        verdicts.append(judge(row, cost))
        if with_profile:
            print_profile(cost)
    print(CAVEAT)
    return 0 if all(verdicts) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("edgepipe", "sysroot", "picture"):
        parser.add_argument(name, type=Path)
    parser.add_argument("llvm_mca")
    parser.add_argument("--only", default="", help="the filters whose names contain this")
    parser.add_argument("--profile", action="store_true", help="list the costliest functions")
    options = parser.parse_args()
    rows = [row for row in ROWS if options.only.lower() in row.name.lower()]
    if not rows:
        parser.error("the filters are: " + "; ".join(row.name for row in ROWS))
    with ProcessPoolExecutor(min(len(rows), os.cpu_count() or 1)) as pool:
        return report(zip(rows, pool.map(partial(measure, options), rows)), options.profile)


if __name__ == "__main__":
    sys.exit(main())
