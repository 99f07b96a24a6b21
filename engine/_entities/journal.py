"""esper's containers, as a view of the store that notes what plain esper calls change.

An entity gets a dict when esper first asks for it, and a type's set is filled when esper first
queries it. So esper costs nothing for what it never touches.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from ...components import Position
from .._kernels.layout import Array
from .._storage.built_ins import Parts
from .._storage.pages import Spread, keys_among
from .._storage.store import Store
from .live import Adrift, LivePosition, Views
from .parts import NOBODY, as_id

_set_item = dict.__setitem__
_get = dict.get
_is_kept = dict.__contains__


class Journal:
    """The journal shows entities by id and by type, as esper keeps them, and what has changed.

    An entity that awaits a deferred deletion is *buried* once the world has taken that in. It is
    then gone for the world, while esper can still read it by id until the deletion is completed.
    esper's queries list it only until the world's next call.
    """

    def __init__(self, store: Store, views: Views, on_clear: Callable[[], None]) -> None:
        self.before: dict[int, Parts | None] = {}
        """For each entity that plain esper calls have changed: what it had, or None if new.

        If such an entity has no dict in `entities`, esper has deleted it.
        """
        self.buried: dict[int, Parts] = {}
        self.still_listed: list[int] = []
        """The buried entities that esper's queries still list."""
        self.kinds_added: set[type] = set()
        """The types that esper has listed an entity under, which it does before it writes one."""
        self.entities = _Entities(self)
        self.members = _MembersByType(self, on_clear)
        self.dead = _Dead(self)
        self.caches: tuple[dict[Any, Any], dict[Any, Any]] = {}, {}
        self._store, self._view_of = store, views.of

    # What esper asks

    def fetch(self, entity: Any) -> Parts | None:
        """Make the dict of an entity that has none, if it is living."""
        tables, entity = self._store.tables, entity if type(entity) is int else as_id(entity)
        if entity in self.before:
            return None
        if not ((parts := tables.parts(entity, None, self._view_of)) or entity in tables):
            return None
        _set_item(self.entities, entity, parts)
        return parts

    def is_living(self, entity: Any) -> bool:
        """Tell whether an entity that has no dict is in the store, and esper has not deleted it."""
        return as_id(entity) in self._store.tables and entity not in self.before

    def listed(self, kind: type | None) -> set[int]:
        """Return the entities that esper is to list under a type, or with None, all."""
        found = set(self._store.tables.ids([kind] if kind else []).tolist())
        found.difference_update(self.before)
        for entity in (*self.before, *self.still_listed):
            parts = _get(self.entities, entity, self.buried.get(entity))
            if parts is not None and (kind is None or kind in parts):
                found.add(entity)
        return found

    def note(self, entity: int) -> bool:
        """Remember what an entity has, before esper changes it. Tell whether it is living."""
        if entity in self.before:
            return _is_kept(self.entities, entity)
        if (parts := _get(self.entities, entity)) is None and (parts := self.fetch(entity)) is None:
            return False
        self.before[int(entity)] = parts.copy()
        return True

    def begin(self, entity: int) -> None:
        """Note an entity that esper is about to create."""
        self.before.setdefault(entity, None)
        _set_item(self.entities, entity, {})

    # What the world tells

    def demand_sync(self) -> None:
        """Have the world's next call look here, though no entity has changed."""
        self.before[NOBODY] = None

    def follow(self, entity: int, added: Parts, removed: Collection[type]) -> None:
        """Show a change that the store has made to one entity."""
        if (parts := _get(self.entities, entity)) is not None:
            parts.update(added)
            if Position in added:
                parts[Position] = self._view_of(entity)
            for kind in removed:
                parts.pop(kind, None)
        if self.members:
            self._relist(entity, added, removed)

    def follow_many(self, ids: Array, regrouped: Collection[type]) -> None:
        """Show a change to many. They may have gained or lost these types, and are then sorted."""
        for entity in keys_among(dict.keys(self.entities), ids):
            self.entities.pop(entity, None)
        for kind in self.members.keys() & regrouped:
            members = self.members[kind]
            members.difference_update(keys_among(members, ids))
            if NOBODY not in members:
                members.update(ids[self._store.tables.have(Spread(ids), kind)].tolist())
        self.drop_caches()

    def settle(self, entity: int, shown: Parts, parts: Parts) -> None:
        """Have these components for an entity that esper has `shown` with those."""
        _set_item(self.entities, entity, parts)
        if shown.keys() != parts.keys() or not self.kinds_added <= parts.keys():
            self._relist(entity, parts, self.kinds_added.union(shown).difference(parts))

    def hide(self, entity: int, kinds: Collection[type]) -> None:
        """Drop an entity's dict, and take it out of the sets of these types."""
        self.entities.pop(entity, None)
        if self.members:
            self._relist(entity, (), kinds)

    def bury(self, entity: int, parts: Parts) -> None:
        """Keep an entity that the world has deleted where esper can read it."""
        self.buried[entity] = parts
        self.still_listed.append(entity)
        set.add(self.dead, entity)
        self._relist(entity, parts, ())

    def unlist_buried(self) -> None:
        """Take the buried entities out of esper's queries."""
        for entity in self.still_listed:
            if entity in self.buried:
                self.hide(entity, self.buried[entity])
        self.still_listed.clear()

    def complete_deletions(self, spared: Collection[int] = ()) -> None:
        """Remove the buried entities from esper too, as `esper.process` would."""
        for entity in [entity for entity in self.buried if entity not in spared]:
            del self.entities[entity]

    def drop_caches(self) -> None:
        """Have esper work out its queries anew."""
        self.caches[0].clear()
        self.caches[1].clear()

    def wipe(self) -> None:
        """Forget every entity, in whatever state they are."""
        dict.clear(self.members)
        for container in (self.entities, self.buried, self.still_listed, self.dead, *self.caches):
            container.clear()

    def _relist(self, entity: int, under: Collection[type], not_under: Collection[type]) -> None:
        by_type = self.members
        for kind in under:
            if kind in by_type:
                set.add(by_type[kind], entity)
        for kind in not_under:
            if kind in by_type:
                set.discard(by_type[kind], entity)
        self.drop_caches()


