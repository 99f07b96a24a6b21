"""From a file's name to its levels."""

from argparse import Namespace

from ...engine import FileError
from ...engine.levels import Level, LevelFile, read_levels
from ._terminal import announce, warn


def read(options: Namespace) -> LevelFile[Level]:
    """Return the valid levels of a file. The invalid ones are reported, each with its line."""
    announce(f"reading {options.file}")
    file = read_levels(options.file, encoding=options.encoding)
    announce("")
    for error in file.errors:
        warn(error)
    return file


def level_index(path: str, number: int, count: int) -> int:
    """Return the index of the level with this number, or raise if the file has none."""
    if not 1 <= number <= count:
        raise FileError(path, f"there is no level {number}: levels run from 1 to {count}")
    return number - 1
