"""Each command's --help: its examples run, and it speaks of that command alone."""

import os
import re
import subprocess

import pytest
from harness import BUILD, encode, picture, tree

COMMANDS = ["run", "score", "stream", "bench", "precompile", "tune", "doctor"]
# These go before an example's own options, so that what measures does so briefly.
BRIEFLY = {"bench": "--size 64x64 --frames 2", "tune": "--size 64x64",
           "doctor --full": "--size 64x64 --seconds 0.01"}
FEW_CANDIDATES = {"DRIVER_SKIP_GROUP": "16"}  # those that it spoils are not timed


def help_of(*command):
    return subprocess.check_output([BUILD / "edgepipe", *command, "--help"], text=True)


def options_of(command):
    return set(re.findall(r"^ {2}.{4}--([\w-]+)", help_of(command), re.M))


def run_example(place, example):
    """In a shell, on the test driver's GPU and away from the real board."""
    command = example.split()[1]
    brief = "".join(words for start, words in BRIEFLY.items()
                    if example.startswith(f"edgepipe {start}"))
    line = example.replace(command, f"{command} {brief} --sysfs-root sys --state-dir state "
                                    "--lock-file gpu.lock --cache-dir cache", 1)
    subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=place.root, check=True,
                   env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}",
                        "EDGEPIPE_OPENCL_LIBRARY": BUILD / "libtest_driver.so",
                        **(FEW_CANDIDATES if command == "tune" else {})})


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_it_starts_with_examples_that_run(place, command):
    place.put_pictures(2, "photos")
    place.put("photo.jpg", encode(picture(), ".jpg"))
    place.put("video.y4m", b"YUV4MPEG2 W2 H2 Cmono\nFRAME\nedge")
    place.put("video.nv12", bytes(1280 * 720 * 3 // 2))
    usage, examples, *_ = help_of(*command.split()).split("\n\n")
    heading, *lines = examples.splitlines()
    assert len(usage.splitlines()) <= 3 and heading == "Examples:" and 1 <= len(lines) <= 2
    for line in lines:
        assert line.startswith(f"  edgepipe {command}")
        run_example(place, line.strip())


@pytest.mark.parametrize("command", COMMANDS)
def test_it_names_no_option_or_operand_that_it_does_not_list(command):
    text = help_of(command)
    assert set(re.findall(r"--([\w-]+)", text)) - {"colour"} == options_of(command)
    for operand in "INPUT", "OUTPUT", "FOLDER":
        assert operand not in text or operand in text.partition("\n")[0]
    assert ("score" in text) == (command == "score")


@pytest.mark.parametrize("command", COMMANDS)
def test_it_fits_a_terminal(command):
    assert max(map(len, help_of(command).splitlines())) < 80


@pytest.mark.parametrize("command, listed, unlisted", [
    ("run", "overlay window canny", "json size"),
    ("score", "sigma window", "canny color gain overlay"),
    ("stream", "overlay window", "crop format"),
    ("bench", "canny window", "overlay"),
    ("precompile", "canny gain lock-file", "overlay window dilate threads max-temp"),
    ("tune", "canny governor", "overlay window"),
    ("doctor", "canny governor", "overlay window")])
def test_it_lists_only_what_bears_on_the_command(command, listed, unlisted):
    assert options_of(command) & set(f"{listed} {unlisted}".split()) == set(listed.split())


def test_the_filter_options_that_precompile_leaves_out_change_no_binary(place):
    line = ["precompile", "--cache-dir", "cache", "--canny", "50,150"]
    place.run(*line, "kernels", driver={})
    for option in "--window=auto", "--depth=10", "--dilate=3", "--close=3", "--overlay=ff0000":
        place.run(*line, option, "kernels", driver={})
    assert len(tree(place / "kernels")) == 1
