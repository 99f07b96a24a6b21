"""The cells in sight. Cast shadows settle what they can, and exact rays settle the rest."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...components import _checks as check
from ...components._checks import MAX_CELL, Point
from .._entities.many import bodies_at
from .._entities.parts import cells_of
from .._errors import InvalidValue
from .._kernels.grid import CHUNK_SIDE
from .._kernels.layout import BODY, HAS_LINES, STATIC, Array
from .._kernels.line_search import segments_near_box
from .._kernels.shadows import (
    GAP,
    IN_DOUBT,
    MARK_MARGIN,
    PART_OF_WIDE,
    WEDGE,
    Gaze,
    Room,
    cast_shadows,
    list_seen,
)
from .._kernels.wall_sight import BEHIND_OUTLINE, mark_outline, see_corners
from .._storage.built_ins import STEPS
from .look import MOST_CELLS, Look, clear_between, sorted_cells
from .nearby import square_around

_FIRST_SLABS = 64
_MOST_SLABS = math.isqrt(MOST_CELLS) // 2
_ASIDE = 2.0**-16  # this is less than any corner in range lies from a line that misses it
_NO_ROOM = np.zeros(0, np.int32)
_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor


class _Cast(NamedTuple):
    """This is what the shadows of cells leave in sight."""

    cells: Array
    notes: int  # the bits of the marks, other than SEEN
    marks: Array
    reach: int  # no light gets further than this


def default_cells(look: Look) -> Array:
    """Return the cells whose centre is in sight, and those of bodies of which a side is."""
    x, y = look.eye
    is_centre = x % 1 == y % 1 == 0.5 and abs(x) < MAX_CELL > abs(y)
    if not (is_centre and look.fov and look.radius >= 1) or _has_lines(look, look.radius):
        return look.cells_by_rays()
    cast = _cast(look, symmetric=False, most_slabs=_FIRST_SLABS if _is_vast(look) else _MOST_SLABS)
    if cast is None or cast.notes & IN_DOUBT:
        return look.cells_by_rays()
    if look.fov == 360:
        return cast.cells
    shown = look.is_in_view(cast.cells + 0.5) | (cast.cells + 0.5 == look.eye).all(axis=1)
    return cast.cells.compress(shown | _holds_opaque(look, cast.cells), axis=0)


def symmetric_cells(look: Look, past_corners: bool) -> Array:
    """Return the cells in sight by the rule under which A sees B just when B sees A."""
    x, y = check.cell("origin", (math.floor(look.eye[0]), math.floor(look.eye[1])))
    body = look.entities.store.occupancy.body_at(x, y)
    if look.eye != (x + 0.5, y + 0.5) or body not in (0, look.own):
        look = look._replace(eye=(x + 0.5, y + 0.5), own=body, others=look.only)
    if not (look.radius and look.fov):
        return look.own_cell()
    whole = look if look.fov == 360 else look._replace(fov=360.0)
    cast = _cast(whole, True, _FIRST_SLABS if _is_vast(look) else _MOST_SLABS) or _vast_cast(whole)
    cells = cast.cells
    if cast.notes & PART_OF_WIDE:
        cells = sorted_cells(np.concatenate([cells, _cells_of_wide(whole, cast)]))
    if _has_lines(look, cast.reach):
        cells = _among_lines(whole, cells, cast.reach)
    if past_corners:
        cells = sorted_cells(np.concatenate([cells, _cells_past_corners(whole, cast.reach)]))
    if look.fov == 360:
        return cells
    return cells.compress(look.is_in_view(cells + 0.5) | (cells == (x, y)).all(axis=1), axis=0)


def _is_vast(look: Look) -> bool:
    return look.radius >= _MOST_SLABS - 1


def _has_lines(look: Look, reach: float) -> bool:
    lines = look.entities.store.scene().lines
    if not len(lines.nodes):
        return False
    return segments_near_box(lines, square_around(look.eye, reach), look.others.mask, _NO_ROOM) > 0


def _cast(look: Look, symmetric: bool, most_slabs: int) -> _Cast | None:
    """Cast over ever larger squares until the light ends within one. None if it never does."""
    bundles, (mask, ignore) = look.entities.store.bundles, look.others
    x, y, wedges = math.floor(look.eye[0]), math.floor(look.eye[1]), _wedges(look.facing, look.fov)
    needed, slabs = int(look.radius + 0.5), min(_FIRST_SLABS, most_slabs)
    most_squared = _most_squared(min(look.radius, 2.0 * _MOST_SLABS))
    while True:
        slabs = min(slabs, needed)
        side = 2 * (slabs + MARK_MARGIN) + 1
        marks, chunks = (
            np.zeros((side, side), np.uint8),
            np.empty([side // CHUNK_SIDE + 2] * 2, np.int64),
        )
        gaps = np.empty(side * side // 8 + 8, GAP)
        room = _new(Room, (bundles.rows, bundles.grid.cells, ignore, chunks, gaps, marks))
        gaze = _new(Gaze, (x, y, slabs, most_squared, look.radius, symmetric, mask, look.own))
        most, deepest = cast_shadows(bundles.grid, room, gaze, wedges)
        if deepest <= slabs or slabs == needed:
            out = np.empty((min(most, marks.size) + 1, 2), np.int64)
            count, notes = list_seen(marks, x, y, deepest + 1, out)
            return _new(_Cast, (out[:count], notes, marks, deepest + 2))
        if slabs == most_slabs:
            return None
        slabs = min(4 * slabs, most_slabs)


def _vast_cast(look: Look) -> _Cast:
    """Lines may be all that ends the light, so the outline says how far to cast."""
    if not (seen := look.outline()):
        return _Cast(np.zeros((0, 2), np.int64), 0, np.zeros((0, 0), np.uint8), 0)
    left, top, width, height = look.extent(seen)
    corners = (left, top), (left + width, top + height)
    furthest = math.hypot(*np.abs(np.subtract(corners, look.eye)).max(axis=0)) + _FIRST_SLABS
    if cast := _cast(look._replace(radius=min(look.radius, furthest)), True, _MOST_SLABS):
        return cast
    raise InvalidValue(f"radius {look.radius:g} shows too far: the limit is {_MOST_SLABS:,}")


@lru_cache(maxsize=64)
def _most_squared(radius: float) -> int:
    """Return the greatest whole number whose root, as a float, is within the radius."""
    near = int(radius * radius)
    return max(each for each in (max(near - 1, 0), near, near + 1) if math.sqrt(each) <= radius)


@lru_cache(maxsize=64)
def _wedges(facing: Point, fov: float) -> Array:
    """Return the parts of the octants that a cone touches."""
    if fov == 360:
        return np.array([(octant, 0, 1) for octant in range(8)], WEDGE)
    first, wedges = (math.degrees(math.atan2(facing[1], facing[0])) - fov / 2) % 360, []
    for eighth in range(-1, 17):
        low, high = max(first - 45 * eighth, 0), min(first + fov - 45 * eighth, 45)
        if low <= high + 1e-6:
            # In every other octant, the slope falls as the angle grows.
            angles = (45 - high, 45 - low) if eighth % 2 else (low, high)
            wedges.append((eighth % 8, *(math.tan(math.radians(angle)) for angle in angles)))
    return np.array(wedges, WEDGE)


def _rows_at(look: Look, cells: Array) -> Array:
    """Return the row of the body in each cell, which is blank if there is none to heed."""
    store, ids = look.entities.store, _bodies_at(look, cells)
    ids[np.isin(ids, look.only.ignore)] = 0
    return store.bundles.rows.take(store.rows.rows_of(ids, BODY))


def _bodies_at(look: Look, cells: Array) -> Array:
    on_grid = cells.clip(-MAX_CELL, MAX_CELL)
    return np.where((on_grid == cells).all(axis=1), bodies_at(look.entities, on_grid).clip(0), 0)


def _holds_opaque(look: Look, cells: Array) -> Array:
    rows = _rows_at(look, cells)
    return (rows["traits"] & HAS_LINES == 0) & (rows["layer"] & look.others.mask != 0)  # type: ignore[no-any-return]


def _cells_of_wide(look: Look, cast: _Cast) -> Array:
    """A body does not hide its own cells, so each cell of a wide one gets a ray of its own."""
    corner = np.floor(look.eye).astype(np.int64) - len(cast.marks) // 2
    bodies = np.unique(_bodies_at(look, np.argwhere(cast.marks & PART_OF_WIDE) + corner))
    cells = np.concatenate([cells_of(look.entities.of(body)) for body in bodies.tolist()])
    cells = cells.compress(look.is_in_view(cells + 0.5), axis=0).astype(np.int64)
    return cells.compress(look.reaches(cells + 0.5, _bodies_at(look, cells)), axis=0)


def _cells_past_corners(look: Look, reach: int) -> Array:
    """Return the cells that only corners hide, if those are all on one side of the sight line."""
    home, cells = np.floor(look.eye).astype(np.int64), _offsets_through_corners(reach)
    cells = cells.compress(look.is_in_view(cells + look.eye), axis=0) + home
    cells = cells.compress(_rows_at(look, cells)["traits"] & STATIC == 0, axis=0)
    is_next = np.abs(cells - home).max(axis=1, initial=0) == 1
    # A diagonal step passes movable bodies, so these cannot hide the cell that it comes from.
    beside = _rows_at(look, home + STEPS)
    passed = np.union1d(look.others.ignore, beside["entity"][beside["traits"] & STATIC == 0])
    between = look._replace(others=look.others._replace(ignore=passed))
    return np.concatenate(
        [_seen_aside(between, cells[is_next]), _seen_aside(look, cells[~is_next])]
    )


@lru_cache(maxsize=4)
def _offsets_through_corners(reach: int) -> Array:
    """Return the offsets of the cells whose line of sight runs through corners of the grid."""
    dx, dy = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return np.argwhere((dx & -dx == dy & -dy) & (dx != 0)) - reach  # both are odd in lowest terms


def _seen_aside(look: Look, cells: Array) -> Array:
    """Return the cells that are in sight once both ends of the line move a hair to one side."""
    centres, bodies = cells + 0.5, _bodies_at(look, cells)
    is_seen = np.zeros(len(cells), bool)
    for shift in (-_ASIDE, _ASIDE):
        aside = look._replace(eye=(look.eye[0] + shift, look.eye[1]))
        is_seen |= aside.reaches(np.add(centres, (shift, 0)), bodies)
    centres, bodies = centres[is_seen], bodies[is_seen]
    ends = centres, centres, np.column_stack([bodies, np.full(len(bodies), look.own)])
    is_uncovered = clear_between(look.entities.store, ends, look.others, None)
    return cells[is_seen][is_uncovered & bool(len(look.own_cell()))]


def _among_lines(look: Look, cells: Array, reach: int) -> Array:
    """Return those of the cells that lines do not hide."""
    rows = _rows_at(look, cells)
    is_lined = rows["traits"] & HAS_LINES != 0
    is_wall = (rows["traits"] & STATIC != 0) & (is_lined | (rows["layer"] & look.others.mask != 0))
    shown = np.zeros(len(cells), bool)
    shown[~is_wall] = look.reaches(cells[~is_wall] + 0.5, rows["entity"][~is_wall])
    if is_wall.any():
        shown[is_wall] = _walls_shown(look, cells[is_wall], is_lined[is_wall], reach)
    return cells.compress(shown, axis=0)


def _walls_shown(look: Look, cells: Array, is_lined: Array, reach: int) -> Array:
    """The outline finds the walls that show a stretch, and rays those with just a corner."""
    if not (seen := look._replace(radius=min(look.radius + 1, 1.5 * reach)).outline()):
        return np.zeros(len(cells), bool)
    offsets = cells - np.floor(look.eye).astype(np.int64)
    middle = int(np.abs(offsets).max())
    marks = np.zeros((2 * middle + 1, 2 * middle + 1), np.uint8)
    mark_outline(seen.corners, look.eye, marks)
    found = marks[*(offsets + middle).T]
    shown: Array = np.where(is_lined, found, found & BEHIND_OUTLINE) != 0
    rest, by_corner = np.ascontiguousarray(cells[~shown]), np.empty(len(cells) - shown.sum(), bool)
    see_corners(look.entities.store.scene(), look.eye, rest, look.only, by_corner)
    shown[~shown] = by_corner
    return shown
