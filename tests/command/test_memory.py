import os
import re
import resource
import struct
import sys

import cv2
import numpy as np
import pytest
from harness import UNFILTERED, encode, opencv_edges, picture, read, tree, unsanitized
from test_decoding import exif, pillow

# A child's peak starts at its parent's size, so the command gets a small parent.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("peak KiB:", usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run_within(place, budget, *arguments):
    result = place.run(*arguments, "--memory", budget, prefix=[sys.executable, "-Sc", MEASURE])
    assert int(re.search(r"peak KiB: (\d+)", result.messages)[1]) <= (budget + 32) << 10
    return result


def limit(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


def threads_in(result):
    return int(re.search(r"(\d+) thread", result.report["device"]["name"])[1])


def link_copies(place, data, count, extension):
    first = place.put(f"in/0.{extension}", data)
    for number in range(1, count):
        os.link(first, place / f"in/{number}.{extension}")


def with_app1(jpeg, *blocks):
    markers = (b"\xff\xe1" + struct.pack(">H", len(block) + 2) + block for block in blocks)
    return jpeg[:2] + b"".join(markers) + jpeg[2:]


@pytest.fixture(scope="module")
def photographs():
    scene = cv2.resize(picture(0, 320, 240, 3), (3200, 2400))
    return [encode(scene[:300 + number * 29 % 48 * 44, :400 + number * 29 % 48 * 59], ".jpg",
                   cv2.IMWRITE_JPEG_QUALITY, 30, cv2.IMWRITE_JPEG_PROGRESSIVE, number % 2)
            for number in range(48)]


@pytest.mark.parametrize("driver", [None, {}])
def test_a_tight_budget_slows_down_and_an_image_too_large_fails_alone(place, driver):
    for number in range(12):
        place.put(f"in/{number}.png", encode(picture(number, 640 - number % 3 * 200, 700)))
    place.put("in/large.png", encode(picture(0, 1024, 1024)))
    report = place.run("run", "--memory", "1", "--threads", "4", "in", "out", driver=driver,
                       code=1).report
    place.check_outputs(12)
    assert 0 < report["pool"]["peak_bytes"] <= 1 << 20
    (failure,) = report["failures"]
    assert "needs 2.1 MiB" in failure["reason"] and "budget is 1.0 MiB" in failure["reason"]


def test_the_budget_covers_a_decoders_scratch(place):
    pixels = picture(0, 512, 512, 3)
    place.put("in/baseline.jpg", encode(pixels, ".jpg"))
    place.put("in/progressive.jpg", encode(pixels, ".jpg", cv2.IMWRITE_JPEG_PROGRESSIVE, 1))
    report = place.run("run", "--memory", "1", "in", "out", code=1).report
    assert [failure["input"] for failure in report["failures"]] == ["in/progressive.jpg"]


def test_a_png_takes_memory_for_speed_only_if_there_is_room(place):
    def peak(budget):
        result = place.run("run", "--threads", "1", "--memory", budget, "in.png", f"{budget}.png")
        return result.report["pool"]["peak_bytes"]

    pixels = picture(0, 1024, 1024, 3)
    place.put("in.png", encode(pixels))
    assert peak(64) > 2 * 1024 * 1024 + pixels.size > peak(5)
    assert (place / "64.png").read_bytes() == (place / "5.png").read_bytes()


def test_a_png_whose_frame_nearly_fills_the_budget_is_still_read(place):
    pixels = cv2.resize(picture(0, 64, 64), (1024, 1024), interpolation=cv2.INTER_LINEAR)
    place.put("in.png", encode(pixels))
    report = place.run("run", "--threads", "1", "--memory", "7", "--canny", "50,150", "--overlay",
                       "ff0000", "in.png", "out.png").report
    assert 6 << 20 < report["pool"]["peak_bytes"] <= 7 << 20


@unsanitized
def test_pngs_and_then_an_image_that_fills_the_budget_stay_within_it(place):
    link_copies(place, encode(picture(0, 2000, 1500, 3)), 8, "png")
    with open(place.put("in/last.pgm", b"P5 8192 8000 255\n"), "ab") as file:
        file.truncate(file.tell() + 8192 * 8000)
    result = run_within(place, 128, "run", "--threads", "4", "in", "out")
    assert result.report["frames"]["done"] == 9


@unsanitized
def test_a_png_leaves_its_address_space_to_the_next_image(place):
    place.put("in/first.png", encode(np.zeros((3300, 3300, 3), np.uint8)))
    with open(place.put("in/last.pgm", b"P5 8192 10000 255\n"), "ab") as file:
        file.truncate(file.tell() + 8192 * 10000)
    result = place.run("run", "--threads", "1", "in", "out", **limit(resource.RLIMIT_AS, 200 << 20))
    assert result.report["frames"]["done"] == 2


def test_the_default_budget_is_the_least_room_less_the_reserve(place):
    def budget(**settings):
        return place.hold(**settings).finish().report["pool"]["budget_bytes"]

    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 256 << 20 < budget() < total - (50 << 20)
    assert budget(driver={}) == 256 << 20


@unsanitized
@pytest.mark.parametrize("threads, kind", [(4, "png"), (16, "jpeg"), (1024, "pgm")])
def test_mixed_photographs_stay_within_the_budget(place, photographs, threads, kind):
    for number, data in enumerate(photographs):
        place.put(f"in/{number:02}.jpg", data)
    result = run_within(place, 64, "run", "--threads", threads, "--format", kind, "in", "out")
    assert result.report["frames"]["done"] == 48


@unsanitized
@pytest.mark.parametrize("options", [[], ["--small"]])
@pytest.mark.parametrize("width, height", [(500, 500), (32768, 8)])
def test_many_threads_stay_within_the_budget(place, options, width, height):
    link_copies(place, encode(picture(0, width, height)), 200, "png")
    result = run_within(place, 32, "run", "--threads", "1024", *options, "in", "out")
    assert result.report["frames"]["done"] == 200
    assert result.report["pool"]["budget_bytes"] == 32 << 20


@unsanitized
def test_a_stream_with_many_threads_stays_within_the_budget(place):
    with open(place / "raw", "wb") as file:
        file.truncate(32768 * 64 * 600)
    result = run_within(place, 8, "stream", "--threads", "1024", "--size", "32768x64", "raw",
                        "/dev/null")
    assert result.report["frames"]["done"] == 600


def test_further_threads_come_out_of_a_budget_that_no_image_can_fill(place):
    result = place.hold("--threads", "24", "--memory", "4096").finish()
    assert threads_in(result) == 24
    assert result.report["pool"]["budget_bytes"] == (4096 - 5) << 20


@unsanitized
def test_jpeg_markers_are_not_kept(place):
    jpeg = pillow(picture())
    padding = [b"http://ns.adobe.com/xmp/extension/".ljust(65533)] * 400
    turned = with_app1(jpeg, *padding, b"Exif\0\0" + exif(3), b"Exif\0\0" + exif(2), b"", *padding)
    place.put("in.jpg", turned)
    run_within(place, 1, "run", *UNFILTERED, "in.jpg", "out.pgm")
    assert np.array_equal(read(place / "out.pgm"), place.decode(jpeg)[::-1, ::-1])


@unsanitized
def test_exif_tags_that_each_claim_the_whole_block_are_not_copied(place):
    tags = [*range(0x100, 0x112), *range(0x113, 0x140), *range(0x9200, 0x9218),
            *range(0xa200, 0xa218), *range(0xa400, 0xa440)]
    claims = b"".join(struct.pack(">HHII", tag, 7, 65000, 8) for tag in tags)
    size = 2 + len(claims) + 2 * 12 + 4

    def directory(last_entry, following):
        return (struct.pack(">H", len(tags) + 2) + claims + struct.pack(">HHIHH", 0x112, 3, 1, 3, 0)
                + struct.pack(">HHIII", last_entry[0], 4, 1, last_entry[1], following))

    block = (b"Exif\0\0MM\0*\0\0\0\x08" + directory((0x8769, 8 + size), 8 + 2 * size)
             + 2 * directory((0, 0), 0))
    jpeg = pillow(picture())
    link_copies(place, with_app1(jpeg, block.ljust(65533)), 400, "jpg")
    run_within(place, 1, "run", *UNFILTERED, "--threads", "16", "in", "out")
    assert np.array_equal(read(place / "out/0.png"), place.decode(jpeg)[::-1, ::-1])


@pytest.mark.parametrize("descriptors", [64, 16, 8])
def test_few_descriptors_mean_fewer_threads(place, descriptors):
    pixels, count = picture(0, 256, 256), 150
    link_copies(place, encode(pixels), count, "png")
    place.run("run", "--threads", "1024", "in", "out", **limit(resource.RLIMIT_NOFILE, descriptors))
    outputs = tree(place / "out")
    assert len(outputs) == count and len(set(outputs.values())) == 1
    assert np.array_equal(read(place / "out/0.png"), opencv_edges(pixels))


@unsanitized
@pytest.mark.parametrize("kind, mebibytes, options", [
    (resource.RLIMIT_AS, 100, []), (resource.RLIMIT_AS, 400, ["--memory", "2000"]),
    (resource.RLIMIT_AS, 2000, []), (resource.RLIMIT_DATA, 200, [])])
def test_little_address_space_means_fewer_threads(place, photographs, kind, mebibytes, options):
    for number, data in enumerate(photographs[:12]):
        place.put(f"in/{number:02}.jpg", data)
    limited = limit(kind, mebibytes << 20)
    result = place.run("run", "--threads", "1024", *options, "in", "out", **limited)
    assert result.report["frames"]["done"] == 12
    assert threads_in(result) < mebibytes / 8

    pixels = picture(0, 640, 480)
    place.put("raw", pixels.tobytes() * 20)
    result = place.run("stream", "--threads", "1024", *options, "--size", "640x480", "raw",
                       **limited)
    assert result.output == opencv_edges(pixels).tobytes() * 20


@unsanitized
@pytest.mark.parametrize("threads", [1, 2])
def test_few_threads_leave_nearly_all_the_address_space_to_an_image(place, threads):
    with open(place.put("in.pgm", b"P5 8192 6400 255\n"), "ab") as file:
        file.truncate(file.tell() + 8192 * 6400)
    result = place.run("run", "--threads", threads, "in.pgm", "out.png",
                       **limit(resource.RLIMIT_AS, 150 << 20))
    assert result.report["pool"]["peak_bytes"] >= 100 << 20
