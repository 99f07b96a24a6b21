"""Whether a ray touches one segment or one cell, and which of two touches comes first. Exact.

A touch keeps its *gate*, a line that the ray crosses just there. Distances are rounded, so when
two of them are close, their gates settle the order.
"""

import math
from typing import NamedTuple

from .exact import cross, cross_of_crosses, side
from .hints import seldom
from .jit import kernel, outlined
from .layout import Array, Arrow, record

CLOSE = 1.0 + 1e-12  # distances further apart than this factor are in the right order
WALK_ERROR = 1e-15  # a bound on the relative error of a point that a walk works out

# What was touched. From FACE on, it is a cell.
MISS, ACROSS, AT_START, AT_END, ALONG, FACE, CORNER = range(7)


TOUCH = record(
    t="f8",
    x0="f8",
    y0="f8",
    x1="f8",
    y1="f8",
    kind="i8",
    entity="i8",
    source="i8",
    on_face="i8",
    count="i8",
)
"""A collected touch. Record 0 only holds the `count` of the others, whether or not they fit."""


class Filter(NamedTuple):
    """A filter says what rays can meet: the layers of `mask`, less the sorted ids to `ignore`."""

    mask: int
    ignore: Array


class Probe(NamedTuple):
    """`Probe` holds a ray, and what it can see."""

    x: float
    y: float
    aim: Arrow
    mask: int
    skip: tuple[int, int]  # two entities to ignore, besides the sorted array
    ignore: Array


class Touch(NamedTuple):
    """A touch is one place at which a ray meets a segment or a cell."""

    t: float  # in lengths of the aim; for a miss, how far the search may go
    gate: Arrow
    kind: int
    entity: int
    item: int  # a segment, or a body's row
    on_face: bool  # a line that runs along the grid is touched here too


@kernel
def heading(probe: Probe) -> tuple[float, float]:
    """Return the ray's direction, which need not be a unit vector."""
    return probe.aim[2] - probe.aim[0], probe.aim[3] - probe.aim[1]


@kernel
def sees(probe: Probe, entity: int, layer: int) -> bool:
    """Tell whether the ray can meet an entity on these layers."""
    if len(probe.ignore) and is_among(probe.ignore, entity):
        return False
    return (layer & probe.mask != 0) & (entity != probe.skip[0]) & (entity != probe.skip[1])


@outlined
def is_among(entities: Array, entity: int) -> bool:
    """Tell whether an entity is among these sorted ones, of which there must be some."""
    seldom()
    low, high = 0, len(entities) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if entities[middle] < entity else (low, middle)
    return bool(entities[low] == entity)


@kernel
def gate_through(probe: Probe, x: float, y: float) -> tuple[float, Arrow]:
    """Return how far along the ray's line a point on it is, and a gate there."""
    dx, dy = heading(probe)
    if abs(dx) >= abs(dy):
        return (x - probe.x) / dx, (x, 0.0, x, 1.0)
    return (y - probe.y) / dy, (0.0, y, 1.0, y)


@outlined
def touch_segment(x: float, y: float, aim: Arrow, a: Arrow) -> tuple[int, float, Arrow]:
    """Return the kind of touch, how far along it is, and its gate."""
    seldom()
    start, end = side(aim, (x, y, a[0], a[1])), side(aim, (x, y, a[2], a[3]))
    if start * end > 0:
        return MISS, 0.0, a
    if start == end:
        return _touch_end_on(x, y, aim, a)
    turn = cross(aim, a)
    t = cross((x, y, a[0], a[1]), a) / turn if turn else -1.0
    if t < 0.0:
        return MISS, 0.0, a
    return AT_START if start == 0 else AT_END if end == 0 else ACROSS, t, a


@kernel
def _touch_end_on(x: float, y: float, aim: Arrow, a: Arrow) -> tuple[int, float, Arrow]:
    upright = abs(aim[2] - aim[0]) < abs(aim[3] - aim[1])
    axis, origin = (1, y) if upright else (0, x)
    speed = aim[axis + 2] - aim[axis]
    low, high = min(a[axis], a[axis + 2]), max(a[axis], a[axis + 2])
    if origin > high if speed > 0.0 else origin < low:
        return MISS, 0.0, a
    near = min(max(origin, low), high)
    return (
        ALONG,
        (near - origin) / speed,
        (0.0, near, 1.0, near) if upright else (near, 0.0, near, 1.0),
    )


