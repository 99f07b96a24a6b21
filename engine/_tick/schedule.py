"""A tick's forces, and the order of its directions."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...components import Direction
from ...components import _checks as check
from ...components._grid import checked_direction
from .._arrays import whole_array
from .._entities.many import ways_for, wholes_for
from .._errors import InvalidValue
from .._kernels.layout import BODY, PUSH, Array
from .._kernels.packing import NO_WAY, effort_of, is_from_field, span_of, strength_of
from .._storage.built_ins import DIRECTIONS, STEPS, WAY_OF
from .._storage.rows import Rows

_RANK_OF_WAY = np.array([sorted(DIRECTIONS).index(way) for way in DIRECTIONS], np.int64)


class Push(NamedTuple):
    """`Push` is one force on one entity for one tick.

    `field` is true if it comes from a `ForceField`.
    """

    entity: int
    direction: Direction
    strength: int = 1
    field: bool = False


class PushArrays(NamedTuple):
    """`PushArrays` holds n pushes, with an array for each field of `Push`.

    `directions` has (n, 2) unit steps. The arrays are yours to change.
    """

    entities: NDArray[np.int64]
    directions: NDArray[np.int64]
    strength: NDArray[np.int64]
    field: NDArray[np.bool_]


class Agenda(NamedTuple):
    """`Agenda` holds a schedule's forces as the kernels read them."""

    pushes: Array
    spans: tuple[int, ...]  # see `span_of`
    made_for: tuple[int, int]  # the tick's serial and `Rows.regained`, when the rows were looked up

    def by_way(self) -> Iterator[tuple[int, Array]]:
        """Yield each way with its pushes."""
        for way in range(len(DIRECTIONS)):
            yield way, self.pushes[slice(*span_of(self.spans, way))]

    def flattened(self) -> tuple[Array, Array]:
        """Return the way of each push, and the pushes, without the gaps between the spans."""
        runs = [pushes for _, pushes in self.by_way()]
        return np.repeat(np.arange(len(runs)), list(map(len, runs))), np.concatenate(runs)


class Schedule:
    """`Schedule` is what a scheduler hands to the mover, as `world.report.schedule`.

    It iterates its pushes, in sorted order. For many, use `from_arrays` and `arrays`.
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
        records = [push for each in by_way for push in each]
        self._agenda = Agenda(np.array(records, PUSH), _spans_of(map(len, by_way)), (0, 0))

    @classmethod
    def from_arrays(
        cls,
        entities: ArrayLike | Iterable[int],
        directions: Direction | ArrayLike,
        strength: ArrayLike = 1,
        field: ArrayLike = False,
        *,
        order: Iterable[Direction],
    ) -> "Schedule":
        """Make a schedule of n pushes, which are given as to `world.push_many`.

        `field` is one truth value, or n. A push on an entity that is no body does nothing.
        """
        ids = whole_array("entities", entities, 0, check.MAX_ID)
        ways = ways_for(ids, directions)
        efforts = wholes_for(ids, "strength", strength, 0, check.MAX_AMOUNT)
        if (from_field := wholes_for(ids, "field", _as_numbers(field), 0, 1)).any():
            efforts = np.where(from_field, -efforts, efforts)  # as `effort_of` packs one
        ways[efforts == 0] = NO_WAY
        return schedule_of(agenda_by_way(ids, ways, effort=efforts), checked_order(order))

    def arrays(self) -> PushArrays:
        """Return the pushes as arrays, in the order in which the schedule iterates them."""
        ways, pushes = self._agenda.flattened()
        entities, efforts = pushes["entity"], pushes["effort"].astype(np.int64)
        strengths, fields = np.abs(efforts), efforts < 0
        keys = entities * len(DIRECTIONS) + _RANK_OF_WAY[ways]
        order = np.argsort(keys)
        if not np.diff(keys[order]).all():  # the slower sort is needed only to settle ties
            order = np.lexsort((fields, strengths, keys))
        steps = STEPS.take(ways[order], axis=0)
        return PushArrays(entities[order], steps, strengths[order], fields[order])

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


def _as_numbers(truths: Any) -> Any:
    is_truths = isinstance(truths, np.ndarray | np.generic) and truths.dtype == bool
    if is_truths or (isinstance(truths, list | tuple) and np.asarray(truths).dtype == bool):
        return np.asarray(truths, np.int8)
    return truths


def agenda_by_way(entities: Array, ways: Array, **fields: Array) -> Agenda:
    """Group pushes by their ways, and leave out those with NO_WAY. They have no rows yet."""
    runs = [np.flatnonzero(ways == way) for way in range(len(DIRECTIONS))]
    order = np.concatenate(runs)
    pushes = np.zeros(len(order), PUSH)
    for name, values in {"entity": entities, **fields}.items():
        pushes[name] = values[order]
    return Agenda(pushes, _spans_of(map(len, runs)), (0, 0))


def _spans_of(sizes: Iterable[int]) -> tuple[int, ...]:
    return tuple(bound for span in pairwise(accumulate(sizes, initial=0)) for bound in span)


def schedule_of(agenda: Agenda, order: tuple[Direction, ...]) -> Schedule:
    """Wrap forces that a kernel has gathered, with no checks."""
    schedule = Schedule.__new__(Schedule)
    schedule.order = order
    schedule._agenda = agenda
    return schedule


def agenda_for(schedule: Schedule, now: tuple[int, int], rows: Rows) -> Agenda:
    """Return a schedule's forces with the rows that their entities have now."""
    agenda = schedule._agenda
    if agenda.made_for == now:
        return agenda
    pushes = np.zeros(len(agenda.pushes), PUSH)
    pushes["entity"], pushes["effort"] = agenda.pushes["entity"], agenda.pushes["effort"]
    pushes["row"] = rows.finder.rows_of(pushes["entity"].copy(), BODY)
    return Agenda(pushes, agenda.spans, now)


def checked_order(order: Iterable[Direction]) -> tuple[Direction, ...]:
    """Return an order of directions as a tuple, or raise unless it has each of them once."""
    given = tuple(order) if isinstance(order, Iterable) else (order,)
    if not all(isinstance(way, Direction) for way in given) or sorted(given) != sorted(Direction):
        raise InvalidValue(f"an order must give each of the four Directions once, not {order!r}")
    return given
