"""Halide: the same arithmetic, fused and vectorised, in several schedules."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from contender import Contender, Image, timed


def pipeline(source: Any, lanes: int, strip: int) -> Any:
    import halide as hl
    x, y, outer, inner = (hl.Var(name) for name in ("x", "y", "outer", "inner"))
    down, blurred, edges = (hl.Func(name) for name in ("down", "blurred", "edges"))

    def binomial(at: Callable[[int], Any]) -> Any:
        return at(-2) + at(2) + 4 * (at(-1) + at(1)) + 6 * at(0)

    def smooth(at: Callable[[int], Any]) -> Any:
        return at(-1) + 2 * at(0) + at(1)

    mirrored = hl.BoundaryConditions.mirror_interior(source)
    down[x, y] = binomial(lambda k: hl.cast(hl.UInt(16), mirrored[x, y + k]))
    blurred[x, y] = (binomial(lambda k: down[x + k, y]) + 128) >> 8
    gx = hl.absd(smooth(lambda k: blurred[x + 1, y + k]), smooth(lambda k: blurred[x - 1, y + k]))
    gy = hl.absd(smooth(lambda k: blurred[x + k, y + 1]), smooth(lambda k: blurred[x + k, y - 1]))
    edges[x, y] = hl.cast(hl.UInt(8), hl.min(gx + gy, 255))

    edges.split(y, outer, inner, strip).parallel(outer).vectorize(x, lanes)
    blurred.store_at(edges, outer).compute_at(edges, inner).fold_storage(y, 4).vectorize(x, lanes)
    down.compute_at(blurred, y).vectorize(x, lanes)
    edges.compile_jit()
    return edges


def on_frames(frames: list[Image], lanes: int, strip: int) -> Contender:
    import halide as hl
    source = hl.ImageParam(hl.UInt(8), 2)
    edges = pipeline(source, lanes, strip)
    outputs = [np.empty_like(frame) for frame in frames]
    # Halide 14's first dimension is numpy's first; later releases reverse them by themselves.
    pairs = [[hl.Buffer(array if hl.Buffer(array).width() == array.shape[1] else array.T)
              for array in pair] for pair in zip(frames, outputs)]

    def work(count: int) -> None:
        for number in range(count):
            frame, output = pairs[number % len(pairs)]
            source.set(frame)
            edges.realize(output)

    def first_output() -> Image:
        work(1)
        return outputs[0]

    return Contender("Halide", timed(work), first_output)
