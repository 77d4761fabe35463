"""Builds the shared library and the command for the Python package. setup.cfg has the rest.

CMAKE_ARGS                  more options for CMake
EDGEPIPE_PREBUILT_LIBRARY   a libedgepipe.so of this version to pack, instead of building one,
                            with the command that lies beside it
"""

from __future__ import annotations

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

try:
    from setuptools.command.bdist_wheel import bdist_wheel
except ImportError:  # before setuptools 70.1
    from wheel.bdist_wheel import bdist_wheel

SOURCE = Path(__file__).resolve().parent
LIBRARY_NEEDS = "apt-get install gcc libc6-dev cmake ninja-build opencl-c-headers libxxhash-dev"
COMMAND_NEEDS = ("apt-get install libpng-dev zlib1g-dev libjpeg-dev libexif-dev libdeflate-dev "
                 "libjansson-dev libtiff-dev")


def read_version() -> str:
    match = re.search(r"project\(edgepipe\s+VERSION\s+([\d.]+)",
                      (SOURCE / "CMakeLists.txt").read_text(encoding="utf-8"))
    if not match:
        raise SystemExit("CMakeLists.txt names no version")
    return match[1]


def run_cmake(folder: Path, has_command: bool) -> None:
    generator = ["-G", "Ninja"] if shutil.which("ninja") else []
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "-S", str(SOURCE), "-B", str(folder), *generator,
                    "--no-warn-unused-cli", f"-DEDGEPIPE_COMMAND={'ON' if has_command else 'OFF'}",
                    "-DEDGEPIPE_GSTREAMER=OFF", "-DEDGEPIPE_INSTALL=OFF",
                    *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
    subprocess.run(["cmake", "--build", str(folder), "--parallel", jobs], check=True)


@functools.lru_cache(maxsize=None)
def built_library() -> Path:
    """The command lies beside it, if that could be built."""
    if os.environ.get("EDGEPIPE_PREBUILT_LIBRARY"):
        return Path(os.environ["EDGEPIPE_PREBUILT_LIBRARY"])
    folder = Path(scratch, "cmake")
    for has_command in True, False:
        try:
            run_cmake(folder, has_command)
            return folder / "libedgepipe.so"
        except (OSError, subprocess.CalledProcessError) as failure:
            print(failure, file=sys.stderr)
    raise SystemExit("edgepipe's library could not be built.\n"
                     f"On Debian or Ubuntu, it needs: {LIBRARY_NEEDS}")


def kernel_binaries() -> list[tuple[str, list[str]]]:
    """They go under the environment's prefix, which is above both the library and the command."""
    paths = [str(path) for path in Path("binaries").glob("*") if path.suffix in (".bin", ".tuning")]
    return [("share/edgepipe/binaries", sorted(paths))] if paths else []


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
        packed = Path(self.get_ext_fullpath(extension.name))
        packed.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(built_library(), packed)


class BuildCommand(Command):  # type: ignore[misc]
    """The executable itself is the script, so that no Python starts before it or stands between."""

    user_options: list[tuple[str, str, str]] = []

    def initialize_options(self) -> None:
        self.build_dir = ""

    def finalize_options(self) -> None:
        self.build_dir = self.get_finalized_command("build").build_scripts

    def get_source_files(self) -> list[str]:
        return []

    def run(self) -> None:
        os.makedirs(self.build_dir, exist_ok=True)
        command = built_library().with_name("edgepipe")
        if command.is_file():
            shutil.copy(command, self.build_dir)
        else:
            self.warn(f"the command is left out. On Debian or Ubuntu, it needs: {COMMAND_NEEDS}")


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        """The library is tied to a processor, but uses nothing of Python's."""
        return "py3", "none", super().get_tag()[2]


# A folder that lasted would carry another processor's objects, or deleted modules, into the wheel.
with tempfile.TemporaryDirectory(prefix="edgepipe-build-") as scratch:
    setup(version=read_version(),
          ext_modules=[Extension("edgepipe.libedgepipe", sources=[])],
          scripts=["edgepipe"], data_files=kernel_binaries(),
          cmdclass={"build_ext": BuildLibrary, "build_scripts": BuildCommand,
                    "bdist_wheel": WheelForAnyPython},
          options={"build": {"build_base": scratch}})
