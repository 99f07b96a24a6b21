"""The mover's working memory: its own planes for each chunk, and lists of the chunks in play.

Only the planes of listed chunks have any cells, so a tick never visits the others.
"""

from typing import NamedTuple

from ...engine._kernels.bits import Bits, plane_of
from ...engine._kernels.jit import as_index, kernel, signed
from ...engine._kernels.layout import Array, Bodies, Record
from ...engine._kernels.planes import clear_planes, list_cells

# These planes last for a tick. A force stays marked where its body began. If the body leaves, that
# cell is empty or claimed for the rest of the tick, so the mark does no harm.
FORCED = 0
ARRIVED = 1  # a plain body has moved here
PINNED = 2  # the body was claimed before the mover began
HAS_EXTRAS = 3  # see forces.py
FALLING = 4  # the body has weight, and is awake
PUSHED = 5  # one for each way: a force that shoves
CARRIED = 9  # one for each way: a force that does not

# These last for a pass. pushing.py and flow.py each name the first few in their own way.
OF_PASS = 13
BARRED = 18  # see bars.py
GOING = 19  # one for each way
WORK_PLANES = 23

# The lists of chunks.
IN_TICK, IN_PASS, TO_VISIT = range(3)
CHUNK_LISTS = 3

# The other lists.
SOURCES = 3  # the forced rows whose groups are more than a lane, and so need the graph
OTHERS = 4  # the moving rows that are not plain
NOTES = 5
EXTRAS = 6
MOVERS = 7
COUNTS = 8

_WORTH_A_SCAN = 8


class Work(NamedTuple):
    """`Work` holds the planes and the lists that a tick fills."""

    planes: Array
    chunks: Array  # each list of chunks, and then for each chunk a bit for the lists that have it
    counts: Array  # of every list
    rows: Array  # the sources and, once the graph has taken those, the others and then the crossers
    cells: Array  # room for the cells of one chunk
    extras: Array  # see forces.py
    moves: Array  # of the tick's movers so far
    # blame.py describes the rest.
    starts: Array
    ends: Array
    notes: Array


@kernel
def list_chunk(work: Work, which: int, chunk: int) -> None:
    """Add a chunk to a list, unless it is there already."""
    if not work.chunks[CHUNK_LISTS, as_index(chunk)] >> which & 1:
        work.chunks[CHUNK_LISTS, as_index(chunk)] += 1 << which
        work.chunks[which, as_index(work.counts[which])] = chunk
        work.counts[which] += 1


@kernel
def listed_chunk(work: Work, which: int, place: int) -> int:
    """Return the chunk at this place of a list."""
    return signed(work.chunks[which, as_index(place)])


@kernel
def take_chunk(work: Work, which: int) -> int:
    """Take the last chunk off a list, and return it."""
    work.counts[which] -= 1
    chunk = listed_chunk(work, which, work.counts[which])
    work.chunks[CHUNK_LISTS, as_index(chunk)] -= 1 << which
    return chunk


@kernel
def put_in_order(work: Work, chunks: int) -> None:
    """Sort the tick's list if it has many of the grid's chunks, so that passes stream memory."""
    if _WORTH_A_SCAN * work.counts[IN_TICK] > chunks:
        count = 0
        for chunk in range(chunks):
            # There is no branch: the next chunk overwrites one that is not listed.
            work.chunks[IN_TICK, as_index(count)] = chunk
            count += work.chunks[CHUNK_LISTS, as_index(chunk)] >> IN_TICK & 1


@kernel
def begin_tick(work: Work) -> None:
    """Clear what the last tick has left."""
    while work.counts[IN_TICK]:
        clear_planes(work.planes, take_chunk(work, IN_TICK), FORCED, OF_PASS)
    work.counts[EXTRAS] = work.counts[MOVERS] = 0


@kernel
def begin_pass(work: Work) -> None:
    """Clear what the last pass has left."""
    while work.counts[IN_PASS]:
        clear_planes(work.planes, take_chunk(work, IN_PASS), OF_PASS, WORK_PLANES)
    work.counts[SOURCES] = work.counts[OTHERS] = work.counts[NOTES] = 0


@kernel
def list_row(work: Work, which: int, row: int) -> None:
    """Add a row to the sources or to the others."""
    work.rows[as_index(work.counts[which])] = row
    work.counts[which] += 1


@kernel
def unpack_cells(work: Work, bits: Bits, chunk: int) -> int:
    """List these cells in `work.cells`, and return how many there are."""
    return list_cells(bits, chunk, work.cells, 0)


@kernel
def body_in(bodies: Bodies, cell: int) -> Record:
    """Return the row that fills the cell with this index."""
    return bodies.rows[bodies.grid.cells[as_index(cell)]]


@kernel
def forced_cells(work: Work, chunk: int, way: int) -> Bits:
    """Return the cells of a chunk that have any force this way."""
    return plane_of(work.planes, chunk, PUSHED + way) | plane_of(work.planes, chunk, CARRIED + way)
