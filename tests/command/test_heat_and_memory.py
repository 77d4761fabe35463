import os
import signal
import time

import cv2
import pytest
from boards import SOCS, Board
from harness import encode, picture


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("soc", SOCS)
def test_the_gpu_zone_and_its_throttler_are_watched(place, soc, linked):
    board = Board(place, soc, linked=linked)
    place.put_pictures(1)
    board.heat("npu-thermal", 99)
    board.heat("bigcore-thermal", 99)
    assert place.run("run", "in", "out").report["thermal"]["peak_celsius"] == 40
    for zone in board.throttler, "gpu-thermal":
        board.heat(zone, 80)
        result = place.run("run", "--cool-timeout", "0", "in", "hot", code=3)
        assert zone in result.report["error"] and place.check_outputs(outputs="hot") == 0
        board.heat(zone, 79.9)


@pytest.mark.parametrize("driver", [None, {}])
def test_a_pause_comes_between_batches_and_lasts_until_five_degrees_cooler(place, driver):
    board = Board(place)
    process = place.hold("--batch", "3", "--max-temp", "70", driver=driver)
    board.heat("little-core-thermal", 71.5)
    os.write(process.stdin.fileno(), b"abcd")
    assert process.stdout.read(2) == b"\0\0"
    process.wait_for("too hot")
    for reading in 65.1, "":
        board.heat("little-core-thermal", reading)
        time.sleep(0.2)
        os.set_blocking(process.stdout.fileno(), False)
        assert process.stdout.read() is None
    os.set_blocking(process.stdout.fileno(), True)
    board.heat("little-core-thermal", 65)
    report = process.finish().report
    assert report["frames"]["done"] == 5 and process.messages.count("too hot") == 1
    assert (report["thermal"]["pauses"], report["thermal"]["peak_celsius"]) == (1, 71.5)
    assert report["thermal"]["paused_seconds"] > 0


def test_a_board_that_stays_hot_ends_the_run_with_its_outputs_intact(place):
    board = Board(place)
    process = place.hold("--batch", "4", "--cool-timeout", "0.1")
    board.heat("gpu-thermal", 95)
    assert len(process.finish(3, data=bytes(9)).output) == 3
    assert "still too hot" in process.report["error"]


def test_a_signal_ends_a_pause(place):
    Board(place).heat("gpu-thermal", 95)
    place.put_pictures(9)
    process = place.start("run", "in", "out")
    process.wait_for("too hot")
    process.terminate()
    assert process.finish(-signal.SIGTERM).report["thermal"]["paused_seconds"] > 0


def test_an_unreadable_sensor_is_unknown(place):
    board = Board(place)
    board.heat("gpu-thermal", "")
    (board.zone("little-core-thermal") / "temp").unlink()
    assert place.hold().finish().report["thermal"]["peak_celsius"] is None
    board.heat("gpu-thermal", -12.5)
    assert place.hold().finish().report["thermal"]["peak_celsius"] == -12.5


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


@pytest.mark.parametrize("files", [
    {"memory.max": 200 << 20, "memory.current": 90 << 20,
     "memory.stat": f"anon 1\ninactive_file {40 << 20}\n"},
    {"memory/memory.limit_in_bytes": 160 << 20, "memory/memory.usage_in_bytes": 10 << 20}])
def test_the_default_budget_is_the_least_room_less_the_reserve(place, files):
    def budget(**settings):
        return place.hold(**settings).finish().report["pool"]["budget_bytes"]

    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert 256 << 20 < budget() < total - (50 << 20)
    assert budget(driver={}) == 256 << 20
    for name, value in files.items():
        place.put(f"sys/fs/cgroup/{name}", value)
    assert budget() == 100 << 20
