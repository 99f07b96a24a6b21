"""A tick's forces, and the order of its directions."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...components import Direction
from ...components import _checks as check
from ...components._errors import counted
from ...components._grid import checked_direction
from .._arrays import whole_array
from .._entities.many import ways_for, wholes_for
from .._errors import InvalidValue
from .._kernels.layout import BODY, PUSH, Array
from .._kernels.packing import (
    NO_WAY,
    effort_of,
    entity_of_move,
    is_from_field,
    move_of,
    strength_of,
    way_of_move,
)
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
"""The tick's serial and `Rows.handovers`, as they were when a schedule's rows were looked up."""
_NO_TICK = 0, 0


class Schedule:
    """`Schedule` is what a scheduler hands to the mover, as `world.report.schedule`.

    It iterates its pushes, in sorted order. For many, use `from_arrays` and `arrays`.
    """

    __slots__ = ("_made_for", "_pushes", "order")

    def __init__(self, pushes: Iterable[Push], order: Iterable[Direction]) -> None:
        self.order: tuple[Direction, ...] = checked_order(order)
        """The four directions, in the order of their passes."""
        records = []
        for entity, direction, strength, field in (Push(*push) for push in pushes):
            way = WAY_OF[checked_direction("direction", direction)]
            if effort := effort_of(check.amount("strength", strength), field):
                records.append((move_of(check.entity_id("entity", entity), way), 0, effort))
        self._pushes: Array = np.array(records, PUSH)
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
        pushes = _without_rows(move_of(ids, ways), efforts)
        if not (counts := (ways != NO_WAY) & (efforts != 0)).all():
            pushes = pushes.compress(counts)
        return schedule_of(pushes, checked_order(order), _NO_TICK)

    def arrays(self) -> PushArrays:
        """Return the pushes as arrays, in the order in which the schedule iterates them."""
        moves, efforts = self._pushes["move"], self._pushes["effort"].astype(np.int64)
        entities, ways = entity_of_move(moves), way_of_move(moves)
        strengths, fields = np.abs(efforts), efforts < 0
        keys = entities * len(DIRECTIONS) + _RANK_OF_WAY[ways]
        order = np.argsort(keys)
        if not np.diff(keys[order]).all():  # the slower sort is needed only to settle ties
            order = np.lexsort((fields, strengths, keys))
        steps = STEPS.take(ways[order], axis=0)
        return PushArrays(entities[order], steps, strengths[order], fields[order])

    def __iter__(self) -> Iterator[Push]:
        pushes = (
            Push(
                entity_of_move(move),
                DIRECTIONS[way_of_move(move)],
                strength_of(effort),
                is_from_field(effort),
            )
            for move, _, effort in self._pushes.tolist()
        )
        return iter(sorted(pushes))

    def __len__(self) -> int:
        return len(self._pushes)

    def __repr__(self) -> str:
        order = ", ".join(direction.name.lower() for direction in self.order)
        return f"<Schedule of {counted(len(self), 'push', 'pushes')}: {order}>"


def _as_numbers(truths: Any) -> Any:
    is_truths = isinstance(truths, np.ndarray | np.generic) and truths.dtype == bool
    if is_truths or (isinstance(truths, list | tuple) and np.asarray(truths).dtype == bool):
        return np.asarray(truths, np.int8)
    return truths


def _without_rows(moves: Array, efforts: Array) -> Array:
    pushes = np.zeros(len(moves), PUSH)
    pushes["move"], pushes["effort"] = moves, efforts
    return pushes


def schedule_of(pushes: Array, order: tuple[Direction, ...], made_for: MadeFor) -> Schedule:
    """Wrap forces that a kernel has gathered, with no checks."""
    schedule = Schedule.__new__(Schedule)
    schedule.order = order
    schedule._pushes = pushes
    schedule._made_for = made_for
    return schedule


def amended(schedule: Schedule, gone: Array, added: Array) -> Schedule:
    """Return a schedule without some pushes and with others, each as (entity, way, strength)."""
    moves, efforts = schedule._pushes["move"], schedule._pushes["effort"]
    table = np.stack([entity_of_move(moves), way_of_move(moves), efforts], axis=1, dtype=np.int64)
    is_touched = np.isin(table[:, 0], gone[:, 0])  # so that only these need sorting
    parts = table[~is_touched], _without(table[is_touched], gone), added[added[:, 2] > 0]
    entities, ways, efforts = np.concatenate(parts).T
    return schedule_of(_without_rows(move_of(entities, ways), efforts), schedule.order, _NO_TICK)


def _without(table: Array, gone: Array) -> Array:
    """Return the table with one row taken out for each equal row of `gone`."""
    kinds, kind_of = np.unique(np.concatenate([table, gone]), axis=0, return_inverse=True)
    had, lost = (
        np.bincount(x, minlength=len(kinds)) for x in np.split(kind_of.ravel(), [len(table)])
    )
    return np.repeat(kinds, np.maximum(had - lost, 0), axis=0)


def pushes_of(schedule: Schedule, now: MadeFor, rows: Rows) -> Array:
    """Return a schedule's pushes with the rows that their entities have now."""
    if schedule._made_for == now:
        return schedule._pushes
    pushes = schedule._pushes.copy()
    pushes["row"] = rows.rows_of(entity_of_move(pushes["move"]), BODY)
    return pushes


def checked_order(order: Iterable[Direction]) -> tuple[Direction, ...]:
    """Return an order of directions as a tuple, or raise unless it has each of them once."""
    given = tuple(order) if isinstance(order, Iterable) else (order,)
    if not all(isinstance(way, Direction) for way in given) or sorted(given) != sorted(Direction):
        raise InvalidValue(f"an order must give each of the four Directions once, not {order!r}")
    return given
