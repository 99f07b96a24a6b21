import struct
import sys

import esper
import numpy as np
import pytest

from jostle.components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Look,
    Position,
    Ray,
    Reflector,
    Rotator,
    Sensor,
    Shape,
    Vision,
    Weld,
)
from jostle.engine import FileError, InvalidType, InvalidValue, World
from jostle.systems import physics
from jostle.systems import view as drawing
from jostle.systems.view import Camera
from jostle.systems.view._scene import cells as dots

RED, GREEN = (200, 0, 0), (0, 200, 0)


@pytest.fixture
def world():
    return World(physics())


@pytest.fixture
def draw(pygame, world):
    """Draws the world, and gives a function from a point of the grid to the colour there."""

    def draw(*, center=(4, 4), scale=40, sprites=None, **options):
        surface, camera = pygame.Surface((400, 400)), Camera(center=center, scale=scale)
        drawing.View(world, camera=camera, sprites=sprites).draw(surface, **options)
        return lambda *point: tuple(surface.get_at([int(v) for v in camera.to_screen(point)]))[:3]

    return draw


def near(color, wanted):
    return np.abs(np.subtract(color, wanted)).max() <= 6


def bright(color):
    return max(color) > 180


def test_a_body_of_many_cells_is_one_piece(world, draw):
    world.spawn(Position(1, 1), Shape([(0, 0), (1, 0), (0, 1)]), Body(), Look(RED))
    world.spawn_many([(4, 1), (5, 1)], Body(), Look(RED))
    at = draw()
    assert near(at(2, 1.5), RED) and near(at(1.5, 2), RED)
    assert not near(at(5, 1.5), RED), "two bodies need a gap between them"
    assert not near(at(2.5, 2.5), RED) and not near(at(1.99, 1.99), RED)


def test_each_built_in_kind_shows_without_a_look(world, draw):
    empty = draw()
    kinds = [Body(), Body(static=True), ForceField(Direction.UP), Sensor(), Shape([(0, 0)])]
    for x, kind in enumerate(kinds):
        world.spawn(Position(x, 0), kind)
    world.spawn(LineCollider([(5, 0.5), (6, 0.5)]))
    at = draw()
    colors = [at(x + 0.5, 0.5) for x in range(6)]
    assert all(color != empty(x + 0.5, 0.5) for x, color in enumerate(colors))
    assert len(set(colors)) == 6


def test_bodies_lie_over_the_ground_whatever_their_ids(world, draw):
    world.spawn(Position(1, 1), Body(), Look(RED))
    world.spawn(Position(1, 1), Shape.rectangle(2, 1), Look(GREEN, figure="block"))
    at = draw()
    assert near(at(1.5, 1.5), RED) and near(at(2.5, 1.5), GREEN)


@pytest.mark.parametrize(("alpha", "middle"), [(0, 1.5), (0.5, 2.0), (1, 2.5)])
def test_a_move_is_eased_between_cells(world, draw, alpha, middle):
    world.push(world.spawn(Position(1, 1), Body(), Look(RED)), Direction.RIGHT)
    world.step()
    at = draw(alpha=alpha)
    assert [near(at(middle + dx, 1.5), RED) for dx in (-0.6, -0.35, 0.35, 0.6)] == [0, 1, 1, 0]


def test_passes_are_shown_one_by_one(world, draw):
    world.push(world.spawn(Position(1, 1), Body(), Look(RED)), Direction.DOWN)
    world.push(world.spawn(Position(4, 1), Body(), Look(RED)), Direction.RIGHT)
    world.step()
    shown = [draw(passes=count) for count in range(3)]
    arrived = [(near(at(1.5, 2.5), RED), near(at(5.5, 1.5), RED)) for at in shown]
    assert arrived == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize(("alpha", "x"), [(0, 3.5), (0.5, 4.0), (1, 4.5)])
@pytest.mark.parametrize(("line", "y"), [([(0, 1), (1, 0)], 2), ([(0, 0), (1, 1)], 7)])
def test_a_beam_keeps_up_with_a_sliding_mirror(world, draw, alpha, x, line, y):
    world.spawn(Position(0, 4), Ray(Direction.RIGHT, bounces=1))
    mirror = world.spawn(Position(3, 4), Body(), LineCollider(line), Reflector())
    world.push(mirror, Direction.RIGHT)
    world.step()
    at = draw(alpha=alpha)
    assert [place for place in (3.5, 4.0, 4.5) if bright(at(place, y))] == [x]
    assert not bright(at(7, 4.5))


def test_a_sliding_body_cuts_a_beam_only_once_it_is_in_it(world, draw):
    world.spawn(Position(0, 4), Ray(Direction.RIGHT))
    world.push(world.spawn(Position(3, 3), Body()), Direction.DOWN)
    world.step()
    assert [bright(draw(alpha=alpha)(7, 4.5)) for alpha in (0.2, 0.8)] == [True, False]


