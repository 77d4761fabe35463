"""--resume keeps an output only if it is intact, and of these very bytes and options."""

import os
import re
import shutil
from pathlib import Path

import pytest
from boards import Board
from harness import SOURCE, encode, opencv_edges, picture, read, tree, wait_until

TINY = encode(picture(0, 2, 2, 3))
# Outputs of earlier releases, with options and an input that give their pixels.
OLD = {"note-1.pgm": ("--blur 1 --edges none", b"P5 2 2 255 abcd"),
       "release-0.2/canny.png": ("--canny 50,150 --edges l2", TINY),
       "release-0.2/color.ppm": ("--color --sigma 2", TINY),
       "release-0.2/depth.jpg": ("--depth 12 --threshold 40 --quality 80", TINY)}


def resume(place, *options, **settings):
    return place.run("run", "--resume", *options, "in", "out", **settings).report["frames"]["done"]


@pytest.mark.parametrize("kind, extension", [("png", "png"), ("jpeg", "jpg"), ("pgm", "pgm")])
def test_exactly_what_is_wrong_is_redone(place, kind, extension):
    def run(*options):
        return resume(place, "--format", kind, *options)

    for number in range(8):
        place.put(f"in/{number}.png", encode(picture(number, 300, 200)))
    assert run() == 8
    whole = tree(place / "out")
    outputs = sorted((place / "out").glob(f"*.{extension}"))
    outputs[0].unlink()
    for path, end in zip(outputs[1:], [-1, 12, 5000]):
        path.write_bytes(path.read_bytes()[:end])
    place.run("run", "--gain", "2", "in/4.png", outputs[4])
    with open(outputs[5], "r+b") as holed:
        holed.seek(8192)
        holed.write(bytes(4096))
    os.utime(outputs[6], (1, 1))
    os.utime(place / "in/7.png", (4e9, 4e9))
    assert run() == 6 and tree(place / "out") == whole
    assert run("--blur", "5", "--threads", "1") == 0
    assert run("--quality", "9") == (8 if kind == "jpeg" else 0)
    assert run("--background", "12") == 8


def test_every_option_of_runs_own_is_in_the_note_or_known_not_to_bear_on_it(place):
    bearing = {"format": "jpeg", "background": 9, "page": 1,
               "small": None, "quality": "9 --format jpeg", "crop": "1x1+0+0", "resize": 1}
    others = ("lenient resume exclude files-from null output report events overwrite sync quiet "
              "verbose")
    own = place.run("run", "--help").output.decode().partition("Files:")[2].partition("--help")[0]
    assert set(re.findall(r"^ {2}.{4}--([\w-]+)", own, re.M)) == {*bearing, *others.split()}
    lines = ["", "--window auto", "--depth 9",
             *(f"--{name} {value or ''}" for name, value in bearing.items())]
    outputs = [place.run("run", *line.split(), "-", "-", data=TINY).output for line in lines]
    assert len({re.search(rb"options 2: (.*) input=", data)[1] for data in outputs}) == len(lines)


def test_inputs_that_swap_names(place):
    place.put_pictures(3)
    resume(place)
    for old, new in ("000", "x"), ("001", "000"), ("x", "001"):
        os.rename(place / f"in/{old}.png", place / f"in/{new}.png")
    assert resume(place) == 2
    place.check_outputs(3)


def test_a_second_card_with_the_same_names_sizes_and_times(place):
    for card in 1, 2:
        os.utime(place.put("in/IMG_1.pgm", encode(picture(card), ".pgm")), (1000, 1000))
        result = place.run("run", "--resume", "in", "out")
        assert (read(place / "out/IMG_1.png") == opencv_edges(picture(card))).all()
        assert result.report["replaced_from_other_input"] == card - 1
    assert "1 had been made from other input" in " ".join(result.messages.split())


def test_an_input_that_changes_after_it_was_read(place):
    board = Board(place)
    board.heat("gpu-thermal", 99)
    place.put_pictures(1)
    process = place.start("run", "in", "out")
    process.wait_for("too hot")
    place.put("in/000.png", encode(picture(9)))
    board.heat("gpu-thermal", 40)
    process.finish()
    assert resume(place) == 1
    place.check_outputs(1)


