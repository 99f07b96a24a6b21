"""Who sees what.

A viewpoint is a point, a `Position` (the centre of that cell), or an entity (the centre of its
cell, with the entity itself ignored).
"""

import math
from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..components import ALL, Position
from ..components import _checks as check
from ..components._checks import Point
from ._arrays import point_array, same_length
from ._entities.many import cells_of_many, id_array
from ._entities.parts import cells_of
from ._errors import InvalidValue, NotFound
from ._kernels.cast import Filter, see_many
from ._kernels.layout import Array
from ._space.lit_cells import Light
from ._space.nearby import EVERYWHERE
from ._space.rays import ray_filter
from ._space.visibility import FULL_VIEW, Seen, outline_from, polygon_of, view_of
from ._storage.store import Store
from ._threads import in_slices
from ._world import World, internals_of

__all__ = ["line_of_sight", "line_of_sight_many", "visibility", "visible_cells"]

Viewpoint = int | Iterable[float]
_MOST_CELLS = 25_000_000


def line_of_sight(
    world: World, a: Viewpoint, b: Viewpoint, *, ignore: Iterable[int] = (), mask: int = ALL
) -> bool:
    """Tell whether the segment from `a` to `b`, ends included, touches nothing.

    It is exactly symmetric. A `Position` stands for the centre of its cell here, but for the
    top-left corner in `World.raycast`.
    """
    (from_point, first), (to_point, second) = _viewpoint(world, "a", a), _viewpoint(world, "b", b)
    pairs = np.array([from_point]), np.array([to_point]), np.array([(first, second)], np.int64)
    return bool(_clear(internals_of(world).state.store, pairs, ray_filter(ignore, mask), 1)[0])


