"""Quarter turns, clockwise on the screen, of vectors and of points within a cell."""

import math
from typing import Any, TypeVar

from . import _checks as check
from ._checks import MAX_AMOUNT, Point

_Number = TypeVar("_Number", int, float)

Remainders = tuple[Point, ...]
"""For each of some points, what rounding took from it in a turn. It is empty if that is nothing."""


def quarters(turns: Any) -> int:
    """Return a number of quarter turns as 0 to 3, or raise if it is not a whole number."""
    return check.whole("turns", turns, -MAX_AMOUNT, MAX_AMOUNT) % 4


def turned_vector(vector: tuple[_Number, _Number], turns: int) -> tuple[_Number, _Number]:
    """Return a vector or an offset after these turns. Each takes (x, y) to (-y, x)."""
    x, y = vector
    for _ in range(quarters(turns)):
        x, y = -y, x
    return x, y


def turned_points(
    points: tuple[Point, ...], remainders: Remainders, turns: int
) -> tuple[tuple[Point, ...], Remainders]:
    """Return points after these turns about (0.5, 0.5), and their new remainders.

    A turn takes (x, y) to (1 - y, x), and floats cannot hold every 1 - y. The remainder carries
    what was lost to the next turn, so that four turns give back the very same points.
    """
    pairs = list(zip(points, remainders or [(0.0, 0.0)] * len(points), strict=True))
    for _ in range(quarters(turns)):
        pairs = [_turned_once(point, remainder) for point, remainder in pairs]
    return tuple(point for point, _ in pairs), tuple(remainder for _, remainder in pairs)


def _turned_once(point: Point, remainder: Point) -> tuple[Point, Point]:
    terms = [1.0, -point[1], -remainder[1]]
    rounded = math.fsum(terms)
    return (rounded, point[0]), (math.fsum([*terms, -rounded]), remainder[0])


def checked_remainders(points: tuple[Point, ...], given: Any) -> Remainders:
    """Return the remainders, or none if they belong to other points, as after `replace`."""
    remainders = tuple(check.point("remainder", remainder) for remainder in given)
    if len(remainders) != len(points) or not any(map(any, remainders)):
        return ()
    pairs = zip(points, remainders, strict=True)
    return remainders if all((x + dx, y + dy) == (x, y) for (x, y), (dx, dy) in pairs) else ()
