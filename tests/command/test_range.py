"""--range limited, in the command."""

import re
import subprocess

import cv2
import numpy as np
import pytest
from harness import SOURCE, opencv_blur, opencv_edges, picture

FRAME = picture(1)
HEADER = b"YUV4MPEG2 W67 H41 F25:1 Cmono"


def limited(edges):
    return (16 + (219 * edges.astype(int) + 127) // 255).astype(np.uint8)


@pytest.mark.parametrize("driver", [None, {}])
@pytest.mark.parametrize("options, edges", [
    ("", opencv_edges(FRAME)), ("--canny 50,150", cv2.Canny(opencv_blur(FRAME), 50, 150))],
    ids=["sobel", "canny"])
def test_a_video_is_limited_and_says_so(place, options, edges, driver):
    result = place.run("stream", "--range", "limited", *options.split(), driver=driver,
                       data=HEADER + b"\nFRAME\n" + FRAME.tobytes())
    assert result.output == (HEADER + b" XCOLORRANGE=LIMITED XEDGEPIPE=1\nFRAME\n"
                             + limited(edges).tobytes())


def test_ffmpeg_gets_the_edges_back(place):
    video = place.run("stream", "--range", "limited", data=HEADER + b"\nFRAME\n" + FRAME.tobytes())
    keep = re.search(r"`(-vf scale\S+)`", (SOURCE / "docs/video.md").read_text())[1]
    luma = subprocess.run(f"ffmpeg -v error -i - {keep} -f rawvideo -".split(), check=True,
                          input=video.output, capture_output=True).stdout[:FRAME.size]
    assert luma == limited(opencv_edges(FRAME)).tobytes()


def test_only_limited_range_is_in_the_note(place):
    place.put("in.pgm", cv2.imencode(".pgm", FRAME)[1].tobytes())
    for name in "full", "limited":
        place.run("run", "--range", name, "in.pgm", f"{name}.pgm")
    assert b"range" not in (place / "full.pgm").read_bytes()
    assert b" range=limited " in (place / "limited.pgm").read_bytes()


@pytest.mark.parametrize("blur", ["--color", "--edges=none"])
def test_a_blur_alone_takes_only_the_default(place, blur):
    place.run("stream", blur, "--range", "full", data=HEADER + b"\n")
    result = place.run("stream", blur, "--range", "limited", data=HEADER + b"\n", code=2)
    assert "--range cannot be limited" in result.messages
