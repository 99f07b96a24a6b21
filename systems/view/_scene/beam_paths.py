"""Where beams run in a frame. While bodies slide, beams are traced against where they are drawn."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ....components import Body, LineCollider, Ray, Reflector
from ....components._checks import Point
from ....engine import Beam, Hit
from ....engine._seams import for_view as probe
from ..._raycast import traces_of
from .frame import Frame

_MOST_RETRACED = 200  # legs of beams in a frame; past that, beams jump to where they will be
_MOST_SLIDING = 500
_CLEARANCE = 1e-5  # cells; enough to leave a mirror anywhere on the grid, and too little to see
_SQUARE = np.array([(0, 0, 1, 0), (1, 0, 1, 1), (1, 1, 0, 1), (0, 1, 0, 0)])


class BeamPath(NamedTuple):
    source: int
    points: list[Point]
    strikes: bool  # whether its last point is on something


def beam_paths(frame: Frame) -> list[BeamPath]:
    """Return the paths of the beams that may be on screen."""
    beams = frame.findings.of(traces_of, frame.box)
    near = {source: beams[source] for source in beams.near(frame.box)}
    legs = sum(len(beam.path) for beam in near.values())
    if near and frame.motion.is_under_way and legs <= _MOST_RETRACED:
        sliding = _Sliding(frame)
        if 0 < len(sliding.entities) <= _MOST_SLIDING:
            return [sliding.trace(source) for source in near]
    return [_at_rest(frame, source, beam) for source, beam in near.items()]


def _at_rest(frame: Frame, source: int, beam: Beam) -> BeamPath:
    points = list(beam.path)
    if beam.hit is None and frame.world.get(source, Ray).max_distance == math.inf:
        points.append(_along(points[-1], beam.direction, _off_screen(frame, points[-1])))
    return BeamPath(source, points, beam.hit is not None)


def _along(point: Point, direction: Point, distance: float) -> Point:
    return point[0] + direction[0] * distance, point[1] + direction[1] * distance


def _off_screen(frame: Frame, point: Point) -> float:
    return math.dist(point, frame.box[:2]) + math.dist(frame.box[:2], frame.box[2:])


class _Sliding:
    """`_Sliding` holds the edges of the bodies on screen that are between cells.

    The world answers for the rest.
    """

    def __init__(self, frame: Frame) -> None:
        self._frame, world = frame, frame.world
        shifts = frame.shifts(frame.bodies)
        moving = shifts.any(axis=1)
        owners, corners = frame.bodies.entities[moving], (frame.bodies.at + shifts)[moving]
        lined = frame.line_shifts.any(axis=1)
        self.entities: list[int] = np.union1d(owners, frame.line_owners[lined]).tolist()
        bare = ~probe.have(world, owners, LineCollider)
        sides = (np.tile(corners[bare], 2)[:, None] + _SQUARE).reshape(-1, 4)
        self._edges = np.concatenate([sides, frame.segments[lined]])
        self._owners = np.concatenate([np.repeat(owners[bare], 4), frame.line_owners[lined]])
        parts = [probe.parts(world, owner) for owner in self._owners.tolist()]
        self._layers = np.array([(p.get(LineCollider) or p[Body]).layer for p in parts], np.int64)

    def trace(self, source: int) -> BeamPath:
        world = self._frame.world
        ray = world.get(source, Ray)
        at, left = self._frame.motion.place(world, source, ray.offset), ray.max_distance
        length = math.hypot(*ray.direction)
        turn = -math.radians(self._frame.motion.degrees(np.array([source])).item())
        heading = complex(*ray.direction) / length * cmath.rect(1, turn)
        way, points = (heading.real, heading.imag), [at]
        for leg in range(min(ray.bounces, _MOST_RETRACED) + 1):
            hit = self._first_hit(at, way, left, ray.mask, 0 if leg else source)
            if hit is None:
                points.append(_along(at, way, min(left, _off_screen(self._frame, at))))
                return BeamPath(source, points, False)
            points.append(hit.point)
            if not world.has(hit.entity, Reflector):
                break
            way = _along(way, hit.normal, -2 * (way[0] * hit.normal[0] + way[1] * hit.normal[1]))
            at, left = _along(hit.point, hit.normal, _CLEARANCE), max(left - hit.distance, 0.0)
        return BeamPath(source, points, True)

    def _first_hit(self, at: Point, way: Point, reach: float, mask: int, own: int) -> Hit | None:
        ignore = [*self.entities, own] if own else self.entities
        still = self._frame.world.raycast(at, way, reach, ignore=ignore, mask=mask)
        (wx, wy), (ex, ey) = (
            (self._edges[:, :2] - at).T,
            (self._edges[:, 2:] - self._edges[:, :2]).T,
        )
        with np.errstate(divide="ignore", invalid="ignore"):  # parallel edges fail the test below
            cross = way[0] * ey - way[1] * ex
            t, u = (wx * ey - wy * ex) / cross, (wx * way[1] - wy * way[0]) / cross
        met = (t >= 0) & (t <= (still.distance if still else reach)) & (u >= 0) & (u <= 1)
        met &= (self._layers & mask != 0) & (self._owners != own)
        if not met.any():
            return still
        k = int(np.argmin(np.where(met, t, np.inf)))
        side = math.copysign(math.hypot(ex[k], ey[k]), cross[k])
        normal, distance = (float(-ey[k] / side), float(ex[k] / side)), float(t[k])
        return Hit(int(self._owners[k]), _along(at, way, distance), normal, distance)
