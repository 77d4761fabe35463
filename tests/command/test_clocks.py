"""DVFS: whatever is changed is put back. The rigged command models the kernel's side."""

import os
import signal

import pytest
from boards import MHZ, SOCS, Board
from harness import tree

FAST = ["--governor", "performance", "--min-freq", "400", "--max-freq", "600"]
CHANGED = ("performance", 400, 600)


def rig(place, **more):
    return {"rigged": True,
            "env": {"RIG_LOCK_FILE": "gpu.lock", "RIG_RECORD": place / "state/clocks", **more}}


def kill_while_changed(place, board):
    process = place.hold(*FAST, **rig(place))
    process.kill()
    process.wait()
    assert board.clocks() == CHANGED
    return place / "state/clocks"


@pytest.mark.parametrize("soc", SOCS)
def test_only_the_gpu_changes_and_only_while_asked(place, soc):
    board = Board(place, soc)
    before = tree(place / "sys/devices")
    process = place.hold()
    assert tree(place / "sys/devices") == before and not (place / "state").exists()
    assert process.finish().report["clocks"] == {
        "governor": "simple_ondemand", "lowest_mhz": 400, "highest_mhz": 400}

    process = place.hold(*FAST)
    assert board.clocks() == CHANGED
    assert all(board.name in name for name, data in tree(place / "sys/devices").items()
               if data != before[name])
    assert str(place.root) not in (place / "state/clocks").read_text()
    process.finish()
    assert tree(place / "sys/devices") == before and not tree(place / "state")


def test_the_gpu_is_also_known_by_its_device_tree_node(place):
    board = Board(place)
    (place / "sys/class/devfreq" / board.name).rename(place / "sys/class/devfreq/devfreq3")
    board.name = "devfreq3"
    place.put("sys/class/devfreq/devfreq3/device/of_node/compatible", "rockchip,x\0arm,mali\0")
    place.hold(*FAST)
    assert board.clocks() == CHANGED


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE])
def test_signals_and_a_closed_pipe_restore(place, number):
    board = Board(place, modelled=True)
    process = place.hold(*FAST, **rig(place), preexec_fn=lambda: signal.signal(1, signal.SIG_DFL))
    if number == signal.SIGPIPE:
        process.stdout.close()
        os.write(process.stdin.fileno(), b"\0")
    else:
        process.send_signal(number)
    assert process.wait(60) == -number and process.report["signal"] == number
    assert board.clocks() == board.untouched() and not tree(place / "state")


def test_an_error_restores(place):
    board = Board(place)
    place.put_pictures(3)
    place.run("run", *FAST, "in", "out", driver={"fail": "clWaitForEvents:1"}, code=3)
    assert board.clocks() == board.untouched()


@pytest.mark.parametrize("options, hint", [
    (["--governor", "turbo"], "performance"), (["--governor", "perform"], "powersave"),
    (["--max-freq", "650"], "600 700"), (["--min-freq", "1000"], "900")])
def test_what_the_board_does_not_offer_is_refused(place, options, hint):
    board = Board(place)
    assert hint in place.run("stream", *options, **rig(place), code=3).messages
    assert board.clocks() == board.untouched()


def test_no_devfreq_no_permission_and_no_place_for_the_record(place):
    assert "no GPU in" in place.run("stream", *FAST, code=3).messages
    board = Board(place)
    place.put("file", "")
    assert "file" in place.run("stream", *FAST, "--state-dir", "file/state", code=3).messages
    board.file("governor").chmod(0o444)
    messages = place.run("stream", *FAST, unprivileged=True, code=3).messages
    assert str(board.file("governor")) in messages and "udev" in messages
    assert board.clocks() == board.untouched()


@pytest.mark.parametrize("user_cap, thermal_cap, lasting", [
    (0, 500, 900), (700, 0, 700), (500, 700, 500)])
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_thermal_cap_is_never_made_to_last(place, user_cap, thermal_cap, lasting, is_killed):
    board = Board(place, modelled=True)
    board.file("max_freq.request").write_text(str(user_cap * MHZ))
    board.file("min_freq.request").write_text(str(400 * MHZ))
    board.file("thermal_cap").write_text(str(thermal_cap * MHZ))
    process = place.hold("--max-freq", "300", **rig(place))
    assert board.clocks() == ("simple_ondemand", 300, 300)
    if is_killed:
        process.kill()
        process.wait()
        process = place.hold(**rig(place))
    process.finish()
    assert board.clocks() == ("simple_ondemand", 400, lasting)


def test_limits_never_cross_on_an_old_kernel(place):
    board = Board(place, "rk3399", modelled=True)
    board.file("old_kernel").touch()
    board.file("max_freq.request").write_text(str(400 * MHZ))
    process = place.hold("--min-freq", "600", **rig(place))
    assert board.clocks() == ("simple_ondemand", 600, 600)
    assert "warning" not in process.finish().messages
    assert board.clocks() == ("simple_ondemand", 200, 400)


@pytest.mark.parametrize("write", range(1, 9))
def test_a_kill_at_any_write_is_undone_by_the_next_run(place, write):
    board = Board(place, modelled=True)
    place.run("stream", "--size", "1x1", *FAST, **rig(place, RIG_KILL_AT_WRITE=write),
              code=-signal.SIGKILL)
    options = ["--governor", "powersave"] if write % 2 else []
    assert "restored" in place.hold(*options, **rig(place)).finish().messages
    assert board.clocks() == board.untouched() and not tree(place / "state")


def test_a_live_runs_record_is_left_alone(place):
    board = Board(place)
    owner = place.hold(*FAST)
    place.hold().finish()
    result = place.run("stream", "--governor", "powersave", "--lock-file", "another", code=3)
    assert "another run" in result.messages and board.clocks() == CHANGED
    owner.finish()
    assert board.clocks() == board.untouched()


@pytest.mark.parametrize("old, new, stays", [
    ("boot_id ", "boot_id 0\nwas ", False), ("devfreq 27800000.gpu", "devfreq dmc", True),
    ("devfreq ", "devfreq ../devfreq/", True), ("max_freq ", "max_freq x", True)])
def test_a_record_from_another_boot_or_for_another_device_is_not_replayed(place, old, new, stays):
    board = Board(place)
    record = kill_while_changed(place, board)
    record.write_text(record.read_text().replace(old, new))
    before = tree(place / "sys/devices")
    assert ("warning" in place.hold().finish().messages) == stays == record.exists()
    assert tree(place / "sys/devices") == before


def test_a_run_that_may_not_replay_warns_and_goes_on(place):
    board = Board(place)
    record = kill_while_changed(place, board)
    board.file("governor").chmod(0o444)
    assert "warning: cannot restore" in place.hold(unprivileged=True).finish().messages
    assert record.exists() and board.clocks() == CHANGED


def test_a_frequency_pinned_with_the_userspace_governor_comes_back(place):
    board = Board(place)
    board.file("governor").write_text("userspace\n")
    pinned = place.put(board.file("userspace/set_freq"), 500 * MHZ)
    process = place.hold("--governor", "performance")
    pinned.write_text("undefined\n")
    process.finish()
    assert board.clocks()[0] == "userspace" and int(pinned.read_text()) == 500 * MHZ
