"""Put the rows in the order in which a tick reads them, so that it streams memory."""

import numpy as np

from .._kernels.grid import CHUNK_BITS, CHUNK_SIDE
from .._kernels.layout import BODY, MAX_CELL, STATIC, Array
from .store import Store

ROWS_THAT_FIT_IN_CACHE = 4096
_UNFORCED, _IMMOVABLE = 4, 5  # these come after the four ways


def sort_rows_if_due(store: Store) -> None:
    """Renumber the rows if enough of them are out of order to pay for it."""
    if store.rows.disorder < store.rows.count / 2:
        return
    rows = store.bundles.rows[: store.rows.count]
    order = np.argsort(_sort_keys(rows, store.forces.records))
    new_row = np.argsort(order).astype(np.int32)
    rows[:] = rows.take(order)
    cells = store.bundles.grid.cells
    cells[:] = new_row[cells]
    store.rows.renumber(new_row)
    store.records.renumber(new_row)
    store.index.renumber(new_row)
    store.occupancy.repack(0)


def _sort_keys(rows: Array, forces: Array) -> Array:
    """A pass goes through the bodies that are pushed its way, so the way comes before the place."""
    group = np.where(rows["traits"] & (BODY | STATIC) == BODY, _UNFORCED, _IMMOVABLE)
    group[forces["row"]] = forces["way"]
    x, y = rows["x"].astype(np.int64) + MAX_CELL, rows["y"].astype(np.int64) + MAX_CELL
    chunk = (y >> CHUNK_BITS << 28) | (x >> CHUNK_BITS)  # each of the two fits 28 bits
    # One packed key sorts several times as fast as a key for each part.
    keys: Array = group.astype(np.int64) << 60 | chunk << CHUNK_BITS | y % CHUNK_SIDE
    keys[0] = -1  # row 0 stays first
    return keys
