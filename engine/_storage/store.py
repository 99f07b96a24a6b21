"""The numpy columns under a world, kept in step with its built-in components."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ...components import (
    Body,
    Force,
    ForceField,
    LineCollider,
    Look,
    Position,
    Reflector,
    Sensor,
    Shape,
    Vision,
    Weld,
)
from ...components._checks import Cell
from .._errors import CellTaken, InvalidValue
from .._kernels import bodies as kernels
from .._kernels.grid import CHUNK_BITS, entity_at
from .._kernels.layout import (
    BODY,
    HAS_LINES,
    LINES_LOG,
    MAX_CELL,
    REFLECTS,
    ROW,
    STATIC,
    Array,
    Bodies,
    Logs,
    Scene,
)
from .line_index import LineIndex
from .links import LINK_TYPES, NUMBER_OF, Links
from .occupancy import empty_grid, repacked
from .tables import Pool, grown, renumbered
from .tile_map import TileMap

Parts = dict[type, Any]
"""An entity's components, by type."""

PLACING_TYPES = frozenset({Position, Shape, Body, ForceField, Sensor, LineCollider, Reflector})
BUILT_IN_TYPES = PLACING_TYPES | LINK_TYPES | {Look, Vision}

_STIRRING_TYPES = frozenset({Position, Shape, Body, Force, ForceField, Weld, LineCollider})
_ONE_CELL = (0, 1)
_NOWHERE = (0, 0, *_ONE_CELL)
_ROWS_THAT_FIT_IN_CACHE = 4096


