"""Look up what lies under bodies, and pair it with the bodies that cover it."""

from .bodies import cell_of
from .grid import CHUNK_AREA, cell_at, cell_index, holder, scatter
from .jit import entry, kernel, signed
from .layout import Array, Bodies, Grid, Tiles
from .planes import FIELDS_KNOWN, put_bit


@kernel
def first_tile(tiles: Tiles, x: int, y: int) -> int:
    """Return the start of the chain that holds the tiles of this cell, among others."""
    return int(tiles.heads[scatter(x, y, len(tiles.heads))])


@kernel
def _chain(tiles: Tiles, i: int) -> None:
    tile = tiles.tiles[i]
    bucket = scatter(tile.x, tile.y, len(tiles.heads))
    tile.next = tiles.heads[bucket]
    tile.previous = 0
    tiles.tiles[tile.next].previous = i  # at the end of a chain, this is the blank tile's
    tiles.heads[bucket] = i


@kernel
def _unchain(tiles: Tiles, i: int) -> None:
    tile = tiles.tiles[i]
    tiles.tiles[tile.next].previous = tile.previous
    if tile.previous:
        tiles.tiles[tile.previous].next = tile.next
    else:
        tiles.heads[scatter(tile.x, tile.y, len(tiles.heads))] = tile.next


@entry
def chain_tiles(tiles: Tiles, start: int, stop: int) -> None:
    """Enter a run of tiles in the hash table."""
    for i in range(start, stop):
        _chain(tiles, i)


@kernel
def _lay(tiles: Tiles, start: int, bodies: Bodies, row: int, value: int, way: int) -> int:
    """Lay a run of tiles on a row's cells, and return where it stops."""
    owner = bodies.rows[row]
    for k in range(owner.shape_size):
        tile = tiles.tiles[start + k]
        tile.x, tile.y = cell_of(bodies, owner, k)
        tile.entity, tile.value, tile.way = owner.entity, value, way
        _chain(tiles, start + k)
    return start + signed(owner.shape_size)


@entry
def lay_row(tiles: Tiles, start: int, bodies: Bodies, row: int, value: int, way: int) -> None:
    _lay(tiles, start, bodies, row, value, way)


@entry
def lay_rows(tiles: Tiles, start: int, bodies: Bodies, rows: Array, packs: Array) -> None:
    """Lay the tiles of many rows end to end, each with its (value, way)."""
    for i in range(len(rows)):
        start = _lay(tiles, start, bodies, rows[i], packs[i, 0], packs[i, 1])


@kernel
def _stop_of_run(tiles: Tiles, start: int) -> int:
    """Return where one entity's tiles stop. The blank tile, at 0, begins no run."""
    stop = start
    while start and tiles.tiles[stop].entity == tiles.tiles[start].entity:
        stop += 1
    return stop


@entry
def unchain_runs(tiles: Tiles, starts: Array) -> int:
    """Take runs of tiles out of the hash table, blank them, and return how many tiles that was."""
    count = 0
    for start in starts:
        for i in range(signed(start), _stop_of_run(tiles, start)):
            _unchain(tiles, i)
            tiles.tiles[i].entity = 0
            count += 1
    return count


@entry
def forget_surveys(tiles: Tiles, starts: Array, bodies: Bodies) -> None:
    """Have the fields under these runs of tiles be looked up again."""
    for start in starts:
        for i in range(signed(start), _stop_of_run(tiles, start)):
            index = cell_index(bodies.grid, tiles.tiles[i].x, tiles.tiles[i].y)
            put_bit(bodies.planes, FIELDS_KNOWN, index, False)


@entry
def shift_tiles(tiles: Tiles, starts: Array, shifts: Array) -> None:
    """Move each run of tiles by its own (entity, dx, dy)."""
    for run in range(len(shifts)):
        _shift(tiles, signed(starts[run]), shifts[run, 1], shifts[run, 2])


@entry
def shift_run(tiles: Tiles, start: int, dx: int, dy: int) -> None:
    _shift(tiles, start, dx, dy)


@kernel
def _shift(tiles: Tiles, start: int, dx: int, dy: int) -> None:
    for i in range(start, _stop_of_run(tiles, start)):
        _unchain(tiles, i)
        tiles.tiles[i].x += dx
        tiles.tiles[i].y += dy
        _chain(tiles, i)


@entry
def tiles_within(tiles: Tiles, used: int, box: tuple[int, int, int, int], out: Array) -> int:
    """List the index of each tile in the box. Return how many there are, room or not."""
    left, top, right, bottom = box
    count = 0
    if (right - left + 1.0) * (bottom - top + 1.0) > used:
        for i in range(1, used):
            tile = tiles.tiles[i]
            if tile.entity and left <= tile.x <= right and top <= tile.y <= bottom:
                count = append(out, count, i)
        return count
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            i = first_tile(tiles, x, y)
            while i:
                tile = tiles.tiles[i]
                if tile.x == x and tile.y == y:
                    count = append(out, count, i)
                i = tile.next
    return count


@kernel
def append(out: Array, count: int, value: int) -> int:
    """Count on when `out` is full, so that the caller learns how much room to bring."""
    if count < len(out):
        out[count] = value
    return count + 1


@entry
def covered_tiles(tiles: Tiles, used: int, grid: Grid, out: Array) -> int:
    """List (tile, row) for each tile under a body, going by whichever of the two are fewer."""
    count = 0
    cells = grid.state[0].used * CHUNK_AREA
    if used * 4 < cells:
        for i in range(1, used):
            tile = tiles.tiles[i]
            # List it without a branch: the next tile overwrites one that is dropped or bare.
            out[count, 0], out[count, 1] = i, holder(grid, tile.x, tile.y)
            count += int(tile.entity != 0) & int(out[count, 1] != 0)
        return count
    for index in range(CHUNK_AREA, cells):
        if grid.cells[index]:
            x, y = cell_at(grid, index)
            i = first_tile(tiles, x, y)
            while i:
                if tiles.tiles[i].x == x and tiles.tiles[i].y == y:
                    out[count, 0], out[count, 1] = i, grid.cells[index]
                    count += 1
                i = tiles.tiles[i].next
    return count
