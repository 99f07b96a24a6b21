"""Make the occupancy grid, and repack it when its chunks run out."""

import numpy as np

from .._kernels.grid import CHUNK_AREA, SLOTS_PER_CHUNK, add_chunks
from .._kernels.layout import GRID_STATE, MAX_CELL, SLOT, Array, Grid

LEAST_CHUNKS = 16


def empty_grid(chunks: int = LEAST_CHUNKS) -> Grid:
    return Grid(
        np.zeros(chunks * SLOTS_PER_CHUNK, SLOT),
        np.zeros(chunks * CHUNK_AREA, np.uint32),
        np.zeros((chunks, 2), np.int64),
        np.array([(1, MAX_CELL, MAX_CELL, -MAX_CELL, -MAX_CELL)], GRID_STATE),
    )


def repacked(grid: Grid, rows: Array, spare: int) -> Grid:
    """The same cells in reading order of their chunks, with at least `spare` chunks free.

    It updates the rows' places in the cells. More spare chunks make that rare if rows are many.
    """
    chunks = grid.cells.reshape(-1, CHUNK_AREA)
    kept = np.flatnonzero(chunks.any(axis=1))
    kept = kept[np.lexsort(grid.corners[kept].T)]
    packed = empty_grid(max(LEAST_CHUNKS, 2 * len(kept) + spare + 1 + len(rows) // CHUNK_AREA))
    add_chunks(packed, grid.corners[kept])
    packed.cells.reshape(-1, CHUNK_AREA)[1 : len(kept) + 1] = chunks[kept]
    moved_to = np.zeros(len(chunks), np.uint32)
    moved_to[kept] = np.arange(1, len(kept) + 1) * CHUNK_AREA
    rows["cell"] = moved_to[rows["cell"] // CHUNK_AREA] + rows["cell"] % CHUNK_AREA
    return packed
