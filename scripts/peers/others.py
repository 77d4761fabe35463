"""Times the library's queue beside the other peers: Halide, ffmpeg, OpenCV's OpenCL and NPP."""

from __future__ import annotations

import argparse
import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import samples
import with_edgepipe
import with_halide
import with_opencv
import with_programs
from contender import CANNY, THREADS, Contender, Image
from edgepipe._abi import Format
from race import Maker, describe_pixels, frames_in, race
from samples import ROTATION

ROUND_SECONDS = 0.4
ROWS = "default", "dilate", "overlay", "npp"


def show_race(title: str, makers: list[Maker], count: int = 0) -> None:
    print(f"\n{title}", flush=True)
    contenders = []
    for make in makers:
        try:
            contenders.append(make())
        except ImportError as absence:
            print(f"  skipped: {absence}")
    results = race(contenders, [count or frames_in(ROUND_SECONDS, contender, 4 * THREADS)
                                for contender in contenders])
    for result in results:
        ratio = result.milliseconds / results[0].milliseconds
        print(f"  {result.name:24} {result.milliseconds:9.4f} ms {ratio:7.2f}x "
              f" {describe_pixels(result.differing)}", flush=True)


def race_default(build: Path, frames: list[Image], video: Path) -> None:
    device = with_edgepipe.bench(build, "--device", "opencl", "--frames", "1")["device"]
    # OpenCV takes an OpenCL device that is no GPU only if it is told to.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":{device['type'].upper()}:")
    show_race(f"Default filter; OpenCL on {device['name']}", [
        *(partial(with_edgepipe.on_frames, frames, device) for device in ("cpu", "opencl")),
        *(partial(with_halide.on_frames, frames, lanes, strip)
          for lanes in (16, 32) for strip in (36, 108)),
        partial(with_opencv.on_frames, frames, with_opencv.Filter),
        partial(with_opencv.on_umat, frames),
        partial(with_programs.ffmpeg, video, frames[0].shape)])


def race_step(frames: list[Image], kind: int, way: type, **option: Any) -> None:
    """Shows what a step after Canny adds to it."""
    whole = with_edgepipe.on_frames(frames, "cpu", kind, canny=CANNY, **option)
    alone = with_edgepipe.on_frames(frames, "cpu", kind, canny=CANNY)
    show_race(f"Canny with {option}", [
        lambda: whole, lambda: replace(alone, name="edgepipe's Canny alone"),
        *(partial(with_opencv.on_frames, frames, partial(way, from_gradients))
          for from_gradients in (False, True))])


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
    show_race("Default filter, on the GPU already",
              [bench_row("resident", "edgepipe opencl", native), lambda: sobel], 20000)
    native = with_edgepipe.on_frames(frames, "cpu", canny=CANNY)
    option = f"--canny={CANNY[0]},{CANNY[1]}"
    show_race("Canny, on the GPU", [
        bench_row("host", "edgepipe host, whole", native, option),
        bench_row("resident", "edgepipe resident, part", native, option), lambda: canny], 5000)
    print("  host: from host memory to host memory, with the transfers and the hysteresis.\n"
          "  resident: blur and thinning alone. It leaves out the hysteresis, done by the host.\n"
          "  NPP: its whole Canny, with no transfers.\n"
          "  NPP is timed on the photographs, and edgepipe on the pictures that `bench` draws.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds the command")
    parser.add_argument("photos", type=Path, help="a folder of 1080p JPEGs")
    parser.add_argument("--only", action="append", choices=ROWS, help="a row to run; repeatable")
    options = parser.parse_args()
    rows, build = options.only or ROWS, options.build.resolve()
    colour = [cv2.imread(str(path)) for path in sorted(options.photos.glob("*.jpg"))[:ROTATION]]
    frames = [samples.grey(frame) for frame in colour]
    print(f"OpenCV {cv2.__version__}, {THREADS} cores")

    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        video = samples.write_video(Path(scratch, "frames.raw"), frames, ROTATION)
        if "default" in rows:
            race_default(build, frames, video)
        if "dilate" in rows:
            race_step(frames, Format.GREY, with_opencv.DilatedCanny, dilate=3)
        if "overlay" in rows:
            race_step([samples.nv12(frame) for frame in colour], with_edgepipe.NV12,
                      with_opencv.RedOverNv12, overlay="ff0000")
        if "npp" in rows:
            race_npp(build, frames, video, Path(scratch))


if __name__ == "__main__":
    main()
