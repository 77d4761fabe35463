"""Colour and deep arrays, overlays and scores, at random sizes and strides, against OpenCV."""

import functools

import cv2
import numpy as np
import pytest
from harness import BUILD, opencv_blur, opencv_edges, picture
from numpy.testing import assert_array_equal
from PIL import Image

ORDERS = ["bgr", "rgb", "bgra", "rgba"]


@pytest.fixture
def score(edgepipe, options):
    return functools.partial(edgepipe.score, **options)


def views(channels, make=lambda pixels: pixels):
    random = np.random.default_rng(channels)
    for width, height in [(1, 1), *random.integers(1, 6, (6, 2)), *random.integers(6, 99, (12, 2))]:
        down, across = random.choice([1, -1, 2]), random.choice([1, 1, 1, -1, 2])
        whole = make(picture(width, 2 * width + random.integers(9), 2 * height, channels))
        yield whole[::down, ::across][:height, :width]


def grey_of(image, order):
    return cv2.cvtColor(image.copy(), getattr(cv2, f"COLOR_{order.upper()}2GRAY"))


def canny(grey):
    return cv2.Canny(opencv_blur(grey), 30, 90)


def sharpness(grey):
    return pytest.approx(cv2.Laplacian(grey, cv2.CV_64F).var(), rel=1e-12)


@pytest.mark.parametrize("order", ORDERS)
def test_colour(process, score, order):
    process = functools.partial(process, pixel_format=order)
    for image in views(len(order)):
        grey = grey_of(image, order)
        assert_array_equal(process(image), opencv_edges(grey))
        assert_array_equal(process(image, edges="none"), opencv_blur(image.copy()))
        assert_array_equal(process(image, edges="none", gain=2),
                           opencv_edges(grey, edges="none", gain=2))
        assert_array_equal(process(image, edges="gradients")[0],
                           cv2.Sobel(opencv_blur(grey), cv2.CV_16S, 1, 0))
        assert_array_equal(process(image, canny=(30, 90), close=5),
                           cv2.morphologyEx(canny(grey), cv2.MORPH_CLOSE, np.ones((5, 5))))
        assert score(image, pixel_format=order) == sharpness(grey)
        assert score(image, pixel_format=order, blur=3) == sharpness(opencv_blur(grey, 3))


@pytest.mark.parametrize("order", ORDERS)
def test_an_overlay(process, order):
    paint = functools.partial(process, pixel_format=order, canny=(30, 90), dilate=3,
                              overlay="ff8001")
    for image in views(len(order)):
        expected = image.copy()
        edges = cv2.dilate(canny(grey_of(image, order)), np.ones((3, 3)))
        expected[edges > 0] = [{"r": 255, "g": 128, "b": 1, "a": 255}[name] for name in order]
        assert_array_equal(paint(image), expected)
        shifted = np.concatenate([image, image[:1]])
        assert_array_equal(paint(shifted[:-1], out=shifted[1:]), expected)
        assert_array_equal(paint(image, out=image), expected)


def test_an_overlay_on_grey(process):
    assert_array_equal(process(picture(), canny=(30, 90), overlay="ffffff"),
                       picture() | canny(picture()))


@pytest.mark.parametrize("dtype", ["<u2", ">u2"])
@pytest.mark.parametrize("given", [{"depth": 12}, {"window": (100, 3000.0)}, {"window": "auto"}])
def test_a_window(process, score, dtype, given):
    for image in views(1, lambda pixels: (pixels.astype(int) * 13).astype(dtype)):
        ranked, outliers = np.sort(image, None).astype(int), image.size // 1000
        low, high = given.get("window", (0, 4095)) if given.get("window") != "auto" else (
            ranked[outliers], ranked[-1 - outliers])
        grey = np.floor(255 * (image.astype(int) - low) / max(high - low, 1) + 0.5)
        grey = grey.clip(0, 255).astype(np.uint8)
        assert_array_equal(process(image, **given), opencv_edges(grey))
        assert score(image, **given) == sharpness(grey)


def test_each_array_of_16_bits_is_judged_by_itself(open_filter):
    full = picture().astype(np.uint16) << 8 | picture(1)
    with open_filter() as find_edges:
        for _ in range(2):
            assert_array_equal(find_edges(full), opencv_edges(picture()))
            with pytest.raises(ValueError, match="which of them is white"):
                find_edges(full >> 4)


def test_a_filter_keeps_its_pixel_format_until_it_is_set(open_filter):
    image = picture(channels=3)
    with open_filter(pixel_format="BGR") as find_edges:
        find_edges.set(blur=3)
        assert_array_equal(find_edges(image), opencv_edges(grey_of(image, "bgr"), 3))
        assert_array_equal(find_edges(picture()), opencv_edges(picture(), 3))
        with pytest.raises(ValueError, match="3 channels, not 4"):
            find_edges(picture(channels=4))
        with pytest.raises(ValueError, match="mode RGB is not bgr"):
            find_edges(Image.fromarray(image))
        find_edges.set(pixel_format="rgb")
        assert_array_equal(find_edges(image), opencv_edges(grey_of(image, "rgb"), 3))
        find_edges.set(pixel_format=None)
        with pytest.raises(ValueError, match="never guessed"):
            find_edges(image)


def test_a_score_is_a_float_and_no_keyword(process, score):
    assert type(score(picture())) is float
    assert score(Image.fromarray(picture())) == sharpness(picture())
    assert_array_equal(process(picture()), opencv_edges(picture()))
    with pytest.raises(TypeError, match=r"call edgepipe.score"):
        process(picture(), score=True)
    with pytest.raises(ValueError, match="no picture"):
        score(picture(), canny=(1, 2))
    with pytest.raises(ValueError, match="never guessed"):
        score(picture(channels=3))


def test_auto_goes_on_natively_when_the_gpu_fails(script, place):
    image = picture(0, 640, 480, 3)
    np.save(place / "in.npy", image)
    assert script("""
        import logging
        logging.basicConfig(stream=sys.stdout, format="%(levelname)s")
        with edgepipe.Filter(**{**BOARD, "device": "auto"}, sigma=2, pixel_format="bgr") as blur:
            for number in range(3):
                np.save(f"out-{number}.npy", blur(np.load("in.npy")))
                print(blur.info.backend)
                os.environ["DRIVER_FAIL"] = "clEnqueueNDRangeKernel:1+"
        """, EDGEPIPE_OPENCL_LIBRARY=BUILD / "libtest_driver.so").finish().split() == [
            "opencl", "WARNING", "cpu", "cpu"]
    for number in range(3):
        assert_array_equal(np.load(place / f"out-{number}.npy"),
                           opencv_edges(grey_of(image, "bgr"), 13, 2))
