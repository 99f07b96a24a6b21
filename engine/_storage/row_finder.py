"""Find the rows of an array of entities in compiled code, where `Rows.row_of` cannot be read."""

import numpy as np

from .._kernels.layout import Array
from .._kernels.lookup import enter_rows, find_rows
from .bundles import Bundles


class RowFinder:
    """Its table is made when first needed, so a game that uses no array call never pays for it."""

    def __init__(self, bundles: Bundles) -> None:
        self.room = 0
        """How many more rows the table can take. With none left, it will be made anew."""
        self._bundles = bundles
        self._table: Array = np.zeros(0, np.uint32)
        self._added: list[int] = []

    def note(self, row: int) -> None:
        """Note a row that has a new owner. There is no need while `room` is 0."""
        self._added.append(row)
        self.room -= 1

    def note_many(self, rows: Array) -> None:
        """Do `note` for each of these rows."""
        self.room = max(self.room - len(rows), 0)
        if self.room:
            self._added += rows.tolist()

    def rows_of(self, entities: Array, trait: int) -> Array:
        """Return each entity's row, or 0 if it has no row with this trait."""
        rows = self._bundles.rows
        if not self.room:
            table = np.zeros(1 << (3 * len(rows)).bit_length(), np.uint32)
            enter_rows(table, rows, np.arange(len(rows), dtype=np.uint32))
            self._table, self._added = table, []
            self.room = len(table) // 2 - len(rows)
        elif self._added:
            enter_rows(self._table, rows, np.array(self._added, np.uint32))
            self._added = []
        found = np.empty(len(entities), np.uint32)
        find_rows(self._table, rows, entities, trait, found)
        return found
