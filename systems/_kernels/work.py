"""The working memory of a pass, and how a pass scores a body."""

from typing import NamedTuple

from ...engine._kernels.bodies import LOOK_AHEAD, holder_near, holder_near_plain
from ...engine._kernels.hints import pick, prefetch
from ...engine._kernels.jit import as_index, kernel
from ...engine._kernels.layout import ASLEEP, BODY, Array, Bodies, Forces, Record, record
from ...engine._kernels.packing import (
    BLAMELESS,
    OPPOSED,
    RESISTANCE,
    STEP_X,
    STEP_Y,
    WALL,
    WEIGHT,
    blame_of,
    claim_of,
    is_claimed_since,
    is_from_field,
    strength_of,
    way_of_claim,
)
from ...engine._kernels.steps import pinned

ALTERNATE, SUM, FLOW, GRAVITY = range(4)

# The states of a mark, and of a node in the graph.
UNSEEN = 0
WAITING = 1  # free to move, if pushed hard enough
STUCK = 2
MOVING = 3  # and so out of the way
TANGLED = 4  # more than a lane of plain bodies: left to the graph

MARK = record(
    along="i8",  # the force on the body in the way of the pass
    against="i8",
    score="i8",  # of the body and of all in its lane that it would move
    blame="i8",
    row="u4",
    ahead="u4",  # the mark of the next body in its lane
    node="u4",
    state="i2",
    listed="i2",  # whether it is among the sources
)
"""What a pass knows of a body. Marks are handed out in order, so that they stay in the cache."""

TOTAL = record(stamp="i8", strength="i8")
"""The forces that oppose a body in the pass with this stamp. Most such bodies need no mark."""

SHOVE = record(push="u4", front="u4", spare="i8")
"""A force on its way along a lane: the row that it has reached, and the strength that is left."""

BEFORE_PASS, SO_FAR = range(2)  # the two counts in `Work.issued`


class PassSetup(NamedTuple):
    """`PassSetup` holds what stays the same throughout one pass."""

    rule: int
    way: int
    serial: int  # of the tick
    stamp: int  # of the pass
    uphill: int  # the way in which weight counts against a move, or NO_WAY
    present: int  # which kinds of bar there are to test: see steps.py


class Work(NamedTuple):
    """`Work` holds the lists that a pass fills. The next pass overwrites them."""

    marks: Array  # mark 0 is for empty cells, and is always MOVING
    opposing: Array  # a total for each row
    issued: Array  # how many marks have ever been made, so that no row's mark needs clearing
    sources: Array  # the marks of the tangled bodies that this pass pushes
    waiting: Array  # the marks that may yet move, each after the one ahead of it
    stack: Array
    movers: Array
    shoves: Array  # one batch, which is small enough to stay in the cache
    pending: Array  # the pushes that no shove settled


@kernel
def mark_of(work: Work, body: Record) -> int:
    """Return the body's mark in this pass, or 0."""
    return as_index(max(int(body.mark - work.issued[BEFORE_PASS]), 0))


@kernel
def opposition_to(work: Work, row: int, setup: PassSetup) -> int:
    """Return the total of the forces on a body that oppose this pass."""
    if setup.rule == ALTERNATE:
        return 0
    total = work.opposing[as_index(row)]
    return pick(total.stamp == setup.stamp, total.strength, 0)


@kernel
def visit(bodies: Bodies, work: Work, row: int, setup: PassSetup) -> int:
    """Return the body's mark, which is made if need be."""
    body = bodies.rows[as_index(row)]
    if not mark_of(work, body):
        work.issued[SO_FAR] += 1
        body.mark = work.issued[SO_FAR]
        mark = work.marks[mark_of(work, body)]
        mark.row = row
        mark.state = UNSEEN
        mark.against = opposition_to(work, row, setup)
        mark.along = mark.node = mark.listed = 0
    return mark_of(work, body)


