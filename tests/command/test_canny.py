"""That `run --canny` gives the bytes of OpenCV's Canny on the blurred image."""

import shutil

import cv2
import numpy as np
import pytest
from harness import SOURCE, encode, opencv_blur, picture, read

FILTERS = [
    {"canny": (50, 150)},
    {"canny": (40.5, 20.25), "edges": "l2", "blur": 13, "sigma": 2, "border": "replicate"},
    {"canny": (150, 50), "blur": 1},
    {"canny": (99.9, 300.1), "edges": "l2", "blur": 1},
    {"canny": (0, 0), "blur": 3, "border": "replicate"},
    {"canny": (60, 60), "edges": "l2", "blur": 7},
    {"canny": (2, 9), "blur": 63},
    {"canny": (10, 40000), "edges": "l2"},
]
SIZES = [(1, 1), (1, 9), (9, 1), (2, 2), (3, 70), (333, 5), (64, 64), (65, 33)]


def opencv_canny(grey, canny, edges="l1", **blur):
    return cv2.Canny(opencv_blur(grey, **blur), *canny, L2gradient=edges == "l2")


def noise(seed, width, height):
    return np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)


def compare(place, options, device="cpu", *extra):
    spelled = {**options, "canny": "{},{}".format(*options["canny"])}
    words = [word for key, value in spelled.items() for word in (f"--{key}", value)]
    place.run("run", *words, *extra, "--format", "pgm", "in", "out", device=device)
    for source in (place / "in").iterdir():
        assert np.array_equal(read(place / "out" / f"{source.stem}.pgm"),
                              opencv_canny(read(source), **options)), (source.name, options)


@pytest.mark.parametrize("device, options", [*(("cpu", options) for options in FILTERS),
                                             *(("opencl", options) for options in FILTERS[:2])])
def test_photographs_noise_and_tiny_images(place, device, options):
    for width, height in [*SIZES, (500, 300)]:
        place.put(f"in/{width}x{height}.pgm", encode(noise(width, width, height), ".pgm"))
    for name in "harbour.jpg", "rings.pgm":
        shutil.copy(SOURCE / "images" / name, place / "in")
    compare(place, options, device)


def test_random_options_and_sizes(place):
    random = np.random.default_rng(12)
    for seed in range(40):
        for name, draw in ("noise", noise), ("blocks", picture):
            place.put(f"in/{name}.pgm", encode(draw(seed, *random.integers(1, 200, 2)), ".pgm"))
        compare(place, {"canny": (random.random(2) ** 2 * 250).round(seed % 3),
                        "edges": random.choice(["l1", "l2"]),
                        "blur": int(random.choice([1, 3, 5, 7, 9, 15, 31])),
                        "sigma": random.choice([0, round(random.uniform(0.3, 4), 2)]),
                        "border": random.choice(["reflect101", "replicate"])},
                "cpu", "--threads", random.integers(1, 6))


def winding_line(spot):
    """A faint border that runs down and up a 1080p frame six times, and is `spot` at its end."""
    y, x = np.mgrid[:1080, :1920].astype(np.float32)
    phase = x * (np.pi / 160)
    distance = (y - 540 - 530 * np.cos(phase)) / np.hypot(1, 530 * np.pi / 160 * np.sin(phase))
    contrast = 20 + spot * np.exp(-np.hypot(x - 1900, y - 1030) ** 2 / 400)
    return np.rint(40 + contrast * np.clip(distance / 2 + 0.5, 0, 1)).astype(np.uint8)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_a_faint_line_through_every_band_hangs_on_one_spot(place, device):
    anchored = winding_line(150)
    place.put("in/anchored.pgm", encode(anchored, ".pgm"))
    place.put("in/loose.pgm", encode(winding_line(0), ".pgm"))
    compare(place, {"canny": (20, 150)}, device, "--threads", "8")
    strong, kept = opencv_canny(anchored, (150, 150)), read(place / "out/anchored.pgm")
    assert 0 < np.count_nonzero(strong) == np.count_nonzero(strong[990:1070, 1860:])
    assert kept.any(axis=0).all() and kept[15:-15, :160].any(axis=1).all()
    assert not read(place / "out/loose.pgm").any()
