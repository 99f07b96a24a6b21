"""Which walls show some of their outline among lines, for the symmetric rule of `visible_cells`."""

import math

from .cast import search
from .envelope import SHADOW, start_on_wall
from .jit import entry, kernel
from .layout import Array, Point, RayScene
from .touch import CLOSE, MISS, Filter, Probe, compare, gate_through

BEHIND_OUTLINE, ON_SHADOWS_EDGE = 1, 2
_SLIVER = 1e-9  # the ends of a stretch are rounded, so less of it than this marks no cell


@entry
def mark_outline(corners: Array, eye: Point, marks: Array) -> None:
    """Mark the cells that an outline lies on or runs through, in a square around the eye."""
    for k in range(len(corners)):
        start, end = corners[k - 1 if k else len(corners) - 1], corners[k]
        mark = ON_SHADOWS_EDGE if end.wall == SHADOW else BEHIND_OUTLINE
        x, y = start_on_wall(start.x, start.y, end.x, end.y)
        # The eye's own cell runs from 0 to 1 in these.
        x0, y0 = x - eye[0] + 0.5, y - eye[1] + 0.5
        dx, dy = end.x - x, end.y - y
        length, done = math.sqrt(dx * dx + dy * dy), 0.0
        while done < 1.0 and length > _SLIVER:
            ahead = done + _SLIVER / length
            upto = max(min(_next_line(x0, dx, ahead), _next_line(y0, dy, ahead), 1.0), ahead)
            share = (done + upto) / 2
            i, j = _cell_past(x0 + share * dx, len(marks)), _cell_past(y0 + share * dy, len(marks))
            if upto > ahead and min(i, j) >= 0 and max(i, j) < len(marks):
                marks[i, j] |= mark
            done = upto


@kernel
def _next_line(start: float, step: float, share: float) -> float:
    """Return the share of the step at which it next crosses a line between cells."""
    if step == 0.0:
        return 1.0
    at = start + share * step
    return ((math.floor(at) + 1 if step > 0.0 else math.ceil(at) - 1) - start) / step


@kernel
def _cell_past(at: float, side: int) -> int:
    """Return the index of the cell at a point or, on a line between two, of the further one."""
    return (math.floor(at) if at > 0.5 else math.ceil(at) - 1) + side // 2


@entry
def see_corners(scene: RayScene, eye: Point, cells: Array, only: Filter, out: Array) -> None:
    """Write whether the way to any corner of each cell touches nothing before it gets there."""
    for i in range(len(cells)):
        out[i] = False
        for corner in range(4):
            x, y = float(cells[i, 0] + (corner & 1)), float(cells[i, 1] + (corner >> 1))
            probe = Probe(eye[0], eye[1], (eye[0], eye[1], x, y), only.mask, (0, 0), only.ignore)
            touch = search(scene, probe, CLOSE * CLOSE)
            t, gate = gate_through(probe, x, y)
            if touch.kind == MISS or compare(probe, touch.t, touch.gate, t, gate) >= 0.0:
                out[i] = True
                break
