"""The local coordinates of a node of the line index, in which its cells have a side of 1.

Most nodes only shift and scale the world. One that holds long segments is also turned to lie along
them, and has cells that are long and thin.

A segment is entered in every cell that comes within MARGIN of it. Walks and searches in plain
floats err by far less than that, so they cannot skip a segment that they touch.
"""

from typing import NamedTuple

from .jit import kernel
from .layout import Arrow, Point, Record

MARGIN = 1.0 / 1024
PADDING = 4 * MARGIN  # between a node's edge and its segments
TRUSTED = 4294967296.0  # a way of this many cells is worked out to a small part of MARGIN


class NodeFrame(NamedTuple):
    """A frame is a copy of what a walk needs of a node, whose fields stay in registers."""

    x: float
    y: float
    xx: float
    xy: float
    yx: float
    yy: float
    local_x: float
    local_y: float
    width: float
    height: float


@kernel
def frame_of(node: Record) -> NodeFrame:
    """Return a node's frame. It can stand in for the node in `local_point` and the like."""
    return NodeFrame(
        node.x, node.y, node.xx, node.xy, node.yx, node.yy,
        node.local_x, node.local_y, node.width, node.height,
    )  # fmt: skip


@kernel
def ends_of(segment: Record) -> Arrow:
    """Return the two ends that a record holds."""
    return segment.x0, segment.y0, segment.x1, segment.y1


@kernel
def local_step(node: Record, dx: float, dy: float) -> Point:
    """Return a direction in a node's coordinates."""
    return dx * node.xx + dy * node.xy, dx * node.yx + dy * node.yy


@kernel
def local_point(node: Record, x: float, y: float) -> Point:
    dx, dy = local_step(node, x - node.x, y - node.y)
    return dx + node.local_x, dy + node.local_y


@kernel
def local_arrow(node: Record, a: Arrow) -> Arrow:
    return local_point(node, a[0], a[1]) + local_point(node, a[2], a[3])


@kernel
def local_box(node: Record, a: Arrow) -> Arrow:
    """Return a local box that holds all of the world's box between an arrow's ends.

    Rounding keeps numbers in order, so this holds however far away the corners are.
    """
    first = local_arrow(node, a)
    second = local_arrow(node, (a[0], a[3], a[2], a[1]))
    return (
        min(first[0], first[2], second[0], second[2]),
        min(first[1], first[3], second[1], second[3]),
        max(first[0], first[2], second[0], second[2]),
        max(first[1], first[3], second[1], second[3]),
    )


@kernel
def is_trusted(node: Record, x: float, y: float) -> bool:
    """Tell whether a point is near enough to a node for its local coordinates to be accurate."""
    return bool(abs(x - node.x) + abs(y - node.y) <= node.trusted)


@kernel
def cells_near(a: float, b: float, cells: int) -> tuple[int, int]:
    """Return the range of cells, out of `cells`, within MARGIN of the stretch from a to b."""
    first = int(min(max(min(a, b) - MARGIN, 0.0), float(cells)))
    return first, int(max(min(max(a, b) + MARGIN + 1.0, float(cells)), 0.0))


@kernel
def share_near(a: float, b: float, cell: int) -> tuple[float, float]:
    """Return the part of the way from a to b, as two shares of it, within MARGIN of a cell."""
    if abs(b - a) < MARGIN / 64:
        return 0.0, 1.0
    low, high = (cell - MARGIN - a) / (b - a), (cell + 1 + MARGIN - a) / (b - a)
    return min(max(min(low, high), 0.0), 1.0), min(max(max(low, high), 0.0), 1.0)


@kernel
def part_of(a: Arrow, shares: tuple[float, float]) -> Arrow:
    """Return the part of an arrow between two shares of its length."""
    dx, dy = a[2] - a[0], a[3] - a[1]
    start, stop = shares
    return a[0] + start * dx, a[1] + start * dy, a[0] + stop * dx, a[1] + stop * dy


@kernel
def part_in_band(a: Arrow, band: int) -> Arrow:
    """Return the part of a local arrow that is near one band, or line of cells across."""
    return part_of(a, share_near(a[1], a[3], band))
