"""That dilating, closing and painting Canny's edges give what OpenCV gives."""

import cv2
import numpy as np
import pytest
from harness import encode, opencv_blur, picture, read

CANNY = ["--canny", "50,150"]
STEPS = {"dilate": cv2.MORPH_DILATE, "close": cv2.MORPH_CLOSE}


def opencv_lines(grey, step, side):
    edges = cv2.Canny(opencv_blur(grey), 50, 150)
    return cv2.morphologyEx(edges, STEPS[step], np.ones((side, side), np.uint8))


def spots(random, width, height):
    """Few enough for the largest square to leave gaps, and some of them on the border."""
    grey = np.zeros((height, width), np.uint8)
    for _ in range(1 + width * height // 2000):
        cv2.circle(grey, (int(random.integers(width)), int(random.integers(height))), 3, 255, -1)
    return grey


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("device, sides", [("cpu", range(3, 32, 2)), ("opencl", [5])])
def test_every_side(place, step, device, sides):
    random = np.random.default_rng(21)
    sizes = [(1, 1), (2, 40), (40, 2), (64, 64), (129, 70), *random.integers(1, 300, (6, 2))]
    for i, size in enumerate(sizes):
        place.put(f"in/{i}.pgm", encode(spots(random, *size), ".pgm"))
    for side in sides:
        place.run("run", *CANNY, f"--{step}", side, "--format", "pgm", "in", "out", device=device)
        for source in (place / "in").iterdir():
            assert np.array_equal(read(place / "out" / source.name),
                                  opencv_lines(read(source), step, side)), (source.name, side)


def painted(place, frame, pixel_format, size, device):
    place.put("in.raw", frame.tobytes())
    place.run("stream", *CANNY, "--dilate", 3, "--overlay", "ff0000", "--size", size,
              "--pixel-format", pixel_format, "in.raw", "out.raw", device=device)
    return np.fromfile(place / "out.raw", np.uint8).reshape(frame.shape)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_red_on_bgr(place, device):
    frame = picture(3, 203, 77, 3)
    is_edge = opencv_lines(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), "dilate", 3) > 0
    assert 0 < is_edge.mean() < 1
    expected = np.where(is_edge[..., None], np.uint8([0, 0, 255]), frame)
    assert np.array_equal(painted(place, frame, "bgr24", "203x77", device), expected)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_red_on_nv12_decodes_as_red(place, device):
    frame = picture(4, 202, 120)
    is_edge = opencv_lines(frame[:80], "dilate", 3) > 0
    assert 0 < is_edge.mean() < 1
    expected = frame.copy()
    expected[:80][is_edge] = 81
    expected[80:].reshape(40, 101, 2)[is_edge.reshape(40, 2, 101, 2).any((1, 3))] = 90, 240
    output = painted(place, frame, "nv12", "202x80", device)
    assert np.array_equal(output, expected)
    assert np.allclose(cv2.cvtColor(output, cv2.COLOR_YUV2RGB_NV12)[is_edge], [255, 0, 0], atol=1)


def test_bench_checks_closed_edges(place):
    place.run("bench", *CANNY, "--close", 3, "--size", "160x90", "--frames", 4, device="opencl")


@pytest.mark.parametrize("command", ["bench", "tune"])
def test_an_overlay_is_not_timed(place, command):
    result = place.run(command, *CANNY, "--overlay", "ff0000", code=2, device="opencl")
    assert "an overlay cannot be timed" in result.messages
