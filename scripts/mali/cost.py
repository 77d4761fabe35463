"""Prints what Mesa's Mali compiler makes of the kernels. mali-cost.sh runs it.

It follows one work-item along the interior path of the machine code, and counts the loop's body by
its trips, warm-up rows included. A kernel costs what its busiest unit does, at the rates of Mesa's
own statistics, against which the parsing is checked. The frame's sides are left out.
"""

from __future__ import annotations

import argparse
import gzip
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from disassembly import RATES, Shader, parse_shaders
from interior import interior_cost

GPUS = {"G52": "7402", "G610": "a867"}
# Cycles a pixel in the untuned variant, for each Mesa and filter, on each of the GPUs.
LIMITS = {
    "25.0": {"default": (1.2, 0.8), "sigma 2, l2": (2.1, 1.25)},
    "26.1": {"default": (1.0, 0.55), "sigma 2, l2": (2.0, 1.25)},
}
# Arguments of build_variants: blur, sigma, edges, border, gain, threshold, Canny, range, score.
# Each reaches other code in the kernels. A build takes seconds, so only those with a "+" get their
# other variants too: the plainest of each kind of taps, and the one with the most registers.
FILTERS = {
    "default": "+",
    "threshold": "5 0 0 0 1 40 -1",
    "gain": "5 0 0 0 2 -1 -1",
    "replicate": "5 0 0 1 1 -1 -1",
    "blur 5, sigma 1": "+5 1 0 0 1 -1 -1",
    "most registers": "5 1 1 1 2 -1 -1",
    "limited": "5 0 0 0 1 -1 -1 1",
    "limited, most": "+5 1 1 1 2 -1 -1 1",
    "sigma 2, l2": "0 2 1 0 1 -1 -1",
    "blur 63": "63 0 0 0 1 -1 -1",
    "wide, replicate": "41 0 0 1 1 -1 -1",
    "Canny": "5 0 0 0 1 -1 50",
    "Canny, l2": "5 0 1 0 1 -1 50",
    "gradients": "5 0 5 0 1 -1 -1",
    "blur alone": "5 0 4 0 1 -1 -1",
    "sharpness": "1 0 0 0 1 -1 -1 0 1",
    "sharpness, blur": "5 0 0 1 1 -1 -1 0 1",
}
SUMS_TILE_ROWS = 32  # as in sharpness.cl
HEADINGS = ("Mesa  GPU   filter           variant       instr/px  regs  spills  loads/px stores/px"
            "  cycles/px")


@dataclass
class Target:
    mesa: Path
    release: str
    gpu: str

    def limit(self, filter_name: str) -> float:
        limits = LIMITS[self.release].get(filter_name)
        return dict(zip(GPUS, limits))[self.gpu] if limits else float("inf")


@dataclass
class Variant:
    name: str
    tile: int
    rows: int
    radius: int
    is_default: bool
    shaders: list[Shader]

    def per_pixel(self, shader: Shader) -> Counter[str]:
        if shader.name in ("filter", "thin"):
            is_fused = all(other.name != "sum_columns" for other in self.shaders)
            warm_up = 4 if shader.name == "thin" else 2 + (2 * self.radius if is_fused else 0)
            cost, pixels = interior_cost(shader.steps, self.rows, warm_up), self.tile * self.rows
        elif shader.name == "sum_laplacian":
            cost = interior_cost(shader.steps, 0, SUMS_TILE_ROWS + 2)
            pixels = self.tile * SUMS_TILE_ROWS
        elif shader.name == "sum_columns":
            cost, pixels = interior_cost(shader.steps, 1, 0), 2 * 16
        else:
            cost, pixels = interior_cost(shader.steps, 0, 2 * self.radius + 1), 16
        return Counter({unit: count / pixels for unit, count in cost.items()})


def release_of(mesa: Path) -> str:
    with gzip.open(mesa / "usr/share/doc/mesa-opencl-icd/changelog.Debian.gz", "rt") as changes:
        return str(re.findall(r"\d+\.\d+", changes.readline())[0])


def targets_in(mesa: Path) -> list[Target]:
    """Debian replaces its backports, and another release's listing may not even parse."""
    release = release_of(mesa)
    if release not in LIMITS:
        print(f"SKIPPED Mesa {release}: {Path(__file__).name} has no limits for it")
        return []
    return [Target(mesa, release, gpu) for gpu in GPUS]


