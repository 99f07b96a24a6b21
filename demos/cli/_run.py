"""`jostle run`: play a level without a window."""

import itertools
from argparse import Namespace

from ...engine import World
from ...systems import view
from ...systems.game import Game, actions_in, each_turn, outcome_of, play_turn, start_of
from ._board import board
from ._files import read, solution_of
from ._terminal import counted, progress, say, say_json, warn


def run(options: Namespace) -> int:
    """Play moves on a level with no window, print the result, and return the exit status."""
    file = read(options)
    game = file.game(file.index_of(options.level))
    screenshot = view.screenshot if options.png else None  # without pygame, fail before the work
    save_gif = view.save_gif if options.gif else None
    moves = solution_of(game) if options.solution else options.moves
    if options.solution and not moves:
        warn("the level has no solution stored")
    world = played(game, moves, options.ticks)
    if save_gif:
        write_gif(game, options.gif, moves, options.ticks)
    if screenshot:
        screenshot(game, options.png, world=world)
    show(game, world, turns=length_of(moves) + options.ticks, as_json=options.json)
    return 0


def length_of(moves: str) -> int:
    """Return how many turns some moves take."""
    return sum(1 for _ in actions_in(moves))


def played(game: Game, moves: str, waits: int = 0) -> World:
    """Return the game's world after these moves and waits."""
    world = start_of(game)
    for _ in progress(each_turn(game, world, moves), length_of(moves), "moves"):
        pass
    for _ in progress(range(waits), waits, "ticks"):
        play_turn(game, world, None)
    return world


def write_gif(game: Game, path: str, moves: str, waits: int = 0) -> None:
    """Write these moves and waits as an animation."""
    actions = itertools.chain(actions_in(moves), itertools.repeat(None, waits))
    view.save_gif(game, path, progress(actions, length_of(moves) + waits, "turns drawn"))


def result(game: Game, world: World) -> dict[str, object]:
    """Return what a run came to, as JSON values."""
    solved = outcome_of(game, world) == "won"
    return {"solved": solved, "ticks": world.tick, "board": board(game, world)}


def show(game: Game, world: World, *, turns: int, as_json: bool = False) -> None:
    """Print the board, and how the game stands."""
    if as_json:
        say_json(result(game, world))
        return
    ending = {"won": "solved after ", "lost": "lost after ", None: ""}[outcome_of(game, world)]
    length = counted(turns, "move") if turns and not world.tick else counted(world.tick, "tick")
    say(*board(game, world), "    ".join(filter(None, [ending + length, str(game.status(world))])))
