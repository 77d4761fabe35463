"""edgepipe itself: the library through the package's binding, the package, and the command."""

from __future__ import annotations

import ctypes as c
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import cv2
import edgepipe
import numpy as np
from contender import SHARPNESS_DIGITS, Contender, Image, timed
from edgepipe import _abi
from edgepipe._abi import Format
from edgepipe._arrays import describe
from edgepipe._errors import exception_for
from edgepipe._library import library
from edgepipe._options import make_params, texts_of

FOREVER = -1
NV12, NO_PICTURE = 4, 11  # values of ep_format that the package has no use for


def rows(image: _abi.Image, number: int, pixel_bytes: int) -> Image:
    plane = image.planes[number]
    height = image.height // 2 if image.format == NV12 and number else image.height
    padded = np.ctypeslib.as_array(c.cast(plane.data, c.POINTER(c.c_uint8)), (height, plane.stride))
    return padded[:, :image.width * pixel_bytes]


def pixels(image: _abi.Image) -> Image:
    if image.format == Format.GRADIENTS:
        return [rows(image, number, 2).view(np.int16) for number in (0, 1)]
    if image.format in (Format.CHANNELS_3, Format.BGR):
        return rows(image, 0, 3).reshape(image.height, image.width, 3)
    return rows(image, 0, 1)


def planes(image: _abi.Image) -> list[Image]:
    if image.format == NV12:
        return [rows(image, 0, 1), rows(image, 1, 1)]
    return [pixels(image)]


def fill(image: _abi.Image, frame: Image) -> None:
    """An NV12 frame has its chroma below its luma, as in OpenCV."""
    for plane, part in zip(planes(image), np.split(frame, [image.height])):
        plane[:] = part


class Queue:
    """The library's queue of pooled frames, which the package does not offer."""

    def __init__(self, device: str, options: dict[str, Any], frames: list[Image],
                 kind: int | None = None) -> None:
        self.frames, self.context, self.error = frames, c.c_void_p(), _abi.Error()
        height, width, *channels = frames[0].shape
        kind = kind or (Format.CHANNELS_3 if channels else Format.GREY)
        self.wanted = _abi.Image(kind, width, height * 2 // 3 if kind == NV12 else height)
        params = make_params(texts_of({**options, "device": device, "score": None}))
        if options.get("score"):
            self.check(library.ep_params_set(params, b"score", b"true", self.error))
        params.max_frames = len(frames)
        self.check(library.ep_open(params, self.context, self.error))
        # Khronos's loader cuts OCL_ICD_FILENAMES short as it reads it, which hides drivers.
        os.environ.update(dict(os.environ))
        # The frames are decoded into the pool once, as the peers' are into their arrays.
        pooled = [self.acquire() for _ in frames]
        for frame, decoded in zip(pooled, frames):
            fill(frame.contents.input_image.contents, decoded)
            library.ep_release(self.context, frame)

    def check(self, status: int) -> None:
        if status:
            raise exception_for(self.error)

    def acquire(self) -> Any:
        frame = c.POINTER(_abi.Frame)()
        self.check(library.ep_acquire_image(self.context, self.wanted, None, 0, FOREVER, frame,
                                            self.error))
        return frame

    def receive(self) -> Any:
        frame = c.POINTER(_abi.Frame)()
        self.check(library.ep_receive(self.context, FOREVER, frame, self.error))
        return frame

    def work(self, count: int) -> None:
        for number in range(count + len(self.frames)):
            if number >= len(self.frames):
                library.ep_release(self.context, self.receive())
            if number < count:
                self.check(library.ep_submit(self.context, self.acquire(), self.error))

    def first_output(self) -> Image:
        frame = self.acquire()
        fill(frame.contents.input_image.contents, self.frames[0])
        self.check(library.ep_submit(self.context, frame, self.error))
        done = self.receive().contents
        image = done.output_image.contents
        output = (round(done.sharpness, SHARPNESS_DIGITS) if image.format == NO_PICTURE
                  else np.concatenate(planes(image)))
        library.ep_release(self.context, frame)
        return output


def on_frames(frames: list[Image], device: str, kind: int | None = None,
              **options: Any) -> Contender:
    """The options are the package's, and `score`. `kind` is the frames' format."""
    queue = Queue(device, options, frames, kind)
    return Contender(f"edgepipe {device}", timed(queue.work), queue.first_output)


def on_own_arrays(frames: list[Image], **options: Any) -> Contender:
    """Native plain calls with none of the package's checks. They reuse one output, like OpenCV."""
    queue = Queue("cpu", options, frames)
    out = queue.first_output()
    inputs = [describe(queue.wanted.format, [frame]) for frame in frames]
    output = (describe(Format.GRADIENTS, list(out)) if options.get("edges") == "gradients"
              else describe(queue.wanted.format, [out]))

    def work(count: int) -> None:
        for number in range(count):
            queue.check(library.ep_process_image(queue.context, inputs[number % len(inputs)],
                                                 output, queue.error))

    def first_output() -> Image:
        out.fill(0)
        work(1)
        return out

    return Contender("edgepipe cpu", timed(work), first_output)


def from_python(frames: list[Image]) -> Contender:
    """The package as its users call it: from one thread, with `out`."""
    find_edges, out = edgepipe.Filter(device="cpu"), np.empty_like(frames[0])

    def work(count: int) -> None:
        for number in range(count):
            find_edges(frames[number % len(frames)], out=out)

    return Contender("edgepipe Python", timed(work), lambda: find_edges(frames[0], out=out))


def command(build: Path, *arguments: object) -> bytes:
    return subprocess.check_output([build / "edgepipe", *map(str, arguments), "--quiet"])


def bench(build: Path, *options: str) -> Any:
    """Where this process has a GPU open, it holds the lock already."""
    result = subprocess.run([build / "edgepipe", "bench", "--no-lock", "--report", "-", *options],
                            capture_output=True, check=True)
    return json.loads(result.stdout)


def on_folder(build: Path, paths: list[Path], outputs: Path, *options: str) -> Contender:
    def work(_: int) -> None:
        command(build, "run", "--device", "cpu", *options, paths[0].parent, outputs)

    first = str(outputs / f"{paths[0].stem}.png")
    return Contender("edgepipe cpu", timed(work), lambda: cv2.imread(first, cv2.IMREAD_GRAYSCALE))


def on_stream(build: Path, video: Path, shape: tuple[int, int]) -> Contender:
    options = ["stream", "--device", "cpu", "--size", f"{shape[1]}x{shape[0]}", video]
    return Contender("edgepipe cpu", timed(lambda _: command(build, *options, "/dev/null")),
                     lambda: np.ndarray(shape, np.uint8, command(build, *options)))
