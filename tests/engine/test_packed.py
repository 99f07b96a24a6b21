"""Packed components, their columns, and the calls on many entities."""

import pickle
import sys
from dataclasses import FrozenInstanceError, dataclass, make_dataclass, replace

import esper
import numpy as np
import pytest

from jostle.components import (
    Body,
    Columns,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Look,
    Piston,
    Position,
    Sensor,
    Shape,
    packed,
)
from jostle.engine import (
    Cause,
    CellTaken,
    InvalidType,
    InvalidValue,
    JostleError,
    NotFound,
    World,
    shared,
)
from jostle.systems import physics
from jostle.systems.testing import assert_steps

RIGHT = Direction.RIGHT


@packed
class Ant:
    energy: int = 10
    speed: float = 1.0
    caste: np.uint8 = 0


@packed
class Narrow:
    flag: bool = False
    half: np.float32 = 0.0
    small: "np.int8" = 0


@packed
class Tag:
    pass


def nest(count=3):
    world = World(physics())
    cells = [(x, 0) for x in range(count)]
    return world, world.spawn_many(cells, Body(), Columns(Ant, energy=range(count)))


def test_one_value_is_frozen_and_holds_pythons_own_numbers():
    world, _ = nest()
    world.add(1, given := Narrow(np.True_, 0.1, np.int64(-3)))
    got = world.get(1, Narrow)
    assert got == given and hash(got) == hash(given) and got.half == float(np.float32(0.1))
    assert [type(x) for x in (got.flag, got.half, got.small)] == [bool, float, int]
    assert pickle.loads(pickle.dumps(got)) == got and replace(got, small=4).small == 4
    with pytest.raises(FrozenInstanceError):
        got.small = 1


@pytest.mark.parametrize(
    "fields", [{"energy": 0.5}, {"caste": 256}, {"energy": 2**63}, {"speed": "x"}]
)
def test_a_number_that_does_not_fit_is_refused(fields):
    with pytest.raises(JostleError, match=f"Ant.{next(iter(fields))}"):
        Ant(**fields)


@pytest.mark.parametrize(("hint", "advice"), [(str, "ordinary component"), (np.uint64, "use int")])
def test_other_fields_are_refused_with_advice(hint, advice):
    with pytest.raises(InvalidType, match=rf"Bad\.field.*{advice}"):
        packed(type("Bad", (), {"__annotations__": {"field": hint}}))
    with pytest.raises(InvalidValue, match="packed"):
        shared(Ant)


def test_one_value_works_in_queries_scenes_and_esper():
    world, _ = nest(2)
    assert world.query(Ant) == [(1, (Ant(0),)), (2, (Ant(1),))]
    with world:
        assert esper.component_for_entity(2, Ant) == Ant(1)
        world.add_many([2], Ant(7))
        assert sorted(esper.get_component(Ant)) == [(1, Ant(0)), (2, Ant(7))]
        esper.add_component(1, Ant(5))
        assert world.get_many([1], Ant).energy.tolist() == [5]
        esper.add_component(1, "no ant", type_alias=Ant)
        with pytest.raises(InvalidType, match="cannot stand in"):
            world.ids(Ant)
    assert world.get(1, Ant) == Ant(5)
    assert_steps("a.", ".a", legend={"a": [Body(), Force(RIGHT), Ant(3)]})


def test_columns_take_defaults_and_one_number_for_all():
    ants = Columns(Ant, energy=[1, 2, 3], caste=7)
    assert list(ants) == [Ant(1, 1.0, 7), Ant(2, 1.0, 7), Ant(3, 1.0, 7)]
    assert list(ants[ants.energy > 2]) == [ants[-1]] == [Ant(3, 1.0, 7)]
    with pytest.raises(InvalidValue, match="one length"):
        Columns(Ant, energy=[1, 2], caste=[1])
    with pytest.raises(InvalidValue, match="no field 'enrgy'"):
        ants.enrgy = 0


def test_columns_give_back_what_the_world_holds():
    @packed
    class Doubled:
        n: int = 1

        def __post_init__(self):
            object.__setattr__(self, "n" if self.n else "other", 2 * self.n)

    world, _ = nest(2)
    world.add(1, Doubled(4))
    assert world.get_many([1], Doubled)[0].n == world.get(1, Doubled).n == 8
    with pytest.raises(InvalidType, match="only the fields"):
        Doubled(0)
    world.add_many([1, 2], Columns(Ant, energy=[2**53 + 1, 2.0]))
    assert world.get(1, Ant).energy == 2**53 + 1


def test_separate_mutable_tags_stay_separate():
    world, kind = World(), make_dataclass("Seen", [])
    for x in range(2):
        world.spawn_many([(x, 0)], kind())
    assert world.get(1, kind) is not world.get(2, kind)


