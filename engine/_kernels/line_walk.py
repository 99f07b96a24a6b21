"""Walk a ray through the line index, in plain floats with room for their errors.

A clean crossing that is clearly nearer or further than the best so far is settled on the spot.
Whatever is in doubt goes to the exact tests of touch.py.
"""

from typing import NamedTuple

from .exact import rough_cross
from .hints import seldom
from .jit import kernel, outlined
from .layout import Array, Lines, Record
from .line_grid import DOWNWARD, MARGIN, PADDING, RIGHTWARD, TRUSTED, clearance_index, ends_of
from .touch import (
    ACROSS,
    ALONG,
    CLOSE,
    MISS,
    WALK_ERROR,
    Probe,
    Touch,
    heading,
    offer,
    runs_along_grid,
    sees,
    touch_segment,
)

NEVER = 1e200  # stands in for 1/0, and keeps products finite
NUDGE = MARGIN / 4  # past a cell's edge for certain, yet near enough to miss nothing
ENTRY_ERROR = 1.2e-7  # of float32 coordinates, with as much again for the arithmetic


class Lead(NamedTuple):
    """`Lead` holds as much of the best touch as the walk needs, so that it stays in registers."""

    t: float
    item: int
    kind: int
    on_face: bool


class Course(NamedTuple):
    """`Course` is the ray in a node's coordinates."""

    x: float
    y: float
    per_x: float  # t for each cell crossed
    per_y: float
    enter: float
    leave: float


@kernel
def walk_lines(lines: Lines, probe: Probe, limit: float, every: Array | None) -> Touch:
    """Return the first segment that the ray touches up to `limit`, or collect `every` one."""
    dx, dy = heading(probe)
    slowness = _inverse(dx), _inverse(dy)
    lead = Lead(limit, -1, MISS, False)
    index = 0
    while index < len(lines.nodes):
        node = lines.nodes[index]
        course = _course(node, probe, slowness)
        index += 1
        if abs(course.x) + abs(course.y) > TRUSTED:
            # From so far away a walk would be too rough, so every segment is tested.
            last = node.first + node.columns * node.bands
            for k in range(lines.starts[node.first], lines.starts[last]):
                lead = _contest(lines.segments, lines.entries[k].segment, probe, lead, every)
        elif course.enter > min(course.leave, lead.t * CLOSE):
            index = node.skip
        elif node.columns:
            lead = _walk_grid(lines, node, probe, course, lead, every)
    return _touch_of(lines.segments, probe, lead)


@kernel
def _inverse(speed: float) -> float:
    return 1.0 / speed if abs(speed) > 1.0 / NEVER else NEVER


@kernel
def _course(node: Record, probe: Probe, slowness: tuple[float, float]) -> Course:
    x, y = (probe.x - node.x) * node.scale + PADDING, (probe.y - node.y) * node.scale + PADDING
    per_x, per_y = slowness[0] * node.unit, slowness[1] * node.unit
    x0, x1 = (MARGIN - x) * per_x, (node.width - MARGIN - x) * per_x
    y0, y1 = (MARGIN - y) * per_y, (node.height - MARGIN - y) * per_y
    enter = max(max(min(x0, x1), min(y0, y1)), 0.0)
    leave = min(max(x0, x1), max(y0, y1))
    return Course(x, y, per_x, per_y, enter, leave)


