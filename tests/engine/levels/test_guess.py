"""What is taken as solid in a map that does not say."""

import pytest

from jostle.components import Body, LineCollider, Position, Sensor
from jostle.engine import World
from jostle.engine.levels import guess_solid, read_tiled, spawn_level

SQUARE = '<objectgroup><object width="8" height="8"/></objectgroup>'
FLAG = '<properties><property name="collides" type="bool" value="true"/></properties>'


def layer(name, *gids):
    data = ",".join(map(str, [*gids, *gids[-1:] * 25][:25]))
    return f'<layer name="{name}" width="5" height="5"><data encoding="csv">{data}</data></layer>'


def objects(*options):
    listed = "".join(f'<object width="8" height="8" {each}/>' for each in options)
    return f'<objectgroup name="Things">{listed}</objectgroup>'


@pytest.mark.parametrize(
    ("tile", "layers", "cells", "lines", "why"),
    [
        (
            SQUARE,
            [layer("Town", 2, 1), layer("Walls", 0, 0, 1, 0)],
            [(2, 0)],
            0,
            "named as solid: 'Walls'",
        ),
        (SQUARE, [layer("Town", 1, 2, 1)], [(1, 0)], 0, "marked or shaped as solid in 'Town'"),
        (FLAG, [layer("Town", 2, 1), layer("Trees", 0, 1, 0)], [(0, 0)], 0, "'Town'"),
        (
            "",
            [layer("Town", 1), objects('name="Wall"', 'type="Collision"', 'name="Exit"')],
            [],
            2,
            "'Things'",
        ),
        (
            "",
            [layer("Town", 1), layer("Trees", 1, 0), layer("Over", 0, 1, 0)],
            [(0, 0)],
            0,
            "room: 'Trees'",
        ),
        ("", [layer("Ground", 1, 1, 0)], [(0, 0), (1, 0)], 0, "'Ground'"),
        ("", [layer("Town", 1), objects("", 'name="Exit"')], [], 1, "without a name in 'Things'"),
        ("", [layer("Town", 1)], [], 0, "nothing"),
        (SQUARE, [layer("Town", 2)], [], 0, "nothing"),
        ("", [layer("Wall", 1), layer("Collision", 0, 1, 0)], [(1, 0)], 0, "solid: 'Collision'"),
        ("", [layer("wall decor", 1, 0), layer("solid", 0, 1, 0)], [(1, 0)], 0, "solid: 'solid'"),
        ("", [layer("BG_walls", 1, 0), layer("Walls", 0, 1, 0)], [(1, 0)], 0, "solid: 'Walls'"),
        ("", [layer("Walls", 1, 0), layer("Collision", 0, 1, 0)], [(0, 0), (1, 0)], 0, "'Walls', "),
        ("", [layer("Back wall", 1, 0), layer("Collision", 0)], [(0, 0)], 0, "'Back wall'"),
        ("", [layer("NoCollision", 1, 0), layer("Walls", 0, 1, 0)], [(1, 0)], 0, "solid: 'Walls'"),
        (
            "",
            [
                layer("Walls", 1, 0),
                objects('name="collision"', 'type="Wall_2"', 'name="wall torch"'),
            ],
            [(0, 0)],
            2,
            "'Walls', and the objects so called in 'Things'",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not taken as solid")
def test_the_guess(tile, layers, cells, lines, why, tmp_path):
    tileset = (
        f'<tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="1">{tile}</tile></tileset>'
    )
    head = '<map orientation="orthogonal" width="5" height="5" tilewidth="8" tileheight="8">'
    (tmp_path / "a.tmx").write_text("".join([head, tileset, *layers, "</map>"]))
    guess, world = guess_solid(read_tiled(tmp_path / "a.tmx")), World()
    spawn_level(world, guess.level, solid=guess.layers)
    assert [cell for wall, _ in world.query(Body) for cell in world.cells(wall)] == cells
    assert len(world.query(LineCollider)) == lines and why in guess.why


CAVE = [1] * 11 + [0] * 3 + [1]
PROPS = objects("").replace("Things", "Solid props")
STATED = '<properties><property name="solid" type="bool" value="false"/></properties><data'


@pytest.mark.parametrize(
    ("layers", "solid", "left_out"),
    [
        ([layer("Walls", *CAVE), PROPS], ["Walls", "Solid props"], []),
        ([layer("Walls", *CAVE), layer("Collision", 1, 0)], ["Walls", "Collision"], []),
        *(
            ([layer(name, 1, 0), layer(other, 0, 1, 0)], [name, other], [])
            for name, other in [
                ("Back wall", "Side walls"),
                ("Foreground walls", "Solids"),
                ("Floor blocks", "Collision"),
                ("Decorated walls", "Collision"),
            ]
        ),
        ([layer("BackgroundWalls", 1, 0), PROPS], ["Solid props"], ["BackgroundWalls"]),
        ([layer("wallsBG", 1, 0), layer("Walls", 0, 1, 0)], ["Walls"], ["wallsBG"]),
        ([layer("Wall", 1), layer("Platforms", 1, 0)], ["Platforms"], ["Wall"]),
        ([layer("Wall", 0, 1), layer("Collision", 1, 0)], ["Collision"], ["Wall"]),
        ([layer("NoCollision", 1, 0), layer("Trees", 1, 0)], ["Trees"], ["NoCollision"]),
        ([layer("Walls", 1, 0).replace("<data", STATED), PROPS], ["Solid props"], []),
    ],
)
def test_only_a_backdrop_is_left_out_and_that_is_said(layers, solid, left_out, write, recwarn):
    head = '<map orientation="orthogonal" width="5" height="5" tilewidth="8" tileheight="8">'
    path = write("a.tmx", "".join([head, '<tileset firstgid="1"/>', *layers, "</map>"]))
    assert list(guess_solid(read_tiled(path)).layers) == solid
    assert [str(warning.message) for warning in recwarn] == [
        f"{path}: the layer {name!r} is not taken as solid, in spite of its name"
        for name in left_out
    ]


@pytest.mark.parametrize("keys", [("crate", "gate"), ("Props", "Things")])
def test_what_is_marked_is_spawned_once(keys, write):
    tileset = f'<tileset firstgid="1"><tile id="1" type="crate">{FLAG}</tile></tileset>'
    gate = f'<object name="gate" x="16" width="8" height="8">{FLAG}</object>'
    things = f'<objectgroup name="Things">{gate}</objectgroup>'
    head = '<map orientation="orthogonal" width="5" height="5" tilewidth="8" tileheight="8">'
    path = write("a.tmx", "".join([head, tileset, layer("Props", 2, 0), things, "</map>"]))
    guess, world = guess_solid(read_tiled(path)), World()
    legend = dict(zip(keys, [Body(), Sensor()], strict=True))
    spawned = spawn_level(world, guess.level, solid=guess.layers, legend=legend)
    (crate,), (gate,) = (spawned[key] for key in keys)
    assert world.components(crate) == [Body(), Position(0, 0)]
    assert world.has(gate, LineCollider) and len(world.query()) == 2
