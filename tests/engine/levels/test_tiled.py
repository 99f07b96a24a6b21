import base64
import gzip
import json
import math
import struct
import zlib

import numpy as np
import pytest
import zstandard

from jostle.engine.levels import read_tiled

X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
# No flip or turn maps this line onto itself.
HOOK = '<objectgroup><object x="4"><polyline points="0,0 8,4"/></object></objectgroup>'


def tmx(body):
    size = 'width="2" height="2" tilewidth="16" tileheight="16"'
    return f'<map orientation="orthogonal" {size}>\n{body}</map>'


def tileset(attributes="", extra="", height=16):
    return (
        f'<tileset firstgid="1" tilewidth="16" tileheight="{height}" {attributes}>'
        f'{extra}<tile id="0">{HOOK}</tile></tileset>'
    )


def layer(data, attributes='encoding="csv"'):
    return f'<layer name="a" width="2" height="2"><data {attributes}>{data}</data></layer>'


@pytest.fixture
def read(write):
    return lambda body: read_tiled(write("map.tmx", tmx(body)))


@pytest.fixture
def read_object(read):
    return lambda thing, before="": (
        read(f"{before}<objectgroup>{thing}</objectgroup>").layers[0].objects[0]
    )


def test_layers_and_objects(samples):
    level = read_tiled(samples / "yard.tmx")
    assert (level.title, level.width, level.height, level.cell_size) == ("Café", 4, 3, (16, 16))
    summary = [(each.name, each.kind, each.count, each.visible) for each in level.layers]
    assert summary == [("ground", "tiles", 5, True), ("things", "objects", 4, False)]
    _, mirror, start, _ = level.layers[1].objects
    assert (mirror.class_name, mirror.colliders[0].points) == ("mirror", ((1, 0), (2, 1)))
    assert (start.name, start.outline, start.colliders) == ("start", ((2.25, 1.25),), ())


def test_json_equals_xml(samples):
    assert read_tiled(samples / "yard.tmj") == read_tiled(samples / "yard.tmx")


def test_an_object_overrides_its_template_which_overrides_its_tile(samples):
    crate = read_tiled(samples / "yard.tmx").layers[1].objects[0]
    assert (crate.name, crate.class_name) == ("long", "crate")
    assert crate.properties == {"wood": "oak", "weight": 2, "sealed": True}
    assert crate.outline == ((0, 1), (2, 1), (2, 2), (0, 2))


def test_an_infinite_map(samples):
    chunked, zstd, elements, empty = read_tiled(samples / "endless.tmx").layers
    assert chunked.cells.tolist() == [[-2, -2], [0, -2], [-2, -1], [-1, -1], [0, -1], [1, -1]]
    assert zstd.gids.tolist() == [1, X | 2, 1]
    assert (elements.cells.tolist(), empty.count) == ([[1, 0]], 0)


@pytest.mark.parametrize(
    ("name", "compress"),
    [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstandard.compress)],
)
def test_compressions(read, name, compress):
    data = base64.b64encode(compress(struct.pack("<4I", 0, 7, Y | 300, X))).decode()
    (found,) = read(layer(f"\n {data}\n", f'encoding="base64" compression="{name}"')).layers
    assert (found.cells.tolist(), found.gids.tolist()) == ([[1, 0], [0, 1]], [7, Y | 300])


@pytest.mark.parametrize(
    ("flips", "height", "points"),
    [
        (0, 16, ((0.25, 0), (0.75, 0.25))),
        (X, 16, ((0.75, 0), (0.25, 0.25))),
        (Y, 16, ((0.25, 1), (0.75, 0.75))),
        (X | Y, 16, ((0.75, 1), (0.25, 0.75))),
        (DIAGONAL, 16, ((0, 0.25), (0.25, 0.75))),
        (DIAGONAL | X, 16, ((1, 0.25), (0.75, 0.75))),
        (DIAGONAL | Y, 16, ((0, 0.75), (0.25, 0.25))),
        (DIAGONAL | X | Y, 16, ((1, 0.75), (0.75, 0.25))),
        (1 << 28, 16, ((0.25, 0), (0.75, 0.25))),
        (0, 32, ((0.25, -1), (0.75, -0.75))),
        (Y, 32, ((0.25, 1), (0.75, 0.75))),
        (DIAGONAL | X, 32, ((2, 0.25), (1.75, 0.75))),
    ],
)
def test_a_tile_flips_its_shapes(read, flips, height, points):
    (found,) = read(tileset(height=height) + layer(f"{flips | 1},0,0,0")).layers
    assert found.tiles[flips | 1].colliders[0].points == points


@pytest.mark.parametrize(
    ("tiles", "points"),
    [
        (tileset(extra='<tileoffset x="4" y="-8"/>'), ((0.5, -0.5), (1, -0.25))),
        (tileset('tilerendersize="grid"', height=32), ((0.25, 0), (0.75, 0.125))),
        (
            tileset('tilerendersize="grid" fillmode="preserve-aspect-fit"', height=32),
            ((0.375, 0), (0.625, 0.125)),
        ),
    ],
)
def test_a_tileset_shifts_and_scales_its_shapes(read, tiles, points):
    assert read(tiles + layer("1,0,0,0")).layers[0].tiles[1].colliders[0].points == points


