"""Look along a row of cells, and through windows."""

from typing import NamedTuple

from .grid import CHUNK_SIDE, cell_index, holder
from .jit import as_index, entry, kernel, signed
from .layout import Array, Bars, Directory, Grid, Tiles
from .lookup import place_of
from .packing import BLAMELESS, way_of_step
from .steps import CUT, barred_from, corner_blame, wall_in
from .tiles import first_tile


class Pane(NamedTuple):
    """A pane is up to eight of the layers of some windows, with a bit for each in every row."""

    bits: Array
    first: int  # the layer of the lowest bit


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
def show_bodies(
    grid: Grid, pane: Pane, corners: Array, shape: tuple[int, int, int], out: Array
) -> None:
    """Mark the bodies in each window. `out` is blank and flat, and `shape` is that of a window."""
    layers, height, width = shape
    for window in range(len(corners)):
        start = (window * layers + pane.first) * height * width
        left, top, y = corners[window, 0], corners[window, 1], 0
        while y < height:  # each part of the window that lies in one chunk needs one search
            down, x = min(height - y, CHUNK_SIDE - (top + y & CHUNK_SIDE - 1)), 0
            while x < width:
                across = min(width - x, CHUNK_SIDE - (left + x & CHUNK_SIDE - 1))
                cell = cell_index(grid, left + x, top + y)
                _show_part(grid, pane, (cell, across, down), start + y * width + x, shape, out)
                x += across
            y += down


@kernel
def _show_part(
    grid: Grid,
    pane: Pane,
    part: tuple[int, int, int],
    start: int,
    shape: tuple[int, int, int],
    out: Array,
) -> None:
    cell, across, down = part
    for y in range(down):
        for x in range(across):
            bits = signed(pane.bits[grid.cells[as_index(cell + y * CHUNK_SIDE + x)]])
            _mark_layers(bits, start + y * shape[2] + x, shape[1] * shape[2], out)


@kernel
def _mark_layers(bits: int, at: int, area: int, out: Array) -> None:
    while bits:
        out[as_index(at)] |= bits & 1
        bits, at = bits >> 1, at + area


@entry
def show_ground(
    ground: Tiles,
    directory: Directory,
    pane: Pane,
    corners: Array,
    shape: tuple[int, int, int],
    out: Array,
) -> None:
    """Do `show_bodies` for the entities that are not bodies. `directory` finds their rows."""
    layers, height, width = shape
    for window in range(len(corners)):
        at = (window * layers + pane.first) * height * width
        for y in range(corners[window, 1], corners[window, 1] + height):
            for x in range(corners[window, 0], corners[window, 0] + width):
                index = first_tile(ground, x, y)
                while index:
                    tile = ground.tiles[as_index(index)]
                    if tile.x == x and tile.y == y:
                        bits = signed(pane.bits[place_of(directory, tile.entity)])
                        _mark_layers(bits, at, height * width, out)
                    index = signed(tile.next)
                at += 1
