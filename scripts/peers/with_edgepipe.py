"""edgepipe itself: the library through ctypes, and the command."""

from __future__ import annotations

import ctypes as c
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from contender import Contender, Image, timed

DEVICES = {"opencl": 2, "cpu": 3}
EDGES_L2, EDGES_NONE, EDGES_GRADIENTS = 1, 4, 5
FORMAT_GREY, FORMAT_3_CHANNELS, FORMAT_GRADIENTS = 0, 2, 10


class Params(c.Structure):
    """ep_params on a 64-bit machine, as far as Canny's thresholds. Later releases accept it."""

    _fields_ = [("struct_size", c.c_size_t), ("sigma", c.c_double), ("gain", c.c_double),
                *((name, c.c_int) for name in
                  "blur threshold edges border device device_index threads max_frames".split()),
                ("unused", c.c_char * 136), ("canny_low", c.c_double), ("canny_high", c.c_double)]


class Plane(c.Structure):
    _fields_ = [("data", c.POINTER(c.c_uint8)), ("stride", c.c_ssize_t), ("offset", c.c_size_t),
                ("reserved", c.c_void_p)]


class Picture(c.Structure):
    """ep_image."""

    _fields_ = [("struct_size", c.c_size_t), ("format", c.c_int), ("width", c.c_int),
                ("height", c.c_int), ("planes", Plane * 3)]

    def rows(self, plane: int, pixel_bytes: int) -> Image:
        shape = self.height, self.planes[plane].stride
        return np.ctypeslib.as_array(self.planes[plane].data, shape)[:, :self.width * pixel_bytes]

    def pixels(self) -> Image:
        if self.format == FORMAT_GRADIENTS:
            return [self.rows(plane, 2).view(np.int16) for plane in (0, 1)]
        if self.format == FORMAT_3_CHANNELS:
            return self.rows(0, 3).reshape(self.height, self.width, 3)
        return self.rows(0, 1)


def describe(form: int, planes: list[Image]) -> Picture:
    height, width = planes[0].shape[:2]
    picture = Picture(c.sizeof(Picture), form, width, height)
    for plane, array in zip(picture.planes, planes):
        plane.data, plane.stride = array.ctypes.data_as(c.POINTER(c.c_uint8)), array.strides[0]
    return picture


class Frame(c.Structure):
    _fields_ = [("width", c.c_int), ("height", c.c_int), ("stride", c.c_size_t),
                ("input", c.c_void_p), ("output", c.c_void_p), ("tag", c.c_void_p),
                ("input_image", c.POINTER(Picture)), ("output_image", c.POINTER(Picture))]


class Library:
    def __init__(self, build: Path, device: str, options: dict[str, float],
                 frames: list[Image]) -> None:
        self.library, self.frames = c.CDLL(str(build / "libedgepipe.so")), frames
        self.context, self.error = c.c_void_p(), c.create_string_buffer(8192)
        height, width, *channels = frames[0].shape
        self.wanted = Picture(c.sizeof(Picture), FORMAT_3_CHANNELS if channels else FORMAT_GREY,
                              width, height)
        params = Params()
        self.library.ep_params_init_sized(c.byref(params), c.c_size_t(c.sizeof(params)))
        params.device, params.max_frames = DEVICES[device], len(frames)
        for name, value in options.items():
            setattr(params, name, value)
        self.check(self.library.ep_open(c.byref(params), c.byref(self.context), self.error))
        # Khronos's loader cuts OCL_ICD_FILENAMES short as it reads it, which hides drivers.
        os.environ.update(dict(os.environ))
        # The frames are decoded into the pool once, as the peers' are into their arrays.
        pooled = [self.acquire() for _ in frames]
        for frame, pixels in zip(pooled, frames):
            frame.contents.input_image.contents.pixels()[:] = pixels
            self.library.ep_release(self.context, frame)

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.error.raw[4:].split(b"\0")[0].decode())

    def acquire(self) -> Any:
        frame = c.POINTER(Frame)()
        self.check(self.library.ep_acquire_image(
            self.context, c.byref(self.wanted), None, c.c_size_t(0), c.c_double(-1),
            c.byref(frame), self.error))
        return frame

    def receive(self) -> Any:
        frame = c.POINTER(Frame)()
        self.check(self.library.ep_receive(self.context, c.c_double(-1), c.byref(frame),
                                           self.error))
        return frame

    def work(self, count: int) -> None:
        for number in range(count + len(self.frames)):
            if number >= len(self.frames):
                self.library.ep_release(self.context, self.receive())
            if number < count:
                self.check(self.library.ep_submit(self.context, self.acquire(), self.error))

    def first_output(self) -> Image:
        frame = self.acquire()
        frame.contents.input_image.contents.pixels()[:] = self.frames[0]
        self.check(self.library.ep_submit(self.context, frame, self.error))
        output = np.array(self.receive().contents.output_image.contents.pixels())
        self.library.ep_release(self.context, frame)
        return output


def on_frames(build: Path, frames: list[Image], device: str, **options: float) -> Contender:
    """The options are fields of ep_params."""
    library = Library(build, device, options, frames)
    return Contender(f"edgepipe {device}", timed(library.work), library.first_output)


def on_own_arrays(build: Path, frames: list[Image], **options: float) -> Contender:
    """Native plain calls, which reuse one output as OpenCV's do."""
    library = Library(build, "cpu", options, frames)
    like = library.first_output()
    planes = list(like) if options.get("edges") == EDGES_GRADIENTS else [like]
    form = FORMAT_GRADIENTS if len(planes) == 2 else library.wanted.format
    inputs = [describe(library.wanted.format, [frame]) for frame in frames]
    output = describe(form, planes)

    def work(count: int) -> None:
        for number in range(count):
            library.check(library.library.ep_process_image(
                library.context, c.byref(inputs[number % len(inputs)]), c.byref(output),
                library.error))

    def first_output() -> Image:
        work(1)
        return like

    return Contender("edgepipe cpu", timed(work), first_output)


def command(build: Path, *arguments: object) -> bytes:
    return subprocess.check_output([build / "edgepipe", *map(str, arguments), "--quiet"])


def bench(build: Path, *options: str) -> Any:
    """Where this process has a GPU open, it holds the lock already."""
    result = subprocess.run([build / "edgepipe", "bench", "--no-lock", "--report", "-", *options],
                            capture_output=True, check=True)
    return json.loads(result.stdout)


def on_folder(build: Path, paths: list[Path], outputs: Path) -> Contender:
    def work(_: int) -> None:
        command(build, "run", "--device", "cpu", paths[0].parent, outputs)

    first = str(outputs / f"{paths[0].stem}.png")
    return Contender("edgepipe cpu", timed(work), lambda: cv2.imread(first, cv2.IMREAD_GRAYSCALE))


def on_stream(build: Path, video: Path, shape: tuple[int, int]) -> Contender:
    options = ["stream", "--device", "cpu", "--size", f"{shape[1]}x{shape[0]}", video]
    return Contender("edgepipe cpu", timed(lambda _: command(build, *options, "/dev/null")),
                     lambda: np.ndarray(shape, np.uint8, command(build, *options)))
