"""Builds with other compilers and C libraries, all by CMake 3.16. run.sh makes the SDKs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import SOURCE, encode, opencv_edges, picture, read, tree

SDKS = SOURCE / "build/sdks"
X86, ARM64 = SDKS / "x86_64", SDKS / "aarch64"
CMAKE = SDKS / "conda/bin/cmake"
USER_PROJECT = Path(__file__).parent
ON_ARM64 = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", ARM64]
ON_ARM32 = ["qemu-arm-static", "-cpu", "cortex-a7", "-L", "/usr/arm-linux-gnueabihf"]
OLD_TOOLS = {"LD_LIBRARY_PATH": str(SDKS / "tool-libraries"),
             "PATH": f"{X86}/usr/bin:{os.environ['PATH']}"}


def call(*line, **variables):
    result = subprocess.run([str(word) for word in line], env={**os.environ, **variables},
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout
    return result.stdout


def debian_11(processor, version):
    """The settings of a toolchain file such as Buildroot writes."""
    return {"SYSTEM_PROCESSOR": processor, "SYSROOT": SDKS / processor,
            "C_COMPILER": X86 / f"usr/bin/{processor}-linux-gnu-gcc-{version}",
            "FIND_ROOT_PATH": SDKS / processor, "FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
            "FIND_ROOT_PATH_MODE_LIBRARY": "ONLY", "FIND_ROOT_PATH_MODE_INCLUDE": "ONLY"}


def build(source, folder, toolchain, *options):
    """Returns what configuring said."""
    file = folder / "toolchain.cmake"
    file.write_text("".join(f'set(CMAKE_{name} "{value}")\n'
                            for name, value in {"SYSTEM_NAME": "Linux", **toolchain}.items()))
    tools = OLD_TOOLS if "SYSROOT" in toolchain else {}
    said = call(CMAKE, "-G", "Ninja", "-S", source, "-B", folder, "-DEDGEPIPE_WERROR=ON",
                f"-DCMAKE_TOOLCHAIN_FILE={file}", *options, **tools)
    call(CMAKE, "--build", folder, **tools)
    return said


def check_library(folder, runner, kernels):
    assert kernels in call(*runner, folder / "pixels", "cpu", "120", "small")
    call(*runner, folder / "pixels", "cpu", "2")  # large frames, which are slow under QEMU
    call(*runner, folder / "program")


def run_folder(place, runner, command):
    """Filters a picture in each format, and returns the messages and the names of the outputs."""
    for extension in "png", "bmp", "pgm", "tif":
        place.put(f"in/{extension}.{extension}", encode(picture(), f".{extension}"))
    result = subprocess.run([*runner, command, "run", "--device", "cpu", "in", "out"],
                            cwd=place.root, stderr=subprocess.PIPE, text=True)
    names = sorted(tree(place / "out"))
    assert result.returncode == (len(names) < 4), result.stderr
    for name in names:
        assert (read(place / "out" / name) == opencv_edges(picture())).all()
    return result.stderr, names


def test_an_sdk_with_gcc_9_and_the_headers_of_linux_4(place, tmp_path):
    assert not (ARM64 / "usr/include/linux/dma-heap.h").exists()
    build(USER_PROJECT, tmp_path, debian_11("aarch64", 9),
          *(f"-DEDGEPIPE_{part}=ON" for part in ("COMMAND", "GSTREAMER", "INSTALL")))
    check_library(tmp_path, ON_ARM64, "neon")
    call(CMAKE, "--install", tmp_path, "--prefix", place / "prefix")
    assert list((place / "prefix").rglob("libgstedgepipe.so"))
    _, outputs = run_folder(place, ON_ARM64, place / "prefix/bin/edgepipe")
    assert outputs == ["bmp.png", "pgm.png", "png.png", "tif.png"]


def test_gcc_10_without_tiff_or_gstreamer_and_with_a_codec_elsewhere(place, tmp_path):
    sysroot, extra = place / "sysroot", place / "extra"
    shutil.copytree(X86, sysroot, symlinks=True, ignore=shutil.ignore_patterns(
        "*jansson*", "gcc-cross", "share", "dev", "var"))
    for pattern, folder in ("include/jansson*", "include"), ("lib/*/libjansson.so*", "lib"):
        (extra / folder).mkdir(parents=True)
        for file in (X86 / "usr").glob(pattern):
            shutil.copy(file, extra / folder)
    toolchain = {**debian_11("x86_64", 10), "SYSROOT": sysroot, "FIND_ROOT_PATH": extra,
                 "C_COMPILER": sysroot / "usr/bin/x86_64-linux-gnu-gcc-10"}
    said = build(SOURCE, tmp_path, toolchain, f"-DCMAKE_PREFIX_PATH={extra}")
    assert "TIFF is left out" in said and "GStreamer element is left out" in said
    messages, outputs = run_folder(place, [], tmp_path / "edgepipe")
    assert outputs == ["bmp.png", "pgm.png", "png.png"]
    assert "tif.tif: TIFF needs libtiff" in messages


@pytest.mark.parametrize("toolchain, runner, kernels", [
    pytest.param(debian_11("aarch64", 10), ON_ARM64, "neon", id="gcc-10-arm64"),
    pytest.param(debian_11("x86_64", 9), [], "portable", id="gcc-9-x86"),
    pytest.param({"SYSTEM_PROCESSOR": "x86_64", "C_COMPILER": "musl-gcc", "AR": "/usr/bin/ar"},
                 [], "portable", id="musl"),
    pytest.param({"SYSTEM_PROCESSOR": "arm", "C_COMPILER": "arm-linux-gnueabihf-gcc",
                  "FIND_ROOT_PATH": "/usr/arm-linux-gnueabihf",
                  "FIND_ROOT_PATH_MODE_INCLUDE": "ONLY"}, ON_ARM32, "portable", id="arm32")])
def test_the_library(tmp_path, toolchain, runner, kernels):
    build(USER_PROJECT, tmp_path, toolchain)
    check_library(tmp_path, runner, kernels)
