"""Step a world until it comes to rest."""

from typing import NamedTuple

from ..components import _checks as check
from ..engine import Report, World


class Settled(NamedTuple):
    """Whether the world came to rest, which is also its truth value, and each tick's report."""

    at_rest: bool
    reports: list[Report]

    def __bool__(self) -> bool:
        return self.at_rest


def settle(world: World, *, max_ticks: int = 1000) -> Settled:
    """Step until a tick in which no body moves, that tick included, or for `max_ticks`."""
    reports = []
    for _ in range(check.amount("max_ticks", max_ticks)):
        reports.append(world.step())
        if not reports[-1].claims._passes:
            return Settled(True, reports)
    return Settled(False, reports)
