"""The line index's coarse tests and turned grids may only ever rule out what is truly missed."""

import math
import random
from types import SimpleNamespace

import numpy as np
import pytest
from models.exact import Colliders, exact, lines_of, shared_points

from jostle.components import Body, Direction, LineCollider, Position
from jostle.engine import Cause, InvalidValue, World, spatial
from jostle.engine._kernels.packing import piece_of, spot_of
from jostle.engine._kernels.vectors import UNIT_HEADING, pieces_ahead
from jostle.engine._world import internals_of

SIDE = 400


def long_lines(kind, rng, count=90, offset=0):
    """Lines across one area. Their ends are on quarters, so they touch cells' centres exactly."""

    def across():
        return rng.randrange(4 * SIDE) / 4

    world = World()
    for k in range(count):
        start = k * 3 + 0.5
        ends = {
            "parallel": [(0.5, start), (SIDE + 0.5, start + SIDE)],
            "level": [(0, start), (SIDE, start)],
            "woven": [(0.5, start + k % 2 * SIDE), (SIDE + 0.5, start + (1 - k % 2) * SIDE)],
            "fan": [(0.5, 0.5), (across(), SIDE)],
            "chords": rng.choice(
                [[(0, across()), (SIDE, across())], [(across(), 0), (across(), SIDE)]]
            ),
            "narrow": [(-1e6, start - 1e6), (1e6, start + 1e6)],
        }[kind]
        world.spawn(LineCollider([(x + offset, y + offset) for x, y in ends]))
    return world


KINDS = ["parallel", "level", "woven", "fan", "chords", "narrow"]


def index_of(world):
    return internals_of(world).state.store.scene().lines


@pytest.mark.parametrize("offset", [0, 2**30 - 2000])
@pytest.mark.parametrize("kind", KINDS)
def test_rays_among_long_lines_match_brute_force(kind, offset):
    rng = random.Random(1)
    world = long_lines(kind, rng, offset=offset)
    model, rays = Colliders(world), []
    for _ in range(30):
        origin = [offset + rng.randrange(-40, 2 * SIDE) / 2 for _ in range(2)]
        end = rng.choice(rng.choice(lines_of(world, rng.randint(1, 90))))
        at_an_end = float(end[0]) - origin[0], float(end[1]) - origin[1]
        rays.append((origin, rng.choice([at_an_end, (1, 1), (0, -1), (rng.random(), -0.3)])))
    batch = world.raycast_many(*zip(*rays, strict=True))
    for i, ray in enumerate(rays):
        every = spatial.raycast_all(world, *ray)
        assert [hit.entity for hit in every] == [entity for entity, _ in model.hits(*ray)]
        assert batch[i] == world.raycast(*ray) == (every[0] if every else None)
    assert len(set(batch.entity)) > 5


@pytest.mark.parametrize("kind", KINDS)
def test_steps_and_crossings_among_long_lines_match_brute_force(kind):
    rng = random.Random(2)
    world = long_lines(kind, rng)
    lines = {entity: lines_of(world, entity)[0] for entity in range(1, 91)}
    stopped = 0
    for _ in range(60):
        x, way = rng.randrange(100), rng.choice(list(Direction))
        y = x + rng.randrange(150)
        start, end = (x + 0.5, y + 0.5), (x + 0.5 + way[0], y + 0.5 + way[1])
        met = [e for e in lines if shared_points(start, end, *lines[e]) not in ([], [exact(start)])]
        found = spatial.barred(world, (x, y), way)
        assert (found and tuple(found)) == ((Cause.LINE, met[0]) if met else None)
        stopped += bool(met)
    assert stopped > 3
    for ends in ([(30, 50.5), (90, 200)], [(-1e14, 100.25), (1e14, 100.25)]):
        other = world.spawn(LineCollider(ends))
        crossed = {each.a for each in spatial.crossings(world) if each.b == other}
        assert crossed == {e for e in lines if shared_points(*ends, *lines[e])}
        world.despawn(other)


@pytest.mark.compiled
@pytest.mark.parametrize("kind", ["parallel", "level", "woven", "narrow"])
def test_a_cell_holds_few_of_thousands_of_long_lines(kind):
    """A step tests all that its cell holds, so this is what keeps a tick among them linear."""
    lines = index_of(long_lines(kind, random.Random(3), count=3000))
    cells = int((lines.nodes["columns"] * lines.nodes["bands"]).sum())
    held = np.diff(lines.starts[: cells + 1])
    assert len(lines.nodes) < 8 and held.max() < 40 and held.sum() < 15 * 3000


