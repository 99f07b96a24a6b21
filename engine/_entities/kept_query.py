"""The answer to one query, which is mended where entities have changed and not made again."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...components import Position
from ...components._grid import trusted_positions
from ...components._packed import layout_of
from .._kernels.layout import Array
from .._storage.built_ins import BUILT_IN_TYPES
from .._storage.log import CAME_OR_WENT, REGROUPED, REPLACED
from .._storage.pages import Spread
from .._storage.store import Store

Answer = list[tuple[int, tuple[Any, ...]]]

_FEW = 32  # for fewer entities than this, a loop costs less than numpy's calls
_RUN = 200  # entities; their three objects each are too few to start a collection of garbage
_SHARE_TO_MEND = 8  # a query is made afresh once more than one entity in this many has changed
_ENDED = -1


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
        staying = np.delete(items, self.gone, 0) if self.gone else items
        ends = [0, *self.places, len(staying)]
        runs = [staying[: ends[1]]]
        for at in range(len(self.places)):
            runs += new_items[at : at + 1], staying[ends[at + 1] : ends[at + 2]]
        return np.concatenate(runs)


class _Reader:
    """A reader finds in the log who may have joined a query, left it or changed in it."""

    def __init__(self, store: Store, types: tuple[type, ...], excluded: tuple[type, ...]) -> None:
        self.cursor = store.log.end
        self._store, self._types, self._excluded = store, types, excluded
        self._needed, self._watched = frozenset(types), frozenset(types + excluded)

    def _read_on(self, least: int, limit: int) -> list[int] | None:
        """Return the sorted entities whose change is `least` or more, or None if too many are."""
        log, cursor, touched = self._store.log, self.cursor, set[int]()
        if cursor == _ENDED or (topics := log.topics_since(cursor)) is None:
            return None
        self.cursor, mine = log.end, set()
        for kinds, how in topics:
            if how == CAME_OR_WENT:
                if self._needed.issubset(kinds):
                    mine.add((kinds, how))
            elif how >= least and not self._watched.isdisjoint(kinds):
                mine.add((kinds, how))
        if not mine:
            return []
        if log.end - cursor > _SHARE_TO_MEND * limit or (entries := log.since(cursor)) is None:
            return None
        for who, topic in entries:
            if topic in mine:
                if who is None or (isinstance(who, np.ndarray) and len(who) > limit):
                    return None
                touched.update(who.tolist() if isinstance(who, np.ndarray) else (who,))
        return sorted(touched) if len(touched) <= limit else None

    def _splice_for(self, ids: Sequence[int], touched: list[int]) -> _Splice:
        """Take out every touched entity, and put back those that match now."""
        matches, types, excluded = self._store.tables.matches, self._types, self._excluded
        found_at = zip([bisect_left(ids, entity) for entity in touched], touched, strict=True)
        gone = [at for at, entity in found_at if at < len(ids) and ids[at] == entity]
        coming = [entity for entity in touched if matches(entity, types, excluded)]
        places = [bisect_left(ids, entity) for entity in coming]
        return _Splice(gone, [at - bisect_left(gone, at) for at in places], coming)


class KeptIds(_Reader):
    """`KeptIds` holds the entities that have all of `types` and none of `excluded`, in id order."""

    def __init__(self, store: Store, types: tuple[type, ...], excluded: tuple[type, ...]) -> None:
        super().__init__(store, types, excluded)
        self.found = store.tables.ids(types, excluded)

    def catch_up(self) -> bool:
        """Take in what has changed. False says that starting afresh would be cheaper."""
        if self._store.log.last_edit <= self.cursor:
            return True
        if touched := self._read_on(REGROUPED, _FEW):
            splice = self._splice_for(self.found.data, touched)
            self.found = splice.of_array(self.found, np.array(splice.coming, np.int64))
        return touched is not None


class KeptQuery(_Reader):
    """`KeptQuery` holds those entities with their components."""

    def __init__(self, store: Store, types: tuple[type, ...], excluded: tuple[type, ...]) -> None:
        super().__init__(store, types, excluded)
        self.held_types = {
            kind for kind in self._needed - BUILT_IN_TYPES if layout_of(kind) is None
        }
        """The types of the objects that are the game's own."""
        array = store.tables.ids(types, excluded)
        self._ids: list[int] = array.tolist()
        self._blanked = 0
        self._has_positions = Position in types
        if self._has_positions:  # the ids again, and the cell that the answer has for each
            self._array, self._cells = array, self._cells_of(array)
        self._rows: Array | None = None  # known until the next edit
        self._columns = self._columns_for(self._ids)
        self.found: Answer = _zipped(self._ids, self._columns)

    def catch_up(self) -> bool:
        """Take in what has changed. False says that starting afresh would be cheaper."""
        log, cursor = self._store.log, self.cursor
        if log.last_edit > cursor:
            if (touched := self._read_on(REPLACED, self._limit)) is None:
                return False
            self._rows = None
            if touched:
                self._mend(self._splice_for(self._ids, touched))
        self.cursor = log.end
        if self._has_positions and log.last_move > cursor:
            self._follow_moves()
        return True

    def let_go_of(self, ids: Sequence[int] | Array) -> bool:
        """Blank the items of entities that the log has. False says that it is not worth keeping."""
        self._blanked += len(ids)
        if self._blanked > self._limit:
            return False
        for entity in ids.tolist() if isinstance(ids, np.ndarray) else ids:
            if (at := bisect_left(self._ids, entity)) < len(self._ids) and self._ids[at] == entity:
                for items in (self.found, *self._columns):
                    items[at] = None
        return True

    def end(self) -> None:
        """Let go of everything, for good."""
        self.cursor, self.found, self._columns, self._ids = _ENDED, [], [], []

    @property
    def _limit(self) -> int:
        return len(self._ids) // _SHARE_TO_MEND + _SHARE_TO_MEND

    def _columns_for(self, ids: list[int]) -> list[list[Any]]:
        tables = self._store.tables
        if len(ids) < _FEW:
            return [[tables.get(entity, kind) for entity in ids] for kind in self._types]
        spread = Spread(np.array(ids, np.int64))
        return [
            _positions(self._cells_of(spread.ids))
            if kind is Position
            else tables.objects(spread, kind)
            for kind in self._types
        ]

    def _cells_of(self, ids: Array) -> Array:
        """Return each entity's x and y as one number."""
        return self._store.bundles.positions[self._store.rows.places.get_many(ids)]

    def _mend(self, splice: _Splice) -> None:
        new = self._columns_for(splice.coming)
        self._ids = splice.of_list(self._ids, splice.coming)
        self.found = splice.of_list(self.found, _zipped(splice.coming, new))
        self._columns = list(map(splice.of_list, self._columns, new))
        self._blanked = 0
        if self._has_positions:
            coming = np.array(splice.coming, np.int64)
            self._array = splice.of_array(self._array, coming)
            self._cells = splice.of_array(self._cells, self._cells_of(coming))

    def _follow_moves(self) -> None:
        """Comparing cells costs less than finding these entities among a tick's moves."""
        if self._rows is None:
            self._rows = self._store.rows.places.get_many(self._array).astype(np.intp)
        before, self._cells = self._cells, self._store.bundles.positions[self._rows]
        (moved,) = (before != self._cells).nonzero()
        if 2 * len(moved) > len(self._ids):
            self._set_positions(*_coordinates(self._cells))
            return
        for start in range(0, len(moved), _RUN):
            self._set_some_positions(moved[start : start + _RUN])

    def _set_some_positions(self, moved: Array) -> None:
        places, positions = moved.tolist(), _positions(self._cells[moved])
        for kind, column in zip(self._types, self._columns, strict=True):
            for at, position in zip(places, positions, strict=True) if kind is Position else ():
                column[at] = position
        ids, *columns = ([whole[at] for at in places] for whole in (self._ids, *self._columns))
        for at, item in zip(places, _zipped(ids, columns), strict=True):
            self.found[at] = item

    def _set_positions(self, xs: list[int], ys: list[int]) -> None:
        """Renew a run at a time. Each frees as much as it makes, so the collector stays idle."""
        for start in range(0, len(xs), _RUN):
            run = slice(start, start + _RUN)
            positions = trusted_positions(xs[run], ys[run])
            for kind, column in zip(self._types, self._columns, strict=True):
                if kind is Position:
                    column[run] = positions
            self.found[run] = _zipped(self._ids[run], [column[run] for column in self._columns])


def _coordinates(cells: Array) -> list[list[int]]:
    return cells.view(np.int32).reshape(-1, 2).T.tolist()


def _positions(cells: Array) -> list[Position]:
    return trusted_positions(*_coordinates(cells))


def _zipped(ids: list[int], columns: list[list[Any]]) -> Answer:
    return list(zip(ids, zip(*columns, strict=True), strict=True))
