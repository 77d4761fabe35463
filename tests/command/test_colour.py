"""That `run --color` gives OpenCV's blur of OpenCV's decoding, in a file that fits its name."""

import shutil
import struct

import cv2
import numpy as np
import pytest
from harness import SOURCE, encode, opencv_blur, picture, tree, unsanitized
from PIL import Image
from test_decoding import CHANNELS, CORPUS, chunk, cjpeg, exif, needs_corpus, over, pillow, png
from test_memory import link_copies, run_within

PHOTO = picture(1, 131, 70, 3)


def load(path):
    """An output with the channels that it has, in OpenCV's order."""
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


def imread(path):
    """Grey for a grey file, and otherwise BGR."""
    return cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)


def decode(place, data, *options):
    """The RGB or grey pixels that the command makes of a file."""
    place.put("picture", data)
    place.run("run", "--color", "--blur", "1", *options, "picture", "decoded.png")
    return np.asarray(Image.open(place / "decoded.png"))


def compare(place, device="cpu", **options):
    words = [word for key, value in options.items() for word in (f"--{key}", value)]
    place.run("run", "--color", *words, "in", "out", device=device)
    for source in (place / "in").iterdir():
        assert np.array_equal(load(place / "out" / f"{source.stem}.png"),
                              opencv_blur(imread(source), **options)), (source.name, options)


@pytest.mark.parametrize("device, options", [
    ("cpu", {}), ("cpu", {"blur": 19, "sigma": 3, "border": "replicate"}), ("cpu", {"blur": 63}),
    ("opencl", {})])
def test_colour_and_grey_images_in_one_folder(place, device, options):
    for width, height in [(1, 1), (2, 2), (3, 70), (333, 5), (32768, 2)]:
        place.put(f"in/{width}.ppm", encode(picture(2, width, height, 3), ".ppm"))
    for extension in "png", "jpg", "pgm":
        place.put(f"in/grey-{extension}.{extension}", encode(picture(), f".{extension}"))
    place.put("in/deep.ppm", encode(PHOTO.astype(np.uint16) * 256 + 200, ".ppm"))
    shutil.copy(SOURCE / "images/harbour.jpg", place / "in")
    compare(place, device, **options)


def test_every_kind_of_jpeg_and_orientation(place):
    cmyk = pillow(picture(4, channels=4), mode="CMYK")
    transform = cmyk.index(b"Adobe") + 11
    kinds = [cjpeg(*options.split()) for options in [
        "-progressive", "-arithmetic", "-rgb", "-sample 1x1", "-sample 2x1", "-sample 1x2",
        "-sample 4x1", "-sample 1x1,2x2,1x1"]]
    turned = [pillow(PHOTO, exif=b"Exif\0\0" + exif(number)) for number in range(1, 9)]
    for number, data in enumerate([*kinds, *turned, cmyk,
                                   cmyk[:transform] + b"\2" + cmyk[transform + 1:]]):
        place.put(f"in/{number}.jpg", data)
    compare(place, blur=1)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("colour, depth", [
    (2, 8), (2, 16), (3, 2), (3, 8), (4, 8), (6, 8), (6, 16)])
def test_transparency_goes_over_the_background_in_each_channel(place, colour, depth, interlaced):
    random = np.random.default_rng(depth)
    samples = random.integers(0, 1 << depth, (11, 13, CHANNELS[colour]))
    pixels, extra = samples >> max(depth - 8, 0), b""
    if colour == 3:
        palette = random.integers(0, 256, (1 << depth, 4), np.uint8)
        extra = chunk(b"PLTE", palette[:, :3].tobytes()) + chunk(b"tRNS", palette[:, 3].tobytes())
        pixels = palette[samples[..., 0]]
    elif colour == 2:
        extra = chunk(b"tRNS", samples[0, 0].astype(">u2").tobytes())
        pixels = np.dstack([pixels, np.where((samples == samples[0, 0]).all(axis=2), 0, 255)])
    data = png(samples, colour, depth, interlaced, extra)
    opaque, alpha = pixels[..., :-1], pixels[..., -1:]
    for background, expected in ("30", over(opaque, alpha, 30)), ("none", opaque):
        assert np.array_equal(decode(place, data, "--background", background), expected.squeeze())


def test_a_palette_of_greys_is_a_grey_image(place):
    def with_palette(*entries):
        palette = chunk(b"PLTE", bytes(entries))
        return decode(place, png(np.array([[[0], [1]]]), 3, 1, before=palette))

    assert with_palette(7, 7, 7, 200, 200, 200).tolist() == [[7, 200]]
    assert with_palette(7, 7, 7, 200, 200, 201).tolist() == [[[7, 7, 7], [200, 200, 201]]]


@needs_corpus
def test_public_images(place):
    paths = [*CORPUS.rglob("*.jpg"), *(CORPUS / "pngsuite").glob("[!x]*.png")]
    (place / "in").mkdir()
    for number, path in enumerate(paths):
        # OpenCV's older releases do not turn a PNG.
        if path.name not in ("monkey12.jpg", "exif2c08.png"):
            (place / f"in/{number}-{path.name}").symlink_to(path)
    report = place.run("run", "--color", "--background", "none", "--format", "ppm", "--page", "1",
                       "in", "out").report
    assert report["frames"]["done"] > 180
    for source in (place / "in").iterdir():
        assert np.array_equal(load(place / f"out/{source.stem}.ppm"),
                              opencv_blur(cv2.imread(str(source)))), source.name


