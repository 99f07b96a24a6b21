"""Step a world until it comes to rest."""

from typing import NamedTuple

from ..components import _checks as check
from ..engine import World


class Settled(NamedTuple):
    """Whether the world came to rest, which is also its truth value, and how many ticks ran."""

    at_rest: bool
    ticks: int

    def __bool__(self) -> bool:
        return self.at_rest


def settle(world: World, *, max_ticks: int = 1000) -> Settled:
    """Step until a tick in which no body moves, that tick included, or for `max_ticks`.

    Under `"flow"`, where a blocked body may try another way on the next tick, it takes four such
    ticks in a row if any force is left.
    """
    limit, quiet = check.amount("max_ticks", max_ticks), 0
    for ticks in range(1, limit + 1):
        report = world.step()
        quiet = 0 if report.claims._passes else quiet + 1
        if quiet >= report._quiet_ticks_for_rest:
            return Settled(True, ticks)
    return Settled(False, limit)
