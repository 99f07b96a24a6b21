"""Cast the shadows of cells from the centre of one. Slopes are whole fractions, so it is exact.

Each octant is taken in slabs. Cell (d, c) is d steps out and c to the side, and its shadow covers
the slopes from (2c - 1)/(2d + 1) to (2c + 1)/(2d - 1), both included. So the light that is left is
a set of gaps whose ends are dark, and none slips between two cells that meet at a corner.
"""

import math
from typing import NamedTuple

from .grid import CHUNK_AREA, CHUNK_BITS, CHUNK_SIDE, block_at
from .jit import Constants, entry, kernel, signed
from .layout import HAS_LINES, STATIC, Array, Grid, Record, record
from .touch import is_among

GAP = record(depth="i8", low="i8", low_run="i8", high="i8", high_run="i8")
"""Light that enters the slab `depth`, between the slopes low/low_run and high/high_run."""
WEDGE = record(octant="i8", low="f8", high="f8")
"""The slopes of one octant that are in view."""

SEEN, IN_DOUBT, PART_OF_WIDE = 1, 2, 4  # the bits of a mark
CLEAR, OPAQUE, IS_WALL, IS_WIDE = 0, 1, 2, 4  # the bits of what a cell holds
MARK_MARGIN = 2  # how far the marks reach beyond the last slab

# Going round clockwise from the x axis: the step outward, and the step to the side.
_OUT_X, _OUT_Y = Constants([1, 0, 0, -1, -1, 0, 0, 1]), Constants([0, 1, 1, 0, 0, -1, -1, 0])
_SIDE_X, _SIDE_Y = Constants([0, 1, -1, 0, 0, -1, 1, 0]), Constants([1, 0, 0, 1, -1, 0, 0, -1])
_TWO_BACK = 2  # beside OPAQUE for the cell before, this says the same of the one before that
_NO_WIDTH = 1e-9  # two different slopes in range are much further apart than this
_INSIDE_THE_RIM = 0.9999  # `visibility` has a polygon for its circle, whose sides are further out


class Gaze(NamedTuple):
    """A gaze is one look around, from the centre of cell (x, y)."""

    x: int
    y: int
    slabs: int
    most_squared: int  # the square of the furthest distance between centres that is in range
    radius: float
    symmetric: bool
    mask: int
    own: int  # an entity to ignore, besides the sorted array


class Room(NamedTuple):
    """`Room` holds what is looked at, and the working memory."""

    rows: Array
    cells: Array  # those of the occupancy grid
    ignore: Array
    chunks: Array  # where each chunk around the eye starts in `cells`
    gaps: Array
    marks: Array  # a square around the eye, x first

    @property
    def size(self) -> int:
        """How much work a cast is, for the choice of whether to compile it first."""
        return self.marks.size


@entry
def cast_shadows(grid: Grid, room: Room, gaze: Gaze, wedges: Array) -> tuple[int, int]:
    """Mark what is seen. Return a bound on how many cells that is, and the deepest slab lit."""
    left, top = _first_chunk(gaze.x, gaze), _first_chunk(gaze.y, gaze)
    for i in range(len(room.chunks)):
        for j in range(len(room.chunks)):
            x, y = (left + i) * CHUNK_SIDE, (top + j) * CHUNK_SIDE
            room.chunks[i, j] = block_at(grid, x, y, CHUNK_BITS) * CHUNK_AREA
    if _kind_at(room, gaze, 0, 0, 0) & OPAQUE:
        return 0, 0
    _mark(room, gaze, 0, 0, 0, SEEN)
    visits, deepest = 1, 0
    for k in range(len(wedges)):
        waiting = _begin_octant(room, gaze, wedges[k].octant)
        while waiting:
            depth = signed(room.gaps[waiting - 1].depth)
            deepest = max(deepest, depth)
            if depth > gaze.slabs:
                waiting -= 1
            else:
                waiting, cells = _cross_slab(room, gaze, wedges[k], waiting - 1)
                visits += cells
    return 2 * visits + len(wedges), deepest


@kernel
def _first_chunk(at: int, gaze: Gaze) -> int:
    return (at - gaze.slabs - MARK_MARGIN) >> CHUNK_BITS


@kernel
def _offset(octant: int, d: int, c: int) -> tuple[int, int]:
    return d * _OUT_X[octant] + c * _SIDE_X[octant], d * _OUT_Y[octant] + c * _SIDE_Y[octant]


