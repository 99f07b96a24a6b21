"""Choose the grids for a tier of the line index.

One uniform grid is the fastest thing to walk, but a far-off segment would squeeze all the others
into a few cells. So a set that crowds its grid is split in two by place, and each half gets its
own. Long segments that run in many directions fill every cell of any grid. So they are split by
direction, until a grid with long and thin cells can part them.
"""

import math

import numpy as np

from .._kernels.layout import Array
from .._kernels.line_frame import PADDING, TRUSTED
from .line_fit import Fit, doubled_directions, ends_as_complex, fit_grid

MOST_CROWDING = 32.0
MOST_LOAD = 24.0  # this many entries cost a search about as much as one more grid would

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
        fit = fit_grid(segments, members)
        halves = _halves(segments, members, fit)
        if not halves:
            grids.append((first_node + len(nodes), members))
        columns, bands = (0, 0) if halves else map(math.ceil, fit.extent)
        nodes.append([*_frame_of(fit), *fit.extent, columns, bands, first_cell, 0])
        first_cell += columns * bands
        pending += [nodes[-1], *halves]
    return [tuple(node) for node in nodes], grids, first_cell


def _frame_of(fit: Fit) -> tuple[float, ...]:
    """Return the fields of a node that say what its local coordinates are."""
    x, y, cos, sin = fit.axes
    across, down = fit.scales
    matrix = cos * across, sin * across, -sin * down, cos * down
    origin = PADDING - fit.box[0] * across, PADDING - fit.box[1] * down
    return x, y, *matrix, *origin, TRUSTED / max(fit.scales)


def _halves(segments: Array, members: Array, fit: Fit) -> list[Array]:
    """Return the two parts of a set that its grid does not suit, or else none."""
    axis = complex(*fit.axes[2:])
    if fit.crowding > MOST_CROWDING:
        keys = _widest_edge(*(ends / axis for ends in ends_as_complex(segments, members)))
    elif fit.load > MOST_LOAD:
        keys = np.angle(doubled_directions(segments, members) / axis**2)
    else:
        return []
    low = keys <= (keys.min() + keys.max()) / 2
    return [] if low.all() else [members[~low], members[low]]


def _widest_edge(starts: Array, ends: Array) -> Array:
    """Splitting on the four edges of the segments' boxes parts long ones from short ones, too."""
    xs, ys = (starts.real, ends.real), (starts.imag, ends.imag)
    edges = np.minimum(*xs), np.minimum(*ys), np.maximum(*xs), np.maximum(*ys)
    return max(edges, key=lambda edge: float(np.ptp(edge)))  # type: ignore[no-any-return]
