"""What can be saved loads, equal and with the same hash. What cannot is refused, by name."""

import collections
import functools
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import esper
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from jostle.components import Body, Direction, Force, Position
from jostle.engine import FileError, System, World, replays, saves
from jostle.systems import physics

STORED = Path(__file__).parent / "stored"
T = TypeVar("T")


@dataclass
class Box(Generic[T]):
    item: T


@dataclass(frozen=True)
class Sealed(Generic[T]):
    item: T

    @functools.cached_property
    def twice(self):
        return [self.item, self.item]


class Crate(Generic[T]):
    def __init__(self, *items):
        if items:
            self.items = items

    def __eq__(self, other):
        return getattr(self, "items", None) == getattr(other, "items", None)

    @functools.cached_property
    def lock(self):
        return threading.Lock()

    @functools.cached_property
    def boxed(self):
        return Box(self)


class Pair(NamedTuple):
    a: object
    b: object


class Doubled(Pair):
    def __new__(cls, a):
        made = super().__new__(cls, a, [a, a])
        made.note = "kept"
        return made


TYPES = [Box, Sealed, Crate, Pair, Doubled]


def world_of(value):
    world = World(physics())
    world.spawn(Box(value))
    world.resources["it"] = value
    return world


def copies(world, path, types=TYPES):
    saves.save(world, path)
    made = [saves.load(path, physics(), types), world.fork(), pickle.loads(pickle.dumps(world))]
    assert [each.state_hash() for each in made] == [world.state_hash()] * 3
    return made


def with_caches_read(value):
    for name in ("twice", "lock", "boxed"):
        getattr(value, name, None)
    return value


