"""Kernel binaries and tuning results: when they serve, and that nothing bad reaches the driver."""

import os
import shutil

import numpy as np
import pytest
from harness import BUILD, NOBODY, SOURCE, needs_root, opencv_edges, read, tree

# What release 0.1's `tune` wrote on the test driver, under the names it gave. The kernel binary is
# cut off just after its header.
OLD_FILES = SOURCE / "tests/formats/release-0.1"
OLD_DRIVER = {"device": "OpenCL 3.0 v1.g13p0-01eac0"}
OLD_PLAIN = "14d89f900003a443-2adfea6d.tuning"  # no options; groups 48 wide
OLD_THRESHOLD = "002dd4a857074a8d-0ea33c9b.tuning"  # --threshold 40; 32 wide
OLD_WIDE = "55f370c6034d606c-7f87dbfc.tuning"  # --sigma 2 --edges l2 --gain 2; 8 wide
OLD_BINARY = "5746ff5564393dc5-ec83d745.bin"  # no options
WIDE = {"sigma": 2, "blur": 13, "edges": "l2"}
UNTUNED_WIDTH = 16


@pytest.fixture
def binary(place):
    place.put_pictures(1)
    place.run("precompile", "--cache-dir", "scratch", "binaries", driver={})
    (path,) = (place / "binaries").iterdir()
    return path


def run(place, *options, **settings):
    """With a cache that starts empty."""
    shutil.rmtree(place / "cache", ignore_errors=True)
    result = place.run("run", "--cache-dir", "cache", *options, "in", "out",
                       **{"driver": {}, **settings})
    place.check_outputs(1)
    return result


def test_a_binary_serves_and_a_source_build_is_cached(place, binary):
    assert run(place, "--binaries", "binaries").report["kernels"]["origin"] == "binary"
    assert not (place / "cache").exists()
    first = run(place)
    assert first.report["kernels"]["origin"] == "source"
    assert first.report["kernels"]["reason"] in first.messages
    again = place.run("run", "--cache-dir", "cache", "in", "out", driver={})
    assert again.report["kernels"]["origin"] == "binary"


def test_a_file_that_fails_any_check_never_reaches_the_driver(place, binary):
    good = binary.read_bytes()
    source = good.split(b"source ")[1][:16]
    for reason, data in {
            "length": good[:-1], "cut short": good[:40], "checksum": good[:-9] + b"damaged!!",
            "no edgepipe": b"\x7fELF\n\n", "format version": good.replace(b"ls 1", b"ls 7", 1),
            "source": good.replace(source, b"0" * 16), "device": good.replace(b"G52", b"G57", 1),
            "options": good.replace(b"-DEDGES=0", b"-DEDGES=1", 1),
            "driver": good.replace(b"driver 3.0", b"driver 2.1")}.items():
        binary.write_bytes(data)
        result = run(place, "--binaries", "binaries")
        assert result.report["kernels"]["origin"] == "source"
        assert reason in result.report["kernels"]["reason"]
        assert result.counters.binaries_seen == 0


def test_a_driver_update_that_shows_only_in_the_platform_version(place, binary):
    result = run(place, "--binaries", "binaries", driver={"version": "OpenCL 3.0 v1.g24p0"})
    assert "platform_version" in result.report["kernels"]["reason"]


@pytest.mark.parametrize("call", ["clCreateProgramWithBinary", "clBuildProgram", "clCreateKernel"])
def test_a_binary_that_the_driver_refuses(place, binary, call):
    result = run(place, "--binaries", "binaries", driver={"fail": f"{call}:1"})
    assert f"the driver refused it: {call}" in result.report["kernels"]["reason"]


@pytest.mark.parametrize("mode", [0o664, 0o646])
def test_a_binary_that_others_can_write_is_not_loaded(place, binary, mode):
    binary.chmod(mode)
    result = run(place, "--binaries", "binaries")
    assert "not trusted" in result.report["kernels"]["reason"]
    assert result.counters.binaries_seen == 0


