"""Ways that obey the mover."""

import heapq
import math
import random

import numpy as np
import pytest
from models.pushing import Tick, reachable, shifted
from models.scenes import WAYS, build, crowd_plan, with_barriers

from jostle.components import ALL, Barrier, Body, Direction, LineCollider, Position, Shape, Weld
from jostle.engine import InvalidType, InvalidValue, NotFound, World
from jostle.engine._space import searching
from jostle.engine.paths import distances, find_path
from jostle.engine.spatial import welded
from jostle.systems import physics
from jostle.systems.testing import Scene

UP, DOWN, LEFT, RIGHT = Direction


class Dijkstra(Tick):
    """It puts the walker at each place in turn, and asks the model of the mover."""

    def __init__(self, world, goals, limit, mover, ignore, mask, costs):
        super().__init__(world, None)
        self.unit = reachable([mover], lambda e: self.welded(e) - {*ignore})
        self.home, self.absent = self.position[mover], {*ignore, *self.unit}
        self.shape = {e: (self.cells[e], self.position[e]) for e in self.unit}
        heeded = [
            e
            for e in self.body
            if e not in self.absent and (mask == ALL or self.body[e].layer & mask)
        ]
        self.holder = {cell: e for e in heeded for cell in self.cells[e] if cell not in goals}
        tolls = [(set(world.cells(e)), cost) for e, cost in costs.items()]
        is_anchored = any(self.body[e].static for e in self.unit - {mover})
        self.best, waiting = {}, [(0, -1, goal) for goal in goals]
        while waiting:
            cost, way, place = heapq.heappop(waiting)
            if place in self.best or cost > limit:
                continue
            self.best[place] = cost, WAYS[way] if cost else None
            covered = self.put(place)
            if is_anchored or covered & self.holder.keys():
                continue
            cost += max([1, *(toll for cells, toll in tolls if cells & covered)])
            for way, step in enumerate(WAYS):
                if (origin := step.opposite + place) not in self.best and self.can_go(origin, step):
                    heapq.heappush(waiting, (cost, way, origin))

    def put(self, place):
        offset = place[0] - self.home[0], place[1] - self.home[1]
        for e, (cells, position) in self.shape.items():
            self.cells[e], (self.position[e],) = shifted(cells, offset), shifted([position], offset)
        return set().union(*(self.cells[e] for e in self.unit))

    def can_go(self, place, step):
        if any(self.body[self.holder[c]].static for c in self.put(place) & self.holder.keys()):
            return False
        return all(by in self.absent for e in self.unit for _, by in self.barriers(e, step))


