"""Walk a ray through the line index, in plain floats with room for their errors.

In each cell, a vector test rules most segments out. A clean crossing that is clearly nearer or
further than the best so far is settled on the spot. Whatever is in doubt goes to the exact tests of
touch.py. waves.py takes the same steps for many rays together.
"""

import math
from typing import NamedTuple

from .exact import rough_cross, rough_side
from .hints import seldom
from .jit import as_index, kernel, outlined, signed
from .layout import Array, Lines, Record
from .line_frame import MARGIN, ends_of, is_trusted, local_point, local_step
from .line_grid import DOWNWARD, RIGHTWARD, clearance_index
from .packing import spot_of
from .touch import (
    ACROSS,
    ALONG,
    CLOSE,
    MISS,
    Probe,
    Touch,
    heading,
    offer,
    runs_along_grid,
    sees,
    touch_segment,
)
from .vectors import LANES, SPOT_BITS, SPOTS_ACROSS, UNIT_HEADING, lowest_bit, pieces_ahead

NEVER = 1e200  # stands in for 1/0, and keeps products finite
NUDGE = MARGIN / 4  # past a cell's edge for certain, yet near enough to miss nothing


class Lead(NamedTuple):
    """`Lead` holds as much of the best touch as the walk needs, so that it stays in registers."""

    t: float
    item: int
    kind: int
    on_face: bool


class Course(NamedTuple):
    """`Course` is a ray's way through one grid, in that grid's coordinates."""

    x: float  # the origin in spots, nudged forward
    y: float
    run: float  # spots crossed for each unit of t
    rise: float
    per_x: float  # t for each cell crossed
    per_y: float
    edge_x: float  # a column plus this is how far its far edge is from the origin
    edge_y: float
    quadrant: int
    heading: int  # as `pieces_ahead` takes it
    enter: float
    leave: float


class Visit(NamedTuple):
    """A visit is a ray's passage through one cell, or through the largest empty square ahead."""

    start: int  # the cell's entries
    stop: int
    spot: int  # where the ray comes in
    leave: float


@kernel
def walk_lines(lines: Lines, probe: Probe, limit: float, every: Array | None) -> Touch:
    """Return the first segment that the ray touches up to `limit`, or collect `every` one."""
    lead = Lead(limit, -1, MISS, False)
    index = 0
    while index < len(lines.nodes):
        node = lines.nodes[index]
        course = course_through(node, probe)
        index += 1
        if not is_trusted(node, probe.x, probe.y):
            lead = try_all(lines, node, probe, lead, every)
        elif course.enter > min(course.leave, lead.t * CLOSE):
            index = node.skip
        elif node.columns:
            lead = _walk_grid(lines, node, probe, course, lead, every)
    return touch_of(lines.segments, probe, lead)


@kernel
def _inverse(speed: float) -> float:
    return 1.0 / speed if abs(speed) > 1.0 / NEVER else NEVER


@kernel
def course_through(node: Record, probe: Probe) -> Course:
    """Return a ray's way through a node. If it misses the node, it leaves before it enters."""
    x, y = local_point(node, probe.x, probe.y)
    dx, dy = heading(probe)
    run, rise = local_step(node, dx, dy)
    per_x, per_y = _inverse(run), _inverse(rise)
    x0, x1 = (MARGIN - x) * per_x, (node.width - MARGIN - x) * per_x
    y0, y1 = (MARGIN - y) * per_y, (node.height - MARGIN - y) * per_y
    rightward, downward = per_x > 0.0, per_y > 0.0
    to_unit = UNIT_HEADING * min(abs(per_x), abs(per_y))
    return Course(
        x=(x + math.copysign(NUDGE, per_x)) * SPOTS_ACROSS,
        y=(y + math.copysign(NUDGE, per_y)) * SPOTS_ACROSS,
        run=run * SPOTS_ACROSS,
        rise=rise * SPOTS_ACROSS,
        per_x=per_x,
        per_y=per_y,
        edge_x=rightward - x,
        edge_y=downward - y,
        quadrant=RIGHTWARD * rightward + DOWNWARD * downward,
        heading=spot_of(int(run * to_unit), int(rise * to_unit)),
        enter=max(min(x0, x1), min(y0, y1), 0.0),
        leave=min(max(x0, x1), max(y0, y1)),
    )


