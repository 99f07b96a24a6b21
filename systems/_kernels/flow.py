"""The first pass of "flow": all that need push nobody move together, each its own way.

A node is a unit: a body and all that is welded to it. Its edges lead to the units that it follows.
Every step is linear in the cells of the units that bear a force.
"""

from typing import NamedTuple

from ...engine._kernels.bodies import LOOK_AHEAD, cell_of, fetch_early, holder_near
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import BODY, STEP_X, STEP_Y, Array, Bodies, Lines, Record, record
from .fences import barred
from .graph import Graph, add_edge, flood_back, list_front_first, new_node
from .work import (
    BLAMELESS,
    MOVING,
    STUCK,
    WAITING,
    Forces,
    Pass,
    Work,
    acts,
    ahead_of,
    claim,
    pinned,
    span_of,
)

SUMS = record(x="i8", y="i8", resistance="i8", weight="i8")
WISH = record(wants="u1", way="u1", rank="u1", plain="u1")
"""Small, because neighbours look each other's up. `plain` says that the unit is a single cell."""

OUT_OF_LOOP = 4  # added to a rank, which is otherwise the way's place in the tick's order


class Units(NamedTuple):
    of_row: Array  # all 0 between passes
    next_member: Array
    sums: Array
    wishes: Array


@entry
def form_units(
    bodies: Bodies, graph: Graph, units: Units, forces: Forces, turn: Pass, order: tuple[int, ...]
) -> int:
    """Find the units and what each wants, and return the end of the nodes."""
    end = 1
    for way in range(4):
        start, stop = span_of(forces, way)
        for i in range(start, stop):
            push = forces.pushes[i]
            if acts(bodies, push):
                if not units.of_row[push.row]:
                    _form_unit(bodies, graph, units, end, push.row, turn)
                    end += 1
                sums = units.sums[units.of_row[push.row]]
                sums.x += STEP_X[way] * abs(int(push.strength))
                sums.y += STEP_Y[way] * abs(int(push.strength))
    for index in range(1, end):
        sums, wish, best = units.sums[index], units.wishes[index], 0
        for rank, way in enumerate(order):
            score = sums.x * STEP_X[way] + sums.y * STEP_Y[way] - sums.resistance
            score -= sums.weight if way == turn.uphill else 0
            if score > best:
                best, wish.way, wish.rank = score, way, rank + OUT_OF_LOOP
        wish.wants = wish.wants and best > 0
    return end


@kernel
def _form_unit(
    bodies: Bodies, graph: Graph, units: Units, index: int, row: int, turn: Pass
) -> None:
    new_node(graph, index, row)
    sums, wish, last = units.sums[index], units.wishes[index], row
    sums.x, sums.y, sums.resistance, sums.weight = 0, 0, 0, 0
    wish.wants, wish.plain = True, not (bodies.rows[row].shape_start or bodies.rows[row].weld)
    units.of_row[row], units.next_member[row] = index, 0
    while row:
        body = bodies.rows[row]
        sums.resistance += body.resistance
        sums.weight += body.weight
        wish.wants = wish.wants and pinned(body, turn) == BLAMELESS
        weld = body.weld
        while weld:
            other, weld = bodies.welds[weld].other, bodies.welds[weld].next
            if bodies.rows[other].traits & BODY and not units.of_row[other]:
                units.of_row[other], units.next_member[other] = index, 0
                units.next_member[last], last = other, other
        row = units.next_member[row]


@entry
def drop_the_blocked(
    bodies: Bodies, lines: Lines, graph: Graph, units: Units, end: int, turn: Pass
) -> None:
    edges, dropped = 1, 0
    for index in range(1, end):
        _fetch_units(bodies, graph, index, end)
        node = graph.nodes[index]
        node.first = node.stop = edges
        follows = units.wishes[index].wants != 0 and _follow(
            bodies, lines, graph, units, index, turn
        )
        graph.found[dropped] = index
        dropped, edges = dropped + int(not follows), node.stop
    _drop(graph, units, dropped)


