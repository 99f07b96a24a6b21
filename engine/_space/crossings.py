"""Where line colliders meet each other."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from ...components._checks import Point
from .._kernels.crossings import CROSSING, cross_segments
from .._kernels.layout import Array
from .._storage.growing import gathered
from .._storage.store import Store


class Crossing(NamedTuple):
    """The lines of entities `a` and `b` meet at `point`, or share a stretch from there to `end`."""

    a: int
    b: int
    point: Point
    end: Point | None = None


class Crossings(Sequence[Crossing]):
    """`Crossings` holds crossings in order of `a`, `b` and point, also to be had as arrays."""

    def __init__(self, found: Array) -> None:
        self._found = found

    @cached_property
    def _records(self) -> Array:
        """A joint of two segments is met by both, and counts once."""
        found = self._found
        found = found[np.lexsort([found[name] for name in ("y1", "x1", "y0", "x0", "b", "a")])]
        found = found[np.append(True, found[1:] != found[:-1])[: len(found)]]
        stretch = (found["x0"] != found["x1"]) | (found["y0"] != found["y1"])
        stretches = found[stretch].tolist()
        ends = {(a, b, *xy[k : k + 2]) for a, b, *xy in stretches for k in (0, 2)}
        for i in np.flatnonzero(np.isin(found["a"], found["a"][stretch]) & ~stretch).tolist():
            if found.item(i)[:4] in ends:  # the corner at which a shared stretch ends
                found["a"][i] = 0
        return found[found["a"] != 0]  # type: ignore[no-any-return]

    @property
    def pairs(self) -> Array:
        """The entities `a` and `b`, as an (n, 2) array."""
        return np.column_stack([self._records["a"], self._records["b"]])

    @property
    def points(self) -> Array:
        """Each `point`, as an (n, 2) array."""
        return np.column_stack([self._records["x0"], self._records["y0"]])

    @overload
    def __getitem__(self, index: int) -> Crossing: ...
    @overload
    def __getitem__(self, index: slice) -> list[Crossing]: ...
    def __getitem__(self, index: int | slice) -> Crossing | list[Crossing]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        a, b, x0, y0, x1, y1 = self._records.item(index)
        return Crossing(a, b, (x0, y0), None if (x0, y0) == (x1, y1) else (x1, y1))

    def __len__(self) -> int:
        return len(self._records)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        return f"Crossings({list(self)})"


def find_crossings(
    store: Store, asking: Array, masks: Array, *, both: bool, ignore: Array | None = None
) -> Crossings:
    """Return where the `asking` segments meet others. Unless `both`, they meet only higher ids."""
    lines, asking = store.scene().lines, asking.astype(np.int32)
    guess = len(asking) // 2 + 64
    found = gathered(
        lambda out: cross_segments(lines, asking, masks, both, out), CROSSING, guess=guess
    )
    if ignore is not None and len(ignore):
        found = found[~np.isin(found["a"], ignore) & ~np.isin(found["b"], ignore)]
    return Crossings(found)
