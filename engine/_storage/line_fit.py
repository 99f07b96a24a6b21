"""Fit one grid to a set of segments: choose its axes, and the size of its cells."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.layout import Array, Arrow, Point
from .._kernels.line_frame import PADDING
from .._kernels.line_survey import Axes, count_crowding, survey
from .._kernels.vectors import LANES

CELLS_PER_SEGMENT = 0.2  # which about fills the lanes of the vector test, for an even spread
MOST_REFINEMENT = 16.0  # patchy or long segments get up to this many times the cells
MOST_ENTRIES_PER_SEGMENT = 12.0  # long segments get a coarser grid, to keep memory linear
FEW = 32  # so few segments are quick to search in any grid
_LEAST_SIDE = 2.0**-30
_MOST_CELLS_LONG = 2.0**28  # in the shorter side of a cell; well within what a walk can trust
_TURNING_PAYS = 4.0  # segments this many cells long fit better in a grid that lies along them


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