def compile_filters(build: Path, target: Target, filters: list[str]) -> str:
    """In one process, as Mesa takes as long to start under QEMU as to compile a variant."""
    mesa, gpu_id = target.mesa, GPUS[target.gpu]
    shim = mesa / "usr/lib/aarch64-linux-gnu/libpanfrost_noop_drm_shim.so"
    result = subprocess.run(
        ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", str(mesa),
         "-E", f"LD_PRELOAD={build / 'libmali_fence.so'}:{shim}",
         str(build / "mali_build_variants"), *filters],
        env={"PATH": os.environ["PATH"], "RUSTICL_ENABLE": "panfrost", "PAN_GPU_ID": gpu_id,
             "OCL_ICD_VENDORS": str(mesa / "etc/OpenCL/vendors/rusticl.icd"),
             "MESA_SHADER_CACHE_DISABLE": "true", "BIFROST_MESA_DEBUG": "shaders,shaderdb"},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0 or result.stdout.count("default=1") != len(filters):
        sys.exit(f"The kernels did not compile:\n{result.stdout[-2000:]}")
    return result.stdout


def variants_by_filter(listing: str) -> list[list[Variant]]:
    parts = re.split(r"^BUILT (\S+) (.*)$", listing, flags=re.M)
    filters: list[list[Variant]] = []
    for output, name, facts in zip(parts[0::3], parts[1::3], parts[2::3]):
        tile, rows, radius, is_default = map(int, re.findall(r"=(\d+)", facts))
        shaders = parse_shaders(output)
        if not shaders:
            sys.exit(f"The compiler printed no listing for {name}.")
        colour = [shader for shader in shaders if shader.name.startswith("channels_")]
        to_grey = [shader for shader in shaders if shader.name == "to_grey"]
        grey = [shader for shader in shaders if shader not in colour + to_grey]
        # Without a blur, a score launches only its own kernel.
        if radius == 0:
            grey = [shader for shader in grey if shader.name == "sum_laplacian"] or grey
        if is_default:
            filters.append([])
        filters[-1].append(Variant(name, tile, rows, radius, bool(is_default), grey))
        # Every program has the same one. The shortest way through it is for pixels of two bytes.
        if len(filters) == 1 and is_default:
            filters[-1].append(Variant("to_grey", tile, rows, radius, False, to_grey))
        if colour and is_default:
            filters[-1].append(Variant("per channel", tile, rows, radius, False, colour))
    return filters


def judge(target: Target, filter_name: str, variant: Variant) -> bool:
    """Prints the variant's row. A kernel takes as long as its busiest unit."""
    costs = [variant.per_pixel(shader) for shader in variant.shaders]
    cycles = sum(max(cost[unit] / rate for unit, rate in RATES.items()) for cost in costs)
    total: Counter[str] = sum(costs, Counter())
    spills = sum(shader.spills for shader in variant.shaders)
    registers = max(shader.registers for shader in variant.shaders)
    note = "default" if variant.is_default else ""
    too_slow = variant.is_default and cycles > target.limit(filter_name)
    passes = not too_slow and not spills
    print(f"{target.release:5} {target.gpu:5} {filter_name:16} {variant.name:12}"
          f" {total['instructions']:9.1f} {registers:5}"
          f" {spills:7} {total['loads']:9.2f} {total['stores']:9.2f} {cycles:10.2f}"
          f"  {note}{'' if passes else '  FAILS'}".rstrip(), flush=True)
    return passes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("mesas", type=Path, nargs="+")
    parser.add_argument("--only", default="", help="the filters whose names contain this")
    options = parser.parse_args()
    names = [name for name in FILTERS if options.only in name]
    targets = [target for mesa in options.mesas for target in targets_in(mesa)]
    if not names or not targets:
        sys.exit("There is nothing to count.")

    def compile_for(target: Target) -> str:
        return compile_filters(options.build, target, [FILTERS[name] for name in names])

    print(HEADINGS)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = [judge(target, name, variant)
                    for target, listing in zip(targets, pool.map(compile_for, targets))
                    for name, variants in zip(names, variants_by_filter(listing))
                    for variant in variants]
    print("These are a compiler's static counts, not timings.")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
