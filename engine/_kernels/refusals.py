"""Find the first of many moves that cannot be made. Nothing here changes a body or a cell."""

from .bodies import LOOK_AHEAD, fetch_early, holder_near, off_grid
from .grid import holder, scatter
from .jit import entry, kernel, signed
from .layout import BODY, STATIC, Array, Bodies, Record, record
from .packing import STEP_X, STEP_Y, is_claimed_since, key_of

ALLOWED, IS_REPEATED, IS_STATIC, IS_CLAIMED, IS_OFF_GRID, IS_TAKEN = range(6)
NOT_A_TICK = 0  # in place of a serial: static and claimed bodies may go too

PROMISE = record(key="i8", row="u4")
"""A cell that an earlier mover is to have, in a hash table."""

Refusal = tuple[int, int, int, int, int]
"""Why a move is refused, the number of that move, the cell, and the entity that is in the way."""


@kernel
def turned_offset(dx: int, dy: int, turns: int) -> tuple[int, int]:
    """Return an offset after 0 to 3 quarter turns clockwise."""
    for _ in range(turns):
        dx, dy = -dy, dx
    return dx, dy


@kernel
def _why_it_stays(body: Record, serial: int) -> int:
    if serial == NOT_A_TICK or not body.traits & BODY:
        return ALLOWED
    if is_claimed_since(body.claim, serial):
        return IS_CLAIMED
    return IS_STATIC if body.traits & STATIC else ALLOWED


@kernel
def _cell_from(bodies: Bodies, body: Record, k: int, to: tuple[int, int, int]) -> tuple[int, int]:
    """Return where the body's cell k is once the body has this position and these turns."""
    at = signed(body.shape_start) + k
    dx, dy = turned_offset(bodies.offsets[at, 0], bodies.offsets[at, 1], to[2])
    return to[0] + dx, to[1] + dy


@entry
def first_refused_step(bodies: Bodies, rows: Array, way: int, serial: int, going: Array) -> Refusal:
    """Check a step of all these bodies together. `going` has a zero for each row of the world."""
    for row in rows:
        going[row] = 1
    dx, dy = STEP_X[way], STEP_Y[way]
    for i in range(len(rows)):
        if i + 2 * LOOK_AHEAD < len(rows):
            fetch_early(bodies, rows[i + LOOK_AHEAD], rows[i + 2 * LOOK_AHEAD])
        body = bodies.rows[rows[i]]
        to_x, to_y = signed(body.x) + dx, signed(body.y) + dy
        why = _why_it_stays(body, serial)
        if why != ALLOWED:
            return why, i, to_x, to_y, 0
        if off_grid(to_x, to_y):  # the position need not be among the cells
            return IS_OFF_GRID, i, to_x, to_y, 0
        for k in range(body.shape_size):
            x, y = _cell_from(bodies, body, k, (to_x, to_y, 0))
            if off_grid(x, y):
                return IS_OFF_GRID, i, x, y, 0
            other = holder_near(bodies, body, k, dx, dy)
            if other and not going[other]:
                return IS_TAKEN, i, x, y, bodies.rows[other].entity
    return ALLOWED, 0, 0, 0, 0


@entry
def first_refused_jump(
    bodies: Bodies, rows: Array, to: Array, how: tuple[int, int], going: Array, promises: Array
) -> Refusal:
    """Check a jump of all these rows at once. `how` is the turns and the tick's serial.

    `going` has a zero for each row of the world. `promises` is blank, and larger than their cells.
    """
    turns, serial = how
    for i in range(len(rows)):
        if going[rows[i]]:
            return IS_REPEATED, i, to[i, 0], to[i, 1], 0
        going[rows[i]] = 1
    for i in range(len(rows)):
        body = bodies.rows[rows[i]]
        why = _why_it_stays(body, serial)
        if why != ALLOWED:
            return why, i, to[i, 0], to[i, 1], 0
        for k in range(body.shape_size):
            x, y = _cell_from(bodies, body, k, (to[i, 0], to[i, 1], turns))
            if off_grid(x, y):
                return IS_OFF_GRID, i, x, y, 0
            if body.traits & BODY:
                other = holder(bodies.grid, x, y)
                if not other or going[other]:
                    other = _promise(promises, x, y, rows[i])
                if other:
                    return IS_TAKEN, i, x, y, bodies.rows[other].entity
    return ALLOWED, 0, 0, 0, 0


@kernel
def _promise(promises: Array, x: int, y: int, row: int) -> int:
    """Promise a cell to a row and return 0, or return the row that it is promised to already."""
    key = key_of(x, y)
    slot = scatter(x, y, len(promises))
    while promises[slot].row:
        if promises[slot].key == key:
            return signed(promises[slot].row)
        slot = slot + 1 if slot + 1 < len(promises) else 0
    promises[slot].key = key
    promises[slot].row = row
    return 0
