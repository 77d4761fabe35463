"""Real dma-bufs: from the kernel's vivid camera, and from vgem."""

import numpy as np
import pytest

# video0 has the single-planar interface, and video1 the multi-planar one.
CAMERAS = "modprobe vivid n_devs=2 multiplanar=1,2 node_types=1,1 num_inputs=1,1 input_types=0,0"


@pytest.mark.parametrize("program", ["vgem_frames", "camera_frames"])
def test_frames_in_real_buffers_and_none_is_left(guest, program):
    guest.sh(f"{CAMERAS} && modprobe vgem && TEST_DEVICE=cpu {program} >&2")
    guest.sh("mount -t debugfs debugfs /sys/kernel/debug", code=None)
    assert "Total 0 objects" in guest.sh("cat /sys/kernel/debug/dma_buf/bufinfo").stdout


def test_the_capture_example(guest):
    size = guest.sh(f"{CAMERAS} && camera_example /dev/video1 6 >edges.raw").stderr
    width, height = map(int, size.split("x"))
    frames = np.frombuffer(guest.get("edges.raw"), np.uint8).reshape(6, height, width)
    # The camera shows eight upright bars, under a few lines of text with a running clock.
    bars = frames[:, -20:]
    assert (bars == bars[0, 0]).all() and np.count_nonzero(np.diff(bars[0, 0] > 0)) == 2 * 7
    assert len({frame.tobytes() for frame in frames}) == 6
