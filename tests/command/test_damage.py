"""Whole files with blemishes are read. Damaged ones fail, and --lenient is the way out."""

import struct
import zlib

import numpy as np
import pytest
from harness import UNFILTERED, encode, picture, read
from test_decoding import chunk, cjpeg, opencv, pillow, png

END = b"\xff\xd9"
NOISE = np.random.default_rng(0).bytes(5000)
VARIED = NOISE.replace(b"\xff", b"\x7f")
KINDS = ["-baseline", "-progressive", "-restart 1", "-grayscale -optimize"]


def samsung_trailer(content):
    block = b"\0\0\1\x0a" + struct.pack("<I", 14) + b"Image_UTC_Data" + content
    index = b"SEFH" + struct.pack("<IIHHII", 101, 1, 0, 0xa01, len(block), len(block))
    return block + index + struct.pack("<I", len(index)) + b"SEFT"


def with_height(data, height):
    frame = data.index(b"\xff\xc2" if b"\xff\xc2" in data else b"\xff\xc0") + 5
    return data[:frame] + struct.pack(">H", height) + data[frame + 2:]


def segment(marker, content):
    return bytes([0xff, marker]) + struct.pack(">H", len(content) + 2) + content


def decode(place, data, *options):
    """The pixels, and the warnings' reasons."""
    place.put("in", data)
    result = place.run("run", *UNFILTERED, *options, "in", "out.pgm")
    reasons = [warning["reason"] for warning in result.report["warnings"]]
    assert all(f"warning: in: {reason}\n" in result.messages for reason in reasons)
    return read(place / "out.pgm"), reasons


def assert_whole(place, data, expected):
    pixels, warnings = decode(place, data)
    assert np.array_equal(pixels, expected) and warnings == []


def salvage(place, data):
    reason = place.refusal(data)
    pixels, (warning,) = decode(place, data, "--lenient")
    assert reason.startswith(warning) and "--lenient" in reason
    return pixels


@pytest.mark.parametrize("kind", KINDS)
def test_a_trailer_in_place_of_the_end_marker(place, kind):
    whole = cjpeg(*kind.split())
    for trailer in [samsung_trailer(b"1500000000000"), samsung_trailer(NOISE), b"\xff" * 99,
                    samsung_trailer(VARIED + END), samsung_trailer(whole),
                    END + samsung_trailer(whole)]:
        assert_whole(place, whole[:-2] + trailer, opencv(whole))


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_trailer_in_place_of_the_end_marker_could_be_damage(place, kind):
    whole = cjpeg(*kind.split())
    for trailer in VARIED, NOISE, VARIED[:20], b"\xff\xe5" + NOISE, bytes(99) + NOISE:
        assert np.array_equal(salvage(place, whole[:-2] + trailer), opencv(whole))


def test_no_cut_is_hidden_by_the_data_that_follows(place):
    random = np.random.default_rng(1)
    for number, kind in enumerate(KINDS):
        whole = cjpeg(*kind.split())
        for missing in range(9, 400, 8):
            other = random.bytes(3000) if missing % 3 else VARIED[missing:]
            place.put(f"in/{number}-{missing}.jpg", whole[:-missing] + other)
    assert place.run("run", "in", "out", code=1).report["frames"] == {
        "done": 0, "failed": 196, "skipped": 0}


@pytest.mark.parametrize("missing", [40, 300])
def test_a_trailer_or_text_does_not_pass_for_the_last_blocks(place, missing):
    cut = cjpeg()[:-missing]
    for ending in [samsung_trailer(b"1"), samsung_trailer(VARIED), b"Not found. " * 999, END]:
        assert np.array_equal(salvage(place, cut + ending)[:48], opencv(cjpeg())[:48])


