"""The first pass of "flow": all that need push nobody move together, each its own way.

A node is a unit: a body and all that is welded to it. Its arcs lead to the units that it follows.
Every step is linear in the cells of the units that bear a force.
"""

from typing import NamedTuple

from ...engine._kernels.bodies import LOOK_AHEAD, fetch_early, holder_near
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import BODY, Array, Bars, Bodies, record
from ...engine._kernels.packing import (
    BLAMELESS,
    OUT_OF_LOOP,
    STEP_X,
    STEP_Y,
    first_rank,
    opposite_of,
    span_of,
    strength_of,
)
from ...engine._kernels.steps import barred_from, body_barred, pinned
from .graph import Graph, add_arc, flood_back, list_front_first, new_node
from .work import (
    MOVING,
    STUCK,
    WAITING,
    Forces,
    PassSetup,
    acts,
    ahead_of,
)

SUMS = record(x="i8", y="i8", resistance="i8", weight="i8")
WISH = record(wants="u1", way="u1", plain="u1", contends="u1")
"""A wish is small, because neighbours look it up. `plain` says that the unit is a single cell.

`contends` says that it still wanted to move when the merges were settled.
"""


class Units(NamedTuple):
    """These arrays say which unit each row is in, and what each unit bears and wants."""

    of_row: Array  # all 0 between passes
    next_member: Array
    sums: Array
    wishes: Array
    ranks: Array  # see packing.py
    joined: Array  # the entities that join the queue at merges


@entry(seconds=lambda bodies, graph, units, forces, *_: 30e-6 * len(forces.pushes))
def form_units(
    bodies: Bodies,
    graph: Graph,
    units: Units,
    forces: Forces,
    setup: PassSetup,
    order: tuple[int, ...],
) -> int:
    """Find the units and what each wants, and return the end of the nodes."""
    end = 1
    for way in range(4):
        start, stop = span_of(forces.spans, way)
        for i in range(start, stop):
            push = forces.pushes[i]
            if acts(bodies, push):
                if not units.of_row[push.row]:
                    _form_unit(bodies, graph, units, end, push.row, setup)
                    end += 1
                sums = units.sums[units.of_row[push.row]]
                sums.x += STEP_X[way] * strength_of(push.effort)
                sums.y += STEP_Y[way] * strength_of(push.effort)
    for index in range(1, end):
        _choose_way(units, index, setup.uphill, order)
    return end


@kernel
def _choose_way(units: Units, index: int, uphill: int, order: tuple[int, ...]) -> None:
    sums, wish = units.sums[index], units.wishes[index]
    best = 0
    for place, way in enumerate(order):
        score = sums.x * STEP_X[way] + sums.y * STEP_Y[way] - sums.resistance
        score -= sums.weight if way == uphill else 0
        if score > best:
            best = score
            wish.way = way
            units.ranks[index] = first_rank(place)
    wish.wants = wish.wants and best > 0


@kernel
def _form_unit(
    bodies: Bodies, graph: Graph, units: Units, index: int, row: int, setup: PassSetup
) -> None:
    new_node(graph, index, row)
    sums, wish = units.sums[index], units.wishes[index]
    sums.x = sums.y = sums.resistance = sums.weight = 0
    wish.wants = True
    wish.plain = not (bodies.rows[row].shape_start or bodies.rows[row].weld)
    units.of_row[row] = index
    units.next_member[row] = 0
    last = row
    while row:
        body = bodies.rows[row]
        sums.resistance += body.resistance
        sums.weight += body.weight
        wish.wants = wish.wants and pinned(body, setup.serial) == BLAMELESS
        weld = body.weld
        while weld:
            other = bodies.welds[weld].other
            weld = bodies.welds[weld].next
            if bodies.rows[other].traits & BODY and not units.of_row[other]:
                units.of_row[other] = index
                units.next_member[other] = 0
                units.next_member[last] = other
                last = other
        row = units.next_member[row]


