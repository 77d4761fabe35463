"""Every ordinary file gives the documented pixels, and a bad one is refused by its cause."""

import io
import resource
import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest
from harness import SOURCE, UNFILTERED, encode, picture, read, unsanitized
from PIL import Image

CORPUS = SOURCE.parent / "shared/corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the public test images are absent")
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def grey(rgb):
    return (rgb.astype(np.int64) @ [9798, 19235, 3735] + 16384) >> 15


def over(luma, alpha, background=128):
    alpha = alpha.astype(np.int64)
    return (luma * alpha + background * (255 - alpha) + 127) // 255


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(samples, colour, depth, interlaced=False, before=b"", after=b""):
    rows = b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[top::down, left::across]:
            bits = np.unpackbits(row.astype(">u2").reshape(-1, 1).view(np.uint8), axis=1)
            rows += b"\0" + np.packbits(bits[:, 16 - depth:]).tobytes() if row.size else b""
    header = struct.pack(">IIBBBBB", samples.shape[1], samples.shape[0], depth, colour, 0, 0,
                         interlaced)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + before
            + chunk(b"IDAT", zlib.compress(rows)) + after + chunk(b"IEND", b""))


def pillow(pixels, kind="JPEG", mode=None, **settings):
    saved = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(saved, kind, **settings)
    return saved.getvalue()


def cjpeg(*options):
    return subprocess.run(["cjpeg", *options], input=encode(picture(3, 99, 75, 3), ".ppm"),
                          capture_output=True, check=True).stdout


def opencv(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)


def exif(orientation):
    return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, orientation, 0, 0)


def without_segments(data, marker):
    while (start := data.find(marker, 0, data.index(b"\xff\xda"))) >= 0:
        data = data[:start] + data[start + 2 + int.from_bytes(data[start + 2:start + 4], "big"):]
    return data


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("colour, depth", [
    (0, 1), (0, 2), (0, 4), (0, 8), (0, 16), (2, 8), (2, 16), (3, 1), (3, 4), (3, 8), (4, 8),
    (4, 16), (6, 8), (6, 16)])
def test_every_kind_of_png_with_transparency(place, colour, depth, interlaced):
    random = np.random.default_rng(depth)
    samples = random.integers(0, 1 << depth, (11, 3, CHANNELS[colour]))
    bytes_ = samples >> 8 if depth == 16 else samples * 255 // ((1 << depth) - 1)
    extra, alpha = b"", bytes_[..., -1]
    if colour == 3:
        palette = random.integers(0, 256, (1 << depth, 4), np.uint8)
        extra = chunk(b"PLTE", palette[:, :3].tobytes()) + chunk(b"tRNS", palette[:, 3].tobytes())
        bytes_ = palette[samples[..., 0]]
        alpha = bytes_[..., 3]
    elif colour in (0, 2):
        if depth == 16:
            samples[1, 0], bytes_[1, 0] = samples[0, 0] ^ 1, bytes_[0, 0]  # the key's high bytes
        extra = chunk(b"tRNS", samples[0, 0].astype(">u2").tobytes())
        alpha = np.where((samples == samples[0, 0]).all(axis=2), 0, 255)
    luma = grey(bytes_[..., :3]) if bytes_.shape[2] >= 3 else bytes_[..., 0]
    data = png(samples, colour, depth, interlaced, chunk(b"gAMA", struct.pack(">I", 9999)) + extra)
    assert np.array_equal(place.decode(data), over(luma, alpha))
    assert np.array_equal(place.decode(data, "--background", "0"), over(luma, alpha, 0))
    assert np.array_equal(place.decode(data, "--background", "none"), luma)


def test_an_animated_png_or_mpo_gives_its_default_image(place):
    second = {"save_all": True, "append_images": [Image.fromarray(picture(2))]}
    assert np.array_equal(place.decode(pillow(picture(1), "PNG", **second)), picture(1))
    assert np.array_equal(place.decode(pillow(picture(1), "MPO", **second)),
                          opencv(pillow(picture(1))))


