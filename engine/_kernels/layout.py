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
    """A dtype whose fields are attributes, in compiled and in plain Python alike."""
    if hidden := [name for name in fields if hasattr(np.record, name)]:
        raise TypeError(f"numpy's own attributes would hide the fields {hidden}")
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


MAX_CELL = 1 << 30

# Directions are numbered up, down, left, right, so that `direction ^ 1` is the opposite one.
# These are arrays because numba indexes a tuple with a jump.
STEP_X: Array = np.array([0, 0, -1, 1])
STEP_Y: Array = np.array([-1, 1, 0, 0])

ROW = record(
    entity="i8",
    claim="i8",  # see `claim_of` in bodies.py
    mark="i8",  # for the systems: which of a pass's marks is this row's
    x="i4",
    y="i4",
    traits="i4",
    resistance="i4",
    shape_start="u4",  # into `Bodies.offsets`; 0 is the plain one-cell shape
    shape_size="i4",
    weld="u4",  # the first of its weld ends
    weight="i4",
    layer="u4",
    cell="u4",  # for a plain body: where it is in `Grid.cells`
)
"""One for each entity that has a position or a line."""

BODY = 1  # fills its cells in the grid
STATIC = 2
HAS_LINES = 4
REFLECTS = 8
LOGGED = 16  # and the next bit: the row is already in that log

MOVES_LOG = 0  # rows that moved since the last snapshot
LINES_LOG = 1  # rows whose lines the index has yet to take in

WELD_END = record(other="u4", next="u4", previous="u4")
FORCE = record(entity="i8", target="i8", row="i4", strength="i4", direction="i4")
RAY = record(
    entity="i8", row="i4", bounces="i4", mask="i8", x="f8", y="f8", dx="f8", dy="f8", reach="f8"
)
TRIPWIRE = record(entity="i8", row="i4", mask="i8")

PUSH = record(entity="i8", blame="i8", row="u4", strength="i4")
"""One force in a tick's schedule. `blame` says what stopped it, or is 0. A field's force is kept
with a negative strength, which makes the record a quarter smaller."""
BLAME_SHIFT = 56  # a blame is a cause above this many bits of entity

BEAM = record(
    entity="i8", start="i8", stop="i8",  # its corners in the path
    dx="f8", dy="f8", nx="f8", ny="f8", distance="f8", exhausted="i8",
)  # fmt: skip
BEAM_CORNER = record(x="f8", y="f8", entity="i8")

SLOT = record(key="i8", chunk="u4")
GRID_STATE = record(used="i8", left="i8", top="i8", right="i8", bottom="i8")


class Grid(NamedTuple):
    """Which row fills each cell, in square chunks that a hash table finds."""

    slots: Array
    cells: Array
    corners: Array  # the top-left cell of each chunk
    state: Array  # one record: chunks in use, and the box around them


class Bodies(NamedTuple):
    rows: Array
    offsets: Array
    welds: Array
    grid: Grid


class Logs(NamedTuple):
    rows: Array  # one list for each log
    counts: Array


TILE = record(entity="i8", value="i8", x="i4", y="i4", next="i4", direction="i4")


class Tiles(NamedTuple):
    """Things that lie under bodies, any number to a cell: a hash table with chains."""

    heads: Array
    tiles: Array


OUTLINE = record(start="i4", count="i4", indexed_at="i4", indexed="i4", layer="u4", solid="i4")
SEGMENT = record(
    x0="f8", y0="f8", x1="f8", y1="f8", entity="i8", layer="u4", row="i4", fence="i4"
)  # fmt: skip
"""A line in world coordinates. One that is out of date has row 0 and layer 0."""

NODE = record(
    x="f8", y="f8", scale="f8", unit="f8",  # local coordinates: (world - x) * scale + PADDING
    width="f8", height="f8",
    columns="i4", lines="i4",  # 0 for a node that only encloses others
    first="i4",  # its first cell in `Lines.starts`
    skip="i4",  # the node after all those that it encloses
)  # fmt: skip
ENTRY = record(x0="f4", y0="f4", x1="f4", y1="f4", segment="u4")
"""A segment within a cell, in its node's coordinates: close enough to rule most rays out."""


class Lines(NamedTuple):
    """Uniform grids of segments under a tree of boxes, in depth-first order."""

    nodes: Array
    starts: Array  # of each cell's entries
    room: Array  # for each cell and quadrant: how many cells a ray can go past it and meet nothing
    entries: Array
    segments: Array


class Scene(NamedTuple):
    """All that a ray can meet."""

    rows: Array
    grid: Grid
    lines: Lines
