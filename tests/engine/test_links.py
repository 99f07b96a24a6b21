"""A link goes when its target does."""

from dataclasses import FrozenInstanceError, field

import esper
import pytest

from jostle.components import Body, Force, Link, Position, Weld
from jostle.components import Direction as Way
from jostle.engine import InvalidType, NotFound, World


class Chasing(Link): ...


class HeldBy(Link, despawns=True): ...


class Owes(Link):
    debts: list = field(default_factory=list)


def through_esper(immediate):
    def delete(world, entity):
        with world:
            esper.delete_entity(entity, immediate)

    return delete


ROUTES = [
    World.despawn,
    lambda world, entity: world.despawn_many([entity]),
    through_esper(True),
    through_esper(False),
]


@pytest.mark.parametrize("despawn", ROUTES)
@pytest.mark.parametrize("length", [1, 3000])
def test_a_chain_or_a_cycle_goes_by_any_route_and_comes_back_by_undo(despawn, length):
    world = World()
    chain = world.spawn_many([(x, 0) for x in range(length)], Body())
    world.add_many(chain, [HeldBy(entity) for entity in chain[-1:] + chain[:-1]])
    wolves = world.spawn_many([(0, 1)] * length, Chasing(chain[-1]))
    start = world.snapshot()
    for _ in range(2):
        assert world.linked(Chasing, chain[-1]) == wolves
        despawn(world, chain[0])
        assert world.ids().tolist() == wolves and world.query(Chasing) == []
        assert world.linked(Chasing, chain[-1]) == [] and world.body_at((length - 1, 0)) is None
        world.restore(start)


def test_a_link_to_a_missing_entity_is_refused():
    world = World()
    hero, wolf = world.spawn(), world.spawn(Chasing(1))
    before = world.state_hash()
    for call in (
        lambda: world.spawn(Chasing(3)),
        lambda: world.add(wolf, Chasing(9)),
        lambda: world.spawn_many([(0, 0)], HeldBy(9)),
    ):
        with pytest.raises(NotFound, match="unknown entity"):
            call()
    with pytest.raises(NotFound, match=r"Chasing\[1\]"):
        world.add_many([hero, wolf], [Chasing(wolf), Chasing(9)])
    with world, pytest.raises(NotFound, match="unknown entity"):
        esper.add_component(wolf, Chasing(9))
        world.ids()
    assert world.state_hash() == before and world.linked(Chasing, hero) == [wolf]


def test_esper_frees_the_cells_of_those_that_go_along_and_may_hand_them_over_first():
    world = World()
    hero, heir = world.spawn(), world.spawn()
    sword, _ = world.spawn_many([(0, 0), (1, 0)], Body(), HeldBy(hero))
    with world:
        esper.delete_entity(hero)
        esper.add_component(sword, HeldBy(heir))
        rock = esper.create_entity(Position(1, 0), Body())
    assert world.ids().tolist() == [heir, sword, rock]


def test_a_link_is_frozen_and_may_have_more_fields():
    world = World()
    bank, other, hero = world.spawn(), world.spawn(), world.spawn(Owes(1, [5]))
    with pytest.raises(FrozenInstanceError):
        world.get(hero, Owes).target = 2
    start = world.snapshot()
    world.add(hero, Owes(other))
    world.restore(start)
    assert [each.linked(Owes, bank) for each in (world, world.fork())] == [[hero], [hero]]
    assert world.linked(Owes, other) == [] and world.get(hero, Owes).debts == [5]
    with pytest.raises(InvalidType, match="Link"):
        world.linked(Body, bank)


def test_welds_and_forces_stay_when_what_they_name_goes():
    world = World()
    a, b = world.spawn_many([(0, 0), (1, 0)], Body())
    both = world.spawn(Weld(a, b), Force(Way.UP, on=a))
    world.despawn(a)
    assert world.components(both) == [Force(Way.UP, on=a), Weld(a, b)]


def test_a_links_own_post_init_does_not_turn_off_the_check():
    class Careless(Link):
        def __post_init__(self):
            pass

    assert type(Careless(1.0).target) is int
    with pytest.raises(InvalidType, match="target"):
        Careless(None)


def test_adopting_follows_links_to_entities_that_await_deletion_and_keeps_espers_order():
    esper.switch_world("linked")
    try:
        hero = esper.create_entity(Body(), Position(0, 0))
        esper.create_entity(HeldBy(hero))
        wolf = esper.create_entity(Position(1, 0), Chasing(hero), Body())
        first = esper.create_entity(Body(), Position(2, 0))
        esper.delete_entity(hero)
        assert World(context="linked").ids().tolist() == [wolf, first]
        assert esper.components_for_entity(wolf) == (Position(1, 0), Body())
        assert esper.components_for_entity(first) == (Body(), Position(2, 0))
    finally:
        esper.switch_world("default")
        esper.delete_world("linked")
