"""Settle the merges of "flow": where several units would enter one cell, the least rank goes."""

from ...engine._kernels.bodies import LOOK_AHEAD, fetch_early
from ...engine._kernels.hints import pick
from ...engine._kernels.jit import as_index, entry, kernel
from ...engine._kernels.layout import QUEUED, Array, Bodies, Record
from ...engine._kernels.packing import claim_of, other_way, with_ticket
from .flow import CONTESTED, drop_units
from .graph import Graph
from .units import Units, comes_from
from .work import PassSetup, Work, ahead_of


@entry(seconds=lambda bodies, graph, units, doubtful, queue, rows: 10e-6 * doubtful)
def drop_the_outranked(
    bodies: Bodies, graph: Graph, units: Units, doubtful: int, queue: Array, rows: Array
) -> int:
    """Drop the losers and their followers. Return how many lost, who are in `graph.found`.

    `queue` has the (entity, ticket) of the bodies in these `rows`.
    """
    for i in range(len(rows)):
        unit = units.each[units.of_row[rows[i]]]  # unit 0 wants nothing, so its rank is spare
        unit.rank = with_ticket(unit.rank, queue[i, 1])
    contenders = lost = 0
    for k in range(doubtful):
        unit = units.each[units.doubtful[k]]
        unit.contends = (unit.wants != 0) & (unit.doubts & CONTESTED != 0)
        graph.order[as_index(contenders)] = units.doubtful[k]
        contenders += unit.contends != 0
    for k in range(contenders):
        if k + 2 * LOOK_AHEAD < contenders:
            soon = units.each[graph.order[as_index(k + LOOK_AHEAD)]]
            later = units.each[graph.order[as_index(k + 2 * LOOK_AHEAD)]]
            fetch_early(bodies, soon.row, later.row)
        graph.found[as_index(lost)] = graph.order[k]
        lost += _is_outranked(bodies, units, units.each[graph.order[k]])
    drop_units(graph, units, lost)
    return lost


@kernel
def _is_outranked(bodies: Bodies, units: Units, unit: Record) -> bool:
    """Tell whether a unit of better rank would end in one of the cells that this one would."""
    row, outranked = unit.row, False
    while row:
        for k in range(bodies.rows[row].shape_size):
            for which in range(1, 4):
                way = other_way(unit.way, which)
                other = units.each[units.of_row[comes_from(bodies, row, k, unit.way, way)]]
                outranked |= (other.contends != 0) & (other.way == way) & (other.rank < unit.rank)
        row = units.next_member[row]
    return outranked


@entry(seconds=lambda bodies, graph, units, doubtful, lost: 2e-6 * doubtful)
def renew_queue(bodies: Bodies, graph: Graph, units: Units, doubtful: int, lost: int) -> int:
    """Mark the losers as queued, and list those that are new in `units.joined`. Count them.

    A unit that wins a cell and leaves it empty gives up its place. Otherwise a wide body and the
    one in its way could hold each other up for ever.
    """
    count = 0
    for k in range(lost):
        row = units.each[graph.found[k]].row
        while row:
            body = bodies.rows[row]
            units.joined[count] = body.entity
            count += int(body.traits & QUEUED == 0)
            body.traits |= QUEUED
            row = units.next_member[row]
    for k in range(doubtful if lost else 0):
        unit = units.each[units.doubtful[k]]
        # A single cell that wins and stays does so because the cell is still held.
        if (
            not unit.plain
            and unit.contends
            and not unit.wants
            and _wastes_a_cell(bodies, units, unit)
        ):
            row = unit.row
            while row:
                bodies.rows[row].traits &= ~QUEUED
                row = units.next_member[row]
    return count


@kernel
def _wastes_a_cell(bodies: Bodies, units: Units, unit: Record) -> bool:
    """Tell whether a unit that stays has won a cell which will be empty."""
    row = unit.row
    while row:
        for k in range(bodies.rows[row].shape_size):
            holder = ahead_of(bodies, bodies.rows[row], k, unit.way)
            is_left = holder == 0 or units.each[units.of_row[holder]].wants != 0
            if is_left and _wins(bodies, units, unit, row, k):
                return True
        row = units.next_member[row]
    return False


@kernel
def _wins(bodies: Bodies, units: Units, unit: Record, row: int, k: int) -> bool:
    """Tell whether others contend for the cell ahead of this one, and all of them rank lower."""
    has_rivals = False
    for which in range(1, 4):
        way = other_way(unit.way, which)
        other = units.each[units.of_row[comes_from(bodies, row, k, unit.way, way)]]
        if other.contends and other.way == way:
            if other.rank < unit.rank:
                return False
            has_rivals = True
    return has_rivals


@entry(seconds=lambda bodies, work, units, end, setup: 5e-6 * end)
def claim_units(bodies: Bodies, work: Work, units: Units, end: int, setup: PassSetup) -> int:
    """Claim the units that still want to move, and return how many rows that is."""
    moved = 0
    for index in range(1, end):
        unit = units.each[as_index(index)]
        row = unit.row
        while row:
            # There is no branch on `wants`: a unit that stays keeps its claim, and is overwritten.
            work.movers[as_index(moved)] = row
            moved += unit.wants != 0
            body = bodies.rows[row]
            body.claim = pick(unit.wants != 0, claim_of(setup.stamp, unit.way), body.claim)
            units.of_row[row] = units.headings[row] = 0
            row = units.next_member[row]
    return moved
