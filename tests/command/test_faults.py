"""Each OpenCL call, and each allocation, fails in turn."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import encode, picture
from test_decoding import exif, pillow


@pytest.mark.parametrize("platform, cache", [("mali", "warm"), ("discrete", "warm"),
                                             ("mali", "cold")])
def test_every_opencl_call(place, platform, cache):
    def run(number):
        folder = f"cache-{number}" if cache == "cold" else "cache"
        return place.run("run", "--threads", "1", "--no-lock", "--cache-dir", folder, "in",
                         f"out-{number}", code=None, driver={"platforms": platform, "fail": number})

    def check(number):
        result = run(number)
        assert result.returncode in (0, 3), (number, result.messages)
        assert result.counters.objects == 0, (number, result.messages)
        place.check_outputs(2 if result.returncode == 0 else None, outputs=f"out-{number}")
        if result.returncode:
            assert " gave CL_" in result.messages and " while " in result.messages
        return result.returncode

    place.put_pictures(2)
    run(0)
    calls = run(-1).counters.calls
    # A cold start differs from a warm one only until the binary has been saved.
    numbers = range(17, 63) if cache == "cold" else range(1, calls + 1)
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(check, numbers)) == {0, 3}


@pytest.mark.parametrize("line, driver", [
    ("run in {}", None), ("run --color in {}", None), ("run --files-from list in {}", None),
    ("run --resume in/000.png {}/", {}), ("stream --size 9x9 raw {}.raw", None)])
def test_every_allocation(place, line, driver):
    def run(number):
        return place.run(*line.format(f"out-{number}").split(), "--threads", "2", "--no-lock",
                         code=None, rigged=True, driver=driver,
                         env={"RIG_FAIL_ALLOCATION": number, "RIG_MARK": place / f"mark-{number}"})

    def outputs(number):
        return {path.name.replace(f"out-{number}", ""): path.read_bytes()
                for pattern in (f"out-{number}/**/*", f"out-{number}.raw")
                for path in place.root.glob(pattern) if path.is_file()}

    place.put_pictures(1)
    place.put("in/turned.jpg", pillow(picture(), exif=b"Exif\0\0" + exif(6)))
    place.put("in/sub/colour.ppm", encode(picture(channels=3), ".ppm"))
    place.put("in/scan.tif", encode(picture(), ".tif"))
    place.put("in/camera.bmp", encode(picture(), ".bmp"))
    place.put("in/deep.png", encode(picture(channels=4).astype("u2") * 257))
    place.put("list", "000.png\nsub/colour.ppm\n")
    place.put("raw", picture(0, 9, 27).tobytes())
    assert run(0).returncode == 0
    right = outputs(0)
    for number in itertools.count(1):
        result, made = run(number), outputs(number)
        if not (place / f"mark-{number}").exists():
            break
        assert result.returncode in (0, 1, 3), result.messages
        assert driver is None or result.counters.objects == 0
        assert all(right[name].startswith(data) for name, data in made.items())
        if result.returncode == 0:
            assert made == right
        else:
            assert "memory" in result.messages or "thread" in result.messages
    assert number > 8


@pytest.mark.parametrize("call", ["clWaitForEvents:12+", "clEnqueueNDRangeKernel:9+",
                                  "clEnqueueMapBuffer:25+", "300+"])
def test_auto_finishes_natively_and_a_named_device_gives_up(place, call):
    place.put_pictures(30)
    report = place.run("run", "--threads", "2", "in", "out", device="auto",
                       driver={"fail": call}).report
    place.check_outputs(30)
    assert report["frames"] == {"done": 30, "failed": 0, "skipped": 0}
    assert report["device"]["backend"] == "cpu"
    assert call.rpartition(":")[0] + " gave CL_" in report["fallback"]["reason"]
    assert 0 < report["fallback"]["frames_before"] < 30

    report = place.run("run", "--threads", "2", "in", "named", code=3, driver={"fail": call}).report
    assert 0 < place.check_outputs(report["frames"]["done"], outputs="named") < 30


def test_a_kernel_fault_that_only_its_own_event_shows(place):
    place.put_pictures(9)
    assert "fallback" in place.run("run", "in", "out", device="auto", driver={"fault": 6}).report
    place.check_outputs(9)


@pytest.mark.parametrize("code, name", [(-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
                                        (-6, "CL_OUT_OF_HOST_MEMORY")])
@pytest.mark.parametrize("call", ["clCreateBuffer:4", *(f"clEnqueueMapBuffer:{number}"
                                                        for number in range(2, 6))])
def test_a_frame_that_the_driver_has_no_memory_for_fails_alone(place, call, code, name):
    for number in range(6):  # a PNG would be tried again, without its optional memory
        place.put(f"in/{number}.pgm", encode(picture(number, 40 + number % 3 * 50), ".pgm"))
    result = place.run("run", "--threads", "1", "--format", "pgm", "in", "out",
                       driver={"fail": call, "code": code}, code=1)
    assert name in result.report["failures"][0]["reason"] and result.counters.objects == 0
    place.check_outputs(5)


def test_a_device_that_hangs_on_opening_is_given_up(place):
    result = place.run("stream", "--build-timeout", "2", driver={"hang": "clCreateContext:1"},
                       code=3)
    assert "still opening the device" in result.messages
