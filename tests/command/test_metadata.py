"""An output keeps its input's resolution and, with --color, its profile and alpha."""

import struct

import numpy as np
import pytest
from harness import encode, opencv_blur, picture
from PIL import Image, ImageCms
from test_bmp import bmp, padded
from test_colour import PHOTO, decode
from test_decoding import chunk, over, pillow, png

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def profile(space=b"RGB ", padding=0):
    filler = np.random.default_rng(0).bytes(padding)
    return struct.pack(">I", len(SRGB) + padding) + SRGB[4:16] + space + SRGB[20:] + filler


def written(place, data, name, *options):
    """What Pillow finds in the output, which a second run must know as edgepipe's own."""
    place.put("in", data)
    place.run("run", *options, "in", name)
    assert place.run("run", "--resume", *options, "in", name).report["frames"]["skipped"] == 1
    with Image.open(place / name) as image:
        return image.info


@pytest.mark.parametrize("name", ["out.png", "out.jpg"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_the_profile(place, kind, name):
    for pixels, icc in (PHOTO, profile(padding=600000)), (picture(), profile(b"GRAY")):
        data = pillow(pixels, kind, icc_profile=icc)
        assert written(place, data, name, "--color")["icc_profile"] == icc
        assert "icc_profile" not in written(place, data, name)


def test_the_profile_of_a_bmp(place):
    data = bmp(131, -70, 24, padded(PHOTO), 124)
    data = (data[:70] + b"DEBM" + data[74:126] + struct.pack("<II", len(data) - 14, len(SRGB))
            + data[134:] + SRGB)
    assert written(place, data, "out.png", "--color", "--blur", "1")["icc_profile"] == SRGB
    assert np.array_equal(place.open("out.png"), PHOTO[..., ::-1])


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_profile_for_other_colours_is_dropped(place, kind):
    for mode, icc in ("CMYK", profile(b"CMYK")), ("RGB", b"junk" * 99):
        data = pillow(PHOTO, kind, mode, icc_profile=icc)
        assert "icc_profile" not in written(place, data, "out.png", "--color")


def exif(orientation, **tags):
    block = Image.Exif()
    block.update({0x112: orientation, **{int(tag[1:], 16): value for tag, value in tags.items()}})
    return block


@pytest.mark.parametrize("name", ["out.png", "out.jpg"])
@pytest.mark.parametrize("kind, settings, expected", [
    *((kind, {"dpi": (204, 98)}, (204, 98)) for kind in ("JPEG", "PNG", "TIFF", "BMP")),
    ("TIFF", {"resolution_unit": 3, "x_resolution": 100, "y_resolution": 50}, (254, 127)),
    ("TIFF", {"dpi": (127000, 127000)}, (127000, 127000)),
    ("JPEG", {"dpi": (204, 98), "exif": exif(6, x11a=72, x11b=72)}, (98, 204)),
    ("JPEG", {"exif": exif(1, x11a=300.0, x11b=150.0)}, (300, 150)), ("PNG", {}, ())])
def test_the_resolution(place, kind, settings, expected, name):
    info = written(place, pillow(picture(), kind, **settings), name)
    if info.get("jfif_unit") == 2:
        info["dpi"] = [2.54 * value for value in info["jfif_density"]]
    assert info.get("dpi", ()) == pytest.approx(expected, abs=0.05)


def test_the_shape_of_pixels_without_a_unit(place):
    data = png(picture()[..., None], 0, 8, before=chunk(b"pHYs", struct.pack(">IIB", 2, 3, 0)))
    assert written(place, data, "out.png")["aspect"] == (2, 3)
    assert written(place, data, "out.jpg")["jfif_density"] == (2, 3)


@pytest.mark.parametrize("channels", [2, 4])
@pytest.mark.parametrize("blur", [3, 5, 21])
def test_alpha_is_kept_and_what_it_hides_does_not_bleed(place, channels, blur):
    pixels = picture(1, 131, 70, channels)
    pixels[..., -1] = np.clip(picture(2, 131, 70).astype(int) * 2 - 128, 0, 255)
    result = decode(place, pillow(pixels, "PNG"), "--blur", blur)
    assert np.array_equal(result[..., -1], opencv_blur(pixels[..., -1], blur))
    for background in 0, 99, 255:
        flat = over(pixels[..., :-1], pixels[..., -1:], background)
        expected = opencv_blur(flat.astype("u1"), blur)
        composite = over(result[..., :-1], result[..., -1:], background)
        assert np.abs(composite.squeeze() - expected).max() <= 2


def test_alpha_passes_unchanged_without_a_blur(place):
    rgba = picture(channels=4)
    for data in pillow(rgba, "TIFF"), png(rgba, 6, 8, interlaced=True):
        assert np.array_equal(decode(place, data), rgba)
    turned = pillow(rgba, "PNG", exif=exif(6))
    assert np.array_equal(decode(place, turned, "--small"), np.rot90(rgba, -1))
    palette = chunk(b"PLTE", bytes([7, 7, 7, 9, 9, 9])) + chunk(b"tRNS", b"\x40")
    assert decode(place, png(np.array([[[0], [1]]]), 3, 1, before=palette)).tolist() == [
        [[7, 64], [9, 255]]]


def test_an_alpha_that_is_none_is_not_written(place):
    bgra = picture(channels=4)
    bgra[..., 3] = 0
    assert np.array_equal(decode(place, encode(bgra, ".tiff"), "--blur", "5"),
                          opencv_blur(bgra[..., 2::-1]))


def test_a_background_outdates_an_output_with_alpha(place):
    place.put("in/a.png", pillow(picture(channels=4), "PNG"))
    for options, mode in ([], "RGBA"), (["--background", "128"], "RGB"):
        place.run("run", "--resume", "--color", *options, "in", "out")
        assert Image.open(place / "out/a.png").mode == mode