class _Entities(dict[int, Parts]):
    """This dict fetches the entities that it lacks, and notes those that esper deletes."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def __missing__(self, entity: int) -> Parts:
        parts = self._journal.fetch(entity)
        return self._journal.buried[entity] if parts is None else parts

    def __contains__(self, entity: object) -> bool:
        return _is_kept(self, entity) or self._journal.is_living(entity)

    def __iter__(self) -> Iterator[int]:
        """A loop over `esper.get_entities()` may set a position, which takes in changes."""
        return iter(sorted(self._journal.listed(None)))

    def get(self, entity: int, default: Any = None) -> Any:
        try:
            return self[entity]
        except KeyError:
            return default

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
    """This set of one type's entities notes those that esper adds or removes.

    Until it has been filled, it holds NOBODY.
    """

    def __init__(self, journal: Journal, kind: type) -> None:
        super().__init__([NOBODY])
        self._journal = journal
        self._kind = kind

    def add(self, entity: int) -> None:
        journal = self._journal
        if journal.note(entity):  # esper would list an unknown id, and then raise
            journal.kinds_added.add(self._kind)
            set.add(self, entity)
            if self._kind is Position and Position not in journal.entities[entity]:
                journal.entities[entity] = journal.entities[entity]  # as `_NewParts` from now on

    def discard(self, entity: Any) -> None:
        if entity != NOBODY:
            self._journal.note(entity)
            set.discard(self, entity)


class _MembersByType(dict[type, set[int]]):
    """This dict gives esper a `_Members` wherever it would make a plain set, or expects one."""

    def __init__(self, journal: Journal, on_clear: Callable[[], None]) -> None:
        self._journal = journal
        self._on_clear = on_clear

    def __setitem__(self, kind: type, _empty: set[int]) -> None:
        self.__missing__(kind)

    def __missing__(self, kind: type) -> set[int]:
        return self.setdefault(kind, _Members(self._journal, kind))

    def get(self, kind: type, default: Any = None) -> Any:
        """esper takes a set in this way whenever it is going to read it."""
        if NOBODY in (members := self[kind]):
            members.update(self._journal.listed(kind))
            set.discard(members, NOBODY)
        return members

    def __delitem__(self, kind: type) -> None:
        """An empty set stays, since it would cost the whole world to fill it again."""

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
        if self._journal.note(entity):
            super().add(entity)

    def __iter__(self) -> Iterator[int]:
        return iter(list(super().__iter__()))  # each leaves the set as esper deletes it
