"""Put bodies on the grid, move them and take them off. Each costs the cells that it touches."""

from .grid import CHUNK_AREA, CHUNK_SIDE, cell_index, index_near, reserve
from .hints import prefetch
from .jit import as_index, entry, kernel, signed
from .layout import (
    AWAKE_LOG,
    BODY,
    HAS_LINES,
    HAS_POSITION,
    IN_AWAKE_LOG,
    IN_LINES_LOG,
    IN_LOGS,
    JUMPED,
    LINES_LOG,
    MAX_CELL,
    QUEUED,
    STATIC,
    Array,
    Bodies,
    Logs,
    Record,
)
from .packing import STEP_X, STEP_Y, move_of, way_of_claim
from .planes import FILLED, NOT_PLAIN, RESISTING, WALLS, put_bit

PLACED = -1
GRID_FULL = -2
LOOK_AHEAD = 12  # rows; far enough for memory to arrive before it is needed

RowBatch = tuple[Array, Array, Array, Array]
"""Some rows, with the entity, the position and the number of the style of each."""
STYLE = "shape_start", "shape_size", "traits", "resistance", "weight", "layer"
"""The fields of a row that many can share, in the order of a style's columns."""


@kernel
def is_movable(body: Record) -> bool:
    """Tell whether a row is a body that is not static."""
    return bool(body.traits & (BODY | STATIC) == BODY)


@kernel
def is_plain(body: Record) -> bool:
    """Tell whether a row is a movable body of one cell, with no weld and no lines."""
    is_bare = body.traits & (BODY | STATIC | HAS_LINES) == BODY
    return bool(is_bare & (body.shape_start | body.weld == 0))


@kernel
def cell_of(bodies: Bodies, body: Record, k: int) -> tuple[int, int]:
    """Return the body's cell number k."""
    at = (int(body.shape_start) + k) & 0x7FFFFFFF  # the mask tells numba that it is not negative
    return int(body.x) + int(bodies.offsets[at, 0]), int(body.y) + int(bodies.offsets[at, 1])


@kernel
def index_of_cell(bodies: Bodies, body: Record, k: int) -> int:
    """Return where the body's cell number k is in the grid's cells."""
    return _index_from(bodies, body, k, 0, 0) if body.shape_start else signed(body.cell)


@kernel
def holder_near(bodies: Bodies, body: Record, k: int, dx: int, dy: int) -> int:
    """Return the row that fills the cell at this small offset from the body's cell k, or 0."""
    return signed(bodies.grid.cells[_index_from(bodies, body, k, dx, dy)])


@kernel
def _index_from(bodies: Bodies, body: Record, k: int, dx: int, dy: int) -> int:
    """A place that is near the body's last cell needs no search for its chunk."""
    if body.shape_start:
        x, y = cell_of(bodies, body, k)
        last_x, last_y = cell_of(bodies, body, body.shape_size - 1)
        if max(abs(x + dx - last_x), abs(y + dy - last_y)) > CHUNK_SIDE:
            return as_index(cell_index(bodies.grid, x + dx, y + dy))
        dx, dy = x + dx - last_x, y + dy - last_y
    return index_near(bodies.grid, body.cell, dx, dy)


@kernel
def fetch_early(bodies: Bodies, soon: int, later: int) -> None:
    """In a loop over rows, ask for a later one, and for the cells around one that has arrived."""
    prefetch(bodies.rows, later)
    prefetch(bodies.cells, later)
    for offset in (-CHUNK_SIDE, 0, CHUNK_SIDE):
        prefetch(bodies.grid.cells, int(bodies.rows[soon].cell) + offset)


@kernel
def off_grid(x: int, y: int) -> bool:
    """Tell whether a cell is beyond the range of coordinates."""
    return max(abs(x), abs(y)) > MAX_CELL


@kernel
def _lift(bodies: Bodies, row: int) -> None:
    """Empty the body's cells, except any that another body has already moved into."""
    body = bodies.rows[row]
    for k in range(body.shape_size):
        _vacate(bodies, index_of_cell(bodies, body, k), row)


@kernel
def _vacate(bodies: Bodies, index: int, row: int) -> None:
    if bodies.grid.cells[index] == row:
        _fill(bodies, index, 0)


@kernel
def _fill(bodies: Bodies, index: int, row: int) -> None:
    """Have the grid and its planes show a body in a cell or, for row 0, none."""
    before = bodies.grid.cells[index]
    bodies.grid.cells[index] = row
    put_bit(bodies.planes, FILLED, index, row != 0)
    if _is_unusual(bodies.rows[before]) | _is_unusual(bodies.rows[row]):
        _show_kind(bodies, index, bodies.rows[row])


