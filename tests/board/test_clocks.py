"""Whatever is changed in the kernel's devfreq is put back, and nothing else is left there."""

import itertools

import pytest
from boards import MHZ
from virtual_gpu import COOLING_STATE, DEVFREQ, PARAMETERS, UNTOUCHED, Gpu, state_for

EVERYTHING = "--governor userspace --min-freq 500 --max-freq 600"
AS_USER = "nsenter -S 1000 -G 44"


@pytest.fixture
def gpu(guest):
    return Gpu(guest)


@pytest.mark.parametrize("signal, code", [(None, 0), ("TERM", 143)])
def test_clocks_hold_for_the_run_and_come_back(gpu, signal, code):
    gpu.set(min_freq=400, max_freq=800)
    gpu.hold(EVERYTHING)
    assert gpu.clocks() == ("userspace", 500, 600)
    assert "warning" not in gpu.finish(code, signal)
    assert gpu.clocks() == ("simple_ondemand", 400, 800) and not gpu.records()


def limits_after_runs(gpu, runs, changes, limit="max"):
    """The limit that each run leaves, when the shell code `changes` repeats beside it."""
    gpu.cap(900)
    output = gpu.guest.sh(f"""
        for _ in $(seq {runs}); do
            while :; do {changes}; done &
            edgepipe stream --device cpu --size 1x1 --{limit}-freq 600 || exit
            kill $!; wait
            echo 0 >{COOLING_STATE}; echo 900 >{PARAMETERS}/driver_cap_mhz
            cat {DEVFREQ}/{limit}_freq
        done""", seconds=900).stdout
    return [int(hertz) // MHZ for hertz in output.split()]


def cooling(caps, pause):
    return "; ".join(f"echo {state_for(cap)} >{COOLING_STATE}; {pause}" for cap in caps)


@pytest.mark.parametrize("runs, changes", [
    (100, cooling([500, 900], "usleep 20000")),
    (5, cooling([400, 700, 500, 800], "usleep 20000")),
    (5, cooling([500, 700], ":")),
    (5, f"for mhz in 500 800; do echo $mhz >{PARAMETERS}/driver_cap_mhz; usleep 20000; done")],
    ids=["on and off", "never off", "without a pause", "by a driver"])
def test_a_changing_cap_never_lasts(gpu, runs, changes):
    assert limits_after_runs(gpu, runs, changes) == [900] * runs


@pytest.mark.parametrize("caps, pause", [
    ([500, 900], "usleep 20000"), ([500, 700, 900], "usleep 20000"), ([500, 900], "usleep 1000")])
def test_the_users_maximum_comes_back_from_under_a_changing_cap(gpu, caps, pause):
    gpu.set(max_freq=700)
    assert limits_after_runs(gpu, 5, cooling(caps, pause)) == [700] * 5


@pytest.mark.parametrize("users", [300, 800])
def test_the_users_minimum_comes_back_from_under_a_changing_cap(gpu, users):
    gpu.set(min_freq=users)
    assert limits_after_runs(gpu, 5, cooling([300, 900], "usleep 20000"), "min") == [users] * 5


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("users, cap, lasting", [
    (900, 500, 900), (700, 500, 900), (700, 900, 700), (500, 700, 500)])
def test_a_steady_cap_never_lasts_and_a_hidden_maximum_is_warned_of(gpu, users, cap, lasting,
                                                                    is_killed):
    gpu.set(min_freq=400, max_freq=users)
    gpu.cap(cap)
    gpu.hold("--max-freq 300")
    assert gpu.clocks() == ("simple_ondemand", 300, 300)
    messages = gpu.finish(137, "KILL") + gpu.run() if is_killed else gpu.finish()
    assert ("earlier max_freq cannot be known" in messages) == (cap < users)
    gpu.cap(900)
    assert gpu.clocks() == ("simple_ondemand", 400, lasting)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_drivers_own_cap_never_lasts(gpu, is_killed):
    """The kill comes while the run is finding out whose cap it is."""
    gpu.rig(driver_cap_mhz=800, writes_until_kill=int(is_killed))
    messages = gpu.run("--max-freq 600", 137 if is_killed else 0)
    assert "restored" in gpu.run() if is_killed else "cannot be known" in messages
    gpu.rig(driver_cap_mhz=900)
    assert gpu.clocks() == UNTOUCHED


@pytest.mark.parametrize("users, cap, options, moved", [
    ((800, 900), 500, "--max-freq 700", {"max_freq"}),
    ((800, 900), 900, "--max-freq 700", {"max_freq"}),
    ((300, 800), 500, "--min-freq 400", {"min_freq"}),
    ((300, 800), 500, "--min-freq 700", {"min_freq"}),
    ((300, 500), 900, "--min-freq 700", {"min_freq", "max_freq"}),
    ((800, 800), 500, "--governor userspace", {"governor"})])
def test_only_what_has_to_move_is_written(gpu, users, cap, options, moved):
    gpu.set(min_freq=users[0], max_freq=users[1])
    gpu.cap(cap)
    gpu.run(options)
    gpu.cap(900)
    assert gpu.clocks() == ("simple_ondemand", *users) and set(gpu.written()) == moved


def test_a_hidden_minimum_is_warned_of(gpu):
    gpu.set(min_freq=800)
    gpu.cap(500)
    assert "earlier min_freq cannot be known" in gpu.run("--min-freq 400")
    gpu.cap(900)
    assert gpu.clocks() == ("simple_ondemand", 500, 900)


def test_a_kill_at_any_write_is_undone_by_the_next_run(gpu):
    gpu.set("userspace", pinned=500, min_freq=400, max_freq=700)
    options = "--governor simple_ondemand --min-freq 800 --max-freq 900"
    gpu.run(options)
    writes = gpu.written()
    assert set(writes) == {"governor", "set_freq", "min_freq", "max_freq"}
    for count, next_options in zip(range(len(writes)), itertools.cycle(["", "--max-freq 900"])):
        gpu.rig(writes_until_kill=count + 1)
        gpu.run(options, code=137)
        assert "restored" in gpu.run(next_options)
        assert (gpu.clocks(), gpu.pinned()) == (("userspace", 400, 700), 500), writes[:count + 1]
        assert not gpu.records()


def test_a_governor_that_is_not_listed_yet_is_loaded(gpu):
    assert b"userspace" not in gpu.guest.get(f"{DEVFREQ}/available_governors")
    gpu.hold("--governor userspace")
    assert gpu.clocks()[0] == "userspace"
    gpu.finish()
    assert gpu.clocks() == UNTOUCHED


@pytest.mark.parametrize("governor, hint", [
    ("performance", "900 MHz (--min-freq)"), ("'userspace too'", "offers simple_ondemand")])
def test_a_governor_that_stays_unlisted_changes_nothing(gpu, governor, hint):
    """The kernel takes the first word of what is written."""
    assert hint in gpu.run(f"--governor {governor} --max-freq 600", code=3)
    assert gpu.clocks() == UNTOUCHED and not gpu.records()


def open_to_user(gpu, files):
    gpu.guest.sh(f"mkdir -m 777 /run/edgepipe && cd {DEVFREQ} && chgrp 44 {files} &&"
                 f" chmod g+w {files}")


def test_a_pinned_frequency_that_could_not_be_restored_is_left_alone(gpu):
    gpu.set("userspace", pinned=500)
    open_to_user(gpu, "governor min_freq max_freq")
    assert "udev" in gpu.run("--governor simple_ondemand", code=3, prefix=AS_USER)
    assert not gpu.written() and not gpu.records()
    gpu.run("--max-freq 600", prefix=AS_USER)
    assert (gpu.clocks(), gpu.pinned()) == (("userspace", 300, 900), 500)


def test_a_restore_that_keeps_failing_does_not_block_later_runs(gpu):
    """No udev runs here, so set_freq stays closed to the user."""
    gpu.set("userspace", pinned=500)
    open_to_user(gpu, "governor min_freq max_freq uevent")
    assert "left for the next run" in gpu.run("--governor simple_ondemand", prefix=AS_USER)
    assert "set_freq: Permission denied" in gpu.run("--max-freq 600", prefix=AS_USER)
    assert "warning" not in gpu.run("--max-freq 600", prefix=AS_USER)
    assert gpu.clocks() == ("userspace", 300, 900) and gpu.records() == ["clocks.unrestored"]
    assert b"set_freq 500000000" in gpu.guest.get("/run/edgepipe/clocks.unrestored")
