import json
import os
import subprocess

import cv2
import numpy as np
import pytest
from harness import UNFILTERED, opencv_edges, picture
from test_decoding import grey

SOURCE = "ffmpeg -v error -f lavfi -i testsrc2=size=322x182:rate=30000/1001 -frames:v 5".split()


def tool(line, data=None):
    return subprocess.run(line, input=data, stdout=subprocess.PIPE, check=True).stdout


def edges_of(raw, width, height, count, stride=None):
    frames = np.frombuffer(raw, np.uint8).reshape(count, -1)[:, :(stride or width) * height]
    return b"".join(opencv_edges(frame.reshape(height, -1)[:, :width]).tobytes()
                    for frame in frames)


@pytest.mark.parametrize("layout", ["yuv420p", "yuv411p", "yuv422p", "yuv444p", "yuva444p", "gray"])
def test_between_two_ffmpegs(place, layout):
    source = [*SOURCE, "-pix_fmt", layout, "-strict", "-1"]
    result = place.run("stream", data=tool([*source, "-f", "yuv4mpegpipe", "-"]))
    header = b"YUV4MPEG2 W322 H182 F30000:1001 Ip A1:1 Cmono XCOLORRANGE=FULL XEDGEPIPE=1\n"
    assert result.output.startswith(header)
    decoded = tool("ffmpeg -v error -i - -f rawvideo -".split(), result.output)
    assert decoded == edges_of(tool([*source, "-f", "rawvideo", "-"]), 322, 182, 5)


@pytest.mark.parametrize("norm, driver", [("l1", None), ("l2", None), ("l1", {})])
def test_canny_of_each_frames_luma(place, norm, driver):
    frames = [picture(number) for number in range(12)]
    video = b"".join(b"FRAME\n" + frame.tobytes() + bytes(2 * 34 * 21) for frame in frames)
    result = place.run("stream", "--canny", "50,150", "--edges", norm, driver=driver,
                       data=b"YUV4MPEG2 W67 H41 C420jpeg\n" + video)
    edges = [cv2.Canny(cv2.GaussianBlur(frame, (5, 5), 0), 50, 150, L2gradient=norm == "l2")
             for frame in frames]
    assert all(frame.any() for frame in edges)
    assert result.output == b"YUV4MPEG2 W67 H41 Cmono XCOLORRANGE=FULL XEDGEPIPE=1\n" + b"".join(
        b"FRAME\n" + frame.tobytes() for frame in edges)


@pytest.mark.parametrize("layout", ["I420", "NV12"])
def test_between_two_gstreamers(place, layout):
    source = ("gst-launch-1.0 -q videotestsrc num-buffers=4 pattern=ball ! "
              f"video/x-raw,format={layout},width=320,height=180 ! ")
    raw = tool((source + "fdsink").split())
    if layout == "NV12":
        edges = place.run("stream", "--size", "320x180", "--pixel-format", "nv12", data=raw).output
    else:
        y4m = place.run("stream", data=tool((source + "y4menc ! fdsink").split())).output
        edges = tool("ffmpeg -v error -i - -f rawvideo -".split(), y4m)
    sink = "gst-launch-1.0 -q fdsrc ! rawvideoparse format=gray8 width=320 height=180 ! fdsink"
    assert tool(sink.split(), edges) == edges_of(raw, 320, 180, 4)


@pytest.mark.parametrize("name, ffmpeg_name", [
    ("gray", "gray"), ("nv12", "nv12"), ("nv21", "nv21"), ("nv16", "yuv422p"),
    ("yuv420p", "yuv420p"), ("yuyv", "yuyv422"), ("uyvy", "uyvy422"), ("rgb24", "rgb24"),
    ("bgr24", "bgr24"), ("nv24", "nv24")])
def test_raw_formats_at_an_odd_size(place, name, ffmpeg_name):
    size = len(tool([*SOURCE, "-s", "33x17", "-pix_fmt", ffmpeg_name, "-f", "rawvideo", "-"])) // 5
    frames = np.random.default_rng(0).integers(0, 256, (3, size), np.uint8)
    if name in ("rgb24", "bgr24"):
        luma = grey(frames.reshape(3, -1, 3)[..., ::1 if name == "rgb24" else -1])
    elif name in ("yuyv", "uyvy"):
        luma = frames.reshape(3, 17, -1)[..., int(name == "uyvy")::2][..., :33]
    else:
        luma = frames[:, :33 * 17]
    result = place.run("stream", *UNFILTERED, "--size", "33x17", "--pixel-format", name,
                       data=frames.tobytes())
    assert result.output == luma.astype(np.uint8).tobytes()


