"""Time things side by side, and say how they compare."""

import contextlib
import gc
import json
import math
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from jostle.engine._storage import growing, occupancy


@dataclass(frozen=True)
class Settings:
    tiny: bool
    maps: Path | None
    griddly: str | None

    def size(self, full: int) -> int:
        return max(full // 200, 20) if self.tiny else full


@dataclass(frozen=True)
class Row:
    """`value` is a ratio, except in the rows that have a `unit` of their own."""

    work: str
    value: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"

    @property
    def margin(self) -> float | None:
        """How many times over it meets its bar: under 1 is a loss."""
        if self.at_least:
            return self.value / self.at_least
        return self.at_most / self.value if self.at_most else None


@dataclass(frozen=True)
class Figure:
    """A figure is the median run of a row, with the least and the most that any run gave."""

    row: Row
    least: float
    most: float

    @classmethod
    def of(cls, runs: Iterable[Row]) -> "Figure":
        ordered = sorted(runs, key=lambda row: row.value)
        return cls(ordered[len(ordered) // 2], ordered[0].value, ordered[-1].value)

    def __str__(self) -> str:
        row, bar = self.row, ""
        if row.margin is not None:
            bar = f"≥ {row.at_least:g}" if row.at_least else f"≤ {row.at_most:g}"
            bar += "" if row.margin >= 1 else ", **falls short**"
        spread = f"{rounded(self.least)} to {rounded(self.most)}"
        return f"| {row.work} | {rounded(row.value)} {row.unit} | {spread} | {bar} | {row.detail} |"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def rows_from(benchmark: Callable[[Settings], Iterator[Row]], settings: Settings) -> list[Row]:
    return list(benchmark(settings))


def side_by_side(*jobs: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each job's median seconds. They take turns, so that the machine's load touches all alike."""
    for job in jobs:
        job()
    gc.collect()
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


@contextlib.contextmanager
def player(python: str, script: str) -> Iterator[Callable[[object], Any]]:
    """Start one of this folder's scripts, and yield a call that asks it a question in JSON.

    The process stays, so that a peer in another environment can take turns with Jostle.
    """
    command, pipe = [python, str(Path(__file__).with_name(script))], subprocess.PIPE
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, text=True) as process:

        def ask(question: object) -> Any:
            print(json.dumps(question), file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith("{"):
                    return json.loads(line)
            raise SystemExit(f"{' '.join(command)} failed: run it to see why")

        yield ask


def bytes_held(make: Callable[[], object]) -> int:
    """How much memory the result of a job holds.

    tracemalloc cannot see mapped memory. So Jostle maps none here, and reserves no spare addresses,
    which take no memory. That still counts some pages that are never written.
    """
    with (
        mock.patch.object(growing, "_WORTH_MAPPING", math.inf),
        mock.patch.object(occupancy, "_RESERVE", 1),
    ):
        make()  # which loads the kernels
        gc.collect()
        tracemalloc.start()
        made = make()
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    del made
    return held


def require(agreed: object, what: str) -> None:
    if not agreed:
        raise SystemExit(f"the answers differ, so the times mean nothing: {what}")


def against(ours: float, theirs: float, peer: str) -> str:
    return f"{duration(ours)}; {peer} {duration(theirs)}"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"
