"""What happened in a tick. Python objects are made only for what is read."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...components import Direction, Position
from ...components import _checks as check
from ...components._grid import trusted_positions
from .._arrays import first_of_each_pair, whole_array
from .._entities.many import ways_for, wholes_for
from .._entities.state import NO_CONTACTS
from .._errors import InvalidType
from .._kernels.layout import Array
from .._kernels.packing import (
    NO_CULPRIT,
    NO_WAY,
    blame_of,
    cause_of,
    culprit_of,
    entity_of_move,
    move_of,
    way_of_move,
)
from .._space.beams import Beams
from .._space.contacts import Contact, contact_set
from .._space.crossings import Crossing
from .._storage.built_ins import DIRECTIONS, STEPS
from .claims import Claims
from .ledger import Ledger
from .schedule import Schedule

_Value = TypeVar("_Value")


class Cause(Enum):
    """`Cause` says what stopped a force.

    Where several apply, a report gives the first in this order.
    """

    WALL = "wall"
    LINE = "line"
    EDGE = "edge"
    CLAIMED = "claimed"
    OPPOSED = "opposed"
    WEIGHT = "weight"
    RESISTANCE = "resistance"
    IN_THE_WAY = "in the way"

    def __repr__(self) -> str:
        return f"Cause.{self.name}"


class Blocked(NamedTuple):
    """`Blocked` is a body that was pushed one way and did not go.

    `by` is None only at the grid's edge.
    """

    entity: int
    direction: Direction
    cause: Cause
    by: int | None


class Pass(NamedTuple):
    """A pass is one round of moves. Its name is `"gravity"`, `"flow"` or that of a direction."""

    name: str
    moves: dict[int, Direction]


class MoveArrays(NamedTuple):
    """`MoveArrays` holds the n bodies that moved, in id order, and their (n, 2) unit steps."""

    entities: NDArray[np.int64]
    directions: NDArray[np.int64]


class BlockedArrays(NamedTuple):
    """`BlockedArrays` holds `report.blocked` by columns. `by` is -1 where that has None."""

    entities: NDArray[np.int64]
    directions: NDArray[np.int64]
    causes: NDArray[np.object_]
    by: NDArray[np.int64]


class ContactArrays(NamedTuple):
    """`ContactArrays` holds n contacts by columns."""

    sensors: NDArray[np.int64]
    bodies: NDArray[np.int64]


def cause_and_culprit(blame: int) -> tuple[Cause, int | None]:
    """Unpack a blame as the report gives it."""
    return _CAUSES[cause_of(blame)], culprit_of(blame) or None


_CAUSES = dict(enumerate(Cause, 1))
_CAUSE_ARRAY = np.array([None, *Cause], object)
_NUMBER_OF = {cause: number for number, cause in _CAUSES.items()}


class _Replaceable(cached_property[_Value]):
    """A game may overwrite this property, since some had an attribute of its name first."""

    def __get__(self, instance: Any, owner: Any = None) -> _Value:  # type: ignore[override]
        return self if instance is None else self.func(instance)  # type: ignore[return-value]


class Report:
    """A report says what happened in one tick.

    `world.step()` returns it, and systems fill and read it as `world.report`. Each list or dict of
    events is made anew when you read it, and is yours: read it once, outside any loop.
    """

    schedule: Schedule | None = None
    """The forces and the order of directions, once a scheduler has run."""
    beams: Beams = Beams()
    """The beam of each `Ray`, once the raycast system has run."""
    crossings: Sequence[Crossing] = ()
    """Where lines with `ReportCrossings` meet others; `a` is the one that asked."""

    # What has been read, and after how many passes.
    _moved: tuple[int, list[int]] = 0, []
    _moves: tuple[int, dict[int, Direction]] = 0, {}

    def __init__(self, tick: int, ledger: Ledger) -> None:
        self.tick: int = tick
        """The number of this tick: 0 for the first."""
        self.seconds: list[float] = []
        """How long each system took, in the order that they ran."""
        self._ledger = ledger

    @cached_property
    def claims(self) -> Claims:
        """The bodies that can move no more in this tick."""
        return Claims(self._ledger)

    @property
    def moved(self) -> list[int]:
        """The bodies that moved, in id order."""
        passes = len(self._ledger.passes)
        if self._moved[0] != passes:
            self._moved = passes, self._ledger.moved()
        return self._moved[1].copy()

    @property
    def moves(self) -> dict[int, Direction]:
        """Which way each body went, in id order."""
        passes = len(self._ledger.passes)
        if self._moves[0] != passes:
            self._moves = passes, _by_entity(self._ledger.moves())
        return self._moves[1].copy()

    def move_arrays(self) -> MoveArrays:
        """Return `moves` as new arrays, with no Python work for each body."""
        moves = self._ledger.moves()
        return MoveArrays(entity_of_move(moves), STEPS.take(way_of_move(moves), axis=0))

    @_Replaceable
    def placed(self) -> dict[int, tuple[Position, Position]]:
        """Where each entity that moved outside the passes came from and went to, in id order.

        Those are what `claims.place` has moved, and `world.move` diagonally or without a `Body`.
        """
        if not self._ledger.placements:
            return {}
        ends: dict[int, tuple[Position, Position]] = {}
        for entities, starts, stops, *_ in self._ledger.placements:
            cells = (trusted_positions(*each.T.tolist()) for each in (starts, stops))
            for entity, start, stop in zip(entities.tolist(), *cells, strict=True):
                ends[entity] = ends.get(entity, (start,))[0], stop  # a non-body can go twice
        return dict(sorted(ends.items()))

    @property
    def passes(self) -> list[Pass]:
        """The passes in which something moved, in order."""
        return [Pass(name, _by_entity(np.sort(moves))) for name, moves in self._ledger.passes]

    @property
    def blocked(self) -> list[Blocked]:
        """One entry for each body and direction whose forces were stopped, in id order."""
        least: dict[int, int] = {}
        for stopped in self._ledger.blames.values():
            for move, blame in zip(*stopped().tolist(), strict=True):
                least[move] = min(blame, least.get(move, blame))
        return [
            Blocked(entity_of_move(move), DIRECTIONS[way_of_move(move)], *cause_and_culprit(blame))
            for move, blame in sorted(least.items())
        ]

    def blocked_arrays(self) -> BlockedArrays:
        """Return `blocked` as new arrays, with no Python work for each body.

        `directions` has (n, 2) unit steps. `causes == Cause.WALL` gives a mask.
        """
        found = [stopped() for stopped in self._ledger.blames.values()]
        moves, blames = np.concatenate([np.zeros((2, 0), np.int64), *found], axis=1)
        order = np.argsort(moves)
        firsts = np.flatnonzero(np.diff(moves.take(order), prepend=-1))
        moves, blames = moves[order[firsts]], np.minimum.reduceat(blames.take(order), firsts)
        by = np.where(culprit_of(blames), culprit_of(blames), -1)
        steps, causes = STEPS.take(way_of_move(moves), axis=0), _CAUSE_ARRAY.take(cause_of(blames))
        return BlockedArrays(entity_of_move(moves), steps, causes, by)

    def add_blocked(
        self,
        entities: ArrayLike | Iterable[int],
        directions: Direction | ArrayLike,
        cause: Cause,
        by: ArrayLike | None = None,
    ) -> None:
        """Enter n bodies in `blocked`. This is for a mover of your own.

        `directions` is as for `world.push_many`. `by` is one entity or n, where -1 is nobody. If a
        body is entered twice for one direction, the first cause and then the lowest id count.
        """
        self._ledger.open_entities()
        if not isinstance(cause, Cause):
            raise InvalidType(f"cause must be a Cause, such as Cause.WALL, not {cause!r}")
        ids = whole_array("entities", entities, 1, check.MAX_ID)
        culprits = wholes_for(ids, "by", -1 if by is None else by, -1, check.MAX_ID)
        blames = blame_of(_NUMBER_OF[cause], NO_CULPRIT) | np.maximum(culprits, NO_CULPRIT)
        ways = ways_for(ids, directions)
        stopped = np.array([move_of(ids, ways), blames]).compress(ways != NO_WAY, axis=1)
        self._ledger.blames[id(stopped)] = stopped.view

    def events(self, kind: type[_Value] = object) -> list[_Value]:  # type: ignore[assignment]
        """Return the events of this type that have been emitted in this tick, oldest first."""
        if not isinstance(kind, type):
            raise InvalidType(f"events takes the class of the events, not {kind!r}")
        return [event for event in self._ledger.events or () if isinstance(event, kind)]

    def rest_after(self, quiet_ticks: int) -> None:
        """Have `settle` wait for this many quiet ticks in a row. The most that is asked counts.

        A system that acts only on every third tick asks for 3, in each tick.
        """
        self._ledger.need_quiet_ticks(check.whole("quiet_ticks", quiet_ticks, 1, check.MAX_AMOUNT))

    def declare_rest(self, at_rest: bool) -> None:
        """Tell `settle` that the world is at rest after this tick, or is not, whatever has moved.

        A fuse that still burns says False. If systems disagree, False counts.
        """
        if check.flag("at_rest", at_rest) is False or self._ledger.declared_rest is None:
            self._ledger.declared_rest = bool(at_rest)

    @property
    def entered(self) -> list[Contact]:
        """The bodies that have come onto sensors since the last tick, by sensor and then body."""
        before, after = self._contacts()
        return sorted(after - before)

    def entered_arrays(self) -> ContactArrays:
        """Return `entered` as new arrays, with no Python work for each body."""
        before, after = self._ledger.contacts_before, self._ledger.contacts_after
        before = NO_CONTACTS if before is None else before
        is_new = np.arange(len(before) + len(after)) >= len(before)
        pairs = first_of_each_pair(np.vstack([np.concatenate([before, after]).T, is_new]))
        return ContactArrays(*pairs[:2].compress(pairs[2], axis=1))

    @property
    def left(self) -> list[Contact]:
        """Those that have gone, in the same order. Being despawned counts as leaving."""
        before, after = self._contacts()
        return sorted(before - after)

    def _contacts(self) -> tuple[set[Contact], set[Contact]]:
        before, after = self._ledger.contacts_before, self._ledger.contacts_after
        return contact_set(NO_CONTACTS if before is None else before), contact_set(after)

    def __repr__(self) -> str:
        return f"<Report of tick {self.tick}: {len(self.moved)} moved, {len(self.blocked)} blocked>"


def _by_entity(moves: Array) -> dict[int, Direction]:
    directions = [DIRECTIONS[way] for way in way_of_move(moves).tolist()]
    return dict(zip(entity_of_move(moves).tolist(), directions, strict=True))
