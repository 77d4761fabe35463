"""OpenCV at its best: buffers reused, and each of its ways to a result."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from contender import (BOX, CANNY, SHARPNESS_DIGITS, THREADS, Contender, Image, in_rotation,
                       into_empty, one_frame_per_thread, timed)

SQUARE = np.ones((3, 3), np.uint8)
RED_Y, RED_UV = 81, (90, 240)  # in BT.601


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


class Blur:
    def __init__(self, size: int = 5, sigma: float = 0) -> None:
        self.size, self.sigma = size, sigma
        self.out: Image = None

    def __call__(self, frame: Image) -> Image:
        self.out = cv2.GaussianBlur(frame, (self.size, self.size), self.sigma, self.out)
        return self.out


class Gradients:
    def __init__(self, in_one_call: bool, border: int = cv2.BORDER_REFLECT_101) -> None:
        self.blur, self.in_one_call, self.border = Blur(), in_one_call, border
        self.gx: Image = None
        self.gy: Image = None

    def __call__(self, frame: Image) -> Image:
        blurred = self.blur(frame)
        if self.in_one_call:
            self.gx, self.gy = cv2.spatialGradient(blurred, self.gx, self.gy, 3, self.border)
        else:
            self.gx = cv2.Sobel(blurred, cv2.CV_16S, 1, 0, self.gx, borderType=self.border)
            self.gy = cv2.Sobel(blurred, cv2.CV_16S, 0, 1, self.gy, borderType=self.border)
        return self.gx, self.gy


class Canny:
    """It takes either the blurred frame, or gradients from spatialGradient."""

    def __init__(self, from_gradients: bool) -> None:
        self.from_gradients = from_gradients
        self.blur, self.gradients = Blur(), Gradients(True, cv2.BORDER_REPLICATE)
        self.out: Image = None

    def __call__(self, frame: Image) -> Image:
        if self.from_gradients:
            gx, gy = self.gradients(frame)
            self.out = cv2.Canny(gx, gy, *CANNY, self.out)
        else:
            self.out = cv2.Canny(self.blur(frame), *CANNY, self.out)
        return self.out


class CannyOfBgr(Canny):
    grey: Image = None

    def __call__(self, frame: Image) -> Image:
        self.grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY, self.grey)
        return super().__call__(self.grey)


class DilatedCanny(Canny):
    thick: Image = None

    def __call__(self, frame: Image) -> Image:
        self.thick = cv2.dilate(super().__call__(frame), SQUARE, self.thick)
        return self.thick


class RedOverBgr(CannyOfBgr):
    red: Image = None
    painted: Image = None

    def __call__(self, frame: Image) -> Image:
        if self.red is None:
            self.red, self.painted = np.full((2, *frame.shape), (0, 0, 255), np.uint8)
        np.copyto(self.painted, frame)
        return cv2.copyTo(self.red, super().__call__(frame), self.painted)


class RedOverNv12(Canny):
    """By masked copies from a frame that is all red."""

    red: Image = None
    painted: Image = None
    halved: Image = None

    @staticmethod
    def planes(frame: Image) -> tuple[Image, Image]:
        height = len(frame) * 2 // 3
        return frame[:height], frame[height:].reshape(height // 2, -1, 2)

    def __call__(self, frame: Image) -> Image:
        if self.red is None:
            self.red, self.painted = np.empty((2, *frame.shape), np.uint8)
            for plane, value in zip(self.planes(self.red), (RED_Y, RED_UV)):
                plane[:] = value
        edges = super().__call__(self.planes(frame)[0])
        self.halved = cv2.resize(edges, None, self.halved, 0.5, 0.5, cv2.INTER_AREA)
        np.copyto(self.painted, frame)
        for red, mask, plane in zip(self.planes(self.red), (edges, self.halved),
                                    self.planes(self.painted)):
            cv2.copyTo(red, mask, plane)
        return self.painted


class Sharpness:
    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.laplacian: Image = None

    def __call__(self, frame: Image) -> Image:
        self.laplacian = cv2.Laplacian(frame, self.depth, self.laplacian)
        return round(cv2.meanStdDev(self.laplacian)[1].item() ** 2, SHARPNESS_DIGITS)


class ShrunkOutline(Canny):
    """Of a landscape JPEG, at the least scale of decoding that still fills the box."""

    small: Image = None
    closed: Image = None

    def __call__(self, path: str) -> Image:
        half = cv2.imread(path, cv2.IMREAD_REDUCED_GRAYSCALE_2)
        size = BOX, round(BOX * half.shape[0] / half.shape[1])
        self.small = cv2.resize(half, size, self.small, interpolation=cv2.INTER_AREA)
        edges = super().__call__(self.small)
        self.closed = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, SQUARE, self.closed)
        return self.closed


class FilterOfFile(Filter):
    def __call__(self, path: str) -> Image:
        return super().__call__(cv2.imread(path, cv2.IMREAD_GRAYSCALE))


class FilterOfColourFile(Filter):
    """imread() has a grey of its own, which is not cvtColor()'s."""

    grey: Image = None

    def __call__(self, path: str) -> Image:
        self.grey = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2GRAY, self.grey)
        return super().__call__(self.grey)


class FilterOfDeepFile(Filter):
    narrow: Image = None

    def __call__(self, path: str) -> Image:
        deep = cv2.imread(path, cv2.IMREAD_UNCHANGED)
        self.narrow = cv2.convertScaleAbs(deep, self.narrow, 255 / 16383)
        return super().__call__(self.narrow)


def with_own_threads(contender: Contender, threads: int) -> Contender:
    """OpenCV has one setting for the process, so each turn makes it anew."""
    def seconds_for(count: int) -> float:
        cv2.setNumThreads(threads)
        return contender.seconds_for(count)

    return Contender(contender.name, seconds_for, contender.first_output)


def one_frame_at_a_time(frames: list[Image], step: Callable[[Image], Image],
                        threads: int) -> Contender:
    return with_own_threads(in_rotation("OpenCV", step, frames), threads)


def threaded(make_step: Callable[[], Callable[[int], Image]], threads: int) -> Contender:
    steps = [make_step() for _ in range(threads)]
    return with_own_threads(
        Contender("OpenCV", timed(one_frame_per_thread(steps)), lambda: steps[0](0)), 1)


def on_frames(frames: list[Image], way: Callable[[], Callable[[Image], Image]]) -> Contender:
    """Each thread takes whole frames, with a filter of its own."""
    def make_step() -> Callable[[int], Image]:
        apply = way()
        return lambda number: apply(frames[number % len(frames)])

    return threaded(make_step, THREADS)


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


def on_folder(paths: list[Path], outputs: Path, way: Callable[[], Callable[[str], Image]],
              threads: int) -> Contender:
    def make_step() -> Callable[[int], Image]:
        find_edges = way()

        def step(number: int) -> Image:
            edges = find_edges(str(paths[number]))
            cv2.imwrite(str(outputs / f"{paths[number].stem}.png"), edges)
            return edges

        return step

    return into_empty(outputs, threaded(make_step, threads))


def on_stream(video: Path, shape: tuple[int, int], threads: int) -> Contender:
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

    return threaded(make_step, threads)
