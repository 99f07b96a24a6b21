"""`settle` ends only when the next tick would move nothing."""

import random

import pytest
from models.scenes import WAYS, build, crowd_plan

from jostle.components import Body, Direction, Force, Position
from jostle.engine import System
from jostle.systems import physics, settle
from jostle.systems.testing import Scene
from jostle.systems.view import Game

UP, DOWN, LEFT, RIGHT = Direction
RULES = ["alternate", "sum", "flow"]


class PushFirstBody(System):
    def __init__(self, direction, ticks):
        self.direction, self.ticks = direction, ticks

    def update(self, world):
        if world.tick < self.ticks:
            world.push(1, self.direction)


def test_a_push_against_a_belt_is_not_rest():
    for push in (lambda w: w.push(1, LEFT), lambda w: w.push_many([1], LEFT)):
        scene = Scene("o.", physics("sum"), floor=">")
        push(scene.world)
        assert settle(scene.world) == (True, 3)
        scene.expect(".o")


@pytest.mark.parametrize("rule", RULES)
def test_a_turn_does_not_end_with_the_player_under_the_ceiling(rule):
    scene = Scene("#/o/./#", physics(rule, gravity=DOWN))

    class Jump(Game):
        settles = True

        def player(self, world):
            return scene["o"]

    Jump().turn(scene.world, UP)
    scene.expect("#/./o/#")


def with_pusher(pusher, systems, is_late):
    return [*systems, pusher] if is_late else [pusher, *systems]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("ticks", [1, 2, 3, 14])
def test_a_jet_that_runs_out_lets_its_body_fall(rule, is_late, ticks):
    jet = PushFirstBody(UP, ticks)
    scene = Scene("./o/./#", with_pusher(jet, physics(rule, gravity=DOWN), is_late))
    scene.world.spawn(Position(0, 0), Body(static=True))
    if is_late:
        scene.world.push(1, UP)
    assert settle(scene.world)
    scene.expect("#/./o/#")


def test_a_systems_push_that_holds_a_body_for_ever_is_rest_in_the_end():
    for ticks, result, drawing in [(15, (True, 17), ".o"), (99, (True, 16), "o.")]:
        scene = Scene("o.", [PushFirstBody(LEFT, ticks), *physics("sum")], floor=">")
        assert settle(scene.world) == result
        scene.expect(drawing)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_system_that_pushes_against_a_wall_for_ever_costs_no_wait(is_late):
    systems = with_pusher(PushFirstBody(RIGHT, 99), physics(gravity=DOWN), is_late)
    assert settle(Scene("o#>#/####", systems).world) == (True, 1 + is_late)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_push_against_a_systems_push_is_not_rest(is_late):
    pusher = PushFirstBody(RIGHT, 99)
    scene = Scene("o.#", [*physics("sum"), pusher] if is_late else [pusher, *physics("sum")])
    if is_late:
        scene.step()
    scene.world.push(1, LEFT)
    assert settle(scene.world)
    scene.expect(".o#")


@pytest.mark.parametrize("gravity", [None, DOWN])
def test_a_mere_bump_takes_one_tick(gravity):
    scene = Scene("o#/##", physics(gravity=gravity))
    scene.world.push(1, RIGHT)
    assert settle(scene.world) == (True, 1)


@pytest.mark.parametrize(
    ("drawing", "floor", "gravity", "way"),
    [
        ("o#.o#", "...>", None, RIGHT),
        ("o#.>#", "", None, RIGHT),
        (">#", "", None, RIGHT),
        ("#o#", "", LEFT, RIGHT),
    ],
)
def test_a_bump_takes_one_tick_beside_forces_that_are_stuck(drawing, floor, gravity, way):
    scene = Scene(drawing, physics(gravity=gravity), floor=floor)
    scene.world.push(2 if gravity else 1, way)
    assert settle(scene.world, max_ticks=1) == (True, 1)


def test_a_push_is_told_from_an_equal_force():
    scene = Scene("<.", physics("sum"))
    scene.world.spawn(Position(-1, 0), Body(), Force(RIGHT, 2))
    scene.world.spawn(Position(2, 0), Body(static=True))
    scene.world.push(1, LEFT)
    assert settle(scene.world) == (True, 3)
    assert scene.world.get(1, Position) == (1, 0)


def test_a_body_that_a_system_claims_does_not_make_a_bump_longer():
    class Freeze(System):
        def update(self, world):
            world.report.claims.hold(3)

    scene = Scene("o#>.", [Freeze(), *physics()])
    scene.world.push(1, RIGHT)
    assert settle(scene.world) == (True, 1)


def pushed_crowd(seed, rule):
    rng = random.Random(seed)
    world, _ = build(crowd_plan(rng), rule, rng.choice([None, DOWN]))
    bodies = world.ids(Body, Position).tolist()
    ring = [(x, y) for x in range(-4, 11) for y in range(-4, 11) if {x, y} & {-4, 10}]
    world.spawn_many(ring, Body(static=True))
    settle(world, max_ticks=rng.choice([0, 20]))
    for body in rng.sample(bodies, min(len(bodies), 3)):
        world.push(body, rng.choice(WAYS), rng.randint(1, 3))
    return world


@pytest.mark.parametrize("rule", RULES)
def test_settling_is_plain_stepping_and_no_more_than_is_needed(rule):
    for seed in range(80):
        world = pushed_crowd(seed, rule)
        plain = world.fork()
        result = settle(world, max_ticks=30)
        reports = [plain.step() for _ in range(result.ticks)]
        assert world.report.blocked == reports[-1].blocked, seed
        if rule != "flow" and not any(report.moved for report in reports):
            assert result == (True, 1), seed
        for _ in range(3):
            assert world.state_hash() == plain.state_hash(), seed
            world.step(), plain.step()


@pytest.mark.parametrize("rule", RULES)
def test_nothing_moves_after_any_pushes_have_settled(rule):
    rested = 0
    for seed in range(150):
        rng = random.Random(seed)
        world, _ = build(crowd_plan(rng), rule, rng.choice([None, DOWN]))
        ring = [(x, y) for x in range(-4, 11) for y in range(-4, 11) if {x, y} & {-4, 10}]
        world.spawn_many(ring, Body(static=True))
        for body in world.ids(Body, Position)[: -len(ring)].tolist():
            for _ in range(rng.randint(0, 2)):
                world.push(body, rng.choice(WAYS), rng.randint(1, 3))
        if settle(world, max_ticks=30):
            rested += 1
            assert [world.step().moved for _ in range(4)] == [[]] * 4, seed
    assert rested > 30
