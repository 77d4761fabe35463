"""Images and outputs of every shape and stride, against OpenCV."""

import tracemalloc

import cv2
import numpy as np
import pytest
from harness import opencv_blur, opencv_edges, picture
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal
from PIL import Image

WITH_WHOLE_ROWS = {
    "whole": lambda a: a,
    "crop": lambda a: a[3:-2, 5:-7],
    "upside down": lambda a: a[::-1],
    "every second row": lambda a: a[::2],
}
VIEWS = {
    **WITH_WHOLE_ROWS,
    "mirrored": lambda a: a[:, ::-1],
    "every third column": lambda a: a[:, ::3],
    "transposed": lambda a: a.swapaxes(0, 1),
    "last axis reversed": lambda a: a[..., ::-1],
    "one row": lambda a: a[4][None],
    "one column": lambda a: a[:, 4][:, None],
    "one pixel": lambda a: a[4::-100, 4::-100],
}
REPEATING = {
    "a broadcast row": lambda a: np.broadcast_to(a[0], a.shape),
    "a broadcast column": lambda a: np.broadcast_to(a[:, :1], a.shape),
    "overlapping rows": lambda a: as_strided(a, strides=(a.strides[1], *a.strides[1:])),
}


def gradients(grey):
    return [cv2.Sobel(opencv_blur(grey), cv2.CV_16S, dx, 1 - dx) for dx in (1, 0)]


@pytest.mark.parametrize("view", [*VIEWS, *REPEATING])
def test_an_input_of_any_strides(process, view):
    grey, colour = ({**VIEWS, **REPEATING}[view](picture(channels=count)) for count in (1, 3))
    assert_array_equal(process(grey), opencv_edges(grey.copy()))
    assert_array_equal(process(colour, color=True), opencv_blur(colour.copy()))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("channels", [1, 3])
def test_an_output_of_any_strides_and_nothing_around_it(process, view, channels):
    image = VIEWS[view](picture(1, channels=channels)).copy()
    whole, expected = picture(2, channels=channels), picture(2, channels=channels)
    out = VIEWS[view](whole)
    VIEWS[view](expected)[:] = opencv_blur(image)
    assert process(image, out=out, edges="none") is out
    assert_array_equal(whole, expected)


@pytest.mark.parametrize("view", VIEWS)
def test_in_place(process, view):
    image = VIEWS[view](picture())
    expected = opencv_edges(image.copy())
    process(image, out=image)
    assert_array_equal(image, expected)


@pytest.mark.parametrize("view", [*WITH_WHOLE_ROWS, "mirrored"])
def test_only_broken_rows_are_copied(open_filter, view):
    image, out = (VIEWS[view](np.zeros((600, 600), np.uint8)) for _ in range(2))
    with open_filter() as find_edges:
        tracemalloc.start()
        find_edges(image, out=out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert find_edges.info.copied_frames == 0
    assert (peak < image.size / 10) == (view in WITH_WHOLE_ROWS)


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_a_colour_blur(process, channels):
    image = picture(channels=channels)
    assert_array_equal(process(image, edges="none", sigma=3), opencv_blur(image, 19, 3))


def test_one_channel_is_grey_and_keeps_its_axis(process):
    image = picture(channels=3)[..., 1:2]
    grey = image[..., 0].copy()
    assert_array_equal(process(image), opencv_edges(grey)[..., None])
    assert_array_equal(process(image, edges="gradients"), np.array(gradients(grey))[..., None])


def test_gradients(process):
    result = process(picture(), edges="gradients")
    assert type(result) is tuple and [plane.dtype for plane in result] == [np.int16] * 2
    assert_array_equal(result, gradients(picture()))


@pytest.mark.parametrize("make_out", [
    lambda: (np.zeros((41, 67), np.int16), np.zeros((41, 99), np.int16)[::-1, 3:70]),
    lambda: [np.zeros((67, 41), np.int16).T, np.zeros((41, 67), np.int16)],
    lambda: np.zeros((2, 41, 67), np.int16),
    lambda: np.zeros((41, 67, 2), np.int16).transpose(2, 0, 1),
    lambda: np.hsplit(np.zeros((41, 134), np.int16), 2),
    lambda: np.ndarray((2, 41, 67), np.int16, bytearray(4 * 41 * 67 + 1), offset=1)])
def test_gradients_into_an_output(process, make_out):
    out = make_out()
    result = process(picture(), out=out, edges="gradients")
    assert_array_equal(out, gradients(picture()))
    assert np.shares_memory(result[1], out[1])


def test_read_only_inputs_and_other_buffers(process):
    image = np.frombuffer(picture().tobytes(), np.uint8).reshape(41, 67)
    assert_array_equal(process(image), opencv_edges(picture()))
    assert_array_equal(process(memoryview(image)), opencv_edges(picture()))


LEVELS = ["L", "LA", "La", "RGB", "RGBA", "RGBa", "RGBX"]


@pytest.mark.parametrize("mode", LEVELS)
def test_a_pillow_image_of_grey_levels_or_rgb(process, mode):
    pixels = picture(channels=Image.getmodebands(mode))
    image = Image.frombytes(mode, (67, 41), pixels.tobytes())
    assert_array_equal(process(image, edges="none"), opencv_blur(pixels))


@pytest.mark.parametrize("mode", [*LEVELS[:2], *LEVELS[3:5], "RGBX", "1", "P", "PA", "CMYK",
                                  "YCbCr", "HSV"])
def test_a_pillow_image_needs_no_pixel_format(process, mode):
    image = Image.fromarray(picture(channels=3)).convert(mode)
    grey = cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2GRAY)
    assert_array_equal(process(image), opencv_edges(grey))


