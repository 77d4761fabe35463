"""edgepipe itself: the library through the package's binding, the package, and the command."""

from __future__ import annotations

import ctypes as c
import json
import os
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import edgepipe
import numpy as np
from contender import SHARPNESS_DIGITS, Contender, Image, in_rotation, into_empty, timed
from edgepipe import _abi
from edgepipe._abi import Format
from edgepipe._errors import exception_for
from edgepipe._library import library
from edgepipe._options import make_params, texts_of

FOREVER = -1
NV12 = 4  # a value of ep_format that the package has no use for


def planes(image: _abi.Image) -> list[Image]:
    heights = (image.height, image.height // 2) if image.format == NV12 else (image.height,)
    return [np.ctypeslib.as_array(c.cast(plane.data, c.POINTER(c.c_uint8)),
                                  (height, plane.stride))[:, :image.width]
            for plane, height in zip(image.planes, heights)]


def fill(image: _abi.Image, frame: Image) -> None:
    """An NV12 frame has its chroma below its luma, as in OpenCV."""
    for plane, part in zip(planes(image), np.split(frame, [image.height])):
        plane[:] = part


class Queue:
    """The library's queue of pooled frames, which the package does not offer."""

    def __init__(self, device: str, options: dict[str, Any], frames: list[Image],
                 kind: int) -> None:
        self.frames, self.context, self.error = frames, c.c_void_p(), _abi.Error()
        height, width = frames[0].shape
        self.wanted = _abi.Image(kind, width, height * 2 // 3 if kind == NV12 else height)
        params = make_params(texts_of({**options, "device": device}))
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
        output = np.concatenate(planes(self.receive().contents.output_image.contents))
        library.ep_release(self.context, frame)
        return output


def on_frames(frames: list[Image], device: str, kind: int = Format.GREY,
              **options: Any) -> Contender:
    """The options are the package's. `kind` is the frames' format."""
    queue = Queue(device, options, frames, kind)
    return Contender(f"edgepipe {device}", timed(queue.work), queue.first_output)


def from_python(frames: list[Image], score: bool = False, **options: Any) -> Contender:
    """The package as its users call it. Like OpenCV, it reuses one output."""
    if score:
        return in_rotation("edgepipe", lambda frame: round(
            edgepipe.score(frame, **options), SHARPNESS_DIGITS), frames)
    apply = edgepipe.Filter(**options)
    return in_rotation("edgepipe", partial(apply, out=apply(frames[0])), frames)


def with_no_options(frames: list[Image]) -> Contender:
    return in_rotation("edgepipe", edgepipe.process, frames)


def command(build: Path, *arguments: object) -> bytes:
    return subprocess.check_output([build / "edgepipe", *map(str, arguments), "--quiet"])


def bench(build: Path, *options: str) -> Any:
    """Where this process has a GPU open, it holds the lock already."""
    result = subprocess.run([build / "edgepipe", "bench", "--no-lock", "--report", "-", *options],
                            capture_output=True, check=True)
    return json.loads(result.stdout)


def on_folder(build: Path, paths: list[Path], outputs: Path, *options: str) -> Contender:
    work = timed(lambda _: command(build, "run", *options, paths[0].parent, outputs))
    read_first = partial(cv2.imread, str(outputs / f"{paths[0].stem}.png"), cv2.IMREAD_GRAYSCALE)
    return into_empty(outputs, Contender("edgepipe", work, read_first))


def on_stream(build: Path, video: Path, shape: tuple[int, int], threads: int) -> Contender:
    options = ["stream", "--threads", threads, "--size", f"{shape[1]}x{shape[0]}", video]
    return Contender("edgepipe", timed(lambda _: command(build, *options, "/dev/null")),
                     lambda: np.ndarray(shape, np.uint8, command(build, *options)))
