"""Code that was written for plain esper does the same in a world's context."""

import random
import sys
from dataclasses import dataclass, make_dataclass

import esper
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.components import Body, Position
from jostle.engine import CellTaken, FixedStep, StateError, System, World
from jostle.engine._storage.occupancy import Occupancy


@dataclass
class Plain:
    x: int
    y: int


@dataclass
class Life:
    left: int


@pytest.fixture(autouse=True)
def tidy_contexts():
    yield
    esper.switch_world("default")
    for name in {"plain", "adopted"}.intersection(esper.list_worlds()):
        esper.delete_world(name)


def play(place, script):
    """Apply each (action, number) to the entities of an earlier query, and note what is seen."""
    seen, loop = [], []
    for action, number in script:
        entity, (position, life) = loop[number % len(loop)] if loop else (None, (None, None))
        if action == "create":
            esper.create_entity(place(number, 0), Life(number))
        elif action == "create bare":
            esper.add_component(esper.create_entity(Life(number)), place(number, 1))
        elif action == "process":
            esper.process()
            loop = []
        elif action == "query":
            loop = sorted(esper.get_components(place, Life), key=lambda found: found[0])
            seen.append([(e, at.x, at.y) for e, (at, _) in loop])
        elif action == "move" and entity:
            position.x += 1
            seen.append(position.x)
        elif action == "read" and entity:
            seen += esper.try_component(entity, Life) is life, esper.entity_exists(entity)
        elif entity and esper.try_component(entity, Life):
            seen.append(esper.component_for_entity(entity, place).x)
            if action == "delete" or esper.entity_exists(entity):  # esper cannot do both
                esper.delete_entity(entity, immediate=action == "delete now")
    return seen


ACTIONS = ["create", "create bare", "process", "query", "query", "move", "move", "read", "delete"]
ACTIONS += ["delete", "delete now"]


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 5)), min_size=20, max_size=60))
def test_positions_behave_as_any_other_component(script):
    script = [*script, ("process", 0), ("query", 0)]
    for name in ("plain", "adopted"):
        esper.switch_world(name)
        esper.clear_database()
    world = World(context="adopted")
    ours = play(Position, script)
    assert [(e, *at) for e, (at,) in world.query(Position)] == ours[-1]
    esper.switch_world("plain")
    assert ours == play(Plain, script)


def test_a_deleted_entity_can_be_read_for_the_rest_of_the_tick_but_is_gone_for_the_world():
    class Shoot(System):
        def update(self, world):
            esper.delete_entity(1)
            seen.extend([world.body_at((0, 0)), esper.component_for_entity(1, Life)])

    class Score(esper.Processor):
        def process(self):
            seen.extend([esper.component_for_entity(1, Life), esper.get_component(Life)])

    seen, world = [], World([Shoot(), Score()])
    world.spawn(Position(0, 0), Body(), Life(3))
    world.step()
    assert seen == [None, Life(3), Life(3), []]
    with world:
        assert esper.try_component(1, Life) is None


def test_a_tick_leaves_the_frames_own_deletions_to_the_next_frame():
    esper.switch_world("adopted")
    victim = esper.create_entity(Life(1))
    stepper = FixedStep(World(context="adopted"), rate=1)
    esper.add_processor(stepper)
    esper.delete_entity(victim)
    stepper.process(2)
    assert (victim in stepper.world, esper.try_component(victim, Life)) == (False, Life(1))
    esper.process(0)
    assert esper.try_component(victim, Life) is None


def test_a_restore_brings_back_an_entity_that_awaited_deletion():
    world = World()
    world.spawn(Position(0, 0), Life(1))
    before = world.snapshot()
    with world:
        esper.delete_entity(1)
        world.restore(before)
        esper.process()
        assert esper.get_components(Position, Life) == world.query(Position, Life) != []


class Listener:
    def __init__(self, heard):
        self.heard = heard

    def hear(self):
        self.heard.append(1)


@pytest.mark.parametrize("home", ["own", "adopted", "plain"])
@pytest.mark.parametrize("active", ["own", "adopted", "plain"])
def test_a_handler_may_die_whichever_context_is_active(home, active, monkeypatch):
    def within(name, call):
        esper.switch_world("default" if name == "own" else name)
        if name != "own":
            return call()
        with own:
            return call()

    complaints, heard = [], []
    monkeypatch.setattr(sys, "unraisablehook", complaints.append)
    own, listeners = World(), [Listener(heard) for _ in range(3)]
    within(home, lambda: [esper.set_handler("hit", each.hear) for each in listeners[:2]])
    World(context="adopted")
    within(home, lambda: esper.set_handler("hit", listeners[2].hear))
    within(active, lambda: listeners.__delitem__(slice(0, 3, 2)))
    within(home, lambda: esper.dispatch_event("hit"))
    assert heard == [1]
    assert complaints == []


