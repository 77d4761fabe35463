"""Runs docs/recipes.md as it is written."""

import contextlib
import json
import os
import re
import signal
import subprocess

import cv2
import numpy as np
from harness import BUILD, SOURCE, encode, picture, read, tree, wait_until
from recipes import recipes

SH = recipes("recipes.md")
ON_THE_CPU = (f'edgepipe() {{ "{BUILD}/edgepipe" "$1" --device cpu --sysfs-root sys '
              '--state-dir state "${@:2}"; }')


def script(heading):
    return ["bash", "-e", "-o", "pipefail", "-c", "\n".join([ON_THE_CPU, *SH[heading]])]


def follow(place, heading):
    """Gives the variables that the recipe's Python leaves, if it has any."""
    subprocess.run(script(heading), cwd=place.root, check=True)
    section = (SOURCE / "docs/recipes.md").read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    variables = {}
    with contextlib.chdir(place.root):
        for block in re.findall(r"^```python\n(.*?)^```", section, re.M | re.S):
            exec(block, variables)
    return variables


def noisy(pixels, sigma=3):
    noise = np.random.default_rng(1).normal(0, sigma, pixels.shape)
    return np.clip(np.rint(pixels + noise), 0, np.iinfo(pixels.dtype).max).astype(pixels.dtype)


def test_culling(place):
    scene = picture(1, 1600, 1200)
    place.put("photos/sharp.jpg", encode(scene, ".jpg"))
    place.put("photos/soft one.jpg", encode(noisy(cv2.GaussianBlur(scene, (0, 0), 5)), ".jpg"))
    follow(place, "Culling blurry photographs")
    assert list(tree(place / "photos")) == ["sharp.jpg"]
    assert list(tree(place / "blurry")) == ["soft one.jpg"]


def test_a_faint_scratch(place):
    plate = np.full((200, 300), 2030, np.uint16)
    plate[99:102, 50:250] -= 12
    place.put("plate.tif", encode(noisy(plate, 2), ".tif"))
    follow(place, "A faint scratch in 12-bit data")
    edges = read(place / "scratch.png") > 0
    assert edges[94:107, 50:250].any(axis=0).mean() > 0.95
    edges[94:107, 44:256] = False
    assert not edges.any()


def test_finding_a_page(place):
    corners = np.array([(500, 200), (1600, 300), (1500, 1350), (400, 1200)])
    desk = cv2.fillPoly(np.full((1536, 2048, 3), (40, 70, 110), np.uint8), [corners], (230,) * 3)
    cv2.putText(desk, "Invoice", (650, 600), cv2.FONT_HERSHEY_SIMPLEX, 5, (0, 0, 0), 9)
    place.put("desk.jpg", encode(desk, ".jpg"))
    found = follow(place, "Finding a page")["corners"]
    assert np.abs(np.array(sorted(found.tolist())) - sorted((corners / 2).tolist())).max() <= 4


def test_lanes(place):
    road = np.full((720, 1280), 70, np.uint8)
    road[:380] = picture(2, 1280, 380)
    for top, bottom in (580, 260), (700, 1020):
        cv2.line(road, (top, 400), (bottom, 720), 230, 8)
    place.put("road.jpg", encode(noisy(road), ".jpg"))
    x, y = follow(place, "Lanes in a region")["lines"].reshape(-1, 2).T
    is_left, is_right = abs(x + y - 980) < 12, abs(x - y - 300) < 12
    assert is_left.any() and is_right.any() and (is_left | is_right).all()


def test_focus_peaking(place):
    scene = picture(3, 400, 200, 3)
    scene[:, 200:] = cv2.GaussianBlur(scene, (0, 0), 3)[:, 200:]
    place.put("photo.jpg", encode(scene, ".jpg"))
    follow(place, "Focus peaking")
    peaking = place.open("peaking.png")
    is_red = (peaking == (255, 0, 0)).all(axis=2)
    assert is_red[:, :200].mean() > 0.02 and not is_red[:, 204:].any()
    assert np.array_equal(peaking[~is_red], place.open("photo.jpg")[~is_red])


def test_a_hot_folder(place):
    def events():
        lines = log.read_text().splitlines(keepends=True) if log.exists() else []
        return {event["input"]: event["status"]
                for event in (json.loads(line) for line in lines if line.endswith("\n"))}

    def is_watching():
        place.put("inbox/.probe", "")
        return events()

    log = place / "events.jsonl"
    (place / "inbox/day").mkdir(parents=True)
    shell = subprocess.Popen(script("A hot folder"), cwd=place.root, start_new_session=True)
    try:
        wait_until(is_watching)
        place.put("inbox/written.png", encode(picture(1)))
        place.put("upload", encode(picture(2))).rename(place / "inbox/day/moved.png")
        wait_until(lambda: len(events()) == 3)
    finally:
        os.killpg(shell.pid, signal.SIGTERM)
        shell.wait()
    assert events() == {"inbox/.probe": "skipped", "inbox/written.png": "done",
                        "inbox/day/moved.png": "done"}
    place.check_outputs(2, "inbox", "edges")


def test_plain_canny(place):
    place.put("grey.png", encode(picture(4)))
    follow(place, "Plain cv2.Canny")
    assert np.array_equal(read(place / "edges.png"), cv2.Canny(picture(4), 50, 150))


def test_no_recipe_is_left_out():
    assert len(SH) == 7
