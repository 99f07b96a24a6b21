"""`jostle solve`: search a level for a shortest solution."""

from argparse import Namespace
from functools import partial

from ...engine import FileError, StateError
from .. import solver
from ..catalog import game_for
from ._files import level_index, read
from ._terminal import Progress, counted, say, say_json, warn

_counted = partial(counted, form=",")


def solve(options: Namespace) -> int:
    """Print a shortest solution of a level, and return the exit status."""
    levels = read(options).levels
    game = game_for(levels[level_index(options.file, options.level, len(levels))], warn=warn)
    if not game.can_be_won(game.start()):
        raise FileError(options.file, "the level has no goal, so there is nothing to solve")
    states, moves = 1, None

    def progress(seen: int, depth: int) -> None:
        nonlocal states
        states = seen
        line.show(f"{_counted(seen, 'state')}, {_counted(depth, 'move')} deep")

    with Progress() as line:
        try:
            moves = solver.solve(
                game, moves="LURD.", max_states=options.max_states, progress=progress
            )
        except StateError:
            if states <= options.max_states:
                raise
    gave_up = moves is None and states > options.max_states
    if options.json:
        solved = None if gave_up else moves is not None
        length = None if moves is None else len(moves)
        facts = {"solved": solved, "solution": moves, "moves": length, "states": states}
        say_json({"title": game.title, **facts})
    elif moves is not None:
        say(moves, f"solved in {_counted(len(moves), 'move')}, after {_counted(states, 'state')}")
    elif gave_up:
        say(f"no solution within {_counted(options.max_states, 'state')}: raise --max-states")
    else:
        say(f"there is no solution: the search ended after {_counted(states, 'state')}")
    return int(moves is None)
