"""A tick's forces, and the order of its directions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from ...components import Direction
from ...components import _checks as check
from ...components._grid import checked_direction
from .._errors import InvalidValue
from .._kernels.layout import PUSH, Array
from .._storage.links import DIRECTIONS, NUMBER_OF


class Push(NamedTuple):
    """One force on one entity for one tick. `field` is true if it comes from a `ForceField`."""

    entity: int
    direction: Direction
    strength: int = 1
    field: bool = False


class Schedule:
    """What a scheduler hands to the mover, as `world.report.schedule`. It iterates its pushes."""

    __slots__ = ("_pushes", "_serial", "_spans", "order")

    def __init__(self, pushes: Iterable[Push], order: Iterable[Direction]) -> None:
        self.order = checked_order(order)
        """The four directions, in the order of their passes."""
        by_way: list[list[tuple[int, ...]]] = [[], [], [], []]
        for entity, direction, strength, field in (Push(*push) for push in pushes):
            way = by_way[NUMBER_OF[checked_direction("direction", direction)]]
            if signed := check.amount("strength", strength) * (-1 if field else 1):
                way.append((check.entity_id("entity", entity), 0, 0, signed))
        stops = np.cumsum([0, *map(len, by_way)]).tolist()
        self._pushes: Array = np.array([made for way in by_way for made in way], PUSH)
        self._spans = tuple(stop for k in range(4) for stop in stops[k : k + 2])
        self._serial = 0  # of the tick for which the pushes name their rows

    @classmethod
    def _of(
        cls, pushes: Array, spans: tuple[int, ...], order: tuple[Direction, ...], serial: int
    ) -> Self:
        made = cls.__new__(cls)
        made._pushes, made._spans, made.order, made._serial = pushes, spans, order, serial
        return made

    def _for_tick(self, serial: int, row_of: dict[int, int]) -> "Schedule":
        if serial == self._serial:
            return self
        pushes = self._pushes.copy()
        pushes["row"] = [row_of.get(entity, 0) for entity in pushes["entity"].tolist()]
        pushes["blame"] = 0
        return self._of(pushes, self._spans, self.order, serial)

    def _by_direction(self) -> Iterator[tuple[Direction, Array]]:
        for k, direction in enumerate(DIRECTIONS):
            yield direction, self._pushes[self._spans[2 * k] : self._spans[2 * k + 1]]

    def __iter__(self) -> Iterator[Push]:
        pushes = (
            Push(entity, direction, abs(strength), strength < 0)
            for direction, records in self._by_direction()
            for entity, _, _, strength in records.tolist()
        )
        return iter(sorted(pushes))

    def __len__(self) -> int:
        return sum(self._spans[1::2]) - sum(self._spans[::2])

    def __repr__(self) -> str:
        return f"<Schedule of {len(self)} pushes: {', '.join(d.name.lower() for d in self.order)}>"


def checked_order(order: Iterable[Direction]) -> tuple[Direction, ...]:
    given = tuple(order) if isinstance(order, Iterable) else (order,)
    if not all(isinstance(way, Direction) for way in given) or sorted(given) != sorted(Direction):
        raise InvalidValue(f"an order must give each of the four Directions once, not {order!r}")
    return given