def test_the_order_of_namesakes_on_a_page_does_not_change_the_hash():
    first, second = (make_dataclass("State", [name]) for name in "ab")
    hashes = set()
    for earlier in (first, second):
        world = World()
        world.spawn(earlier(0)), world.spawn(second(2), first(1))
        world.despawn(1)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_get_many_gives_wide_copies():
    world, ids = nest()
    before, ants = world.state_hash(), world.get_many(ids[::-1], Ant)
    assert (ants.energy.tolist(), ants.caste.dtype) == ([2, 1, 0], np.int64)
    ants.caste += 255
    assert world.state_hash() == before
    world.add_many(ids[::-1], ants)
    assert world.get(3, Ant) == Ant(2, 1.0, 255)


REFUSED = {
    r"entities\[1\]: unknown entity 9": lambda world: world.add_many([1, 9], Ant()),
    r"entities\[1\]: unknown entity -1": lambda world: world.has_many([1, -1, 8], Ant),
    r"entities\[2\]: unknown": lambda world: world.despawn_many([3, 1, 1 << 40]),
    r"entities\[2\]: entity 1 is listed twice": lambda world: world.despawn_many([1, 2, 1]),
    r"entities\[0\]: entity 2 has no Narrow": lambda world: world.get_many([2], Narrow),
    r"entities\[0\]: entity 1 has no Force": lambda world: world.remove_many([1], Force),
    r"entities\[1\]": lambda world: world.get_many([1, 1.5], Ant),
    r"Ant.caste\[1\]": lambda world: world.add_many([1, 2], Tag(), Columns(Ant, caste=[1, 256])),
    r"Ant.energy\[0\]": lambda world: world.add_many([1, 2], Columns(Ant, energy=[0.5, np.nan])),
    r"Ant.speed\[0\]": lambda world: world.add_many(
        [1, 2], Columns(Ant, energy=[1, "a"], speed=[1j, 2])
    ),
    r"Ant.energy\[1\]": lambda world: world.add_many([1, 2], Columns(Ant, energy=[1, "a"])),
    "needs 2 rows": lambda world: world.add_many([1, 2], Columns(Ant, energy=[1])),
    "row 1 differs": lambda world: world.add_many([1, 2], [Ant(), Tag()]),
    r"\(2, 0\)": lambda world: world.add_many([1, 2], Tag(), [Position(5, 5), Position(2, 0)]),
    r"\(1, 0\)": lambda world: world.spawn_many([(7, 7), (1, 0)], Body(), Ant()),
    "not packed": lambda world: world.get_many([1], Body),
    "spawn_many or add_many": lambda world: world.add(1, Columns(Ant)),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_refused_call_names_the_first_bad_row_and_changes_nothing(words):
    (world, _), (twin, _) = nest(), nest()
    with pytest.raises(JostleError, match=words):
        REFUSED[words](world)
    assert world.state_hash() == twin.state_hash()
    assert world.body_at_many([(0, 0), (1, 0), (5, 5), (7, 7)]).tolist() == [1, 2, -1, -1]


def test_every_call_takes_an_empty_list():
    world, _ = nest()
    before = world.state_hash()
    world.add_many([], world.get_many([], Ant), Look(), [])
    world.remove_many([], Ant), world.despawn_many([])
    assert world.spawn_many([], Columns(Ant)) == world.has_many([], Ant).tolist() == []
    assert world.state_hash() == before


def test_add_many_lets_bodies_trade_cells_and_takes_the_last_of_repeats():
    world, _ = nest()
    world.add_many([1, 2], [Position(1, 0), Position(0, 0)])
    world.add_many([3, 3], Columns(Ant, energy=[5, 6]))
    world.add_many([3, 3], Columns(Narrow, small=[5, 6]))
    assert (world.body_at((0, 0)), world.get(3, Ant).energy, world.get(3, Narrow).small) == (
        2,
        6,
        6,
    )
    with pytest.raises(CellTaken):
        world.add_many([1, 2], Shape.rectangle(2, 1))


def test_a_mutable_value_for_all_is_copied_for_each():
    world, ids = nest(2)
    world.add_many(ids, {"coins": []})
    assert world.get(1, dict)["coins"] is not world.get(2, dict)["coins"]


def test_calls_on_many_pistons_see_to_their_heads():
    world, out = World(), (Body(), Shape.rectangle(2, 1), Piston(RIGHT, extended=True))
    first, second = world.spawn_many([(0, 0), (0, 5)], *out)
    world.spawn(Position(5, 0), Body())
    moved, before = world.fork(), world.state_hash()
    moved.add_many([first], Piston(Direction.UP), Position(4, 0))
    with pytest.raises(CellTaken):
        world.add_many([first], Piston(Direction.UP), Position(5, 0))
    assert moved.cells(first) == [(4, 0)] and world.state_hash() == before
    world.add_many([first], Piston(RIGHT))
    world.remove_many([second], Piston)
    assert world.get(first, Piston).extended and world.cells(second) == [(0, 5)]


def python_calls(call):
    events = []
    sys.setprofile(lambda *_: events.append(None))
    try:
        call()
    finally:
        sys.setprofile(None)
    return len(events)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "part", [Body(), ForceField(RIGHT), Sensor(), LineCollider([(0, 0), (1, 0)])]
)
def test_the_calls_do_no_python_work_for_each_entity(part):
    """A loop would make at least two events for each. Work for each page of 256 ids is allowed."""

    def events(count):
        world, cells = World(), np.c_[np.divmod(np.arange(count), 100)]
        ids = np.arange(1, count + 1)
        calls = [
            lambda: world.spawn_many(cells, part, Look(), Ant()),
            lambda: world.add_many(world.ids(Ant), world.get_many(ids, Ant)),
            lambda: world.add_many(ids, Force(RIGHT)),
            world.state_hash,
            world.fork,
            lambda: world.remove_many(ids[world.has_many(ids, Look)], Look),
            lambda: world.despawn_many(ids[::2]),
        ]
        return list(map(python_calls, calls))

    events(300)
    assert max(events(40_000)) < 40_000


