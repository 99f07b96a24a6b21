"""What happened in a tick. Python objects are made only for what is read."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ...components import Direction
from .._kernels.layout import BLAME_SHIFT, Array
from .._space.beams import Beams
from .._space.contacts import NO_CONTACTS, Contact, contact_set
from .._space.crossings import Crossing
from .._storage.links import DIRECTIONS
from .claims import Claims
from .schedule import Schedule


class Cause(Enum):
    """What stopped a force. Where several apply, a report gives the first in this order."""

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
    """A body that was pushed one way and did not go. `by` is None only at the grid's edge."""

    entity: int
    direction: Direction
    cause: Cause
    by: int | None


class Pass(NamedTuple):
    """One round of moves: `"gravity"`, `"flow"` or a direction's name, and who went where."""

    name: str
    moves: dict[int, Direction]


_CAUSES = dict(enumerate(Cause, 1))


class Report:
    """One tick. `world.step()` returns it, and systems fill and read it as `world.report`."""

    schedule: Schedule | None = None
    """The forces and the order of directions, once a scheduler has run."""
    beams: Beams = Beams()
    """The beam of each `Ray`, once the raycast system has run."""
    crossings: Sequence[Crossing] = ()
    """Where lines with `ReportCrossings` meet others; `a` is the one that asked."""

    _applied: tuple[Schedule, ...] = ()
    _quiet_ticks_for_rest = 1
    _contacts: tuple[Array, Array] = NO_CONTACTS, NO_CONTACTS
    _read: tuple[int, list[int], dict[int, Direction] | None] = 0, [], None

    def __init__(self, tick: int, claims: Claims) -> None:
        self.tick = tick
        """The number of this tick: 0 for the first."""
        self.claims = claims
        """The bodies that can move no more in this tick."""
        self.seconds: list[float] = []
        """How long each system took, in the order that they ran."""

    @property
    def moved(self) -> list[int]:
        """The bodies that moved, in id order."""
        passes = len(self.claims._passes)
        if not passes:
            return []
        if self._read[0] != passes:
            self._read = passes, (self.claims._moves() >> 2).tolist(), None
        return self._read[1]

    @property
    def moves(self) -> dict[int, Direction]:
        """Which way each body went, in id order."""
        if not self.moved:
            return {}
        passes, moved, moves = self._read
        if moves is None:
            moves = _by_entity(self.claims._moves())
            self._read = passes, moved, moves
        return moves

    @property
    def passes(self) -> list[Pass]:
        """The passes in which something moved, in order."""
        return [Pass(name, _by_entity(moves)) for name, moves in self.claims._passes]

    @property
    def blocked(self) -> list[Blocked]:
        """One entry for each body and direction whose forces were stopped, in id order."""
        stopped = {
            (entity, DIRECTIONS.index(direction), blame)
            for schedule in self._applied
            for direction, pushes in schedule._by_direction()
            for entity, blame, *_ in pushes[pushes["blame"] != 0].tolist()
        }
        return [
            Blocked(
                e, DIRECTIONS[way], _CAUSES[blame >> BLAME_SHIFT], blame % 2**BLAME_SHIFT or None
            )
            for e, way, blame in sorted(stopped)
        ]

    @property
    def entered(self) -> list[Contact]:
        """The bodies that have come onto sensors since the last tick, by sensor and then body."""
        return sorted(contact_set(self._contacts[1]) - contact_set(self._contacts[0]))

    @property
    def left(self) -> list[Contact]:
        """Those that have gone, in the same order. Being despawned counts as leaving."""
        return sorted(contact_set(self._contacts[0]) - contact_set(self._contacts[1]))

    def __repr__(self) -> str:
        return f"<Report of tick {self.tick}: {len(self.moved)} moved, {len(self.blocked)} blocked>"


def _by_entity(moves: Array) -> dict[int, Direction]:
    return {move >> 2: DIRECTIONS[move & 3] for move in sorted(moves.tolist())}
