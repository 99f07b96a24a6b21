"""Find one body's group, or its welded unit, with the mover's own tests. It changes no body.

`marks` has a number for each row, from a count that never repeats, so it needs no clearing. A
search takes the three numbers from its stamp on.
"""

from typing import NamedTuple

from .jit import entry, kernel, outlined, signed
from .layout import BODY, Array, Bars, Bodies
from .packing import BLAMELESS, NO_WAY, WALL, blame_of
from .steps import body_barred, next_neighbour, pinned

IS_FIXED, IS_IGNORED, IS_LISTED = ROLES = range(3)  # each is added to the stamp
NOTHING_CLAIMED = 1 << 59  # in place of a serial, outside any tick


class Question(NamedTuple):
    """`Question` says which group is wanted. With NO_WAY, it is the welded unit."""

    way: int
    serial: int  # of the tick
    stamp: int
    present: int  # see steps.py


class Lists(NamedTuple):
    """`Lists` is the working memory of the searches. Each array has room for every row."""

    marks: Array
    found: Array
    others: Array


@entry
def search_group(
    bodies: Bodies, bars: Bars, asked: Question, row: int, marks: Array, found: Array
) -> tuple[int, int]:
    """Do `list_group` for Python."""
    return list_group(bodies, bars, asked, row, marks, found)


@outlined
def list_group(
    bodies: Bodies, bars: Bars, asked: Question, row: int, marks: Array, found: Array
) -> tuple[int, int]:
    """List the group's rows in `found`. Return how many there are, and the blame for a stuck one.

    As in the report, nothing is blamed that lies only beyond a body which is itself stopped.
    """
    count, blame = _meet(bodies, asked, row, marks, found, 0)
    done = 0
    while done < count and asked.way != NO_WAY:
        own = body_barred(bodies, bars, asked.present, found[done], asked.way)
        if own == BLAMELESS:
            count, own = _meet_neighbours(bodies, asked, found[done], marks, found, count)
        blame = min(blame, own)
        done += 1
    done = 0
    while done < count and (blame != BLAMELESS or asked.way == NO_WAY):
        count = _meet_neighbours(bodies, asked, found[done], marks, found, count)[0]
        done += 1
    return count, blame


@kernel
def _meet_neighbours(
    bodies: Bodies, asked: Question, row: int, marks: Array, found: Array, count: int
) -> tuple[int, int]:
    body, least = bodies.rows[row], BLAMELESS
    k, weld = signed(body.shape_size) if asked.way == NO_WAY else 0, signed(body.weld)
    while k < body.shape_size or weld:
        other, k, weld = next_neighbour(bodies, body, asked.way, k, weld)
        count, blame = _meet(bodies, asked, other, marks, found, count)
        least = min(least, blame)
    return count, least


@kernel
def _meet(
    bodies: Bodies, asked: Question, row: int, marks: Array, found: Array, count: int
) -> tuple[int, int]:
    """List a body that is new and can move. Return the count, and the blame if it cannot move."""
    body, role = bodies.rows[row], marks[row] - asked.stamp
    if not body.traits & BODY or role > IS_FIXED:
        return count, BLAMELESS
    blame = blame_of(WALL, body.entity) if role == IS_FIXED else pinned(body, asked.serial)
    if blame != BLAMELESS and asked.way != NO_WAY:
        return count, blame
    marks[row] = asked.stamp + IS_LISTED
    found[count] = row
    return count + 1, BLAMELESS
