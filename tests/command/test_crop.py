"""--crop is a slice of the upright picture, and --resize is OpenCV's INTER_AREA after it."""

from fractions import Fraction

import cv2
import numpy as np
import pytest
from harness import SOURCE, UNFILTERED, encode, picture, read, unsanitized
from PIL import Image
from test_bmp import bmp, padded
from test_decoding import pillow, png
from test_memory import run_within
from test_metadata import exif, written
from test_tiff import tiff, tiffcp


def noise(random, width, height, channels, top=256):
    return random.integers(0, top, (height, width, channels)).astype(np.min_scalar_type(top - 1))


def fitted(pixels, box):
    height, width = pixels.shape[:2]
    scale = min(1, Fraction(box[0], width), Fraction(box[1], height))
    size = [max(1, int(side * scale + Fraction(1, 2))) for side in (width, height)]
    if pixels.shape[2:] not in [(2,), (4,)]:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    weights = pixels[..., -1:] + 1.0
    sums = cv2.resize(np.dstack([pixels[..., :-1] * weights, weights]), size,
                      interpolation=cv2.INTER_AREA)
    return np.rint(np.dstack([sums[..., :-1] / sums[..., -1:], sums[..., -1] - 1])).astype(np.uint8)


def difference(ours, theirs):
    assert ours.shape == theirs.shape
    return cv2.absdiff(ours, theirs)


def decoded(place, output, *options):
    place.run("run", *UNFILTERED, *options, "in", output)
    return {path.name: np.asarray(Image.open(path)) for path in (place / output).iterdir()}


def files_of_every_kind(place, random, size):
    """Each way in which rows can come. `size` gives each file a size of its own."""
    def pixels(channels, top=256):
        return noise(random, *size(), channels, top)

    downward = pixels(3)
    yield from (encode(pixels(3), kind) for kind in (".png", ".ppm", ".bmp", ".tif"))
    yield from (encode(pixels(channels), ".png") for channels in (1, 4))
    yield bmp(downward.shape[1], -downward.shape[0], 24, padded(downward))
    yield png(pixels(2), 4, 8, interlaced=True)
    yield png(pixels(3, 4096), 2, 16)
    yield tiffcp(place, tiff(pixels(3), 8, 2), "-t -w 16 -l 32")
    yield from (pillow(pixels(3), "TIFF", exif=exif(turn)) for turn in range(2, 9))


@pytest.mark.parametrize("colour", [[], ["--color"]])
@pytest.mark.parametrize("seed", range(8))
def test_random_sizes_of_every_kind(place, seed, colour):
    random = np.random.default_rng(seed)
    reach = [1, 3, 9, 40, 40, 90, 90, 200][seed]
    width, height, *box = random.integers(1, reach + 1, 4)
    left, top = random.integers(0, reach, 2)
    least = max(left + width, top + height)
    for number, data in enumerate(files_of_every_kind(
            place, random, lambda: least + random.integers(0, reach, 2))):
        place.put(f"in/{number}.png", data)
    crop, resize = f"--crop={width}x{height}+{left}+{top}", f"--resize={box[0]}x{box[1]}"
    whole, cropped, resized, both = (
        decoded(place, f"out{number}", "--window=auto", *colour, *options)
        for number, options in enumerate([[], [crop], [resize], [crop, resize]]))
    assert len(whole) == 17
    for name, pixels in whole.items():
        part = pixels[top:top + height, left:left + width]
        assert np.array_equal(cropped[name], part), name
        assert difference(resized[name], fitted(pixels, box)).max() <= 1, name
        assert difference(both[name], fitted(part, box)).max() <= 1, name


@pytest.mark.parametrize("size, box, expected", [
    ((1, 1), "1", (1, 1)), ((30, 20), "99", (30, 20)), ((300, 1), "7", (7, 1)),
    ((40, 10), "10", (10, 3)), ((10, 40), "99X9", (2, 9)), ((32768, 3), "1", (1, 1)),
    ((2, 32768), "32767", (2, 32767))])
def test_the_sides_and_that_white_stays_white(place, size, box, expected):
    pixels = place.decode(encode(np.full(size[::-1], 255, np.uint8), ".pgm"), "--resize", box)
    assert pixels.shape[::-1] == expected and (pixels == 255).all()


