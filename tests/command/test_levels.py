"""Samples of more than 8 bits: the window, and a failure where their meaning is in doubt."""

import numpy as np
import pytest
from harness import UNFILTERED, encode, picture
from test_decoding import grey, over, png

RANDOM = np.random.default_rng(0)
THERMAL = (7000 + picture().astype(int) * 5 + RANDOM.integers(0, 5, (41, 67))).astype("<u2")
CAMERA = RANDOM.integers(0, 1 << 14, (41, 67)).astype("<u2")
FULL = RANDOM.integers(0, 1 << 16, (41, 67)).astype("<u2")
RAW = ["stream", *UNFILTERED, "--size", "67x41", "--pixel-format", "gray16le"]


def windowed(samples, low, high):
    return np.clip(np.floor(255 * (samples.astype(float) - low) / (high - low) + 0.5), 0,
                   255).astype("u1")


def automatic(samples):
    ranked = np.sort(samples, axis=None).astype(float)
    low, high = ranked[ranked.size // 1000], ranked[-1 - ranked.size // 1000]
    return windowed(samples, *((low, high) if low < high else ranked[[0, -1]]))


@pytest.mark.parametrize("extension", [".png", ".pgm", ".tif"])
def test_a_window(place, extension):
    samples = np.arange(1 << 16, dtype=np.uint16).reshape(256, 256)
    data = encode(samples, extension)
    for low, high in (1000, 1510), (-100, 70000), (0.5, 1):
        assert np.array_equal(place.decode(data, f"--window={low},{high}"),
                              windowed(samples, low, high))
    for depth in 9, 12, 16:
        assert np.array_equal(place.decode(data, "--depth", depth),
                              windowed(samples, 0, 2**depth - 1))


@pytest.mark.parametrize("extension", [".png", ".pgm", ".tif"])
def test_the_automatic_window_leaves_out_hot_pixels(place, extension):
    samples, dot = THERMAL.copy(), np.full_like(THERMAL, 300)
    samples[0, :4], dot[5, 5] = [0, 1, 65535, 65534], 310
    for pixels in samples, dot:
        result = place.decode(encode(pixels, extension), "--window", "auto")
        assert np.array_equal(result, automatic(pixels)) and result.max() == 255


def test_the_window_is_of_all_colours_and_not_of_alpha_or_8_bits(place):
    rgb = np.dstack([THERMAL, THERMAL + 500, THERMAL // 2])
    data = png(np.dstack([rgb, FULL]), 6, 16, interlaced=True)
    assert np.array_equal(place.decode(data, "--window", "auto"),
                          over(grey(automatic(rgb)), FULL >> 8))
    assert np.array_equal(place.decode(encode(picture()), "--window", "9,99"), picture())


def with_bright(count):
    """10,000 samples of a camera, of which `count` are far above the rest."""
    samples = RANDOM.integers(0, 1 << 14, 10000)
    samples[:count] = 60001
    return samples.reshape(100, 100).astype("<u2")


def spanning(width):
    return np.array([[30001, 30001 + width]], "<u2")


@pytest.mark.parametrize("samples", [THERMAL, THERMAL + 30000, CAMERA, CAMERA >> 4, CAMERA & 1,
                                     with_bright(100), spanning(4095)])
def test_samples_in_doubt_fail_with_their_range(place, samples):
    reason = place.refusal(encode(samples), "deep.png")
    assert f"{samples.min()} to {samples.max()}" in reason
    assert "--window" in reason and "--depth" in reason


@pytest.mark.parametrize("samples", [FULL, with_bright(101), spanning(4096), THERMAL * 0 + 77,
                                     CAMERA & 0xff00, (CAMERA >> 8) * 257])
def test_other_samples_give_their_high_byte(place, samples):
    assert np.array_equal(place.decode(encode(samples)), samples >> 8)


def test_a_declared_depth_is_never_in_doubt(place):
    dark = CAMERA >> 8
    data = b"P5 67 41 1023\n" + dark.astype(">u2").tobytes()
    assert np.array_equal(place.decode(data), windowed(dark, 0, 1023))
    assert np.array_equal(place.decode(data, "--window", "auto"), automatic(dark))
    video = b"YUV4MPEG2 W67 H41 Cmono16\nFRAME\n" + CAMERA.tobytes()
    assert place.run("stream", *UNFILTERED, data=video).output.endswith(dark.astype("u1").tobytes())
    assert place.run(*RAW[:-1], "p010", data=CAMERA.tobytes() + bytes(68 * 2 * 21)).output == (
        dark.astype("u1").tobytes())


def test_raw_video_is_judged_by_its_first_frame_that_is_not_flat(place):
    flat = np.full_like(THERMAL, 600)
    result = place.run(*RAW, data=np.stack([flat, THERMAL, FULL]).tobytes(), code=1)
    assert result.output == bytes([2]) * flat.size and "--window" in result.messages
    frames = np.stack([flat, FULL, THERMAL])
    assert place.run(*RAW, data=frames.tobytes()).output == (frames >> 8).astype("u1").tobytes()


def test_each_frame_gets_its_own_automatic_window(place):
    frames = np.stack([THERMAL, FULL, CAMERA])
    assert place.run(*RAW, "--window", "auto", data=frames.tobytes()).output == b"".join(
        automatic(frame).tobytes() for frame in frames)
    assert place.run(*RAW, "--window", "7000,8000", data=frames.tobytes()).output == windowed(
        frames, 7000, 8000).tobytes()


@pytest.mark.parametrize("window", ["auto", "100,500"])
def test_a_window_does_not_tint_a_video(place, window):
    luma = CAMERA >> 4
    video = b"YUV4MPEG2 W67 H41 C444p10\nFRAME\n" + luma.tobytes() + b"\0\2" * 2 * luma.size
    expected = automatic(luma) if window == "auto" else windowed(luma, 100, 500)
    assert place.run("stream", "--color", "--blur", "1", "--window", window,
                     data=video).output.endswith(expected.tobytes() + b"\x80" * 2 * luma.size)


def test_another_window_outdates_an_output(place):
    place.put("in/a.png", encode(FULL))
    for options, is_redone in [("", True), ("--depth 12", True), ("--window 0,4095", False),
                               ("--window 1,4095", True), ("--window auto", True)]:
        report = place.run("run", "--resume", *options.split(), "in", "out").report
        assert report["frames"]["done"] == is_redone, options


@pytest.mark.parametrize("options", ["--window 5,5", "--window 9,1", "--window 9", "--window nan,1",
                                     "--window auto --depth 12", "--depth 8"])
def test_a_window_that_makes_no_sense(place, options):
    assert options.split()[0] in place.run("stream", *options.split(), code=2).messages
