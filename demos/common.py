"""What several demos share: players whom the keys push, and goals."""

from dataclasses import dataclass
from pathlib import Path

from .. import Body, Direction, GridGame, Position, World
from ..components import Piston, Rotator
from ..systems import MovementClaim, Pistons, Rotators

LEVELS = Path(__file__).parent / "levels"
MOVES: dict[str, Direction | None] = {way.name[0]: way for way in Direction} | {".": None}


@dataclass(frozen=True)
class Player:
    """A player can move whatever has less resistance than its strength."""

    strength: int = 2


@dataclass(frozen=True)
class Goal:
    """`Goal` is a cell to be reached."""


def push_players(world: World, way: Direction) -> None:
    """Have every player try to go this way in the coming tick."""
    for entity, (player, _) in world.query(Player, Body):
        world.push(entity, way, player.strength)


def on_goal(world: World) -> bool:
    """Tell whether a player stands on a goal."""
    return any(World.at(world, cell, Goal) for _, (cell, _) in world.query(Position, Player))


def add_machines(world: World) -> None:
    """Give a world the systems for its pistons and rotators, if it has any."""
    has_mover = any(isinstance(system, MovementClaim) for system in world.systems)
    if has_mover and world.first(Piston):
        world.systems.add(Pistons(), before=MovementClaim)
    if has_mover and world.first(Rotator):
        world.systems.add(Rotators(), after=MovementClaim)


class PushingGame(GridGame):
    """In this game a turn pushes every player, and then runs a tick."""

    def start(self) -> World:
        """Spawn the level, whose machines then work."""
        world = super().start()
        add_machines(world)
        return world

    def player(self, world: World) -> int | None:
        """Return the first body with a `Player`."""
        return world.first(Player, Body)

    def move(self, world: World, direction: Direction) -> None:
        """Push every player."""
        push_players(world, direction)
