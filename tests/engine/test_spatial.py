import math
import random
from itertools import combinations

import pytest
from models.exact import Colliders, along, dot, minus, shared_points, sides
from models.scenes import Clutter

from jostle.components import Body, Direction, ForceField, LineCollider, Position, Shape
from jostle.engine import World
from jostle.engine.spatial import bodies_on, crossings, entities_in, nearest, raycast_all


def changing_scenes(lattice, seeds=20):
    for seed in range(seeds):
        scene = Clutter(random.Random(seed), lattice)
        for _ in range(3):
            yield scene, scene.filters()
            scene.churn()


@pytest.mark.parametrize("lattice", [False, True])
def test_crossings_match_brute_force(lattice):
    total = 0
    for scene, only in changing_scenes(lattice):
        shared = {
            (a, b, *points)
            for (a, *first), (b, *second) in combinations(
                Colliders(scene.world, **only).segments, 2
            )
            if a != b and (points := shared_points(*first, *second))
        }
        ends = {(a, b, end) for a, b, *points in shared if len(points) == 2 for end in points}
        expected = sorted((a, b, *rounded(points)) for a, b, *points in shared - ends)
        found = crossings(scene.world, **only)
        assert {(c.a, c.b, *rounded(filter(None, c[2:]))) for c in found} == set(expected)
        assert found.pairs.tolist() == [[c.a, c.b] for c in found] == sorted(found.pairs.tolist())
        total += len(found)
    assert total > 100


def rounded(points):
    return sorted((round(float(x), 8), round(float(y), 8)) for x, y in points)


def test_a_crossing_at_a_joint_or_along_many_cells_counts_once():
    world = World()
    world.spawn(LineCollider([(0, 0), (5, 5), (10, 0)]))
    world.spawn(LineCollider([(-50, 5), (50, 5)]))
    world.spawn(LineCollider([(-20, 5), (-10, 5), (-10, 9)]))
    assert crossings(world) == [(1, 2, (5, 5), None), (2, 3, (-20, 5), (-10, 5))]


@pytest.mark.parametrize("lattice", [False, True])
def test_rectangles_match_brute_force(lattice):
    for scene, only in changing_scenes(lattice):
        world, p, q = scene.world, scene.point(), scene.point()
        (left, right), (top, bottom) = sorted([p[0], q[0]]), sorted([p[1], q[1]])
        edges = [(p, (q[0], p[1])), (p, (p[0], q[1])), (q, (q[0], p[1])), (q, (p[0], q[1]))]
        expected = {
            entity
            for entity, a, b in Colliders(world, **only).segments
            if (left <= a[0] <= right and top <= a[1] <= bottom)
            or any(shared_points(a, b, *edge) for edge in edges)
        }
        for entity, _ in world.query(Position):
            kinds = [kind for kind in (Body, LineCollider) if world.has(entity, kind)]
            layer = world.get(entity, kinds[0]).layer if kinds else 1
            if layer & only["mask"] and entity not in only["ignore"]:
                cells = world.cells(entity)
                if any(left - 1 <= x <= right and top - 1 <= y <= bottom for x, y in cells):
                    expected.add(entity)
        assert entities_in(world, p, q, **only) == sorted(expected)


def test_a_vast_rectangle_costs_only_what_is_in_it():
    world = World()
    ids = [*world.spawn_many([(-(10**9), 0), (10**9, 5)], Body()), world.spawn(Position(7, 7))]
    assert entities_in(world, (-1e15, -1e15), (1e15, 1e15)) == ids


def distance_to(point, a, b):
    edge = minus(b, a)
    t = dot(minus(point, a), edge) / (dot(edge, edge) or 1)
    return math.dist(point, along(a, edge, min(max(t, 0), 1)))


@pytest.mark.parametrize("lattice", [False, True])
def test_nearest_matches_brute_force(lattice):
    for scene, only in changing_scenes(lattice):
        model = Colliders(scene.world, **only)
        for scale in (1, 1, 1, 1000):
            p = tuple(scale * c for c in scene.point())
            ways = [(distance_to(p, a, b), entity) for entity, a, b in model.segments]
            for entity, (x, y) in model.cells:
                inside = x <= p[0] <= x + 1 and y <= p[1] <= y + 1
                ways += [(0 if inside else distance_to(p, *s), entity) for s in sides((x, y))]
            found, best = nearest(scene.world, p, **only), min(ways)[0]
            assert found.entity in {entity for distance, entity in ways if distance <= best + 1e-9}
            assert found.distance == pytest.approx(best) == math.dist(p, found.point)
            assert nearest(scene.world, p, found.distance, **only) == found
            assert best < 1e-9 or nearest(scene.world, p, best * 0.999, **only) is None


def test_nearest_ties_go_to_the_lower_id_and_an_empty_world_has_none():
    world = World()
    assert nearest(world, (0, 0)) is None
    world.spawn_many([(3, 0), (-3, 0)], Body())
    assert nearest(world, (0.5, 0.5)) == (1, (3, 0.5), 2.5)


def test_all_hits_stop_at_max_distance():
    world = World()
    ids = world.spawn_many([(x, 0) for x in range(1, 1000)], Body())
    assert [hit.entity for hit in raycast_all(world, (0, 0.5), (1, 0), 700)] == ids[:700]


def test_bodies_on_a_belt():
    world = World()
    belt = world.spawn(Position(0, 0), Shape.rectangle(3, 1), ForceField(Direction.RIGHT))
    ids = world.spawn_many([(2, 0), (0, 0), (3, 0)], Body())
    assert bodies_on(world, belt) == ids[:2]
