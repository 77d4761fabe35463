"""No page, channel or further picture is dropped without a word."""

import struct

import numpy as np
import pytest
from harness import UNFILTERED, encode, picture, read, tree
from PIL import Image
from test_damage import segment
from test_decoding import cjpeg, opencv, over, pillow
from test_tiff import EXTRA, tiff, tiffcp

PAGES = [picture(number, 40 + 9 * number) for number in range(3)]
NAMES = ["scan.png", "scan.p2.png", "scan.p3.png"]
KIND = 254


def joined(place, *pages):
    before = (place.put(f"page-{number}.tif", data) for number, data in enumerate(pages[:-1]))
    return tiffcp(place, pages[-1], " ".join(map(str, before)))


def scan(pages=PAGES):
    return pillow(pages[0], "TIFF", save_all=True,
                  append_images=[Image.fromarray(page) for page in pages[1:]])


def check(place, pages, names=NAMES):
    assert sorted(tree(place / "out")) == sorted(names[:len(pages)])
    for name, page in zip(names, pages):
        assert np.array_equal(read(place / "out" / name), page), name


@pytest.mark.parametrize("operands", ["in out", "in/scan.tif out/", "in/scan.tif out/scan.png",
                                      "- out/scan.png"])
def test_every_page_gets_an_output(place, operands):
    data = place.put("in/scan.tif", scan()).read_bytes()
    assert place.run("run", *UNFILTERED, *operands.split(), data=data).report["frames"]["done"] == 3
    check(place, PAGES)


@pytest.mark.parametrize("planar", [False, True])
def test_every_channel_of_a_grey_tiff_but_alpha(place, planar):
    samples = picture(channels=3)
    channels = list(samples.transpose(2, 0, 1))
    for extra, pages in [([0, 2], [over(channel, channels[2]) for channel in channels[:2]]),
                         ([2, 0], [over(channel, channels[1]) for channel in channels[::2]]),
                         ([0, 0], channels), (None, channels)]:
        place.put("in/scan.tif", tiff(samples, 8, 1, planar, {EXTRA: extra}))
        place.run("run", *UNFILTERED, "in", "out")
        check(place, pages)


def test_reduced_copies_and_masks_are_no_pages(place):
    def page(pixels, kind):
        return tiff(pixels[..., None], 8, 1, tags={KIND: kind})

    small = picture(9, 8, 8)
    place.put("in/scan.tif", joined(place, page(small, 1), page(PAGES[0], 0), page(small, 3),
                                    page(small, 4), page(PAGES[1], 2)))
    place.run("run", *UNFILTERED, "in", "out")
    check(place, PAGES[:2])
    assert np.array_equal(place.decode(page(small, 1)), small)


def test_one_page_under_the_plain_name(place):
    place.put("in/scan.tif", scan())
    for number, page in enumerate(PAGES, 1):
        place.run("run", *UNFILTERED, "--resume", "--page", number, "in", "out")
        check(place, [page])
    assert "no page 4" in place.run("run", "--page", "4", "in", "out", code=1).messages
    result = place.run("run", "in/scan.tif", "-", code=1)
    assert "--page" in result.messages and result.output == b""
    assert np.array_equal(
        opencv(place.run("run", *UNFILTERED, "--page", "2", "in/scan.tif", "-").output), PAGES[1])


def test_each_page_is_resumed_and_fails_by_itself(place):
    pages = [tiff(page[..., None], 8, 1) for page in PAGES]
    place.put("in/scan.tif", joined(place, pages[0], tiff(picture(channels=3), 8, 8), pages[2]))
    for done in 2, 1:
        report = place.run("run", *UNFILTERED, "--resume", "in", "out", code=1).report
        assert report["frames"] == {"done": done, "failed": 1, "skipped": 2 - done}
        assert report["failures"][0]["reason"].startswith("page 2: TIFF in Lab")
        check(place, PAGES[::2], NAMES[::2])
        (place / "out/scan.p3.png").unlink()


def test_pages_that_break_off(place):
    data = scan()
    place.put("in/scan.tif", data[:data.rindex(struct.pack("<HH", 256, 4)) + 5])
    assert "--lenient" in place.run("run", *UNFILTERED, "in", "out", code=1).messages
    check(place, PAGES[:1])
    assert "break off after page 2" in place.run("run", *UNFILTERED, "--lenient", "in",
                                                 "out").messages
    check(place, PAGES[:2])


def test_a_page_takes_no_other_files_name(place):
    place.put("in/scan.tif", scan())
    other = place.put("in/scan.p2.png", encode(picture(9))).read_bytes()
    for name in "scan.p2.png", "scan.tif":
        place.run("run", *UNFILTERED, "--files-from", "-", "in", "out", data=name.encode())
    check(place, [*PAGES, picture(9)], [*NAMES, "scan.p2.png.png"])
    for line in "in/scan.tif in/scan.png", "--overwrite in/scan.tif in/scan.p2.png in":
        place.run("run", *line.split(), code=2)
    assert tree(place / "in") == {"scan.tif": scan(), "scan.p2.png": other}


def test_a_stack_that_only_its_description_counts(place):
    page = tiff(PAGES[0][..., None], 8, 1, tags={270: b"ImageJ=1.54\nimages=3\n\0"})
    assert "break off" in place.refusal(page + PAGES[0].tobytes() * 2)
    assert np.array_equal(place.decode(page), PAGES[0])


END, XMP = b"\xff\xd9", segment(0xe1, b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta/>")


@pytest.mark.parametrize("first, rest", [
    *((pillow(PAGES[0])[:-2] + between, pillow(PAGES[0]))
      for between in [END, b"", END + bytes(9000), END + b"\r\n--frame\r\n\r\n"]),
    (pillow(PAGES[0]), pillow(PAGES[1])), (encode(PAGES[0]) + b"\n", encode(PAGES[1])),
    (cjpeg("-arithmetic"),) * 2, (cjpeg()[:2] + XMP + cjpeg()[2:],) * 2,
    (encode(PAGES[0], ".pgm"), encode(PAGES[1], ".pgm")), (b"P2 1 1 255 7\n", b"P2 1 1 255 8\n")],
    ids=lambda data: data[:2].hex())
def test_pictures_in_a_row_need_page_1(place, first, rest):
    assert "--page 1" in place.refusal(first + rest * 2)
    assert np.array_equal(place.decode(first), place.decode(first + rest * 2, "--page", "1"))
    place.run("run", "--resume", *UNFILTERED, "picture", "decoded.pgm", code=1)
