"""The answer to one query, which is mended where entities have changed and not made again."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from ...components import Position
from ...components._grid import trusted_position, trusted_positions
from .._kernels.layout import Array
from .entities import Entities

Answer = list[tuple[int, tuple[Any, ...]]]

_FEW = 32  # for fewer entities than this, starting afresh costs less than numpy's calls
_RUN = 200  # entities; their three objects each are too few to start a collection of garbage
_SHARE_TO_MEND = 8  # a query is made afresh once more than one entity in this many has changed


class _Splice(NamedTuple):
    """A splice takes out the items at `gone`, and then puts one in before each of `places`."""

    gone: list[int]
    places: list[int]
    coming: list[int]  # the entity that each new item is for

    def of_list(self, items: list[Any], new_items: list[Any]) -> list[Any]:
        staying, start = [], 0
        for at in self.gone:
            staying += items[start:at]
            start = at + 1
        staying += items[start:]
        result, start = [], 0
        for at, item in zip(self.places, new_items, strict=True):
            result += staying[start:at]
            result.append(item)
            start = at
        result += staying[start:]
        return result

    def of_array(self, items: Array, new_items: Array) -> Array:
        return np.insert(np.delete(items, self.gone, -1), self.places, new_items, -1)


class KeptIds:
    """`KeptIds` holds the entities that have all of `types` and none of `excluded`, in id order."""

    def __init__(self, entities: Entities, types: tuple[type, ...], excluded: tuple[type, ...]):
        self._entities = entities
        self._types = types
        self._excluded = excluded
        self._ids = self._matching_ids()
        self._array: Array | None = None
        limit = len(self._ids) // _SHARE_TO_MEND if len(self._ids) >= _FEW else 0
        self.watch = entities.journal.watches.start(types + excluded, limit)

    def answer(self) -> Any:
        """Return the ids as a new array."""
        if self._array is None:
            self._array = np.fromiter(self._ids, np.int64, len(self._ids))
        return self._array.copy()

    def catch_up(self) -> bool:
        """Take in what has changed. False says that starting afresh would be cheaper."""
        if (touched := self.watch.touched) is None:
            return False
        if touched:
            self._mend(self._splice_for(sorted(touched)))
            touched.clear()
        return True

    def _matching_ids(self) -> list[int]:
        members, none = self._entities.journal.members, set[int]()
        smallest, *others = sorted([members.get(kind, none) for kind in self._types], key=len)
        return ids_without(self._entities, set.intersection(smallest, *others), self._excluded)

    def _matches(self, entity: int) -> bool:
        parts = dict.get(self._entities.parts, entity, {})
        return all(map(parts.__contains__, self._types)) and parts.keys().isdisjoint(self._excluded)

    def _splice_for(self, touched: list[int]) -> _Splice:
        """Take out every touched entity, and put back those that match now."""
        ids = self._ids
        found_at = [bisect_left(ids, entity) for entity in touched]
        gone = [at for at, e in zip(found_at, touched, strict=True) if ids[at : at + 1] == [e]]
        coming = list(filter(self._matches, touched))
        places = [bisect_left(ids, entity) for entity in coming]
        return _Splice(gone, [at - bisect_left(gone, at) for at in places], coming)

    def _mend(self, splice: _Splice) -> None:
        self._ids = splice.of_list(self._ids, splice.coming)
        if self._array is not None:
            self._array = splice.of_array(self._array, np.array(splice.coming, np.int64))


class KeptQuery(KeptIds):
    """`KeptQuery` holds those entities' components too."""

    def __init__(self, entities: Entities, types: tuple[type, ...], excluded: tuple[type, ...]):
        super().__init__(entities, types, excluded)
        self._store = entities.store
        self._revision = self._store.revision
        self._has_positions = Position in types
        # For a query with positions: each entity's row, and the cell that the answer has for it.
        self._has_arrays = self._has_positions and len(self._ids) >= _FEW
        if self._has_arrays:
            self._row_of = entities.store.rows.row_of
            self._rows = self._rows_of(self._ids)
            self._cells = self._cells_of(self._rows)
        self._hold([self._column(kind, self._ids) for kind in types])

    def answer(self) -> Answer:
        """Return each entity with its components, as a new list."""
        if self._has_positions and self._revision != self._store.revision:
            if self._has_arrays:
                self._follow_many()
            else:
                self._follow_few()
            self._revision = self._store.revision
        return self._found.copy()

    def _hold(self, columns: list[list[Any]], found: Answer | None = None) -> None:
        self._columns = columns
        self._found: Answer = _zipped(self._ids, columns) if found is None else found
        self.watch.held = self._ids, [self._found, *columns]

    def _column(self, kind: type, ids: list[int]) -> list[Any]:
        if kind is not Position:
            parts = self._entities.parts
            return [parts[entity][kind] for entity in ids]
        if len(ids) < _FEW:
            return list(map(self._store.rows.position, ids))
        return trusted_positions(*self._cells_of(self._rows_of(ids)).tolist())

    def _rows_of(self, ids: list[int]) -> Array:
        row_of = self._store.rows.row_of
        return np.fromiter(map(row_of.__getitem__, ids), np.intp, len(ids))

    def _cells_of(self, rows: Array) -> Array:
        bundles = self._store.bundles
        return np.array([bundles.xs[rows], bundles.ys[rows]])

    def _mend(self, splice: _Splice) -> None:
        super()._mend(splice)
        new = [self._column(kind, splice.coming) for kind in self._types]
        found = splice.of_list(self._found, _zipped(splice.coming, new))
        self._hold(list(map(splice.of_list, self._columns, new)), found)
        if self._has_arrays:
            rows = self._rows_of(splice.coming)
            self._rows = splice.of_array(self._rows, rows)
            self._cells = splice.of_array(self._cells, self._cells_of(rows))

    def _follow_few(self) -> None:
        """Ticks move bodies in the arrays alone, so their cells are compared."""
        bundles, row_of = self._store.bundles, self._store.rows.row_of
        x_of, y_of, columns = bundles.x_of, bundles.y_of, self._columns
        for at, old in enumerate(columns[self._types.index(Position)]):
            row = row_of[entity := self._ids[at]]
            if x_of[row] != old.x or y_of[row] != old.y:
                new = trusted_position(x_of[row], y_of[row])
                for kind, column in zip(self._types, columns, strict=True):
                    if kind is Position:
                        column[at] = new
                self._found[at] = entity, tuple([column[at] for column in columns])

    def _follow_many(self) -> None:
        """Do as `_follow_few`, on arrays."""
        if self._row_of is not (row_of := self._store.rows.row_of):  # rows were sorted
            self._row_of, self._rows = row_of, self._rows_of(self._ids)
        before, self._cells = self._cells, self._cells_of(self._rows)
        moved = np.flatnonzero((before != self._cells).any(axis=0))
        if 2 * len(moved) > len(self._ids):
            self._set_positions(*self._cells.tolist())
            return
        places, positions = moved.tolist(), trusted_positions(*self._cells[:, moved].tolist())
        for kind, column in zip(self._types, self._columns, strict=True):
            for at, position in zip(places, positions, strict=True) if kind is Position else ():
                column[at] = position
        ids, *columns = ([whole[at] for at in places] for whole in (self._ids, *self._columns))
        for at, item in zip(places, _zipped(ids, columns), strict=True):
            self._found[at] = item

    def _set_positions(self, xs: list[int], ys: list[int]) -> None:
        """Renew a run at a time. Each frees as much as it makes, so the collector stays idle."""
        for start in range(0, len(xs), _RUN):
            run = slice(start, start + _RUN)
            positions = trusted_positions(xs[run], ys[run])
            for kind, column in zip(self._types, self._columns, strict=True):
                if kind is Position:
                    column[run] = positions
            self._found[run] = _zipped(self._ids[run], [column[run] for column in self._columns])


def ids_without(entities: Entities, ids: set[int], excluded: tuple[type, ...]) -> list[int]:
    """Return those of the ids that have none of these types, sorted."""
    for kind in excluded:
        ids = ids - entities.journal.members[kind]
    return sorted(ids)


def _zipped(ids: list[int], columns: list[list[Any]]) -> Answer:
    return list(zip(ids, zip(*columns, strict=True), strict=True))
