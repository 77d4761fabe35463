"""That the benchmark measures and checks what it says. No test here looks at a speed."""

import re

import pytest
from boards import Board

SMALL = ["bench", "--size", "200x100", "--frames", "12"]


@pytest.mark.parametrize("platform", [None, "mali", "discrete"])
def test_rows_and_events(place, platform):
    result = place.run(*SMALL, driver=platform and {"platforms": platform})
    bench, table = result.report["bench"], result.output.decode()
    for row in ["resident", "host", "process", "copy"] + (["baseline"] if platform else []):
        assert bench[row]["frames"] == 12 and f"\n{row} " in table
        assert bench[row]["frames_per_second"] * bench[row]["ms_per_frame"] == pytest.approx(1000)
    assert 0 < bench["host"]["latency_p50_ms"] <= bench["host"]["latency_p99_ms"]
    assert {"single_pooled", "single_allocated", "cold_start"} <= set(bench)
    assert ("native_host" in bench) == ("baseline" in bench) == bool(platform)
    assert ("transfers" in bench) == (platform == "discrete")
    assert bench["throttled"] is False
    assert all(re.search(f"^  {row} +[a-z]", table, re.M)
               for row in bench if "ms_per_frame" in str(bench[row]))
    assert f"Verdict: use --device {bench['verdict']['device']} " in table
    assert "bench.host.frames_per_second" in table
    assert bench["size"] == {"width": 200, "height": 100}
    copied = result.report["pool"]["copied_frames"]
    assert copied >= bench["process"]["frames"] if platform else copied == 0
    if platform:
        (kernel,) = [stage for stage in bench["stages"] if stage["name"] == "filter"]
        assert kernel["queued_ms"] <= kernel["submit_ms"] <= kernel["start_ms"] < kernel["end_ms"]
        assert result.counters.objects == 0


def test_a_kernel_that_does_nothing_gets_no_figure(place):
    result = place.run(*SMALL, driver={"skip_after": 1}, code=3)
    assert "wrong pixels" in result.messages and "resident" not in result.report["bench"]


def test_a_throttled_run_is_flagged(place):
    Board(place)
    place.put("sys/class/thermal/cooling_device1/cur_state", "2\n")
    result = place.run(*SMALL)
    assert result.report["bench"]["throttled"] is True
    assert result.report["bench"]["verdict"] == {"device": "cpu", "limit": "heat"}
    assert all(fact in result.output.decode()
               for fact in ["THROTTLED", "simple_ondemand", "400 MHz", "40.0 C"])


def test_a_folders_stages_and_a_sustained_run(place):
    place.put_pictures(3)
    bench = place.run(*SMALL, "--seconds", "1", "--memory", "1", "in").report["bench"]
    assert set(bench["folder"]) == {"images", "read", "decode", "filter", "encode", "write"}
    assert bench["folder"]["images"] == 3 and bench["sustained"][0]["frames_per_second"] > 0
    assert bench["host"]["frames"] > 12