@pytest.mark.parametrize("name, conversion", [("rgba", cv2.COLOR_RGBA2GRAY),
                                              ("bgra", cv2.COLOR_BGRA2GRAY)])
def test_alpha_and_padding_do_not_reach_the_grey(place, name, conversion):
    rows = np.random.default_rng(0).integers(0, 256, (3, 120, 140, 4), np.uint8)
    result = place.run("stream", *UNFILTERED, "--size", "133x117", "--pixel-format", name,
                       "--stride", 560, "--rows", 120, data=rows.tobytes())
    assert result.output == b"".join(cv2.cvtColor(frame[:117, :133], conversion).tobytes()
                                     for frame in rows)


@pytest.mark.parametrize("stride, frame_bytes, options", [
    (1984, 3237888, []), (2304, 4177920, ["--frame-bytes", "4177920"])])
def test_the_rockchip_decoders_padding_changes_nothing(place, stride, frame_bytes, options):
    raw = place.put("in", np.random.default_rng(0).bytes(2 * frame_bytes)).read_bytes()
    place.run("stream", "--size", "1920x1080", "--pixel-format", "nv12", "--stride", stride,
              "--rows", "1088", *options, "in", "out", driver={})
    assert (place / "out").read_bytes() == edges_of(raw, 1920, 1080, 2, stride)


@pytest.mark.parametrize("driver", [None, {"banner": 1}])
def test_each_frame_leaves_before_the_next_comes(place, driver):
    process = place.start("stream", driver=driver)
    header = b"YUV4MPEG2 W67 H41 F25:1 Cmono"
    os.write(process.stdin.fileno(), header + b" XYSCSS=whatever\n")
    assert process.stdout.readline() == header + b" XCOLORRANGE=FULL XEDGEPIPE=1\n"
    for number in range(20):
        os.write(process.stdin.fileno(), b"FRAME Xcamera=1\n" + picture(number).tobytes())
        expected = b"FRAME\n" + opencv_edges(picture(number)).tobytes()
        assert process.stdout.read(len(expected)) == expected
    assert process.finish().output == b"" and process.report["pool"]["buffers_created"] <= 3
    assert ("arm_release_ver" in process.messages) == bool(driver)


def test_a_banner_does_not_corrupt_a_report(place):
    result = place.run("stream", "--size", "2x2", "--report", "-", "-", "out", data=bytes(8),
                       driver={"banner": 1})
    assert json.loads(result.output)["frames"]["done"] == 2


def test_a_short_last_frame_comes_after_every_whole_one(place):
    result = place.run("stream", "--size", "4x4", "--pixel-format", "nv12", "--memory", "1",
                       data=bytes(24 * 50 + 17), code=1)
    assert len(result.output) == 16 * 50 and "frame 51 is cut short" in result.messages
    assert "17 of 24 bytes" in result.report["failures"][0]["reason"]
    assert "--stride" in result.messages


@pytest.mark.parametrize("options, driver", [
    ("--threads 16", None), ("--threads 16 --memory 1", None), ("--threads 6", {})])