def test_the_hash_depends_on_values_and_not_on_history():
    one, other = World(), World()
    one.spawn_many([(0, 0), (1, 0)], Look("red"), Tag(), Ant(1, float("nan")))
    for x in range(2):
        other.spawn(Ant(5), Narrow())
        other.add(x + 1, Look("red"), Ant(1, -float("nan")), Position(x, 0), Tag())
    other.remove_many([2, 1], Narrow)
    assert one.state_hash() == other.state_hash() == pickle.loads(pickle.dumps(one)).state_hash()
    hashes, start = {one.state_hash()}, one.snapshot()
    for change in (Ant(2, float("nan")), Look("blue"), Position(2, 0), Narrow(), {}):
        for entity in (1, 2):
            one.restore(start)
            one.add(entity, change)
            hashes.add(one.state_hash())
    assert len(hashes) == 11


@dataclass(frozen=True)
class Name:
    text: str


@dataclass
class Purse:
    coins: int


def released_state():
    world = World(physics())
    ids = world.spawn_many([divmod(k, 40) for k in range(900)], Body(), Name("a"), Look("red"))
    for entity in ids[::7]:
        world.add(entity, Purse(entity), Name(str(entity % 3)))
    for entity in ids[250:520] + ids[600::5]:
        world.despawn(entity)
    world.spawn()
    return world


def test_a_state_of_many_pages_keeps_its_released_hash_once_the_packed_components_have_gone():
    world = released_state()
    world.add(1, Ant())
    assert world.state_hash() != "f57b6738da78ee57bcbc7760c92abe5f"
    world.remove(1, Ant)
    assert world.state_hash() == "f57b6738da78ee57bcbc7760c92abe5f"


def test_a_hash_does_not_spell_out_an_unchanged_wall_again():
    def after_a_change(width):
        world = World()
        world.spawn(Position(0, 0), Body(static=True), Shape.rectangle(width, 10))
        world.state_hash()
        world.spawn(Name("new"))
        return python_calls(world.state_hash)

    after_a_change(100)
    assert after_a_change(1000) == after_a_change(100)


def test_the_reports_arrays_agree_with_its_lists():
    rng, world = np.random.default_rng(2), World(physics())
    cells = rng.permutation([(x, y) for x in range(8) for y in range(8)])
    ids = world.spawn_many(cells[:20], Body(resistance=1))
    world.spawn_many(cells[10:], Sensor(), Shape.rectangle(2, 1))
    world.spawn(Position(2**30, 0), Body(), Force(RIGHT))
    assert [len(x) for x in (*world.report.blocked_arrays(), *world.report.entered_arrays())] == [
        0
    ] * 6
    for _ in range(5):
        for _ in range(2):
            world.push_many(ids, rng.choice(np.array(list(Direction)), len(ids)), 2)
        report = world.step()
        blocked = zip(*(x.tolist() for x in report.blocked_arrays()), strict=True)
        assert list(blocked) == [
            (e, list(way), why, by or -1) for e, way, why, by in report.blocked
        ]
        assert list(zip(*report.entered_arrays(), strict=True)) == report.entered != []
        assert (report.blocked_arrays().causes == Cause.EDGE).sum() == 1


def test_an_unknown_id_of_any_type_is_not_found():
    world, _ = nest()
    assert world.get(np.int8(2), Ant) == world.get(2.0, Ant) == Ant(1)
    for stranger in (0, -1, 2.5, 1 << 80, None, "1", [1]):
        with pytest.raises(NotFound):
            world.get(stranger, Ant)
