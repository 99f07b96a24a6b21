"""What it costs to start, to create entities and to undo."""

import copy
import gc
import os
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

import esper

from jostle.components import Body, Direction
from jostle.engine import World
from jostle.systems import physics

from .measure import Row, Settings, against, require, side_by_side
from .scenes import crowd_cells, random_forces
from .ticks import fill_plain_esper

FIRST_PROGRAM = """
from jostle.components import Body, Direction, Force, LineCollider, Position
from jostle.engine import World
from jostle.systems import physics
world = World(physics())
world.spawn(Position(1, 0), Body(), Force(Direction.RIGHT))
world.spawn(LineCollider([(4, 0), (4, 1)]))
assert world.step().moved and world.raycast((6, 0.5), (-1, 0))
"""


@dataclass
class Health:
    points: int
    name: str


def creation(settings: Settings) -> Iterator[Row]:
    """Each side includes what its first tick sets up: arrays in order, or a cached query."""
    count = settings.size(100_000)
    cells, forces = crowd_cells(count).tolist(), random_forces(count)

    def ours() -> World:
        world = World(physics())
        world.spawn_many(cells, Body(), forces)
        world.step()
        return world

    def cost(make: Callable[[], object], traced: bool) -> float:
        esper.clear_database()
        gc.collect()
        if traced:
            tracemalloc.start()
        start = perf_counter()
        made = make()
        spent = tracemalloc.get_traced_memory()[0] if traced else perf_counter() - start
        tracemalloc.stop()
        del made
        return spent / count

    jobs = ours, lambda: fill_plain_esper(cells, forces)
    rounds = [[cost(job, False) for job in jobs] for _ in range(5)]
    mine, plain = map(statistics.median, zip(*rounds, strict=True))
    detail = against(mine, plain, "esper") + " each"
    yield Row("create 100,000 bodies, time", mine / plain, detail, at_most=2)
    mine, plain = (cost(job, True) for job in jobs)
    esper.clear_database()
    yield Row(
        "memory for each body", mine / plain, f"{mine:.0f} bytes; esper {plain:.0f}", at_most=1.5
    )


def undo(settings: Settings) -> Iterator[Row]:
    """A move is made between the snapshot and the restore, and is timed with them."""
    world, count = World(physics()), settings.size(3_000)
    ids = world.spawn_many(crowd_cells(count), Body())
    for entity in ids[::10]:
        world.add(entity, Health(entity, "crate"))
    components, before = {entity: world.components(entity) for entity in ids}, world.state_hash()

    def ours() -> None:
        snapshot = world.snapshot()
        world.push(ids[0], Direction.RIGHT)
        world.step()
        world.get(ids[0], Health).points -= 1
        world.restore(snapshot)

    mine, plain = side_by_side(ours, lambda: copy.deepcopy(components), rounds=21)
    require(world.state_hash() == before, "restore")
    work = "snapshot and restore, 3,000 entities"
    yield Row(work, plain / mine, against(mine, plain, "`deepcopy`"), at_least=20)


def start_up(settings: Settings) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ if settings.tiny else {**os.environ, "NUMBA_CACHE_DIR": empty}

        def run() -> None:
            subprocess.run([sys.executable, "-c", FIRST_PROGRAM], env=env, check=True)

        start = perf_counter()
        run()
        cold, (warm,) = perf_counter() - start, side_by_side(run, rounds=1 if settings.tiny else 5)
    yield Row("start to first step and ray", warm, "kernels from the cache", at_most=1.5, unit="s")
    yield Row("the same, first time ever", cold, "kernels compiled", at_most=20, unit="s")