@kernel
def touch_cell(probe: Probe, x: int, y: int) -> tuple[int, float, Arrow]:
    """Return the kind of the ray's touch on a cell, how far along it is, and its gate."""
    dx, dy = heading(probe)
    near_x, far_x = (x + 1.0, x + 0.0) if dx < 0.0 else (x + 0.0, x + 1.0)
    near_y, far_y = (y + 1.0, y + 0.0) if dy < 0.0 else (y + 0.0, y + 1.0)
    upright, level = (near_x, 0.0, near_x, 1.0), (0.0, near_y, 1.0, near_y)
    outside_x, outside_y = not x <= probe.x <= x + 1, not y <= probe.y <= y + 1
    if not (outside_x or outside_y):
        return FACE, 0.0, gate_through(probe, probe.x, probe.y)[1]
    t_x = (near_x - probe.x) / dx if outside_x and dx else -1.0
    t_y = (near_y - probe.y) / dy if outside_y and dy else -1.0
    if (outside_x and t_x < 0.0) or (outside_y and t_y < 0.0):
        return MISS, 0.0, level
    if dx == 0.0 or dy == 0.0:
        return (FACE, t_x, upright) if outside_x else (FACE, t_y, level)
    flanks = side(probe.aim, (probe.x, probe.y, near_x, far_y))
    flanks *= side(probe.aim, (probe.x, probe.y, far_x, near_y))
    if flanks > 0:
        return MISS, 0.0, level
    lean = side(probe.aim, (probe.x, probe.y, near_x, near_y))
    kind = CORNER if flanks * lean == 0 else FACE
    if outside_x and (not outside_y or lean * math.copysign(1.0, dx) * math.copysign(1.0, dy) <= 0):
        return kind, t_x, upright
    return kind, t_y, level


@kernel
def compare(probe: Probe, t: float, gate: Arrow, other_t: float, other: Arrow) -> float:
    """Return less than zero if the ray crosses `gate` first, and zero for the very same point."""
    if t > other_t * CLOSE or other_t > t * CLOSE or t == 0.0:
        return t - other_t
    return _compare_gates(probe.x, probe.y, probe.aim, gate, other)


@outlined
def _compare_gates(x: float, y: float, aim: Arrow, a: Arrow, b: Arrow) -> float:
    seldom()
    to_a, to_b = (x, y, a[0], a[1]), (x, y, b[0], b[1])
    return cross_of_crosses((to_a, a), (aim, b), (to_b, b), (aim, a)) * side(aim, a) * side(aim, b)


@kernel
def runs_along_grid(a: Arrow) -> bool:
    """Tell whether a segment lies on a line between cells."""
    upright, level = a[0] == a[2], a[1] == a[3]
    at = a[0] if upright else a[1]
    return (upright != level) & (at == int(at))


@kernel
def offer(probe: Probe, best: Touch, new: Touch, every: Array | None) -> Touch:
    """Return the one that counts as hit first. All lines must be offered before any cell.

    Given `every`, it collects the new touch there instead.
    """
    if every is not None:
        _collect(every, new)
        return best
    if best.kind == MISS:
        return new if new.t <= best.t else best
    order = compare(probe, new.t, new.gate, best.t, best.gate)
    if order != 0.0:
        return new if order < 0.0 else best
    if new.kind >= FACE and best.on_face:
        return best
    lower = new.entity < best.entity or (new.entity == best.entity and new.item < best.item)
    won = new if lower else best
    return Touch(won.t, won.gate, won.kind, won.entity, won.item, new.on_face or best.on_face)


@kernel
def _collect(every: Array, new: Touch) -> None:
    every[0].count += 1
    if every[0].count < len(every):
        kept = every[every[0].count]
        kept.t = new.t
        kept.kind = new.kind
        kept.entity = new.entity
        kept.source = new.item
        kept.x0, kept.y0, kept.x1, kept.y1 = new.gate
        kept.on_face = new.on_face
