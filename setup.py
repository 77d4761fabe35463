"""Puts the shared library into the Python package. setup.cfg has the rest.

CMAKE_ARGS                  more options for CMake
EDGEPIPE_PREBUILT_LIBRARY   a libedgepipe.so of this version to pack, instead of building one
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

try:
    from setuptools.command.bdist_wheel import bdist_wheel
except ImportError:  # before setuptools 70.1
    from wheel.bdist_wheel import bdist_wheel

SOURCE = Path(__file__).resolve().parent
LIBRARY_ALONE = ["-DEDGEPIPE_COMMAND=OFF", "-DEDGEPIPE_GSTREAMER=OFF", "-DEDGEPIPE_INSTALL=OFF"]
BUILD_NEEDS = "apt-get install gcc libc6-dev cmake ninja-build opencl-c-headers libxxhash-dev"


def read_version() -> str:
    match = re.search(r"project\(edgepipe\s+VERSION\s+([\d.]+)",
                      (SOURCE / "CMakeLists.txt").read_text(encoding="utf-8"))
    if not match:
        raise SystemExit("CMakeLists.txt names no version")
    return match[1]


def run_cmake(*arguments: str) -> None:
    try:
        subprocess.run(["cmake", *arguments], check=True)
    except (OSError, subprocess.CalledProcessError) as failure:
        raise SystemExit(f"edgepipe's library could not be built: {failure}\n"
                         f"On Debian or Ubuntu, it needs: {BUILD_NEEDS}") from failure


def build_library(folder: str) -> Path:
    generator = ["-G", "Ninja"] if shutil.which("ninja") else []
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    run_cmake("-S", str(SOURCE), "-B", folder, *generator, "--no-warn-unused-cli", *LIBRARY_ALONE,
              *shlex.split(os.environ.get("CMAKE_ARGS", "")))
    run_cmake("--build", folder, "--target", "edgepipe", "--parallel", jobs)
    return Path(folder, "libedgepipe.so")


class BuildLibrary(build_ext):  # type: ignore[misc]
    def get_ext_filename(self, name: str) -> str:
        """With a plain .so, Python would take the library for a module."""
        return os.path.join(*name.split(".")) + ".so.0"

    def get_source_files(self) -> list[str]:
        """What a source distribution needs, besides the Python package."""
        return ["CMakeLists.txt", "docs/python.md", *(
            str(path) for folder in ("kernels", "packaging", "src")
            for path in Path(folder).rglob("*")
            if path.is_file() and Path("src/python") not in path.parents)]

    def build_extension(self, extension: Extension) -> None:
        library = os.environ.get("EDGEPIPE_PREBUILT_LIBRARY") or build_library(self.build_temp)
        packed = Path(self.get_ext_fullpath(extension.name))
        packed.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, packed)


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        """The library is tied to a processor, but uses nothing of Python's."""
        return "py3", "none", super().get_tag()[2]


# A folder that lasted would carry another processor's objects, or deleted modules, into the wheel.
with tempfile.TemporaryDirectory(prefix="edgepipe-build-") as scratch:
    setup(version=read_version(),
          ext_modules=[Extension("edgepipe.libedgepipe", sources=[])],
          cmdclass={"build_ext": BuildLibrary, "bdist_wheel": WheelForAnyPython},
          options={"build": {"build_base": scratch}})
