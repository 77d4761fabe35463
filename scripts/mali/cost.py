"""Prints what Mesa's Mali compiler makes of every kernel variant. mali-cost.sh runs it."""

from __future__ import annotations

import argparse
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

LIMIT = 1.25  # cycles a pixel, for the default filter in the variant that Mali gets
GPUS = {"G52": "7402", "G610": "a867"}
# Arguments of build_variants: blur, sigma, edges, border, gain, threshold, Canny.
# Each reaches other code in the kernels.
FILTERS: dict[str, list[str]] = {
    "default": [],
    "threshold": "5 0 0 0 1 40 -1".split(),
    "gain": "5 0 0 0 2 -1 -1".split(),
    "replicate": "5 0 0 1 1 -1 -1".split(),
    "blur 5, sigma 1": "5 1 0 0 1 -1 -1".split(),
    "most registers": "5 1 1 1 2 -1 -1".split(),
    "sigma 2, l2": "0 2 1 0 1 -1 -1".split(),
    "blur 63": "63 0 0 0 1 -1 -1".split(),
    "Canny": "5 0 0 0 1 -1 50".split(),
    "Canny, l2": "5 0 1 0 1 -1 50".split(),
    "gradients": "5 0 5 0 1 -1 -1".split(),
    "blur alone": "5 0 4 0 1 -1 -1".split(),
}
HEADINGS = ("GPU   filter           variant       instr/px  regs  spills  loads/px stores/px"
            "  cycles/px")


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
        else:
            trips = self.radius if shader.name == "sum_columns" else 2 * self.radius + 1
            cost, pixels = interior_cost(shader.steps, 0, trips), 16
        return Counter({unit: count / pixels for unit, count in cost.items()})


def compile_variants(build: Path, mesa: Path, gpu_id: str, arguments: list[str]) -> list[Variant]:
    shim = mesa / "usr/lib/aarch64-linux-gnu/libpanfrost_noop_drm_shim.so"
    result = subprocess.run(
        ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", str(mesa),
         "-E", f"LD_PRELOAD={build / 'libmali_fence.so'}:{shim}",
         str(build / "mali_build_variants"), *arguments],
        env={"PATH": os.environ["PATH"], "RUSTICL_ENABLE": "panfrost", "PAN_GPU_ID": gpu_id,
             "OCL_ICD_VENDORS": str(mesa / "etc/OpenCL/vendors/rusticl.icd"),
             "MESA_SHADER_CACHE_DISABLE": "true", "BIFROST_MESA_DEBUG": "shaders,shaderdb"},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    parts = re.split(r"^BUILT (\S+) (.*)$", result.stdout, flags=re.M)
    if result.returncode != 0 or len(parts) < 4:
        sys.exit(f"The kernels did not compile:\n{result.stdout[-2000:]}")
    variants = []
    for output, name, facts in zip(parts[0::3], parts[1::3], parts[2::3]):
        tile, rows, radius, is_default = map(int, re.findall(r"=(\d+)", facts))
        shaders = parse_shaders(output)
        if not shaders:
            sys.exit(f"The compiler printed no listing for {name}.")
        colour = [shader for shader in shaders if shader.name.startswith("channels_")]
        grey = [shader for shader in shaders if shader not in colour]
        variants.append(Variant(name, tile, rows, radius, bool(is_default), grey))
        if colour and is_default:
            variants.append(Variant("per channel", tile, rows, radius, False, colour))
    return variants


def judge(gpu: str, filter_name: str, variant: Variant, limit: float) -> bool:
    """Prints the variant's row. A kernel takes as long as its busiest unit."""
    costs = [variant.per_pixel(shader) for shader in variant.shaders]
    cycles = sum(max(cost[unit] / rate for unit, rate in RATES.items()) for cost in costs)
    total: Counter[str] = sum(costs, Counter())
    spills = sum(shader.spills for shader in variant.shaders)
    registers = max(shader.registers for shader in variant.shaders)
    note = "default" if variant.is_default else ""
    too_slow = filter_name == "default" and variant.is_default and cycles > limit
    passes = not too_slow and not spills
    print(f"{gpu:5} {filter_name:16} {variant.name:12} {total['instructions']:9.1f} {registers:5}"
          f" {spills:7} {total['loads']:9.2f} {total['stores']:9.2f} {cycles:10.2f}"
          f"  {note}{'' if passes else '  FAILS'}".rstrip(), flush=True)
    return passes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("mesa", type=Path)
    parser.add_argument("--limit", type=float, default=LIMIT, help="cycles a pixel")
    parser.add_argument("--only", default="", help="the filters whose names contain this")
    options = parser.parse_args()
    jobs = [(gpu, name) for gpu in GPUS for name in FILTERS if options.only in name]

    def compile_job(job: tuple[str, str]) -> list[Variant]:
        return compile_variants(options.build, options.mesa, GPUS[job[0]], FILTERS[job[1]])

    print(HEADINGS)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = [judge(*job, variant, options.limit)
                    for job, variants in zip(jobs, pool.map(compile_job, jobs))
                    for variant in variants]
    print("These are a compiler's static counts, not timings.")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
