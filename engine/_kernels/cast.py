"""Cast rays and lines of sight, and turn a touch into a point, a normal and a distance."""

import math

from .cell_walk import shows_cells, walk_cells
from .exact import SIGN_ERROR, side
from .grid import has_chunks, holder
from .hints import seldom
from .jit import entry, kernel, outlined, sliced_entry
from .layout import Array, Arrow, Point, RayScene
from .line_frame import ends_of
from .line_walk import walk_lines
from .touch import (
    ACROSS,
    ALONG,
    AT_START,
    CLOSE,
    CORNER,
    FACE,
    MISS,
    Filter,
    Probe,
    Touch,
    compare,
    gate_through,
    heading,
)

_RESCALE = float(1 << 30)

Found = tuple[int, Point, Point, float]
"""The entity, the point, the normal and the distance."""
_NOTHING = -1, (math.nan, math.nan), (math.nan, math.nan), math.inf


@kernel
def needs_rescaling(dx: float, dy: float) -> bool:
    """Tell whether `aim_along` would change a direction."""
    size = max(abs(dx), abs(dy))
    return (size > _RESCALE) | (size < 1.0 / _RESCALE)


@kernel
def aim_along(dx: float, dy: float) -> Arrow:
    """Return the same direction at a length whose square is in range.

    Powers of two scale exactly.
    """
    while max(abs(dx), abs(dy)) > _RESCALE:
        dx, dy = dx / _RESCALE, dy / _RESCALE
    while max(abs(dx), abs(dy)) < 1.0 / _RESCALE:
        dx, dy = dx * _RESCALE, dy * _RESCALE
    return 0.0, 0.0, dx, dy


@kernel
def length_of(dx: float, dy: float) -> float:
    """Return the length of a vector. `hypot` would round differently when compiled."""
    return math.sqrt(dx * dx + dy * dy)


@kernel
def first_touch(scene: RayScene, probe: Probe, limit: float, every: Array | None) -> Touch:
    """Return the first touch up to `limit`.

    Given `every`, it collects all of them there instead.
    """
    return among_cells(scene, probe, walk_lines(scene.lines, probe, limit, every), every)


@kernel
def among_cells(scene: RayScene, probe: Probe, best: Touch, every: Array | None) -> Touch:
    """Return the better of a touch on a line and the first touch on a body's cell."""
    if has_chunks(scene.grid):
        best = walk_cells(scene.rows, scene.grid, probe, best, every)
    return best


@outlined
def search(scene: RayScene, probe: Probe, limit: float) -> Touch:
    """Return the first touch up to `limit`, without a copy of the walk in each caller."""
    return first_touch(scene, probe, limit, None)


@kernel
def faces_at_corner(scene: RayScene, probe: Probe, x: float, y: float) -> tuple[bool, bool]:
    """Tell whether a ray that comes to this corner meets an upright face, and a level one."""
    dx, dy = heading(probe)
    ahead_x, behind_x = (int(x), int(x) - 1) if dx > 0.0 else (int(x) - 1, int(x))
    ahead_y, behind_y = (int(y), int(y) - 1) if dy > 0.0 else (int(y) - 1, int(y))
    return (
        shows_cells(scene.rows, holder(scene.grid, ahead_x, behind_y), probe),
        shows_cells(scene.rows, holder(scene.grid, behind_x, ahead_y), probe),
    )


@kernel
def describe(scene: RayScene, probe: Probe, touch: Touch, max_distance: float) -> Found:
    """Turn a touch into its entity, point, normal and distance, or into a miss if too far."""
    if touch.kind == MISS:
        return _NOTHING
    if ((touch.kind == ACROSS) | (touch.kind == FACE)) & (touch.t > 0.0):
        holds, found = describe_crossing(probe, touch.entity, touch.t, touch.gate)
        if holds:
            return unless_further(found, max_distance)
    t, x, y, nx, ny = _describe_closely(scene, probe, touch)
    return unless_further(_found(probe, touch.entity, t, (x, y), (nx, ny)), max_distance)


@kernel
def describe_crossing(probe: Probe, entity: int, t: float, gate: Arrow) -> tuple[bool, Found]:
    """Describe a crossing of a gate, and tell whether that holds. It does not for a graze."""
    dx, dy = heading(probe)
    t, x, y = _crossing(probe, t, gate)
    nx, ny = gate[1] - gate[3], gate[2] - gate[0]
    along = nx * dx + ny * dy
    size = math.copysign(length_of(nx, ny), -along)
    holds = (abs(along) > SIGN_ERROR * (abs(nx * dx) + abs(ny * dy))) & (size != 0.0)
    size = size if size else 1.0
    return holds, _found(probe, entity, t, (x, y), (nx / size, ny / size))


@kernel
def _found(probe: Probe, entity: int, t: float, point: Point, normal: Point) -> Found:
    dx, dy = heading(probe)
    # Adding zero turns -0.0 into 0.0.
    return entity, point, (normal[0] + 0.0, normal[1] + 0.0), t * length_of(dx, dy) + 0.0


@kernel
def unless_further(found: Found, max_distance: float) -> Found:
    """Return what a ray has found, or a miss if that is too far away."""
    return found if found[3] <= max_distance else _NOTHING


