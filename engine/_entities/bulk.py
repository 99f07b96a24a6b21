"""Create many entities in one call."""

import copy
from typing import Any

from ...components import Body, Force, Position, Shape
from ...components._words import counted
from .._arrays import cell_array
from .._errors import InvalidValue
from .._kernels.layout import Array
from .._storage.built_ins import BUILT_IN_TYPES, UNSTORED_TYPES, Parts
from .entities import Entities
from .parts import by_type
from .treatment import needs_copy

_SLOW_TYPES = BUILT_IN_TYPES - UNSTORED_TYPES - {Body, Shape, Force}


def spawn_many(entities: Entities, cells: Any, components: tuple[object, ...]) -> list[int]:
    """Create an entity at each cell, or none. Plain bodies are made in one batch."""
    entities.sync()
    at = cell_array("cells", cells)
    if not len(at):
        return []
    shared, columns = _sort_out(components, len(at))
    forces = columns.get(Force) or [shared.get(Force)]
    if (
        Body in shared
        and Shape not in columns
        and _SLOW_TYPES.isdisjoint(shared | columns)
        and all(force is None or force.on is None for force in forces)
    ):
        return entities.create_bodies(at, shared, columns)
    return _spawn_each(entities, at, shared, columns)


def _sort_out(components: tuple[object, ...], count: int) -> tuple[Parts, dict[type, list[Any]]]:
    """The values that all the entities share, and those of which each has its own."""
    for column in components:
        if isinstance(column, list) and (len(column) != count or len(set(map(type, column))) != 1):
            kinds = ", ".join(sorted({type(value).__name__ for value in column}))
            needed = f"{counted(count, 'component')} of one type"
            raise InvalidValue(f"a list needs {needed}, but has {len(column)} ({kinds})")
    samples = by_type([Position(0, 0), *(c[0] if isinstance(c, list) else c for c in components)])
    shared, columns = {}, {}
    for kind, given in zip(list(samples)[1:], components, strict=True):
        if isinstance(given, list):
            columns[kind] = given
        elif needs_copy(given):
            columns[kind] = [copy.deepcopy(given) for _ in range(count)]
        else:
            shared[kind] = given
    return shared, columns


def _spawn_each(
    entities: Entities, at: Array, shared: Parts, columns: dict[type, list[Any]]
) -> list[int]:
    first = entities.context.next_id
    try:
        return [
            entities.spawn([Position(*cell), *shared.values(), *own])
            for cell, *own in zip(at.tolist(), *columns.values(), strict=True)
        ]
    except BaseException:
        entities.despawn_since(first)
        raise
