"""The same forces under two rules, side by side: a system of our own replaces the mover."""

from typing import TYPE_CHECKING

import esper

from .. import Position, System, World
from ..systems import ForceScheduler, MovementClaim, Schedule
from .common import PushingGame

if TYPE_CHECKING:
    from ..systems.view import Canvas


class TwoRules(System):
    """`TwoRules` gives the forces left of `middle` to "alternate", and the others to "sum"."""

    def __init__(self, middle: float) -> None:
        self.middle = middle
        self.movers = MovementClaim("alternate"), MovementClaim("sum")

    def update(self, world: World) -> None:
        """Run each mover on its half of the schedule."""
        whole = world.report.schedule
        if whole is None:
            return
        halves = [
            [push for push in whole if (world.get(push.entity, Position).x > self.middle) == right]
            for right in (False, True)
        ]
        for mover, pushes in zip(self.movers, halves, strict=True):
            world.report.schedule = Schedule(pushes, whole.order)
            mover.update(world)
        world.report.schedule = whole


class Tug(PushingGame):
    """Each lane of the left half is repeated in the right half."""

    rate = 2
    features = ("alternate", "sum")

    def systems(self) -> list[esper.Processor]:
        """Return the built-in scheduler, and two movers."""
        return [ForceScheduler(), TwoRules(self.level.width / 2)]

    def start(self) -> World:
        """Leave room above the lanes for their headings."""
        self.bounds = 0, -2, self.level.width, self.level.height
        return super().start()

    def annotate(self, world: World, canvas: "Canvas") -> None:
        """Name each half."""
        halves = {'"alternate"': "forces take turns", '"sum"': "forces add and cancel"}
        for share, (rule, meaning) in zip((0.25, 0.75), halves.items(), strict=True):
            canvas.text((self.level.width * share, -1.25), rule, "white", size=0.9)
            canvas.text((self.level.width * share, -0.5), meaning, "gray", size=0.55)

    def status(self, world: World) -> str:
        """Return which way goes first in the coming tick."""
        return f"tick {world.tick}    {'right' if world.tick % 2 else 'left'} goes first"
