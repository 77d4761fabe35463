"""Mesa's listings of Bifrost (G52) and Valhall (G610) code, as graphs of basic steps."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

# Operations per cycle of each unit, as Mesa's own statistics assume. "ls" is load and store.
RATES = {"arith": 24, "fma": 64, "cvt": 64, "sfu": 16, "ls": 1}
VALHALL_SFU = ("LSHIFT", "RSHIFT", "IMUL", "FRCP", "FRSQ", "MUX", "CLZ", "POPCOUNT", "BITREV")
EXIT = -1


@dataclass
class Step:
    """A Bifrost clause or a Valhall instruction."""

    cost: Counter[str] = field(default_factory=Counter)
    successors: list[int] = field(default_factory=list)

    def count(self, instruction: str) -> None:
        self.cost["instructions"] += 1
        if not instruction.startswith(("LOAD", "STORE")):
            return
        self.cost["ls"] += 1
        if ".tl" in instruction or "thread_local" in instruction:
            self.cost["stack"] += 1
        elif instruction.startswith("STORE"):
            self.cost["border" if instruction.startswith("STORE.i16") else "stores"] += 1
        else:
            self.cost["border" if instruction.startswith("LOAD.i8") else "loads"] += 1


@dataclass
class Shader:
    name: str
    steps: dict[int, Step]  # by address
    registers: int
    spills: int


def parse_bifrost(listing: str) -> dict[int, Step]:
    clauses = re.findall(r"^clause_(\d+):\n.*\n\{\n([^}]*)\}", listing, re.M)
    addresses = [int(address) for address, _ in clauses]
    steps = {}
    for (address, body), following in zip(clauses, addresses[1:] + [EXIT]):
        step = Step(successors=[following])
        for multiply, add in re.findall(r"\*(.*)\n\s*\+(.*)", body):
            for instruction in (multiply, add):
                if not instruction.startswith("NOP"):
                    step.count(instruction)
            step.cost["arith"] += not (add.startswith(("LOAD", "STORE")) and "NOP" in multiply)
            if add.startswith(("JUMP", "BRANCH")):
                target = re.search(r"clause_(\d+)", add)
                taken = int(target[1]) if target else EXIT
                step.successors = [taken] if add.startswith("JUMP") else [taken, following]
        steps[int(address)] = step
    return steps


def parse_valhall(listing: str) -> dict[int, Step]:
    # The machine code's listing comes last, and is the only one without a block around it.
    code = listing[listing.rindex("\n}"):]
    lines = re.findall(r"^(?:[0-9a-f]{2} )* {3}([A-Z].*|)$", code, re.M)
    # Mesa 26.1 lists an arithmetic shift as an empty instruction.
    instructions = [line or "RSHIFT" for line in lines]
    steps = {}
    for address, instruction in enumerate(instructions):
        step = Step(successors=[EXIT if ".end" in instruction else address + 1])
        step.count(instruction)
        if instruction.startswith("BRANCH"):
            taken = address + 1 + int(instruction.split("offset:")[1])
            always = re.match(r"BRANCHZ\.eq\S* 0x0,", instruction)
            step.successors = [taken] if always else [taken, address + 1]
        if instruction.startswith(VALHALL_SFU):
            step.cost["sfu"] += 1
        elif instruction.startswith(("FMA", "FADD")):
            step.cost["fma"] += 1
        elif not step.cost["ls"]:
            step.cost["cvt"] += 2 if instruction.startswith("SHADDX") else 1
        steps[address] = step
    return steps


def end_outside(steps: dict[int, Step]) -> None:
    """Mesa 26.1 may leave a kernel by a branch past the last step that it lists."""
    for step in steps.values():
        step.successors = [to if to in steps else EXIT for to in step.successors]


def check_against_mesa(steps: dict[int, Step], statistics: str) -> None:
    """Counted once each, the steps must give Mesa's own totals, or the listing was misread."""
    totals = re.findall(r"([\d.]+) (arith|fma|cvt|sfu|ldst|ls)\b", statistics)
    if not totals:
        raise ValueError(f"found no cycles where Mesa says: {statistics}")
    for figure, unit in totals:
        unit = "ls" if unit == "ldst" else unit
        cycles = sum(step.cost[unit] for step in steps.values()) / RATES[unit]
        if abs(cycles - float(figure)) > 0.03 * float(figure) + 0.07:
            raise ValueError(f"counted {cycles:.2f} {unit} cycles where Mesa says: {statistics}")


def parse_shaders(output: str) -> list[Shader]:
    """Each kernel is compiled twice. The second, for launches without an offset, is what runs."""
    shaders = {}
    pattern = r"^shader: (.*?)^(?:SHADER-DB: |MESA_SHADER_KERNEL shader: )([^\n]*)"
    for listing, statistics in re.findall(pattern, output, re.M | re.S):
        name = re.findall(r"decl_function (?:__wrapped_)?(\w+)", listing)[0]
        is_bifrost = "tuples" in statistics
        steps = parse_bifrost(listing) if is_bifrost else parse_valhall(listing)
        end_outside(steps)
        check_against_mesa(steps, statistics)
        code = listing[listing.index("\nclause_0:") if is_bifrost else listing.rindex("\n}"):]
        registers = len(set(re.findall(r"\br(\d+)\b", code)))
        # Private arrays in memory cost what spills do, and Mesa does not count them.
        spills = sum(step.cost["stack"] for step in steps.values())
        spills = max(spills, sum(map(int, re.findall(r"(\d+):(\d+) spills", statistics)[0])))
        shaders[name] = Shader(name, steps, registers, spills)
    return list(shaders.values())