@kernel
def _walk_grid(
    lines: Lines, node: Record, probe: Probe, course: Course, lead: Lead, every: Array | None
) -> Lead:
    """Each step crosses one cell, or the largest empty square that lies ahead."""
    dx, dy = heading(probe)
    rightward, downward = course.per_x > 0.0, course.per_y > 0.0
    sign_x, sign_y = 2 * rightward - 1, 2 * downward - 1
    quadrant = RIGHTWARD * rightward + DOWNWARD * downward
    x, y = course.x + sign_x * NUDGE, course.y + sign_y * NUDGE
    offset = dx * course.y - dy * course.x
    error = ENTRY_ERROR * (node.width + node.height) + WALK_ERROR * (abs(x) + abs(y))
    slack = (abs(dx) + abs(dy)) * error
    run, rise = dx * node.scale, dy * node.scale
    column, band = int(x + course.enter * run), int(y + course.enter * rise)
    start, stop, beyond = _cell(lines, node, column, band, quadrant)
    while True:
        # The next cell is fetched first, so that the wait for it overlaps this one's tests.
        t_x = (column + rightward + sign_x * beyond - course.x) * course.per_x
        t_y = (band + downward + sign_y * beyond - course.y) * course.per_y
        t = min(min(t_x, t_y), course.leave)
        column, band = int(x + t * run), int(y + t * rise)
        following = _cell(lines, node, column, band, quadrant)
        for k in range(start, stop):
            near = lines.entries[k]
            # How far each end lies to one side of the ray. If both clearly do, it is missed.
            a = dx * float(near.y0) - dy * float(near.x0) - offset
            b = dx * float(near.y1) - dy * float(near.x1) - offset
            if max(min(a, b), -max(a, b)) <= slack and near.segment != lead.item:
                clean = min(abs(a), abs(b)) > slack
                lead = _try(lines.segments, near.segment, probe, clean, lead, every)
        if t >= min(course.leave, lead.t * CLOSE):
            return lead
        start, stop, beyond = following


@kernel
def _cell(
    lines: Lines, node: Record, column: int, band: int, quadrant: int
) -> tuple[int, int, int]:
    """Where its entries start and stop, and its room."""
    cell = int(node.first + band * node.columns + column) & 0xFFFFFFFF  # so known to be >= 0
    return (
        lines.starts[cell],
        lines.starts[cell + 1],
        int(lines.clearance[clearance_index(cell, quadrant)]),
    )


@kernel
def _try(
    segments: Array, index: int, probe: Probe, clean: bool, lead: Lead, every: Array | None
) -> Lead:
    """`clean` says that the segment's ends are on either side of the ray's line for certain."""
    segment = segments[index]
    reach, reach_holds = rough_cross((probe.x, probe.y, segment.x0, segment.y0), ends_of(segment))
    turn, turn_holds = rough_cross(probe.aim, ends_of(segment))
    # `&` makes one branch of these five tests, where `and` would make five.
    if clean & reach_holds & turn_holds & (turn != 0.0) & (every is None):
        t = reach / turn
        if t < 0.0 or t > lead.t * CLOSE:
            return lead
        if t * CLOSE < lead.t:
            seen = sees(probe, segment.entity, segment.layer)
            return Lead(t, index, ACROSS, False) if seen else lead
    return _contest(segments, index, probe, lead, every)


@outlined
def _contest(segments: Array, index: int, probe: Probe, lead: Lead, every: Array | None) -> Lead:
    seldom()
    segment = segments[index]
    if index == lead.item or not sees(probe, segment.entity, segment.layer):
        return lead
    kind, t, gate = touch_segment(probe.x, probe.y, probe.aim, ends_of(segment))
    if kind == MISS:
        return lead
    new = Touch(t, gate, kind, segment.entity, index, runs_along_grid(ends_of(segment)))
    best = offer(probe, _touch_of(segments, probe, lead), new, every)
    return Lead(best.t, best.item, best.kind, best.on_face)


@kernel
def _touch_of(segments: Array, probe: Probe, lead: Lead) -> Touch:
    if lead.kind == MISS:
        return Touch(lead.t, (0.0, 0.0, 0.0, 0.0), MISS, -1, -1, False)
    segment = segments[lead.item]
    gate = ends_of(segment)
    on_face = lead.on_face | runs_along_grid(gate)
    if lead.kind == ALONG:
        gate = touch_segment(probe.x, probe.y, probe.aim, gate)[2]
    return Touch(lead.t, gate, lead.kind, segment.entity, lead.item, on_face)
