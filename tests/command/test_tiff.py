"""TIFF in each layout, depth and compression; the rest fails by name."""

import io
import struct
import subprocess
import zlib

import numpy as np
import pytest
from harness import UNFILTERED, encode, picture, unsanitized
from PIL import Image
from test_damage import salvage
from test_decoding import cjpeg, grey, over, pillow
from test_levels import CAMERA, THERMAL, automatic, windowed
from test_memory import run_within

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, STRIPS, ORIENTATION = (
    256, 257, 258, 259, 262, 273, 274)
SAMPLES, STRIP_ROWS, STRIP_BYTES, PLANAR, PALETTE, EXTRA, FORMAT = 277, 278, 279, 284, 320, 338, 339


def container(tags, strips):
    """A file with its directory first. Values are SHORTs where they fit, or bytes."""
    tags = {STRIPS: [1 << 16] * len(strips), STRIP_BYTES: [len(strip) for strip in strips], **tags}

    def stored(values):
        if isinstance(values, bytes):
            return 1, len(values), values
        values = np.atleast_1d(values)
        return ((4, values.size, values.astype("<u4").tobytes()) if values.max() > 65535
                else (3, values.size, values.astype("<u2").tobytes()))

    start = 14 + 12 * len(tags)
    pixels = start + sum(len(data) for _, _, data in map(stored, tags.values()))
    places = pixels + np.cumsum([0] + [len(strip) for strip in strips[:-1]])
    entries, values = b"", b""
    for tag, (kind, count, data) in sorted((tag, stored(value)) for tag, value in tags.items()):
        data = places.astype("<u4").tobytes() if tag == STRIPS else data
        entries += struct.pack("<HHI4s", tag, kind, count, data if len(data) <= 4
                               else struct.pack("<I", start + len(values)))
        values += data
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4) + values + b"".join(
        strips)


def tiff(samples, bits, photometric, planar=False, tags=()):
    def packed(row):
        if bits % 8 == 0:
            return row.astype(f"<{row.dtype.kind}{bits // 8}").tobytes()
        digits = np.unpackbits(row.astype(">u2").reshape(-1, 1).view("u1"), 1)
        return np.packbits(digits[:, -bits:]).tobytes()

    height, width, count = samples.shape
    planes = [samples[..., index] for index in range(count)] if planar else [samples]
    strips = [b"".join(map(packed, plane[top:top + 8]))
              for plane in planes for top in range(0, height, 8)]
    tags = {WIDTH: width, HEIGHT: height, BITS: [bits] * count, SAMPLES: count,
            PHOTOMETRIC: photometric, STRIP_ROWS: 8, PLANAR: 1 + planar, **dict(tags)}
    return container({tag: value for tag, value in tags.items() if value is not None}, strips)


def tiffcp(place, data, options):
    subprocess.run(["tiffcp", *options.split(), place.put("from.tif", data), place / "to.tif"],
                   check=True)
    return (place / "to.tif").read_bytes()


def by_pillow(data):
    return grey(np.asarray(Image.open(io.BytesIO(data)).convert("RGB")))


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
@pytest.mark.parametrize("photometric", [0, 1, 2, 3])
def test_every_depth_and_colour_with_and_without_alpha(place, photometric, bits, planar):
    random = np.random.default_rng(bits)
    samples = random.integers(0, 1 << bits, (19, 13, 4 if photometric == 2 else 2))
    bytes_ = samples >> 8 if bits == 16 else samples * 255 // ((1 << bits) - 1)
    luma, alpha, tags = bytes_[..., 0], bytes_[..., -1], {}
    if photometric == 3:
        palette = random.integers(0, 1 << 16, (1 << bits, 3))
        luma, tags = grey(palette[samples[..., 0]] >> 8), {PALETTE: palette.T.ravel()}
    elif photometric != 1:
        luma = grey(bytes_[..., :3]) if photometric == 2 else 255 - luma
    for data, expected in [(tiff(samples[..., :-1], bits, photometric, planar, tags), luma),
                           (tiff(samples, bits, photometric, planar, {**tags, EXTRA: 0}), luma),
                           (tiff(samples, bits, photometric, planar, {**tags, EXTRA: 2}),
                            over(luma, alpha))]:
        assert np.array_equal(place.decode(data), expected)