def test_beams_and_lines_from_far_away_cross_the_screen(world, draw):
    world.spawn(Position(-(10**9), 1), Ray(Direction.RIGHT))
    world.spawn(Position(-(10**9), 2), Ray(Direction.LEFT))
    world.spawn(LineCollider([(-1e9, 6), (1e9, 6)]), Look(GREEN))
    at = draw()
    assert bright(at(4, 1.5)) and not bright(at(4, 2.5)) and near(at(4, 6), GREEN)


def test_vision_lights_its_cone_up_to_a_wall(world, draw):
    world.spawn(LineCollider([(4, 0), (4, 4.5)]))
    dark = draw()
    world.spawn(Position(1, 4), Body(), Vision(6, fov=90))
    at = draw()
    points = [(3.2, 4.2), (5.2, 5.2), (5.2, 3.7), (1.5, 6.5), (8.2, 5.2)]
    assert [at(*point) != dark(*point) for point in points] == [1, 1, 0, 0, 0]


def test_a_weld_is_a_strap(world, draw):
    pair = world.spawn_many([(1, 1), (2, 1)], Body())
    assert not bright(draw()(2, 1.46))
    world.spawn(Weld(*pair))
    assert bright(draw()(2, 1.46))


def test_sprites_come_by_name_or_from_a_file(pygame, world, draw, tmp_path):
    red, green = pygame.Surface((4, 4)), pygame.Surface((90, 90))
    red.fill(RED)
    green.fill(GREEN)
    pygame.image.save(green, tmp_path / "green.png")
    world.spawn(Position(1, 1), Body(), Look(sprite="hero"))
    world.spawn(Position(2, 1), Look(sprite=tmp_path / "green.png"))
    at = draw(sprites={"hero": red})
    assert near(at(1.02, 1.02), RED) and near(at(2.95, 1.95), GREEN)
    with pytest.raises(FileError, match="hero"):
        draw()


@pytest.mark.parametrize("scale", [0.5, 3, 7.5])
def test_a_crowd_is_drawn_as_dots_in_each_ones_colour(world, draw, scale):
    cells = np.indices((20, 20)).reshape(2, -1).T
    ids = world.spawn_many(cells, Body(), [Look(RED if x < 10 else GREEN) for x, _ in cells])
    at = draw(center=(10, 10), scale=scale)
    assert (at(4.5, 9.5), at(15.5, 9.5)) == (RED, GREEN) and at(25, 9) not in (RED, GREEN)
    for entity in ids[:200]:
        world.add(entity, Look(GREEN))
    assert draw(center=(10, 10), scale=scale)(4.5, 9.5) == GREEN


def test_dots_without_a_look_have_their_own_colours_and_share_the_work(world, draw, monkeypatch):
    body = Body()
    kinds = [
        lambda: [ForceField(Direction.RIGHT)],
        lambda: [Sensor()],
        lambda: [body],
        lambda: [body, Reflector()],
        lambda: [Body(static=True)],
    ]
    for x, kind in enumerate(kinds):
        for y in range(30):
            world.spawn(Position(x, y), *kind())
    world.spawn_many([(5, 0), (6, 0)], [Rotator(), Rotator(active=False)])
    asked, style_of = [], dots.style_of
    monkeypatch.setattr(dots, "style_of", lambda parts: asked.append(1) or style_of(parts))
    at = draw(scale=3)
    assert len({at(x + 0.5, 0.5) for x in range(8)}) == 8
    assert len(asked) == 7


@pytest.mark.parametrize("kind", ["png", "tif", "bmp", "gif", "jpg", "tga", "pcx", "pgm", "svg"])
def test_a_sprite_over_the_limit_is_never_decoded(pygame, world, draw, tmp_path, monkeypatch, kind):
    path = tmp_path / f"vast.{kind}"
    if kind == "svg":
        path.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="17000" height="2"/>')
    else:
        pytest.importorskip("PIL.Image").new("L", (17_000, 2)).save(path)
    world.spawn(Position(1, 1), Look(sprite=path))
    monkeypatch.delattr(pygame.image, "load")
    with pytest.raises(FileError, match="17,000 x 2 is over the limit"):
        draw()


def os2_bitmap(width, height):
    header = struct.pack("<IHHIIHHHH", 42, 0, 0, 26, 12, width, height, 1, 24)
    return b"BM" + header + (bytes(RED[::-1]) * 2 + bytes(2)) * 2


@pytest.mark.parametrize("has_pillow", [True, False])
def test_an_os2_bitmap_is_not_taken_for_a_vast_one(world, draw, tmp_path, monkeypatch, has_pillow):
    if not has_pillow:
        monkeypatch.setitem(sys.modules, "PIL", None)
    (tmp_path / "a.bmp").write_bytes(os2_bitmap(2, 2))
    world.spawn(Position(1, 1), Look(sprite=tmp_path / "a.bmp"))
    assert draw()(1.5, 1.5) == RED


