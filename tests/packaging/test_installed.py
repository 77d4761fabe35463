"""The product as others get it: from a package or by FetchContent, with the source tree gone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import SOURCE, encode, picture

HERE = Path(__file__).parent
# With no OpenCL the examples run natively, and so take no lock.
NATIVE = {"EDGEPIPE_OPENCL_LIBRARY": "/nonexistent"}
STEP_EDGES = "0 0 0 0 0 16 80 160 160 80 16 0 0 0 0 0 \n"


def call(*line, cwd=None, **variables):
    result = subprocess.run([str(word) for word in line], cwd=cwd, capture_output=True, text=True,
                            env={**os.environ, **{k: str(v) for k, v in variables.items()}})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def copy_source(to):
    return shutil.copytree(SOURCE, to, ignore=shutil.ignore_patterns(
        ".*", "build", "dist", "edges", "tests", "*.bin", "*.tuning"))


def build(source, folder, *options):
    call("cmake", "-G", "Ninja", "-S", source, "-B", folder, *options)
    call("cmake", "--build", folder)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("package")
    source = copy_source(root / "source")
    build(source, source / "build", "-DCMAKE_INSTALL_LIBDIR=lib")
    call("cpack", "-G", "TGZ", "-B", root, cwd=source / "build")
    shutil.rmtree(source)
    (root / "prefix").mkdir()
    call("tar", "-xf", *root.glob("*.tar.gz"), "-C", root / "prefix", "--strip-components=1")
    return root / "prefix"


def test_the_command_does_the_main_job(prefix, place):
    place.put_pictures(4)
    place.run("run", "--cache-dir", "cache", "in", "out", device="opencl",
              program=prefix / "bin/edgepipe")
    place.check_outputs(4)


def test_the_licence_is_installed(prefix):
    assert (prefix / "share/doc/edgepipe/LICENSE").read_text().startswith("MIT License")


def test_the_library_exports_its_api_and_needs_only_glibc(prefix):
    library = prefix / "lib/libedgepipe.so"
    assert (call("nm", "-D", "--defined-only", "-j", library)
            == (HERE / "exported-symbols.txt").read_text())
    dynamic = call("readelf", "-d", library, LC_ALL="C")
    assert "soname: [libedgepipe.so.0.3]" in dynamic
    assert all(re.match(r"lib(c|m|dl|pthread)\.|ld-", name)
               for name in re.findall(r"Shared library: \[(.*)\]", dynamic))
    symbols = call("nm", "-g", "--defined-only", "-j", prefix / "lib/libedgepipe.a").split()
    assert all(name.startswith("ep_") for name in symbols if not name.endswith(":"))


def test_the_element_finds_the_library_wherever_it_is_unpacked(prefix, tmp_path):
    (plugin,) = prefix.glob("lib/**/gstreamer-1.0/libgstedgepipe.so")
    assert call("nm", "-D", "--defined-only", "-j", plugin).split() == [
        "gst_plugin_edgepipe_get_desc", "gst_plugin_edgepipe_register"]
    (tmp_path / "step").write_bytes(bytes([0] * 8 + [64] * 8))
    call(*"gst-launch-1.0 filesrc location=step ! rawvideoparse format=gray8 width=16 height=1 !"
         " edgepipe ! filesink location=edges".split(), cwd=tmp_path, **NATIVE,
         GST_PLUGIN_PATH=plugin.parent, GST_REGISTRY=tmp_path / "registry")
    assert list((tmp_path / "edges").read_bytes()) == [int(edge) for edge in STEP_EDGES.split()]


@pytest.mark.parametrize("language, standard", [("c", "c99"), ("c++", "c++11")])
def test_the_header_compiles_alone(prefix, language, standard):
    call("gcc", "-x", language, f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror",
         "-fsyntax-only", prefix / "include/edgepipe.h")


def test_each_call_that_release_0_2_added_through_pkg_config(prefix, tmp_path):
    flags = call("pkg-config", "--cflags", "--libs", "edgepipe",
                 PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    call("cc", HERE / "program.c", "-o", tmp_path / "program", *flags.split())
    call(tmp_path / "program", LD_LIBRARY_PATH=prefix / "lib")


def test_the_examples(prefix, tmp_path):
    build(prefix / "share/doc/edgepipe/docs/examples", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}",
          "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
    assert call(tmp_path / "one_frame", **NATIVE) == STEP_EDGES
    assert call(tmp_path / "pipelined", **NATIVE).splitlines() == [
        f"first edge in row {10 * number - 2 if number else 8}" for number in range(100)]
    assert call(tmp_path / "opencv_mat", **NATIVE) == "[  0,  16,  80, 160, 160,  80,  16,   0]\n"
    # A step is 4 pixels wide through the front's filter and 2 through the rear's, in 50 frames of
    # 400 rows. Reading the bright padding would add an edge.
    assert call(tmp_path / "two_cameras", **NATIVE).splitlines() == [
        f"front: {4 * 400 * 50} edge pixels, 0 frames copied",
        f"rear: {2 * 400 * 50} edge pixels, 0 frames copied"]
    assert call(tmp_path / "live_threshold", **NATIVE).splitlines() == [
        f"threshold {threshold:3}: "
        + "".join("#" if int(edge) > threshold else "." for edge in STEP_EDGES.split())
        for threshold in (10, 50, 100, 200)]
    # Canny finds the sides of a stripe, which are 3 pixels from its middle.
    lines = sorted([int(number) for number in re.findall(r"-?\d+", line)]
                   for line in call(tmp_path / "find_lines", **NATIVE).splitlines())
    assert lines == [pytest.approx(drawn, abs=5)
                     for drawn in ([300, 120, 60, 360], [340, 120, 500, 360])]


def test_fetch_content(place):
    source = copy_source(place / "edgepipe")
    for line in "init", "add .", "-c user.name=test -c user.email=test@example.org commit -m all":
        call("git", *line.split(), cwd=source, GIT_CONFIG_GLOBAL="/dev/null")
    shutil.copy(SOURCE / "docs/examples/one_frame.c", place.put("user/CMakeLists.txt", f"""
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        include(FetchContent)
        FetchContent_Declare(edgepipe GIT_REPOSITORY file://{source} GIT_TAG HEAD)
        FetchContent_MakeAvailable(edgepipe)
        add_executable(one_frame one_frame.c)
        target_link_libraries(one_frame edgepipe::edgepipe)
        set_target_properties(one_frame PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        install(TARGETS one_frame)
        if(EDGEPIPE_COMMAND)
            install(TARGETS edgepipe_command)
        endif()
        """).parent)
    # Unoptimised only because that compiles sooner: test_configuring.py checks the default.
    build(place / "user", place / "build", "-DEDGEPIPE_COMMAND=ON", "-DEDGEPIPE_TIFF=OFF",
          "-DCMAKE_C_FLAGS=-O0", "-DCMAKE_INSTALL_LIBDIR=lib")
    call("cmake", "--install", place / "build", "--prefix", place / "prefix")
    shutil.rmtree(source)
    shutil.rmtree(place / "build")
    assert call(place / "prefix/bin/one_frame", **NATIVE) == STEP_EDGES
    place.put_pictures(2)
    place.put("in/scan.tif", encode(picture(), ".tif"))
    run = place.run("run", "in", "out", device="opencl", program=place / "prefix/bin/edgepipe",
                    code=1)
    assert "scan.tif: TIFF needs libtiff" in run.messages
    place.check_outputs(2)


def test_the_manual_knows_the_options(prefix):
    command = prefix / "bin/edgepipe"
    helps = "".join(call(command, name, "--help")
                    for name in "run stream score bench precompile tune doctor".split())
    manual = (prefix / "share/man/man1/edgepipe.1").read_text().replace("\\-", "-")
    options = set(re.findall(r"--[a-z][a-z-]+", helps))
    assert set(re.findall(r"--[a-z][a-z-]+", manual)) <= options
    pages = "".join(page.read_text() for page in (SOURCE / "docs").glob("*.md"))
    assert {option for option in options if option not in pages} == {"--usage"}
    assert (prefix / "share/bash-completion/completions/edgepipe").is_file()
