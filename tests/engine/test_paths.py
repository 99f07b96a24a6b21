"""Ways that obey the mover."""

import heapq
import math
import random
from itertools import product

import numpy as np
import pytest
from models.pushing import Tick, reachable, shifted
from models.scenes import build, crowd_plan, with_barriers
from models.stepping import EIGHT, corner_stops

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

    def __init__(
        self, world, goals, limit, mover, ignore, mask, costs, diagonal=None, step_costs=(1, 1)
    ):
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
        self.corners = {cell for e in heeded if self.body[e].static for cell in self.cells[e]}
        self.diagonal = diagonal
        tolls = [(set(world.cells(e)), cost) for e, cost in costs.items()]
        is_anchored = any(self.body[e].static for e in self.unit - {mover})
        self.best, waiting = {}, [(0, -1, goal) for goal in goals]
        while waiting:
            cost, way, place = heapq.heappop(waiting)
            if place in self.best or cost > limit:
                continue
            self.best[place] = cost, EIGHT[way] if cost else None
            covered = self.put(place)
            if is_anchored or covered & self.holder.keys():
                continue
            toll = max([1, *(toll for cells, toll in tolls if cells & covered)])
            for way, step in enumerate(EIGHT if diagonal else EIGHT[:4]):
                origin = place[0] - step[0], place[1] - step[1]
                if origin not in self.best and self.can_go(origin, step):
                    heapq.heappush(waiting, (cost + toll * step_costs[way >= 4], way, origin))

    def put(self, place):
        offset = place[0] - self.home[0], place[1] - self.home[1]
        for e, (cells, position) in self.shape.items():
            self.cells[e], (self.position[e],) = shifted(cells, offset), shifted([position], offset)
        return set().union(*(self.cells[e] for e in self.unit))

    def can_go(self, place, step):
        if any(self.body[self.holder[c]].static for c in self.put(place) & self.holder.keys()):
            return False
        if isinstance(step, Direction):
            return not self.bars_from(place, step)
        across, down = Direction((step[0], 0)), Direction((0, step[1]))
        routes = [self.route(place, across, down), self.route(place, down, across)]
        return not corner_stops(self.diagonal, routes)

    def route(self, place, first, then):
        bars = self.bars_from(place, first) | self.bars_from(first + place, then)
        return bars, self.put(first + place) & self.corners

    def bars_from(self, place, way):
        self.put(place)
        return {by for e in self.unit for _, by in self.barriers(e, way)} - self.absent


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


def eight_way(rng):
    step_costs = rng.choice([(1, 1), (1, 1), (2, 3), (2, 3), (1, 2), (1, 3), (2, 1)])
    return {"diagonal": rng.choice(["cut", "avoid", "squeeze"]), "step_costs": step_costs}


