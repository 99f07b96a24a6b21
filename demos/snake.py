"""A snake under gravity. Welds make it fall as one, and `world.place` makes it slither."""

from dataclasses import dataclass
from itertools import pairwise

from .. import Body, Direction, Look, Outcome, Position, Weld, World, spatial
from .common import PushingGame, on_goal

_SKIN = Look("#3aa876")
_LONGEST_FALL = 1000  # ticks


@dataclass(frozen=True)
class Segment:
    """`Segment` is a part of the snake, counted from 0 at its head."""

    number: int


@dataclass(frozen=True)
class Fruit:
    """`Fruit` is a body that the snake eats, and that makes it one segment longer."""


def segments_of(world: World) -> list[int]:
    """Return the snake, head first."""
    return sorted(world.ids(Segment, Body).tolist(), key=lambda e: world.get(e, Segment).number)


def slither(world: World, snake: list[int], way: Direction) -> None:
    """Eat or push whatever is ahead, and move each segment to the one before it."""
    cells = [world.get(segment, Position) for segment in snake]
    if spatial.barred(world, cells[0], way, mover=snake[0]):
        return
    ahead = world.body_at(cells[0] + way)
    if eats := ahead and world.has(ahead, Fruit):
        world.despawn(ahead)
    elif ahead:
        load = spatial.group(world, ahead, way, fixed=snake)
        if load.cause:
            return
        world.place(load.bodies, world.positions(load.bodies) + way)
    world.place(snake, [cells[0] + way, *cells[:-1]])
    if eats:
        tail = world.spawn(cells[-1], Body(), Segment(len(snake)), _look_of(len(snake)))
        world.spawn(Weld(snake[-1], tail), _SKIN)


def _look_of(number: int) -> Look:
    color = _SKIN.color if number % 2 else "green"
    return Look(color, figure="disc" if number else "face")


class Snake(PushingGame):
    """The snake must eat every fruit and then reach the goal, without falling off the level."""

    features = ("gravity", "spatial")

    def start(self) -> World:
        """Spawn the level, and weld the snake together."""
        world = super().start()
        for number, segment in enumerate(snake := segments_of(world)):
            world.add(segment, _look_of(number))
        for a, b in pairwise(snake):
            world.spawn(Weld(a, b), _SKIN)
        return world

    def turn(self, world: World, way: Direction | None = None) -> None:
        """Slither, and then let things fall until they rest or the game has ended."""
        if way and (snake := segments_of(world)):
            slither(world, snake, way)
        for _ in range(_LONGEST_FALL):
            if self.outcome(world) or not world.step().moved:
                break

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" on the goal with no fruit left, and "lost" if anything has fallen out."""
        if any(cell.y > self.level.height + 2 for _, (cell, _) in world.query(Position, Body)):
            return "lost"
        return "won" if on_goal(world) and not world.first(Fruit) else None

    def status(self, world: World) -> str:
        """Return how much is left to eat."""
        return f"fruit left {len(world.ids(Fruit))}"
