"""`run` as people type it: globs, -o, pipes, and what to leave out."""

import os
import signal
import subprocess

import numpy as np
import pytest
from harness import BUILD, encode, opencv_edges, picture, read, tree
from test_decoding import opencv

IMAGE, EDGES = encode(picture()), opencv_edges(picture())


def put(place, *names):
    for name in names:
        place.put(name, IMAGE)


@pytest.mark.parametrize("line", ["{} out", "{} out/", "-o out {}", "{} --output out"])
def test_a_shells_star_into_a_folder(place, line):
    put(place, "p/a.png", "p/a.jpg", "p/b.png", "p/day/c.png", "p/@eaDir/d.png")
    place.put("p/notes.txt", "text")
    star = " ".join(f"p/{name}" for name in os.listdir(place / "p"))
    report = place.run("run", *line.format(star + " p/b.png").split()).report
    assert sorted(tree(place / "out")) == ["a.jpg.png", "a.png.png", "b.png", "day/c.png"]
    assert report["frames"] == {"done": 4, "failed": 0, "skipped": 2}
    assert np.array_equal(read(place / "out/day/c.png"), EDGES)


def test_folders_keep_their_names_and_output_is_not_read_back(place):
    put(place, "one/a.png", "two/a.png")
    for _ in range(2):
        place.run("run", "one/.", "two/", "one/out")
        assert sorted(tree(place / "one/out")) == ["one/a.png", "two/a.png"]
    place.run("run", "two", "one/out", "one/out")
    assert len(tree(place / "one/out")) == 2


def test_a_missing_input_or_a_clash_fails_alone(place):
    put(place, "one/a.png", "two/a.png", ".b.png")
    report = place.run("run", "two/a.png", "one/a.png", "lost", ".b.png", "out", code=1).report
    assert sorted(failure["input"] for failure in report["failures"]) == ["lost", "two/a.png"]
    assert sorted(tree(place / "out")) == [".b.png", "a.png"]


@pytest.mark.parametrize("line, cause", [
    ("a.png b.png c.png", "need a folder"), ("a.png b.png new.png", "need a folder"),
    ("a.png b.png -", "need a folder"), ("a.png b.png .", "would replace an input"),
    ("in a.png .", "OUTPUT is INPUT"), ("--report c.png a.png b.png c.png out", "report"),
    ("a.png - out", "no name"), ("- out/", "no name"), ("in -", "is not"), ("-o out", "expected"),
    ("--files-from c.png in in out", "only one"), ("--resume - new.png", "--resume"),
    ("--report - a.png -", "report needs a file"),
    ("--overwrite a.png new/../in/", "through new, which is not a folder")])
def test_wrong_usage_touches_nothing(place, line, cause):
    put(place, "a.png", "b.png", "c.png", "in/a.png")
    before = tree(place.root)
    assert cause in place.run("run", *line.split(), code=2).messages
    assert {name: data for name, data in tree(place.root).items() if "log-" not in name} == before


def test_one_image_in_a_pipe(place):
    put(place, "a.png")
    for extension in ".png", ".tif", ".bmp":
        output = place.run("run", "-", "-", data=encode(picture(), extension)).output
        assert output.startswith(b"\x89PNG") and np.array_equal(opencv(output), EDGES)
    assert place.run("run", "--format", "pgm", "-o", "-", "a.png").output.endswith(EDGES.tobytes())
    place.run("run", "-", "out.pgm", data=IMAGE)
    assert np.array_equal(read(place / "out.pgm"), EDGES)
    result = place.run("run", "-", "-", data=b"", code=1)
    assert result.output == b"" and "standard input: empty" in result.messages


def test_standard_input_is_saved_in_tmpdir(place):
    line, settings = ["run", "-", "-"], {"data": IMAGE, "env": {"TMPDIR": place / "tmp"}}
    assert str(place / "tmp") in place.run(*line, code=1, **settings).messages
    (place / "tmp").mkdir()
    assert place.run(*line, **settings).output and not os.listdir(place / "tmp")


def test_a_pipe_does_not_lose_a_file_or_reach_a_terminal(place):
    put(place, "a.png")
    with open(place / "a.png", "rb") as source, open(place / "a.png", "ab") as sink:
        place.run("run", "-", "a.png", stdin=source, code=2)
        place.run("run", "a.png", "-", stdout=sink, code=2)
    assert (place / "a.png").read_bytes() == IMAGE
    _, terminal = os.openpty()
    assert "terminal" in place.run("run", "a.png", "-", stdout=terminal, code=2).messages
    assert "terminal" in place.run("run", "-", "b.png", stdin=terminal, code=2).messages
    closed, pipe = os.pipe()
    os.close(closed)
    place.run("run", "a.png", "-", stdout=pipe, code=-signal.SIGPIPE)


@pytest.mark.parametrize("listed", [False, True])
def test_system_folders_and_exclusions(place, listed):
    left_out = ["@eaDir/a.png/SYNO.png", "#recycle/a.png", "x/$Recycle.Bin/a.png", "__MACOSX/a.png",
                "System Volume Information/a.png", "x/thumbs/a.png", "a_small.png", "x/old/a.png"]
    names = [*left_out, "a.png", "old/a.png"]
    put(place, *(f"in/{name}" for name in names))
    report = place.run("run", "--exclude", "thumbs/", "--exclude", "*_small.*", "--exclude",
                       "x/old", *["--files-from", place.put("list", "\n".join(names))] * listed,
                       "in", "out").report
    assert sorted(tree(place / "out")) == ["a.png", "old/a.png"]
    assert report["frames"]["skipped"] == len(left_out)


@pytest.mark.parametrize("folder", ["in", "./in/"])
@pytest.mark.parametrize("glob", ["in/old/", "./in/old", "./old"])
def test_an_exclusion_as_a_shell_completes_it(place, folder, glob):
    put(place, "in/old/a.png", "in/x/old/a.png")
    place.run("run", "--exclude", glob, folder, "out")
    assert sorted(tree(place / "out")) == ["x/old/a.png"]


@pytest.mark.parametrize("device", ["auto", "opencl"])
def test_notices_fit_80_columns(place, device):
    put(place, "in/a.png", "in/.hidden")
    lines = place.run("run", "--cache-dir", "new", "in", "out", device=device).messages.splitlines()
    assert len(lines) > 2 and max(map(len, lines)) <= 80, lines


def test_short_options_and_help(place):
    put(place, "in/a.png", "in/.hidden")
    assert place.run("run", "-q", "in", "out").messages == ""
    assert "skipped: hidden" in place.run("run", "-v", "in", "out").messages
    place.run("stream", "--size", "1x1", "-o", "frames", data=bytes(3))
    assert (place / "frames").read_bytes() == bytes(3)
    for command in "run", "score", "stream", "bench", "precompile", "tune", "doctor":
        helps = {subprocess.check_output([BUILD / "edgepipe", *line], text=True)
                 for line in (["help", command], [command, "-h"], [command, "--help"])}
        (text,) = helps
        assert text.startswith(f"Usage: edgepipe {command} ")
