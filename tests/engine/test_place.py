"""`world.place` teleports and turns many entities at once, or none."""

import random
from dataclasses import dataclass, replace

import esper
import numpy as np
import pytest

from jostle.components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Ray,
    Sensor,
    Shape,
    Vision,
    Weld,
)
from jostle.engine import CellTaken, History, InvalidType, InvalidValue, NotFound, World, saves
from jostle.systems import physics

UP, DOWN, LEFT, RIGHT = Direction


@dataclass(frozen=True)
class Facing:
    way: Direction

    def turned(self, turns):
        return Facing(self.way.turned(turns))


def test_bodies_swap_and_go_round_and_take_no_notice_of_lines_or_welds():
    world = World(physics())
    a, b, c = world.spawn_many([(0, 0), (1, 0), (5, 5)], [Body(), Body(), Body(static=True)])
    marker, tied = world.spawn(Position(0, 0)), world.spawn(Position(9, 9), Body())
    world.spawn(LineCollider([(1, -9), (1, 9)]))
    world.spawn(Weld(a, tied))
    world.place(np.array([a, b, c, marker]), [(1, 0), (5, 5), (0, 0), (5, 5)])
    assert world.body_at_many([(1, 0), (5, 5), (0, 0), (9, 9)]).tolist() == [a, b, c, tied]
    assert world.at((5, 5)) == [b, marker]


def test_undo_sensors_rays_and_espers_views_follow():
    world = World(physics())
    body = world.spawn(Position(0, 0), Body())
    plate = world.spawn(Position(9, 9), Sensor())
    fence = world.spawn(Position(0, 5), LineCollider([(0, 0), (0, 1)]))
    with world:
        view = esper.component_for_entity(body, Position)
    history, before = History(world), world.state_hash()
    assert world.raycast((-3, 5.5), RIGHT).distance == 3
    history.checkpoint()
    world.place([body, plate, fence], [(4, 4), (4, 4), (2, 5)])
    assert (view, world.query(Position, Body)[0][1][0]) == ((4, 4), (4, 4))
    assert world.raycast((-3, 5.5), RIGHT).distance == 5
    assert world.step().entered == [(plate, body)]
    history.undo()
    assert (world.state_hash(), view) == (before, (0, 0))


def test_a_turn_takes_all_that_has_a_shape_or_a_direction():
    world = World(physics())
    parts = Shape([(0, 0), (2, 1)]), Force(RIGHT, 3), Facing(UP), Vision(5)
    body = world.spawn(Position(0, 0), Body(), LineCollider([(0, 0), (1, 0)]), *parts)
    belt = world.spawn(Position(9, 0), ForceField(LEFT), Ray((2, 1), offset=(1, 0.25)))
    world.place([body, belt], [(3, 3), (9, 0)], turns=1)
    assert world.cells(body) == [(2, 5), (3, 3)] and world.body_at((2, 5)) == body
    assert (world.get(body, Force), world.get(body, Facing)) == (Force(DOWN, 3), Facing(RIGHT))
    assert world.get(body, Vision) == Vision(5, facing=(0, 1))
    assert world.get(body, LineCollider) == LineCollider([(1, 0), (1, 1)])
    assert world.get(belt, ForceField) == ForceField(UP)
    assert world.get(belt, Ray) == Ray((-1, 2), offset=(0.75, 1))
    assert world.step().moves == {body: DOWN}


@pytest.mark.parametrize("seed", range(5))
def test_four_turns_give_back_the_same_floats_even_across_a_save(seed, tmp_path):
    rng, world = random.Random(seed), World()
    points = [(rng.uniform(-3, 3) * 10 ** -rng.randrange(20), rng.random()) for _ in range(9)]
    entity = world.spawn(Position(0, 0), LineCollider(points), Ray(points[0], offset=points[1]))
    before, way = world.state_hash(), rng.choice([1, -1])
    for _ in range(4):
        world.place([entity], [(0, 0)], turns=way)
        saves.save(world, tmp_path / "turned.json")
        world = saves.load(tmp_path / "turned.json", [])
    assert world.state_hash() == before


def test_new_points_do_not_inherit_what_a_turn_rounded_off_the_old():
    turned = LineCollider([(0.1, 1e-20), (0.3, 0.1)]).turned(1)
    assert turned.remainders
    assert replace(turned, points=[(0, 0), (0, 1)]) == LineCollider([(0, 0), (0, 1)])


def test_a_direction_turns_clockwise_on_the_screen():
    assert [way.clockwise for way in (UP, RIGHT, DOWN, LEFT)] == [RIGHT, DOWN, LEFT, UP]
    assert [UP.turned(turns) for turns in (-1, 0, 2, 5)] == [LEFT, UP, DOWN, RIGHT]


class Forgetful:
    def turned(self, turns):
        pass


@pytest.mark.parametrize(
    ("arguments", "turns", "error", "message"),
    [
        (([1, 2], [(9, 9), (9, 9)]), 0, CellTaken, r"entities\[1\]: entity 2 .*\(9, 9\)"),
        (([3, 1], [(9, 9), (1, 0)]), 0, CellTaken, r"entities\[1\]: entity 1 .*\(1, 0\)"),
        (([2], [(0, -1)]), 1, CellTaken, r"entity 2 .*\(0, 0\)"),
        (([1, 1], [(8, 8), (9, 9)]), 0, InvalidValue, r"entities\[1\].*listed twice"),
        (([2], [(2**30, 0)]), 0, InvalidValue, "out of range"),
        (([1, 9], [(8, 8), (9, 9)]), 0, NotFound, r"entities\[1\]: unknown entity 9"),
        (([1, 4], [(8, 8), (9, 9)]), 0, NotFound, r"entities\[1\]: entity 4 has no Position"),
        (([1, 2], [(8, 8)]), 0, InvalidValue, "one length"),
        (([1], [(8, 8.5)]), 0, (InvalidType, InvalidValue), r"cells\[0\]"),
        (([1], [(8, 8)]), 0.5, (InvalidType, InvalidValue), "turns"),
        (([1, 3], [(8, 8), (9, 9)]), 1, InvalidType, "Forgetful.turned must return"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(arguments, turns, error, message):
    world = World()
    world.spawn(Position(0, 0), Body(), Force(UP))
    world.spawn(Position(1, 0), Body(), Shape.rectangle(2, 1))
    world.spawn(Position(0, 0), Forgetful())
    world.spawn(Weld(1, 2))
    before = world.state_hash()
    with pytest.raises(error, match=message):
        world.place(*arguments, turns=turns)
    assert world.state_hash() == before
