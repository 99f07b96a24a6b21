"""Check and cast a batch of rays, a wave at a time."""

import math
from typing import NamedTuple

from .cast import (
    Found,
    aim_along,
    among_cells,
    describe,
    describe_crossing,
    limit_of,
    needs_rescaling,
    unless_further,
)
from .grid import has_chunks
from .jit import kernel, sliced_entry
from .layout import Array, RayScene, Record
from .line_frame import ends_of
from .line_walk import Lead, touch_of
from .touch import ACROSS, MISS, Filter
from .wave_rays import WAVE_SIZE, lead_in_wave, probe_in_wave, set_lead
from .waves import walk_wave


class RayBatch(NamedTuple):
    """A batch is rays whose numbers have not been checked yet."""

    origins: Array  # flat, as the directions are: x, y, x, y
    directions: Array
    distances: Array  # one for all, or one for each ray
    furthest: float  # the limit on an origin's coordinates
    refused: Array  # one flag, which is set if some ray is bad


class Results(NamedTuple):
    """These are the arrays that a batch of rays fills. Points and normals are flat: x, y, x, y."""

    entity: Array
    point: Array
    normal: Array
    distance: Array


@sliced_entry
def cast_many(
    scene: RayScene, batch: RayBatch, only: Filter, out: Results, room: Array, start: int, stop: int
) -> None:
    """Cast the rays from `start` to `stop` into `out`, or else set `batch.refused`.

    `room` has one `WAVE`.
    """
    wave = room[0]
    has_only_lines = len(scene.lines.nodes) > 0 and not has_chunks(scene.grid)
    for first in range(start, stop, WAVE_SIZE):
        count = min(stop - first, WAVE_SIZE)
        _load(batch, first, count, wave)
        if not _are_good(wave, count, batch.furthest):
            batch.refused[0] = 1
            return
        _launch(wave, count, only)
        walk_wave(scene.lines, wave, count, only)
        part = _part_of(out, first)
        if has_only_lines:
            _describe_usual(scene.lines.segments, wave, count, only, part)
        for k in range(count):
            if not (has_only_lines and wave.is_described[k]):
                _write(part, k, _describe_any(scene, wave, k, only))


@kernel
def _load(batch: RayBatch, first: int, count: int, wave: Record) -> None:
    origins, directions = batch.origins[2 * first :], batch.directions[2 * first :]
    for k in range(count):
        wave.origin_x[k], wave.origin_y[k] = origins[2 * k], origins[2 * k + 1]
        wave.dx[k], wave.dy[k] = directions[2 * k], directions[2 * k + 1]
    is_shared = len(batch.distances) == 1
    for k in range(count):
        wave.max_distance[k] = batch.distances[0 if is_shared else first + k]


@kernel
def _are_good(wave: Record, count: int, furthest: float) -> bool:
    """Tell whether all of these rays can be cast. A NaN fails each of the comparisons."""
    good = 0
    for k in range(count):
        dx, dy = abs(wave.dx[k]), abs(wave.dy[k])
        is_in_range = (abs(wave.origin_x[k]) <= furthest) & (abs(wave.origin_y[k]) <= furthest)
        has_heading = (dx < math.inf) & (dy < math.inf) & (dx + dy > 0.0)
        good += is_in_range & has_heading & (wave.max_distance[k] >= 0.0)
    return good == count


@kernel
def _launch(wave: Record, count: int, only: Filter) -> None:
    """Give each ray an aim of a usable length, and a lead that says how far to search."""
    unusual = 0
    for k in range(count):
        unusual += needs_rescaling(wave.dx[k], wave.dy[k])
    for k in range(count if unusual else 0):
        _, _, wave.dx[k], wave.dy[k] = aim_along(wave.dx[k], wave.dy[k])
    for k in range(count):
        limit = limit_of(probe_in_wave(wave, k, only), wave.max_distance[k])
        set_lead(wave, k, Lead(limit, -1, MISS, False))


@kernel
def _describe_usual(segments: Array, wave: Record, count: int, only: Filter, out: Results) -> None:
    """Write the results of misses and of clean crossings, and mark those rays as described.

    The segments are fetched in a loop of their own, so that the second loop can be vector code.
    """
    for k in range(count):
        segment = segments[max(wave.item[k], 0)]
        wave.x0[k], wave.y0[k], wave.x1[k], wave.y1[k] = ends_of(segment)
        wave.entity[k] = segment.entity
    for k in range(count):
        gate = wave.x0[k], wave.y0[k], wave.x1[k], wave.y1[k]
        probe = probe_in_wave(wave, k, only)
        holds, found = describe_crossing(probe, wave.entity[k], wave.t[k], gate)
        is_miss = wave.kind[k] == MISS
        wave.is_described[k] = is_miss | holds & (wave.kind[k] == ACROSS) & (wave.t[k] > 0.0)
        reach = -math.inf if is_miss else wave.max_distance[k]
        _write(out, k, unless_further(found, reach))


@kernel
def _describe_any(scene: RayScene, wave: Record, k: int, only: Filter) -> Found:
    probe = probe_in_wave(wave, k, only)
    touch = touch_of(scene.lines.segments, probe, lead_in_wave(wave, k))
    return describe(scene, probe, among_cells(scene, probe, touch, None), wave.max_distance[k])


@kernel
def _part_of(out: Results, first: int) -> Results:
    """Return the results from one ray on. Vector code needs indexes that count from 0."""
    flat = 2 * first
    return Results(out.entity[first:], out.point[flat:], out.normal[flat:], out.distance[first:])


@kernel
def _write(out: Results, i: int, found: Found) -> None:
    entity, point, normal, distance = found
    out.entity[i] = entity
    out.distance[i] = distance
    out.point[2 * i], out.point[2 * i + 1] = point
    out.normal[2 * i], out.normal[2 * i + 1] = normal
