"""The installed package starts on a real kernel, and finds the board."""

import json

import cv2
import numpy as np
import pytest
from harness import encode, opencv_edges, picture


@pytest.mark.parametrize("kind", ["vfat", "exfat", "ext4"])
def test_a_picture_on_each_file_system(guest, kind):
    guest.mount(kind)
    guest.put("in/a.png", encode(picture()))
    assert "neon" in guest.sh("edgepipe run in out").stderr
    (output,) = guest.tree("out").values()
    assert np.array_equal(cv2.imdecode(np.frombuffer(output, np.uint8), cv2.IMREAD_GRAYSCALE),
                          opencv_edges(picture()))


def test_doctor_reads_the_kernels_clock_and_zones(guest):
    guest.sh("echo 61500 >/sys/module/virtual_gpu/parameters/little_core_temp")
    findings = json.loads(guest.sh("edgepipe doctor --report -").stdout)["doctor"]
    assert findings["clocks"]["available_mhz"] == list(range(300, 901, 100))
    assert findings["temperatures"] == [{"zone": "gpu-thermal", "celsius": 40},
                                        {"zone": "little-core-thermal", "celsius": 61.5}]
