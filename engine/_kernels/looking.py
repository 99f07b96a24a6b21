"""Look along a row of cells, and through windows."""

from .grid import CHUNK_SIDE, cell_index, holder
from .jit import as_index, entry, kernel, signed
from .layout import Array, Bars, Directory, Grid, Tiles
from .lookup import place_of
from .packing import BLAMELESS, way_of_step
from .steps import CUT, barred_from, corner_blame, wall_in
from .tiles import first_tile


@entry
def count_steps(
    rows: Array,
    grid: Grid,
    bars: Bars,
    present: int,
    start: tuple[int, int],
    step: tuple[int, int],
    most: int,
) -> tuple[int, bool]:
    """Return how many steps lead on from a cell, up to `most`, and whether anything ends them."""
    x, y = start
    for count in range(most):
        if _stop_from(rows, grid, bars, present, (x, y), step) != BLAMELESS:
            return count, True
        x, y = x + step[0], y + step[1]
        if holder(grid, x, y):
            return count + 1, True
    return most, False


@kernel
def _stop_from(
    rows: Array, grid: Grid, bars: Bars, present: int, cell: tuple[int, int], step: tuple[int, int]
) -> int:
    (x, y), (dx, dy) = cell, step
    if not (dx and dy):
        return barred_from(bars, present, x, y, way_of_step(dx, dy), 1)
    across = _bars_route(bars, present, cell, (dx, 0), (0, dy))
    down = _bars_route(bars, present, cell, (0, dy), (dx, 0))
    beside, below = rows[holder(grid, x + dx, y)], rows[holder(grid, x, y + dy)]
    return corner_blame(CUT, (across, wall_in(beside)), (down, wall_in(below)))


@kernel
def _bars_route(
    bars: Bars, present: int, cell: tuple[int, int], first: tuple[int, int], then: tuple[int, int]
) -> int:
    (x, y), blame = cell, BLAMELESS
    for dx, dy in first, then:
        blame = min(blame, barred_from(bars, present, x, y, way_of_step(dx, dy), 1))
        x, y = x + dx, y + dy
    return blame


@entry
def show_bodies(grid: Grid, bits: Array, corners: Array, size: tuple[int, int], out: Array) -> None:
    """Write the `bits` of each cell's row, window after window. `size` is (height, width)."""
    height, width = size
    for window in range(len(corners)):
        left, top, y = corners[window, 0], corners[window, 1], 0
        while y < height:  # each part of the window that lies in one chunk needs one search
            down, x = min(height - y, CHUNK_SIDE - (top + y & CHUNK_SIDE - 1)), 0
            while x < width:
                across = min(width - x, CHUNK_SIDE - (left + x & CHUNK_SIDE - 1))
                part = cell_index(grid, left + x, top + y), across, down
                _show_part(grid, bits, part, (window * height + y) * width + x, width, out)
                x += across
            y += down


@kernel
def _show_part(
    grid: Grid, bits: Array, part: tuple[int, int, int], start: int, width: int, out: Array
) -> None:
    cell, across, down = part
    for y in range(down):
        for x in range(across):
            row = grid.cells[as_index(cell + y * CHUNK_SIDE + x)]
            out[as_index(start + y * width + x)] = bits[row]


@entry
def show_ground(
    ground: Tiles,
    directory: Directory,
    bits: Array,
    corners: Array,
    size: tuple[int, int],
    out: Array,
) -> None:
    """Add the bits of the entities that are not bodies. `directory` finds their rows."""
    (height, width), at = size, 0
    for window in range(len(corners)):
        for y in range(corners[window, 1], corners[window, 1] + height):
            for x in range(corners[window, 0], corners[window, 0] + width):
                index = first_tile(ground, x, y)
                while index:
                    tile = ground.tiles[as_index(index)]
                    if tile.x == x and tile.y == y:
                        out[as_index(at)] |= bits[place_of(directory, tile.entity)]
                    index = signed(tile.next)
                at += 1
