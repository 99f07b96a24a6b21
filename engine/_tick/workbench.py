"""All that the built-in systems use of a world beyond its public calls."""

import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ...components import Direction
from .._entities.merge_queue import NO_QUEUE
from .._entities.state import State
from .._kernels.layout import BODY, HAS_LINES, HAS_POSITION, PUSH, Array, Directory, RayScene, Tiles
from .._kernels.packing import move_of
from .._space.contacts import find_contacts
from .._space.crossings import Crossings, find_crossings
from .._storage.built_ins import WAY_OF
from .._storage.occupancy import Occupancy
from .._storage.records import RecordList
from .report import Report
from .schedule import Schedule, pushes_of, schedule_of
from .tick import Ticker

_Memory = TypeVar("_Memory")
_NO_ROWS = np.zeros(0, np.uint32)
_NO_SINGLES = np.zeros(0, PUSH)
_pack_push = struct.Struct("=qIi").pack  # the fields of PUSH; numpy is slow to read tuples
_NO_BATCH = np.zeros((0, 3), np.int64)


class Workbench:
    """The workbench gives the built-in systems their kernels' arrays, and takes their results.

    A system calls `begin` first, which brings all the rest up to date.
    """

    __slots__ = (
        "_state", "_store", "_ticker", "_unsynced", "bars", "bundles", "ledger",
    )  # fmt: skip

    def __init__(self, state: State, ticker: Ticker) -> None:
        self._state = state
        self._ticker = ticker
        self._store = state.store
        self._unsynced = state.entities.journal.before
        self.bundles = self._store.bundles
        """The bodies' arrays. Read them anew after each pass, which may replace the grid."""
        self.ledger = ticker.ledger
        """The ledger of the report that `begin` returned."""
        self.bars = self._store.bars
        """Return the lines and barriers that can stop a step, and which kinds are present."""

    def begin(self, first: bool = False, moves: bool = False) -> Report:
        """Return the report to fill. If a test calls a system outside any step, this begins one.

        Bodies can then be claimed only after the `first` system, or for one that `moves` them.
        """
        ticker = self._ticker
        if self._unsynced:  # a game's system may call one of ours after plain esper calls
            self._state.entities.sync()
        if not ticker.running:
            ticker.continue_between_ticks(anew=first, with_claims=first or moves)
        self.ledger = ticker.ledger
        self.bundles = self._store.bundles
        return ticker.report

    def tear(self) -> None:
        """Have the world raise from now on, because a system's work was cut short."""
        self._state.entities.tear()

    # For the scheduler

    @property
    def forces(self) -> RecordList:
        return self._store.forces

    def pending_pushes(self) -> tuple[Array, Array]:
        """Return the single pushes on bodies, as records, and the batches as one."""
        singles = bytearray()
        batches: list[Array] = []
        row_of, traits_of = self._store.rows.places.get, self._store.bundles.traits_of
        for pending in self._state.pushes:
            if isinstance(pending, tuple):
                entity, direction, strength = pending
                if strength and traits_of[row := row_of(entity)] & BODY:
                    singles += _pack_push(move_of(entity, WAY_OF[direction]), row, strength)
            else:
                batches.append(pending)
        batch = (
            batches[0] if len(batches) == 1 else np.concatenate(batches) if batches else _NO_BATCH
        )
        return np.frombuffer(singles, PUSH) if singles else _NO_SINGLES, batch

    def row_directory(self) -> Directory:
        """Return where kernels find an entity's row."""
        return self._store.rows.places.directory()

    def fields(self) -> tuple[Tiles, int, int]:
        """Return the tiles of the fields, where they stop, and how many there are."""
        fields = self._store.fields
        return fields.tiles, fields.used, fields.count

    def schedule(
        self, collect: Callable[["Workbench"], Array], order: tuple[Direction, ...]
    ) -> None:
        """Put the tick's forces in the report, in place of the pending pushes."""
        pushes = collect(self)
        made_for = self.ledger.serial, self._store.rows.handovers
        self._ticker.report.schedule = schedule_of(pushes, order, made_for)
        self._state.pushes = []

    # For the mover

    def pushes_of(self, schedule: Schedule) -> Array:
        """Return a schedule's pushes, with the rows that their bodies have now."""
        rows = self._store.rows
        return pushes_of(schedule, (self.ledger.serial, rows.handovers), rows)

    def claimed_rows(self) -> Array:
        """Return the rows of the bodies that have been claimed in this tick. Some may be 0."""
        ledger = self.ledger
        if ledger.passes or ledger.holds or ledger.placements:
            return self._store.rows.rows_of(ledger.claimed_ids(), BODY)
        return _NO_ROWS

    @property
    def occupancy(self) -> Occupancy:
        """The keeper of the grid, which makes room on it and moves claimed bodies."""
        return self._store.occupancy

    def queue(self) -> tuple[Array, Array]:
        """Return the (entity, ticket) of each body in the queue at merges, and their rows."""
        return self._state.waiting.with_rows()

    def extend_queue(self, before: Array, joined: Array) -> None:
        """Have the queue be those that were in it and, behind them all, these entities."""
        self._state.waiting.extend(before, joined)

    def drop_queue(self) -> None:
        self._state.queue = NO_QUEUE

    def rows_of(self, entities: Array) -> Array:
        """Return the row of each of these entities, or 0."""
        return self._store.rows.rows_of(entities, HAS_POSITION | HAS_LINES)

    def most_arcs(self) -> int:
        """Return a bound on the pairs in which one body can move another."""
        store = self._store
        return store.placer.movable_cells + len(store.bundles.weld_ends)

    def memory(self, kind: Callable[[], _Memory]) -> _Memory:
        """Return the world's one instance of a class that holds working memory between ticks."""
        scratch: dict[Any, _Memory] = self._store.scratch
        return scratch.get(kind) or scratch.setdefault(kind, kind())

    def update_contacts(self) -> None:
        """Find which bodies are on sensors now, and note that in the state and in the report."""
        state, store = self._state, self._store
        if store.sensors.count or len(state.contacts):
            ledger = self.ledger
            if ledger.contacts_before is None:
                ledger.contacts_before = state.contacts
            state.contacts = ledger.contacts_after = find_contacts(store)

    # For the raycast system

    def can_skip_optics(self) -> bool:
        """Tell, with no `begin`, whether this is a tick with no `Ray` and no `ReportCrossings`."""
        store = self._store
        might_have = store.rays.count or store.tripwires.count or self._unsynced
        return self._ticker.running and not might_have

    def rays(self) -> Array:
        """Return the record of each `Ray`. It needs no `begin`."""
        if self._unsynced:
            self._state.entities.sync()
        return self._store.rays.records

    def scene(self) -> RayScene:
        """Return all that a ray can meet."""
        return self._store.scene()

    def asked_crossings(self) -> Crossings | None:
        """Return the crossings of the lines that have `ReportCrossings`, or None if none has."""
        store = self._store
        table = store.tripwires
        if not table.count:
            return None
        store.scene()
        segments, sizes = store.index.segments_of(table.records["row"])
        return find_crossings(store, segments, np.repeat(table.records["mask"], sizes), both=True)
