"""Whether a solid band, or the edge of the grid, bars a cell's step."""

from ...engine._kernels.bodies import off_grid
from ...engine._kernels.exact import side
from ...engine._kernels.hints import seldom
from ...engine._kernels.intersect import shared_box
from ...engine._kernels.jit import kernel, outlined
from ...engine._kernels.layout import Arrow, Lines, Record
from ...engine._kernels.line_grid import bands_near, ends_of, entries_near, next_grid
from ...engine._kernels.packing import BLAMELESS, EDGE, LINE, NO_CULPRIT, STEP_X, STEP_Y, blame_of


@kernel
def barred(lines: Lines, fenced: bool, x: int, y: int, way: int) -> int:
    """Return the blame for stopping a step from this cell, or BLAMELESS."""
    to_x, to_y = x + STEP_X[way], y + STEP_Y[way]
    blame = blame_of(EDGE, NO_CULPRIT) if off_grid(to_x, to_y) else BLAMELESS
    if fenced:
        return min(blame, _first_fence(lines, (x + 0.5, y + 0.5, to_x + 0.5, to_y + 0.5)))
    return blame


@kernel
def leaves_grid(body: Record, way: int) -> int:
    """Return the blame if a step takes the body's position off the grid, or else BLAMELESS.

    The position need not be one of the body's cells.
    """
    beyond = off_grid(body.x + STEP_X[way], body.y + STEP_Y[way])
    return blame_of(EDGE, NO_CULPRIT) if beyond else BLAMELESS


@outlined
def _first_fence(lines: Lines, path: Arrow) -> int:
    seldom()
    blame = BLAMELESS
    index = next_grid(lines, 0, path)
    while index < len(lines.nodes):
        top, bottom = bands_near(lines.nodes[index], path)
        for band in range(top, bottom):
            start, stop = entries_near(lines, lines.nodes[index], path, band, True)
            for k in range(start, stop):
                segment = lines.segments[lines.entries[k].segment]
                if segment.fence and _crosses(path, ends_of(segment)):
                    blame = min(blame, blame_of(LINE, segment.entity))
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
