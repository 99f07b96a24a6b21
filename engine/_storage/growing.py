"""Arrays that grow, for the store to keep its records in."""

import math
import mmap
from collections.abc import Callable
from typing import Any

import numpy as np

from .._kernels.layout import Array

_CACHE_LINE = 64  # a row is this long, and should not straddle two
_WORTH_MAPPING = 1 << 20  # bytes


def grown(array: Array, size: int) -> Array:
    """Return the array itself if it has room for `size`, else a copy padded with zeros."""
    if size <= len(array):
        return array
    larger = _aligned_zeros((max(size, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def widened(table: Array, width: int) -> Array:
    """Return a copy of a table whose rows are padded with zeros, to this width."""
    wider = reserved((len(table), width), table.dtype)
    wider[:, : table.shape[1]] = table
    return wider


def reserved(shape: tuple[int, ...], dtype: Any) -> Array:
    """Return zeros of which only the pages that get written take up memory."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _WORTH_MAPPING:
        return _aligned_zeros(shape, np.dtype(dtype))
    return np.ndarray(shape, dtype, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    memory = np.zeros(math.prod(shape) * dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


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


class Pool:
    """`Pool` keeps runs of values end to end.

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
