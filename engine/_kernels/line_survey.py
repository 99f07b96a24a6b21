"""Measure a set of segments, so that a grid can be fitted to it."""

import math

from .jit import entry
from .layout import Array, Arrow


@entry()
def survey(segments: Array, members: Array) -> tuple[Arrow, float]:
    """Return the box around them, and their total length along both axes."""
    left = top = math.inf
    right = bottom = -math.inf
    length = 0.0
    for member in members:
        a = segments[member]
        left, right = min(left, a.x0, a.x1), max(right, a.x0, a.x1)
        top, bottom = min(top, a.y0, a.y1), max(bottom, a.y0, a.y1)
        length += abs(a.x1 - a.x0) + abs(a.y1 - a.y0)
    return (left, top, right, bottom), length


@entry()
def count_crowding(
    segments: Array, members: Array, box: Arrow, scale: float, counts: Array
) -> float:
    """Return with how many others the average segment's midpoint shares its cell."""
    pairs = 0
    for member in members:
        a = segments[member]
        column = int(((a.x0 + a.x1) / 2 - box[0]) * scale)
        band = int(((a.y0 + a.y1) / 2 - box[1]) * scale)
        pairs += 2 * int(counts[band, column])
        counts[band, column] += 1
    return pairs / len(members)
