"""A tick's forces, and the order of its directions."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...components import Direction
from ...components import _checks as check
from ...components._grid import checked_direction
from ...components._words import counted
from .._arrays import whole_array
from .._entities.many import ways_for, wholes_for
from .._errors import InvalidValue
from .._kernels.layout import BODY, PUSH, Array, Forces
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


MadeFor = tuple[int, int]
"""The tick's serial and `Rows.regained`, as they were when a schedule's rows were looked up."""
_NO_TICK = 0, 0


def by_way(forces: Forces) -> Iterator[tuple[int, Array]]:
    """Yield each way with its pushes."""
    for way in range(len(DIRECTIONS)):
        yield way, forces.pushes[slice(*span_of(forces.spans, way))]


def flattened(forces: Forces) -> tuple[Array, Array]:
    """Return the way of each push, and the pushes, without the gaps between the spans."""
    runs = [pushes for _, pushes in by_way(forces)]
    return np.repeat(np.arange(len(runs)), list(map(len, runs))), np.concatenate(runs)


class Schedule:
    """`Schedule` is what a scheduler hands to the mover, as `world.report.schedule`.

    It iterates its pushes, in sorted order. For many, use `from_arrays` and `arrays`.
    """

    __slots__ = ("_forces", "_made_for", "order")

    def __init__(self, pushes: Iterable[Push], order: Iterable[Direction]) -> None:
        self.order = checked_order(order)
        """The four directions, in the order of their passes."""
        of_way: list[list[tuple[int, ...]]] = [[], [], [], []]
        for entity, direction, strength, field in (Push(*push) for push in pushes):
            records = of_way[WAY_OF[checked_direction("direction", direction)]]
            if effort := effort_of(check.amount("strength", strength), field):
                records.append((check.entity_id("entity", entity), 0, 0, effort))
        records = [push for each in of_way for push in each]
        self._forces = Forces(np.array(records, PUSH), spans_of(map(len, of_way)))
        self._made_for = _NO_TICK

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
        return schedule_of(forces_by_way(ids, ways, effort=efforts), checked_order(order), _NO_TICK)

    def arrays(self) -> PushArrays:
        """Return the pushes as arrays, in the order in which the schedule iterates them."""
        ways, pushes = flattened(self._forces)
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
            for way, records in by_way(self._forces)
            for entity, _, _, effort in records.tolist()
        )
        return iter(sorted(pushes))

    def __len__(self) -> int:
        spans = self._forces.spans
        return sum(spans[1::2]) - sum(spans[::2])

    def __repr__(self) -> str:
        order = ", ".join(direction.name.lower() for direction in self.order)
        return f"<Schedule of {counted(len(self), 'push', 'pushes')}: {order}>"


def _as_numbers(truths: Any) -> Any:
    is_truths = isinstance(truths, np.ndarray | np.generic) and truths.dtype == bool
    if is_truths or (isinstance(truths, list | tuple) and np.asarray(truths).dtype == bool):
        return np.asarray(truths, np.int8)
    return truths


def forces_by_way(entities: Array, ways: Array, **fields: Array) -> Forces:
    """Group pushes by their ways, and leave out those with NO_WAY. They have no rows yet."""
    runs = [np.flatnonzero(ways == way) for way in range(len(DIRECTIONS))]
    order = np.concatenate(runs)
    pushes = np.zeros(len(order), PUSH)
    for name, values in {"entity": entities, **fields}.items():
        pushes[name] = values[order]
    return Forces(pushes, spans_of(map(len, runs)))


def spans_of(sizes: Iterable[int]) -> tuple[int, ...]:
    """Return the spans of ways that have these numbers of pushes."""
    return tuple(bound for span in pairwise(accumulate(sizes, initial=0)) for bound in span)


def schedule_of(forces: Forces, order: tuple[Direction, ...], made_for: MadeFor) -> Schedule:
    """Wrap forces that a kernel has gathered, with no checks."""
    schedule = Schedule.__new__(Schedule)
    schedule.order = order
    schedule._forces = forces
    schedule._made_for = made_for
    return schedule


def amended(schedule: Schedule, gone: Array, added: Array) -> Schedule:
    """Return a schedule without some pushes and with others, each as (entity, way, strength)."""
    ways, pushes = flattened(schedule._forces)
    table = np.stack([pushes["entity"], ways, pushes["effort"]], axis=1, dtype=np.int64)
    is_touched = np.isin(table[:, 0], gone[:, 0])  # so that only these need sorting
    parts = table[~is_touched], _without(table[is_touched], gone), added[added[:, 2] > 0]
    entities, ways, efforts = np.concatenate(parts).T
    return schedule_of(forces_by_way(entities, ways, effort=efforts), schedule.order, _NO_TICK)


def _without(table: Array, gone: Array) -> Array:
    """Return the table with one row taken out for each equal row of `gone`."""
    kinds, kind_of = np.unique(np.concatenate([table, gone]), axis=0, return_inverse=True)
    had, lost = (
        np.bincount(x, minlength=len(kinds)) for x in np.split(kind_of.ravel(), [len(table)])
    )
    return np.repeat(kinds, np.maximum(had - lost, 0), axis=0)


def forces_of(schedule: Schedule, now: MadeFor, rows: Rows) -> Forces:
    """Return a schedule's forces with the rows that their entities have now."""
    if schedule._made_for == now:
        return schedule._forces
    stale, spans = schedule._forces
    pushes = np.zeros(len(stale), PUSH)
    pushes["entity"], pushes["effort"] = stale["entity"], stale["effort"]
    pushes["row"] = rows.rows_of(pushes["entity"].copy(), BODY)
    return Forces(pushes, spans)


def checked_order(order: Iterable[Direction]) -> tuple[Direction, ...]:
    """Return an order of directions as a tuple, or raise unless it has each of them once."""
    given = tuple(order) if isinstance(order, Iterable) else (order,)
    if not all(isinstance(way, Direction) for way in given) or sorted(given) != sorted(Direction):
        raise InvalidValue(f"an order must give each of the four Directions once, not {order!r}")
    return given
