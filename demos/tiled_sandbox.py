"""Any Tiled map that belongs to no demo."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from .. import Body, Direction, LineCollider, Look, Position, Shape, World, physics
from ..engine.levels import ObjectLayer, TiledMap, TiledObject, TileLayer, guess_solid, spawn_level
from ..systems.view import Scenery
from .common import Player, PushingGame

_Box = tuple[int, int, int, int]

HERO = Look("blue", figure="face")
_OVERHEAD = re.compile(r"\bover|above|foreground|roof|canopy", re.IGNORECASE)
_ONE_CELL = Shape([(0, 0)])
_FURTHEST_RESCUE = 64  # cells


class TiledSandbox(PushingGame):
    """`TiledSandbox` is a Tiled map with its art, and its object called "player" if it has one.

    Without `solid`, it guesses what is solid. `warn` is told, unless layers' names said it. It is
    also told of a player that cannot start where the map has it.
    """

    features = ("alternate",)

    def __init__(
        self,
        level: TiledMap,
        *,
        solid: Sequence[str] | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(level)
        self.hint = self.solution = ""
        self.solid, self._warn = solid or (), warn
        self._said: set[str] = set()
        if not solid:
            self.level, self.solid, why = guess_solid(level)
            self.hint = f"Solid: {why}."
            if not why.startswith("the layers named"):
                self._say(f"taking as solid {why}; --solid chooses layers")
        layers = [layer for layer in level.layers if isinstance(layer, ObjectLayer)]
        names = {n for layer in layers for o in layer.objects for n in (o.name, o.class_name)}
        self._players = sorted(name for name in names if name.lower() == "player")
        over = [x.name for x in level.layers if x.visible and _OVERHEAD.search(x.name)]
        self.tiled_scenery = Scenery(level, over=over, hide=self._players)

    def start(self) -> World:
        """Spawn the map, and fence it in if it has a player."""
        world = World(physics())
        spawn_level(world, _keeping(self.level, lambda x: not self._is_player(x)), solid=self.solid)
        if starts := self._starts():
            left, top, right, bottom = box = _box_around(self.level, starts)
            for start in starts:
                self._spawn_player(world, start, box)
            corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
            world.spawn(LineCollider(corners, closed=True))
        self.spawned = {"@": world.ids(Player).tolist()}
        return world

    def move(self, world: World, direction: Direction) -> None:
        """Push every player, or say that there is none."""
        if not self._players:
            self._say('no object has the name or class "player", so the moves do nothing')
        super().move(world, direction)

    def _is_player(self, thing: TiledObject) -> bool:
        return thing.name in self._players or thing.class_name in self._players

    def _starts(self) -> list[Position]:
        """Find the players' cells in a world of their own, where nothing can be in their way."""
        alone, legend = World(), dict.fromkeys(self._players, _ONE_CELL)
        spawn_level(alone, self.level, legend=legend)
        return [cell for _, (cell,) in alone.query(Position)]

    def _spawn_player(self, world: World, start: Position, box: _Box) -> None:
        cell = next((x for x in _cells_near(start, box) if world.body_at(x) is None), None)
        if cell is not None:
            world.spawn(cell, Body(), _ONE_CELL, Player(), HERO)
        if cell != start:
            outcome = "is left out" if cell is None else f"starts at {tuple(cell)}"
            cause = f"the player's cell {tuple(start)} is solid or taken"
            self._say(f"{cause}, so it {outcome}; --solid chooses layers")

    def _say(self, message: str) -> None:
        if self._warn and message not in self._said:
            self._said.add(message)
            self._warn(f"{self.level.path}: {message}")


def _keeping(level: TiledMap, wanted: Callable[[TiledObject], bool]) -> TiledMap:
    """Return a map with only these of its objects."""
    layers = (
        replace(x, objects=tuple(filter(wanted, x.objects))) if isinstance(x, ObjectLayer) else x
        for x in level.layers
    )
    return replace(level, layers=tuple(layers))


def _box_around(level: TiledMap, starts: list[Position]) -> _Box:
    """Return the edges of the map. An infinite map's tiles may lie beyond its stated size."""
    stated = [(0, 0), (level.width - 1, level.height - 1)]
    tiles = [layer.cells for layer in level.layers if isinstance(layer, TileLayer)]
    cells = np.concatenate([stated, list(map(tuple, starts)), *tiles])
    (left, top), (right, bottom) = cells.min(axis=0).tolist(), cells.max(axis=0).tolist()
    return left, top, right + 1, bottom + 1


def _cells_near(start: Position, box: _Box) -> Iterator[Position]:
    """Yield the cells of a box by their steps from the start, and upper ones first."""
    for steps in range(_FURTHEST_RESCUE + 1):
        for dy in range(-steps, steps + 1):
            for dx in sorted({abs(dy) - steps, steps - abs(dy)}):
                if box[0] <= start.x + dx < box[2] and box[1] <= start.y + dy < box[3]:
                    yield Position(start.x + dx, start.y + dy)
