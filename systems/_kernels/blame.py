"""Work out what stopped a tick's forces, from what the tick has kept, when a report is read.

The world may have changed since, so this reads none of it. It replays the passes on a grid of its
own, which has the cells that played a part. A tick keeps:

- The cell where each push's body started.
- Each pass's moves, and the cell where each ended.
- Each pass's *notes*. A note has a cell and the blame that the body there bears itself. If it is
  negated, it is the final blame for any force on that body.

The cells are indexes, so each list comes with the corners that the chunks had at the time.
"""

from typing import NamedTuple

from ...engine._kernels.grid import cell_among, index_ahead, reserve
from ...engine._kernels.jit import as_index, entry, kernel
from ...engine._kernels.layout import Array, Grid, Record, record
from ...engine._kernels.packing import (
    BLAMELESS,
    CLAIMED,
    IN_THE_WAY,
    NO_WAY,
    OPPOSED,
    RESISTANCE,
    WEIGHT,
    blame_of,
    cause_of,
    culprit_of,
    entity_of_move,
    opposite_of,
    way_of_move,
)
from .work import NOTES, Work

SPOT = record(
    own="i8",  # the blame that the body here bears, at least for being in the way. 0 if it is empty
    lane="i8",  # the least blame from here forward
    cell="u4",
    lane_way="u1",  # a bit for the way of the pass in which `lane` was worked out
    forced="u1",  # a bit for each way in which the body that began here has a force
    went="u1",  # a bit for the way that it went
    lifted="u1",  # a bit for the way in which its weight counts
)
"""What is known of a cell. Spot 0 stands for every other cell."""


class Inquest(NamedTuple):
    """`Inquest` holds the cells that played a part, and the forces that were stopped."""

    grid: Grid  # its cells hold spots
    spots: Array
    spot_of: Array  # for each push
    arrivals: Array  # for each move of a pass
    stack: Array
    stopped: Array  # their moves, above their blames
    counts: Array  # of the spots, and of those forces


SPOTS, STOPPED = range(2)
HAS_GONE = 0  # in place of a note's blame: the body went the pass's way before the mover began
RESISTS = 1 << 31  # it is added to the start of a body that has resistance

WithCorners = tuple[Array, Array]
"""Some cells or notes, and the corners of the chunks."""


@kernel
def add_note(work: Work, cell: int, blame: int, is_final: bool) -> None:
    """Keep a note in this pass."""
    at = as_index(work.counts[NOTES])
    work.notes[at, 0], work.notes[at, 1] = cell, -blame if is_final else blame
    work.counts[NOTES] += 1


@kernel
def _spot_at(inquest: Inquest, corners: Array, cell: int) -> int:
    """Return the number of the spot for a cell of the world's grid. It is made if need be."""
    x, y = cell_among(corners, cell)
    index = as_index(reserve(inquest.grid, x, y))
    if not inquest.grid.cells[index]:
        inquest.counts[SPOTS] += 1
        inquest.grid.cells[index] = inquest.counts[SPOTS]
        inquest.spots[inquest.grid.cells[index]].cell = index
    return as_index(inquest.grid.cells[index])


@kernel
def _spot_ahead(inquest: Inquest, at: int, way: int) -> int:
    cell = index_ahead(inquest.grid, inquest.spots[as_index(at)].cell, way)
    return as_index(inquest.grid.cells[cell])


@entry
def enter_forces(inquest: Inquest, pushes: Array, starts: WithCorners) -> None:
    """Enter the forced bodies, where they began."""
    cells, corners = starts
    for i in range(len(pushes)):
        if cells[i]:
            inquest.spot_of[i] = _spot_at(inquest, corners, cells[i] & ~RESISTS)
            spot, move = inquest.spots[inquest.spot_of[i]], pushes[i].move
            cause = RESISTANCE if cells[i] & RESISTS else IN_THE_WAY
            spot.own = blame_of(cause, entity_of_move(move))
            spot.forced |= 1 << way_of_move(move)


