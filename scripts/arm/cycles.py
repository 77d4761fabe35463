"""Cycles an instruction, as llvm-mca models them on slices of an executed path."""

from __future__ import annotations

import re
import subprocess
from array import array
from bisect import bisect
from itertools import accumulate

from execution import Block

# LLVM gives the A76 the A57's model. The Neoverse N1 is the A76's core, and has its own.
MODELS = {"A53": "cortex-a53", "A55": "cortex-a55", "A72": "cortex-a72", "A76": "neoverse-n1"}
SLICES = 61  # a prime, so that they do not all fall on the same part of a row
SLICE_INSTRUCTIONS = 800
# llvm-mca guesses 100 cycles for a call, and knows nothing of the system's instructions.
UNMODELLED = re.compile(r"(bl|blr|ret|svc|mrs|msr|dmb|dsb|isb|dc|hint|\.byte)\b")
CODE_ADDRESS = re.compile(r"#0x[0-9a-f]+$")
USES_CODE_ADDRESS = re.compile(r"(b|cbn?z|tbn?z|adrp?)\b|(ldr|ldrsw|prfm) [^\[]*$")


def slice_from(path: list[Block], start: int) -> list[str]:
    instructions: list[str] = []
    for block in path[start:start + SLICE_INSTRUCTIONS]:
        instructions += block.instructions
    return instructions[:SLICE_INSTRUCTIONS]


def even_slices(path: list[Block]) -> list[list[str]]:
    """Spaced by instructions, so that each loop is sampled by its share of them."""
    ends = array("q", accumulate(len(block.instructions) for block in path))
    return [slice_from(path, bisect(ends, (i + 0.5) * ends[-1] / SLICES)) for i in range(SLICES)]


def with_label(instruction: str) -> str:
    """An address from the running program is out of the assembler's range."""
    if USES_CODE_ADDRESS.match(instruction):
        return CODE_ADDRESS.sub("somewhere", instruction)
    return instruction


def as_region(instructions: list[str]) -> str:
    lines = [with_label(line) for line in instructions if not UNMODELLED.match(line)]
    return "\n".join(["# LLVM-MCA-BEGIN", *lines, "# LLVM-MCA-END", ""])


def modelled_ratio(llvm_mca: str, model: str, assembly: str) -> float:
    summary = subprocess.run(
        [llvm_mca, "-mtriple=aarch64", f"-mcpu={model}", "-iterations=1", "-instruction-info=0",
         "-resource-pressure=0"],
        input=assembly, stdout=subprocess.PIPE, text=True, check=True).stdout

    def total(name: str) -> int:
        return sum(map(int, re.findall(rf"^{name}: +(\d+)", summary, re.M)))

    return total("Total Cycles") / total("Instructions")


def cycles_per_instruction(llvm_mca: str, path: list[Block]) -> dict[str, float]:
    assembly = "".join(map(as_region, even_slices(path)))
    return {core: modelled_ratio(llvm_mca, model, assembly) for core, model in MODELS.items()}
