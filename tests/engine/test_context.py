"""Plain esper calls. Between them these hold every assumption of _entities/context.py."""

import itertools
from dataclasses import dataclass, replace

import esper
import pytest

from jostle.components import Body, Direction, Force, Position
from jostle.engine import CellTaken, InvalidValue, NotFound, StateError, World
from jostle.systems import physics
from jostle.systems.testing import Scene


@dataclass
class Name:
    text: str


@pytest.fixture
def game():
    """An esper game that knows nothing of Jostle yet."""
    esper.switch_world("game")
    yield "game"
    esper.switch_world("default")
    esper.delete_world("game")


def test_espers_context_has_the_layout_that_is_assumed(game):
    esper.switch_world("default")
    esper.switch_world(game)
    names = """_entity_count _components _entities _dead_entities _get_component_cache
        _get_components_cache _processors _processors_dict _cache_dirty process_times
        event_registry"""
    for name, part in zip(names.split(), esper._context_map[game], strict=True):
        assert getattr(esper, name) is part
    assert isinstance(esper._entity_count, itertools.count)


def test_each_kind_of_plain_change_reaches_the_world():
    world = World(physics())
    with world:
        a, b = esper.create_entity(Position(0, 0), Body()), esper.create_entity()
        assert world.body_at((0, 0)) == a
        esper.add_component(a, Force(Direction.RIGHT))
        assert world.step().moved == [a]
        esper.add_component(a, Position(5, 5))
        assert (world.body_at((1, 0)), world.body_at((5, 5))) == (None, a)
        esper.remove_component(a, Force)
        assert world.step().moved == []
        esper.try_remove_component(a, Body)
        assert world.body_at((5, 5)) is None
        snapshot = world.snapshot()
        esper.delete_entity(a, immediate=True)
        esper.delete_entity(b, immediate=True)
        assert (world.query(), world.at((5, 5)), world.fork().query()) == ([], [], [])
        world.restore(snapshot)
        assert sorted(esper.get_entities()) == [a, b]
        assert esper.create_entity() == 3


def test_espers_queries_see_the_worlds_own_calls():
    world = World()
    with world:
        assert esper.get_component(Name) == esper.get_components(Name, Body) == []
    entity = world.spawn(Name("a"), Body())
    with world:
        assert esper.get_component(Name) == [(entity, Name("a"))]
        assert esper.get_components(Name, Body) == [(entity, (Name("a"), Body()))]
    assert esper.get_component(Name) == []


@pytest.mark.parametrize("processed", [False, True])
def test_a_deferred_deletion_is_picked_up(processed):
    world = Scene(">o").world
    with world:
        esper.delete_entity(2)
        if processed:
            esper.process()
    assert ([entity for entity, _ in world.query(Body)], world.step().moved) == ([1], [1])


def test_unknown_ids_break_nothing():
    world = Scene("oo").world
    with world:
        esper.delete_entity(3)
        esper.delete_entity(2)
        esper.delete_entity(2, immediate=True)
        with pytest.raises(KeyError):
            esper.add_component(77, Body())
        third = esper.create_entity(Body())
        esper.process()
        assert sorted(entity for entity, _ in esper.get_component(Body)) == [1, third]


def test_clearing_the_database_empties_the_world():
    world = Scene("oo").world
    with world:
        esper.clear_database()
        assert esper.create_entity(Position(1, 0), Body()) == 1
    assert (world.body_at((0, 0)), world.body_at((1, 0)), world.spawn()) == (None, 1, 2)


def test_a_position_in_esper_is_a_live_view():
    world = Scene(">..#").world
    with world:
        position = esper.component_for_entity(1, Position)
    world.step()
    assert position == Position(1, 0) == position
    position.x += 1
    assert world.body_at((2, 0)) == 1
    with pytest.raises(CellTaken):
        position.x += 1
    with pytest.raises(InvalidValue, match=r"0\.5"):
        position.y = 0.5
    marker = world.spawn(position)
    with world:
        twin = esper.create_entity(position)
    world.despawn(1)
    assert tuple(position) == (2, 0)
    assert world.at((2, 0)) == [marker, twin]
    with pytest.raises(NotFound):
        position.x = 9


def test_bodies_may_trade_cells_between_two_world_calls():
    scene = Scene("AB")
    with scene.world:
        esper.add_component(1, Position(1, 0))
        esper.add_component(2, Position(0, 0))
    scene.expect("BA")
    assert scene.world.body_at((0, 0)) == 2


def test_a_bad_plain_change_is_undone_once_and_the_rest_are_kept():
    scene = Scene("AB#C.")
    with scene.world:
        esper.add_component(1, Position(1, 0))  # free only if B gets away, which it does not
        esper.add_component(2, Position(2, 0))
        esper.add_component(4, Position(4, 0))
        late = esper.create_entity(Position(4, 0), Body(), Name("kept"))
    with pytest.raises(CellTaken, match=r"\(2, 0\) is taken by entity 3"):
        scene.step()
    scene.expect("AB#.C")
    assert scene.world.components(late) == [Name("kept")]
    assert [scene.world.body_at((x, 0)) for x in range(5)] == [1, 2, 3, None, 4]


def test_worlds_nest():
    outer, inner = World(), World()
    with outer:
        with inner, inner:
            esper.create_entity(Name("inner"))
        esper.create_entity(Name("outer"))
    assert [w.get(1, Name).text for w in (outer, inner)] == ["outer", "inner"]


def test_adopting_keeps_entities_processors_and_handlers(game):
    class Frame(esper.Processor):
        def process(self):
            esper.dispatch_event("frame")

    def on_frame():
        frames.append(world.tick)

    frames = []
    esper.add_processor(Frame())
    esper.set_handler("frame", on_frame)
    walker = esper.create_entity(Position(0, 0), Body(), Force(Direction.RIGHT))
    esper.delete_entity(esper.create_entity(Position(1, 0), Body(static=True)))
    world = World(physics(), context=game)
    world.step()
    esper.process()
    assert (esper.component_for_entity(walker, Position).x, frames) == (1, [1])
    assert esper.create_entity(Position(7, 7), Body()) == world.body_at((7, 7)) == 3


def test_the_default_context_can_be_adopted_in_a_fresh_process(run_python):
    code = """
import esper
from jostle.components import *
from jostle.engine import World
esper.create_entity(Position(1, 2), Body())
world = World(context="default")
esper.create_entity(Position(3, 4), Body())
print(world.body_at((1, 2)), world.body_at((3, 4)), esper.list_worlds())
"""
    assert run_python(code) == "1 2 ['default']\n"


def test_a_context_that_cannot_be_adopted_is_left_as_it_was(game):
    for _ in range(2):
        esper.create_entity(Position(0, 0), Body())
    with pytest.raises(CellTaken):
        World(context=game)
    assert [type(position) for _, position in esper.get_component(Position)] == [Position] * 2
    assert esper.create_entity() == 3


def test_adopting_again_retires_the_earlier_world(game):
    first = World(context=game)
    first.spawn(Position(1, 1), Body())
    second = World(context=game)
    assert (second.body_at((1, 1)), second.spawn()) == (1, 2)
    with pytest.raises(StateError, match="newer world"):
        first.spawn()


def test_a_body_that_stays_put_wins_a_clash():
    scene = Scene("AB")
    with scene.world:
        esper.add_component(1, replace(esper.component_for_entity(1, Position), x=1))
        esper.add_component(2, Body(resistance=5))
    with pytest.raises(CellTaken, match="taken by entity 2"):
        scene.step()
    assert scene.world.get(2, Body).resistance == 5