@pytest.mark.parametrize("kind", ["-baseline", "-grayscale -optimize", "-arithmetic"])
def test_other_data_does_not_pass_for_the_rest_of_the_scan(place, kind):
    whole = cjpeg("-quality", "95", *kind.split())
    scan = whole[whole.index(b"\xff\xda") + 14:-2]
    for ending in bytes(30000) + NOISE, scan * 3, whole:
        assert "--lenient" in place.refusal(whole[:-len(scan) // 2] + ending)


@pytest.mark.parametrize("restart", ["1", "2", "5B"])
def test_a_scanner_codes_more_rows_than_it_declares(place, restart):
    whole = cjpeg("-restart", restart)
    assert_whole(place, with_height(whole, 30), opencv(whole)[:30])


@pytest.mark.parametrize("declared", [0, 7000, 65535])
@pytest.mark.parametrize("kind", ["-baseline", "-restart 1"])
def test_the_height_comes_after_the_scan(place, kind, declared):
    whole = cjpeg(*kind.split())
    assert_whole(place, with_height(whole, declared)[:-2] + segment(0xdc, b"\0\x4b") + END,
                 opencv(whole))


@pytest.mark.parametrize("kind", KINDS)
def test_varied_bytes_before_the_end_marker_could_be_damage(place, kind):
    whole = cjpeg(*kind.split())
    assert np.array_equal(salvage(place, whole[:-2] + VARIED[:200] + END), opencv(whole))


def test_a_progressive_jpeg_with_only_its_first_scan(place):
    scans = cjpeg("-progressive")
    first = scans[:scans.index(b"\xff\xc4", scans.index(b"\xff\xda"))] + END
    assert np.array_equal(salvage(place, first), opencv(first))


def test_lenient_is_not_offered_where_nothing_can_be_read(place):
    for data in cjpeg()[:100], encode(picture())[:45]:
        assert "--lenient" not in place.refusal(data)
        place.run("run", "--lenient", "picture.jpg", "out.png", code=1)


def test_a_lossless_jpeg_is_named(place):
    data = (b"\xff\xd8" + segment(0xc3, b"\x08\0\1\0\1\1\1\x11\0")
            + segment(0xc4, b"\0\1" + bytes(16)) + segment(0xda, b"\1\1\0\1\0\0") + b"\x7f" + END)
    assert "lossless JPEG" in place.refusal(data)


def test_a_photographs_companions_are_passed_over(place):
    photo = pillow(picture())
    xmp = segment(0xe1, b"http://ns.adobe.com/xap/1.0/\0<hdrgm:Version/>")
    for data in [photo[:2] + xmp + photo[2:] + photo, photo + pillow(picture(0, 16, 16)),
                 photo[:2] + segment(0xe2, b"MPF\0II*\0") + photo[2:] + photo,
                 photo + b"\0\0\0\x18ftypmp42" + NOISE]:
        assert_whole(place, data, opencv(photo))


@pytest.mark.parametrize("kind, form", [(1, "B3x"), (6, "b3x"), (8, "h2x"), (4, "I"), (9, "i")])
@pytest.mark.parametrize("mark, order", [(b"II*\0", "<"), (b"MM\0*", ">")])
def test_an_orientation_of_any_integer_type(place, kind, form, mark, order):
    block = mark + struct.pack(f"{order}IHHHI{form}I", 8, 1, 0x112, kind, 1, 6, 0)
    assert_whole(place, pillow(picture(), exif=b"Exif\0\0" + block),
                 np.rot90(opencv(pillow(picture())), -1))


def test_an_orientation_among_damaged_tags(place):
    entries = [(0x131, 2, 9999, 1 << 30), (0x10f, 99, 1, 0), (0x112, 3, 1, 6), (0x112, 3, 1, 3),
               (0x8769, 4, 1, 8), (0x9000, 3, 0, 0)]
    block = b"II*\0\x08\0\0\0\6\0" + b"".join(struct.pack("<HHII", *entry) for entry in entries)
    upright = opencv(pillow(picture()))
    assert_whole(place, pillow(picture(), exif=b"Exif\0\0" + block), np.rot90(upright, -1))
    for junk in b"", block[:5], block[:12], NOISE:
        assert_whole(place, pillow(picture(), exif=b"Exif\0\0" + junk), upright)


def png_of_stream(pixels, change, piece=1 << 20):
    stream = change(zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)))
    pieces = [chunk(b"IDAT", stream[at:at + piece]) for at in range(0, len(stream), piece)]
    return png(pixels[..., None], 0, 8)[:33] + b"".join(pieces) + chunk(b"IEND", b"")


def test_a_png_that_understates_its_window(place):
    pixels = np.tile(picture(1, 900, 2), (20, 1))
    assert_whole(place, png_of_stream(pixels, lambda stream: b"\x08\x1d" + stream[2:]), pixels)


@pytest.mark.parametrize("piece", [100, 8192, 1 << 20])
def test_a_png_with_a_wrong_zlib_checksum_loses_no_row(place, piece):
    pixels = picture(1, 300, 200)
    data = png_of_stream(pixels, lambda stream: stream[:-4] + b"oops", piece)
    assert np.array_equal(salvage(place, data), pixels)


def test_a_png_with_a_wrong_crc_or_cut_short(place):
    pixels = picture(1, 300, 200)
    whole = png(pixels[..., None], 0, 8)
    assert np.array_equal(salvage(place, whole[:-16] + b"oops" + whole[-12:]), pixels)
    half = salvage(place, whole[:len(whole) // 2])
    assert np.array_equal(half[:60], pixels[:60]) and (half[110:] == 128).all()
