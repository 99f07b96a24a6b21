"""Trace beams through their bounces.

A rounded hit point may lie behind its mirror. So each leg starts a hair off the mirror, at a point
that the start of the last leg can see, by the exact test. No beam can then cross a line.
"""

import math

from ...engine._kernels.cast import (
    aim_along,
    describe,
    faces_at_corner,
    is_clear,
    length_of,
    limit_of,
    search,
)
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import REFLECTS, Array, Point, RayScene, Record
from ...engine._kernels.touch import ALONG, CORNER, FACE, Filter, Probe, Touch, heading

ROUNDING = 1.0 / (1 << 49)  # a few units in the last place, as a share of a coordinate
HAIR = 32 * ROUNDING


@entry
def trace_rays(
    scene: RayScene, rays: Array, nobody: Array, beams: Array, path: Array, start: tuple[int, int]
) -> tuple[int, int]:
    """Go on from this beam and this place in `path`. Returns both anew, early if `path` is full."""
    used = start[1]
    for i in range(start[0], len(rays)):
        end = _trace(scene, rays[i], Filter(rays[i].mask, nobody), beams[i], path, used)
        if not end:
            return i, used
        beams[i].entity = rays[i].entity
        beams[i].start, beams[i].stop = used, end
        used = end
    return len(rays), used


@kernel
def _trace(scene: RayScene, ray: Record, only: Filter, beam: Record, path: Array, used: int) -> int:
    """Returns the new end of `path`, or 0 if it is full."""
    x, y = ray.x + scene.rows[ray.row].x, ray.y + scene.rows[ray.row].y
    probe = Probe(x, y, aim_along(ray.dx, ray.dy), only.mask, (int(ray.entity), 0), only.ignore)
    entity = -1
    travelled = 0.0
    bounces = 0
    while used + 2 <= len(path):
        used = _add_corner(path, used, x, y, entity)
        dx, dy = heading(probe)
        beam.dx, beam.dy = dx / length_of(dx, dy), dy / length_of(dx, dy)
        reach = ray.reach - travelled
        touch = search(scene, probe, limit_of(probe, reach + _hair(x, y)))
        entity, point, normal, distance = describe(scene, probe, touch, math.inf)
        mirror = entity >= 0 and touch.t > 0.0 and _reflects(scene, touch)
        point = _snapped(point) if mirror else point
        if bounces or mirror:  # from the true corner, not from a hair off it
            distance = length_of(point[0] - x, point[1] - y)
        beam.distance = -1.0  # until it is known to end on something
        beam.exhausted = False
        if not travelled + distance <= ray.reach:
            if reach == math.inf:
                return used
            return _add_corner(path, used, x + beam.dx * reach, y + beam.dy * reach, -1)
        if entity < 0:
            return used
        x, y = point
        travelled += distance
        if not mirror or bounces == ray.bounces:
            beam.nx, beam.ny = normal
            beam.distance = travelled
            beam.exhausted = mirror
            return _add_corner(path, used, x, y, entity)
        probe = _leave(scene, probe, only, point, _reflected(scene, probe, touch, point))
        bounces += 1
    return 0


@kernel
def _add_corner(path: Array, used: int, x: float, y: float, entity: int) -> int:
    path[used].x, path[used].y = x, y
    path[used].entity = entity
    return used + 1


@kernel
def _reflects(scene: RayScene, touch: Touch) -> bool:
    row = touch.item if touch.kind >= FACE else scene.lines.segments[touch.item].row
    return bool(scene.rows[row].traits & REFLECTS)


@kernel
def _hair(x: float, y: float) -> float:
    """A power of two, so that a step of it along an axis or a diagonal is exact."""
    scale = 1.0
    while scale < max(abs(x), abs(y)):
        scale *= 2.0
    return scale * HAIR


@kernel
def _snapped(point: Point) -> Point:
    """A centre, a corner or the middle of a face, if only rounding keeps the point from it."""
    x, y = math.floor(2.0 * point[0] + 0.5) / 2.0, math.floor(2.0 * point[1] + 0.5) / 2.0
    near = max(abs(x - point[0]), abs(y - point[1])) <= ROUNDING * max(abs(x), abs(y), 1.0)
    return (x, y) if near else point


@kernel
def _reflected(scene: RayScene, probe: Probe, touch: Touch, point: Point) -> Point:
    """Level, upright and diagonal mirrors turn a beam with no rounding at all."""
    dx, dy = heading(probe)
    if touch.kind == ALONG:
        return -dx, -dy
    if touch.kind == CORNER:
        upright, level = faces_at_corner(scene, probe, point[0], point[1])
        return dx if level and not upright else -dx, dy if upright and not level else -dy
    a = touch.gate
    ex, ey = a[2] - a[0], a[3] - a[1]
    if ex == 0.0 or ey == 0.0:
        return (-dx, dy) if ex == 0.0 else (dx, -dy)
    if abs(abs(ex) - abs(ey)) <= ROUNDING * max(abs(a[0]), abs(a[1]), abs(a[2]), abs(a[3])):
        return (dy, dx) if (ex > 0.0) == (ey > 0.0) else (-dy, -dx)
    ex, ey = ex / max(abs(ex), abs(ey)), ey / max(abs(ex), abs(ey))
    along = 2.0 * (dx * ex + dy * ey) / (ex * ex + ey * ey)
    return along * ex - dx, along * ey - dy


@kernel
def _leave(scene: RayScene, probe: Probe, only: Filter, point: Point, onward: Point) -> Probe:
    """Start just along the new way or, in a tight corner, ever further back along the old."""
    dx, dy = heading(probe)
    step = _hair(point[0], point[1])
    longer = max(abs(onward[0]), abs(onward[1]))
    x, y = point[0] + step * (onward[0] / longer), point[1] + step * (onward[1] / longer)
    leg = length_of(point[0] - probe.x, point[1] - probe.y)
    while not is_clear(scene, (probe.x, probe.y, x, y), only, probe.skip):
        if step >= leg:
            x, y = probe.x, probe.y
            break
        x, y = point[0] - step * dx / length_of(dx, dy), point[1] - step * dy / length_of(dx, dy)
        step *= 16.0
    return Probe(x, y, aim_along(onward[0], onward[1]), only.mask, (0, 0), only.ignore)
