"""A Tiled map's art, beside what Tiled's own rasterizer draws."""

import base64
import os
import shutil
import struct
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

from jostle.components import Body, Look, Position
from jostle.engine import InvalidValue, World
from jostle.engine.levels import read_tiled, spawn_level
from jostle.systems import view

pygame = pytest.importorskip("pygame")
EXAMPLES = Path("/usr/share/doc/tiled/examples")
needs_tiled = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)
X, Y, D = 1 << 31, 1 << 30, 1 << 29


def pixels(surface):
    return np.dstack([pygame.surfarray.array3d(surface), pygame.surfarray.array_alpha(surface)])


def share_that_differs(path, tmp_path, layers=None, tolerance=0):
    shown = [word for name in layers or () for word in ("--show-layer", name)]
    command = ["tmxrasterizer", "--no-smoothing", *shown, path, tmp_path / "theirs.png"]
    subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True)
    theirs = pixels(pygame.image.load(tmp_path / "theirs.png")).astype(int)
    ours = pixels(view.map_image(read_tiled(path), layers=layers))
    assert theirs[..., 3].any() and ours.shape == theirs.shape
    return (
        (abs(ours - theirs).max(axis=2) > tolerance) & (ours | theirs)[..., 3].astype(bool)
    ).mean()


@needs_tiled
@pytest.mark.parametrize(
    "name",
    [
        "desert",
        "sewers",
        "perspective_walls",
        "rpg/island",
        "sewer_automap/sewers",
        "sewer_automap/rule_007",
    ],
)
def test_tileds_own_examples(name, tmp_path):
    if not (path := EXAMPLES / f"{name}.tmx").exists():
        pytest.skip("Tiled's examples are not installed")
    layers = [
        layer.name for layer in read_tiled(path).layers if layer.kind == "tiles" and layer.visible
    ]
    assert share_that_differs(path, tmp_path, layers) <= 0.005


@pytest.fixture
def draw_map(tmp_path):
    """It writes a map of 6 by 5 cells of 8 pixels, beside images of noise and of plain colours."""
    rng = np.random.default_rng(1)
    for name, size in {"sheet": (42, 31), "tall": (12, 20), "wide": (17, 8)}.items():
        noise = rng.integers(3, size=(*size, 3)) * 127 + 1
        pygame.image.save(pygame.surfarray.make_surface(noise), tmp_path / f"{name}.png")
    plain = pygame.Surface((24, 8))
    for k, colour in enumerate([RED, GREEN, BLUE]):
        plain.fill(colour, (8 * k, 0, 8, 8))
    pygame.image.save(plain, tmp_path / "plain.png")

    def write(*parts, options=""):
        head = f'<map width="6" height="5" tilewidth="8" tileheight="8" {options}'
        head += ' orientation="orthogonal">'
        (tmp_path / "map.tmx").write_text("\n".join([head, *parts, "</map>"]))
        return tmp_path / "map.tmx"

    return write


def tileset(image="sheet.png", size=(8, 8), options="", inside="", trans=""):
    head = f'<tileset firstgid="1" name="a" tilewidth="{size[0]}" tileheight="{size[1]}" {options}>'
    return f'{head}<image source="{image}" {trans}/>{inside}</tileset>'


def layer(gids, options="", name="A"):
    data = ",".join(map(str, (list(gids) * 30)[:30]))
    head = f'<layer name="{name}" width="6" height="5" {options}>'
    return f'{head}<data encoding="csv">{data}</data></layer>'


