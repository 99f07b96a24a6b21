"""Try one step of one entity at once, in any of eight directions, with the mover's own tests."""

from typing import NamedTuple

from .bodies import GRID_FULL, cell_of, holder_near, off_grid, shift_body, shift_other
from .grid import holder, reserve
from .group_search import IS_LISTED, NOTHING_CLAIMED, ROLES, Lists, Question, list_group
from .jit import entry, kernel, outlined, signed
from .layout import BODY, JUMPED, QUEUED, Array, Bars, Bodies, Logs, Record
from .packing import (
    BLAMELESS,
    EDGE,
    HELD,
    NO_CULPRIT,
    NO_WAY,
    RESISTANCE,
    STEP_X,
    STEP_Y,
    blame_of,
    claim_of,
    way_of_step,
)
from .steps import DOORS, FENCES, barred_from, body_barred, corner_blame, pinned, wall_in

_STAMPS_OF_A_SEARCH = len(ROLES)
STAMPS_OF_AN_ATTEMPT = 2 * _STAMPS_OF_A_SEARCH


class Attempt(NamedTuple):
    """An attempt is the step that one row is to take. Unless it `may_move`, it is only judged."""

    row: int
    dx: int
    dy: int
    strength: int
    corners: int  # the rule for a diagonal step
    may_move: bool


@entry
def try_step(
    bodies: Bodies, bars: Bars, logs: Logs, lists: Lists, asked: Question, attempt: Attempt
) -> tuple[int, int]:
    """Return how many rows go together and what stops them. If that is BLAMELESS, they have moved.

    Their entities are then in `lists.others`. The way that is `asked` for is NO_WAY for a diagonal.
    In place of the count it returns GRID_FULL, with nothing moved, if the grid needs more chunks.
    """
    body = bodies.rows[attempt.row]
    if not body.traits & BODY:
        count, blame = 1, _stops_passer(bodies, bars, asked, attempt)
        lists.found[0] = attempt.row
    else:
        count, blame = list_group(bodies, bars, asked, attempt.row, lists.marks, lists.found)
        if asked.way == NO_WAY:
            count, blame = _stops_diagonal(bodies, bars, lists, asked, attempt, count)
        elif count > 1:
            weakness = _too_weak(bodies, bars, lists, asked, attempt, count)
            blame = blame if weakness == BLAMELESS else weakness
    goes = blame == BLAMELESS and attempt.may_move
    if goes and not _has_room(bodies, lists.found, count, attempt):
        return GRID_FULL, BLAMELESS
    for k in range(count):
        if goes:
            _carry(bodies, logs, signed(lists.found[k]), asked, attempt)
        lists.others[k] = bodies.entities[lists.found[k]]
    return count, blame


@kernel
def _too_weak(
    bodies: Bodies, bars: Bars, lists: Lists, asked: Question, attempt: Attempt, count: int
) -> int:
    """Blame the body straight ahead if the group's load is too much, or else return BLAMELESS.

    A unit that is itself stopped, as by a fence, never gets to touch its load.
    """
    welded = Question(NO_WAY, asked.serial, asked.stamp + _STAMPS_OF_A_SEARCH, asked.present)
    own = list_group(bodies, bars, welded, attempt.row, lists.marks, lists.others)[0]
    load, nearest, any_ahead = 0, BLAMELESS, BLAMELESS
    for k in range(count):
        if lists.marks[lists.found[k]] == asked.stamp + IS_LISTED:
            load += bodies.resistances[lists.found[k]]
    if attempt.strength > load:
        return BLAMELESS
    for k in range(own):
        row = signed(lists.others[k])
        is_pinned = pinned(bodies.rows[row], asked.serial) != BLAMELESS
        if is_pinned or body_barred(bodies, bars, asked.present, row, asked.way) != BLAMELESS:
            return BLAMELESS
        ahead = _load_ahead(bodies, lists.marks, asked, bodies.rows[row])
        nearest, any_ahead = ahead if k == 0 else nearest, min(any_ahead, ahead)
    return any_ahead if nearest == BLAMELESS else nearest


@kernel
def _load_ahead(bodies: Bodies, marks: Array, asked: Question, body: Record) -> int:
    """Return the least blame among the bodies of the load that this one touches."""
    blame = BLAMELESS
    for k in range(body.shape_size):
        other = holder_near(bodies, body, k, STEP_X[asked.way], STEP_Y[asked.way])
        if marks[other] == asked.stamp + IS_LISTED:
            blame = min(blame, blame_of(RESISTANCE, bodies.entities[other]))
    return blame


@kernel
def _stops_diagonal(
    bodies: Bodies, bars: Bars, lists: Lists, asked: Question, attempt: Attempt, count: int
) -> tuple[int, int]:
    """Judge the step of a welded unit. Keep those of its members that could ever move."""
    movable, blame = 0, pinned(bodies.rows[attempt.row], asked.serial)
    if blame != BLAMELESS:
        return 0, blame
    for k in range(count):
        stop = pinned(bodies.rows[lists.found[k]], asked.serial)
        blame = min(blame, stop)
        lists.found[movable] = lists.found[k]
        movable += int(stop == BLAMELESS)
    if blame != BLAMELESS:
        return movable, blame
    across = down = BLAMELESS, BLAMELESS
    for k in range(count):
        body = bodies.rows[lists.found[k]]
        across = _worse(across, _route(bodies, bars, asked.present, body, attempt, True))
        down = _worse(down, _route(bodies, bars, asked.present, body, attempt, False))
        blame = min(blame, _in_the_way(bodies, lists.marks, asked, body, attempt))
    return count, min(blame, corner_blame(attempt.corners, across, down))


