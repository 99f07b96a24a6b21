"""Which entities lie on which cells, for those that are not bodies."""

import numpy as np

from ...components import ForceField
from .._kernels.layout import TILE, Array, Grid, Tiles
from .._kernels.tiles import (
    chain_tiles,
    covered_tiles,
    forget_surveys,
    lay_row,
    lay_rows,
    shift_run,
    shift_tiles,
    tiles_within,
    unchain_runs,
)
from .built_ins import InTiles, Parts, homes
from .bundles import Bundles
from .coded import Coded
from .growing import gathered, grown
from .places import Places

_TILED = homes(InTiles)
_PLAIN = 0, 0
_NO_TILES = -1, -1


class TileMap:
    """A tile map has a run of tiles for each of some entities, one on each of its row's cells."""

    def __init__(self, bundles: Bundles, is_surveyed: bool = False) -> None:
        self.tiles = Tiles(np.zeros(16, np.int32), np.zeros(8, TILE))
        self._entity_of = self.tiles.tiles["entity"].data
        self.count = 0
        """How many tiles it holds."""
        self.used = 1
        """Where its tiles stop. Some before that are blank."""
        self._starts = Places()
        self._bundles = bundles
        self._is_surveyed = is_surveyed  # whether the grid's planes remember these tiles

    def put(self, entity: int, row: int, size: int, value: int, way: int) -> None:
        """Lay the tiles of an entity that has none yet."""
        start = self._take(size)
        lay_row(self.tiles, start, self._bundles.bodies, row, value, way)
        self._starts.set(entity, start)
        self._note_change([start])

    def put_many(self, ids: Array, rows: Array, packs: Array) -> None:
        """Do `put` for many. `packs` has the value and the way of each."""
        sizes = self._bundles.rows["shape_size"][rows]
        ends = sizes.cumsum(dtype=np.int64)
        first = self._take(ends.item(-1))
        lay_rows(self.tiles, first, self._bundles.bodies, rows, packs)
        self._starts.set_many(ids, starts := first + ends - sizes)
        self._note_change(starts)

    def drop(self, entity: int) -> None:
        """Take up an entity's tiles, if it has any."""
        if self.count and (start := self._starts.get(entity)):
            self._starts.set(entity, 0)
            self._take_up(np.array([start], np.uint32))

    def drop_many(self, ids: Array) -> None:
        if self.count and (starts := self._starts.get_many(ids)).any():
            self._starts.set_many(ids[starts != 0], 0)
            self._take_up(starts[starts != 0])

    def shift(self, shifts: Array) -> None:
        """Move entities' tiles, as each (entity, dx, dy) says. Some may have none here."""
        if self.count:
            self._note_change(starts := self._starts.get_many(shifts[:, 0]))
            shift_tiles(self.tiles, starts, shifts)
            self._note_change(starts)

    def shift_one(self, entity: int, dx: int, dy: int) -> None:
        """Move an entity's tiles, if it has any."""
        if self.count and (start := self._starts.get(entity)):
            self._note_change([start])
            shift_run(self.tiles, start, dx, dy)
            self._note_change([start])

    def within(self, box: tuple[int, int, int, int]) -> Array:
        """Return the tiles in the box, whose edges count."""
        found = gathered(lambda out: tiles_within(self.tiles, self.used, box, out), np.int64)
        return self.tiles.tiles.take(found)

    def on(self, x: int, y: int) -> list[int]:
        """Return the entity of each tile on one cell."""
        if not self.count:
            return []
        count = tiles_within(self.tiles, self.used, (x, y, x, y), out := np.empty(8, np.int64))
        if count > len(out):
            return self.within((x, y, x, y))["entity"].tolist()  # type: ignore[no-any-return]
        return [self._entity_of[tile] for tile in out.data[:count]]

    def covered(self, grid: Grid) -> Array:
        """Return (tile, row) for each tile that a body covers."""
        out = np.empty((self.used, 2), np.int32)
        return out[: covered_tiles(self.tiles, self.used, grid, out)]

    def _take(self, size: int) -> int:
        """Return where this many new tiles can start."""
        if self.used + size >= len(self.tiles.tiles):  # a blank tile must end the last run
            self._repack(size)
        self.used += size
        self.count += size
        return self.used - size

    def _note_change(self, starts: Array | list[int]) -> None:
        if self._is_surveyed:
            forget_surveys(self.tiles, np.asarray(starts, np.uint32), self._bundles.bodies)

    def _take_up(self, starts: Array) -> None:
        self._note_change(starts)
        self.count -= unchain_runs(self.tiles, starts)
        if self.used > 2 * self.count + 128:
            self._repack(0)

    def _repack(self, more: int) -> None:
        live = self.tiles.tiles["entity"][: self.used] != 0
        live[0] = True
        kept = self.tiles.tiles[: self.used].compress(live)
        if len(kept) < self.used:
            self._starts.renumber(live.cumsum() - 1)
        self.used = len(kept)
        room = 2 * len(kept) + more
        self.tiles = Tiles(np.zeros(2 * room, np.int32), grown(kept, room))
        self._entity_of = self.tiles.tiles["entity"].data
        chain_tiles(self.tiles, 1, self.used)


class Ground:
    """The ground has the tiles of all non-bodies, and again those of each `InTiles` component."""

    def __init__(self, bundles: Bundles) -> None:
        self.everything = TileMap(bundles)
        self.by_type = {kind: TileMap(bundles, kind is ForceField) for kind in _TILED}
        self._all = self.everything, *self.by_type.values()

    def put(self, entity: int, row: int, size: int, parts: Parts) -> None:
        """Lay the tiles of an entity whose row has been written."""
        self.everything.put(entity, row, size, *_PLAIN)
        for kind, tiles in self.by_type.items():
            if kind in parts and (pack := _pack(kind, parts)) is not _NO_TILES:
                tiles.put(entity, row, size, *pack)

    def put_many(self, ids: Array, rows: Array, groups: Coded) -> None:
        """Do `put` for many, whose components are in groups."""
        self.everything.put_many(ids, rows, np.zeros((len(ids), 2), np.int64))
        for kind, tiles in self.by_type.items():
            if any(kind in parts for parts in groups.palette):
                packs = np.array([_pack(kind, parts) for parts in groups.palette], np.int64)
                chosen = (packs[:, 0] >= 0).take(groups.codes).nonzero()[0]
                if len(chosen):
                    tiles.put_many(ids[chosen], rows[chosen], packs.take(groups.codes[chosen], 0))

    def drop(self, entity: int) -> None:
        """Take up an entity's tiles, if it has any."""
        for tiles in self._all:
            tiles.drop(entity)

    def drop_many(self, ids: Array) -> None:
        for tiles in self._all:
            tiles.drop_many(ids)

    def shift(self, shifts: Array) -> None:
        """Move entities' tiles, as each (entity, dx, dy) says."""
        for tiles in self._all:
            tiles.shift(shifts)

    def shift_one(self, entity: int, dx: int, dy: int) -> None:
        """Move one entity's tiles."""
        for tiles in self._all:
            tiles.shift_one(entity, dx, dy)


def _pack(kind: type, parts: Parts) -> tuple[int, int]:
    home = _TILED[kind]
    return home.pack(parts[kind]) if kind in parts and home.unless not in parts else _NO_TILES
