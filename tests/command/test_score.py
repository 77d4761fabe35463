"""`edgepipe score`."""

import json
import os
import signal

import cv2
import numpy as np
import pytest
from harness import UNFILTERED, encode, opencv_blur, picture, read, tree
from test_pages import PAGES, scan

PNG = encode(picture())


def sharpness(grey):
    return pytest.approx(cv2.Laplacian(grey, cv2.CV_64F).var(), rel=1e-9, abs=1e-6)


def scores(place, *arguments, **settings):
    lines = place.run("score", *arguments, **settings).output.decode().splitlines()
    return [(name, float(number)) for number, name in (line.split("\t") for line in lines)]


def records(place, *arguments):
    return list(map(json.loads, place.run("score", "--json", *arguments).output.splitlines()))


@pytest.mark.parametrize("driver", [None, {}], ids=["cpu", "gpu"])
def test_lines_keep_the_inputs_order_though_the_first_ends_last(place, driver):
    pictures = {"z.png": picture(9, 1500, 1000), "one/b.png": picture(1, 1, 1),
                **{f"in/{number:02}.png": picture(number, 3 + number) for number in range(20)},
                "a.png": picture(2)}
    for name, pixels in pictures.items():
        place.put(name, encode(pixels))
    place.put("in/notes.txt", "text")
    before = tree(place.root)
    found = scores(place, "--threads", 4, "z.png", "one/b.png", "in", "a.png", "z.png",
                   driver=driver)
    assert found == [(name, sharpness(pictures[name])) for name in [*pictures, "z.png"]]
    assert {name for name in tree(place.root) if name.endswith("png")} == {*before} - {
        "in/notes.txt"}


def test_json_has_the_size_and_any_page(place):
    colour = picture(3, channels=3)
    place.put("a.png", encode(colour))
    place.put("scan.tif", scan())
    first, *pages = records(place, "a.png", "scan.tif")
    assert first == {"input": "a.png", "width": 67, "height": 41,
                     "sharpness": sharpness(cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY))}
    assert [(page["page"], page["sharpness"]) for page in pages] == [
        (number, sharpness(pixels)) for number, pixels in enumerate(PAGES, 1)]
    assert records(place, "--page", 2, "scan.tif") == [pages[1]]


def test_the_options_that_shape_what_is_measured(place):
    place.put("a.png", PNG)
    place.put("deep.png", encode(picture().astype(np.uint16) + 1000))
    assert scores(place, "--blur", 5, "a.png") == [("a.png", sharpness(opencv_blur(picture())))]
    assert scores(place, "--window", "1000,1255", "deep.png") == [
        ("deep.png", sharpness(picture()))]
    assert scores(place, "-", data=PNG) == [("-", sharpness(picture()))]


def test_a_bad_file_fails_alone_and_names_that_would_clash_in_a_run_do_not(place):
    names = ["a.jpg", "a.png", "a.jpg.jpeg", "left-out.png", "two\nlines\t\x1b.png"]
    for name in names:
        place.put(f"in/{name}", PNG)
    place.put("in/cut.jpg", encode(picture(), ".jpg")[:1200])
    line = ["--exclude", "left*", "in"]
    assert [name for name, _ in scores(place, *line, "gone", code=1)] == [
        "in/a.jpg", "in/a.png", "in/a.jpg.jpeg", "in/two\\x0alines\\x09\\x1b.png"]
    assert len(scores(place, "--lenient", *line)) == 5


def test_a_list_keeps_its_order_and_a_live_one_is_answered_at_once(place):
    place.put_pictures(3)
    place.put("list", "002.png\n000.png\n")
    assert [name for name, _ in scores(place, "--files-from", "list", "in")] == [
        "in/002.png", "in/000.png"]
    process = place.start("score", "--files-from", "-", "in")
    for name in b"001.png\n", b"000.png\n":
        process.stdin.write(name)
        process.stdin.flush()
        assert process.stdout.readline().endswith(b"\tin/" + name)
    process.finish()


@pytest.mark.parametrize("line", [
    "score", "score --canny 1,2 a.png", "score --edges l2 a.png", "score --color a.png",
    "score --threshold 9 a.png", "score --close 3 a.png", "score --format png a.png",
    "score -o out a.png", "score --resume a.png", "score --report - a.png", "score - -",
    "score --report a.png --overwrite .", "score --files-from - a.png", "score --score a.png",
    "run --score a.png b.png", "run --json a.png b.png", "stream --score"])
def test_wrong_usage(place, line):
    place.put("a.png", PNG)
    result = place.run(*line.split(), code=2)
    assert result.messages and not result.output and (place / "a.png").read_bytes() == PNG


def test_where_the_lines_cannot_go(place):
    with open(place.put("in/a.png", PNG), "ab") as image:
        place.run("score", "in", stdout=image, code=2)
    assert (place / "in/a.png").read_bytes() == PNG
    with open("/dev/full", "wb") as full:
        place.run("score", "in", stdout=full, code=1)
    closed, pipe = os.pipe()
    os.close(closed)
    place.run("score", "in", stdout=pipe, code=-signal.SIGPIPE)


def test_it_measures_what_crop_and_resize_leave(place):
    place.put("a.png", PNG)
    shaping = ["--crop", "60x30+3+5", "--resize", 40]
    place.run("run", *UNFILTERED, *shaping, "a.png", "small.png")
    assert records(place, *shaping, "a.png") == [
        {"input": "a.png", "width": 40, "height": 20,
         "sharpness": sharpness(read(place / "small.png"))}]


def test_a_jpeg_that_shrinks_much_scores_as_its_pixels_do(place):
    jpeg = place.put("a.jpg", encode(picture(0, 400, 300), ".jpg"))
    place.put("a.pgm", encode(read(jpeg), ".pgm"))
    lines = place.run("score", "--resize=100", "a.jpg", "a.pgm").output.splitlines()
    assert lines[0].split()[0] == lines[1].split()[0]
