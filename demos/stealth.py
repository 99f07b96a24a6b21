"""Slip past guards. A guard sees exactly the cone that the view draws for its `Vision`."""

import math
from dataclasses import dataclass, replace

import esper

from ..components import Body, Position, Vision
from ..engine import InvalidValue, System, World
from ..engine.sight import line_of_sight
from ..systems.view import Outcome
from .base import MOVES, Goal, LevelDemo, Player


@dataclass(frozen=True)
class Patrol:
    """`Patrol` is a round of `LURD` steps, walked for ever.

    A lower-case letter turns without walking.
    """

    route: str
    step: int = 0

    def __post_init__(self) -> None:
        if not self.route or not set(self.route.upper()) <= MOVES.keys():
            raise InvalidValue(f"route must be made of L, U, R, D and dots, not {self.route!r}")
        if not 0 <= self.step < len(self.route):
            raise InvalidValue(f"step {self.step} is not on a route of {len(self.route)} steps")


class Walk(System):
    """`Walk` runs before the scheduler, so that its pushes count in this tick."""

    def update(self, world: World) -> None:
        """Turn each guard, and push it along its round."""
        for guard, (patrol, vision) in world.query(Patrol, Vision):
            letter = patrol.route[patrol.step]
            if direction := MOVES[letter.upper()]:
                world.add(guard, replace(vision, facing=direction))
                if letter.isupper():
                    world.push(guard, direction, world.get(guard, Body).resistance + 1)


class Watch(System):
    """`Watch` runs after the moves."""

    def update(self, world: World) -> None:
        """Advance the round of each guard who was not held up, and raise the alarm."""
        players = [entity for entity, _ in world.query(Player)]
        for guard, (patrol, vision) in world.query(Patrol, Vision):
            if not patrol.route[patrol.step].isupper() or guard in world.report.claims:
                world.add(guard, replace(patrol, step=(patrol.step + 1) % len(patrol.route)))
            if any(sees(world, guard, player) for player in players):
                world.add(guard, replace(vision, color="red"))
                world.resources["seen"] = True


def sees(world: World, guard: int, target: int) -> bool:
    """Tell whether the middle of the target's cell is in the guard's cone, with nothing between."""
    vision = world.get(guard, Vision)
    (x0, y0), (x1, y1) = world.get(guard, Position), world.get(target, Position)
    turn = math.atan2(y1 - y0, x1 - x0) - math.atan2(vision.facing[1], vision.facing[0])
    return (
        math.hypot(x1 - x0, y1 - y0) <= vision.radius
        and abs(math.degrees(math.remainder(turn, math.tau))) <= vision.fov / 2
        and line_of_sight(world, guard, target)
    )


class Stealth(LevelDemo):
    """The player must reach the goal unseen."""

    rate = 5
    components = (Player, Goal, Patrol)
    features = ("alternate", "sight")

    def systems(self) -> list[esper.Processor]:
        """Return the systems: guards choose, everyone moves, and guards look."""
        return [Walk(), *super().systems(), Watch()]

    def outcome(self, world: World) -> Outcome | None:
        """Return "lost" once the player is seen, and "won" on the goal."""
        if world.resources.get("seen"):
            return "lost"
        return "won" if self.on_goal(world) else None
