"""Each array call does what its single call would do for each entity."""

import random

import esper
import numpy as np
import pytest

from jostle.components import Body, Direction, Force, LineCollider, Position, Sensor, Shape
from jostle.engine import (
    History,
    InvalidType,
    InvalidValue,
    NotFound,
    System,
    World,
    replays,
    saves,
    sight,
)
from jostle.systems import physics, settle

UP, DOWN, LEFT, RIGHT = Direction
STEPS = [*Direction, (0, 0)]


def crowd(rule="alternate"):
    world = World(physics(rule))
    cells = random.Random(1).sample([(x, y) for x in range(12) for y in range(12)], 60)
    return world, world.spawn_many(cells, Body(resistance=1))


@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_a_batch_of_pushes_is_those_pushes(rule):
    rng, (batched, _), (single, _) = random.Random(2), crowd(rule), crowd(rule)
    for _ in range(25):
        ids = rng.choices(batched.ids(Body).tolist(), k=40)
        steps, strengths = rng.choices(STEPS, k=40), rng.choices(range(5), k=40)
        batched.push_many(ids[:15], np.array(steps[:15]), strengths[:15])
        for world in (batched, single):
            world.push(ids[0], LEFT, 2)
        batched.push_many(np.array(ids[15:], np.uint16), steps[15:], np.array(strengths[15:]))
        for entity, step, strength in zip(ids, steps, strengths, strict=True):
            if step != (0, 0):
                single.push(entity, step, strength)
        assert batched.state_hash() == single.state_hash()
        assert sorted(batched.fork().take_pushes()) == sorted(single.fork().take_pushes())
        for world in (batched, single):  # a pending push outlives its body's row
            world.despawn(ids[1])
            world.spawn(Position(99, world.tick * 3), Body())
        ours, theirs = batched.step(), single.step()
        assert (ours.moves, ours.blocked) == (theirs.moves, theirs.blocked)
    assert batched.state_hash() == single.state_hash()


def test_a_pending_batch_is_in_undo_saves_and_replays(tmp_path):
    world, ids = crowd()
    history, recorder, whom = History(world), replays.Recorder(world), np.array(ids)
    world.push_many(whom, RIGHT, 9)
    whom[:] = 0  # the array is still the caller's
    history.checkpoint()
    saves.save(world, tmp_path / "save.json")
    assert len(recorder.step().moved) == len(ids)
    after, loaded = world.state_hash(), saves.load(tmp_path / "save.json", physics())
    replays.save(recorder.recording, tmp_path / "replay.json")
    replayed = replays.replay(replays.load(tmp_path / "replay.json"), physics()).world
    history.undo()
    world.step(), loaded.step()
    assert {each.state_hash() for each in (world, loaded, replayed)} == {after}


def test_settle_waits_for_a_batch_that_a_system_leaves_pending():
    class Nudge(System):
        def update(self, world):
            ids = world.ids(Body)
            world.push_many(ids[world.positions(ids)[:, 0] < 3], RIGHT)

    world = World([*physics(), Nudge()])
    body = world.spawn(Position(0, 0), Body())
    settle(world)
    assert world.get(body, Position) == (3, 0)


def test_ids_and_positions_follow_churn_sorting_and_undo():
    rng, world = random.Random(3), World(physics())
    world.spawn_many([(2 * x, 2 * y) for x in range(70) for y in range(70)], Body(), Force(DOWN))
    start = world.snapshot()
    for turn in range(40):
        for entity in rng.sample(world.ids(Position).tolist(), 150 if turn % 2 else 3):
            world.despawn(entity)
            with world:
                esper.create_entity(Position(rng.randrange(99), -5), Sensor())
        world.spawn_many([(x, -9 - 2 * turn) for x in range(5)], Body())
        world.restore(start) if turn == 30 else world.step()
        ids, found = world.ids(Position), world.query(Position)
        assert ids.tolist() == [entity for entity, _ in found]
        assert world.positions(ids).tolist() == [list(cell) for _, (cell,) in found]
        ids[:] = 0


def test_empty_arrays_give_empty_answers():
    world = World()
    world.push_many([], [])
    answers = world.ids(), world.ids(Body), world.positions([]), world.body_at_many([])
    assert [(a.shape, a.dtype) for a in answers] == [
        (shape, np.int64) for shape in [(0,), (0,), (0, 2), (0,)]
    ]
    assert world.state_hash() == World().state_hash()


