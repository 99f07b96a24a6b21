"""The records that kernels read, and the named bundles in which they get them.

Index 0 of each linked table is a blank that stands for "none". Indexes are unsigned where speed
matters, since numba must otherwise allow for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any
Point = tuple[float, float]
Arrow = tuple[float, float, float, float]
"""From (x0, y0) to (x1, y1). Keeping both ends spares the rounding of their difference."""


def record(**fields: str) -> np.dtype[Any]:
    """Make the dtype of a record, whose fields kernels read as attributes."""
    return np.dtype(list(fields.items()), align=True)


MAX_CELL = 1 << 30
PAGE_BITS = 8  # released hashes digest the entities in pages of this size

ROW = record(
    entity="i8",
    claim="i8",  # see packing.py
    x="i4",  # with y, it fills an aligned word, which numpy fetches twice as fast as another
    y="i4",
    node="u4",  # for the mover: its node in a pass's graph, if that node names this row
    traits="i4",
    resistance="i4",
    shape_start="u4",  # into `Bodies.offsets`; 0 is the plain one-cell shape
    shape_size="i4",
    weld="u4",  # the first of its weld ends
    weight="i4",
    layer="u4",
    cell="u4",  # for a body: where its last cell is in `Grid.cells`
)
"""There is one row for each entity that has a position or a line."""

# The bits of a row's traits.
BODY = 1  # it fills its cells in the grid
STATIC = 2
HAS_LINES = 4
REFLECTS = 8
IN_LINES_LOG = 32
HAS_POSITION = 64
QUEUED = 128  # it is in the queue at merges, and has not moved since it joined
JUMPED = 256  # it has been teleported since its last step
IN_AWAKE_LOG = 512
ASLEEP = 1024  # gravity knows that something holds it up: see the systems' sleep.py
IN_LOGS = IN_LINES_LOG | IN_AWAKE_LOG

LINES_LOG = 0  # lists the rows whose lines the index has yet to take in
AWAKE_LOG = 1  # lists the rows that have changed since gravity's last pass, and those that may fall
LOG_COUNT = 2

WELD_END = record(other="u4", next="u4", previous="u4")
"""Each weld has two ends, and each end is in the list of one of its bodies' rows."""

PUSH = record(move="i8", row="u4", effort="i4")
"""One force in a tick's schedule. See packing.py."""

BEAM = record(
    entity="i8", start="i8", stop="i8",  # its corners in the path
    dx="f8", dy="f8", nx="f8", ny="f8", distance="f8", exhausted="i8",
)  # fmt: skip
BEAM_CORNER = record(x="f8", y="f8", entity="i8")

SLOT = record(key="i8", chunk="u4")
"""For a block that is larger than a chunk, `chunk` says how many chunks it holds."""
GRID_STATE = record(
    used="i8",  # how many chunks have ever been handed out, with chunk 0
    left="i8", top="i8", right="i8", bottom="i8",  # the box around those
    free="i8",  # the first of those that have been freed again
    hand="i8",  # the last chunk that was looked at for freeing
)  # fmt: skip


class Grid(NamedTuple):
    """`Grid` says which row fills each cell.

    The cells are in square chunks that a hash table finds.
    """

    slots: Array
    cells: Array
    corners: Array  # the top-left cell of each chunk. Its length says how many chunks there may be
    around: Array  # for each chunk, the three by three chunks that it is the middle of
    state: Array  # one record


class Bodies(NamedTuple):
    """`Bodies` holds all that a kernel needs in order to move bodies."""

    rows: Array
    # These repeat one field of each row, for the loops that need no more of it.
    cells: Array  # 0 for a row that is no body
    entities: Array
    resistances: Array
    offsets: Array  # the cells of every shape
    welds: Array
    grid: Grid
    planes: Array  # of each chunk of the grid: see planes.py


class Directory(NamedTuple):
    """A directory finds the place of an id: see `Places` and `place_of`."""

    first_page: int
    pages: Array  # if this is not empty, it is searched. Otherwise they run on from the first
    starts: Array  # of each page's places
    places: Array


class Logs(NamedTuple):
    """`Logs` lists the rows that have changed, for the line index and for gravity."""

    rows: Array  # one list for each log
    counts: Array


TILE = record(entity="i8", value="u4", x="i4", y="i4", next="i4", previous="i4", way="i4")


class Tiles(NamedTuple):
    """`Tiles` holds what lies under bodies, any number to a cell, in a chained hash table."""

    heads: Array
    tiles: Array


POLYLINE = record(
    start="i4", count="i4", indexed_at="i4", indexed="i4", layer="u4", fence="i4", mask="u4"
)  # fmt: skip
"""A row's line collider: where its own segments are, and where their copies are in the index."""
SEGMENT = record(
    x0="f8", y0="f8", x1="f8", y1="f8", entity="i8", layer="u4", row="i4", fence="i4", mask="u4"
)  # fmt: skip
"""A piece of a line in world coordinates. One that is out of date has row 0 and layer 0.

`fence` and `mask` say which steps it stops: see `stops_step`.
"""

INDEX_NODE = record(
    x="f8", y="f8",  # a point of one of its segments
    xx="f8", xy="f8", yx="f8", yy="f8",  # the matrix from world to local: see line_frame.py
    local_x="f8", local_y="f8",  # where that point is in local coordinates
    trusted="f8",  # how far from that point local coordinates are still accurate
    width="f8", height="f8",
    columns="i4", bands="i4",  # cells across and down; 0 for a node that only encloses others
    first="i4",  # its first cell in `Lines.starts`
    skip="i4",  # the node after all those that it encloses
)  # fmt: skip
INDEX_ENTRY = record(piece="u4", segment="u4")
"""A segment in one cell. Its piece there is coarse, but enough to rule most rays out."""


class Lines(NamedTuple):
    """The line index holds uniform grids of segments under a tree of boxes, depth first."""

    nodes: Array
    starts: Array  # of each cell's entries
    clearance: Array  # for each cell and quadrant: how many empty cells a ray can skip from it
    entries: Array  # with `LANES` spare ones at the end, for the vector test to read
    segments: Array


class RayScene(NamedTuple):
    """`RayScene` holds all that a ray can meet."""

    rows: Array
    grid: Grid
    lines: Lines


class Bars(NamedTuple):
    """`Bars` holds all that can stop a step, other than bodies."""

    lines: Lines
    doors: Tiles  # the cells that have a `Barrier`
    ignore: Array  # the sorted entities whose lines and barriers do not count
