"""What a Tiled map says of its pictures, as plain data. Every length is in pixels."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ....components._checks import Point
from .grid import TILE_ID

Rgba = tuple[int, int, int, int]
Area = tuple[int, int, int, int]
UNTINTED: Rgba = (255, 255, 255, 255)
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


class ImageSource(NamedTuple):
    """An image is in a file or, if it has `data`, in base64 inside the file at `path`."""

    path: str
    transparent: Rgba | None = None
    data: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """A sheet is the art of one tileset: an image to cut up, or an image for each tile."""

    image: ImageSource | None = None
    tile_size: tuple[int, int] = (1, 1)
    margin: int = 0
    spacing: int = 0
    own_images: Mapping[int, tuple[ImageSource, Area | None]] = field(default_factory=dict)
    animations: Mapping[int, tuple[tuple[int, int], ...]] = field(default_factory=dict)
    """For some tiles: the tile of each frame, and its milliseconds."""
    offset: Point = (0.0, 0.0)
    anchor: Point = (0.0, 1.0)  # of tile objects, as shares of their size
    drawn_at_grid_size: bool = False
    keeps_aspect: bool = False


class PlacedTile(NamedTuple):
    """This is a tile object. `tile` counts within the sheet, and has the bits of the flips."""

    sheet: Sheet
    tile: int
    at: Point
    size: Point  # 0 stands for the tile's own
    rotation: float
    opacity: float
    names: tuple[str, str]  # its name and its class


@dataclass(frozen=True, slots=True, eq=False)
class Coat:
    """A coat is one layer as it is drawn, with all that the groups around it add."""

    names: tuple[str, ...] = ()  # of the groups around it, and then its own
    shown: tuple[bool, ...] = ()  # whether each of those is visible
    offset: Point = (0.0, 0.0)
    opacity: float = 1.0
    tint: Rgba = UNTINTED
    cells: bytes = b""  # as in `TileLayer`
    gids: bytes = b""
    objects: tuple[PlacedTile, ...] = ()
    image: ImageSource | None = None
    repeats: tuple[bool, bool] = (False, False)


@dataclass(frozen=True, slots=True, eq=False)
class MapArt:
    """`MapArt` holds the layers of a map from the bottom up, and its sheets by first gid."""

    coats: tuple[Coat, ...] = ()
    first_gids: tuple[int, ...] = (0,)
    sheets: tuple[Sheet, ...] = (Sheet(),)
    is_infinite: bool = False
    render_order: str = "right-down"
    background: Rgba | None = None
    fault: str = ""
    """Why the art could not be read, if it could not. That is no reason to refuse the geometry."""
    lacks_tilesets: bool = False  # the reader has warned of those

    def tile_of(self, gid: int) -> tuple[Sheet, int]:
        """Return a gid's sheet, and its tile there with the bits of the flips."""
        place = bisect_right(self.first_gids, gid & TILE_ID) - 1
        return self.sheets[place], gid - self.first_gids[place]
