"""The engine's private names that the systems use. `Workbench` is their way into a world."""

import functools
from typing import Any

from .._space.beams import Traces
from .._storage.built_ins import WAY_OF
from .._storage.bundles import empty_grid
from .._storage.growing import grown, reserved, widened
from .._tick.claims import Claims
from .._tick.ledger import PASS_NAMES
from .._tick.rest import RestWatch
from .._tick.schedule import Schedule, checked_order
from .._tick.systems import INDIVISIBLE, without_esper
from .._tick.workbench import Workbench
from .._world import World, internals_of, workbench_of

__all__ = [
    "PASS_NAMES",
    "WAY_OF",
    "Claims",
    "Schedule",
    "Traces",
    "Workbench",
    "checked_order",
    "empty_grid",
    "grown",
    "make_indivisible",
    "reserved",
    "watch_for_rest",
    "widened",
    "without_esper",
    "workbench_of",
]


def watch_for_rest(world: World) -> RestWatch:
    """Begin to count a world's quiet ticks."""
    internals = internals_of(world)
    return RestWatch(internals.state, internals.ticker)


def make_indivisible(kind: Any) -> None:
    """Have Ctrl-C in a system tear the world, since its work takes several of the world's calls."""
    update = kind.update

    @functools.wraps(update)
    def guarded(self: Any, world: World) -> None:
        try:
            update(self, world)
        except BaseException as error:
            if not isinstance(error, Exception):
                workbench_of(world).tear()
            raise

    kind.update = guarded
    INDIVISIBLE.add(kind)
