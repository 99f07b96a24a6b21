"""Find entities by their components or by their cells."""

from collections.abc import Iterable

from .._errors import InvalidType
from .entities import Entities
from .kept_query import Found, KeptQuery

_MOST_KEPT = 256


def query(entities: Entities, types: tuple[type, ...], without: Iterable[type] | type) -> Found:
    """Return each entity that has all the types and none `without`, with those components."""
    excluded = without if type(without) is tuple else _as_tuple(without)
    for kind in types + excluded:
        if not isinstance(kind, type):
            raise InvalidType(f"a query takes component classes, not {kind!r}")
    parts = entities.parts
    if not types:
        return [(e, ()) for e, own in sorted(parts.items()) if own.keys().isdisjoint(excluded)]
    # It is out of the table while it catches up, so that an interrupt cannot leave half a change.
    table, key = entities.kept_queries, (types, excluded)
    kept = table.pop(key, None)
    if kept is None or not kept.catch_up():
        kept = KeptQuery(entities, types, excluded)
        if len(table) >= _MOST_KEPT:
            entities.journal.watches.end(table.pop(next(iter(table))).watch)
    found: Found = kept.found.copy()
    table[key] = kept
    return found


def _as_tuple(without: Iterable[type] | type) -> tuple[type, ...]:
    is_one = isinstance(without, type) or not isinstance(without, Iterable)
    return (without,) if is_one else tuple(without)  # type: ignore[arg-type, return-value]


def at(entities: Entities, x: int, y: int) -> list[int]:
    """Return every entity that covers a cell, in id order."""
    store = entities.store
    found: list[int] = store.ground.everything.within((x, y, x, y)).tolist()
    if body := store.occupancy.body_at(x, y):
        found.append(body)
    return sorted(found)
