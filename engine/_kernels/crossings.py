"""Find where segments meet, through the line index."""

from typing import NamedTuple

from .exact import side
from .intersect import NONE, meet_segments, shared_box
from .jit import entry, kernel
from .layout import Array, Arrow, Lines, Record, record
from .line_frame import cells_near, ends_of
from .line_search import bands_near, next_grid, overlaps, sought_part, window_in

CROSSING = record(a="i8", b="i8", x0="f8", y0="f8", x1="f8", y1="f8")


class _Asker(NamedTuple):
    """An asker is a segment whose crossings are being listed."""

    segment: int
    mask: int
    both: bool
    first: int  # where its crossings begin in the list


@entry
def cross_segments(lines: Lines, asking: Array, masks: Array, both: bool, out: Array) -> int:
    """List where these segments meet other entities' segments. Return how many, room or not.

    There is one mask, or one for each. Unless `both`, only higher ids are met.
    """
    count = 0
    for i in range(len(asking)):
        asker = _Asker(asking[i], masks[min(i, len(masks) - 1)], both, count)
        a = ends_of(lines.segments[asker.segment])
        index, sought = next_grid(lines, 0, a, False)
        while index < len(lines.nodes):
            top, bottom = bands_near(lines.nodes[index], sought)
            for band in range(top, bottom):
                part = sought_part(sought, band)
                count = _cross_in_band(lines, lines.nodes[index], band, part, asker, out, count)
            index, sought = next_grid(lines, index + 1, a, False)
    return count


@kernel
def _cross_in_band(
    lines: Lines, node: Record, band: int, part: Arrow, asker: _Asker, out: Array, count: int
) -> int:
    """The pieces rule most segments out, which spares a wait for the memory of each."""
    left, right = cells_near(part[0], part[2], node.columns)
    for column in range(left, right):
        cell = node.first + band * node.columns + column
        window = window_in(part, column, band)
        for k in range(lines.starts[cell], lines.starts[cell + 1]):
            if overlaps(lines.entries[k].piece, window):
                count = _cross_pair(lines.segments, asker, lines.entries[k].segment, out, count)
    return count


@kernel
def _cross_pair(segments: Array, asker: _Asker, other: int, out: Array, count: int) -> int:
    segment, mask, both, first = asker
    a, b = segments[segment], segments[other]
    if not b.layer & mask or b.entity == a.entity or (b.entity < a.entity and not both):
        return count
    kind, _, _, ends = meet_segments(ends_of(a), ends_of(b))
    if kind == NONE:
        return count
    if (
        first < count <= len(out)
        and out[count - 1].b == b.entity
        and ends_of(out[count - 1]) == ends
    ):
        return count  # met again in the next cell; other repeats are dropped after sorting
    if count < len(out):
        out[count].a, out[count].b = a.entity, b.entity
        out[count].x0, out[count].y0, out[count].x1, out[count].y1 = ends
    return count + 1


@entry
def touch_box(segments: Array, box: Arrow, out: Array) -> None:
    """Write whether each segment touches a box.

    A segment that overlaps the box misses it only if all four corners are on one side.
    """
    for i in range(len(segments)):
        a = ends_of(segments[i])
        total = 0
        left, top, right, bottom = shared_box(a, box)
        for x, y in ((box[0], box[1]), (box[2], box[1]), (box[0], box[3]), (box[2], box[3])):
            total += side(a, (a[0], a[1], x, y))
        out[i] = left <= right and top <= bottom and abs(total) < 4
