"""Arrays that grow, for the store to keep its records in."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._kernels.layout import Array

_CACHE_LINE = 64  # a row is this long, and should not straddle two


def grown(array: Array, size: int) -> Array:
    """Return the array itself if it has room for `size`, else a copy padded with zeros."""
    if size <= len(array):
        return array
    shape = max(size, len(array) * 3 // 2), *array.shape[1:]
    memory = np.zeros(math.prod(shape) * array.itemsize + _CACHE_LINE, np.uint8)
    larger: Array = np.ndarray(shape, array.dtype, memory, -memory.ctypes.data % _CACHE_LINE)
    larger[: len(array)] = array
    return larger


def gathered(fill: Callable[[Array], int], dtype: Any, *width: int, guess: int = 256) -> Array:
    """Run a kernel that lists things and counts them all, again with more room if need be."""
    while True:
        out = np.empty((guess, *width), dtype)
        count = fill(out)
        if count <= guess:
            return out[:count]
        guess = count


def indexes_in(starts: Array, sizes: Array) -> Array:
    """Return every index of these runs, end to end."""
    firsts: Array = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.add(firsts, np.arange(len(firsts)), out=firsts)


class Table:
    """`Table` holds one record for each of some entities, without gaps.

    The first field is the entity.
    """

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.array: Array = np.zeros(4, dtype)
        self.slot_of: dict[int, int] = {}

    @property
    def records(self) -> Array:
        """The records that are in use."""
        return self.array[: len(self.slot_of)]

    def put(self, entity: int, *fields: float) -> None:
        """Add or replace an entity's record."""
        slot = self.slot_of.setdefault(entity, len(self.slot_of))
        self.array = grown(self.array, slot + 1)
        self.array[slot] = (entity, *fields)

    def extend(self, entities: list[int]) -> Array:
        """Add new entities, and return their records for the caller to fill in."""
        start = len(self.slot_of)
        self.array = grown(self.array, start + len(entities))
        self.slot_of.update(zip(entities, range(start, start + len(entities)), strict=True))
        self.records["entity"][start:] = entities
        return self.records[start:]

    def drop(self, entity: int) -> None:
        """Remove an entity's record, if it has one. The last record fills the gap."""
        slot = self.slot_of.pop(entity, None)
        if slot is not None and slot != len(self.slot_of):
            last = self.array.item(len(self.slot_of))
            self.array[slot] = last
            self.slot_of[last[0]] = slot

    def renumber(self, new_row: Array) -> None:
        """Follow the rows to their new numbers, and take on their order."""
        records = self.records
        records["row"] = new_row[records["row"]]
        order = np.argsort(records["row"], kind="stable")
        records[:] = records[order]
        self.slot_of = renumbered(self.slot_of, np.argsort(order))


def renumbered(places: dict[int, int], new_place: Array) -> dict[int, int]:
    """Return a dict in which each place is replaced by its new one."""
    return dict(zip(places, new_place[list(places.values())].tolist(), strict=True))


class Pool:
    """`Pool` runs of values, kept end to end.

    Runs that no owner names any more are dropped when full.
    """

    def __init__(self, fixed: Array) -> None:
        self.array = grown(fixed, 64)
        self._fixed = self._used = len(fixed)

    def has_room(self, size: int) -> bool:
        """Tell whether a run of this size fits."""
        return self._used + size <= len(self.array)

    def add(self, values: Any) -> int:
        """Store a run, which must fit, and return where it starts."""
        start, self._used = self._used, self._used + len(values)
        self.array[start : self._used] = values
        return start

    def make_room(self, size: int, starts: Array, sizes: Array) -> None:
        """Keep the runs that are named, updating `starts` in place."""
        named = np.flatnonzero((starts >= self._fixed) & (sizes > 0))
        old, first, which = np.unique(starts[named], return_index=True, return_inverse=True)
        lengths = sizes[named][first].astype(np.int64)
        new = np.cumsum(lengths) - lengths + self._fixed
        self._used = self._fixed + int(lengths.sum())
        source = indexes_in(old, lengths)
        kept = np.concatenate([self.array[: self._fixed], self.array[source]])
        # The spare room pays for this pass over all the owners.
        self.array = grown(kept, 2 * (self._used + size) + len(starts) // 4)
        starts[named] = new[which]
