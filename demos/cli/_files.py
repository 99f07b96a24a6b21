"""From a file's name to its games."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...engine import FileError
from ...engine.levels import Level, read_levels
from ...systems.game import Game
from .. import user_code
from ..catalog import game_for
from ._terminal import announce, warn


class Opened(NamedTuple):
    """This is a level file, or a user's `.py` file, whose levels are games already."""

    path: str
    title: str
    levels: Sequence[Level | Game]
    errors: Sequence[FileError] = ()
    solid: Sequence[str] | None = None

    def game(self, index: int) -> Game:
        """Return the game that plays one level."""
        level = self.levels[index]
        return level if isinstance(level, Game) else game_for(level, solid=self.solid, warn=warn)

    def games(self) -> list[Game]:
        return [self.game(index) for index in range(len(self.levels))]

    def index_of(self, number: int) -> int:
        """Return the index of the level with this number, or raise."""
        return level_index(self.path, number, len(self.levels))


def read(options: Namespace) -> Opened:
    """Return the valid levels of a file. The invalid ones are reported, each with its line."""
    path, solid = options.file, getattr(options, "solid", None)
    if user_code.is_code(path):
        if solid or options.encoding:
            raise FileError(path, "--solid and --encoding are for level files, and not for code")
        return Opened(path, Path(path).stem, user_code.levels_in(path))
    announce(f"reading {path}")
    file = read_levels(path, encoding=options.encoding)
    announce("")
    for error in file.errors:
        warn(error)
    return Opened(path, file.title, file.levels, file.errors, solid)


def level_index(path: str, number: int, count: int) -> int:
    """Return the index of the level with this number, or raise if the file has none."""
    if not 1 <= number <= count:
        raise FileError(path, f"there is no level {number}: levels run from 1 to {count}")
    return number - 1


def solution_of(game: Game) -> str:
    """Return the moves that a game says will win it. A plain `Game` need not have any."""
    solution = getattr(game, "solution", "")
    return solution if isinstance(solution, str) else ""
