import copy
import enum
import gc
import inspect
import random
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import esper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.components import (
    Body,
    Direction,
    Force,
    LineCollider,
    Position,
    Ray,
    Reflector,
    Sensor,
    Shape,
    Weld,
)
from jostle.engine import (
    CellTaken,
    FixedStep,
    InvalidType,
    InvalidValue,
    NotFound,
    StateError,
    System,
    World,
    geometry,
)
from jostle.engine._kernels.tiles import unchain_runs
from jostle.engine._world import internals_of
from jostle.systems import MovementClaim, physics
from jostle.systems.testing import Scene

UP, DOWN, LEFT, RIGHT = Direction


@dataclass
class Health:
    points: int = 3


class Heavy(Body):
    pass


def test_the_first_program():
    world = World(physics())
    crate = world.spawn(Position(2, 0), Body())
    world.spawn(Position(1, 0), Body(), Force(Direction.RIGHT))
    fence = world.spawn(LineCollider([(4, 0), (4, 1)]))

    world.step()
    assert world.get(crate, Position) == Position(3, 0)
    assert len(world.step().moved) == 0

    hit = world.raycast((6.0, 0.5), (-1.0, 0.0))
    assert (hit.entity, hit.point, hit.distance) == (fence, (4.0, 0.5), 2.0)


def test_components_come_and_go():
    world, health = World(), Health()
    entity = world.spawn(Body(), health)
    assert (world.cells(entity), world.has(entity, Position)) == ([], False)
    world.add(entity, Position(-1, 2), Shape.rectangle(2, 1))
    assert world.body_at((0, 2)) == entity
    assert world.components(entity) == [Body(), health, Position(-1, 2), Shape.rectangle(2, 1)]
    assert world.remove(entity, Shape) == Shape.rectangle(2, 1)
    assert (world.body_at((0, 2)), world.cells(entity)) == (None, [(-1, 2)])
    world.remove(entity, Body)
    assert (world.body_at((-1, 2)), world.at(Position(-1, 2))) == (None, [entity])
    assert world.get(entity, Health) is health
    world.despawn(entity)
    assert entity not in world
    assert world.at((-1, 2)) == []


def test_a_position_that_was_read_does_not_change():
    scene = Scene(">.")
    got, [(_, (queried,))] = scene.world.get(1, Position), scene.world.query(Position)
    scene.step()
    assert got == queried == Position(0, 0)


def test_queries_are_in_id_order_and_safe_to_edit_during():
    world = World()
    ids = [world.spawn(Position(k, 0), Health(k), *[Body()] * (k % 2)) for k in range(3000)]
    for entity, _ in world.query(Health):
        if entity % 97:
            world.despawn(entity)
    kept = [entity for entity in ids if entity % 97 == 0 and entity % 2]
    assert world.query(Health, Position, without=[Body]) == [
        (entity, (Health(entity - 1), Position(entity - 1, 0))) for entity in kept
    ]


def test_cell_lookups_follow_much_churn():
    rng, world, model = random.Random(1), World(), {}
    for _ in range(4000):
        if model and rng.random() < 0.45:
            entity = rng.choice(list(model))
            world.despawn(entity)
            del model[entity]
            continue
        shape = Shape.rectangle(rng.randint(1, 3), rng.randint(1, 2))
        x, y, kind = rng.randint(-30, 30), rng.randint(-30, 30), rng.choice([Body, Sensor])
        cells = [(x + dx, y + dy) for dx, dy in shape.cells]
        if kind is Sensor or not any(map(world.body_at, cells)):
            model[world.spawn(Position(x, y), shape, kind())] = cells
    for cell in ((x, y) for x in range(-31, 34) for y in range(-31, 34)):
        assert world.at(cell) == [entity for entity, cells in model.items() if cell in cells]


def test_a_force_or_weld_waits_for_its_body():
    world = World(physics())
    world.spawn(Force(RIGHT, on=3))
    world.spawn(Weld(3, 4))
    assert world.step().moved == []
    assert world.spawn_many([(0, 0), (5, 5)], Body()) == [3, 4]
    assert world.step().moved == [3, 4]


@pytest.mark.parametrize("extra", [Body(), Sensor()])
def test_spawn_many_shares_values_copies_what_is_mutable_and_deals_out_lists(extra):
    world = World(physics())
    a, b = world.spawn_many([Position(0, 0), (0, 2)], extra, Health(), [Force(LEFT), Force(RIGHT)])
    assert world.get(a, Health) is not world.get(b, Health)
    assert world.query(Position, Force)[1] == (b, (Position(0, 2), Force(RIGHT)))
    assert world.step().moves == ({a: LEFT, b: RIGHT} if extra == Body() else {})


