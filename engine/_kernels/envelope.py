"""The nearest wall in each direction from a point, in time n log n.

In each quarter turn a point (u, v) is seen at s = v/u with nearness w = 1/u. A straight wall is
straight in (s, w) too, so what is visible is the upper envelope of those spans, which is found
by merging halves. Walls that share a corner get the same s there, so nothing shows between them.
"""

from typing import NamedTuple

from .exact import cross
from .jit import entry, kernel
from .layout import Array, Arrow, Record, record

SPAN = record(
    s0="f8", s1="f8", w0="f8", w1="f8",
    wall="i4", flipped="i4", whole0="i4", whole1="i4",  # whole: that end is the wall's own
)  # fmt: skip
STRETCH = record(start="f8", span="i8")
VERTEX = record(x="f8", y="f8", wall="i8")
"""A corner of the polygon, and the wall that leads to it, or SHADOW."""
SHADOW = -1  # in place of a wall: the edge of a shadow leads to the corner

SAME = 1e-14
OVERFLOWED = -1
BINS = 1024


class Buffers(NamedTuple):
    """These arrays are the working memory of one outline."""

    spans: Array  # span 0 is open space
    stretches: Array  # two buffers, each with many envelopes end to end
    starts: Array  # where each envelope begins
    horizon: Array  # for each of BINS stretches of s, a nearness that is reached all along it


@entry
def outline(
    walls: Array, eye: tuple[float, float], view: tuple[float, float], buffers: Buffers, out: Array
) -> int:
    """List the corners within `view`, a range of s + 2·quarter. Return how many, or OVERFLOWED."""
    count = 0
    for quarter in range(int((view[0] + 1.0) / 2.0), 8):
        low, high = max(view[0] - 2 * quarter, -1.0), min(view[1] - 2 * quarter, 1.0)
        if low >= high:
            break
        spans = 0
        for wall in range(len(walls)):
            span = buffers.spans[spans + 1]
            if _project(walls, wall, eye, quarter, span) and span.s1 > low and span.s0 < high:
                spans += 1
        buffer, size = _envelope(buffers, _drop_hidden(buffers, spans))
        if size == OVERFLOWED or count + 2 * size > len(out):
            return OVERFLOWED
        stretches = buffers.stretches[buffer]
        for k in range(size):
            span = buffers.spans[stretches[k].span]
            start = max(stretches[k].start, low)
            stop = min(_end_of(stretches, k, size), high)
            if stretches[k].span and start < stop:
                first = _seen_at(walls, eye, quarter, span, start)
                last = _seen_at(walls, eye, quarter, span, stop)
                count = _add(out, count, first, SHADOW, span.wall)
                count = _add(out, count, last, span.wall, span.wall)
    return count


@kernel
def _wall_at(walls: Array, wall: int) -> Arrow:
    return walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]


@kernel
def _turned(x: float, y: float, quarters: int) -> tuple[float, float]:
    x, y = (-x, -y) if quarters & 2 else (x, y)
    return (y, -x) if quarters & 1 else (x, y)


@kernel
def _project(walls: Array, wall: int, eye: tuple[float, float], quarter: int, span: Record) -> bool:
    """Fill in the part of a wall within a quarter. False if there is none, or it is edge-on."""
    a = _wall_at(walls, wall)
    ua, va = _turned(a[0] - eye[0], a[1] - eye[1], quarter)
    ub, vb = _turned(a[2] - eye[0], a[3] - eye[1], quarter)
    if (max(ua + va, ub + vb) <= 0.0) | (max(ua - va, ub - vb) <= 0.0):
        return False
    area = cross((eye[0], eye[1], a[0], a[1]), a)
    span.wall = wall
    span.flipped = area < 0.0
    if area < 0.0:
        ua, ub = ub, ua
        va, vb = vb, va
        area = -area
    span.whole0 = -ua <= va < ua
    span.whole1 = -ub < vb <= ub
    enters = ua + va < 0.0 < ub + vb
    leaves = ub - vb < 0.0 < ua - va
    if area == 0.0 or not (span.whole0 or enters) or not (span.whole1 or leaves):
        return False
    span.s0, span.w0 = (va / ua, 1.0 / ua) if span.whole0 else (-1.0, (ub + vb - (ua + va)) / area)
    span.s1, span.w1 = (vb / ub, 1.0 / ub) if span.whole1 else (1.0, (ua - va - (ub - vb)) / area)
    return bool(span.s0 < span.s1)


@kernel
def _drop_hidden(buffers: Buffers, spans: int) -> int:
    """Keep only the spans that may show above a coarse horizon, and return how many."""
    for at in range(BINS + 1):
        buffers.horizon[at] = 0.0
    for k in range(1, spans + 1):
        span = buffers.spans[k]
        for at in range(_bin(span.s0) + 1, _bin(span.s1)):
            buffers.horizon[at] = max(buffers.horizon[at], min(span.w0, span.w1))
    kept = 0
    for k in range(1, spans + 1):
        span = buffers.spans[k]
        for at in range(_bin(span.s0), _bin(span.s1) + 1):
            if buffers.horizon[at] <= max(span.w0, span.w1):
                kept += 1
                buffers.spans[kept] = span
                break
    return kept


