"""The yardstick: esper's bare loop, which adds a velocity to each place, with no collisions."""

import contextlib
import gc
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

import esper

from jostle.components import Force

from .measure import Row, Settings, against, duration
from .scenes import crowd_cells, random_forces

_FIRST_FEW, _STRETCH, _STRETCHES = 3, 20, 10


@dataclass(slots=True)
class Place:
    x: int
    y: int


@dataclass(slots=True)
class Velocity:
    x: int
    y: int


def fill_plain_esper(cells: list[list[int]], forces: list[Force]) -> None:
    for (x, y), force in zip(cells, forces, strict=True):
        esper.create_entity(Place(x, y), Velocity(*force.direction))
    esper.get_components(Place, Velocity)


@contextlib.contextmanager
def plain_esper(count: int) -> Iterator[None]:
    esper.clear_database()
    fill_plain_esper(crowd_cells(count).tolist(), random_forces(count))
    yield
    esper.clear_database()


def plain_loop() -> None:
    for _, (place, velocity) in esper.get_components(Place, Velocity):
        place.x += velocity.x
        place.y += velocity.y


class Race:
    """200 ticks, in stretches of 20 that take turns with the rival, so that both share the load."""

    def __init__(
        self,
        tick: Callable[[], object],
        settings: Settings,
        rival: Callable[[], object] = plain_loop,
    ) -> None:
        for job in [tick, rival] * _FIRST_FEW:
            job()
        gc.collect()
        self.ticks: list[float] = []
        self.rivals: list[float] = []
        for _ in range(1 if settings.tiny else _STRETCHES):
            self.ticks += [_seconds(tick) for _ in range(_STRETCH)]
            self.rivals += [_seconds(rival) for _ in range(_STRETCH)]
        self.means = statistics.mean(self.ticks), statistics.mean(self.rivals)
        self.speed = self.means[1] / self.means[0]
        self.detail = against(*self.means, "esper loop")
        self.slowest = max(self.ticks) / statistics.median(self.ticks)

    def stall(self, scene: str) -> Row:
        detail = f"{duration(max(self.ticks))}; median {duration(statistics.median(self.ticks))}"
        return Row(f"{scene}: the slowest tick, in median ticks", self.slowest, detail, at_most=3)


def _seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start