@kernel
def _crossing(probe: Probe, t: float, gate: Arrow) -> tuple[float, float, float]:
    """t, x and y. On a level or upright gate, the point is exactly on it."""
    dx, dy = heading(probe)
    upright, level = gate[0] == gate[2], gate[1] == gate[3]
    # All three cases share one division, so that none of them needs a branch.
    gap = gate[0] - probe.x if upright else gate[1] - probe.y if level else t
    speed = dx if upright else dy if level else 1.0
    t = gap / (speed if speed else 1.0)
    x = gate[0] if upright else probe.x + t * dx
    y = gate[1] if level else probe.y + t * dy
    return t, x, y


@outlined
def _describe_closely(scene: RayScene, probe: Probe, touch: Touch) -> tuple[float, ...]:
    """t, the point and the normal, for a touch at the origin, an end or a corner, or a graze."""
    seldom()
    dx, dy = heading(probe)
    gate = touch.gate
    t, x, y = _crossing(probe, touch.t, gate) if touch.t else (0.0, probe.x, probe.y)
    if t and AT_START <= touch.kind <= ALONG:
        a = ends_of(scene.lines.segments[touch.item])
        starts_at_gate = a[0] == gate[0] if gate[0] == gate[2] else a[1] == gate[1]
        at_start = starts_at_gate if touch.kind == ALONG else touch.kind == AT_START
        x, y = (a[0], a[1]) if at_start else (a[2], a[3])
        t = gate_through(probe, x, y)[0]
    elif touch.kind == CORNER:
        x, y = float(math.floor(x + 0.5)), float(math.floor(y + 0.5))
        upright, level = faces_at_corner(scene, probe, x, y)
        gate = (0.0, 0.0, 1.0, 0.0) if level and not upright else (0.0, 0.0, 0.0, 1.0)
    turn = side(probe.aim, gate)
    nx, ny = turn * (gate[1] - gate[3]), turn * (gate[2] - gate[0])
    if touch.kind == ALONG or t == 0.0 or length_of(nx, ny) == 0.0:
        nx, ny = -dx, -dy
    return t, x, y, nx / length_of(nx, ny), ny / length_of(nx, ny)


@kernel
def limit_of(probe: Probe, max_distance: float) -> float:
    """Return how far to search: a little past `max_distance`, which limits the rounded distance."""
    dx, dy = heading(probe)
    if max_distance == math.inf:
        return math.inf
    return max_distance / length_of(dx, dy) * CLOSE * CLOSE


@kernel
def probe_of(ray: Arrow, only: Filter) -> Probe:
    """Return the probe of a ray that is given as an origin and a direction."""
    return Probe(ray[0], ray[1], aim_along(ray[2], ray[3]), only.mask, (0, 0), only.ignore)


@entry
def cast_one(scene: RayScene, ray: Arrow, max_distance: float, only: Filter) -> Found:
    """Return what one ray meets first."""
    probe = probe_of(ray, only)
    touch = search(scene, probe, limit_of(probe, max_distance))
    return describe(scene, probe, touch, max_distance)


@entry
def collect_touches(
    scene: RayScene, ray: Arrow, max_distance: float, only: Filter, every: Array
) -> int:
    """List all of a ray's touches in `every`. Return how many records that takes."""
    probe = probe_of(ray, only)
    every[0].count = 0
    first_touch(scene, probe, limit_of(probe, max_distance), every)
    return int(every[0].count) + 1


@entry
def describe_collected(
    scene: RayScene, ray: Arrow, max_distance: float, only: Filter, every: Array, index: int
) -> Found:
    """Describe one of the touches that `collect_touches` listed."""
    probe = probe_of(ray, only)
    kept = every[index]
    touch = Touch(kept.t, ends_of(kept), kept.kind, kept.entity, kept.source, kept.on_face != 0)
    return describe(scene, probe, touch, max_distance)


@kernel
def is_clear(scene: RayScene, path: Arrow, only: Filter, skip: tuple[int, int]) -> bool:
    """Tell whether the closed segment `path` touches nothing."""
    if max(abs(path[2] - path[0]), abs(path[3] - path[1])) < 1e-100:
        probe = Probe(path[0], path[1], (0.0, 0.0, 1.0, 0.0), only.mask, skip, only.ignore)
        return search(scene, probe, 1e-300).kind == MISS
    probe = Probe(path[0], path[1], path, only.mask, skip, only.ignore)
    touch = search(scene, probe, CLOSE * CLOSE)
    t, gate = gate_through(probe, path[2], path[3])
    return touch.kind == MISS or compare(probe, touch.t, touch.gate, t, gate) > 0.0


@sliced_entry
def see_many(
    scene: RayScene,
    pairs: tuple[Array, Array, Array],
    only: Filter,
    out: Array,
    start: int,
    stop: int,
) -> None:
    """Write whether each pair from `start` to `stop` has a clear line of sight.

    `pairs` holds the two ends, and the two entities that each pair is to ignore.
    """
    a, b, skip = pairs
    for i in range(start, stop):
        path = a[i, 0], a[i, 1], b[i, 0], b[i, 1]
        out[i] = is_clear(scene, path, only, (skip[i, 0], skip[i, 1]))
