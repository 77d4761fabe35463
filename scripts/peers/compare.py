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
from typing import Any

import cv2
import numpy as np
import with_edgepipe
import with_halide
import with_opencv
import with_programs
from contender import BOX, CANNY_HIGH, CANNY_LOW, THREADS, Contender, Image
from edgepipe._abi import Format

ROUNDS, ROUND_SECONDS, ROTATION, STREAM_FRAMES = 5, 0.4, 8, 400
ROWS = ("default", "python", "wide", "canny", "bgr", "sharpness", "dilate", "overlay", "colour",
        "gradients", "stream", "folder", "resize", "npp")
LARGE_WIDTH, LARGE_HEIGHT, LARGE_COUNT = 4000, 3000, 8 * THREADS
CANNY = CANNY_LOW, CANNY_HIGH
CANNY_TITLE = f"Blur and Canny ({CANNY_LOW}, {CANNY_HIGH})"
Maker = Callable[[], Contender]


@dataclass
class Result:
    name: str
    milliseconds: float
    differing: float  # the share of pixels unlike the first contender's


def frames_in_a_round(contender: Contender) -> int:
    contender.seconds_for(2 * THREADS)
    return max(2 * THREADS, round(ROUND_SECONDS * 4 * THREADS / contender.seconds_for(4 * THREADS)))


def race(title: str, makers: list[Maker], count: int = 0,
         baseline: Maker | None = None) -> list[Result]:
    """The contenders take turns, so that a busy moment hits them all; each gets its median.

    A baseline does less work, and shows what the rest of it costs the first contender.
    """
    print(f"\n{title}", flush=True)
    contenders = []
    for make in makers + ([baseline] if baseline else []):
        try:
            contenders.append(make())
        except ImportError as absence:
            print(f"  skipped: {absence}")
    counts = [count or frames_in_a_round(contender) for contender in contenders]
    rounds = [[1e3 * contender.seconds_for(frames) / frames
               for contender, frames in zip(contenders, counts)] for _ in range(ROUNDS)]
    ours = contenders[0].first_output()
    best: dict[str, Result] = {}
    for contender, samples in zip(contenders[:-1] if baseline else contenders, zip(*rounds)):
        result = Result(contender.name, statistics.median(samples),
                        float(np.mean(np.asarray(contender.first_output()) != ours)))
        best[result.name] = min(best.get(result.name, result), result, key=lambda r: r.milliseconds)
    results = list(best.values())
    for result in results:
        pixels = f"{result.differing:.2%} of pixels differ" if result.differing else "same pixels"
        print(f"  {result.name:24} {result.milliseconds:9.4f} ms"
              f" {result.milliseconds / results[0].milliseconds:7.2f}x  {pixels}", flush=True)
    if baseline:
        alone = statistics.median(times[-1] for times in rounds)
        print(f"  edgepipe's Canny alone   {alone:9.4f} ms; the further step adds"
              f" {results[0].milliseconds / alone - 1:.0%}")
    return results


def nv12_of(bgr: Image) -> Image:
    luma, chroma = np.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420), [len(bgr)])
    return np.vstack([luma, chroma.reshape(2, -1).T.reshape(chroma.shape)])


