"""Subclasses of esper's containers, which note what plain esper calls are about to change.

So a world learns of such changes at the cost of the changes.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from ...components import Position
from .._storage.built_ins import Parts
from .live import Adrift, LivePosition
from .watches import Watches

NOBODY = 0

_set_item = dict.__setitem__
_get = dict.get


class Journal:
    """The journal holds entities by id and by type, as esper keeps them, and what has changed.

    An entity that awaits a deferred deletion is *buried* once the world has taken that in. It is
    then gone for the world, while esper can still read it by id until the deletion is completed.
    esper's queries list it only until the world's next call.
    """

    def __init__(self, on_clear: Callable[[], None]) -> None:
        self.before: dict[int, Parts | None] = {}
        """For each entity that plain esper calls have touched: what it had, or None if new."""
        self.buried: dict[int, Parts] = {}
        self.still_listed: list[int] = []
        """The buried entities that esper's queries still list."""
        self.kinds_added: set[type] = set()
        """The types that esper has listed an entity under, which it does before it writes one."""
        self.entities = _Entities(self)
        self.members = _MembersByType(self, on_clear)
        self.dead = _Dead(self)
        self.caches: tuple[dict[Any, Any], dict[Any, Any]] = {}, {}
        self.watches = Watches()

    def note(self, entity: int) -> None:
        """Remember what an entity has, before a plain esper call changes it."""
        if entity not in self.before and entity not in self.buried:
            parts = _get(self.entities, entity)
            self.before[entity] = None if parts is None else dict(parts)

    def demand_sync(self) -> None:
        """Have the world's next call look here, though no entity has changed."""
        self.before[NOBODY] = None

    def write(self, entity: int, parts: Parts | None, kinds: Collection[type]) -> None:
        """Set an entity's components, or delete it. Only these kinds may have changed."""
        for kind in kinds:
            if parts and kind in parts:
                set.add(self.members_of(kind), entity)
            else:
                set.discard(self.members_of(kind), entity)
        if parts is None:
            self.entities.pop(entity, None)
        else:
            _set_item(self.entities, entity, parts)
        if self.watches.by_kind:
            self.watches.touch((entity,), kinds)
        self.drop_caches()

    def write_new(self, ids: list[int], parts: Iterable[Parts], kinds: Collection[type]) -> None:
        """Enter new entities that all have components of these kinds."""
        for kind in kinds:
            self.members_of(kind).update(ids)
        self.entities.update(zip(ids, parts, strict=True))
        self.watches.touch(ids, kinds)
        self.drop_caches()

    def replace_values(self, values: dict[int, Parts]) -> None:
        """Give entities other objects for components that they have, and that no array holds."""
        for entity, parts in values.items():
            self.entities[entity].update(parts)
        if self.watches.by_kind:
            for entity, parts in values.items():
                self.watches.touch((entity,), parts)
        self.drop_caches()

    def members_of(self, kind: type) -> set[int]:
        """Return the set of the entities that have a component of this type."""
        if kind not in self.members:
            self.members[kind] = set()
        return self.members[kind]

    def bury(self, entity: int, parts: Parts) -> None:
        """Keep an entity that the world has deleted where esper can read it."""
        self.buried[entity] = parts
        self.still_listed.append(entity)
        for kind in parts:
            set.add(self.members_of(kind), entity)

    def unlist_buried(self) -> None:
        """Take the buried entities out of esper's queries."""
        for entity in self.still_listed:
            if entity in self.buried:
                self.write(entity, None, self.buried[entity])
        self.still_listed.clear()

    def complete_deletions(self, spared: Collection[int] = ()) -> None:
        """Remove the buried entities from esper too, as `esper.process` would."""
        for entity in [entity for entity in self.buried if entity not in spared]:
            del self.entities[entity]

    def drop_caches(self) -> None:
        """Have esper work out its queries anew."""
        for cache in self.caches:
            cache.clear()

    def wipe(self) -> None:
        """Forget every entity, in whatever state they are."""
        dict.clear(self.members)
        self.watches.end_all()
        for container in (self.entities, self.buried, self.still_listed, self.dead, *self.caches):
            container.clear()


class _Entities(dict[int, Parts]):
    """This dict notes the entities that esper deletes. Its look-ups also find buried ones."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __missing__(self, entity: int) -> Parts:
        return self._journal.buried[entity]

    def __iter__(self) -> Iterator[int]:
        """A loop over `esper.get_entities()` may set a position, which takes in changes."""
        journal = self._journal
        return iter(sorted([*self.keys(), *(journal.buried.keys() & journal.still_listed)]))

    def get(self, entity: int, default: Any = None) -> Any:
        return _get(self, entity) or self._journal.buried.get(entity) or _get(self, entity, default)

    def __setitem__(self, entity: int, parts: Parts) -> None:
        _set_item(self, entity, _NewParts(entity, parts))

    def __delitem__(self, entity: int) -> None:
        self._journal.note(entity)
        self._journal.dead.discard(entity)
        if self._journal.buried.pop(entity, None) is None:
            super().__delitem__(entity)


class _NewParts(dict[type, Any]):
    """These components turn an entity's first position into a view, so that it can be set."""

    __slots__ = ("_entity",)

    def __init__(self, entity: int, parts: Parts) -> None:
        super().__init__(parts)
        self._entity = entity
        if Position in parts:
            self[Position] = parts[Position]

    def __setitem__(self, kind: type, value: Any) -> None:
        is_plain = kind is Position and type(value) is Position
        _set_item(self, kind, LivePosition(Adrift(value), self._entity) if is_plain else value)


class _Members(set[int]):
    """This set of one type's entities notes those that esper adds or removes."""

    def __init__(self, journal: Journal, kind: type) -> None:
        self._journal = journal
        self._kind = kind

    def add(self, entity: int) -> None:
        journal = self._journal
        if entity in journal.entities:  # esper would list an unknown id, and then raise
            journal.note(entity)
            journal.kinds_added.add(self._kind)
            super().add(entity)
            if self._kind is Position and Position not in journal.entities[entity]:
                journal.entities[entity] = journal.entities[entity]  # as `_NewParts` from now on

    def discard(self, entity: Any) -> None:
        if entity in self:
            self._journal.note(entity)
            super().discard(entity)


class _MembersByType(dict[type, set[int]]):
    """This dict gives esper a `_Members` wherever it would make a plain set."""

    def __init__(self, journal: Journal, on_clear: Callable[[], None]) -> None:
        self._journal = journal
        self._on_clear = on_clear

    def __setitem__(self, kind: type, _empty: set[int]) -> None:
        super().__setitem__(kind, _Members(self._journal, kind))

    def __missing__(self, kind: type) -> set[int]:
        """esper may complete the deletion of a buried entity whose type has no other member."""
        return set()

    def __delitem__(self, kind: type) -> None:
        self.pop(kind, None)

    def clear(self) -> None:
        """Only `clear_database` calls this, just after it has replaced the id counter."""
        for entity in self._journal.entities:
            self._journal.note(entity)
        self._journal.buried.clear()
        super().clear()
        self._on_clear()


class _Dead(set[int]):
    """This set of the entities that await deletion takes only ids that exist.

    One unknown id here would make every later `esper.process()` raise.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def add(self, entity: int) -> None:
        if entity in self._journal.entities:
            self._journal.note(entity)
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return iter(list(super().__iter__()))  # each leaves the set as esper deletes it
