"""Times every filter and kind of folder beside OpenCV, on one thread and on all."""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import samples
import with_edgepipe
import with_opencv as cv
from contender import BOX, CANNY, THREADS, Contender, Image
from race import describe_pixels, frames_in, race
from samples import ROTATION

SIZES = {"VGA": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
THUMBNAILS = {"64×64": (64, 64), "128×128": (128, 128)}
ROUND_SECONDS, FOLDER_ROUNDS, VIDEO_FRAMES = 0.04, 3, 400
FILES, FILES_FOR_ONE_THREAD = 100, 12
Way = Callable[[], Callable[[Any], Image]]


def both(kind: Callable[[bool], Any]) -> list[Way]:
    return [partial(kind, False), partial(kind, True)]


@dataclass
class FilterRow:
    title: str
    options: dict[str, Any]  # the Python package's, and `score`
    ways: list[Way]  # OpenCV's ways to the same pixels
    in_colour: bool = False


@dataclass
class FolderRow:
    title: str
    suffix: str
    convert: Callable[[Image], Image] = lambda bgr: bgr
    settings: list[int] = field(default_factory=list)
    ways: list[Way] = field(default_factory=lambda: [cv.FilterOfFile])
    options: str = ""
    size: tuple[int, int] = SIZES["1080p"]


@dataclass
class Cell:
    row: str
    column: str
    threads: int
    milliseconds: float
    ratio: float  # OpenCV's time over edgepipe's
    differing: float


BGR_CANNY = {"canny": CANNY, "pixel_format": "bgr"}
BLURS: dict[str, dict[str, Any]] = {
    "3×3": {"blur": 3}, "5×5": {"blur": 5}, "sigma 3": {"blur": 19, "sigma": 3}}
FILTERS = [
    FilterRow("default filter", {}, [cv.Filter]),
    FilterRow("sigma 2, L2 edges", {"sigma": 2, "edges": "l2"}, both(partial(cv.Filter, True))),
    FilterRow("gradients", {"edges": "gradients"}, both(cv.Gradients)),
    FilterRow("Canny", {"canny": CANNY}, both(cv.Canny)),
    FilterRow("Canny of BGR", BGR_CANNY, both(cv.CannyOfBgr), True),
    FilterRow("Canny, dilated", {"canny": CANNY, "dilate": 3}, both(cv.DilatedCanny)),
    FilterRow("Canny over BGR", {**BGR_CANNY, "overlay": "ff0000"}, both(cv.RedOverBgr), True),
    FilterRow("sharpness", {"score": True},
              [partial(cv.Sharpness, depth) for depth in (cv2.CV_16S, cv2.CV_32F)]),
    *(FilterRow(f"{kind} blur, {name}", {"edges": "none", **blur},
                [partial(cv.Blur, *blur.values())], kind == "RGB")
      for kind in ("grey", "RGB") for name, blur in BLURS.items())]

QUALITY_90 = [cv2.IMWRITE_JPEG_QUALITY, 90]
FOLDERS = [
    FolderRow("JPEG folder", ".jpg", settings=QUALITY_90),
    FolderRow("RGB PNG folder", ".png", settings=samples.LIBPNG_DEFAULTS,
              ways=[cv.FilterOfColourFile]),
    FolderRow("RGB PNG folder, by OpenCV", ".png", ways=[cv.FilterOfColourFile]),
    FolderRow("grey PNG folder", ".png", samples.grey, samples.LIBPNG_DEFAULTS),
    FolderRow("14-bit TIFF folder", ".tif", samples.with_14_bits, ways=[cv.FilterOfDeepFile],
              options="--depth 14"),
    FolderRow("BMP folder", ".bmp", ways=[cv.FilterOfColourFile]),
    FolderRow("PGM folder", ".pgm", samples.grey),
    FolderRow("12 MP JPEG folder, resized", ".jpg", settings=QUALITY_90,
              ways=both(cv.ShrunkOutline), size=(4000, 3000),
              options=f"--resize {BOX} --canny {CANNY[0]},{CANNY[1]} --close 3")]
VIDEO = "raw grey video"
THREAD_COUNTS = sorted({1, THREADS})


def measure(row: str, column: str, threads: int, contenders: list[Contender],
            count: int = 0) -> Cell:
    """A job of files has its count. Otherwise a round takes as many frames as fit in its time."""
    ours, theirs = (
        race(contenders, [count] * len(contenders), FOLDER_ROUNDS) if count else
        race(contenders, [frames_in(ROUND_SECONDS, contender, 2) for contender in contenders]))
    cell = Cell(row, column, threads, ours.milliseconds, theirs.milliseconds / ours.milliseconds,
                theirs.differing)
    print(f"{row:27} {column:8} {threads:7} {cell.milliseconds:9.4f} {cell.ratio:7.2f}x "
          f" {describe_pixels(cell.differing)}", flush=True)
    return cell


def time_filters(rows: list[FilterRow], sizes: dict[str, tuple[int, int]],
                 thread_counts: list[int], photos: list[Path]) -> Iterator[Cell]:
    for column, size in sizes.items() if rows else ():
        colour = [samples.picture(photos, number, *size) for number in range(ROTATION)]
        grey = [samples.grey(frame) for frame in colour]
        for row in rows:
            frames = colour if row.in_colour else grey
            for threads in thread_counts:
                yield measure(row.title, column, threads, [
                    with_edgepipe.from_python(frames, threads=threads, **row.options),
                    *(cv.one_frame_at_a_time(frames, way(), threads) for way in row.ways)])


def time_thumbnails(photos: list[Path]) -> Iterator[Cell]:
    """Here the call's own cost shows, so it is made as in a first script: with no options."""
    for column, size in THUMBNAILS.items():
        frames = [samples.grey(samples.picture(photos, n, *size)) for n in range(ROTATION)]
        yield measure("thumbnails", column, THREADS, [
            with_edgepipe.with_no_options(frames),
            *(cv.one_frame_at_a_time(frames, cv.Filter(), threads) for threads in THREAD_COUNTS)])


def time_folder(row: FolderRow, build: Path, photos: list[Path], scratch: Path) -> Iterator[Cell]:
    for threads in THREAD_COUNTS:
        count = FILES if threads > 1 else FILES_FOR_ONE_THREAD
        with tempfile.TemporaryDirectory(dir=scratch) as name:
            folder = Path(name)
            paths = samples.fill_folder(
                folder / "in", row.suffix, row.settings, count,
                lambda number: row.convert(samples.picture(photos, number, *row.size)))
            yield measure(row.title, "files", threads, [
                with_edgepipe.on_folder(build, paths, folder / "ours", "--threads", str(threads),
                                        *row.options.split()),
                *(cv.on_folder(paths, folder / "theirs", way, threads) for way in row.ways)], count)


def time_video(build: Path, photos: list[Path], scratch: Path) -> Iterator[Cell]:
    frames = [samples.grey(cv2.imread(str(photo))) for photo in photos[:ROTATION]]
    video = samples.write_video(scratch / "frames.raw", frames, VIDEO_FRAMES)
    for threads in THREAD_COUNTS:
        yield measure(VIDEO, "files", threads, [
            with_edgepipe.on_stream(build, video, frames[0].shape, threads),
            cv.on_stream(video, frames[0].shape, threads)], VIDEO_FRAMES)


def time_grid(wanted: Callable[[str], bool], build: Path, photos: list[Path],
              scratch: Path) -> Iterator[Cell]:
    yield from time_filters([row for row in FILTERS if wanted(row.title)], SIZES, THREAD_COUNTS,
                            photos)
    if wanted("thumbnails"):
        yield from time_thumbnails(photos)
    for row in FOLDERS:
        if wanted(row.title):
            yield from time_folder(row, build, photos, scratch)
    if wanted(VIDEO):
        yield from time_video(build, photos, scratch)


def time_scaling(photos: list[Path]) -> None:
    powers = [1 << power for power in range(THREADS.bit_length())]
    rows = [row for row in FILTERS if row.title in ("default filter", "Canny")]
    list(time_filters(rows, {"1080p": SIZES["1080p"]}, sorted({*powers, THREADS}), photos))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds the command, and gets grid.json")
    parser.add_argument("photos", type=Path, help="a folder of 1080p JPEGs")
    parser.add_argument("--only", action="append", metavar="WORD",
                        help="run only the rows with this in their titles; repeatable")
    options = parser.parse_args()
    build, photos = options.build.resolve(), sorted(options.photos.glob("*.jpg"))

    def wanted(title: str) -> bool:
        return not options.only or any(word.lower() in title.lower() for word in options.only)

    print(f"OpenCV {cv2.__version__}, {THREADS} cores\n\n{'':36} threads  ms a frame  OpenCV's")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        cells = list(time_grid(wanted, build, photos, Path(scratch)))
    (build / "grid.json").write_text(json.dumps(
        {"opencv": cv2.__version__, "cells": [asdict(cell) for cell in cells]}))
    if wanted("scaling"):
        print("\nScaling")
        time_scaling(photos)
    elif not cells:
        parser.error("no row has that in its title")


if __name__ == "__main__":
    main()
