"""What lies along a row of cells, and what lies within a distance of one."""

import math

import numpy as np

from ...components import Position
from ...components._checks import MAX_CELL, Cell
from ...components._grid import trusted_position
from .._errors import InvalidValue
from .._kernels.grid import filled_cells
from .._kernels.looking import count_steps
from .._storage.growing import gathered
from .._storage.pages import Spread
from .._storage.store import Store

MOST_ALONG = 1_000_000
_FIRST_STRETCH = 256


def cells_along(store: Store, start: Cell, step: Cell, limit: float) -> list[Position]:
    """Do `spatial.along`. It looks in ever longer stretches, so a vast limit costs nothing."""
    (x, y), (dx, dy), bundles = start, step, store.bundles
    most, count, is_ended = int(min(limit, MOST_ALONG + 1)), 0, False
    while count < most and not is_ended:
        cell, stretch = (x + count * dx, y + count * dy), min(count + _FIRST_STRETCH, most - count)
        more, is_ended = count_steps(bundles.rows, bundles.grid, *store.bars(), cell, step, stretch)
        count += more
    if count > MOST_ALONG:
        raise InvalidValue(f"limit {limit:g} would give more than {MOST_ALONG:,} cells: lower it")
    return [trusted_position(x + k * dx, y + k * dy) for k in range(1, count + 1)]


def entities_within(
    store: Store, middle: Cell, radius: float, types: tuple[type, ...]
) -> list[int]:
    """Do `spatial.within`."""
    (x, y), reach = middle, math.floor(min(radius, 2 * MAX_CELL))
    left, top = (max(edge - reach, -MAX_CELL) for edge in middle)
    right, bottom = (min(edge + reach, MAX_CELL) for edge in middle)
    box, bundles = (left, top, right, bottom), store.bundles
    filled = gathered(lambda out: filled_cells(bundles.grid, box, out), np.int64, 3)
    tiles = store.ground.everything.within(box)
    ids = np.concatenate([bundles.entities.take(filled[:, 2]), tiles["entity"]])
    dx = np.concatenate([filled[:, 0], tiles["x"]]) - x
    dy = np.concatenate([filled[:, 1], tiles["y"]]) - y
    squares = (dx * dx).view(np.uint64) + (dy * dy).view(np.uint64)  # the sum may need 64 bits
    near = (np.sqrt(squares) <= radius).nonzero()[0]
    if types:
        distinct, which = np.unique(ids[near], return_inverse=True)
        spread = Spread(distinct)
        near = near[np.all([store.tables.have(spread, kind) for kind in types], axis=0)[which]]
    return list(dict.fromkeys(ids[near[np.lexsort([ids[near], squares[near]])]].tolist()))
