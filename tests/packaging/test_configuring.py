"""What configuring says and sets, without building. tests/toolchains/ has the builds."""

import json
import re
import subprocess

import pytest
from harness import SOURCE


def configure(place, source, *options):
    return subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", place / "build", *options],
                          capture_output=True, text=True)


def test_all_that_is_missing_is_named_at_once(place):
    place.put("old/xxhash.h", "#define XXH_VERSION_MINOR    7\n")
    result = configure(place, SOURCE, f"-DCMAKE_FIND_ROOT_PATH={place / 'empty'}",
                       "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
                       f"-DXXHASH_INCLUDE_DIR={place / 'old'}")
    assert result.returncode != 0 and result.stderr.count("CMake Error") == 1
    assert re.search("apt-get install (.*)", result.stderr)[1].split() == [
        "libpng-dev", "libjpeg-dev", "libexif-dev", "libdeflate-dev", "libjansson-dev",
        "zlib1g-dev", "libxxhash-dev"]
    assert "xxhash.h 0.8 or later" in result.stderr
    assert "TIFF is left out" in result.stdout and "GStreamer element is left out" in result.stdout


@pytest.mark.parametrize("choice, ours, parents", [
    ("-DCMAKE_BUILD_TYPE=", ["-O3"], []),
    ("-DCMAKE_BUILD_TYPE=Debug", [], []),
    ("-DCMAKE_C_FLAGS=-Os", ["-Os"], ["-Os"])])
def test_the_library_is_optimised_unless_the_parent_chooses(place, choice, ours, parents):
    place.put("user/CMakeLists.txt", f"""
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        add_subdirectory({SOURCE} edgepipe)
        add_executable(one_frame {SOURCE}/docs/examples/one_frame.c)
        target_link_libraries(one_frame edgepipe::edgepipe)
        """)
    result = configure(place, place / "user", choice, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    assert result.returncode == 0, result.stderr
    levels = {entry["file"]: re.findall(r" (-O\S*)", entry["command"])
              for entry in json.loads((place / "build/compile_commands.json").read_text())}
    assert levels.pop(f"{SOURCE}/docs/examples/one_frame.c") == parents
    assert levels and all(level == ours for level in levels.values())
