"""Small things that the manual promises, and that a game may lean on."""

import copy
import functools
import inspect
import os
import pickle
import threading
import tracemalloc
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.components import Body, Direction, Force, LineCollider, Position, Sensor, Shape
from jostle.engine import Cause, History, InvalidValue, StateError, System, World, geometry
from jostle.engine._kernels.tiles import unchain_runs
from jostle.engine._world import internals_of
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


def test_what_a_call_returns_is_the_callers():
    scene = Scene(">.>#", floor="._")
    world, report = scene.world, scene.step()
    meetings = geometry.intersect_segments_many([(0, 0)], [(2, 2)], [(0, 2)], [(2, 0)])
    reads = [
        *(
            lambda name=name: getattr(report, name)
            for name in ("moved", "moves", "passes", "blocked", "entered")
        ),
        lambda: report.passes[0].moves,
        lambda: world.query(Body),
        lambda: world.components(1),
        lambda: world.cells(1),
        lambda: world.systems.names,
    ]
    for read in reads:
        before = copy.copy(read())
        read().clear()
        assert read() == before and before
    meetings.t[:] = meetings.u[:] = meetings.point[:] = 0
    assert (meetings[0].t, meetings[0].u, meetings[0].point) == (0.5, 0.5, (1, 1))
    World().step().moved.append(1)
    assert World().step().moved == []


def test_a_system_can_be_generic_and_take_class_arguments():
    class Tagged:
        def __init_subclass__(cls, tag=None, **options):
            super().__init_subclass__(**options)
            cls.tag = tag

    class Count(System, Tagged, Generic[TypeVar("T")], tag="mine"):
        def update(self, world):
            world.resources["n"] = self.tag

    world = World([Count[int]()])
    world.step()
    assert (world.resources, world.systems.names) == ({"n": "mine"}, ["Count"])


class Level(World):
    def __init__(self, title):
        super().__init__(physics())
        self.title, self.log, self._state = title, [], "menu"
        self.player = self.spawn(Position(0, 0), Body())


@pytest.mark.parametrize(
    "copied", [Level.fork, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))]
)
def test_a_copy_of_a_subclass_of_world_is_of_that_class(copied):
    level = Level("one")
    other = copied(level)
    other.log.append("moved")
    assert (type(other), other.title, other._state, level.log) == (Level, "one", "menu", [])
    assert other.state_hash() == level.state_hash()


def test_a_forks_attributes_lead_to_the_fork_or_are_shared():
    level = Level("one")
    level.history, level.lock, level.mover = (
        History(level),
        threading.Lock(),
        level.systems["MovementClaim"],
    )
    level.history.checkpoint()
    level.despawn(level.player)
    fork = level.fork()
    assert fork.history.undo() and (fork.player in fork, level.player in level) == (True, False)
    assert fork.lock is level.lock and fork.mover is level.mover


def test_a_forks_attribute_that_is_part_of_the_state_stays_so():
    level = Level("one")
    level.score = level.resources["score"] = [0]
    level.bag = level.get(level.spawn(CopiesItself([])), CopiesItself)
    level.assets = {"lock": threading.Lock(), "heard": []}
    fork = level.fork()
    assert fork.score is fork.resources["score"] and fork.bag is fork.get(2, CopiesItself)
    assert fork.assets == level.assets and fork.assets["heard"] is not level.assets["heard"]


def test_what_cannot_be_pickled_does_not_keep_a_world_from_it():
    class Local(Level):
        pass

    world = Local("one")
    world.on_win, world.lock, world.history = lambda: None, threading.Lock(), History(world)
    other = pickle.loads(pickle.dumps(world))
    assert (type(other), other.title, hasattr(other, "lock")) == (Level, "one", False)
    assert copy.deepcopy(world).lock is world.lock


CELLS = st.tuples(st.integers(-EDGE, EDGE), st.integers(-EDGE, EDGE))


@given(CELLS, CELLS)
def test_a_position_indexes_and_subtracts_as_a_pair(a, b):
    here, there = Position(*a), Position(*b)
    assert (here[0], here[-1], here[:], len(here), np.array([here]).tolist()) == (*a, a, 2, [[*a]])
    offset = here - there
    assert offset == a - there == (a[0] - b[0], a[1] - b[1])
    assert (there + offset, offset + there, here - offset) == (here, here, there)
    assert type(here - offset) is Position


@given(st.permutations(range(12)))
def test_things_that_share_a_cell_can_leave_it_in_any_order(order):
    world = World()
    ids = [world.spawn(Position(0, 0), Sensor()) for _ in order]
    left = set(ids)
    for place in order:
        world.add(ids[place], Position(1, 0)) if place % 2 else world.despawn(ids[place])
        left.remove(ids[place])
        assert world.at((0, 0)) == sorted(left)
    assert world.at((1, 0)) == ids[1::2]


def test_leaving_a_crowded_cell_does_not_walk_past_the_others():
    class Counting:
        reads = 0

        def __getitem__(self, index):
            Counting.reads += 1
            return tiles.tiles.view(np.recarray)[index]

    world = World()
    world.spawn_many([(0, 0)] * 200, Sensor())
    tiles = internals_of(world).state.store.ground.everything.tiles
    inspect.unwrap(unchain_runs)(tiles._replace(tiles=Counting()), np.array([1], np.uint32))
    assert (world.at((0, 0)), 0 < Counting.reads < 10) == (list(range(2, 201)), True)


@dataclass(frozen=True)
class Fog:
    seen: object

    @functools.cached_property
    def mask(self):
        return np.full(12_500, self.seen)

    def with_cache(self):
        return self if len(self.mask) else None


class CopiesItself:
    def __init__(self, data):
        self.data = data

    def __deepcopy__(self, memo):
        return CopiesItself(self.data[:].copy())


HEAVY = {
    "bytes": lambda n: Fog(os.urandom(100_000)),
    "text": lambda n: Fog(frozenset({(n, "x" * 100_000 + str(n))})),
    "numbers": lambda n: Fog(tuple(range(n + 1000, n + 3500))),
    "shape": lambda n: Shape((x, n + 300) for x in range(300, 1100)),
    "line": lambda n: LineCollider((x, n) for x in range(800)),
    "array": lambda n: Fog(np.full(12_500, n)),
    "cached": lambda n: Fog(n).with_cache(),
    "own copy": lambda n: CopiesItself(np.full(12_500, n)),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_a_history_holds_about_its_bound_whatever_the_state_is_made_of(kind):
    world = World()
    entity = world.spawn()
    history = History(world, max_bytes=1_000_000)
    tracemalloc.start()
    try:
        for n in range(40):
            history.checkpoint()
            world.add(entity, HEAVY[kind](n))
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert history.nbytes <= 1_000_000
    assert 500_000 < held < 1_700_000


def test_a_history_counts_once_what_states_share_and_not_at_all_what_the_start_has():
    world, first, second = World(), os.urandom(500_000), os.urandom(500_000)
    entity = world.spawn(Fog(first))
    history = History(world, max_bytes=700_000)
    for n in range(30):
        world.add(entity, Fog((first, second, n)))
        history.checkpoint()
    assert (history.undos, 500_000 < history.nbytes < 600_000) == (30, True)
    while history.undo():
        pass
    world.add(entity, Fog(None))
    history.checkpoint()
    assert history.nbytes < 5000
