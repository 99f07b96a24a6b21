"""Find entities by their components or by their cells."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import InvalidType
from .._kernels.layout import Array
from .entities import Entities
from .kept_query import Answer, KeptIds, KeptQuery

Without = Iterable[type] | type

_MOST_KEPT = 256


def query(entities: Entities, types: tuple[type, ...], without: Without) -> Answer:
    """Return each entity that has all the types and none `without`, with those components."""
    if not types:
        return [(entity, ()) for entity in _all_ids(entities, without)]
    return _kept_answer(KeptQuery, entities, types, without)  # type: ignore[no-any-return]


def ids(entities: Entities, types: tuple[type, ...], without: Without) -> Array:
    """Return the entities of that query alone."""
    if not types:
        return np.array(_all_ids(entities, without), np.int64)
    return _kept_answer(KeptIds, entities, types, without)  # type: ignore[no-any-return]


def _all_ids(entities: Entities, without: Without) -> list[int]:
    excluded, everyone = _checked((), without), set(entities.parts.keys())
    return sorted(everyone.difference(*(entities.journal.members[kind] for kind in excluded)))


def _kept_answer(
    keeper: type[KeptIds], entities: Entities, types: tuple[type, ...], without: Without
) -> Any:
    excluded = _checked(types, without)
    entities.sync()
    # It is out of the table while it catches up, so that an interrupt cannot leave half a change.
    table, key = entities.kept_queries, (keeper, types, excluded)
    kept = table.pop(key, None)
    if kept is None or not kept.catch_up():
        kept = keeper(entities, types, excluded)
        if len(table) >= _MOST_KEPT:
            entities.journal.watches.end(table.pop(next(iter(table))).watch)
    answer = kept.answer()
    table[key] = kept
    return answer


def _checked(types: tuple[type, ...], without: Without) -> tuple[type, ...]:
    """Return the excluded types as a tuple, or raise if anything is not a class."""
    excluded = without if type(without) is tuple else _as_tuple(without)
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
    found: list[int] = store.ground.everything.within((x, y, x, y)).tolist()
    if body := store.occupancy.body_at(x, y):
        found.append(body)
    return sorted(found)
