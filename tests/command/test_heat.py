import os
import signal
import time

import pytest
from boards import SOCS, Board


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


@pytest.mark.parametrize("celsius, is_paced", [(77, False), (79.9, True)])
def test_frames_are_spaced_just_below_the_limit(place, celsius, is_paced):
    Board(place).heat("gpu-thermal", celsius)
    process = place.hold("--batch", "1")
    for _ in range(200):
        os.write(process.stdin.fileno(), b"\0")
        assert process.stdout.read(1) == b"\0"
        if "spacing" in process.messages:
            break
    thermal = process.finish(data=bytes(3)).report["thermal"]
    assert (thermal["paced_seconds"] > 0, thermal["pauses"]) == (is_paced, 0)
    assert process.messages.count("spacing frames to stay below 80 C") == is_paced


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


def test_a_numbered_cooler_of_linux_5_10_is_told_by_its_states(place):
    """The NPU's is of the same kind, and comes first."""
    board = Board(place, "rk3588", linked=False)
    for number, (zone, last_state) in enumerate([("npu-thermal", 3), ("bigcore-thermal", 7)]):
        cooler = f"cooling_device{number + 2}"
        place.put(f"sys/class/thermal/{cooler}/type", f"thermal-devfreq-{number}\n")
        place.put(f"sys/class/thermal/{cooler}/max_state", f"{last_state}\n")
        place.put(f"sys/class/thermal/{cooler}/cur_state", f"{number}\n")
        (board.zone(zone) / "cdev1").symlink_to(f"../{cooler}")
    board.heat("npu-thermal", 70)
    board.heat("bigcore-thermal", 60)
    thermal = place.hold().finish().report["thermal"]
    assert (thermal["peak_celsius"], thermal["throttled_batches"]) == (60, 1)
