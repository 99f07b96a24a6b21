"""50,000 grains fall and spread. Each is an entity; a tick does no Python work for any of them."""

import colorsys
import math

import numpy as np

from .. import Body, Direction, Force, GridGame, Look, Position, Shape, World, physics
from ..systems import can_compile

_GRAINS, _GRAINS_UNCOMPILED = 50_000, 300
_BANDS = 50
_PITCH, _ROCK_RADIUS = 64, 7


class Avalanche(GridGame):
    """`Avalanche` is a cloud of grains above three rows of rocks, in a basin."""

    title = "Avalanche"
    hint = "Every grain is a body that falls, and pushes sideways when it cannot. Scroll to zoom."
    rate = 30
    features = ("alternate", "gravity")

    def __init__(self, *, grains: int | None = None) -> None:
        if grains is None and not can_compile():
            grains = _GRAINS_UNCOMPILED
            self.hint = (
                f"Without numba's compiled kernels, {grains} grains stand in for {_GRAINS:,}."
            )
        grains = _GRAINS if grains is None else grains
        self.grains = grains
        self.size = round(3.1 * math.sqrt(grains)), round(1.8 * math.sqrt(grains))
        self.bounds = 0, 0, *self.size
        self.solution = "." * (self.size[1] * 2 // 3)

    def start(self) -> World:
        """Spawn all the rock as one body, and the grains in bulk."""
        world = World(physics(gravity=Direction.DOWN))
        world.spawn(Position(0, 0), Shape(self._rock()), Body(static=True))
        random, (width, height) = np.random.default_rng(1), self.size
        sky = np.indices((width - 2, height * 2 // 5)).reshape(2, -1).T + np.array([1, 0])
        cells = sky[np.sort(random.permutation(len(sky))[: self.grains])]
        looks = [_look(band / _BANDS) for band in range(_BANDS)]
        forces = Force(Direction.LEFT), Force(Direction.RIGHT)
        world.spawn_many(
            cells,
            Body(),
            [forces[side] for side in random.integers(2, size=len(cells))],
            [looks[band] for band in cells[:, 0] * _BANDS // width],
        )
        return world

    def _rock(self) -> list[list[int]]:
        width, height = self.size
        x, y = np.indices(self.size)
        solid = (x == 0) | (x == width - 1) | (y == height - 1)
        for row, level in enumerate((0.48, 0.58, 0.68)):
            across = np.abs((x + _PITCH // 2 * (row % 2)) % _PITCH - _PITCH // 2)
            solid |= across + np.abs(y - round(level * height)) <= min(_ROCK_RADIUS, height // 20)
        return np.argwhere(solid).tolist()

    def status(self, world: World) -> str:
        """Return how long the last tick took."""
        return f"{self.grains:,} bodies    tick {sum(world.report.seconds) * 1000:.1f} ms"


def _look(share: float) -> Look:
    color = colorsys.hsv_to_rgb((0.5 + 0.65 * share) % 1, 0.6, 1.0)
    return Look([round(255 * part) for part in color])