FLIPS = [
    tile | flips for flips in (0, X, Y, D, X | Y, X | D, Y | D, X | Y | D) for tile in (1, 0, 2)
]
COLLECTION = """<tileset firstgid="1" name="b" tilewidth="17" tileheight="20" %s>
<tile id="0"><image source="tall.png" width="12" height="20"/></tile>
<tile id="1"><image source="wide.png" width="17" height="8"/></tile></tileset>"""
OBJECTS = f"""<objectgroup name="O" %s>
<object id="1" gid="1" x="10" y="30"/>
<object id="2" gid="{2 | X}" x="4" y="24" width="34" height="16"/>
<object id="3" gid="{1 | Y}" x="24" y="10" width="12" height="20" rotation="90"/>
<object id="4" gid="1" x="30" y="38" visible="0"/></objectgroup>"""
FADED, TINTED = layer([2, 3, 4], 'opacity="0.5"'), layer(range(9), 'tintcolor="#4080ff"')
PICTURE = '<image source="tall.png" trans="010101"/>'
CHUNK = '<chunk x="%d" y="%d" width="16" height="16">' + ",".join("1203" * 64) + "</chunk>"
MAPS = {
    "margins": [tileset(options='margin="1" spacing="2"'), layer(range(13))],
    "transparent": [tileset(trans='trans="ff01ff"'), layer([3]), layer(FLIPS, name="B")],
    "oversized": [tileset(size=(14, 10), inside='<tileoffset x="-3" y="2"/>'), layer(FLIPS)],
    "collection": [COLLECTION % "", layer(FLIPS)],
    "objects": [COLLECTION % "", OBJECTS % ""],
    "aligned objects": [COLLECTION % 'objectalignment="center"', OBJECTS % 'draworder="index"'],
    "opacity": [tileset(), layer([1, 0]), f'<group opacity="0.8">{FADED}</group>'],
    "hidden": [tileset(), layer([1]), f'<group visible="0">{layer([2])}</group>'],
    "tint": [tileset(), f'<group tintcolor="#ff80c0">{TINTED}</group>'],
    "image": [f'<imagelayer name="I" repeatx="1">{PICTURE}</imagelayer>'],
}


@needs_tiled
@pytest.mark.parametrize("name", MAPS)
def test_each_feature_is_drawn_as_tiled_draws_it(name, draw_map, tmp_path):
    tolerance = 2 * (name in ("opacity", "tint"))
    assert share_that_differs(draw_map(*MAPS[name]), tmp_path, tolerance=tolerance) == 0


@needs_tiled
@pytest.mark.parametrize("order", ["right-up", "left-down", "left-up"])
def test_the_order_of_overlapping_tiles(order, draw_map, tmp_path):
    path = draw_map(COLLECTION % "", layer([1, 2, 2, 0]), options=f'renderorder="{order}"')
    assert share_that_differs(path, tmp_path) == 0


@needs_tiled
def test_an_infinite_map_has_the_size_of_its_chunks(draw_map, tmp_path):
    chunks = f'<data encoding="csv">{CHUNK % (-16, 16)}{CHUNK % (16, 0)}</data>'
    path = draw_map(
        tileset(), f'<layer name="A" width="6" height="5">{chunks}</layer>', options='infinite="1"'
    )
    assert share_that_differs(path, tmp_path) == 0


def test_layers_are_chosen_by_name_and_shifted_by_their_offsets(draw_map):
    hidden = layer([2], 'visible="0" offsetx="5"', "B")
    level = read_tiled(
        draw_map(tileset("plain.png"), layer([1]), f'<group name="G" offsetx="4">{hidden}</group>')
    )
    assert view.map_image(level).get_at((20, 20)) == (*RED, 255)
    picture = view.map_image(level, layers=["B"])
    assert (picture.get_size(), picture.get_at((8, 0)).a, picture.get_at((9, 0))[:3]) == (
        (48, 40),
        0,
        GREEN,
    )
    assert not pixels(view.map_image(level, layers=["G"])).any()
    with pytest.raises(InvalidValue, match="unknown layer 'C'"):
        view.map_image(level, layers=["C"])


def test_an_image_may_lie_inside_the_map(draw_map, tmp_path):
    data = base64.b64encode((tmp_path / "plain.png").read_bytes()).decode()
    inside = f'<image format="png"><data encoding="base64">{data}</data></image>'
    path = draw_map(
        f'<tileset firstgid="1" tilewidth="8" tileheight="8">{inside}</tileset>', layer([3])
    )
    assert view.map_image(read_tiled(path)).get_at((0, 0))[:3] == BLUE


def shown(level, scenery=None, scale=40, seconds=0):
    """Return a function that gives the colour at a point, with a white crate in cell (1, 1)."""
    world, surface = World(), pygame.Surface((300, 300))
    spawn_level(world, level, solid=["Walls"] * any(x.name == "Walls" for x in level.layers))
    world.spawn(Position(1, 1), Body(), Look("white"))
    camera = view.Camera(center=(3, 2.5), scale=scale)
    shower = view.View(world, camera=camera, scenery=scenery or view.Scenery(level))
    for moment in 0, seconds:
        shower.draw(surface, seconds=moment)
    return lambda x, y: surface.get_at([int(k) for k in camera.to_screen((x, y))])[:3]


