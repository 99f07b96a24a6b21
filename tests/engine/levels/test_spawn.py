import threading
from dataclasses import dataclass, field

import pytest

from jostle.components import Body, Direction, LineCollider, Position, Reflector, Shape
from jostle.engine import CellTaken, FileError, InvalidType, InvalidValue, StateError, World
from jostle.engine.levels import (
    Piece,
    TextLevel,
    read_levels,
    read_sokoban,
    read_tiled,
    read_toml,
    spawn_level,
)


@dataclass
class Player:
    facing: Direction = Direction.UP
    home: "tuple[int, int] | None" = None
    bag: list = field(default_factory=list)


class Goal:
    pass


@pytest.fixture
def world():
    return World()


def cells(world, entities):
    return [world.cells(entity) for entity in entities]


@pytest.mark.parametrize(
    ("join", "expected"),
    [
        ("none", [[(1, 0)], [(0, 1)], [(1, 1)], [(2, 2)]]),
        ("touching", [[(0, 1), (1, 0), (1, 1)], [(2, 2)]]),
        ("all", [[(0, 1), (1, 0), (1, 1), (2, 2)]]),
    ],
)
def test_joining(world, join, expected):
    spawned = spawn_level(world, TextLevel(".A.\nAA.\n..A", {"A": Piece(Body(), join=join)}))
    assert cells(world, spawned["A"]) == expected
    assert world.get(spawned["A"][0], Position) == Position(1, 0)


def test_a_goal_can_lie_under_part_of_a_body(world):
    legend = {"A": Piece(Body(), join="touching"), ".": Goal(), "a": "A.", "x": Body()}
    spawned = spawn_level(world, TextLevel("Aa.", legend))
    assert cells(world, spawned["A"]) == [[(0, 0), (1, 0)]]
    assert cells(world, spawned["."]) == [[(1, 0)], [(2, 0)]]
    assert spawned["x"] == spawned["lines"] == []


def test_each_entity_has_its_own_copy(world):
    player = Player()
    level = TextLevel("@@", {"@": player}, lines=[[LineCollider([(0, 0), (1, 1)]), player]])
    spawn_level(world, level)
    for entity, (own,) in world.query(Player):
        own.bag.append(entity)
    assert [len(own.bag) for _, (own,) in world.query(Player)] == [1, 1, 1]
    assert player.bag == []


def test_a_sokoban_level(world, samples):
    level = read_sokoban(samples / "pair.sok").levels[1]
    spawned = spawn_level(world, level, legend={"@": [Body(), Player()]})
    assert cells(world, spawned["."]) == [[(1, 1)], [(2, 2)]]
    assert cells(world, spawned["$"]) == [[(2, 1)], [(2, 2)]]
    assert world.has(world.body_at((1, 1)), Player)
    assert world.get(spawned["$"][0], Body).resistance == 1
    assert [len(wall) for wall in cells(world, spawned["#"])] == [16]


def test_a_toml_level(world, samples):
    spawned = spawn_level(world, read_toml(samples / "yard.toml"), components=[Player, Goal])
    assert world.get(spawned["@"][0], Player) == Player(Direction.LEFT, (1, 1))
    assert world.has(spawned["lines"][0], Reflector)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("Goal", "Gaol", 17, "did you mean 'Goal'"),
        ("facing", "faceing", 15, "did you mean 'facing'"),
        ('"left"', "3", 15, "facing must be one of"),
        ("Goal = {}", "Goal = { size = 2 }", 17, "'size'"),
        ('"$."', '"$A"', None, "'$' and 'A' both fill cell (4, 1)"),
    ],
)
def test_mistakes_that_only_the_game_can_see(world, samples, write, old, new, line, cause):
    level = read_toml(write("a.toml", (samples / "yard.toml").read_text("utf-8").replace(old, new)))
    with pytest.raises(FileError) as caught:
        spawn_level(world, level, components=[Player, Goal])
    assert cause in caught.value.cause
    assert caught.value.line == line
    assert world.state_hash() == World().state_hash()


@pytest.mark.parametrize(
    ("last", "error"),
    [(Body(), CellTaken), (Player(bag=[threading.Lock()]), (TypeError, StateError))],
)
def test_a_failure_changes_nothing(world, last, error):
    player = Player()
    entity = world.spawn(Position(2, 0), Body(), player)
    before = world.state_hash()
    with pytest.raises(error):
        spawn_level(world, TextLevel("aab", {"a": Body(), "b": last}))
    assert world.state_hash() == before
    assert world.get(entity, Player) is player
    assert world.spawn(Position(0, 0), Body()) == entity + 1


