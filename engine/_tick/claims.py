"""Which bodies have had their one move of the tick."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...components import Body, Direction, Position
from ...components import _checks as check
from ...components._checks import MAX_CELL
from ...components._grid import checked_direction
from .._entities.entities import Entities
from .._entities.parts import cells_of
from .._errors import InvalidValue, NotFound
from .._kernels.packing import HELD, claim_of
from .._storage.built_ins import WAY_OF
from .ledger import Ledger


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
        row = _row_of_body(entities, entity)
        if entity not in self:
            entities.store.bundles.rows["claim"][row] = claim_of(self._ledger.serial, HELD)
            self._ledger.claimed().add(int(entity))

    def move(self, bodies: Iterable[int], direction: Direction) -> None:
        """Move these bodies one cell together and claim them, or raise and move none.

        It refuses static or claimed bodies, and cells that others fill. Lines, welds and
        resistance are the caller's to weigh.
        """
        entities = self._ledger.open_entities()
        way = WAY_OF[checked_direction("direction", direction)]
        row_of = {entity: _row_of_body(entities, entity) for entity in bodies}
        store = entities.store
        for entity in row_of:
            parts = entities.of(entity)
            if parts[Body].static or entity in self:
                why = "already claimed in this tick" if entity in self else "static"
                raise InvalidValue(f"entity {entity} cannot move: it is {why}")
            check.cell("position", direction + parts[Position])  # it need not be among the cells
            for x, y in cells_of(parts):
                x, y = x + direction[0], y + direction[1]
                by = store.occupancy.body_at(x, y)
                if (by and by not in row_of) or max(abs(x), abs(y)) > MAX_CELL:
                    raise store.occupancy.refusal((x, y))
        if row_of:
            rows = np.array(list(row_of.values()), np.uint32)
            store.bundles.rows["claim"][rows] = claim_of(self._ledger.serial, way)
            self._ledger.commit(direction.name.lower(), rows, len(rows))

    def __contains__(self, entity: object) -> bool:
        return entity in self._ledger.claimed()

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._ledger.claimed()))

    def __len__(self) -> int:
        return len(self._ledger.claimed())

    def __repr__(self) -> str:
        return f"<Claims on {len(self)} bodies>"


def _row_of_body(entities: Entities, entity: int) -> int:
    parts = entities.of(entity)
    if Body not in parts or Position not in parts:
        raise NotFound(f"entity {entity} is not a body: it needs a Position and a Body")
    return entities.store.rows.row_of[entity]
