"""The default number of threads, under cgroups that are plain files."""

import os
import re
from pathlib import Path

import pytest

CORES = len(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(CORES < 2, reason="one core is as few as a quota can leave")


def threads(place, *options):
    name = place.hold(*options).finish().report["device"]["name"]
    return int(re.search(r"(\d+) thread", name)[1])


def put_v2(place, quota, group=""):
    place.put(f"sys/fs/cgroup{group}/cpu.max", f"{quota or 'max'} 50000\n")


def put_v1(place, quota, group=""):
    place.put(f"sys/fs/cgroup/cpu{group}/cpu.cfs_quota_us", f"{quota or -1}\n")
    place.put(f"sys/fs/cgroup/cpu{group}/cpu.cfs_period_us", "50000\n")


@pytest.mark.parametrize("put", [put_v1, put_v2])
def test_a_quota_is_rounded_up_to_whole_threads(place, put):
    for quota, expected in (None, CORES), (1000, 1), (50000, 1), (50001, 2), (1 << 40, CORES):
        put(place, quota)
        assert threads(place) == expected


@pytest.mark.parametrize("put, controller", [(put_v1, r"(?:\w+,)*cpu(?:,\w+)*"), (put_v2, "")])
def test_the_least_quota_on_the_way_to_the_root_counts(place, put, controller):
    own = re.search(rf"^\d+:{controller}:(/.+)", Path("/proc/self/cgroup").read_text(), re.M)
    if not own:
        pytest.skip("this process is in the root group")
    for own_quota, root_quota in (50000, None), (100000, 50000):
        put(place, own_quota, own[1])
        put(place, root_quota)
        assert threads(place) == 1


def test_a_number_that_is_given_stands(place):
    put_v2(place, 50000)
    assert threads(place, "--threads", "3") == 3


@pytest.mark.parametrize("text", ["", "50000", "50000 0", "0 50000", "many"])
def test_a_file_that_makes_no_sense_is_no_quota(place, text):
    place.put("sys/fs/cgroup/cpu.max", text)
    assert threads(place) == CORES
