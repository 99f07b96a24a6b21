"""Put bodies on the grid, move them and take them off. Each costs the cells that it touches."""

import numpy as np

from .grid import CHUNK_BITS, CHUNK_SIDE, cell_index, holder, reserve
from .hints import prefetch
from .jit import entry, kernel
from .layout import (
    BODY,
    HAS_LINES,
    LINES_LOG,
    LOGGED,
    MAX_CELL,
    MOVES_LOG,
    STATIC,
    STEP_X,
    STEP_Y,
    Array,
    Bodies,
    Logs,
    Record,
)

PLACED, NO_ROOM = -1, -2
LOOK_AHEAD = 12  # rows; far enough for memory to arrive before it is needed
HELD = 4  # in place of a direction: claimed without having moved
LOG_FLAGS = LOGGED << MOVES_LOG | LOGGED << LINES_LOG


@kernel
def claim_of(stamp: int, direction: int) -> int:
    """Ticks and passes draw their numbers from one rising count, so no claim needs clearing."""
    return stamp * 8 + direction


@kernel
def is_claimed(body: Record, serial: int) -> bool:
    """In the tick or the pass with this number, or later."""
    return bool(body.claim >= serial * 8)


@kernel
def is_movable(body: Record) -> bool:
    return bool(body.traits & (BODY | STATIC) == BODY)


@kernel
def cell_of(bodies: Bodies, body: Record, k: int) -> tuple[int, int]:
    at = (int(body.shape_start) + k) & 0x7FFFFFFF
    return int(body.x) + int(bodies.offsets[at, 0]), int(body.y) + int(bodies.offsets[at, 1])


@kernel
def _stays_in_chunk(body: Record, dx: int, dy: int) -> bool:
    x, y = int(body.x), int(body.y)
    return (((x + dx) ^ x) | ((y + dy) ^ y)) >> CHUNK_BITS == 0


@kernel
def _cell_near(body: Record, dx: int, dy: int) -> int:
    return (int(body.cell) + dy * CHUNK_SIDE + dx) & 0xFFFFFFFF


@kernel
def holder_near(bodies: Bodies, body: Record, k: int, dx: int, dy: int) -> int:
    """Who fills the cell at this offset from the body's cell k. Most need no look-up."""
    if not body.shape_start and _stays_in_chunk(body, dx, dy):
        return int(np.int64(bodies.grid.cells[_cell_near(body, dx, dy)]))
    x, y = cell_of(bodies, body, k)
    return holder(bodies.grid, x + dx, y + dy)


@kernel
def fetch_early(bodies: Bodies, soon: int, later: int) -> None:
    """For a loop over rows: ask for a later one, and for the cells around one that has arrived."""
    prefetch(bodies.rows, later)
    for line in (-CHUNK_SIDE, 0, CHUNK_SIDE):
        prefetch(bodies.grid.cells, int(bodies.rows[soon].cell) + line)


@kernel
def off_grid(x: int, y: int) -> bool:
    return max(abs(x), abs(y)) > MAX_CELL


@kernel
def _lift(bodies: Bodies, row: int) -> None:
    """Leave alone any cell that another body has already moved into."""
    body = bodies.rows[row]
    for k in range(body.shape_size):
        x, y = cell_of(bodies, body, k)
        index = cell_index(bodies.grid, x, y)
        if bodies.grid.cells[index] == row:
            bodies.grid.cells[index] = 0


@kernel
def _settle(bodies: Bodies, row: int, x: int, y: int) -> None:
    body = bodies.rows[row]
    body.x, body.y = x, y
    for k in range(body.shape_size):
        x, y = cell_of(bodies, body, k)
        body.cell = cell_index(bodies.grid, x, y)
        bodies.grid.cells[body.cell] = row


@kernel
def _log(logs: Logs, which: int, body: Record, row: int) -> None:
    if not body.traits & (LOGGED << which):
        body.traits |= LOGGED << which
        logs.rows[which, logs.counts[which]] = row
        logs.counts[which] += 1