@entry
def replay_pass(
    inquest: Inquest,
    pushes: Array,
    way: int,
    adds: bool,
    moves: Array,
    ends: WithCorners,
    notes: WithCorners,
) -> None:
    """Follow a pass's moves. Unless its way is NO_WAY, blame the forces that it left unmet."""
    cells, corners = ends
    arrivals = inquest.arrivals
    for i in range(len(moves)):
        arrivals[i], went = _spot_at(inquest, corners, cells[i]), way_of_move(moves[i])
        start = inquest.spots[_spot_ahead(inquest, arrivals[i], opposite_of(went))]
        start.own, start.went = 0, 1 << went
    if way != NO_WAY:
        _take_in_notes(inquest, way, notes)
        _blame_forces(inquest, pushes, way, adds)
    for i in range(len(moves)):
        inquest.spots[arrivals[i]].own = blame_of(CLAIMED, entity_of_move(moves[i]))


@kernel
def _take_in_notes(inquest: Inquest, way: int, notes: WithCorners) -> None:
    listed, corners = notes
    for i in range(len(listed)):
        spot, blame = inquest.spots[_spot_at(inquest, corners, listed[i, 0])], listed[i, 1]
        if spot.went:
            continue
        if blame == HAS_GONE:
            spot.went = 1 << way
        elif blame < 0:
            spot.lane, spot.lane_way = -blame, 1 << way
        elif cause_of(blame) == WEIGHT:  # which is to blame in this pass alone
            spot.own = spot.own or blame_of(IN_THE_WAY, culprit_of(blame))
            spot.lifted = 1 << way
        else:
            spot.own = blame


@kernel
def _blame_forces(inquest: Inquest, pushes: Array, way: int, adds: bool) -> None:
    for i in range(len(pushes)):
        move, at = pushes[i].move, inquest.spot_of[i]
        if (way_of_move(move) == way) & (at != 0) & (inquest.spots[at].went != 1 << way):
            blame = _blame_for(inquest, at, entity_of_move(move), way, adds)
            count = as_index(inquest.counts[STOPPED])
            inquest.stopped[0, count], inquest.stopped[1, count] = move, blame
            inquest.counts[STOPPED] += 1


@kernel
def _blame_for(inquest: Inquest, at: int, entity: int, way: int, adds: bool) -> int:
    """Return the blame for a force on the body that began at this spot, and did not go its way."""
    if inquest.spots[at].went:
        return blame_of(CLAIMED, entity)
    blame = _least_in_lane(inquest, at, way, adds)
    if blame != BLAMELESS:
        return blame
    # The force is a belt's, which never shoves. If its way is clear, the body wanted another.
    return int(inquest.spots[_spot_ahead(inquest, at, way)].own) or blame_of(OPPOSED, entity)


@kernel
def _least_in_lane(inquest: Inquest, at: int, way: int, adds: bool) -> int:
    """Return the least blame from a spot forward. Each spot keeps it, so the time is linear."""
    depth = 0
    while inquest.spots[at].lane_way != 1 << way and cause_of(inquest.spots[at].own) > CLAIMED:
        inquest.stack[depth] = at
        depth += 1
        at = _spot_ahead(inquest, at, way)
    end = inquest.spots[at]
    least = int(end.lane if end.lane_way == 1 << way else end.own) or BLAMELESS
    for k in range(depth - 1, -1, -1):
        spot = inquest.spots[inquest.stack[k]]
        spot.lane = least = min(least, _drag_at(spot, way, adds))
        spot.lane_way = 1 << way
    return least


@kernel
def _drag_at(spot: Record, way: int, adds: bool) -> int:
    if adds and spot.forced >> opposite_of(way) & 1:
        return blame_of(OPPOSED, culprit_of(spot.own))
    if spot.lifted == 1 << way:
        return blame_of(WEIGHT, culprit_of(spot.own))
    return int(spot.own) if cause_of(spot.own) == RESISTANCE else BLAMELESS
