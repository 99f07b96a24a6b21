"""Asking the mover, barriers, and moves that are not steps."""

import random

import pytest
from models.pushing import Tick, reachable
from models.scenes import WAYS, build, crowd_plan, with_barriers

from jostle.components import Barrier, Body, Direction, Force, LineCollider, Position, Shape
from jostle.engine import Cause, CellTaken, InvalidValue, NotFound, System, World, spatial
from jostle.systems import ForceScheduler, MovementClaim, physics, settle
from jostle.systems.testing import Scene, assert_steps

UP, DOWN, LEFT, RIGHT = Direction


class Does(System):
    def __init__(self, update):
        self.update = update


def fenced_world(seed, keep=lambda part: True):
    rng = random.Random(seed)
    plan = with_barriers(crowd_plan(rng), rng)
    for _ in range(rng.randint(0, 3)):
        plan.append(
            ((0, 0), [LineCollider([(rng.uniform(0, 6), rng.uniform(0, 6)) for _ in "ab"])])
        )
    plan = [(cell, list(filter(keep, parts))) for cell, parts in plan]
    offset = rng.choice([(0, 0), (-2, 14), (2**30 - 8, -(2**30))])
    return rng, build(plan, "alternate", None, rng.sample(range(len(plan)), len(plan)), offset)[0]


def test_groups_units_and_steps_match_the_model():
    causes = set()

    def ask(world, rng):
        model, before = Tick(world, None), world.state_hash()
        model.moves = dict.fromkeys(world.report.claims if world.tick == 0 else ())
        for body in model.body:
            others = [entity for entity, _ in world.query() if entity != body]
            ignore, way = rng.sample(others, min(len(others), rng.choice([0, 3]))), rng.choice(WAYS)
            fixed = rng.sample(list(model.body), rng.randint(0, 1))
            found = spatial.group(world, body, way, fixed=fixed, ignore=ignore)
            assert found == model.ask(body, way, fixed, ignore)
            assert spatial.welded(world, body) == sorted(reachable([body], model.welded))
            cell = world.cells(body)[0]
            stop, bars = spatial.barred(world, cell, way, mover=body), model.bars(body, cell, way)
            assert stop in bars if bars else stop in (None, (Cause.EDGE, None))
            causes.add(found.cause)
        assert world.state_hash() == before

    for seed in range(150):
        rng, world = fenced_world(seed)
        world.systems.add(Does(lambda world, rng=rng: ask(world, rng)))
        world.step()
        ask(world, rng)  # after the tick, its claims no longer count
    assert causes == {None, Cause.WALL, Cause.LINE, Cause.EDGE, Cause.CLAIMED}


def test_group_says_what_the_mover_then_does():
    for seed in range(200):
        rng, world = fenced_world(seed, lambda part: not hasattr(part, "strength"))
        for body in world.ids(Body, Position).tolist():
            bodies, cause, by = spatial.group(world, body, way := rng.choice(WAYS))
            world.push(body, way, 99)
            report = world.step()
            expected = ([], [(body, way, cause, by)]) if cause else (bodies, [])
            assert (report.moved, report.blocked) == expected, seed


def test_only_a_body_has_a_group():
    world = World()
    marker = world.spawn(Position(0, 0))
    assert spatial.welded(world, marker) == [marker]
    with pytest.raises(NotFound, match="not a body"):
        spatial.group(world, marker, UP)


DOOR = {"@": [Body(), Force(RIGHT)], "$": Body(layer=2), "d": Barrier(mask=2)}


@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_a_crate_cannot_be_shoved_through_a_door_that_stops_crates(rule):
    scene = assert_steps(
        "@$../@...", "@$../.@..", systems=physics(rule), legend=DOOR, floor="..d/.d"
    )
    assert scene.world.report.blocked == [(1, RIGHT, Cause.WALL, scene.all("d")[0])]


def test_a_door_that_closes_on_a_wide_body_lets_it_out():
    scene = Scene(">AA..")
    scene.world.spawn(Position(2, 0), Barrier())
    scene.step()
    assert scene.step().blocked[0].cause == Cause.WALL  # the pusher would newly cover it
    scene.expect(".>AA.")


def test_a_barrier_overrides_its_lines_solid_for_as_long_as_it_is_there():
    scene = Scene(">....")
    line = scene.world.spawn(LineCollider([(1, 0), (1, 1)]), Barrier(directions=LEFT))
    assert scene.step().moved
    scene.world.add(line, LineCollider([(2, 0), (2, 1)], solid=False), Barrier())
    assert scene.step().blocked == [(1, RIGHT, Cause.LINE, line)]
    scene.world.remove(line, Barrier)
    assert scene.step().moved


def test_a_placed_barrier_moves_and_turns():
    scene = Scene(">..")
    door = scene.world.spawn(Position(5, 5), Barrier(directions=UP))
    scene.world.place([door], [(1, 0)], turns=1)
    assert not scene.step().moved


def test_placing_is_the_ticks_move():
    def swap(world):
        claims = world.report.claims
        claims.place([marker], [(5, 5)])
        claims.place([b, a, marker], [(0, 0), (1, 1), (6, 6)], turns=1)
        assert list(claims) == [a, b]

    world = World([ForceScheduler(), Does(swap), MovementClaim()])
    a, b = world.spawn_many([(0, 0), (1, 1)], Body(), Force(UP))
    marker = world.spawn(Position(4, 4))
    report = world.step()
    assert report.placed == {a: ((0, 0), (1, 1)), b: ((1, 1), (0, 0)), marker: ((4, 4), (6, 6))}
    assert (report.moves, {stop.cause for stop in report.blocked}) == ({}, {Cause.CLAIMED})
    assert world.get(a, Force) == Force(RIGHT)


def test_settle_counts_a_placement_and_a_game_may_have_its_own_placed():
    def wander(world):
        if world.tick < 3:
            world.report.claims.place([1], [(0, 0)])

    world = World([Does(wander)])
    world.spawn(Position(0, 0), Body())
    assert settle(world) == (True, 4)
    world.report.placed = "mine"
    assert world.report.placed == "mine"


@pytest.mark.parametrize(
    ("entity", "cell", "error", "message"),
    [
        (2, (7, 7), InvalidValue, r"entity 2 .*static.*\(7, 7\)"),
        (3, (7, 7), InvalidValue, r"entity 3 .*claimed.*\(7, 7\)"),
        (4, (0, 0), CellTaken, r"entity 4 .*\(1, 0\)"),
    ],
)
def test_a_refused_placement_changes_nothing(entity, cell, error, message):
    def attempt(world):
        world.report.claims.hold(3)
        before = world.state_hash()
        with pytest.raises(error, match=message):
            world.report.claims.place([1, entity], [(9, 9), cell])
        assert (world.state_hash(), list(world.report.claims)) == (before, [3])

    world = World([Does(attempt)])
    world.spawn_many([(0, 0), (1, 0), (2, 0)], [Body(), Body(static=True), Body()])
    world.spawn(Position(0, 3), Body(), Shape.rectangle(2, 1))
    assert world.step().placed == {}
