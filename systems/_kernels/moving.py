"""Move the plain bodies that a pass has marked as going."""

from ...engine._kernels.bits import crossed, has_any, no_bits, plane_of, set_plane, stepped
from ...engine._kernels.bodies import LOOK_AHEAD, log_awake
from ...engine._kernels.grid import (
    CHUNK_AREA,
    CHUNK_SIDE,
    cell_at,
    index_ahead,
    next_chunk,
    reserve,
)
from ...engine._kernels.hints import four_zeros, prefetch
from ...engine._kernels.jit import as_index, kernel, outlined
from ...engine._kernels.layout import JUMPED, QUEUED, Bodies, Logs
from ...engine._kernels.packing import STEP_X, STEP_Y, claim_of, move_of, opposite_of, way_of_claim
from ...engine._kernels.planes import (
    FILLED,
    NOT_PLAIN,
    RESISTING,
    add_bit,
    add_bits,
    chunk_of,
    drop_bits,
    list_cells,
)
from .work import ARRIVED, GOING, IN_PASS, IN_TICK, MOVERS, OTHERS, Work, list_chunk, listed_chunk

_AT_A_TIME = 128  # chunks; few enough for their cells to stay in the cache
_FAR_AHEAD = 3 * LOOK_AHEAD  # these loops are so short that memory needs more notice

Ways = tuple[int, int]
"""The ways that bodies go in a pass are from the first of these up to the second."""


@outlined
def move_plain(bodies: Bodies, logs: Logs, work: Work, ways: Ways, serial: int) -> int:
    """Move, claim and list the bodies, and return 0. Or else return how many chunks are lacking."""
    lacking = _reserve_chunks(bodies, work, ways)
    if lacking:
        return lacking
    chunks, crossers = work.counts[IN_PASS], work.counts[OTHERS]
    for place in range(chunks):
        _shift_planes(bodies, work, listed_chunk(work, IN_PASS, place), ways)
    stops = four_zeros()
    for first in range(0, chunks, _AT_A_TIME):
        start = stop = int(work.counts[MOVERS])
        for way in range(ways[0], ways[1]):
            stops[way] = stop = _lift(
                bodies, work, way, first, min(first + _AT_A_TIME, chunks), stop
            )
        for way in range(ways[0], ways[1]):
            crossers = _set_down(
                bodies, logs, work, claim_of(serial, way), start, stops[way], crossers
            )
            start = stops[way]
        work.counts[MOVERS] = stop
    for k in range(work.counts[OTHERS], crossers):
        bodies.grid.cells[bodies.cells[work.rows[k]]] = work.rows[k]
    return 0


@kernel
def _reserve_chunks(bodies: Bodies, work: Work, ways: Ways) -> int:
    """List each chunk that a body enters, adding it if need be. Return how many had no room."""
    lacking = 0
    for place in range(work.counts[IN_PASS]):
        chunk = listed_chunk(work, IN_PASS, place)
        for way in range(ways[0], ways[1]):
            if has_any(crossed(plane_of(work.planes, chunk, GOING + way), way)):
                if not next_chunk(bodies.grid, chunk, way):
                    x, y = cell_at(bodies.grid, chunk * CHUNK_AREA)
                    reserve(bodies.grid, x + STEP_X[way] * CHUNK_SIDE, y + STEP_Y[way] * CHUNK_SIDE)
                entered = next_chunk(bodies.grid, chunk, way)
                if entered:
                    list_chunk(work, IN_PASS, entered)
                else:
                    lacking += 1
    return lacking


@kernel
def _lift(bodies: Bodies, work: Work, way: int, first: int, last: int, start: int) -> int:
    """Empty the cells that go this way in some of the chunks, and list them and their rows."""
    rows, cells, stop = work.moves, work.ends, start
    for place in range(first, last):
        chunk = listed_chunk(work, IN_PASS, place)
        stop = list_cells(plane_of(work.planes, chunk, GOING + way), chunk, cells, stop)
    for i in range(start, stop):
        prefetch(bodies.grid.cells, cells[as_index(min(i + _FAR_AHEAD, stop - 1))])
        cell = cells[as_index(i)]
        rows[as_index(i)] = bodies.grid.cells[cell]
        bodies.grid.cells[cell] = 0
    return stop


@kernel
def _shift_planes(bodies: Bodies, work: Work, chunk: int, ways: Ways) -> None:
    leaving = arriving = no_bits()
    for way in range(ways[0], ways[1]):
        going = plane_of(work.planes, chunk, GOING + way)
        behind = plane_of(
            work.planes, next_chunk(bodies.grid, chunk, opposite_of(way)), GOING + way
        )
        leaving |= going
        arriving |= stepped(going, way) | crossed(behind, way)
    staying = plane_of(bodies.planes, chunk, FILLED) & ~leaving
    set_plane(bodies.planes, chunk, FILLED, staying | arriving)
    drop_bits(bodies.planes, chunk, NOT_PLAIN, arriving)  # it may follow one that has yet to move
    drop_bits(bodies.planes, chunk, RESISTING, leaving | arriving)
    add_bits(work.planes, chunk, ARRIVED, arriving)
    list_chunk(work, IN_TICK, chunk)


@kernel
def _set_down(
    bodies: Bodies, logs: Logs, work: Work, claim: int, start: int, stop: int, crossers: int
) -> int:
    """Put each listed row a step on from its cell. Write its move and its end in their place.

    A row that enters another chunk may find its cell still taken. So it is listed in `work.rows`,
    after those `crossers`, to be entered in the grid last of all. This returns their new count.
    """
    way, moves, ends = way_of_claim(claim), work.moves, work.ends
    dx, dy = STEP_X[way], STEP_Y[way]
    for number in range(start, stop):
        prefetch(bodies.rows, moves[as_index(min(number + _FAR_AHEAD, stop - 1))])
        i = as_index(number)
        row, cell = as_index(moves[i]), index_ahead(bodies.grid, ends[i], way)
        if chunk_of(cell) == chunk_of(ends[i]):
            bodies.grid.cells[cell] = row
        else:
            work.rows[as_index(crossers)] = row
            crossers += 1
        body = bodies.rows[row]
        body.x, body.y, body.claim = body.x + dx, body.y + dy, claim
        body.traits &= ~(QUEUED | JUMPED)
        body.cell = bodies.cells[row] = ends[i] = cell
        moves[i] = move_of(body.entity, way)
        if body.resistance:
            add_bit(bodies.planes, RESISTING, cell)
        log_awake(logs, body, row)
    return crossers