@pytest.mark.parametrize("scale", [2, 5.5, 40])
def test_the_view_draws_layers_under_and_over_the_entities_and_no_bare_walls(draw_map, scale):
    walls, roof = (
        layer([0] * 3 + [3] + [0] * 26, name="Walls"),
        layer([0] * 7 + [2] + [0] * 22, name="Roof"),
    )
    level, white = (
        read_tiled(draw_map(tileset("plain.png"), layer([1]), walls, roof)),
        Look("white").color,
    )
    at = shown(level, scale=scale)
    roofed = shown(level, view.Scenery(level, over=["Roof"]), scale)(1.5, 1.5)
    colours = [at(0.5, 0.5), at(3.5, 0.5), at(1.5, 1.5), roofed]
    # pygame's smooth scaling is a little off at some sizes.
    assert np.allclose(colours, [RED, BLUE, white, GREEN], atol=8 * (scale == 5.5))
    assert shown(level, view.Scenery(level, under=["Walls"]), scale)(0.5, 0.5)[0] < 50


def test_animated_tiles_go_round(draw_map):
    frames = '<frame tileid="1" duration="100"/><frame tileid="2" duration="300"/>'
    animated = tileset("plain.png", inside=f'<tile id="0"><animation>{frames}</animation></tile>')
    level = read_tiled(draw_map(animated, layer([1])))
    assert [shown(level, seconds=s)(0.5, 0.5) for s in (0.05, 0.1, 0.39, 0.41)] == [
        GREEN,
        BLUE,
        BLUE,
        GREEN,
    ]


def test_an_animation_stops_on_a_frame_of_no_length(draw_map):
    frames = "".join(
        f'<frame tileid="{k}" duration="{ms}"/>' for k, ms in [(1, 90), (2, 0), (0, 9)]
    )
    animated = tileset("plain.png", inside=f'<tile id="0"><animation>{frames}</animation></tile>')
    level = read_tiled(draw_map(animated, layer([1])))
    assert [shown(level, seconds=s)(0.5, 0.5) for s in (0.05, 0.095, 0.1, 7)] == [GREEN] + [
        BLUE
    ] * 3


def test_a_frame_has_the_size_of_its_tile(draw_map):
    frame = '<animation><frame tileid="1" duration="9"/></animation></tile>'
    animated = (COLLECTION % "").replace("</tile>", frame, 1)
    level = read_tiled(draw_map(animated, layer([0] * 24 + [1] + [0] * 5)))
    assert view.map_image(level).get_bounding_rect() == (0, 20, 12, 20)


def test_a_transparent_colour_spares_a_half_clear_shadow(draw_map, tmp_path):
    art = pygame.Surface((8, 8), pygame.SRCALPHA)
    art.fill((0, 0, 0, 255))
    art.fill((0, 0, 0, 100), (4, 0, 4, 8))
    pygame.image.save(art, tmp_path / "shade.png")
    level = read_tiled(draw_map(tileset("shade.png", trans='trans="000000"'), layer([1])))
    assert pixels(view.map_image(level))[[1, 6], 1, 3].tolist() == [0, 100]


def test_a_missing_tileset_is_drawn_as_geometry_with_no_second_warning(draw_map):
    lost = '<tileset firstgid="9" source="gone.tsx"/>'
    with pytest.warns(UserWarning, match="gone.tsx is missing"):
        level = read_tiled(draw_map(tileset("plain.png"), lost, layer([9, 0, 0], name="Walls")))
    with warnings.catch_warnings(action="error"):
        assert shown(level)(0.5, 0.5) == Look("slate").color
        assert view.map_image(level).get_at((4, 4))[:3] == Look("slate").color


VAST = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II5B", 90_000, 90_000, 8, 6, 0, 0, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"\x89PNG", "damaged"), (b"", "damaged"), (VAST, "over the limit")],
)
def test_a_lost_image_gets_one_warning_and_the_geometry_is_drawn(
    draw_map, tmp_path, content, cause
):
    if content is not None:
        (tmp_path / "lost.png").write_bytes(content)
    level = read_tiled(draw_map(tileset("lost.png"), layer([1]), layer([2, 0, 0], name="Walls")))
    for draw in view.map_image, shown:
        with pytest.warns(UserWarning, match=f"lost.png: .*{cause}") as caught:
            result = draw(level)
        assert len(caught) == 1
    assert result(0.5, 0.5) == Look("slate").color != result(2.5, 0.5)


def test_art_that_cannot_be_read_leaves_the_geometry(draw_map):
    with warnings.catch_warnings(action="error"):
        level = read_tiled(draw_map(tileset(), layer([1], 'tintcolor="blue"')))
    with pytest.warns(UserWarning, match="map.tmx:3: tintcolor"):
        view.map_image(level)
    assert level.layers[0].count == 30
