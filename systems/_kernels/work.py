"""The working memory of a pass, and how a pass scores a body."""

from typing import NamedTuple

from ...engine._kernels.bodies import claim_of, holder_near, is_claimed
from ...engine._kernels.jit import kernel
from ...engine._kernels.layout import (
    BLAME_SHIFT,
    BODY,
    STATIC,
    STEP_X,
    STEP_Y,
    Array,
    Bodies,
    Record,
    record,
)

ALTERNATE, SUM, FLOW, GRAVITY = range(4)

# A blame is a cause and an entity in one number. A group takes the least blame of its members,
# so the answer does not depend on the order of the search. The causes are those of `Cause`.
WALL, LINE, EDGE, CLAIMED, OPPOSED, WEIGHT, RESISTANCE, IN_THE_WAY, BLAMELESS = (
    cause << BLAME_SHIFT for cause in range(1, 10)
)

UNSEEN = 0
WAITING = 1  # free to move, if pushed hard enough
STUCK = 2
MOVING = 3  # and so out of the way
TANGLED = 4  # more than a lane of plain bodies: left to the graph

MARK = record(
    along="i8",
    against="i8",
    load="i8",
    blame="i8",
    row="u4",
    ahead="u4",  # the next body's row, for fetching it early; after the scan, its mark
    node="u4",
    state="i2",
    listed="i2",
)
"""What a pass knows of a body. Marks are handed out in a row, so that they stay in the cache."""


class Pass(NamedTuple):
    rule: int
    direction: int
    serial: int  # of the tick, for claims
    stamp: int  # of the pass, for its own claims
    uphill: int  # the direction in which weight counts against a move, or -1
    fenced: bool  # whether any line can stop a body


class Work(NamedTuple):
    marks: Array  # mark 0 is for empty cells, and is always MOVING
    issued: Array  # how many marks were made before this pass, and up to now
    sources: Array  # the marks of the bodies that this pass pushes
    stack: Array
    movers: Array
    pending: Array  # the pushes that were not met at once


class Forces(NamedTuple):
    pushes: Array
    spans: tuple[int, ...]  # start and stop for each direction


@kernel
def mark_of(work: Work, body: Record) -> int:
    """The body's mark in this pass, or 0."""
    return max(int(body.mark - work.issued[0]), 0)


@kernel
def visit(bodies: Bodies, work: Work, row: int) -> int:
    """The body's mark, which is made if need be."""
    body = bodies.rows[row]
    if not mark_of(work, body):
        work.issued[1] += 1
        body.mark = work.issued[1]
        mark = work.marks[mark_of(work, body)]
        mark.row, mark.along, mark.against, mark.state = row, 0, 0, UNSEEN
        mark.node, mark.listed = 0, 0
    return mark_of(work, body)


@kernel
def span_of(forces: Forces, direction: int) -> tuple[int, int]:
    return max(forces.spans[2 * direction], 0), forces.spans[2 * direction + 1]


@kernel
def acts(bodies: Bodies, push: Record) -> bool:
    """A system may have removed the body since the force was scheduled."""
    body = bodies.rows[push.row]
    return bool(body.entity == push.entity and body.traits & BODY)


@kernel
def ahead_of(bodies: Bodies, body: Record, k: int, direction: int) -> int:
    """The row that fills the next cell from the body's cell k, or 0."""
    return holder_near(bodies, body, k, STEP_X[direction], STEP_Y[direction])


@kernel
def score_of(body: Record, mark: Record, turn: Pass) -> int:
    """What the body adds to any group that it is in."""
    if turn.rule == ALTERNATE:
        return -int(body.resistance)
    if turn.rule == GRAVITY:
        return int(body.weight - max(mark.against - mark.along, 0))
    weight = body.weight if turn.direction == turn.uphill else 0
    return int(mark.along - mark.against - body.resistance - weight)


@kernel
def power_of(mark: Record, turn: Pass) -> int:
    """What the body adds only to the group that it leads: forces that do not add up."""
    return int(mark.along) if turn.rule == ALTERNATE else 0


@kernel
def pinned(body: Record, turn: Pass) -> int:
    """Why the body cannot move at all, or BLAMELESS."""
    if body.traits & STATIC:
        return WALL | int(body.entity)
    return CLAIMED | int(body.entity) if is_claimed(body, turn.serial) else BLAMELESS


@kernel
def drag_of(body: Record, mark: Record, turn: Pass) -> int:
    """How the body holds back its group, or BLAMELESS."""
    if mark.against:
        return OPPOSED | int(body.entity)
    if body.weight and turn.direction == turn.uphill:
        return WEIGHT | int(body.entity)
    return RESISTANCE | int(body.entity) if body.resistance else BLAMELESS


@kernel
def is_moving(body: Record, turn: Pass) -> bool:
    """In this pass, and so out of the way."""
    return is_claimed(body, turn.stamp)


@kernel
def went(body: Record, serial: int, direction: int) -> bool:
    """Whether it has moved this way in the tick."""
    return is_claimed(body, serial) & bool(body.claim & 7 == direction)


@kernel
def claim(bodies: Bodies, work: Work, row: int, stamp: int, direction: int, moved: int) -> int:
    """List the row as a mover, and return the new count of them."""
    bodies.rows[row].claim = claim_of(stamp, direction)
    work.movers[moved] = row
    return moved + 1
