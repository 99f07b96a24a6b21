"""The first pass of "flow": all that need push nobody move together, each its own way.

A node is a unit: a body and all that is welded to it. Its edges lead to the units that it follows.
Every step is linear in the cells of the units that bear a force.
"""

from ...engine._kernels.bodies import cell_of
from ...engine._kernels.grid import holder
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import BODY, STEP_X, STEP_Y, Array, Bodies, Lines, record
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
    claim,
    pinned,
    visit,
)

UNIT = record(x="i8", y="i8", resistance="i8", weight="i8", way="i4", rank="i4")
"""Beside each node: its net force, the way that it wants or -1, and its rank at a merge."""

OUT_OF_LOOP = 4  # added to a rank, which is otherwise the way's place in the tick's order


@entry
def form_units(
    bodies: Bodies,
    work: Work,
    graph: Graph,
    units: Array,
    forces: Forces,
    turn: Pass,
    order: tuple[int, ...],
) -> int:
    """Find the units and what each wants, and return the end of the nodes."""
    end = 1
    for direction in range(4):
        for i in range(forces.spans[2 * direction], forces.spans[2 * direction + 1]):
            push = forces.pushes[i]
            if acts(bodies, push):
                if not visit(work, push.row, turn).node:
                    _form_unit(bodies, work, graph, units, end, push.row, turn)
                    end += 1
                unit = units[work.marks[push.row].node]
                unit.x += STEP_X[direction] * int(push.strength)
                unit.y += STEP_Y[direction] * int(push.strength)
    for index in range(1, end):
        unit, best = units[index], 0
        for rank in range(4 if graph.nodes[index].state == WAITING else 0):
            way = order[rank]
            score = unit.x * STEP_X[way] + unit.y * STEP_Y[way] - unit.resistance
            score -= unit.weight if way == turn.uphill else 0
            if score > best:
                best, unit.way, unit.rank = score, way, rank + OUT_OF_LOOP
    return end


@kernel
def _form_unit(
    bodies: Bodies, work: Work, graph: Graph, units: Array, index: int, row: int, turn: Pass
) -> None:
    """Chain its members through their marks' `ahead`."""
    node, unit = new_node(graph, index, row), units[index]
    unit.x, unit.y, unit.resistance, unit.weight, unit.way = 0, 0, 0, 0, -1
    last = work.marks[row]
    last.node, last.ahead = index, 0
    while row:
        body = bodies.rows[row]
        unit.resistance += body.resistance
        unit.weight += body.weight
        if pinned(body, turn) != BLAMELESS:
            node.state = STUCK
        weld = body.weld
        while weld:
            other, weld = bodies.welds[weld].other, bodies.welds[weld].next
            if bodies.rows[other].traits & BODY and not visit(work, other, turn).node:
                last.ahead = other
                last = work.marks[other]
                last.node, last.ahead = index, 0
        row = work.marks[row].ahead


@kernel
def _unit_at(bodies: Bodies, work: Work, x: int, y: int, turn: Pass) -> int:
    """The unit that holds the cell: 0 if it is empty, and -1 for a body that bears no force."""
    row = holder(bodies.grid, x, y)
    mark = work.marks[row]
    return int(mark.node) if mark.stamp == turn.stamp else -int(row != 0)


@entry
def drop_the_blocked(
    bodies: Bodies, lines: Lines, work: Work, graph: Graph, units: Array, end: int, turn: Pass
) -> None:
    edges, dropped = 1, 0
    for index in range(1, end):
        node = graph.nodes[index]
        node.first = node.stop = edges
        if units[index].way < 0 or not _follow(bodies, lines, work, graph, units, index, turn):
            graph.found[dropped] = index
            dropped += 1
        edges = int(node.stop)
    for k in range(dropped):
        flood_back(graph, graph.found[k], STUCK)


@kernel
def _follow(
    bodies: Bodies, lines: Lines, work: Work, graph: Graph, units: Array, index: int, turn: Pass
) -> bool:
    """Add edges to the units that must leave its way. False if one of them will not."""
    way, row = int(units[index].way), graph.nodes[index].row
    while row:
        for k in range(bodies.rows[row].shape_size):
            x, y = cell_of(bodies, bodies.rows[row], k)
            if barred(lines, turn.fenced, x, y, way) != BLAMELESS:
                return False
            x, y = x + STEP_X[way], y + STEP_Y[way]
            leader = _unit_at(bodies, work, x, y, turn)
            if leader == 0 or leader == index:
                continue
            leaves = units[leader].way if leader > 0 else -1
            if leaves < 0 or leaves == way ^ 1:
                return False
            if _unit_at(bodies, work, x - STEP_X[leaves], y - STEP_Y[leaves], turn) == leader:
                return False
            add_edge(graph, index, leader)
        row = work.marks[row].ahead
    return True


@entry
def rank_loops_first(graph: Graph, units: Array, end: int) -> None:
    """Find the cycles by Kosaraju's two searches. MOVING marks what the second has reached."""
    listed = 0
    for index in range(1, end):
        if graph.nodes[index].behind:
            listed = list_front_first(graph, index, listed)
    for index in range(1, end):
        if graph.nodes[index].state == WAITING and not graph.nodes[index].seen:
            graph.nodes[index].state = MOVING
    for k in range(listed - 1, -1, -1):
        if graph.nodes[graph.order[k]].state == WAITING:
            size = flood_back(graph, graph.order[k], MOVING)
            for member in range(size if size > 1 else 0):
                units[graph.stack[member]].rank -= OUT_OF_LOOP
    for index in range(1, end):
        if graph.nodes[index].state == MOVING:
            graph.nodes[index].state = WAITING


@entry
def settle_merges(
    bodies: Bodies, work: Work, graph: Graph, units: Array, end: int, turn: Pass
) -> int:
    """Drop the losers and their followers, claim the rest, and return how many rows move."""
    dropped = moved = 0
    for index in range(1, end):
        if graph.nodes[index].state == WAITING and _is_outranked(
            bodies, work, graph, units, index, turn
        ):
            graph.found[dropped] = index
            dropped += 1
    for k in range(dropped):
        flood_back(graph, graph.found[k], STUCK)
    for index in range(1, end):
        row = graph.nodes[index].row if graph.nodes[index].state == WAITING else 0
        while row:
            moved = claim(bodies, work, row, turn.serial, units[index].way, moved)
            row = work.marks[row].ahead
    return moved


@kernel
def _is_outranked(
    bodies: Bodies, work: Work, graph: Graph, units: Array, index: int, turn: Pass
) -> bool:
    """Whether a unit of better rank would end in one of the cells that this one would."""
    way, row = int(units[index].way), graph.nodes[index].row
    while row:
        for k in range(bodies.rows[row].shape_size):
            x, y = cell_of(bodies, bodies.rows[row], k)
            for other in range(4):
                if other == way:
                    continue
                dx, dy = STEP_X[way] - STEP_X[other], STEP_Y[way] - STEP_Y[other]
                rival = max(_unit_at(bodies, work, x + dx, y + dy, turn), 0)
                enters = (units[rival].way == other) & (graph.nodes[rival].state == WAITING)
                if (rival > 0) & enters & (units[rival].rank < units[index].rank):
                    return True
        row = work.marks[row].ahead
    return False