@kernel
def _kind_at(room: Room, gaze: Gaze, octant: int, d: int, c: int) -> int:
    dx, dy = _offset(octant, d, c)
    x, y = gaze.x + dx, gaze.y + dy
    # The masks tell numba that the indexes are not negative.
    i = ((x >> CHUNK_BITS) - _first_chunk(gaze.x, gaze)) & 0xFFFF
    j = ((y >> CHUNK_BITS) - _first_chunk(gaze.y, gaze)) & 0xFFFF
    within = (y & (CHUNK_SIDE - 1)) * CHUNK_SIDE + (x & (CHUNK_SIDE - 1))
    row = room.cells[(room.chunks[i, j] + within) & 0x7FFFFFFFFFFF]
    return _kind_of(room, gaze, room.rows[row]) if row else CLEAR


@kernel
def _kind_of(room: Room, gaze: Gaze, body: Record) -> int:
    if body.entity == gaze.own or (len(room.ignore) and is_among(room.ignore, body.entity)):
        return CLEAR
    if body.traits & HAS_LINES:  # rays meet only its lines
        return IS_WALL if body.traits & STATIC else CLEAR
    if not body.layer & gaze.mask:
        return CLEAR
    return OPAQUE | (IS_WALL if body.traits & STATIC else IS_WIDE * int(body.shape_size > 1))


@kernel
def _mark(room: Room, gaze: Gaze, octant: int, d: int, c: int, mark: int) -> None:
    dx, dy = _offset(octant, d, c)
    middle = gaze.slabs + MARK_MARGIN
    room.marks[(middle + dx) & 0xFFFF, (middle + dy) & 0xFFFF] |= mark


@kernel
def _add_gap(room: Room, waiting: int, depth: int, ends: tuple[int, int, int, int]) -> int:
    """Stack a gap, unless it is empty or outside the octant. Return how many then wait."""
    low, low_run, high, high_run = ends
    gap = room.gaps[waiting]
    gap.depth, gap.low, gap.low_run, gap.high, gap.high_run = depth, low, low_run, high, high_run
    return waiting + int((low * high_run < high * low_run) & (low < low_run) & (high > 0))


@kernel
def _begin_octant(room: Room, gaze: Gaze, octant: int) -> int:
    """Its slopes run from 0 to 1. The first gap reaches beyond both, so that they are lit too."""
    if not _kind_at(room, gaze, octant, 0, 1) & OPAQUE:
        return _add_gap(room, 0, 1, (-1, 1, 2, 1))
    _mark_inner_corner(room, gaze, octant, 1, 1)
    return _add_gap(room, 0, 1, (-1, 1, 1, 1))


