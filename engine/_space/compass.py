"""The eight unit steps, and the rules for the diagonal ones, as users name them."""

from typing import Any, Literal

from ...components import Direction
from ...components import _checks as check
from .._errors import InvalidValue
from .._kernels.packing import COMPASS_X, COMPASS_Y, NO_WAY
from .._kernels.steps import AVOID, CUT, SQUEEZE
from .._storage.built_ins import DIRECTIONS

Diagonal = Literal["cut", "avoid", "squeeze"]
Step = Direction | Any
"""A `Direction`, or for a diagonal a pair. Code that never asks for diagonals need not check."""

EIGHT_STEPS: tuple[Step, ...] = (*DIRECTIONS, *list(zip(COMPASS_X, COMPASS_Y, strict=True))[4:])
"""The step of each way: a `Direction`, or a pair for a diagonal."""
_PARTS: dict[Any, tuple[int, int, int]] = {
    step: (step[0], step[1], way if way < 4 else NO_WAY) for way, step in enumerate(EIGHT_STEPS)
}
_CORNER_RULES = {"cut": CUT, "avoid": AVOID, "squeeze": SQUEEZE}


def unit_step(step: Any) -> tuple[int, int, int]:
    """Return the dx, the dy and the way of a unit step, or raise. A diagonal has NO_WAY."""
    try:
        return _PARTS[step]
    except (KeyError, TypeError):
        pair = check.cell("step", step)
    if pair not in _PARTS:
        raise InvalidValue(
            f"step must lead to one of the eight next cells, as Direction.UP or (1, -1) does, "
            f"but is {pair}"
        )
    return _PARTS[pair]


def corner_rule(diagonal: Any) -> int:
    """Return the kernels' number for a rule of diagonal steps, or raise."""
    try:
        return _CORNER_RULES[diagonal]
    except (KeyError, TypeError):
        known = '"cut", "avoid" or "squeeze"'
        raise InvalidValue(f"diagonal must be {known}, not {diagonal!r}") from None
