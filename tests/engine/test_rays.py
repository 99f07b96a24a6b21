import math
import os
import random

import numpy as np
import pytest
from models.exact import Colliders, along, dot, exact
from models.scenes import Clutter

from jostle.components import Body, Direction, Force, LineCollider, Position, Shape
from jostle.engine import InvalidType, InvalidValue, World
from jostle.engine.spatial import raycast_all
from jostle.systems import physics


def check_hit(hit, origin, direction, entity, t):
    assert hit.entity == entity
    point = along(exact(origin), exact(direction), t)
    assert hit.point == pytest.approx(tuple(map(float, point)), rel=1e-12, abs=1e-11 + 1e-12 * t)
    assert hit.distance == pytest.approx(float(t) * math.hypot(*direction), rel=1e-12, abs=0)
    assert math.hypot(*hit.normal) == pytest.approx(1)
    assert dot(hit.normal, direction) < 1e-15


@pytest.mark.parametrize("offset", [0, 1000, 2**30 - 50])
@pytest.mark.parametrize("lattice", [False, True])
def test_rays_match_brute_force_as_the_world_changes(lattice, offset):
    hits = 0
    for seed in range(12):
        scene = Clutter(random.Random(seed), lattice, offset=offset)
        world = scene.world
        for _ in range(4):
            only = scene.filters()
            model = Colliders(world, **only)
            rays = [(scene.point(), scene.direction()) for _ in range(8)]
            batch = world.raycast_many(*zip(*rays, strict=True), **only)
            for i, ray in enumerate(rays):
                expected, every = model.hits(*ray), raycast_all(world, *ray, **only)
                assert batch[i] == world.raycast(*ray, **only) == (every[0] if every else None)
                for hit, (entity, t) in zip(every, expected, strict=True):
                    check_hit(hit, *ray, entity, t)
                hits += len(every)
            scene.churn()
    assert hits > 300


def test_rays_match_brute_force_among_clusters_far_apart():
    rng, world = random.Random(1), World()
    centres = [(0, 0), (300, -20), (-70_000, 5_000), (10**9, -(10**9))]
    for cx, cy in centres:
        for _ in range(70):
            x, y = cx + rng.uniform(-6, 6), cy + rng.uniform(-6, 6)
            world.spawn(LineCollider([(x, y), (x + rng.uniform(-1, 1), y + rng.uniform(-1, 1))]))
        world.spawn_many(
            {(cx + rng.randint(-9, 9), cy + rng.randint(-9, 9)) for _ in range(5)}, Body()
        )
    world.spawn(LineCollider([(-1e8, 7.25), (1e8, 9.5)]))
    model, met = Colliders(world), set()
    for _ in range(60):
        start, end = rng.choice([*centres, (3e14, -2e14)]), rng.choice(centres)
        origin = start[0] + rng.uniform(-20, 20), start[1] + rng.uniform(-20, 20)
        direction = end[0] + rng.uniform(-6, 6) - origin[0], end[1] + rng.uniform(-6, 6) - origin[1]
        hit, expected = world.raycast(origin, direction), model.hits(origin, direction)
        assert (hit and hit.entity) == (expected[0][0] if expected else None)
        assert [h.entity for h in raycast_all(world, origin, direction)] == [e for e, _ in expected]
        met.add(hit and hit.entity)
    assert len(met) > 30


@pytest.mark.parametrize("centre", [0.0, 12345.678])
def test_no_unit_ray_aimed_at_a_vertex_leaves_a_closed_room(centre):
    rng = np.random.default_rng(2)
    angles = np.sort(rng.uniform(0, math.tau, 500))
    corners = (
        np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(20, 40, (500, 1)) + centre
    )
    world = World()
    for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        world.spawn(LineCollider([a, b]))
    origins = rng.uniform(-10, 10, (100_000, 2)) + centre
    aims = corners[rng.integers(0, 500, 100_000)] - origins
    hits = world.raycast_many(origins, aims / np.linalg.norm(aims, axis=1, keepdims=True))
    assert (hits.entity > 0).all()


