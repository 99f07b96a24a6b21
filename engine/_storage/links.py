"""Forces, welds, rays and tripwires: records that name entities, kept pointing at their rows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...components import Direction, Force, Ray, ReportCrossings, Weld
from .._kernels.layout import FORCE, RAY, TRIPWIRE, WELD_END, Array
from .tables import Table, grown

if TYPE_CHECKING:
    from .store import Store

DIRECTIONS = tuple(Direction)
NUMBER_OF = {direction: number for number, direction in enumerate(DIRECTIONS)}
LINK_TYPES = frozenset({Force, Ray, ReportCrossings, Weld})


class Links:
    def __init__(self, store: "Store") -> None:
        self.forces = Table(FORCE)
        self.rays = Table(RAY)
        self.tripwires = Table(TRIPWIRE)
        self._tables: dict[type, Table] = {
            Force: self.forces,
            Ray: self.rays,
            ReportCrossings: self.tripwires,
        }
        self.weld_ends: Array = np.zeros(8, WELD_END)
        self.weld_of: dict[int, int] = {}  # an owner's first end; its second is the next
        self._free_ends: list[int] = []
        self._watchers: dict[int, dict[tuple[int, type], Any]] = {}
        self._store = store

    def replace(self, owner: int, kind: type, old: Any, new: Any) -> None:
        for named in _named_by(old):
            watchers = self._watchers[named]
            del watchers[owner, kind]
            if not watchers:
                del self._watchers[named]
        for named in _named_by(new):
            self._watchers.setdefault(named, {})[owner, kind] = new
        self._write(owner, kind, new)

    def row_changed(self, entity: int) -> None:
        """Call when an entity gains or loses its row."""
        row = self._store.row_of.get(entity, 0)
        for table in (self.rays, self.tripwires):
            if entity in table.slot_of:
                table.array["row"][table.slot_of[entity]] = row
        slot = self.forces.slot_of.get(entity)
        if slot is not None and self.forces.array["target"][slot] == entity:
            self.forces.array["row"][slot] = row
        if entity in self._watchers:
            for (owner, kind), component in self._watchers[entity].items():
                self._write(owner, kind, component)

    def rows_added(self, entities: range) -> None:
        for entity in self._watchers.keys() & entities if self._watchers else ():
            self.row_changed(entity)

    def renumber(self, new_row: Array) -> None:
        for table in self._tables.values():
            table.renumber(new_row)
        self.weld_ends["other"] = new_row[self.weld_ends["other"]]

    def _write(self, owner: int, kind: type, new: Any) -> None:
        row_of = self._store.row_of
        if kind is Weld:
            self._unweld(owner)
            if new and new.a in row_of and new.b in row_of:
                self._weld(owner, row_of[new.a], row_of[new.b])
        elif new is None:
            self._tables[kind].drop(owner)
        elif kind is Force:
            on = owner if new.on is None else new.on
            self.forces.put(owner, on, row_of.get(on, 0), new.strength, NUMBER_OF[new.direction])
        elif kind is ReportCrossings:
            self.tripwires.put(owner, row_of.get(owner, 0), new.mask)
        else:
            aim = *new.offset, *new.direction, new.max_distance
            self.rays.put(owner, row_of.get(owner, 0), new.bounces, new.mask, *aim)

    def _weld(self, owner: int, a: int, b: int) -> None:
        first = self._free_ends.pop() if self._free_ends else 2 * len(self.weld_of) + 2
        self.weld_of[owner] = first
        if first + 2 > len(self.weld_ends):
            self.weld_ends = grown(self.weld_ends, first + 2)
            self._store.bundle()
        ends, heads = self.weld_ends, self._store.rows["weld"]
        for end, row, other in ((first, a, b), (first + 1, b, a)):
            ends[end] = other, heads[row], 0
            ends["previous"][heads[row]] = end
            heads[row] = end

    def _unweld(self, owner: int) -> None:
        if not (first := self.weld_of.pop(owner, 0)):
            return
        self._free_ends.append(first)
        ends = self.weld_ends
        for end in (first, first + 1):
            _, following, previous = ends.item(end)
            ends["previous"][following] = previous
            if previous:
                ends["next"][previous] = following
            else:
                self._store.rows["weld"][ends["other"][end ^ 1]] = following


def _named_by(component: object) -> Iterable[int]:
    if isinstance(component, Weld):
        return component.a, component.b
    return (component.on,) if isinstance(component, Force) and component.on is not None else ()
