"""`--device auto` as the command's users meet it. tests/library/automatic.c has its choices."""

import fcntl

import pytest
from test_lock import is_held

DEFAULT_LOCK = {"rigged": True, "env": {"RIG_LOCK_FILE": "default"}}


def test_it_leaves_a_taken_gpu_to_its_holder_and_says_so(place):
    place.put_pictures(2)
    with open(place / "default", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = place.run("run", "in", "out", device="auto", driver={}, **DEFAULT_LOCK)
        place.run("run", "--lock-file", "default", "--lock-timeout", "0", "in", "named",
                  device="auto", driver={}, code=3, **DEFAULT_LOCK)
    place.check_outputs(2)
    assert result.report["device"]["backend"] == "cpu" and result.counters.kernels == 0
    assert "is held by" in result.report["device"]["reason"] and "is held by" in result.messages
    assert "waiting" not in result.messages and "fallback" not in result.report


@pytest.mark.parametrize("pose, uses_gpu", [("mali", True), ("panfrost", False)])
def test_it_takes_the_lock_only_to_use_the_gpu(place, pose, uses_gpu):
    process = place.hold(device="auto", driver={"platforms": pose, "release": "25.0"},
                         **DEFAULT_LOCK)
    assert is_held(place / "default") == uses_gpu
    device = process.finish().report["device"]
    assert device["opencl_frames"] == uses_gpu and "edgepipe tune" in device["reason"]


def test_a_stream_outlives_its_gpu_and_frees_the_lock(place):
    process = place.hold(device="auto", driver={"fail": "clEnqueueNDRangeKernel:13+"},
                         **DEFAULT_LOCK)
    process.stdin.write(bytes(99))
    process.stdin.flush()
    assert process.stdout.read(99) == bytes(99) and not is_held(place / "default")
    assert process.finish().report["fallback"]["frames_before"] == 10


def test_a_build_that_hangs_leaves_the_work_to_native_code(place):
    place.put_pictures(1)
    result = place.run("run", "--build-timeout", "1", "in", "out", device="auto",
                       driver={"hang": "clBuildProgram:1"})
    place.check_outputs(1)
    assert "timed out" in result.report["fallback"]["reason"]


@pytest.mark.parametrize("vendors, is_loaded", [
    (["libpocl.so.2"], False), (["libpocl.so.2", "/usr/lib/liboclgrind-rt-icd.so"], False),
    (["libpocl.so.2", "libunknown.so"], True), ([], True)])
def test_vendors_that_have_no_gpu_are_not_loaded(place, vendors, is_loaded):
    place.put_pictures(1)
    for number, library in enumerate(vendors):
        place.put(f"vendors/{number}.icd", library + "\n")
    result = place.run("run", "in", "out", device="auto",
                       env={"OCL_ICD_VENDORS": place / "vendors", "LD_DEBUG": "files"})
    assert ("libOpenCL" in result.messages) == is_loaded
    assert result.report["device"]["reason"] == "no OpenCL GPU found"


def test_a_stream_goes_on_without_the_frames_that_a_dead_driver_keeps(place):
    result = place.run("stream", "--size", "1x1", device="auto", driver={"fail": "200+"},
                       data=bytes(99), code=1)
    frames = result.report["frames"]
    assert len(result.output) == frames["done"] == 99 - frames["failed"] > 80
    assert "lost with the GPU" in result.messages
