"""Saves and replays of worlds with packed components."""

import json
import random
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import numpy as np
import pytest

from jostle.components import Body, Columns, Direction, Link, Look, Position, Shape, packed
from jostle.engine import FileError, World, replays, saves, skipped
from jostle.systems import physics

STORED = Path(__file__).parent / "stored"


@packed
class Ant:
    energy: int = 10
    speed: np.float32 = 1.0
    is_queen: bool = False


class HeldBy(Link, despawns=True): ...


@dataclass
class Purse:
    coins: list


@skipped
class Sound:
    pass


TYPES = [Ant, HeldBy, Purse]


def colony():
    """The world in stored/save_v3.json and replay_v3.json, which must never be written again."""
    world = World(physics())
    ants = Columns(Ant, energy=range(300), speed=np.arange(300) / 4)
    ids = world.spawn_many([divmod(k, 20) for k in range(300)], Body(), Look("green"), ants)
    world.despawn_many(ids[5:290])
    world.add(1, Ant(-1, float("inf"), True), Look("red"), purse := Purse([1]), Sound())
    world.spawn(HeldBy(1), purse), world.spawn()
    world.spawn(Position(-5, 0), Shape.rectangle(2, 3), Body(static=True))
    world.resources.update(grass=np.arange(100, dtype=np.int16).reshape(10, 10), purse=purse)
    return world


def test_the_stored_save_opens_whole():
    world = saves.load(STORED / "save_v3.json", physics(), TYPES)
    assert world.state_hash() == colony().state_hash()
    assert world.get(300, Ant) == Ant(299, 74.75) and world.body_at((-4, 2)) == 303
    assert world.get(1, Purse) is world.get(301, Purse) is world.resources["purse"]
    assert world.linked(HeldBy, 1) == [301] and not world.has(1, Sound)


def test_the_stored_replay_still_matches():
    result = replays.replay(replays.load(STORED / "replay_v3.json", components=TYPES), physics())
    assert result.diverged_at is None and result.world.get(1, Position) == (-2, 0)


def test_only_a_world_with_packed_components_needs_version_3(tmp_path):
    world, path = colony(), tmp_path / "save.json"
    for version in (3, 1):
        saves.save(world, path)
        assert json.loads(path.read_text())["version"] == version
        assert saves.load(path, [], TYPES).state_hash() == world.state_hash()
        world.remove_many(world.ids(Ant), Ant)


def loaded_as(kind, path=STORED / "save_v3.json", **options):
    return saves.load(path, [], [HeldBy, Purse], renamed={"Ant": kind}, **options).get(300, kind)


@pytest.mark.parametrize("declare", [packed, dataclass])
def test_a_type_can_be_renamed_gain_fields_and_be_upgraded(declare):
    @declare
    class Bee:
        stings: int = 3
        energy: np.int16 = 0
        speed: float = 0.0
        is_queen: bool = False

    @declare
    class Wasp:
        anger: int

    assert loaded_as(Bee) == Bee(3, 299, 74.75)
    assert loaded_as(Wasp, upgrades={Wasp: lambda old: {"anger": 2 * old["energy"]}}) == Wasp(598)
    with pytest.raises(FileError, match="no longer has the field 'energy'"):
        loaded_as(Wasp)


@pytest.mark.parametrize("beside", [Look(), Ant()])
def test_a_plain_type_can_become_packed_if_its_numbers_fit(tmp_path, beside):
    @packed
    class Coins:
        coins: np.uint8

    def reloaded(coins):
        (world := World()).spawn(Purse(coins), beside)
        saves.save(world, tmp_path / "save.json")
        return saves.load(tmp_path / "save.json", [], [Ant], renamed={"Purse": Coins})

    assert reloaded(255).get_many([1], Coins).coins.tolist() == [255]
    with pytest.raises(FileError, match=r"Coins\.coins"):
        reloaded(256)


def test_a_damaged_save_is_refused_or_loads_a_sound_world(tmp_path):
    rng, text, refused = random.Random(1), (STORED / "save_v3.json").read_text(), 0
    for _ in range(300):
        at = rng.randrange(text.index('"ids"'), len(text))
        (tmp_path / "bad.json").write_text(text[:at] + rng.choice("AB/9f-") + text[at + 1 :])
        try:
            world = saves.load(tmp_path / "bad.json", physics(), TYPES, verify=False)
        except FileError:
            refused += 1
        else:
            ids = world.ids(Body, Position)
            assert (world.body_at_many(world.positions(ids)) == ids).all()
            world.push_many(ids, Direction.UP), world.step()
    assert 100 < refused < 300


def test_a_small_file_cannot_ask_for_endless_cells(tmp_path):
    world = World()
    world.spawn_many([(0, 0)] * 40_000, Ant(), Shape([(0, 0)]))
    saves.save(world, path := tmp_path / "save.json")
    cells = json.dumps([[x, 0] for x in range(1000)])
    path.write_text(path.read_text().replace("[[0, 0]]", cells))
    with pytest.raises(FileError, match="40,000,000 cells or points, over the limit"):
        saves.load(path, [], TYPES, verify=False)


def test_entities_share_a_mutable_value_after_a_load_only_if_they_did_before(tmp_path):
    @dataclass(frozen=True)
    class Wallet:
        coins: int

    world = World()
    world.spawn_many([(0, 0), (1, 0)], Wallet(5), Ant())
    world.spawn_many([(0, 0), (1, 0)], [Purse([1])] * 2)
    saves.save(world, path := tmp_path / "save.json")
    mutable = make_dataclass("Wallet", ["coins"])
    loaded = saves.load(path, [], [Ant, Purse, mutable])
    assert loaded.get(1, mutable) is not loaded.get(2, mutable) == mutable(5)
    assert loaded.get(3, Purse) is loaded.get(4, Purse)
