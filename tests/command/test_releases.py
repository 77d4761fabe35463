"""Files that each release wrote, under the names it gave them, keep serving."""

import shutil
from pathlib import Path

import pytest
from boards import Board
from harness import SOURCE, tree

FORMATS = SOURCE / "tests/formats"
DRIVER = {"device": "OpenCL 3.0 v1.g13p0-01eac0"}
each_release = pytest.mark.parametrize("release", ["0.2", "0.3"])


def fill_cache(place, release, pattern):
    """Gives the names of the files."""
    place.put_pictures(1)
    for path in FORMATS.glob(f"release-{release}/{pattern}"):
        place.put(f"cache/{path.name}", path.read_bytes()).chmod(0o644)
    return list(tree(place / "cache"))


@each_release
def test_a_video_is_known_as_edgepipes_own(place, release):
    shutil.copy(FORMATS / f"release-{release}/video.y4m", place.root)
    place.run("stream", "-", "video.y4m", data=b"YUV4MPEG2 W2 H1 Cmono\nFRAME\nab")
    assert (place / "video.y4m").read_bytes().startswith(b"YUV4MPEG2 W2 H1 ")


@pytest.mark.parametrize("release, options, width", [
    ("0.2", "--gain 2", 48), ("0.2", "--canny 10,20", 8),
    ("0.3", "--gain 2", 8), ("0.3", "--canny 10,20", 32)])
def test_a_tuning_is_used(place, release, options, width):
    fill_cache(place, release, "*.tuning")
    result = place.run("run", "--cache-dir", "cache", *options.split(), "in", "out", driver=DRIVER)
    assert result.report["kernels"]["tuned"] and result.counters.last_group_width == width


@each_release
def test_a_kernel_binary_is_recognised_and_rebuilt(place, release):
    """The file is cut off just after its header, as its payload would serve only one machine."""
    (name,) = fill_cache(place, release, "*.bin")
    kernels = place.run("run", "--cache-dir", "cache", "in", "out", driver=DRIVER).report["kernels"]
    assert kernels["origin"] == "source" and name in kernels["reason"]
    assert "length" in kernels["reason"] or "source" in kernels["reason"]
    place.check_outputs(1)


@pytest.mark.parametrize("options, milliseconds", [("--gain 2", 1.89), ("--canny 10,20", 0.62)])
def test_timings_choose_the_device(place, options, milliseconds):
    fill_cache(place, "0.3", "*.timings")
    device = place.hold("--cache-dir", "cache", *options.split(), device="auto",
                        driver=DRIVER).finish().report["device"]
    assert device["backend"] == "cpu" and f"{milliseconds} ms on the GPU" in device["reason"]


@pytest.mark.parametrize("name, options", [
    ("overlay.png", "--canny 5,15 --dilate 3 --overlay ff8000"),
    ("window.jpg", "--window 100,4000 --threshold 40 --quality 80"),
    ("crop.pgm", "--crop 2x2+1+0 --resize 1 --edges l2"),
    ("color.ppm", "--color --sigma 2")])
def test_an_output_is_kept_by_resume(place, name, options):
    place.put("in.pgm", b"P5 3 2 255 edges!")
    shutil.copy(FORMATS / "release-0.3" / name, place.root)
    result = place.run("run", "--resume", *options.split(), "in.pgm", name)
    assert result.report["frames"]["skipped"] == 1


def test_a_report_can_be_compared(place):
    comparison = place.run("bench", "--size", "200x100", "--frames", "12", "--compare",
                           FORMATS / "release-0.3/bench.json").report["bench"]["comparison"]
    assert {"host", "process"} <= set(comparison["rows"])


def test_saved_clocks_are_restored(place):
    """The file's boot is a placeholder, since only a record from this boot is replayed."""
    board = Board(place)
    for name, value in ("governor", "performance"), ("max_freq", 600000000):
        board.file(name).write_text(f"{value}\n")
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    record = (FORMATS / "release-0.3/clocks").read_text()
    place.put("state/clocks", record.replace("00000000-1111-2222-3333-444444444444", boot))
    (place / "state/clocks").chmod(0o644)
    place.hold("--lock-file", "gpu.lock").finish()
    assert board.clocks() == board.untouched() and not tree(place / "state")
