"""Which entities lie on which cells, for those that are not bodies."""

from itertools import chain, repeat

import numpy as np

from .._kernels.layout import TILE, Array, Grid, Tiles
from .._kernels.tiles import chain_tiles, covered_tiles, shift_tiles, tiles_within, unchain_tiles
from .built_ins import InTiles, Parts, homes
from .tables import gathered, grown, indexes_in

_TILED = homes(InTiles)


class TileMap:
    """A tile map has a tile for each cell of some entities, and finds them by cell."""

    def __init__(self) -> None:
        self.tiles = Tiles(np.zeros(16, np.int32), np.zeros(8, TILE))
        self.spans: dict[int, tuple[int, int]] = {}
        self._used = 1
        self._dropped = 0

    def put(
        self, entity: int, x: int, y: int, offsets: Array, value: int = 0, way: int = 0
    ) -> None:
        """Lay an entity's tiles at these offsets from a cell. It must have none yet."""
        size = len(offsets)
        if self._used + size > len(self.tiles.tiles):
            self._repack(size)
        start, stop = self._used, self._used + size
        if size == 1:
            dx, dy = offsets.item(0), offsets.item(1)
            self.tiles.tiles[start] = entity, value, x + dx, y + dy, 0, 0, way
        else:
            new = self.tiles.tiles[start:stop]
            new[:] = entity, value, 0, 0, 0, 0, way
            new["x"], new["y"] = offsets[:, 0] + x, offsets[:, 1] + y
        chain_tiles(self.tiles, start, stop)
        self.spans[entity] = start, stop
        self._used = stop

    def drop(self, entity: int) -> None:
        """Take up an entity's tiles, if it has any."""
        if span := self.spans.pop(entity, None):
            unchain_tiles(self.tiles, *span)
            self._dropped += span[1] - span[0]
            if self._dropped > self._used // 2 + 64:
                self._repack(0)

    def shift(self, shifts: Array) -> None:
        """Move entities' tiles, as each (entity, dx, dy) says. Some may have none here."""
        if self.spans:
            found = map(self.spans.get, shifts[:, 0].tolist(), repeat((0, 0)))
            spans = np.fromiter(chain.from_iterable(found), np.int64, 2 * len(shifts))
            shift_tiles(self.tiles, spans.reshape(-1, 2), shifts)

    def within(self, box: tuple[int, int, int, int]) -> Array:
        """Return the entity of each tile in the box, whose edges count."""
        return gathered(lambda out: tiles_within(self.tiles, self._used, box, out), np.int64)

    def on(self, x: int, y: int) -> list[int]:
        """Return the entity of each tile on one cell."""
        count = tiles_within(self.tiles, self._used, (x, y, x, y), out := np.empty(8, np.int64))
        found = out[:count] if count <= len(out) else self.within((x, y, x, y))
        return found.tolist()  # type: ignore[no-any-return]

    def tiles_of(self, entities: list[int]) -> Array:
        """Return all the tiles of these entities."""
        spans = np.array([self.spans[entity] for entity in entities], np.int64).reshape(-1, 2)
        found: Array = self.tiles.tiles[indexes_in(spans[:, 0], spans[:, 1] - spans[:, 0])]
        return found

    def covered(self, grid: Grid) -> Array:
        """Return (tile, row) for each tile that a body covers."""
        out = np.empty((self._used, 2), np.int32)
        return out[: covered_tiles(self.tiles, self._used, grid, out)]

    def _repack(self, more: int) -> None:
        live = self.tiles.tiles["entity"][: self._used] != 0
        live[0] = True
        kept = self.tiles.tiles[: self._used][live]
        if self._dropped:
            before = [0, *np.cumsum(live).tolist()]
            self.spans = {e: (before[a], before[b]) for e, (a, b) in self.spans.items()}
        self._used = len(kept)
        self._dropped = 0
        room = 2 * len(kept) + more
        self.tiles = Tiles(np.zeros(2 * room, np.int32), grown(kept, room))
        chain_tiles(self.tiles, 1, self._used)


class Ground:
    """The ground has the tiles of all non-bodies, and again those of each `InTiles` component."""

    def __init__(self) -> None:
        self.everything = TileMap()
        self.by_type = {kind: TileMap() for kind in _TILED}

    def put(self, entity: int, x: int, y: int, offsets: Array, parts: Parts) -> None:
        """Lay an entity's tiles at these offsets from a cell."""
        self.everything.put(entity, x, y, offsets)
        for kind, home in _TILED.items():
            if kind in parts and home.unless not in parts:
                self.by_type[kind].put(entity, x, y, offsets, *home.pack(parts[kind]))

    def drop(self, entity: int) -> None:
        """Take up an entity's tiles, if it has any."""
        if entity in self.everything.spans:
            for tiles in (self.everything, *self.by_type.values()):
                tiles.drop(entity)

    def shift(self, shifts: Array) -> None:
        """Move entities' tiles, as each (entity, dx, dy) says."""
        for tiles in (self.everything, *self.by_type.values()):
            tiles.shift(shifts)
