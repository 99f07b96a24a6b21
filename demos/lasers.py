"""A laser puzzle. Pushing, fences, mirrors and beams are the engine's; only doors are new."""

from dataclasses import dataclass, replace
from functools import cached_property

import esper

from ..components import Body, Look, Position, Rotator
from ..engine import Beams, System, World
from ..systems import trace_beams
from ..systems.view import Outcome
from .base import Goal, LevelDemo, Player


@dataclass(frozen=True)
class Receiver:
    """`Receiver` is lit while a beam ends on it."""

    channel: str


@dataclass(frozen=True)
class Door:
    """`Door` is open while every receiver of its channel is lit. It cannot close on a body."""

    channel: str


class OpenDoors(System):
    """`OpenDoors` runs after `Raycast`, and reads its beams."""

    def update(self, world: World) -> None:
        """Open and close the doors."""
        vars(world.report)["doors_moved"] = work_doors(world, world.report.beams)


def work_doors(world: World, beams: Beams) -> bool:
    """Open and close the doors, and tell whether any has moved.

    A closed door is a static body, and an open one is only a position.
    """
    dark, has_moved = set(), False
    for entity, (receiver, look) in world.query(Receiver, Look):
        lit = beams.lighting(entity)
        _show(world, entity, look, "disc" if lit else "ring")
        if not lit:
            dark.add(receiver.channel)
    for entity, (door, look) in world.query(Door, Look):
        closed, powered = world.has(entity, Body), door.channel not in dark
        if closed and powered:
            world.remove(entity, Body)
            closed, has_moved = False, True
        elif not (closed or powered or world.body_at(world.get(entity, Position))):
            world.add(entity, Body(static=True))
            closed = has_moved = True
        _show(world, entity, look, "bars" if closed else "plate")
    return has_moved


def _show(world: World, entity: int, look: Look, figure: str) -> None:
    if look.figure != figure:
        world.add(entity, replace(look, figure=figure))


class Lasers(LevelDemo):
    """The player must reach the goal, through doors that beams open."""

    components = (Player, Goal, Receiver, Door)
    features = ("alternate", "beams")

    def systems(self) -> list[esper.Processor]:
        """Return the systems, of which the doors come last."""
        return [*super().systems(), OpenDoors()]

    def start(self) -> World:
        """Spawn the level, in which some receivers may be lit from the start."""
        world = super().start()
        for kind in Receiver, Door:
            for entity, _ in world.query(kind, without=Look):
                world.add(entity, Look())
        work_doors(world, trace_beams(world))
        return world

    def was_only_a_step(self, world: World) -> bool:
        """Tell whether the one player moved, and no other body and no door did."""
        if not self._has_plain_rules or vars(world.report)["doors_moved"]:
            return False
        players = world.query(Player)
        return len(players) == 1 and world.report.moved == [players[0][0]]

    @cached_property
    def _has_plain_rules(self) -> bool:
        return type(self) is Lasers and not (self.level.gravity or self.uses(Rotator))

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when the player stands on a goal."""
        return "won" if self.on_goal(world) else None
