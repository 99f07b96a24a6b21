"""Sokoban. It has no rule of its own: a player of strength 2 moves one box of resistance 1."""

from dataclasses import dataclass

import esper

from .. import Body, Direction, Look, Outcome, Piece, Position, World, physics
from ..components import Piston
from ..engine.levels import SokobanLevel, TextLevel
from .common import Goal, Player, PushingGame


@dataclass(frozen=True)
class Box:
    """`Box` is a body that belongs on a goal."""


LOOSE, HOME = Look("orange", figure="crate"), Look("green", figure="crate")
LEGEND = {
    "#": Piece(Body(static=True), join="all"),
    "@": [Body(), Player(strength=2), Look("blue", figure="face")],
    "$": [Body(resistance=1), Box()],
    ".": [Goal(), Look("green", figure="ring")],
}


def paint(world: World, box: int) -> None:
    """Turn a box green while it is on a goal, and count those that are not."""
    is_home = bool(world.at(world.get(box, Position), Goal))
    if is_home != (world.get(box, Look) == HOME):
        world.add(box, HOME if is_home else LOOSE)
        world.resources["loose"] += -1 if is_home else 1


class Sokoban(PushingGame):
    """`Sokoban` is one level of a collection, or a text level with a legend of its own."""

    hint = "Push every box onto a ring. You can push one box at a time, and never pull."
    features = ("alternate",)
    period = 2

    def __init__(self, level: SokobanLevel | TextLevel) -> None:
        super().__init__(level)
        if isinstance(level, SokobanLevel):  # it has one player, so no forces take turns
            self.legend, self.period = LEGEND, 1

    def systems(self) -> list[esper.Processor]:
        """Return the usual systems, whatever the level's rule and gravity."""
        return physics()

    def start(self) -> World:
        """Spawn the board, with nothing yet on the score."""
        world = super().start()
        boxes = world.ids(Box, Position).tolist()
        world.resources.update(moves=0, pushes=0, loose=len(boxes))
        for box in boxes:
            world.add(box, LOOSE)
            paint(world, box)
        return world

    def turn(self, world: World, way: Direction | None = None) -> None:
        """Push the player, and keep the score."""
        report = super().turn(world, way)
        for entity in (moved := report.moved):
            world.resources["pushes" if world.has(entity, Box) else "moves"] += 1
        for entity in [*moved, *report.placed]:
            if world.has(entity, Box):
                paint(world, entity)

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when every box is on a goal."""
        return None if world.resources["loose"] else "won"

    def status(self, world: World) -> str:
        return "moves {moves}    pushes {pushes}".format_map(world.resources)

    def fingerprint(self, world: World) -> str:
        """Say what is where. The score makes no difference, and nor does which box is which."""
        if isinstance(self.level, SokobanLevel):
            boxes = sorted(world.positions(world.ids(Box)).tolist())
            return f"{boxes} {world.positions(world.ids(Player)).tolist()}"
        movable = [entity for entity, (body,) in world.query(Body) if not body.static]
        return f"{sorted(repr(world.components(e)) for e in movable)} {world.query(Piston)}"
