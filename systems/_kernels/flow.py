"""The first pass of "flow": all that need push nobody move together, each its own way.

A unit that has a clear cell ahead, and no rival for it, simply goes. Each of the others gets a
node, with arcs to the units that it follows. Every step is linear in the cells of the units.
"""

from ...engine._kernels.bodies import LOOK_AHEAD, fetch_early, holder_near_plain
from ...engine._kernels.hints import pick, prefetch
from ...engine._kernels.jit import as_index, entry, kernel
from ...engine._kernels.layout import Bars, Bodies, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    OUT_OF_LOOP,
    STEP_X,
    STEP_Y,
    opposite_of,
    other_way,
)
from ...engine._kernels.steps import body_barred, is_barred
from .graph import Graph, add_arc, flood_back, list_front_first, new_node
from .units import Units, comes_from
from .work import MOVING, STUCK, WAITING, PassSetup, ahead_of

# The bits of a unit's doubts.
BLOCKED = 1  # it certainly stays
FOLLOWS = 2  # it may need others to leave its way
CONTESTED = 4  # another may want one of the cells that it wants


@entry(seconds=lambda bodies, bars, units, end, setup: 25e-6 * end)
def list_doubtful(bodies: Bodies, bars: Bars, units: Units, end: int, setup: PassSetup) -> int:
    """Note each unit's doubts. List the units that have any, and count them."""
    for index in range(1, end):
        if index + 2 * LOOK_AHEAD < end:
            soon, later = as_index(index + LOOK_AHEAD), as_index(index + 2 * LOOK_AHEAD)
            fetch_early(bodies, units.each[soon].row, units.each[later].row)
        unit = units.each[as_index(index)]
        if unit.plain:
            unit.doubts = _doubts_of_cell(bodies, bars, units, unit, setup)
        else:
            unit.doubts = FOLLOWS | CONTESTED if unit.wants else BLOCKED
    count = 0
    for index in range(1, end):
        # List it without a branch: the next unit overwrites one that has no doubts.
        units.doubtful[as_index(count)] = index
        count += units.each[as_index(index)].doubts != 0
    return count


@kernel
def _doubts_of_cell(
    bodies: Bodies, bars: Bars, units: Units, unit: Record, setup: PassSetup
) -> int:
    """In a crowd the processor cannot guess what is around a cell, so nothing branches on it."""
    body, way = bodies.rows[unit.row], unit.way
    ahead = as_index(holder_near_plain(bodies, body, STEP_X[way], STEP_Y[way]))
    unit.ahead = ahead
    stays_ahead = (ahead != 0) & (units.headings[ahead] & ~(1 << opposite_of(way)) == 0)
    is_blocked = stays_ahead | (unit.wants == 0) | is_barred(bars, setup.present, body, way)
    rivals = 0
    for which in range(1, 4):
        its_way = other_way(way, which)
        dx, dy = STEP_X[way] - STEP_X[its_way], STEP_Y[way] - STEP_Y[its_way]
        rivals |= units.headings[as_index(holder_near_plain(bodies, body, dx, dy))] & 1 << its_way
    return int(BLOCKED * is_blocked | FOLLOWS * (ahead != 0) | CONTESTED * (rivals != 0))


@entry(seconds=lambda bodies, bars, graph, units, doubtful, setup: 20e-6 * doubtful)
def drop_the_blocked(
    bodies: Bodies, bars: Bars, graph: Graph, units: Units, doubtful: int, setup: PassSetup
) -> None:
    """Drop each unit whose way will not be clear, and all that follow it."""
    dropped = followers = 0
    for k in range(doubtful):
        index = units.doubtful[k]
        unit = units.each[index]
        new_node(graph, index, unit.row)
        unit.ahead = units.of_row[unit.ahead]
        graph.found[as_index(dropped)] = graph.order[as_index(followers)] = index
        dropped += unit.doubts & BLOCKED != 0
        followers += unit.doubts & (BLOCKED | FOLLOWS) == FOLLOWS
    arcs = 1
    for k in range(followers):
        _fetch_leaders(graph, units, k, followers)
        index = graph.order[k]
        node = graph.nodes[index]
        node.first = node.stop = arcs
        if not _follow(bodies, bars, graph, units, index, setup):
            graph.found[as_index(dropped)] = index
            dropped += 1
        arcs = node.stop
    drop_units(graph, units, dropped)


@kernel
def _fetch_leaders(graph: Graph, units: Units, k: int, followers: int) -> None:
    """Ask for the memory of a later follower, and for the leader of one that has arrived."""
    if k + 2 * LOOK_AHEAD < followers:
        leader = units.each[graph.order[as_index(k + LOOK_AHEAD)]].ahead
        for index in (graph.order[as_index(k + 2 * LOOK_AHEAD)], leader):
            prefetch(units.each, index)
            prefetch(graph.nodes, index)


@kernel
def drop_units(graph: Graph, units: Units, dropped: int) -> None:
    """Drop the first so many units in `graph.found`, and all that follow them."""
    for k in range(dropped):
        prefetch(graph.nodes, graph.found[as_index(min(k + LOOK_AHEAD, dropped - 1))])
        for behind in range(flood_back(graph, graph.found[k], STUCK)):
            units.each[graph.stack[behind]].wants = False


@kernel
def _follow(
    bodies: Bodies, bars: Bars, graph: Graph, units: Units, index: int, setup: PassSetup
) -> bool:
    """Add arcs to the doubtful units that must leave its way. False if one of them will not."""
    unit = units.each[index]
    if unit.plain and units.each[unit.ahead].plain:  # its doubts have tested all the rest
        if units.each[unit.ahead].doubts:
            add_arc(graph, index, unit.ahead)
        return True
    row, way = unit.row, unit.way
    while row:
        if body_barred(bodies, bars, setup.present, row, way) != BLAMELESS:
            return False
        for k in range(bodies.rows[row].shape_size):
            ahead = as_index(ahead_of(bodies, bodies.rows[row], k, way))
            leader = units.of_row[ahead]
            if ahead == 0 or leader == index:
                continue
            its = units.each[leader]  # unit 0 wants nothing
            if not its.wants or its.way == opposite_of(way):
                return False
            if not its.plain and units.of_row[comes_from(bodies, row, k, way, its.way)] == leader:
                return False  # it would still cover the cell
            if its.doubts:
                add_arc(graph, index, leader)
        row = units.next_member[row]
    return True


@entry(seconds=lambda graph, units, doubtful: 5e-6 * doubtful)
def rank_loops_first(graph: Graph, units: Units, doubtful: int) -> None:
    """Find the cycles by Kosaraju's two searches. MOVING marks what cannot be in a new one."""
    inner = listed = 0
    for k in range(doubtful):
        node = graph.nodes[units.doubtful[k]]
        is_end = (node.behind == 0) | (node.first == node.stop)
        node.state = pick(is_end, MOVING, node.state)
        # The next unit overwrites one that is the end of a chain.
        graph.found[as_index(inner)] = units.doubtful[k]
        inner += not is_end
    for k in range(inner):
        listed = list_front_first(graph, graph.found[k], listed)
    for k in range(listed - 1, -1, -1):
        if graph.nodes[graph.order[k]].state == WAITING:
            size = flood_back(graph, graph.order[k], MOVING)
            if size > 1:
                for member in range(size):
                    units.each[graph.stack[member]].rank -= OUT_OF_LOOP
    for k in range(doubtful):
        index = units.doubtful[k]
        graph.nodes[index].state = WAITING if units.each[index].wants else STUCK
