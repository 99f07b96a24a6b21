"""Read or ask something of each of many rows or cells."""

from .bodies import cell_of
from .grid import holder
from .jit import entry, signed
from .layout import Array, Bodies, Grid
from .packing import way_of_step


@entry(seconds=lambda bodies, rows, *_: 2e-6 * len(rows))
def read_cells(bodies: Bodies, rows: Array, must_cover: bool, out: Array) -> None:
    """Write each row's position or, if its shape `must_cover` that and does not, its first cell."""
    for i in range(len(rows)):
        body = bodies.rows[rows[i]]
        x, y = signed(body.x), signed(body.y)
        if must_cover and body.shape_start:
            k = 0
            while k < body.shape_size and cell_of(bodies, body, k) != (x, y):
                k += 1
            x, y = cell_of(bodies, body, k if k < body.shape_size else 0)
        out[i, 0], out[i, 1] = x, y


@entry(seconds=lambda grid, rows, cells, out: 3e-6 * len(cells))
def entities_at(grid: Grid, rows: Array, cells: Array, out: Array) -> None:
    """Write the entity that fills each cell, or -1."""
    for i in range(len(cells)):
        row = holder(grid, cells[i, 0], cells[i, 1])
        out[i] = rows[row].entity if row else -1


@entry(seconds=lambda steps, ways: 1e-6 * len(steps))
def ways_of_steps(steps: Array, ways: Array) -> int:
    """Write the way of each step. Return how far it got before one that is longer than a cell."""
    for i in range(len(steps)):
        if abs(steps[i, 0]) + abs(steps[i, 1]) > 1:
            return i
        ways[i] = way_of_step(steps[i, 0], steps[i, 1])
    return len(steps)
