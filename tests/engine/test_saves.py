import collections
import enum
import json
import math
import os
import random
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field, make_dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import esper
import numpy as np
import pytest

from jostle.components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Ray,
    Reflector,
    ReportCrossings,
    Sensor,
    Shape,
    Weld,
)
from jostle.engine import FileError, History, StateError, System, World, replays, saves, skipped
from jostle.systems import physics
from jostle.systems.testing import Scene

STORED = Path(__file__).parent / "stored"
RIGHT = Direction.RIGHT


class Colour(enum.Flag):
    RED = 1
    BLUE = 2


class Stats(NamedTuple):
    speed: float


@dataclass(frozen=True, slots=True)
class Key:
    colour: Colour


@dataclass
class Bag:
    items: list = field(default_factory=list)


class Plain:
    def __init__(self, name):
        self.name = name


TYPES = [Colour, Stats, Key, Bag, Plain]


def everything():
    """The world in stored/save_v1.json, which must never be written again."""
    world = World(physics("flow"))
    crate = world.spawn(
        Position(0, 0), Shape.rectangle(1, 2), Body(weight=2, layer=3), Force(RIGHT)
    )
    world.despawn(world.spawn())
    mirror = world.spawn(Position(4, -1), Body(), LineCollider([(0, 0), (1, 0.1)]), Reflector())
    world.spawn(Weld(crate, mirror), Force(Direction.UP, 0, on=crate))
    world.spawn(Position(1, 0), ForceField(RIGHT, 2), Sensor(mask=1))
    world.spawn(
        Ray((1, 0.5), bounces=2), LineCollider([(9, 9), (9, 8)], solid=False), ReportCrossings()
    )
    loot = [Key(Colour.RED), Key(Colour.RED | Colour.BLUE), Stats(-math.inf), Position(1, 2), "é"]
    world.add(crate, Bag(loot), Plain("crate"))
    world.resources |= {"loot": loot, Key: {(1, 2): {3}, "$": b"\0"}, "score": 2**70}
    world.step()
    world.push(crate, Direction.DOWN, 4)
    return world


def test_a_loaded_world_is_the_same_and_steps_in_lockstep(tmp_path):
    world = everything()
    saves.save(world, tmp_path / "game.json")
    loaded = saves.load(tmp_path / "game.json", physics("flow"), TYPES)
    assert loaded.resources["loot"] is loaded.get(1, Bag).items
    for _ in range(3):
        assert loaded.state_hash() == world.state_hash()
        ours, theirs = world.step(), loaded.step()
        assert (ours.moves, ours.left, ours.beams) == (theirs.moves, theirs.left, theirs.beams)


def test_a_save_of_version_1_still_opens():
    loaded = saves.load(STORED / "save_v1.json", [], components=TYPES)
    assert loaded.state_hash() == everything().state_hash()


@pytest.mark.parametrize(
    "value",
    [
        random.Random(3),
        np.random.default_rng(3),
        np.arange(6, dtype=np.uint8).reshape(2, 3),
        np.float32(0.1),
        collections.deque([1, (2,)], maxlen=5),
        collections.Counter("aab"),
        collections.defaultdict(list, a=[1]),
        collections.OrderedDict(b=1, a=2),
        [frozenset({1, "a"}), Fraction(1, 3), range(3), 1j, math.nan, -0.0],
    ],
    ids=lambda value: type(value).__name__,
)
def test_common_values_come_back_as_they_were(tmp_path, value):
    world = World()
    world.resources["it"] = value
    saves.save(world, tmp_path / "game.json")
    loaded = saves.load(tmp_path / "game.json", [])
    assert (loaded.state_hash(), type(loaded.resources["it"])) == (world.state_hash(), type(value))


def test_an_alias_and_a_type_that_shares_a_built_ins_name_survive(tmp_path):
    world, own = World(), make_dataclass("Position", ["z"])
    with world:
        esper.add_component(esper.create_entity(own(1), Position(2, 3)), Bag(), type_alias=Plain)
    saves.save(world, tmp_path / "game.json")
    loaded = saves.load(tmp_path / "game.json", [], components=[own, Bag, Plain])
    assert loaded.query(own, Position, Plain) == [(1, (own(1), Position(2, 3), Bag()))]


