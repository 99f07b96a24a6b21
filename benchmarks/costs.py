"""What it costs to start, and to compile."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

from .measure import Row, Settings, against, side_by_side

_README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
FIRST_PROGRAM = _README.split("```python")[1].split("```")[0]
FIRST_TEST = FIRST_PROGRAM.partition("if __name__")[0] + "test_a_crate_follows_the_player()"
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


def start_up(settings: Settings) -> Iterator[Row]:
    """Each run is a new process, in the default mode, with a cache of its own that is empty."""

    def launch(*arguments: str) -> Callable[[], None]:
        def run() -> None:
            with tempfile.TemporaryDirectory() as empty:
                _python(*arguments, cache=empty)

        return run

    bare, first = launch("-c", "import numpy, esper"), launch("-c", FIRST_TEST)
    demo, rounds = launch("-m", "jostle.demos", "demo"), 1 if settings.tiny else 7
    imports, program, shown = side_by_side(bare, first, demo, rounds=rounds)
    for work, mine, bar in [
        ("the README's game and its test", program, 4),
        ("`jostle demo`, no display", shown, 20),
    ]:
        detail = against(mine, imports, "`import numpy, esper`")
        yield Row(f"{work}, empty cache", mine / imports, detail, at_most=bar)


def compiling(settings: Settings) -> Iterator[Row]:
    if settings.tiny:
        return
    with tempfile.TemporaryDirectory() as empty:
        start = perf_counter()
        _python("-c", "from jostle.systems import warm_up; warm_up()", cache=empty)
        seconds = perf_counter() - start
    yield Row("compiling every kernel", seconds, "`warm_up()`, empty cache", at_most=50, unit="s")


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
    env["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has bytecode, as the peers do
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | env, cwd=cache, check=True, capture_output=True, text=True
    ).stdout