@kernel
def _is_unusual(body: Record) -> bool:
    """Tell whether a row is a body that is on any plane but FILLED."""
    return bool((body.traits & BODY != 0) & (not is_plain(body)) | (body.resistance != 0))


@kernel
def _show_kind(bodies: Bodies, index: int, body: Record) -> None:
    put_bit(bodies.planes, NOT_PLAIN, index, (body.traits & BODY != 0) & (not is_plain(body)))
    put_bit(bodies.planes, WALLS, index, body.traits & STATIC != 0)
    put_bit(bodies.planes, RESISTING, index, body.resistance != 0)


@kernel
def _set_down(bodies: Bodies, row: int, x: int, y: int) -> None:
    body = bodies.rows[row]
    body.x, body.y = x, y
    for k in range(body.shape_size):
        x, y = cell_of(bodies, body, k)
        body.cell = bodies.cells[row] = cell_index(bodies.grid, x, y)
        _fill(bodies, body.cell, row)


@kernel
def _log(logs: Logs, log: int, trait: int, body: Record, row: int) -> None:
    """List the row in a log, unless its `trait` says that it is there already."""
    if not body.traits & trait:
        body.traits |= trait
        logs.rows[log, logs.counts[log]] = row
        logs.counts[log] += 1


@kernel
def log_awake(logs: Logs, body: Record, row: int) -> None:
    """Have gravity look at a row again, and at all that rests on it."""
    _log(logs, AWAKE_LOG, IN_AWAKE_LOG, body, row)


@entry
def note_welding(bodies: Bodies, logs: Logs, row: int) -> None:
    """Follow a change to a row's welds, by which it may have hung."""
    body = bodies.rows[row]
    log_awake(logs, body, row)
    if bodies.grid.cells[body.cell] == row:
        _show_kind(bodies, body.cell, body)


@entry
def write_row(
    bodies: Bodies, logs: Logs, row: int, where: tuple[int, ...], what: tuple[int, ...]
) -> int:
    """Rewrite a row and return PLACED, or else change nothing.

    It then returns GRID_FULL, or the number of a cell that is taken or out of range.
    """
    return _write_row(bodies, logs, row, where, what)


@entry
def write_rows(
    bodies: Bodies, logs: Logs, batch: RowBatch, styles: Array, start: int
) -> tuple[int, int]:
    """Do `write_row` for each of a batch. Return how far it got, and why it stopped there."""
    rows, entities, cells, codes = batch
    for i in range(start, len(rows)):
        soon = min(i + LOOK_AHEAD, len(rows) - 1)
        _fetch_for_writing(bodies, rows[soon], cells[soon, 0], cells[soon, 1])
        k = codes[i]
        traits = signed(styles[k, 2])
        is_placed = int(traits & HAS_POSITION != 0)
        where = cells[i, 0] * is_placed, cells[i, 1] * is_placed, styles[k, 0], styles[k, 1]
        what = entities[i] if traits else 0, traits, styles[k, 3], styles[k, 4], styles[k, 5]
        outcome = _write_row(bodies, logs, rows[i], where, what)
        if outcome != PLACED:
            return i, outcome
    return len(rows), PLACED


@kernel
def _fetch_for_writing(bodies: Bodies, row: int, x: int, y: int) -> None:
    prefetch(bodies.rows, row)
    prefetch(bodies.cells, row)
    prefetch(bodies.entities, row)
    prefetch(bodies.resistances, row)
    if not off_grid(x, y):
        prefetch(bodies.grid.cells, cell_index(bodies.grid, x, y))


@kernel
def _write_row(
    bodies: Bodies, logs: Logs, row: int, where: tuple[int, ...], what: tuple[int, ...]
) -> int:
    x, y, start, size = where
    entity, traits, resistance, weight, layer = what
    for k in range(size):
        cell_x = x + int(bodies.offsets[start + k, 0])
        cell_y = y + int(bodies.offsets[start + k, 1])
        if off_grid(cell_x, cell_y):
            return k
        if traits & BODY:
            index = reserve(bodies.grid, cell_x, cell_y)
            if index == 0:
                return GRID_FULL
            if bodies.grid.cells[index] != 0 and bodies.grid.cells[index] != row:
                return k
    body = bodies.rows[row]
    if body.traits & BODY:
        _lift(bodies, row)
    if (body.traits | traits) & HAS_LINES:
        _log(logs, LINES_LOG, IN_LINES_LOG, body, row)
    log_awake(logs, body, row)
    kept = body.traits & (IN_LOGS | JUMPED | (QUEUED if traits & BODY else 0))
    if body.entity != entity or body.x != x or body.y != y:
        kept = kept & IN_LOGS | JUMPED
    if body.entity != entity:
        body.entity = bodies.entities[row] = entity
        body.claim = 0
    body.traits = traits | kept
    body.x, body.y = x, y
    body.shape_start, body.shape_size = start, size
    body.resistance = bodies.resistances[row] = resistance
    body.weight = weight
    body.layer = layer
    bodies.cells[row] = 0
    if traits & BODY:
        _set_down(bodies, row, x, y)
    return PLACED


