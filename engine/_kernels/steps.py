"""The one test of a step, which the mover, `spatial.group` and the search for paths all use."""

from .bodies import cell_of, holder_near, off_grid
from .exact import side
from .hints import pick, seldom
from .intersect import shared_box
from .jit import entry, kernel, outlined, signed
from .layout import STATIC, Arrow, Bars, Bodies, Record
from .line_frame import ends_of
from .line_search import bands_near, entries_near, next_grid
from .packing import (
    BLAMELESS,
    CLAIMED,
    EDGE,
    LINE,
    NO_CULPRIT,
    STEP_X,
    STEP_Y,
    WALL,
    blame_of,
    is_claimed_since,
    stops_step,
)
from .tiles import first_tile
from .touch import is_among

# The bits of `present` say whether any line, or any barred cell, is there to test.
FENCES, DOORS = 1, 2
# The rules for a diagonal step. It has two routes, each of two steps by way of a middle cell.
NO_DIAGONALS, SQUEEZE, CUT, AVOID = range(4)


@kernel
def pinned(body: Record, serial: int) -> int:
    """Return the blame for a body that cannot move at all in this tick, or BLAMELESS."""
    claimed = pick(is_claimed_since(body.claim, serial), blame_of(CLAIMED, body.entity), BLAMELESS)
    return pick(body.traits & STATIC != 0, blame_of(WALL, body.entity), claimed)


@kernel
def barred_from(bars: Bars, present: int, x: int, y: int, way: int, layer: int) -> int:
    """Return the blame for stopping a step from this cell on this layer, or BLAMELESS."""
    blame = blame_of(EDGE, NO_CULPRIT) if off_grid(x + STEP_X[way], y + STEP_Y[way]) else BLAMELESS
    return min(blame, _first_bar(bars, present, x, y, way, layer)) if present else blame


@kernel
def body_barred(bodies: Bodies, bars: Bars, present: int, row: int, way: int) -> int:
    """Return the least blame for stopping a step of any of a body's cells, or BLAMELESS."""
    body = bodies.rows[row]
    dx, dy = STEP_X[way], STEP_Y[way]
    # The position need not be one of the body's cells.
    blame = blame_of(EDGE, NO_CULPRIT) if off_grid(body.x + dx, body.y + dy) else BLAMELESS
    for k in range(body.shape_size):
        x, y = cell_of(bodies, body, k)
        covers_it = present & DOORS != 0 and holder_near(bodies, body, k, dx, dy) == row
        tested = present & FENCES if covers_it else present
        blame = min(blame, barred_from(bars, tested, x, y, way, body.layer))
    return blame


@kernel
def corner_blame(rule: int, first: tuple[int, int], second: tuple[int, int]) -> int:
    """Return the blame for stopping a diagonal step, or BLAMELESS.

    Each route is the blame for what bars its steps, and that for a wall on its middle cell.
    """
    one = first[0] if rule == SQUEEZE else min(first[0], first[1])
    other = second[0] if rule == SQUEEZE else min(second[0], second[1])
    needs_only_one = rule != AVOID and max(one, other) == BLAMELESS
    return BLAMELESS if needs_only_one else min(one, other)


@kernel
def wall_in(body: Record) -> int:
    """Return the blame for meeting a row if it is a static body, or else BLAMELESS."""
    return blame_of(WALL, body.entity) if body.traits & STATIC else BLAMELESS


@kernel
def next_neighbour(
    bodies: Bodies, body: Record, way: int, k: int, weld: int
) -> tuple[int, int, int]:
    """Return a row that the body would move, and the `k` and `weld` to go on from.

    It is the one ahead of its cell k or, once the cells have run out, the one that is welded to it.
    """
    if k < body.shape_size:
        return holder_near(bodies, body, k, STEP_X[way], STEP_Y[way]), k + 1, weld
    return signed(bodies.welds[weld].other), k, signed(bodies.welds[weld].next)


@entry
def step_blame(bars: Bars, present: int, x: int, y: int, way: int, layer: int) -> int:
    """Do `barred_from` for Python."""
    return barred_from(bars, present, x, y, way, layer)


@kernel
def _first_bar(bars: Bars, present: int, x: int, y: int, way: int, layer: int) -> int:
    to_x, to_y = x + STEP_X[way], y + STEP_Y[way]
    blame = _first_door(bars, to_x, to_y, way, layer) if present & DOORS else BLAMELESS
    if present & FENCES and blame == BLAMELESS:  # a door's cause comes before any line's
        return _first_fence(bars, (x + 0.5, y + 0.5, to_x + 0.5, to_y + 0.5), way, layer)
    return blame


@kernel
def _counts(bars: Bars, entity: int) -> bool:
    return len(bars.ignore) == 0 or not is_among(bars.ignore, entity)


@kernel
def _first_door(bars: Bars, x: int, y: int, way: int, layer: int) -> int:
    blame = BLAMELESS
    at = first_tile(bars.doors, x, y)
    while at:
        door = bars.doors.tiles[at]
        applies = door.x == x and door.y == y and stops_step(door.way, door.value, way, layer)
        if applies and _counts(bars, door.entity):
            blame = min(blame, blame_of(WALL, door.entity))
        at = signed(door.next)
    return blame


@outlined
def _first_fence(bars: Bars, path: Arrow, way: int, layer: int) -> int:
    seldom()
    lines, blame = bars.lines, BLAMELESS
    index, sought = next_grid(lines, 0, path, True)
    while index < len(lines.nodes):
        top, bottom = bands_near(lines.nodes[index], sought)
        for band in range(top, bottom):
            start, stop = entries_near(lines, lines.nodes[index], sought, band)
            for k in range(start, stop):
                segment = lines.segments[lines.entries[k].segment]
                applies = stops_step(segment.fence, segment.mask, way, layer)
                applies = applies and _counts(bars, segment.entity)
                if applies and _crosses(path, ends_of(segment)):
                    blame = min(blame, blame_of(LINE, segment.entity))
        index, sought = next_grid(lines, index + 1, path, True)
    return blame


@kernel
def _crosses(path: Arrow, a: Arrow) -> bool:
    """The path runs along an axis, and does not include its start."""
    left, top, right, bottom = shared_box(path, a)
    if left > right or top > bottom:
        return False
    start, end = side(a, (a[0], a[1], path[0], path[1])), side(a, (a[0], a[1], path[2], path[3]))
    if start == 0 and end == 0:
        return not (left == right == path[0] and top == bottom == path[1])
    return start != 0 and start * end <= 0
