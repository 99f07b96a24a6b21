"""The arrays in which the built-in systems note what a tick did. The report reads them."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._entities.entities import Entities
from .._entities.state import NO_CONTACTS
from .._errors import StateError
from .._kernels.layout import Array
from .._kernels.packing import entity_of_move
from .._storage.built_ins import DIRECTIONS
from .._storage.log import STEPPED
from .._storage.store import JUST_POSITION

serials = itertools.count(1)
"""Numbers for ticks that never repeat, not even after an undo."""

PASS_NAMES = tuple(direction.name.lower() for direction in DIRECTIONS)
"""The name of a pass in each way."""

_NO_MOVES = np.zeros(0, np.int64)

Blames = Callable[[], Array]
"""It returns a (2, n) array: the packed move of each force that was stopped, and its blame."""


class Placement(NamedTuple):
    """A placement is some entities that went to other cells together, but not in a pass."""

    entities: Array
    starts: Array
    stops: Array
    is_body: Array
    turns: int  # from -1 to 2, by the shorter way round
    passes_before: int


class Ledger:
    """`Ledger` records one tick. While it is open, bodies can be claimed and moved through it."""

    # Most ticks set few of these, so the class holds the defaults.
    placements: list[Placement] | None = None
    holds: list[int] | None = None
    events: list[object] | None = None
    contacts_before: Array | None = None
    contacts_after: Array = NO_CONTACTS
    rehearse: Callable[..., bool] | None = None
    """It tells whether the mover would move any body, for a workbench and a schedule."""
    quiet_ticks_for_rest = 1
    """How many ticks in a row must move nothing before the world is known to be at rest."""
    declared_rest: bool | None = None
    """Whether a system has said that the world is at rest, or that it is not."""
    is_between_ticks = False
    """Whether it was begun outside any step, by a call of a system on its own."""

    def __init__(self, entities: Entities | None, serial: int) -> None:
        self.entities = entities
        """None once the tick is over."""
        self.serial = serial
        self.passes: list[tuple[str, Array]] = []
        """The name and the packed moves of each pass in which something moved."""
        self.blames: dict[object, Blames] = {}
        """What each mover has kept of the forces that it stopped, by their schedule or the like."""
        self._claimed: set[int] | None = None

    def open_entities(self) -> Entities:
        """Return the world's entities, or raise if the tick is over."""
        if self.entities is None:
            raise StateError(
                "this tick is over: only a system can act on a report, during its step"
            )
        return self.entities

    def commit(self, name: str, moves: Array) -> None:
        """Note the packed moves that some bodies have just made, as a pass."""
        log = (self.entities or self.open_entities()).arrays.log
        log.note(moves, JUST_POSITION, STEPPED, True)
        self.passes.append((name, moves))
        if self._claimed is not None:
            self._claimed.update(entity_of_move(moves).tolist())

    def note(self, placement: Placement) -> None:
        """Note a placement that has been made."""
        self.placements = self.placements or []
        self.placements.append(placement)
        if self._claimed is not None:
            self._claimed.update(placement.entities[placement.is_body].tolist())

    def need_quiet_ticks(self, count: int) -> None:
        """Have rest take at least this many quiet ticks in a row."""
        if count > self.quiet_ticks_for_rest:
            self.quiet_ticks_for_rest = count

    def moves(self, first_pass: int = 0) -> Array:
        """Return the packed moves from this pass on, in id order."""
        made = np.concatenate([_NO_MOVES, *[moves for _, moves in self.passes[first_pass:]]])
        made.sort()
        return made

    def moved(self) -> list[int]:
        """Return the bodies that have moved, in id order."""
        return entity_of_move(self.moves()).tolist()  # type: ignore[no-any-return]

    def hold(self, entity: int) -> None:
        """Note a body that has been claimed without moving."""
        self.holds = self.holds or []
        self.holds.append(entity)
        self.claimed().add(entity)

    def claimed(self) -> set[int]:
        """Return the set of claimed entities itself, which is made when it is first needed."""
        if self._claimed is None:
            self._claimed = set(self.claimed_ids().tolist())
        return self._claimed

    def claimed_ids(self) -> Array:
        """Return the claimed entities, in no order."""
        moved = [entity_of_move(moves) for _, moves in self.passes]
        placed = [each.entities[each.is_body] for each in self.placements or ()]
        return np.concatenate([np.array(self.holds or (), np.int64), *moved, *placed])
