"""Frames and folders of each size and kind, all made from one folder of 1080p photographs."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from contender import Image

ROTATION = 8  # different frames, so that none stays in a cache
LIBPNG_DEFAULTS = [cv2.IMWRITE_PNG_COMPRESSION, 6]  # as most programs write them


def picture(photos: list[Path], number: int, width: int, height: int) -> Image:
    """A crop of a mosaic, so that it has a camera's detail in every pixel at any size."""
    across = -(-width // 1920)
    tiles = [cv2.imread(str(photos[(across * across * number + tile) % len(photos)]))
             for tile in range(across * across)]
    mosaic = np.vstack([np.hstack(tiles[first:first + across])
                        for first in range(0, len(tiles), across)])
    return np.ascontiguousarray(mosaic[:height, :width])


def grey(bgr: Image) -> Image:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)


def with_14_bits(bgr: Image) -> Image:
    return np.rint(grey(bgr.astype(np.float32)) * (16383 / 255)).astype(np.uint16)


def nv12(bgr: Image) -> Image:
    luma, chroma = np.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420), [len(bgr)])
    return np.vstack([luma, chroma.reshape(2, -1).T.reshape(chroma.shape)])


def fill_folder(folder: Path, suffix: str, settings: list[int], count: int,
                make: Callable[[int], Image]) -> list[Path]:
    """Writes twice ROTATION different files, and links the rest to those."""
    folder.mkdir()
    paths = [folder / f"{number:04}{suffix}" for number in range(count)]
    different = paths[:2 * ROTATION]

    def write(number: int) -> None:
        cv2.imwrite(str(paths[number]), make(number), settings)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(len(different))))
    for number, path in enumerate(paths[len(different):]):
        os.link(different[number % len(different)], path)
    return paths


def write_video(path: Path, frames: list[Image], count: int) -> Path:
    with open(path, "wb") as file:
        file.writelines(frames[number % len(frames)].data for number in range(count))
    return path
