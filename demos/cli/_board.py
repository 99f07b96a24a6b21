"""A world as rows of characters."""

from ...components import Body, Direction, ForceField, Position
from ...engine import World
from ..base import Demo
from ._terminal import warn

_Cell = tuple[int, int]

_MOST_CELLS, _LONGEST_SIDE = 4096 * 1024, 10_000  # as large as a drawn level can be
_EXCERPT = 200, 100
_ARROWS = dict(zip(Direction, "^v<>", strict=True))


def board(game: Demo, world: World) -> list[str]:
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


def _characters(game: Demo, world: World) -> dict[_Cell, str]:
    """Bodies lie on top, unless the legend has a character for the whole stack."""
    piles: dict[_Cell, str] = {}
    for entity, _ in [*world.query(Position, without=Body), *world.query(Position, Body)]:
        character = game.characters.get(entity) or _stand_in(world, entity)
        for cell in world.cells(entity):
            piles[cell] = piles.get(cell, "") + character
    stacks = {frozenset(parts): key for key, parts in game.stacks.items()}
    return {
        cell: pile if len(pile) == 1 else stacks.get(frozenset(pile), pile[-1])
        for cell, pile in piles.items()
    }


def _stand_in(world: World, entity: int) -> str:
    if world.has(entity, Body):
        return "#" if world.get(entity, Body).static else "o"
    if world.has(entity, ForceField):
        return _ARROWS[world.get(entity, ForceField).direction]
    return "."


def _frame(game: Demo, world: World, shown: dict[_Cell, str]) -> tuple[int, int, int, int]:
    xs, ys = zip((0, 0), (game.size[0] - 1, game.size[1] - 1), *shown, strict=True)
    if not all(game.size):
        xs, ys = xs[:1] + xs[2:], ys[:1] + ys[2:]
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
