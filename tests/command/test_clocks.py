"""Clocks on several SoCs' layouts, and the record. tests/board has what needs a real kernel."""

import os
import signal

import pytest
from boards import MHZ, SOCS, Board
from harness import SOURCE, tree

FAST = ["--governor", "performance", "--min-freq", "400", "--max-freq", "600"]
CHANGED = ("performance", 400, 600)


def rig(**more):
    return {"rigged": True, "env": {"RIG_LOCK_FILE": "gpu.lock", **more}}


def kill_while_changed(place, board):
    process = place.hold(*FAST, **rig())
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
    board = Board(place)
    process = place.hold(*FAST, **rig(), preexec_fn=lambda: signal.signal(1, signal.SIG_DFL))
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
    assert hint in place.run("stream", *options, **rig(), code=3).messages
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


@pytest.mark.parametrize("before, options, during", [
    ((200, 400), ["--min-freq", "600"], (600, 600)),
    ((600, 800), ["--max-freq", "400"], (400, 400)),
    ((500, 600), ["--min-freq", "200", "--max-freq", "297"], (200, 297)),
    ((297, 400), ["--min-freq", "600", "--max-freq", "800"], (600, 800))])
def test_limits_never_cross_on_an_old_kernel(place, before, options, during):
    board = Board(place, "rk3399")
    for name, mhz in zip(("min_freq", "max_freq"), before):
        board.file(name).write_text(f"{mhz * MHZ}\n")
    process = place.hold(*options, **rig(RIG_OLD_KERNEL=1))
    assert board.clocks()[1:] == during
    assert "warning" not in process.finish().messages
    assert board.clocks()[1:] == before


@pytest.mark.parametrize("version, restored", [
    (1, ("simple_ondemand", 300, 900)), (2, ("userspace", 400, 700))])
def test_a_record_of_each_version_is_replayed(place, version, restored):
    board = Board(place)
    record = kill_while_changed(place, board)
    pinned = place.put(board.file("userspace/set_freq"), "undefined\n")
    sample = (SOURCE / f"tests/formats/clocks-{version}").read_text().splitlines(keepends=True)
    sample[1] = record.read_text().splitlines(keepends=True)[1]  # this boot's id
    record.write_text("".join(sample))
    assert "restored" in place.hold().finish().messages
    assert board.clocks() == restored and not tree(place / "state")
    assert pinned.read_text() == ("undefined\n" if version == 1 else f"{500 * MHZ}\n")


def test_a_damaged_record_does_not_block_a_run_that_sets_clocks(place):
    board = Board(place)
    place.put("state/clocks", "damaged")
    process = place.hold(*FAST)
    assert board.clocks() == CHANGED and "clocks.unrestored" in process.finish().messages
    assert tree(place / "state") == {"clocks.unrestored": b"damaged"}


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
