"""That a report says what made it: the version and the filter."""

import subprocess

import pytest
from harness import BUILD

DEFAULTS = {"blur": 5, "sigma": 0, "edges": "l1", "gain": 1, "threshold": None,
            "canny": None, "color": False, "border": "reflect101", "range": "full",
            "window": None, "depth": None, "dilate": None, "close": None, "overlay": None,
            "score": False}


def test_the_version_is_the_commands(place):
    place.put_pictures(1)
    printed = subprocess.check_output([BUILD / "edgepipe", "--version"], text=True)
    assert place.run("run", "in", "out").report["version"] == printed.split()[1]


@pytest.mark.parametrize("options, changes", [
    ("", {}),
    ("--blur 3 --threshold 0", {"blur": 3, "threshold": 0}),
    ("--canny 150,50.5", {"canny": {"low": 50.5, "high": 150}}),
    ("--range limited", {"range": "limited"}),
    ("--depth 12", {"window": "0,4095"}),
    ("--color", {"color": True, "edges": "none"}),
    ("--sigma 2 --edges l2 --gain 1/4 --border replicate",
     {"blur": 13, "sigma": 2, "edges": "l2", "gain": 0.25, "border": "replicate"})])
def test_the_filter_is_the_one_in_force(place, options, changes):
    place.put_pictures(1)
    report = place.run("run", *options.split(), "in", "out").report
    assert report["filter"] == {**DEFAULTS, **changes}
