"""The start of the first pass of "flow": find the units that bear a force, and what each wants.

A unit is a body and all that is welded to it. Units are numbered from 1.
"""

from typing import NamedTuple

from ...engine._kernels.bodies import holder_near
from ...engine._kernels.jit import as_index, entry, kernel
from ...engine._kernels.layout import BODY, Array, Bodies, Forces, record
from ...engine._kernels.packing import BLAMELESS, STEP_X, STEP_Y, first_rank, span_of, strength_of
from ...engine._kernels.steps import pinned
from .work import PassSetup, acts, fetch_pushed

SUMS = record(x="i8", y="i8", resistance="i8", weight="i8")
UNIT = record(
    row="u4",  # its first member
    ahead="u4",  # for a plain unit: the row in its way, and later that row's unit
    rank="u4",  # see packing.py
    wants="u1",
    way="u1",
    plain="u1",  # whether it is a single cell
    contends="u1",  # whether it still wanted a contested cell when the merges were settled
    doubts="u1",  # see flow.py
)


class Units(NamedTuple):
    """These arrays say which unit each row is in, and what each unit bears and wants."""

    of_row: Array  # all 0 between passes
    headings: Array  # for each row, a bit for the way that its unit first wanted. All 0 likewise
    next_member: Array
    sums: Array
    each: Array
    doubtful: Array  # the units that something might stop
    joined: Array  # the entities that join the queue at merges


@entry(seconds=lambda bodies, units, forces, *_: 30e-6 * len(forces.pushes))
def form_units(
    bodies: Bodies, units: Units, forces: Forces, setup: PassSetup, order: tuple[int, ...]
) -> int:
    """Find the units and what each wants, and return the end of their numbers."""
    end = 1
    for way in range(4):
        start, stop = span_of(forces.spans, way)
        for i in range(start, stop):
            fetch_pushed(bodies, forces, i, stop)
            push = forces.pushes[as_index(i)]
            if acts(bodies, push):
                if not units.of_row[push.row]:
                    _form_unit(bodies, units, as_index(end), push.row, setup)
                    end += 1
                sums = units.sums[units.of_row[push.row]]
                sums.x += STEP_X[way] * strength_of(push.effort)
                sums.y += STEP_Y[way] * strength_of(push.effort)
    for index in range(1, end):
        _choose_way(units, as_index(index), setup.uphill, order)
    return end


@kernel
def _choose_way(units: Units, index: int, uphill: int, order: tuple[int, ...]) -> None:
    sums, unit = units.sums[index], units.each[index]
    best = 0
    for place, way in enumerate(order):
        score = sums.x * STEP_X[way] + sums.y * STEP_Y[way] - sums.resistance
        score -= sums.weight if way == uphill else 0
        if score > best:
            best = score
            unit.way = way
            unit.rank = first_rank(place)
    unit.wants = unit.wants and best > 0
    row = unit.row
    while row:
        units.headings[row] = unit.wants << unit.way
        row = units.next_member[row]


@kernel
def _form_unit(bodies: Bodies, units: Units, index: int, row: int, setup: PassSetup) -> None:
    sums, unit = units.sums[index], units.each[index]
    sums.x = sums.y = sums.resistance = sums.weight = 0
    unit.row = row
    unit.wants, unit.contends = True, False
    unit.plain = not (bodies.rows[row].shape_start or bodies.rows[row].weld)
    units.of_row[row] = index
    units.next_member[row] = 0
    last = row
    while row:
        body = bodies.rows[row]
        sums.resistance += body.resistance
        sums.weight += body.weight
        unit.wants = unit.wants and pinned(body, setup.serial) == BLAMELESS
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


@kernel
def comes_from(bodies: Bodies, row: int, k: int, way: int, its_way: int) -> int:
    """Return the row that a step `its_way` takes to where a step `way` takes this cell, or 0."""
    dx, dy = STEP_X[way] - STEP_X[its_way], STEP_Y[way] - STEP_Y[its_way]
    return as_index(holder_near(bodies, bodies.rows[row], k, dx, dy))