def test_a_body_may_span_more_chunks_than_the_grid_has():
    world = World(physics())
    comb = world.spawn(
        Position(15, 0), Shape((0, 100 * k) for k in range(500)), Body(), Force(RIGHT)
    )
    world.step()
    assert world.body_at((16, 49_900)) == comb


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda w: w.spawn(Position(1, 0), Body()),
            CellTaken,
            r"cell \(1, 0\) is taken by entity 2",
        ),
        (lambda w: w.add(1, Health(), Shape.rectangle(2, 1)), CellTaken, r"\(1, 0\)"),
        (lambda w: w.add(3, Body()), CellTaken, "entity 1"),
        (lambda w: w.spawn_many([(5, 5), (1, 0)], Body()), CellTaken, "entity 2"),
        (lambda w: w.spawn_many([(5, 5), (5, 5)], Body(), Weld(1, 2)), CellTaken, r"\(5, 5\)"),
        (lambda w: w.spawn_many([(5, 0.5)], Body()), InvalidValue, r"cells\[0\] y .* 0.5"),
        (lambda w: w.spawn_many([(5, 5)], [Body(), Body()]), InvalidValue, "needs 1"),
        (lambda w: w.add(2, Shape([(2**30, 0)])), InvalidValue, "1073741825.* out of range"),
        (lambda w: w.spawn(Body), InvalidType, "class Body"),
        (lambda w: w.spawn([Body()]), InvalidType, "not a component"),
        (lambda w: w.spawn(Heavy()), InvalidType, "Heavy derives"),
        (lambda w: w.spawn(Force(UP), Force(LEFT)), InvalidValue, "one component of each type"),
        (lambda w: w.add(9, Body()), NotFound, "unknown entity 9"),
        (lambda w: w.despawn(9), NotFound, "unknown entity 9"),
        (lambda w: w.has(None, Body), NotFound, "unknown entity None"),
        (lambda w: w.remove(1, Health), NotFound, "entity 1 has no Health"),
        (lambda w: w.push(3, UP), NotFound, "needs a Position and a Body"),
        (lambda w: w.push(1, "up"), InvalidType, "'up'"),
        (lambda w: w.at((0.5, 0)), InvalidValue, "0.5"),
        (lambda w: w.query(Body()), InvalidType, "classes"),
    ],
)
def test_bad_calls_are_named_and_change_nothing(call, error, words):
    scene = Scene("oo", floor="_")
    before = scene.world.state_hash()
    with pytest.raises(error, match=words):
        call(scene.world)
    assert scene.world.state_hash() == before
    assert [scene.world.at(cell) for cell in [(0, 0), (1, 0), (5, 5)]] == [[1, 3], [2], []]


def test_a_push_lasts_one_tick_even_without_a_scheduler():
    scene = Scene("o..")
    scene.world.push(1, RIGHT)
    assert [scene.step().moved for _ in range(2)] == [[1], []]
    idle = Scene("o", []).world
    idle.push(1, RIGHT)
    idle.step()
    assert idle.take_pushes() == []


class Log(System):
    def __init__(self, name, seen):
        self.name, self.seen = name, seen

    def update(self, world):
        self.seen.append((self.name, world.tick, world.report.moved))


def test_systems_are_inserted_by_name_and_read_the_report_so_far():
    world, seen = Scene(">.").world, []
    world.systems.add(Log("late", seen), after="MovementClaim")
    world.systems.add(Log("early", seen), before=MovementClaim)
    assert world.systems.names == ["ForceScheduler", "early", "MovementClaim", "late", "Raycast"]
    assert len(world.step().seconds) == 5
    assert (seen, world.tick) == ([("early", 0, []), ("late", 0, [1])], 1)
    with pytest.raises(NotFound, match=r"'Move'.*MovementClaim"):
        world.systems.add(Log("lost", seen), before="Move")
    with pytest.raises(InvalidValue, match="no place"):
        world.systems.add(Log("lost", seen), before="early", after="late")
    with pytest.raises(InvalidValue, match="2 systems"):
        world.systems.remove(Log)
    with pytest.raises(InvalidType, match="instance"):
        world.systems.add(Log)


def test_a_system_that_raises_leaves_the_world_usable():
    class Faulty(esper.Processor):
        def process(self, broken):
            esper.create_entity(Health())
            if broken:
                raise RuntimeError("oops")

    scene, active = Scene(">o.."), esper.current_world
    scene.world.systems.add(Faulty())
    with pytest.raises(RuntimeError, match="oops"):
        scene.step(True)
    assert (scene.world.tick, esper.current_world) == (0, active)
    assert scene.step(False).moved == [1, 2]
    scene.expect("..>o")
    assert len(scene.world.query(Health)) == 2


def test_a_system_cannot_step_its_own_world():
    class Nested(System):
        def update(self, world):
            world.step()

    with pytest.raises(StateError, match="cannot step"):
        World([Nested()]).step()


