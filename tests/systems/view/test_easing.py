"""Where things are drawn between two ticks."""

import numpy as np
import pytest

from jostle.components import Body, Direction, Force, Look, Position, Rotator, Shape
from jostle.engine import System, World
from jostle.systems import Rotators, physics, view

pygame = pytest.importorskip("pygame")
RED = Look("red", figure="disc")


class Places(System):
    def __init__(self, cell, turns=0):
        self.cell, self.turns = cell, turns

    def update(self, world):
        world.report.claims.place([1], [self.cell], turns=self.turns)


def centre(world, alpha):
    """The middle of all that is red, in cells."""
    surface, shown = pygame.Surface((400, 400)), view.View(world, easing=lambda alpha: alpha)
    shown.fit((0, 0, 10, 10))
    shown.draw(surface, alpha=alpha)
    difference = pygame.surfarray.array3d(surface).astype(int) - RED.color
    pixel = np.argwhere(abs(difference).max(axis=2) <= 6).mean(axis=0)
    return pytest.approx(
        tuple((pixel - shown.camera.to_screen((0, 0))) / shown.camera.scale), abs=0.08
    )


@pytest.mark.parametrize("parts", [[Body()], []])
@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(
    ("cell", "halfway"), [((3, 2), (3, 2.5)), ((3, 3), (3, 3)), ((8, 2), (8.5, 2.5))]
)
def test_a_step_and_a_diagonal_slide_and_a_far_jump_does_not(parts, turns, cell, halfway):
    world = World([Places(cell, turns)])
    world.spawn(Position(2, 2), RED, *parts)
    world.step()
    if turns and cell != (8, 2):  # it swings on an arc, so only its start is simple
        assert centre(world, 0) == (2.5, 2.5)
    else:
        assert centre(world, 0.5) == halfway


@pytest.mark.parametrize("turns", [1, -1])
def test_an_arm_swings_about_its_pivot(turns):
    world = World([Rotators()])
    world.spawn(Position(4, 4), Rotator(turns))
    world.spawn(Position(6, 4), Body(), Shape([(-2, 0), (0, 0)]), RED)
    world.step()
    for alpha in 0, 0.5, 1:
        angle = alpha * turns * np.pi / 2
        assert centre(world, alpha) == (4.5 + np.cos(angle), 4.5 + np.sin(angle))


@pytest.mark.parametrize(
    "teleport", [lambda w: w.add(1, Position(7, 7)), lambda w: w.place([1], [(7, 7)])]
)
@pytest.mark.parametrize("systems", [physics(), [Places((3, 3))]])
def test_a_body_that_moves_and_is_then_teleported_does_not_slide_in(teleport, systems):
    world = World(systems)
    world.spawn(Position(2, 2), Body(), Force(Direction.RIGHT), RED)
    world.step()
    teleport(world)
    assert centre(world, 0) == (7.5, 7.5)
    world.place([1], [(2, 2)])
    world.step()
    assert centre(world, 0) == (2.5, 2.5)  # its next move slides again
