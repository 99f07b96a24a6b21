"""Read or ask something of each of many rows or cells."""

from .bodies import LOOK_AHEAD, cell_of
from .grid import holder
from .hints import prefetch
from .jit import as_index, entry, kernel, signed
from .layout import HAS_POSITION, PAGE_BITS, Array, Bodies, Directory, Grid
from .packing import NO_WAY, way_of_step


@kernel
def place_of(directory: Directory, entity: int) -> int:
    """Return the place of any id, or 0."""
    page = entity >> PAGE_BITS
    at = _search(directory.pages, page) if len(directory.pages) else page - directory.first_page
    if not 0 <= at < len(directory.starts):
        return 0
    within = entity & (1 << PAGE_BITS) - 1
    return signed(directory.places[as_index(directory.starts[as_index(at)] + within)])


@kernel
def _search(pages: Array, page: int) -> int:
    """Return where a page is among these sorted ones, or -1."""
    low, high = 0, len(pages) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if pages[middle] < page else (low, middle)
    return low if pages[low] == page else -1


@entry
def list_pushes(
    directory: Directory, cells: Array, ids: Array, ways: Array, strengths: Array, out: Array
) -> int:
    """List (entity, way, strength) for each push that has a way, and count them.

    If an entity is no body, it returns -1. `cells` is as in `Bodies`.
    """
    count = 0
    for i in range(len(ids)):
        if not cells[place_of(directory, ids[i])]:
            return -1
        at = as_index(count)
        out[at, 0], out[at, 1], out[at, 2] = ids[i], ways[i], strengths[i]
        count += ways[i] != NO_WAY
    return count


@entry
def read_cells(bodies: Bodies, rows: Array, must_cover: bool, out: Array) -> bool:
    """Write each row's position or, if its shape `must_cover` that and does not, its first cell.

    It returns False if any row has no position.
    """
    for i in range(len(rows)):
        prefetch(bodies.rows, rows[min(i + 3 * LOOK_AHEAD, len(rows) - 1)])
        body = bodies.rows[rows[i]]
        if not body.traits & HAS_POSITION:
            return False
        x, y = signed(body.x), signed(body.y)
        if must_cover and body.shape_start:
            k = 0
            while k < body.shape_size and cell_of(bodies, body, k) != (x, y):
                k += 1
            x, y = cell_of(bodies, body, k if k < body.shape_size else 0)
        out[i, 0], out[i, 1] = x, y
    return True


@entry
def entities_at(grid: Grid, entities: Array, cells: Array, out: Array) -> None:
    """Write the entity that fills each cell, or -1."""
    for i in range(len(cells)):
        row = holder(grid, cells[i, 0], cells[i, 1])
        out[i] = entities[row] if row else -1


@entry
def ways_of_steps(steps: Array, ways: Array) -> int:
    """Write the way of each step. Return how far it got before one that is longer than a cell."""
    for i in range(len(steps)):
        dx, dy = steps[i, 0], steps[i, 1]
        if (min(dx, dy) < -1) | (max(dx, dy) > 1) | (dx & dy != 0):
            return i
        ways[i] = way_of_step(dx, dy)
    return len(steps)
