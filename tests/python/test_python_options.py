"""Keywords: what they do, what they refuse, and that they are the command's."""

import copy
import inspect
import math
import os
import pydoc
from fractions import Fraction

import cv2
import numpy as np
import pytest
from harness import SOURCE, opencv_blur, opencv_edges, picture
from numpy.testing import assert_array_equal

IMAGE = picture()


@pytest.mark.parametrize("given", [
    {"blur": 1}, {"blur": 9, "sigma": 1.5, "edges": "l2"}, {"edges": "x", "gain": 0.5},
    {"edges": "y", "border": "replicate"}, {"threshold": 0}, {"edges": "none", "threshold": 99}])
def test_the_filter_is_that_of_opencv(process, given):
    assert_array_equal(process(IMAGE, **given), opencv_edges(IMAGE, **given))
    assert_array_equal(process(IMAGE), opencv_edges(IMAGE))


@pytest.mark.parametrize("edges", ["l1", "l2"])
@pytest.mark.parametrize("canny", [(50, 150), [150.5, 20], np.array([0, 90], np.float32)])
def test_canny(process, canny, edges):
    expected = cv2.Canny(opencv_blur(IMAGE), *map(float, canny), L2gradient=edges == "l2")
    assert_array_equal(process(IMAGE, canny=canny, edges=edges), expected)


def test_other_spellings_and_types(process):
    result = process(IMAGE, blur=np.uint8(7), sigma=np.float32(2), gain=Fraction(1, 4), edges="L2",
                     threshold=None, colour=np.False_)
    assert_array_equal(result, opencv_edges(IMAGE, 7, 2, "l2", 0.25))
    assert_array_equal(process(IMAGE, colour=True), opencv_blur(IMAGE))


@pytest.mark.parametrize("name, value", [
    ("blur", 5.0), ("blur", True), ("blur", "5"), ("threshold", 40.5), ("threshold", np.True_),
    ("sigma", "2"), ("sigma", True), ("sigma", 1j), ("edges", 1), ("border", b"replicate"),
    ("canny", 50), ("canny", "50"), ("canny", b"ab"), ("canny", (50, None)), ("color", "no"),
    ("no_lock", 1), ("device", 0), ("memory", 1.5), ("lock_file", 3), ("governor", 1),
    ("max_frames", 2), ("score", True), ("pixel_format", 3), ("window", 9), ("overlay", 255),
    ("sigam", None)])
def test_a_wrong_type_or_name(open_filter, name, value):
    with pytest.raises(TypeError, match=name):
        open_filter(**{name: value})


@pytest.mark.parametrize("name, value", [
    ("blur", 0), ("blur", 4), ("blur", 2**32 + 5), ("threshold", -1), ("threshold", 2**64),
    ("sigma", math.nan), ("sigma", 2**1024), ("gain", 0), ("edges", "sobel"), ("border", ""),
    ("canny", (-1, -1)), ("canny", (1, math.inf)), ("canny", (1, 2, 3)), ("device", "npu"),
    ("device", "opencl:"), ("device", "opencl:4294967296"), ("threads", 0), ("memory", 2**44),
    ("batch", 2**31), ("lock_timeout", -1), ("lock_file", ""), ("lock_file", "a\0b"),
    ("governor", "performance\0"), ("pixel_format", "yuv"), ("window", "0,9"), ("window", (9, 1)),
    ("overlay", "red")])
def test_a_wrong_value(open_filter, name, value):
    with pytest.raises(ValueError, match=name):
        open_filter(**{name: value})


@pytest.mark.parametrize("given", [
    {"color": True, "edges": "l2"}, {"color": True, "canny": (1, 2)}, {"color": True, "gain": 2},
    {"color": True, "threshold": 0}, {"canny": (1, 2), "threshold": 9},
    {"canny": (1, 2), "edges": "x"}, {"edges": "gradients", "gain": 2},
    {"no_lock": True, "governor": "performance"}, {"min_freq": 900, "max_freq": 300}])
def test_options_that_do_not_go_together(process, lock, given):
    with pytest.raises(ValueError):
        process(IMAGE, **given)
    assert lock.is_free()


def test_a_misspelt_or_doubled_name(process):
    with pytest.raises(TypeError, match="did you mean 'threshold'"):
        process(IMAGE, treshold=4)
    with pytest.raises(ValueError, match='edges cannot be "non"'):
        process(picture(channels=3), edges="non")
    with pytest.raises(TypeError, match="one option"):
        process(IMAGE, color=True, colour=False)


@pytest.mark.parametrize("name, right, wrong", [
    ("blur", 5, 5.0), ("threshold", 1, True), ("color", True, 1), ("canny", (1, 9), (True, 9)),
    ("threshold", np.int32(0), np.float32(0)), ("canny", [np.uint8(1), 9], [np.True_, 9])])
