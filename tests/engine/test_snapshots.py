import multiprocessing
import pickle
import random
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pytest

from jostle.components import Body, Direction, Force, Position
from jostle.engine import History, InvalidType, StateError, System, World, shared, skipped
from jostle.systems import physics
from jostle.systems.testing import Scene

RIGHT = Direction.RIGHT


@dataclass
class Bag:
    items: list = field(default_factory=list)


@dataclass(frozen=True)
class Door:
    opens: object


@shared
class Atlas:
    def __init__(self):
        self.lock = threading.Lock()


@skipped
class Sound(Atlas):
    pass


def test_restore_keeps_ids_and_brings_back_everything():
    world = Scene(">o.#").world
    door = world.spawn(Door(opens=3), Bag(["key"]))
    world.resources["dice"] = random.Random(1)
    world.push(2, Direction.UP)
    snapshot, before = world.snapshot(), world.state_hash()
    for _ in range(2):
        roll = world.resources["dice"].random()
        world.get(door, Bag).items.clear()
        assert world.step().moved == [1, 2]
        world.despawn(3)
        assert world.spawn() == 5
        world.restore(snapshot)
        assert (world.state_hash(), world.tick, roll) == (before, 0, random.Random(1).random())
        assert world.get(door, Bag) == Bag(["key"])
        assert world.cells(world.get(door, Door).opens) == [(3, 0)]


def test_shared_references_cycles_and_mutable_insides_of_frozen_types_survive():
    world, bag = World(), Bag()
    bag.items += [bag, np.zeros(2), lambda: 7]
    first, second = world.spawn(bag), world.spawn_many([(0, 0)] * 300, Door(1))[-1]
    world.add(second, Door(bag))
    world.resources["bag"] = bag
    fork = world.fork()
    twin = fork.get(first, Bag)
    assert twin is fork.get(second, Door).opens is fork.resources["bag"] is twin.items[0] is not bag
    twin.items[1][0] = 1
    assert (bag.items[1][0], twin.items[2]()) == (0, 7)
    assert fork.state_hash() != world.state_hash()


def test_a_types_own_deepcopy_is_used():
    class Guarded:
        def __init__(self, count):
            self.count, self.lock = count, threading.Lock()

        def __deepcopy__(self, memo):
            return Guarded(self.count)

    world = World()
    world.spawn(Guarded(1))
    snapshot = world.snapshot()
    for _ in range(2):
        world.get(1, Guarded).count += 1
        world.restore(snapshot)
        assert world.get(1, Guarded).count == 1


def test_shared_and_skipped_types_are_not_copied():
    world, atlas, sound = World(), Atlas(), Sound()
    entity = world.spawn(atlas, Bag([atlas, sound]))
    snapshot, before = world.snapshot(), world.state_hash()
    world.add(entity, sound)
    world.resources["music"] = sound
    assert world.state_hash() == before
    assert not world.fork().has(entity, Sound)
    world.restore(snapshot)
    assert world.components(entity) == [atlas, Bag([atlas, None]), sound]
    assert world.resources == {"music": sound}


def test_what_cannot_be_copied_or_hashed_is_named():
    world = World()
    world.spawn(Bag([threading.Lock()]))
    for call in (world.snapshot, world.state_hash):
        with pytest.raises(StateError, match=r"Bag of entity 1 .*lock.*shared"):
            call()


class Brittle:
    def __init__(self):
        self.state = 1

    def __setstate__(self, state):
        raise RuntimeError("no")


def test_a_failed_restore_leaves_the_world_as_it_was():
    scene = Scene(">.")
    scene.world.spawn(Brittle())
    snapshot = scene.world.snapshot()
    scene.step()
    before = scene.world.state_hash()
    with pytest.raises(StateError, match="rebuilt"):
        scene.world.restore(snapshot)
    with pytest.raises(InvalidType):
        scene.world.restore(None)
    assert scene.world.state_hash() == before


