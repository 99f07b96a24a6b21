"""The engine's private names that the systems use. `Workbench` is their way into a world."""

from .._space.beams import Traces
from .._storage.built_ins import WAY_OF
from .._storage.tables import grown
from .._tick.claims import Claims
from .._tick.ledger import serials
from .._tick.schedule import Schedule, checked_order
from .._tick.systems import without_esper
from .._tick.workbench import Workbench
from .._world import World, internals_of, workbench_of

__all__ = [
    "WAY_OF",
    "Claims",
    "Schedule",
    "Traces",
    "Workbench",
    "checked_order",
    "grown",
    "repack_grid",
    "serials",
    "without_esper",
    "workbench_of",
]


def repack_grid(world: World) -> None:
    """Repack the occupancy grid now, which `warm_up` does in order to compile that too."""
    internals_of(world).state.store.occupancy.repack(0)
