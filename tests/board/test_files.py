"""Files on the kernel's own FAT, exFAT and ext4."""

import json

import pytest
from cards import CARD, JPEG, PNG, REFUSED, TWINS, VIDEO

each_fat = pytest.mark.parametrize("kind", ["vfat", "exfat"])
each_kind = pytest.mark.parametrize("kind", ["vfat", "exfat", "ext4"])

# FAT numbers a file anew whenever the kernel has forgotten it.
FORGET = "sync; echo 3 >/proc/sys/vm/drop_caches"


def report_of(guest, line, code=0):
    return json.loads(guest.sh(f"edgepipe {line} --report -", code).stdout)


@each_fat
def test_another_spelling_is_refused_too(guest, kind):
    guest.mount(kind)
    for name, data in CARD.items():
        guest.put(name, data)
    for line in [*REFUSED, "run Photos Photos."]:
        guest.sh(f"{FORGET}; edgepipe {line}", code=2)
    assert guest.tree() == CARD


@each_fat
def test_the_same_twin_loses_every_time(guest, kind):
    twins = [*TWINS, ("dot/x.png", "dot./x.png")]
    for winner, loser in twins:
        guest.put(f"in/{winner}", PNG)
        guest.put(f"in/{loser}", JPEG)
    guest.sh("edgepipe run in/A.png expected.png")
    expected = guest.get("expected.png")
    guest.mount(kind)
    for options in "--threads 1", "", "--resume":
        guest.sh(FORGET)
        failures = report_of(guest, f"run {options} /tmp/work/in out", 1)["failures"]
        assert [failure["input"] for failure in failures] == [
            f"/tmp/work/in/{loser}" for _, loser in twins]
        assert guest.tree("out") == {winner: expected for winner, _ in twins}


@each_kind
def test_other_files_are_kept_and_own_ones_replaced(guest, kind):
    guest.mount(kind)
    originals = {"a.jpg": JPEG, "b.jpg": PNG, "a.y4m": VIDEO, "b.y4m": VIDEO, "r.png": PNG}
    for name, data in originals.items():
        guest.put(f"d/{name}", data)
    for line in "run *.jpg", "stream *.y4m", "run a.jpg new.png --report r.png":
        guest.sh(f"cd d; edgepipe {line}", code=2)
    assert guest.tree("d") == originals
    guest.sh(f"set -e; for _ in 1 2; do edgepipe run d/a.jpg o/a.png --report o/r; {FORGET};"
             " edgepipe stream d/a.y4m o/v; done")
    assert sorted(guest.tree("o")) == ["a.png", "r", "v"]
    assert report_of(guest, "run --resume d/a.jpg o/a.png")["frames"]["skipped"] == 1


@each_fat
def test_a_shard_does_not_replace_its_twins_output(guest, kind):
    guest.put("in/IMG_1.png", PNG)
    guest.put("in/img_1.png", JPEG)
    guest.mount(kind)
    guest.sh("edgepipe run /tmp/work/in/IMG_1.png out/")
    first = guest.tree("out")
    guest.sh("edgepipe run --overwrite /tmp/work/in/img_1.png out/", code=1)
    assert guest.tree("out") == first


def test_concurrent_runs_are_not_misled_by_reused_inodes(guest):
    guest.mount("ext4")
    guest.put("a.png", PNG)
    guest.sh("""set -e; mkdir in; for n in $(seq 150); do cp a.png in/$n.png; done
                edgepipe run --gain 2 in out
                edgepipe run --resume in out & first=$!
                edgepipe run --resume --gain 3 in out && wait $first""")
    assert len(guest.tree("out")) == 150


@each_kind
def test_what_was_synced_outlasts_a_power_cut(guest, kind):
    guest.mount(kind)
    guest.put("in/day/a.png", PNG)
    guest.put("in/v.y4m", VIDEO)
    guest.put("out/v.y4m", VIDEO)
    guest.sh("sync; edgepipe run --sync in out && "
             "edgepipe stream --sync --overwrite in/v.y4m out/v.y4m")
    written = guest.tree("out")
    guest.cut_power()
    guest.reset()
    guest.mount(kind, is_new=False)
    assert guest.tree("out") == written
    assert sorted(written) == ["day/a.png", "v.y4m"] and written["v.y4m"] != VIDEO
