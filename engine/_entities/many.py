"""Read and push many entities at once, with no Python work for each."""

from typing import Any

import numpy as np

from ...components import Body, Direction, Position
from ...components import _checks as check
from .._arrays import cell_array, same_length, whole_array
from .._errors import InvalidValue, NotFound
from .._kernels import lookup
from .._kernels.layout import BODY, HAS_POSITION, Array
from .._storage.built_ins import WAY_OF
from .entities import Entities

_NEEDS = {HAS_POSITION: (Position,), BODY: (Position, Body)}


def id_array(name: str, values: Any) -> Array:
    """Return ids as an int64 array. Whether they are anyone's is yet to be found."""
    return whole_array(name, values, -check.MAX_ID, check.MAX_ID)


def cells_of_many(entities: Entities, name: str, ids: Array, *, covered: bool = False) -> Array:
    """Return each entity's position. `covered` gives its first cell if its shape misses that."""
    store, out = entities.store, np.empty((len(ids), 2), np.int64)
    if not lookup.read_cells(store.bundles.bodies, store.rows.places.get_many(ids), covered, out):
        rows_of_many(entities, name, ids, HAS_POSITION)  # which names the one that has none
    return out


def bodies_at(entities: Entities, cells: Any) -> Array:
    """Return the body in each cell, or -1."""
    checked, bundles = cell_array("cells", cells), entities.store.bundles
    out = np.empty(len(checked), np.int64)
    lookup.entities_at(bundles.grid, bundles.entities, checked, out)
    return out


def batch_of_pushes(entities: Entities, whom: Any, directions: Any, strength: Any) -> Array:
    """Return checked pushes as a batch of pending ones, without those that go nowhere."""
    ids, store = id_array("entities", whom), entities.store
    pushes = (
        ids,
        ways_for(ids, directions),
        wholes_for(ids, "strength", strength, 0, check.MAX_AMOUNT),
    )
    batch = np.empty((len(ids), 3), np.int64)
    count = lookup.list_pushes(store.rows.places.directory(), store.bundles.cells, *pushes, batch)
    if count < 0:
        rows_of_many(entities, "entities", ids, BODY)  # which names the one that is no body
    return batch[:count]


def ways_for(ids: Array, directions: Any) -> Array:
    """Return a way for each id, from one `Direction` or from unit steps. (0, 0) gives NO_WAY."""
    if isinstance(directions, Direction):
        return np.full(len(ids), WAY_OF[directions], np.int8)
    # The kernel checks each step, so the usual array needs no check of its range, and no copy.
    steps = directions if _is_int64_pairs(directions) else cell_array("directions", directions)
    ways = np.empty(len(ids), np.int8)
    same_length(entities=ids, directions=steps)
    if (bad := lookup.ways_of_steps(steps, ways)) < len(steps):
        step = tuple(steps[bad].tolist())
        raise InvalidValue(f"directions[{bad}] must be a unit step or (0, 0), not {step}")
    return ways


def _is_int64_pairs(values: Any) -> bool:
    is_pairs = type(values) is np.ndarray and values.shape[1:] == (2,)
    return is_pairs and values.dtype == np.int64 and values.flags.carray


def wholes_for(ids: Array, name: str, values: Any, least: int, most: int) -> Array:
    """Return a whole number for each id, from one for all or from one for each."""
    if isinstance(values, np.ndarray) and not values.ndim:
        values = values.item()
    if not hasattr(values, "__iter__"):
        return np.full(len(ids), check.whole(name, values, least, most), np.int64)
    each = whole_array(name, values, least, most)
    same_length(entities=ids, **{name: each})
    return each


def rows_of_many(entities: Entities, name: str, ids: Array, trait: int) -> Array:
    """Return each entity's row, or raise and name the first that has no row with this trait."""
    rows = entities.store.rows.rows_of(ids, trait)
    if not rows.all():
        raise not_found(entities, name, ids, rows, _NEEDS[trait])
    return rows


def not_found(
    entities: Entities, name: str, ids: Array, found: Array, needs: tuple[type, ...]
) -> NotFound:
    """Return the error of the first entity for which `found` is 0."""
    bad = int(found.argmin())
    try:
        parts = entities.of(entity := ids.item(bad))
    except NotFound as error:
        return NotFound(f"{name}[{bad}]: {error}")
    lacking = " and no ".join(kind.__name__ for kind in needs if kind not in parts)
    return NotFound(f"{name}[{bad}]: entity {entity} has no {lacking}")