def test_the_alpha_that_opencv_leaves_unnamed(place):
    bgra = picture(1, channels=4)
    assert np.array_equal(place.decode(encode(bgra, ".tiff")), place.decode(encode(bgra)))


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_an_unnamed_alpha_of_zeros_is_none(place, scale):
    bgra = picture(1, channels=4)
    bgra[..., 3] = 0
    luma = grey(bgra[..., 2::-1])
    assert np.array_equal(place.decode(encode(bgra * scale, ".tiff")), luma)
    assert (place.decode(tiff(bgra, 8, 2, tags={EXTRA: 2})) == 128).all()
    bgra[-1, -1, 3] = 255
    assert np.array_equal(place.decode(encode(bgra * scale, ".tiff")), over(luma, bgra[..., 3]))


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("bits", [6, 10, 12, 14, 15])
def test_packed_samples_have_their_declared_depth(place, bits, planar):
    rgb = np.random.default_rng(bits).integers(0, 1 << bits, (19, 13, 3))
    for samples in rgb, rgb >> 4:
        assert np.array_equal(place.decode(tiff(samples, bits, 2, planar)),
                              grey(windowed(samples, 0, 2**bits - 1)))


def test_signed_samples(place):
    def decode(samples, bits, *options):
        return place.decode(tiff(samples[..., None], bits, 1, tags={FORMAT: 2}), *options)

    scan = THERMAL.astype(int) - 7500
    assert np.array_equal(decode(picture().astype(int) - 128, 8), picture())
    assert np.array_equal(decode(CAMERA.astype(int) * 4 - 32768, 16), CAMERA >> 6)
    assert f"{scan.min()} to {scan.max()}" in place.refusal(
        tiff(scan[..., None], 16, 1, tags={FORMAT: 2}))
    for bits in 12, 16, 32, 64:
        assert np.array_equal(decode(scan, bits, "--window=-300,400"), windowed(scan, -300, 400))
        assert np.array_equal(decode(scan, bits, "--window", "auto"), automatic(scan))


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_floats(place, bits):
    def file(samples):
        return tiff(samples[..., None], bits, 1, tags={FORMAT: 3})

    unit = np.random.default_rng(bits).random((70, 90)).astype(f"f{bits // 8}")
    assert np.array_equal(place.decode(file(unit)), windowed(unit, 0, 1))
    heights = (unit * 900 - 300).astype(unit.dtype)
    assert "--window" in place.refusal(file(heights))
    assert np.array_equal(place.decode(file(heights), "--window=-9,99"), windowed(heights, -9, 99))
    gaps = np.tile(np.array([np.nan, np.inf, -np.inf], unit.dtype), (9, 30))
    result = place.decode(file(np.vstack([heights, gaps])), "--window", "auto")
    assert np.array_equal(result, np.vstack([automatic(heights), (gaps == np.inf) * 255]))


def test_32_bit_integers_need_a_window(place):
    counts = CAMERA.astype(int) * 99999
    data = tiff(counts[..., None], 32, 1)
    assert f"{counts.min()} to {counts.max()}" in place.refusal(data)
    assert np.array_equal(place.decode(data, "--window", "auto"), automatic(counts))


@pytest.mark.parametrize("photometric", [5, None])
@pytest.mark.parametrize("bits, planar", [(8, False), (8, True), (16, False)])
def test_cmyk_with_or_without_its_tag(place, photometric, bits, planar):
    samples = picture(1, channels=5).astype(int)
    luma = grey(np.rint((255 - samples[..., :3]) * (255 - samples[..., 3:4]) / 255))
    stored = samples * (2**bits - 1) // 255
    assert np.array_equal(place.decode(tiff(stored[..., :4], bits, photometric, planar)), luma)
    assert np.array_equal(place.decode(tiff(stored, bits, photometric, planar, {EXTRA: 2})),
                          over(luma, samples[..., 4]))


