"""A new user with sudo on a new Debian 13. This machine's OpenCV judges what comes out."""

import json
import os
import shlex
import subprocess

import cv2
import pytest
from harness import SOURCE, Place, encode, opencv_blur, opencv_edges, picture, read, tree
from numpy.testing import assert_array_equal

# Between them they build every file in kernels/ that a folder job can reach.
JOBS = {
    "plain": ("", lambda path: opencv_edges(read(path))),
    "wide": ("--sigma 2 --edges l2 --border replicate",
             lambda path: opencv_edges(read(path), 0, 2.0, "l2", border="replicate")),
    "canny": ("--canny 30,90", lambda path: cv2.Canny(opencv_blur(read(path)), 30, 90)),
    "colour": ("--color --sigma 3", lambda path: opencv_blur(cv2.imread(str(path)), 0, 3)),
}
SIZES = [(1919, 1079), (333, 5), (1, 70), (70, 1)]


def put_inputs(place):
    place.put("photos/harbour.jpg", (SOURCE / "images/harbour.jpg").read_bytes())
    for width, height in SIZES:
        place.put(f"photos/{width}.jpg", encode(picture(1, width, height, 3), ".jpg"))
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=SOURCE)
    subprocess.run(["tar", "-cf", place / "home.tar", "--ignore-failed-read", "-C", place.root,
                    "photos", "-C", SOURCE, "--null", "-T", "-"], input=names, check=True)


def in_the_root(script, user="root"):
    line = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "runuser", "-l", user, "-c", script]
    return f'chroot "$1" {shlex.join(line)}'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """It has the photographs, and in out/ what was made of them."""
    place = Place(tmp_path_factory.mktemp("debian13"))
    put_inputs(place)
    commands = ["CI=true scripts/demo.sh", "mkdir out", "mv edges out/demo", *(
        f"build/release/edgepipe run --device opencl {options} --report out/{name}.json "
        f"photos out/{name}" for name, (options, _) in JOBS.items()), "cp -r .cache/edgepipe out"]
    hooks = ["tar-in home.tar /etc/skel",
             in_the_root("useradd -m user && echo 'user ALL=NOPASSWD:ALL' >/etc/sudoers.d/user"),
             in_the_root(" && ".join(commands), "user"), "copy-out /home/user/out ."]
    subprocess.run(["mmdebstrap", "--variant=apt", "--include=passwd,sudo",
                    "--dpkgopt=force-unsafe-io", *(f"--customize-hook={hook}" for hook in hooks),
                    "trixie", "/dev/null", *os.environ["DEBIAN_SOURCE"].splitlines()],
                   cwd=place.root, stdin=subprocess.DEVNULL, check=True)
    return place


def test_the_demo_gives_an_edge_map_for_each_image(home):
    assert sorted(tree(home / "out/demo")) == ["badge.png", "harbour.png", "rings.png"]
    assert_array_equal(read(home / "out/demo/harbour.png"),
                       opencv_edges(read(SOURCE / "images/harbour.jpg")))


@pytest.mark.parametrize("name", JOBS)
def test_photographs_get_the_bytes_of_opencv_through_opencl(home, name):
    report = json.loads((home / f"out/{name}.json").read_text())
    assert report["device"]["backend"] == "opencl"
    for photo in (home / "photos").iterdir():
        result = cv2.imread(str(home / f"out/{name}/{photo.stem}.png"), cv2.IMREAD_UNCHANGED)
        assert_array_equal(result, JOBS[name][1](photo), photo.name)


def test_each_binary_is_cached_and_the_demos_is_used_again(home):
    assert len(list((home / "out/edgepipe").rglob("*.bin"))) == len(JOBS)
    assert json.loads((home / "out/plain.json").read_text())["kernels"]["origin"] == "binary"
