"""Deep samples, ranges and the names that other programs use."""

import os
import re
import time

import cv2
import harness
import numpy as np
import pytest
from harness import UNFILTERED, picture
from test_stream import SOURCE, tool


def samples_of(shape, bits):
    return np.random.default_rng(bits).integers(0, 1 << bits, shape).astype("<u2")


@pytest.mark.parametrize("layout, bits, chroma", [
    ("420p9", 9, 2 * 17 * 9), ("420p10", 10, 2 * 17 * 9), ("422p12", 12, 2 * 17 * 17),
    ("444p14", 14, 2 * 33 * 17), ("mono16", 16, 0)])
def test_deep_y4m(place, layout, bits, chroma):
    frames = samples_of((3, 33 * 17 + chroma), bits)
    video = f"YUV4MPEG2 W33 H17 C{layout}\n".encode() + b"".join(
        b"FRAME\n" + frame.tobytes() for frame in frames)
    for options, count, name in [([], 33 * 17, "mono"), (["--color"], None, layout.split("p")[0])]:
        header, _, body = place.run("stream", *UNFILTERED, *options, data=video).output.partition(
            b"\n")
        assert f" C{name.removesuffix('16')} ".encode() in header
        assert body == b"".join(b"FRAME\n" + (frame[:count] >> bits - 8).astype("u1").tobytes()
                                for frame in frames)


@pytest.mark.parametrize("width, stride", [(36, None), (33, None), (33, 80)])
@pytest.mark.parametrize("name, bits", [("gray16le", 16), ("p010", 16), ("nv15", 10)])
def test_deep_raw_frames(place, name, bits, width, stride):
    columns = -(-width // 4) * 4 if name == "nv15" else width
    samples = samples_of((2, 6, columns), bits)
    digits = np.unpackbits(samples[..., None].view("u1"), axis=-1, bitorder="little")[..., :bits]
    rows = np.packbits(digits.reshape(2, 6, -1), axis=-1, bitorder="little")
    row_bytes = stride or rows.shape[2]
    chroma = {"gray16le": 0, "p010": 3 * (row_bytes + -row_bytes % 4), "nv15": 3 * row_bytes}[name]
    video = b"".join(b"".join(row.tobytes().ljust(row_bytes) for row in frame) + bytes(chroma)
                     for frame in rows)
    line = ["stream", *UNFILTERED, "--size", f"{width}x6", "--pixel-format", name,
            *["--stride", stride] * bool(stride)]
    luma = samples[..., :width]
    assert place.run(*line, data=video).output == (luma >> bits - 8).astype("u1").tobytes()
    assert place.run(*line, "--depth", 10, data=video).output == np.minimum(
        255, np.rint(luma * 255.0 / 1023)).astype("u1").tobytes()


@pytest.mark.parametrize("name", ["P010_10LE", "NV12_10LE40", "GRAY16_LE"])
def test_gstreamers_deep_frames(place, name):
    def frames(caps):
        return tool(f"gst-launch-1.0 -q videotestsrc num-buffers=2 pattern=gradient ! video/x-raw,"
                    f"format={caps},width=64,height=48 ! fdsink".split())

    output = place.run("stream", *UNFILTERED, "--size", "64x48", "--pixel-format", name,
                       data=frames(name)).output
    expected = np.frombuffer(frames("GRAY8" if "GRAY" in name else "NV12"), "u1").reshape(2, -1)
    assert output == expected[:, :64 * 48].tobytes()


@pytest.mark.parametrize("names", [
    "gray GRAY8 GREY", "yuv420p I420 YU12 yuvj420p", "yuyv yuyv422 YUY2", "uyvy UYVY422",
    "rgb24 RGB RGB3", "bgr24 BGR BGR3", "rgba RGBx AB24 rgb0", "bgra BGRx AR24 XR24",
    "gray16le GRAY16_LE Y16", "p010 p010le"])
def test_other_programs_names(place, names):
    video = picture(1, 96, 8).tobytes()
    assert len({place.run("stream", "--size", "8x4", "--pixel-format", name, data=video).output
                for name in names.split()}) == 1


@pytest.mark.parametrize("tag", [b"", b" XCOLORRANGE=LIMITED"])
def test_a_blur_keeps_limited_range_through_ffmpeg(place, tag):
    luma = bytes([16] * 32 + [235] * 32)
    video = b"YUV4MPEG2 W8 H8 F25:1 C420jpeg" + tag + b"\nFRAME\n" + luma + b"\x80" * 32
    output = place.run("stream", *UNFILTERED, data=video).output
    keep = re.search(r"`(-vf scale\S+)`", (harness.SOURCE / "docs/video.md").read_text())[1]
    assert b" XCOLORRANGE=LIMITED " in output
    assert tool(f"ffmpeg -v error -i - {keep} -f rawvideo -".split(), output)[:64] == luma


@pytest.mark.parametrize("tags, options, expected", [
    ("C420 XCOLORRANGE=LIMITED", "", ["FULL"]), ("C420", "--edges none --threshold 9", ["FULL"]),
    ("C420 XCOLORRANGE=FULL", "--edges none", ["FULL"]), ("Cmono", "--edges none", []),
    ("C420", "--color", [])])
def test_the_outputs_range(place, tags, options, expected):
    output = place.run("stream", *options.split(), data=f"YUV4MPEG2 W2 H2 {tags}\n".encode()).output
    assert re.findall(r"XCOLORRANGE=(\w+)", output.decode()) == expected


def test_faint_edges_survive_encoding(place):
    y4m = place.run("stream", data=tool([*SOURCE, *"-pix_fmt yuv420p -f yuv4mpegpipe -".split()]))
    raw = tool("ffmpeg -v error -i - -f rawvideo -".split(), y4m.output)
    limited = tool("ffmpeg -v error -i - -pix_fmt yuv420p -f rawvideo -".split(), y4m.output)
    edges, luma = (np.frombuffer(data, "u1")[:322 * 182] for data in (raw, limited))
    assert ((edges > 2) & (edges < 16)).any()
    assert cv2.absdiff(luma, np.rint(16 + edges * (219 / 255)).astype("u1")).max() <= 1


def test_a_terminal_shows_frames_and_rate_live(place):
    screen, terminal = os.openpty()
    process = place.hold(stderr=terminal, env={"TERM": "xterm"})
    time.sleep(0.6)
    os.write(process.stdin.fileno(), b"\0")
    assert re.search(rb"\d frames +[\d.]+/s", os.read(screen, 999))
    process.finish()
