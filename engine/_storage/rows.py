"""Hand out a row to each entity that has a position or a line."""

from collections.abc import Collection

import numpy as np

from ...components import Position
from ...components._grid import trusted_position
from .._kernels.bodies import empty_moves_log
from .._kernels.layout import IN_LOGS, LOG_COUNT, MOVES_LOG, Array, Logs
from .bundles import Bundles
from .row_finder import RowFinder
from .tables import grown, renumbered


class Rows:
    """`Rows` knows which entity has which row, and which rows are free. Row 0 is nobody's."""

    def __init__(self, bundles: Bundles) -> None:
        self.row_of: dict[int, int] = {}
        self.count = 1
        """How many rows have ever been handed out, with row 0."""
        self.disorder = 0.0
        """Roughly how many rows are out of spatial order."""
        self.lost_claims: dict[int, int] | None = None
        """During a tick, the claim of each entity that lost its row, in case it gets another."""
        self.regained = 0
        """How often that has happened. A schedule that was made before may name the wrong rows."""
        self.renumberings = 0
        """How often the rows have been given new numbers."""
        self.finder = RowFinder(bundles)
        self._bundles = bundles
        self._free: list[int] = []
        self._few_groups = np.empty(16, np.int64)

    def position(self, entity: int) -> Position:
        """Return the cell that an entity's row holds."""
        row, bundles = self.row_of[entity], self._bundles
        return trusted_position(bundles.x_of[row], bundles.y_of[row])

    def spare(self) -> int:
        """Return the row that `assign` will hand out next, which stays free until then."""
        if not self._free:
            self._make_room(1)
            self._free.append(self.count)
            self.count += 1
            self.disorder += 1
        return self._free[-1]

    def assign(self, entity: int) -> None:
        """Give the spare row to an entity, with the claim that it had earlier in this tick."""
        row = self.row_of[entity] = self._free.pop()
        if self.finder.room:
            self.finder.note(row)
        if self.lost_claims and entity in self.lost_claims:
            self._bundles.rows["claim"][row] = self.lost_claims[entity]
            self.regained += 1

    def release(self, entity: int) -> None:
        """Take back an entity's row, which must then be blanked."""
        row = self.row_of.pop(entity)
        self._free.append(row)
        if self.lost_claims is not None:
            self.lost_claims[entity] = self._bundles.rows["claim"].item(row)

    def take(self, count: int) -> Array:
        """Return rows for a batch. Enter them in `row_of`, or else `give_back` them."""
        first_reused = max(len(self._free) - count, 0)
        reused = np.array(self._free[first_reused:], np.int32)
        del self._free[first_reused:]
        fresh = count - len(reused)
        self._make_room(fresh)
        added = np.arange(self.count, self.count + fresh, dtype=np.int32)
        self.count += fresh
        self.disorder += count
        return np.concatenate([reused, added])

    def give_back(self, rows: Array) -> None:
        """Blank and free rows from `take` that went unused."""
        self._bundles.rows["traits"][rows] &= IN_LOGS
        self._bundles.rows["entity"][rows] = 0
        self._free += rows.tolist()

    def take_moved(self, bits: int) -> Collection[int]:
        """Empty the log of moves. Return its entities' ids without their low bits, each once."""
        bundles = self._bundles
        if not (count := bundles.logs.counts.item(MOVES_LOG)):
            return ()
        groups = self._few_groups if count <= len(self._few_groups) else np.empty(count, np.int64)
        empty_moves_log(bundles.rows, bundles.logs, bits, groups)
        return set(groups.data[:count])

    def renumber(self, new_row: Array) -> None:
        """Follow the rows to their new numbers, which are in spatial order."""
        logged = self._bundles.logs.rows
        logged[:] = new_row[logged]
        self._free = new_row[self._free].tolist()
        self.row_of = renumbered(self.row_of, new_row)
        self.finder.room = 0
        self.disorder = 0
        self.renumberings += 1

    def _make_room(self, more: int) -> None:
        bundles = self._bundles
        if self.count + more > len(bundles.rows):
            rows = grown(bundles.rows, self.count + more)
            logged = np.zeros((LOG_COUNT, len(rows)), np.int32)
            logged[:, : len(bundles.rows)] = bundles.logs.rows
            bundles.replace(rows=rows, logs=Logs(logged, bundles.logs.counts))