@kernel
def _bin(s: float) -> int:
    return max(int((s + 1.0) * (BINS // 2)), 0)


@kernel
def _nearness(span: Record, s: float) -> float:
    share = (s - span.s0) / (span.s1 - span.s0)
    return float(span.w0 * (1.0 - share) + span.w1 * share)


@kernel
def _end_of(stretches: Array, k: int, stop: int) -> float:
    return float(stretches[k + 1].start) if k + 1 < stop else 1.0


@kernel
def _envelope(buffers: Buffers, lists: int) -> tuple[int, int]:
    """Which buffer holds the envelope of the spans, and how many stretches it has."""
    size = buffer = 0
    for k in range(lists):
        span = buffers.spans[k + 1]
        first = size
        buffers.starts[k] = first
        if span.s0 > -1.0:
            size = _put(buffers.stretches[0], first, size, -1.0, 0)
        size = _put(buffers.stretches[0], first, size, span.s0, k + 1)
        if span.s1 < 1.0:
            size = _put(buffers.stretches[0], first, size, span.s1, 0)
    while lists > 1:
        # An empty list at the end gives an odd one out something to merge with.
        buffers.starts[lists] = buffers.starts[lists + 1] = size
        size = 0
        for k in range(0, lists, 2):
            bounds = buffers.starts[k], buffers.starts[k + 1], buffers.starts[k + 2]
            if size + 2 * (bounds[2] - bounds[0]) > len(buffers.stretches[0]):
                return 0, OVERFLOWED
            buffers.starts[k // 2] = size
            source, target = buffers.stretches[buffer], buffers.stretches[1 - buffer]
            size = _merge(buffers.spans, source, bounds, target, size)
        lists = (lists + 1) // 2
        buffer = 1 - buffer
    return buffer, size


@kernel
def _merge(
    spans: Array, stretches: Array, bounds: tuple[int, int, int], out: Array, size: int
) -> int:
    first = size
    i, j = bounds[0], bounds[1]
    s = -1.0
    while s < 1.0:
        a = stretches[i].span
        b = stretches[j].span if j < bounds[2] else 0
        end_a, end_b = _end_of(stretches, i, bounds[1]), _end_of(stretches, j, bounds[2])
        end = min(end_a, end_b)
        if a and b:
            before, after = _lead(spans[a], spans[b], s), _lead(spans[a], spans[b], end)
            nearer, other = (a, b) if (before if before else after) >= 0.0 else (b, a)
            crossing = end if before * after >= 0.0 else s + (end - s) * before / (before - after)
            size = _put(out, first, size, s, nearer if crossing > s else other)
            if s < crossing < end:
                size = _put(out, first, size, crossing, other)
        else:
            size = _put(out, first, size, s, a + b)  # one of them is open space, which is 0
        i += int(end_a == end)
        j += int(end_b == end)
        s = end
    return size


@kernel
def _lead(a: Record, b: Record, s: float) -> float:
    """By how much `a` is nearer than `b`: 0 where only rounding parts them."""
    near_a, near_b = _nearness(a, s), _nearness(b, s)
    return near_a - near_b if abs(near_a - near_b) > SAME * near_a else 0.0


@kernel
def _put(stretches: Array, first: int, size: int, start: float, span: int) -> int:
    if size > first and stretches[size - 1].span == span:
        return size
    stretches[size].start = start
    stretches[size].span = span
    return size + 1


@kernel
def _seen_at(
    walls: Array, eye: tuple[float, float], quarter: int, span: Record, s: float
) -> tuple[float, float]:
    wall = _wall_at(walls, span.wall)
    if (s == span.s0 and span.whole0) or (s == span.s1 and span.whole1):
        return (wall[2], wall[3]) if (s == span.s1) != (span.flipped != 0) else (wall[0], wall[1])
    dx, dy = _turned(1.0 / _nearness(span, s), s / _nearness(span, s), -quarter)
    # On an upright or a level wall, one coordinate is known with no rounding.
    x = wall[0] if wall[0] == wall[2] else eye[0] + dx
    y = wall[1] if wall[1] == wall[3] else eye[1] + dy
    return x, y


@kernel
def _add(out: Array, count: int, point: tuple[float, float], along: int, on: int) -> int:
    """Add a corner, unless it repeats the last or only carries on along the same wall."""
    if count:
        last = out[count - 1]
        gap = abs(point[0] - last.x) + abs(point[1] - last.y)
        if last.wall == on:
            if along == SHADOW:
                return count
            count -= 1
        elif gap <= SAME * (abs(last.x) + abs(last.y)):
            return count
    out[count].x, out[count].y = point
    out[count].wall = along
    return count + 1


@kernel
def start_on_wall(x0: float, y0: float, x1: float, y1: float) -> tuple[float, float]:
    """Return the start of a stretch of an outline, exactly on its wall if that is level or upright.

    A corner that two walls share lies exactly on the first of them only.
    """
    slack = 2 * SAME * (abs(x0) + abs(y0))
    return x1 if abs(x0 - x1) <= slack else x0, y1 if abs(y0 - y1) <= slack else y0
