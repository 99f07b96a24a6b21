"""Sokoban. It has no rule of its own: a player of strength 2 moves one box of resistance 1."""

from dataclasses import dataclass
from functools import cached_property

from ..components import Body, Look, Piston, Position, Rotator, Shape
from ..engine import System, World
from ..engine.levels import Piece, SokobanLevel, TextLevel, spawn_level
from ..systems import MovementClaim, Pistons, Rotators, physics
from ..systems.view import Outcome
from .base import Demo, Goal, Player
from .sokoban_shortcuts import Shortcuts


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


class KeepScore(System):
    """`KeepScore` counts moves and pushes, and turns a box green while it is on a goal."""

    def update(self, world: World) -> None:
        """Read what moved in this tick."""
        for entity in world.report.moved:
            if world.has(entity, Box):
                world.resources["pushes"] += 1
                _paint(world, entity)
            else:
                world.resources["moves"] += 1
        for entity in world.report.placed:
            if world.has(entity, Box):
                _paint(world, entity)


def _paint(world: World, box: int) -> None:
    home = any(world.has(entity, Goal) for entity in world.at(world.get(box, Position)))
    if home != (world.get(box, Look) == HOME):
        world.add(box, HOME if home else LOOSE)
        world.resources["loose"] += -1 if home else 1


def _is_classic_piece(world: World, entity: int) -> bool:
    parts = [part for part in world.components(entity) if not isinstance(part, Look | Position)]
    if Body(static=True) in parts or Goal() in parts:
        parts = [part for part in parts if not isinstance(part, Shape)]
    return parts in ([Body(static=True)], [Goal()], [Body(resistance=1), Box()], [Body(), Player()])


class Sokoban(Demo):
    """`Sokoban` is one level of a collection, or a text level with a legend of its own."""

    hint = "Push every box onto a ring. You can push one box at a time, and never pull."
    components = (Player, Goal, Box)
    features = ("alternate",)

    def __init__(self, level: SokobanLevel | TextLevel) -> None:
        self.level = level
        self.title, self.size = level.title, (level.width, level.height)
        solutions = level.solutions if isinstance(level, SokobanLevel) else [level.solution]
        self.solution = solutions[0] if solutions else ""
        self.stacks = {"*": "$.", "+": "@."}

    def start(self) -> World:
        """Spawn the board."""
        world = World([*physics(), KeepScore()])
        legend = LEGEND if isinstance(self.level, SokobanLevel) else None
        self.remember(spawn_level(world, self.level, legend=legend, components=self.components))
        if world.query(Piston):
            world.systems.add(Pistons(), before=MovementClaim)
        if world.query(Rotator):
            world.systems.add(Rotators(), after=MovementClaim)
        boxes = [box for box, _ in world.query(Box, Position)]
        world.resources.update(moves=0, pushes=0, loose=len(boxes))
        for box in boxes:
            world.add(box, LOOSE)
            _paint(world, box)
        return world

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when every box is on a goal."""
        return None if world.resources["loose"] else "won"

    def fingerprint(self, world: World) -> str:
        """Return a text for the cells of the bodies.

        Classic boxes are alike and the score does not matter, so this is coarser than the hash.
        """
        if not self._is_classic:  # then boxes may differ, and machines have states
            return f"{world.query(Position, Body)} {world.query(Piston)}"
        boxes = sorted([(cell.x, cell.y) for _, (cell, _) in world.query(Position, Box)])
        others = [(cell.x, cell.y) for _, (cell, _) in world.query(Position, Body, without=Box)]
        return f"{boxes} {others}"

    def worth_trying(self, world: World, moves: str, so_far: str) -> str:
        """Leave out the moves that no shortest solution has, if the rules are the classic ones."""
        return self._shortcuts.of(world, moves, so_far) if self._shortcuts else moves

    @cached_property
    def _shortcuts(self) -> Shortcuts | None:
        """A subclass or a level's own legend may bring other rules, and then there are none."""
        is_plain = type(self) is Sokoban and self._is_classic
        return Shortcuts(self.start(), self.size) if is_plain else None

    @cached_property
    def _is_classic(self) -> bool:
        world = self.start()
        pieces = (_is_classic_piece(world, entity) for entity, _ in world.query())
        return all(pieces) and len(world.query(Player)) == 1

    def status(self, world: World) -> str:
        """Return the score."""
        return "moves {moves}    pushes {pushes}".format_map(world.resources)
