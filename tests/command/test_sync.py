"""--sync puts a file on the disk before its name, and its name after, and syncs nothing else."""

import os
import re
import shutil

import pytest
from cards import PNG, VIDEO
from harness import unsanitized

pytestmark = [unsanitized,
              pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")]


def steps(place, line, **settings):
    """Each sync and rename in order, with the last path that it names."""
    place.run(*line.split(), "--threads", "1", "--report", os.devnull, **settings,
              prefix=["strace", "-fyzqq", "-o", "trace", "-e", "trace=/sync|rename"])
    trace = re.sub(r"\.edgepipe-[\d-]+\.tmp", "TEMPORARY", (place / "trace").read_text())
    return [f"{call} {os.path.relpath(place / path, place.root)}"
            for call, path in re.findall(r'(\w*sync\w*|rename)\w*\(.*[<"]([^<>"]+)[>"]', trace)
            if path != os.devnull]


def test_an_image_and_its_new_folders(place):
    place.put("in/day/a.png", PNG)
    assert steps(place, "run in plain") == ["rename plain/day/a.png"]
    assert steps(place, "run --sync in out") == [
        "fsync .", "fsync out", "fsync out/day/TEMPORARY", "rename out/day/a.png",
        "fsync out/day/a.png", "fsync out/day"]
    assert steps(place, "run --sync --resume in out") == []


def test_a_video_that_replaces_another(place):
    (place / "to").mkdir()
    assert steps(place, "stream - to/x", data=VIDEO) == []
    assert steps(place, "stream --sync - to/x", data=VIDEO) == [
        "rename to/x.part", "fsync to/x.part", "rename to/x", "fsync to/x", "fsync to"]


def test_a_rename_that_fails_leaves_no_file(place):
    place.put("in/a.png", PNG)
    result = place.run("run", "--report", os.devnull, "in", "out", code=1,
                       prefix=["strace", "-fo", "trace", "-e", "inject=/^rename:error=EIO"])
    assert "Input/output error" in result.messages and not os.listdir(place / "out")


def test_standard_output_as_a_file_or_a_pipe(place):
    with open(place / "o", "wb") as frames:
        assert steps(place, "stream --sync", data=VIDEO, stdout=frames) == ["fsync o"]
    assert place.run("stream", "--sync", data=VIDEO).output == (place / "o").read_bytes()
