"""What happened in a tick. Python objects are made only for what is read."""

from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...components import Direction
from .._entities.state import NO_CONTACTS
from .._kernels.layout import Array
from .._kernels.packing import cause_of, culprit_of, entity_of_move, way_of_move
from .._space.beams import Beams
from .._space.contacts import Contact, contact_set
from .._space.crossings import Crossing
from .._storage.built_ins import DIRECTIONS
from .claims import Claims
from .ledger import Ledger
from .schedule import Schedule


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


_CAUSES = dict(enumerate(Cause, 1))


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
        self.tick = tick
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
            self._moved = passes, entity_of_move(self._ledger.moves()).tolist()
        return self._moved[1].copy()

    @property
    def moves(self) -> dict[int, Direction]:
        """Which way each body went, in id order."""
        passes = len(self._ledger.passes)
        if self._moves[0] != passes:
            self._moves = passes, _by_entity(self._ledger.moves())
        return self._moves[1].copy()

    @property
    def passes(self) -> list[Pass]:
        """The passes in which something moved, in order."""
        return [Pass(name, _by_entity(np.sort(moves))) for name, moves in self._ledger.passes]

    @property
    def blocked(self) -> list[Blocked]:
        """One entry for each body and direction whose forces were stopped, in id order."""
        stopped = {
            (entity, way, blame)
            for agenda in self._ledger.applied
            for way, pushes in agenda.by_way()
            for entity, blame, *_ in pushes[pushes["blame"] != 0].tolist()
        }
        return [
            Blocked(entity, DIRECTIONS[way], _CAUSES[cause_of(blame)], culprit_of(blame) or None)
            for entity, way, blame in sorted(stopped)
        ]

    @property
    def entered(self) -> list[Contact]:
        """The bodies that have come onto sensors since the last tick, by sensor and then body."""
        before, after = self._contacts()
        return sorted(after - before)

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
