"""Fog hides what is out of sight."""

import pytest

from jostle.components import Body, LineCollider, Look, Position, Ray, Shape, Vision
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


ROOM = [(x, y) for x in range(8) for y in range(4)]
GLOW = Look("red", figure="diamond", label="!")
CHANGES = {
    "a door goes": lambda world: world.despawn(1),
    "a door is painted": lambda world: world.add(1, Look("red")),
    "loot comes": lambda world: world.spawn(Position(6, 3), GLOW),
    "a wall is dug": lambda world: world.add(2, Shape.rectangle(5, 1)),
    "a fence goes": lambda world: world.despawn(3),
    "a fence comes": lambda world: world.spawn(LineCollider([(3, 2), (3, 4)])),
    "a beam comes": lambda world: world.spawn(Position(7, 3), Ray((-1, 0), max_distance=3)),
    "a guard looks": lambda world: world.spawn(Position(7, 3), Vision(2), Look(figure="none")),
}


@pytest.mark.parametrize("scale", [4, 40])
@pytest.mark.parametrize("change", CHANGES)
def test_what_changes_out_of_sight_shows_only_once_it_is_seen(change, scale):
    world = World()
    world.spawn(Position(6, 2), Body(static=True), Look("orange", figure="crate", label="A"))
    world.spawn(Position(0, 0), Shape.rectangle(8, 1), Body(static=True))
    world.spawn(LineCollider([(5, 1), (5, 4)]))
    own = view.View(world, camera=view.Camera(center=(4, 2), scale=scale))
    surface = pygame.Surface((8 * scale, 4 * scale))

    def picture(in_sight):
        own.set_fog(in_sight, ROOM)
        own.draw(surface, seconds=0)
        return pygame.image.tobytes(surface, "RGB")

    clear, dim = picture(ROOM), picture([(0, 0)])
    CHANGES[change](world)
    assert picture([(0, 0)]) == dim
    assert picture(ROOM) != clear


def test_a_remembered_cell_keeps_the_image_that_the_hook_gave_it():
    world, surface, red = World(), pygame.Surface((80, 40)), pygame.Surface((1, 1))
    chest = world.spawn(Position(1, 0))
    red.fill("red")
    own = view.View(world, camera=view.Camera(center=(1, 0.5), scale=40))
    for in_sight in [(1, 0)], [(0, 0)]:
        own.set_fog(in_sight, [(1, 0)])
        own.draw(surface, image_for=lambda entity, moment: world.get(entity, Position) and red)
        world.despawn_many([chest] if chest in world else [])
    assert 80 < surface.get_at((60, 20)).r < 150 > 5 * surface.get_at((60, 20)).g


def test_a_tall_sprite_from_the_hook_shows_before_its_cell_does():
    image, world, surface = pygame.Surface((16, 128)), World(), pygame.Surface((64, 64))
    image.fill("magenta")
    world.spawn(Position(0, 6), Body())
    own = view.View(world, camera=view.Camera(center=(0.5, 0.5), scale=32))
    own.draw(surface, image_for=lambda entity, moment: view.Sprite(image))
    assert surface.get_at((32, 32)) == pygame.Color("magenta")