@kernel
def visit_at(lines: Lines, node: Record, course: Course, t: float) -> Visit:
    """Return the visit that a ray begins at t."""
    x, y = int(course.x + t * course.run), int(course.y + t * course.rise)
    column, band = x >> SPOT_BITS, y >> SPOT_BITS
    cell = as_index(node.first + band * node.columns + column)
    beyond = float(lines.clearance[as_index(clearance_index(cell, course.quadrant))])
    leave_x = (column + course.edge_x) * course.per_x + beyond * abs(course.per_x)
    leave_y = (band + course.edge_y) * course.per_y + beyond * abs(course.per_y)
    return Visit(
        start=signed(lines.starts[cell]),
        stop=signed(lines.starts[cell + 1]),
        spot=spot_of(x & SPOTS_ACROSS - 1, y & SPOTS_ACROSS - 1),
        leave=min(leave_x, leave_y),
    )


@kernel
def _walk_grid(
    lines: Lines, node: Record, probe: Probe, course: Course, lead: Lead, every: Array | None
) -> Lead:
    t = course.enter
    while True:
        here = visit_at(lines, node, course, t)
        for block in range(here.start, here.stop, LANES):
            bits = pieces_ahead(lines.entries, block, here.stop - block, here.spot, course.heading)
            while bits:
                segment = lines.entries[block + lowest_bit(bits)].segment
                lead = _try(lines.segments, segment, probe, lead, every)
                bits &= bits - 1  # which clears the lowest
        t = here.leave
        if t >= min(course.leave, lead.t * CLOSE):
            return lead


@outlined
def try_all(lines: Lines, node: Record, probe: Probe, lead: Lead, every: Array | None) -> Lead:
    """Test every segment of a grid, for a ray from so far away that a walk would be too rough."""
    seldom()
    last = node.first + node.columns * node.bands
    for k in range(lines.starts[node.first], lines.starts[last]):
        lead = contest(lines.segments, lines.entries[k].segment, probe, lead, every)
    return lead


@kernel
def _try(segments: Array, index: int, probe: Probe, lead: Lead, every: Array | None) -> Lead:
    """Return the better of the lead and the ray's touch on one segment."""
    if index == lead.item:
        return lead
    is_clear, wins, t = judge(segments[index], probe, lead.t)
    if not is_clear or every is not None:
        return contest(segments, index, probe, lead, every)
    return Lead(t, index, ACROSS, False) if wins else lead


@kernel
def judge(segment: Record, probe: Probe, best: float) -> tuple[bool, bool, float]:
    """Tell whether plain floats settle a segment, whether it is then hit before `best`, and when.

    Nobody can predict whether a ray hits, so `&` and `|` stand for `and` and `or`, which branch.
    """
    to_start = probe.x, probe.y, segment.x0, segment.y0
    start_side, start_holds = rough_side(probe.aim, to_start)
    end_side, end_holds = rough_side(probe.aim, (probe.x, probe.y, segment.x1, segment.y1))
    reach, reach_holds = rough_cross(to_start, ends_of(segment))
    turn, turn_holds = rough_cross(probe.aim, ends_of(segment))
    t = reach / (turn if turn else 1.0)
    crosses = start_side != end_side
    is_nearer = t * CLOSE < best
    order_holds = reach_holds & turn_holds & (turn != 0.0) & (is_nearer != (t > best * CLOSE))
    is_clear = start_holds & end_holds & (order_holds | (not crosses))
    wins = crosses & (t >= 0.0) & is_nearer & sees(probe, segment.entity, segment.layer)
    return is_clear, wins, t


@outlined
def contest(segments: Array, index: int, probe: Probe, lead: Lead, every: Array | None) -> Lead:
    """Return the better of the lead and the ray's touch on one segment, by the exact tests."""
    seldom()
    segment = segments[index]
    if index == lead.item or not sees(probe, segment.entity, segment.layer):
        return lead
    kind, t, gate = touch_segment(probe.x, probe.y, probe.aim, ends_of(segment))
    if kind == MISS:
        return lead
    new = Touch(t, gate, kind, segment.entity, index, runs_along_grid(ends_of(segment)))
    best = offer(probe, touch_of(segments, probe, lead), new, every)
    return Lead(best.t, best.item, best.kind, best.on_face)


@kernel
def touch_of(segments: Array, probe: Probe, lead: Lead) -> Touch:
    """Return all that there is to know of the touch that a lead stands for."""
    if lead.kind == MISS:
        return Touch(lead.t, (0.0, 0.0, 0.0, 0.0), MISS, -1, -1, False)
    segment = segments[lead.item]
    gate = ends_of(segment)
    on_face = lead.on_face | runs_along_grid(gate)
    if lead.kind == ALONG:
        gate = touch_segment(probe.x, probe.y, probe.aim, gate)[2]
    return Touch(lead.t, gate, lead.kind, segment.entity, lead.item, on_face)
