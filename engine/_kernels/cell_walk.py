"""Walk a ray through the occupancy grid, offering every filled cell near it to the exact test."""

import math

from .grid import BLOCK_BITS, CHUNK_BITS, TOP_BITS, block_at, holder
from .jit import kernel, outlined
from .layout import HAS_LINES, Array, Grid
from .touch import CLOSE, MISS, WALK_ERROR, Probe, Touch, heading, offer, sees, touch_cell


@kernel
def shows_cells(rows: Array, row: int, probe: Probe) -> bool:
    """Tell whether the ray can meet this row's cells. A body with lines shows only those."""
    body = rows[row]
    return row != 0 and not body.traits & HAS_LINES and sees(probe, body.entity, body.layer)


@kernel
def _far_side(u: int, bits: int, forward: bool) -> int:
    """Return the last cell, going this way, of the strip of 2^bits cells that u is in."""
    within = (1 << bits) - 1
    return u | within if forward else u & ~within


@outlined
def walk_cells(rows: Array, grid: Grid, probe: Probe, best: Touch, every: Array | None) -> Touch:
    """Return the better of `best` and the first cell that the ray touches.

    It goes strip by strip along the faster axis u, and takes the widest strip that is all empty.
    """
    dx, dy = heading(probe)
    box = grid.state[0]
    steep = abs(dy) > abs(dx)
    u0, v0, du, dv = (probe.y, probe.x, dy, dx) if steep else (probe.x, probe.y, dx, dy)
    u_low, u_high = (box.top, box.bottom) if steep else (box.left, box.right)
    v_low, v_high = (box.left, box.right) if steep else (box.top, box.bottom)
    slope = dv / du
    forward = du > 0.0
    u = max(math.ceil(u0) - 1, u_low) if forward else min(math.floor(u0), u_high)
    bits = 0  # a strip is 2^bits cells wide, and starts at a multiple of that
    while u_low <= u <= u_high and ((u if forward else u + 1) - u0) / du <= best.t * CLOSE:
        last = _far_side(u, bits, forward)
        v_a, v_b = v0 + (min(u, last) - u0) * slope, v0 + (max(u, last) + 1 - u0) * slope
        slack = WALK_ERROR * (abs(v0) + abs(u - u0) + (1 << bits) + 1.0)
        low, high = math.floor(min(v_a, v_b) - slack), math.floor(max(v_a, v_b) + slack)
        if (low > v_high and dv >= 0.0) or (high < v_low and dv <= 0.0):
            break
        occupied = False
        for block in range(max(low, v_low) >> bits, (min(high, v_high) >> bits) + 1):
            x, y = (block << bits, u) if steep else (u, block << bits)
            if bits:
                occupied |= block_at(grid, x, y, bits) != 0
                continue
            row = holder(grid, x, y)
            if shows_cells(rows, row, probe):
                kind, t, gate = touch_cell(probe, x, y)
                if kind != MISS:
                    touch = Touch(t, gate, kind, rows[row].entity, row, False)
                    best = offer(probe, best, touch, every)
        if occupied:
            bits = bits - BLOCK_BITS if bits > CHUNK_BITS else 0
            continue
        u = last + 1 if forward else last - 1
        wider = bits + BLOCK_BITS if bits else CHUNK_BITS
        if wider <= TOP_BITS and u == _far_side(u, wider, not forward):
            bits = wider
    return best
