"""What `tune` stores for `auto`. Which device wins is a matter of chance here."""

import pytest

TUNE = ["tune", "--size", "64x16", "--cache-dir", "cache", "--no-lock"]
# Candidates that give wrong pixels are not timed, so spoiling most of them saves seconds.
QUICK = {"skip_group": 16}
WORDS = {"queue": "the queue", "plain": "the plain call", "dmabuf": "dma-bufs"}


def with_heap(place):
    (place / "sys").mkdir()
    place.put("dev/dma_heap/system", "")


def test_it_stores_what_it_measured_and_says_what_follows(place):
    with_heap(place)
    result = place.run(*TUNE, driver=QUICK, rigged=True)
    ways, text = result.report["tune"]["ways"], " ".join(result.output.decode().split())
    (saved,) = (place / "cache").glob("*.timings")
    stored = dict(line.split(" ", 1) for line in saved.read_text().splitlines() if line)
    assert list(ways) == list(WORDS)
    for way, costs in ways.items():
        for device, cost in costs.items():
            assert cost["wall_ms"] > 0 and cost["p99_ms"] > 0
            for kind in "wall", "cpu":
                assert int(stored[f"{way}_{device}_{kind}_ns"]) == pytest.approx(
                    1e6 * cost[f"{kind}_ms"], abs=2)
        gpu, native = costs["gpu"], costs["native"]
        wins = (gpu["wall_ms"] <= 1.1 * native["wall_ms"]
                or way == "dmabuf" and gpu["cpu_ms"] < native["cpu_ms"] / 2)
        assert f"{'the GPU' if wins else 'native code'} for {WORDS[way]}" in text


def test_wrong_pixels_by_any_way_store_no_choice(place):
    with_heap(place)
    result = place.run(*TUNE, driver={**QUICK, "stale_imports": 1}, rigged=True, code=3)
    assert "wrong pixels" in result.messages and not list((place / "cache").glob("*.timings"))
