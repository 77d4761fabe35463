"""That the benchmark measures and checks what it says. No test here looks at a speed."""

import json
import platform as this_machine
import re
from datetime import datetime, timezone

import pytest
from boards import Board
from harness import SOURCE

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
    assert table.startswith(f"Verdict: use --device {bench['verdict']['device']} ")
    assert max(map(len, table.splitlines())) <= 80
    assert all(row["cpu_ms_per_frame"] >= 0 and row["spread"] > 0
               for row in bench.values() if "ms_per_frame" in str(row))
    assert "bench.host.frames_per_second" in table
    assert bench["size"] == {"width": 200, "height": 100}
    copied = result.report["pool"]["copied_frames"]
    assert copied >= bench["process"]["frames"] if platform else copied == 0
    if platform:
        (kernel,) = [stage for stage in bench["stages"] if stage["name"] == "filter"]
        assert kernel["queued_ms"] <= kernel["submit_ms"] <= kernel["start_ms"] < kernel["end_ms"]
        assert result.counters.objects == 0


def test_a_kernel_that_does_nothing_gets_no_figure(place):
    result = place.run(*SMALL, driver={"skip_after": 2}, code=3)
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


def test_it_names_the_machine(place):
    place.put("sys/firmware/devicetree/base/model", b"Radxa ROCK 4D\0")
    result = place.run(*SMALL, driver={})
    machine = result.report["machine"]
    assert machine["model"] == "Radxa ROCK 4D" and machine["kernel"] == this_machine.release()
    assert "g13p0" in machine["driver"] and re.match(r"\d+ x \S", machine["cpu"])
    assert "Radxa ROCK 4D" in result.output.decode()
    date = datetime.strptime(result.report["date"], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(datetime.now(timezone.utc) - date).total_seconds() < 3600


def test_dma_bufs_get_rows_where_there_is_a_heap(place):
    (place / "sys").mkdir()
    place.put("dev/dma_heap/system", "")
    bench = place.run(*SMALL, "--no-lock", driver={}, rigged=True).report["bench"]
    assert bench["dmabuf"]["frames"] == bench["native_dmabuf"]["frames"] == 12


@pytest.mark.parametrize("driver", [{"platforms": "none"}, {"skip_group": 16}])
def test_auto_without_a_working_gpu(place, driver):
    result = place.run(*SMALL, device="auto", driver=driver)
    bench = result.report["bench"]
    assert {"host", "process", "native_host", "native_process"} <= set(bench)
    assert "gpu_host" not in bench and bench["verdict"]["auto"]["needs_tune"] is False
    assert ("wrong pixels" in result.messages) == ("skip_group" in driver)


def test_a_run_is_set_beside_a_saved_one(place):
    saved = place.run(*SMALL, "--canny", "50,150").report
    saved["bench"]["host"]["ms_per_frame"] = 1234.5
    place.put("saved.json", json.dumps(saved))
    result = place.run(*SMALL, "--canny", "50,150", "--compare", "saved.json")
    bench = result.report["bench"]
    assert bench["comparison"]["differences"] == []
    assert bench["comparison"]["rows"]["host"]["speed"] == pytest.approx(
        1234.5 / bench["host"]["ms_per_frame"])
    assert re.search("^host +1234.5", result.output.decode(), re.M)
    other = place.run(*SMALL, "--size", "64x64", "--canny", "50,151", "--compare", "saved.json")
    assert other.report["bench"]["comparison"]["differences"] == ["canny", "size"]
    assert b"another --canny" in other.output


def test_a_report_of_release_0_2_can_be_compared(place):
    result = place.run(*SMALL, "--compare", SOURCE / "tests/formats/release-0.2/bench.json")
    comparison = result.report["bench"]["comparison"]
    assert comparison["differences"] == [] and {"host", "process"} <= set(comparison["rows"])
    assert "edgepipe 0.2.0, undated" in " ".join(result.output.decode().split())


@pytest.mark.parametrize("content", [None, "", "[1", "[]", '{"bench": 7}', '{"frames": {}}',
                                     '{"bench": {"host": {"ms_per_frame": "fast"}}}'])
def test_other_files_cannot(place, content):
    if content is not None:
        place.put("other", content)
    messages = place.run(*SMALL, "--compare", "other", code=2).messages
    assert ("cannot read other" if content is None else "other is not the report") in messages


def test_auto_is_measured_beside_both_devices_and_told_to_tune(place):
    """A stored measurement sends the queue to the GPU and the plain call to native code."""
    line = ["--cache-dir", "cache", "--size", "64x16"]
    place.run("tune", *line, driver={"skip_group": 16})
    (path,) = (place / "cache").glob("*.timings")
    text = re.sub(r"(queue_gpu|plain_native)(_\w+) \d+", r"\1\2 1000", path.read_text())
    path.write_text(re.sub(r"(queue_native|plain_gpu)(_\w+) \d+", r"\1\2 9000", text))
    result = place.run(*SMALL, *line, device="auto", driver={})
    bench, table = result.report["bench"], result.output.decode()
    auto = bench["verdict"]["auto"]
    assert (auto["queue"]["device"], auto["plain"]["device"]) == ("gpu", "cpu")
    assert auto["queue"]["reason"].startswith("measured")
    assert all(bench[device + row]["frames"] == 12
               for device in ("", "gpu_", "native_") for row in ("host", "process"))
    assert result.report["device"]["backend"] == "opencl" and result.counters.objects == 0
    assert table.startswith("Verdict: ") and ("`edgepipe tune`" in table) == auto["needs_tune"]
    assert "For the plain call, auto uses native code" in table
    assert max(map(len, table.splitlines())) <= 80