@entry
def lift_many(bodies: Bodies, rows: Array) -> None:
    """Take these rows off the grid. They keep their positions."""
    for row in rows:
        _lift(bodies, row)


@kernel
def shift_body(bodies: Bodies, logs: Logs, row: int, dx: int, dy: int) -> bool:
    """Move a body, or return False if the grid needs more chunks.

    Bodies that move together may do so in any order.
    """
    body = bodies.rows[row]
    is_near = not body.shape_start and max(abs(dx), abs(dy)) <= CHUNK_SIDE
    index = index_near(bodies.grid, body.cell, dx, dy) if is_near else 0
    if index < CHUNK_AREA:
        for k in range(body.shape_size):
            x, y = cell_of(bodies, body, k)
            if not reserve(bodies.grid, x + dx, y + dy):
                return False
        _lift(bodies, row)
        _set_down(bodies, row, int(body.x) + dx, int(body.y) + dy)
    else:
        _vacate(bodies, body.cell, row)
        _fill(bodies, index, row)
        body.cell = bodies.cells[row] = index
        body.x, body.y = int(body.x) + dx, int(body.y) + dy
    _log_move(logs, body, row)
    return True


@kernel
def _log_move(logs: Logs, body: Record, row: int) -> None:
    log_awake(logs, body, row)
    if body.traits & HAS_LINES:
        _log(logs, LINES_LOG, IN_LINES_LOG, body, row)


@entry
def step_claimed(bodies: Bodies, logs: Logs, rows: Array, moves: Array, start: int) -> int:
    """Move each row as its claim says, and note it in `moves`. Return how far it got."""
    for i in range(start, len(moves)):
        if i + 2 * LOOK_AHEAD < len(moves):
            fetch_early(bodies, rows[as_index(i + LOOK_AHEAD)], rows[as_index(i + 2 * LOOK_AHEAD)])
        moves[as_index(i)] = step_row(bodies, logs, rows[as_index(i)])
        if not moves[as_index(i)]:
            return i
    return len(moves)


@kernel
def step_row(bodies: Bodies, logs: Logs, row: int) -> int:
    """Move a row as its claim says and return that move, or 0 if the grid needs more chunks."""
    body = bodies.rows[as_index(row)]
    way = way_of_claim(body.claim)
    if not shift_body(bodies, logs, as_index(row), STEP_X[way], STEP_Y[way]):
        return 0
    body.traits &= ~(QUEUED | JUMPED)
    return move_of(signed(body.entity), way)


@entry
def jump_bodies(bodies: Bodies, logs: Logs, rows: Array, to: Array) -> tuple[bool, int]:
    """Move the bodies among these rows to places that do not overlap.

    Return whether any row is to move, and how many other rows are, or GRID_FULL to be called again.
    """
    any_moves, others = False, 0
    for i in range(len(rows)):
        if i + 2 * LOOK_AHEAD < len(rows):
            fetch_early(bodies, rows[i + LOOK_AHEAD], rows[i + 2 * LOOK_AHEAD])
        body = bodies.rows[rows[i]]
        dx, dy = int(to[i, 0]) - int(body.x), int(to[i, 1]) - int(body.y)
        if dx or dy:
            any_moves = True
            if not body.traits & BODY:
                others += 1
            elif not shift_body(bodies, logs, rows[i], dx, dy):
                return True, GRID_FULL
            body.traits |= JUMPED
    return any_moves, others


@kernel
def shift_other(logs: Logs, other: Record, row: int, dx: int, dy: int) -> None:
    """Move a row that is not a body. Its tiles are left to the caller."""
    other.x, other.y = int(other.x) + dx, int(other.y) + dy
    _log_move(logs, other, row)


@entry
def jump_others(table: Array, logs: Logs, rows: Array, to: Array, shifts: Array) -> None:
    """Move the rows that are not bodies. List (entity, dx, dy) for each that moves."""
    count = 0
    for i in range(len(rows)):
        other = table[rows[i]]
        dx, dy = int(to[i, 0]) - int(other.x), int(to[i, 1]) - int(other.y)
        if (dx or dy) and not other.traits & BODY:
            shift_other(logs, other, rows[i], dx, dy)
            shifts[count, 0], shifts[count, 1], shifts[count, 2] = other.entity, dx, dy
            count += 1