@kernel
def _cross_slab(room: Room, gaze: Gaze, wedge: Record, waiting: int) -> tuple[int, int]:
    """Take the top gap through its slab. Return how many then wait, and the cells that it met."""
    gap, octant = room.gaps[waiting], signed(wedge.octant)
    ends = signed(gap.low), signed(gap.low_run), signed(gap.high), signed(gap.high_run)
    d, (low, low_run, high, high_run) = signed(gap.depth), ends
    first = max((low * (2 * d - 1) + low_run) // (2 * low_run), 0)
    last = min((high * (2 * d + 1) + high_run - 1) // (2 * high_run), d + 1)
    last = min(last, int(math.sqrt(max(gaze.most_squared - (d - 1) * (d - 1), 0))) + MARK_MARGIN)
    rest, rest_run, before = low, low_run, CLEAR  # `rest` is where the light that goes on begins
    for c in range(first, last + 1):
        kind = _kind_at(room, gaze, octant, d, c)
        # On the diagonal, the way to a centre touches a corner of the cell before.
        is_open = (c < d) | ((c == d) & (before & OPAQUE == 0))
        shows = is_open & _is_lit(ends, c, d) & (d * d + c * c <= gaze.most_squared)
        if kind == CLEAR:
            _mark(room, gaze, octant, d, c, int(shows))
        else:
            _mark_body(room, gaze, wedge, (d, c, kind, before), ends, shows)
        if kind & OPAQUE:
            waiting = _add_gap(room, waiting, d + 1, (rest, rest_run, 2 * c - 1, 2 * d + 1))
            rest, rest_run = 2 * c + 1, 2 * d - 1
        before = kind & OPAQUE | (before & OPAQUE) * _TWO_BACK
    if first <= last:
        waiting = _add_gap(room, waiting, d + 1, (rest, rest_run, high, high_run))
    return waiting, max(last + 1 - first, 0)


@kernel
def _is_lit(ends: tuple[int, int, int, int], rise: int, run: int) -> bool:
    return (ends[0] * run < rise * ends[1]) & (rise * ends[3] < ends[2] * run)


@kernel
def _mark_body(
    room: Room,
    gaze: Gaze,
    wedge: Record,
    cell: tuple[int, int, int, int],
    ends: tuple[int, int, int, int],
    centre_shows: bool,
) -> None:
    """Mark a body's cell by the gaze's rule. `cell` is d, c, its kind and what came before."""
    d, c, kind, before = cell
    low, low_run, high, high_run = ends
    near_shows = c < d and (2 * c - 1) * high_run < high * (2 * d - 1)
    side_is_met = c > 0 and not before & OPAQUE and low * (2 * d - 1) < (2 * c - 1) * low_run
    side_shows = side_is_met and c <= d
    mark = 0
    if not gaze.symmetric:
        mark = SEEN * int(centre_shows and not kind & OPAQUE)
        if kind & OPAQUE:
            mark = _mark_of_faces(gaze, wedge, d, c, ends, (near_shows, side_shows))
    elif not kind & IS_WALL:
        mark = int(centre_shows) | PART_OF_WIDE * int(kind & IS_WIDE != 0)
    elif near_shows or side_shows:
        mark = int(d * d + c * c <= gaze.most_squared)
    _mark(room, gaze, wedge.octant, d, c, mark)
    corner_is_open = c <= d or not before & _TWO_BACK
    if side_is_met and corner_is_open and _is_lit(ends, 2 * c - 1, 2 * d + 1):
        _mark_inner_corner(room, gaze, wedge.octant, d + 1, c)


@kernel
def _mark_inner_corner(room: Room, gaze: Gaze, octant: int, d: int, c: int) -> None:
    """Mark a wall whose nearest corner is in sight, though both its sides may be covered."""
    is_in_range = gaze.symmetric and d * d + c * c <= gaze.most_squared
    if is_in_range and _kind_at(room, gaze, octant, d, c) & IS_WALL:
        _mark(room, gaze, octant, d, c, SEEN)


@kernel
def _mark_of_faces(
    gaze: Gaze,
    wedge: Record,
    d: int,
    c: int,
    ends: tuple[int, int, int, int],
    shows: tuple[bool, bool],
) -> int:
    """Tell by the default rule whether a stretch of a cell's near face or side is in view."""
    low, high = max(ends[0] / ends[1], wedge.low), min(ends[2] / ends[3], wedge.high)
    corner, mark = (c - 0.5) / (d - 0.5), 0
    start = max(low, corner)
    if shows[0] and min(high, (c + 0.5) / (d - 0.5)) - start > _NO_WIDTH:
        mark |= _mark_at(gaze, d - 0.5, (d - 0.5) * start)
    stop = min(high, corner)
    if shows[1] and stop - max(low, (c - 0.5) / (d + 0.5)) > _NO_WIDTH:
        mark |= _mark_at(gaze, (c - 0.5) / stop, c - 0.5)
    return mark


@kernel
def _mark_at(gaze: Gaze, u: float, v: float) -> int:
    """Return the mark for a stretch whose nearest point is this far from the eye."""
    distance = math.sqrt(u * u + v * v)
    if distance >= gaze.radius:
        return 0
    return SEEN if distance < gaze.radius * _INSIDE_THE_RIM else IN_DOUBT


@entry
def list_seen(marks: Array, x: int, y: int, reach: int, out: Array) -> tuple[int, int]:
    """List the seen cells within `reach` of the eye, sorted. Return how many, and the other bits.

    IN_DOUBT counts only on a cell that is not also seen.
    """
    middle = len(marks) // 2
    first, stop = max(middle - reach, 0), min(middle + reach + 1, len(marks))
    count = others = 0
    for i in range(first, stop):
        for j in range(first, stop):
            mark = signed(marks[i, j])
            # List it without a branch: the next cell overwrites one that is not seen.
            out[count & 0x7FFFFFFF, 0], out[count & 0x7FFFFFFF, 1] = x + i - middle, y + j - middle
            count += mark & SEEN
            others |= mark & ~((mark & SEEN) * IN_DOUBT)
    return count, others & ~SEEN