@pytest.mark.parametrize("output, kind", [("out.png", "PNG"), ("--small out.png", "PNG"),
                                          ("out.PPM", "PPM"), ("--format ppm out", "PPM")])
def test_lossless_outputs_are_rgb(place, output, kind):
    place.put("in.png", encode(PHOTO))
    place.run("run", "--colour", "in.png", *output.split())
    written = Image.open(place / output.split()[-1])
    assert (written.format, written.mode) == (kind, "RGB")
    assert np.array_equal(np.asarray(written)[..., ::-1], opencv_blur(PHOTO))


@pytest.mark.parametrize("quality", [40, 95])
def test_jpeg_output_decodes_as_opencvs_does(place, quality):
    place.put("in.png", encode(PHOTO))
    place.put("theirs.jpg", encode(opencv_blur(PHOTO), ".jpg", cv2.IMWRITE_JPEG_QUALITY, quality))
    place.run("run", "--color", "--quality", quality, "in.png", "ours.jpg")
    assert np.array_equal(load(place / "ours.jpg"), load(place / "theirs.jpg"))


def test_a_grey_result_fills_the_three_channels_of_a_ppm(place):
    grey = picture(0, 2500, 9)
    place.put("in.png", encode(grey))
    for options in ["--color"], ["--edges", "none"]:
        place.run("run", *options, "in.png", "out.ppm")
        assert np.array_equal(load(place / "out.ppm"), np.dstack([opencv_blur(grey)] * 3))


def test_only_a_colour_image_fails_as_pgm(place):
    place.put("in/colour.png", encode(PHOTO))
    place.put("in/grey.png", encode(picture()))
    result = place.run("run", "--color", "--format", "pgm", "in", "out", code=1)
    assert "colour.png: PGM cannot hold its colours; write PPM" in result.messages
    assert list(tree(place / "out")) == ["grey.pgm"]
    assert np.array_equal(load(place / "out/grey.pgm"), opencv_blur(picture()))


@pytest.mark.parametrize("kind", ["png", "jpeg", "ppm"])
def test_resume_redoes_an_output_that_is_cut_short(place, kind):
    for name in "ab":
        place.put(f"in/{name}.png", encode(PHOTO))
    options = ["run", "--color", "--resume", "--format", kind, "in", "out"]
    place.run(*options)
    whole = tree(place / "out")
    place.put(f"out/{min(whole)}", whole[min(whole)][:-1])
    assert place.run(*options).report["frames"] == {"done": 1, "failed": 0, "skipped": 1}
    assert tree(place / "out") == whole


def test_the_budget_counts_every_channel_of_a_frame_and_of_a_turned_copy(place):
    pixels = picture(0, 512, 256, 3)
    place.put("in/fits.jpg", pillow(pixels))
    place.put("in/turned.jpg", pillow(pixels, exif=b"Exif\0\0" + exif(3)))
    place.put("in/large.png", encode(picture(0, 512, 512, 3)))
    place.run("run", "--edges", "none", "--memory", "1", "in", "out")
    report = place.run("run", "--color", "--memory", "1", "in", "out", code=1).report
    assert sorted(failure["input"] for failure in report["failures"]) == ["in/large.png",
                                                                          "in/turned.jpg"]
    assert 0 < report["pool"]["peak_bytes"] <= 1 << 20


@unsanitized
@pytest.mark.parametrize("options", ["--format jpeg", "--small"])
def test_many_threads_stay_within_the_budget(place, options):
    link_copies(place, encode(np.zeros((8, 32768, 3), np.uint8)), 60, "png")
    result = run_within(place, 32, "run", "--color", "--threads", "1024", *options.split(), "in",
                        "out")
    assert result.report["frames"]["done"] == 60


def test_a_size_past_the_limits_is_refused(place):
    place.put("in.png", b"\x89PNG\r\n\x1a\n"
              + chunk(b"IHDR", struct.pack(">IIBBBBB", 32769, 1, 8, 2, 0, 0, 0)))
    assert "past the limit" in place.run("run", "--color", "in.png", "out.png", code=1).messages


def test_a_grey_blur_of_colour_images_names_the_option_once(place):
    def notices(options):
        messages = place.run("run", *options.split(), "--threads", "4", "in", "out").messages
        return messages.count("colour inputs become grey; --color")

    place.put_pictures(2)
    assert notices("--edges none") == 0
    for number in range(6):
        place.put(f"in/colour-{number}.jpg", encode(PHOTO, ".jpg"))
    assert notices("--edges none") == 1
    for options in "--edges none --quiet", "--color", "", "--edges none --threshold 9":
        assert notices(options) == 0, options


def test_bench_times_a_folder_in_colour(place):
    place.put("in/colour.png", encode(PHOTO))
    place.put("in/grey.png", encode(picture()))
    options = ["bench", "--color", "--size", "64x64", "--frames", "2", "in"]
    assert place.run(*options).report["bench"]["folder"]["images"] == 2
    assert "PGM cannot hold" in place.run(*options, "--format", "pgm", code=1).messages
