import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models.exact import Colliders, lines_of
from models.scenes import SHAPES, Clutter

from jostle.components import Body, Direction, LineCollider, Position, Shape
from jostle.engine import InvalidValue, NotFound, World
from jostle.engine.sight import line_of_sight, line_of_sight_many, visibility, visible_cells
from jostle.systems.testing import Scene


def inside(polygon, points):
    """By counting the edges that lie to the right of each point."""
    (x0, y0), (x1, y1) = polygon.T[:, :, None], np.roll(polygon, 1, axis=0).T[:, :, None]
    x, y = points.T
    right = ((x1 - x0) * (y - y0) > (x - x0) * (y1 - y0)) == (y1 > y0)
    return (((y0 > y) != (y1 > y)) & right).sum(axis=0) % 2 == 1


def sight_from(world, eye, points, **only):
    return line_of_sight_many(world, [eye] * len(points), points, **only)


@pytest.mark.parametrize("lattice", [False, True])
def test_line_of_sight_matches_brute_force_both_ways(lattice):
    seen = []
    for seed in range(15):
        scene = Clutter(random.Random(seed), lattice)
        for _ in range(3):
            only = scene.filters()
            model = Colliders(scene.world, **only)
            a, b = ([scene.point() for _ in range(12)] for _ in "ab")
            b[0], b[1] = a[0], model.segments[0][1]
            expected = [model.clear(*pair) for pair in zip(a, b, strict=True)]
            assert line_of_sight_many(scene.world, a, b, **only).tolist() == expected
            assert line_of_sight_many(scene.world, b, a, **only).tolist() == expected
            assert line_of_sight(scene.world, a[2], b[2], **only) is expected[2]
            seen += expected
            scene.churn()
    assert 100 < sum(seen) < len(seen) - 100


def test_entities_see_past_themselves():
    scene = Scene("A.o.B/...../C....")
    a, b, c = scene["A"], scene["B"], scene["C"]
    assert line_of_sight_many(scene.world, [a, a], [b, c]).tolist() == [False, True]
    assert line_of_sight(scene.world, a, b, ignore=[scene["o"]])
    assert line_of_sight(scene.world, a, (1.5, 2.5))


@pytest.mark.parametrize("lattice", [False, True])
def test_the_polygon_holds_just_what_is_in_line_of_sight(lattice):
    rng, lit = np.random.default_rng(1), 0
    for seed in range(60):
        scene = Clutter(random.Random(seed), lattice)
        for fov in (360, 360, 90, scene.rng.uniform(1, 359)):
            eye, only, facing = scene.point(), scene.filters(), scene.direction()
            radius = scene.rng.choice([4, 9, 200])
            polygon = visibility(scene.world, eye, radius, facing=facing, fov=fov, **only)
            points = rng.uniform(-8, 8, (300, 2))
            away = np.linalg.norm(points - eye, axis=1)
            angle = np.degrees(np.arccos((points - eye) @ facing / away / math.hypot(*facing)))
            expected = (
                sight_from(scene.world, eye, points, **only) & (away < radius) & (angle < fov / 2)
            )
            sure = np.abs(away - radius) > radius * 1e-4
            assert (inside(polygon, points) == expected)[sure].all(), (seed, eye, fov)
            lit += expected.sum()
            scene.churn()
    assert lit > 3000


@pytest.mark.parametrize("name", ["MAP12", "MAP22", "MAP30"])
def test_the_polygon_on_real_maps(public_data, name):
    walls = np.loadtxt(public_data / "scenes" / f"freedoom2_{name}.csv", delimiter=",", skiprows=1)
    world, rng, lit = World(), np.random.default_rng(2), 0
    for wall in walls.reshape(-1, 2, 2).tolist():
        world.spawn(LineCollider(wall))
    for k in range(40):
        eye = walls[rng.integers(len(walls)), :2] + rng.uniform(-40, 40, 2).round(k % 2 * 9)
        points = eye + rng.normal(size=(600, 2)) * rng.choice([20, 200, 2000], (600, 1))
        expected = sight_from(world, eye, points)
        assert (inside(visibility(world, eye, 50_000), points) == expected).all()
        lit += expected.sum()
    assert lit > 3000


def test_the_polygon_has_the_scenes_own_corners_and_crossings():
    world = World()
    for line in [(-9, -2), (9, -2)], [(4, -9), (4, 9)], [(-8, -4), (5, 9)]:
        world.spawn(LineCollider(line))
    corners = sorted(map(tuple, visibility(world, (0.3, 0.1), math.inf)))
    np.testing.assert_allclose(corners, [(-6, -2), (4, -2), (4, 8)], atol=1e-12)
    room = Scene("#####/#...#/#...#/#####").world
    assert sorted(visibility(room, (2.2, 1.7), 50).tolist()) == [[1, 1], [1, 3], [4, 1], [4, 3]]


def test_a_cone_starts_at_the_origin():
    world = World()
    world.spawn(LineCollider([(-9, 2), (9, 2)]))
    cone = visibility(world, (0, 0), 9, facing=Direction.DOWN, fov=90)
    np.testing.assert_allclose(cone, [(0, 0), (2, 2), (-2, 2)], atol=1e-12)


def test_nothing_is_seen_from_inside_a_wall():
    world = Scene("#").world
    assert visibility(world, (0.5, 0.5), 5).shape == visible_cells(world, (1, 1), 5).shape == (0, 2)


def test_visible_cells_include_the_walls_that_face_the_viewer():
    scene = Scene("########/#G.#...#/#..#...#/########")
    cells = {tuple(cell) for cell in visible_cells(scene.world, scene["G"], 20).tolist()}
    corners = {(0, 0), (3, 0), (0, 3), (3, 3)}
    assert cells == {(x, y) for x in range(4) for y in range(4)} - corners


