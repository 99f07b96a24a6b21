"""Teleport and turn many entities at once: all of them, or none."""

from typing import Any

import numpy as np

from ...components import Position
from ...components._turning import quarters
from .._arrays import cell_array, same_length
from .._errors import InvalidType
from .._kernels.layout import HAS_POSITION, QUEUED, Array
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .._storage.pages import Spread
from .._storage.refusing import check_jump
from .entities import Entities
from .many import id_array, rows_of_many
from .parts import Change
from .vetting import misfiled


class Teleport:
    """A teleport checks everything when it is made, and changes nothing until `carry_out`.

    With the `serial` of a tick, it refuses static bodies and those that the tick has claimed.
    """

    def __init__(self, entities: Entities, whom: Any, cells: Any, turns: Any, serial: int) -> None:
        self.ids = id_array("entities", whom)
        self.cells = cell_array("cells", cells)
        self.quarters = quarters(turns)
        same_length(entities=self.ids, cells=self.cells)
        self._entities = entities
        # Users' code runs first, so that nothing can change between the checks and the move.
        self._turned = _turned_parts(entities, self.ids, int(turns)) if self.quarters else {}
        self.rows = rows_of_many(entities, "entities", self.ids, HAS_POSITION)
        check_jump(entities.store.bundles, self.rows, self.cells, self.quarters, serial)

    def carry_out(self) -> None:
        """Move the entities. Only those that get new components cost Python work."""
        entities, store = self._entities, self._entities.store
        try:
            store.bundles.traits[self.rows] &= ~QUEUED
            if not self._turned:
                store.jump(self.ids.copy(), self.rows, self.cells)
                return
            turns = np.isin(self.ids, list(self._turned))
            changes = map(self._change, self.ids[turns].tolist(), self.cells[turns].tolist())
            rest = self.ids[~turns], self.rows[~turns], self.cells[~turns]
            entities.apply(list(changes), lambda: store.jump(*rest))
        except BaseException:
            entities.tear()
            raise

    def _change(self, entity: int, cell: list[int]) -> Change:
        old = self._entities.of(entity)
        return entity, old, old | self._turned[entity] | {Position: Position(*cell)}


def _turned_parts(entities: Entities, ids: Array, turns: int) -> dict[int, Parts]:
    """Return the turned components of those of the entities that have any, in id order."""
    tables, spread = entities.tables, Spread(np.unique(ids))
    kinds = [kind for kind in tables.kinds_among(spread) if callable(getattr(kind, "turned", None))]
    owners = set[int]().union(*(spread.ids[tables.have(spread, kind)].tolist() for kind in kinds))
    known: dict[int, object] = {}  # one built-in value often serves many entities

    def turned(entity: int, kind: type, old: Any) -> object:
        if kind in BUILT_IN_TYPES:
            return known.get(id(old)) or known.setdefault(id(old), old.turned(turns))
        if not isinstance(new := old.turned(turns), kind) or misfiled(kind, new):
            name = kind.__name__
            raise InvalidType(f"entity {entity}: {name}.turned must return a {name}, not {new!r}")
        entities.check_links([new])
        return new

    return {
        entity: {k: turned(entity, k, old) for k, old in tables.parts(entity, kinds).items()}
        for entity in sorted(owners)
    }