@pytest.mark.parametrize("seed", range(100))
def test_distances_and_paths_match_a_slow_dijkstra(seed):
    rng, world, goals, costs = maze(seed)
    mover = rng.choice(world.ids(Body, Position).tolist())
    ignore, mask = rng.sample(world.ids().tolist(), rng.randint(0, 2)), rng.choice([ALL, 1, 2])
    options = {"ignore": ignore, "mask": mask, "costs": costs}
    options |= eight_way(rng) if seed >= 40 else {"step_costs": (1 + seed // 30, 1)}
    if seed % 6 == 0:  # plain ground is searched in a way of its own
        world.remove_many(world.ids(LineCollider), LineCollider)
    for some in goals, goals[:1]:
        field = distances(world, some, 7, mover=mover, **options)
        best = Dijkstra(world, some, 7, mover, **options).best
        cells = [(x, y) for x in range(-10, 28) for y in range(-13, 16)]
        expected = [best.get(cell, (-1, None)) for cell in cells]
        assert field.at_many(cells).tolist() == [cost for cost, _ in expected]
        assert field.toward_many(cells).tolist() == [list(way or (0, 0)) for _, way in expected]
    cell, steps = world.get(mover, Position), []
    assert (field.at(cell), field.toward(cell)) == best.get(cell, (None, None))
    while cell in best and (step := best[cell][1]):
        cell, steps = cell + step, [*steps, step]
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


def test_every_path_with_diagonals_can_be_walked_by_move():
    diagonals = 0
    for seed in range(100):
        rng, world, goals, costs = maze(seed)
        for body, (parts, _) in world.query(Body, Position):
            goal, options = goals[body % 2], eight_way(rng)
            if not (parts.static or world.body_at(goal)):
                for step in find_path(world, body, goal, 60, costs=costs, nearest=True, **options):
                    assert world.move(body, step, strength=0, diagonal=options["diagonal"])
                    diagonals += not isinstance(step, Direction)
    assert diagonals > 250


@pytest.mark.parametrize("seed", range(40))
def test_nearest_leads_to_the_best_of_all_the_places_that_have_a_path(seed):
    rng, world, (goal, _), costs = maze(seed)
    mover = rng.choice(world.ids(Body, Position).tolist())
    options = {"costs": costs} | (eight_way(rng) if seed % 4 < 2 else {})
    start, limit = world.get(mover, Position), rng.choice([2, 5])
    path = find_path(world, mover, goal, limit, nearest=True, **options)
    if (whole := find_path(world, mover, goal, limit, **options)) is not None:
        assert path == whole
        return
    unit, places = welded(world, mover), []
    for place in (start + offset for offset in product(range(-5, 6), repeat=2)):
        cost = distances(world, [place], limit, mover=mover, **options).at(start)
        if cost is not None and world.body_at(place) in (None, *unit):
            places.append((math.dist(place, goal), cost, place.y, place.x))
    end = sum(path, start)
    if world.body_at(end) in (None, *unit):  # else `distances` would take that body away
        assert (end.y, end.x) == min(places)[2:]


def test_nearest_ends_on_open_ground_however_high_the_limit():
    scene = Scene("A....###/.....#.#/.....###")
    path = find_path(scene.world, scene["A"], (6, 1), math.inf, nearest=True, diagonal="cut")
    assert path == [RIGHT, RIGHT, RIGHT, (1, 1)]
    inside = scene.world.spawn(Position(6, 1), Body())
    assert find_path(scene.world, inside, (0, 0), math.inf, nearest=True) == []


@pytest.mark.parametrize("step_costs", [(1, 1), (10, 14)])
def test_a_path_with_diagonals_over_open_ground_costs_its_length(step_costs, monkeypatch):
    monkeypatch.setattr(searching, "MOST_REACHED", 4000)
    world, options = World(), {"diagonal": "cut", "step_costs": step_costs}
    path = find_path(world, world.spawn(Position(0, 0), Body()), (900, -300), 10**5, **options)
    assert path == [RIGHT] * 600 + [(1, -1)] * 300


def test_a_large_field_with_diagonals_grows_and_stays_right():
    field = distances(World(), [(-3, 5)], 150, diagonal="avoid", step_costs=(2, 3))
    cells = np.indices((161, 161)).reshape(2, -1).T - 80
    away = 2 * np.abs(cells).max(axis=1) + np.abs(cells).min(axis=1)
    assert (field.at_many(np.add(cells, (-3, 5))) == np.where(away <= 150, away, -1)).all()


@pytest.mark.parametrize("seed", range(60))
def test_a_path_over_nearly_open_ground_is_the_one_that_a_field_gives(seed):
    rng, world = random.Random(seed), World()
    cells = rng.sample([(x, y) for x in range(-9, 10) for y in range(-9, 10)], 70)
    walkers = world.spawn_many(cells[:10], Body())
    world.spawn_many(cells[10 : 10 + seed % 30], Body(static=True))
    options = {"costs": dict.fromkeys(world.spawn_many(cells[50:]), 1 + seed % 3)}
    options = options if seed < 30 else eight_way(rng)
    for walker in walkers:
        goal, limit = rng.choice(cells), rng.choice([15, 99])
        field = distances(world, [goal], limit, mover=walker, **options)
        cell, steps = world.get(walker, Position), []
        while step := field.toward(cell):
            cell, steps = cell + step, [*steps, step]
        expected = steps if cell == goal else None
        assert find_path(world, walker, goal, limit, **options) == expected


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
        ({"diagonal": True}, InvalidValue, "diagonal must be"),
        ({"step_costs": (1, 0)}, InvalidValue, "step_costs"),
        ({"step_costs": (1, 1.4)}, InvalidValue, "whole number"),
        ({"ignore": 1}, InvalidType, "list of entities"),
    ],
)
def test_bad_input_is_refused_by_name(options, error, message):
    with pytest.raises(error, match=message):
        distances(Scene("o").world, **{"goals": [(0, 0)], "limit": 5} | options)
