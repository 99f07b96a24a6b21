"""What users have stored must outlast new built-in fields and components.

Each test edits a copy of the source as a later release would, and runs a game against that.
"""

import dataclasses
import inspect
import shutil
from pathlib import Path

import pytest

from jostle import components
from jostle.engine import World
from jostle.engine._storage.built_ins import BUILT_INS

ROOT = Path(__file__).parents[2]
IMPORTS = """
from dataclasses import dataclass
from jostle.components import Body, Direction, Force, Position, Ray
from jostle.engine import System, World, replays, saves
from jostle.engine.levels import read_toml, spawn_level
from jostle.systems import physics, settle
"""


@pytest.fixture
def later_release(tmp_path, run_python):
    """Takes (file, old text, new text) for each edit, and gives a function that runs code."""

    def edited(*edits):
        package = tmp_path / "later" / "jostle"
        for folder in ("components", "engine", "systems"):
            shutil.copytree(
                ROOT / folder, package / folder, ignore=shutil.ignore_patterns("__pycache__")
            )
        for name, old, new in edits:
            text = (package / name).read_text("utf-8")
            assert text.count(old) == 1, (name, old)
            (package / name).write_text(text.replace(old, new), "utf-8")
        variables = {"PYTHONPATH": str(package.parent), "NUMBA_DISABLE_JIT": "1"}
        return lambda code: run_python(IMPORTS + code, **variables)

    return edited


def test_every_built_in_component_is_described():
    classes = {getattr(components, name) for name in components.__all__}
    helpers = {components.Columns, components.Direction, components.Link}
    assert set(BUILT_INS) == set(filter(inspect.isclass, classes)) - helpers
    for kind, described in BUILT_INS.items():
        fields = {field.name for field in dataclasses.fields(kind)}
        assert {*described.first_fields.split(), *described.entity_fields} <= fields


def test_the_stored_replay_still_matches_when_components_gain_fields(later_release):
    run = later_release(
        (
            "components/_movement.py",
            "    layer: int = 1\n",
            "    layer: int = 1\n    grip: int = 3\n",
        ),
        (
            "components/_optics.py",
            "    bounces: int\n",
            "    bounces: int\n    tint: tuple = ('a', 'b')\n",
        ),
        ("components/_optics.py", "bounces: int = 0,", "bounces: int = 0, tint='ab',"),
        ("components/_optics.py", "offset=start", "tint=tuple(tint), offset=start"),
    )
    code = f"""
import enum
Colour = enum.Flag("Colour", "RED BLUE")
@dataclass(frozen=True, slots=True)
class Key:
    colour: Colour
def build(world, cell):
    if cell:
        world.spawn(cell, Body(), Key(Colour.RED))
recording = replays.load({str(ROOT / "tests/engine/stored/replay_v1.json")!r})
print(len(recording), replays.replay(recording, physics(), handle=build).diverged_at)

hashes = set()
for part in Body(), Body(grip=4), Body(grip=5), Ray((1, 0)), Ray((1, 0), tint="c"):
    world = World()
    world.spawn(part)
    saves.save(world, "game.json")
    assert saves.load("game.json", []).components(1) == [part]
    hashes.add(world.state_hash())
print(len(hashes), *sorted(hashes))
"""
    today = todays_hash(components.Body()), todays_hash(components.Ray((1, 0)))
    replayed, hashed = run(code).splitlines()
    assert (replayed, hashed.split()[0]) == ("4 None", "5")
    assert set(today) < set(hashed.split())


def todays_hash(component):
    world = World()
    world.spawn(component)
    return world.state_hash()


NEW_COMPONENT = (
    (
        "components/_movement.py",
        "class Weld:",
        "class Magnet:\n    pull: int = 1\n    on: int | None = None\n\n"
        "@dataclass(frozen=True, slots=True)\nclass Weld:",
    ),
    ("components/__init__.py", "import Barrier,", "import Magnet, Barrier,"),
    ("engine/_storage/built_ins.py", "    Look,\n", "    Look, Magnet,\n"),
    (
        "engine/_storage/built_ins.py",
        "_DESCRIPTIONS = (",
        "_DESCRIPTIONS = (BuiltIn(Magnet, InTable({'pull': 'i4'}, lambda m: (m.pull,)),"
        " stirs=True, first_fields='pull on', entity_fields=('on',)),",
    ),
)
LEVEL = """
open("level.toml", "w").write('map = "m"\\n[legend.m]\\nMagnet = { %s }')
"""


def test_a_games_class_keeps_working_when_a_built_in_takes_its_name(later_release, run_python):
    game = (
        (LEVEL % "poles = 4")
        + """
@dataclass(frozen=True)
class Magnet:
    poles: int
world = World()
spawn_level(world, read_toml("level.toml"), components=[Magnet])
world.resources[Magnet] = Magnet(2)
"""
    )
    before = run_python(IMPORTS + game + 'saves.save(world, "old.json"); print(world.state_hash())')
    after = later_release(*NEW_COMPONENT)(
        game
        + """
import jostle.components as built_in
loaded = saves.load("old.json", [], [Magnet])
print(world.state_hash(), loaded.state_hash())
loaded.add(1, built_in.Magnet(7))
saves.save(loaded, "both.json")
both = saves.load("both.json", [], [Magnet])
assert both.components(1) == [built_in.Magnet(7), Magnet(4), Position(0, 0)]
assert both.state_hash() == loaded.state_hash()
"""
    )
    assert after.split() == 2 * before.split()


def test_one_description_makes_a_component_built_in(later_release):
    code = (
        (LEVEL % "pull = 5")
        + """
from jostle.components import Magnet
from jostle.engine._world import internals_of
world = World(physics())
spawn_level(world, read_toml("level.toml"))
world.spawn(Magnet(6, on=3))
world.spawn(Position(9, 9))
store = internals_of(world).state.store
row = store.rows.places.get
assert store.records.lists[Magnet].records.tolist() == [(1, 1, row(1), 5), (2, 3, row(3), 6)]

class Charge(System):
    def update(self, world):
        world.add(1, Magnet(min(world.tick, 3)))
world.systems.add(Charge())
print(settle(world).ticks)

namesake = dataclass(frozen=True)(type("Magnet", (), {"__annotations__": {"pull": int, "on": int}}))
worlds = World(), World()
worlds[0].spawn(Magnet(1)), worlds[1].spawn(namesake(1, None))
assert worlds[0].state_hash() != worlds[1].state_hash()
"""
    )
    assert later_release(*NEW_COMPONENT)(code) == "5\n"
