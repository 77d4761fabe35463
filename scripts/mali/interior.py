"""What one work-item executes in the interior of a frame."""

from __future__ import annotations

import heapq
from collections import Counter

from disassembly import EXIT, Step

Steps = dict[int, Step]


def cheapest_path(steps: Steps, start: int, goal: int, needs: set[str]) -> Counter[str]:
    """The cost of the shortest way that does all of `needs`, and moves no single pixel.

    Only border code loads one byte or stores one sum, and all of it is longer than the interior's.
    """
    queue: list[tuple[int, list[int], frozenset[str]]] = [(0, [start], frozenset(needs))]
    seen = set()
    while queue:
        length, path, missing = heapq.heappop(queue)
        address = path[-1]
        if address == goal and len(path) > 1 and not missing:
            return sum((steps[passed].cost for passed in path[:-1]), Counter())
        if address == EXIT or (address, missing) in seen or steps[address].cost["border"]:
            continue
        seen.add((address, missing))
        cost = steps[address].cost
        missing = frozenset(need for need in missing if not cost[need])
        for successor in steps[address].successors:
            heapq.heappush(queue, (length + cost["instructions"], path + [successor], missing))
    raise ValueError("the kernel has no interior path")


def does(steps: Steps, first: int, last: int, operation: str) -> bool:
    return any(step.cost[operation] for address, step in steps.items() if first <= address <= last)


def pixel_loop(steps: Steps) -> tuple[int, int] | None:
    """The first and last address of the widest loop that loads words."""
    loops = [
        (target, address)
        for address, step in steps.items()
        for target in step.successors
        if EXIT < target <= address and does(steps, target, address, "loads")
    ]
    return max(loops, key=lambda loop: loop[1] - loop[0]) if loops else None


def times(cost: Counter[str], factor: int) -> Counter[str]:
    return Counter({unit: count * factor for unit, count in cost.items()})


def interior_cost(steps: Steps, storing_trips: int, other_trips: int) -> Counter[str]:
    """Counts the loop's body by its trips: those that store a row, and those that only load."""
    loop = pixel_loop(steps)
    if loop is None:
        return cheapest_path(steps, 0, EXIT, {"loads", "stores"})
    head = loop[0]
    stores_inside = does(steps, *loop, "stores")
    cost = cheapest_path(steps, 0, head, set())
    cost += cheapest_path(steps, head, EXIT, set() if stores_inside else {"stores"})
    cost += times(cheapest_path(steps, head, head, {"loads"}), other_trips)
    if stores_inside:
        cost += times(cheapest_path(steps, head, head, {"loads", "stores"}), storing_trips)
    return cost
