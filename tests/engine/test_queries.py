"""Queries are kept between calls, and must answer as if they were not."""

import random
import weakref
from dataclasses import dataclass

import esper
import pytest

from jostle.components import Body, Direction, Force, Position
from jostle.engine import World
from jostle.engine._world import internals_of
from jostle.systems import physics


@dataclass
class Health:
    points: int


class Asleep:
    pass


def plainly(world, *types, without=()):
    """Mutable components are compared by identity, since a stale copy would be equal."""
    everyone = [entity for entity, _ in world.query()]
    ids = [e for e in everyone if all(world.has(e, kind) for kind in types)]
    ids = [e for e in ids if not any(world.has(e, kind) for kind in without)]
    return identities([(e, tuple(world.get(e, kind) for kind in types)) for e in ids])


def identities(found):
    return [
        (e, [id(part) if type(part) is Health else part for part in parts]) for e, parts in found
    ]


def crowd(count):
    world = World(physics())
    return world, world.spawn_many([(3 * k, 0) for k in range(count)], Body(), Health(9))


@pytest.mark.parametrize("seed", range(4))
def test_large_queries_follow_any_mix_of_changes(seed):
    rng, (world, _) = random.Random(seed), crowd(200)
    snapshots, heights = [world.snapshot()], iter(range(1000, 10**9, 1000))

    def anyone():
        return rng.choice(world.query(Position, Body))[0]

    def push(share):
        for entity, _ in world.query(Body, Position):
            if rng.random() < share:
                world.push(entity, Direction.DOWN)
        world.step()

    changes = [
        lambda: world.spawn(Position(0, next(heights)), Body(), Health(1)),
        lambda: world.spawn_many([(x, next(heights)) for x in range(5)], Body(), Health(2)),
        lambda: world.despawn(anyone()),
        lambda: world.add(anyone(), Health(3)),
        lambda: world.add(anyone(), Asleep()),
        lambda: world.add(anyone(), Position(0, next(heights))),
        lambda: world.remove(anyone(), Position),
        lambda: esper.add_component(anyone(), Health(4)),
        lambda: esper.delete_entity(anyone()),
        lambda: setattr(esper.component_for_entity(anyone(), Position), "y", next(heights)),
        lambda: push(rng.choice([0.02, 0.4, 1])),
        lambda: snapshots.append(world.snapshot()),
        lambda: world.restore(rng.choice(snapshots)),
    ]
    asked = [((Position, Health), ()), ((Health,), (Asleep,)), ((Body, Health), (Position,))]
    with world:
        for change in rng.choices(changes, k=150):
            change()
            types, without = rng.choice(asked)
            found = world.query(*types, without=without)
            assert identities(found) == plainly(world, *types, without=without)
            found.clear()  # the list is the caller's


def test_a_kept_query_follows_rows_that_are_not_in_the_order_of_ids():
    world = World(physics())
    cells = [(x, y) for x in range(0, 600, 3) for y in range(200)]
    random.Random(1).shuffle(cells)
    world.spawn_many(cells, Body(), Force(Direction.RIGHT))
    rows = internals_of(world).state.store.rows
    world.query(Position)
    world.step()
    assert (places := rows.places.get_many(world.ids()).tolist()) != sorted(places)
    assert [tuple(cell) for _, (cell,) in world.query(Position)] == [(x + 1, y) for x, y in cells]


def test_a_change_makes_anew_only_the_answers_that_it_touches():
    world, ids = crowd(100)

    def renewed(change):
        before = world.query(Health), world.query(Position, Health)
        change()
        after = world.query(Health), world.query(Position, Health)
        pairs = (zip(old, new, strict=True) for old, new in zip(before, after, strict=True))
        return [[new[0] for old, new in each if old is not new] for each in pairs]

    assert renewed(lambda: world.add(ids[7], Asleep())) == [[], []]
    assert renewed(lambda: world.add(ids[7], Health(1))) == [[ids[7]], [ids[7]]]
    assert renewed(lambda: (world.push(ids[5], Direction.UP), world.step())) == [[], [ids[5]]]


def test_queries_that_are_never_asked_again_stop_costing():
    world, _ = crowd(100)
    queries = internals_of(world).state.entities.queries
    for number in range(600):
        world.query(Health, without=type(f"Tag{number}", (), {}))
    assert len(queries.kept) == len(queries.holding[Health]) == 256
    for _ in range(20):
        world.despawn(world.spawn(Health(0)))
    assert queries.holding == {}


@pytest.mark.parametrize("count", [3, 100])
def test_a_kept_query_keeps_no_component_alive(count):
    world, ids = crowd(count)
    snapshot = world.snapshot()
    for change in (lambda: world.despawn(ids[1]), lambda: world.restore(snapshot)) * 2:
        world.query(Position, Health), world.query(Health)
        world.push(ids[0], Direction.UP)
        world.step()
        health = weakref.ref(world.query(Position, Health)[1][1][1])
        change()
        assert health() is None
