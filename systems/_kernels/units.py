"""The units of "flow", and the way that each wants. A unit is a body and all that is welded to it.

A unit is known by its leader's row. A plain body leads itself, and needs no record for that.
"""

from typing import NamedTuple

from ...engine._kernels.jit import as_index, kernel, signed
from ...engine._kernels.layout import BODY, Array, Bars, Bodies, record
from ...engine._kernels.packing import (
    BLAMELESS,
    NO_WAY,
    STEP_X,
    STEP_Y,
)
from ...engine._kernels.planes import bit_at
from ...engine._kernels.steps import body_barred, pinned
from .forces import total_force
from .rules import PassSetup
from .work import FORCED, Work

MEMBER = record(
    leader="u4",  # 0 unless it is in a gathered unit
    next="u4",  # the next member of that unit, or 0
    rank="u4",  # for a leader at a merge: see packing.py
    way="i4",  # for a gathered leader: the way that it still wants, or NO_WAY
)

WayOrder = tuple[int, ...]
"""The four ways, in the tick's order."""


class Units(NamedTuple):
    """`Units` holds the units that have been gathered, which are those that are not plain."""

    members: Array  # one for each row
    leaders: Array
    gathered: Array  # its one item counts the leaders


@kernel
def unit_of(units: Units, row: int) -> int:
    return signed(units.members[as_index(row)].leader) or row


@kernel
def next_member(units: Units, row: int) -> int:
    """Return the next row of the same unit, or 0."""
    return signed(units.members[as_index(row)].next)


@kernel
def disband_units(units: Units) -> None:
    """Forget the units of the last pass."""
    for k in range(units.gathered[0]):
        row = signed(units.leaders[k])
        while row:
            member = units.members[row]
            row = signed(member.next)
            member.leader = member.next = 0
    units.gathered[0] = 0


@kernel
def gather_unit(bodies: Bodies, units: Units, leader: int) -> None:
    """Make a unit of a body and all that is welded to it."""
    units.leaders[units.gathered[0]] = leader
    units.gathered[0] += 1
    units.members[leader].leader = row = last = leader
    while row:
        weld = signed(bodies.rows[row].weld)
        while weld:
            other, weld = signed(bodies.welds[weld].other), signed(bodies.welds[weld].next)
            if bodies.rows[other].traits & BODY and not units.members[other].leader:
                units.members[other].leader = leader
                units.members[last].next = other
                last = other
        row = next_member(units, row)


@kernel
def wanted_way(
    bodies: Bodies,
    bars: Bars,
    work: Work,
    units: Units,
    leader: int,
    setup: PassSetup,
    order: WayOrder,
) -> int:
    """Return the way of a unit's highest positive score, if that is not barred, or NO_WAY."""
    x = y = resistance = weight = 0
    row = leader
    while row:
        body = bodies.rows[row]
        if pinned(body, setup.serial) != BLAMELESS:
            return NO_WAY
        for way in range(4 * bit_at(work.planes, FORCED, body.cell)):
            force = total_force(bodies, work, body.cell, way)
            x, y = x + force * STEP_X[way], y + force * STEP_Y[way]
        resistance, weight = resistance + body.resistance, weight + body.weight
        row = next_member(units, row)
    best, wanted = 0, NO_WAY
    for way in order:
        score = x * STEP_X[way] + y * STEP_Y[way] - resistance
        score -= weight if way == setup.uphill else 0
        if score > best:
            best, wanted = score, way
    row = leader
    while row and wanted != NO_WAY:
        if body_barred(bodies, bars, setup.present, row, wanted) != BLAMELESS:
            return NO_WAY
        row = next_member(units, row)
    return wanted
