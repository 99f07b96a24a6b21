"""Distance fields and fields of view, beside tcod."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import tcod.constants
import tcod.map
import tcod.path
from numpy.typing import NDArray

from jostle.components import Body, Position
from jostle.engine import World, paths, sight, spatial
from jostle.systems import physics

from .measure import Row, Settings, against, duration, require, side_by_side

_NO_WAY = np.iinfo(np.int32).max


def _cave(side: int, share: float) -> tuple[World, NDArray[np.bool_]]:
    """Return a walled square of random walls, with a clearing in the middle, and where they are."""
    walls = np.random.default_rng(9).random((side, side)) < share
    walls[side // 2 - 1 : side // 2 + 2, side // 2 - 1 : side // 2 + 2] = False
    walls[[0, -1]] = walls[:, [0, -1]] = True
    world = World(physics())
    world.spawn_many(np.argwhere(walls), Body(static=True))
    return world, walls


def distance_fields(settings: Settings) -> Iterator[Row]:
    side = 32 if settings.tiny else 256
    (world, walls), goal = _cave(side, 0.3), (side // 2, side // 2)
    cost = (~walls).astype(np.int8)

    def theirs(straight: int, slanted: int) -> NDArray[np.int32]:
        field = np.full(walls.shape, _NO_WAY, np.int32)
        field[goal] = 0
        return tcod.path.dijkstra2d(field, cost, straight, slanted, out=field)

    for ways, options, steps, bar in [
        ("four", {}, (1, 0), 3),
        ("eight", {"diagonal": "squeeze", "step_costs": (2, 3)}, (2, 3), 2),
    ]:
        ours = partial(paths.distances, world, [goal], side * side, **options)
        found = ours().at_many(np.indices(walls.shape).reshape(2, -1).T)
        expected = theirs(*steps).ravel()
        require((found == np.where(expected == _NO_WAY, -1, expected)).all(), "distance field")
        mine, peer = side_by_side(ours, partial(theirs, *steps), rounds=21)
        work = f"a distance field, {ways} ways"
        yield Row(work, peer / mine, against(mine, peer, "tcod"), at_least=bar)


def windows(settings: Settings) -> Iterator[Row]:
    world, _ = _cave(256, 0.3)
    corners = np.random.default_rng(12).integers(251, size=(settings.size(3_000), 2))
    cells = (corners[:, None] + np.indices((5, 5)).T.reshape(-1, 2)).reshape(-1, 2)
    ours = partial(spatial.windows, world, corners, (5, 5), [Body])
    plain = partial(world.body_at_many, cells)
    require((ours().ravel() == (plain() > 0)).all(), "windows")
    mine, theirs = side_by_side(ours, plain, rounds=21)
    detail = against(mine, theirs, "`body_at_many`")
    yield Row("3,000 `windows` of 5 by 5, time", mine / theirs, detail, at_most=0.33)


def field_of_view(settings: Settings) -> Iterator[Row]:
    """tcod's walls are diamonds and ours squares, so it must see all the floor that we do."""
    radius, repeats = 40, settings.size(200)
    for share in 0.02, 0.3:
        world, walls = _cave(2 * radius + 1, share)
        viewer, clear = world.spawn(Position(radius, radius), Body()), ~walls
        algorithm = tcod.constants.FOV_SYMMETRIC_SHADOWCAST
        theirs = partial(tcod.map.compute_fov, clear, (radius, radius), radius, True, algorithm)
        ours = partial(sight.visible_cells, world, viewer, radius, symmetric=True)
        near = np.array([c for c in ours() if clear[*c] and np.hypot(*c - radius) < radius])
        require(theirs()[*near.T].all(), "field of view")
        mine, peer = side_by_side(_repeated(ours, repeats), _repeated(theirs, repeats), rounds=15)
        work = f"symmetric field of view, {share:.0%} walls, time"
        yield Row(work, mine / peer, against(mine / repeats, peer / repeats, "tcod"), at_most=3)


def _repeated(job: Callable[[], object], times: int) -> Callable[[], None]:
    def run() -> None:
        for _ in range(times):
            job()

    return run


def _chase(count: int) -> Callable[[], None]:
    """Return a turn in which each of these monsters steps along one field, which is made once."""
    side = int((60 * count) ** 0.5)
    world, walls = _cave(side, 0.3)
    field = paths.distances(world, [(side // 2, side // 2)], side * side)
    floor = np.argwhere(~walls)
    floor = np.random.default_rng(10).permutation(floor[field.at_many(floor) > 0])
    monsters = np.array(world.spawn_many(floor[:count], Body()))

    def turn() -> None:
        world.push_many(monsters, field.toward_many(world.positions(monsters)))
        require(2 * len(world.step().move_arrays().entities) > count, "most monsters move")

    return turn


def monsters(settings: Settings) -> Iterator[Row]:
    count = 200 if settings.tiny else 1_000
    few, many = side_by_side(_chase(count), _chase(10 * count), rounds=15)
    detail = f"{duration(many)}; 1,000 take {duration(few)}"
    yield Row("10,000 monsters step along one field, time", many / few, detail, at_most=15)
