"""Settle the merges of "flow": where several units would enter one cell, the least rank goes."""

from ...engine._kernels.bits import plane_of
from ...engine._kernels.grid import index_ahead, index_near
from ...engine._kernels.hints import pick
from ...engine._kernels.jit import as_index, entry, kernel, signed
from ...engine._kernels.layout import QUEUED, Array, Bodies, Record, record
from ...engine._kernels.packing import (
    NO_WAY,
    OUT_OF_LOOP,
    STEP_X,
    STEP_Y,
    first_rank,
    other_way,
    with_ticket,
)
from ...engine._kernels.planes import FILLED, bit_at
from .flow import CONTESTED, drop_cell_soon, drop_followers, going_way
from .units import Units, WayOrder, next_member, unit_of
from .work import GOING, IN_PASS, Work, listed_chunk, unpack_cells

CONTENDER = record(cell="u4", unit="u4", way="u1", loses="u1")
"""A cell that would enter the same cell as another."""

_HAS_LOST = 2 * OUT_OF_LOOP  # in place of a rank, once the merges are settled


@entry
def rank_contenders(
    bodies: Bodies,
    work: Work,
    units: Units,
    order: WayOrder,
    queue: tuple[Array, Array],
    out: Array,
) -> None:
    """List the contested cells in `out`, and rank their units as if none were in a loop.

    `queue` has the (entity, ticket) of some bodies, and their rows.
    """
    count = 0
    for place in range(work.counts[IN_PASS]):
        chunk = listed_chunk(work, IN_PASS, place)
        contested = plane_of(work.planes, chunk, CONTESTED)
        for turn, way in enumerate(order):
            going = plane_of(work.planes, chunk, GOING + way)
            for k in range(unpack_cells(work, contested & going, chunk)):
                contender = out[as_index(count)]
                contender.cell, contender.way = work.cells[k], way
                contender.unit = unit_of(units, bodies.grid.cells[work.cells[k]])
                units.members[contender.unit].rank = first_rank(turn)
                count += 1
    tickets, rows = queue
    for i in range(len(rows)):
        leader = units.members[unit_of(units, rows[i])]
        leader.rank = with_ticket(leader.rank, tickets[i, 1])


@entry
def drop_the_outranked(bodies: Bodies, work: Work, units: Units, contenders: Array) -> None:
    """Drop the units that lose a merge, and their followers."""
    for i in range(len(contenders)):
        contenders[i].loses = _is_outranked(bodies, work, units, contenders[i])
    for i in range(len(contenders)):
        if contenders[i].loses:
            drop_cell_soon(work, contenders[i].cell)
    drop_followers(bodies, work, units)


@kernel
def _is_outranked(bodies: Bodies, work: Work, units: Units, contender: Record) -> bool:
    """In a crowd the processor cannot guess what is around a cell, so nothing branches on it."""
    way, rank, is_outranked = contender.way, units.members[contender.unit].rank, False
    for which in range(1, 4):
        other = other_way(way, which)
        dx, dy = STEP_X[way] - STEP_X[other], STEP_Y[way] - STEP_Y[other]
        cell = index_near(bodies.grid, contender.cell, dx, dy)
        is_rival = bit_at(work.planes, GOING + other, cell) != 0
        rival = unit_of(units, pick(is_rival, bodies.grid.cells[cell], 0))
        is_outranked |= is_rival & (units.members[as_index(rival)].rank < rank)
    return is_outranked


@entry
def renew_queue(
    bodies: Bodies, work: Work, units: Units, contenders: Array, joined: Array
) -> tuple[int, int]:
    """Mark the losers as queued. Return how many units lost, and how many entities have `joined`.

    A unit that wins a cell and leaves it empty gives up its place. Otherwise a wide body and the
    one in its way could hold each other up for ever.
    """
    lost = count = 0
    for i in range(len(contenders)):
        row = signed(contenders[i].unit)
        if contenders[i].loses and units.members[row].rank != _HAS_LOST:
            units.members[row].rank = _HAS_LOST
            lost += 1
            while row:
                body = bodies.rows[row]
                joined[count] = body.entity
                count += int(body.traits & QUEUED == 0)
                body.traits |= QUEUED
                row = next_member(units, row)
    for i in range(len(contenders) if units.gathered[0] else 0):
        row = signed(contenders[i].unit) if _wastes_its_cell(bodies, work, contenders[i]) else 0
        while row:
            bodies.rows[row].traits &= ~QUEUED
            row = next_member(units, row)
    return lost, count


@kernel
def _wastes_its_cell(bodies: Bodies, work: Work, contender: Record) -> bool:
    """Tell whether a cell has won and yet stays, though the cell that it won will be empty."""
    if contender.loses or bit_at(work.planes, GOING + contender.way, contender.cell):
        return False
    won = index_ahead(bodies.grid, contender.cell, contender.way)
    return not bit_at(bodies.planes, FILLED, won) or going_way(work, won) != NO_WAY
