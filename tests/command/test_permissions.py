"""An output is no more open than its input, and one that is replaced keeps its mode."""

import os

import pytest
from cards import PNG, VIDEO
from harness import NOBODY, needs_root
from test_replacing import each_writer, write


def modes(place, *names):
    return [f"{(place / name).stat().st_mode & 0o777:o}" for name in names]


def test_new_files_and_folders_follow_their_inputs_and_the_umask(place):
    for name, mode in {"a": 0o600, "b": 0o640, "c": 0o444, "d": 0o777, "own/e": 0o644}.items():
        place.put(f"in/{name}.png", PNG).chmod(mode)
    (place / "in/own").chmod(0o700)
    (place / "in").chmod(0o750)
    place.run("run", "in", "new/out", "--report", "r.json", umask=0o002)
    assert modes(place, *(f"new/out/{name}.png" for name in "abcd")) == ["600", "640", "644", "664"]
    assert modes(place, "new", "new/out", "new/out/own", "r.json") == ["750", "750", "700", "640"]
    place.run("run", "in/c.png", "in/d.png", "open/", umask=0o022)
    place.run("run", "in/a.png", "in/d.png", "shut/", umask=0o022)
    assert modes(place, "open", "shut", "shut/d.png") == ["755", "700", "644"]


@pytest.mark.parametrize("command, data", [("run --format png", PNG), ("stream", VIDEO),
                                           ("stream --sync", VIDEO)])
def test_a_pipe_leaves_it_to_the_umask_and_a_redirected_file_does_not(place, command, data):
    place.put("in", data).chmod(0o600)
    place.run(*command.split(), "in", "named", umask=0o022)
    place.run(*command.split(), "-", "piped", data=data, umask=0o022)
    with open(place / "in", "rb") as file:
        place.run(*command.split(), "-", "redirected", stdin=file, umask=0o022)
    assert modes(place, "named", "piped", "redirected") == ["600", "644", "600"]


@each_writer
@pytest.mark.parametrize("mode", ["600", "666"])
def test_a_rerun_keeps_a_chmod(place, writer, mode):
    write(place, writer, "x")
    (place / "x").chmod(int(mode, 8))
    write(place, writer, "x")
    assert modes(place, "x") == [mode]


@needs_root
def test_another_group_gets_what_others_get(place):
    os.chown(place.put("in.png", PNG), -1, NOBODY)
    (place / "in.png").chmod(0o640)
    (place / "theirs").mkdir()
    os.chown(place / "theirs", -1, NOBODY)
    (place / "theirs").chmod(0o2755)
    for name in "x.png", "theirs/x.png":
        place.run("run", "in.png", name, umask=0o022)
    assert modes(place, "x.png", "theirs/x.png") == ["600", "640"]
    os.chown(place / "x.png", NOBODY, NOBODY)
    place.run("run", "in.png", "x.png")
    assert (place / "x.png").stat()[4:6] == (NOBODY, NOBODY)


@pytest.mark.parametrize("writer", ["video", "synced video"])
def test_a_video_does_not_replace_a_write_protected_file(place, writer):
    write(place, writer, "x")
    (place / "x").chmod(0o444)
    assert "denied" in write(place, writer, "x", unprivileged=True, code=1).messages