def test_a_handler_may_despawn_another_or_be_removed():
    class Bomb:
        def go_off(self):
            for entity, _ in world.query(Bomb):
                world.despawn(entity)
            heard.append("bomb")

    def plain():
        heard.append("plain")

    heard, world = [], World()
    with world:
        for _ in range(3):
            esper.set_handler("hit", world.get(world.spawn(Bomb()), Bomb).go_off)
        esper.set_handler("hit", plain)
        esper.remove_handler("hit", plain)
        esper.dispatch_event("hit")
    assert heard == ["bomb"]


def test_deleting_an_adopted_context_retires_its_world():
    world = World(context="adopted")
    before = world.snapshot()
    esper.delete_world("adopted")
    for call in (world.step, world.query, world.spawn, lambda: world.restore(before)):
        with pytest.raises(StateError, match="'adopted' has been deleted"):
            call()
    esper.switch_world("adopted")
    entity = esper.create_entity(Position(9, 9), Body())
    assert World(context="adopted").body_at((9, 9)) == entity


def test_a_chain_of_refusals_costs_a_few_look_ups_for_each_body(monkeypatch):
    world, asked = World(), []
    ids = world.spawn_many([(x, 0) for x in range(300)], Body())
    with world:
        for x, entity in enumerate(ids[:-1]):
            esper.add_component(entity, Position(x + 1, 0))
    body_at = Occupancy.body_at
    monkeypatch.setattr(Occupancy, "body_at", lambda *args: asked.append(1) or body_at(*args))
    with pytest.raises(CellTaken, match="taken by entity 300"):
        world.query()
    assert 300 < len(asked) < 900
    assert [world.body_at((x, 0)) for x in range(300)] == ids


def test_ids_start_again_when_the_database_is_cleared_before_the_world_has_looked():
    world = World()
    with world:
        for x in range(3):
            esper.create_entity(Position(x, 0))
        esper.clear_database()
    assert world.spawn() == 1


def test_a_loop_over_all_entities_may_delete_them_and_set_positions():
    world = World()
    ids = world.spawn_many([(0, 0), (0, 1), (0, 2)], Life(1))
    with world:
        for entity in esper.get_entities():
            if entity != 2:
                esper.delete_entity(entity)
            esper.component_for_entity(2, Position).x += 1
        assert list(esper.get_entities()) == ids
        assert (world.query(Position), list(esper.get_entities())) == ([(2, ((3, 1),))], [2])


def test_a_position_that_is_removed_and_added_again_can_be_set():
    world = World()
    entity = world.spawn(Position(0, 0), Body())
    with world:
        esper.remove_component(entity, Position)
        esper.add_component(entity, Position(5, 0))
        view = esper.component_for_entity(entity, Position)
    for x in (6, 7):
        view.x += 1
        assert world.body_at((x, 0)) == entity


def types_shown(world, entity):
    with world:
        shown = esper.components_for_entity(entity)
    return [Position if isinstance(each, Position) else type(each) for each in shown]


@pytest.mark.parametrize("seed", range(20))
def test_components_come_in_the_order_in_which_they_were_added(seed):
    rng, world, kept = random.Random(seed), World(), []
    kinds = [make_dataclass(name, [], frozen=name < "C") for name in "ABCD"]
    model = {world.spawn(): [] for _ in range(4)}
    for _ in range(60):
        some, chosen = rng.sample(sorted(model), 2), rng.sample(kinds, 2)
        action = rng.choice(["spawn", "many", "add", "add_many", "remove", "keep", "restore"])
        if action == "spawn":
            model[world.spawn(*[kind() for kind in chosen])] = chosen
        elif action == "many":
            ids = world.spawn_many([(0, 0)] * 3, kinds[1](), kinds[0]())
            model |= {entity: [Position, kinds[1], kinds[0]] for entity in ids}
        elif action in ("add", "add_many"):
            some = some if action == "add_many" else some[:1]
            getattr(world, action)(some if some[1:] else some[0], *[kind() for kind in chosen])
            model |= {entity: list(dict.fromkeys(model[entity] + chosen)) for entity in some}
        elif action == "remove" and model[some[0]]:
            world.remove(some[0], model[some[0]][0])
            model[some[0]] = model[some[0]][1:]
        elif action == "keep":
            kept.append((world.snapshot(), dict(model)))
        elif kept:
            snapshot, model = rng.choice(kept)
            world.restore(snapshot)
            model = dict(model)
        assert {entity: types_shown(world, entity) for entity in model} == model


def test_mutable_types_of_one_name_are_hashed_in_the_order_of_adding():
    """The digests are those of commit e7c1071."""
    first, second = (make_dataclass("State", [name]) for name in "ab")
    hashes = []
    for parts in ([first(1), second(2)], [second(2), first(1)]):
        world = World()
        world.spawn(*parts)
        hashes.append(world.state_hash())
    assert hashes == ["baf8ac780ed98e3a4266c69c431dabca", "062bdb84beb26bc007d1537c0facb396"]
