"""What the view reads straight from the engine's arrays.

Each answer costs what is in the box, not what is in the world.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...components import ALL, Position
from .._arrays import cell_array
from .._kernels.grid import filled_cells
from .._kernels.layout import BODY, HAS_POSITION, JUMPED, STATIC, Array, Arrow
from .._kernels.packing import entity_of_move, way_of_move
from .._space import nearby
from .._space.rays import ray_filter
from .._storage.built_ins import BUILT_IN_TYPES, SPATIAL_TYPES, STEPS
from .._storage.coded import Coded, sorts
from .._storage.growing import gathered
from .._storage.pages import Spread
from .._tick.ledger import Placement
from .._world import World, internals_of

__all__ = ["Array", "Placement", "cell_array"]

_FAR = nearby.EVERYWHERE


class Cells(NamedTuple):
    """`Cells` holds covered cells as an (n, 2) array, and the entity on each."""

    at: Array
    entities: Array


def revision(world: World) -> int:
    """Return a number that changes whenever cells, lines, beams or what can be seen may have."""
    return internals_of(world).state.store.log.latest(SPATIAL_TYPES)


def changes_so_far(world: World) -> int:
    """Return a number that grows whenever an entity moves, comes, goes or gets a component."""
    return internals_of(world).state.store.log.end


def bodies(world: World, box: Arrow) -> Cells:
    """Return the cells of the bodies in a box, in id order."""
    store, edges = internals_of(world).state.store, nearby.cell_box(box)
    guess = min(store.placer.movable_cells, 1 << 16) + 8192
    found = gathered(
        lambda out: filled_cells(store.bundles.grid, edges, out), np.int64, 3, guess=guess
    )
    entities = store.bundles.rows["entity"][found[:, 2]]
    order = np.argsort(entities)
    return Cells(found.take(order, axis=0)[:, :2], entities[order])


def are_static(world: World, entities: Array) -> Array:
    """Tell for each entity whether it is a static body."""
    return internals_of(world).state.store.rows.rows_of(entities, STATIC) != 0  # type: ignore[no-any-return]


def are_movable(world: World, entities: Array) -> Array:
    """Tell for each entity whether it is a body that is not static."""
    are_bodies = internals_of(world).state.store.rows.rows_of(entities, BODY) != 0
    return are_bodies & ~are_static(world, entities)  # type: ignore[no-any-return]


def ground(world: World, box: Arrow) -> Cells:
    """Return the cells of whatever has a position and is not a body, in id order."""
    store, edges = internals_of(world).state.store, nearby.cell_box(box)
    tiles = store.ground.everything.within(edges)
    tiles = tiles.take(np.lexsort([tiles["y"], tiles["x"], tiles["entity"]]))
    return Cells(np.column_stack([tiles["x"], tiles["y"]]).astype(np.int64), tiles["entity"].copy())


def segments(world: World, box: Arrow) -> tuple[Array, Array]:
    """Return the ends of the segments in a box as an (n, 4) array, and their entities, by id."""
    store = internals_of(world).state.store
    if not len(store.scene().lines.nodes):
        return np.zeros((0, 4)), np.zeros(0, np.int64)
    found = nearby.segments_shown(store, box, ray_filter((), ALL))
    return nearby.segment_ends(found), found["entity"]


def bounds(world: World) -> Arrow | None:
    """Return the box around all cells and lines. This one costs the whole world."""
    everywhere = -_FAR, -_FAR, _FAR, _FAR
    cells = np.concatenate([bodies(world, everywhere).at, ground(world, everywhere).at])
    points = np.concatenate([cells, cells + 1, segments(world, everywhere)[0].reshape(-1, 2)])
    if not len(points):
        return None
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def parts(world: World, entity: int) -> dict[type, Any]:
    """Return an entity's components by type."""
    return internals_of(world).state.entities.of(entity)


def have(world: World, entities: Array, kind: type) -> Array:
    """Do `World.has_many`, even if a game's subclass uses that name for something else."""
    return World.has_many(world, entities, kind)


def alike(world: World, entities: Array, by_value: Collection[type]) -> tuple[list[int], Array]:
    """Sort entities, which are in id order, by their built-in types and their values of some.

    Static bodies are apart from others. Return one entity of each sort, and each entity's sort.
    """
    store, is_first = internals_of(world).state.store, np.diff(entities, prepend=0) != 0
    tables, spread = store.tables, Spread(entities[is_first])
    kinds = BUILT_IN_TYPES.intersection(tables.kinds_among(spread)) - {Position}
    flags = [tables.have(spread, kind) for kind in kinds.difference(by_value)]
    flags.append(are_static(world, spread.ids))
    columns = [Coded([False, True], each.astype(np.intp)) for each in flags]
    columns += [tables.coded(spread, kind) for kind in kinds.intersection(by_value)]
    firsts, codes = sorts(columns, len(spread.ids))
    return spread.ids[firsts].tolist(), codes.take(is_first.cumsum() - 1)


def welds(world: World, entities: list[int]) -> Iterator[tuple[int, int]]:
    """Yield each weld on these bodies, from that end."""
    store = internals_of(world).state.store
    for entity in entities if store.records.welds else ():
        for other in store.records.welds.partners(store.rows.places.get(entity)):
            yield entity, store.bundles.rows["entity"].item(other)


def moves(world: World, first_pass: int = 0, among: Array | None = None) -> tuple[Array, Array]:
    """Return the bodies that the last tick moved from this pass on, sorted, and their steps.

    A body that has been teleported since is left out, for its step no longer leads to where it is.
    A world that shows a still cannot tell which those are, and needs the others as `among`.
    """
    internals = internals_of(world)
    made, store = internals.ticker.ledger.moves(first_pass), internals.state.store
    if among is not None:
        made = made[np.isin(entity_of_move(made), among)]
    elif len(made):
        made = made[store.rows.rows_of(entity_of_move(made), JUMPED) == 0]
    return entity_of_move(made), STEPS.take(way_of_move(made), axis=0)


def placements(world: World, first_pass: int = 0) -> list[Placement]:
    """Return what the last tick placed from this pass on."""
    ledger = internals_of(world).ticker.ledger
    return [
        made
        for made in ledger.placements or ()
        if first_pass == 0 or first_pass <= min(made.passes_before, len(ledger.passes) - 1)
    ]


def are_at(world: World, entities: Array, cells: Array) -> Array:
    """Tell for each entity whether it exists, and has this position."""
    store = internals_of(world).state.store
    rows = store.rows.rows_of(np.ascontiguousarray(entities), HAS_POSITION)
    return (rows != 0) & (store.rows.cells_of(rows) == cells).all(axis=1)  # type: ignore[no-any-return]


def queue_length(world: World) -> int:
    """Return how many bodies wait in the queue at merges."""
    return len(internals_of(world).state.queue)


def pass_sizes(world: World) -> list[tuple[str, int]]:
    """Return the name of each pass of the last tick that moved bodies, and how many it moved."""
    return [(name, len(moves)) for name, moves in internals_of(world).ticker.ledger.passes]


def values(world: World, entities: Array, kind: type) -> Coded:
    """Return the components of one type that some entities, which are in id order, have."""
    return internals_of(world).state.store.tables.coded(Spread(entities), kind)