def race_frames(rows: list[str], frames: list[Image], colour_frames: list[Image],
                video: Path) -> dict[str, list[Result]]:
    def native(inputs: list[Image], **options: Any) -> Maker:
        return partial(with_edgepipe.on_frames, inputs, "cpu", **options)

    def opencv(inputs: list[Image], kind: type, **options: object) -> Maker:
        return partial(with_opencv.on_frames, inputs, kind, **options)

    def cannies(inputs: list[Image], kind: type) -> list[Maker]:
        return [opencv(inputs, kind, from_gradients=way) for way in both_ways]

    both_ways = False, True
    nv12_frames = [nv12_of(frame) for frame in colour_frames]
    baselines = {"dilate": native(frames, canny=CANNY),
                 "overlay": native(nv12_frames, kind=with_edgepipe.NV12, canny=CANNY)}
    races: list[tuple[str, str, list[Maker]]] = [
        ("default", "Default filter", [
            native(frames),
            partial(with_edgepipe.on_frames, frames, "opencl"),
            *(partial(with_halide.on_frames, frames, lanes, strip)
              for lanes in (16, 32) for strip in (36, 108)),
            opencv(frames, with_opencv.Filter),
            partial(with_opencv.on_umat, frames),
            partial(with_programs.ffmpeg, video, frames[0].shape)]),
        ("python", "Default filter from one Python thread", [
            partial(with_edgepipe.from_python, frames),
            partial(with_edgepipe.on_own_arrays, frames),
            opencv(frames, with_opencv.Filter)]),
        ("wide", "--sigma 2 --edges l2", [
            native(frames, sigma=2, edges="l2"),
            *(opencv(frames, with_opencv.Filter, is_wide=True, through_floats=way)
              for way in both_ways)]),
        ("canny", CANNY_TITLE, [native(frames, canny=CANNY), *cannies(frames, with_opencv.Canny)]),
        ("bgr", "BGR to grey, blur and Canny", [
            native(colour_frames, kind=Format.BGR, canny=CANNY),
            *cannies(colour_frames, with_opencv.CannyOfBgr)]),
        ("sharpness", "Sharpness", [
            native(frames, score=True),
            *(opencv(frames, with_opencv.Sharpness, depth=depth)
              for depth in (cv2.CV_16S, cv2.CV_32F))]),
        ("dilate", "Blur, Canny and --dilate 3", [
            native(frames, canny=CANNY, dilate=3), *cannies(frames, with_opencv.DilatedCanny)]),
        ("overlay", "Blur, Canny and --overlay on NV12", [
            native(nv12_frames, kind=with_edgepipe.NV12, canny=CANNY, overlay="ff0000"),
            *cannies(nv12_frames, with_opencv.RedOverlay)]),
        ("colour", "RGB blur, 5x5", [
            native(colour_frames, edges="none"),
            opencv(colour_frames, with_opencv.Blur)]),
        ("colour", "RGB blur, sigma 3", [
            native(colour_frames, edges="none", sigma=3),
            opencv(colour_frames, with_opencv.Blur, size=19, sigma=3)]),
        ("gradients", "Blur and gradients", [
            # Eight pooled outputs of 8 MB each would go to memory, while OpenCV's stays in cache.
            partial(with_edgepipe.on_own_arrays, frames, edges="gradients"),
            *(opencv(frames, with_opencv.Gradients, in_one_call=way) for way in both_ways)])]
    return {f"{title}, in memory": race(f"{title}, in memory", makers, baseline=baselines.get(row))
            for row, title, makers in races if row in rows}


def race_stream(build: Path, video: Path, shape: tuple[int, int]) -> dict[str, list[Result]]:
    title = "Grey stream to /dev/null"
    return {title: race(title, [partial(with_edgepipe.on_stream, build, video, shape),
                                partial(with_opencv.on_stream, video, shape)], STREAM_FRAMES)}


def race_folder(build: Path, paths: list[Path], scratch: Path) -> dict[str, list[Result]]:
    title = "JPEG photographs to PNG"
    results = race(title, [partial(with_edgepipe.on_folder, build, paths, scratch / "ours"),
                           partial(with_opencv.on_folder, paths, scratch / "theirs",
                                   with_opencv.FilterOfFile)], len(paths))
    ours, theirs = (sum(path.stat().st_size for path in (scratch / name).iterdir())
                    for name in ("ours", "theirs"))
    print(f"  edgepipe's files are {ours / theirs:.3f} times the size")
    return {title: results}


def make_large_photographs(paths: list[Path], folder: Path) -> list[Path]:
    """Each is a mosaic of nine, so that it has a camera's detail in every pixel."""
    folder.mkdir()
    large = [folder / f"{number:04}.jpg" for number in range(LARGE_COUNT)]
    for number, path in enumerate(large[:ROTATION]):
        tiles = [cv2.imread(str(paths[(9 * number + tile) % len(paths)])) for tile in range(9)]
        mosaic = np.vstack([np.hstack(tiles[first:first + 3]) for first in (0, 3, 6)])
        cv2.imwrite(str(path), mosaic[:LARGE_HEIGHT, :LARGE_WIDTH], [cv2.IMWRITE_JPEG_QUALITY, 90])
    for number, path in enumerate(large[ROTATION:]):
        os.link(large[number % ROTATION], path)
    return large


