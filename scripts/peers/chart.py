"""Draws the grid that grid.py has timed, and names its worst cell."""

from __future__ import annotations

import argparse
import json
from operator import itemgetter
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

Cell = dict[str, Any]
SHADES = ((1, "#f2b8b0"), (2, "#fbe3a8"), (4, "#d5ecc8"), (float("inf"), "#a3d79a"))


def heading(cell: Cell) -> str:
    threads = "1 thread" if cell["threads"] == 1 else f"{cell['threads']} threads"
    return f"{cell['column']}\n{threads}"


def draw_table(plot: Axes, cells: list[Cell]) -> None:
    rows = list(dict.fromkeys(cell["row"] for cell in cells))
    columns = list(dict.fromkeys(map(heading, sorted(cells, key=itemgetter("threads")))))
    for cell in cells:
        x, y = columns.index(heading(cell)), rows.index(cell["row"])
        shade = next(colour for limit, colour in SHADES if cell["ratio"] < limit)
        plot.barh(y, 0.96, 0.9, x - 0.48, color=shade)
        plot.text(x, y, f"{cell['ratio']:.1f}×", ha="center", va="center")
    plot.set_xticks(range(len(columns)), columns)
    plot.set_yticks(range(len(rows)), rows)
    plot.set(xlim=(-0.5, 5.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    plot.tick_params(length=0, labeltop=True, labelbottom=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="grid.json")
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    grid = json.loads(options.grid.read_text())
    filters = [cell for cell in grid["cells"] if cell["column"] in ("VGA", "1080p", "4K")]
    files = [cell for cell in grid["cells"] if cell["column"] == "files"]
    heights = [len({cell["row"] for cell in cells}) for cells in (filters, files)]

    figure = Figure(figsize=(8, 1.4 + 0.3 * sum(heights)), layout="constrained")
    for plot, cells in zip(figure.subplots(2, height_ratios=heights), (filters, files)):
        draw_table(plot, cells)
    figure.suptitle(f"Times as fast as OpenCV {grid['opencv']}", fontweight="bold")
    figure.savefig(options.picture, dpi=100)
    worst = min(filters + files, key=itemgetter("ratio"))
    print(f"\nThe worst is {worst['ratio']:.2f}x: {worst['row']},", *heading(worst).splitlines())


if __name__ == "__main__":
    main()
