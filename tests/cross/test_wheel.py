"""The board's wheel, installed and run by Debian's arm64 Python under QEMU."""

import subprocess

import cv2
import numpy as np
from boards import Board
from harness import SOURCE, opencv_blur, opencv_edges, picture
from numpy.testing import assert_array_equal

ROOT = SOURCE / "build/arm64-python"
PROGRAM = """
import edgepipe, numpy as np
board = {"device": "cpu", "governor": "performance", "sysfs_root": "sys", "state_dir": "state",
         "lock_file": "gpu.lock"}
colour = np.load("colour.npy")
grey = colour[..., 0]
np.savez("results", edges=edgepipe.process(grey, **board),
         canny=edgepipe.process(grey, canny=(50, 150), **board),
         gradients=edgepipe.process(grey, edges="gradients", **board),
         blur=edgepipe.process(colour[::-1], color=True, **board))
print(edgepipe.Filter(**board).info.variant)
"""


def python(place, *arguments):
    # The packages are only unpacked, so no link leads to the BLAS that NumPy needs.
    libraries = ":".join(f"{ROOT}/usr/lib/aarch64-linux-gnu/{name}" for name in ("blas", "lapack"))
    return subprocess.run(
        ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", ROOT, "-E",
         f"LD_LIBRARY_PATH={libraries}", "-E", f"PYTHONPATH={place / 'site'}",
         ROOT / "usr/bin/python3", *arguments],
        cwd=place.root, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_wheel_installs_and_gives_the_pixels_of_opencv(place):
    (wheel,) = (SOURCE / "dist").glob("edgepipe-*-py3-none-linux_aarch64.whl")
    python(place, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile",
           "--no-cache-dir", "--disable-pip-version-check", "--target", "site", wheel)
    board, colour = Board(place), picture(3, 333, 77, 3)
    np.save(place / "colour.npy", colour)
    assert python(place, "-c", PROGRAM) == "neon\n"
    assert board.clocks() == board.untouched()

    results, grey = np.load(place / "results.npz"), colour[..., 0].copy()
    assert_array_equal(results["edges"], opencv_edges(grey))
    assert_array_equal(results["canny"], cv2.Canny(opencv_blur(grey), 50, 150))
    assert_array_equal(results["gradients"],
                       [cv2.Sobel(opencv_blur(grey), cv2.CV_16S, dx, 1 - dx) for dx in (1, 0)])
    assert_array_equal(results["blur"], opencv_blur(colour)[::-1])
