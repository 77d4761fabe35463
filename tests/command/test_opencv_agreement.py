import cv2
import numpy as np
import pytest
from harness import SOURCE, encode, opencv_edges, picture, read
from PIL import Image

FILTERS = [
    {},
    {"blur": 0, "sigma": 2.0, "edges": "l2", "border": "replicate"},
    {"blur": 3, "sigma": 0.8, "edges": "x", "gain": 1.7, "threshold": 90},
]


def compare(place, options, device):
    words = [word for key, value in options.items() if value for word in (f"--{key}", value)]
    place.run("run", *words, "--format", "pgm", "in", "out", device=device)
    for source in (place / "in").iterdir():
        assert np.array_equal(read(place / "out" / f"{source.stem}.pgm"),
                              opencv_edges(read(source), **options)), (source.name, options)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("options", FILTERS)
def test_photographs_and_tiny_images(place, options, device):
    place.put("in/photo.jpg", encode(picture(1, 1920, 1080, 3), ".jpg"))
    for width, height in [(1, 1), (2, 2), (3, 70), (333, 5)]:
        place.put(f"in/{width}.png", encode(picture(2, width, height)))
    compare(place, options, device)


def test_every_size_and_many_sigmas(place):
    place.put("in/noise.png", encode(np.random.default_rng(0).integers(0, 256, (70, 90), np.uint8)))
    for blur in range(1, 64, 2):
        compare(place, {"blur": blur, "edges": "none"}, "cpu")
    for sigma in np.linspace(0.2, 10, 40).round(3):
        compare(place, {"blur": 0, "sigma": sigma, "edges": "y", "gain": 0.3}, "cpu")


def test_the_picture_in_the_readme_is_current(place):
    Image.open(SOURCE / "images/harbour.jpg").resize((640, 360), Image.BOX).save(place / "in.png")
    _, *panels = np.hsplit(read(SOURCE / "docs/before-after.jpg"), 3)
    for shown, options in zip(panels, [[], ["--canny", "30,90"]]):
        place.run("run", *options, "in.png", "edges.png", device="opencl")
        assert cv2.PSNR(shown, read(place / "edges.png")) > 30, options


def test_the_manuals_opencv_calls(place):
    page = (SOURCE / "docs/filter.md").read_text()
    names = {"cv2": cv2, "grey": picture(1, 300, 200)}
    exec(page.partition("```python")[2].partition("```")[0], names)
    place.put("in.pgm", encode(names["grey"], ".pgm"))
    place.run("run", "in.pgm", "out.pgm")
    assert np.array_equal(read(place / "out.pgm"), names["edges"])


@pytest.mark.parametrize("extension, kind", [
    (".png", "u1"), (".tif", "u1"), (".bmp", "u1"), (".ppm", "u1"), (".png", "u2"), (".tif", "u2"),
    (".ppm", "u2")])
def test_the_manuals_grey_for_each_kind_of_file(place, extension, kind):
    colour = np.random.default_rng(0).integers(0, np.iinfo(kind).max + 1, (90, 120, 3), kind)
    grey = place.decode(encode(colour, extension))
    path = str(place / "picture")
    loaded = cv2.imread(path) if kind == "u1" else cv2.imread(path, cv2.IMREAD_UNCHANGED) >> 8
    assert np.array_equal(grey, cv2.cvtColor(loaded.astype("u1"), cv2.COLOR_BGR2GRAY))
