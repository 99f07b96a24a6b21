"""Tell the formats apart."""

import os
import re
from collections.abc import Mapping

from ._level_file import LevelFile
from ._sokoban.reader import SokobanLevel, sokoban_in_file
from ._source import FilePath, path_name, read_text
from ._text.level import TextLevel
from ._text.reader import toml_levels
from ._tiled.data import TiledMap
from ._tiled.reader import parse_tiled

Level = SokobanLevel | TextLevel | TiledMap
"""Any level. Each kind has a `title`, a `width` and a `height`."""

_SOKOBAN_SUFFIXES = (".sok", ".xsb", ".slc")
_TILED_SUFFIXES = (".tmx", ".tmj", ".json", ".tsx", ".tsj", ".tx", ".tj")
_TILED = re.compile(r"""\A\s*\{\s*"|<map[\s>]""")
_TOML = re.compile(r"""^[ \t]*+map[ \t]*=[ \t]*["']""", re.MULTILINE)


def read_levels(
    path: FilePath, *, encoding: str | None = None, legend: Mapping[str, object] | None = None
) -> LevelFile[Level]:
    """Read a file of any supported format, known by its extension or else by its content.

    `encoding` is needed only for a file that is neither Unicode nor Western, and does not say.
    `legend` has a game's own entries for a TOML file, whose entries come first.
    It raises `FileError` if it cannot be read or holds no level.
    """
    name = path_name(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix == ".toml":
        return toml_levels(name, encoding, legend)
    text = read_text(name, encoding)
    if suffix not in _SOKOBAN_SUFFIXES:
        if suffix in _TILED_SUFFIXES or _TILED.search(text, 0, 2000):
            level = parse_tiled(name, text)
            return LevelFile(name, level.title, (level,))
        if _TOML.search(text):
            return toml_levels(name, encoding, legend)
    return sokoban_in_file(name, text, encoding)
