"""Times edgepipe and its peers in turn on the same frames, and checks whose pixels agree."""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import with_edgepipe
import with_halide
import with_opencv
import with_programs
from contender import THREADS, Contender, Image

ROUNDS, ROUND_SECONDS, ROTATION, STREAM_FRAMES = 5, 0.4, 8, 400
Maker = Callable[[], Contender]


@dataclass
class Result:
    name: str
    milliseconds: float
    differing: float  # the share of pixels unlike the first contender's


def frames_in_a_round(contender: Contender) -> int:
    contender.seconds_for(2 * THREADS)
    return max(2 * THREADS, round(ROUND_SECONDS * 4 * THREADS / contender.seconds_for(4 * THREADS)))


def race(title: str, makers: list[Maker], count: int = 0) -> list[Result]:
    """The contenders take turns, so that a busy moment hits them all; each gets its median."""
    print(f"\n{title}", flush=True)
    contenders = []
    for make in makers:
        try:
            contenders.append(make())
        except ImportError as absence:
            print(f"  skipped: {absence}")
    counts = [count or frames_in_a_round(contender) for contender in contenders]
    rounds = [[1e3 * contender.seconds_for(frames) / frames
               for contender, frames in zip(contenders, counts)] for _ in range(ROUNDS)]
    ours = contenders[0].first_output()
    best: dict[str, Result] = {}
    for contender, samples in zip(contenders, zip(*rounds)):
        result = Result(contender.name, statistics.median(samples),
                        float(np.mean(contender.first_output() != ours)))
        best[result.name] = min(best.get(result.name, result), result, key=lambda r: r.milliseconds)
    results = list(best.values())
    for result in results:
        pixels = f"{result.differing:.2%} of pixels differ" if result.differing else "same pixels"
        print(f"  {result.name:18} {result.milliseconds:9.4f} ms"
              f" {result.milliseconds / results[0].milliseconds:7.2f}x  {pixels}", flush=True)
    return results


def race_frames(build: Path, frames: list[Image], video: Path) -> dict[str, list[Result]]:
    default: list[Maker] = [
        partial(with_edgepipe.on_frames, build, frames, "cpu"),
        partial(with_edgepipe.on_frames, build, frames, "opencl"),
        *(partial(with_halide.on_frames, frames, lanes, strip)
          for lanes in (16, 32) for strip in (36, 108)),
        partial(with_opencv.on_frames, frames),
        partial(with_opencv.on_umat, frames),
        partial(with_programs.ffmpeg, video, frames[0].shape)]
    wide: list[Maker] = [partial(with_edgepipe.on_frames, build, frames, "cpu", True),
                         *(partial(with_opencv.on_frames, frames, True, floats)
                           for floats in (False, True))]
    return {title: race(title, makers) for title, makers in
            [("Default filter, in memory", default), ("--sigma 2 --edges l2, in memory", wide)]}


def race_files(build: Path, paths: list[Path], video: Path, shape: tuple[int, int],
               scratch: Path) -> dict[str, list[Result]]:
    stream, job = "Grey stream to /dev/null", "JPEG photographs to PNG"
    results = {
        stream: race(stream, [partial(with_edgepipe.on_stream, build, video, shape),
                              partial(with_opencv.on_stream, video, shape)], STREAM_FRAMES),
        job: race(job, [partial(with_edgepipe.on_folder, build, paths, scratch / "ours"),
                        partial(with_opencv.on_folder, paths, scratch / "theirs")], len(paths))}
    ours, theirs = (sum(path.stat().st_size for path in (scratch / name).iterdir())
                    for name in ("ours", "theirs"))
    print(f"  edgepipe's files are {ours / theirs:.3f} times the size")
    return results


def race_npp(build: Path, video: Path, first: Contender, scratch: Path) -> None:
    def resident(count: int) -> float:
        row = with_edgepipe.bench(build, "--device", "gpu")["bench"]["resident"]
        return float(row["ms_per_frame"]) * count / 1e3

    try:
        npp = with_programs.npp(video, first.first_output().shape, scratch)
    except ImportError as absence:
        print(f"\nNPP skipped: {absence}")
        return
    race("Default filter, on the GPU already",
         [lambda: Contender("edgepipe opencl", resident, first.first_output), lambda: npp], 20000)


def draw_chart(races: dict[str, list[Result]], caption: str, path: Path) -> None:
    from matplotlib.figure import Figure
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    plots = figure.subplots(len(races), height_ratios=[len(rows) for rows in races.values()])
    for plot, (title, results) in zip(plots, races.items()):
        results = sorted(results, key=lambda result: -result.milliseconds)
        rates = [1e3 / result.milliseconds for result in results]
        bars = plot.barh([result.name for result in results], rates, color=[
            "#d9541e" if "edgepipe" in result.name else "#9aa5b1" for result in results])
        plot.bar_label(bars, [f"{rate:.0f}{' (other pixels)' if result.differing else ''}"
                              for rate, result in zip(rates, results)], padding=3)
        plot.set(xticks=[], xlim=(0, 1.1 * max(rates)))
        plot.set_title(title, loc="left", fontsize=10, fontweight="bold")
        plot.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel(caption, fontsize=9)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds edgepipe and libedgepipe.so")
    parser.add_argument("photos", type=Path, help="at least eight JPEGs of one size")
    parser.add_argument("--chart", type=Path, help="a picture to draw")
    options = parser.parse_args()
    build, paths = options.build.resolve(), sorted(options.photos.glob("*.jpg"))
    frames = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths[:ROTATION]]
    device = with_edgepipe.bench(build, "--device", "opencl", "--frames", "1")["device"]
    # OpenCV takes an OpenCL device that is no GPU only if it is told to.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":{device['type'].upper()}:")
    setting = f"{THREADS} cores; OpenCL on {device['name']}; OpenCV {cv2.__version__}"
    print(setting)

    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        scratch = Path(folder)
        video = scratch / "frames.raw"
        with open(video, "wb") as file:
            file.writelines(frames[number % ROTATION].data for number in range(STREAM_FRAMES))
        races = race_frames(build, frames, video)
        races.update(race_files(build, paths, video, frames[0].shape, scratch))
        race_npp(build, video, with_edgepipe.on_frames(build, frames, "cpu"), scratch)
    if options.chart:
        draw_chart(races, f"1080p frames a second. {setting}", options.chart)


if __name__ == "__main__":
    main()
