"""Ticks, beside plain esper, and at ten times the size."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from jostle.components import (
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Shape,
)
from jostle.engine import Cause, Report, World
from jostle.systems import physics, settle

from .measure import Row, Settings, against, require, side_by_side
from .plain_loop import Race, plain_esper
from .scenes import crowd, crowd_cells

UP, DOWN, LEFT, RIGHT = Direction


def _steered_crowd(count: int) -> Callable[[], Report]:
    """Each tick gives every body a new direction. Choosing those is not timed."""
    world, random = World(physics()), np.random.default_rng(5)
    ids = np.array(world.spawn_many(crowd_cells(count), Body()))
    steps = itertools.cycle(np.array(list(Direction))[random.integers(4, size=(16, count))])

    def tick() -> Report:
        world.push_many(ids, next(steps))
        return world.step()

    return tick


def _loops(count: int, jammed: bool) -> World:
    """Loops of 100 belts, four fifths full. A jammed one has a wall on one of its corners."""
    world, random = World(physics("flow")), np.random.default_rng(6)
    corners = np.column_stack(np.divmod(np.arange(count // 80), 40)) * (52, 3)
    belts = []
    for way, cells in _loop_from(0).items():
        belts.append((corners[:, None] + cells).reshape(-1, 2))
        world.spawn_many(belts[-1], ForceField(way))
    if jammed:
        world.spawn_many(belts.pop(1), Body(static=True))
    world.spawn_many(random.choice(np.concatenate(belts), 80 * len(corners), replace=False), Body())
    require(not jammed or settle(world).at_rest, "the belts back up")
    return world


def _loop_from(left: int) -> dict[Direction, list[tuple[int, int]]]:
    """Return the cells of a loop of 100, with a feeder that begins at x = `left`."""
    top, bottom = [(x, 0) for x in range(left, 49)], [(x, 1) for x in range(1, 50)]
    return {RIGHT: top, DOWN: [(49, 0)], LEFT: bottom, UP: [(0, 1)]}


def crowd_tick(settings: Settings) -> Iterator[Row]:
    count, races = settings.size(100_000), []
    scenes: list[tuple[str, Callable[[], Callable[[], Report]], float, float]] = [
        ('with forces, "alternate"', lambda: crowd(count, "alternate").step, 3, 0.5),
        ('with forces, "sum"', lambda: crowd(count, "sum").step, 2, 0.5),
        ('with forces, "flow"', lambda: crowd(count, "flow").step, 1.2, 0.5),
        ("steered by `push_many`", lambda: _steered_crowd(count), 1.5, 0.5),
        ("on loops of belts", lambda: _loops(count, jammed=False).step, 2, 0.9),
        ("on jammed belts", lambda: _loops(count, jammed=True).step, 4, 0),
    ]
    for name, make, bar, moving in scenes:
        with plain_esper(count):  # anew, since its loop slows as its numbers scatter in memory
            races.append(race := Race(tick := make(), settings))
        share = len(tick().moved) / count
        require(share >= moving if moving else share == 0, f"{share:.0%} {name} moved")
        yield Row(f"100,000 bodies {name}", race.speed, race.detail, at_least=bar)
    yield max(races, key=lambda race: race.slowest).stall("those six")


def crowd_growth(settings: Settings) -> Iterator[Row]:
    count = settings.size(100_000)
    race = Race(crowd(10 * count, "alternate").step, settings, crowd(count, "alternate").step)
    detail = against(*race.means, "at 100,000")
    yield Row("1,000,000 bodies with forces, time", 1 / race.speed, detail, at_most=12)


def crowd_blame(settings: Settings) -> Iterator[Row]:
    asked, plain = (crowd(settings.size(100_000), "alternate") for _ in range(2))
    race = Race(lambda: asked.step().blocked_arrays(), settings, plain.step)
    work = "100,000 bodies with forces, reading `blocked_arrays` in each tick, time"
    yield Row(work, 1 / race.speed, against(*race.means, "without reading"))


def barrier_tick(settings: Settings) -> Iterator[Row]:
    """The barriers lie among the crowd, and each stops two directions."""
    count = settings.size(100_000)
    barred, plain = crowd(count, "alternate"), crowd(count, "alternate")
    barred.spawn_many(crowd_cells(count)[::10] + 1, Barrier(directions=[UP, LEFT]))
    mine, theirs = side_by_side(barred.step, plain.step, rounds=15)
    require(any(stop.cause is Cause.WALL for stop in barred.report.blocked), "barriers stop some")
    work = "100,000 forced bodies among 10,000 barriers, time"
    yield Row(work, mine / theirs, against(mine, theirs, "without them"))


def beside_resting(settings: Settings) -> Iterator[Row]:
    def churn(world: World) -> None:
        for _ in range(settings.size(2_000)):
            entity = world.spawn(Position(-5, -5), Body(), Force(LEFT))
            world.step()
            world.despawn(entity)

    worlds = World(physics()), World(physics())
    for world, count in zip(worlds, (settings.size(100_000), 100), strict=True):
        world.spawn_many(crowd_cells(count), Body())
    big, small = (
        t / settings.size(2_000) for t in side_by_side(*(partial(churn, w) for w in worlds))
    )
    work = "spawn, step, despawn beside 100,000, time"
    yield Row(work, big / small, against(big, small, "beside 100"), at_most=2)


def beside_sleeping(settings: Settings) -> Iterator[Row]:
    """One body falls for ever, beside bricks that rest on a floor."""

    def fall(world: World) -> None:
        for _ in range(ticks):
            world.step()

    ticks, worlds = settings.size(2_000), [_pile(settings.size(100_000)), _pile(1_000)]
    for world in worlds:
        world.spawn(Position(0, 1), Shape.rectangle(1_000, 1), Body(static=True))
        world.spawn(Position(-5, 0), Body())
    big, small = (t / ticks for t in side_by_side(*(partial(fall, w) for w in worlds)))
    require(all(len(world.report.moved) == 1 for world in worlds), "one body falls")
    work = "one body falls beside 100,000 at rest, time"
    yield Row(work, big / small, against(big, small, "beside 1,000"), at_most=2)


def among_fences(settings: Settings) -> Iterator[Row]:
    """A body pushes against each fence, and every fence crosses the whole scene."""

    def fenced(count: int) -> World:
        world, rng = World(physics()), np.random.default_rng(9)
        for k in range(count):
            world.spawn(LineCollider([(0, 4 * k + 0.25), (4 * count, 4 * (k + count) + 0.25)]))
        x = rng.integers(0, 4 * count, count)
        world.spawn_many(np.column_stack([x, x + 4 * np.arange(count) + 2]), Body(), Force(RIGHT))
        return world

    worlds = fenced(settings.size(1_000)), fenced(10 * settings.size(1_000))
    small, big = side_by_side(*(world.step for world in worlds))
    require(len(worlds[1].report.moved) <= 1, "the fences stop all but the first")
    work = "10,000 bodies among as many long slanted fences, time"
    yield Row(work, big / small, against(big, small, "at 1,000"), at_most=25)


def _jammed_chain(count: int) -> World:
    world, order = World(physics()), np.random.default_rng(8).permutation(count)
    world.spawn_many(np.column_stack([order, np.zeros(count)]), Body(), Force(RIGHT))
    world.spawn(Position(count, 0), Body(static=True))
    return world


def _pile(count: int, lifted: bool = False) -> World:
    """Bricks in running bond. Each at the bottom lifts a column's weight, or one more."""
    world, side = World(physics("sum", gravity=DOWN)), math.isqrt(count)
    k, y = np.indices((side, side)).reshape(2, -1)
    ids = world.spawn_many(np.column_stack([2 * k + y % 2, -y]), Body(), Shape.rectangle(2, 1))
    for place, brick in enumerate(ids[::side] if lifted else ()):
        world.add(brick, Force(UP, side + place % 2))
    return world


