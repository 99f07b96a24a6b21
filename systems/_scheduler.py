"""The first system: gather the tick's forces and order its directions."""

from collections.abc import Callable, Iterable

import numpy as np

from ..components import Direction
from ..engine import InvalidType, System, World
from ..engine._kernels.grid import CHUNK_AREA
from ..engine._kernels.layout import PUSH, Array
from ..engine._seams.for_systems import Workbench, checked_order, without_esper, workbench_of
from ._kernels.schedule import collect_fields, collect_forces, collect_pushes

Order = Callable[[int], Iterable[Direction]]

_UP, _DOWN, _LEFT, _RIGHT = Direction
_CYCLE = (
    (_UP, _DOWN, _LEFT, _RIGHT),
    (_RIGHT, _LEFT, _DOWN, _UP),
    (_DOWN, _UP, _RIGHT, _LEFT),
    (_LEFT, _RIGHT, _UP, _DOWN),
)


def flow_order(tick: int) -> tuple[Direction, ...]:
    """Return the order that `physics("flow")` uses: each direction leads once in four ticks."""
    return _CYCLE[tick % 4]


@without_esper
class ForceScheduler(System):
    """This system collects `Force`s, `ForceField`s and pushes into `world.report.schedule`.

    The directions go up, down, left, right on even ticks and the other way about on odd ones,
    unless `order`, a function of the tick, says otherwise.
    """

    def __init__(self, *, order: Order | None = None) -> None:
        if order is not None:
            if not callable(order):
                raise InvalidType(f"order must be a function of the tick, not {order!r}")
            checked_order(order(0))
        self._order = order

    def update(self, world: World) -> None:
        """Schedule this tick's forces."""
        bench = workbench_of(world)
        tick = bench.begin(first=True).tick
        if self._order is None:
            order: tuple[Direction, ...] = _CYCLE[tick % 2]
        elif self._order is flow_order:  # it needs no check
            order = flow_order(tick)
        else:
            order = checked_order(self._order(tick))
        bench.schedule(_collected, order)


def has_own_order(systems: Iterable[object]) -> bool:
    """Tell whether a scheduler among these systems has an order that is not built in."""
    return any(
        isinstance(x, ForceScheduler) and x._order not in (None, flow_order) for x in systems
    )


def _collected(bench: Workbench) -> Array:
    standing, (singles, batch), bundles = _standing(bench), bench.pending_pushes(), bench.bundles
    fields, used, tiles = bench.fields()
    if not (len(batch) or tiles or (len(standing) and len(singles))):
        return singles if len(singles) else standing
    count = len(standing) + len(singles)
    out = np.empty(count + len(batch) + tiles, PUSH)
    out[: len(standing)].view(np.uint8)[:] = standing.view(np.uint8)  # or numpy copies by fields
    out[len(standing) : count] = singles
    if len(batch):
        count = collect_pushes(bundles.cells, bench.row_directory(), batch, out, count)
    if tiles:
        cells = np.empty(CHUNK_AREA, np.uint32)
        count = collect_fields(bundles.bodies, fields, used, cells, out, count)
    # A report that is kept should not keep much room that it has no use for.
    return out[:count] if 2 * count >= len(out) else out[:count].copy()


def _standing(bench: Workbench) -> Array:
    """Return the pushes of the `Force`s. Ticks share them until one of those changes."""
    forces = bench.forces
    if forces.derived is None:
        out = np.empty(forces.count, PUSH)
        forces.derived = out[: collect_forces(forces.records, out)] if forces.count else out
    return forces.derived