def test_the_vector_test_rules_out_pieces_aside_and_behind():
    def piece(x0, y0, x1, y1):
        return SimpleNamespace(piece=piece_of(spot_of(x0, y0), spot_of(x1, y1)))

    pieces = [
        piece(3000, 0, 3000, 4095),  # across
        piece(3000, 0, 4000, 1900),  # to one side
        piece(3000, 2100, 0, 4095),  # to the other
        piece(900, 0, 900, 4095),  # behind
        piece(0, 2000, 1000, 2000),  # along the ray, as far as its start
        piece(4095, 2000, 4095, 4095),  # touched at its end
        piece(3000, 0, 3000, 4095),  # in another cell
    ]
    assert pieces_ahead(pieces, 0, 6, spot_of(1000, 2000), spot_of(UNIT_HEADING, 0)) == 0b110001


@pytest.mark.compiled
@pytest.mark.parametrize("length", [0.01, 1, 30])
def test_no_ray_aimed_at_a_lines_end_passes_it(length):
    """These rays only just touch, which is where a coarse test could go wrong."""
    rng, world = np.random.default_rng(4), World()
    ends = rng.integers(0, 100 * 1024, (600, 2)) / 1024  # so that the aims are exact
    for end, turn in zip(ends, rng.uniform(0, math.tau, 600), strict=True):
        world.spawn(LineCollider([end, end + length * np.array([math.cos(turn), math.sin(turn)])]))
    aims = rng.integers(-6000, 6000, (60_000, 2)) / 1024 + 1 / 2048
    hits = world.raycast_many(np.tile(ends, (100, 1)) - aims, aims)
    assert (hits.distance <= np.hypot(*aims.T) * (1 + 1e-9)).all()


@pytest.mark.parametrize("with_bodies", [False, True])
def test_a_batch_of_several_waves_is_its_rays_one_by_one(with_bodies):
    rng, world = np.random.default_rng(5), World()
    for count, spread in ((400, 40), (40, 3), (3, 1e7), (9, 40)):
        for start in np.round(rng.uniform(0, spread, (count, 2)) * 2) / 2:
            line = LineCollider(
                [start, start + rng.choice([-1, 0.5, 0, 2], 2)], layer=count % 3 + 1
            )
            world.spawn(line)
        world.raycast((0, 0), (1, 0))  # each of these becomes a tier of its own
    if with_bodies:
        world.spawn_many({tuple(cell) for cell in rng.integers(0, 40, (40, 2))}, Body())
        world.spawn(Position(-3, -3), Body())
    origins = np.round(rng.uniform(-5, 45, (700, 2)) * 4) / 4
    origins[::50] *= 1e12
    directions = rng.choice([-2, -1, 0, 0.3, 1], (700, 2)) * rng.choice([1, 1, 1e-40], (700, 1))
    directions[~directions.any(axis=1)] = 1
    directions[::50] = 20 - origins[::50]
    reaches = rng.choice([0, 2, 7.5, math.inf], 700)
    for only in ({}, {"mask": 2, "ignore": range(1, 400, 3)}):
        batch = world.raycast_many(origins, directions, reaches, **only)
        singles = [
            world.raycast(*ray, **only) for ray in zip(origins, directions, reaches, strict=True)
        ]
        assert [batch[i] for i in range(700)] == singles
        assert 100 < singles.count(None) < 600
        assert np.isnan(batch.point[batch.entity < 0]).all()


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("which", "bad", "words"),
    [
        (0, (0, 2e15), r"origins\[29000\].*out of range"),
        (0, (math.nan, 0), r"origins\[29000\].*finite"),
        (1, (0, 0), r"directions\[29000\].*zero"),
        (1, (1, math.nan), r"directions\[29000\].*finite"),
        (1, (-math.inf, 1), r"directions\[29000\].*finite"),
        (2, -1, "max_distance"),
        (2, math.nan, "max_distance"),
    ],
)
def test_threads_find_a_bad_ray_anywhere_in_a_batch(which, bad, words):
    world = long_lines("chords", random.Random(6))
    arrays = [np.ones((30_000, 2)), np.ones((30_000, 2)), np.ones(30_000)]
    arrays[which][29_000] = bad
    with pytest.raises(InvalidValue, match=words):
        world.raycast_many(*arrays, threads=3)
