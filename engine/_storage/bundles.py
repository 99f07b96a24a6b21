"""The arrays that the parts of a store share, in the named bundles that kernels take."""

from typing import Any

import numpy as np

from .._kernels.bits import PLANE_LINES
from .._kernels.grid import AROUND, CHUNK_AREA, SLOTS_PER_CHUNK, copy_slots
from .._kernels.layout import (
    GRID_STATE,
    LOG_COUNT,
    MAX_CELL,
    ROW,
    SLOT,
    WELD_END,
    Array,
    Bodies,
    Grid,
    Logs,
)
from .._kernels.planes import GRID_PLANES
from .growing import grown, reserved, widened

LEAST_CHUNKS = 16
_X_OFFSET, _STRIDE = dict(ROW.fields or {})["x"][1], (ROW.itemsize,)


def empty_grid(chunks: int) -> Grid:
    """Make an occupancy grid that has room for this many chunks."""
    return Grid(
        np.zeros(chunks * SLOTS_PER_CHUNK, SLOT),
        np.zeros(chunks * CHUNK_AREA, np.uint32),
        np.zeros((chunks, 2), np.int64),
        np.zeros((chunks, AROUND), np.uint32),
        np.array([(1, MAX_CELL, MAX_CELL, -MAX_CELL, -MAX_CELL, 0, 0)], GRID_STATE),
    )


def larger_grid(old: Grid, chunks: int, room: int) -> Grid:
    """Return the grid with a limit of this many chunks. Each keeps its number.

    If its cells must be copied for that, they get addresses for `room` chunks.
    """
    slots, cells, around = np.zeros(chunks * SLOTS_PER_CHUNK, SLOT), old.cells, old.around
    copy_slots(old.slots, slots)
    if chunks > len(around):
        cells, around = (
            reserved((room * CHUNK_AREA,), np.uint32),
            reserved((room, AROUND), np.uint32),
        )
        cells[: len(old.cells)], around[: len(old.around)] = old.cells, old.around
    corners = np.zeros((chunks, 2), np.int64)
    corners[: len(old.corners)] = old.corners
    return Grid(slots, cells, corners, around, old.state)


class Bundles:
    """`Bundles` holds the shared arrays.

    Since one that is outgrown is replaced, read them anew each time.
    """

    def __init__(self) -> None:
        self.rows: Array = np.zeros(16, ROW)
        self.cells: Array = np.zeros(len(self.rows), np.uint32)
        self.entities: Array = np.zeros(len(self.rows), np.int64)
        self.resistances: Array = np.zeros(len(self.rows), np.int32)
        self.offsets: Array = np.zeros((1, 2), np.int32)
        self.weld_ends: Array = np.zeros(8, WELD_END)
        self.grid = empty_grid(LEAST_CHUNKS)
        self.planes: Array = np.zeros((GRID_PLANES, LEAST_CHUNKS * PLANE_LINES), np.uint16)
        self.logs = Logs(
            np.zeros((LOG_COUNT, len(self.rows)), np.int32), np.zeros(LOG_COUNT, np.int64)
        )
        self._bundle()

    def replace(self, **arrays: Any) -> None:
        """Put new arrays in place of those with these names, in every bundle."""
        for name, array in arrays.items():
            setattr(self, name, array)
        self._bundle()

    def grow_rows(self, size: int) -> None:
        """Make room for at least this many rows."""
        size = len(rows := grown(self.rows, size))
        columns = {x: grown(getattr(self, x), size) for x in ("cells", "entities", "resistances")}
        self.replace(
            rows=rows, logs=Logs(widened(self.logs.rows, size), self.logs.counts), **columns
        )

    def _bundle(self) -> None:
        by_row = self.rows, self.cells, self.entities, self.resistances
        self.bodies = Bodies(*by_row, self.offsets, self.weld_ends, self.grid, self.planes)
        # Taking a field of a record array is slow, and these are read one entity at a time.
        self.positions: Array = np.ndarray(len(self.rows), np.int64, self.rows, _X_OFFSET, _STRIDE)
        """Each row's x and y as one number, so that one step fetches both."""
        self.traits: Array = self.rows["traits"]
        # These give one number in half the time that an array takes.
        self.x_of, self.y_of = self.rows["x"].data, self.rows["y"].data
        self.traits_of = self.traits.data
        self.size_of = self.rows["shape_size"].data
        self.entity_of, self.row_in = self.entities.data, self.grid.cells.data
        self.chunk_starts: dict[tuple[int, int], int] = {}
        """For some chunks that `Occupancy.body_at` has looked up: where they start in the cells."""
