"""Hand out a row to each entity that has a position or a line."""

import numpy as np

from ...components import Position
from ...components._grid import trusted_position
from .._kernels.grid import CHUNK_AREA, CHUNK_BITS, CHUNK_SIDE
from .._kernels.layout import BODY, Array
from .bundles import Bundles
from .places import Places

ROWS_THAT_FIT_IN_CACHE = 4096
_BAND_BITS = 28  # enough for the chunks across the whole grid
_HALF_BAND = 1 << _BAND_BITS - 1


def _chunk_keys(cells: Array) -> Array:
    """Return a number for the chunk of each cell, which rises in reading order."""
    x, y = (cells >> CHUNK_BITS).T
    return (y << _BAND_BITS) + x + _HALF_BAND  # type: ignore[no-any-return]


def corners_among(cells: Array) -> Array:
    """Return the top-left cell of each chunk that these cells lie in, in reading order."""
    keys = np.sort(_chunk_keys(cells))
    y, x = np.divmod(keys[np.diff(keys, prepend=keys[0] - 1) != 0], 1 << _BAND_BITS)
    return np.column_stack([(x - _HALF_BAND) * CHUNK_SIDE, y * CHUNK_SIDE])


class Rows:
    """`Rows` knows which entity has which row, and which rows are free. Row 0 is nobody's."""

    def __init__(self, bundles: Bundles) -> None:
        self.places = Places()
        """Each entity's row."""
        self.count = 1
        """How many rows have ever been handed out, with row 0."""
        self.lost_claims: dict[int, int] | None = None
        """During a tick, the claim of each entity that lost its row, in case it gets another."""
        self.handovers = 0
        """How often a row has been lost or regained. An earlier schedule may name wrong ones."""
        self._bundles = bundles
        self._free: list[int] = []

    def position(self, entity: int) -> Position:
        """Return the cell that an entity's row holds."""
        row, bundles = self.places.get(entity), self._bundles
        return trusted_position(bundles.x_of[row], bundles.y_of[row])

    def rows_of(self, ids: Array, trait: int) -> Array:
        """Return each entity's row, or 0 if it has no row with this trait."""
        rows = self.places.get_many(ids)
        bundles = self._bundles
        rows *= (bundles.cells.take(rows) if trait == BODY else bundles.traits[rows] & trait) != 0
        return rows

    def cells_of(self, rows: Array) -> Array:
        """Return the positions in these rows, as a new (n, 2) int32 array."""
        return self._bundles.positions[rows].view(np.int32).reshape(-1, 2)

    def spare(self) -> int:
        """Return the row that `assign` will hand out next, which stays free until then."""
        if not self._free:
            self._make_room(1)
            self._free.append(self.count)
            self.count += 1
        return self._free[-1]

    def assign(self, entity: int) -> None:
        """Give the spare row to an entity."""
        self.places.set(entity, self._free.pop())
        if self.lost_claims and entity in self.lost_claims:
            self._regain(entity, self.lost_claims[entity])

    def release(self, entity: int, row: int) -> None:
        """Take back an entity's row, which must then be blanked."""
        self.places.set(entity, 0)
        self._free.append(row)
        self.handovers += 1
        if self.lost_claims is not None:
            self.lost_claims[entity] = self._bundles.rows["claim"].item(row)

    def take(self, cells: Array, may_move: bool) -> Array:
        """Return a row for each of these cells. Pass them to `assign_many`, or `give_back` them.

        A large batch that `may_move` gets them in reading order, so that a tick streams memory.
        """
        count = len(cells)
        first_reused = max(len(self._free) - count, 0)
        reused = np.array(self._free[first_reused:], np.uint32)
        del self._free[first_reused:]
        fresh = count - len(reused)
        self._make_room(fresh)
        added = np.arange(self.count, self.count + fresh, dtype=np.uint32)
        self.count += fresh
        rows = np.concatenate([reused, added])
        if may_move and count > ROWS_THAT_FIT_IN_CACHE:
            x, y = (cells & CHUNK_SIDE - 1).T
            rows[np.argsort(_chunk_keys(cells) * CHUNK_AREA + y * CHUNK_SIDE + x)] = rows.copy()
        return rows

    def give_back(self, rows: Array) -> None:
        """Free blank rows."""
        self._free += rows.tolist()

    def assign_many(self, ids: Array, rows: Array) -> None:
        """Give these entities these rows."""
        self.places.set_many(ids, rows)
        if lost := self.lost_claims:
            for entity in lost.keys() & ids.tolist():
                self._regain(entity, lost[entity])

    def release_many(self, ids: Array, rows: Array, claims: Array) -> None:
        """Take back these entities' rows, which are blank, and had these claims."""
        self.places.set_many(ids, 0)
        self.give_back(rows)
        self.handovers += 1
        if self.lost_claims is not None:
            self.lost_claims.update(zip(ids.tolist(), claims.tolist(), strict=True))

    def _regain(self, entity: int, claim: int) -> None:
        self._bundles.rows["claim"][self.places.get(entity)] = claim
        self.handovers += 1

    def _make_room(self, more: int) -> None:
        if self.count + more > len(self._bundles.rows):
            self._bundles.grow_rows(self.count + more)
