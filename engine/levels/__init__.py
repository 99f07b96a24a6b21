"""Level readers, which return plain data, and the step from that data to entities."""

from ._formats import Level, read_levels
from ._legend import Piece
from ._level_file import LevelFile
from ._named_components import UserComponent
from ._sokoban import SokobanLevel, read_sokoban
from ._spawn import spawn_level
from ._text_level import TextLevel
from ._tiled import read_tiled
from ._tiled_data import ObjectLayer, Tile, TiledMap, TiledObject, TileLayer
from ._toml import read_toml

__all__ = [
    "Level",
    "LevelFile",
    "ObjectLayer",
    "Piece",
    "SokobanLevel",
    "TextLevel",
    "Tile",
    "TileLayer",
    "TiledMap",
    "TiledObject",
    "UserComponent",
    "read_levels",
    "read_sokoban",
    "read_tiled",
    "read_toml",
    "spawn_level",
]