@pytest.mark.parametrize(
    ("tiles", "attributes", "points"),
    [
        (tileset(), 'gid="1"', ((2.25, 3), (2.75, 3.25))),
        (tileset(), 'gid="1" width="32" height="64"', ((2.5, 0), (3.5, 1))),
        (tileset(), f'gid="{X | 1}"', ((2.75, 3), (2.25, 3.25))),
        (tileset(), 'gid="1" rotation="90"', ((3, 4.25), (2.75, 4.75))),
        (tileset(), f'gid="{Y | 1}" rotation="-90"', ((2, 3.75), (1.75, 3.25))),
        (tileset('objectalignment="center"'), 'gid="1"', ((1.75, 3.5), (2.25, 3.75))),
        (tileset('objectalignment="topright"'), 'gid="1"', ((1.25, 4), (1.75, 4.25))),
        (tileset(extra='<tileoffset x="4"/>'), 'gid="1" width="32"', ((3, 3), (4, 3.25))),
    ],
)
def test_tile_objects(read_object, tiles, attributes, points):
    thing = read_object(f'<object x="32" y="64" {attributes}/>', tiles)
    assert thing.colliders[0].points == points


def test_a_rectangle_turns_clockwise_about_its_corner(read_object):
    (line,) = read_object('<object x="16" width="32" height="16" rotation="90"/>').colliders
    assert (line.points, line.closed) == (((1, 0), (1, 2), (0, 2), (0, 0)), True)
    (line,) = read_object('<object width="32" height="16" rotation="30"/>').colliders
    assert line.points[1] == pytest.approx((math.sqrt(3), 1))
    assert line.points[3] == pytest.approx((-0.5, math.sqrt(3) / 2))


def test_round_shapes(read_object):
    (ellipse,) = read_object('<object width="64" height="32"><ellipse/></object>').colliders
    x, y = np.transpose(ellipse.points)
    assert ((x - 2) / 2) ** 2 + (y - 1) ** 2 == pytest.approx(np.ones(32))
    (capsule,) = read_object('<object width="32" height="80"><capsule/></object>').colliders
    x, y = np.transpose(capsule.points)
    assert np.hypot(x - 1, y - y.clip(1, 4)) == pytest.approx(np.ones(34))
    assert (y.min(), y.max()) == (0, 5)


def test_text_is_no_collider(read_object):
    assert read_object('<object width="9" height="9"><text>Hi</text></object>').colliders == ()


def test_offsets_of_groups_add_up(read):
    level = read(
        f'<group offsetx="8"><group offsetx="16" offsety="-4">{layer("1,0,0,0")}</group></group>'
    )
    assert level.layers[0].offset == (1.5, -0.25)


def test_property_types(read):
    level = read("""<properties>
        <property name="speed" type="float" value="1.5"/>
        <property name="sign">two\nlines</property>
        <property name="lock" type="class">
          <properties><property name="key" type="object" value="7"/></properties>
        </property></properties>""")
    assert level.properties == {"speed": 1.5, "sign": "two\nlines", "lock": {"key": 7}}


def test_json_from_before_tiled_1_2(write):
    tiles = {"firstgid": 1, "tiles": {"0": {"type": "ice"}}, "tileproperties": {"0": {"grip": 0}}}
    layers = [{"type": "tilelayer", "width": 1, "height": 1, "data": [1]}]
    size = dict.fromkeys(["width", "height", "tilewidth", "tileheight"], 1)
    path = write("old.json", json.dumps({**size, "tilesets": [tiles], "layers": layers}))
    tile = read_tiled(path).layers[0].tiles[1]
    assert (tile.class_name, tile.properties) == ("ice", {"grip": 0})


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (layer("1,2,3"), "calls for 4 tiles, but the data has 3"),
        (layer("1,2,x,4"), "tile ids with commas"),
        (layer("1,2,3,4294967296"), "32 bits"),
        (layer(""), "has no data"),
        (layer("A!", 'encoding="base64"'), "not valid base64"),
        (layer("AAAA", 'encoding="base64" compression="lzma"'), "'lzma'"),
        (layer("AAAA", 'encoding="base64" compression="zstd"'), "layer 'a'"),
        ('<tileset firstgid="1" source="map.tmx"/>', "not a Tiled tileset"),
        ('<objectgroup><object template="gone.tx"/></objectgroup>', "template gone.tx"),
        ('<objectgroup><object x="nan"/></objectgroup>', "x must be a number"),
        ('<objectgroup><object x="1e11"/></objectgroup>', "over the limit"),
        ("<layer>", "invalid XML"),
    ],
)
def test_a_wrong_map_is_refused_with_its_line(write, refusal, body, cause):
    error = refusal(read_tiled, write("map.tmx", tmx(body)))
    assert cause in error.cause
    assert error.line == 2


def test_a_missing_tileset_gets_one_warning_and_the_map_opens(write):
    lost = '<tileset firstgid="%d" source="old\\gone.tsx"/>'
    things = '<objectgroup><object gid="6" y="16" width="16" height="16"/></objectgroup>'
    path = write("map.tmx", tmx(tileset() + lost % 5 + lost % 9 + layer("1,5,0,9") + things))
    with pytest.warns(UserWarning, match=r"map.tmx:2: tileset old.gone.tsx is missing") as caught:
        tiles, objects = read_tiled(path).layers
    assert (len(caught), tiles.gids.tolist(), list(tiles.tiles)) == (1, [1, 5, 9], [1])
    assert sorted(objects.objects[0].outline) == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_other_orientations_are_refused_by_name(write, refusal):
    path = write("map.tmx", tmx("").replace("orthogonal", "isometric"))
    assert "isometric" in refusal(read_tiled, path).cause
