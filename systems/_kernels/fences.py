"""Whether a solid line, or the edge of the grid, bars a cell's step."""

from ...engine._kernels.bodies import off_grid
from ...engine._kernels.exact import side
from ...engine._kernels.hints import seldom
from ...engine._kernels.intersect import shared_box
from ...engine._kernels.jit import kernel, outlined
from ...engine._kernels.layout import STEP_X, STEP_Y, Arrow, Lines
from ...engine._kernels.line_grid import ends_of, entries_near, lines_near, next_grid
from .work import BLAMELESS, EDGE, LINE


@kernel
def barred(lines: Lines, fenced: bool, x: int, y: int, direction: int) -> int:
    """The blame for stopping a step from this cell, or BLAMELESS."""
    to_x, to_y = x + STEP_X[direction], y + STEP_Y[direction]
    blame = EDGE if off_grid(to_x, to_y) else BLAMELESS
    if fenced:
        return min(blame, _first_fence(lines, (x + 0.5, y + 0.5, to_x + 0.5, to_y + 0.5)))
    return blame


@outlined
def _first_fence(lines: Lines, path: Arrow) -> int:
    seldom()
    blame = BLAMELESS
    index = next_grid(lines, 0, path)
    while index < len(lines.nodes):
        top, bottom = lines_near(lines.nodes[index], path)
        for line in range(top, bottom):
            start, stop = entries_near(lines, lines.nodes[index], path, line, True)
            for k in range(start, stop):
                segment = lines.segments[lines.entries[k].segment]
                if segment.fence and _crosses(path, ends_of(segment)):
                    blame = min(blame, LINE | int(segment.entity))
        index = next_grid(lines, index + 1, path)
    return blame


@kernel
def _crosses(path: Arrow, a: Arrow) -> bool:
    """The path runs along an axis, and does not include its start."""
    left, top, right, bottom = shared_box(path, a)
    if left > right or top > bottom:
        return False
    start, end = side(a, (a[0], a[1], path[0], path[1])), side(a, (a[0], a[1], path[2], path[3]))
    if start == 0 and end == 0:
        return not (left == right == path[0] and top == bottom == path[1])
    return start != 0 and start * end <= 0
