"""Where two lines or two segments meet. The kind of meeting is exact."""

import math

from .exact import cross, side
from .jit import entry, kernel, outlined
from .layout import Array, Arrow

NONE, POINT, OVERLAP = 0, 1, 2
_NAN = math.nan

Meeting = tuple[int, float, float, Arrow]
"""The kind, t, u, and both ends of what is shared."""


@kernel
def _nothing(kind: int) -> Meeting:
    return kind, _NAN, _NAN, (_NAN, _NAN, _NAN, _NAN)


@kernel
def meet_lines(a: Arrow, b: Arrow) -> Meeting:
    """Return how two endless lines meet. Here each arrow holds a point and a direction."""
    along_a, along_b = (0.0, 0.0, a[2], a[3]), (0.0, 0.0, b[2], b[3])
    between = a[0], a[1], b[0], b[1]
    turn = cross(along_a, along_b)
    reach = cross(between, along_b)
    offset = cross(between, along_a)
    if turn == 0.0:
        return _nothing(OVERLAP if offset == 0.0 else NONE)
    t = reach / turn
    if math.isinf(t):  # the point may still be within range
        x, y = a[0] + reach * a[2] / turn, a[1] + reach * a[3] / turn
    else:
        x, y = a[0] + t * a[2], a[1] + t * a[3]
    # On an upright or a level line, one coordinate is known with no rounding.
    x = b[0] if b[2] == 0.0 else x
    y = b[1] if b[3] == 0.0 else y
    return POINT, t + 0.0, offset / turn + 0.0, (x, y, x, y)


@kernel
def meet_segments(a: Arrow, b: Arrow) -> Meeting:
    """Return how two closed segments meet."""
    left, top, right, bottom = shared_box(a, b)
    if (left > right) | (top > bottom):
        return _nothing(NONE)
    return _meet_nearby(a, b)


@kernel
def shared_box(a: Arrow, b: Arrow) -> Arrow:
    """Return the box that the boxes of two arrows share. It is inside out if they are apart."""
    return (
        max(min(a[0], a[2]), min(b[0], b[2])),
        max(min(a[1], a[3]), min(b[1], b[3])),
        min(max(a[0], a[2]), max(b[0], b[2])),
        min(max(a[1], a[3]), max(b[1], b[3])),
    )


@outlined
def _meet_nearby(a: Arrow, b: Arrow) -> Meeting:
    b0, b1 = side(a, (a[0], a[1], b[0], b[1])), side(a, (a[0], a[1], b[2], b[3]))
    a0, a1 = side(b, (b[0], b[1], a[0], a[1])), side(b, (b[0], b[1], a[2], a[3]))
    if (b0 * b1 > 0) | (a0 * a1 > 0):
        return _nothing(NONE)
    turn = cross(a, b)
    if turn == 0.0:
        return _meet_collinear(a, b)
    between = a[0], a[1], b[0], b[1]
    t = 1.0 if a1 == 0 else max(0.0, min(cross(between, b) / turn, 1.0))
    u = 1.0 if b1 == 0 else max(0.0, min(cross(between, a) / turn, 1.0))
    if a0 == 0 or a1 == 0:
        x, y = (a[0], a[1]) if a0 == 0 else (a[2], a[3])
    elif b0 == 0 or b1 == 0:
        x, y = (b[0], b[1]) if b0 == 0 else (b[2], b[3])
    else:
        left, top, right, bottom = shared_box(a, b)
        x = min(max(a[0] + t * (a[2] - a[0]), left), right)
        y = min(max(a[1] + t * (a[3] - a[1]), top), bottom)
    return POINT, t, u, (x, y, x, y)


@kernel
def _meet_collinear(a: Arrow, b: Arrow) -> Meeting:
    """What they share is a diagonal of the box that they share. It runs the way `a` does."""
    left, top, right, bottom = shared_box(a, b)
    if left == right and top == bottom:
        return POINT, _fraction(a, left, top), _fraction(b, left, top), (left, top, left, top)
    x0, x1 = (left, right) if a[0] < a[2] else (right, left)
    y0, y1 = (top, bottom) if a[1] < a[3] else (bottom, top)
    return OVERLAP, _NAN, _NAN, (x0, y0, x1, y1)


@kernel
def _fraction(a: Arrow, x: float, y: float) -> float:
    length = abs(a[2] - a[0]) + abs(a[3] - a[1])
    return (abs(x - a[0]) + abs(y - a[1])) / length if length else 0.0


@entry
def meet_one(a: Arrow, b: Arrow, endless: bool) -> Meeting:
    """Return how two lines meet if they are `endless`, or else two segments."""
    return meet_lines(a, b) if endless else meet_segments(a, b)


@entry
def meet_many(
    points: tuple[Array, Array, Array, Array], endless: bool, kinds: Array, out: Array
) -> None:
    """Do as `meet_one` for each pair, and write its kind, and t, u and the two ends."""
    p, q, r, s = points
    for i in range(len(kinds)):
        a, b = (p[i, 0], p[i, 1], q[i, 0], q[i, 1]), (r[i, 0], r[i, 1], s[i, 0], s[i, 1])
        kind, t, u, ends = meet_lines(a, b) if endless else meet_segments(a, b)
        kinds[i] = kind
        out[i, 0], out[i, 1] = t, u
        out[i, 2], out[i, 3], out[i, 4], out[i, 5] = ends
