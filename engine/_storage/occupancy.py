"""Which body fills which cell: the kernels of bodies.py, given more chunks when they run out."""

import numpy as np

from ...components import Shape
from ...components._checks import Cell
from .._errors import CellTaken, InvalidValue
from .._kernels import bodies as kernels
from .._kernels.grid import CHUNK_AREA, CHUNK_BITS, CHUNK_SIDE, add_chunks, chunk_start
from .._kernels.layout import MAX_CELL, Array
from .bundles import LEAST_CHUNKS, Bundles, empty_grid
from .rows import Rows
from .tables import Pool

ONE_CELL = (0, 1)
"""The start and the size of the plain shape among the offsets."""
_MOVE = np.dtype(np.int64)  # numpy takes a dtype sooner than a type
_WITHIN = CHUNK_SIDE - 1


class Occupancy:
    """`Occupancy` puts bodies on the grid, moves them and takes them off.

    It also keeps their shapes.
    """

    def __init__(self, bundles: Bundles, rows: Rows) -> None:
        self._bundles = bundles
        self._rows = rows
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

    def add_shape(self, shape: Shape | None) -> tuple[int, int]:
        """Store a shape's offsets, and return where they start and how many there are."""
        if shape is None or shape.cells == ((0, 0),):
            return ONE_CELL
        size = len(shape.cells)
        if not self._shapes.has_room(size):
            rows = self._bundles.rows
            self._shapes.make_room(size, rows["shape_start"], rows["shape_size"])
            self._bundles.replace(offsets=self._shapes.array)
        return self._shapes.add(shape.cells), size

    def write_row(self, row: int, where: tuple[int, ...], what: tuple[int, ...]) -> None:
        """Rewrite a row as the kernel of this name does, or raise and change nothing."""
        bundles, spare = self._bundles, 1
        outcome = kernels.write_row(bundles.bodies, bundles.logs, row, where, what)
        while outcome == kernels.GRID_FULL:
            self.repack(spare)
            spare *= 4
            outcome = kernels.write_row(bundles.bodies, bundles.logs, row, where, what)
        if outcome != kernels.PLACED:
            x, y, shape_start, _ = where
            raise self._refusal_near(x, y, shape_start + outcome)

    def fill(self, rows: Array) -> None:
        """Put new rows on the grid where their records say, or raise and put none there."""
        bundles, spare = self._bundles, 1
        done, outcome = kernels.fill_many(bundles.bodies, bundles.logs, rows, 0)
        while outcome == kernels.GRID_FULL:
            self.repack(spare)
            further, outcome = kernels.fill_many(bundles.bodies, bundles.logs, rows, done)
            spare = spare * 4 if further == done else 1
            done = further
        if outcome != kernels.PLACED:
            x, y, shape_start = bundles.rows[["x", "y", "shape_start"]].item(rows[done])
            error = self._refusal_near(x, y, shape_start + outcome)
            kernels.lift_many(bundles.bodies, rows[:done])
            raise error

    def lift(self, entities: list[int]) -> None:
        """Free these bodies' cells, so that the changes that follow can trade them."""
        kernels.lift_many(self._bundles.bodies, self._rows_of(entities))

    def step_claimed(self, rows: Array, count: int) -> Array:
        """Move the first `count` rows as their claims say, and return the packed moves."""
        bundles, moves, spare = self._bundles, np.empty(count, _MOVE), 1
        done = kernels.step_claimed(bundles.bodies, bundles.logs, rows, moves, 0)
        while done < count:
            self.repack(spare)
            further = kernels.step_claimed(bundles.bodies, bundles.logs, rows, moves, done)
            spare = spare * 4 if further == done else 1
            done = further
        return moves

    def jump(self, rows: Array, cells: Array, undoing: bool) -> int:
        """Move the bodies among these rows as `jump_bodies` does, and return what that does."""
        bundles, spare = self._bundles, 1
        others = kernels.jump_bodies(bundles.bodies, bundles.logs, rows, cells, undoing)
        while others == kernels.GRID_FULL:
            self.repack(spare)
            spare *= 4
            others = kernels.jump_bodies(bundles.bodies, bundles.logs, rows, cells, undoing)
        return others

    def repack(self, spare: int) -> None:
        """Make a new grid without the empty chunks, in reading order, with `spare` chunks free.

        Every row's place among the cells changes, so with many rows it leaves more to spare.
        """
        grid, rows = self._bundles.grid, self._bundles.rows[: self._rows.count]
        chunks = grid.cells.reshape(-1, CHUNK_AREA)
        kept = np.flatnonzero(chunks.any(axis=1))
        kept = kept[np.lexsort(grid.corners[kept].T)]
        packed = empty_grid(max(LEAST_CHUNKS, 2 * len(kept) + spare + 1 + len(rows) // CHUNK_AREA))
        add_chunks(packed, grid.corners[kept])
        packed.cells.reshape(-1, CHUNK_AREA)[1 : len(kept) + 1] = chunks[kept]
        moved_to = np.zeros(len(chunks), np.uint32)
        moved_to[kept] = np.arange(1, len(kept) + 1) * CHUNK_AREA
        rows["cell"] = moved_to[rows["cell"] // CHUNK_AREA] + rows["cell"] % CHUNK_AREA
        self._bundles.replace(grid=packed)

    def _rows_of(self, entities: list[int]) -> Array:
        row_of = self._rows.row_of
        return np.array([row_of[entity] for entity in entities], np.int32)

    def _refusal_near(self, x: int, y: int, offset: int) -> InvalidValue:
        dx, dy = self._bundles.offsets[offset].tolist()
        return self.refusal((x + dx, y + dy))
