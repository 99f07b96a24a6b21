"""Cast shadows give what exact rays do, under both rules of `visible_cells`."""

import contextlib
import math
import random
from itertools import pairwise, product

import pytest
from models.exact import Colliders, along, cross, exact, minus, shared_points, sides
from models.scenes import SHAPES

from jostle.components import ALL, Body, Direction, LineCollider, Position, Shape
from jostle.engine import CellTaken, InvalidValue, World
from jostle.engine.sight import line_of_sight, visible_cells
from jostle.systems.testing import Scene


def seen(world, origin, radius=30, **options):
    cells = visible_cells(world, origin, radius, **options).tolist()
    assert cells == sorted(cells)
    return set(map(tuple, cells))


def littered(rng, side, share, lines=0, wide=0.0, offset=(0, 0)):
    """Bodies all round the cell `offset`, which is empty."""
    world, span = World(), range(-side, side + 1)

    def points():
        if lattice:
            return [(rng.randint(-3, 3) / 2, rng.randint(-3, 3) / 2) for _ in "ab"]
        return [(rng.uniform(-1, 2), rng.uniform(-1, 2)) for _ in "ab"]

    lattice, keeper = rng.random() < 0.6, world.spawn(Position(*offset), Body())
    for cell in (Position(x, y) + offset for x in span for y in span if rng.random() < share):
        parts = [Body(static=rng.random() < 0.6, layer=rng.choice([1, 1, 1, 2]))]
        parts += [Shape(rng.choice(SHAPES))] * (rng.random() < wide)
        parts += [LineCollider(points())] * bool(lines and rng.random() < 0.15)
        with contextlib.suppress(CellTaken):
            world.spawn(cell, *parts)
    for _ in range(lines):
        world.spawn(Position(rng.choice(span), rng.choice(span)) + offset, LineCollider(points()))
    world.despawn(keeper)
    return world


@pytest.mark.parametrize("seed", range(12))
def test_shadows_and_rays_agree_under_the_default_rule(seed):
    rng, offset = random.Random(seed), [(0, 0), (-77, 1000)][seed % 2]
    world = littered(rng, 10, [0.02, 0.1, 0.3][seed % 3], wide=0.2, offset=offset)
    by_rays = world.fork()
    # A line in range has rays used. This one is a point, which hides nothing.
    by_rays.spawn(Position(*offset), LineCollider([(0.9, 0.5123)] * 2))
    for _ in range(15):
        radius = rng.choice([1, 1.5, 4.5, 5, 6.5, 8, 20, rng.uniform(1, 12)])
        facing = rng.choice([*Direction, (1, 1), (-2, 1), (rng.random(), -rng.random())])
        fov = rng.choice([360, 360, 90, 180, 45, 270, rng.uniform(1, 359)])
        options = {"facing": facing, "fov": fov, "mask": rng.choice([ALL, 1])}
        eye = Position(*offset)
        assert seen(world, eye, radius, **options) == seen(by_rays, eye, radius, **options)


def test_a_wall_whose_side_meets_the_rim_is_seen_among_lines_too():
    world = World()
    world.spawn(Position(-5, -1), Body())
    world.spawn_many([(x, -1) for x in range(-4, 0)], Body())
    world.spawn(LineCollider([(2, 2), (3, 3)]))
    assert (-5, -1) in seen(world, Position(0, 0), 5)


def shows_outline(model, eye, cell):
    """Sight changes along a side only in line with an end, or where a line crosses it."""
    edges = [(a, b) for _, a, b in model.segments]
    edges += [side for _, other in model.cells for side in sides(other)]
    ends = {exact(end) for edge in edges for end in edge}
    for a, b in (map(exact, side) for side in sides(cell)):
        d, cuts = minus(b, a), {0, 1}
        for ray in (minus(end, eye) for end in ends):
            if cross(d, ray):
                cuts.add(cross(minus(eye, a), ray) / cross(d, ray))
        for _, *line in model.segments:
            cuts |= {abs(sum(minus(point, a))) for point in shared_points(a, b, *line)}
        cuts = sorted(cut for cut in cuts if 0 <= cut <= 1)
        for share in [0, *((low + high) / 2 for low, high in pairwise(cuts))]:
            hits = model.hits(eye, minus(along(a, d, share), eye))
            if not hits or hits[0][1] >= 1:
                return True
    return False


@pytest.mark.parametrize("lines", [0, 3])
@pytest.mark.parametrize("seed", range(6))
def test_the_symmetric_rule_matches_its_definition(seed, lines):
    rng, eye = random.Random(seed), exact((0.5, 0.5))
    world = littered(rng, 3, 0.22, lines, wide=0.25)
    radius, mask = rng.choice([3, 3.7]), rng.choice([ALL, 1])
    expected, everything = set(), Colliders(world, mask=mask)
    for cell in product(range(-3, 4), repeat=2):
        body, centre = world.body_at(cell), (cell[0] + 0.5, cell[1] + 0.5)
        is_heeded = body and (world.has(body, LineCollider) or world.get(body, Body).layer & mask)
        if math.hypot(*cell) > radius or not everything.clear(eye, eye):
            continue
        if is_heeded and world.get(body, Body).static:
            shows = shows_outline(everything, eye, cell)
        else:
            shows = Colliders(world, [body], mask).clear(eye, centre)
        expected |= {cell} if shows else set()
    assert seen(world, Position(0, 0), radius, mask=mask, symmetric=True) == expected


