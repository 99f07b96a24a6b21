"""Which bodies have had their one move of the tick."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...components import Body, Direction, Position
from ...components._grid import checked_direction
from .._entities.entities import Entities
from .._entities.many import id_array, rows_of_many
from .._errors import NotFound
from .._kernels.layout import BODY, Array
from .._kernels.packing import HELD, claim_of
from .._storage.built_ins import WAY_OF
from .._storage.refusing import check_step
from .ledger import Ledger

_FEW = 32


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

        `bodies` may be an array. It refuses static or claimed bodies, and cells that others fill.
        Lines, welds and resistance are the caller's to weigh.
        """
        entities = self._ledger.open_entities()
        way = WAY_OF[checked_direction("direction", direction)]
        rows = _distinct_rows(entities, bodies)
        if len(rows):
            bundles = entities.store.bundles
            check_step(bundles, rows, way, self._ledger.serial)
            bundles.rows["claim"][rows] = claim_of(self._ledger.serial, way)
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


def _distinct_rows(entities: Entities, bodies: Iterable[int]) -> Array:
    """Return the bodies' rows, each once. For a few, a dict is quicker than the array calls."""
    if not isinstance(bodies, np.ndarray):
        bodies = list(bodies)
        if len(bodies) < _FEW:
            rows = dict.fromkeys(_row_of_body(entities, entity) for entity in bodies)
            return np.fromiter(rows, np.uint32, len(rows))
    ids = id_array("bodies", bodies)
    found = rows_of_many(entities, "bodies", ids, BODY)
    if (ids[1:] > ids[:-1]).all():  # as `world.ids` gives them
        return found
    return found[np.sort(np.unique(found, return_index=True)[1])]
