"""A cgroup that allows few threads or little CPU time means fewer threads, and not a failed job."""

import json

import pytest
from harness import encode, picture


def test_few_threads_allowed(guest):
    guest.put("in/0.png", encode(picture()))
    result = guest.sh("""
        set -e
        for n in $(seq 39); do cp in/0.png in/$n.png; done
        head -c 640 /dev/zero >raw
        echo +pids >/sys/fs/cgroup/cgroup.subtree_control
        mkdir /sys/fs/cgroup/job
        echo 15 >/sys/fs/cgroup/job/pids.max
        echo $$ >/sys/fs/cgroup/job/cgroup.procs
        edgepipe stream --threads 32 --size 8x8 raw edges
        edgepipe run --threads 32 --report - in out""")
    report = json.loads(result.stdout)
    assert report["frames"]["done"] == 40
    assert report["device"]["name"] == "native CPU (neon, 4 threads)"
    assert guest.get("edges") == bytes(640)


MOUNT_V1 = """
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mkdir /sys/fs/cgroup/cpu,cpuacct
    ln -s cpu,cpuacct /sys/fs/cgroup/cpu
    mount -t cgroup -o cpu,cpuacct cgroup /sys/fs/cgroup/cpu"""


@pytest.mark.parametrize("mount, root, file", [
    ("echo +cpu >/sys/fs/cgroup/cgroup.subtree_control", "/sys/fs/cgroup", "cpu.max"),
    (MOUNT_V1, "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us")], ids=["v2", "v1"])
def test_a_cpu_quota_on_the_parent_group(guest, mount, root, file):
    """The period is 100 ms. A controller cannot change its version, so each gets a new boot."""
    guest.cut_power()
    guest.reset()
    result = guest.sh(f"""
        set -e
        {mount}
        mkdir -p {root}/slice/job
        echo $$ >{root}/slice/job/cgroup.procs
        head -c 64 /dev/zero >raw
        for quota in 200000 100000; do
            echo $quota >{root}/slice/{file}
            edgepipe stream --size 8x8 raw edges$quota 2>&1 | grep -o '[0-9]* thread'
        done""")
    guest.cut_power()
    assert result.stdout == "2 thread\n1 thread\n"
