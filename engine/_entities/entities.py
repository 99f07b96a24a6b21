"""Create, change and delete single entities, and take in what plain esper calls have done."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from ...components import Link, Piston, Position
from ...components import _checks as check
from .._errors import InvalidType, NotFound, StateError
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .._storage.links import can_name
from .._storage.store import Store
from .._storage.tables import Tables
from .changes import TORN, Changes
from .context import Context
from .heads import head_changes
from .live import Adrift, LivePosition
from .parts import NOBODY, NOTHING, Change, as_id, by_type, check_class, with_plain_position
from .vetting import Vetting, going_along, misfiled, missing_target

_get = dict.get  # the journal's own `get` also fetches entities, and finds buried ones


class Entities(Changes):
    """This owns a world's entities. Every way in first takes in what plain esper calls did."""

    @property
    def store(self) -> Store:
        """The store, up to date."""
        if self.unsynced:
            self.sync()
        return self.arrays

    @property
    def tables(self) -> Tables:
        """The store's tables, up to date."""
        if self.unsynced:
            self.sync()
        return self.arrays.tables

    def checked(self, entity: Any) -> int:
        """Return an entity's id as an int, or raise `NotFound`."""
        if self.unsynced:
            self.sync()
        if (whole := entity if type(entity) is int else as_id(entity)) in self.arrays.tables:
            return whole
        why = "it was despawned, or never spawned"
        why = why if isinstance(entity, Integral) else "an entity is a whole number"
        raise NotFound(f"unknown entity {entity!r}: {why}")

    def of(self, entity: int) -> Parts:
        """Return one entity's components in a new dict, or raise `NotFound`."""
        return self.arrays.tables.parts(self.checked(entity))

    def get(self, entity: Any, kind: type, default: Any = ...) -> Any:
        """Return an entity's component, or else the default, or raise if none is given."""
        if default is not ... and (entity is None or isinstance(entity, int | Integral)):
            check_class(kind)
            found = self.tables.get(int(entity or NOBODY), kind)
            return default if found is None else found
        entity, tables = self.checked(entity), self.arrays.tables
        if tables.has(entity, kind):
            return tables.get(entity, kind)
        check_class(kind)
        raise NotFound(f"entity {entity} has no {kind.__name__}")

    def linked(self, kind: type, target: int) -> list[int]:
        """Return the sorted entities whose component of this type names the target."""
        if not (isinstance(kind, type) and can_name(kind)):
            raise InvalidType(
                f"linked takes a class derived from Link and then an entity, not {kind!r}"
            )
        target = target if type(target) is int else check.entity_id("target", target)
        return sorted(self.store.links.owners.get(target, {}).get(kind, ()))

    # Changes

    def adopt(self, name: str) -> None:
        """Take over one of esper's contexts, with its entities. A failure leaves it as it was."""
        living, dead, next_id = Context.read(name)
        for entity, parts in living.items():
            parts = with_plain_position(parts)
            if error := next(filter(None, map(misfiled, parts, parts.values())), None):
                raise error
            self.write(entity, parts)
        for entity in self.unlink(dead) - dead:
            self.erase(entity)
        self.check_all_links()
        self.context.next_id = next_id
        self.context.adopt(name)

    def spawn(self, components: Iterable[object]) -> int:
        """Create an entity from components that are yet to be checked, and return its id."""
        if self.unsynced:
            self.sync()
        parts = by_type(components)
        self.check_links(parts.values())
        entity = self.context.next_id
        self.write(entity, parts)
        return entity

    def despawn(self, entity: int) -> None:
        """Delete an entity at once."""
        entity = self.checked(entity)
        if entity in self.arrays.links.owners:
            self.despawn_all(np.array([entity], np.int64))
        else:
            self.erase(entity)

    def despawn_since(self, first: int) -> None:
        """Take back the entities that were made from this id on, and their ids too."""
        if not self.torn:
            self.despawn_all(np.arange(first, self.context.next_id, dtype=np.int64))
            self.context.next_id = first

    def add(self, entity: int, components: Iterable[object]) -> None:
        """Add components, replacing any of the same types."""
        entity, added = self.checked(entity), by_type(components)
        self.check_links(added.values())
        if self.arrays.tables.has(entity, Piston):
            old = self.of(entity)
            added |= head_changes(old, old | added)
        self.write(entity, added)

    def remove(self, entity: int, kind: type) -> None:
        """Take off a component that an entity has."""
        entity, also = self.checked(entity), NOTHING
        if self.arrays.tables.has(entity, Piston):
            old = self.of(entity)
            also = head_changes(old, {k: v for k, v in old.items() if k is not kind})
        self.write(entity, also, (kind,))

    def check_links(self, components: Iterable[object]) -> None:
        """Raise if any of these components is a link to an entity that does not exist."""
        for link in components:
            if isinstance(link, Link) and link.target not in self.arrays.tables:
                raise missing_target(link)

    def check_all_links(self) -> None:
        """Do `check_links` for entities that were written in any order."""
        tables = self.arrays.tables
        for target, by_kind in self.arrays.links.owners.items():
            for kind in () if target in tables else by_kind.keys() - BUILT_IN_TYPES:
                raise missing_target(tables.get(min(by_kind[kind]), kind))

    # Plain esper calls

    def sync(self) -> None:
        """Take in what plain esper calls did. Undo those that are invalid, and raise the first."""
        if self.unsynced:
            self.sync_quietly()
            self.journal.unlist_buried()
            self.unsynced.pop(NOBODY, None)

    def sync_quietly(self) -> None:
        """Do as `sync`, but leave esper's queries as plain esper would have them."""
        if self.context.lost or self.torn:
            raise StateError(self.context.lost or TORN)
        journal = self.journal
        for entity in going_along(self.arrays.links, journal):
            journal.dead.add(entity)  # a loop of esper's may yet come to it
        shown = {e: _get(journal.entities, e) for e in self.unsynced if e != NOBODY}
        if not shown:
            return
        changes: list[Change] = []
        for entity, parts in shown.items():
            old = self.unsynced[entity]
            new = None if entity in journal.dead else parts
            if old and new and Piston in old:
                new = new | head_changes(old, new)
            changes.append((entity, old, None if new is None else with_plain_position(new, old)))
        vetting = Vetting(self.arrays, shown)
        refused = vetting.refusals(changes)
        try:
            self._take_in([vetting.undone(c) if c[0] in refused else c for c in changes], shown)
        except BaseException:
            self.tear()
            raise
        if refused:
            entity, error = next(iter(refused.items()))
            error.add_note(
                f"esper's change to the built-in components of entity {entity} was undone"
            )
            raise error

    def _take_in(self, changes: list[Change], shown: dict[int, Parts | None]) -> None:
        """`shown` has each entity as esper shows it, which is None if esper has deleted it."""
        journal = self.journal
        for entity, _, new in changes:
            if new is None:
                journal.hide(entity, journal.kinds_added.union(shown[entity] or ()))
            else:
                journal.settle(entity, shown[entity] or NOTHING, new)
        journal.kinds_added.clear()
        self.unsynced.clear()
        self.apply(changes)
        for entity, old, new in changes:
            former = (old or NOTHING).get(Position)
            latest: Any = (shown[entity] or NOTHING).get(Position)
            is_new_view = latest is not former and _awaits_world(latest, entity)
            if former is not None and (is_new_view or Position not in (new or NOTHING)):
                former.follow(Adrift(former.now()))  # esper lets a game set what it has removed
            if is_new_view:
                self.attach(entity, latest)
            if new is None and entity in journal.dead:
                journal.bury(entity, shown[entity] or {})
        if self.arrays.links.owners:
            deleted = {entity for entity, _, new in changes if new is None}
            for entity in sorted(self.unlink(deleted) - deleted):  # an undone change may leave some
                self.erase(entity)
        if journal.still_listed:
            journal.demand_sync()


def _awaits_world(position: object, entity: int) -> bool:
    """Tell whether this is the view that the journal made of the entity's first position."""
    if not isinstance(position, LivePosition):
        return False
    source, shown = position.shows()
    return shown == entity and type(source) is Adrift
