"""On FUSE, where case is ignored and inode numbers mean nothing."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from cards import CARD, JPEG, PNG, REFUSED, TWINS, VIDEO
from harness import SOURCE, opencv_edges, picture, read, tree, wait_until
from test_hot_folder import Hot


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


@pytest.mark.parametrize("options", [[], ["--overwrite"], ["--resume"]])
@pytest.mark.parametrize("winner, loser", TWINS)
def test_a_shard_does_not_replace_its_twins_output(place, card, winner, loser, options):
    place.put(f"in/{winner}", PNG)
    place.put(f"in/{loser}", JPEG)
    for name, code in (winner, 0), (loser, 1), (winner, 0):
        result = place.run("run", *options, "--files-from", "-", "in", "card/out",
                           data=name.encode(), code=code)
        assert ("letter case" in result.messages) == bool(code)
        assert np.array_equal(read(card / "out" / winner), opencv_edges(picture(1)))


@pytest.mark.parametrize("winner, loser", TWINS)
def test_nor_does_a_later_name_of_a_live_list(place, card, winner, loser):
    place.put(f"in/{winner}", PNG)
    place.put(f"in/{loser}", JPEG)
    hot = Hot(place, "--overwrite", "in", "card/out")
    assert [hot.send(name)["status"] for name in (winner, loser, winner)] == [
        "done", "failed", "done"]
    hot.process.finish(1)
    assert np.array_equal(read(card / "out" / winner), opencv_edges(picture(1)))


def test_of_two_shards_at_once_one_fails_for_each_twin(place, card):
    for number in range(30):
        place.put(f"upper/IMG_{number}.png", PNG)
        place.put(f"lower/img_{number}.png", JPEG)
    shards = [place.start("run", name, "card/out") for name in ("upper", "lower")]
    assert sum(shard.finish(None).report["frames"]["done"] for shard in shards) == 30


def test_a_named_file_in_another_case_is_not_replaced(place, card):
    place.run("run", "--overwrite", "card/g/a.jpg", "card/R.png", code=2)
    assert tree(place / "stored") == CARD
