"""Which body fills which cell: the kernels of bodies.py, given more chunks when they run out."""

import numpy as np

from ...components import Shape
from ...components._checks import Cell
from .._errors import CellTaken, InvalidValue
from .._kernels import bodies as kernels
from .._kernels.bits import PLANE_LINES
from .._kernels.grid import CHUNK_BITS, CHUNK_SIDE, chunk_start, reserve_many
from .._kernels.layout import IN_LOGS, MAX_CELL, ROW, Array
from .._kernels.planes import free_empty_chunks
from .bundles import Bundles, larger_grid
from .growing import Pool, widened
from .rows import corners_among

ONE_CELL = (0, 1)
"""The start and the size of the plain shape among the offsets."""
_MORE_THAN_NEEDED = 7  # chunks, so that not each new one costs a call
# A large grid reserves addresses for this many times its chunks. Its bodies can then spread out
# without a tick that stalls to copy them all.
_RESERVE, _FEW_CHUNKS = 6, 384
_WITHIN = CHUNK_SIDE - 1


class Occupancy:
    """`Occupancy` puts bodies on the grid, moves them and takes them off.

    It also keeps their shapes.
    """

    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles
        self._shapes = Pool(bundles.offsets)
        bundles.replace(offsets=self._shapes.array)

    @property
    def has_cells(self) -> bool:
        """False if the grid is certainly empty."""
        return bool(self._bundles.grid.state["used"].item() > 1)

    def body_at(self, x: int, y: int) -> int:
        """Return the entity that fills a cell, or 0."""
        bundles, chunk = self._bundles, (x >> CHUNK_BITS, y >> CHUNK_BITS)
        # A dict answers in a third of the time that it takes to call a kernel.
        if not (start := bundles.chunk_starts.get(chunk)):
            if not (start := chunk_start(bundles.grid.slots, x, y)):
                return 0
            bundles.chunk_starts[chunk] = start
        within = (y & _WITHIN) * CHUNK_SIDE + (x & _WITHIN)
        return bundles.entity_of[bundles.row_in[start + within]]

    def refusal(self, cell: Cell) -> InvalidValue:
        """Return the error that says why a body cannot have this cell."""
        if max(abs(cell[0]), abs(cell[1])) > MAX_CELL:
            return InvalidValue(f"cell {cell} is out of range: the limit is {MAX_CELL} either way")
        return CellTaken(cell, self.body_at(*cell))

    def add_shapes(self, shapes: list[Shape | None]) -> list[tuple[int, int]]:
        """Store shapes' offsets, and return where each one's start and how many there are."""
        wide = {id(x): x.cells for x in shapes if x is not None and x.cells != ((0, 0),)}
        if not self._shapes.has_room(size := sum(map(len, wide.values()))):
            rows = self._bundles.rows
            self._shapes.make_room(size, rows["shape_start"], rows["shape_size"])
            self._bundles.replace(offsets=self._shapes.array)
        runs = {key: (self._shapes.add(cells), len(cells)) for key, cells in wide.items()}
        return [runs.get(id(shape), ONE_CELL) for shape in shapes]

    def write_row(self, row: int, where: tuple[int, ...], what: tuple[int, ...]) -> None:
        """Rewrite a row as the kernel of this name does, or raise and change nothing."""
        bundles, asked = self._bundles, 0
        while True:
            outcome = kernels.write_row(bundles.bodies, bundles.logs, row, where, what)
            if outcome != kernels.GRID_FULL:
                break
            asked = self.make_room(1, asked)
        if outcome != kernels.PLACED:
            x, y, shape_start, _ = where
            raise self._refusal_near(x, y, shape_start + outcome)

    def write_rows(self, batch: kernels.RowBatch, styles: Array, in_use: Array) -> None:
        """Rewrite rows as the kernel of this name does, or raise and change none.

        Those that are `in_use` first leave their cells, so that they can trade them.
        """
        before = self._bundles.rows.take(in_use)
        self.lift(in_use)
        done, outcome = self._write_as_far_as_possible(batch, styles)
        if outcome != kernels.PLACED:
            rows, _, cells, codes = batch
            (x, y), shape_start = cells[done].tolist(), styles.item(codes[done], 0)
            error = self._refusal_near(x, y, shape_start + outcome)
            self._write_back(rows[:done], np.zeros(done, ROW))
            self._write_back(in_use, before)
            raise error

    def _write_as_far_as_possible(self, batch: kernels.RowBatch, styles: Array) -> tuple[int, int]:
        bundles, asked, done = self._bundles, 0, 0
        while True:
            done, outcome = kernels.write_rows(bundles.bodies, bundles.logs, batch, styles, done)
            if outcome != kernels.GRID_FULL:
                return done, outcome
            corners = corners_among(batch[2][done:])
            asked = self.make_room(len(corners), asked)
            reserve_many(bundles.grid, corners)  # in order, so that a tick streams their planes

    def _write_back(self, rows: Array, records: Array) -> None:
        """Give rows the records that they had. Those that are in a log stay there."""
        records["traits"] &= ~IN_LOGS
        styles = np.column_stack([records[name] for name in kernels.STYLE]).astype(np.int64)
        cells = np.column_stack([records["x"], records["y"]]).astype(np.int64)
        batch = rows, records["entity"].copy(), cells, np.arange(len(rows), dtype=np.intp)
        self._write_as_far_as_possible(batch, styles)
        bundles = self._bundles
        bundles.rows["claim"][rows] = records["claim"]
        bundles.traits[rows] = bundles.traits[rows] & IN_LOGS | records["traits"]

    def lift(self, rows: Array) -> None:
        """Free the cells of the bodies among these rows, so that they can be traded."""
        kernels.lift_many(self._bundles.bodies, rows)

    def step_claimed(self, rows: Array, moves: Array) -> None:
        """Move as many of these rows as there are `moves`, as their claims say, and note each."""
        bundles, asked, done = self._bundles, 0, 0
        while True:
            done = kernels.step_claimed(bundles.bodies, bundles.logs, rows, moves, done)
            if done == len(moves):
                return
            asked = self.make_room(1, asked)

    def jump(self, rows: Array, cells: Array) -> tuple[bool, int]:
        """Move the bodies among these rows. Tell whether any row moves, and how many others do."""
        bundles, asked = self._bundles, 0
        while True:
            moved, others = kernels.jump_bodies(bundles.bodies, bundles.logs, rows, cells)
            if others != kernels.GRID_FULL:
                return moved or asked > 0, others
            asked = self.make_room(1, asked)

    def make_room(self, lacking: int, asked_before: int = 0) -> int:
        """Free some empty chunks or else grow the grid, and return how many it has asked for.

        Freeing may take away chunks that the caller needs too, so each try asks for more.
        """
        bundles, asked = self._bundles, 2 * asked_before + lacking
        wanted = asked + _MORE_THAN_NEEDED
        # A report names cells by their indexes, so it needs the corners as they were in its tick.
        bundles.replace(grid=bundles.grid._replace(corners=bundles.grid.corners.copy()))
        if free_empty_chunks(bundles.bodies, wanted) < wanted:
            self._grow(len(bundles.grid.corners) + wanted)
        return asked

    def _grow(self, needed: int) -> None:
        bundles, chunks = self._bundles, needed * 3 // 2
        if needed <= (room := len(bundles.grid.around)):
            bundles.replace(grid=larger_grid(bundles.grid, min(chunks, room), room))
        else:
            room = chunks * (_RESERVE if chunks > _FEW_CHUNKS else 1)
            planes = widened(bundles.planes, room * PLANE_LINES)
            bundles.replace(grid=larger_grid(bundles.grid, chunks, room), planes=planes)

    def _refusal_near(self, x: int, y: int, offset: int) -> InvalidValue:
        dx, dy = self._bundles.offsets[offset].tolist()
        return self.refusal((x + dx, y + dy))
