"""`jostle run`: step a level without a window."""

import itertools
from argparse import Namespace

from ...engine import World
from ...systems import view
from ..base import MOVES, Demo
from ..catalog import game_for
from ._board import board
from ._files import level_index, read
from ._terminal import counted, progress, say, say_json, warn


def run(options: Namespace) -> int:
    """Play moves on a level with no window, print the result, and return the exit status."""
    levels = read(options).levels
    level = levels[level_index(options.file, options.level, len(levels))]
    game = game_for(level, solid=options.solid, warn=warn)
    screenshot = view.screenshot if options.png else None  # without pygame, fail before the work
    moves = game.solution if options.solution else options.moves
    if options.gif:
        write_gif(game, options.gif, moves, options.ticks)
    world = stepped(game, moves, options.ticks)
    if screenshot:
        screenshot(game, options.png, world=world)
    show(game, world, as_json=options.json)
    return 0


def stepped(game: Demo, moves: str, ticks: int = 0) -> World:
    """Return the game's world after these moves and ticks."""
    world = game.start()
    waits = (game.turn(world) for _ in range(ticks))
    for _ in progress(
        itertools.chain(game.replay(world, moves), waits), len(moves) + ticks, "ticks"
    ):
        pass
    return world


def write_gif(game: Demo, path: str, moves: str, ticks: int = 0) -> None:
    """Write these moves and ticks as an animation."""
    actions = itertools.chain(map(MOVES.get, moves.upper()), itertools.repeat(None, ticks))
    view.save_gif(game, path, progress(actions, len(moves) + ticks, "turns drawn"))


def result(game: Demo, world: World) -> dict[str, object]:
    """Return what a run came to, as JSON values."""
    solved = game.outcome(world) == "won"
    return {"solved": solved, "ticks": world.tick, "board": board(game, world)}


def show(game: Demo, world: World, *, as_json: bool) -> None:
    """Print the board, and how the game stands."""
    if as_json:
        say_json(result(game, world))
        return
    ending = {"won": "solved after ", "lost": "lost after ", None: ""}[game.outcome(world)]
    ticks = ending + counted(world.tick, "tick")
    say(*board(game, world), "    ".join(filter(None, [ticks, game.status(world)])))
