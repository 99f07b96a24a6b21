"""Step a world until it comes to rest."""

from collections.abc import Callable
from typing import NamedTuple

from ..components import _checks as check
from ..engine import Report, World
from ..engine._seams.for_systems import workbench_of


class Settled(NamedTuple):
    """This says whether the world came to rest, which is its truth value, and after how long."""

    at_rest: bool
    ticks: int

    def __bool__(self) -> bool:
        return self.at_rest


def settle(world: World, *, max_ticks: int = 1000) -> Settled:
    """Step until the world is at rest, or for `max_ticks`.

    It is at rest after a tick in which no body moved and no system changed a body, a force or a
    line. Under `"flow"`, where a blocked body may try another way, that takes four such ticks.
    A system can have its say through `report.rest_after` and `report.declare_rest`.
    """
    limit, watch = check.amount("max_ticks", max_ticks), RestWatch(world)
    for ticks in range(1, limit + 1):
        if watch.rests_after(world.step):
            return Settled(True, ticks)
    return Settled(False, limit)


class RestWatch:
    """`RestWatch` counts a world's quiet ticks."""

    def __init__(self, world: World) -> None:
        self._bench = workbench_of(world)
        self._quiet = 0

    def rests_after(self, step: Callable[[], Report]) -> bool:
        """Run a tick with `step`, and tell whether the world is then at rest."""
        pushes = self._bench.watch_for_stirring()
        step()
        stirred = self._bench.was_stirred(pushes)
        declared, needed = self._bench.word_on_rest()
        self._quiet = 0 if stirred or declared is False else self._quiet + 1
        return declared or self._quiet >= needed
