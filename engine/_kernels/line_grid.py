"""Build and search the grids of the line index.

A segment is entered in every cell that comes within MARGIN of it. Walks and searches in plain
floats err by far less than that, so they cannot skip a segment that they touch.
"""

from .bodies import is_movable
from .jit import entry, kernel, signed
from .layout import (
    HAS_LINES,
    IN_LINES_LOG,
    Array,
    Arrow,
    Lines,
    Record,
)
from .tiles import append

MARGIN = 1.0 / 1024
MOST_CLEARANCE = 255
PADDING = 4 * MARGIN  # between a node's edge and its segments
RIGHTWARD, DOWNWARD = 1, 2  # the bits of a quadrant's number
TRUSTED = 4294967296.0  # local coordinates up to here are good to a small part of MARGIN


@kernel
def ends_of(segment: Record) -> Arrow:
    """Return the two ends that a record holds."""
    return segment.x0, segment.y0, segment.x1, segment.y1


@kernel
def to_local(node: Record, a: Arrow) -> Arrow:
    """Return an arrow in a node's coordinates, where its cells have a side of 1."""
    return (
        (a[0] - node.x) * node.scale + PADDING,
        (a[1] - node.y) * node.scale + PADDING,
        (a[2] - node.x) * node.scale + PADDING,
        (a[3] - node.y) * node.scale + PADDING,
    )


@kernel
def _span(a: float, b: float, cells: int) -> tuple[int, int]:
    """The range of cells, out of `cells`, within MARGIN of the stretch from a to b."""
    first = int(min(max(min(a, b) - MARGIN, 0.0), float(cells)))
    return first, int(max(min(max(a, b) + MARGIN + 1.0, float(cells)), 0.0))


@kernel
def _columns_in_band(node: Record, a: Arrow, band: int) -> tuple[int, int]:
    """The columns that a local segment passes within one band of cells."""
    rise = a[3] - a[1]
    if abs(rise) < MARGIN or max(abs(a[0]), abs(a[1]), abs(a[2]), abs(a[3])) > TRUSTED:
        return _span(a[0], a[2], node.columns)
    start = min(max((band - MARGIN - a[1]) / rise, 0.0), 1.0)
    stop = min(max((band + 1 + MARGIN - a[1]) / rise, 0.0), 1.0)
    return _span(a[0] + start * (a[2] - a[0]), a[0] + stop * (a[2] - a[0]), node.columns)


@entry(seconds=lambda lines, index, members, counting: 15e-6 * len(members))
def enter_segments(lines: Lines, index: int, members: Array, counting: bool) -> None:
    """Count each cell's segments into `starts`; or, given where each cell ends, fill it."""
    node = lines.nodes[index]
    for i in range(len(members) - 1, -1, -1):
        a = to_local(node, ends_of(lines.segments[members[i]]))
        top, bottom = _span(a[1], a[3], node.bands)
        for band in range(top, bottom):
            left, right = _columns_in_band(node, a, band)
            for column in range(left, right):
                cell = node.first + band * node.columns + column
                lines.starts[cell] = int(lines.starts[cell]) + (1 if counting else -1)
                if not counting:
                    made = lines.entries[lines.starts[cell]]
                    made.x0, made.y0, made.x1, made.y1 = a
                    made.segment = members[i]


@entry(seconds=lambda starts, first, stop, total: 2e-7 * (stop - first))
def accumulate_starts(starts: Array, first: int, stop: int, total: int) -> int:
    """Turn these cells' counts into where their entries end, from `total` on. Return the last."""
    for cell in range(first, stop):
        total += signed(starts[cell])
        starts[cell] = total
    return total


@entry()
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


@kernel
def _misses(node: Record, a: Arrow) -> bool:
    outside_x = max(a[0], a[2]) < 0.0 or min(a[0], a[2]) > node.width
    return bool(outside_x or max(a[1], a[3]) < 0.0 or min(a[1], a[3]) > node.height)


@kernel
def next_grid(lines: Lines, index: int, box: Arrow) -> int:
    """Return the first grid from this node on that overlaps the box, or the number of nodes."""
    while index < len(lines.nodes):
        node = lines.nodes[index]
        if _misses(node, to_local(node, box)):
            index = node.skip
        elif node.columns:
            break
        else:
            index += 1
    return index


@kernel
def bands_near(node: Record, a: Arrow) -> tuple[int, int]:
    """Return the range of a grid's bands, or lines of cells across, that are near an arrow."""
    local = to_local(node, a)
    return _span(local[1], local[3], node.bands)


@kernel
def entries_near(lines: Lines, node: Record, a: Arrow, band: int, filled: bool) -> tuple[int, int]:
    """Return the entries in one band that are near a segment, or its `filled` box."""
    local = to_local(node, a)
    left, right = (
        _span(local[0], local[2], node.columns) if filled else _columns_in_band(node, local, band)
    )
    first = node.first + band * node.columns
    return lines.starts[first + left], lines.starts[first + right]


@entry()
def segments_near_box(lines: Lines, box: Arrow, mask: int, out: Array) -> int:
    """List the segments in or near the box, with repeats. Return how many, room or not."""
    count = 0
    index = next_grid(lines, 0, box)
    while index < len(lines.nodes):
        top, bottom = bands_near(lines.nodes[index], box)
        for band in range(top, bottom):
            start, stop = entries_near(lines, lines.nodes[index], box, band, True)
            for k in range(start, stop):
                if lines.segments[lines.entries[k].segment].layer & mask:
                    count = append(out, count, lines.entries[k].segment)
        index = next_grid(lines, index + 1, box)
    return count


@entry()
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


@entry(seconds=lambda segments, *_: 3e-6 * len(segments))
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
