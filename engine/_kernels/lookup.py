"""Find the rows of many entities, and read or ask something of each.

The table of rows holds row numbers alone, and a row says whose it is. So nothing is ever taken out
of it: a number that has gone stale simply matches nobody, or rightly matches the row's new owner.
"""

from .bodies import LOOK_AHEAD, cell_of
from .grid import holder, scatter
from .hints import prefetch
from .jit import entry, kernel, signed
from .layout import Array, Bodies, Grid
from .packing import way_of_step


@kernel
def _slot_for(table: Array, rows: Array, entity: int) -> int:
    """Return the slot that holds an entity's row, or else the free one where it would go.

    Neighbouring ids begin at neighbouring slots, which suits the cache. Each then strides its own
    way, or it would have to walk the whole length of such a run.
    """
    mask = len(table) - 1
    slot = entity & mask
    while table[slot] and rows[table[slot]].entity != entity:
        slot = (slot + (scatter(entity, entity >> 31, len(table)) | 1)) & mask
    return slot


@entry(seconds=lambda table, rows, added: 2e-6 * len(added))
def enter_rows(table: Array, rows: Array, added: Array) -> None:
    """Put these rows in the table, whose size is a power of two, and which must not fill up."""
    for row in added:
        if rows[row].entity:
            table[_slot_for(table, rows, rows[row].entity)] = row


@entry(seconds=lambda table, rows, entities, *_: 2e-6 * len(entities))
def find_rows(table: Array, rows: Array, entities: Array, trait: int, out: Array) -> None:
    """Write each entity's row, or 0 if it has no row with this trait."""
    for i in range(len(entities)):
        soon = entities[min(i + LOOK_AHEAD, len(entities) - 1)]
        prefetch(rows, table[soon & (len(table) - 1)])
        row = signed(table[_slot_for(table, rows, entities[i])])
        out[i] = row if rows[row].traits & trait else 0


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


@entry()
def copy_positions(table: Array, rows: Array, out: Array) -> None:
    """Write the position of each of a page's rows."""
    for i in range(len(rows)):
        out[i, 0], out[i, 1] = table[rows[i]].x, table[rows[i]].y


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
