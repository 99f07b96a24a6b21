"""Create, change and delete entities, in esper and in the store together."""

from collections.abc import Callable, Collection, Iterable
from itertools import repeat
from numbers import Integral
from typing import Any

from ...components import Force, Position
from .._errors import NotFound, StateError
from .._kernels.layout import Array
from .._storage.built_ins import Parts
from .._storage.store import Store
from .context import Context
from .live import LastSeen, LivePosition, moved
from .parts import NOTHING, Change, by_type, leaves_cells, with_plain_position
from .vetting import refusals, undone


class Entities:
    """`Entities` owns a world's entities.

    Every way in first takes in what plain esper calls have changed.
    """

    def __init__(self) -> None:
        self.context = Context()
        self.edited: set[int] | None = None
        """What has changed since the last snapshot, other than by moving. None before the first."""
        self._store = Store()
        self._parts = self.context.entities

    @property
    def store(self) -> Store:
        """The store, up to date."""
        if self.context.before:
            self.sync()
        return self._store

    @property
    def parts(self) -> dict[int, Parts]:
        """Every entity's components, up to date. Its `Position` there is a live view."""
        if self.context.before:
            self.sync()
        return self._parts

    def of(self, entity: int) -> Parts:
        """Return one entity's components, or raise `NotFound`."""
        if self.context.before:
            self.sync()
        try:
            return self._parts[entity]
        except (KeyError, TypeError):
            why = "it was despawned, or never spawned"
            why = why if isinstance(entity, Integral) else "an entity is a whole number"
            raise NotFound(f"unknown entity {entity!r}: {why}") from None

    def position(self, entity: int) -> Position:
        """Return the cell of an entity that has one. Reading a live view must not sync."""
        return self._store.rows.position(entity)

    def move(self, entity: int, axis: str, value: int) -> None:
        """Set one coordinate of an entity, as its live view asks."""
        if Position not in self.parts.get(entity, NOTHING):
            raise NotFound(f"entity {entity} no longer has this position")
        self.add(entity, (moved(self.position(entity), axis, value),))

    def adopt(self, name: str) -> None:
        """Take over one of esper's contexts, with its entities. A failure leaves it as it was."""
        living, self.context.next_id = Context.read(name)
        for entity, parts in living.items():
            self._commit(entity, None, with_plain_position(parts))
        self.context.adopt(name)

    def spawn(self, components: Iterable[object]) -> int:
        """Create an entity from components that are yet to be checked, and return its id."""
        if self.context.before:
            self.sync()
        return self.create(by_type(components))

    def create(self, parts: Parts) -> int:
        """Create an entity from components that are filed by type, and return its id."""
        entity = self.context.next_id
        self._commit(entity, None, parts, parts)
        self.context.next_id += 1
        return entity

    def create_bodies(
        self, cells: Array, shared: Parts, columns: dict[type, list[Any]]
    ) -> list[int]:
        """Create a body at each cell, with the `shared` components and one from each column.

        Of the stored built-in types, they may share a `Body` and a `Shape`, and have a `Force`.
        """
        store, context = self.store, self.context
        ids = list(range(context.next_id, context.next_id + len(cells)))
        rows = store.add_bodies(ids, cells, shared)
        if Force in shared or Force in columns:
            store.links.add_unnaming(Force, ids, rows, columns.get(Force) or [shared[Force]])
        parts = [{Position: view, **shared} for view in map(LivePosition, repeat(self), ids)]
        for kind, column in columns.items():
            for own, value in zip(parts, column, strict=True):
                own[kind] = value
        context.write_new(ids, parts, parts[0])
        context.next_id += len(ids)
        if self.edited is not None:
            self.edited.update(ids)
        return ids

    def despawn(self, entity: int) -> None:
        """Delete an entity at once."""
        old = self.of(entity)
        self._commit(int(entity), old, None, old)

    def despawn_since(self, first: int) -> None:
        """Take back the entities that were made from this id on, and their ids too."""
        for entity in range(first, self.context.next_id):
            self.despawn(entity)
        self.context.next_id = first

    def add(self, entity: int, components: Iterable[object]) -> None:
        """Add components, replacing any of the same types."""
        old, added = self.of(entity), by_type(components)
        self._commit(int(entity), old, old | added, added)

    def remove(self, entity: int, kind: type) -> None:
        """Take one component off an entity."""
        old = self.of(entity)
        self._commit(int(entity), old, {k: v for k, v in old.items() if k is not kind}, (kind,))

    def apply(self, changes: list[Change], meanwhile: Callable[[], None] | None = None) -> None:
        """Make changes that are valid together, though one at a time they may not be.

        `meanwhile` runs while the bodies that change are off the grid.
        """
        if moving := [entity for entity, old, new in changes if leaves_cells(old, new)]:
            self._store.occupancy.lift(moving)
        if meanwhile:
            meanwhile()
        for change in changes:
            self._commit(*change)

    def sync(self) -> None:
        """Take in what plain esper calls did. Undo those that are invalid, and raise the first."""
        context = self.context
        if not context.before:
            return
        if context.superseded:
            raise StateError(f"a newer world has adopted the esper context {context.name!r}")
        changes: list[Change] = []
        for entity, old in context.before.items():
            new = None if entity in context.dead else self._parts.get(entity)
            changes.append((entity, old, new and with_plain_position(new, old)))
        refused = refusals(self._store.occupancy, changes)
        for entity, _, _ in changes:  # forget how esper listed it: each kind is written anew
            context.write(entity, None, self._parts.get(entity, ()))
        context.before.clear()
        context.dead.clear()
        self.apply([undone(change) if change[0] in refused else change for change in changes])
        for entity, _, _ in changes:
            if entity in self._parts:
                context.write(entity, self._parts[entity], self._parts[entity])
        if refused:
            entity, error = next(iter(refused.items()))
            error.add_note(
                f"esper's change to the built-in components of entity {entity} was undone"
            )
            raise error

    def _commit(
        self, entity: int, old: Parts | None, new: Parts | None, kinds: Collection[type] = ()
    ) -> None:
        had, has = old or NOTHING, new or NOTHING
        kinds = kinds or [kind for kind in had | has if had.get(kind) is not has.get(kind)]
        view = had.get(Position)
        last = self.position(entity) if view is not None and Position not in has else None
        self._store.change(entity, had, has, kinds)
        if Position in has:
            has[Position] = LivePosition(self, entity) if view is None else view
        elif view is not None and last is not None:
            view.follow(LastSeen(last))
        self.context.write(entity, new, kinds)
        if self.edited is not None:
            self.edited.add(entity)
            if len(self.edited) > 2 * len(self._parts) + 1024:
                self.edited = None  # starting afresh is now cheaper, and memory stays bounded