def test_a_restore_in_mid_tick_is_refused():
    class Rewind(System):
        def update(self, world):
            world.restore(world.snapshot())

    with pytest.raises(StateError, match="mid-tick"):
        World([Rewind()]).step()


@pytest.mark.parametrize(
    "change",
    [
        lambda w: w.step(),
        lambda w: w.push(1, RIGHT),
        lambda w: w.despawn(w.spawn()),
        lambda w: w.add(1, Position(5, 0)),
        lambda w: w.add(1, Body(weight=2)),
        lambda w: w.add(1, Door(1.0)),
        lambda w: w.get(1, Bag).items.append({1}),
        lambda w: w.resources["dice"].random(),
        lambda w: w.resources["numpy"].random(),
    ],
)
def test_every_part_of_the_state_is_in_the_hash(change):
    world = World()
    world.spawn(Position(0, 0), Body(), Bag(), Door(1))
    world.resources |= {"dice": random.Random(1), "numpy": np.random.default_rng(1)}
    before = world.state_hash()
    assert world.fork().state_hash() == before
    change(world)
    assert world.state_hash() != before


def test_a_solver_can_leave_the_tick_out_of_the_hash():
    world = Scene("o").world
    before = world.state_hash(tick=False)
    world.step()
    assert world.state_hash(tick=False) == before


GAME = """
import hashlib, random, numpy as np
from models.scenes import Clutter, build, crowd_plan
from jostle.components import *
from jostle.engine import sight, spatial
seen = []
for seed in range(30):
    world, _ = build(crowd_plan(random.Random(seed)), ["alternate", "sum", "flow"][seed % 3],
                     [None, Direction.DOWN][seed % 2], offset=(2**30 - 30, 30 - 2**30))
    world.resources["words"] = {"a", "b", "c"}, {word: 1 for word in {"d", "e", "f"}}
    seen += [(world.step().blocked, world.state_hash()) for _ in range(3)]
for rule in ("alternate", "sum", "flow"):
    rng = random.Random(1)
    world, _ = build([], rule)
    cells = {(rng.randint(-20, 20), rng.randint(-20, 20)) for _ in range(600)}
    world.spawn_many(sorted(cells), Body(), [Force(rng.choice(list(Direction))) for _ in cells])
    seen += [(world.step().blocked, world.state_hash()) for _ in range(2)]
for lattice in (False, True):
    scene = Clutter(random.Random(1), lattice)
    for entity, _ in scene.world.query():
        scene.world.add(entity, Reflector(), Ray(scene.direction(), bounces=5))
    seen += [scene.world.step().beams, spatial.crossings(scene.world)]
    seen.append(sight.visibility(scene.world, (0.3, 7.1), 9).tolist())
rays = np.random.default_rng(1).uniform(-5, 5, (2, 8200, 2))
seen.append(scene.world.raycast_many(*rays, threads=THREADS).distance.tolist())
print(hashlib.sha256(repr(seen).encode()).hexdigest())
"""


def test_a_game_is_the_same_in_any_process_with_any_hash_seed_and_threads_and_uncompiled(
    run_python,
):
    compiled = run_python(GAME.replace("THREADS", "2"), PYTHONHASHSEED="1")
    plain = run_python(GAME.replace("THREADS", "1"), PYTHONHASHSEED="2", NUMBA_DISABLE_JIT="1")
    assert compiled == plain != ""


def test_a_world_can_be_handed_to_another_process():
    world = Scene(">o..", physics("flow"), floor="..v").world
    world.add(2, SimpleNamespace(coins=[1]))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        returned, report = pool.submit(World.fork, world), pool.submit(World.step, world)
    assert report.result().moves == returned.result().step().moves == world.step().moves != {}
    assert returned.result().state_hash() == world.state_hash()
    assert pickle.loads(pickle.dumps(world.snapshot())).tick == 1


