"""The PNG coder fits itself to a sample of rows, which a picture must not be able to mislead."""

import cv2
import numpy as np
import pytest
from harness import encode, read


def size_over_opencvs(place, image, *options):
    place.put("in.png", encode(image))
    place.run("run", *options, "in.png", "out.png")
    return (place / "out.png").stat().st_size / len(encode(read(place / "out.png")))


@pytest.mark.parametrize("shape", [(40, 1280), (720, 40)], ids=["upright", "level"])
def test_edges_that_run_one_way(place, shape):
    grain = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    image = cv2.resize(grain, (1280, 720), interpolation=cv2.INTER_CUBIC)
    assert size_over_opencvs(place, image) < 1.1


def test_no_pitch_of_text_hides_from_the_sample(place):
    ratios = []
    for pitch in range(29, 34):
        page = np.zeros((1080, 1920), np.uint8)
        for y in range(pitch - 1, 1080, pitch):
            cv2.putText(page, f"{y} the quick brown fox " * 14, (0, y), 0, 0.4, 255)
        ratios.append(size_over_opencvs(place, page, "--canny", "50,150"))
    assert max(ratios) < 1.15 * min(ratios)
