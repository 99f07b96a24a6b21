"""What moves and what moves it."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

from . import _checks as check
from ._checks import ALL
from ._errors import InvalidType, InvalidValue
from ._grid import Direction, checked_direction

Rule = Literal["alternate", "sum", "flow"]
"""A rule of movement."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Body:
    """A body fills its entity's cells, and there is one body to a cell.

    A `static` body never moves. `resistance` counts against every push. `weight` counts only under
    gravity: a body of weight 0 does not fall by itself, but does under a load. Rays meet its cells
    if `layer & mask`.
    """

    static: bool = False
    resistance: int = 0
    weight: int = 1
    layer: int = 1

    def __post_init__(self) -> None:
        check.set_fields(
            self,
            static=check.flag("static", self.static),
            resistance=check.amount("resistance", self.resistance),
            weight=check.amount("weight", self.weight),
            layer=check.layers("layer", self.layer),
        )


@dataclass(frozen=True, slots=True)
class Force:
    """A force pushes its own entity in every tick, or the entity `on`: a body can bear many."""

    direction: Direction
    strength: int = 1
    _: KW_ONLY
    on: int | None = None

    def __post_init__(self) -> None:
        checked_direction("direction", self.direction)
        on = None if self.on is None else check.entity_id("on", self.on)
        check.set_fields(self, strength=check.amount("strength", self.strength), on=on)

    def turned(self, turns: int) -> "Force":
        """Return the force after this many quarter turns clockwise."""
        return replace(self, direction=self.direction.turned(turns))


@dataclass(frozen=True, slots=True)
class ForceField:
    """A field is a belt or a wind. It puts one force on a body for each of its cells under it."""

    direction: Direction
    strength: int = 1

    def __post_init__(self) -> None:
        checked_direction("direction", self.direction)
        check.set_fields(self, strength=check.amount("strength", self.strength))

    def turned(self, turns: int) -> "ForceField":
        """Return the field after this many quarter turns clockwise."""
        return replace(self, direction=self.direction.turned(turns))


@dataclass(frozen=True, slots=True)
class Weld:
    """`Weld` makes the bodies `a` and `b` move as one. It goes on an entity of its own."""

    a: int
    b: int

    def __post_init__(self) -> None:
        check.set_fields(self, a=check.entity_id("a", self.a), b=check.entity_id("b", self.b))
        if self.a == self.b:
            raise InvalidValue(f"a weld joins two bodies, but both ends are entity {self.a}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Sensor:
    """A sensor is a plate, a goal or a sink.

    It reports the bodies with `layer & mask` that enter and leave it.
    """

    mask: int = ALL

    def __post_init__(self) -> None:
        check.set_fields(self, mask=check.layers("mask", self.mask))


@dataclass(frozen=True, slots=True, init=False)
class Barrier:
    """A barrier stops a step, in one of its `directions`, of a body with `layer & mask`.

    With a `LineCollider`, the line stops just those steps, whatever its `solid` says. On any other
    non-body it stops a body from newly covering its cells. On a movable body it does nothing.
    """

    mask: int
    directions: tuple[Direction, ...]

    def __init__(
        self, *, mask: int = ALL, directions: Direction | Iterable[Direction] = tuple(Direction)
    ) -> None:
        if isinstance(directions, str) or not isinstance(directions, Iterable):
            raise InvalidType(f"directions must be a list of Directions, not {directions!r}")
        given = [directions] if isinstance(directions, Direction) else directions
        chosen = {checked_direction("each of the directions", each) for each in given}
        ordered = tuple(direction for direction in Direction if direction in chosen)
        check.set_fields(self, mask=check.layers("mask", mask), directions=ordered)

    def turned(self, turns: int) -> "Barrier":
        """Return the barrier after this many quarter turns clockwise."""
        return replace(self, directions=tuple(each.turned(turns) for each in self.directions))