def race_resize(build: Path, paths: list[Path], scratch: Path) -> None:
    large = make_large_photographs(paths, scratch / "large")
    options = f"--resize {BOX} --canny {CANNY_LOW},{CANNY_HIGH} --close 3"
    race(f"12 MP JPEGs to {options} as PNG", [
        partial(with_edgepipe.on_folder, build, large, scratch / "ours-small", *options.split()),
        *(partial(with_opencv.on_folder, large, scratch / "theirs-small", with_opencv.ShrunkOutline,
                  from_gradients=way) for way in (False, True))], len(large))


def race_npp(build: Path, frames: list[Image], video: Path, scratch: Path) -> None:
    """edgepipe's times are rows of `bench`, and its pixels are those of the native code."""
    def bench_row(row: str, name: str, native: Contender, *options: str) -> Maker:
        def seconds_for(count: int) -> float:
            report = with_edgepipe.bench(build, "--device", "gpu", *options)
            return float(report["bench"][row]["ms_per_frame"]) * count / 1e3

        return partial(Contender, name, seconds_for, native.first_output)

    try:
        sobel, canny = (with_programs.npp(video, frames[0].shape, scratch, is_canny)
                        for is_canny in (False, True))
    except ImportError as absence:
        print(f"\nNPP skipped: {absence}")
        return
    native = with_edgepipe.on_frames(frames, "cpu")
    race("Default filter, on the GPU already",
         [bench_row("resident", "edgepipe opencl", native), lambda: sobel], 20000)
    native = with_edgepipe.on_frames(frames, "cpu", canny=CANNY)
    option = f"--canny={CANNY_LOW},{CANNY_HIGH}"
    race(f"{CANNY_TITLE}, on the GPU",
         [bench_row("host", "edgepipe host, whole", native, option),
          bench_row("resident", "edgepipe resident, part", native, option), lambda: canny], 5000)
    print("  host: from host memory to host memory, with the transfers and the hysteresis.\n"
          "  resident: blur and thinning alone. It leaves out the hysteresis, done by the host.\n"
          "  NPP: its whole Canny, with no transfers.\n"
          "  NPP is timed on the photographs, and edgepipe on the pictures that `bench` draws.")


def describe_setting(build: Path, uses_opencl: bool) -> str:
    if not uses_opencl:
        return f"{THREADS} cores; OpenCV {cv2.__version__}"
    device = with_edgepipe.bench(build, "--device", "opencl", "--frames", "1")["device"]
    # OpenCV takes an OpenCL device that is no GPU only if it is told to.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":{device['type'].upper()}:")
    return f"{THREADS} cores; OpenCL on {device['name']}; OpenCV {cv2.__version__}"


def draw_chart(races: dict[str, list[Result]], caption: str, path: Path) -> None:
    from matplotlib.figure import Figure
    inches = 0.4 + sum(0.4 + 0.3 * len(rows) for rows in races.values())
    figure = Figure(figsize=(8, inches), layout="constrained")
    plots = figure.subplots(len(races), height_ratios=[len(rows) for rows in races.values()],
                            squeeze=False)
    for plot, (title, results) in zip(plots.flat, races.items()):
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
    parser.add_argument("build", type=Path, help="holds the command")
    parser.add_argument("photos", type=Path, help="at least eight JPEGs of one size")
    parser.add_argument("--chart", type=Path, help="a picture to draw")
    parser.add_argument("--only", action="append", choices=ROWS, metavar="WORD",
                        help=f"run only these rows; repeatable: {', '.join(ROWS)}")
    options = parser.parse_args()
    rows = options.only or list(ROWS)
    build, paths = options.build.resolve(), sorted(options.photos.glob("*.jpg"))
    frames = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths[:ROTATION]]
    colour_frames = [cv2.imread(str(path)) for path in paths[:ROTATION]]
    setting = describe_setting(build, "default" in rows)
    print(setting)

    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        scratch = Path(folder)
        video = scratch / "frames.raw"
        length = STREAM_FRAMES if {"default", "stream"} & set(rows) else ROTATION
        with open(video, "wb") as file:
            file.writelines(frames[number % ROTATION].data for number in range(length))
        races = race_frames(rows, frames, colour_frames, video)
        if "stream" in rows:
            races.update(race_stream(build, video, frames[0].shape))
        if "folder" in rows:
            races.update(race_folder(build, paths, scratch))
        if "resize" in rows:
            race_resize(build, paths, scratch)
        if "npp" in rows:
            race_npp(build, frames, video, scratch)
    if options.chart and races:
        draw_chart(races, f"1080p frames a second. {setting}", options.chart)


if __name__ == "__main__":
    main()