@pytest.mark.parametrize("orientation", range(10))
def test_orientations(place, orientation):
    def upright(pixels):
        turned = {2: pixels[:, ::-1], 3: pixels[::-1, ::-1], 4: pixels[::-1], 5: pixels.T,
                  6: np.rot90(pixels, -1), 7: pixels[::-1, ::-1].T, 8: np.rot90(pixels)}
        return turned.get(orientation, pixels)

    stored = picture(5, 131, 70)
    tagged = pillow(stored, exif=b"Exif\0\0" + exif(orientation))
    assert np.array_equal(place.decode(tagged), upright(opencv(pillow(stored))))
    for where in ("before", "after"):
        data = png(stored[..., None], 0, 8, **{where: chunk(b"eXIf", exif(orientation))})
        assert np.array_equal(place.decode(data), upright(stored))


@pytest.mark.parametrize("options", [
    "-baseline", "-progressive", "-arithmetic", "-arithmetic -progressive", "-grayscale",
    "-restart 1", "-sample 1x1", "-sample 2x1", "-sample 1x2", "-sample 4x1",
    "-sample 1x1,2x2,1x1"])
def test_jpeg_luma_is_exact(place, options):
    data = cjpeg(*options.split())
    assert np.array_equal(place.decode(data), opencv(data))
    assert "truncated" in place.refusal(data[:len(data) * 2 // 3])


def test_rgb_cmyk_and_ycck_jpegs(place):
    cmyk = pillow(picture(4, channels=4), mode="CMYK")
    transform = cmyk.index(b"Adobe") + 11
    for data in cjpeg("-rgb"), cmyk, cmyk[:transform] + b"\2" + cmyk[transform + 1:]:
        assert np.abs(place.decode(data).astype(int) - opencv(data)).max() <= 2


def test_blemishes_that_lose_no_pixels_pass(place):
    clean, restarts = cjpeg(), cjpeg("-restart", "1")
    for data in [without_segments(clean, b"\xff\xc4"), clean + b"trailer" * 99,
                 clean[:-2], clean[:-2] + bytes(5000) + clean[-2:],
                 clean.replace(b"\xff\xdb", bytes(range(99)) + b"\xff\xdb", 1),
                 restarts.replace(b"\xff\xd1", b"stray bytes here\xff\xd1"),
                 cjpeg("-progressive")[:-2]]:
        assert np.array_equal(place.decode(data), opencv(clean))


def test_missing_or_damaged_image_data_fails(place):
    clean, restarts, scans = cjpeg(), cjpeg("-restart", "1"), cjpeg("-progressive")
    middle = len(clean) // 2
    assert "truncated" in place.refusal(clean[:100])
    assert "truncated" in place.refusal(scans[:scans.rindex(b"\xff\xc4")])
    assert "premature end" in place.refusal(clean[:middle] + b"\xff\xd9")
    assert "Corrupt" in place.refusal(clean[:middle] + bytes(900) + clean[middle + 50:])
    assert "Corrupt" in place.refusal(restarts.replace(b"\xff\xd1", b"\xff\xd3"))
    whole = encode(picture())
    assert "truncated" in place.refusal(whole[:500])
    assert "PNG" in place.refusal(whole[:500] + b"\0\1" + whole[502:])
    assert "truncated" in place.refusal(encode(picture(), ".pgm")[:-1])


@pytest.mark.parametrize("name, data", [
    ("WebP", encode(picture(), ".webp")),
    ("GIF", pillow(picture(), "GIF")),
    ("HEIC", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"), ("PAM", b"P7\n# a\n"),
    ("12-bit", cjpeg().replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c")),
    ("empty", b""), ("not a PNG", b"<html>404</html>")], ids=lambda value: str(value)[:8])
def test_other_formats_are_named(place, name, data):
    assert name in place.refusal(data)


@pytest.mark.parametrize("header, maxval", [
    (b"P5 3 2 255 ", 255), (b"P5\r\n# from Windows\r\n3 2\r\n255\r\n", 255),
    (b"P6\n#a\n3#b\n\t2\n65535\n", 65535), (b"P5\n3 2\n1000\n", 1000), (b"P6\n3 2\n15\n", 15)])
def test_pnm_headers_and_depths(place, header, maxval):
    samples = np.random.default_rng(1).integers(0, maxval + 1, (2, 3, 3 if b"P6" in header else 1))
    samples[0, 0] = 10  # a line feed, if it were text
    scaled = samples >> 8 if maxval == 65535 else np.floor(samples * 255 / maxval + 0.5)
    decoded = place.decode(header + samples.astype(">u2" if maxval > 255 else "u1").tobytes())
    assert np.array_equal(decoded, grey(scaled) if b"P6" in header else scaled[..., 0])


@pytest.mark.parametrize("start, line_end", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
@pytest.mark.parametrize("kind, maxval", [(2, 255), (2, 9), (3, 1000), (3, 65535)])
def test_plain_text_pnm_as_editors_save_it(place, kind, maxval, start, line_end):
    samples = np.random.default_rng(1).integers(0, maxval + 1, (4, 5, 3 if kind == 3 else 1))
    rows = [b" \t".join(b"%d" % sample for sample in row.flat) for row in samples]
    data = start + line_end.join([b"P%d" % kind, b"5 4", b"%d" % maxval, b"# pixels", *rows])
    scaled = samples >> 8 if maxval == 65535 else np.floor(samples * 255 / maxval + 0.5)
    assert np.array_equal(place.decode(data), grey(scaled) if kind == 3 else scaled[..., 0])
    assert "truncated" in place.refusal(data[:-len(rows[-1])])
    assert "row 3" in place.refusal(data[:-len(rows[-1])] + b"1.5 " * 20)


def test_bitmaps(place):
    black = picture(1, 13, 9) > 128
    digits = [b"%d" % bit for bit in black.flat]
    for data in [b"P4\n13 9\n" + np.packbits(black, axis=1).tobytes(),
                 b"P1\n13 9\n" + b" ".join(digits), b"P1 13 9\n" + b"".join(digits) + b"\n"]:
        assert np.array_equal(place.decode(data), np.where(black, 0, 255))


@unsanitized
@pytest.mark.parametrize("width, height", [(32769, 1), (1, 65535), (20000, 20000)])
def test_sizes_past_the_limits_are_refused_from_the_header(place, width, height):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    jpeg = cjpeg("-progressive")
    frame = jpeg.index(b"\xff\xc2") + 5
    for data in [b"P5 %d %d 255 " % (width, height),
                 jpeg[:frame] + struct.pack(">HH", height, width) + jpeg[frame + 4:],
                 b"\x89PNG\r\n\x1a\n"
                 + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))]:
        assert f"{width}x{height} is past the limit" in place.refusal(data, preexec_fn=cap)


def test_too_many_scans(place):
    def with_scans(count):
        scans = "0: 0 0 0 0;\n0: 1 63 0 0;\n"
        data = cjpeg("-grayscale", "-scans", place.put("scans", scans))
        return data[:-2] + data[data.rindex(b"\xff\xda"):-2] * (count - 2) + data[-2:]

    place.decode(with_scans(500))
    assert "500 scans" in place.refusal(with_scans(501))


@pytest.mark.parametrize("options", ["--format png", "--format png --small", "--format pgm"])
def test_lossless_outputs_read_back(place, options):
    noise = np.random.default_rng(0).integers(0, 256, (700, 900), np.uint8)
    for pixels in noise, noise[:1, :1], np.zeros((9, 32768), np.uint8):
        place.put("in.pgm", encode(pixels, ".pgm"))
        place.run("run", *UNFILTERED, *options.split(), "in.pgm", "out")
        assert np.array_equal(np.asarray(Image.open(place / "out")), pixels)


def test_jpeg_output_has_its_quality_and_no_metadata(place):
    place.put("in.jpg", pillow(picture(), exif=b"Exif\0\0" + exif(3)))
    place.run("run", *UNFILTERED, "--quality", "70", "in.jpg", "out.JPEG")
    expected = encode(read(place / "in.jpg"), ".jpg", cv2.IMWRITE_JPEG_QUALITY, 70)
    assert np.array_equal(read(place / "out.JPEG"), opencv(expected))
    assert b"Exif" not in (place / "out.JPEG").read_bytes()


def png_by_opencv(path):
    """OpenCV ignores the tRNS key of a grey image, so that is applied here."""
    data, pixels = path.read_bytes(), cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    bytes_ = pixels >> 8 if pixels.dtype == np.uint16 else pixels
    if pixels.ndim == 3:
        luma = grey(bytes_[..., 2::-1])
        return over(luma, bytes_[..., 3]) if pixels.shape[2] == 4 else luma
    if b"tRNS" not in data:
        return bytes_
    key, depth = int.from_bytes(data[data.index(b"tRNS") + 4:][:2], "big"), data[24]
    return np.where(pixels == (key if depth == 16 else key * 255 // (2**depth - 1)), 128, bytes_)


@needs_corpus
def test_pngsuite(place):
    report = place.run("run", *UNFILTERED, CORPUS / "pngsuite", "out", code=1).report
    invalid = sorted(str(path) for path in (CORPUS / "pngsuite").rglob("x*.png"))
    assert sorted(failure["input"] for failure in report["failures"]) == invalid
    assert (report["frames"]["done"], len(invalid)) == (162, 14)
    for output in (place / "out").iterdir():
        expected = png_by_opencv(CORPUS / "pngsuite" / output.name)
        assert np.array_equal(read(output), expected), output


@needs_corpus
def test_public_jpegs(place):
    paths = [*CORPUS.rglob("*.jpg"), *CORPUS.rglob("*.mpo")]
    assert len(paths) > 25
    for path in paths:
        if path.name == "monkey12.jpg":
            assert "12-bit" in place.refusal(path.read_bytes())
            continue
        difference = place.decode(path.read_bytes(), "--page", "1").astype(int) - read(path)
        assert np.abs(difference).max() <= (2 if "pil_sample" in path.name else 0), path


@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
def test_a_jpeg_cut_short_and_filled_with_zeros_fails(place, ending):
    for data in cjpeg(), cjpeg("-optimize"), cjpeg("-progressive"):
        assert place.refusal(data[:len(data) * 3 // 5] + bytes(100000) + ending)
    assert np.array_equal(place.decode(cjpeg()[:-2] + bytes(100000) + ending), opencv(cjpeg()))


def test_damage_that_the_libraries_would_let_through(place):
    scans = cjpeg("-progressive")
    second = scans.index(b"\xff\xc4", scans.index(b"\xff\xda"))
    assert "truncated" in place.refusal(scans[:second] + b"\xff\xd9")
    start = png(picture()[..., None], 0, 8)[:33]
    rows = zlib.compress(bytes(68 * 41))
    assert "data check" in place.refusal(start + chunk(b"IDAT", rows[:-4])
                                         + chunk(b"IDAT", b"oops") + chunk(b"IEND", b""))
    key = chunk(b"tRNS", b"\0\1")[:-4] + b"oops"
    assert "tRNS" in place.refusal(png(picture()[..., None], 0, 8, before=key))
    assert "maxval" in place.refusal(b"P5 2 1 15 \x0f\x10")
    assert "CR LF" in place.refusal((b"P5\n9 1\n255\n" + b"\n" * 9).replace(b"\n", b"\r\n"))
