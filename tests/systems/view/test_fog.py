"""Fog hides what is out of sight."""

import pytest

from jostle.components import Body, Look, Position
from jostle.engine import InvalidValue, World
from jostle.systems import physics, view

pygame = pytest.importorskip("pygame")


class Corridor(view.Game):
    """It has a wall over a crate in each of three columns: in sight, remembered and unknown."""

    asked = 0

    def start(self):
        world = World(physics())
        world.spawn_many([(x, 0) for x in range(3)], Body(static=True), Look("white"))
        world.spawn_many([(x, 1) for x in range(3)], Body(), Look("white"))
        return world

    def fog_cells_in_sight(self, world):
        self.asked += 1
        return None if world.tick else [(0, 0), Position(0, 1)]

    def fog_cells_remembered(self, world):
        return {(1, 0), (1, 1)}


def brightness(loop):
    surface = pygame.Surface((400, 400))
    loop.draw(surface)
    points = (loop.view.camera.to_screen((x + 0.5, y + 0.5)) for y in range(2) for x in range(3))
    return [surface.get_at((int(x), int(y) + 68)).r for x, y in points]


def test_cells_are_clear_dim_or_dark_and_memory_shows_no_movable_body():
    loop = view.Loop(Corridor())
    clear, dim, dark, crate, remembered_crate, unknown_crate = brightness(loop)
    assert clear == crate > 200 > 150 > dim > 60 > max(dark, remembered_crate, unknown_crate)
    brightness(loop)
    assert loop.game.asked == 1
    loop.world.step()
    assert min(brightness(loop)) > 200


def test_bad_cells_are_refused():
    with pytest.raises(InvalidValue, match="in_sight"):
        view.View(World()).set_fog([1, 2, 3])
