"""Which bodies have had their one move of the tick."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ...components import Direction
from ...components._errors import counted
from ...components._grid import checked_direction
from .._entities.entities import Entities
from .._entities.many import cells_of_many, id_array, rows_of_many
from .._entities.teleports import Teleport
from .._errors import NotFound
from .._kernels.layout import BODY, Array
from .._kernels.packing import HELD, claim_of
from .._storage.built_ins import WAY_OF
from .._storage.refusing import check_step
from .ledger import PASS_NAMES, Ledger, Placement


class Claims:
    """`Claims` holds the bodies that have moved or been held in this tick.

    Each is as good as a wall to the rest. Test it with `entity in claims`. A mover of your own
    calls `move`, and the report, the ray index and undo all follow.
    """

    __slots__ = ("_ledger",)

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def hold(self, entity: int) -> None:
        """Keep a body where it is for the rest of this tick."""
        entities = self._ledger.open_entities()
        row = row_of_body(entities, entity)
        if entity not in self:
            entities.store.bundles.rows["claim"][row] = claim_of(self._ledger.serial, HELD)
            self._ledger.hold(int(entity))

    def move(self, bodies: Iterable[int], direction: Direction) -> None:
        """Move these bodies one cell together and claim them, or raise and move none.

        `bodies` may be an array. It refuses static or claimed bodies, and cells that others fill.
        Lines, welds and resistance are the caller's to weigh.
        """
        entities = self._ledger.open_entities()
        way = WAY_OF[checked_direction("direction", direction)]
        rows = _distinct_rows(entities, bodies)
        if len(rows):
            bundles = entities.store.bundles
            check_step(bundles, rows, way, self._ledger.serial)
            try:
                bundles.rows["claim"][rows] = claim_of(self._ledger.serial, way)
                entities.arrays.occupancy.step_claimed(rows, moves := np.empty(len(rows), np.int64))
                self._ledger.commit(PASS_NAMES[way], moves)
            except BaseException:
                entities.tear()
                raise

    def place(
        self,
        entities: ArrayLike | Iterable[int],
        cells: ArrayLike | Iterable[Iterable[int]],
        *,
        turns: int = 0,
    ) -> None:
        """Do `world.place` as this tick's move, and claim the bodies, or raise and move none.

        It refuses static or claimed bodies. Those that it moves appear in `report.placed`.
        """
        ledger, everyone = self._ledger, self._ledger.open_entities()
        teleport = Teleport(everyone, entities, cells, turns, ledger.serial)
        if not len(teleport.ids):
            return
        placement = placement_of(everyone, teleport, len(ledger.passes))
        try:
            teleport.carry_out()
            claimed = teleport.rows[placement.is_body]
            everyone.arrays.bundles.rows["claim"][claimed] = claim_of(ledger.serial, HELD)
            ledger.note(placement)
        except BaseException:
            everyone.tear()
            raise

    def __contains__(self, entity: object) -> bool:
        return entity in self._ledger.claimed()

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._ledger.claimed()))

    def __len__(self) -> int:
        return len(self._ledger.claimed())

    def __repr__(self) -> str:
        return f"<Claims on {counted(len(self), 'body', 'bodies')}>"


def placement_of(entities: Entities, teleport: Teleport, passes_before: int) -> Placement:
    """Return what a teleport is about to do."""
    ids = teleport.ids.copy()
    starts = cells_of_many(entities, "entities", ids)
    is_body = entities.store.bundles.traits[teleport.rows] & BODY != 0
    shortest = -1 if teleport.quarters == 3 else teleport.quarters
    return Placement(ids, starts, teleport.cells.copy(), is_body, shortest, passes_before)


def row_of_body(entities: Entities, entity: int) -> int:
    """Return a body's row, or raise if the entity is no body."""
    entity, store = entities.checked(entity), entities.store
    if not store.bundles.traits_of[row := store.rows.places.get(entity)] & BODY:
        raise NotFound(f"entity {entity} is not a body: it needs a Position and a Body")
    return row


def _distinct_rows(entities: Entities, bodies: Iterable[int]) -> Array:
    """Return the bodies' rows, each once."""
    ids = id_array("bodies", bodies)
    found = rows_of_many(entities, "bodies", ids, BODY)
    if (ids[1:] > ids[:-1]).all():  # as `world.ids` gives them
        return found
    return found[np.sort(np.unique(found, return_index=True)[1])]
