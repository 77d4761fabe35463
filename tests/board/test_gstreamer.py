"""The packaged element behind v4l2src, on the dma-bufs of the kernel's vivid camera."""

import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from harness import SOURCE, opencv_edges
from recipes import recipes, with_stand_ins
from virtual_board import BOARD

# video0 has the single-planar interface, and video1 the multi-planar one.
CAMERAS = "modprobe vivid n_devs=2 multiplanar=1,2 node_types=1,1 num_inputs=1,1 input_types=0,0"
ENTER = "for folder in dev proc sys; do mount --rbind /$folder $folder; done; exec chroot ."
WIDTH, HEIGHT, FRAMES = 320, 180, 20


@pytest.fixture(scope="module")
def archive(machine):
    subprocess.run([SOURCE / "tests/board/gstreamer.sh"], check=True)
    shutil.copy(BOARD / "gstreamer.tar", machine.share)
    return "/host/gstreamer.tar"


@pytest.fixture
def launch(guest, archive):
    """Runs a gst-launch-1.0 line in that root, with no word on where the plug-in is."""
    guest.sh(f"tar -xf {archive} && mkdir -p dev proc sys && {CAMERAS}")

    def run(line):
        script = shlex.quote(f"{ENTER} /usr/bin/{line}")
        log = guest.sh(f"GST_DEBUG=edgepipe:4 unshare -m sh -c {script}").stderr
        return {name: int(count) for name, count in re.findall(r"([a-z-]+)=\(guint64\)(\d+)", log)}

    return run


def read_frames(guest, name):
    return np.frombuffer(guest.get(name), np.uint8).reshape(FRAMES, -1, WIDTH)


@pytest.mark.parametrize("device, layout", [("video0", "NV12"), ("video1", "NV12"),
                                            ("video0", "UYVY")])
def test_the_cameras_buffers_are_imported_once(guest, launch, device, layout):
    """v4l2src would copy its frames if either branch did not take video meta."""
    imports = range(1, FRAMES // 2)
    counts = launch(
        f"gst-launch-1.0 v4l2src device=/dev/{device} num-buffers={FRAMES} !"
        f" video/x-raw,format={layout},width={WIDTH},height={HEIGHT} ! tee name=camera !"
        " edgepipe ! filesink async=false location=edges camera. !"
        " videoconvert ! video/x-raw,format=I420 ! filesink async=false location=captured")
    lumas = read_frames(guest, "captured")[:, :HEIGHT]
    # The picture has a running clock, which two frames may share. There must be more pictures than
    # buffers, or an import that showed stale pixels would pass.
    assert len({luma.tobytes() for luma in lumas}) > max(imports)
    assert np.array_equal(read_frames(guest, "edges"),
                          [opencv_edges(luma.copy()) for luma in lumas])
    assert counts["imported-buffers"] in imports and counts["copied-frames"] == 0


def test_the_manuals_camera_recipe(guest, launch):
    (recipe,) = recipes("video.md")["A V4L2 camera"]
    counts = launch(with_stand_ins(recipe, {
        "v4l2src": f"v4l2src num-buffers={FRAMES} ! video/x-raw,width={WIDTH},height={HEIGHT}",
        "autovideosink": "video/x-raw,format=GRAY8 ! filesink location=shown"}))
    # The camera shows eight upright bars, under a few lines of text.
    bars = read_frames(guest, "shown")[:, -10:]
    assert (bars == bars[0, 0]).all() and np.count_nonzero(np.diff(bars[0, 0] > 0)) == 2 * 7
    assert counts["frames"] == FRAMES
