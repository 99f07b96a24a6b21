"""Step a world at a steady rate from a game's own frames."""

import math
from typing import Any

import esper

from ..components import _checks as check
from ._errors import InvalidValue
from ._tick.report import Report
from ._world import World

_ROUNDING = 1e-9  # six frames of 1/60 s must make a tick of 1/10 s


class FixedStep(esper.Processor):
    """This processor steps `world` `rate` times a second, as `esper.process(dt)` gives it time.

    After a stall it runs at most `max_ticks` in one frame and lets the rest go, so that a slow
    machine cannot fall ever further behind. Plain processors in the tick get the tick's length.
    """

    def __init__(self, world: World, rate: float, *, max_ticks: int = 10) -> None:
        if not 0 < check.real("rate", rate) < math.inf:
            raise InvalidValue(f"rate must be a positive number of ticks a second, not {rate}")
        self.world: World = world
        self.rate: float = rate
        self.max_ticks: int = check.whole("max_ticks", max_ticks, 1, check.MAX_AMOUNT)
        self.alpha: float = 0.0
        """How far the frame is from the last tick to the next, from 0 to 1, for easing."""
        self.reports: list[Report] = []
        """The reports of the ticks that the last frame ran."""

    def process(self, dt: float, *args: Any, **kwargs: Any) -> None:
        """Run the ticks that fall due in `dt` more seconds."""
        if not 0 <= check.real("dt", dt) < math.inf:
            raise InvalidValue(f"dt must be the frame's length in seconds, not {dt}")
        due = math.floor(self.alpha + dt * self.rate + _ROUNDING)
        self.alpha = max(self.alpha + dt * self.rate - due, 0.0)
        self.reports = [self.world.step(1 / self.rate) for _ in range(min(due, self.max_ticks))]
