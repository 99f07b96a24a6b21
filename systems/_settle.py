"""Step a world until it comes to rest."""

from typing import NamedTuple

from ..components import _checks as check
from ..engine import World
from ..engine._seams.for_systems import watch_for_rest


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
    A tick does not count if the built-in mover would have moved a body but for one-tick pushes.
    A system may push for ever, though, so 16 still ticks in a row are rest even then.
    A system can have its say through `report.rest_after` and `report.declare_rest`.
    """
    limit, watch = check.amount("max_ticks", max_ticks), watch_for_rest(world)
    for ticks in range(1, limit + 1):
        if watch.rests_after(world.step):
            return Settled(True, ticks)
    return Settled(False, limit)