def test_sight_by_ids_looks_from_where_the_single_call_does():
    world, ids = crowd()
    shapes = Shape([(0, 0), (-1, 0)]), Shape([(2, 1), (0, -3)])
    ids += [world.spawn(Position(4, 5 + k), shape) for k, shape in enumerate(shapes)]
    pairs = [(a, b) for a in ids[-6:] for b in ids]
    clear = sight.line_of_sight_many(world, *np.transpose(pairs)).tolist()
    assert clear == [sight.line_of_sight(world, a, b) for a, b in pairs] and len(set(clear)) == 2


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: w.positions([1, 99]), NotFound, r"entities\[1\]: unknown entity 99"),
        (lambda w: w.positions([1, 0]), NotFound, r"entities\[1\]: unknown entity 0"),
        (lambda w: w.positions([-1]), NotFound, r"entities\[0\]: unknown entity -1"),
        (lambda w: w.positions([2, 3]), NotFound, r"entities\[1\]: entity 3 has no Position"),
        (lambda w: w.positions([1, 1.5]), (InvalidType, InvalidValue), r"entities\[1\]"),
        (lambda w: w.positions([1, 2**70]), InvalidValue, r"entities\[1\]"),
        (lambda w: w.positions([1, [2]]), InvalidType, r"entities\[1\]"),
        (lambda w: w.positions(np.array([True])), InvalidType, r"entities\[0\]"),
        (lambda w: w.positions([[1, 2]]), InvalidValue, r"shape \(n,\), not \(1, 2\)"),
        (lambda w: w.positions(1), InvalidType, "a sequence or an array"),
        (lambda w: w.body_at_many([(0, 0), (0.5, 0)]), (InvalidType, InvalidValue), r"cells\[1\]"),
        (lambda w: w.push_many([1, 2], UP), NotFound, r"entities\[1\]: entity 2 has no Body"),
        (lambda w: w.push_many([1, 1], [UP, (1, 1)]), InvalidValue, r"directions\[1\] must be"),
        (lambda w: w.push_many([1, 1], [UP]), InvalidValue, "one length"),
        (lambda w: w.push_many([1], UP, [1, 2]), InvalidValue, "one length"),
        (lambda w: w.push_many([1, 1], UP, [1, -2]), InvalidValue, r"strength\[1\]"),
        (lambda w: w.ids(Body()), InvalidType, "component classes"),
    ],
)
def test_bad_input_names_its_row_and_changes_nothing(call, error, message):
    world = World()
    world.spawn(Position(0, 0), Body())
    world.spawn(Position(0, 0))
    world.spawn(LineCollider([(0, 0), (1, 1)]))
    before = world.state_hash()
    with pytest.raises(error, match=message):
        call(world)
    assert world.state_hash() == before


def test_plain_kernels_take_arrays_over_shared_memory(run_python):
    code = """
import ctypes, multiprocessing, numpy as np
from jostle.engine import paths, sight
from jostle.systems.testing import Scene
def shared(kind, *values):
    return np.ctypeslib.as_array(multiprocessing.RawArray(kind, values))
world = Scene(".o.#").world
ids, cells = shared(ctypes.c_int64, 1), shared(ctypes.c_int64, 1, 0).reshape(1, 2)
points = shared(ctypes.c_double, 2.5, 0.5).reshape(1, 2)
print(world.body_at_many(cells), world.positions(ids), world.raycast_many(points, cells).distance)
print(paths.distances(world, cells, 3).at_many(cells), sight.line_of_sight_many(world, ids, points))
world.push_many(ids, cells, ids)
print(world.step().moved)
"""
    assert run_python(code, JOSTLE_KERNELS="plain") == "[1] [[1 0]] [0.5]\n[0] [ True]\n[1]\n"


def test_what_comes_back_read_only_as_from_ray_still_works(run_python):
    code = """
import pickle
from jostle.demos.sokoban_env import SokobanVectorEnv
from jostle.engine import History, levels, paths
from jostle.systems import physics
from jostle.systems.testing import Scene
def through_ray(value):
    buffers = []
    data = pickle.dumps(value, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(each.raw()) for each in buffers])
world = Scene(">./.^/..", physics("flow"), floor="_/._").world
world.step()
world.push_many([2], [(0, 1)])
other, history = through_ray((world, History(world)))
print(other.step().moves == world.step().moves, history.restart())
print(through_ray(paths.distances(world, [(5, 5)], 9)).at((5, 8)))
env = through_ray(SokobanVectorEnv(levels.parse_sokoban("5#|#@$.#|5#").levels, 2))
env.reset(seed=1)
print(through_ray(env).step([3, 0])[2])
"""
    assert run_python(code, JOSTLE_KERNELS="plain") == "True None\n3\n[ True False]\n"
