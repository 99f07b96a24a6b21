"""What a movement rule is to the kernels, and how it scores a body."""

from typing import NamedTuple

from ...engine._kernels.jit import as_index, kernel
from ...engine._kernels.layout import ASLEEP, Bodies, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    RESISTANCE,
    WALL,
    WEIGHT,
    blame_of,
)
from ...engine._kernels.steps import pinned


class Physics(NamedTuple):
    """This record holds the properties of a rule. No kernel knows a rule by its name."""

    adds: bool  # forces add up and cancel. Otherwise each stands alone
    fields_shove: bool  # a field's force counts for a move. Otherwise it counts only against one
    falls: bool  # weight drives the move, and resistance plays no part
    flows: bool  # the tick begins with a pass in which each body goes its own way


ALTERNATE = Physics(adds=False, fields_shove=True, falls=False, flows=False)
SUM = Physics(adds=True, fields_shove=True, falls=False, flows=False)
FLOW = Physics(adds=True, fields_shove=False, falls=False, flows=True)
GRAVITY = Physics(adds=True, fields_shove=True, falls=True, flows=False)


class PassSetup(NamedTuple):
    """`PassSetup` holds what stays the same throughout one pass."""

    rule: Physics
    way: int
    serial: int  # of the tick
    uphill: int  # the way in which weight counts against a move, or NO_WAY
    present: int  # which kinds of bar there are to test: see steps.py


@kernel
def score_of(
    bodies: Bodies, row: int, along: int, against: int, setup: PassSetup
) -> tuple[int, int]:
    """Return what a body adds to any group that it is in, and what only to the one that it leads.

    A group moves if the two come to more than 0.
    """
    if setup.rule.falls:
        return int(bodies.rows[row].weight) - max(against - along, 0), 0
    lifted = bodies.rows[row].weight if setup.way == setup.uphill else 0
    load = int(bodies.resistances[as_index(row)] + lifted)
    return (along - against - load, 0) if setup.rule.adds else (-load, along)


@kernel
def drag_of(bodies: Bodies, row: int, setup: PassSetup) -> int:
    """Return the blame for a body whose own load holds its group back, or BLAMELESS."""
    if setup.way == setup.uphill and bodies.rows[row].weight:
        return blame_of(WEIGHT, bodies.entities[row])
    return blame_of(RESISTANCE, bodies.entities[row]) if bodies.resistances[row] else BLAMELESS


@kernel
def held_fast(body: Record, setup: PassSetup) -> int:
    """Return the blame for a body that cannot move in this pass whatever is ahead, or BLAMELESS."""
    if setup.rule.falls and body.traits & ASLEEP:
        return blame_of(WALL, body.entity)  # gravity's blames are never reported
    return pinned(body, setup.serial)
