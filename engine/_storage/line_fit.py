"""Choose the grids for a tier of the line index, with their axes and the size of their cells.

One uniform grid is the fastest thing to walk, but a far-off segment would squeeze all the others
into a few cells. So a set that crowds its grid is split in two by place, and each half gets its
own. Long segments that run in many directions fill every cell of any grid. So they are split by
direction, until a grid with long and thin cells can part them.
"""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.layout import Array, Arrow, Point
from .._kernels.line_frame import PADDING, TRUSTED
from .._kernels.line_survey import Axes, count_crowding, survey
from .._kernels.vectors import LANES

MOST_CROWDING = 32.0
MOST_LOAD = 24.0  # this many entries cost a search about as much as one more grid would
CELLS_PER_SEGMENT = 0.2  # which about fills the lanes of the vector test, for an even spread
MOST_REFINEMENT = 16.0  # patchy or long segments get up to this many times the cells
MOST_ENTRIES_PER_SEGMENT = 12.0  # long segments get a coarser grid, to keep memory linear
FEW = 32  # so few segments are quick to search in any grid
_LEAST_SIDE = 2.0**-30
_MOST_CELLS_LONG = 2.0**28  # in the shorter side of a cell; well within what a walk can trust
_TURNING_PAYS = 4.0  # segments this many cells long fit better in a grid that lies along them

_Node = list[float]


class Fit(NamedTuple):
    """A fit is a grid for some segments, and how well it parts them."""

    axes: Axes
    box: Arrow  # along the axes
    scales: Point  # cells to a unit of length, along each axis
    crowding: float  # how many times fuller a midpoint's cell is than with an even spread
    load: float  # the entries in an average cell

    @property
    def extent(self) -> Point:
        """The width and the height, in cells."""
        return _extent(self.box, self.scales)


def fit_grid(segments: Array, members: Array) -> Fit:
    """Return a grid for these segments, which is turned to lie along them if they are long."""
    x, y = segments.item(members[0])[:2]
    axes: Axes = x, y, 1.0, 0.0
    box, lengths = survey(segments, members, axes)
    count, cells = len(members), CELLS_PER_SEGMENT * len(members)
    if count <= FEW:
        return Fit(axes, box, _scales_for(box, lengths, count, cells), 1.0, 1.0)
    if sum(lengths) > _TURNING_PAYS * count * _square_side(box, cells):
        mean = np.sqrt(doubled_directions(segments, members).sum()) or 1 + 0j
        axes = x, y, float(mean.real / abs(mean)), float(mean.imag / abs(mean))
        box, lengths = survey(segments, members, axes)
    scales = _scales_for(box, lengths, count, cells)
    width, height = _extent(box, scales)
    counts = np.zeros((math.ceil(height), math.ceil(width)), np.int32)
    even = max(count / counts.size, 1 / CELLS_PER_SEGMENT)
    crowding = count_crowding(segments, members, axes, box, scales, counts) / even
    refinement = max(crowding * crowding, _load(box, lengths, count, scales) / LANES, 1.0)
    scales = _scales_for(box, lengths, count, cells * min(refinement, MOST_REFINEMENT))
    return Fit(axes, box, scales, crowding, _load(box, lengths, count, scales))


def ends_as_complex(segments: Array, members: Array) -> tuple[Array, Array]:
    """Return the starts and the ends of some segments, as complex numbers."""
    x0, y0, x1, y1 = (segments[name][members] for name in ("x0", "y0", "x1", "y1"))
    return x0 + 1j * y0, x1 + 1j * y1


def doubled_directions(segments: Array, members: Array) -> Array:
    """Return each segment's step squared, as a complex number. That is the same from either end."""
    starts, ends = ends_as_complex(segments, members)
    return np.square(ends - starts)  # type: ignore[no-any-return]


def _extent(box: Arrow, scales: Point) -> Point:
    width, height = box[2] - box[0], box[3] - box[1]
    return width * scales[0] + 2 * PADDING, height * scales[1] + 2 * PADDING


def _load(box: Arrow, lengths: Point, count: int, scales: Point) -> float:
    """A segment has one entry, and one more for each edge between cells that it crosses."""
    entries = count + lengths[0] * scales[0] + lengths[1] * scales[1]
    return entries / math.prod(map(math.ceil, _extent(box, scales)))


def _square_side(box: Arrow, cells: float) -> float:
    """Return the side of square cells, of which about this many cover the box."""
    width, height = box[2] - box[0], box[3] - box[1]
    return max(math.sqrt(width * height / cells), max(width, height) / cells)


def _scales_for(box: Arrow, lengths: Point, count: int, cells: float) -> Point:
    """Return the scales of about this many cells, or of fewer if the entries would be too many.

    Cells are square unless that is so. Then they stretch along the axis with the greater length.
    """
    sizes = box[2] - box[0], box[3] - box[1]
    side = _square_side(box, cells)
    least_sides = [2 * length / (MOST_ENTRIES_PER_SEGMENT * count) for length in lengths]
    long = int(lengths[1] > lengths[0])
    sides = [side, side]
    if least_sides[long] > side:
        sides[long] = least_sides[long]
        cells_along = max(sizes[long] / sides[long], 1.0)
        sides[1 - long] = max(sizes[1 - long] * cells_along / cells, least_sides[1 - long])
    least = max(_LEAST_SIDE, max(sizes) / _MOST_CELLS_LONG)
    return 1 / max(sides[0], least), 1 / max(sides[1], least)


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