def test_types_can_be_renamed_and_fields_added_or_changed(tmp_path):
    world, path = World(), tmp_path / "game.json"
    world.spawn(Bag(["coin"]))
    saves.save(world, path)
    wider = make_dataclass("Sack", ["items", ("size", int, 9)])
    assert saves.load(path, [], renamed={"Bag": wider}).get(1, wider) == wider(["coin"], 9)
    other = make_dataclass("Bag", ["count"])
    upgrades = {other: lambda fields: {"count": len(fields["items"])}}
    assert saves.load(path, [], components=[other], upgrades=upgrades).get(1, other) == other(1)
    with pytest.raises(FileError, match="Bag no longer has the field 'items'"):
        saves.load(path, [], components=[other])
    with pytest.raises(FileError, match="new field 'size': give it a default"):
        saves.load(path, [], components=[make_dataclass("Bag", ["items", "size"])])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_save_survives_an_editor(tmp_path, encoding):
    text = json.dumps(
        json.loads((STORED / "save_v1.json").read_text()), indent="\t", ensure_ascii=False
    )
    (tmp_path / "game.json").write_text(text, encoding, newline="\r\n")
    assert (
        saves.load(tmp_path / "game.json", [], components=TYPES).state_hash()
        == everything().state_hash()
    )


@pytest.mark.parametrize(
    ("spoil", "options", "words"),
    [
        (lambda text: text[:-40], {}, r":\d+: the save is cut short"),
        (lambda text: "", {}, "cut short"),
        (lambda text: "[" * 100_000, {}, "not readable JSON"),
        (lambda text: "[]", {}, "not a Jostle save"),
        (lambda text: text.replace('"tick": 1', '"tick": 2'), {}, "altered"),
        (lambda text: text.replace('"version": 1', '"version": 4'), {}, "version 4, newer"),
        (lambda text: text, {"max_bytes": 100}, "too large"),
        (lambda text: text, {"components": [Key, Stats, Colour]}, "types 'Bag', 'Plain'"),
        (lambda text: text.replace('"Plain"', '"os.system"'), {"verify": False}, "unknown type"),
        (lambda text: text.replace('5, "y": -1', '1, "y": 0'), {"verify": False}, "taken"),
        (
            lambda text: text.replace('"id": 3', '"id": 1'),
            {"verify": False},
            "id 1 is out of range",
        ),
        (lambda text: text.replace('"next_id"', '"next"'), {"verify": False}, "lacks 'next_id'"),
    ],
)
def test_a_bad_save_is_refused_with_the_file_and_the_cause(tmp_path, spoil, options, words):
    (tmp_path / "bad.json").write_text(spoil((STORED / "save_v1.json").read_text()))
    with pytest.raises(FileError, match=rf"bad\.json.*{words}"):
        saves.load(tmp_path / "bad.json", [], **{"components": TYPES, **options})


def test_random_damage_raises_nothing_but_a_file_error(tmp_path):
    rng, text, refused = random.Random(1), (STORED / "save_v1.json").read_text(), 0
    for _ in range(400):
        words = text.split(" ")
        words[rng.randrange(len(words))] = rng.choice(
            [*words, "null,", "-1,", "1e99,", "[],", "{},"]
        )
        (tmp_path / "bad.json").write_text(" ".join(words))
        try:
            world = saves.load(tmp_path / "bad.json", physics(), TYPES, verify=False)
        except FileError:
            refused += 1
        else:
            world.step()
    assert 100 < refused < 400


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path, world = tmp_path / "game.json", World()
    saves.save(world, path)
    before, loop = path.read_bytes(), []
    loop.append(loop)
    for bad, words in (threading.Lock(), "lock cannot be saved"), (loop, "contains itself"):
        entity = world.spawn(Bag([bad]))
        with pytest.raises(FileError, match=f"Bag of entity {entity}: .*{words}"):
            saves.save(world, path)
        world.despawn(entity)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(FileError, match="No space"):
        saves.save(world, path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["game.json"])


def test_skipped_types_are_left_out(tmp_path):
    world = World()
    world.spawn(skipped(type("Texture", (), {}))(), Body())
    saves.save(world, tmp_path / "game.json")
    assert saves.load(tmp_path / "game.json", []).components(1) == [Body()]


