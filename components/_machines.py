"""The parts of machines, which the optional systems `Pistons` and `Rotators` work."""

from dataclasses import KW_ONLY, dataclass, replace

from . import _checks as check
from ._errors import InvalidValue
from ._grid import Direction, checked_direction


@dataclass(frozen=True, slots=True)
class Piston:
    """A piston is on a body, and has a head in the cell ahead of its position while `extended`.

    A game sets `active`, and `Pistons` sets `extended`. It moves a load whose total resistance is
    under its `strength`. A `sticky` one pulls its load back as it retracts.

    If you give an extended piston a new `Piston` of the same direction, it stays extended until the
    system retracts it. If the new one has another direction, or you remove the component, the head
    goes at once. That holds too if you add cells to its `Shape` or take some away in the same call.

    To turn an extended piston yourself, give it the turned `Shape` and a `Piston` with the new
    direction and `extended=True`. Do so in one call if the body has several cells. A `Piston` that
    comes without a change of shape only aims the body anew, so the cell in the old direction goes
    as its head.
    """

    direction: Direction
    _: KW_ONLY
    active: bool = False
    sticky: bool = False
    strength: int = 1
    extended: bool = False

    def __post_init__(self) -> None:
        checked_direction("direction", self.direction)
        check.set_fields(
            self,
            active=check.flag("active", self.active),
            sticky=check.flag("sticky", self.sticky),
            strength=check.amount("strength", self.strength),
            extended=check.flag("extended", self.extended),
        )

    def turned(self, turns: int) -> "Piston":
        """Return the piston after this many quarter turns clockwise."""
        return replace(self, direction=self.direction.turned(turns))


@dataclass(frozen=True, slots=True)
class Rotator:
    """A rotator is on a non-body. While `active`, it turns the welded unit that covers its cell.

    `turns` is 1 for a quarter turn clockwise in each tick, or -1 for the other way.
    """

    turns: int = 1
    _: KW_ONLY
    active: bool = True

    def __post_init__(self) -> None:
        if check.real("turns", self.turns) not in (1, -1):
            raise InvalidValue(f"turns must be 1 or -1, not {self.turns}")
        check.set_fields(self, turns=int(self.turns), active=check.flag("active", self.active))
