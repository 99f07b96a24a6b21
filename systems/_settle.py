"""Step a world until it comes to rest."""

from collections.abc import Callable
from typing import NamedTuple

from ..components import _checks as check
from ..engine import Report, World


class Settled(NamedTuple):
    """Whether the world came to rest, which is also its truth value, and how many ticks ran."""

    at_rest: bool
    ticks: int

    def __bool__(self) -> bool:
        return self.at_rest


def settle(world: World, *, max_ticks: int = 1000) -> Settled:
    """Step until the world is at rest, or for `max_ticks`.

    It is at rest after a tick in which no body moved and no system changed a body, a force or a
    line. Under `"flow"`, where a blocked body may try another way, that takes four such ticks.
    """
    limit, watch = check.amount("max_ticks", max_ticks), RestWatch(world)
    for ticks in range(1, limit + 1):
        if watch.rests_after(world.step):
            return Settled(True, ticks)
    return Settled(False, limit)


class RestWatch:
    """Counts a world's quiet ticks."""

    def __init__(self, world: World) -> None:
        self._world, self._quiet = world, 0

    def rests_after(self, step: Callable[[], Report]) -> bool:
        world = self._world
        world._entities.sync()
        world._store.calm, tried = True, set(world._pushes)
        report = step()
        calm = world._store.calm and not report.claims._passes and tried.issuperset(world._pushes)
        world._store.calm, self._quiet = False, self._quiet + 1 if calm else 0
        return self._quiet >= report._quiet_ticks_for_rest