@kernel
def _fetch_units(bodies: Bodies, graph: Graph, index: int, end: int) -> None:
    if index + 2 * LOOK_AHEAD < end:
        soon, later = graph.nodes[index + LOOK_AHEAD], graph.nodes[index + 2 * LOOK_AHEAD]
        fetch_early(bodies, soon.row, later.row)


@kernel
def _drop(graph: Graph, units: Units, dropped: int) -> None:
    """Those in `graph.found`, and all that follow them."""
    for k in range(dropped):
        for behind in range(flood_back(graph, graph.found[k], STUCK)):
            units.wishes[graph.stack[behind]].wants = False


@kernel
def _follow(
    bodies: Bodies, lines: Lines, graph: Graph, units: Units, index: int, turn: Pass
) -> bool:
    """Add edges to the units that must leave its way. False if one of them will not."""
    way, row = units.wishes[index].way, graph.nodes[index].row
    while row:
        for k in range(bodies.rows[row].shape_size):
            x, y = cell_of(bodies, bodies.rows[row], k)
            if barred(lines, turn.fenced, x, y, way) != BLAMELESS:
                return False
            ahead = ahead_of(bodies, bodies.rows[row], k, way)
            if ahead == 0 or units.of_row[ahead] == index:
                continue
            leader = units.of_row[ahead]
            wish = units.wishes[leader]  # unit 0 wants nothing
            if not wish.wants or wish.way == way ^ 1:
                return False
            if not wish.plain and _comes_to(bodies, units, row, k, way, wish.way) == leader:
                return False  # it would still cover the cell
            add_edge(graph, index, leader)
        row = units.next_member[row]
    return True


@kernel
def _comes_to(bodies: Bodies, units: Units, row: int, k: int, way: int, other_way: int) -> int:
    """The unit that, by a step `other_way`, would be where this cell is after a step `way`."""
    dx, dy = STEP_X[way] - STEP_X[other_way], STEP_Y[way] - STEP_Y[other_way]
    return int(units.of_row[holder_near(bodies, bodies.rows[row], k, dx, dy)])


@entry
def rank_loops_first(graph: Graph, units: Units, end: int) -> None:
    """Find the cycles by Kosaraju's two searches. MOVING marks what cannot be in a new one."""
    listed = 0
    for index in range(1, end):
        node = graph.nodes[index]
        if (node.behind == 0) | (node.first == node.stop):
            node.state = MOVING
    for index in range(1, end):
        listed = list_front_first(graph, index, listed)
    for k in range(listed - 1, -1, -1):
        if graph.nodes[graph.order[k]].state == WAITING:
            size = flood_back(graph, graph.order[k], MOVING)
            for member in range(size if size > 1 else 0):
                units.wishes[graph.stack[member]].rank -= OUT_OF_LOOP
    for index in range(1, end):
        graph.nodes[index].state = WAITING if units.wishes[index].wants else STUCK


@entry
def settle_merges(
    bodies: Bodies, work: Work, graph: Graph, units: Units, end: int, turn: Pass
) -> int:
    """Drop the losers and their followers, claim the rest, and return how many rows move."""
    dropped = moved = 0
    for index in range(1, end):
        wish = units.wishes[index]
        if wish.wants and wish.rank:
            graph.found[dropped] = index
            dropped += int(_is_outranked(bodies, units, wish, graph.nodes[index].row))
    _drop(graph, units, dropped)
    for index in range(1, end):
        row, wish = graph.nodes[index].row, units.wishes[index]
        while row:
            if wish.wants:
                moved = claim(bodies, work, row, turn.stamp, wish.way, moved)
            units.of_row[row], row = 0, units.next_member[row]
    return moved


@kernel
def _is_outranked(bodies: Bodies, units: Units, wish: Record, row: int) -> bool:
    """Whether a unit of better rank would end in one of the cells that this one would."""
    outranked = False
    while row:
        for k in range(bodies.rows[row].shape_size):
            for turned in range(1, 4):
                way = wish.way ^ turned
                rival = units.wishes[_comes_to(bodies, units, row, k, wish.way, way)]
                outranked |= (rival.wants != 0) & (rival.way == way) & (rival.rank < wish.rank)
        row = units.next_member[row]
    return outranked
