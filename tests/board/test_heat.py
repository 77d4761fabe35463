"""Pauses and throttling, against the kernel's thermal zones and its step_wise governor."""

import errno

import pytest
from virtual_gpu import DEVFREQ, UNTOUCHED, Gpu, wait_for


@pytest.fixture
def gpu(guest):
    return Gpu(guest)


@pytest.mark.parametrize("sensor, zone", [
    ("gpu_temp", "gpu-thermal"), ("little_core_temp", "little-core-thermal")])
def test_either_zone_stops_a_run_and_the_clocks_come_back(gpu, sensor, zone):
    gpu.rig(**{sensor: 80000})
    assert f"{zone} is at 80.0 C" in gpu.run("--cool-timeout 0 --min-freq 800", code=3)
    assert gpu.clocks() == UNTOUCHED


def test_a_pause_outlasts_a_failing_sensor_and_ends_five_degrees_cooler(gpu):
    gpu.hold("--batch 1 --max-temp 70")
    gpu.rig(little_core_temp=71500)
    gpu.guest.sh("echo >frames && " + wait_for("grep -q 'too hot' messages"))
    for parameters in {"little_core_temp": 65100}, {"sensor_errno": errno.EAGAIN}:
        gpu.rig(**parameters)
        assert gpu.guest.sh("usleep 300000; wc -c <edges").stdout == "1\n"
    gpu.rig(little_core_temp=65000, sensor_errno=0)
    gpu.finish()
    report = gpu.report()
    assert report["frames"]["done"] == 2
    assert (report["thermal"]["pauses"], report["thermal"]["peak_celsius"]) == (1, 71.5)


@pytest.mark.parametrize("number", [errno.EAGAIN, errno.EINVAL])
def test_a_failing_sensor_is_unknown(gpu, number):
    gpu.rig(sensor_errno=number, gpu_temp=99000)
    gpu.run("--report report --cool-timeout 0")
    assert gpu.report()["thermal"]["peak_celsius"] is None


def test_the_kernels_own_throttling_is_reported_and_does_not_last(gpu):
    gpu.rig(little_core_temp=90000)
    gpu.guest.sh(wait_for(f"test $(cat {DEVFREQ}/max_freq) -lt 900000000"))
    gpu.run("--report report --max-temp 100 --max-freq 800")
    assert gpu.report()["thermal"]["throttled_batches"] == 1
    gpu.cap(900)
    assert gpu.clocks() == UNTOUCHED
