"""Rays, beside Embree and pymunk."""

import math
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pymunk
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from jostle.components import Body, Direction, Force, LineCollider
from jostle.engine import World
from jostle.systems import physics

from .measure import Row, Settings, against, require, side_by_side
from .scenes import Floats, random_rays, random_segments, world_of

ANY_SHAPE = pymunk.ShapeFilter()


def _scenes(settings: Settings) -> Iterator[tuple[str, Floats]]:
    for count in (1_000, 10_000, 100_000):
        yield f"{count:,} segments", random_segments(settings.size(count))
    for path in sorted(settings.maps.glob("*.csv")) if settings.maps else ():
        yield path.stem, np.loadtxt(path, delimiter=",", skiprows=1).reshape(-1, 2, 2)


def _embree(segments: Floats, origins: Floats, directions: Floats) -> Callable[[], Floats]:
    """Each segment is an upright quad, and the rays are at half its height."""
    triangles = np.zeros((len(segments), 2, 3, 3), np.float32)
    triangles[..., :2] = segments[:, [[0, 1, 1], [0, 1, 0]]]
    triangles[..., 2] = [[-1, -1, 1], [-1, 1, 1]]
    scene = EmbreeScene()
    TriangleMesh(scene, triangles.reshape(-1, 3, 3))
    rays = (np.pad(array, ((0, 0), (0, 1))).astype(np.float32) for array in (origins, directions))
    return partial(scene.run, *rays, query="DISTANCE")


def many_rays(settings: Settings) -> Iterator[Row]:
    ratios, count = [], settings.size(400_000)
    for name, segments in _scenes(settings):
        rays, world = random_rays(segments, count), world_of(segments)
        ours, embree = partial(world.raycast_many, *rays, threads=1), _embree(segments, *rays)
        same = np.isclose(np.minimum(ours().distance, 1e30), np.minimum(embree(), 1e30), 1e-3, 1e-2)
        require(same.mean() > 0.995, f"Embree on {name}")  # its float32 loses some grazing rays
        mine, theirs = side_by_side(ours, embree)
        ratios.append(theirs / mine)
    detail = f"{min(ratios):.2f} to {max(ratios):.2f} times Embree in {len(ratios)} scenes"
    yield Row("`raycast_many`", statistics.geometric_mean(ratios), detail, at_least=1.5)


def threads_and_outliers(settings: Settings) -> Iterator[Row]:
    segments = random_segments(settings.size(10_000))
    rays, world = random_rays(segments, settings.size(1_000_000)), world_of(segments)
    wider = world_of(np.concatenate([segments, [[(1e8, 1e8), (1e8 + 1, 1e8)]]]))
    jobs = [
        partial(w.raycast_many, *rays, threads=n) for w, n in ((world, 1), (world, 2), (wider, 1))
    ]
    require(all(np.array_equal(job().entity, jobs[0]().entity) for job in jobs), "threads")
    one, two, far = side_by_side(*jobs)
    yield Row("two threads, speed-up", one / two, against(two, one, "one thread"), at_least=1.7)
    yield Row("one segment 1e8 away, time", far / one, against(far, one, "without it"), at_most=2)


def _space_of(segments: Floats) -> pymunk.Space:
    space = pymunk.Space()
    space.add(*(pymunk.Segment(space.static_body, a, b, 0) for a, b in segments.tolist()))
    return space


def one_ray(settings: Settings) -> Iterator[Row]:
    segments, reach = random_segments(settings.size(10_000)), 50.0
    world, space = world_of(segments), _space_of(segments)
    origins, directions = random_rays(segments, settings.size(20_000))
    starts, aims, ends = (
        list(map(tuple, array.tolist()))
        for array in (origins, directions, origins + directions * reach)
    )

    def ours() -> list[float]:
        hits = map(world.raycast, starts, aims, [reach] * len(starts))
        return [hit.distance if hit else math.inf for hit in hits]

    def theirs() -> list[float]:
        hits = map(
            space.segment_query_first, starts, ends, [0] * len(ends), [ANY_SHAPE] * len(ends)
        )
        return [hit.alpha * reach if hit else math.inf for hit in hits]

    require(np.allclose(ours(), theirs()), "pymunk's rays")
    mine, peer = (taken / len(starts) for taken in side_by_side(ours, theirs))
    yield Row("one `raycast`", peer / mine, against(mine, peer, "pymunk"), at_least=1)


def moving_lines(settings: Settings) -> Iterator[Row]:
    """Every carrier moves one cell to the right in each round, and a ray then looks for one."""
    side, line = math.isqrt(settings.size(100_000)) + 1, np.array([(0.25, 0.25), (0.75, 0.75)])
    still = np.indices((side, side)).reshape(2, -1).T[: settings.size(100_000)] * 2
    picked = np.random.default_rng(4).permutation(len(still))[: settings.size(1_000)]
    starts = np.add(still[picked], (0, 1))
    world, space = World(physics()), _space_of(still[:, None] + line)
    world.spawn_many(still, Body(static=True), LineCollider(line))
    world.spawn_many(starts, Body(), LineCollider(line), Force(Direction.RIGHT))
    carriers = [pymunk.Body(body_type=pymunk.Body.KINEMATIC) for _ in starts]
    space.add(*carriers, *(pymunk.Segment(body, *line.tolist(), 0) for body in carriers))
    cells, eye = starts.tolist(), (-5.0, float(starts[0, 1]) + 0.5)
    found: tuple[list[float], list[float]] = [], []

    def ours() -> None:
        world.step()
        found[0].append(world.raycast(eye, (1.0, 0.0)).point[0])

    def theirs() -> None:
        shift = len(found[1]) + 1
        for body, (x, y) in zip(carriers, cells, strict=True):
            body.position = x + shift, y
            space.reindex_shapes_for_body(body)
        found[1].append(space.segment_query_first(eye, (1e4, eye[1]), 0, ANY_SHAPE).point.x)

    mine, peer = side_by_side(ours, theirs, rounds=31)
    require(np.allclose(*found), "pymunk's moved lines")
    work = "move 1,000 lines among 100,000, then a ray"
    yield Row(work, peer / mine, against(mine, peer, "pymunk"), at_least=3)
