"""`doctor --full` against the kernel's own devfreq, thermal zones and flock."""

import json

from virtual_gpu import UNTOUCHED, Gpu

FULL = "edgepipe doctor --full --seconds 1 --size 320x180 --report -"


def claims_of(result):
    return {claim["name"]: claim for claim in json.loads(result.stdout)["doctor"]["claims"]}


def test_it_passes_and_the_users_clocks_come_back(guest):
    gpu = Gpu(guest)
    gpu.set(max_freq=700)
    result = guest.sh(FULL)
    claims = claims_of(result)
    assert all(claims[name]["result"] == "passed" for name in (
        "lock", "clocks_after_kill", "pixels_native", "queue", "plain_30fps", "sustained_load"))
    assert claims["clocks_after_kill"]["measured"]["max_mhz_at_the_kill"] == 600
    assert gpu.clocks() == ("simple_ondemand", 300, 700) and not gpu.records()
    assert json.loads(result.stdout)["machine"]["cpu"] == "2 x Cortex-A72"
    assert "FLOCK" not in guest.sh("cat /proc/locks").stdout


def test_a_user_who_may_not_set_clocks_skips_them(guest):
    claims = claims_of(guest.sh(f"nsenter -S 1000 -G 1000 {FULL}"))
    assert [claims[name]["result"] for name in ("lock", "clocks_after_kill")] == [
        "passed", "skipped"]
    assert Gpu(guest).clocks() == UNTOUCHED