def test_worlds_on_different_threads_do_not_corrupt_each_other():
    class Breed(esper.Processor):
        def process(self, mark):
            for _ in range(20):
                esper.create_entity(Health(mark))

    systems = [*physics(), Breed()]

    def play(mark):
        world = Scene(">AA", systems).world
        for _ in range(200):
            world.step(mark)
        return world.cells(1), [health.points for _, (health,) in world.query(Health)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(4))) == [([(200, 0)], [k] * 4000) for k in range(4)]


def test_a_dropped_world_is_freed():
    world, contexts = Scene(">.").world, esper.list_worlds()
    with world:
        esper.add_processor(FixedStep(world, 10))
    gone = weakref.ref(world)
    del world
    gc.collect()
    assert (gone(), esper.list_worlds()) == (None, contexts)


def test_fixed_step_ticks_at_its_rate_and_lets_a_stall_go():
    world = Scene(">").world
    with world:
        esper.add_processor(clock := FixedStep(world, 10, max_ticks=4))
        for _ in range(63):
            esper.process(1 / 60)
        assert (world.tick, clock.alpha) == (10, pytest.approx(0.5))
        esper.process(100)
    assert [report.tick for report in clock.reports] == [10, 11, 12, 13]
    with pytest.raises(InvalidValue, match="rate"):
        FixedStep(world, 0)


def test_many_welds_may_wait_for_one_batch():
    world = World(physics())
    for k in range(2001, 4001):
        world.spawn(Weld(k, k + 1))
    ids = world.spawn_many([(0, 2 * k) for k in range(2001)], Body())
    world.push(ids[0], RIGHT)
    assert world.step().moved == ids


def test_an_enum_can_be_a_component_and_be_excluded():
    team, world = enum.Enum("Team", "RED BLUE"), World()
    world.spawn(Body(), team.RED)
    assert world.query(Body, without=team) == []
    assert world.query(team) == [(1, (team.RED,))]


def test_growing_the_rows_keeps_lines_rays_welds_and_snapshots_right():
    world = World(physics())
    mirror = world.spawn(Position(3, -9), Body(), LineCollider([(0, 0), (0, 1)]), Reflector())
    laser = world.spawn(Position(0, -9), Ray(RIGHT, bounces=1))
    world.despawn(world.spawn(Position(0, 0), Body()))
    world.spawn(Weld(mirror, world.spawn(Position(0, -20), Body(), Force(RIGHT))))
    world.step()
    world.spawn_many([(x, 0) for x in range(5000, 0, -1)], Body())
    snapshot = world.snapshot()
    for _ in range(2):
        assert world.step().beams[laser].path == ((0.5, -8.5), (5, -8.5))
        world.restore(snapshot)
        assert world.body_at((4, -9)) == mirror


def test_what_a_call_returns_is_the_callers():
    scene = Scene(">.>#", floor="._")
    world, report = scene.world, scene.step()
    meetings = geometry.intersect_segments_many([(0, 0)], [(2, 2)], [(0, 2)], [(2, 0)])
    reads = [
        *(
            lambda name=name: getattr(report, name)
            for name in ("moved", "moves", "passes", "blocked", "entered")
        ),
        lambda: report.passes[0].moves,
        lambda: world.query(Body),
        lambda: world.components(1),
        lambda: world.cells(1),
        lambda: world.systems.names,
    ]
    for read in reads:
        before = copy.copy(read())
        read().clear()
        assert read() == before and before
    meetings.t[:] = meetings.u[:] = meetings.point[:] = 0
    assert (meetings[0].t, meetings[0].u, meetings[0].point) == (0.5, 0.5, (1, 1))
    World().step().moved.append(1)
    assert World().step().moved == []


@given(st.permutations(range(12)))
def test_things_that_share_a_cell_can_leave_it_in_any_order(order):
    world = World()
    ids = [world.spawn(Position(0, 0), Sensor()) for _ in order]
    left = set(ids)
    for place in order:
        world.add(ids[place], Position(1, 0)) if place % 2 else world.despawn(ids[place])
        left.remove(ids[place])
        assert world.at((0, 0)) == sorted(left)
    assert world.at((1, 0)) == ids[1::2]


def test_leaving_a_crowded_cell_does_not_walk_past_the_others():
    class Counting:
        reads = 0

        def __getitem__(self, index):
            Counting.reads += 1
            return tiles.tiles.view(np.recarray)[index]

    world = World()
    world.spawn_many([(0, 0)] * 200, Sensor())
    tiles = internals_of(world).state.store.ground.everything.tiles
    inspect.unwrap(unchain_runs)(tiles._replace(tiles=Counting()), np.array([1], np.uint32))
    assert (world.at((0, 0)), 0 < Counting.reads < 10) == (list(range(2, 201)), True)
