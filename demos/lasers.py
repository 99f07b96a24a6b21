"""A laser puzzle. Pushing, fences, mirrors and beams are the engine's; only doors are new."""

from dataclasses import dataclass, replace

from .. import Body, Direction, Look, Outcome, Position, World
from ..engine import Beams
from ..systems import trace_beams
from .common import PushingGame, on_goal


@dataclass(frozen=True)
class Receiver:
    """`Receiver` is lit while a beam ends on it."""

    channel: str


@dataclass(frozen=True)
class Door:
    """`Door` is open while every receiver of its channel is lit. It cannot close on a body."""

    channel: str


def work_doors(world: World, beams: Beams) -> None:
    """A closed door is a static body, and an open one is only a position."""
    dark = set()
    for entity, (receiver,) in world.query(Receiver):
        is_lit = beams.lighting(entity)
        _show(world, entity, "disc" if is_lit else "ring")
        if not is_lit:
            dark.add(receiver.channel)
    for entity, (door, cell) in world.query(Door, Position):
        if door.channel not in dark and world.has(entity, Body):
            world.remove(entity, Body)
        elif door.channel in dark and not world.body_at(cell):
            world.add(entity, Body(static=True))
        _show(world, entity, "bars" if world.has(entity, Body) else "plate")


def _show(world: World, entity: int, figure: str) -> None:
    look = world.get(entity, Look, None) or Look()
    if look.figure != figure:
        world.add(entity, replace(look, figure=figure))


class Lasers(PushingGame):
    """The player must reach the goal, through doors that beams open."""

    features = ("alternate", "beams")

    def start(self) -> World:
        """Spawn the level, in which some receivers may be lit from the start."""
        world = super().start()
        work_doors(world, trace_beams(world))
        return world

    def turn(self, world: World, way: Direction | None = None) -> None:
        """Push the player, and see where the beams then go."""
        work_doors(world, super().turn(world, way).beams)

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when the player stands on a goal."""
        return "won" if on_goal(world) else None