class Store:
    def __init__(self) -> None:
        self.rows: Array = np.zeros(16, ROW)
        self.row_of: dict[int, int] = {}
        self.row_count = 1
        self.movable_cells = 0  # an upper bound, for sizing the systems' memory
        self.grid = empty_grid()
        self.shapes = Pool(np.zeros((1, 2), np.int32))
        self.links = Links(self)
        self.index = LineIndex()
        self.ground, self.fields, self.sensors = TileMap(), TileMap(), TileMap()
        self.logs = Logs(np.zeros((2, len(self.rows)), np.int32), np.zeros(2, np.int64))
        self.scratch: dict[type, Any] = {}  # working memory that systems keep between ticks
        self.disorder = 0.0  # roughly how many rows are out of spatial order
        self.calm = False  # set it, and it stays true until something that can move a body changes
        self._free_rows: list[int] = []
        self.bundle()

    def bundle(self) -> None:
        """Call after replacing any array that the kernels' bundles hold."""
        self.bodies = Bodies(self.rows, self.shapes.array, self.links.weld_ends, self.grid)
        self._scene = Scene(self.rows, self.grid, self.index.lines)
        self.xs, self.ys, self.traits = self.rows["x"], self.rows["y"], self.rows["traits"]

    def scene(self) -> Scene:
        """What rays can meet, up to date."""
        if self.logs.counts.item(LINES_LOG):
            self.index.refresh(self.rows, self.logs)
            self._scene = Scene(self.rows, self.grid, self.index.lines)
        return self._scene

    @property
    def has_cells(self) -> bool:
        """False if the grid is certainly empty."""
        return bool(self.grid.state["used"].item() > 1)

    def position(self, entity: int) -> Position:
        row = self.row_of[entity]
        return Position(self.xs.item(row), self.ys.item(row))

    def body_at(self, x: int, y: int) -> int:
        return entity_at(self.grid, self.rows, x, y)

    def change(self, entity: int, old: Parts, new: Parts, kinds: Collection[type]) -> None:
        """Follow a change to these kinds of component. If it raises, nothing has changed."""
        if self.calm:
            self.calm = all(old.get(k) == new.get(k) for k in _STIRRING_TYPES.intersection(kinds))
        if not PLACING_TYPES.isdisjoint(kinds):
            if Position in new or LineCollider in new:
                self._place(entity, old, new, kinds)
            elif entity in self.row_of:
                self._release(entity, old)
            self.movable_cells += movable_cells(new) - movable_cells(old)
        for kind in LINK_TYPES.intersection(kinds):
            self.links.replace(entity, kind, old.get(kind), new.get(kind))

    def lift(self, entities: list[int]) -> None:
        """Free these bodies' cells, so that the changes that follow can trade them."""
        rows = np.array([self.row_of[entity] for entity in entities], np.int32)
        kernels.lift_many(self.bodies, rows)

    def with_room(self, move: Callable[[int], int], count: int) -> None:
        """Run a kernel over `count` bodies, resuming it whenever the grid needs more chunks."""
        done, spare = move(0), 1
        while done < count:
            self.repack(spare)
            before, done = done, move(done)
            spare = spare * 4 if done == before else 1

    def repack(self, spare: int) -> None:
        self.grid = repacked(self.grid, self.rows[: self.row_count], spare)
        self.bundle()

    def add_shape(self, shape: Shape | None) -> tuple[int, int]:
        """Where its offsets start in the pool, and how many there are."""
        if shape is None or shape.cells == ((0, 0),):
            return _ONE_CELL
        size = len(shape.cells)
        if not self.shapes.has_room(size):
            self.shapes.make_room(size, self.rows["shape_start"], self.rows["shape_size"])
            self.bundle()
        return self.shapes.add(shape.cells), size

    def make_rows(self, count: int) -> None:
        """Have room for this many rows after those in use."""
        if self.row_count + count > len(self.rows):
            self.rows = grown(self.rows, self.row_count + count)
            logged = np.zeros((2, len(self.rows)), np.int32)
            logged[:, : self.logs.rows.shape[1]] = self.logs.rows
            self.logs = Logs(logged, self.logs.counts)
            self.bundle()

    def take_rows(self, count: int) -> Array:
        """Rows for a batch. Give them back with `free_rows` if they go unused."""
        reused = self._free_rows[max(len(self._free_rows) - count, 0) :]
        del self._free_rows[len(self._free_rows) - len(reused) :]
        fresh = count - len(reused)
        self.make_rows(fresh)
        self.row_count += fresh
        self.disorder += count
        added = np.arange(self.row_count - fresh, self.row_count, dtype=np.int32)
        return np.concatenate([np.array(reused, np.int32), added])

    def free_rows(self, rows: Array) -> None:
        self.traits[rows] &= kernels.LOG_FLAGS
        self.rows["entity"][rows] = 0
        self._free_rows += rows.tolist()

    def refusal(self, cell: Cell) -> InvalidValue:
        """Why a body cannot have this cell."""
        if max(abs(cell[0]), abs(cell[1])) > MAX_CELL:
            return InvalidValue(f"cell {cell} is out of range: the limit is {MAX_CELL} either way")
        return CellTaken(cell, self.body_at(*cell))

    def _place(self, entity: int, old: Parts, new: Parts, kinds: Collection[type]) -> None:
        row = known = self.row_of.get(entity, 0)
        if not known:
            if not self._free_rows:
                self.make_rows(1)
                self._free_rows.append(self.row_count)
                self.row_count += 1
                self.disorder += 1
            row = self._free_rows[-1]
        if known and Shape not in kinds:
            kept = self.rows["shape_start"].item(row), self.rows["shape_size"].item(row)
            start, size = kept if Shape in new else _ONE_CELL
        else:
            start, size = self.add_shape(new.get(Shape))
        position = new.get(Position)
        x, y = (position.x, position.y) if position else (0, 0)
        body = new.get(Body) if position else None
        flags = HAS_LINES * (LineCollider in new) | REFLECTS * (Reflector in new)
        self._write(row, (x, y, start, size), (entity, *body_fields(body, flags)))
        if not known:
            self.row_of[entity] = self._free_rows.pop()
            self.links.row_changed(entity)
        self._drop_tiles(entity)
        if position and not body:
            self._put_tiles(entity, x, y, self.shapes.array[start : start + size], new)
        if LineCollider in kinds:
            self.index.set_outline(row, new.get(LineCollider))
        if flags & HAS_LINES and new[LineCollider].solid and (not body or body.static):
            self.index.fences.add(entity)
        else:
            self.index.fences.discard(entity)

    def _write(self, row: int, where: tuple[int, ...], what: tuple[int, ...]) -> None:
        spare = 1
        while (
            barred := kernels.place(self.bodies, self.logs, row, where, what)
        ) == kernels.NO_ROOM:
            self.repack(spare)
            spare *= 4
        if barred != kernels.PLACED:
            dx, dy = self.shapes.array[where[2] + barred].tolist()
            raise self.refusal((where[0] + dx, where[1] + dy))

    def _release(self, entity: int, old: Parts) -> None:
        row = self.row_of.pop(entity)
        self._write(row, _NOWHERE, (0, 0, 0, 0, 0))
        self._free_rows.append(row)
        self.links.row_changed(entity)
        self._drop_tiles(entity)
        if LineCollider in old:
            self.index.set_outline(row, None)
            self.index.fences.discard(entity)

    def _put_tiles(self, entity: int, x: int, y: int, offsets: Array, parts: Parts) -> None:
        self.ground.put(entity, x, y, offsets)
        if field := parts.get(ForceField):
            self.fields.put(entity, x, y, offsets, field.strength, NUMBER_OF[field.direction])
        if sensor := parts.get(Sensor):
            self.sensors.put(entity, x, y, offsets, sensor.mask)

    def _drop_tiles(self, entity: int) -> None:
        if entity in self.ground.spans:
            for tiles in (self.ground, self.fields, self.sensors):
                tiles.drop(entity)

    def tidy(self) -> None:
        """Renumber the rows in spatial order once enough are out of it, so ticks stream memory."""
        if self.disorder < _ROWS_THAT_FIT_IN_CACHE or self.disorder < self.row_count / 2:
            return
        rows = self.rows[: self.row_count]
        x, y = rows["x"].astype(np.int64) + MAX_CELL, rows["y"].astype(np.int64) + MAX_CELL
        key = (y >> CHUNK_BITS << 32) | (x >> CHUNK_BITS << CHUNK_BITS) | (y % (1 << CHUNK_BITS))
        # A pass goes through the bodies that are pushed its way, so those are kept together.
        group = np.where(rows["traits"] & (BODY | STATIC) == BODY, 4, 5)
        group[self.links.forces.records["row"]] = self.links.forces.records["direction"]
        key |= group << 60
        key[0] = -1
        order = np.argsort(key)
        new_row = np.argsort(order).astype(np.int32)
        rows[:] = rows[order]
        self.grid.cells[:] = new_row[self.grid.cells]
        self.logs.rows[:] = new_row[self.logs.rows]
        self.links.renumber(new_row)
        self.index.renumber(new_row)
        self._free_rows = new_row[self._free_rows].tolist()
        self.row_of = renumbered(self.row_of, new_row)
        self.repack(0)
        self.disorder = 0


def body_fields(body: Body | None, flags: int) -> tuple[int, int, int, int]:
    """A row's flags, resistance, weight and layer."""
    if body is None:
        return flags, 0, 0, 0
    return flags | BODY | STATIC * body.static, body.resistance, body.weight, body.layer


def movable_cells(parts: Parts) -> int:
    if Body not in parts or parts[Body].static:
        return 0
    return len(parts[Shape].cells) if Shape in parts else 1
