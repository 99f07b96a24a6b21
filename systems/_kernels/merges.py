"""Settle the merges of "flow": where several units would enter one cell, the least rank goes."""

from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import QUEUED, Array, Bodies
from ...engine._kernels.packing import other_way, with_ticket
from .flow import Units, comes_to, drop_units, fetch_units
from .graph import Graph
from .work import PassSetup, Work, add_mover, ahead_of


@entry(seconds=lambda bodies, graph, units, end, queue, rows: 10e-6 * end)
def drop_the_outranked(
    bodies: Bodies, graph: Graph, units: Units, end: int, queue: Array, rows: Array
) -> int:
    """Drop the losers and their followers. Return how many lost, who are in `graph.found`.

    `queue` has the (entity, ticket) of the bodies in these `rows`.
    """
    for i in range(len(rows)):
        index = units.of_row[rows[i]]  # unit 0 wants nothing, so its rank is spare
        units.ranks[index] = with_ticket(units.ranks[index], queue[i, 1])
    lost = 0
    for index in range(1, end):
        wish = units.wishes[index]
        wish.contends = wish.wants
        fetch_units(bodies, graph, index, end)
        if wish.wants and not (wish.plain and _follows_alone(graph, index)):
            graph.found[lost] = index
            lost += int(_is_outranked(bodies, units, index, graph.nodes[index].row))
    drop_units(graph, units, lost)
    return lost


@kernel
def _follows_alone(graph: Graph, index: int) -> bool:
    """Tell whether a unit is its leader's only follower. A rival for its cell would be another."""
    node = graph.nodes[index]
    if node.first == node.stop:
        return False
    arc = graph.arcs[node.first]
    return bool(arc.next_in == 0 and graph.nodes[arc.head].behind == node.first)


@kernel
def _is_outranked(bodies: Bodies, units: Units, index: int, row: int) -> bool:
    """Tell whether a unit of better rank would end in one of the cells that this one would."""
    own_way, outranked = units.wishes[index].way, False
    while row:
        for k in range(bodies.rows[row].shape_size):
            for which in range(1, 4):
                way = other_way(own_way, which)
                other = comes_to(bodies, units, row, k, own_way, way)
                is_rival = (units.wishes[other].wants != 0) & (units.wishes[other].way == way)
                # With no rival it meets its own rank, which spares both a branch and a wait.
                outranked |= units.ranks[other if is_rival else index] < units.ranks[index]
        row = units.next_member[row]
    return outranked


@entry(seconds=lambda bodies, graph, units, end, lost: 2e-6 * end)
def renew_queue(bodies: Bodies, graph: Graph, units: Units, end: int, lost: int) -> int:
    """Mark the losers as queued, and list those that are new in `units.joined`. Count them.

    A unit that wins a cell and leaves it empty gives up its place. Otherwise a wide body and the
    one in its way could hold each other up for ever.
    """
    count = 0
    for k in range(lost):
        row = graph.nodes[graph.found[k]].row
        while row:
            body = bodies.rows[row]
            units.joined[count] = body.entity
            count += int(body.traits & QUEUED == 0)
            body.traits |= QUEUED
            row = units.next_member[row]
    for index in range(1, end if lost else 0):
        wish = units.wishes[index]
        # A single cell that wins and stays does so because the cell is still held.
        if not wish.plain and wish.contends and not wish.wants:
            row = graph.nodes[index].row
            if _wastes_a_cell(bodies, units, index, row):
                while row:
                    bodies.rows[row].traits &= ~QUEUED
                    row = units.next_member[row]
    return count


@kernel
def _wastes_a_cell(bodies: Bodies, units: Units, index: int, row: int) -> bool:
    """Tell whether a unit that stays has won a cell which will be empty."""
    wish = units.wishes[index]
    while row:
        for k in range(bodies.rows[row].shape_size):
            holder = ahead_of(bodies, bodies.rows[row], k, wish.way)
            is_left = holder == 0 or units.wishes[units.of_row[holder]].wants != 0
            if is_left and _wins(bodies, units, index, row, k):
                return True
        row = units.next_member[row]
    return False


@kernel
def _wins(bodies: Bodies, units: Units, index: int, row: int, k: int) -> bool:
    """Tell whether others contend for the cell ahead of this one, and all of them rank lower."""
    own_way, has_rivals = units.wishes[index].way, False
    for which in range(1, 4):
        way = other_way(own_way, which)
        other = comes_to(bodies, units, row, k, own_way, way)
        if units.wishes[other].contends and units.wishes[other].way == way:
            if units.ranks[other] < units.ranks[index]:
                return False
            has_rivals = True
    return has_rivals


@entry(seconds=lambda bodies, work, graph, units, end, setup: 5e-6 * end)
def claim_units(
    bodies: Bodies, work: Work, graph: Graph, units: Units, end: int, setup: PassSetup
) -> int:
    """Claim the units that still want to move, and return how many rows that is."""
    moved = 0
    for index in range(1, end):
        wish = units.wishes[index]
        row = graph.nodes[index].row
        while row:
            if wish.wants:
                moved = add_mover(bodies, work, row, setup.stamp, wish.way, moved)
            units.of_row[row] = 0
            row = units.next_member[row]
    return moved
