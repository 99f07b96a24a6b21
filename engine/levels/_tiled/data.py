"""What is kept of a Tiled map. Every length is in cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ....components import LineCollider
from ....components._checks import Point
from .art import MapArt

Properties = Mapping[str, Any]
PART_OF = "jostle_part_of"
"""A layer that was split from another has that one's name in this property, for a legend."""


@dataclass(frozen=True, slots=True)
class Tile:
    """`Tile` says what a tileset says about a tile.

    `colliders` are its own collision shapes, flipped as the tile is and measured from the top-left
    corner of the cell that holds it.
    """

    class_name: str
    properties: Properties
    colliders: tuple[LineCollider, ...]


@dataclass(frozen=True, slots=True)
class TileLayer:
    """`TileLayer` is a grid of tiles.

    `offset` and `visible` include those of the groups around the layer. `tiles` describes those of
    its `gids` that have an entry in their tileset.
    """

    kind: ClassVar[Literal["tiles"]] = "tiles"

    name: str
    offset: Point
    visible: bool
    properties: Properties
    tiles: Mapping[int, Tile]
    # As bytes, a million tiles take 12 MB, cannot be changed and compare by value.
    _cells: bytes = field(repr=False)
    _gids: bytes = field(repr=False)

    @property
    def count(self) -> int:
        """The number of filled cells."""
        return len(self.gids)

    @property
    def cells(self) -> NDArray[np.int32]:
        """The filled cells, row by row, as a read-only (count, 2) array. `offset` is not added."""
        return np.frombuffer(self._cells, np.int32).reshape(-1, 2)

    @property
    def gids(self) -> NDArray[np.uint32]:
        """Tiled's global id for each of `cells`, with its flip bits."""
        return np.frombuffer(self._gids, np.uint32)


@dataclass(frozen=True, slots=True)
class TiledObject:
    """`TiledObject` is an object, with whatever it takes from its template and its tile.

    `shape` is "rectangle", "ellipse", "capsule", "polygon", "polyline", "point", "text" or "tile".
    `outline` has its corners on the map, after flips, rotation and offsets. `colliders` is that
    outline as a line, or a tile's own collision shapes if it has any; points and text have none.
    """

    id: int
    name: str
    class_name: str
    shape: str
    visible: bool
    properties: Properties
    outline: tuple[Point, ...]
    colliders: tuple[LineCollider, ...]
    line: int | None = field(compare=False)


@dataclass(frozen=True, slots=True)
class ObjectLayer:
    """This layer holds freely placed objects.

    Their coordinates include the offsets of the layer and its groups.
    """

    kind: ClassVar[Literal["objects"]] = "objects"

    name: str
    visible: bool
    properties: Properties
    objects: tuple[TiledObject, ...]

    @property
    def count(self) -> int:
        """The number of objects."""
        return len(self.objects)


@dataclass(frozen=True, slots=True)
class TiledMap:
    """`TiledMap` is an orthogonal map.

    `layers` are in file order, with groups flattened and no image layers. `title` is the map's
    `title` or `name` property, or else the file's name. `width` and `height` are as the file states
    them; the tiles of an infinite map may lie beyond. `cell_size` is in pixels.
    """

    title: str
    width: int
    height: int
    cell_size: tuple[int, int]
    properties: Properties
    layers: tuple[TileLayer | ObjectLayer, ...]
    path: str = field(compare=False)
    _art: MapArt = field(default=MapArt(), compare=False, repr=False)


def art_of(level: TiledMap) -> MapArt:
    """Return what a map says of its pictures."""
    return level._art


def packed_tiles(layer: TileLayer) -> tuple[bytes, bytes]:
    """Return a layer's cells and gids as it holds them, so that they can be shared."""
    return layer._cells, layer._gids


def with_tiles(layer: TileLayer, name: str, chosen: NDArray[np.bool_]) -> TileLayer:
    """Return a layer of another name with only the chosen ones of its tiles."""
    cells, gids = layer.cells[chosen].tobytes(), layer.gids[chosen].tobytes()
    return replace(layer, name=name, _cells=cells, _gids=gids)
