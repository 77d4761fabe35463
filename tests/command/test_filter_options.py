"""--canny and --color beside the other options, in the note and report, and in each command."""

import re

import numpy as np
import pytest
from harness import encode, opencv_blur, picture, read, tree
from test_canny import opencv_canny
from test_colour import load

NEW_FILTERS = ["--canny 50,150", "--color"]


def check_refused(place, options, reason, command="run in out"):
    place.put_pictures(1)
    result = place.run(*command.split(), *options, code=2)
    assert reason in " ".join(result.messages.split()) and not (place / "out").exists()


@pytest.mark.parametrize("options, reason", [
    *((f"--canny 1,2 --edges {edges}", "must be l1 or l2") for edges in ["x", "y", "none"]),
    ("--canny 1,2 --gain 2", "--canny gives black and white"),
    ("--threshold 9 --canny 1,2", "--canny gives black and white"),
    *((f"--color --edges {edges}", "--edges other than none") for edges in ["l2", "x", "y"]),
    ("--canny 1,2 --colour", "cannot go with --canny"),
    ("--color --gain 2", "cannot go with --gain or --threshold"),
    ("--threshold 0 --color", "cannot go with --gain or --threshold")])
def test_a_clash_is_refused_with_its_reason(place, options, reason):
    check_refused(place, options.split(), reason)


@pytest.mark.parametrize("options", NEW_FILTERS)
def test_an_option_at_its_default_goes_with_anything(place, options):
    place.put_pictures(1)
    place.run("run", *options.split(), "in", "plain")
    place.run("run", *options.split(), "--gain", "1", "--edges", "l1", "in", "out")
    assert tree(place / "out") == tree(place / "plain")


@pytest.mark.parametrize("command", ["stream in out", "bench", "tune", "precompile out", "doctor"])
def test_every_command_refuses_a_clash(place, command):
    check_refused(place, ["--color", "--canny", "1,2"], "--color only blurs", command)


@pytest.mark.parametrize("value", ["", "50", "50,", ",50", "1,2,3", "-1,5", "5,-1", "-1,-1", "a,b",
                                   "1 2", "nan,5", "5,inf", "5,1e999"])
def test_bad_thresholds_are_refused(place, value):
    check_refused(place, [f"--canny={value}"], f'--canny cannot be "{value}" (LOW,HIGH')


@pytest.mark.parametrize("options, words", [
    ("", "edges=l1 gain=1"),
    ("--edges none", "edges=none gain=1"),
    ("--edges l2 --gain 2 --threshold 40", "edges=l2 gain=2 threshold=40"),
    ("--canny 150,50.5", "edges=l1 gain=1 canny=50.5,150"),
    ("--color --edges none", "edges=none gain=1 color")])
def test_the_note_names_an_option_only_where_it_is_on(place, options, words):
    place.put_pictures(1)
    place.run("run", *options.split(), "in/000.png", "out.pgm")
    assert re.search(rb"# (.*) input=", (place / "out.pgm").read_bytes())[1].decode() == (
        f"edgepipe-options 2: blur=5 sigma=0 {words} border=reflect101 background=128 format=pgm.")


def test_resume_redoes_an_output_when_its_filter_changes(place):
    place.put("in/a.png", encode(picture(channels=3)))
    for options, is_redone in [
            ("", True), ("--canny 50,150", True), ("--canny 150,50.0", False),
            ("--canny 50,151", True), ("--canny 49,151", True), ("--canny 49,151 --edges l2", True),
            ("--edges l2", True), ("--edges none", True), ("--color", True),
            ("--colour --edges none", False), ("--edges none", True)]:
        report = place.run("run", "--resume", *options.split(), "in", "out").report
        assert report["frames"]["done"] == is_redone, options


@pytest.mark.parametrize("driver", [None, {}])
@pytest.mark.parametrize("options", NEW_FILTERS)
def test_bench_measures_and_checks(place, options, driver):
    place.put_pictures(2)
    result = place.run("bench", *options.split(), "--size", "100x50", "--frames", "3", "in",
                       driver=driver)
    bench = result.report["bench"]
    assert all(bench[row]["frames"] == 3 for row in ["resident", "host", "process"])
    assert bench["folder"]["images"] == 2 and b"pixels were checked" in result.output


@pytest.mark.parametrize("options", NEW_FILTERS)
def test_a_tuning_and_a_binary_are_shipped_and_used(place, options):
    place.put("in.png", encode(picture(channels=3)))
    # Candidates that give wrong pixels are not timed, so spoiling most of them saves seconds.
    driver = {"skip_group": 16}
    place.run("tune", *options.split(), "--size", "64x32", "--cache-dir", "tuned", driver=driver)
    place.run("precompile", *options.split(), "--cache-dir", "tuned", "binaries", driver=driver)
    kernels = place.run("run", *options.split(), "--binaries", "binaries", "--cache-dir", "cache",
                        "in.png", "out.png", driver=driver).report["kernels"]
    assert (kernels["origin"], kernels["tuned"]) == ("binary", True)
    assert not tree(place / "cache")


def run_precompiled(place, built_for, options, name):
    place.run("precompile", *built_for.split(), "--cache-dir", "scratch", "binaries", driver={})
    result = place.run("run", *options.split(), "--binaries", "binaries", "--cache-dir", "cache",
                       name, "out.png", driver={})
    assert result.report["kernels"]["origin"] == "binary" and not tree(place / "cache")


def test_a_binary_for_one_pair_of_thresholds_serves_another(place):
    place.put("in.png", encode(picture()))
    run_precompiled(place, "--canny 50,150", "--canny 10,300.5", "in.png")
    assert np.array_equal(read(place / "out.png"), opencv_canny(picture(), (10, 300.5)))


@pytest.mark.parametrize("channels", [1, 3])
def test_a_binary_for_colour_serves_grey_images_too(place, channels):
    pixels = picture(channels=channels)
    place.put("in.png", encode(pixels))
    run_precompiled(place, "--color", "--color", "in.png")
    assert np.array_equal(load(place / "out.png"), opencv_blur(pixels))
