"""A world as rows of characters."""

import math
from collections.abc import Mapping

from ...components import Body, Direction, ForceField, Position
from ...engine import World
from ...engine.levels import Level, SokobanLevel, TextLevel
from ...systems.game import Game, GridGame
from ..base import Demo
from ..sokoban import Sokoban
from ._terminal import warn

_Cell = tuple[int, int]

_MOST_CELLS, _LONGEST_SIDE = 4096 * 1024, 10_000  # as large as a drawn level can be
_EXCERPT = 200, 100
_SOKOBAN_STACKS = {"*": "$.", "+": "@."}
_ARROWS = dict(zip(Direction, "^v<>", strict=True))


def board(game: Game, world: World) -> list[str]:
    """Draw a world as rows of text.

    It costs the occupied cells and the rows printed, however far apart things have gone.
    """
    shown = _characters(game, world)
    left, top, width, height = _frame(game, world, shown)
    rows: list[list[str]] = [[] for _ in range(height)]
    for (x, y), character in shown.items():
        if 0 <= x - left < width and 0 <= y - top < height:
            row = rows[y - top]
            row += " " * (x - left + 1 - len(row))
            row[x - left] = character
    return ["".join(row) for row in rows]


def _characters(game: Game, world: World) -> dict[_Cell, str]:
    """Bodies lie on top, unless the legend has a character for the whole stack."""
    piles: dict[_Cell, str] = {}
    characters, legend = _legend_of(game)
    for entity, _ in [*world.query(Position, without=Body), *world.query(Position, Body)]:
        character = characters.get(entity) or _stand_in(world, entity)
        for cell in world.cells(entity):
            piles[cell] = piles.get(cell, "") + character
    stacks = {frozenset(parts): key for key, parts in legend.items() if isinstance(parts, str)}
    return {
        cell: pile if len(pile) == 1 else stacks.get(frozenset(pile), pile[-1])
        for cell, pile in piles.items()
    }


def _legend_of(game: Game) -> tuple[Mapping[int, str], Mapping[str, object]]:
    """Return the character of each entity that the level began with, and the legend."""
    if isinstance(game, Demo):
        return game.characters, game.stacks
    if not isinstance(game, GridGame):
        return {}, {}
    characters = {e: key for key, made in game.spawned.items() if len(key) == 1 for e in made}
    if isinstance(game.level, SokobanLevel):
        return characters, _SOKOBAN_STACKS
    stacks = _SOKOBAN_STACKS if isinstance(game, Sokoban) else {}
    own = game.level.legend if isinstance(game.level, TextLevel) else {}
    return characters, {**stacks, **game.legend, **own}


def size_of(game: Game) -> tuple[int, int]:
    """Return the width and height of a game's level, or zeros if it does not say."""
    if isinstance(level := getattr(game, "level", None), Level):
        return level.width, level.height
    if game.bounds:
        left, top, right, bottom = game.bounds
        return math.ceil(right - left), math.ceil(bottom - top)
    return game.size if isinstance(game, Demo) else (0, 0)


def _stand_in(world: World, entity: int) -> str:
    if world.has(entity, Body):
        return "#" if world.get(entity, Body).static else "o"
    if world.has(entity, ForceField):
        return _ARROWS[world.get(entity, ForceField).direction]
    return "."


def _frame(game: Game, world: World, shown: dict[_Cell, str]) -> tuple[int, int, int, int]:
    width, height = size_of(game)
    has_level = isinstance(getattr(game, "level", None), Level) or not game.bounds
    left, top = (0, 0) if has_level or not game.bounds else map(math.floor, game.bounds[:2])
    corners = [(left, top), (left + width - 1, top + height - 1)]
    xs, ys = zip(
        *corners[: 2 if width and height and (shown or has_level) else 1], *shown, strict=True
    )
    left, top = min(xs), min(ys)
    width, height = max(xs) - left + 1, max(ys) - top + 1
    if width * height <= _MOST_CELLS and max(width, height) <= _LONGEST_SIDE:
        return left, top, width, height
    player = game.player(world)
    x, y = min(shown, default=(0, 0)) if player is None else world.get(player, Position)
    across, down = min(width, _EXCERPT[0]), min(height, _EXCERPT[1])
    left, top = max(left, x - across // 2), max(top, y - down // 2)
    warn(f"the board is {width:,} x {height:,} cells: showing {across} x {down} from {left, top}")
    return left, top, across, down
