"""`run --overlay` writes the picture in colour, with its edges painted."""

import cv2
import numpy as np
import pytest
from harness import encode, opencv_blur, picture
from PIL import Image
from test_decoding import pillow
from test_metadata import SRGB, profile, written

OVERLAY = ["--canny=50,150", "--overlay=ff8001"]


def painted(pixels):
    edges = cv2.Canny(opencv_blur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), 50, 150)
    assert 0 < edges.mean() < 128
    return np.where(edges[..., None], (255, 128, 1), pixels)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "PPM"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_grey_and_colour(place, kind, mode):
    path = place.put("in", pillow(picture(channels=4), kind, mode))
    place.run("run", *OVERLAY, "in", "out.png")
    expected = painted(np.asarray(Image.open(path).convert("RGB")))
    assert np.array_equal(Image.open(place / "out.png"), expected)


def test_the_edges_of_a_cut_out_are_those_that_canny_finds(place):
    pixels = np.zeros((40, 40, 4), np.uint8)
    pixels[10:30, 10:30, 3] = 255
    place.put("in", pillow(pixels, "PNG"))
    place.run("run", *OVERLAY, "in", "painted.png")
    place.run("run", OVERLAY[0], "in", "edges.png")
    edges = place.open("edges.png") > 0
    assert edges.any() and np.array_equal(place.open("painted.png")[..., 0] == 255, edges)


def test_after_a_crop(place):
    pixels = picture(channels=3)
    place.put("in", pillow(pixels, "PNG"))
    place.run("run", *OVERLAY, "--crop=40x30+5+7", "in", "out.ppm")
    assert np.array_equal(place.open("out.ppm"), painted(pixels[7:37, 5:45]))


def test_only_a_profile_for_rgb_is_kept(place):
    colour = pillow(picture(channels=3), icc_profile=SRGB)
    assert written(place, colour, "out.png", *OVERLAY)["icc_profile"] == SRGB
    grey = pillow(picture(), icc_profile=profile(b"GRAY"))
    assert "icc_profile" not in written(place, grey, "out.png", *OVERLAY)


def test_pgm_cannot_hold_it(place):
    place.put("in", encode(picture()))
    result = place.run("run", *OVERLAY, "in", "out.pgm", code=1)
    assert "write PPM, PNG or JPEG\n" in result.messages