@pytest.mark.parametrize("colour", [[], ["--color"]])
@pytest.mark.parametrize("box", [400, 150, 70, 33, 9])
def test_a_photograph_in_a_jpeg_of_each_orientation(place, box, colour):
    photograph = np.asarray(Image.open(SOURCE / "docs/before-after.jpg"))
    photograph = np.ascontiguousarray(np.tile(photograph, (3, 2, 1))[:701, :715])
    for turn in range(1, 9):
        place.put(f"in/{turn}.jpg", pillow(photograph, exif=exif(turn), progressive=turn % 2))
    crop = "--crop=641x603+37+13"
    cropped = decoded(place, "cropped", crop, *colour)
    resized = decoded(place, "resized", crop, f"--resize={box}", *colour)
    for turn in range(1, 9):
        part = cv2.imread(str(place / f"in/{turn}.jpg"), len(colour))[13:616, 37:678]
        part = np.ascontiguousarray(part[..., ::-1]) if colour else part
        assert np.array_equal(cropped[f"{turn}.png"], part)
        assert difference(resized[f"{turn}.png"], fitted(part, (box, box))).mean() < 1


def test_an_image_that_does_not_hold_the_crop_fails_alone(place):
    place.put("in/wide.jpg", pillow(picture(0, 67, 41)))
    place.put("in/turned.jpg", pillow(picture(0, 67, 41), exif=exif(6)))
    (failure,) = place.run("run", "--crop", "60x40+7+1", "in", "out", code=1).report["failures"]
    assert "41x67" in failure["reason"] and "60x40+7+1" in failure["reason"]
    assert [read(path).shape for path in (place / "out").iterdir()] == [(40, 60)]


@pytest.mark.parametrize("kind", [".jpg", ".png", ".pgm", ".bmp"])
def test_damage_outside_the_crop_is_found_and_can_be_salvaged(place, kind):
    data = encode(picture(0, 300, 200), kind)
    place.put("cut", data[:len(data) // 2])
    result = place.run("run", "--crop=64x32+0+0", "--resize=2", "cut", "out.png", code=1)
    assert "--lenient" in result.messages
    whole, small = (place.decode(data[:len(data) // 2], "--lenient", *options)
                    for options in ([], ["--resize=170"]))
    assert difference(small, fitted(whole, (170, 170))).max() <= 1


@pytest.mark.parametrize("option, values", [
    ("--crop", ["", "9", "9x9", "9x9+1", "0x9+0+0", "9x0+0+0", "9x9-1-1", "9x9+-1+0", "9x9+0+0+0",
                "1.5x9+0+0", "9x9+32760+0", "9" * 40 + "x9+0+0"]),
    ("--resize", ["", "0", "-4", "9x0", "9x", "x9", "50%", "1.5", "32769", "9x9x9"])])
def test_values_that_make_no_sense(place, option, values):
    for value in values:
        messages = place.run("run", f"{option}={value}", "in", "out", code=2).messages
        assert option in messages and "32768" in messages


def test_the_resolution_follows(place):
    data = pillow(picture(0, 80, 40), dpi=(200, 100), exif=exif(6))
    assert written(place, data, "out.jpg", "--crop=40x60+0+0", "--resize=30")["dpi"] == (50, 100)


def test_resume_knows_each_number(place):
    place.put("in.png", encode(picture()))
    for options in ("--crop=9x9+0+0", "--crop=9x9+1+0", "--crop=9x9+1+1", "--crop=8x9+1+1",
                    "--crop=8x8+1+1", "--resize=9", "--resize=9x4", "--resize=4"):
        runs = [place.run("run", "--resume", options, "in.png", "out.png") for _ in range(2)]
        assert [run.report["frames"]["skipped"] for run in runs] == [0, 1]


@unsanitized
@pytest.mark.parametrize("kind", [".jpg", ".png", ".tif"])
def test_no_frame_of_the_full_size_is_held(place, kind):
    place.put("in", encode(np.full((8000, 8000), 77, np.uint8), kind))
    for option in "--resize=500", "--crop=500x500+4000+4000":
        run_within(place, 16, "run", *UNFILTERED, option, "in", "out.pgm")
        assert np.array_equal(read(place / "out.pgm"), np.full((500, 500), 77))


def test_hidden_colours_do_not_show(place):
    place.put("in/a.png", pillow(np.tile(np.uint8([[255] * 4, [255, 0, 0, 0]]), (8, 4, 1)), "PNG"))
    (result,) = decoded(place, "out", "--color", "--resize=4").values()
    assert np.abs(result.astype(int) - (255, 255, 255, 128)).max() <= 1