@kernel
def _worse(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return min(one[0], other[0]), min(one[1], other[1])


@kernel
def _in_the_way(
    bodies: Bodies, marks: Array, asked: Question, body: Record, attempt: Attempt
) -> int:
    """Return the least blame among the bodies of other units in the cells that this one wants."""
    blame = BLAMELESS
    for k in range(body.shape_size):
        row = holder_near(bodies, body, k, attempt.dx, attempt.dy)
        if row and marks[row] != asked.stamp + IS_LISTED:
            other = bodies.rows[row]
            blame = min(blame, pinned(other, asked.serial), blame_of(RESISTANCE, other.entity))
    return blame


@kernel
def _stops_passer(bodies: Bodies, bars: Bars, asked: Question, attempt: Attempt) -> int:
    """Return the blame for stopping an entity that is no body."""
    passer = bodies.rows[attempt.row]
    blame = _wall_near(bodies, passer, attempt.dx, attempt.dy)
    if asked.way != NO_WAY:
        return min(blame, _barred_near(bodies, bars, asked.present, passer, (0, 0), asked.way))
    across = _route(bodies, bars, asked.present, passer, attempt, True)
    down = _route(bodies, bars, asked.present, passer, attempt, False)
    return min(blame, corner_blame(attempt.corners, across, down))


@outlined
def _route(
    bodies: Bodies, bars: Bars, present: int, mover: Record, attempt: Attempt, is_across: bool
) -> tuple[int, int]:
    """Return one route of a diagonal step as `corner_blame` takes it. It may go across first."""
    dx, dy = (attempt.dx, 0) if is_across else (0, attempt.dy)
    first = _barred_near(bodies, bars, present, mover, (0, 0), way_of_step(dx, dy))
    onward = way_of_step(attempt.dx - dx, attempt.dy - dy)
    second = _barred_near(bodies, bars, present, mover, (dx, dy), onward)
    return min(first, second), _wall_near(bodies, mover, dx, dy)


@outlined
def _barred_near(
    bodies: Bodies, bars: Bars, present: int, mover: Record, offset: tuple[int, int], way: int
) -> int:
    """Do `body_barred` for any row with a position, as if it stood at this offset."""
    dx, dy = STEP_X[way], STEP_Y[way]
    is_off = off_grid(mover.x + offset[0] + dx, mover.y + offset[1] + dy)
    blame = blame_of(EDGE, NO_CULPRIT) if is_off else BLAMELESS
    layer = signed(mover.layer) if mover.traits & BODY else 1
    for k in range(mover.shape_size):
        x, y = cell_of(bodies, mover, k)
        covers_it = present & DOORS != 0 and _covers(bodies, mover, x + dx, y + dy)
        tested = present & FENCES if covers_it else present
        blame = min(blame, barred_from(bars, tested, x + offset[0], y + offset[1], way, layer))
    return blame


@kernel
def _covers(bodies: Bodies, mover: Record, x: int, y: int) -> bool:
    """A shape's cells are sorted, so they can be halved."""
    low, high = 0, signed(mover.shape_size) - 1
    while low < high:
        middle = (low + high) >> 1
        is_before = cell_of(bodies, mover, middle) < (x, y)
        low, high = (middle + 1, high) if is_before else (low, middle)
    return cell_of(bodies, mover, low) == (x, y)


@kernel
def _wall_near(bodies: Bodies, mover: Record, dx: int, dy: int) -> int:
    """Return the least blame among the static bodies that a row would overlap at this offset."""
    blame = BLAMELESS
    for k in range(mover.shape_size):
        x, y = cell_of(bodies, mover, k)
        blame = min(blame, wall_in(bodies.rows[holder(bodies.grid, x + dx, y + dy)]))
    return blame


@kernel
def _has_room(bodies: Bodies, rows: Array, count: int, attempt: Attempt) -> bool:
    """Have the grid hold each cell that the bodies are to fill, or return False."""
    for i in range(count):
        body = bodies.rows[rows[i]]
        for k in range(body.shape_size if body.traits & BODY else 0):
            x, y = cell_of(bodies, body, k)
            if not reserve(bodies.grid, x + attempt.dx, y + attempt.dy):
                return False
    return True


@kernel
def _carry(bodies: Bodies, logs: Logs, row: int, asked: Question, attempt: Attempt) -> None:
    """Only a body's step along an axis in a tick is one of that tick's passes. Others are jumps."""
    mover = bodies.rows[row]
    mover.traits = mover.traits & ~QUEUED | JUMPED
    if not mover.traits & BODY:
        shift_other(logs, mover, row, attempt.dx, attempt.dy)
        return
    shift_body(bodies, logs, row, attempt.dx, attempt.dy)
    if asked.serial != NOTHING_CLAIMED:
        mover.claim = claim_of(asked.serial, HELD if asked.way == NO_WAY else asked.way)
        if asked.way != NO_WAY:
            mover.traits &= ~JUMPED
