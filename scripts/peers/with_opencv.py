"""OpenCV at its best: buffers reused, spatialGradient, and one frame per thread."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from contender import THREADS, Contender, Image, one_frame_per_thread, timed


class Filter:
    """Every intermediate is allocated by the first call, and then reused."""

    def __init__(self, is_wide: bool = False, through_floats: bool = False) -> None:
        self.is_wide, self.through_floats = is_wide, through_floats
        self.blurred: Image = None
        self.gx: Image = None
        self.gy: Image = None
        self.x: Image = None
        self.y: Image = None
        self.out: Image = None

    def __call__(self, frame: Image) -> Image:
        size, sigma = (13, 2) if self.is_wide else (5, 0)
        self.blurred = cv2.GaussianBlur(frame, (size, size), sigma, self.blurred)
        if self.through_floats:
            self.x = cv2.Sobel(self.blurred, cv2.CV_32F, 1, 0, self.x)
            self.y = cv2.Sobel(self.blurred, cv2.CV_32F, 0, 1, self.y)
        else:
            self.gx, self.gy = cv2.spatialGradient(self.blurred, self.gx, self.gy)
        if not self.is_wide:
            self.x = cv2.convertScaleAbs(self.gx, self.x)
            self.y = cv2.convertScaleAbs(self.gy, self.y)
            self.out = cv2.add(self.x, self.y, self.out)
            return self.out
        if not self.through_floats:
            if self.x is None:
                self.x, self.y = np.empty((2, *frame.shape), np.float32)
            np.copyto(self.x, self.gx)
            np.copyto(self.y, self.gy)
        self.out = cv2.convertScaleAbs(cv2.magnitude(self.x, self.y, self.x), self.out)
        return self.out


def threaded(name: str, make_step: Callable[[], Callable[[int], Image]]) -> Contender:
    cv2.setNumThreads(1)
    steps = [make_step() for _ in range(THREADS)]
    return Contender(name, timed(one_frame_per_thread(steps)), lambda: steps[0](0))


def on_frames(frames: list[Image], is_wide: bool = False, floats: bool = False) -> Contender:
    def make_step() -> Callable[[int], Image]:
        find_edges = Filter(is_wide, floats)
        return lambda number: find_edges(frames[number % len(frames)])

    return threaded("OpenCV", make_step)


def on_umat(frames: list[Image]) -> Contender:
    """From host memory to host memory, on whichever OpenCL device OpenCV takes."""
    if not cv2.ocl.haveOpenCL() or not cv2.ocl.useOpenCL():
        raise ImportError("OpenCV has no OpenCL device")
    blurred, gx, gy, x, y = (cv2.UMat() for _ in range(5))

    def step(number: int) -> Image:
        smooth = cv2.GaussianBlur(cv2.UMat(frames[number % len(frames)]), (5, 5), 0, blurred)
        across = cv2.convertScaleAbs(cv2.Sobel(smooth, cv2.CV_16S, 1, 0, gx), x)
        down = cv2.convertScaleAbs(cv2.Sobel(smooth, cv2.CV_16S, 0, 1, gy), y)
        return cv2.add(across, down, across).get()

    def work(count: int) -> None:
        for number in range(count):
            step(number)

    return Contender("OpenCV UMat", timed(work), lambda: step(0))


def on_folder(paths: list[Path], outputs: Path) -> Contender:
    def make_step() -> Callable[[int], Image]:
        find_edges = Filter()

        def step(number: int) -> Image:
            edges = find_edges(cv2.imread(str(paths[number]), cv2.IMREAD_GRAYSCALE))
            cv2.imwrite(str(outputs / f"{paths[number].stem}.png"), edges)
            return edges

        return step

    outputs.mkdir()
    return threaded("OpenCV", make_step)


def on_stream(video: Path, shape: tuple[int, int]) -> Contender:
    """Its threads do not even keep the frames in order."""
    source, sink = os.open(video, os.O_RDONLY), os.open(os.devnull, os.O_WRONLY)

    def make_step() -> Callable[[int], Image]:
        find_edges, frame = Filter(), np.empty(shape, np.uint8)

        def step(number: int) -> Image:
            os.preadv(source, [frame.data], number * frame.size)
            edges = find_edges(frame)
            os.write(sink, edges.data)
            return edges

        return step

    return threaded("OpenCV", make_step)