@pytest.mark.parametrize("lines", [0, 12])
def test_between_bodies_the_symmetric_rule_is_line_of_sight(lines):
    answers = []
    for seed in range(6):
        world = littered(random.Random(seed), 7, 0.15, lines)
        cells = {e: at for e, (body, at) in world.query(Body, Position) if not body.static}
        for a in cells:
            sight = seen(world, a, 9, symmetric=True)
            for b in (b for b in cells if math.dist(cells[a], cells[b]) <= 9):
                answers.append(cells[b] in sight)
                assert answers[-1] == line_of_sight(world, a, b), (seed, a, b)
    assert 100 < sum(answers) < len(answers) - 100


@pytest.mark.parametrize("has_line", [False, True])
@pytest.mark.parametrize(("width", "height"), [(3, 3), (9, 3), (7, 6), (140, 4)])
def test_all_the_walls_of_a_room_are_seen_from_anywhere_in_it(width, height, has_line):
    world, room = World(), set(product(range(width), range(height)))
    floor = set(product(range(1, width - 1), range(1, height - 1)))
    world.spawn(Position(0, 0), Shape(room - floor), Body(static=True))
    if has_line:
        world.spawn(LineCollider([(1, 1), (1, height - 1)]))  # it coats a wall
    for cell in sorted(floor)[:: 1 + width // 4 * (width > 99)]:
        assert seen(world, Position(*cell), math.inf, symmetric=True) == room


@pytest.mark.parametrize("symmetric", [False, True])
def test_no_sight_passes_between_walls_that_meet_at_a_corner(symmetric):
    world, ring = (
        World(),
        [(x, y) for x, y in product(range(-4, 5), repeat=2) if abs(x) + abs(y) == 4],
    )
    world.spawn_many(ring, Body(static=True))
    for eye in ((x, y) for x, y in product(range(-3, 4), repeat=2) if abs(x) + abs(y) < 4):
        cells = seen(world, Position(*eye), symmetric=symmetric)
        assert max(abs(x) + abs(y) for x, y in cells) == 4


def test_a_symmetric_cone_goes_by_centres_and_the_viewer_is_no_obstacle():
    scene = Scene("....#/AA..#/....#")
    cone = seen(scene.world, Position(0, 1), 4, facing=(1, 0), fov=20, symmetric=True)
    assert cone == {(x, 1) for x in range(5)}


def test_a_vast_radius_is_fine_within_lines_and_refused_in_the_open():
    world = World()
    with pytest.raises(InvalidValue, match="limit"):
        visible_cells(world, Position(0, 0), math.inf, symmetric=True)
    world.spawn(LineCollider([(0, 0), (70, 0), (70, 2), (0, 2)], closed=True))
    assert len(seen(world, Position(0, 0), math.inf, symmetric=True)) == 140


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("radius", "fov"), [(0, 360), (0.3, 360), (0, 90), (5, 0)])
def test_a_look_with_no_range_or_no_width_sees_its_own_cell(radius, fov, symmetric):
    scene = Scene("###/#o#/###")
    options = {"facing": (1, 0), "fov": fov, "symmetric": symmetric}
    assert seen(scene.world, scene["o"], radius, **options) == {(1, 1)}
    assert seen(scene.world, Position(7, 7), radius, **options) == {(7, 7)}


@pytest.mark.parametrize("seed", range(12))
def test_sight_past_corners_is_symmetric_and_shows_whoever_can_step_onto_you(seed):
    rng, world = random.Random(seed), World()
    cells = rng.sample([(x, y) for x in range(9) for y in range(9)], 30)
    world.spawn_many(cells[:14], Body(static=True))
    people = dict(zip(world.spawn_many(cells[14:], Body()), cells[14:], strict=True))
    for x, y in rng.sample(cells, seed % 3 * 3):
        world.spawn(LineCollider([(x, y), rng.choice([(x + 1, y), (x, y + 1)])]))

    def seen(viewer, **options):
        found = visible_cells(world, viewer, 20, symmetric=True, **options)
        return set(map(tuple, found.tolist()))

    sees = {e: seen(e, past_corners=True) for e in people}
    assert any(sees[e] > seen(e) for e in people)
    for a, (x, y) in people.items():
        assert sees[a] >= seen(a)
        for b, (bx, by) in people.items():
            aside = [((x + 0.5 + s, y + 0.5), (bx + 0.5 + s, by + 0.5)) for s in (-1e-3, 1e-3)]
            expected = any(line_of_sight(world, *ends, ignore=[a, b]) for ends in aside)
            if abs(bx - x) == abs(by - y) == 1:
                expected = world.fork().move(a, (bx - x, by - y)).by == b
            assert (people[b] in sees[a]) == (people[a] in sees[b]) == expected


def test_past_corners_needs_the_symmetric_rule():
    with pytest.raises(InvalidValue, match="add symmetric=True"):
        visible_cells(World(), (0.5, 0.5), 3, past_corners=True)