@pytest.mark.parametrize("lattice", [False, True])
def test_an_empty_cell_is_visible_just_when_its_centre_is(lattice):
    for seed in range(6):
        scene = Clutter(random.Random(seed), lattice)
        eye, model = scene.point(), Colliders(scene.world)
        seen = {tuple(cell) for cell in visible_cells(scene.world, eye, 4.2).tolist()}
        for cell in ((x, y) for x in range(-10, 10) for y in range(-10, 10)):
            centre = cell[0] + 0.5, cell[1] + 0.5
            if not scene.world.body_at(cell) and cell != tuple(map(math.floor, eye)):
                assert (cell in seen) == (
                    math.dist(eye, centre) <= 4.2 and model.clear(eye, centre)
                )


def seen_cells(world, origin, radius=20, **options):
    return {tuple(cell) for cell in visible_cells(world, origin, radius, **options).tolist()}


@given(st.integers(0, 10**6))
def test_a_line_that_coats_walls_changes_nothing_that_is_seen(seed):
    rng, world = random.Random(seed), World()
    walls = rng.sample([(x, y) for x in range(-4, 5) for y in range(-4, 5) if x or y], 15)
    world.spawn_many(walls, Body(static=True))
    eye = rng.choice([(0.5, 0.5), (rng.random(), rng.random())])
    bare = seen_cells(world, eye, 7)
    for wall in rng.sample(walls, 8):
        corners = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)][rng.randrange(3) :]
        world.spawn(Position(*wall), LineCollider(corners))
    assert seen_cells(world, eye, 7) == bare


def test_one_long_line_shows_each_wall_that_it_coats_but_none_that_is_hidden_or_ignored():
    scene = Scene("...#/.o.#/...#/...A/...#")
    scene.world.spawn(LineCollider([(3, 0), (3, 5)]))
    seen = seen_cells(scene.world, (0.9, 1.5), ignore=[scene["A"]])
    assert {cell for cell in seen if cell[0] == 3 and 0 <= cell[1] < 5} == set()
    seen = seen_cells(scene.world, (0.1, 1.5), ignore=[scene["A"]])
    assert {cell for cell in seen if cell[0] == 3 and 0 <= cell[1] < 5} == {(3, 4)}


@given(st.integers(0, 10**6))
def test_a_bodys_cell_is_visible_if_its_line_shows_there_and_not_if_all_of_it_is_hidden(seed):
    rng = random.Random(seed)
    scene = Clutter(rng, lattice=False, count=8)
    world, eye = scene.world, scene.point()
    seen, shares = seen_cells(world, eye), np.linspace(0.01, 0.99, 50)
    for body, _ in world.query(Body, LineCollider):
        ends = lines_of(world, body)
        points = np.concatenate([np.outer(1 - shares, a) + np.outer(shares, b) for a, b in ends])
        hits = world.raycast_many(np.tile(eye, (len(points), 1)), points - eye)
        lit = {tuple(cell) for cell in np.floor(hits.point[hits.entity == body]).tolist()}
        own = set(world.cells(body))
        assert lit & own <= seen
        assert own & seen or not lit
    for wall in [(x, y) for x in range(-8, 9) for y in range(-8, 9) if max(abs(x), abs(y)) == 8]:
        world.spawn(Position(*wall), Body())
    hidden = world.spawn(Position(9, 0), Shape(SHAPES[1]), Body(), LineCollider([(0, 0), (1, 2)]))
    assert not seen_cells(world, eye) & set(world.cells(hidden))


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0.5, 0), (0.5, 3)], [0, 1, 2]),
        ([(1, 0), (1, 3)], [0, 1, 2]),
        ([(0, 0), (0, 3)], [0, 1, 2]),
        ([(0, 1.5), (1, 1.5)], [0, 1, 2]),  # seen edge-on, in front of its cell's centre
        ([(-1, -9), (-1, 9)], None),
    ],
)
def test_the_cells_of_a_body_that_carries_a_line(points, expected):
    world = World()
    world.spawn(Position(4, 0), Shape.rectangle(1, 3), Body(), LineCollider(points))
    seen = sorted(y for x, y in seen_cells(world, Position(0, 1)) if x == 4 and 0 <= y < 3)
    assert seen == expected if expected else len(seen) == 1


def test_a_position_is_a_centre_to_sight_and_a_corner_to_a_ray():
    world = Scene("..#../.....").world
    a, b = Position(0, 1), Position(4, 1)
    assert line_of_sight(world, a, b) and line_of_sight_many(world, [a], [b]).all()
    assert world.raycast(a, Direction.RIGHT).point == (2, 1)


def test_glass_stops_bodies_but_not_light_and_smoke_the_reverse():
    glass, world = 2, Scene(">...").world
    world.spawn(LineCollider([(1, 0), (1, 1)], solid=False))
    world.spawn(LineCollider([(2, 0), (2, 1)], layer=glass))
    assert [len(world.step().moved) for _ in range(2)] == [1, 0]
    assert line_of_sight(world, 1, (3.5, 0.5), mask=~glass)
    assert not line_of_sight(world, 1, (0.5, 0.5), mask=~glass)


def test_bad_looks_are_refused_by_name():
    world = World()
    nowhere = world.spawn(Body())
    with pytest.raises(NotFound, match="no Position"):
        line_of_sight(world, nowhere, Position(0, 0))
    for options, words in [
        ({"fov": 90}, "facing="),
        ({"fov": 400}, "400"),
        ({"facing": (0, 0)}, "zero"),
    ]:
        with pytest.raises(InvalidValue, match=words):
            visibility(world, (0, 0), 5, **options)
    with pytest.raises(InvalidValue, match="limit"):
        visible_cells(world, (0, 0), math.inf)