def line_of_sight_many(
    world: World,
    a: ArrayLike,
    b: ArrayLike,
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Do `line_of_sight` for many pairs. Each side is an (n, 2) array of points, or n entities."""
    (starts, first), (ends, second) = _viewpoints(world, "a", a), _viewpoints(world, "b", b)
    same_length(a=starts, b=ends)
    pairs = starts, ends, np.column_stack([first, second])
    return _clear(internals_of(world).state.store, pairs, ray_filter(ignore, mask), threads)


def visibility(
    world: World,
    origin: Viewpoint,
    radius: float,
    *,
    facing: Iterable[float] | None = None,
    fov: float = 360.0,
    ignore: Iterable[int] = (),
    mask: int = ALL,
) -> NDArray[np.float64]:
    """Return what can be seen from `origin`, as an (n, 2) polygon that runs clockwise on screen.

    `facing` and `fov`, in degrees, narrow it to a cone, whose first corner is the origin. Open
    ground ends at `radius`, with a corner for each degree. From on a line or in a body, nothing is
    seen and n is 0.
    """
    look = _Look(world, origin, radius, facing, fov, ignore, mask)
    if not (seen := look.outline()):
        return np.zeros((0, 2))
    return polygon_of(seen.corners, None if look.view is FULL_VIEW else look.eye)


def visible_cells(
    world: World,
    origin: Viewpoint,
    radius: float,
    *,
    facing: Iterable[float] | None = None,
    fov: float = 360.0,
    ignore: Iterable[int] = (),
    mask: int = ALL,
) -> NDArray[np.int64]:
    """Return the cells in sight, as a sorted (n, 2) array, for fog: `fog[*cells.T] = False`.

    A cell is in sight if its centre is, or if it holds a body and some of that body's side or line
    is, even where another's line coats it. The origin's own cell counts. The arguments are those
    of `visibility`.
    """
    look = _Look(world, origin, radius, facing, fov, ignore, mask)
    if not (seen := look.outline()):
        return np.zeros((0, 2), np.int64)
    found = [np.floor([look.eye]), look.open_cells(seen), look.lit_cells(seen)]
    cells = np.concatenate(found).astype(np.int64)
    cells = cells[np.lexsort(cells.T[::-1])]
    return np.compress(np.append(True, (cells[1:] != cells[:-1]).any(axis=1)), cells, axis=0)


class _Look:
    """`_Look` holds the checked arguments of one look around."""

    def __init__(
        self,
        world: World,
        origin: Viewpoint,
        radius: float,
        facing: Iterable[float] | None,
        fov: float,
        ignore: Iterable[int],
        mask: int,
    ) -> None:
        self.entities = internals_of(world).state.entities
        self.store = self.entities.store
        self.eye, own = _viewpoint(world, "origin", origin)
        self.only = ray_filter(
            [own, *ray_filter(ignore, mask).ignore.tolist()] if own else ignore, mask
        )
        self.radius = min(check.distance("radius", radius), EVERYWHERE)
        self.fov = check.real("fov", fov)
        if not 0 <= self.fov <= 360:
            raise InvalidValue(f"fov must be from 0 to 360 degrees, not {fov}")
        if facing is None and self.fov < 360:
            raise InvalidValue(f"a cone of {fov} degrees needs a direction: pass facing=")
        self.facing = (1.0, 0.0) if facing is None else check.vector("facing", facing)
        self.view = FULL_VIEW if self.fov == 360 else view_of(self.facing, self.fov)

    def outline(self) -> Seen | None:
        if not (self._reaches(np.array([self.eye]))[0] and self.radius and self.fov):
            return None
        seen = outline_from(self.store, self.eye, self.radius, self.view, self.only)
        return seen if len(seen.corners) else None

    def open_cells(self, seen: Seen) -> Array:
        xs, ys = (
            np.append(seen.corners["x"], self.eye[0]),
            np.append(seen.corners["y"], self.eye[1]),
        )
        left, top = math.floor(xs.min()), math.floor(ys.min())
        width, height = math.floor(xs.max()) - left + 1, math.floor(ys.max()) - top + 1
        if width * height > _MOST_CELLS:
            shown = f"radius {self.radius:g} shows {width} by {height} cells"
            raise InvalidValue(f"{shown}: the limit is {_MOST_CELLS:,}")
        cells = np.add(np.indices((width, height)).reshape(2, -1).T, (left, top))
        cells = cells[self._is_in_view(cells + 0.5)]
        return cells[self._reaches(np.ascontiguousarray(cells + 0.5))]

    def lit_cells(self, seen: Seen) -> Array:
        """Return the cells of bodies of which a side or a line is in sight."""
        if not self.store.occupancy.has_cells:
            return np.zeros((0, 2))
        light = Light(self.entities, self.eye, self.only)
        light.add_outline(seen)
        furthest = np.hypot(seen.corners["x"] - self.eye[0], seen.corners["y"] - self.eye[1]).max()
        ends = light.edge_on_ends(float(furthest))
        for x, y in ends[self._is_in_view(ends)].tolist():
            light.add_ray((x, y), self.radius)
        return light.cells()

    def _is_in_view(self, points: Array) -> Array:
        dx, dy = (points - self.eye).T
        turn = np.degrees(np.arctan2(dy, dx) - math.atan2(self.facing[1], self.facing[0]))
        within = np.abs((turn + 180) % 360 - 180) <= self.fov / 2 + 1e-9
        return within & (np.sqrt(dx * dx + dy * dy) <= self.radius)  # type: ignore[no-any-return]

    def _reaches(self, points: Array) -> Array:
        eyes = np.tile(self.eye, (len(points), 1))
        return _clear(self.store, (eyes, points, np.zeros(points.shape, np.int64)), self.only, None)


def _viewpoint(world: World, name: str, where: Viewpoint) -> tuple[Point, int]:
    """A point, and the entity that it stands for or 0."""
    if isinstance(where, Position):  # a cell, whose corner would be a surprise
        return (where.x + 0.5, where.y + 0.5), 0
    if not isinstance(where, int | Integral):
        return check.point(name, where), 0
    parts = internals_of(world).state.entities.of(int(where))
    if not (cells := cells_of(parts)):
        raise NotFound(f"entity {where} has no Position to see from")
    x, y = parts[Position] if tuple(parts[Position]) in cells else cells[0]
    return (x + 0.5, y + 0.5), int(where)


def _viewpoints(world: World, name: str, where: ArrayLike) -> tuple[Array, Array]:
    if (
        isinstance(where, np.ndarray | list | tuple)
        and len(where)
        and isinstance(where[0], Integral)
    ):
        ids, entities = id_array(name, where), internals_of(world).state.entities
        return cells_of_many(entities, name, ids, covered=True) + 0.5, ids
    if isinstance(where, list | tuple):
        where = [_viewpoint(world, name, p)[0] if isinstance(p, Position) else p for p in where]
    array = point_array(name, where)
    return array, np.zeros(len(array), np.int64)


def _clear(
    store: Store, pairs: tuple[Array, Array, Array], only: Filter, threads: int | None
) -> Array:
    scene, out = store.scene(), np.empty(len(pairs[0]), bool)
    in_slices(lambda start, stop: see_many(scene, pairs, only, out, start, stop), len(out), threads)
    return out
