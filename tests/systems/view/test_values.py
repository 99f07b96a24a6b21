"""The parts of the view that need no pygame."""

import math

import pytest

from jostle.components import Look, Position, Vision
from jostle.engine import History, InvalidType, InvalidValue, World, saves
from jostle.systems.view import Camera


def test_a_colour_is_the_same_however_it_is_written():
    assert Look("#ff5c6c") == Look("red") == Look([255, 92, 108]) == Look((255, 92, 108, 255))


@pytest.mark.parametrize(
    ("make", "error", "named"),
    [
        (lambda: Look("reed"), InvalidValue, "'reed'"),
        (lambda: Look((0, 0, 256)), InvalidValue, "256"),
        (lambda: Look(7), InvalidValue, "7"),
        (lambda: Look(figure="star"), InvalidValue, "'star'"),
        (lambda: Look(sprite=3), InvalidType, "sprites="),
        (lambda: Look(label=3), InvalidType, "label"),
        (lambda: Vision(-1), InvalidValue, "radius"),
        (lambda: Vision(1, fov=400), InvalidValue, "400"),
        (lambda: Vision(1, facing=(0, 0)), InvalidValue, "facing"),
        (lambda: Camera(scale=0), InvalidValue, "scale"),
        (lambda: Camera().zoom(-1), InvalidValue, "factor"),
        (lambda: Camera().fit((0, 0, math.inf, 1)), InvalidValue, "box"),
    ],
)
def test_bad_values_are_named(make, error, named):
    with pytest.raises(error, match=named):
        make()


def test_looks_survive_undo_and_saves(tmp_path):
    world = World()
    look, vision = Look("red", sprite="hero.png", label="A"), Vision(4, facing=(0, 1), fov=60)
    entity = world.spawn(Position(0, 0), look, vision)
    history = History(world)
    history.checkpoint()
    world.add(entity, Look("blue"))
    history.undo()
    saves.save(world, tmp_path / "save.json")
    loaded = saves.load(tmp_path / "save.json", [])
    assert (loaded.get(entity, Look), loaded.get(entity, Vision)) == (look, vision)


@pytest.mark.parametrize("box", [(0, 0, 20, 10), (-3, 5, -2, 900), (-(2**30), 0, 2**30, 1)])
def test_a_fitted_box_stays_in_view_when_the_size_changes(box):
    camera = Camera()
    camera.fit(box)
    for size in [(800, 600), (300, 900)]:
        camera.resize(size)
        left, top, right, bottom = camera.visible
        assert left <= box[0] and top <= box[1] and right >= box[2] and bottom >= box[3]
        assert max((box[2] - box[0]) / (right - left), (box[3] - box[1]) / (bottom - top)) > 0.6


def test_zoom_keeps_the_point_under_the_mouse():
    camera = Camera(center=(5, 5), scale=20)
    point = camera.to_world((100, 50))
    camera.zoom(2, at=(100, 50))
    assert camera.scale == 40
    assert camera.to_screen(point) == pytest.approx((100, 50), abs=1)


def test_panning_drags_the_picture_and_ends_following():
    camera = Camera(scale=10)
    camera.follow(1)
    x, y = camera.to_screen((0, 0))
    camera.pan((30, -10))
    assert (camera.to_screen((0, 0)), camera.following) == ((x + 30, y - 10), None)
