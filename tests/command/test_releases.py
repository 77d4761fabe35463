"""Files that release 0.2 wrote, under the names it gave them, keep serving."""

import shutil

import pytest
from harness import SOURCE

FILES = SOURCE / "tests/formats/release-0.2"
DRIVER = {"device": "OpenCL 3.0 v1.g13p0-01eac0"}


def test_a_video_is_known_as_edgepipes_own(place):
    shutil.copy(FILES / "video.y4m", place.root)
    place.run("stream", "-", "video.y4m", data=b"YUV4MPEG2 W2 H2\n")
    assert b"FRAME" not in (place / "video.y4m").read_bytes()


@pytest.mark.parametrize("options, width", [("--gain 2", 48), ("--canny 10,20", 8)])
def test_a_tuning_is_used(place, options, width):
    place.put_pictures(1)
    for path in FILES.glob("*.tuning"):
        place.put(f"cache/{path.name}", path.read_bytes()).chmod(0o644)
    result = place.run("run", "--cache-dir", "cache", *options.split(), "in", "out", driver=DRIVER)
    assert result.report["kernels"]["tuned"] and result.counters.last_group_width == width


def test_a_kernel_binary_is_recognised_and_rebuilt(place):
    """The file is cut off just after its header, as its payload would serve only one machine."""
    place.put_pictures(1)
    (path,) = FILES.glob("*.bin")
    place.put(f"cache/{path.name}", path.read_bytes()).chmod(0o644)
    kernels = place.run("run", "--cache-dir", "cache", "in", "out", driver=DRIVER).report["kernels"]
    assert kernels["origin"] == "source" and path.name in kernels["reason"]
    assert "length" in kernels["reason"] or "source" in kernels["reason"]
    place.check_outputs(1)
