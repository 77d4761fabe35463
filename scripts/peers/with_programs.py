"""Peers that run as programs: ffmpeg, and NPP where CUDA is installed."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from contender import CANNY, Contender, Image, timed

BINOMIAL = "1 4 6 4 1"


def ffmpeg(video: Path, shape: tuple[int, int]) -> Contender:
    """Its sobel is always the root of squares, so its pixels cannot agree."""
    if not shutil.which("ffmpeg"):
        raise ImportError("ffmpeg is not installed")
    blur = ",".join(f"convolution=0m={BINOMIAL}:0rdiv=1/16:0mode={mode}"
                    for mode in ("row", "column"))

    def run(count: int, filters: str, output: str) -> bytes:
        return subprocess.check_output(
            [*"ffmpeg -v error -nostdin -stream_loop -1 -f rawvideo -pix_fmt gray -s".split(),
             f"{shape[1]}x{shape[0]}", "-i", str(video), "-vf", filters, "-frames:v", str(count),
             "-f", output, "-"])

    def seconds_for(count: int) -> float:
        """Less what it takes to start, and to read the frames."""
        whole = timed(lambda frames: run(frames, f"{blur},sobel", "null"))(count)
        return max(whole - timed(lambda frames: run(frames, "null", "null"))(count), whole / 10)

    return Contender("ffmpeg", seconds_for, lambda: np.frombuffer(
        run(1, f"{blur},sobel", "rawvideo"), np.uint8).reshape(shape))


def npp(video: Path, shape: tuple[int, int], scratch: Path, is_canny: bool) -> Contender:
    cuda = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    if not (cuda / "include/nppi.h").exists() or not shutil.which("nvidia-smi"):
        raise ImportError("CUDA with NPP, or its GPU, is not here")
    program, output = scratch / "npp", scratch / "npp.raw"
    thresholds = CANNY if is_canny else ()
    subprocess.run(["cc", "-O2", Path(__file__).with_name("npp.c"), "-o", program,
                    f"-I{cuda}/include", f"-L{cuda}/lib64", f"-Wl,-rpath,{cuda}/lib64", "-lnppif",
                    "-lnppc", "-lcudart"], check=True)

    def seconds_for(count: int) -> float:
        return float(subprocess.check_output(
            [str(word)
             for word in (program, video, shape[1], shape[0], count, output, *thresholds)]))

    def first_output() -> Image:
        return np.fromfile(output, np.uint8 if is_canny else np.int16).reshape(shape).clip(0, 255)

    return Contender("NPP", seconds_for, first_output)