def test_undo_after_idle_ticks_returns_to_just_before_the_move():
    scene = Scene("A../o......", floor=".../>>>>>>>")
    history = History(scene.world)
    scene.step()
    history.checkpoint()
    scene.world.push(scene["A"], RIGHT)
    for _ in range(4):
        scene.step()
    assert history.undo()
    scene.expect("A../.o.....")
    assert not history.undo()
    assert history.redo()
    scene.expect(".A./.....o.")
    assert not history.redo()


def test_undo_after_a_restart_on_a_running_belt_returns_to_just_before_it():
    scene = Scene("o.....", floor=">>>>>>")
    history = History(scene.world)
    for _ in range(3):
        scene.step()
    before = scene.world.state_hash()
    history.restart()
    scene.expect("o")
    scene.step()
    history.undo()
    assert scene.world.state_hash() == before


def test_a_new_move_forgets_what_could_be_redone():
    history = History(World())
    history.checkpoint()
    history.undo()
    history.checkpoint()
    assert (history.undos, history.redos) == (1, 0)


def big_quiet_level():
    world = World(physics())
    world.spawn_many([(x, y) for x in range(200) for y in range(100)], Body())
    world.spawn_many([(x, 0) for x in range(500)], Bag(["coin"]))
    return world, world.spawn(Position(0, -1), Body(), Force(RIGHT))


def test_snapshots_share_what_has_not_changed():
    world, walker = big_quiet_level()
    world.step()
    history = History(world)
    tracemalloc.start()
    for _ in range(100):
        world.step()
        history.checkpoint()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < 100 * 10_000
    assert used < 1.5 * history.nbytes
    while history.undo():
        pass
    assert world.cells(walker) == [(2, -1)]


def test_a_history_keeps_within_its_bound_by_forgetting_the_oldest():
    world = Scene(">").world
    history = History(world, max_bytes=20_000)
    for _ in range(500):
        history.checkpoint()
        world.step()
        assert history.nbytes <= 20_000
    kept = history.undos
    while history.undo():
        pass
    assert 5 < kept < 100
    assert world.tick == 500 - kept
    history.restart()
    assert world.tick == 0


def test_state_that_holds_its_world_is_refused():
    world = World()
    world.resources["history"] = History(world)
    for call in (world.snapshot, world.state_hash):
        with pytest.raises(StateError, match="holds a World"):
            call()


class Room:
    def __init__(self, cell):
        self.cell, self.exits = cell, set()


def test_a_web_of_objects_is_hashed_once_each_whatever_their_addresses():
    world = World()
    rooms = world.resources["rooms"] = {(x, y): Room((x, y)) for x in range(7) for y in range(7)}
    for cell, room in rooms.items():
        room.exits = {rooms[cell + way] for way in Direction if cell + way in rooms}
    before = world.state_hash()
    assert world.fork().state_hash() == before
    rooms[3, 3].exits.remove(rooms[3, 4])
    assert world.state_hash() != before


def test_frozen_objects_keep_their_identity_and_their_hidden_attributes():
    @dataclass(frozen=True, eq=False)
    class Kind:
        pass

    @dataclass(frozen=True)
    class Chest:
        def __post_init__(self):
            object.__setattr__(self, "items", [])

    world, kind = World(), Kind()
    world.spawn(Door(kind), Chest())
    world.resources["stock"] = {kind: 3}
    snapshot = world.snapshot()
    world.get(1, Chest).items.append("coin")
    world.restore(snapshot)
    assert (world.resources["stock"][world.get(1, Door).opens], world.get(1, Chest).items) == (
        3,
        [],
    )


def test_a_marker_is_spelt_just_as_the_general_code_spells_it():
    from jostle.engine._state.spelling import Speller

    class Marker: ...

    class Derived(Marker, Exception): ...

    first, filled = Marker(), Marker()
    filled.other = first
    values = [Marker(), first, filled, first, Derived(), object(), Marker()]
    quick, general = Speller(False), Speller(True)
    assert [quick.describe(x, "") for x in values] == [general.describe(x, "") for x in values]
