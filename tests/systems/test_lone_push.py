"""A tick with one push is moved without the planes, and must come out the same."""

import random

import pytest
from models.pushing import Tick
from models.scenes import WAYS, build, crowd_plan, with_barriers

from jostle.components import Body, Direction, Force, ForceField, Position
from jostle.engine import Cause, Push, World
from jostle.systems import ForceScheduler, MovementClaim, physics

UP, DOWN, LEFT, RIGHT = Direction


def room(rule):
    world = World(physics(rule))
    hero = world.spawn(Position(2, 2), Body())
    world.spawn_many([(1, 2), (3, 3)], Body(resistance=1))
    walls = [(x, y) for x in range(6) for y in range(6) if x in (0, 5) or y in (0, 5)]
    world.spawn_many(walls, Body(static=True))
    return world, hero


@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_lone_pushes_match_batches_of_one_and_old_reports_stay_true(rule):
    (single, hero), (batched, _), rng = room(rule), room(rule), random.Random(0)
    kept, expected = [], []
    for _ in range(300):
        direction, strength = rng.choice(list(Direction)), rng.randint(0, 2)
        single.push(hero, direction, strength)
        batched.push_many([hero], direction, strength)
        kept.append(single.step())
        report = batched.step()
        expected.append((list(report.schedule), report.moves, report.blocked))
    assert [(list(each.schedule), each.moves, each.blocked) for each in kept] == expected
    assert sum(bool(each.blocked) for each in kept) > 30 < sum(bool(each.moved) for each in kept)


@pytest.mark.parametrize("lose", [World.despawn, lambda world, e: world.remove(e, Body)])
def test_a_push_on_what_is_no_longer_a_body_is_not_scheduled(lose):
    world, hero = room("alternate")
    world.push(hero, RIGHT)
    lose(world, hero)
    assert list(world.step().schedule) == []


def test_a_game_may_replace_the_schedules_order_with_a_list():
    world, hero = room("alternate")
    world.push(hero, RIGHT)
    world.push(hero, UP)
    ForceScheduler().update(world)
    world.report.schedule.order = [RIGHT, LEFT, DOWN, UP]
    MovementClaim().update(world)
    assert world.report.moves == {hero: RIGHT}
    assert list(world.report.schedule) == [Push(hero, UP), Push(hero, RIGHT)]


@pytest.mark.parametrize("rule", ["alternate", "sum"])
def test_a_lone_force_matches_the_model(rule):
    causes, moves = set(), 0
    for seed in range(300):
        rng = random.Random(seed)
        offset = rng.choice([(0, 0), (13, -3), (2**30 - 8, 2**30 - 8)])
        world, _ = build(with_barriers(crowd_plan(rng), rng), rule, offset=offset)
        for kind in Force, ForceField:
            world.remove_many(world.ids(kind), kind)
        for _ in range(6):
            push = rng.choice(world.ids(Body).tolist()), rng.choice(WAYS), rng.randint(1, 3)
            world.push(*push)
            model, report = Tick(world, rule, pushes=[push]), world.step()
            assert (report.moves, report.blocked) == (model.moves, model.blocked), seed
            causes |= {stop.cause for stop in report.blocked}
            moves += len(model.moves)
    assert moves > 1000 and causes >= {Cause.WALL, Cause.LINE, Cause.RESISTANCE}


@pytest.mark.parametrize("length", [1, 15, 16, 17, 40])
def test_a_lone_force_moves_a_lane_of_any_length(length):
    world = World(physics())
    lane = world.spawn_many([(x, 0) for x in range(length)], Body())
    world.push(lane[0], Direction.RIGHT)
    assert world.step().moved == lane
    assert world.body_at_many([(x, 0) for x in range(length + 1)]).tolist() == [-1, *lane]
