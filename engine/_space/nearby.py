"""The segments and cells in a box, as arrays in an order that does not depend on history."""

import math

import numpy as np

from ...components._checks import Point
from .._kernels.grid import filled_cells
from .._kernels.layout import HAS_LINES, MAX_CELL, Array, Arrow
from .._kernels.line_search import segments_near_box
from .._kernels.touch import Filter
from .._storage.growing import gathered
from .._storage.store import Store

EVERYWHERE = 4e15
"""Further than any two points of a world can be apart."""


def square_around(point: Point, reach: float) -> Arrow:
    """Return the box that reaches this far from a point each way."""
    return point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach


def cell_box(box: Arrow) -> tuple[int, int, int, int]:
    """Return the first and last cells that touch a closed box."""
    edges = math.ceil(box[0]) - 1, math.ceil(box[1]) - 1, math.floor(box[2]), math.floor(box[3])
    left, top, right, bottom = (min(max(edge, -MAX_CELL - 1), MAX_CELL + 1) for edge in edges)
    return left, top, right, bottom


def segment_ends(segments: Array) -> Array:
    """Return the ends of segment records, as an (n, 4) array."""
    return np.column_stack([segments[name] for name in ("x0", "y0", "x1", "y1")])


def segments_shown(store: Store, box: Arrow, only: Filter) -> Array:
    """Return the records of all segments that touch the box, and perhaps of some near it."""
    lines = store.scene().lines
    near = gathered(
        lambda out: segments_near_box(lines, box, only.mask, out), np.int32, guess=16384
    )
    near.sort()
    near = near[np.append(True, near[1:] != near[:-1])[: len(near)]]
    entities = lines.segments["entity"][near]
    order = np.argsort(entities, kind="stable")
    return np.asarray(lines.segments.take(near[order][_heeded(entities[order], only)]))


def filled(store: Store, box: Arrow) -> tuple[Array, Array]:
    """Return the cells that touch the box and hold a body, and those bodies' rows."""
    found = gathered(
        lambda out: filled_cells(store.bundles.grid, cell_box(box), out), np.int64, 3, guess=4096
    )
    found = found[np.argsort((found[:, 1] << 32) + found[:, 0])]
    return found[:, :2], store.bundles.rows.take(found[:, 2])


def cells_shown(store: Store, box: Arrow, only: Filter) -> tuple[Array, Array]:
    """Return the cells in the box that rays meet, and their entities."""
    if not store.occupancy.has_cells:
        return np.zeros((0, 2), np.int64), np.zeros(0, np.int64)
    cells, rows = filled(store, box)
    shown = (rows["traits"] & HAS_LINES == 0) & (rows["layer"] & only.mask != 0)
    shown &= _heeded(rows["entity"], only)
    return cells[shown], rows["entity"][shown]


def _heeded(entities: Array, only: Filter) -> Array:
    if not len(only.ignore):
        return np.ones(len(entities), bool)
    return ~np.isin(entities, only.ignore)
