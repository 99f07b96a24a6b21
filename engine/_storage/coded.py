"""The components of many entities, as their few distinct values and a code for each entity."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._kernels.layout import Array
from .built_ins import Parts


class Coded(NamedTuple):
    """Entity i has the value `palette[codes[i]]`. None there stands for having no component."""

    palette: Sequence[Any]
    codes: Array

    def of(self, chosen: Array | slice) -> "Coded":
        """Return the values of some of the entities."""
        return Coded(self.palette, self.codes[chosen])

    def spelt_out(self) -> list[Any]:
        """Return each entity's value."""
        if len(self.palette) == 1:
            return list(self.palette) * len(self.codes)
        return list(map(self.palette.__getitem__, self.codes.tolist()))

    def is_present(self) -> Array:
        """Tell for each entity whether it has a value."""
        return np.array([value is not None for value in self.palette]).take(self.codes)

    def members(self) -> Iterator[tuple[Any, Array]]:
        """Yield each value that is in use, and the indexes of the entities that have it."""
        order = self.codes.argsort(kind="stable")
        bounds = self.codes[order].searchsorted(np.arange(len(self.palette) + 1)).tolist()
        for value, (start, stop) in zip(self.palette, pairwise(bounds), strict=True):
            if start < stop:
                yield value, order[start:stop]

    def equals(self, other: "Coded") -> bool:
        """Tell whether each entity has an equal value in both."""
        firsts = distinct(self.codes.astype(np.int64) * len(other.palette) + other.codes)[0]
        return self.of(firsts).spelt_out() == other.of(firsts).spelt_out()


def one_for_all(value: Any, count: int) -> Coded:
    """Return one value for this many entities."""
    return Coded([value], np.zeros(count, np.intp))


def coded(values: Sequence[Any]) -> Coded:
    """Return a list of values in which each object is kept once, in the order of first use."""
    addresses = np.fromiter(map(id, values), np.uintp, len(values))
    firsts, codes = distinct(addresses)
    return Coded(list(map(values.__getitem__, firsts.tolist())), codes)


def distinct(keys: Array) -> tuple[Array, Array]:
    """Return where each distinct key first is, in order, and the number of each key among those."""
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])  # of equal runs
    _, firsts, codes = np.unique(keys[starts], return_index=True, return_inverse=True)
    order = firsts.argsort()
    return starts[firsts[order]], order.argsort()[codes].repeat(np.diff(starts, append=len(keys)))


def sorts(columns: Iterable[Coded], count: int) -> tuple[Array, Array]:
    """Do `distinct` for entities, which are alike if they have the same code in each column."""
    firsts, codes = np.zeros(min(count, 1), np.intp), np.zeros(count, np.intp)
    for column in columns:
        if count and len(column.palette) > 1 and column.codes.min() != column.codes.max():
            firsts, codes = distinct(codes.astype(np.int64) * len(column.palette) + column.codes)
    return firsts, codes


def grouped(columns: dict[type, Coded], count: int) -> Coded:
    """Return the entities' components of several types, as a palette of dicts by type."""
    firsts, codes = sorts(columns.values(), count)
    groups: list[Parts] = [{} for _ in firsts]
    for kind, column in columns.items():
        for parts, value in zip(groups, column.of(firsts).spelt_out(), strict=True):
            if value is not None:
                parts[kind] = value
    return Coded(groups, codes)