ATOMS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3)
KEYS = ATOMS | st.binary(max_size=3) | st.sampled_from(Direction) | st.tuples(ATOMS, ATOMS)
VALUES = st.recursive(
    KEYS | st.builds(Crate) | st.frozensets(KEYS, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.builds(Pair, inner, inner)
        | st.one_of(inner.map(kind) for kind in (Box, Box[int], Crate[str], Sealed[int], Doubled))
        | st.one_of(inner.map(kind).map(with_caches_read) for kind in (Sealed, Crate))
        | st.lists(inner, max_size=2).map(collections.deque)
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(VALUES)
def test_any_nest_of_values_comes_back_equal(tmp_path, value):
    for world in copies(world_of(value), tmp_path / "game.json"):
        assert (world.resources["it"], world.get(1, Box).item) == (value, value)
        assert getattr(world.resources["it"], "note", None) == getattr(value, "note", None)


@pytest.mark.parametrize("make", [lambda: Sealed(1), lambda: Crate(1), Crate])
@pytest.mark.parametrize("as_component", [False, True])
def test_the_hash_does_not_depend_on_what_was_read(make, as_component):
    def hash_of(value):
        world = World()
        world.spawn(value if as_component else Box([value]))
        return world.state_hash()

    assert hash_of(with_caches_read(make())) == hash_of(make())


def test_the_hash_does_not_depend_on_a_generic_argument():
    assert world_of(Box[int](1)).state_hash() == world_of(Box(1)).state_hash()
    assert world_of(Crate[int]()).state_hash() == world_of(Crate()).state_hash()


def test_a_cached_value_is_saved_if_it_can_be(tmp_path):
    sealed = Sealed(1)
    sealed.twice.append(Pair(1, 2))
    assert copies(world_of(sealed), tmp_path / "a.json")[0].resources["it"].twice[-1] == (1, 2)


SCALAR_TYPES = arrays.scalar_dtypes() | arrays.unicode_string_dtypes() | arrays.byte_string_dtypes()
DTYPES = SCALAR_TYPES | arrays.array_dtypes(SCALAR_TYPES, max_size=2, allow_subarrays=True)


@settings(max_examples=200)
@given(arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_any_array_comes_back_and_hashes_by_its_values(tmp_path, array):
    world = world_of(array)
    loaded = copies(world, tmp_path / "game.json")[0].resources["it"]
    assert (loaded.dtype, loaded.shape, repr(loaded.tolist())) == (
        array.dtype,
        array.shape,
        repr(array.tolist()),
    )
    swapped = array.astype(array.dtype.newbyteorder(), order="F")
    assert world_of(swapped).state_hash() == world.state_hash()


@pytest.mark.parametrize(
    "value",
    [
        np.array([np.nan, -np.nan, np.inf], np.float32),
        np.array([1, 3], np.longdouble) / 7,
        np.array([1j, np.nan], np.clongdouble),
        np.array([0, 2, 255], np.uint8).view(bool),
        np.array([[None, [1]], ["a", Box(2)]], object),
        np.array([(1, 2.0)], np.dtype("i1, f8", align=True)),
        np.complex64(1 + 2j),
        np.str_(""),
        np.datetime64("2001-02-03"),
    ],
    ids=lambda value: str(value.dtype),
)
def test_unusual_arrays_and_scalars_come_back(tmp_path, value):
    loaded = copies(world_of(value), tmp_path / "game.json")[0].resources["it"]
    assert (type(loaded), loaded.dtype) == (type(value), value.dtype)
    assert repr(loaded.tolist()) == repr(value.tolist())


def test_arrays_that_differ_hash_differently():
    values = [[0.0], [-0.0], [np.nan], [1j], [[0.0]], [0], [False], np.zeros(1, "f4"), ["0"]]
    assert len({world_of(np.array(value)).state_hash() for value in values}) == len(values)


@pytest.mark.parametrize("seed", [3, None, np.random.PCG64(3)])
def test_numpys_older_generator_goes_on_where_it_was(tmp_path, seed):
    dice = np.random.RandomState(seed)
    dice.normal()  # which leaves a second value waiting
    worlds = copies(world_of(dice), tmp_path / "game.json")
    expected = dice.normal(size=3).tolist()
    assert [world.resources["it"].normal(size=3).tolist() for world in worlds] == [expected] * 3


def test_pygames_values_need_no_declaration(tmp_path):
    pygame = pytest.importorskip("pygame")
    values = [pygame.Color(1, 2, 3, 4), pygame.Vector2(0.1, 2), pygame.Vector3(1, 2, 3)]
    values += [pygame.Rect(1, 2, 3, 4), getattr(pygame, "FRect", pygame.Rect)(0.1, 2, 3, 4)]
    world = world_of(values)
    world.spawn_many([(0, 0), (1, 0)], *values[:4])
    for other in copies(world, tmp_path / "game.json"):
        assert [(type(v), v) for v in other.resources["it"]] == [(type(v), v) for v in values]
        other.get(2, pygame.Color).r = 9
        assert other.state_hash() != world.state_hash()
        assert other.get(3, pygame.Color) == world.get(2, pygame.Color) == values[0]


def test_a_subclass_of_a_pygame_value_keeps_its_attributes(tmp_path):
    class Velocity(pytest.importorskip("pygame").Vector2):
        def __init__(self, speed):
            super().__init__(speed, 0)
            self.top = speed

    world = World()
    world.spawn(Velocity(3))
    saves.save(world, tmp_path / "game.json")
    for other in (world.fork(), saves.load(tmp_path / "game.json", [], [Velocity])):
        velocity = other.get(1, Velocity)
        assert (*velocity, velocity.top, other.state_hash()) == (3, 0, 3, world.state_hash())
        velocity.top = 4
        assert other.state_hash() != world.state_hash()


def test_a_save_with_pygames_values_says_so_where_pygame_is_not_imported(tmp_path, run_python):
    saves.save(world_of(pytest.importorskip("pygame").Color("red")), tmp_path / "game.json")
    code = """
import dataclasses, sys
from jostle.engine import FileError, saves
try:
    saves.load("game.json", [], [dataclasses.make_dataclass("Box", ["item"])])
except FileError as error:
    print(error.cause, "pygame" in sys.modules)
"""
    assert "pygame.Color, which needs a pygame" in (printed := run_python(code))
    assert printed.endswith("False\n")


@pytest.mark.parametrize("wrap", [lambda view: view, Sealed, lambda view: Pair(0, [view])])
def test_a_live_position_in_a_component_stays_live_in_every_copy(tmp_path, wrap):
    world = World(physics())
    walker = world.spawn(Position(0, 0), Body(), Force(Direction.RIGHT))
    with world:
        chaser = world.spawn(Box(wrap(esper.component_for_entity(walker, Position))))
    start, others = world.snapshot(), copies(world, tmp_path / "game.json")
    world.despawn(walker)
    world.restore(start)
    for each in (world, *others):
        each.step()
        assert each.get(chaser, Box).item == wrap(Position(1, 0))
        each.despawn(walker)
        assert (
            each.fork().get(chaser, Box).item == each.get(chaser, Box).item == wrap(Position(1, 0))
        )


class Odd:
    def __init__(self):
        self.__odd__ = 1


def view_of_another_world():
    world = World()
    with world:
        return esper.component_for_entity(world.spawn(Position(0, 0)), Position)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (Odd, "Odd cannot have a field named __odd__"),
        (lambda: 10**5000, "4,300 digits"),
        (lambda: "\ud83d\ude00", "both halves"),
        (view_of_another_world, "live position of another world"),
        (lambda: np.array(["a"], "T"), "array of StringDType"),
    ],
)
def test_what_would_not_load_never_replaces_a_good_file(tmp_path, make, words):
    path, world = tmp_path / "game.json", World()
    saves.save(world, path)
    good = path.read_bytes()
    entity = world.spawn(Box(make()))
    with pytest.raises(FileError, match=f"entity {entity}.*{words}"):
        saves.save(world, path)
    assert path.read_bytes() == good


def test_a_save_can_be_held_to_the_types_that_will_load_it(tmp_path):
    path = tmp_path / "game.json"
    saves.save(world_of(1), path, components=[Box])
    with pytest.raises(FileError, match=r"would not load.*'Pair'"):
        saves.save(world_of(Pair(1, 2)), path, components=[Box])
    assert saves.load(path, [], [Box]).resources == {"it": 1}


def test_a_replay_that_would_not_load_is_not_written(tmp_path):
    recorder = replays.Recorder(World())
    recorder.step(Odd())
    with pytest.raises(FileError, match="__odd__"):
        replays.save(recorder.recording, tmp_path / "run.json")
    assert not list(tmp_path.iterdir())


@dataclass
class Route:
    length: int

    @functools.cached_property
    def cost(self):
        return 2 * self.length


class Plan(System):
    """The system in stored/replay_v1_literal.json, which must never be written again."""

    def update(self, world):
        world.resources["spent"] += world.get(1, Route).cost
        if world.tick == 1:
            world.spawn(Box[int](1), Sealed(-np.full(2, np.nan)))


def test_a_stored_replay_whose_hashes_count_caches_still_matches():
    recording = replays.load(STORED / "replay_v1_literal.json", components=[Route])
    result = replays.replay(recording, [Plan()])
    assert (result.diverged_at, result.world.resources["spent"]) == (None, 18)
    assert replays.replay(recording, []).diverged_at == 0


def test_a_stored_save_of_generic_objects_opens():
    world = saves.load(STORED / "save_v1_generic.json", [], TYPES)
    assert world.components(1) == [Box(1), Crate(2)]
    assert world.resources["again"] == Box(3)


def test_a_stored_save_of_every_later_form_opens():
    pygame = pytest.importorskip("pygame")
    world = saves.load(STORED / "save_v1_forms.json", physics(), TYPES)
    world.step()
    view, colour, doubled, dice, words, things = world.resources["it"]
    assert (view, colour, doubled.note) == (Position(1, 0), pygame.Color(1, 2, 3, 4), "kept")
    assert dice.random() == np.random.RandomState(np.random.PCG64(3)).random()
    assert (words.tolist(), things.tolist()) == (["ab", "c"], [None, 1])
