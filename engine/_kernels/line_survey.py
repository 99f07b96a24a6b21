"""Measure a set of segments, so that a grid can be fitted to it."""

import math

from .jit import entry, kernel
from .layout import Array, Arrow, Point, Record

Axes = tuple[float, float, float, float]
"""An origin, and the unit vector of the first axis. The second is a quarter turn from that."""


@kernel
def _along_axes(axes: Axes, x: float, y: float) -> Point:
    dx, dy = x - axes[0], y - axes[1]
    return dx * axes[2] + dy * axes[3], dy * axes[2] - dx * axes[3]


@kernel
def _ends_along_axes(axes: Axes, segment: Record) -> Arrow:
    return _along_axes(axes, segment.x0, segment.y0) + _along_axes(axes, segment.x1, segment.y1)


@entry
def survey(segments: Array, members: Array, axes: Axes) -> tuple[Arrow, Point]:
    """Return the box around some segments, and their total length along each of the axes."""
    left = top = math.inf
    right = bottom = -math.inf
    across = down = 0.0
    for member in members:
        x0, y0, x1, y1 = _ends_along_axes(axes, segments[member])
        left, right = min(left, x0, x1), max(right, x0, x1)
        top, bottom = min(top, y0, y1), max(bottom, y0, y1)
        across += abs(x1 - x0)
        down += abs(y1 - y0)
    return (left, top, right, bottom), (across, down)


@entry
def count_crowding(
    segments: Array, members: Array, axes: Axes, box: Arrow, scales: Point, counts: Array
) -> float:
    """Return with how many others the average segment's midpoint shares its cell."""
    pairs = 0
    for member in members:
        x0, y0, x1, y1 = _ends_along_axes(axes, segments[member])
        column = int(((x0 + x1) / 2 - box[0]) * scales[0])
        band = int(((y0 + y1) / 2 - box[1]) * scales[1])
        pairs += 2 * int(counts[band, column])
        counts[band, column] += 1
    return pairs / len(members)
