"""That each claim of `doctor --full` can pass, fail and be skipped. No test looks at a speed."""

import fcntl
import signal

import pytest
from boards import Board
from harness import tree, wait_until
from test_lock import is_held

FULL = ["doctor", "--full", "--lock-file", "gpu.lock", "--cache-dir", "cache"]
QUICK = [*FULL, "--seconds", "0.05", "--size", "64x16"]
PIXELS = {f"pixels_{family}"
          for family in ("default", "wide_blur", "canny", "levels", "colour", "gradients")}
DMABUFS = {"dmabuf", "dmabuf_30fps", "dmabuf_changing"}
AUTO = {"auto_default", "auto_wide_blur", "auto_canny"}
TIMED = {"bandwidth", "queue", "plain", "queue_30fps", "plain_30fps", "sustained_load"}
ON_GPU = PIXELS | AUTO | {"binary_build", "binary_load", "launch_cost", "watchdog"}
EVERY = ON_GPU | TIMED | DMABUFS | {"lock", "clocks_after_kill", "pixels_native"}


@pytest.fixture
def board(place):
    place.put("dev/dma_heap/system", "")
    return Board(place)


def claims_of(process):
    return {claim["name"]: claim for claim in process.report["doctor"]["claims"]}


def prove(place, *options, line=QUICK, **settings):
    return claims_of(place.run(*line, *options, rigged=True, **settings))


def named(claims, result):
    return {name for name, claim in claims.items() if claim["result"] == result}


def test_a_sound_board_passes_and_is_left_as_it_was(place, board):
    result = place.run(*QUICK, device="auto", driver={}, rigged=True)
    claims, text = claims_of(result), result.output.decode()
    assert named(claims, "passed") == EVERY and "25 passed, 0 failed" in text
    assert all(len(line) <= 80 for line in text.splitlines() if str(place.root) not in line)
    for way in "queue", "plain", "dmabuf":
        for name in way, f"{way}_30fps":
            assert set(claims[name]["measured"]) == {
                f"{device}_{figure}_ms" for device in ("gpu", "native")
                for figure in ("wall", "p99", "cpu")}
    assert not any("note" in claims[name] for name in DMABUFS), "none took a copy"
    assert claims["clocks_after_kill"]["measured"] == {
        "max_mhz_before": 900, "max_mhz_at_the_kill": 800, "max_mhz_after": 900}
    assert claims["watchdog"]["predicted"] == {"longest_launch_ms": {"low": 0, "high": 84}}
    assert "predicted" not in claims["queue"], "the estimates are for 1080p"
    assert "g13p0" in result.report["machine"]["driver"]

    assert board.clocks() == board.untouched() and not is_held(place / "gpu.lock")
    assert not tree(place / "state")
    assert sorted(name.split(".")[1] for name in tree(place / "cache")) == [
        "bin"] * 3 + ["timings"] * 3
    place.put_pictures(1)
    for options in [], ["--sigma", "2"], ["--canny", "10,20"]:
        run = place.run("run", "--cache-dir", "cache", *options, "in", "out", device="auto",
                        driver={})
        assert run.report["device"]["reason"].startswith("measured")


def test_an_rk3576_gets_its_predictions_and_missing_them_is_no_failure(place):
    Board(place)
    result = place.run(*FULL, "--seconds", "0.05")
    claims = claims_of(result)
    assert claims["plain"]["predicted"] == {"native_wall_ms": {"low": 0.4, "high": 0.6},
                                            "native_cpu_ms": {"low": 2.6, "high": None}}
    assert b"predicted 0.4 to 0.6" in result.output
    assert named(claims, "skipped") == ON_GPU | DMABUFS and not named(claims, "failed")
    assert "dma_heap" in claims["dmabuf"]["note"] and "GPU" in claims["watchdog"]["note"]


@pytest.mark.parametrize("driver, failed, why", [
    ({"skip_after": 2}, EVERY - {"lock", "clocks_after_kill", "pixels_native", "binary_build",
                                 "binary_load"}, "wrong pixels"),
    # Canny's output is written by the CPU.
    ({"stale_imports": 1}, DMABUFS | AUTO - {"auto_canny"}, "wrong pixels"),
    ({"crash": "clCreateContext:1"}, ON_GPU | TIMED | DMABUFS, "crashed")])
def test_a_faulty_driver_fails_its_claims_and_stores_no_choice(place, board, driver, failed, why):
    claims = prove(place, driver=driver, code=3)
    assert named(claims, "failed") == failed and not named(claims, "skipped")
    assert all(why in claims[name]["note"] for name in failed)
    assert len(list((place / "cache").glob("*.timings"))) == len(AUTO - failed)


def test_a_refused_binary_and_a_launch_near_the_watchdog(place):
    claims = prove(place, driver={"fail": "clCreateProgramWithBinary:1+", "slow_ms": 300}, code=3)
    assert named(claims, "failed") == {"binary_load", "watchdog"}
    assert claims["watchdog"]["measured"]["longest_launch_ms"] > 300


def test_faulty_native_code_fails(place):
    claims = prove(place, env={"RIG_NO_BANDS": 1}, code=3)
    assert named(claims, "failed") == TIMED | {"pixels_native"}


def test_a_lock_that_excludes_nobody_fails(place):
    assert named(prove(place, env={"RIG_NO_FLOCK": 1}, code=3), "failed") == {"lock"}


def test_clocks_that_stay_changed_fail_and_say_what_to_write(place, board):
    claims = prove(place, env={"RIG_UNREADABLE": "*/state/clocks"}, code=3)
    assert named(claims, "failed") == {"clocks_after_kill"}
    assert "write 900000000 to" in claims["clocks_after_kill"]["note"]


def test_a_board_above_its_limit_gets_no_load(place, board):
    board.heat("gpu-thermal", 95)
    claims = prove(place, code=3)
    assert named(claims, "failed") == {"sustained_load"} and "queue" in named(claims, "skipped")
    assert claims["sustained_load"]["measured"]["peak_celsius"] == 95


def test_a_gpu_that_another_program_has_is_left_to_it(place, board):
    with open(place / "gpu.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        claims = prove(place, "--lock-timeout", "0", driver={})
    assert named(claims, "skipped") == EVERY - {"pixels_native"}
    assert all("held by" in claims[name]["note"] for name in named(claims, "skipped"))


@pytest.mark.parametrize("spins", [{}, {"spin": 1}])
def test_a_driver_that_hangs_is_given_up_once(place, spins):
    place.run("doctor", "--cache-dir", "cache", driver={})
    claims = prove(place, "--build-timeout", "2", code=3,
                   driver={"hang": "clGetEventProfilingInfo:1", **spins})
    (failed,) = named(claims, "failed")
    assert "hangs" in claims[failed]["note"] or "timed out" in claims[failed]["note"]
    assert claims["sustained_load"]["note"] == "the driver has hung"


def test_an_interruption_leaves_the_board_as_it_was(place, board):
    process = place.start(*FULL, "--size", "64x16", "--min-freq", "500")
    wait_until(lambda: board.file("min_freq").read_text().startswith("500"))
    assert is_held(place / "gpu.lock")
    process.send_signal(signal.SIGINT)
    claims = claims_of(process.finish(-signal.SIGINT))
    assert claims["lock"]["result"] == "passed" and "sustained_load" not in claims
    assert board.clocks() == board.untouched() and not is_held(place / "gpu.lock")
    assert not tree(place / "state")


def test_the_options_of_the_full_run_need_it(place):
    assert "--full" in place.run("doctor", "--seconds", "5", code=2).messages