def test_frames_keep_their_order_on_many_threads(place, options, driver):
    frames = np.random.default_rng(0).integers(0, 256, (60, 500 * 400 * 3 // 2), np.uint8)
    markers = [b"FRAME\n", b"FRAME Xtake=2".ljust(1023) + b"\n"] * 30
    video = b"".join(marker + frame.tobytes() for marker, frame in zip(markers, frames))
    place.put("in", b"YUV4MPEG2 W500 H400\n" + video + b"FRAME\n" + bytes(77))
    result = place.run("stream", *UNFILTERED, *options.split(), "in", driver=driver, code=1)
    expected = b"".join(b"FRAME\n" + frame[:500 * 400].tobytes() for frame in frames)
    assert result.output.partition(b"\n")[2] == expected
    assert "frame 61 is cut short: it has 77 of 300000 bytes" in result.messages


def test_nothing_after_a_bad_frame_leaves_though_it_was_read(place):
    place.put("in", b"YUV4MPEG2 W2 H1 Cmono\nFRAME\nabOOPS\n" + b"FRAME\ncd" * 20)
    result = place.run("stream", *UNFILTERED, "--threads", "16", "in", code=1)
    assert result.output.endswith(b"=1\nFRAME\nab") and "frame 2 does not" in result.messages


def test_a_file_on_standard_input_is_read_from_where_it_stands(place):
    with open(place.put("in", b"skip" + b"abcdefgh"), "rb", buffering=0) as file:
        file.seek(4)
        result = place.run("stream", *UNFILTERED, "--threads", "16", "--size", "2x1", stdin=file)
    assert result.output == b"abcdefgh"


def test_a_full_disk_or_lost_device_ends_the_reading_of_a_file(place):
    place.put("in", bytes(9999))
    line = ["stream", "--threads", "16", "--size", "1x1", "in"]
    assert "No space left" in place.run(*line, "/dev/full", code=1).messages
    result = place.run(*line, driver={"fail": "clEnqueueNDRangeKernel:13+"}, code=3)
    assert len(result.output) == 10


@pytest.mark.parametrize("data, cause", [
    (b"YUV4MPEG2 W4 H4 C420p17\n", "C420p17"), (b"YUV4MPEG2 W4 H4 X".ljust(1024), "1023 bytes"),
    (b"YUV4MPEG2 W1 H1 Cmono\n" + b"FRAME ".ljust(1024) + b"\nx", "FRAME line is longer"),
    (b"YUV4MPEG2 W0 H4\n", "width"), (b"YUV4MPEG2 W4\n", "height"), (b"", "empty"),
    (b"YUV4MPEG2 W30000 H30000\n", "limit"), (bytes(5000), "--size"), (b"YUV4MPEG2 W4", "header"),
    (b"YUV4MPEG2 W1 H1 Cmono\nFRAME\nxYUV4MPEG2 W2 H2\n", "FRAME"),
    (b"YUV4MPEG2 W2 H2\nFRAME\n", "0 of 6 bytes")], ids=lambda value: str(value)[:30])
def test_bad_y4m_names_its_cause(place, data, cause):
    assert cause in place.run("stream", data=data, code=1).messages


@pytest.mark.parametrize("options, cause", [
    ("--size 8x8 --stride 7", "stride"), ("--size 8x8 --pixel-format yuyv --stride 8", "16"),
    ("--size 8x8 --rows 7", "rows"), ("--size 8x8 --pixel-format nv12 --frame-bytes 64", "96"),
    ("--size 0x8", "size"), ("--size 30000x30000", "size"), ("--stride 64", "--size"),
    ("--size 8x8 --report -", "report"), ("--size 1x1 in in", "replace"),
    ("in out extra", "too many"), ("-o out in extra", "too many")])
def test_impossible_geometry_is_wrong_usage(place, options, cause):
    place.put("in", "frames")
    assert cause in place.run("stream", *options.split(), code=2).messages


def test_a_full_disk_or_lost_device_ends_a_live_stream(place):
    process = place.start("stream", "--size", "1x1", "-", "/dev/full")
    os.write(process.stdin.fileno(), bytes(99))
    assert process.wait(60) == 1 and "No space left" in process.messages

    process = place.start("stream", "--size", "1x1", driver={"fail": "clEnqueueNDRangeKernel:13+"})
    os.write(process.stdin.fileno(), bytes(99))
    assert process.wait(60) == 3 and len(process.stdout.read()) == 10


def test_standard_output_by_another_name_or_onto_the_input(place):
    source = place.put("in", bytes(4))
    assert place.run("stream", "--size", "2x2", "in", "/dev/fd/1").output == bytes(4)
    with open(source, "ab") as same:
        place.run("stream", "--size", "2x2", "in", stdout=same, code=2)
    place.run("stream", "--size", "2x2", "in", preexec_fn=lambda: os.close(1), code=1)
    assert source.read_bytes() == bytes(4)


def test_y4m_is_not_taken_for_raw_frames(place):
    data = b"YUV4MPEG2 W16 H1 Cmono\nFRAME\n" + bytes(16)
    result = place.run("stream", "--size", "16x1", data=data, code=1)
    assert result.output == b"" and "leave out --size" in result.messages