@entry(seconds=lambda bodies, bars, graph, units, end, setup: 15e-6 * end)
def drop_the_blocked(
    bodies: Bodies, bars: Bars, graph: Graph, units: Units, end: int, setup: PassSetup
) -> None:
    """Drop each unit whose way will not be clear, and all that follow it."""
    arcs = 1
    dropped = 0
    for index in range(1, end):
        fetch_units(bodies, graph, index, end)
        node = graph.nodes[index]
        node.first = node.stop = arcs
        wants = units.wishes[index].wants != 0
        follows = wants and _follow(bodies, bars, graph, units, index, setup)
        arcs = node.stop
        # List it without a branch: the next unit overwrites one that is not dropped.
        graph.found[dropped] = index
        dropped += int(not follows)
    drop_units(graph, units, dropped)


@kernel
def fetch_units(bodies: Bodies, graph: Graph, index: int, end: int) -> None:
    """In a loop over the units, ask for the memory of some that are to come."""
    if index + 2 * LOOK_AHEAD < end:
        soon, later = graph.nodes[index + LOOK_AHEAD], graph.nodes[index + 2 * LOOK_AHEAD]
        fetch_early(bodies, soon.row, later.row)


@kernel
def drop_units(graph: Graph, units: Units, dropped: int) -> None:
    """Drop the first so many units in `graph.found`, and all that follow them."""
    for k in range(dropped):
        for behind in range(flood_back(graph, graph.found[k], STUCK)):
            units.wishes[graph.stack[behind]].wants = False


@kernel
def _follow(
    bodies: Bodies, bars: Bars, graph: Graph, units: Units, index: int, setup: PassSetup
) -> bool:
    """Add arcs to the units that must leave its way. False if one of them will not."""
    way = units.wishes[index].way
    row = graph.nodes[index].row
    while row:
        if _barred(bodies, bars, setup, row, way) != BLAMELESS:
            return False
        for k in range(bodies.rows[row].shape_size):
            ahead = ahead_of(bodies, bodies.rows[row], k, way)
            if ahead == 0 or units.of_row[ahead] == index:
                continue
            leader = units.of_row[ahead]
            wish = units.wishes[leader]  # unit 0 wants nothing
            if not wish.wants or wish.way == opposite_of(way):
                return False
            if not wish.plain and comes_to(bodies, units, row, k, way, wish.way) == leader:
                return False  # it would still cover the cell
            add_arc(graph, index, leader)
        row = units.next_member[row]
    return True


@kernel
def _barred(bodies: Bodies, bars: Bars, setup: PassSetup, row: int, way: int) -> int:
    body = bodies.rows[row]
    if body.shape_start:
        return body_barred(bodies, bars, setup.present, row, way)
    return barred_from(bars, setup.present, body.x, body.y, way, body.layer)


@kernel
def comes_to(bodies: Bodies, units: Units, row: int, k: int, way: int, its_way: int) -> int:
    """Return the unit that a step `its_way` takes to where a step `way` takes this cell."""
    dx, dy = STEP_X[way] - STEP_X[its_way], STEP_Y[way] - STEP_Y[its_way]
    return int(units.of_row[holder_near(bodies, bodies.rows[row], k, dx, dy)])


@entry(seconds=lambda graph, units, end: 5e-6 * end)
def rank_loops_first(graph: Graph, units: Units, end: int) -> None:
    """Find the cycles by Kosaraju's two searches. MOVING marks what cannot be in a new one."""
    inner = listed = 0
    for index in range(1, end):
        node = graph.nodes[index]
        is_end = (node.behind == 0) | (node.first == node.stop)
        node.state = MOVING if is_end else node.state
        graph.found[inner] = index  # the next unit overwrites one that is the end of a chain
        inner += int(not is_end)
    for k in range(inner):
        listed = list_front_first(graph, graph.found[k], listed)
    for k in range(listed - 1, -1, -1):
        if graph.nodes[graph.order[k]].state == WAITING:
            size = flood_back(graph, graph.order[k], MOVING)
            if size > 1:
                for member in range(size):
                    units.ranks[graph.stack[member]] -= OUT_OF_LOOP
    for index in range(1, end):
        graph.nodes[index].state = WAITING if units.wishes[index].wants else STUCK
