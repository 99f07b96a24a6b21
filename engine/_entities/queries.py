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
    excluded = (
        (without,)
        if isinstance(without, type) or not isinstance(without, Iterable)
        else tuple(without)
    )
    for kind in types + excluded:
        if not isinstance(kind, type):
            raise InvalidType(f"a query takes component classes, not {kind!r}")
    entities.sync()
    members, none = entities.context.members, set[int]()
    smallest, *others = sorted((members.get(kind, none) for kind in types), key=len) or [
        set(entities.parts)
    ]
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
        return [store.position(entity) for entity in ids]
    rows = [store.row_of[entity] for entity in ids]
    return list(map(Position, store.xs[rows].tolist(), store.ys[rows].tolist()))


def at(entities: Entities, x: int, y: int) -> list[int]:
    entities.sync()
    store = entities.store
    found: list[int] = store.ground.within((x, y, x, y)).tolist()
    if body := store.body_at(x, y):
        found.append(body)
    return sorted(found)
