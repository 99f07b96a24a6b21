"""A snake under gravity. Welds make it fall as one, and `claims.place` makes it slither."""

from dataclasses import dataclass
from itertools import pairwise

import esper

from ..components import Body, Direction, Look, Position, Weld
from ..engine import System, World, spatial
from ..systems.view import Outcome
from .base import Goal, LevelDemo, Player

_SKIN = Look("#3aa876")


@dataclass(frozen=True)
class Segment:
    """`Segment` is a part of the snake, counted from 0 at its head."""

    number: int


@dataclass(frozen=True)
class Fruit:
    """`Fruit` is a body that the snake eats, and that makes it one segment longer."""


def segments_of(world: World) -> list[int]:
    """Return the snake, head first."""
    found = sorted(world.query(Segment, Body), key=lambda pair: pair[1][0].number)
    return [entity for entity, _ in found]


class Slither(System):
    """`Slither` moves the head where the player asked, and each segment to the one before it."""

    def update(self, world: World) -> None:
        """Eat or push whatever is ahead, and then follow the head."""
        direction, snake = world.resources.pop("heading", None), segments_of(world)
        if not (direction and snake):
            return
        cells = [world.get(segment, Position) for segment in snake]
        if spatial.barred(world, cells[0], direction, mover=snake[0]):
            return
        ahead = world.body_at(cells[0] + direction)
        if eats := ahead and world.has(ahead, Fruit):
            world.despawn(ahead)
        elif ahead:
            load = spatial.group(world, ahead, direction, fixed=snake)
            if load.cause:
                return
            world.report.claims.move(load.bodies, direction)
        world.report.claims.place(snake, [cells[0] + direction, *cells[:-1]])
        if eats:
            tail = world.spawn(cells[-1], Body(), Segment(len(snake)), _look_of(len(snake)))
            world.spawn(Weld(snake[-1], tail), _SKIN)


def _look_of(number: int) -> Look:
    color = _SKIN.color if number % 2 else "green"
    return Look(color, figure="disc" if number else "face")


class Snake(LevelDemo):
    """The snake must eat every fruit and then reach the goal, without falling off the level."""

    settles = True
    components = (Player, Goal, Segment, Fruit)
    features = ("gravity", "spatial")

    def systems(self) -> list[esper.Processor]:
        """Return the systems. A snake that has moved is claimed, and falls in the next tick."""
        return [Slither(), *super().systems()]

    def start(self) -> World:
        """Spawn the level, and weld the snake together."""
        world = super().start()
        for number, segment in enumerate(snake := segments_of(world)):
            world.add(segment, _look_of(number))
        for a, b in pairwise(snake):
            world.spawn(Weld(a, b), _SKIN)
        return world

    def move(self, world: World, direction: Direction) -> None:
        """Leave the direction for `Slither`."""
        world.resources["heading"] = direction

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" on the goal with no fruit left, and "lost" if anything has fallen out."""
        if any(cell.y > self.level.height + 2 for _, (cell, _) in world.query(Position, Body)):
            return "lost"
        return "won" if not world.query(Fruit) and self.on_goal(world) else None

    def status(self, world: World) -> str:
        """Return how much is left to eat."""
        return f"fruit left {len(world.query(Fruit))}"