@needs_root
def test_another_users_binary_is_loaded_only_if_the_executable_is_theirs(place, binary):
    os.chown(binary, NOBODY, NOBODY)
    assert "not trusted" in run(place, "--binaries", "binaries").report["kernels"]["reason"]
    theirs = shutil.copy(BUILD / "edgepipe", place / "theirs")
    os.chown(theirs, NOBODY, NOBODY)
    result = run(place, "--binaries", "binaries", program=theirs)
    assert result.report["kernels"]["origin"] == "binary"


def test_the_installed_folder_is_found_beside_the_executable(place, binary):
    shutil.copytree(binary.parent, place / "moved/share/edgepipe/binaries")
    (place / "moved/bin").mkdir()
    program = shutil.copy(BUILD / "edgepipe", place / "moved/bin")
    assert run(place, program=program).report["kernels"]["origin"] == "binary"


def test_an_unwritable_cache_only_warns(place):
    place.put_pictures(1)
    place.put("file", "")
    assert "warning: the kernel cache" in run(place, "--cache-dir", "file/cache").messages
    place.run("precompile", "file/binaries", driver={}, code=1)


def test_the_cache_drops_what_was_used_longest_ago(place):
    place.put_pictures(1)
    old = [place.put(f"cache/{number:016x}-00000000.bin", "") for number in range(3)]
    for age, path in enumerate([*old, place.put("cache/holiday.bin", "")]):
        os.truncate(path, 30 << 20)
        os.utime(path, (1000 - age, 1000))
    place.run("run", "--cache-dir", "cache", "in", "out", driver={})
    assert [path.exists() for path in old] == [True, True, False]
    assert (place / "cache/holiday.bin").exists()


def test_a_build_that_hangs_or_fails_says_so(place):
    place.put_pictures(1)
    options = ["run", "--cache-dir", "cache", "in", "out"]
    result = place.run(*options, "--build-timeout", "2", driver={"hang": "clBuildProgram:1"},
                       code=3)
    assert "still building the kernels after 2 s" in result.report["error"]
    result = place.run(*options, driver={"bad_source": 1}, code=3)
    assert "clBuildProgram gave CL_BUILD_PROGRAM_FAILURE (-11)" in result.messages
    assert "no_such_variable" in result.report["error"]


def test_tune_rejects_wrong_pixels_and_its_winner_is_used_and_shipped(place):
    place.put_pictures(1)
    tuning = place.run("tune", "--size", "256x128", "--cache-dir", "tuned",
                       driver={"skip_group": 16}).report["tune"]
    assert all((candidate["ms_per_frame"] is None) == (candidate["group_width"] == 16)
               for candidate in tuning["candidates"][:9]) and tuning["default"]["group_width"] == 16
    assert {candidate["variant"] for candidate in tuning["candidates"]} == {"fused-8", "two-pass-8"}
    winner = tuning["winner"]
    assert winner["group_width"] != 16
    assert (tuning["kept_default"], tuning["reason"]) == (False, "default_rejected")

    place.run("precompile", "--cache-dir", "tuned", "binaries", driver={})
    assert sorted(name.split(".")[1] for name in tree(place / "binaries")) == ["bin", "tuning"]
    result = run(place, "--binaries", "binaries")
    assert result.counters.last_group_width == winner["group_width"]
    assert result.report["kernels"]["origin"] == "binary"
    assert result.report["device"]["variant"] == winner["variant"]
    assert result.report["kernels"]["tuned"] is True

    (stored,) = (place / "binaries").glob("*.tuning")
    stored.write_text(stored.read_text().replace("rows_per_item ", "rows_per_item -"))
    result = run(place, "--binaries", "binaries")
    assert "running untuned" in result.messages and result.counters.last_group_width == 16
    assert result.report["kernels"]["tuned"] is False


