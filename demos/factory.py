"""A factory under the rule "flow". Belts are the engine's; spawners, welders and sinks are ours."""

from dataclasses import dataclass

import esper

from .. import Body, Link, Look, Position, System, Weld, World
from ..engine.spatial import bodies_on, welded
from .common import PushingGame


@dataclass(frozen=True)
class Spawner:
    """`Spawner` puts a part on its cell every so many ticks, if the cell is free."""

    every: int
    color: str


@dataclass(frozen=True)
class Part:
    """`Part` is what the belts carry."""


@dataclass(frozen=True)
class Welder:
    """`Welder` joins two loose parts that are on it at the same time."""


@dataclass(frozen=True)
class Sink:
    """`Sink` ships a part that comes onto it, with whatever is welded to that part."""


class Seam(Link, despawns=True):
    """`Seam` is on a weld, which then goes when its pair is shipped."""


class Ship(System):
    """`Ship` runs before the moves, so that a part is seen to arrive before it goes."""

    def update(self, world: World) -> None:
        """Empty the sinks."""
        sinks = [sink for sink, _ in world.query(Sink)]
        arrived = {part for sink in sinks for part in _parts_on(world, sink)}
        pieces = {tuple(welded(world, part)) for part in arrived}
        world.despawn_many([part for piece in pieces for part in piece])
        world.resources["parts"] += sum(map(len, pieces))
        world.resources["pairs"] += sum(len(piece) > 1 for piece in pieces)


class Spawn(System):
    """`Spawn` feeds the belts."""

    def update(self, world: World) -> None:
        """Make the parts that are due."""
        for _, (spawner, cell) in world.query(Spawner, Position):
            if world.tick % max(spawner.every, 1) == 0 and world.body_at(cell) is None:
                world.spawn(cell, Body(), Part(), Look(spawner.color, figure="crate"))


class Join(System):
    """`Join` works the welders."""

    def update(self, world: World) -> None:
        """Weld each new pair."""
        for welder, _ in world.query(Welder):
            loose = [part for part in _parts_on(world, welder) if len(welded(world, part)) == 1]
            if len(loose) == 2:
                world.spawn(Weld(*loose), Seam(loose[0]))


def _parts_on(world: World, entity: int) -> list[int]:
    return [body for body in bodies_on(world, entity) if world.has(body, Part)]


class Factory(PushingGame):
    """The factory runs by itself, and the player can get in its way."""

    rate = 4
    features = ("flow",)

    def systems(self) -> list[esper.Processor]:
        """Return the systems: the machines work, and then the belts move."""
        return [Ship(), Spawn(), Join(), *super().systems()]

    def start(self) -> World:
        """Spawn the level, with nothing shipped yet."""
        world = super().start()
        world.resources.update(parts=0, pairs=0)
        return world

    def status(self, world: World) -> str:
        """Return what has been shipped."""
        return "shipped {parts} parts    {pairs} welded pairs".format_map(world.resources)