@pytest.mark.parametrize("mode, dtype", [("I;16", "<u2"), ("I;16B", ">u2"), ("I", "i4")])
def test_a_pillow_image_of_16_bits(process, mode, dtype):
    samples = picture().astype(int) * 256 + picture(1)
    image = Image.frombytes(mode, (67, 41), samples.astype(dtype).tobytes())
    assert_array_equal(process(image), opencv_edges(picture()))


@pytest.mark.parametrize("mode, value", [("F", 0), ("LAB", 0), ("I", -1), ("I", 65536)])
@pytest.mark.parametrize("edges", ["l1", "none"])
def test_any_other_pillow_image_is_refused(process, mode, value, edges):
    with pytest.raises(TypeError, match=f"not mode {mode};"):
        process(Image.new(mode, (9, 5), value), edges=edges)


def test_a_palette_file_gives_the_edges_of_its_greys_and_not_of_its_indices(process, place):
    indices, greys = picture(), np.random.default_rng(0).permutation(256).astype(np.uint8)
    stored = Image.fromarray(indices)
    stored.putpalette(greys.repeat(3).tobytes())
    stored.save(place / "palette.png")
    with Image.open(place / "palette.png") as image:
        assert_array_equal(process(image), opencv_edges(greys[indices]))


def test_a_later_call_leaves_an_earlier_result_alone(process):
    first = process(picture(1))
    process(picture(2))
    assert_array_equal(first, opencv_edges(picture(1)))


def blank(*shape, dtype=np.uint8):
    return np.broadcast_to(np.zeros((), dtype), shape)


@pytest.mark.parametrize("image, kind, words", [
    (None, TypeError, "not NoneType"), ([[1, 2]], TypeError, "not list"),
    ("photo.png", TypeError, "not str"), (blank(4, 4, dtype=bool), TypeError, "not bool"),
    (blank(4, 4, dtype=np.int8), TypeError, "not int8"),
    (blank(4, 4, dtype=np.float32), TypeError, "not float32"),
    (blank(), ValueError, "HxW"), (blank(9), ValueError, "HxW"),
    (blank(4, 4, 0), ValueError, "HxW"), (blank(4, 4, 5), ValueError, "HxW"),
    (blank(4, 4, 1, 1), ValueError, "HxW"), (blank(4, 4, 2), ValueError, "only be blurred"),
    (blank(4, 4, 3), ValueError, 'never guessed: pass pixel_format="bgr"'),
    (blank(4, 4, 4), ValueError, 'never guessed: pass pixel_format="bgra"'),
    (blank(4, 4, 3, dtype=np.uint16), ValueError, "must be grey"),
    (blank(4, 4, dtype=np.int16), TypeError, "not int16"),
    (blank(0, 4), ValueError, "limits"), (blank(4, 0), ValueError, "limits"),
    (blank(1, 32769), ValueError, "limits"), (blank(32768, 8193), ValueError, "limits"),
    (blank(2**32 + 4, 2**20), ValueError, "limits")])
def test_a_bad_image_is_refused_before_the_device_opens(process, lock, image, kind, words):
    with pytest.raises(kind, match=words):
        process(image)
    assert lock.is_free()


PLANE = np.zeros((41, 67), np.int16)


@pytest.mark.parametrize("edges, out, kind, words", [
    ("l1", bytearray(41 * 67), TypeError, "not bytearray"),
    ("l1", PLANE, TypeError, "not int16"),
    ("l1", np.zeros((67, 41), np.uint8), ValueError, "shape"),
    ("l1", np.zeros((41, 67, 1), np.uint8), ValueError, "shape"),
    ("l1", np.ndarray((41, 67), np.uint8, bytes(41 * 67)), ValueError, "read-only"),
    ("l1", as_strided(np.zeros(67, np.uint8), (41, 67), (0, 1)), ValueError, "broadcast"),
    ("gradients", PLANE, ValueError, "pair"),
    ("gradients", 7, TypeError, "pair"),
    ("gradients", (PLANE, None), TypeError, "not NoneType"),
    ("gradients", (PLANE, PLANE[::-1]), ValueError, "overlap"),
    ("gradients", (PLANE, np.zeros((41, 67), ">i2")), TypeError, "not >i2"),
    ("gradients", np.zeros((2, 41, 67), np.uint8), TypeError, "not uint8")])
def test_a_bad_output(process, edges, out, kind, words):
    with pytest.raises(kind, match=words):
        process(picture(), out=out, edges=edges)


@pytest.mark.parametrize("shape, strides, dtype", [
    ((41, 67), (66, 1), np.uint8), ((41, 67), (-66, 1), np.uint8), ((41, 67), (1, 40), np.uint8),
    ((41, 67), (132, 2), np.uint8), ((41, 67, 3), (201, 2, 1), np.uint8),
    ((41, 67, 3), (201, 3, 0), np.uint8), ((41, 67), (133, 2), np.int16),
    ((41, 67), (134, 1), np.int16)])
def test_an_output_that_overlaps_itself_is_refused_untouched(process, shape, strides, dtype):
    memory = np.zeros(20000, dtype)
    out, edges = as_strided(memory[10000:], shape, strides), "none"
    if dtype is np.int16:
        out, edges = (np.zeros(shape, dtype), out), "gradients"
    with pytest.raises(ValueError, match="overlaps itself"):
        process(np.ones(shape, np.uint8), out=out, edges=edges)
    assert not memory.any()


def test_rows_of_an_output_may_interleave(process):
    out = as_strided(np.zeros(20000, np.uint8), (41, 67), (67, 2))
    assert_array_equal(process(picture(), out=out), opencv_edges(picture()))
