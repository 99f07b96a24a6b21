"""`jostle solve`: search levels for their shortest solutions."""

import multiprocessing
from argparse import Namespace
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from ...engine import FileError
from ...systems import solving
from ...systems.game import Game
from .. import user_code
from ..catalog import has_goal
from ._files import read
from ._run import length_of
from ._terminal import Progress, counted, say, say_json

_counted = partial(counted, form=",")


def solve(options: Namespace) -> int:
    """Print a shortest solution of one level or of each, and return the exit status."""
    file = read(options)
    games = file.games() if options.all else [file.game(file.index_of(options.level))]
    for game in games:
        if not has_goal(game):
            level = f"the level {game.title!r}" if options.all else "the level"
            raise FileError(options.file, f"{level} has no goal, so there is nothing to solve")
    results = []
    with _pool(options) as pool:
        for number, game in enumerate(games, 1):
            results.append(found := _searched(game, options.max_states, pool))
            if options.all and not options.json:
                moves = found["solution"] or ""
                say(f"{number:4}  {game.title:24}  {_verdict(found, options)}  {moves}".rstrip())
    if options.json:
        say_json({"levels": results} if options.all else results[0])
    elif not options.all:
        say(*[found["solution"]] * bool(found["solved"]), _verdict(found, options))
    return int(not all(found["solved"] for found in results))


def _pool(options: Namespace) -> AbstractContextManager[Executor | None]:
    if options.jobs < 2:
        return nullcontext()
    load = partial(user_code.levels_in, options.file) if user_code.is_code(options.file) else None
    return ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn"), load)


def _searched(game: Game, max_states: int, pool: Executor | None) -> dict[str, Any]:
    found = {"title": game.title, "solved": None, "solution": None, "moves": None, "states": 1}

    def progress(states: int, depth: int) -> None:
        found["states"] = states
        line.show(f"{_counted(states, 'state')}, {_counted(depth, 'move')} deep")

    with Progress() as line:
        try:
            moves = solving.solve(game, max_states=max_states, pool=pool, progress=progress)
        except solving.GaveUp:
            return found
    if moves is None:
        return found | {"solved": False}
    return found | {"solved": True, "solution": moves, "moves": length_of(moves)}


def _verdict(found: dict[str, Any], options: Namespace) -> str:
    states = _counted(found["states"], "state")
    if found["solved"]:
        return f"solved in {_counted(found['moves'], 'move')}, after {states}"
    if found["solved"] is None:
        return f"no solution within {_counted(options.max_states, 'state')}: raise --max-states"
    return f"there is no solution: the search ended after {states}"
