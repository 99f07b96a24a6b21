"""Find the segments of the line index that are near a segment or a box."""

from typing import NamedTuple

from .jit import entry, kernel
from .layout import Array, Arrow, Lines, Record
from .line_frame import cells_near, is_trusted, local_arrow, local_box, part_in_band
from .packing import spot_of
from .tiles import append
from .vectors import PIECE_MASK, PIECE_SHIFT, SPOTS_ACROSS

_WIDENING = 32.0  # spots; a piece's ends are rounded down by up to 16, and moved in by up to 4.1


class Sought(NamedTuple):
    """`Sought` is what a search looks for, in one node's coordinates."""

    ends: Arrow
    is_box: bool  # if so, the ends are opposite corners


@kernel
def sought_in(node: Record, a: Arrow, is_box: bool) -> Sought:
    """Return a segment, or the box between its ends, in a node's coordinates."""
    if is_box or not (is_trusted(node, a[0], a[1]) and is_trusted(node, a[2], a[3])):
        return Sought(local_box(node, a), True)
    return Sought(local_arrow(node, a), False)


@kernel
def _misses(node: Record, a: Arrow) -> bool:
    outside_x = max(a[0], a[2]) < 0.0 or min(a[0], a[2]) > node.width
    return bool(outside_x or max(a[1], a[3]) < 0.0 or min(a[1], a[3]) > node.height)


@kernel
def next_grid(lines: Lines, index: int, a: Arrow, is_box: bool) -> tuple[int, Sought]:
    """Return the first grid from this node on that a segment or a box may overlap.

    That comes with the segment or the box in its coordinates. With no such grid, the index is the
    number of nodes.
    """
    sought = Sought(a, is_box)
    while index < len(lines.nodes):
        node = lines.nodes[index]
        sought = sought_in(node, a, is_box)
        if _misses(node, sought.ends):
            index = node.skip
        elif node.columns:
            break
        else:
            index += 1
    return index, sought


@kernel
def bands_near(node: Record, sought: Sought) -> tuple[int, int]:
    """Return the range of a grid's bands, or lines of cells across, that a search must cover."""
    return cells_near(sought.ends[1], sought.ends[3], node.bands)


@kernel
def sought_part(sought: Sought, band: int) -> Arrow:
    """Return an arrow whose box holds all that is sought in one band."""
    return sought.ends if sought.is_box else part_in_band(sought.ends, band)


@kernel
def entries_near(lines: Lines, node: Record, sought: Sought, band: int) -> tuple[int, int]:
    """Return the range of the entries in one band that a search must cover."""
    part = sought_part(sought, band)
    left, right = cells_near(part[0], part[2], node.columns)
    first = node.first + band * node.columns
    return lines.starts[first + left], lines.starts[first + right]


@kernel
def window_in(part: Arrow, column: int, band: int) -> tuple[int, int]:
    """Return the least and the greatest corner of a local arrow's box, as spots of one cell.

    The box is widened by the error of a piece, and cut off at the cell's edges.
    """
    x0, x1 = _spots_near(part[0] - column, part[2] - column)
    y0, y1 = _spots_near(part[1] - band, part[3] - band)
    return spot_of(x0, y0), spot_of(x1, y1)


@kernel
def _spots_near(a: float, b: float) -> tuple[int, int]:
    low, high = min(a, b) * SPOTS_ACROSS - _WIDENING, max(a, b) * SPOTS_ACROSS + _WIDENING
    return int(min(max(low, 0.0), SPOTS_ACROSS)), int(min(max(high, 0.0), SPOTS_ACROSS))


@kernel
def overlaps(piece: int, window: tuple[int, int]) -> bool:
    """Tell whether the box of a piece overlaps a window. If it does not, their segments do not."""
    start, end = piece << PIECE_SHIFT & PIECE_MASK, piece >> PIECE_SHIFT & PIECE_MASK
    x0, x1, y0, y1 = start & 0xFFFF, end & 0xFFFF, start >> 16, end >> 16
    least, most = window
    across = (max(x0, x1) >= least & 0xFFFF) & (min(x0, x1) <= most & 0xFFFF)
    return across & (max(y0, y1) >= least >> 16) & (min(y0, y1) <= most >> 16)


@entry
def segments_near_box(lines: Lines, box: Arrow, mask: int, out: Array) -> int:
    """List the segments in or near the box, with repeats. Return how many, room or not."""
    count = 0
    index, sought = next_grid(lines, 0, box, True)
    while index < len(lines.nodes):
        top, bottom = bands_near(lines.nodes[index], sought)
        for band in range(top, bottom):
            start, stop = entries_near(lines, lines.nodes[index], sought, band)
            for k in range(start, stop):
                if lines.segments[lines.entries[k].segment].layer & mask:
                    count = append(out, count, lines.entries[k].segment)
        index, sought = next_grid(lines, index + 1, box, True)
    return count
