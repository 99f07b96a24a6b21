"""Who sees what.

A viewpoint is a point, a `Position` (the centre of that cell), or an entity (the centre of its
cell, with the entity itself ignored).
"""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from ..components import ALL, Position, Shape
from ..components import _checks as check
from ..components._checks import Point
from ._arrays import Points, point_array, same_length
from ._entities.many import cells_of_many, id_array
from ._errors import InvalidValue, NotFound
from ._kernels.layout import Array
from ._space.field_of_view import default_cells, symmetric_cells
from ._space.look import Look, clear_between
from ._space.nearby import EVERYWHERE
from ._space.rays import ray_filter
from ._space.visibility import polygon_of
from ._world import World, internals_of

__all__ = ["line_of_sight", "line_of_sight_many", "visibility", "visible_cells"]

Viewpoint = int | Iterable[float]


def line_of_sight(
    world: World, a: Viewpoint, b: Viewpoint, *, ignore: Iterable[int] = (), mask: int = ALL
) -> bool:
    """Tell whether the segment from `a` to `b`, ends included, touches nothing.

    It is exactly symmetric. A `Position` stands for the centre of its cell here, but for the
    top-left corner in `World.raycast`.
    """
    (from_point, first), (to_point, second) = _viewpoint(world, "a", a), _viewpoint(world, "b", b)
    pairs = np.array([from_point]), np.array([to_point]), np.array([(first, second)], np.int64)
    return bool(
        clear_between(internals_of(world).state.store, pairs, ray_filter(ignore, mask), 1)[0]
    )


def line_of_sight_many(
    world: World,
    a: Points,
    b: Points,
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Do `line_of_sight` for many pairs. Each side is an (n, 2) array of points, or n entities."""
    (starts, first), (ends, second) = _viewpoints(world, "a", a), _viewpoints(world, "b", b)
    same_length(a=starts, b=ends)
    pairs = starts, ends, np.column_stack([first, second])
    return clear_between(internals_of(world).state.store, pairs, ray_filter(ignore, mask), threads)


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
    look = _look(world, origin, radius, facing, fov, ignore, mask)
    if not (seen := look.outline()):
        return np.zeros((0, 2))
    return polygon_of(seen.corners, None if look.fov == 360 else look.eye)


def visible_cells(
    world: World,
    origin: Viewpoint,
    radius: float,
    *,
    facing: Iterable[float] | None = None,
    fov: float = 360.0,
    ignore: Iterable[int] = (),
    mask: int = ALL,
    symmetric: bool = False,
    past_corners: bool = False,
) -> NDArray[np.int64]:
    """Return the cells in sight, as a sorted (n, 2) array, for fog: `fog[*cells.T] = False`.

    A cell is in sight if its centre is, or if it holds a body and some of that body's side or line
    is, even where another's line coats it. The origin's own cell counts. The other arguments are
    those of `visibility`.

    With `symmetric`, A sees B just when B sees A. A static body's cell is in sight if any point of
    its outline is. Any other is if the segment between the two centres touches nothing but the
    bodies in those two cells. With `past_corners` too, that segment may graze corners on one of its
    sides, so whatever can step onto the origin under the rule `"cut"` is in sight.
    """
    look = _look(world, origin, radius, facing, fov, ignore, mask)
    grazes = check.flag("past_corners", past_corners)
    if check.flag("symmetric", symmetric):
        return symmetric_cells(look, grazes)
    if grazes:
        raise InvalidValue("past_corners is an option of the symmetric rule: add symmetric=True")
    return default_cells(look)


def _look(
    world: World,
    origin: Viewpoint,
    radius: float,
    facing: Iterable[float] | None,
    fov: float,
    ignore: Iterable[int],
    mask: int,
) -> Look:
    """Check the arguments of one look around."""
    eye, own = _viewpoint(world, "origin", origin)
    others, reach = ray_filter(ignore, mask), min(check.distance("radius", radius), EVERYWHERE)
    degrees = check.real("fov", fov)
    if not 0 <= degrees <= 360:
        raise InvalidValue(f"fov must be from 0 to 360 degrees, not {fov}")
    if facing is None and degrees < 360:
        raise InvalidValue(f"a cone of {fov} degrees needs a direction: pass facing=")
    ahead = (1.0, 0.0) if facing is None else check.vector("facing", facing)
    return Look(internals_of(world).state.entities, eye, own, others, reach, ahead, degrees)


def _viewpoint(world: World, name: str, where: Viewpoint) -> tuple[Point, int]:
    """Return a point, and the entity that it stands for or 0."""
    if isinstance(where, Position):  # a cell, whose corner would be a surprise
        return (where.x + 0.5, where.y + 0.5), 0
    if not isinstance(where, int | Integral):
        return check.point(name, where), 0
    parts = internals_of(world).state.entities.of(int(where))
    if Position not in parts:
        raise NotFound(f"entity {where} has no Position to see from")
    cell = parts[Position]
    if Shape in parts and (0, 0) not in parts[Shape].cells:
        cell += parts[Shape].cells[0]
    return (cell.x + 0.5, cell.y + 0.5), int(where)


def _viewpoints(world: World, name: str, where: Points) -> tuple[Array, Array]:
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
