"""Lines, and the rays that meet them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from . import _checks as check
from ._checks import ALL, Point
from ._errors import InvalidType, InvalidValue
from ._turning import Remainders, checked_remainders, turned_points, turned_vector

MAX_BOUNCES = 1_000_000


@dataclass(frozen=True, slots=True, init=False)
class LineCollider:
    """This is a polyline, measured from the top-left corner of the entity's cell if it has one.

    `closed` joins the last point to the first. A line that is not `solid`, or that a movable body
    carries, stops only rays. Rays meet it if `layer & mask`.
    """

    points: tuple[Point, ...]
    closed: bool
    solid: bool
    layer: int
    remainders: Remainders = field(default=(), repr=False, compare=False)
    """`turned` keeps here what it rounded off, so that four turns give back the same line."""

    def __init__(
        self,
        points: Iterable[Iterable[float]],
        *,
        closed: bool = False,
        solid: bool = True,
        layer: int = 1,
        remainders: Remainders = (),
    ) -> None:
        if not isinstance(points, Iterable):
            raise InvalidType(f"a line takes a list of (x, y) points, not {points!r}")
        corners = tuple([check.point("line point", point) for point in points])
        if len(corners) < 2:
            raise InvalidValue(f"a line needs at least two points, but has {list(corners)}")
        check.set_fields(
            self,
            points=corners,
            closed=check.flag("closed", closed),
            solid=check.flag("solid", solid),
            layer=check.layers("layer", layer),
            remainders=checked_remainders(corners, remainders) if remainders else (),
        )

    @property
    def segments(self) -> list[tuple[Point, Point]]:
        """Each pair of neighbouring points, the closing pair included."""
        closes = self.closed and len(self.points) > 2
        return list(pairwise(self.points + self.points[:1] if closes else self.points))

    def turned(self, turns: int) -> "LineCollider":
        """Return the line after this many quarter turns clockwise about the centre of its cell."""
        points, remainders = turned_points(self.points, self.remainders, turns)
        return replace(self, points=points, remainders=remainders)


@dataclass(frozen=True, slots=True, init=False)
class Ray:
    """A ray is a beam that is traced in each tick, from `offset` within the entity's cell.

    It starts clear of its own entity and turns at up to `bounces` reflectors. `max_distance` limits
    its whole path.
    """

    direction: Point
    offset: Point
    max_distance: float
    mask: int
    bounces: int
    remainders: Remainders = field(default=(), repr=False, compare=False)
    """`turned` keeps here what it rounded off, so that four turns give back the same ray."""

    def __init__(
        self,
        direction: Iterable[float],
        *,
        offset: Iterable[float] = (0.5, 0.5),
        max_distance: float = math.inf,
        mask: int = ALL,
        bounces: int = 0,
        remainders: Remainders = (),
    ) -> None:
        start = check.point("offset", offset)
        check.set_fields(
            self,
            direction=check.vector("direction", direction),
            offset=start,
            max_distance=check.distance("max_distance", max_distance),
            mask=check.layers("mask", mask),
            bounces=check.whole("bounces", bounces, 0, MAX_BOUNCES),
            remainders=checked_remainders((start,), remainders) if remainders else (),
        )

    def turned(self, turns: int) -> "Ray":
        """Return the ray after this many quarter turns clockwise about the centre of its cell."""
        (offset,), remainders = turned_points((self.offset,), self.remainders, turns)
        direction = turned_vector(self.direction, turns)
        return replace(self, direction=direction, offset=offset, remainders=remainders)


@dataclass(frozen=True, slots=True)
class Reflector:
    """Beams bounce off this entity's lines, or off its cells if it has no lines."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportCrossings:
    """This has the entity's line checked in each tick against lines with `layer & mask`."""

    mask: int = ALL

    def __post_init__(self) -> None:
        check.set_fields(self, mask=check.layers("mask", self.mask))
