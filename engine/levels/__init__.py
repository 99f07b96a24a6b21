"""Level readers, which return plain data, and the step from that data to entities."""

from ._level_file import LevelFile
from ._sokoban import SokobanLevel, read_sokoban
from ._tiled import read_tiled
from ._tiled_data import ObjectLayer, Tile, TiledMap, TiledObject, TileLayer

__all__ = [
    "LevelFile",
    "ObjectLayer",
    "SokobanLevel",
    "Tile",
    "TileLayer",
    "TiledMap",
    "TiledObject",
    "read_sokoban",
    "read_tiled",
]