def test_no_unit_ray_aimed_at_a_corner_leaves_a_diamond_of_cells():
    rng, world = np.random.default_rng(3), World()
    ring = np.array(
        [(x, y) for x in range(-40, 41) for y in range(-40, 41) if abs(x) + abs(y) == 40]
    )
    world.spawn_many(ring, Body(static=True))
    origins = np.vstack([rng.uniform(-15, 15, (50_000, 2)), rng.integers(-30, 30, (50_000, 2)) / 2])
    aims = ring[rng.integers(0, len(ring), 100_000)] + rng.integers(0, 2, (100_000, 2)) - origins
    hits = world.raycast_many(origins, aims / np.linalg.norm(aims, axis=1, keepdims=True))
    assert (hits.entity > 0).all()


def test_a_ray_along_a_line_hits_its_nearer_end():
    world = World()
    line = world.spawn(LineCollider([(7, 1), (3, 1)]))
    assert world.raycast((0, 1), (2, 0)) == (line, (3, 1), (-1, 0), 3)
    assert world.raycast((9, 1), Direction.LEFT) == (line, (7, 1), (1, 0), 2)
    assert world.raycast((8, 1), Direction.RIGHT) is None


def test_a_ray_that_starts_on_something_hits_it_at_once():
    world = World()
    line, crate = world.spawn(LineCollider([(0, 0), (2, 2)])), world.spawn(Position(5, 5), Body())
    assert world.raycast((1, 1), (0, 3)) == (line, (1, 1), (0, -1), 0)
    assert world.raycast((6, 5.5), (1, 0)) == (crate, (6, 5.5), (-1, 0), 0)


def test_a_line_on_a_face_is_hit_before_the_cell_and_other_ties_go_by_id():
    rng, world = random.Random(4), World()
    crate = world.spawn(Position(3, 0), Body())
    paint = world.spawn(LineCollider([(3, -0.1), (3, 1.3)]))
    for _ in range(300):
        origin = rng.uniform(-5, 2), rng.uniform(-5, 5)
        aim = 3 - origin[0], rng.uniform(0.1, 0.9) - origin[1]
        assert world.raycast(origin, aim).entity == paint
    world.add(paint, LineCollider([(2, -0.5), (3, 0.5)]))
    assert world.raycast((0, 0.5), (1, 0)).entity == crate


def test_the_normal_between_two_cells_of_a_floor_is_the_floors():
    world = World()
    world.spawn_many([(3, 3), (2, 3)], Body(static=True))
    assert world.raycast((1, 1), (1, 1))[:3] == (1, (3, 3), (0, -1))


def test_max_distance_is_inclusive_of_the_distance_as_reported():
    scene = Clutter(random.Random(5), lattice=False)
    rays = [(scene.point(), scene.direction()) for _ in range(300)]
    found = [(ray, hit) for ray in rays if (hit := scene.world.raycast(*ray)) and hit.distance]
    assert len(found) > 100
    for ray, hit in found:
        assert scene.world.raycast(*ray, hit.distance) == hit
        assert scene.world.raycast(*ray, math.nextafter(hit.distance, 0)) is None


@pytest.mark.parametrize("length", [5e-324, 1e-200, 7, 1e300])
def test_a_direction_may_have_any_length(length):
    world = World()
    wall = world.spawn(LineCollider([(4, -1), (4, 1)]))
    assert world.raycast((0, 0), (length, 0)) == (wall, (4, 0), (-1, 0), 4)


def test_a_body_with_a_line_shows_only_the_line_and_carries_it():
    world = World(physics())
    mirror = world.spawn(
        Position(2, 0), Body(), LineCollider([(0, 0), (1, 1)]), Force(Direction.RIGHT)
    )
    for x in range(2, 40):
        assert world.raycast((0, 0.25), (1, 0))[:2] == (mirror, (x + 0.25, 0.25))
        world.step()


def test_a_batch_marks_misses_and_takes_a_distance_for_each_ray():
    world = World()
    wall = world.spawn(Position(4, -2), Shape.rectangle(1, 4), Body())
    hits = world.raycast_many([(0, 0)] * 3, [(1, 0), (-1, 0), (1, 0)], [4, 9, 3])
    assert (hits.entity.tolist(), hits.distance.tolist()) == (
        [wall, -1, -1],
        [4, math.inf, math.inf],
    )
    assert len(world.raycast_many([], [])) == 0


