"""The first system: gather the tick's forces and order its directions."""

from collections.abc import Callable, Iterable

import numpy as np

from ..components import Direction
from ..engine import InvalidType, System, World
from ..engine._kernels.layout import PUSH
from ..engine._storage.links import NUMBER_OF
from ..engine._tick.schedule import Schedule, checked_order
from ._kernels.schedule import collect

Order = Callable[[int], Iterable[Direction]]

_UP, _DOWN, _LEFT, _RIGHT = Direction
_CYCLE = (
    (_UP, _DOWN, _LEFT, _RIGHT),
    (_RIGHT, _LEFT, _DOWN, _UP),
    (_DOWN, _UP, _RIGHT, _LEFT),
    (_LEFT, _RIGHT, _UP, _DOWN),
)
_NOTHING_COVERED = np.zeros((0, 2), np.int32)


def flow_order(tick: int) -> tuple[Direction, ...]:
    """The order that `physics("flow")` uses: each direction comes first once in four ticks."""
    return _CYCLE[tick % 4]


class ForceScheduler(System):
    """Collects `Force`s, `ForceField`s and pending pushes into `world.report.schedule`.

    The directions go up, down, left, right on even ticks and the other way about on odd ones,
    unless `order`, a function of the tick, says otherwise.
    """

    _uses_esper = False

    def __init__(self, *, order: Order | None = None) -> None:
        if order is not None:
            if not callable(order):
                raise InvalidType(f"order must be a function of the tick, not {order!r}")
            checked_order(order(0))
        self._order = order

    def update(self, world: World) -> None:
        """Schedule this tick's forces."""
        tick, store, report = world._tick, world._store, world._begin_system(first=True)
        if self._order is None or self._order is flow_order:
            order: tuple[Direction, ...] = _CYCLE[tick % (4 if self._order else 2)]
        else:
            order = checked_order(self._order(tick))
        pushes: list[int] = []
        for entity, direction, strength in world._pushes:
            pushes += store.row_of.get(entity, 0), NUMBER_OF[direction], strength
        forces = store.links.forces.records
        covered = store.fields.covered(store.grid) if store.fields.spans else _NOTHING_COVERED
        out = np.empty(len(forces) + len(world._pushes) + len(covered), PUSH)
        fields = store.fields.tiles.tiles, covered
        spans = collect(
            store.rows, forces, np.array(pushes, np.int64), fields, out, np.zeros(8, np.int64)
        )
        world._pushes = []
        report.schedule = Schedule._of(out, spans, order, report.claims._serial)
