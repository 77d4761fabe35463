"""On FUSE, where case is ignored, inode numbers mean nothing, and times are coarse."""

import importlib.util
import os
import subprocess
import sys

import numpy as np
import pytest
from cards import CARD, JPEG, PNG, REFUSED, TWINS, VIDEO
from harness import SOURCE, opencv_edges, picture, read, tree, wait_until


@pytest.fixture
def card(place):
    """`card` is the mount, and `stored` is the folder behind it."""
    if not importlib.util.find_spec("fusepy"):
        pytest.skip("python3-fusepy is not installed")
    mount = place / "card"
    mount.mkdir()
    for name, data in CARD.items():
        place.put(f"stored/{name}", data)
    server = subprocess.Popen([sys.executable, SOURCE / "tests/support/caseless_mount.py",
                               place / "stored", mount])
    wait_until(lambda: mount.is_mount() or server.poll() is not None)
    if not mount.is_mount():
        pytest.skip("this user cannot mount with FUSE")
    yield mount
    server.terminate()
    server.wait()


@pytest.mark.parametrize("line", REFUSED)
def test_another_spelling_is_refused_too(place, card, line):
    place.run(*line.split(), prefix=["env", "-C", card], code=2)
    assert tree(place / "stored") == CARD and not (card / "out").exists()


def test_input_is_known_through_another_mount(place, card):
    assert "OUTPUT is INPUT" in place.run("run", "stored/g", "card/g", code=2).messages
    assert tree(place / "stored") == CARD


def test_frames_are_not_appended_to_their_input_or_report(place, card):
    with open(card / "V.Y4M", "ab") as frames:
        place.run("stream", "card/v.y4m", stdout=frames, code=2)
        place.run("stream", "--report", "card/v.y4m", data=VIDEO, stdout=frames, code=2)
    assert tree(place / "stored") == CARD


def test_output_inside_input_is_not_read_back(place, card):
    (card / "Photos/Edges").mkdir()
    for _ in range(2):
        assert place.run("run", "card/Photos", "card/photos/edges").report["frames"]["done"] == 1


@pytest.mark.parametrize("winner, loser", TWINS)
def test_the_same_twin_loses_every_time(place, card, winner, loser):
    place.put(f"in/{winner}", PNG)
    place.put(f"in/{loser}", JPEG)
    for options in [], [], ["--resume"]:
        (failure,) = place.run("run", *options, "in", "card/out", code=1).report["failures"]
        assert failure["input"] == f"in/{loser}" and "collides" in failure["reason"]
        assert list(tree(place / "stored/out")) == [winner]
        assert np.array_equal(read(card / "out" / winner), opencv_edges(picture(1)))


def test_twins_are_two_files_where_case_matters(place):
    names = sorted(name for pair in TWINS for name in pair)
    for name in names:
        place.put(f"in/{name}", PNG)
    place.run("run", "in", "IN", "--report", "IN/A.PNG")
    assert sorted(tree(place / "IN")) == ["A.PNG", *names]


def test_a_backup_takes_no_name_that_is_taken_in_another_case(place, card):
    place.put("stored/R.PNG~", "earlier")
    place.run("run", "card/g/a.jpg", "card/R.png")
    assert (card / "r.png~").read_text() == "earlier" and (card / "r.png.~1~").read_bytes() == PNG


@pytest.mark.parametrize("written, done", [(1001, 1), (1002, 0)])
def test_resume_distrusts_an_output_from_its_inputs_own_tick(place, card, written, done):
    place.run("run", "card/r.png", "out.png")
    os.utime(place / "stored/r.png", (1001.5, 1001.5))
    os.utime(place / "out.png", (written, written))
    assert place.run("run", "--resume", "card/r.png", "out.png").report["frames"]["done"] == done
