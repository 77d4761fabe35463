"""What an arm64 program executes, read from QEMU's log while it runs."""

from __future__ import annotations

import fcntl
import os
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

PIPE_BYTES = 1 << 20
UNNAMED = "(shared libraries)"


@dataclass(eq=False)
class Block:
    """Instructions that QEMU runs as one, from the first to the last."""

    function: str
    instructions: list[str]


def parse_log(lines: Iterable[bytes]) -> list[Block]:
    """The blocks in the order of their execution, one thread after another.

    The log lists a block's code once, and then has a "Trace" line for each execution.
    """
    blocks: dict[int, Block] = {}
    threads: dict[bytes, list[Block]] = defaultdict(list)
    known: dict[bytes, tuple[list[Block], Block]] = {}  # millions of lines, but few that differ
    listed = Block(UNNAMED, [])
    for line in lines:
        if line not in known and line.startswith(b"Trace"):
            known[line] = threads[line.split(b":")[0]], blocks[int(line.split(b"/")[1], 16)]
        if line in known:
            thread, block = known[line]
            thread.append(block)
        elif line.startswith(b"IN:"):
            listed = Block(line[3:].decode().strip() or UNNAMED, [])
        elif line.startswith(b"0x"):
            address, _, text = line.decode().split(maxsplit=2)
            if not listed.instructions:
                blocks[int(address.rstrip(":"), 16)] = listed
            listed.instructions.append(text.strip())
    return list(chain.from_iterable(threads.values()))


def read_lines(pipe: int) -> Iterator[bytes]:
    rest = b""
    while chunk := os.read(pipe, PIPE_BYTES):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
        if len(chunk) < PIPE_BYTES // 4:
            time.sleep(0.005)  # QEMU writes each line alone, and waking for each is slow


def trace(command: list[str], sysroot: Path) -> list[Block]:
    """Runs a command. Its log, of hundreds of megabytes, never reaches the disk."""
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    # Without nochain, a block that another jumps straight into is not logged.
    qemu = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", str(sysroot), "-E", "LD_BIND_NOW=1",
            "-d", "in_asm,exec,nochain", "-D", f"/dev/fd/{writer}"]
    with subprocess.Popen(qemu + command, pass_fds=[writer], stdout=subprocess.DEVNULL) as process:
        os.close(writer)
        try:
            path = parse_log(read_lines(reader))
        finally:
            os.close(reader)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return path


def instructions_by_function(path: list[Block]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for block, executions in Counter(path).items():
        counts[block.function] += executions * len(block.instructions)
    return counts


def extra_instructions(more: list[Block], less: list[Block]) -> Counter[str]:
    """By function. Starting and stopping cost both runs the same, and cancel out."""
    counts = instructions_by_function(more)
    counts.subtract(instructions_by_function(less))
    return counts
