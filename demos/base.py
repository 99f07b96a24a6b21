"""What the demos share: a player, goals, a written solution and a level to start from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import esper

from ..components import Body, Direction, Piston, Position, Rotator
from ..engine import Report, World
from ..engine.levels import Piece, TextLevel, UserComponent, spawn_level
from ..systems import Pistons, Rotators, physics
from ..systems.view import Game

LEVELS = Path(__file__).parent / "levels"
MOVES: dict[str, Direction | None] = {way.name[0]: way for way in Direction} | {".": None}


@dataclass(frozen=True)
class Player:
    """`Player` is the body that the keys push.

    It can move whatever has less resistance than its strength.
    """

    strength: int = 2


@dataclass(frozen=True)
class Goal:
    """`Goal` is a cell to be reached."""


class Demo(Game):
    """`Demo` is a game that can also be played from a string of moves, and printed."""

    components: Sequence[type] = (Player, Goal)
    solution = ""
    """One of `LURD` for each tick, or a dot to wait. A demo with no goal just shows itself off."""
    size = (0, 0)
    """The width and height of the level as drawn."""
    characters: Mapping[int, str] = {}
    """How the entities that `start` made are printed."""
    stacks: Mapping[str, str] = {}
    """Characters that stand for several others in one cell, as `{"*": "$."}`."""

    def player(self, world: World) -> int | None:
        """Return the first body with a `Player`."""
        return next((entity for entity, _ in world.query(Player, Body)), None)

    def move(self, world: World, direction: Direction) -> None:
        """Push every player."""
        for entity, (player, _) in world.query(Player, Body):
            world.push(entity, direction, player.strength)

    def on_goal(self, world: World) -> bool:
        """Tell whether a player stands on a goal."""
        for _, (cell, _) in world.query(Position, Player):
            for entity in world.at(cell):
                if world.has(entity, Goal):
                    return True
        return False

    def can_be_won(self, world: World) -> bool:
        """Tell whether the level has a goal at all."""
        return type(self).outcome is not Game.outcome

    def fingerprint(self, world: World) -> str:
        """Return a text that is equal for worlds in which the same moves would do the same."""
        return world.state_hash(tick=False)

    def worth_trying(self, world: World, moves: str, so_far: str) -> str:
        """Return those of the moves that can follow `so_far` in a shortest solution."""
        return moves

    def was_only_a_step(self, world: World) -> bool:
        """Tell whether the last turn did nothing but step the one player, and set nothing going.

        After two such turns, a solver need try neither a wait nor a step straight back.
        """
        return False

    def replay(self, world: World, moves: str) -> Iterator[Report]:
        """Run a tick for each move, as the reports are asked for."""
        return (self.turn(world, MOVES[move]) for move in moves.upper())

    def remember(self, spawned: Mapping[str, list[int]]) -> None:
        """Note each entity's character from what `spawn_level` returned."""
        self.characters = {e: key for key in spawned if len(key) == 1 for e in spawned[key]}


class LevelDemo(Demo):
    """`LevelDemo` is a game whose world is a text level, its rule, and the game's own systems."""

    def __init__(self, level: TextLevel) -> None:
        self.level = level
        self.title, self.hint, self.solution = level.title, level.hint, level.solution
        self.size = level.width, level.height
        self.stacks = {key: entry for key, entry in level.legend.items() if isinstance(entry, str)}

    def systems(self) -> list[esper.Processor]:
        """Return the systems of a tick, in order."""
        scheduler, mover, *rest = physics(self.level.rule, gravity=self.level.gravity)
        pistons = [Pistons()] * self.uses(Piston)
        rotators = [Rotators()] * self.uses(Rotator)
        return [scheduler, *pistons, mover, *rotators, *rest]

    def parts(self) -> list[object]:
        """Return every component in the level's legend and on its lines."""
        pieces = [each.components for each in self.level.legend.values() if isinstance(each, Piece)]
        return [part for entry in (*pieces, *self.level.lines) for part in entry]

    def uses(self, kind: type) -> bool:
        """Tell whether the level has a component of this type, or names one."""
        names = (x.name if isinstance(x, UserComponent) else type(x).__name__ for x in self.parts())
        return kind.__name__ in names

    def start(self) -> World:
        """Spawn the level."""
        world = World(self.systems())
        self.remember(spawn_level(world, self.level, components=self.components))
        return world
