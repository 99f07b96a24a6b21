"""Find entities by their components or by their cells."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import InvalidType
from .entities import Entities
from .kept_query import KeptIds, ids_without

Without = Iterable[type] | type

_MOST_KEPT = 256
_NOBODY: set[int] = set()


def answer(
    keeper: type[KeptIds], entities: Entities, types: tuple[type, ...], without: Without
) -> Any:
    """Return what a `KeptQuery` or a `KeptIds` answers for these types, less those `without`."""
    if entities.unsynced:
        entities.sync()
    excluded = without if type(without) is tuple else _as_tuple(without)
    if not types:
        everyone = ids_without(entities, set(entities.parts.keys()), _checked((), excluded))
        return np.array(everyone, np.int64) if keeper is KeptIds else [(e, ()) for e in everyone]
    # It is out of the table while it catches up, so that an interrupt cannot leave half a change.
    table, key = entities.kept_queries, (keeper, types, excluded)
    try:
        kept = table.pop(key, None)
    except TypeError:  # something in it is no class, as `_checked` will say
        kept = None
    if kept is None or not (kept.watch.touched == _NOBODY or kept.catch_up()):
        kept = keeper(entities, types, _checked(types, excluded))
        if len(table) >= _MOST_KEPT:
            entities.journal.watches.end(table.pop(next(iter(table))).watch)
    found = kept.answer()
    table[key] = kept
    return found


def _checked(types: tuple[type, ...], excluded: tuple[type, ...]) -> tuple[type, ...]:
    """Return the excluded types, or raise if anything is not a class."""
    for kind in types + excluded:
        if not isinstance(kind, type):
            raise InvalidType(f"a query takes component classes, not {kind!r}")
    return excluded


def _as_tuple(without: Without) -> tuple[type, ...]:
    is_one = isinstance(without, type) or not isinstance(without, Iterable)
    return (without,) if is_one else tuple(without)  # type: ignore[arg-type, return-value]


def at(entities: Entities, x: int, y: int) -> list[int]:
    """Return every entity that covers a cell, in id order."""
    store = entities.store
    found: list[int] = store.ground.everything.on(x, y)
    if body := store.occupancy.body_at(x, y):
        found.append(body)
    return sorted(found)
