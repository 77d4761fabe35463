"""A file whose bytes cannot hold the picture that it claims fails before it takes the memory."""

import re
import struct
import sys
import zlib

import pytest
from harness import picture, unsanitized
from test_bmp import bmp
from test_decoding import chunk, cjpeg
from test_memory import MEASURE
from test_tiff import (BITS, COMPRESSION, HEIGHT, PHOTOMETRIC, SAMPLES, STRIP_BYTES, WIDTH,
                       container, tiff)

SIDE = 16384
TILE_WIDTH, TILE_HEIGHT = 322, 323


def large_tiff(compression, tags=()):
    return container({WIDTH: SIDE, HEIGHT: SIDE, BITS: [16] * 4, SAMPLES: 4, PHOTOMETRIC: 2,
                      COMPRESSION: compression, **dict(tags)}, [zlib.compress(bytes(99))])


def large_jpeg(kind, padding=b""):
    data = cjpeg("-sample", "1x1", *kind.split())
    size = re.search(b"\xff[\xc0\xc2\xca]", data).start() + 5
    return data[:2] + padding + data[2:size] + struct.pack(">HH", SIDE, SIDE) + data[size + 4:]


def large_png(rows):
    header = struct.pack(">IIBBBBB", SIDE, SIDE, 8, 0, 0, 0, 0)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header)
            + chunk(b"IDAT", zlib.compress(bytes((SIDE + 1) * rows))) + chunk(b"IEND", b""))


CLAIMS = {
    **{f"TIFF {compression}": large_tiff(compression) for compression in (1, 5, 7, 8, 32773)},
    "fax": large_tiff(4, {BITS: 1, SAMPLES: 1, PHOTOMETRIC: 0}),
    "padded TIFF": large_tiff(5) + bytes(1 << 20),
    "TIFF tile": large_tiff(5, {WIDTH: 9, HEIGHT: 9, TILE_WIDTH: SIDE, TILE_HEIGHT: SIDE}),
    "JPEG": large_jpeg("-baseline"), "progressive JPEG": large_jpeg("-progressive"),
    "padded JPEG": large_jpeg("-progressive", (b"\xff\xfe\xff\xff" + bytes(65533)) * 40),
    "PNG": large_png(9), "BMP": bmp(SIDE, SIDE, 24, bytes(SIDE * 9)),
    "PGM": b"P5 16384 16384 255\n" + bytes(SIDE * 9), "text": b"P2 16384 16384 9\n" + b"1 " * SIDE}


def failure_and_mebibytes(place, data, *options):
    place.put("in", data)
    result = place.run("run", *options, "in", "out.png", code=1,
                       prefix=[sys.executable, "-Sc", MEASURE])
    return result.messages, int(re.search(r"peak KiB: (\d+)", result.messages)[1]) >> 10


@unsanitized
@pytest.mark.parametrize("options", [[], ["--lenient"]])
@pytest.mark.parametrize("name", CLAIMS)
def test_a_few_bytes_cannot_claim_gigabytes(place, name, options):
    messages, mebibytes = failure_and_mebibytes(place, CLAIMS[name], *options)
    assert "truncated" in messages and mebibytes < 64


@unsanitized
def test_nor_can_they_through_the_codings_that_have_no_floor(place):
    for data in large_tiff(4) + bytes(3000), large_jpeg("-progressive -arithmetic -quality 9"):
        assert failure_and_mebibytes(place, data)[1] < 64


def test_an_uncompressed_tiff_may_have_wrong_lengths(place):
    pixels = picture(0, 2400, 2000)
    data = tiff(pixels[..., None], 8, 1, tags={STRIP_BYTES: [8] * 250})
    assert (place.decode(data) == pixels).all()


@unsanitized
def test_a_large_file_that_is_cut_is_decoded_only_to_be_salvaged(place):
    messages, mebibytes = failure_and_mebibytes(place, large_png(SIDE // 2))
    assert "--lenient" in messages and mebibytes < 64


@unsanitized
def test_a_jpeg_is_not_made_up_after_its_data_has_ended(place):
    messages, mebibytes = failure_and_mebibytes(place, large_jpeg("-progressive") + bytes(1 << 21))
    assert "--lenient" in messages and mebibytes < 64