def test_an_input_that_changes_while_it_is_read_fails(place):
    """With room for one frame, the second input waits between its header and its pixels."""
    def is_open(path):
        return path in (link.resolve() for link in Path(f"/proc/{process.pid}/fd").iterdir())

    board = Board(place)
    board.heat("gpu-thermal", 99)
    paths = [place.put(f"in/{name}.pgm", encode(picture(0, 600, 600), ".pgm")) for name in "ab"]
    process = place.start("run", "--memory", "1", "--threads", "2", "in", "out")
    process.wait_for("too hot")
    wait_until(lambda: all(map(is_open, paths)))
    for path in paths:
        path.write_bytes(encode(picture(1, 600, 600), ".pgm"))
    board.heat("gpu-thermal", 40)
    (failure,) = process.finish(1).report["failures"]
    assert "changed while it was read" in failure["reason"] and len(tree(place / "out")) == 1


def test_a_damaged_input_and_then_the_whole_one(place):
    whole = encode(picture(0, 300, 200))
    place.put("in/a.png", whole[:len(whole) // 2])
    place.put("in/b.png", whole)
    assert resume(place, code=1) == 1
    assert [resume(place, "--lenient") for _ in range(2)] == [1, 0]
    assert resume(place, code=1) == 0
    os.utime(place.put("in/a.png", whole), (1, 1))
    assert resume(place, "--lenient") == 1
    place.check_outputs(2)


def test_an_edited_output_is_neither_skipped_nor_lost(place):
    place.put_pictures(2)
    resume(place, "--format", "pgm")
    edited = (place / "out/000.pgm").read_bytes()[:-3] + b"ink"
    place.put("out/000.pgm", edited)
    assert resume(place, "--format", "pgm", code=1) == 0
    assert (place / "out/000.pgm").read_bytes() == edited
    assert resume(place, "--format", "pgm", "--overwrite") == 1


def test_an_output_holds_no_path_and_is_the_same_through_a_pipe(place):
    data = encode(picture())
    place.put("a.png", data)
    for kind in "png", "jpeg", "pgm":
        place.run("run", "--format", kind, "a.png", "out")
        assert place.run("run", "--format", kind, "-", "-", data=data).output == (
            place / "out").read_bytes()


def test_concurrent_runs_resume_into_one_folder(place):
    place.put_pictures(150)
    for process in [place.start("run", "--resume", "in", "out") for _ in range(4)]:
        process.finish()
    place.check_outputs(150)


@pytest.mark.parametrize("name", OLD)
def test_an_earlier_releases_output_gets_the_new_note_if_its_pixels_are_right(place, name):
    options, source = OLD[name]
    output = shutil.copy(SOURCE / "tests/formats" / name, place.root)
    line, old = ["run", *options.split(), "in.png", output], Path(output).read_bytes()
    place.put("in.png", encode(picture(1, 9, 9, 3)))
    assert "--overwrite" in place.run(*line, "--resume", code=1).messages
    assert Path(output).read_bytes() == old
    place.put("in.png", source)
    assert [place.run(*line, "--resume").report["frames"]["skipped"] for _ in range(2)] == [0, 1]
    new = Path(output).read_bytes()
    for data, options in (old, []), (old[:-9], ["--resume"]):
        Path(output).write_bytes(data)
        place.run(*line, *options)
        assert Path(output).read_bytes() == new


def test_an_earlier_releases_output_with_one_other_pixel_is_kept(place):
    place.put("in.pgm", b"P5 2 2 255 abce")
    shutil.copy(SOURCE / "tests/formats/note-1.pgm", place.root)
    place.run("run", "--resume", "--blur", "1", "--edges", "none", "in.pgm", "note-1.pgm", code=1)


@pytest.mark.parametrize("name", ["note-2.png", "note-2.jpg", "note-2.pgm"])
def test_a_note_of_version_2_is_recognised(place, name):
    place.put("in.pgm", b"P5 3 2 255 edges!")
    shutil.copy(SOURCE / "tests/formats" / name, place.root)
    assert place.run("run", "--resume", "in.pgm", name).report["frames"]["skipped"] == 1
