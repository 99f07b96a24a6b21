"""`settle` ends only when the next tick would move nothing."""

import random

import pytest
from models.scenes import WAYS, build, crowd_plan

from jostle.components import Body, Direction, Position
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


def test_a_systems_own_push_counts_as_rest_only_once_it_has_come_again():
    once = Scene("o.", [PushFirstBody(LEFT, 1), *physics("sum")], floor=">")
    assert settle(once.world)
    once.expect(".o")
    always = Scene("o.", [PushFirstBody(LEFT, 99), *physics("sum")], floor=">")
    assert settle(always.world) == (True, 2)
    always.expect("o.")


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
