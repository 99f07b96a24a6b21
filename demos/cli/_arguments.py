"""The command line."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from typing import NoReturn

from ...engine import InvalidValue
from ...engine.levels import TextLevel
from ..catalog import DEMOS
from ._edit import edit
from ._info import info
from ._new import new
from ._play import demo, play
from ._run import run
from ._solve import solve
from ._verify import verify


class _Parser(argparse.ArgumentParser):
    """This parser reports a wrong command line in the command's own style."""

    def error(self, message: str) -> NoReturn:
        """One line like any other error, in place of the usage text."""
        raise InvalidValue(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    """Make the parser of the `jostle` command and all its subcommands."""
    top = _Parser(prog="jostle", description="Play, step and check levels of grid games.")
    top.add_argument("--version", action="version", version=f"jostle {version('jostle')}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")

    def add(command: Callable[[argparse.Namespace], int], does: str) -> argparse.ArgumentParser:
        made = commands.add_parser(command.__name__, help=does, description=does)
        made.set_defaults(command=command)
        if command not in (demo, new):
            what = "a game's .py file with a list `levels`, or a Sokoban, TOML or Tiled file"
            made.add_argument("file", metavar="FILE", help=what)
            made.add_argument("--encoding", metavar="NAME", help="of the file, such as cp1251")
        if command in (demo, play):
            made.add_argument("--record", metavar="PATH", help="write down all that is played")
        if command not in (play, new, edit):
            made.add_argument("--json", action="store_true", help="print the result as JSON")
        return made

    add(new, "write a small game to start from").add_argument(
        "name", metavar="NAME", help="its folder"
    )
    _level_option(add(edit, "paint levels, and see whether they can be won"))
    _demo_options(add(demo, "play a bundled demo, or run its solution if there is no display"))
    _level_options(add(play, "play a level in a window"))
    _run_options(add(run, "step a level without a window and print the board"))
    _solve_options(add(solve, "search a level for a shortest solution"))
    _verify_options(add(verify, "replay the first solution of each level"))
    add(info, "say what a file holds")
    return top


def _demo_options(command: argparse.ArgumentParser) -> None:
    add, names = command.add_argument, ", ".join(DEMOS)
    add("name", nargs="?", default="lasers", choices=list(DEMOS), metavar="NAME", help=names)
    add("--level", type=int, metavar="N", help="the level, from 1")
    add("--png", metavar="PATH", help="open no window: run the solution and draw its end")
    add("--gif", metavar="PATH", help="open no window: write the solution as an animation")
    add("--list", action="store_true", help="list the demos")


def _level_options(command: argparse.ArgumentParser) -> None:
    _level_option(command)
    walls = "a Tiled layer of walls; may be repeated"
    command.add_argument("--solid", action="append", metavar="LAYER", help=walls)


def _level_option(command: argparse.ArgumentParser) -> None:
    command.add_argument("--level", type=int, default=1, metavar="N", help="the level, from 1")


def _verify_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--recording", metavar="PATH", help="replay what --record wrote instead")


def _run_options(command: argparse.ArgumentParser) -> None:
    _level_options(command)
    add = command.add_mutually_exclusive_group().add_argument
    add("--moves", type=_moves, default="", metavar="LURD", help="such as 2R[x].U; a dot waits")
    add("--solution", action="store_true", help="make the moves of the level's own solution")
    add = command.add_argument
    add("--ticks", type=_count, default=0, metavar="N", help="turns to wait after the moves")
    add("--png", metavar="PATH", help="also write a picture of the board")
    add("--gif", metavar="PATH", help="also write the moves as an animation")


def _solve_options(command: argparse.ArgumentParser) -> None:
    add = command.add_mutually_exclusive_group().add_argument
    add("--level", type=int, default=1, metavar="N", help="the level, from 1")
    add("--all", action="store_true", help="every level of the file")
    add = command.add_argument
    add("--jobs", type=_count, default=1, metavar="N", help="how many processes share the search")
    add("--max-states", type=_count, default=1_000_000, metavar="N", help="when to give up")


def _moves(text: str) -> str:
    """Moves are written as in a level file, so a level checks and expands them."""
    try:
        return TextLevel(".", {}, solution=text).solution
    except InvalidValue as error:
        raise argparse.ArgumentTypeError(str(error).replace("the solution", "it")) from error


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
