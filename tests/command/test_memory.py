import os

import cv2
import pytest
from harness import encode, picture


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