def maze(seed):
    rng = random.Random(seed)
    plan = crowd_plan(rng) if seed % 3 == 0 else with_barriers(crowd_plan(rng), rng)
    plan = [(cell, [p for p in parts if not hasattr(p, "strength")]) for cell, parts in plan]
    offset = rng.choice([(0, 0), (12, -3)])
    world, _ = build(plan, "alternate", None, rng.sample(range(len(plan)), len(plan)), offset)
    goals = [(offset[0] + rng.randint(-1, 6), offset[1] + rng.randint(-1, 6)) for _ in "ab"]
    everyone = world.ids().tolist()
    costs = {e: rng.randint(1, 5) for e in rng.sample(everyone, len(everyone) // 2 * (seed % 2))}
    return rng, world, goals, costs


@pytest.mark.parametrize("seed", range(40))
def test_distances_and_paths_match_a_slow_dijkstra(seed):
    rng, world, goals, costs = maze(seed)
    mover = rng.choice(world.ids(Body, Position).tolist())
    ignore, mask = rng.sample(world.ids().tolist(), rng.randint(0, 2)), rng.choice([ALL, 1, 2])
    options = {"ignore": ignore, "mask": mask, "costs": costs}
    for some in goals, goals[:1]:
        field = distances(world, some, 7, mover=mover, **options)
        best = Dijkstra(world, some, 7, mover, **options).best
        cells = [(x, y) for x in range(-10, 28) for y in range(-13, 16)]
        expected = [best.get(cell, (-1, None)) for cell in cells]
        assert field.at_many(cells).tolist() == [cost for cost, _ in expected]
        assert field.toward_many(cells).tolist() == [list(way or (0, 0)) for _, way in expected]
    cell, steps = tuple(world.get(mover, Position)), []
    assert (field.at(cell), field.toward(cell)) == best.get(cell, (None, None))
    while cell in best and (step := best[cell][1]):
        cell, steps = step + cell, [*steps, step]
    assert find_path(world, mover, goals[0], 7, **options) == (steps if cell in best else None)


def test_every_path_can_be_walked():
    walked = 0
    for seed in range(100):
        _, world, goals, costs = maze(seed)
        for body, (parts, _) in world.query(Body, Position):
            goal = goals[body % 2]
            is_free = not (parts.static or world.body_at(goal))
            for step in (path := is_free and find_path(world, body, goal, 40, costs=costs)) or ():
                unit = welded(world, body)
                world.push(body, step, 99)
                report = world.step()
                assert (report.moved, report.blocked) == (unit, []), seed
                walked += 1
            assert not path or world.get(body, Position) == goal
    assert walked > 1000


@pytest.mark.parametrize("seed", range(30))
def test_a_path_over_nearly_open_ground_is_the_one_that_a_field_gives(seed):
    rng, world = random.Random(seed), World()
    cells = rng.sample([(x, y) for x in range(-9, 10) for y in range(-9, 10)], 70)
    walkers = world.spawn_many(cells[:10], Body())
    world.spawn_many(cells[10 : 10 + seed], Body(static=True))
    costs = dict.fromkeys(world.spawn_many(cells[50:]), 1 + seed % 3)
    for walker in walkers:
        goal, limit = rng.choice(cells), rng.choice([15, 99])
        field = distances(world, [goal], limit, mover=walker, costs=costs)
        cell, steps = world.get(walker, Position), []
        while step := field.toward(cell):
            cell, steps = cell + step, [*steps, step]
        expected = steps if cell == goal else None
        assert find_path(world, walker, goal, limit, costs=costs) == expected


@pytest.mark.parametrize(("across", "along"), [(RIGHT, DOWN), (LEFT, UP), (RIGHT, UP)])
def test_a_path_over_open_ground_costs_its_length(across, along, monkeypatch):
    monkeypatch.setattr(searching, "MOST_REACHED", 4000)  # the rectangle has 360,000 cells
    world, goal = World(), Position(0, 0) + across * 600 + along * 600
    walker = world.spawn(Position(0, 0), Body())
    mud = {world.spawn(goal): 5}
    assert find_path(world, walker, goal, 1204, costs=mud) == [along] * 600 + [across] * 600
    assert find_path(world, walker, goal, 1199) is None
    world.spawn(goal - across * 300, Body(static=True))
    path = find_path(world, walker, goal, math.inf)
    assert path == [along] * 599 + [across] * 301 + [along] + [across] * 299


def test_a_field_serves_many_and_leads_through_no_body():
    scene = Scene("#######/#o.o.A#/#######")
    field = distances(scene.world, Position(5, 1), 9)
    assert [field.at((x, 1)) for x in range(7)] == [None, None, None, 2, 1, 0, None]
    monsters = scene.all("o")
    scene.world.push_many(monsters, field.toward_many(scene.world.positions(monsters)))
    assert scene.step().moves == {monsters[1]: RIGHT}
    assert distances(scene.world, (5, 1), 9, ignore=monsters).at((1, 1)) == 4


def test_a_large_field_grows_and_stays_right():
    field = distances(World(), [(-3, 5), (2**30, 2**30)], 60)
    cells = np.indices((131, 131)).reshape(2, -1).T - 65
    away = np.abs(cells).sum(axis=1)
    assert (field.at_many(np.add(cells, (-3, 5))) == np.where(away <= 60, away, -1)).all()
    assert field.at((2**30 - 1, 2**30 - 2)) == 3


def test_one_way_edges_and_layers_count():
    world = Scene("#####/#o..#/#####").world
    world.spawn(LineCollider([(2, 1), (2, 2)]), Barrier(directions=RIGHT, mask=1))
    body = world.body_at((1, 1))
    assert find_path(world, body, (3, 1), math.inf) is None
    assert distances(world, [(1, 1)], math.inf).at((3, 1)) == 2
    world.add(body, Body(layer=2))
    assert find_path(world, body, (3, 1), math.inf) == [RIGHT, RIGHT]
    assert find_path(world, body, (1, 1), 0) == []


def test_a_body_that_is_shut_in_has_no_path_however_high_the_limit():
    scene = Scene("###/#o#/###")
    assert find_path(scene.world, scene["o"], (9, 9), math.inf) is None
    scene.world.despawn(scene.all("#")[1])
    assert len(find_path(scene.world, scene["o"], (3000, 1), math.inf)) == 3003


def test_a_limit_that_reaches_too_far_is_refused():
    with pytest.raises(InvalidValue, match="more than 4,194,304 cells"):
        distances(Scene("o#").world, [(0, 0)], 10**9)


@pytest.mark.compiled
def test_it_is_refused_within_walls_too():
    world = World()
    world.spawn(LineCollider([(0, 0), (2100, 0), (2100, 2100), (0, 2100)], closed=True))
    with pytest.raises(InvalidValue, match="more than 4,194,304 cells"):
        distances(world, [(5, 5)], 10**9)


def test_a_wide_or_welded_walker_needs_room():
    world = World(physics())
    world.spawn(Position(3, -9), Shape([(0, y) for y in range(19) if y != 9]), Body(static=True))
    a, b = world.spawn_many([(0, 0), (0, 1)], Body())
    assert len(find_path(world, a, (6, 0), 99)) == 6
    world.spawn(Weld(a, b))
    assert len(find_path(world, a, (6, 0), 99)) == 26


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"limit": -1}, InvalidValue, "limit"),
        ({"goals": [(0, 0.5)]}, (InvalidType, InvalidValue), r"goals\[0\]"),
        ({"mover": 9}, NotFound, "unknown entity 9"),
        ({"costs": {1: 0}}, InvalidValue, "costs"),
        ({"costs": {1: 1.5}}, InvalidValue, "whole number"),
        ({"costs": [3]}, InvalidType, "must be a dict"),
        ({"ignore": 1}, InvalidType, "list of entities"),
    ],
)
def test_bad_input_is_refused_by_name(options, error, message):
    with pytest.raises(error, match=message):
        distances(Scene("o").world, **{"goals": [(0, 0)], "limit": 5} | options)