def _belts(count: int) -> World:
    """Full loops of 100 cells, each with a loaded feeder of 25 that waits to merge."""
    world = World(physics("flow"))
    corners = np.column_stack(np.divmod(np.arange(count // 125), 40)) * (80, 3)
    for way, cells in _loop_from(-25).items():
        world.spawn_many(corners, Shape(cells), ForceField(way))
        world.spawn_many((corners[:, None] + cells).reshape(-1, 2), Body())
    return world


def growth(settings: Settings) -> Iterator[Row]:
    scenes: list[tuple[str, Callable[[int], World], float, float | None]] = [
        ("a jammed chain", _jammed_chain, 0, 15),
        ("a falling pile", _pile, 1, None),
        ("the pile, lifted", partial(_pile, lifted=True), 0.9, 25),
        ("a belt network", _belts, 0.75, None),
    ]
    for name, make, moving, bar in scenes:
        worlds = make(settings.size(100_000)), make(10 * settings.size(100_000))
        small, big = side_by_side(
            *(world.step for world in worlds), rounds=1 if "lifted" in name else 7
        )
        share = len(worlds[0].report.moved) / len(worlds[0].query(Body))
        require(share >= moving if moving else share == 0, f"{share:.0%} of {name} moved")
        detail = against(big, small, "at 100,000")
        yield Row(f"1,000,000 bodies in {name}, time", big / small, detail, at_most=bar)
        del worlds