def test_threads_layouts_and_types_give_the_same_answers():
    world, rng = Clutter(random.Random(6), lattice=False).world, np.random.default_rng(6)
    rays = rng.uniform(-6, 6, (4, 30_000)).astype(np.float32).T
    plain = world.raycast_many(rays[:, :2].tolist(), rays[:, 2:].tolist(), threads=1)
    for threads in (None, 2, 5):
        other = world.raycast_many(rays[:, :2], rays[:, 2:], threads=threads)
        for field in ("entity", "point", "normal", "distance"):
            np.testing.assert_array_equal(getattr(other, field), getattr(plain, field))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_threads_still_work_after_a_fork(run_python):
    code = """
import os, signal, numpy as np
from jostle.components import *
from jostle.engine import World
world = World()
world.spawn(Position(5, 5), Body())
cast = lambda: world.raycast_many(np.zeros((20000, 2)), np.ones((20000, 2)), threads=2).entity.sum()
cast()
if not os.fork():
    signal.alarm(60)
    print(cast(), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(code) == "20000\n"


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda w: w.raycast((0, math.nan), (1, 0)), InvalidValue, r"origin \(0.0, nan\)"),
        (lambda w: w.raycast((0, 0), (0, 0)), InvalidValue, "direction .* is zero"),
        (lambda w: w.raycast((0, 0), (math.inf, 0)), InvalidValue, "finite"),
        (lambda w: w.raycast((1e20, 0), (1, 0)), InvalidValue, "out of range"),
        (lambda w: w.raycast((0, 0, 0), (1, 0)), InvalidValue, "pair"),
        (lambda w: w.raycast((0, 0), (1, 0), -1), InvalidValue, "max_distance"),
        (lambda w: w.raycast((0, 0), (1, 0), ignore=3), InvalidType, r"\[3\]"),
        (lambda w: w.raycast_many([0, 0], [(1, 0)]), InvalidValue, r"\(n, 2\), not \(2,\)"),
        (lambda w: w.raycast_many([(0, 0)], [(1, 0)] * 2), InvalidValue, "one length"),
        (
            lambda w: w.raycast_many([(0, 0)] * 2, [(1, 0), (0, 0)]),
            InvalidValue,
            r"directions\[1\]",
        ),
        (lambda w: w.raycast_many([(0, math.nan)], [(1, 0)]), InvalidValue, r"origins\[0\].*nan"),
        (lambda w: w.raycast_many([("a", "b")], [(1, 0)]), InvalidType, "real numbers"),
        (lambda w: w.raycast_many([(0, 0)], [(1, 0)], math.nan), InvalidValue, "max_distance"),
        (lambda w: w.raycast_many([(0, 0)], [(1, 0)], threads=0), InvalidValue, "threads 0"),
    ],
)
def test_bad_rays_are_refused_by_name(call, error, words):
    with pytest.raises(error, match=words):
        call(World())


@pytest.mark.compiled
def test_a_large_index_under_long_churn_answers_like_a_new_one():
    """Large enough for several tiers, and for the rows to be sorted anew."""
    rng, world = random.Random(7), World(physics())
    rays = np.random.default_rng(7).uniform(-100, 100, (2, 2000, 2))

    def scatter(count, *parts):
        cells = {(rng.randint(-100, 100), rng.randint(-100, 100)) for _ in range(count)}
        free = sorted(cell for cell in cells if not world.body_at(cell))
        return world.spawn_many(free, Body(), LineCollider([(0, 0.2), (1, 0.7)]), *parts)

    ids, start = scatter(3000), world.snapshot()
    for tick in range(60):
        ids += scatter(
            rng.choice([1, 5, 300]), *[Force(rng.choice(list(Direction)))] * (tick % 3 == 0)
        )
        for _ in range(rng.choice([0, 3, 40])):
            world.despawn(ids.pop(rng.randrange(len(ids))))
        world.step()
        hits = world.raycast_many(*rays)
        if tick % 12 == 11:
            np.testing.assert_array_equal(hits.point, world.fork().raycast_many(*rays).point)
    assert len(ids) > 5000
    world.restore(start)
    hits = world.raycast_many(*rays)
    np.testing.assert_array_equal(hits.entity, world.fork().raycast_many(*rays).entity)
