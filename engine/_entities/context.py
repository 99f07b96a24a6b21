"""A world's esper context. This is the only module that touches esper's private state.

The context's containers are subclasses of esper's own that note what plain esper calls are about
to change. So a world learns of such changes at the cost of the changes, and its own calls need
not switch esper's globals. tests/engine/test_context.py holds each assumption made here.
"""

import itertools
import os
import threading
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import esper

from .._storage.built_ins import Parts

_private: Any = esper
_names = itertools.count(1)
_lock = threading.RLock()  # esper's active context is global, so threads take turns


def _renew_lock() -> None:
    global _lock
    if not _lock.acquire(blocking=False):  # its holder did not come along through the fork
        _lock = threading.RLock()
    else:
        _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Context:
    """`Context` holds entities by id and by type, as esper keeps them."""

    def __init__(self) -> None:
        self.name = f"jostle-{next(_names)}"
        self.next_id = 1
        self.before: dict[int, Parts | None] = {}
        """For each entity that plain esper calls have touched: what it had, or None if new."""
        self.superseded = False
        self.entities = _Entities(self)
        self.members = _MembersByType(self)
        self.dead = _Dead(self)
        self._caches: tuple[dict[Any, Any], ...] = {}, {}
        self._rest: tuple[Any, ...] = [], {}, True, {}, {}  # processors, events and the like
        self._adopted = False
        self._entered: list[str] = []

    def __next__(self) -> int:
        """esper takes its ids from here."""
        entity, self.next_id = self.next_id, self.next_id + 1
        self.note(entity)
        self.entities[entity] = {}
        return entity

    def note(self, entity: int) -> None:
        """Remember what an entity has, before a plain esper call changes it."""
        if entity not in self.before:
            parts = self.entities.get(entity)
            self.before[entity] = None if parts is None else dict(parts)

    def write(self, entity: int, parts: Parts | None, kinds: Iterable[type]) -> None:
        """Set an entity's components, or delete it. Only these kinds may have come or gone."""
        for kind in kinds:
            if parts and kind in parts:
                set.add(self.members_of(kind), entity)
            else:
                set.discard(self.members_of(kind), entity)
        if parts is None:
            self.entities.pop(entity, None)
        else:
            self.entities[entity] = parts
        self.drop_caches()

    def write_new(self, ids: list[int], parts: Iterable[Parts], kinds: Collection[type]) -> None:
        """Enter new entities that all have components of these kinds."""
        for kind in kinds:
            self.members_of(kind).update(ids)
        self.entities.update(zip(ids, parts, strict=True))
        self.drop_caches()

    def members_of(self, kind: type) -> set[int]:
        """Return the set of the entities that have a component of this type."""
        if kind not in self.members:
            self.members[kind] = set()
        return self.members[kind]

    def drop_caches(self) -> None:
        """Have esper work out its queries anew."""
        for cache in self._caches:
            cache.clear()

    def enter(self) -> None:
        """Make this esper's active context.

        A context of a world's own is listed with esper only while it is entered. Otherwise
        esper would keep every world alive for good.
        """
        _lock.acquire()
        self._entered.append(esper.current_world)
        if self.name not in _private._context_map:
            _private._context_map[self.name] = self._state()
        esper.switch_world(self.name)

    def leave(self) -> None:
        """Return to the context that was active before `enter`."""
        esper.switch_world(self._entered.pop())
        if not (self._entered or self._adopted or esper.current_world == self.name):
            del _private._context_map[self.name]
        _lock.release()

    def _state(self) -> tuple[Any, ...]:
        return self, self.members, self.entities, self.dead, *self._caches, *self._rest

    @staticmethod
    def read(name: str) -> tuple[dict[int, Parts], int]:
        """Return the living entities of one of esper's contexts, and its next id."""
        with _lock:
            active = esper.current_world
            esper.switch_world(name)
            try:
                living = {
                    entity: dict(parts)
                    for entity, parts in _private._entities.items()
                    if entity not in _private._dead_entities
                }
                ids = _private._entity_count
                if isinstance(ids, Context):
                    return living, ids.next_id
                next_id = next(ids)
                _private._entity_count = itertools.count(next_id)
                return living, next_id
            finally:
                esper.switch_world(active)

    def adopt(self, name: str) -> None:
        """Stand in for one of esper's contexts, keeping its processors and event handlers."""
        with _lock:
            active = esper.current_world
            esper.switch_world(self.name)  # esper writes the active context back as it leaves
            former = _private._context_map[name]
            if isinstance(former[0], Context):
                former[0].superseded = True
                former[0].before[0] = None  # so that its world's next call looks
            self._rest = *former[6:8], True, *former[9:]
            _private._context_map[name] = self._state()
            esper.switch_world(active)
            esper.delete_world(self.name)
            self.name, self._adopted = name, True


class _Entities(dict[int, Parts]):
    """This dict of entities notes those that esper deletes."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __delitem__(self, entity: int) -> None:
        self._context.note(entity)
        super().__delitem__(entity)


class _Members(set[int]):
    """This set of one type's entities notes those that esper adds or removes."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def add(self, entity: int) -> None:
        if entity in self._context.entities:  # esper would list an unknown id, and then raise
            self._context.note(entity)
            super().add(entity)

    def discard(self, entity: Any) -> None:
        if entity in self:
            self._context.note(entity)
            super().discard(entity)


class _MembersByType(dict[type, set[int]]):
    """This dict gives esper a `_Members` wherever it would make a plain set."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __setitem__(self, kind: type, _empty: set[int]) -> None:
        super().__setitem__(kind, _Members(self._context))

    def clear(self) -> None:
        """Only `clear_database` calls this, just after it has replaced the id counter."""
        for entity in self._context.entities:
            self._context.note(entity)
        super().clear()
        self._context.next_id = 1
        _private._entity_count = self._context


class _Dead(set[int]):
    """This set of the entities that await deletion takes only ids that exist.

    One unknown id here would make every later `esper.process()` raise.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def add(self, entity: int) -> None:
        if entity in self._context.entities:
            self._context.note(entity)
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return iter([entity for entity in super().__iter__() if entity in self._context.entities])