@entry
def place(
    bodies: Bodies, logs: Logs, row: int, where: tuple[int, ...], what: tuple[int, ...]
) -> int:
    """Rewrite a row, or change nothing and return NO_ROOM or the index of a cell that is barred."""
    x, y, start, size = where
    entity, flags, resistance, weight, layer = what
    for k in range(size):
        cell_x, cell_y = (
            x + int(bodies.offsets[start + k, 0]),
            y + int(bodies.offsets[start + k, 1]),
        )
        if off_grid(cell_x, cell_y):
            return k
        if flags & BODY:
            index = reserve(bodies.grid, cell_x, cell_y)
            if index == 0:
                return NO_ROOM
            if bodies.grid.cells[index] != 0 and bodies.grid.cells[index] != row:
                return k
    body = bodies.rows[row]
    if body.traits & BODY:
        _lift(bodies, row)
    if (body.traits | flags) & HAS_LINES:
        _log(logs, LINES_LOG, body, row)
    if body.entity != entity:
        body.entity, body.claim = entity, 0
    body.traits = flags | body.traits & LOG_FLAGS
    body.x, body.y, body.shape_start, body.shape_size = x, y, start, size
    body.resistance, body.weight, body.layer = resistance, weight, layer
    if flags & BODY:
        _settle(bodies, row, x, y)
    return PLACED


@entry
def lift_many(bodies: Bodies, rows: Array) -> None:
    for row in rows:
        _lift(bodies, row)


@entry
def fill_many(bodies: Bodies, rows: Array, start: int) -> tuple[int, int]:
    """Put new rows on the grid. Returns how far it got, and why it stopped, as `place` does."""
    for i in range(start, len(rows)):
        body = bodies.rows[rows[i]]
        for k in range(body.shape_size):
            x, y = cell_of(bodies, body, k)
            if off_grid(x, y) or holder(bodies.grid, x, y):
                return i, k
            if not reserve(bodies.grid, x, y):
                return i, NO_ROOM
        _settle(bodies, rows[i], body.x, body.y)
    return len(rows), PLACED


@kernel
def _move(bodies: Bodies, logs: Logs, row: int, dx: int, dy: int) -> bool:
    """Bodies that move together may do so in any order. False if the grid needs more room."""
    body = bodies.rows[row]
    if body.shape_start or not _stays_in_chunk(body, dx, dy):
        for k in range(body.shape_size):
            x, y = cell_of(bodies, body, k)
            if not reserve(bodies.grid, x + dx, y + dy):
                return False
        _lift(bodies, row)
        _settle(bodies, row, int(body.x) + dx, int(body.y) + dy)
    else:
        cells, old, body.cell = bodies.grid.cells, int(body.cell), _cell_near(body, dx, dy)
        cells[old], cells[body.cell] = cells[old] if cells[old] != row else 0, row
        body.x, body.y = int(body.x) + dx, int(body.y) + dy
    _log(logs, MOVES_LOG, body, row)
    if body.traits & HAS_LINES:
        _log(logs, LINES_LOG, body, row)
    return True


@entry
def step_claimed(bodies: Bodies, logs: Logs, rows: Array, moves: Array, start: int) -> int:
    """Move each row as its claim says, noting `entity * 4 + direction`. Returns how far it got."""
    for i in range(max(start, 0), len(moves)):
        if i + 2 * LOOK_AHEAD < len(moves):
            fetch_early(bodies, rows[i + LOOK_AHEAD], rows[i + 2 * LOOK_AHEAD])
        body = bodies.rows[rows[i]]
        direction = body.claim & 3
        if not _move(bodies, logs, rows[i], STEP_X[direction], STEP_Y[direction]):
            return i
        moves[i] = body.entity * 4 + direction
    return len(moves)


@entry
def jump_many(bodies: Bodies, logs: Logs, rows: Array, to: Array, start: int) -> int:
    """Move rows to positions that are known not to overlap. Returns how far it got."""
    for i in range(start, len(rows)):
        body = bodies.rows[rows[i]]
        dx, dy = int(to[i, 0]) - int(body.x), int(to[i, 1]) - int(body.y)
        if (dx or dy) and not _move(bodies, logs, rows[i], dx, dy):
            return i
    return len(rows)
