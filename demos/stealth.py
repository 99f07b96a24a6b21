"""Slip past guards, who give chase. Each sees exactly the cone that is drawn for its `Vision`."""

import math
from dataclasses import dataclass, replace

import esper

from .. import Body, Link, Outcome, Position, System, World, paths, sight
from ..components import Vision
from ..engine import InvalidValue
from .common import MOVES, Player, PushingGame, on_goal

_LONGEST_CHASE = 100  # steps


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


class Chasing(Link):
    """A guard who is chasing has seen this player, and leaves its round while the player lasts."""


class Chase(System):
    """`Chase` sends guards after the players that they have seen, round fences and each other."""

    def update(self, world: World) -> None:
        """Take a step with each guard, or make the arrest from the next cell."""
        for guard, (chasing, vision, body) in world.query(Chasing, Vision, Body):
            goal = world.get(chasing.target, Position)
            if path := paths.find_path(world, guard, goal, _LONGEST_CHASE):
                world.add(guard, replace(vision, facing=path[0]))
                if len(path) == 1:
                    world.resources["caught"] = True
                else:
                    world.push(guard, path[0], body.resistance + 1)


class Walk(System):
    """`Walk` runs before the scheduler, so that its pushes count in this tick."""

    def update(self, world: World) -> None:
        """Turn each guard, and push it along its round."""
        for guard, (patrol, vision) in world.query(Patrol, Vision, without=Chasing):
            letter = patrol.route[patrol.step]
            if direction := MOVES[letter.upper()]:
                world.add(guard, replace(vision, facing=direction))
                if letter.isupper():
                    world.push(guard, direction, world.get(guard, Body).resistance + 1)


class Watch(System):
    """`Watch` runs after the moves."""

    def update(self, world: World) -> None:
        """Advance the round of each guard who was not held up, and begin any chase."""
        players = world.ids(Player, Position).tolist()
        for guard, (patrol, vision) in world.query(Patrol, Vision, without=Chasing):
            if not patrol.route[patrol.step].isupper() or guard in world.report.claims:
                world.add(guard, replace(patrol, step=(patrol.step + 1) % len(patrol.route)))
            if seen := [player for player in players if sees(world, guard, player)]:
                world.add(guard, replace(vision, color="red"), Chasing(seen[0]))


def sees(world: World, guard: int, target: int) -> bool:
    """Tell whether the middle of the target's cell is in the guard's cone, with nothing between."""
    vision = world.get(guard, Vision)
    (x0, y0), (x1, y1) = world.get(guard, Position), world.get(target, Position)
    turn = math.atan2(y1 - y0, x1 - x0) - math.atan2(vision.facing[1], vision.facing[0])
    return (
        math.hypot(x1 - x0, y1 - y0) <= vision.radius
        and abs(math.degrees(math.remainder(turn, math.tau))) <= vision.fov / 2
        and sight.line_of_sight(world, guard, target)
    )


class Stealth(PushingGame):
    """The player must reach the goal without being caught."""

    rate = 5
    features = ("alternate", "sight", "paths")

    def systems(self) -> list[esper.Processor]:
        """Return the systems: guards choose, everyone moves, and guards look."""
        return [Walk(), Chase(), *super().systems(), Watch()]

    def outcome(self, world: World) -> Outcome | None:
        """Return "lost" once the player is caught, and "won" on the goal."""
        if world.resources.get("caught"):
            return "lost"
        return "won" if on_goal(world) else None
