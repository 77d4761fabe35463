"""A cgroup that allows few threads means fewer threads, and not a failed job."""

import json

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
