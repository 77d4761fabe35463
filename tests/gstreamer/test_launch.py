"""The installed element in real pipelines, under gst-launch-1.0."""

import fcntl
import os
import re
import signal
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from boards import Board
from harness import BUILD, SOURCE, opencv_blur, opencv_edges, picture

FRAMES = [picture(number, 64, 48) for number in range(5)]
FILE = "gst-launch-1.0 filesrc location=in.raw ! rawvideoparse format=gray8 width=64 height=48"
ENDLESS = "exec gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12,width=64,height=48"


@pytest.fixture(autouse=True)
def frames_on_disk(place):
    place.put("in.raw", np.stack(FRAMES).tobytes())


def limited(edges):
    return (16 + (219 * edges.astype(int) + 127) // 255).astype(np.uint8)


def assert_frames(path, expected):
    assert path.read_bytes() == b"".join(expected(frame).tobytes() for frame in FRAMES)


@pytest.mark.parametrize("properties, expected", [
    ("", opencv_edges),
    ("blur=7 sigma=1.2 edges=l2 gain=2 threshold=90 border=replicate",
     lambda frame: opencv_edges(frame, 7, 1.2, "l2", 2, 90, "replicate")),
    ("canny-low=30 canny-high=90.5 edges=l2",
     lambda frame: cv2.Canny(opencv_blur(frame), 30, 90.5, L2gradient=True)),
    ("range=limited", lambda frame: limited(opencv_edges(frame))),
    ("color=true blur=9", lambda frame: opencv_blur(frame, 9))])
def test_the_pixels_are_opencvs(place, shell, properties, expected):
    shell(f"{FILE} ! edgepipe {properties} ! filesink location=out.raw").finish()
    assert_frames(place / "out.raw", expected)


@pytest.mark.parametrize("properties, branch, is_limited", [
    ("", "videoconvert ! vp8enc", True), ("range=full", "videoconvert ! vp8enc", False),
    ("", r"inner. bin.\( videoconvert name=inner ! theoraenc name=last \) last.", True),
    ("", "videoconvert ! jpegenc", False), ("", "videoconvert ! pngenc", False)])
def test_an_encoder_on_any_branch_makes_the_range_limited(place, shell, properties, branch,
                                                          is_limited):
    shell(f"{FILE} ! edgepipe {properties} ! video/x-raw,format=GRAY8 ! tee name=both ! queue !"
          f" filesink location=out.raw both. ! queue ! {branch} ! fakesink").finish()
    assert_frames(place / "out.raw",
                  lambda frame: limited(opencv_edges(frame)) if is_limited else opencv_edges(frame))


@pytest.mark.parametrize("between", ["", "videoconvert !", "queue ! videoconvert ! videoscale !"])
def test_faint_edges_outlast_vp8(place, shell, between):
    """VP8's stream has no range, so a player takes 16 for black. These edges are 8 and 16."""
    ramp = np.tile(np.r_[0:32, 32:96:2].astype(np.uint8), (48, 1))
    place.put("in.raw", np.stack([ramp] * 3).tobytes())
    shell(f"{FILE} ! edgepipe ! {between} vp8enc min-quantizer=0 max-quantizer=0 ! vp8dec !"
          " capssetter caps=video/x-raw,colorimetry=bt601 ! videoconvert ! video/x-raw,format=RGB !"
          " filesink location=out.raw").finish()
    shown = np.fromfile(place / "out.raw", np.uint8).reshape(3, 48, 64, 3)[..., 1]
    assert np.abs(shown.astype(int) - opencv_edges(ramp)).max() <= 3


def test_the_heap_serves_the_branches_of_a_tee(place, shell):
    place.put("dev/dma_heap/system", "")
    (place / "sys").mkdir()
    sink = "filesink async=false buffer-mode=unbuffered"
    result = shell(f"{FILE} ! edgepipe ! tee name=both ! videoconvert ! video/x-raw,format=GRAY8 !"
                   f" {sink} location=a.raw both. ! {sink} location=b.raw",
                   LD_PRELOAD=str(BUILD / "libfake_dmabuf.so"), GST_DEBUG="edgepipe:4").finish()
    assert 0 < int(re.search(r"imported-buffers=\(guint64\)(\d+)", result.messages)[1]) <= 2
    assert_frames(place / "a.raw", opencv_edges)
    assert_frames(place / "b.raw", opencv_edges)


def test_videocrop_leaves_the_cropping_to_the_element(place, shell):
    result = shell(f"{FILE} ! videocrop left=5 right=3 top=7 ! edgepipe !"
                   " filesink location=out.raw", GST_DEBUG="videocrop:4").finish()
    assert "in-place" in result.messages
    assert_frames(place / "out.raw", lambda frame: opencv_edges(frame[7:, 5:-3].copy()))


def test_two_branches_share_a_gpu_and_its_lock(place, shell):
    element = "queue ! edgepipe device=gpu lock-file=gpu.lock lock-timeout=0"
    shell(f"{FILE} ! tee name=both ! {element} ! filesink location=a.raw"
          f" both. ! {element} threshold=50 ! filesink location=b.raw",
          EDGEPIPE_OPENCL_LIBRARY=str(BUILD / "libtest_driver.so")).finish()
    assert_frames(place / "a.raw", opencv_edges)
    assert_frames(place / "b.raw", lambda frame: opencv_edges(frame, threshold=50))


@pytest.mark.parametrize("properties, words", [
    ("canny-low=50", "Canny needs two thresholds"), ("blur=4", "blur cannot be .* odd"),
    ("color=true edges=x", "color only blurs"), ("device=npu", 'device cannot be "npu"'),
    ("device=opencl:x", "device cannot be"), ("device=gpu", "OpenCL"),
    ("sigma=25", 'sigma cannot be "25"'), ("threshold=256", "threshold cannot be"),
    ("range=limited color=true", "range cannot be limited"),
    ("min-freq=600 max-freq=500", "above the maximum")])
def test_wrong_properties_are_an_error(shell, properties, words):
    result = shell(f"exec {FILE} ! edgepipe {properties} ! fakesink")
    result.wait_for("ERROR: from element")
    # gst-launch-1.0 1.22 waits for ever if any element fails before its main loop has started.
    try:
        result.wait(5)
    except subprocess.TimeoutExpired:
        result.send_signal(signal.SIGINT)
    assert result.finish(None).returncode > 0
    assert re.search(f"ERROR: from element .*edgepipe0: .*{words}", result.messages)


def test_a_wrong_property_is_named_though_color_decides_the_caps(shell):
    result = shell("exec gst-launch-1.0 videotestsrc ! video/x-raw,format=RGB !"
                   " edgepipe sigma=25 color=true ! fakesink")
    result.wait_for("sigma cannot be")


def test_ctrl_c_while_the_preroll_waits_for_the_lock(place, shell):
    with open(place / "gpu.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = shell(f"{ENDLESS} ! edgepipe lock-file=gpu.lock lock-timeout=9999 ! fakesink")
        process.wait_for("waiting for the GPU lock")
        process.send_signal(signal.SIGINT)
        assert "Freeing pipeline" in process.finish(None).messages


def test_ctrl_c_during_a_cool_down_restores_the_clocks(place, shell):
    board = Board(place)
    process = shell(f"{ENDLESS} ! edgepipe lock-file=gpu.lock governor=performance min-freq=400"
                    " max-freq=700 max-temp=70 cool-timeout=9999 ! fakesink sync=true")
    process.wait_for("Setting pipeline to PLAYING")
    assert board.clocks() == ("performance", 400, 700)
    board.heat("gpu-thermal", 75)
    process.wait_for("too hot")
    process.send_signal(signal.SIGINT)
    process.finish()
    assert board.clocks() == board.untouched()


def test_the_properties_are_the_commands_options_and_in_the_manual(shell):
    inspection = shell("gst-inspect-1.0 edgepipe").finish().messages
    assert re.search(r"Filename +(.*)", inspection)[1] == str(
        Path(os.environ["GST_PLUGIN_PATH"]) / "libgstedgepipe.so")
    properties = set(re.findall(r"^  ([a-z-]+) *: ", inspection, re.M)) - {"name", "parent"}
    usage = shell("edgepipe stream --help").finish().messages.partition("Raw frames")[0]
    options = set(re.findall(r"^ +--([a-z-]+)", usage, re.M)) - {"canny", "colour"}
    assert properties == options | {"canny-low", "canny-high", "score", "stats", "qos"}
    manual = (SOURCE / "docs/gstreamer.md").read_text()
    assert [name for name in properties if not re.search(f"`{name}[`=]", manual)] == []
