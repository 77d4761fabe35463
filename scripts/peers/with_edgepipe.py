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


class Params(c.Structure):
    """The start of ep_params, and room for the rest."""

    _fields_ = [("struct_size", c.c_size_t), ("sigma", c.c_double), ("gain", c.c_double),
                *((name, c.c_int) for name in
                  "blur threshold edges border device device_index threads max_frames".split()),
                ("rest", c.c_char * 512)]


class Frame(c.Structure):
    _fields_ = [("width", c.c_int), ("height", c.c_int), ("stride", c.c_size_t),
                ("input", c.POINTER(c.c_uint8)), ("output", c.POINTER(c.c_uint8))]


class Library:
    SIZE_OF_PARAMS = 184  # in release 0.1 on 64-bit machines, which later ones accept

    def __init__(self, build: Path, device: str, is_wide: bool, frames: list[Image]) -> None:
        self.library, self.frames = c.CDLL(str(build / "libedgepipe.so")), frames
        self.context, self.error = c.c_void_p(), c.create_string_buffer(8192)
        params = Params()
        self.library.ep_params_init_sized(c.byref(params), c.c_size_t(self.SIZE_OF_PARAMS))
        params.device, params.max_frames = DEVICES[device], len(frames)
        params.sigma, params.edges = (2, 1) if is_wide else (0, 0)
        self.check(self.library.ep_open(c.byref(params), c.byref(self.context), self.error))
        # Khronos's loader cuts OCL_ICD_FILENAMES short as it reads it, which hides drivers.
        os.environ.update(dict(os.environ))
        # The frames are decoded into the pool once, as the peers' are into their arrays.
        pooled = [self.acquire() for _ in frames]
        for frame, pixels in zip(pooled, frames):
            self.plane(frame, frame.contents.input)[:] = pixels
            self.library.ep_release(self.context, frame)

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.error.raw[4:].split(b"\0")[0].decode())

    def plane(self, frame: Any, pixels: Any) -> Image:
        shape = frame.contents.height, frame.contents.stride
        return np.ctypeslib.as_array(pixels, shape)[:, :frame.contents.width]

    def acquire(self) -> Any:
        frame, (height, width) = c.POINTER(Frame)(), self.frames[0].shape
        self.check(self.library.ep_acquire(self.context, width, height, c.c_size_t(0),
                                           c.c_double(-1), c.byref(frame), self.error))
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
        self.plane(frame, frame.contents.input)[:] = self.frames[0]
        self.check(self.library.ep_submit(self.context, frame, self.error))
        output = self.plane(self.receive(), frame.contents.output).copy()
        self.library.ep_release(self.context, frame)
        return output


def on_frames(build: Path, frames: list[Image], device: str, is_wide: bool = False) -> Contender:
    library = Library(build, device, is_wide, frames)
    return Contender(f"edgepipe {device}", timed(library.work), library.first_output)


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
