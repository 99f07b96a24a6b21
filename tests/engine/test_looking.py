"""What is in a cell, along a row, within a radius and in a window."""

import math
import random

import esper
import numpy as np
import pytest
from models.scenes import build, crowd_plan, with_barriers
from models.stepping import EIGHT, Steps, corner_stops

from jostle.components import Barrier, Body, Direction, ForceField, Position, Shape, packed
from jostle.engine import InvalidType, InvalidValue, NotFound, World, spatial
from jostle.systems.testing import Scene

UP, DOWN, LEFT, RIGHT = Direction


class Red: ...


@packed
class Ant:
    energy: int = 0


TYPES = [Body, Red, Ant, Shape, ForceField, Barrier, Position]


def changing_worlds(seed):
    """Yield one world again and again, with a change of some kind in between."""
    rng = random.Random(seed)
    offset = rng.choice([(0, 0), (-3, 13)])
    world = build(with_barriers(crowd_plan(rng), rng), "alternate", offset=offset)[0]
    start = world.snapshot()

    def cell():
        return offset[0] + rng.randint(-2, 7), offset[1] + rng.randint(-2, 7)

    def some():
        return rng.choice(world.ids(Position).tolist())

    def in_esper():
        with world:
            esper.add_component(some(), Red())

    changes = [
        lambda: world.add(some(), Red()),
        lambda: world.add_many(sorted({some(), some()}), Ant()),
        lambda: world.remove_many(world.ids(Red)[:2], Red),
        lambda: world.remove_many(world.ids(Body)[:1], Body),
        lambda: world.spawn_many([cell(), cell()], Red()),
        lambda: (world.despawn(some()), world.spawn(Position(*cell()), Ant())),
        lambda: world.move(some(), rng.choice(EIGHT)),
        lambda: world.restore(start),
        world.step,
        in_esper,
    ]
    for _ in range(12):
        rng.choice(changes)()
        yield rng, world, cell


def covering(world, types):
    return {e: world.cells(e) for e in world.ids(Position, *types).tolist()}


@pytest.mark.parametrize("seed", range(25))
def test_at_first_and_within_match_a_search_of_everything(seed):
    for rng, world, cell in changing_worlds(seed):
        types, middle = rng.sample(TYPES, rng.randint(0, 2)), cell()
        cells = covering(world, types)
        assert world.at(middle, *types) == [e for e in cells if middle in cells[e]]
        assert world.first(*types) == min(world.ids(*types).tolist(), default=None)
        radius = rng.choice([0, 1, 1.5, 2, math.sqrt(5), 4, math.inf])
        away = sorted((min(math.dist(middle, c) for c in cells[e]), e) for e in cells)
        expected = [e for distance, e in away if distance <= radius]
        assert spatial.within(world, middle, radius, *types) == expected


@pytest.mark.parametrize("seed", range(25))
def test_windows_match_a_search_of_everything(seed):
    types = random.Random(seed).choices(TYPES, k=seed % 11)
    for rng, world, cell in changing_worlds(seed):
        corners, width, height = [cell(), cell()], rng.choice([1, 5, 20]), rng.randint(1, 6)
        covered = [set().union(*covering(world, [kind]).values()) for kind in types]
        expected = [
            [
                [[(left + x, top + y) in cells for x in range(width)] for y in range(height)]
                for cells in covered
            ]
            for left, top in corners
        ]
        found = spatial.windows(world, corners, (width, height), types)
        assert (found.dtype, found.shape) == (np.uint8, (2, len(types), height, width))
        assert found.tolist() == expected


@pytest.mark.parametrize("seed", range(25))
def test_along_goes_as_far_as_a_slow_walker(seed):
    for rng, world, cell in changing_worlds(seed):
        start, step, limit, expected = cell(), rng.choice(EIGHT), rng.randint(0, 9), []
        model, place = Steps(world), Position(*start)
        while len(expected) < limit and not (expected and world.body_at(place)):
            model.body[0], model.cells[0], model.position[0] = Body(), {tuple(place)}, tuple(place)
            if step in EIGHT[:4]:
                stops = model.barriers(0, step)
            else:
                stops = corner_stops("cut", model.routes([0], step))
            if stops:
                break
            expected.append(place := place + step)
        assert spatial.along(world, start, step, limit) == expected


def test_along_ends_at_a_body_or_the_edge_whatever_the_limit():
    world = Scene("A..o.#").world
    assert spatial.along(world, (0, 0), RIGHT, math.inf) == [(1, 0), (2, 0), (3, 0)]
    assert spatial.along(world, (2**30 - 1, 0), (1, 1), math.inf) == [(2**30, 1)]


@pytest.mark.compiled
def test_along_refuses_to_go_on_for_ever():
    with pytest.raises(InvalidValue, match="more than 1,000,000 cells"):
        spatial.along(World(), (0, 0), UP, math.inf)


def test_windows_fill_an_array_of_yours():
    world, out = Scene("o.#").world, np.full((1, 1, 1, 6), 7, np.uint8)
    assert spatial.windows(world, [Position(0, 0)], (6, 1), [Body], out) is out
    assert out.ravel().tolist() == [1, 0, 1, 0, 0, 0]
    spatial.windows(world, [(-1, 0)], (3, 1), [Body], out[..., ::2])
    assert out.ravel().tolist() == [0, 0, 1, 0, 0, 0]
    assert spatial.windows(world, [], (3, 2), [Body]).shape == (0, 1, 2, 3)


def test_get_gives_its_default_for_nobody_the_gone_and_the_lacking():
    world = World()
    red, gone = world.spawn(part := Red()), world.spawn(Red())
    world.despawn(gone)
    assert world.get(red, Red, None) is part
    assert [world.get(e, Red, "no") for e in (None, gone, 99, -1, 2**70)] == ["no"] * 5
    assert world.get(red, Position, None) is None
    with pytest.raises(NotFound):
        world.get(red, Position)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: w.at((0, 0), Body()), InvalidType, "component classes"),
        (lambda w: w.first("Body"), InvalidType, "component classes"),
        (lambda w: w.get(1, "Body", None), InvalidType, "Body"),
        (lambda w: spatial.along(w, (0, 0), (0, 2), 3), InvalidValue, "eight next cells"),
        (lambda w: spatial.along(w, (0, 0), UP, -1), InvalidValue, "limit"),
        (lambda w: spatial.within(w, (0, 0), math.nan), InvalidValue, "radius"),
        (lambda w: spatial.within(w, (0, 0), 1, [Body]), InvalidType, "component classes"),
        (lambda w: spatial.windows(w, [(0, 0)], (1, 1), Body), InvalidType, "list of component"),
        (lambda w: spatial.windows(w, [(0, 0)], (-1, 1), [Body]), InvalidValue, "width"),
        (lambda w: spatial.windows(w, [(0, 0)], (10**6,) * 2, [Body]), InvalidValue, "limit"),
        (lambda w: spatial.windows(w, [(0, 0)], (1, 1), [Body], np.zeros(1)), InvalidValue, "out"),
    ],
)
def test_bad_input_is_refused_by_name(call, error, message):
    with pytest.raises(error, match=message):
        call(Scene("o").world)
