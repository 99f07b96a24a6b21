"""Choose the grids for a tier of the line index.

One uniform grid is the fastest thing to walk, but a far-off segment would squeeze all the others
into a few cells. So a set that crowds its grid is split in two, and each half gets its own.
"""

import math

import numpy as np

from .._kernels.layout import Array, Arrow
from .._kernels.line_grid import PADDING
from .._kernels.line_survey import count_crowding, survey

CELLS_PER_SEGMENT = 0.4  # for an even spread; a patchy one gets up to MOST_REFINEMENT times more
MOST_REFINEMENT = 16.0
MOST_ENTRIES_PER_SEGMENT = 12.0  # long segments get a coarser grid, to keep memory linear
MOST_CROWDING = 32.0  # times an even spread; a set beyond that is split
FINEST = float(1 << 30)

_Node = list[float]


def plan_nodes(
    segments: Array, start: int, stop: int, first_node: int, first_cell: int
) -> tuple[list[tuple[float, ...]], list[tuple[int, Array]], int]:
    """Return the nodes in depth-first order, the members of each grid, and where the cells end."""
    nodes: list[_Node] = []
    grids = []
    pending: list[Array | _Node] = [np.arange(start, stop, dtype=np.int32)]
    while pending:
        members = pending.pop()
        if isinstance(members, list):  # a node whose children are now all placed
            members[-1] = first_node + len(nodes)
            continue
        box, length = survey(segments, members)
        scale, crowding = _fit(segments, members, box, length)
        width, height = _extent(box, scale)
        columns, bands = math.ceil(width), math.ceil(height)
        halves = _halves(segments, members) if crowding > MOST_CROWDING else []
        if not halves:
            grids.append((first_node + len(nodes), members))
        cells = (0, 0) if halves else (columns, bands)
        nodes.append([box[0], box[1], scale, 1 / scale, width, height, *cells, first_cell, 0])
        first_cell += cells[0] * cells[1]
        pending += [nodes[-1], *halves]
    return [tuple(node) for node in nodes], grids, first_cell


def _extent(box: Arrow, scale: float) -> tuple[float, float]:
    return (box[2] - box[0]) * scale + 2 * PADDING, (box[3] - box[1]) * scale + 2 * PADDING


def _fit(segments: Array, members: Array, box: Arrow, length: float) -> tuple[float, float]:
    """A scale for the grid, and how many times more crowded it is than an even spread would be."""
    scale = _scale_for(box, length, len(members), CELLS_PER_SEGMENT)
    if len(members) <= MOST_CROWDING:
        return scale, 1.0
    width, height = _extent(box, scale)
    counts = np.zeros((math.ceil(height), math.ceil(width)), np.int32)
    even = max(len(members) / counts.size, 1 / CELLS_PER_SEGMENT)
    crowding = count_crowding(segments, members, box, scale, counts) / even
    refinement = min(max(crowding * crowding, 1.0), MOST_REFINEMENT)
    return _scale_for(box, length, len(members), CELLS_PER_SEGMENT * refinement), crowding


def _scale_for(box: Arrow, length: float, count: int, cells_each: float) -> float:
    """Cells per unit of length."""
    width, height, cells = box[2] - box[0], box[3] - box[1], cells_each * count
    side = max(
        math.sqrt(width * height / cells),
        max(width, height) / cells,
        length / (MOST_ENTRIES_PER_SEGMENT * count),
    )
    return min(1 / side, FINEST) if side else 1.0


def _halves(segments: Array, members: Array) -> list[Array]:
    # Splitting on the boxes' four edges parts long segments from short ones, too.
    x0, y0, x1, y1 = (segments[name][members] for name in ("x0", "y0", "x1", "y1"))
    edges = np.minimum(x0, x1), np.minimum(y0, y1), np.maximum(x0, x1), np.maximum(y0, y1)
    widest = max(edges, key=lambda edge: float(np.ptp(edge)))
    low = widest <= (widest.min() + widest.max()) / 2
    return [] if low.all() else [members[~low], members[low]]