def test_a_vast_os2_bitmap_is_refused_by_its_true_size(world, draw, tmp_path):
    pytest.importorskip("PIL")
    (tmp_path / "a.bmp").write_bytes(os2_bitmap(17_000, 2))
    world.spawn(Position(1, 1), Look(sprite=tmp_path / "a.bmp"))
    with pytest.raises(FileError, match="17,000 x 2 is over the limit"):
        draw()


def test_only_what_is_on_screen_is_read(world, draw):
    """A sprite that cannot be loaded raises as soon as anything tries to draw it."""
    world.spawn_many([(x, 500) for x in range(50)], Body(), Look(sprite="missing"))
    world.spawn(Position(500, 0), Look(sprite="missing"))
    draw()
    with pytest.raises(FileError):
        draw(center=(4, 500))


def test_the_default_camera_fits_even_a_far_flung_world(pygame, world):
    world.spawn_many([(-(2**30), -5), (2**30, 2**29)], Body(), Look(RED))
    surface = pygame.Surface((400, 300))
    drawing.View(world).draw(surface)
    assert (pygame.surfarray.array3d(surface) == RED).all(axis=2).sum() == 2


def test_the_camera_follows_a_sliding_body_and_outlives_it(pygame, world):
    runner = world.spawn(Position(0, 0), Body(), Force(Direction.RIGHT))
    view, surface = drawing.View(world), pygame.Surface((99, 99))
    view.camera.follow(runner)
    world.step()
    view.draw(surface, alpha=0.5)
    assert view.camera.center == (1.0, 0.5)
    world.despawn(runner)
    view.draw(surface, alpha=0.5)


def test_drawing_changes_nothing_and_can_keep_a_background(pygame, world):
    world.spawn(Position(0, 0), Body(), Force(Direction.RIGHT), Ray(Direction.UP), Vision(2))
    world.step()
    before, surface = world.state_hash(), pygame.Surface((400, 400))
    surface.fill(GREEN)
    drawing.View(world, camera=Camera()).draw(surface, alpha=0.3, floor=False)
    assert world.state_hash() == before and surface.get_at((0, 399))[:3] == GREEN


def test_bad_arguments_are_named(pygame, world, draw):
    with pytest.raises(InvalidValue, match="alpha"):
        draw(alpha=2)
    with pytest.raises(InvalidType, match="Surface"):
        drawing.View(world).draw(None)
    with pytest.raises(InvalidType, match="World"):
        drawing.View(None)


def test_light_is_worked_out_only_when_it_changes_and_can_be_seen(pygame, world, monkeypatch):
    from jostle.systems.view._scene import beam_paths, light

    eyes, beams = [], []
    see, trace = light.visibility, beam_paths.traces_of
    monkeypatch.setattr(light, "visibility", lambda *a, **k: eyes.append(a[1]) or see(*a, **k))
    monkeypatch.setattr(beam_paths, "traces_of", lambda *a: beams.append(trace(*a)) or beams[-1])
    world.spawn(Position(4, 4), Vision(3))
    world.spawn(Position(20, 4), Vision(30, facing=(1, 0), fov=90))
    world.spawn(Position(90, 4), Vision(30))
    near = world.spawn(Position(30, 5), Ray((-1, 0)))
    world.spawn(Position(30, 6), Ray((-1, 0), max_distance=5))
    world.spawn(Position(30, 7), Ray((1, 0), bounces=0))
    view = drawing.View(world, camera=Camera(center=(4, 4), scale=40))
    for _ in range(3):
        view.draw(pygame.Surface((400, 400)))
        world.step()
    assert (eyes, [list(traced) for traced in beams]) == ([(4.5, 4.5)], [[near]])


def test_a_view_that_is_kept_draws_what_a_new_one_does(pygame, world):
    guard = world.spawn(Position(1, 4), Body(), Vision(6, fov=120), Ray((1, 0), bounces=2))
    crate = world.spawn(Position(4, 4), Body())
    start, camera = world.snapshot(), Camera(center=(4, 4), scale=40)

    def in_esper():
        with world:
            esper.add_component(crate, Position(3, 3))

    changes = [
        lambda: (world.push(crate, Direction.RIGHT), world.step()),
        lambda: world.restore(start),
        lambda: world.add(crate, Reflector(), LineCollider([(0, 0), (1, 1)])),
        lambda: world.add(guard, Ray((1, 1))),
        lambda: world.add(guard, Vision(6, facing=(0, 1), fov=120)),
        lambda: world.spawn_many([(1, 6), (2, 6)], Body()),
        in_esper,
        lambda: world.despawn(crate),
        lambda: camera.pan((150, 0)),
    ]

    def picture(view):
        view.draw(surface := pygame.Surface((400, 400)))
        return pygame.image.tobytes(surface, "RGB")

    kept = drawing.View(world, camera=camera)
    for change in changes:
        before = picture(kept)
        change()
        assert before != picture(kept) == picture(drawing.View(world, camera=camera))