@pytest.mark.parametrize("options", ["-c zip -B", "-c zip:2", "-c zip:2 -B -t -w 32 -l 16"])
@pytest.mark.parametrize("bits, kind", [(16, 1), (32, 1), (32, 3), (64, 3)])
def test_deflate_with_each_predictor(place, bits, kind, options):
    rgb = np.dstack([CAMERA, THERMAL, CAMERA[::-1]]).astype(float if kind == 3 else int)
    if kind == 3:
        # tiffcp swaps the bytes of floats wrongly for their predictor.
        options = options.replace(":2 -B", ":2").replace(":2", ":3")
    data = tiffcp(place, tiff(rgb, bits, 2, tags={FORMAT: [kind] * 3}), options)
    assert np.array_equal(place.decode(data, "--depth", "14"), grey(windowed(rgb, 0, 16383)))


def test_premultiplied_alpha_is_not_applied_twice(place):
    alpha = picture(1).astype(int)
    weighted = picture(2) * alpha // 255
    data = tiff(np.dstack([weighted, alpha]), 8, 1, tags={EXTRA: 1})
    assert np.array_equal(place.decode(data, "--background", "0"), weighted)


@pytest.mark.parametrize("options", [
    "-c packbits", "-c lzw", "-c lzw:2 -B", "-c zip -r 100", "-c zip:2 -t -w 32 -l 16", "-8",
    "-p separate -t -w 16 -l 32", "-c zip -p separate -f lsb2msb"])
def test_compressions_tiles_and_byte_orders(place, options):
    rgb = picture(1, channels=3)
    assert np.array_equal(place.decode(tiffcp(place, tiff(rgb, 8, 2), options)), grey(rgb))
    deep = picture(2).astype(int)[..., None] * 16
    data = tiffcp(place, tiff(deep, 16, 1), options.replace("-p separate", ""))
    assert np.array_equal(place.decode(data, "--depth", "12"), np.rint(deep[..., 0] * 255 / 4095))


@pytest.mark.parametrize("options", ["-c g3", "-c g3:2d:fill -f lsb2msb", "-c g4", "-c g4 -t"])
def test_faxes(place, options):
    black = picture(1, 300, 70) > 128
    data = tiffcp(place, tiff(black[..., None], 1, 0), options)
    assert np.array_equal(place.decode(data), np.where(black, 0, 255))


@pytest.mark.parametrize("options", ["-c jpeg -r 16", "-c jpeg:r -r 16", "-c jpeg -t -w 32 -l 32"])
def test_jpeg(place, options):
    for pixels in picture(1, channels=3), picture(1):
        data = tiffcp(place, pillow(pixels, "TIFF"), options)
        assert np.array_equal(place.decode(data), by_pillow(data))


def test_old_jpeg_and_subsampled_ycbcr(place):
    tags = {WIDTH: 99, HEIGHT: 75, BITS: [8] * 3, SAMPLES: 3, PHOTOMETRIC: 6, 530: [2, 2]}
    stored = picture(1, 50 * 6, 38).tobytes()
    deflated = container({**tags, COMPRESSION: 8}, [zlib.compress(stored)])
    assert "fails its check" in place.refusal(deflated[:-4] + b"oops")
    for data in [container({**tags, COMPRESSION: 6, 512: 1}, [cjpeg()]), container(tags, [stored]),
                 deflated]:
        subprocess.run(["tiff2rgba", "-n", place.put("from.tif", data), place / "rgb"], check=True)
        assert np.array_equal(place.decode(data), by_pillow((place / "rgb").read_bytes()))


@pytest.mark.parametrize("orientation", range(10))
def test_orientations(place, orientation):
    jpeg = tiffcp(place, pillow(picture(1, channels=3), "TIFF"), "-c jpeg -r 16")
    turn = {2: np.fliplr, 3: lambda pixels: np.rot90(pixels, 2), 4: np.flipud, 5: np.transpose,
            6: lambda pixels: np.rot90(pixels, -1), 7: lambda pixels: np.rot90(pixels, 2).T,
            8: np.rot90}.get(orientation, np.array)
    assert np.array_equal(
        place.decode(tiff(picture()[..., None], 8, 1, tags={ORIENTATION: orientation})),
        turn(picture()))
    if 1 <= orientation <= 8:
        subprocess.run(["tiffset", "-s", "274", str(orientation), place / "to.tif"], check=True)
        assert np.array_equal(place.decode((place / "to.tif").read_bytes()), turn(by_pillow(jpeg)))


