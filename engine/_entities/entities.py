"""Create, change and delete entities, in esper and in the store together."""

from collections.abc import Callable, Collection, Iterable
from itertools import repeat
from numbers import Integral
from typing import Any

from ...components import Force, Piston, Position
from .._errors import InvalidValue, NotFound, StateError
from .._kernels.layout import Array
from .._storage.built_ins import Parts
from .._storage.store import Store
from .context import Context
from .heads import head_changes
from .journal import NOBODY
from .live import Adrift, LastSeen, LivePosition
from .parts import NOTHING, Change, by_type, leaves_cells, with_plain_position
from .vetting import refusals, undone

_TORN = "a change to this world was interrupted half-way: restore a snapshot to mend it"
_get = dict.get  # the journal's own `get` also finds buried entities


class Entities:
    """This owns a world's entities. Every way in first takes in what plain esper calls did.

    Ctrl-C can come between any two lines, so each change that takes several calls `tear` if it is
    cut short. Every way in then raises, until `wipe` has made room for a snapshot.
    """

    def __init__(self) -> None:
        self.context = Context()
        self.journal = self.context.journal
        self.edited: set[int] | None = None
        """What has changed since the last snapshot, other than by moving. None before the first."""
        self.torn = False
        self.kept_queries: dict[object, Any] = {}
        """The answers that `queries.py` keeps, from the least recently asked for."""
        self.arrays = Store()
        """This is `store`, for a caller that has seen to `unsynced` itself."""
        self.by_id: dict[int, Parts] = self.journal.entities
        """This is `parts`, for such a caller."""
        self.unsynced = self.journal.before
        """It is not empty when `sync` has work to do."""

    @property
    def store(self) -> Store:
        """The store, up to date."""
        if self.unsynced:
            self.sync()
        return self.arrays

    @property
    def parts(self) -> dict[int, Parts]:
        """Every entity's components, up to date. Its `Position` there is a live view."""
        if self.unsynced:
            self.sync()
        return self.by_id

    def of(self, entity: int) -> Parts:
        """Return one entity's components, or raise `NotFound`."""
        if self.unsynced:
            self.sync()
        try:
            if (parts := _get(self.by_id, entity)) is not None:
                return parts
        except TypeError:
            pass
        why = "it was despawned, or never spawned"
        why = why if isinstance(entity, Integral) else "an entity is a whole number"
        raise NotFound(f"unknown entity {entity!r}: {why}")

    # Live views

    def position(self, entity: int) -> Position:
        """Return the cell of an entity that has one. Reading a live view must not sync."""
        if self.torn:
            raise StateError(_TORN)
        return self.arrays.rows.position(entity)

    def move(self, entity: int, to: Position) -> None:
        """Teleport an entity, as its live view asks."""
        old = self.by_id[entity]
        self._commit(entity, old, old | {Position: to}, (Position,))

    def view_for(self, entity: int, cell: Position) -> LivePosition:
        """Return an entity's live view or, if it has none, one at this cell for `attach`."""
        view = _get(self.by_id, entity, NOTHING).get(Position)
        return view if isinstance(view, LivePosition) else LivePosition(Adrift(cell), entity)

    def attach(self, entity: int, view: LivePosition) -> None:
        """Make this the entity's live view, if the entity has a position."""
        if Position in (parts := _get(self.by_id, entity, NOTHING)):
            view.follow(self)
            parts[Position] = view
            self.journal.drop_caches()

    # Changes

    def adopt(self, name: str) -> None:
        """Take over one of esper's contexts, with its entities. A failure leaves it as it was."""
        living, next_id = Context.read(name)
        for entity, parts in living.items():
            self._commit(entity, None, with_plain_position(parts))
        self.context.next_id = next_id
        self.context.adopt(name)

    def spawn(self, components: Iterable[object]) -> int:
        """Create an entity from components that are yet to be checked, and return its id."""
        if self.unsynced:
            self.sync()
        return self.create(by_type(components))

    def create(self, parts: Parts) -> int:
        """Create an entity from components that are filed by type, and return its id."""
        entity = self.context.next_id
        self._commit(entity, None, parts, parts)
        return entity

    def create_bodies(
        self, cells: Array, shared: Parts, columns: dict[type, list[Any]]
    ) -> list[int]:
        """Create a body at each cell, with the `shared` components and one from each column.

        Of the stored built-in types, they may share a `Body` and a `Shape`, and have a `Force`.
        """
        store, context = self.store, self.context
        ids = list(range(context.next_id, context.next_id + len(cells)))
        parts = [{Position: view, **shared} for view in map(LivePosition, repeat(self), ids)]
        for kind, column in columns.items():
            for own, value in zip(parts, column, strict=True):
                own[kind] = value
        try:
            rows = store.add_bodies(ids, cells, shared)
            if Force in shared or Force in columns:
                store.links.add_unnaming(Force, ids, rows, columns.get(Force) or [shared[Force]])
            self.journal.write_new(ids, parts, parts[0])
            context.next_id += len(ids)
            if self.edited is not None:
                self.edited.update(ids)
        except InvalidValue:  # the store refused, and changed nothing
            raise
        except BaseException:
            self.tear()
            raise
        return ids

    def despawn(self, entity: int) -> None:
        """Delete an entity at once."""
        old = self.of(entity)
        self._commit(int(entity), old, None, old)

    def despawn_since(self, first: int) -> None:
        """Take back the entities that were made from this id on, and their ids too."""
        if not self.torn:
            for entity in range(first, self.context.next_id):
                self.despawn(entity)
            self.context.next_id = first

    def add(self, entity: int, components: Iterable[object]) -> None:
        """Add components, replacing any of the same types."""
        old, added = self.of(entity), by_type(components)
        if Piston in old:
            added |= head_changes(old, old | added)
        self._commit(int(entity), old, old | added, added)

    def remove(self, entity: int, kind: type) -> None:
        """Take one component off an entity."""
        old = self.of(entity)
        new = {k: v for k, v in old.items() if k is not kind}
        also = head_changes(old, new) if Piston in old else NOTHING
        self._commit(int(entity), old, new | also, (kind, *also))

    def apply(self, changes: list[Change], meanwhile: Callable[[], None] | None = None) -> None:
        """Make changes that are valid together, though one at a time they may not be.

        `meanwhile` runs while the bodies that change are off the grid. If anything raises, the
        caller must `tear`.
        """
        if moving := [entity for entity, old, new in changes if leaves_cells(old, new)]:
            self.arrays.occupancy.lift(moving)
        if meanwhile:
            meanwhile()
        for change in changes:
            self._commit(*change)

    def _commit(
        self, entity: int, old: Parts | None, new: Parts | None, kinds: Collection[type] = ()
    ) -> None:
        had, has = old or NOTHING, new or NOTHING
        kinds = kinds or [kind for kind in had | has if had.get(kind) is not has.get(kind)]
        view = had.get(Position)
        last = self.position(entity) if view is not None and Position not in has else None
        try:
            self.arrays.change(entity, had, has, kinds)
            if Position in has:
                has[Position] = LivePosition(self, entity) if view is None else view
            elif view is not None and last is not None:
                view.follow(LastSeen(last))
            self.journal.write(entity, new, kinds)
            if old is None and new is not None and entity >= self.context.next_id:
                self.context.next_id = entity + 1
            if self.edited is not None:
                self.edited.add(entity)
                if len(self.edited) > 2 * len(self.by_id) + 1024:
                    self.edited = None  # starting afresh is now cheaper, and memory stays bounded
        except InvalidValue:  # the store refused, and changed nothing
            raise
        except BaseException:
            self.tear()
            raise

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
            raise StateError(self.context.lost or _TORN)
        shown = {entity: _get(self.by_id, entity) for entity in self.unsynced if entity != NOBODY}
        if not shown:
            return
        changes: list[Change] = []
        for entity, parts in shown.items():
            old = self.unsynced[entity]
            new = None if entity in self.journal.dead else parts
            if old and new and Piston in old:
                new = new | head_changes(old, new)
            changes.append((entity, old, None if new is None else with_plain_position(new, old)))
        refused = refusals(self.arrays.occupancy, changes)
        try:
            self._take_in([undone(c) if c[0] in refused else c for c in changes], shown)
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
        for entity, parts in shown.items():  # forget how esper listed it: each kind is written anew
            journal.write(entity, None, journal.kinds_added.union(parts or ()))
        journal.kinds_added.clear()
        self.unsynced.clear()
        self.apply(changes)
        for entity, old, new in changes:
            former = (old or NOTHING).get(Position)
            latest: Any = (shown[entity] or NOTHING).get(Position)
            is_new_view = latest is not former and _awaits_world(latest, entity)
            if former is not None and (is_new_view or Position not in (new or NOTHING)):
                former.follow(Adrift(former.now()))  # esper lets a game set what it has removed
            if new is not None:
                journal.write(entity, new, new)
                if is_new_view:
                    self.attach(entity, latest)
            elif entity in journal.dead:
                journal.bury(entity, shown[entity] or {})
        if journal.still_listed:
            journal.demand_sync()

    # Interrupts

    def tear(self) -> None:
        """Have every later call raise, because a change was cut short."""
        self.torn = True
        self.journal.demand_sync()

    def wipe(self) -> None:
        """Become whole again, with no entities. The old live views must be attached or detached."""
        self.journal.wipe()
        self.arrays.clear()
        self.kept_queries.clear()
        self.edited = None
        self.unsynced.clear()
        self.torn = False


def _awaits_world(position: object, entity: int) -> bool:
    """Tell whether this is the view that the journal made of the entity's first position."""
    if not isinstance(position, LivePosition):
        return False
    source, shown = position.shows()
    return shown == entity and type(source) is Adrift
