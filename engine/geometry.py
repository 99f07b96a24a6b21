"""Exact intersection of lines and of segments. It needs no world.

The kind of an intersection is exact for the floats given, with no epsilon.

The returned point is rounded. It is within 1e-12 of the true point, relative to the largest
coordinate in the input or the answer, however shallow the angle. A point beyond the range of floats
is infinite. These promises hold for inputs that are zero or have a magnitude from 1e-100 to 1e100.
Smaller inputs are accepted without them. Larger ones, NaN and a zero direction are refused.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..components import _checks as check
from ..components._checks import Point
from ._arrays import Points, point_array, same_length, vector_array
from ._kernels.intersect import OVERLAP, POINT, Meeting, meet_many, meet_one
from ._kernels.layout import Array

__all__ = [
    "Intersection",
    "Intersections",
    "intersect_lines",
    "intersect_lines_many",
    "intersect_segments",
    "intersect_segments_many",
]

_LIMIT = 1e100
_KINDS = np.array(["none", "point", "overlap"])


@dataclass(frozen=True, slots=True)
class Intersection:
    """`Intersection` says how two lines or segments meet. It is falsy if they do not.

    A `"point"` has `point`, and `t` and `u`, its place along the first and along the second. An
    `"overlap"` of segments has `ends`, in the direction of the first.
    """

    kind: Literal["none", "point", "overlap"]
    point: Point | None = None
    t: float | None = None
    u: float | None = None
    ends: tuple[Point, Point] | None = None

    def __bool__(self) -> bool:
        return self.kind != "none"


class Intersections:
    """`Intersections` holds the fields of `Intersection` as arrays, with NaN for None.

    Index it to get one.
    """

    def __init__(self, codes: Array, values: Array) -> None:
        self._codes, self._values = codes, values

    @property
    def kind(self) -> NDArray[np.str_]:
        """`"none"`, `"point"` or `"overlap"` for each pair."""
        return _KINDS[self._codes]

    @property
    def point(self) -> NDArray[np.float64]:
        """Of shape (n, 2)."""
        return self._only(POINT, self._values[:, 2:4])

    @property
    def t(self) -> NDArray[np.float64]:
        """Each point's place along the first line or segment."""
        return self._values[:, 0].copy()

    @property
    def u(self) -> NDArray[np.float64]:
        """Each point's place along the second."""
        return self._values[:, 1].copy()

    @property
    def ends(self) -> NDArray[np.float64]:
        """Of shape (n, 2, 2)."""
        return self._only(OVERLAP, self._values[:, 2:]).reshape(-1, 2, 2)

    def _only(self, code: int, values: Array) -> Array:
        kept = values.copy()
        kept[self._codes == POINT + OVERLAP - code] = np.nan
        return kept

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, index: int) -> Intersection:
        t, u, *ends = self._values[index].tolist()
        return _intersection((int(self._codes[index]), t, u, tuple(ends)))

    def __repr__(self) -> str:
        return f"<Intersections: {np.count_nonzero(self._codes)} of {len(self)} pairs meet>"


def intersect_lines(
    p1: Iterable[float], d1: Iterable[float], p2: Iterable[float], d2: Iterable[float]
) -> Intersection:
    """Return where the lines `p1 + t·d1` and `p2 + u·d2` meet. If they coincide, `ends` is None."""
    first = *check.point("p1", p1, _LIMIT), *check.vector("d1", d1, _LIMIT)
    second = *check.point("p2", p2, _LIMIT), *check.vector("d2", d2, _LIMIT)
    return _intersection(meet_one(first, second, True))


def intersect_segments(
    a0: Iterable[float], a1: Iterable[float], b0: Iterable[float], b1: Iterable[float]
) -> Intersection:
    """Return where two closed segments meet. Either may have no length."""
    first = *check.point("a0", a0, _LIMIT), *check.point("a1", a1, _LIMIT)
    second = *check.point("b0", b0, _LIMIT), *check.point("b1", b1, _LIMIT)
    return _intersection(meet_one(first, second, False))


def intersect_lines_many(p1: Points, d1: Points, p2: Points, d2: Points) -> Intersections:
    """Do `intersect_lines` for each row of four (n, 2) arrays."""
    return _intersections(
        True,
        p1=point_array("p1", p1, _LIMIT),
        d1=vector_array("d1", d1, _LIMIT),
        p2=point_array("p2", p2, _LIMIT),
        d2=vector_array("d2", d2, _LIMIT),
    )


def intersect_segments_many(a0: Points, a1: Points, b0: Points, b1: Points) -> Intersections:
    """Do `intersect_segments` for each row of four (n, 2) arrays."""
    given = {"a0": a0, "a1": a1, "b0": b0, "b1": b1}
    return _intersections(False, **{name: point_array(name, given[name], _LIMIT) for name in given})


def _intersections(endless: bool, /, **arrays: Array) -> Intersections:
    count = same_length(**arrays)
    codes, values = np.empty(count, np.int8), np.empty((count, 6))
    p, q, r, s = arrays.values()
    meet_many((p, q, r, s), endless, codes, values)
    return Intersections(codes, values)


def _intersection(meeting: Meeting) -> Intersection:
    kind, t, u, (x0, y0, x1, y1) = meeting
    if kind == POINT:
        return Intersection("point", (x0, y0), t, u)
    if kind == OVERLAP:
        return Intersection("overlap", ends=None if np.isnan(x0) else ((x0, y0), (x1, y1)))
    return Intersection("none")
