"""Find entities by their components or by their cells."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

from ...components import Position
from .._errors import InvalidType
from .entities import Entities


def query(
    entities: Entities, types: tuple[type, ...], without: Iterable[type] | type
) -> list[tuple[int, tuple[Any, ...]]]:
    """Return each entity that has all the types and none `without`, with those components."""
    excluded = (
        (without,)
        if isinstance(without, type) or not isinstance(without, Iterable)
        else tuple(without)
    )
    for kind in types + excluded:
        if not isinstance(kind, type):
            raise InvalidType(f"a query takes component classes, not {kind!r}")
    entities.sync()
    members, none = entities.journal.members, set[int]()
    wanted = [members.get(kind, none) for kind in types] or [set(entities.parts.keys())]
    smallest, *others = sorted(wanted, key=len)
    found = set.intersection(smallest, *others)
    for kind in excluded:
        found = found - members.get(kind, none)
    ids = sorted(found)
    columns = [_column(entities, ids, kind) for kind in types]
    return list(zip(ids, zip(*columns, strict=True) if types else repeat(()), strict=False))


def _column(entities: Entities, ids: list[int], kind: type) -> list[Any]:
    if kind is not Position:
        parts = entities.parts
        return [parts[entity][kind] for entity in ids]
    store = entities.store
    if len(ids) < 16:
        return [store.rows.position(entity) for entity in ids]
    row_of, bundles = store.rows.row_of, store.bundles
    rows = [row_of[entity] for entity in ids]
    return list(map(Position, bundles.xs[rows].tolist(), bundles.ys[rows].tolist()))


def at(entities: Entities, x: int, y: int) -> list[int]:
    """Return every entity that covers a cell, in id order."""
    store = entities.store
    found: list[int] = store.ground.everything.within((x, y, x, y)).tolist()
    if body := store.occupancy.body_at(x, y):
        found.append(body)
    return sorted(found)
