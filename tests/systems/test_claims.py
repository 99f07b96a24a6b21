"""What a tick schedules and claims, and what may be called between ticks."""

import pytest

from jostle.components import Body, Direction, Force, LineCollider, Position, Shape
from jostle.engine import Cause, InvalidValue, StateError, System, World
from jostle.systems import ForceScheduler, MovementClaim, Raycast, physics, update_sensors
from jostle.systems.testing import Scene

RIGHT, EDGE = Direction.RIGHT, 2**30


class Do(System):
    def __init__(self, action):
        self.update = action


@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_a_position_stops_at_the_edge_though_its_cells_could_go_on(rule):
    world = World(physics(rule))
    body = world.spawn(Position(EDGE, 0), Shape([(-1, 0)]), Body(), Force(RIGHT))
    assert world.step().blocked == [(body, RIGHT, Cause.EDGE, None)]
    world.systems.add(Do(lambda world: world.report.claims.move([body], RIGHT)))
    with pytest.raises(InvalidValue, match="out of range"):
        world.step()
    assert world.fork().get(body, Position) == (EDGE, 0)


def respawn_position(world, entity):
    """The row that the entity had goes to another meanwhile."""
    position = world.remove(entity, Position)
    world.spawn(Position(50, len(world.query())), Body())
    world.add(entity, position)


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("before", ["ForceScheduler", "MovementClaim"])
def test_a_body_keeps_its_claim_and_its_forces_when_its_position_comes_back(held, before):
    def meddle(world):
        if held and not world.tick:
            world.report.claims.hold(1)
        respawn_position(world, 1)

    world = Scene(">").world
    world.systems.add(Do(meddle), before=before)
    assert [world.step().moved for _ in range(2)] == [[] if held else [1], [1]]


def test_a_body_that_has_moved_cannot_move_again_by_getting_a_new_position():
    world = Scene(">").world
    world.systems.add(Do(lambda world: respawn_position(world, 1)))
    world.systems.add(MovementClaim())
    assert (len(world.step().passes), world.get(1, Position)) == (1, (1, 0))


def test_the_schedule_lists_only_forces_on_bodies():
    world = World(physics())
    ghost = world.spawn(Position(0, 0), Force(RIGHT))
    fence = world.spawn(LineCollider([(9, 9), (9, 8)]), Body(), Force(RIGHT))
    world.spawn(Force(RIGHT, on=ghost))
    assert list(world.step().schedule) == []
    world.add(ghost, Body())
    world.add(fence, Position(0, 5))
    assert [push.entity for push in world.step().schedule] == [ghost, ghost, fence]
    world.push(ghost, RIGHT)
    world.remove(ghost, Body)
    world.remove(fence, Position)
    assert len(world.step().schedule) == 0


@pytest.mark.parametrize("call", [update_sensors, Raycast().update])
def test_a_system_that_is_called_between_ticks_lets_nothing_be_claimed(call):
    scene = Scene("o", floor="_")
    call(scene.world)
    with pytest.raises(StateError, match="tick is over"):
        scene.world.report.claims.move([scene["o"]], RIGHT)
    update_sensors(scene.world)
    assert scene.world.report.entered == [(scene["_"], scene["o"])]


def test_a_test_can_still_run_a_tick_one_system_at_a_time():
    world = Scene("o>").world
    ForceScheduler().update(world)
    world.report.claims.move([1], Direction.UP)
    MovementClaim().update(world)
    assert world.report.moves == {1: Direction.UP, 2: RIGHT}
