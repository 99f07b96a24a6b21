"""Each built-in system can be replaced by one that is written with public names alone."""

import math
import random

import numpy as np
import pytest
from models.scenes import build, crowd_plan

from jostle.components import Body, Direction, Force, Position, Ray
from jostle.engine import (
    Beam,
    Beams,
    Cause,
    CellTaken,
    InvalidType,
    InvalidValue,
    StateError,
    System,
    World,
)
from jostle.systems import ForceScheduler, MovementClaim, Raycast, Schedule, physics, settle

UP, DOWN, LEFT, RIGHT = Direction


class Does(System):
    def __init__(self, update):
        self.update = update


def through_arrays(world):
    schedule = world.report.schedule
    arrays = schedule.arrays()
    entities, steps, strengths, fields = (array.tolist() for array in arrays)
    assert list(zip(entities, map(tuple, steps), strengths, fields, strict=True)) == list(schedule)
    world.report.schedule = Schedule.from_arrays(*arrays, order=schedule.order)


@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_a_schedule_that_went_through_arrays_moves_the_same(rule):
    for seed in range(30):
        world, _ = build(crowd_plan(random.Random(seed)), rule)
        twin = world.fork()
        twin.systems.add(Does(through_arrays), after=ForceScheduler)
        for _ in range(3):
            ours, theirs = twin.step(), world.step()
            assert (ours.moves, ours.blocked) == (theirs.moves, theirs.blocked)
            entities, steps = (array.tolist() for array in ours.move_arrays())
            assert list(zip(entities, map(tuple, steps), strict=True)) == list(ours.moves.items())


def test_a_scheduler_takes_single_pushes_and_batches_as_arrays():
    def schedule(world):
        world.report.schedule = Schedule.from_arrays(*world.take_push_arrays(), order=Direction)

    world = World([Does(schedule), MovementClaim()])
    a, b, c = world.spawn_many([(0, 0), (5, 0), (9, 0)], Body(resistance=1))
    world.push(a, UP, 2)
    world.push_many([b, c], [LEFT, DOWN], [2, 1])
    assert (world.step().moves, world.take_pushes()) == ({a: UP, b: LEFT}, [])


def step_where_free(world):
    """This mover pushes nothing along."""
    report = world.report
    entities, steps, _, _ = report.schedule.arrays()
    for way in report.schedule.order:
        pushed = entities[(steps == way).all(axis=1)]
        ahead = world.body_at_many(world.positions(pushed) + np.array(way))
        report.claims.move(pushed[ahead < 0], way)
        report.add_blocked(pushed[ahead >= 0], way, Cause.IN_THE_WAY, by=ahead[ahead >= 0])


def test_a_mover_on_arrays_fills_the_report():
    world = World([ForceScheduler(), Does(step_where_free)])
    ids = world.spawn_many([(x, y) for y in range(40) for x in (0, 1)], Body(), Force(RIGHT))
    report = world.step()
    assert report.moves == dict.fromkeys(ids[1::2], RIGHT) and ids[1] in report.claims
    assert report.blocked == [(e, RIGHT, Cause.IN_THE_WAY, e + 1) for e in ids[::2]]
    with pytest.raises(StateError, match="tick is over"):
        report.add_blocked([1], UP, Cause.EDGE)


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda r: r.claims.move(np.arange(2, 51), LEFT), CellTaken, r"entity 2 .*\(0, 0\)"),
        (lambda r: r.claims.move(np.arange(1, 52), UP), InvalidValue, "entity 51 .*static"),
        (lambda r: r.add_blocked([1], UP, "wall"), InvalidType, "must be a Cause"),
        (lambda r: r.add_blocked([1], UP, Cause.WALL, by=[1, 2]), InvalidValue, "one length"),
        (lambda r: r.rest_after(0), InvalidValue, "quiet_ticks"),
        (lambda r: Schedule.from_arrays([1], [(1, 1)], order=Direction), InvalidValue, r"\[0\]"),
        (lambda r: Schedule.from_arrays([1], UP, order=[UP]), InvalidValue, "each of the four"),
    ],
)
def test_a_refusal_changes_nothing(act, error, message):
    world = World([Does(lambda world: act(world.report))])
    world.spawn_many([(x, 0) for x in range(50)], Body())
    world.spawn(Position(0, 9), Body(static=True))
    before = world.state_hash()
    with pytest.raises(error, match=message):
        world.step()
    assert (world.state_hash(), world.report.blocked) == (before, [])


def test_a_system_that_acts_now_and_then_has_settle_wait():
    def creep(world):
        world.report.rest_after(3)
        if world.tick % 3 == 2 and world.get(1, Position).x < 2:
            world.report.claims.move([1], RIGHT)

    world = World([Does(creep)])
    world.spawn(Position(0, 0), Body())
    assert (settle(world), world.get(1, Position)) == ((True, 9), (2, 0))


def test_a_system_declares_rest_whatever_moves_and_unrest_counts_first():
    fuse = Does(lambda world: world.report.declare_rest(world.tick >= 4))
    world = World([*physics(), fuse, Does(lambda world: world.report.declare_rest(True))])
    world.spawn(Position(0, 0), Body(), Force(RIGHT))
    assert settle(world) == (True, 5)


def straight_beams(world):
    beams = {}
    for entity, (cell, ray) in world.query(Position, Ray):
        start = cell.x + 0.5, cell.y + 0.5
        hit = world.raycast(start, ray.direction, ignore=[entity])
        unit = tuple(part / math.hypot(*ray.direction) for part in ray.direction)
        beams[entity] = Beam((start, hit.point) if hit else (start,), unit, hit)
    world.report.beams = Beams(beams)


def test_a_replaced_raycast_gives_later_systems_the_same_beams():
    world = World(physics())
    crate = world.spawn(Position(4, -2), Body(), Force(DOWN))
    lamps = world.spawn_many([(0, 0), (9, 1)], Body(), [Ray(RIGHT), Ray(LEFT)])
    twin, lit = world.fork(), []
    twin.systems.replace(Raycast, Does(straight_beams))
    twin.systems.add(Does(lambda world: lit.append(world.report.beams.lighting(crate))))
    for _ in range(4):
        assert dict(twin.step().beams) == dict(world.step().beams)
    assert lit == [[], lamps[:1], lamps[1:], []]