def test_solid_layers(world, samples):
    spawned = spawn_level(world, read_tiled(samples / "yard.tmx"), solid=["ground", "things"])
    walls, slope = spawned["ground"]
    assert world.get(walls, Body).static
    assert world.cells(walls) == [(0, 2), (1, 2), (3, 0), (3, 2)]
    assert world.get(slope, LineCollider) == LineCollider([(2, 3), (3, 3), (3, 2.5)], closed=True)
    sizes = [len(world.get(each, LineCollider).points) for each in spawned["things"]]
    assert sizes == [4, 2, 32]


def test_nothing_is_solid_unless_asked(world, samples):
    assert spawn_level(world, read_tiled(samples / "yard.tmx")) == {}
    assert world.state_hash() == World().state_hash()


def test_a_tiled_legend(world, samples):
    legend = {
        "long": lambda thing: Body(weight=thing.properties["weight"]),
        "crate": Body(),
        "mirror": Reflector(),
        "things": Goal(),
        "absent": Goal(),
    }
    level = read_tiled(samples / "yard.tmx")
    spawned = spawn_level(world, level, legend=legend, solid=["ground", "things"])
    assert cells(world, spawned["long"]) == [[(0, 1), (1, 1)]]
    assert world.get(spawned["long"][0], Body).weight == 2
    assert not world.has(spawned["long"][0], LineCollider)
    assert cells(world, spawned["crate"]) == [[(3, 0)]]
    assert cells(world, spawned["things"])[0] == [(2, 1)]
    assert spawned["absent"] == []
    ((mirror, (position, line, _)),) = world.query(Position, LineCollider, Reflector)
    assert ([mirror], position) == (spawned["mirror"], Position(1, 0))
    assert line.points == ((0, 0), (1, 1))


def tiled(write, body):
    size = 'width="2" height="1" tilewidth="10" tileheight="10"'
    return read_tiled(write("map.tmx", f"<map {size}>{body}</map>"))


def test_solid_layers_share_one_body_at_the_nearest_cells(world, write):
    layer = '<layer name="{}" offsetx="{}" width="2" height="1"><data>1,1</data></layer>'
    level = tiled(write, layer.format("a", 4) + layer.format("b", -6))
    spawned = spawn_level(world, level, solid=["a", "b"])
    assert spawned["a"] == spawned["b"]
    assert cells(world, spawned["a"]) == [[(-1, 0), (0, 0), (1, 0)]]


@pytest.mark.parametrize(
    ("thing", "entry", "expected"),
    [
        ('x="5" y="5" width="10" height="10">', [], [(0, 0)]),
        ('x="11" y="-4" width="2" height="2">', [], [(1, -1)]),
        ('x="10" width="20" height="10" rotation="90">', [], [(0, 0), (0, 1)]),
        ('><polygon points="0,0 22,0 0,22"/>', [], [(0, 0), (0, 1), (1, 0)]),
        ('width="30" height="30">', [Shape([(0, 0), (5, 0)])], [(0, 0), (5, 0)]),
    ],
)
def test_the_cells_of_an_object(world, write, thing, entry, expected):
    level = tiled(write, f'<objectgroup name="a"><object {thing}</object></objectgroup>')
    assert cells(world, spawn_level(world, level, legend={"a": entry})["a"]) == [expected]


def test_a_vast_object_is_refused(world, write):
    level = tiled(write, '<objectgroup name="a"><object width="1e9" height="99"/></objectgroup>')
    with pytest.raises(FileError, match="over the limit"):
        spawn_level(world, level, legend={"a": Body()})


def test_bad_arguments(world, samples):
    with pytest.raises(InvalidValue, match="did you mean 'ground'"):
        spawn_level(world, read_tiled(samples / "yard.tmx"), solid=["Ground"])
    with pytest.raises(InvalidType, match=r"levels\[0\]"):
        spawn_level(world, read_levels(samples / "pair.sok"))
    with pytest.raises(InvalidType, match="list of classes"):
        spawn_level(world, read_toml(samples / "yard.toml"), components=[Goal()])
    with pytest.raises(InvalidValue, match="called Body"):
        spawn_level(world, read_toml(samples / "yard.toml"), components=[type("Body", (), {})])
