"""Level readers, which return plain data, and the step from that data to entities."""

from ._formats import Level, read_levels
from ._legend import Piece
from ._level_file import LevelFile
from ._named_components import UserComponent
from ._sokoban.reader import MalformedSolution, SokobanLevel, parse_sokoban, read_sokoban
from ._spawn import spawn_level
from ._text.level import TextLevel
from ._text.reader import read_toml
from ._tiled.data import ObjectLayer, Tile, TiledMap, TiledObject, TileLayer
from ._tiled.guess import SolidGuess, guess_solid
from ._tiled.reader import read_tiled

__all__ = [
    "Level",
    "LevelFile",
    "MalformedSolution",
    "ObjectLayer",
    "Piece",
    "SokobanLevel",
    "SolidGuess",
    "TextLevel",
    "Tile",
    "TileLayer",
    "TiledMap",
    "TiledObject",
    "UserComponent",
    "guess_solid",
    "parse_sokoban",
    "read_levels",
    "read_sokoban",
    "read_tiled",
    "read_toml",
    "spawn_level",
]
