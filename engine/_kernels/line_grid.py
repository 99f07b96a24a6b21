"""Build the grids of the line index."""

from .bodies import is_movable
from .jit import entry, kernel, signed
from .layout import HAS_LINES, IN_LINES_LOG, Array, Arrow, Lines
from .line_frame import cells_near, ends_of, local_arrow, part_in_band, part_of, share_near
from .packing import piece_of, spot_of
from .vectors import SPOTS_ACROSS

MOST_CLEARANCE = 255
RIGHTWARD, DOWNWARD = 1, 2  # the bits of a quadrant's number


@entry
def enter_segments(lines: Lines, index: int, members: Array, counting: bool) -> None:
    """Count each cell's segments into `starts`; or, given where each cell ends, fill it."""
    node = lines.nodes[index]
    for i in range(len(members) - 1, -1, -1):
        a = local_arrow(node, ends_of(lines.segments[members[i]]))
        top, bottom = cells_near(a[1], a[3], node.bands)
        for band in range(top, bottom):
            part = part_in_band(a, band)
            left, right = cells_near(part[0], part[2], node.columns)
            for column in range(left, right):
                cell = node.first + band * node.columns + column
                lines.starts[cell] = int(lines.starts[cell]) + (1 if counting else -1)
                if not counting:
                    made = lines.entries[lines.starts[cell]]
                    made.segment = members[i]
                    made.piece = _piece_in(part, column, band)


@kernel
def _piece_in(part: Arrow, column: int, band: int) -> int:
    """Cut the part of a segment in one band down to one cell, and pack it."""
    x0, y0, x1, y1 = part_of(part, share_near(part[0], part[2], column))
    start = spot_of(_within(x0, column), _within(y0, band))
    return piece_of(start, spot_of(_within(x1, column), _within(y1, band)))


@kernel
def _within(coordinate: float, cell: int) -> int:
    return min(max(int((coordinate - cell) * SPOTS_ACROSS), 0), SPOTS_ACROSS - 1)


@entry
def accumulate_starts(starts: Array, first: int, stop: int, total: int) -> int:
    """Turn these cells' counts into where their entries end, from `total` on. Return the last."""
    for cell in range(first, stop):
        total += signed(starts[cell])
        starts[cell] = total
    return total


@entry
def measure_clearance(lines: Lines, index: int) -> None:
    """Fill in a grid's clearances.

    For each cell and quadrant, that is the side of the largest empty square that has the cell at
    its near corner, less one.
    """
    node = lines.nodes[index]
    for quadrant in range(4):
        step_x = 1 if quadrant & RIGHTWARD else -1
        step_y = node.columns if quadrant & DOWNWARD else -node.columns
        # Start in the far corner, so that each cell's three neighbours ahead are already known.
        far = node.first + (node.columns - 1) * (step_x > 0) + (node.bands - 1) * max(step_y, 0)
        for band in range(node.bands):
            beside = diagonal = MOST_CLEARANCE  # beyond the grid, all is empty
            for column in range(node.columns):
                cell = far - band * step_y - column * step_x
                below = _square_at(lines, cell + step_y, quadrant) if band else MOST_CLEARANCE
                clearance = min(min(beside, diagonal), min(below, MOST_CLEARANCE - 1))
                empty = lines.starts[cell] == lines.starts[cell + 1]
                lines.clearance[clearance_index(cell, quadrant)] = clearance * empty
                beside = (clearance + 1) * empty
                diagonal = below


@kernel
def clearance_index(cell: int, quadrant: int) -> int:
    """Return where `Lines.clearance` has a cell's figure for one of the four quadrants."""
    return 4 * cell + quadrant


@kernel
def _square_at(lines: Lines, cell: int, quadrant: int) -> int:
    empty = lines.starts[cell] == lines.starts[cell + 1]
    return int((int(lines.clearance[clearance_index(cell, quadrant)]) + 1) * empty)


@entry
def retire_segments(
    segments: Array, rows: Array, polylines: Array, changed: Array
) -> tuple[int, int]:
    """Mark the segments of these rows as out of date. Return how many, and how many are due."""
    retired = due = 0
    for row in changed:
        polyline = polylines[row]
        for k in range(polyline.indexed_at, polyline.indexed_at + polyline.indexed):
            segments[k].row = segments[k].layer = segments[k].fence = 0
        retired += int(polyline.indexed)
        polyline.indexed = 0
        due += int(polyline.count) if rows[row].traits & HAS_LINES else 0
    return retired, due


@entry
def renew_segments(
    segments: Array,
    span: tuple[int, int],
    rows: Array,
    polylines: Array,
    own: Array,
    changed: Array,
) -> int:
    """Close the gaps in a span of segments, add those of the changed rows, and return its end."""
    end = span[0]
    for k in range(span[0], span[1]):
        if segments[k].row:
            polyline = polylines[segments[k].row]
            if polyline.indexed_at == k:
                polyline.indexed_at = end
            segments[end] = segments[k]
            end += 1
    for row in changed:
        body = rows[row]
        body.traits &= ~IN_LINES_LOG
        if body.traits & HAS_LINES:
            polyline = polylines[row]
            polyline.indexed_at = end
            polyline.indexed = polyline.count
            for k in range(polyline.start, polyline.start + polyline.count):
                made = segments[end]
                made.x0, made.y0 = own[k, 0] + body.x, own[k, 1] + body.y
                made.x1, made.y1 = own[k, 2] + body.x, own[k, 3] + body.y
                made.entity = body.entity
                made.layer = polyline.layer
                made.row = row
                made.fence = 0 if is_movable(body) else polyline.fence
                made.mask = polyline.mask
                end += 1
    return end
