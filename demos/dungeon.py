"""A dungeon with fog that remembers, doors that only some can pass, and monsters on one field."""

from dataclasses import dataclass, replace

import esper
import numpy as np
from numpy.typing import NDArray

from ..components import Body, Position
from ..engine import System, World, paths, sight
from ..systems.view import Outcome
from .base import Goal, LevelDemo, Player

SIGHT, SCENT = 7, 30  # how far the player sees, and in steps how far monsters follow
WITH_KEY = 4  # the layer of a player who has the key. Monsters are on layer 1, and others on 2


@dataclass(frozen=True)
class Monster:
    """A monster sleeps until it sees the player. It then moves in every second turn."""

    awake: bool = False


@dataclass(frozen=True)
class Key:
    """`Key` puts its finder on a layer that locked doors let through."""


def in_sight(world: World) -> NDArray[np.int64]:
    """Return the cells that players see. The rule is symmetric, so they are seen from those too."""
    players = world.ids(Player, Position).tolist()
    views = [sight.visible_cells(world, player, SIGHT, symmetric=True) for player in players]
    return np.concatenate([np.zeros((0, 2), np.int64), *views])


class Hunt(System):
    """`Hunt` runs before the scheduler. One search serves all the monsters."""

    def update(self, world: World) -> None:
        """Step each waking monster toward the nearest player, or strike from the next cell."""
        hunters = [entity for entity, (monster, _) in world.query(Monster, Body) if monster.awake]
        if not hunters or world.tick % 2:
            return
        field = paths.distances(world, world.positions(world.ids(Player, Position)), SCENT)
        cells = world.positions(hunters)
        if (field.at_many(cells) == 1).any():
            world.resources["caught"] = True
        else:
            world.push_many(hunters, field.toward_many(cells))


class Explore(System):
    """`Explore` runs after the moves."""

    def update(self, world: World) -> None:
        """Pick up keys, remember what is in sight, and wake the monsters there."""
        for key, (cell, _) in world.query(Position, Key):
            if (finder := world.body_at(cell)) and world.has(finder, Player):
                world.despawn(key)
                world.add(finder, replace(world.get(finder, Body), layer=WITH_KEY))
        seen = frozenset(map(tuple, in_sight(world).tolist()))
        world.resources["explored"] = world.resources.get("explored", frozenset()) | seen
        for entity, (monster, cell) in world.query(Monster, Position):
            if not monster.awake and cell in seen:
                world.add(entity, Monster(awake=True))


class Dungeon(LevelDemo):
    """The player must find the key, and then the stairs."""

    components = (Player, Goal, Monster, Key)
    features = ("alternate", "sight", "paths")

    def systems(self) -> list[esper.Processor]:
        """Return the systems: monsters choose, everyone moves, and the player looks round."""
        return [Hunt(), *super().systems(), Explore()]

    def start(self) -> World:
        """Spawn the level, and take a first look."""
        Explore().update(world := super().start())
        return world

    def fog_cells_in_sight(self, world: World) -> NDArray[np.int64]:
        """Return what the player sees now."""
        return in_sight(world)

    def fog_cells_remembered(self, world: World) -> frozenset[tuple[int, int]]:
        """Return what the player has seen. It is part of the state, so undo forgets it."""
        return frozenset(world.resources["explored"])

    def fingerprint(self, world: World) -> str:
        """Return a text for all that matters to a solver, which the explored cells do not."""
        movers = world.query(Position, Body, Player), world.query(Position, Monster)
        return f"{movers} {world.tick % 2} {world.resources.get('caught')}"

    def outcome(self, world: World) -> Outcome | None:
        """Return "lost" once a monster has struck, and "won" on the stairs."""
        if world.resources.get("caught"):
            return "lost"
        return "won" if self.on_goal(world) else None

    def status(self, world: World) -> str:
        """Say what to look for, until the game is over."""
        if self.outcome(world):
            return ""
        return "find the key" if world.query(Key) else "find the stairs"
