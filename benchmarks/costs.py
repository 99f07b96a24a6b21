"""What it costs to start, to create entities and to undo."""

import copy
import gc
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import esper

from jostle.components import Body, Direction
from jostle.engine import World
from jostle.systems import physics

from .measure import Row, Settings, against, bytes_held, require, side_by_side
from .plain_loop import fill_plain_esper
from .scenes import crowd_cells, random_forces

_README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
FIRST_PROGRAM = _README.split("```python")[1].split("```")[0]
CROWD = f"""
import statistics, sys, time
sys.path.insert(0, {str(Path(__file__).parent)!r})  # importing the package would set the mode
from scenes import *
from jostle.systems import warm_up
def tick():
    world = World(physics())
    world.spawn_many(crowd_cells(100_000), Body(), random_forces(100_000))
    return statistics.median(sum(world.step().seconds) for _ in range(200))
began = time.perf_counter()
unwarmed = tick()
lost = time.perf_counter() - began - 200 * unwarmed
warm_up(features=["alternate"])
print(lost, unwarmed, tick())
"""


@dataclass
class Health:
    points: int
    name: str


def creation(settings: Settings) -> Iterator[Row]:
    """Each side includes what its first tick sets up: the mover's memory, or a cached query."""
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
            return bytes_held(make) / count
        start = perf_counter()
        made = make()
        spent = perf_counter() - start
        del made
        return spent / count

    def plain_esper() -> None:
        esper.clear_database()
        fill_plain_esper(cells, forces)

    jobs = ours, plain_esper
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
    """Each run is a new process, in the default mode, with a cache of its own that is empty."""

    def launch(*arguments: str) -> Callable[[], None]:
        def run() -> None:
            with tempfile.TemporaryDirectory() as empty:
                _python(*arguments, cache=empty)

        return run

    bare, first = launch("-c", "import numpy, esper"), launch("-c", FIRST_PROGRAM)
    demo, rounds = launch("-m", "jostle.demos", "demo"), 1 if settings.tiny else 7
    imports, program, shown = side_by_side(bare, first, demo, rounds=rounds)
    for work, mine, bar in [
        ("first program", program, 4),
        ("`jostle demo`, no display", shown, 20),
    ]:
        detail = against(mine, imports, "`import numpy, esper`")
        yield Row(f"{work}, empty cache", mine / imports, detail, at_most=bar)


def unwarmed(settings: Settings) -> Iterator[Row]:
    """A new process runs 200 ticks, then calls `warm_up` and runs the same 200 again."""
    if settings.tiny:  # a tiny crowd is rightly never compiled
        return
    with tempfile.TemporaryDirectory() as empty:
        runs = [_python("-c", CROWD, cache=empty) for _ in range(4)]
    lost, *ticks = zip(*(map(float, run.split()) for run in runs), strict=True)
    cold, warm, (tick, warmed) = lost[0], statistics.median(lost[1:]), map(statistics.median, ticks)
    detail = against(tick, warmed, "after `warm_up`")
    yield Row("tick of 100,000 bodies with no `warm_up`", tick / warmed, detail, at_most=1.1)
    yield Row("time lost until then, empty cache", cold, "kernels compiled", at_most=20, unit="s")
    yield Row(
        "time lost until then, later runs", warm, "kernels from the cache", at_most=1.5, unit="s"
    )


def _python(*arguments: str, cache: str) -> str:
    env = {"NUMBA_CACHE_DIR": cache, "JOSTLE_KERNELS": "", "SDL_VIDEODRIVER": "dummy"}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | env, cwd=cache, check=True, capture_output=True, text=True
    ).stdout
