"""The board's packages on the oldest system that they are for: Debian 11 for arm64, under QEMU."""

import subprocess
import sys
import zipfile

import cv2
import numpy as np
from boards import Board
from harness import SOURCE, opencv_blur, opencv_edges, package, picture
from numpy.testing import assert_array_equal
from test_arm64 import check_against_x86, put_folder, qemu

ROOT = SOURCE / "build/debian-11"
LIBRARIES = ROOT / "usr/lib/aarch64-linux-gnu"
PLATFORM = "manylinux_2_31_aarch64"
PROGRAM = """
import edgepipe, numpy as np, packaging.tags, sys
assert sys.argv[1] in {tag.platform for tag in packaging.tags.sys_tags()}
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


def wheel():
    (path,) = (SOURCE / "dist").glob(f"edgepipe-*-py3-none-{PLATFORM}.whl")
    return path


def run(place, program, *arguments, **environment):
    settings = [word for name, value in environment.items() for word in ("-E", f"{name}={value}")]
    return subprocess.run(
        [*qemu(ROOT, "cortex-a53"), *settings, ROOT / "usr/bin" / program, *arguments],
        cwd=place.root, stdout=subprocess.PIPE, text=True, check=True).stdout


def python(place, *arguments):
    # The packages are only unpacked, so no link leads to the BLAS that NumPy needs.
    return run(place, "python3", *arguments, PYTHONPATH=place / "site",
               LD_LIBRARY_PATH=f"{LIBRARIES}/blas:{LIBRARIES}/lapack")


def check_a_folder_job(place, program):
    put_folder(place)
    place.run("run", "in", "out", prefix=qemu(ROOT), program=program)
    check_against_x86(place, "out")


def test_the_deb_runs_a_folder_job_and_a_gstreamer_pipeline(place):
    assert (ROOT / "lib/aarch64-linux-gnu/libc.so.6").resolve().name == "libc-2.31.so"
    subprocess.run(["dpkg-deb", "-x", package("deb"), place / "deb"], check=True)
    check_a_folder_job(place, place / "deb/usr/bin/edgepipe")

    grey = picture(5, 64, 48)
    place.put("frame", grey.tobytes())
    run(place, "gst-launch-1.0", *f"""filesrc location=frame blocksize={grey.size} !
        video/x-raw,format=GRAY8,width=64,height=48,framerate=1/1 !
        edgepipe device=cpu sysfs-root=sys state-dir=state ! filesink location=edges""".split(),
        GST_REGISTRY=place / "registry", GST_REGISTRY_FORK="no",
        GST_PLUGIN_SYSTEM_PATH=LIBRARIES / "gstreamer-1.0",
        GST_PLUGIN_PATH=place / "deb/usr/lib/aarch64-linux-gnu/gstreamer-1.0")
    assert (place / "edges").read_bytes() == opencv_edges(grey).tobytes()


def test_the_wheel_has_what_the_commands_licences_ask_for():
    names = zipfile.ZipFile(wheel()).namelist()
    for part in "licences/LGPL-2.1", "licences/libpng", "relink/edgepipe.o", "relink/libexif_":
        assert any(part in name for name in names), part


def test_the_wheel_installs_and_gives_the_pixels_of_opencv(place):
    """Debian 11's pip is slow under QEMU, so PROGRAM asks its library whether the tag fits."""
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-index", "--no-deps",
                    "--no-compile", "--no-cache-dir", "--python-version", "3.9", "--platform",
                    PLATFORM, "--target", place / "site", wheel()], check=True)
    check_a_folder_job(place, place / "site/bin/edgepipe")

    board, colour = Board(place), picture(3, 333, 77, 3)
    np.save(place / "colour.npy", colour)
    assert python(place, "-c", PROGRAM, PLATFORM) == "neon\n"
    assert board.clocks() == board.untouched()

    results, grey = np.load(place / "results.npz"), colour[..., 0].copy()
    assert_array_equal(results["edges"], opencv_edges(grey))
    assert_array_equal(results["canny"], cv2.Canny(opencv_blur(grey), 50, 150))
    assert_array_equal(results["gradients"],
                       [cv2.Sobel(opencv_blur(grey), cv2.CV_16S, dx, 1 - dx) for dx in (1, 0)])
    assert_array_equal(results["blur"], opencv_blur(colour)[::-1])