@kernel
def acts(bodies: Bodies, push: Record) -> bool:
    """Tell whether a force still has its body, which a system may have removed meanwhile."""
    body = bodies.rows[push.row]
    return bool((body.entity == push.entity) & (body.traits & BODY != 0))


@kernel
def shove_of(push: Record, setup: PassSetup) -> int:
    """Return what a force adds in its own way's pass. Under "flow", a field adds nothing."""
    return 0 if setup.rule == FLOW and is_from_field(push.effort) else strength_of(push.effort)


@kernel
def ahead_of(bodies: Bodies, body: Record, k: int, way: int) -> int:
    """Return the row that fills the next cell from the body's cell k, or 0."""
    return holder_near(bodies, body, k, STEP_X[way], STEP_Y[way])


@kernel
def next_in_lane(bodies: Bodies, body: Record, setup: PassSetup) -> int:
    """Return the row that is ahead of a one-cell body in this pass, or 0."""
    return holder_near_plain(bodies, body, STEP_X[setup.way], STEP_Y[setup.way])


@kernel
def fetch_pushed(bodies: Bodies, forces: Forces, i: int, stop: int) -> None:
    """In a loop over forces, ask for the row of one that is to come."""
    prefetch(bodies.rows, forces.pushes[as_index(min(i + 2 * LOOK_AHEAD, stop - 1))].row)


@kernel
def load_of(body: Record, setup: PassSetup) -> int:
    """Return what it takes to move the body, if no force opposes."""
    return int(body.resistance + (body.weight if setup.way == setup.uphill else 0))


@kernel
def burden_of(body: Record, mark: Record, setup: PassSetup) -> int:
    """Return what the body takes from the score of any group that it is in."""
    if setup.rule == ALTERNATE:
        return int(body.resistance)
    if setup.rule == GRAVITY:
        return int(max(mark.against - mark.along, 0) - body.weight)
    return int(mark.against + load_of(body, setup))


@kernel
def sum_of(mark: Record, setup: PassSetup) -> int:
    """Return what the body's forces add to the score of any group that it is in."""
    return int(mark.along) if setup.rule == SUM or setup.rule == FLOW else 0


@kernel
def power_of(mark: Record, setup: PassSetup) -> int:
    """Return what the body adds only to the group that it leads: a force that does not add up."""
    return int(mark.along) if setup.rule == ALTERNATE else 0


@kernel
def drag_of(body: Record, mark: Record, setup: PassSetup) -> int:
    """Return the blame for a body that holds its group back, or BLAMELESS."""
    own = blame_of(RESISTANCE, body.entity) if body.resistance else BLAMELESS
    if body.weight and setup.way == setup.uphill:
        own = blame_of(WEIGHT, body.entity)
    return pick(mark.against != 0, blame_of(OPPOSED, body.entity), own)


@kernel
def held_fast(body: Record, setup: PassSetup) -> int:
    """Return the blame for a body that cannot move in this pass whatever is ahead, or BLAMELESS."""
    if setup.rule == GRAVITY and body.traits & ASLEEP:
        return blame_of(WALL, body.entity)  # gravity's blames are never reported
    return pinned(body, setup.serial)


@kernel
def is_moving(body: Record, setup: PassSetup) -> bool:
    """Tell whether the body moves in this very pass, and so is out of the way."""
    return is_claimed_since(body.claim, setup.stamp)


@kernel
def went(body: Record, serial: int, way: int) -> bool:
    """Tell whether the body has moved this way in the tick."""
    return is_claimed_since(body.claim, serial) & (way_of_claim(body.claim) == way)


@kernel
def add_mover(bodies: Bodies, work: Work, row: int, stamp: int, way: int, moved: int) -> int:
    """Claim the row and list it as a mover. Return the new count of movers."""
    bodies.rows[row].claim = claim_of(stamp, way)
    work.movers[moved] = row
    return moved + 1