def test_a_wrong_type_after_a_call_with_an_equal_value(edgepipe, name, right, wrong):
    edgepipe.process(IMAGE, device="cpu", **{name: right})
    with pytest.raises(TypeError, match=name):
        edgepipe.process(IMAGE, device="cpu", **{name: wrong})


def test_calls_that_repeat_their_keywords(edgepipe):
    thresholds = [50, 0]
    for high in 150, 60, 150:
        thresholds[1] = high
        assert_array_equal(edgepipe.process(IMAGE, device="cpu", canny=thresholds),
                           cv2.Canny(opencv_blur(IMAGE), 50, high))
        assert_array_equal(edgepipe.process(IMAGE, device="cpu"), opencv_edges(IMAGE))
        assert edgepipe.score(IMAGE, device="cpu") == pytest.approx(
            cv2.Laplacian(IMAGE, cv2.CV_64F).var())


def test_keywords_that_never_repeat_do_not_pile_up(edgepipe):
    for step in range(2 * edgepipe._requests._MOST_KNOWN):
        edgepipe.process(IMAGE[:1], device="cpu", gain=1 + step / 1000)
    assert 0 < len(edgepipe._requests._known) <= edgepipe._requests._MOST_KNOWN


def test_a_relative_path_follows_the_working_folder(edgepipe, options, place, monkeypatch):
    given = {name: str(value) for name, value in options.items()} | {"lock_file": "near.lock"}
    for folder in place / "first", place / "second":
        folder.mkdir()
        monkeypatch.chdir(folder)
        edgepipe.process(IMAGE, **given)
        assert (folder / "near.lock").exists()
        edgepipe.close()


def test_the_manual_and_help_show_every_keyword(edgepipe):
    keywords = {*edgepipe._options.OPTIONS, "pixel_format"}
    manual = (SOURCE / "docs/python.md").read_text()
    assert [name for name in keywords if f"`{name}`" not in manual] == []
    for callable_ in edgepipe.process, edgepipe.Filter:
        assert set(inspect.signature(callable_).parameters) - {"image", "out", "colour"} == keywords
        text = pydoc.render_doc(callable_)
        assert "sigma: 'float | None'" in text and "lock_timeout=SECONDS: how long" in text
    assert "threads" not in inspect.signature(edgepipe.Filter.set).parameters
    of_score = set(inspect.signature(edgepipe.score).parameters)
    assert {"pixel_format", "window", "threads"} <= of_score and "canny" not in of_score


def test_units_and_info(open_filter, board):
    board.heat("gpu-thermal", 61.5)
    with open_filter(memory=3, threads=1, min_freq=500, max_freq=700, batch=1) as find_edges:
        assert board.clocks() == ("simple_ondemand", 500, 700)
        image = IMAGE.copy()
        find_edges(image, out=image)
        info = find_edges.info
    assert (info.backend, info.threads, info.memory_bytes) == ("cpu", 1, 3 << 20)
    assert (info.copied_frames, info.peak_celsius, info.kernel_origin) == (1, 61.5, None)
    assert "native" in info.device_name


@pytest.mark.parametrize("convert", [os.fsencode, os.fsdecode, lambda path: path])
def test_paths(open_filter, place, convert):
    path = place / os.fsdecode(b"not \xff UTF-8")
    open_filter(lock_file=convert(path)).close()
    assert path.exists()


def test_set_keeps_the_other_options_and_none_is_the_default(open_filter):
    thresholds = [50, 150]
    with open_filter(blur=7, canny=thresholds) as find_edges:
        thresholds.clear()
        find_edges.set(blur=3)
        assert_array_equal(find_edges(IMAGE), cv2.Canny(opencv_blur(IMAGE, 3), 50, 150))
        find_edges.set(canny=None, threshold=40)
        assert_array_equal(find_edges(IMAGE), opencv_edges(IMAGE, 3, threshold=40))
        find_edges.set(threshold=None, blur=None, colour=True)
        assert_array_equal(find_edges(IMAGE), opencv_blur(IMAGE))
        find_edges.set(color=False)
        assert_array_equal(find_edges(IMAGE), opencv_edges(IMAGE))


@pytest.mark.parametrize("change", [{"blur": 4}, {"canny": (1, 2)}, {"threads": 1}, {"gain": 99}])
def test_a_failed_set_changes_nothing(open_filter, change):
    with open_filter(threshold=40) as find_edges:
        with pytest.raises(ValueError):
            find_edges.set(border="replicate", **change)
        assert_array_equal(find_edges(IMAGE), opencv_edges(IMAGE, threshold=40))
        find_edges.set(threshold=50)
        assert_array_equal(find_edges(IMAGE), opencv_edges(IMAGE, threshold=50))


def test_a_closed_filter_refuses_everything_but_close(open_filter):
    with open_filter() as closed:
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.copy(closed)
    for use in lambda: closed(IMAGE), closed.set, lambda: closed.info, closed.__enter__:
        with pytest.raises(ValueError, match="closed"):
            use()
    closed.close()
