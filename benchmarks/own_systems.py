"""What a game's own systems cost, beside plain esper and the built-in components."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import esper
import numpy as np
from numpy.typing import NDArray

from jostle.components import Body, Direction, Force, Position, Sensor
from jostle.engine import System, World, sight
from jostle.systems import ForceScheduler, Schedule, physics

from .measure import Row, Settings, against, require, side_by_side
from .plain_loop import Place
from .scenes import crowd_cells, random_forces


@dataclass
class Health:
    points: int
    name: str


def _heal(found: Any) -> int:
    total = 0
    for _, (cell, health) in found:
        health.points += 1
        total += cell.x
    return total


def query_loop(settings: Settings) -> Iterator[Row]:
    """The tick that moves every body is not timed, and the query after it is."""
    world, cells = World(physics()), [(x, 0) for x in range(settings.size(10_000))]
    world.spawn_many(cells, Body(), Force(Direction.DOWN), Health(0, "crate"))
    esper.clear_database()
    for x, y in cells:
        esper.create_entity(Place(x, y), Health(0, "crate"))

    def ours() -> int:
        return _heal(world.query(Position, Health))

    def plain() -> int:
        return _heal(esper.get_components(Place, Health))

    def after_a_tick() -> tuple[float, float]:
        require(len(world.step().moved) == len(cells), "every body moves")
        start, _, middle = perf_counter(), ours(), perf_counter()
        plain()
        return middle - start, perf_counter() - middle

    require(ours() == plain(), "query loop")
    mine, theirs = side_by_side(ours, plain, rounds=41)
    work = "query loop over 10,000 entities, time"
    yield Row(work, mine / theirs, against(mine, theirs, "esper"), at_most=2)
    mine, theirs = map(statistics.median, zip(*(after_a_tick() for _ in range(41)), strict=True))
    esper.clear_database()
    work = "the same after a tick that moved them all, time"
    yield Row(work, mine / theirs, against(mine, theirs, "esper"), at_most=8)


class _PushAll(System):
    """It does with array calls what a `Force` on each body would."""

    def __init__(self, steps: NDArray[np.int64]) -> None:
        self.steps = steps

    def update(self, world: World) -> None:
        ids = world.ids(Body)
        self.cells = world.positions(ids)
        world.push_many(ids, self.steps)


def array_system(settings: Settings) -> Iterator[Row]:
    count = settings.size(100_000)
    cells, forces = crowd_cells(count), random_forces(count)
    steps = np.array([force.direction for force in forces])
    pushed, forced = World([_PushAll(steps), *physics()]), World(physics())
    ids = pushed.spawn_many(cells, Body())
    forced.spawn_many(cells, Body(), forces)
    mine, theirs = side_by_side(pushed.step, forced.step, rounds=15)
    require((pushed.positions(ids) == forced.positions(ids)).all(), "array calls")
    work = "`ids`, `positions` and `push_many` for 100,000, tick time"
    yield Row(work, mine / theirs, against(mine, theirs, "with `Force`s"), at_most=3)


class _ScheduleAll(_PushAll):
    """It stands in for `ForceScheduler`, and schedules what a `Force` on each body would."""

    def update(self, world: World) -> None:
        order = list(Direction)[:: -1 if world.tick % 2 else 1]
        world.report.schedule = Schedule.from_arrays(world.ids(Body), self.steps, order=order)


def array_scheduler(settings: Settings) -> Iterator[Row]:
    count = settings.size(100_000)
    cells, forces = crowd_cells(count), random_forces(count)
    replaced, forced = World(physics()), World(physics())
    steps = np.array([force.direction for force in forces])
    replaced.systems.replace(ForceScheduler, _ScheduleAll(steps))
    ids = replaced.spawn_many(cells, Body())
    forced.spawn_many(cells, Body(), forces)
    mine, theirs = side_by_side(replaced.step, forced.step, rounds=15)
    require((replaced.positions(ids) == forced.positions(ids)).all(), "replaced scheduler")
    work = "a replaced scheduler on arrays for 100,000, tick time"
    yield Row(work, mine / theirs, against(mine, theirs, "built in"), at_most=3)


def sight_by_id(settings: Settings) -> Iterator[Row]:
    """Each body looks at one that is near it, as guards do."""
    world, cells = World(), crowd_cells(settings.size(100_000))
    cells = cells[np.lexsort(cells.T)]
    ids, points = np.array(world.spawn_many(cells, Sensor())), cells + 0.5
    world.spawn_many(cells[::9] + np.array([0, 1]), Body())
    by_id = partial(sight.line_of_sight_many, world, ids[:-1], ids[1:], threads=1)
    by_point = partial(sight.line_of_sight_many, world, points[:-1], points[1:], threads=1)
    require((by_id() == by_point()).all(), "sight by id")
    mine, theirs = side_by_side(by_id, by_point, rounds=9)
    work = "`line_of_sight_many` with ids, time"
    yield Row(work, mine / theirs, against(mine, theirs, "with points"), at_most=2)
