"""The one owner of a world's entities: the tables, the arrays that follow them, and the log."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np

from ...components import Barrier, Force, ForceField, Position, Ray, ReportCrossings, Sensor
from .._kernels.bodies import jump_others
from .._kernels.layout import LINES_LOG, Array, Bars, RayScene
from .._kernels.steps import DOORS, FENCES
from .built_ins import PLACING_TYPES, RECORDED_TYPES, STIRRING_TYPES, Parts
from .bundles import Bundles
from .coded import Coded, one_for_all
from .links import Links, can_name
from .log import CAME_OR_WENT, MOVED, REGROUPED, REPLACED, Log
from .occupancy import Occupancy
from .pages import Spread
from .placing import Placer
from .records import Records
from .rows import Rows
from .tables import Tables, Values

JUST_POSITION = (Position,)
_NOTHING: Parts = {}
_FOLLOWED_TYPES = PLACING_TYPES | STIRRING_TYPES


@lru_cache(maxsize=1024)
def _effects_of(kinds: tuple[type, ...]) -> tuple[bool, list[type], list[type], list[type]]:
    """Tell whether these types reach a row, and list the recorded, naming and stirring ones."""
    return (
        not PLACING_TYPES.isdisjoint(kinds),
        [kind for kind in kinds if kind in RECORDED_TYPES],
        [kind for kind in kinds if can_name(kind)],
        [kind for kind in kinds if kind in STIRRING_TYPES],
    )


class Store:
    """Every change goes through the store, which logs it. One that is refused changes nothing."""

    def __init__(self) -> None:
        self.log = Log(lambda: self.tables.count)
        self.clear()

    def clear(self) -> None:
        """Begin again with no entities."""
        self.log.forget_all()
        self.bundles = bundles = Bundles()
        self.rows = rows = Rows(bundles)
        self.tables = Tables(rows.position)
        self.links = Links()
        self.occupancy = Occupancy(bundles)
        self.records = Records(bundles, rows, self.tables, self.links)
        self.placer = Placer(bundles, rows, self.occupancy, self.records)
        self.index, self.ground = self.placer.index, self.placer.ground
        self.scratch: dict[type, Any] = {}
        """The working memory that systems keep between ticks."""
        self._scene = RayScene(bundles.rows, bundles.grid, self.index.lines)
        # Every tick asks whether these are empty, so it need not look them up.
        self.forces, self.rays = self.records.lists[Force], self.records.lists[Ray]
        self.tripwires = self.records.lists[ReportCrossings]
        self.fields, self.sensors = self.ground.by_type[ForceField], self.ground.by_type[Sensor]
        self._doors = self.ground.by_type[Barrier]
        self._bars = Bars(self.index.lines, self._doors.tiles, np.zeros(0, np.int64))

    # One entity

    def write(self, entity: int, added: Parts, removed: Collection[type] = ()) -> None:
        """Give components to an entity, which may be new, and take away some that it has."""
        tables, kinds = self.tables, (*added, *removed)
        cell = added.get(Position) if kinds == JUST_POSITION else None
        if cell is not None and (has_moved := self.placer.move_body(entity, cell)) is not None:
            self.log.note(entity, kinds, MOVED, has_moved)
            return
        places, recorded, naming, stirring = _effects_of(kinds)
        count, stirs = tables.count, False
        if places or stirring:
            parts = tables.parts(entity, _FOLLOWED_TYPES)
            for kind in stirring:
                stirs = stirs or kind not in parts or parts[kind] != added.get(kind)
            parts |= added
            for kind in removed:
                parts.pop(kind, None)
            if places:
                self.placer.place(entity, parts, kinds)
        for kind in recorded:
            self.records.write(entity, kind, added.get(kind))
        for kind in naming:
            self.links.replace(entity, kind, tables.get(entity, kind), added.get(kind))
        if tables.put(entity, added) or removed:
            how = REGROUPED if tables.count == count else CAME_OR_WENT
        else:
            how = MOVED if kinds == JUST_POSITION else REPLACED
        if removed:
            tables.drop(entity, removed, for_good=False)
        self.log.note(entity, kinds, how, stirs)

    def erase(self, entity: int, kinds: tuple[type, ...]) -> None:
        """Delete an entity, whose components are of these types."""
        places, recorded, naming, stirring = _effects_of(kinds)
        if places:
            self.placer.place(entity, _NOTHING, kinds)
        for kind in recorded:
            self.records.write(entity, kind, None)
        for kind in naming:
            self.links.replace(entity, kind, self.tables.get(entity, kind), None)
        self.tables.drop(entity, kinds, for_good=True)
        self.log.note(entity, kinds, CAME_OR_WENT, bool(stirring))

    # Many entities, which must be sorted and distinct

    def write_many(
        self, spread: Spread, added: dict[type, Values], cells: Array | None, *, are_new: bool
    ) -> None:
        """Give each entity a component of each of these types. `cells` has their new positions."""
        tables, ids = self.tables, spread.ids
        stirs = are_new or any(self._would_change(spread, x, added[x], cells) for x in added)
        changes = added if cells is None else added | {Position: one_for_all(True, len(ids))}
        self.follow_many(spread, changes, cells)
        if are_new:
            tables.begin_many(spread, tuple(added))
        for kind, values in added.items():
            if not are_new:
                tables.note_gains(spread, kind)
            if can_name(kind) and isinstance(values, Coded):
                old = None if are_new else tables.coded(spread, kind)
                self.links.replace_many(ids, kind, old, values)
            tables.put_many(spread, kind, values)
        how = CAME_OR_WENT if are_new else REGROUPED
        self.log.note(ids, tuple(added), how, stirs and not STIRRING_TYPES.isdisjoint(added))

    def erase_many(self, spread: Spread, kinds: Collection[type], *, for_good: bool) -> None:
        """Take these types from the entities. `for_good`, they are all, and the entities go too."""
        # If it is said that no placing type is left, the tables need not be searched for any.
        gone = (
            [*kinds, *PLACING_TYPES] if for_good and not PLACING_TYPES.isdisjoint(kinds) else kinds
        )
        self.follow_many(spread, dict.fromkeys(gone, one_for_all(None, len(spread.ids))), None)
        for kind in filter(can_name, kinds):
            self.links.replace_many(spread.ids, kind, self.tables.coded(spread, kind), None)
        self.tables.drop_many(spread, kinds, for_good=for_good)
        how = CAME_OR_WENT if for_good else REGROUPED
        self.log.note(spread.ids, tuple(kinds), how, not STIRRING_TYPES.isdisjoint(kinds))

    def follow_many(self, spread: Spread, changes: dict[type, Any], cells: Array | None) -> None:
        """Have the kernels' arrays show these entities as the tables do, after these changes."""
        if not PLACING_TYPES.isdisjoint(changes):
            if Position not in changes:
                has_position = self.tables.have(spread, Position).astype(np.intp)
                changes = changes | {Position: Coded([None, True], has_position)}
            if cells is None:
                cells = self.rows.cells_of(self.rows.places.get_many(spread.ids)).astype(np.int64)
            groups = self.tables.groups(spread, PLACING_TYPES, changes)
            self.placer.place_many(spread.ids, groups, cells)
        for kind in RECORDED_TYPES.intersection(changes):
            self.records.write_many(spread.ids, kind, changes[kind])

    def _would_change(self, spread: Spread, kind: type, new: Any, cells: Array | None) -> bool:
        """Tell whether any entity would get another value of a type that can set bodies moving."""
        if kind not in STIRRING_TYPES:
            return False
        if kind is Position:
            now = self.rows.cells_of(self.rows.places.get_many(spread.ids))
            return not (self.tables.have(spread, Position).all() and (now == cells).all())
        return not self.tables.coded(spread, kind).equals(new)

    # Cells

    def jump(self, ids: Array | None, rows: Array, cells: Array) -> None:
        """Move these entities' rows to positions at which bodies are known not to overlap."""
        bundles = self.bundles
        moved, others = self.occupancy.jump(rows, cells)
        if others:
            shifts = np.empty((others, 3), np.int64)
            jump_others(bundles.rows, bundles.logs, rows, cells, shifts)
            self.ground.shift(shifts)
        if moved:
            self.log.note(ids, JUST_POSITION, MOVED, True)

    def at(self, x: int, y: int) -> list[int]:
        """Return every entity that covers a cell, in id order."""
        found = self.ground.everything.on(x, y)
        if body := self.occupancy.body_at(x, y):
            found.append(body)
        return sorted(found)

    # What the kernels read

    def scene(self) -> RayScene:
        """Return what rays can meet, with the line index brought up to date."""
        bundles, scene = self.bundles, self._scene
        if bundles.logs.counts.item(LINES_LOG):
            self.index.refresh(bundles.rows, bundles.logs)
        lines = self.index.lines
        if not (scene.rows is bundles.rows and scene.grid is bundles.grid and scene.lines is lines):
            self._scene = scene = RayScene(bundles.rows, bundles.grid, lines)
        return scene

    def bars(self) -> tuple[Bars, int]:
        """Return what can stop a step, and which kinds are present. The rest may be stale."""
        bars, doors = self._bars, self._doors
        if not (self.index.fences or doors.count):
            return bars, 0
        lines = self.scene().lines if self.index.fences else bars.lines
        if bars.lines is not lines or bars.doors is not doors.tiles:
            self._bars = bars = Bars(lines, doors.tiles, bars.ignore)
        return bars, FENCES * bool(self.index.fences) | DOORS * bool(doors.count)
