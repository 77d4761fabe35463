"""BMP in each header, depth and compression."""

import struct

import numpy as np
import pytest
from harness import encode, picture
from test_damage import salvage
from test_decoding import grey, over, pillow

PALETTE = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)


def bmp(width, height, bits, pixels, size=40, compression=0, masks=(), palette=(), gap=0):
    masks = struct.pack(f"<{len(masks)}I", *masks)
    if size == 12:
        header = struct.pack("<IHHHH", size, width, height, 1, bits)
    else:
        header = struct.pack("<IiiHHI20x", size, width, height, 1, bits, compression) + masks
    colours = b"".join(bytes(colour[::-1]) + bytes(size != 12) for colour in palette)
    before = header.ljust(size, b"\0") + colours + bytes(gap)
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(before)) + before + pixels


def padded(rows):
    return b"".join(row.tobytes() + bytes(-row.nbytes % 4) for row in rows)


@pytest.mark.parametrize("size", [12, 40, 56, 64, 108, 124])
@pytest.mark.parametrize("bits", [1, 4, 8])
def test_palettes(place, size, bits):
    indices = picture(bits, 37, 35) >> (8 - bits)
    rows = np.unpackbits(indices[::-1, :, None], axis=2)[..., 8 - bits:].reshape(35, -1)
    data = bmp(37, 35, bits, padded(np.packbits(rows, axis=1)), size, palette=PALETTE[:1 << bits])
    assert np.array_equal(place.decode(data), grey(PALETTE[indices]))


def test_true_colour_from_the_top_and_after_a_gap(place):
    rgb = picture(1, 37, 35, 3)
    data = bmp(37, -35, 24, padded(rgb[..., ::-1]), gap=70)
    for variant in data, data[:-1], data[:6] + b"used" + data[10:]:
        assert np.array_equal(place.decode(variant), grey(rgb))


def test_what_opencv_and_pillow_write(place):
    rgb = picture(1, channels=3)
    assert np.array_equal(place.decode(encode(picture(), ".bmp")), picture())
    for data in encode(rgb[..., ::-1], ".bmp"), pillow(rgb, "BMP"), pillow(rgb, "BMP", "RGBA"):
        assert np.array_equal(place.decode(data), grey(rgb))


def test_colour_is_kept_but_a_grey_palette_stays_grey(place):
    for pixels in picture(), picture(channels=3):
        place.put("in.bmp", pillow(pixels, "BMP"))
        place.run("run", "--color", "--blur", "1", "in.bmp", "out.png")
        assert np.array_equal(place.open("out.png"), pixels)


@pytest.mark.parametrize("size, compression", [(40, 6), (56, 3), (124, 3)])
def test_alpha_counts_only_with_a_mask(place, size, compression):
    rgba = picture(2, 9, 20, 4)
    data = bmp(9, -20, 32, rgba.tobytes(), size, compression, [0xff << 8 * i for i in range(4)])
    assert np.array_equal(place.decode(data), over(grey(rgba[..., :3]), rgba[..., 3]))
    assert np.array_equal(place.decode(bmp(9, -20, 32, rgba.tobytes(), size)),
                          grey(rgba[..., 2::-1]))


def test_an_alpha_of_zeros_is_none(place):
    rgba = picture(2, 9, 20, 4)
    rgba[..., 3] = 0
    data = bmp(9, -20, 32, rgba.tobytes(), 124, 3, [0xff << 8 * i for i in range(4)])
    assert np.array_equal(place.decode(data), grey(rgba[..., :3]))


def test_16_bits(place):
    for settings, pixels in [({}, [0x7fff, 0x7c00, 0x3e0, 0]),
                             ({"compression": 3, "masks": [0xf800, 0x7e0, 0x1f]},
                              [0xffff, 0xf800, 0x7e0, 0])]:
        data = bmp(4, 1, 16, struct.pack("<4H", *pixels), **settings)
        assert place.decode(data).tolist() == [[255, 76, 150, 0]]


def test_channels_of_other_widths(place):
    def decode(pixel, masks):
        place.put("in.bmp", bmp(1, 1, 32, struct.pack("<I", pixel), 56, 3, masks))
        place.run("run", "--color", "--blur", "1", "--background", "none", "in.bmp", "out.png")
        return place.open("out.png")[0, 0].tolist()

    assert decode(0b10110_101_1, [0x1f0, 0xe, 0x1, 0]) == [0b10110101, 0b10110110, 255]
    tens = [0x3ff << 20, 0x3ff << 10, 0x3ff, 0]
    assert decode(0x3ff << 20 | 0x200 << 10 | 7, tens) == [255, 128, 1]
    assert "mask" in place.refusal(bmp(1, 1, 16, bytes(4), 56, 3, [0xff0000, 0xff00, 0xff, 0]))


@pytest.mark.parametrize("bits, runs, expected", [
    (8, "0207 0003 01020300 0000  0109 0002 0202  0905 0001",
     [[7, 7, 1, 2, 3], [9, 0, 0, 0, 0], [0] * 5, [0, 0, 0, 5, 5], [0] * 5]),
    (4, "0512 0000  0005 12345000 0001", [[1, 2, 1, 2, 1], [1, 2, 3, 4, 5], *[[0] * 5] * 3])])
def test_runs(place, bits, runs, expected):
    data = bmp(5, 5, bits, bytes.fromhex(runs), compression=8 // bits, palette=PALETTE[:16])
    assert np.array_equal(place.decode(data), grey(PALETTE[expected[::-1], :]))
    assert "truncated" in place.refusal(data[:-4])


def test_bad_files_name_their_cause(place):
    whole = encode(picture(), ".bmp")
    pixels = salvage(place, whole[:-68 * 10])
    assert (pixels[:10] == 128).all() and np.array_equal(pixels[10:], picture()[10:])
    assert "header" in place.refusal(whole[:30])
    assert "palette" in place.refusal(bmp(4, 1, 8, b"grey"))
    assert "64 bits" in place.refusal(bmp(1, 1, 64, bytes(8)))
    assert "compression 4" in place.refusal(bmp(1, 1, 24, bytes(8), compression=4))
    assert "40000x9 is past the limit" in place.refusal(bmp(40000, -9, 24, b""))
