"""The command under the kernel's own cgroups, where passing a limit means being killed."""

import json
import re

import cv2
import numpy as np
import pytest
from harness import encode, opencv_edges, picture

MIB = 1 << 20


class Cgroups:
    """The limit is on the parent of the group that scripts run in, as under a systemd slice."""

    def __init__(self, guest, root, limit_file):
        self.guest, self.group, self.limit_file = guest, f"{root}/slice", limit_file

    def limit(self, mebibytes):
        self.guest.sh(f"""
            mkdir -p {self.group}/job
            echo {mebibytes * MIB} >{self.group}/{self.limit_file}""")

    def sh(self, script):
        return self.guest.sh(f"set -e; echo $$ >{self.group}/job/cgroup.procs\n{script}")

    def run(self, arguments):
        return json.loads(self.sh(f"edgepipe run --report - {arguments}").stdout)

    def statistic(self, key):
        text = self.guest.sh(f"cat {self.group}/memory.stat").stdout
        return int(re.findall(rf"^(?:total_)?{key} (\d+)", text, re.MULTILINE)[-1])


@pytest.fixture(scope="module", params=["v2", "v1"])
def hierarchy(request, machine):
    if request.param == "v2":
        yield "/sys/fs/cgroup", "memory.max"
        return
    # The controller can move to v1 only while it has never had a group, and cannot be moved back.
    machine.cut_power()
    machine.reset()
    machine.sh("""
        set -e
        echo -memory >/sys/fs/cgroup/cgroup.subtree_control
        mount -t tmpfs tmpfs /sys/fs/cgroup
        mkdir -p /sys/fs/cgroup/memory
        mount -t cgroup -o memory cgroup /sys/fs/cgroup/memory""")
    yield "/sys/fs/cgroup/memory", "memory.limit_in_bytes"
    machine.cut_power()


@pytest.fixture
def cgroups(hierarchy, guest):
    guest.mount("ext4")
    return Cgroups(guest, *hierarchy)


def check_output(guest, name, pixels):
    output = cv2.imdecode(np.frombuffer(guest.get(name), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert np.array_equal(output, opencv_edges(pixels))


@pytest.mark.parametrize("mebibytes", [48, 16, 6])
def test_a_small_image_under_a_small_limit(guest, cgroups, mebibytes):
    pixels = picture(0, 32, 32)
    guest.put("in.png", encode(pixels))
    cgroups.limit(mebibytes)
    budget = cgroups.run("--threads 1024 in.png out.png")["pool"]["budget_bytes"]
    assert mebibytes * MIB / 3 < budget <= mebibytes * MIB * 2 / 3
    check_output(guest, "out.png", pixels)


def test_page_cache_is_room_and_other_memory_is_not(guest, cgroups):
    guest.put("in.png", encode(picture()))
    cgroups.limit(96)
    cgroups.sh("""
        dd if=/dev/zero of=active bs=1M count=40 conv=fsync
        for pass in 1 2 3; do dd if=active of=/dev/null bs=1M; done
        dd if=/dev/zero of=inactive bs=1M count=20 conv=fsync""")
    assert cgroups.statistic("active_file") > 30 * MIB
    assert cgroups.statistic("inactive_file") > 15 * MIB
    assert 60 * MIB < cgroups.run("in.png out.png")["pool"]["budget_bytes"] <= 64 * MIB

    cgroups.sh("dd if=/dev/zero of=/tmp/held bs=1M count=48")
    assert 28 * MIB < cgroups.run("in.png out.png")["pool"]["budget_bytes"] <= 32 * MIB


def test_a_job_larger_than_the_limit_is_not_killed(guest, cgroups):
    # PNG takes the coder's memory. PGM dirties the most pages, and only v2 slows their writer down.
    kind = "png" if cgroups.limit_file == "memory.max" else "pgm"
    scene = cv2.resize(picture(0, 100, 75, 3), (2000, 1500))
    for size in range(4):
        guest.put(f"{size}.jpg", encode(scene[size * 300:, size * 400:], ".jpg",
                                        cv2.IMWRITE_JPEG_PROGRESSIVE, 1 - size % 2))
    guest.sh("mkdir in; for n in $(seq 10 41); do cp $((n % 4)).jpg in/$n.jpg; done")
    cgroups.limit(32)
    assert cgroups.run(f"--threads 1024 --format {kind} in out")["frames"]["done"] == 32
