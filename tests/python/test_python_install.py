"""Each way to install the package, with the source gone afterwards."""

import os
import platform
import re
import shutil
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
from harness import BUILD, SOURCE, opencv_edges, picture, tree
from installation import (OFFLINE, PYTHON, Script, Venv, call, commit_checkout, copy_checkout,
                          environment)

VERSION = re.search(r"edgepipe VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
WHEEL_PYTHON = os.environ.get("WHEEL_PYTHON", PYTHON)  # setuptools.sh names others


def check_library(venv, place):
    np.save(place / "in.npy", picture())
    output = Script(venv, place, """
        from importlib.metadata import version
        np.save("out.npy", edgepipe.process(np.load("in.npy"), **BOARD))
        print(edgepipe.__version__, version("edgepipe"))
        print(*{line.split()[-1] for line in open("/proc/self/maps") if "libedgepipe" in line})
        """).finish()
    assert output == f"{VERSION} {VERSION}\n{venv.site}/edgepipe/libedgepipe.so.0\n"
    assert np.array_equal(np.load(place / "out.npy"), opencv_edges(picture()))


def check_installed(venv, place):
    check_library(venv, place)
    place.put_pictures(3)
    place.run("run", "in", "out", program=venv.command)
    place.check_outputs(3)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Like the board's, it is packed around a library that is built. The checkout stays clean."""
    root = tmp_path_factory.mktemp("wheel")
    source = commit_checkout(root / "the source")
    call(WHEEL_PYTHON, "-m", "pip", "wheel", *OFFLINE, "--no-deps", "--wheel-dir", root, source,
         EDGEPIPE_PREBUILT_LIBRARY=BUILD / "libedgepipe.so")
    assert call("git", "status", "--porcelain", cwd=source) == ""
    shutil.rmtree(source)
    (path,) = root.glob("*.whl")
    return path


def test_from_a_checkout(venv, place):
    check_installed(venv, place)


def test_from_a_wheel(wheel, place):
    venv = Venv(place / "venv")
    venv.install(wheel)
    check_installed(venv, place)
    # No wrapper stands before it, so its signals, statuses and start are the native command's.
    assert venv.command.read_bytes() == (BUILD / "edgepipe").read_bytes()
    call(venv.python, "-m", "pip", "uninstall", "--yes", "edgepipe")
    assert not venv.command.exists()


def test_without_the_codecs_the_library_still_installs(place):
    venv = Venv(place / "venv")
    headers = place.put("headers/png.h", "#error libpng is not installed").parent
    venv.install(copy_checkout(place / "source"),  # unoptimised, which is quicker to build
                 CMAKE_ARGS=f"-DCMAKE_C_FLAGS=-I{headers} -DCMAKE_C_FLAGS_RELEASE=")
    check_library(venv, place)
    assert not venv.command.exists()


def test_kernel_binaries_reach_the_library_and_the_command(place):
    source, venv = copy_checkout(place / "source"), Venv(place / "venv")
    place.run("precompile", "--cache-dir", "scratch", source / "binaries", driver={})
    venv.install(source, EDGEPIPE_PREBUILT_LIBRARY=BUILD / "libedgepipe.so")
    shutil.rmtree(source)
    assert Script(venv, place, """
        print(edgepipe.Filter(**{**BOARD, "device": "gpu"}, cache_dir="cache").info.kernel_origin)
        """, EDGEPIPE_OPENCL_LIBRARY=BUILD / "libtest_driver.so").finish() == "binary\n"
    place.put_pictures(1)
    result = place.run("run", "--cache-dir", "empty", "in", "out", driver={}, program=venv.command)
    assert result.report["kernels"]["origin"] == "binary"


def test_from_a_git_url(place):
    source, venv = commit_checkout(place / "repository"), Venv(place / "venv")
    venv.install(f"git+{source.as_uri()}", EDGEPIPE_PREBUILT_LIBRARY=BUILD / "libedgepipe.so")
    shutil.rmtree(source)
    check_installed(venv, place)


def test_a_source_distribution_has_all_that_the_library_is_built_from(place):
    source = copy_checkout(place / "source")
    call(PYTHON, "-c", "from setuptools import build_meta; build_meta.build_sdist('..')",
         cwd=source)
    with tarfile.open(*place.root.glob("*.tar.gz")) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    needed = {f"{folder}/{name}" for folder in ("kernels", "packaging", "src")
              for name in tree(source / folder)}
    assert {"CMakeLists.txt", "LICENSE", "docs/python.md", *needed} <= packed


def test_the_wheel_is_for_any_python_is_typed_and_needs_only_numpy(wheel):
    assert wheel.name == f"edgepipe-{VERSION}-py3-none-linux_{platform.machine()}.whl"
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(f"edgepipe-{VERSION}.dist-info/METADATA").decode()
        others = [name for name in archive.namelist() if not re.search(r"\.py$|dist-info", name)]
    assert sorted(others) == [f"edgepipe-{VERSION}.data/scripts/edgepipe",
                              "edgepipe/libedgepipe.so.0", "edgepipe/py.typed"]
    assert re.findall(r"Requires-Dist: (.*)", metadata) == ["numpy"]
    assert "\nLicense: MIT\n" in metadata and "\nLicense-File: LICENSE\n" in metadata


def test_nothing_that_describes_the_wheel_is_deprecated(place):
    program = ("import warnings, setuptools.build_meta;"
               "warnings.simplefilter('error', setuptools.SetuptoolsDeprecationWarning);"
               "setuptools.build_meta.build_wheel('..')")
    call(WHEEL_PYTHON, "-c", program, cwd=copy_checkout(place / "source"),
         EDGEPIPE_PREBUILT_LIBRARY=BUILD / "libedgepipe.so")


def test_a_failed_build_names_the_packages_that_it_needs(place):
    result = subprocess.run(
        [PYTHON, "-m", "pip", "wheel", *OFFLINE, "--no-deps", copy_checkout(place / "source")],
        cwd=place.root, env=environment(CMAKE_ARGS="-DCMAKE_C_COMPILER=/nonexistent"),
        capture_output=True, text=True)
    assert result.returncode != 0 and "apt-get install gcc" in result.stderr


def test_a_missing_library_is_an_import_error(venv, place):
    shutil.copytree(venv.site / "edgepipe", place / "edgepipe",
                    ignore=shutil.ignore_patterns("*.so.0"))
    with pytest.raises(AssertionError, match="ImportError: edgepipe's library cannot be loaded"):
        call(PYTHON, "-c", "import edgepipe", cwd=place.root)
