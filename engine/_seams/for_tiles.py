"""What the view reads of a Tiled map's art, and the readers' guarded way to open a file."""

from ..levels._named_components import unknown
from ..levels._source import printable, read_bytes
from ..levels._tiled.art import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    UNTINTED,
    Coat,
    ImageSource,
    MapArt,
    PlacedTile,
    Sheet,
)
from ..levels._tiled.data import art_of
from ..levels._tiled.grid import TILE_ID

__all__ = [
    "FLIP_DIAGONAL",
    "FLIP_X",
    "FLIP_Y",
    "TILE_ID",
    "UNTINTED",
    "Coat",
    "ImageSource",
    "MapArt",
    "PlacedTile",
    "Sheet",
    "art_of",
    "printable",
    "read_bytes",
    "unknown",
]
