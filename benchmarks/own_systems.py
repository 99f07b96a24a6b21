"""What a game's own systems cost, beside the same loops in plain esper."""

import statistics
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import esper

from jostle.components import Body, Direction, Force, Position
from jostle.engine import World
from jostle.systems import physics

from .costs import Health
from .measure import Row, Settings, against, require, side_by_side
from .ticks import Place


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