def test_a_page_in_colour(place):
    rgb = picture(channels=3)
    place.put("in.tif", pillow(rgb, "TIFF", save_all=True, append_images=[Image.new("L", (9, 9))]))
    place.run("run", "--color", "--blur", "1", "in.tif", "out.png")
    assert np.array_equal(place.open("out.png"), rgb) and place.open("out.p2.png").shape == (9, 9)


@pytest.mark.parametrize("name, tags", [
    ("spot colours", {PHOTOMETRIC: 5, 332: 2}), ("Lab", {PHOTOMETRIC: 8}), ("complex", {FORMAT: 6}),
    ("volume", {32997: 2}), ("24-bit", {BITS: 24}), ("ZSTD", {COMPRESSION: 50000}),
    ("camera raw", {PHOTOMETRIC: 32803}), ("camera raw", {50706: b"\1\4\0\0"}),
    ("camera raw", {254: 1, 330: 1 << 20}),
    ("40000x9 is past the limit", {WIDTH: 40000, HEIGHT: 9})])
def test_other_tiffs_fail_by_name(place, name, tags):
    assert name in place.refusal(tiff(picture(1, 9, 8)[..., None], 16, 1, tags=tags))


@pytest.mark.parametrize("start", [b"II*\0\x10\0\0\0CR\2\0", b"\0\0\0\x18ftypcrx ", b"IIU\0",
                                   b"FUJIFILMCCD-RAW ", container({COMPRESSION: 6}, [b"x"])])
def test_raw_files_fail_by_name(place, start):
    assert "camera raw" in place.refusal(start + bytes(99))


def test_damage(place):
    pixels = salvage(place, tiff(picture()[..., None], 8, 1)[:-67 * 5])
    assert np.array_equal(pixels[:32], picture()[:32]) and (pixels[32:] == 128).all()
    assert "truncated" in place.refusal(encode(picture(), ".tiff")[:999])
    for source, options in [(picture(), "-c zip"), (picture(), "-c jpeg"),
                            (picture(1, 900) > 99, "-c g4")]:
        whole = tiffcp(place, pillow(source, "TIFF"), options + " -r 16")
        damaged = whole[:60] + b"\xff\xd9" + bytes(40) + whole[102:]
        assert np.array_equal(salvage(place, damaged)[16:], place.decode(whole)[16:])


def test_deflate_is_held_to_its_checksum(place):
    """Damage often makes a strip too long, but so does a writer that pads it."""
    tags = {WIDTH: 67, HEIGHT: 30, BITS: 8, PHOTOMETRIC: 1, COMPRESSION: 8, STRIP_ROWS: 41}
    strip = zlib.compress(picture().tobytes(), 0)
    assert np.array_equal(place.decode(container(tags, [strip])), picture()[:30])
    assert "--lenient" in place.refusal(container(tags, [strip[:99] + bytes(99) + strip[198:]]))
    exact = zlib.compress(picture()[:30].tobytes())
    assert np.array_equal(salvage(place, container(tags, [exact[:-4] + b"oops"])), picture()[:30])


@pytest.mark.parametrize("length", [491000, 523500, 600000])
def test_a_long_description_does_not_crowd_out_the_palette(place, length):
    tags = {270: b"a" * length, PALETTE: np.tile(np.arange(255, -1, -1) * 257, 3)}
    assert np.array_equal(place.decode(tiff(picture()[..., None], 8, 3, tags=tags)),
                          255 - picture())


@unsanitized
def test_one_large_strip_and_large_tags_stay_within_the_budget(place):
    layers = {37724: bytes(60 << 20), **{40000 + tag: bytes(400000) for tag in range(150)}}
    place.put("in/layers.tif", tiff(picture()[..., None], 8, 1, tags=layers))
    strip = tiffcp(place, pillow(picture(1, 2500, 2000, 3), "TIFF"), "-c lzw -r 9999")
    for number in range(6):
        place.put(f"in/{number}.tif", strip)
    run_within(place, 64, "run", *UNFILTERED, "--threads", 8, "in", "out")
    assert "MiB" in place.run("run", "--memory", 20, "in/0.tif", "0.png", code=1).messages
