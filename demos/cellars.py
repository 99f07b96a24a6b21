"""A puzzle in the fog, with doors that only some can pass, and monsters on one distance field."""

from dataclasses import dataclass, replace

from .. import Body, Direction, Outcome, Position, World, paths, sight
from .common import Player, PushingGame, on_goal

SIGHT, SCENT = 7, 30  # how far the player sees, and in steps how far monsters follow
WITH_KEY = 4  # the layer of a player who has the key. Monsters are on layer 1, and others on 2

Cells = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Monster:
    """A monster sleeps until it sees the player. It then moves in every second turn."""

    awake: bool = False


@dataclass(frozen=True)
class Key:
    """`Key` puts its finder on a layer that locked doors let through."""


def in_sight(world: World) -> Cells:
    """Return the cells that players see. The rule is symmetric, so they are seen from those too."""
    players = world.ids(Player, Position).tolist()
    views = [sight.visible_cells(world, player, SIGHT, symmetric=True) for player in players]
    return frozenset((x, y) for view in views for x, y in view.tolist())


def hunt(world: World) -> None:
    """Push each waking monster toward the nearest player, or strike from the next cell."""
    if hunters := [entity for entity, (monster, _) in world.query(Monster, Body) if monster.awake]:
        field = paths.distances(world, world.positions(world.ids(Player, Position)), SCENT)
        cells = world.positions(hunters)
        if (field.at_many(cells) == 1).any():
            world.resources["caught"] = True
        else:
            world.push_many(hunters, field.toward_many(cells))


def explore(world: World) -> None:
    """Pick up keys, remember what is in sight, and wake the monsters there."""
    for finder, (cell, body, _) in world.query(Position, Body, Player):
        for key in world.at(cell, Key):
            world.despawn(key)
            world.add(finder, replace(body, layer=WITH_KEY))
    seen = in_sight(world)
    world.resources["explored"] = world.resources.get("explored", frozenset()) | seen
    for entity, (monster, cell) in world.query(Monster, Position):
        if not monster.awake and cell in seen:
            world.add(entity, Monster(awake=True))


class Cellars(PushingGame):
    """The player must find the key, and then the stairs."""

    features = ("alternate", "sight", "paths")

    def start(self) -> World:
        """Spawn the level, and take a first look."""
        explore(world := super().start())
        return world

    def turn(self, world: World, way: Direction | None = None) -> None:
        """Monsters choose, everyone moves at once, and the player looks round."""
        if world.tick % 2 == 0:
            hunt(world)
        super().turn(world, way)
        explore(world)

    def outcome(self, world: World) -> Outcome | None:
        """Return "lost" once a monster has struck, and "won" on the stairs."""
        if world.resources.get("caught"):
            return "lost"
        return "won" if on_goal(world) else None

    def status(self, world: World) -> str:
        """Say what to look for, until the game is over."""
        if self.outcome(world):
            return ""
        return "find the key" if world.first(Key) else "find the stairs"

    def fog_cells_in_sight(self, world: World) -> Cells:
        """Return what the player sees now."""
        return in_sight(world)

    def fog_cells_remembered(self, world: World) -> Cells:
        """Return what the player has seen. It is part of the state, so undo forgets it."""
        return frozenset(world.resources["explored"])

    def fingerprint(self, world: World) -> str:
        """Say where everyone is. What has been explored makes no difference to the rules."""
        return f"{world.query(Position, Body, Player)} {world.query(Position, Monster)}"
