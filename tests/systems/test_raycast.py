import math
import random

import numpy as np
import pytest
from models.scenes import Clutter

from jostle.components import (
    Body,
    Direction,
    LineCollider,
    Position,
    Ray,
    Reflector,
    ReportCrossings,
    Shape,
)
from jostle.engine import NotFound, World
from jostle.engine.spatial import crossings
from jostle.systems import Raycast, physics, trace_beams
from jostle.systems.testing import Scene

UP, DOWN, LEFT, RIGHT = Direction
OPTICS = {
    "L": [Body(static=True), Ray(RIGHT, bounces=9)],
    "a": [Body(), Reflector(), LineCollider([(0, 1), (1, 0)])],
    "b": [Body(), Reflector(), LineCollider([(0, 0), (1, 1)])],
}


@pytest.mark.parametrize("lattice", [False, True])
def test_alone_it_finds_each_rays_first_hit(lattice):
    for seed in range(20):
        scene = Clutter(random.Random(seed), lattice)
        world = scene.world
        world.systems.remove("ForceScheduler")
        world.systems.remove("MovementClaim")
        for entity, _ in world.query():
            reach = scene.rng.choice([math.inf, 2])
            world.add(
                entity, Ray(scene.direction(), max_distance=reach, mask=scene.rng.randint(1, 3))
            )
        beams = world.step().beams
        assert list(beams) == [entity for entity, _ in world.query()]
        for entity, (ray, (x, y)) in world.query(Ray, Position):
            only = {"ignore": [entity], "mask": ray.mask}
            expected = world.raycast((x + 0.5, y + 0.5), ray.direction, ray.max_distance, **only)
            assert beams[entity].hit == expected


def test_a_beam_tells_its_path_its_end_and_what_it_lights():
    scene = Scene("L..b/..../T..a", legend=OPTICS)
    beams = scene.step().beams
    beam = beams[scene["L"]]
    assert beam.path == ((0.5, 0.5), (3.5, 0.5), (3.5, 2.5), (1, 2.5))
    assert beam.hit == (scene["T"], (1, 2.5), (1, 0), 7.5)
    assert (beam.mirrors, beam.exhausted) == ((scene["b"], scene["a"]), False)
    assert beams.lighting(scene["T"]) == beams.lighting(scene["a"]) == [scene["L"]]
    assert beams.lighting(scene["L"]) == []
    with pytest.raises(NotFound, match="no Ray"):
        beams[scene["T"]]


def test_a_beam_that_meets_nothing_ends_at_its_reach_or_not_at_all():
    scene = Scene("L.b", legend=OPTICS)
    beam = trace_beams(scene.world)[scene["L"]]
    assert (beam.path, beam.direction, beam.hit) == (((0.5, 0.5), (2.5, 0.5)), (0, 1), None)
    scene.world.add(scene["L"], Ray(RIGHT, bounces=1, max_distance=5))
    assert trace_beams(scene.world)[scene["L"]].path[-1] == (2.5, 3.5)
    wall = scene.world.spawn(Position(2, 4), Body())
    assert trace_beams(scene.world)[scene["L"]].hit is None
    scene.world.add(scene["L"], Ray(RIGHT, bounces=1, max_distance=5.5))
    assert trace_beams(scene.world)[scene["L"]].hit.entity == wall


def test_a_beam_can_come_back_to_its_source():
    scene = Scene("LM", legend=OPTICS | {"M": [Body(), Reflector()]})
    beam = scene.step().beams[scene["L"]]
    assert (beam.mirrors, beam.hit.entity) == ((scene["M"],), scene["L"])
    assert beam.hit.distance == pytest.approx(0.5)


@pytest.mark.parametrize("inset", [0, 0.1, 0.3])
@pytest.mark.parametrize("corner", [(0, 0), (-77, 1234), (10**9, -(10**9))])
def test_a_beam_caught_between_diagonal_mirrors_stays_on_centres_and_says_so(inset, corner):
    (x, y), world, low, high = corner, World([Raycast()]), inset, 1 - inset
    for dx, dy in (0, 0), (5, 3), (5, 0), (0, 3):
        points = [(low, high), (high, low)] if bool(dx) == bool(dy) else [(low, low), (high, high)]
        world.spawn(Position(x + dx, y + dy), Body(), LineCollider(points), Reflector())
    laser = world.spawn(Position(x + 2, y), Ray(RIGHT, bounces=2000))
    beam = world.step().beams[laser]
    assert (len(beam.mirrors), beam.exhausted, beam.hit.distance) == (2000, True, 8003)
    assert set(beam.path[1:]) == {(x + dx + 0.5, y + dy + 0.5) for dx in (0, 5) for dy in (0, 3)}


