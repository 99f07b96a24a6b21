"""A tick's forces, and the order of its directions."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...components import Direction
from ...components import _checks as check
from ...components._grid import checked_direction
from .._errors import InvalidValue
from .._kernels.layout import PUSH, Array
from .._kernels.packing import effort_of, is_from_field, span_of, strength_of
from .._storage.built_ins import DIRECTIONS, WAY_OF


class Push(NamedTuple):
    """`Push` is one force on one entity for one tick.

    `field` is true if it comes from a `ForceField`.
    """

    entity: int
    direction: Direction
    strength: int = 1
    field: bool = False


class Agenda(NamedTuple):
    """`Agenda` holds a schedule's forces as the kernels read them."""

    pushes: Array
    spans: tuple[int, ...]  # see `span_of`
    made_for: tuple[int, int]  # the tick's serial and `Rows.regained`, when the rows were looked up

    def by_way(self) -> Iterator[tuple[int, Array]]:
        """Yield each way with its pushes."""
        for way in range(len(DIRECTIONS)):
            yield way, self.pushes[slice(*span_of(self.spans, way))]


class Schedule:
    """`Schedule` is what a scheduler hands to the mover, as `world.report.schedule`.

    It iterates its pushes.
    """

    __slots__ = ("_agenda", "order")

    def __init__(self, pushes: Iterable[Push], order: Iterable[Direction]) -> None:
        self.order = checked_order(order)
        """The four directions, in the order of their passes."""
        by_way: list[list[tuple[int, ...]]] = [[], [], [], []]
        for entity, direction, strength, field in (Push(*push) for push in pushes):
            records = by_way[WAY_OF[checked_direction("direction", direction)]]
            if effort := effort_of(check.amount("strength", strength), field):
                records.append((check.entity_id("entity", entity), 0, 0, effort))
        stops = np.cumsum([0, *map(len, by_way)]).tolist()
        spans = tuple(bound for span in pairwise(stops) for bound in span)
        self._agenda = Agenda(
            np.array([push for each in by_way for push in each], PUSH), spans, (0, 0)
        )

    def __iter__(self) -> Iterator[Push]:
        pushes = (
            Push(entity, DIRECTIONS[way], strength_of(effort), is_from_field(effort))
            for way, records in self._agenda.by_way()
            for entity, _, _, effort in records.tolist()
        )
        return iter(sorted(pushes))

    def __len__(self) -> int:
        spans = self._agenda.spans
        return sum(spans[1::2]) - sum(spans[::2])

    def __repr__(self) -> str:
        return f"<Schedule of {len(self)} pushes: {', '.join(d.name.lower() for d in self.order)}>"


def schedule_of(agenda: Agenda, order: tuple[Direction, ...]) -> Schedule:
    """Wrap forces that a kernel has gathered, with no checks."""
    schedule = Schedule.__new__(Schedule)
    schedule.order = order
    schedule._agenda = agenda
    return schedule


def agenda_for(schedule: Schedule, now: tuple[int, int], row_of: dict[int, int]) -> Agenda:
    """Return a schedule's forces with the rows that their entities have now."""
    agenda = schedule._agenda
    if agenda.made_for == now:
        return agenda
    pushes = agenda.pushes.copy()
    pushes["row"] = [row_of.get(entity, 0) for entity in pushes["entity"].tolist()]
    pushes["blame"] = 0
    return Agenda(pushes, agenda.spans, now)


def checked_order(order: Iterable[Direction]) -> tuple[Direction, ...]:
    """Return an order of directions as a tuple, or raise unless it has each of them once."""
    given = tuple(order) if isinstance(order, Iterable) else (order,)
    if not all(isinstance(way, Direction) for way in given) or sorted(given) != sorted(Direction):
        raise InvalidValue(f"an order must give each of the four Directions once, not {order!r}")
    return given
