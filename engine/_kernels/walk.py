"""Walk a ray through the line index and the occupancy grid, offering it all that it may touch.

Both walks use plain floats with room for their errors, and leave every decision to touch.py.
"""

import math

from .grid import BLOCK_BITS, CHUNK_BITS, TOP_BITS, block_at, holder
from .jit import kernel, outlined
from .layout import HAS_LINES, Array, Grid, Lines, Record, Scene, record
from .line_grid import PADDING, TRUSTED, ends_of
from .touch import (
    CLOSE,
    MISS,
    Probe,
    Touch,
    earlier,
    heading,
    miss,
    runs_along_grid,
    sees,
    touch_cell,
    touch_segment,
)

TOUCH = record(
    t="f8", x0="f8", y0="f8", x1="f8", y1="f8", kind="i8", entity="i8", part="i8", on_face="i8"
)
"""For collecting every touch. Record 0 counts them in `part`, whether or not they fit."""

NEVER = 1e200  # stands in for 1/0, and keeps products finite
ENTRY_ERROR = 1.2e-7  # of float32 coordinates, with as much again for the arithmetic
WALK_ERROR = 1e-15


@kernel
def first_touch(scene: Scene, probe: Probe, limit: float, every: Array | None) -> Touch:
    """The first touch up to `limit`. Given `every`, it collects all of them there instead."""
    best = _walk_lines(scene.lines, probe, miss(limit), every)
    if scene.grid.state[0].used > 1:
        best = _walk_cells(scene.rows, scene.grid, probe, best, every)
    return best


@kernel
def _offer(probe: Probe, best: Touch, new: Touch, every: Array | None) -> Touch:
    if every is None:
        return earlier(probe, best, new)
    every[0].part += 1
    if every[0].part < len(every):
        kept = every[every[0].part]
        kept.t, kept.kind, kept.entity, kept.part = new.t, new.kind, new.entity, new.item
        kept.x0, kept.y0, kept.x1, kept.y1 = new.gate
        kept.on_face = new.on_face
    return best


@kernel
def _inverse(speed: float) -> float:
    return 1.0 / speed if abs(speed) > 1.0 / NEVER else NEVER


@kernel
def _walk_lines(lines: Lines, probe: Probe, best: Touch, every: Array | None) -> Touch:
    dx, dy = heading(probe)
    slowness = _inverse(dx), _inverse(dy)
    index = 0
    while index < len(lines.nodes):
        node = lines.nodes[index]
        x, y = (probe.x - node.x) * node.scale + PADDING, (probe.y - node.y) * node.scale + PADDING
        per_x, per_y = slowness[0] * node.unit, slowness[1] * node.unit
        x0, x1, y0, y1 = -x * per_x, (node.width - x) * per_x, -y * per_y, (node.height - y) * per_y
        enter = max(min(x0, x1), min(y0, y1), 0.0)
        leave = min(max(x0, x1), max(y0, y1))
        lost = abs(x) + abs(y) > TRUSTED
        if enter > min(leave, best.t * CLOSE) and not lost:
            index = node.skip
            continue
        if node.columns:
            best = _walk_grid(lines, node, probe, (x, y, per_x, per_y, enter, leave), best, every)
        index += 1
    return best


@kernel
def _walk_grid(
    lines: Lines,
    node: Record,
    probe: Probe,
    start: tuple[float, ...],
    best: Touch,
    every: Array | None,
) -> Touch:
    """Cell by cell from where the ray enters. From too far off to tell, all cells count as one."""
    x, y, per_x, per_y, enter, leave = start
    dx, dy = heading(probe)
    column = int(min(max(x + enter * dx * node.scale, 0.0), node.columns - 1.0))
    line = int(min(max(y + enter * dy * node.scale, 0.0), node.lines - 1.0))
    cell, cells = node.first + line * node.columns + column, 1
    if abs(x) + abs(y) > TRUSTED:
        cell, cells, leave = int(node.first), node.columns * node.lines, -math.inf
    step_x, step_y = 1 if per_x > 0.0 else -1, 1 if per_y > 0.0 else -1
    edge_x, edge_y = float(column + (per_x > 0.0)), float(line + (per_y > 0.0))
    offset = dx * y - dy * x
    slack = (abs(dx) + abs(dy)) * (
        ENTRY_ERROR * (node.width + node.height) + WALK_ERROR * (abs(x) + abs(y))
    )
    while True:
        for k in range(lines.starts[cell], lines.starts[cell + cells]):
            near = lines.entries[k]
            a = dx * float(near.y0) - dy * float(near.x0) - offset
            b = dx * float(near.y1) - dy * float(near.x1) - offset
            if (min(a, b) <= slack) & (max(a, b) >= -slack):
                best = _try_segment(lines.segments, near.segment, probe, best, every)
        t_x, t_y = (edge_x - x) * per_x, (edge_y - y) * per_y
        if min(t_x, t_y) >= min(leave, best.t * CLOSE):
            return best
        sideways = t_x < t_y
        cell += step_x if sideways else step_y * node.columns
        edge_x += step_x * sideways
        edge_y += step_y * (not sideways)


@kernel
def _try_segment(
    segments: Array, index: int, probe: Probe, best: Touch, every: Array | None
) -> Touch:
    segment = segments[index]
    if (best.kind != MISS and best.item == index) or not sees(probe, segment.entity, segment.layer):
        return best
    kind, t, gate = touch_segment(probe, ends_of(segment))
    if kind == MISS:
        return best
    on_face = runs_along_grid(ends_of(segment))
    return _offer(probe, best, Touch(t, gate, kind, segment.entity, int(index), on_face), every)


@kernel
def shows_cells(rows: Array, row: int, probe: Probe) -> bool:
    body = rows[row]
    return row != 0 and not body.traits & HAS_LINES and sees(probe, body.entity, body.layer)


@outlined
def _walk_cells(rows: Array, grid: Grid, probe: Probe, best: Touch, every: Array | None) -> Touch:
    """Strip by strip along the faster axis u, taking the widest strip that is all empty."""
    dx, dy = heading(probe)
    box = grid.state[0]
    steep = abs(dy) > abs(dx)
    u0, v0, du, dv = (probe.y, probe.x, dy, dx) if steep else (probe.x, probe.y, dx, dy)
    u_low, u_high = (box.top, box.bottom) if steep else (box.left, box.right)
    v_low, v_high = (box.left, box.right) if steep else (box.top, box.bottom)
    slope, forward = dv / du, du > 0.0
    u = max(math.ceil(u0) - 1, u_low) if forward else min(math.floor(u0), u_high)
    bits = 0
    while u_low <= u <= u_high and ((u if forward else u + 1) - u0) / du <= best.t * CLOSE:
        last = u | (1 << bits) - 1 if forward else u & -(1 << bits)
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
            elif shows_cells(rows, holder(grid, x, y), probe):
                kind, t, gate = touch_cell(probe, x, y)
                if kind != MISS:
                    row = holder(grid, x, y)
                    best = _offer(
                        probe, best, Touch(t, gate, kind, rows[row].entity, row, False), every
                    )
        if occupied:
            bits = bits - BLOCK_BITS if bits > CHUNK_BITS else 0
            continue
        u = last + 1 if forward else last - 1
        wider = bits + BLOCK_BITS if bits else CHUNK_BITS
        if wider <= TOP_BITS and (u if forward else u + 1) & (1 << wider) - 1 == 0:
            bits = wider
    return best
