"""scripts/mali-cost.sh must read each Mesa's listing, and fail above a limit or on a spill."""
import gzip
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/mali"))
import cost  # noqa: E402
import disassembly  # noqa: E402

# The empty instruction is an arithmetic shift, as Mesa 26.1 lists it.
CODE = ["LOAD.i32 @r0, r2, offset:0", "BRANCHZ.eq r0, offset:2", "", "STORE.i16 @r0, r2, offset:0",
        "STORE.i128 @r0, r2, offset:0", "NOP.end"]
STATISTICS = {"25.0": "SHADER-DB: MESA_SHADER_KERNEL shader:", "26.1": "MESA_SHADER_KERNEL shader:"}


def shader_of(release, loads_and_stores=3, spills=0):
    code = "".join(f"   {instruction}\n" for instruction in CODE)
    (shader,) = disassembly.parse_shaders(
        f"shader: KERNEL\ndecl_function to_grey\n}}\n{code}"
        f"{STATISTICS[release]} {loads_and_stores} ls, {spills}:0 spills:fills\n")
    return shader


@pytest.mark.parametrize("release", STATISTICS)
def test_an_empty_instruction_is_counted_and_branched_over(release):
    steps = shader_of(release).steps
    assert steps[2].cost["sfu"] == 1
    assert steps[1].successors == [4, 2]


def test_a_listing_that_disagrees_with_mesa_is_refused():
    with pytest.raises(ValueError, match="where Mesa says"):
        shader_of("26.1", loads_and_stores=4)


def test_statistics_that_name_no_known_unit_are_refused():
    with pytest.raises(ValueError, match="found no cycles"):
        disassembly.check_against_mesa({}, "3 loads, 0:0 spills:fills")


def test_every_limit_names_a_filter_that_is_counted():
    assert {name for limits in cost.LIMITS.values() for name in limits} <= set(cost.FILTERS)


@pytest.mark.parametrize("gpu, spills, passes", [("G52", 0, True), ("G610", 0, False),
                                                 ("G52", 1, False)])
def test_each_gpu_has_its_limit_and_none_may_spill(monkeypatch, gpu, spills, passes):
    monkeypatch.setitem(cost.LIMITS["26.1"], "default", (2 / 16, 1 / 16))
    variant = cost.Variant("fused-8", 8, 1, 0, True, [shader_of("26.1", spills=spills)])
    assert cost.judge(cost.Target(Path(), "26.1", gpu), "default", variant) == passes


@pytest.mark.parametrize("version, gpus", [("26.1.6-1~bpo13+1", ["G52", "G610"]), ("26.2.0-1", [])])
def test_an_unknown_mesa_is_skipped_aloud(tmp_path, capsys, version, gpus):
    folder = tmp_path / "usr/share/doc/mesa-opencl-icd"
    folder.mkdir(parents=True)
    (folder / "changelog.Debian.gz").write_bytes(gzip.compress(f"mesa ({version}) x\n".encode()))
    assert [target.gpu for target in cost.targets_in(tmp_path)] == gpus
    assert ("SKIPPED Mesa 26.2" in capsys.readouterr().out) == (not gpus)
