"""Read and push many entities at once, with no Python work for each."""

from typing import Any

import numpy as np

from ...components import Body, Direction, Position
from ...components import _checks as check
from .._arrays import cell_array, same_length, whole_array
from .._errors import InvalidValue, NotFound
from .._kernels import lookup
from .._kernels.layout import BODY, HAS_POSITION, Array
from .._storage.built_ins import DIRECTIONS, WAY_OF
from .entities import Entities

_NEEDS = {HAS_POSITION: (Position,), BODY: (Position, Body)}
_STAY = -1
_WAY_OF_STEP = np.full((3, 3), _STAY, np.int64)  # by dx and dy, where -1 is the last
_WAY_OF_STEP[*np.transpose(DIRECTIONS)] = range(len(DIRECTIONS))


def id_array(name: str, values: Any) -> Array:
    """Return ids as an int64 array. Whether they are anyone's is yet to be found."""
    return whole_array(name, values, -check.MAX_ID, check.MAX_ID)


def cells_of_many(entities: Entities, name: str, ids: Array, *, covered: bool = False) -> Array:
    """Return each entity's position. `covered` gives its first cell if its shape misses that."""
    rows, out = _rows_of(entities, name, ids, HAS_POSITION), np.empty((len(ids), 2), np.int64)
    lookup.read_cells(entities.store.bundles.bodies, rows, covered, out)
    return out


def bodies_at(entities: Entities, cells: Any) -> Array:
    """Return the body in each cell, or -1."""
    checked, bundles = cell_array("cells", cells), entities.store.bundles
    out = np.empty(len(checked), np.int64)
    lookup.entities_at(bundles.grid, bundles.rows, checked, out)
    return out


def batch_of_pushes(entities: Entities, whom: Any, directions: Any, strength: Any) -> Array:
    """Return checked pushes as a batch of pending ones, without those that go nowhere."""
    ids = id_array("entities", whom)
    _rows_of(entities, "entities", ids, BODY)
    batch = np.empty((len(ids), 3), np.int64)
    batch[:, 0] = ids
    if isinstance(directions, Direction):
        batch[:, 1] = WAY_OF[directions]
    else:
        same_length(entities=ids, directions=(steps := cell_array("directions", directions)))
        batch[:, 1] = _ways_of(steps)
    if isinstance(strength, np.ndarray) and not strength.ndim:
        strength = strength.item()
    if hasattr(strength, "__iter__"):
        strengths = whole_array("strength", strength, 0, check.MAX_AMOUNT)
        same_length(entities=ids, strength=strengths)
        batch[:, 2] = strengths
    else:
        batch[:, 2] = check.amount("strength", strength)
    goes = batch[:, 1] != _STAY
    return batch if goes.all() else batch.compress(goes, axis=0)


def _ways_of(steps: Array) -> Array:
    dx, dy = steps.T
    if len(bad := np.flatnonzero(np.abs(dx) + np.abs(dy) > 1)):
        step = tuple(steps[bad[0]].tolist())
        raise InvalidValue(f"directions[{bad[0]}] must be a unit step or (0, 0), not {step}")
    return _WAY_OF_STEP[dx, dy]  # type: ignore[no-any-return]


def _rows_of(entities: Entities, name: str, ids: Array, trait: int) -> Array:
    rows = entities.store.rows.finder.rows_of(ids, trait)
    if rows.all():
        return rows
    bad = int(rows.argmin())
    try:
        parts = entities.of(entity := ids.item(bad))
    except NotFound as error:
        raise NotFound(f"{name}[{bad}]: {error}") from None
    lacking = " and no ".join(kind.__name__ for kind in _NEEDS[trait] if kind not in parts)
    raise NotFound(f"{name}[{bad}]: entity {entity} has no {lacking}")
