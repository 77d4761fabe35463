"""The manual's ways to build against the board's package."""

import os
import subprocess

import numpy as np
from harness import SOURCE, encode, picture, read
from recipes import recipes
from test_arm64 import BARE_ROOT, qemu

# The cross compiler's own glibc, which a program needs if it was linked with no sysroot.
COMPILERS_ROOT = "/usr/aarch64-linux-gnu"


def test_cross_compiling_ones_own_program(place):
    for name in "dist", "docs", "toolchains":
        (place / name).symlink_to(SOURCE / name)
    for line in recipes("cross-compiling.md")["Your own program"]:
        subprocess.run(line, shell=True, cwd=place.root, check=True,
                       env={**os.environ, "EDGEPIPE_SYSROOT": str(BARE_ROOT)})
    for program, root in ("one_frame", COMPILERS_ROOT), ("examples/one_frame", BARE_ROOT):
        output = subprocess.check_output([*qemu(root), place / program])
        assert output.split() == b"0 0 0 0 0 16 80 160 160 80 16 0 0 0 0 0".split()


def test_a_cxx_program_runs_on_the_sysroots_libstdcxx(place):
    place.put("CMakeLists.txt", """cmake_minimum_required(VERSION 3.16)
        project(program CXX)
        find_package(Threads REQUIRED)
        add_executable(program program.cpp)
        target_link_libraries(program Threads::Threads)""")
    place.put("program.cpp", """#include <cstdio>
        #include <thread>
        #include <vector>
        int main(int count, char **) {
            std::vector<int> numbers(count, 7);
            std::thread([&] { std::printf("%d", numbers.at(0)); }).join();
        }""")
    for line in ["-G", "Ninja", "--toolchain", SOURCE / "toolchains/rk3576.cmake"], ["--build"]:
        subprocess.run(["cmake", *line, "."], cwd=place.root, check=True)
    assert subprocess.check_output([*qemu(BARE_ROOT), place / "program"]) == b"7"


def test_relinking_with_a_shared_libexif(place, command):
    folder = command.parents[1] / "share/edgepipe/relink"
    (line,) = recipes("licences.md")["Relinking with another libexif"]
    libexif = BARE_ROOT / "usr/lib/aarch64-linux-gnu/libexif.so"
    subprocess.run(line, shell=True, cwd=folder, check=True,
                   env={**os.environ, "LIBEXIF": str(libexif)})
    assert b"libexif.so" in subprocess.check_output(["readelf", "-d", folder / "edgepipe"])
    place.put("in.jpg", encode(picture(), ".jpg"))
    place.put("lib/libexif.so.12", libexif.read_bytes())
    place.run("run", "in.jpg", "arm.png", program=folder / "edgepipe",
              prefix=[*qemu(COMPILERS_ROOT), "-E", f"LD_LIBRARY_PATH={place / 'lib'}"])
    place.run("run", "in.jpg", "x86.png")
    assert np.array_equal(read(place / "arm.png"), read(place / "x86.png"))
    assert list(folder.glob("libexif_*.orig.tar.*"))


def test_the_package_has_each_licence(command):
    documents = command.parents[1] / "share/doc/edgepipe"
    assert "The edgepipe authors" in (documents / "LICENSE").read_text()
    assert "work of the Independent JPEG Group" in (documents / "docs/licences.md").read_text()
    assert "GNU LESSER GENERAL PUBLIC" in (documents / "licences/LGPL-2.1").read_text()
    notices = " ".join(path.name for path in (documents / "licences").iterdir())
    assert all(name in notices
               for name in "jpeg png tiff zlib deflate jansson exif xxhash".split())
