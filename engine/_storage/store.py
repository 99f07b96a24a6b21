"""The numpy arrays under a world, kept in step with its built-in components."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...components import (
    Barrier,
    Body,
    Force,
    ForceField,
    LineCollider,
    Position,
    Ray,
    ReportCrossings,
    Sensor,
    Shape,
)
from .._kernels.bodies import jump_others
from .._kernels.layout import LINES_LOG, Array, Bars, RayScene
from .._kernels.steps import DOORS, FENCES
from .built_ins import LINK_TYPES, PLACING_TYPES, STIRRING_TYPES, Parts
from .bundles import Bundles
from .line_index import LineIndex
from .links import Links
from .occupancy import Occupancy
from .placing import Placer
from .rows import Rows
from .tile_map import Ground


class Store:
    """The store hands each change of a built-in component to the part that holds it."""

    def __init__(self) -> None:
        self.revision = 0
        """It goes up whenever something may have moved or changed in the arrays."""
        self.clear()

    def clear(self) -> None:
        """Begin again with new and empty arrays."""
        self.revision += 1
        self.bundles = bundles = Bundles()
        self.rows = rows = Rows(bundles)
        self.occupancy = Occupancy(bundles, rows)
        self.links = Links(bundles, rows)
        self.index = LineIndex()
        self.ground = Ground()
        self.movable_cells = 0
        """An upper bound on the cells of movable bodies, for sizing the systems' memory."""
        self.calm = False
        """Once set, it stays true until something changes that can set a body moving."""
        self.scratch: dict[type, Any] = {}
        """The working memory that systems keep between ticks."""
        self._placer = Placer(bundles, rows, self.occupancy, self.links, self.index, self.ground)
        self._scene = RayScene(bundles.rows, bundles.grid, self.index.lines)
        # Every tick asks whether these are empty, so it need not look them up.
        self.forces, self.rays = self.links.tables[Force], self.links.tables[Ray]
        self.tripwires = self.links.tables[ReportCrossings]
        self.fields, self.sensors = self.ground.by_type[ForceField], self.ground.by_type[Sensor]
        self._doors = self.ground.by_type[Barrier]
        self._bars = Bars(self.index.lines, self._doors.tiles, np.zeros(0, np.int64))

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
        if not (self.index.fences or doors.spans):
            return bars, 0
        lines = self.scene().lines if self.index.fences else bars.lines
        if bars.lines is not lines or bars.doors is not doors.tiles:
            self._bars = bars = Bars(lines, doors.tiles, bars.ignore)
        return bars, FENCES * bool(self.index.fences) | DOORS * bool(doors.spans)

    def change(self, entity: int, old: Parts, new: Parts, kinds: Collection[type]) -> None:
        """Follow a change to these kinds of component. If it raises, nothing has changed."""
        if self.calm:
            self.calm = all(old.get(k) == new.get(k) for k in STIRRING_TYPES.intersection(kinds))
        if not PLACING_TYPES.isdisjoint(kinds):
            self.revision += 1
            if Position in new or LineCollider in new:
                self._placer.place(entity, new, kinds)
            elif entity in self.rows.row_of:
                self._placer.remove(entity, old)
            if Body in new:
                self.movable_cells += _movable_cells(new)
            if Body in old:
                self.movable_cells -= _movable_cells(old)
        for kind in LINK_TYPES.intersection(kinds):
            self.revision += 1
            self.links.replace(entity, kind, old.get(kind), new.get(kind))

    def add_bodies(self, entities: list[int], cells: Array, parts: Parts) -> Array:
        """Add new bodies with one `Body` and `Shape`, and return their rows. All or none."""
        self.revision += 1
        rows = self._placer.place_bodies(entities, cells, parts)
        self.movable_cells += len(entities) * _movable_cells(parts)
        self.calm = False
        return rows

    def jump(self, rows: Array, cells: Array, undoing: bool = False) -> None:
        """Move rows of any kind to positions at which bodies are known not to overlap."""
        bundles = self.bundles
        self.revision += 1
        if self.calm:
            self.calm = np.array_equal(cells.T, (bundles.xs[rows], bundles.ys[rows]))
        if others := self.occupancy.jump(rows, cells, undoing):
            shifts = np.empty((others, 3), np.int64)
            jump_others(bundles.rows, bundles.logs, rows, cells, shifts)
            self.ground.shift(shifts)


def _movable_cells(parts: Parts) -> int:
    if parts[Body].static:
        return 0
    return len(parts[Shape].cells) if Shape in parts else 1
