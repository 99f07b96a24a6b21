"""What lies in a box, straight from the engine's arrays: the view's one use of its private names.

Each answer costs what is in the box, not what is in the world.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ...components import ALL, Direction
from ...engine import Beams, Report, World
from ...engine._kernels.grid import filled_cells
from ...engine._kernels.layout import Array
from ...engine._space import nearby as _nearby
from ...engine._space.rays import ray_filter
from ...engine._storage.tables import gathered, indexes_in
from ._camera import Box

__all__ = ["Array"]

_STEPS = np.array(list(Direction), np.int64)
_FAR = float(_nearby.EVERYWHERE)


class Cells(NamedTuple):
    """Covered cells as an (n, 2) array, and the entity on each."""

    at: Array
    entities: Array


def bodies(world: World, box: Box) -> Cells:
    """In id order, as their components lie in memory, which makes reading those much faster."""
    world._entities.sync()
    store, edges = world._store, _nearby.cell_box(box)
    guess = min(store.movable_cells, 1 << 16) + 8192
    found = gathered(lambda out: filled_cells(store.grid, edges, out), np.int64, 3, guess=guess)
    entities = store.rows["entity"][found[:, 2]]
    order = np.argsort(entities)
    return Cells(found.take(order, axis=0)[:, :2], entities[order])


def ground(world: World, box: Box) -> Cells:
    """The cells of whatever has a position and is not a body, in id order."""
    store, edges = world._store, _nearby.cell_box(box)
    ids = np.unique(store.ground.within(edges)).tolist()
    spans = np.array([store.ground.spans[entity] for entity in ids], np.int64).reshape(-1, 2)
    tiles = store.ground.tiles.tiles[indexes_in(spans[:, 0], spans[:, 1] - spans[:, 0])]
    at = np.column_stack([tiles["x"], tiles["y"]]).astype(np.int64)
    inside = ((at >= edges[:2]) & (at <= edges[2:])).all(axis=1)
    return Cells(at[inside], tiles["entity"][inside])


def segments(world: World, box: Box) -> tuple[Array, Array]:
    """Their ends as an (n, 4) array, and their entities, in id order."""
    if not len(world._store.scene().lines.nodes):
        return np.zeros((0, 4)), np.zeros(0, np.int64)
    found = _nearby.segments_shown(world._store, box, ray_filter((), ALL))
    return _nearby.ends_of(found), found["entity"]


def bounds(world: World) -> Box | None:
    """The box around all cells and lines. This one costs the whole world."""
    everywhere = -_FAR, -_FAR, _FAR, _FAR
    cells = np.concatenate([bodies(world, everywhere).at, ground(world, everywhere).at])
    points = np.concatenate([cells, cells + 1, segments(world, everywhere)[0].reshape(-1, 2)])
    if not len(points):
        return None
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def parts(world: World, entity: int) -> dict[type, Any]:
    """An entity's components by type, not to be changed."""
    return world._entities.parts[entity]


def column(world: World, entities: list[int], kind: type) -> list[Any]:
    """Each entity's component of this type, or None, with no Python frame for each."""
    return list(map(dict.get, map(world._entities.parts.__getitem__, entities), repeat(kind)))


def welds(world: World, entities: list[int]) -> Iterator[tuple[int, int]]:
    """Each weld on these bodies, from that end."""
    store = world._store
    for entity in entities if store.links.weld_of else ():
        end = store.rows["weld"].item(store.row_of[entity])
        while end:
            other, end, _ = store.links.weld_ends.item(end)
            yield entity, store.rows["entity"].item(other)


def moves(report: Report, first_pass: int = 0) -> tuple[Array, Array]:
    """The bodies that moved from this pass on, sorted, and each one's step as a row."""
    made = [moves for _, moves in report.claims._passes[first_pass:]]
    codes = np.sort(np.concatenate([np.zeros(0, np.int64), *made]))
    return codes >> 2, _STEPS[codes & 3]


def pass_sizes(report: Report) -> list[tuple[str, int]]:
    """The name of each pass in which something moved, and how many did."""
    return [(name, len(moves)) for name, moves in report.claims._passes]


def beams_near(beams: Beams, box: Box) -> list[int]:
    """The rays whose traced paths may cross the box."""
    records, path = beams._records, beams._path
    if not len(records):
        return list(beams)
    near = np.ones(len(records), bool)
    endless = records["distance"] < 0
    for axis, low, high in (("x", box[0], box[2]), ("y", box[1], box[3])):
        heading = records["d" + axis] * endless
        near &= (np.maximum.reduceat(path[axis], records["start"]) >= low) | (heading > 0)
        near &= (np.minimum.reduceat(path[axis], records["start"]) <= high) | (heading < 0)
    return sorted(records["entity"][near].tolist())
