"""The answer to one query, which is mended where entities have changed and not made again."""

from bisect import bisect_left
from itertools import repeat
from typing import Any

import numpy as np

from ...components import Position
from ...components._grid import trusted_positions
from .._kernels.layout import Array
from .entities import Entities

Found = list[tuple[int, tuple[Any, ...]]]

_FEW = 32  # for fewer entities than this, starting afresh costs less than numpy's calls
_SHARE_TO_MEND = 8  # mending an entity costs about this many times as much as finding it afresh


class KeptQuery:
    """It holds the entities that have all of `types` and none of `excluded`, in id order."""

    def __init__(self, entities: Entities, types: tuple[type, ...], excluded: tuple[type, ...]):
        self._entities = entities
        self._types = types
        self._excluded = excluded
        self._ids = self._matching_ids()
        self._columns = [self._column(kind, self._ids) for kind in types]
        self._revision = entities.store.revision
        # For a query with positions: each entity's row, and the cell that `found` has for it.
        self._has_arrays = Position in types and len(self._ids) >= _FEW
        if self._has_arrays:
            self._row_of = entities.store.rows.row_of
            self._rows = self._rows_of(self._ids)
            self._cells = self._cells_of(self._rows)
        self.found: Found = self._zipped(self._ids, self._columns)
        limit = len(self._ids) // _SHARE_TO_MEND if len(self._ids) >= _FEW else 0
        self.watch = entities.journal.watches.start(types + excluded, limit)
        self._show_watch()

    def catch_up(self) -> bool:
        """Bring `found` up to date. False says that a new query would be cheaper."""
        if (touched := self.watch.touched) is None:
            return False
        if touched:
            self._mend(sorted(touched))
            self._show_watch()
            touched.clear()
        if Position in self._types and self._revision != self._entities.store.revision:
            self._follow_moves()
            self._revision = self._entities.store.revision
        return True

    def _show_watch(self) -> None:
        self.watch.held = self._ids, [self.found, *self._columns]

    def _matching_ids(self) -> list[int]:
        members, none = self._entities.journal.members, set[int]()
        smallest, *others = sorted([members.get(kind, none) for kind in self._types], key=len)
        found = set.intersection(smallest, *others)
        for kind in self._excluded:
            found = found - members.get(kind, none)
        return sorted(found)

    def _matches(self, entity: int) -> bool:
        parts = dict.get(self._entities.parts, entity, {})
        return all(map(parts.__contains__, self._types)) and parts.keys().isdisjoint(self._excluded)

    def _column(self, kind: type, ids: list[int]) -> list[Any]:
        if kind is not Position:
            parts = self._entities.parts
            return [parts[entity][kind] for entity in ids]
        if len(ids) < _FEW:
            return list(map(self._entities.store.rows.position, ids))
        return trusted_positions(*self._cells_of(self._rows_of(ids)).tolist())

    def _rows_of(self, ids: list[int]) -> Array:
        row_of = self._entities.store.rows.row_of
        return np.fromiter(map(row_of.__getitem__, ids), np.intp, len(ids))

    def _cells_of(self, rows: Array) -> Array:
        bundles = self._entities.store.bundles
        return np.array([bundles.xs[rows], bundles.ys[rows]])

    @staticmethod
    def _zipped(ids: list[int], columns: list[list[Any]]) -> Found:
        return list(zip(ids, zip(*columns, strict=True), strict=True))

    def _mend(self, touched: list[int]) -> None:
        """Take out every touched entity, and put back those that match now."""
        ids = self._ids
        places = map(bisect_left, repeat(ids), touched)
        gone = [at for at, e in zip(places, touched, strict=True) if ids[at : at + 1] == [e]]
        coming = list(filter(self._matches, touched))
        places_in = [bisect_left(ids, entity) for entity in coming]
        places_in = [at - bisect_left(gone, at) for at in places_in]
        columns = [self._column(kind, coming) for kind in self._types]
        self._ids = _spliced(ids, gone, places_in, coming)
        self.found = _spliced(self.found, gone, places_in, self._zipped(coming, columns))
        for k, column in enumerate(columns):
            self._columns[k] = _spliced(self._columns[k], gone, places_in, column)
        if self._has_arrays:
            rows = self._rows_of(coming)
            self._rows = np.insert(np.delete(self._rows, gone), places_in, rows)
            self._cells = np.insert(
                np.delete(self._cells, gone, 1), places_in, self._cells_of(rows), 1
            )

    def _follow_moves(self) -> None:
        """Ticks move bodies in the arrays alone, so their cells are compared."""
        if not self._has_arrays:
            self._set_positions(self._column(Position, self._ids))
            return
        if self._row_of is not (row_of := self._entities.store.rows.row_of):  # rows were sorted
            self._row_of, self._rows = row_of, self._rows_of(self._ids)
        before, self._cells = self._cells, self._cells_of(self._rows)
        moved = np.flatnonzero((before != self._cells).any(axis=0))
        if 2 * len(moved) > len(self._ids):
            self._set_positions(trusted_positions(*self._cells.tolist()))
            return
        places, positions = moved.tolist(), trusted_positions(*self._cells[:, moved].tolist())
        for kind, column in zip(self._types, self._columns, strict=True):
            for at, position in zip(places, positions, strict=True) if kind is Position else ():
                column[at] = position
        ids, *columns = ([whole[at] for at in places] for whole in (self._ids, *self._columns))
        for at, item in zip(places, self._zipped(ids, columns), strict=True):
            self.found[at] = item

    def _set_positions(self, positions: list[Position]) -> None:
        pairs = zip(self._types, self._columns, strict=True)
        self._columns = [positions if kind is Position else column for kind, column in pairs]
        self.found = self._zipped(self._ids, self._columns)
        self._show_watch()


def _spliced(items: list[Any], gone: list[int], places: list[int], coming: list[Any]) -> list[Any]:
    """Return the items without those at `gone`, and then with new ones before these places."""
    staying, start = [], 0
    for at in gone:
        staying += items[start:at]
        start = at + 1
    staying += items[start:]
    if not coming:
        return staying
    result, start = [], 0
    for at, item in zip(places, coming, strict=True):
        result += staying[start:at]
        result.append(item)
        start = at
    result += staying[start:]
    return result
