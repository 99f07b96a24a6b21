"""Carry out changes that have been checked: in the store, and in what shows it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable

import numpy as np

from ...components import Position
from ...components._grid import trusted_position
from .._errors import InvalidValue, StateError
from .._kernels.layout import Array
from .._storage.built_ins import Parts
from .._storage.log import REPLACED
from .._storage.packed_table import Fields
from .._storage.pages import Spread, keys_among
from .._storage.store import Store
from .._storage.tables import Values
from .context import Context
from .live import Adrift, LivePosition, Views
from .parts import NOTHING, Change, leaves_cells
from .queries import Queries

TORN = "a change to this world was interrupted half-way: restore a snapshot to mend it"
FEW = 24  # for fewer entities than this, a loop costs less than numpy's calls


class Changes(ABC):
    """Each change goes to the store, and then to esper's view of it, which cannot read the log.

    Ctrl-C can come between any two lines, so each change calls `tear` if it is cut short. Every
    way in then raises, until `wipe` has made room for a snapshot.
    """

    def __init__(self) -> None:
        self.arrays = Store()
        """The store, for a caller that has seen to `unsynced`."""
        self.views = Views(self)
        self.queries = Queries(self.arrays)
        self.context = Context(self.arrays, self.views)
        self.journal = self.context.journal
        self.unsynced = self.journal.before
        """It is not empty when plain esper calls have made changes that the store lacks."""
        self.torn = False

    # Live views

    def position(self, entity: int) -> Position:
        """Return the cell of an entity that has one. Reading a live view must not sync."""
        return trusted_position(*self.cell(entity))

    def cell(self, entity: int) -> tuple[int, int]:
        """Return it as a plain pair."""
        if self.torn:
            raise StateError(TORN)
        bundles, row = self.arrays.bundles, self.arrays.rows.places.get(entity)
        return bundles.x_of[row], bundles.y_of[row]

    @abstractmethod
    def sync_quietly(self) -> None:
        """Take in pending changes, before a live view is set."""

    def move(self, entity: int, to: Position) -> None:
        """Teleport an entity, as its live view asks."""
        try:
            self.arrays.write(entity, {Position: to})  # esper has the view, and needs no telling
        except InvalidValue:  # the store refused, and changed nothing
            raise
        except BaseException:
            self.tear()
            raise

    def view_for(self, entity: int, cell: Position) -> LivePosition:
        """Return an entity's live view or, if it has none, one at this cell for `attach`."""
        view = self.views.get(entity)
        return LivePosition(Adrift(cell), entity) if view is None else view

    def attach(self, entity: int, view: LivePosition) -> None:
        """Make this the entity's live view, if the entity has a position."""
        if self.arrays.tables.has(entity, Position):
            view.follow(self)
            self.views[entity] = view
            self.journal.follow(entity, {Position: view}, ())

    # One entity

    def write(self, entity: int, added: Parts, removed: Collection[type] = ()) -> None:
        """Give components to an entity, which may be new, and take away some that it has."""
        last = self.position(entity) if Position in removed and entity in self.views else None
        try:
            self.arrays.write(entity, added, removed)
            if entity >= self.context.next_id:
                self.context.next_id = entity + 1
            if last is not None:
                self.views.detach(entity, last)
            self.journal.follow(entity, added, removed)
            if self.queries.holding:
                self.queries.let_go_of((entity,), (*added, *removed))
        except InvalidValue:  # the store refused, and changed nothing
            raise
        except BaseException:
            self.tear()
            raise

    def erase(self, entity: int) -> None:
        """Delete an entity, and leave the links to it."""
        kinds = tuple(self.arrays.tables.kinds_of(entity))
        try:
            if entity in self.views:
                self.views.detach(entity, self.position(entity))
            self.arrays.erase(entity, kinds)
            self.journal.hide(entity, kinds)
            if self.queries.holding:
                self.queries.let_go_of((entity,), kinds)
        except BaseException:
            self.tear()
            raise

    def apply(self, changes: list[Change], meanwhile: Callable[[], None] | None = None) -> None:
        """Make changes that are valid together, though one at a time they may not be.

        `meanwhile` runs while the bodies that change are off the grid. If anything raises, the
        caller must `tear`.
        """
        if moving := [entity for entity, old, new in changes if leaves_cells(old, new)]:
            rows = map(self.arrays.rows.places.get, moving)
            self.arrays.occupancy.lift(np.fromiter(rows, np.uint32, len(moving)))
        if meanwhile:
            meanwhile()
        for entity, old, new in changes:
            if new is not None:
                had = old or NOTHING
                added = {k: v for k, v in new.items() if had.get(k, NOTHING) is not v}
                self.write(entity, added, had.keys() - new.keys())
            elif old is not None:
                self.erase(entity)

    # Many entities

    def write_many(
        self, spread: Spread, added: dict[type, Values], cells: Array | None, *, are_new: bool
    ) -> None:
        """Do as the store's method of this name."""
        try:
            self.arrays.write_many(spread, added, cells, are_new=are_new)
            self.context.next_id = max(self.context.next_id, spread.ids.item(-1) + 1)
            self.show_many(spread.ids, added, added)
        except InvalidValue:  # the store refused, and changed nothing
            raise
        except BaseException:
            self.tear()
            raise

    def overwrite(self, ids: Array, kind: type, places: Array, fields: Fields) -> None:
        """Replace the packed values that entities, in any order, have in these places."""
        try:
            self.arrays.tables.packed[kind].write(places, fields)
            self.arrays.log.note(ids, (kind,), REPLACED, False)
            self.show_many(ids, (), ())
        except BaseException:
            self.tear()
            raise

    def erase_many(self, spread: Spread, kinds: Collection[type], *, for_good: bool) -> None:
        """Do as the store's method of this name."""
        try:
            if Position in kinds:
                self.detach_views(spread.ids)
            self.arrays.erase_many(spread, kinds, for_good=for_good)
            self.show_many(spread.ids, kinds, kinds)
        except BaseException:
            self.tear()
            raise

    def despawn_all(self, ids: Array) -> None:
        """Delete sorted entities, and see to the links to them."""
        try:
            if named := self.arrays.links.named_among(ids):
                gone = self.unlink(named)
                ids = np.union1d(ids, np.fromiter(gone, np.int64, len(gone)))
            if len(ids) < FEW:
                for entity in ids.tolist():
                    self.erase(entity)
            else:
                spread = Spread(ids)
                self.erase_many(spread, self.arrays.tables.kinds_among(spread), for_good=True)
        except BaseException:
            self.tear()
            raise

    def unlink(self, despawned: Iterable[int]) -> set[int]:
        """Remove the links that entities leave behind, and return them with all that go along."""
        gone, bereft = self.arrays.links.fate_of(despawned)
        for kind, owners in bereft.items():
            if len(staying := sorted(owners - gone)) < FEW:
                for owner in staying:
                    self.write(owner, NOTHING, (kind,))
            else:
                self.erase_many(Spread(np.array(staying, np.int64)), (kind,), for_good=False)
        return gone

    def detach_views(self, ids: Array) -> None:
        """Leave the views of entities that will lose their positions on their last cells."""
        for entity in keys_among(self.views, ids):
            self.views.detach(entity, self.position(entity))

    def show_many(self, ids: Array, kinds: Collection[type], regrouped: Collection[type]) -> None:
        """Follow a change in the store to these types, some of which may have come or gone."""
        self.journal.follow_many(ids, regrouped)
        if self.queries.holding:
            self.queries.let_go_of(ids, kinds)

    # Interrupts

    def tear(self) -> None:
        """Have every later call raise, because a change was cut short."""
        self.torn = True
        self.journal.demand_sync()

    def wipe(self) -> None:
        """Become whole again, with no entities. The old live views must be attached or detached."""
        self.journal.wipe()
        self.arrays.clear()
        self.queries.clear()
        self.views.clear()
        self.unsynced.clear()
        self.torn = False
