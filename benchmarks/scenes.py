"""The seeded scenes that the benchmarks share."""

import math

import numpy as np
from numpy.typing import NDArray

from jostle.components import Body, Direction, Force, LineCollider
from jostle.engine import World
from jostle.systems import physics

Floats = NDArray[np.float64]


def random_segments(count: int) -> Floats:
    """Of shape (count, 2, 2): 0.5 to 1.5 long, in a square of side 2·sqrt(count)."""
    rng = np.random.default_rng(count)
    starts = rng.uniform(0, 2 * math.sqrt(count), (count, 2))
    steps = unit_vectors(rng, count) * rng.uniform(0.5, 1.5, (count, 1))
    return np.stack([starts, starts + steps], axis=1)


def unit_vectors(rng: np.random.Generator, count: int) -> Floats:
    angles = rng.uniform(0, math.tau, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def random_rays(segments: Floats, count: int) -> tuple[Floats, Floats]:
    rng, points = np.random.default_rng(1), segments.reshape(-1, 2)
    return rng.uniform(points.min(axis=0), points.max(axis=0), (count, 2)), unit_vectors(rng, count)


def world_of(segments: Floats) -> World:
    world = World(physics())
    for segment in segments.tolist():
        world.spawn(LineCollider(segment))
    return world


def crowd_cells(count: int) -> NDArray[np.int64]:
    """30% of a square, in random order."""
    side = math.ceil(math.sqrt(count / 0.3))
    return np.column_stack(
        np.divmod(np.random.default_rng(2).permutation(side * side)[:count], side)
    )


def random_forces(count: int) -> list[Force]:
    forces = [Force(direction) for direction in Direction]
    return [forces[k] for k in np.random.default_rng(3).integers(0, 4, count).tolist()]


def crowd(count: int, rule: str) -> World:
    world = World(physics(rule))
    world.spawn_many(crowd_cells(count), Body(), random_forces(count))
    return world