def test_killing_a_process_while_it_saves_never_breaks_the_file(tmp_path):
    code = """
from jostle.engine import World, saves
world = World()
world.resources["padding"] = "x" * 2_000_000
while True:
    saves.save(world, "game.json")
    print(flush=True)
"""
    for delay in (0, 0.007, 0.013, 0.021):
        with subprocess.Popen(
            [sys.executable, "-c", code], cwd=tmp_path, stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            deadline = time.monotonic() + 5
            time.sleep(delay)
            while not list(tmp_path.glob(".*.tmp")) and time.monotonic() < deadline:
                pass
            saver.kill()
        assert len(saves.load(tmp_path / "game.json", []).resources["padding"]) == 2_000_000
        for leftover in tmp_path.glob(".*.tmp"):
            leftover.unlink()


def build(world, cell=None):
    if cell:
        world.spawn(cell, Body(), Key(Colour.RED))


def recorded_game():
    """The game in stored/replay_v1.json, which must never be written again."""
    world = Scene("Ao..").world
    world.resources["dice"] = random.Random(1).random()
    recorder = replays.Recorder(world, handle=build)
    for way in (RIGHT, Direction.DOWN, RIGHT, Direction.UP):
        world.push(1, way)
        recorder.step(Position(2, 1) if world.tick == 1 else None)
    return world, recorder


def test_a_replay_reaches_the_same_state_also_from_a_file(tmp_path):
    world, recorder = recorded_game()
    replays.save(recorder.recording, tmp_path / "replay.json")
    stored = [
        replays.load(p, components=TYPES)
        for p in (tmp_path / "replay.json", STORED / "replay_v1.json")
    ]
    for recording in [recorder.recording, *stored]:
        again, diverged_at = replays.replay(recording, physics(), handle=build)
        assert (len(recording), diverged_at, again.state_hash()) == (4, None, world.state_hash())


def test_a_replay_names_the_first_tick_that_differs():
    class Glitch(System):
        def update(self, world):
            if world.tick >= 2:
                world.resources["dice"] = 0

    result = replays.replay(recorded_game()[1].recording, [*physics(), Glitch()], handle=build)
    assert (result.diverged_at, result.world.tick) == (2, 3)


def test_a_recording_follows_undo_and_notices_unrecorded_steps():
    world, recorder = recorded_game()
    history = History(world)
    recorder.step()
    history.restart()
    world.push(1, Direction.LEFT)
    recorder.step()
    assert replays.replay(recorder.recording, physics(), handle=build).world.cells(
        1
    ) == world.cells(1)
    world.step()
    with pytest.raises(StateError, match="tick 6"):
        recorder.step()


def test_a_recording_starts_anew_from_a_loaded_save(tmp_path):
    saves.save(Scene("..o").world, tmp_path / "slot.json")
    world = Scene("o").world
    history, recorder = History(world), replays.Recorder(world)
    recorder.step()
    history.checkpoint()
    world.restore(saves.load(tmp_path / "slot.json", physics()).snapshot())
    world.push(1, RIGHT)
    recorder.step()
    replays.save(recorder.recording, tmp_path / "run.json")
    again, diverged_at = replays.replay(replays.load(tmp_path / "run.json"), physics())
    assert (again.cells(1), again.tick, diverged_at) == ([(3, 0)], 1, None)
    history.undo()
    recorder.step()
    again, diverged_at = replays.replay(recorder.recording, physics())
    assert (again.cells(1), again.tick, diverged_at) == ([(0, 0)], 2, None)


def test_a_recording_returns_to_a_branch_that_was_left():
    world = Scene("o").world
    history, recorder = History(world), replays.Recorder(world)
    for way in (RIGHT, None, Direction.DOWN):
        history.checkpoint() if way else history.restart()
        if way:
            world.push(1, way)
            recorder.step()
    history.undo()
    history.undo()
    recorder.step()
    again, diverged_at = replays.replay(recorder.recording, physics())
    assert (again.cells(1), again.tick, diverged_at) == ([(1, 0)], 2, None)


def test_what_could_not_be_loaded_is_not_saved(tmp_path):
    world = World()
    world.spawn(make_dataclass("Route", [], bases=(list,))())
    with pytest.raises(FileError, match="Route cannot be saved"):
        saves.save(world, tmp_path / "game.json")
