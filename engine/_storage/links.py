"""Forces, welds, rays and the like: records that name entities, kept pointing at their rows."""

from typing import Any

import numpy as np

from .._kernels.layout import BODY, Array
from .built_ins import BUILT_INS, InTable, InWelds, homes
from .bundles import Bundles
from .rows import Rows
from .tables import Table
from .welds import Welds

_TABLED = homes(InTable)
_DTYPES = {kind: home.dtype for kind, home in _TABLED.items()}


class Links:
    """`Links` stores the components whose home is a table or the welds.

    What they name may come later.
    """

    def __init__(self, bundles: Bundles, rows: Rows) -> None:
        self.tables = {kind: Table(dtype) for kind, dtype in _DTYPES.items()}
        self.welds = Welds(bundles)
        self._bundles = bundles
        self._rows = rows
        # For each entity, the components that name it, by their owners and types.
        self._naming: dict[int, dict[tuple[int, type], Any]] = {}

    def replace(self, owner: int, kind: type, old: Any, new: Any) -> None:
        """Follow a change to one of an entity's components. Either value may be None."""
        described = BUILT_INS[kind]
        for entity in () if old is None else described.named_by(old):
            naming = self._naming.get(entity, {})
            if naming.pop((owner, kind), None) and not naming:
                del self._naming[entity]
        named = [] if new is None else described.named_by(new)
        for entity in named:
            self._naming.setdefault(entity, {})[owner, kind] = new
        self._write(owner, kind, new, named)

    def add_unnaming(self, kind: type, owners: list[int], rows: Array, values: list[Any]) -> None:
        """Add components that name nobody to new entities: one value for all, or one for each."""
        home: Any = BUILT_INS[kind].home
        records = self.tables[kind].extend(owners)
        records["target"] = records["entity"]
        records["row"] = rows
        packed = np.fromiter(map(home.pack, values), list(home.fields.items()), len(values))
        records[list(home.fields)] = packed

    def row_changed(self, entity: int, is_body: bool) -> None:
        """Point the records at an entity's row, after it has gained or lost one, or a body."""
        for kind, table in self.tables.items():
            if entity in table.slot_of:
                slot = table.slot_of[entity]
                if table.array["target"].item(slot) == entity:
                    counts = is_body or not _TABLED[kind].needs_body
                    table.array["row"][slot] = self._rows.row_of.get(entity, 0) if counts else 0
        if entity in self._naming:
            for (owner, kind), component in self._naming[entity].items():
                self._write(owner, kind, component, BUILT_INS[kind].named_by(component))

    def rows_added(self, entities: list[int]) -> None:
        """Do as `row_changed` for new bodies whose own records are right already."""
        for entity in self._naming.keys() & entities if self._naming else ():
            self.row_changed(entity, True)

    def renumber(self, new_row: Array) -> None:
        """Follow the rows to their new numbers."""
        for table in self.tables.values():
            table.renumber(new_row)
        self.welds.renumber(new_row)

    def _write(self, owner: int, kind: type, component: Any, named: list[int]) -> None:
        home: Any = BUILT_INS[kind].home
        row_of = self._rows.row_of
        if type(home) is InWelds:
            self.welds.part((owner, kind))
            if named and all(entity in row_of for entity in named):
                self.welds.join((owner, kind), *(row_of[entity] for entity in named))
        elif component is None:
            self.tables[kind].drop(owner)
        else:
            target = named[0] if named else owner
            row = row_of.get(target, 0)
            if home.needs_body and not self._bundles.traits.item(row) & BODY:
                row = 0
            self.tables[kind].put(owner, target, row, *home.pack(component))
