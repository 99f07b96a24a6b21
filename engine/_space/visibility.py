"""Gather the walls around a point and outline what it sees, looking no further than it must."""

import math
from typing import NamedTuple

import numpy as np

from ...components._checks import Point
from .._kernels.envelope import BINS, OVERFLOWED, SPAN, STRETCH, VERTEX, Buffers, outline
from .._kernels.layout import Array
from .._kernels.touch import Filter
from .._storage.store import Store
from .nearby import cells_shown, segment_ends, segments_shown, square_around

FULL_VIEW = (-1.0, 7.0)

_ANGLES = np.radians(np.arange(361) % 360)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(15)
_RIM = np.hstack([_CIRCLE[:-1], _CIRCLE[1:]])
_FIRST_REACH = 16.0
_OVER_A_DEGREE = 0.05  # in the kernel's measure of angle
_LEAST_TRUE_RADIUS = 0.01  # far from the origin, rounding would turn the sides of a smaller circle


class Seen(NamedTuple):
    """This is the outline of what a point sees, and whose walls bound it."""

    corners: Array
    owners: Array  # the entity of each wall that the corners name; 0 for the rim


def view_of(facing: Point, degrees: float) -> tuple[float, float]:
    """Return a cone in the kernel's measure of angle, which goes from -1 to 7 in a turn."""
    middle = math.degrees(math.atan2(facing[1], facing[0]))
    first = (middle - degrees / 2 + 45) % 360 % 360
    return _measure(first), _measure(first + degrees)


def _measure(degrees: float) -> float:
    quarter, within = divmod(degrees, 90)
    return 2 * quarter + max(-1.0, math.tan(math.radians(within - 45)))


_RIM_MIDDLES = np.array([_measure(degrees + 45.5) for degrees in range(360)])


def outline_from(store: Store, eye: Point, radius: float, view: Point, only: Filter) -> Seen:
    """Return what the eye sees, gathering walls from ever larger squares.

    If all that is seen lies within a square, nothing outside the square can matter.
    """
    rim = _rim_in(view, radius) * radius + (*eye, *eye)
    reach = _FIRST_REACH
    while True:
        last = 2 * reach >= radius
        walls, owners = _walls_within(store, eye, radius if last else reach, only)
        if last or len(walls) > 0:
            corners = _corners(np.concatenate([walls, rim]), eye, view)
            away = np.maximum(np.abs(corners["x"] - eye[0]), np.abs(corners["y"] - eye[1]))
            if last or away.max(initial=0) <= reach:
                return Seen(corners, np.append(owners, np.zeros(len(rim), np.int64)))
        reach *= 4


def _rim_in(view: Point, radius: float) -> Array:
    """Return the sides of the unit circle that a cone can meet."""
    if radius < _LEAST_TRUE_RADIUS:
        return _RIM
    first, last = view[0] - _OVER_A_DEGREE, view[1] + _OVER_A_DEGREE
    return _RIM.compress((_RIM_MIDDLES - first) % 8 <= last - first, axis=0)


def _walls_within(store: Store, eye: Point, reach: float, only: Filter) -> tuple[Array, Array]:
    box = square_around(eye, reach)
    segments = segments_shown(store, box, only)
    walls, owners = [segment_ends(segments)], [segments["entity"]]
    cells, entities = cells_shown(store, box, only)
    for axis in (0, 1) if len(cells) else ():
        beyond = cells[:, axis] + 1 < eye[axis]
        facing = beyond | (cells[:, axis] > eye[axis])
        faces = np.hstack([cells, cells + 1.0])
        faces[:, axis] = faces[:, axis + 2] = cells[:, axis] + beyond
        walls.append(faces[facing])
        owners.append(entities[facing])
    return np.concatenate(walls), np.concatenate(owners)


def _corners(walls: Array, eye: Point, view: Point) -> Array:
    size = 4 * len(walls)
    while True:
        spans, starts = np.empty(len(walls) + 2, SPAN), np.empty(len(walls) + 2, np.int64)
        out = np.empty(size, VERTEX)
        buffers = Buffers(spans, np.empty((2, size), STRETCH), starts, np.empty(BINS + 1))
        count = outline(walls, eye, view, buffers, out)
        if count != OVERFLOWED:
            return out[:count]
        size *= 4


def polygon_of(corners: Array, apex: Point | None) -> Array:
    """Return an outline as a polygon, with the apex of a cone first.

    It leaves out the points that lie along a wall: where the turn began, and between cells' faces.
    """
    points = np.column_stack([corners["x"], corners["y"]])
    if apex is not None:
        points = np.vstack([apex, points])
    elif len(points) > 3 and corners["wall"][1] == corners["wall"][-1]:
        points = points[1:-1]
    elif len(points) > 1 and (points[0] == points[-1]).all():
        points = points[:-1]
    straight = (points == np.roll(points, 1, axis=0)) & (points == np.roll(points, -1, axis=0))
    return points[~straight.any(axis=1)]  # type: ignore[no-any-return]