def put_old_files(place, *names):
    place.put_pictures(1)
    for name in names:
        place.put(f"cache/{name}", (OLD_FILES / name).read_bytes()).chmod(0o644)


def run_on_old_cache(place, driver=None, **options):
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    result = place.run("run", "--cache-dir", "cache", *words, "in/000.png", "out.png",
                       driver={**OLD_DRIVER, **(driver or {})})
    assert np.array_equal(read(place / "out.png"),
                          opencv_edges(read(place / "in/000.png"), **options))
    return result


def tuned_width(place, driver=None, **options):
    """The width of the groups that were launched, or None if the run was untuned."""
    result = run_on_old_cache(place, driver, **options)
    width = result.counters.last_group_width
    assert result.report["kernels"]["tuned"] is (width != UNTUNED_WIDTH)
    return None if width == UNTUNED_WIDTH else width


def test_each_tuning_of_release_0_1_serves_its_own_options(place):
    put_old_files(place, OLD_PLAIN, OLD_THRESHOLD, OLD_WIDE)
    assert tuned_width(place) == 48
    assert tuned_width(place, threshold=40) == 32
    assert tuned_width(place, **WIDE, gain=2) == 8


@pytest.mark.parametrize("name, options, width", [
    (OLD_PLAIN, {"threshold": 90}, 48), (OLD_THRESHOLD, {"gain": 3}, 32),
    (OLD_WIDE, {**WIDE, "gain": 3}, 8), (OLD_WIDE, {}, None)])
def test_an_old_tuning_serves_other_levels_but_no_other_blur(place, name, options, width):
    put_old_files(place, name)
    assert tuned_width(place, **options) == width


@pytest.mark.parametrize("update", [{"release": "3.1"}, {"version": "OpenCL 3.0 v1.g24p0"},
                                    {"device": "OpenCL 3.0 v1.g24p0"}])
def test_an_old_tuning_is_not_used_on_another_driver(place, update):
    put_old_files(place, OLD_PLAIN, OLD_THRESHOLD)
    assert tuned_width(place, update) is None


def test_tune_saves_what_its_duel_decided(place):
    tuning = place.run("tune", "--size", "128x64", "--cache-dir", "cache", driver={}).report["tune"]
    duel = tuning["duel"]
    # Which of these happens is a matter of chance.
    if duel and duel["wins"] >= duel["wins_needed"]:
        expected = (False, "clear_gain", duel["challenger"])
    else:
        expected = (True, "within_noise" if duel else "none_faster", tuning["default"])
    assert (tuning["kept_default"], tuning["reason"], tuning["winner"]) == expected
    (saved,) = (place / "cache").glob("*.tuning")
    for key in ("variant", "rows_per_item", "group_width", "group_height"):
        assert f"{key} {tuning['winner'][key]}\n" in saved.read_text()


def test_a_new_tuning_outranks_the_old_ones(place):
    put_old_files(place, OLD_PLAIN, OLD_THRESHOLD)
    place.run("tune", "--size", "128x64", "--cache-dir", "cache", driver=OLD_DRIVER)
    (new,) = [path for path in (place / "cache").glob("*.tuning")
              if path.name not in (OLD_PLAIN, OLD_THRESHOLD)]
    # The winner is a matter of chance, so it gets a shape that tells it from the others.
    new.write_text(new.read_text().split("variant ")[0]
                   + "variant fused-8\nrows_per_item 36\ngroup_width 5\ngroup_height 1\n\n")
    assert tuned_width(place) == tuned_width(place, threshold=40) == 5


def test_a_binary_of_release_0_1_is_passed_over(place):
    put_old_files(place, OLD_BINARY)
    result = run_on_old_cache(place)
    assert result.report["kernels"]["origin"] == "source" and result.counters.binaries_seen == 0
    assert "no binary is stored" in result.report["kernels"]["reason"]
    assert run_on_old_cache(place).report["kernels"]["origin"] == "binary"