@pytest.mark.compiled
def test_a_thousand_beams_stay_in_a_room_of_slanted_mirrors_and_none_sticks():
    rng, world = np.random.default_rng(1), World([Raycast()])
    angles = (np.arange(13) + rng.uniform(-0.3, 0.3, 13)) * math.tau / 13
    corners = (
        np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(9, 20, (13, 1)) + 100.3
    )
    for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        world.spawn(LineCollider([a, b]), Reflector())
    for k in range(1000):
        start = rng.uniform(97, 103, 2)
        aim = corners[k % 13] - start if k % 2 else rng.normal(size=2)
        world.spawn(Ray(aim / np.linalg.norm(aim), offset=start, bounces=1000))
    for beam in world.step().beams.values():
        assert (len(beam.mirrors), beam.exhausted) == (1000, True)
        assert beam.hit.distance > 2000
        assert np.diff(beam.mirrors).all()


def test_diagonal_beams_keep_to_the_lattice_in_a_room_of_reflecting_cells():
    world = World([Raycast()])
    ring = [(x, y) for x in range(9) for y in range(7) if x in (0, 8) or y in (0, 6)]
    world.spawn(Position(0, 0), Shape(ring), Body(static=True), Reflector())
    laser = world.spawn(Position(1, 1), Ray((1, 1), bounces=500))
    beam = world.step().beams[laser]
    assert beam.path[1:6] == ((6, 6), (8, 4), (5, 1), (1, 5), (2, 6))
    assert beam.exhausted
    assert all((x in (1, 8) or y in (1, 6)) and x % 1 == y % 1 == 0 for x, y in beam.path[1:])


@pytest.mark.parametrize("lattice", [False, True])
def test_no_leg_of_a_beam_passes_through_anything(lattice):
    legs = 0
    for seed in range(30):
        scene = Clutter(random.Random(seed), lattice, count=30)
        world = scene.world
        world.spawn(LineCollider([(-9, -9), (9, -9), (9, 9), (-9, 9)], closed=True))
        for entity, _ in world.query():
            world.add(entity, Reflector())
        for _ in range(10):
            world.spawn(Ray(scene.direction(), offset=scene.point(), bounces=30))
        for beam in trace_beams(world).values():
            assert beam.hit
            starts, steps = np.array(beam.path[:-1]), np.diff(beam.path, axis=0)
            lengths = np.linalg.norm(steps, axis=1)
            long = lengths > 1e-6
            legs += long.sum()
            if not lattice:  # on the lattice, a leg redrawn from rounded ends may graze a corner
                hits = world.raycast_many((starts + steps * 1e-6)[long], steps[long])
                np.testing.assert_allclose(hits.distance, lengths[long], rtol=1e-5)
    assert legs > 3000


def test_a_laser_sees_where_a_belt_has_just_carried_a_crate():
    scene = Scene("..o./L..#", physics("flow"), legend=OPTICS, floor="..v/..v")
    assert scene.step().beams[scene["L"]].hit.entity == scene["o"]
    assert scene.step().beams[scene["L"]].hit.entity == scene["#"]


def test_a_tripwire_reports_its_crossings_after_the_moves():
    scene = Scene(">b..", legend=OPTICS)
    wire = scene.world.spawn(
        LineCollider([(3.25, -5), (3.25, 5)], solid=False), ReportCrossings(mask=1)
    )
    scene.world.spawn(LineCollider([(0, 3), (9, 3)], layer=2))
    found = [list(scene.step().crossings) for _ in range(3)]
    assert found == [[], [(wire, scene["b"], (3.25, 0.25), None)], []]


def test_asking_lines_get_the_same_crossings_as_the_whole_world():
    scene = Clutter(random.Random(3), lattice=False, count=40)
    for entity, _ in scene.world.query(LineCollider):
        scene.world.add(entity, ReportCrossings())
    asked, every = scene.world.step().crossings, crossings(scene.world)
    assert [crossing for crossing in asked if crossing.a < crossing.b] == every
    assert len(asked) == 2 * len(every) > 20
