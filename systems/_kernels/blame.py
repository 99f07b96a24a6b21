"""Work out what stopped a tick's forces, from what the tick has kept, when a report is read.

The world may have changed since, so this reads none of it. It replays the passes on a table of the
cells that played a part. A tick keeps:

- The cell where each push's body started.
- Each pass's moves, and the cell where each ended.
- Each pass's *notes*. A note has a cell and the blame that the body there bears itself. If it is
  negated, it is the final blame for any force on that body.

The cells are indexes, so each list comes with the corners that the chunks had at the time.
"""

from typing import NamedTuple

from ...engine._kernels.grid import cell_among, scatter
from ...engine._kernels.jit import as_index, entry, kernel, signed
from ...engine._kernels.layout import Array, record
from ...engine._kernels.packing import (
    BLAMELESS,
    CLAIMED,
    IN_THE_WAY,
    NO_WAY,
    OPPOSED,
    WEIGHT,
    blame_of,
    cause_of,
    culprit_of,
    entity_of_move,
    key_ahead,
    key_of,
    opposite_of,
    way_of_move,
)
from .work import NOTES, Work

SPOT = record(
    key="i8",
    own="i8",  # the blame that the body here bears, at least for being in the way. 0 if it is empty
    lane="i8",  # the least blame from here forward
    lane_way="u1",  # a bit for the way of the pass in which `lane` was worked out
    forced="u1",  # a bit for each way in which the body that began here has a force
    went="u1",  # a bit for the way that it went
)
"""What is known of a cell. Spot 0 stands for every other cell."""


class Inquest(NamedTuple):
    """`Inquest` holds the table of cells, and the forces that have been found to be stopped."""

    slots: Array  # the hash table of the spots
    spots: Array
    spot_of: Array  # for each push
    stack: Array
    stopped: Array  # their moves, above their blames
    counts: Array  # of the spots, and of those forces


SPOTS, STOPPED = range(2)
HAS_GONE = 0  # in place of a note's blame: the body went the pass's way before the mover began

Placed = tuple[Array, Array]
"""Some cells or notes, and the corners of the chunks."""


@kernel
def add_note(work: Work, cell: int, blame: int, is_final: bool) -> None:
    """Keep a note in this pass."""
    at = as_index(work.counts[NOTES])
    work.notes[at, 0], work.notes[at, 1] = cell, -blame if is_final else blame
    work.counts[NOTES] += 1


@kernel
def _key_at(corners: Array, cell: int) -> int:
    x, y = cell_among(corners, cell)
    return key_of(x, y)


@kernel
def _slot_of(inquest: Inquest, key: int) -> int:
    slot = scatter(key >> 31, key, len(inquest.slots))
    while inquest.slots[slot] and inquest.spots[inquest.slots[slot]].key != key:
        slot = as_index(slot + 1 if slot + 1 < len(inquest.slots) else 0)
    return slot


@kernel
def _spot_at(inquest: Inquest, key: int) -> int:
    """Return the number of a cell's spot, which is made if need be."""
    slot = _slot_of(inquest, key)
    if not inquest.slots[slot]:
        inquest.counts[SPOTS] += 1
        inquest.slots[slot] = inquest.counts[SPOTS]
        inquest.spots[inquest.slots[slot]].key = key
    return signed(inquest.slots[slot])


@kernel
def _spot_ahead(inquest: Inquest, at: int, way: int) -> int:
    return signed(inquest.slots[_slot_of(inquest, key_ahead(inquest.spots[at].key, way))])


@kernel
def _add_stopped(inquest: Inquest, move: int, blame: int) -> None:
    at = as_index(inquest.counts[STOPPED])
    inquest.stopped[0, at], inquest.stopped[1, at] = move, blame
    inquest.counts[STOPPED] += 1


@entry(seconds=lambda inquest, pushes, starts: 6e-6 * len(pushes))
def enter_forces(inquest: Inquest, pushes: Array, starts: Placed) -> None:
    """Enter the forced bodies in the table, where they began."""
    cells, corners = starts
    for i in range(len(pushes)):
        if cells[i]:
            inquest.spot_of[i] = _spot_at(inquest, _key_at(corners, cells[i]))
            spot = inquest.spots[inquest.spot_of[i]]
            spot.own = blame_of(IN_THE_WAY, entity_of_move(pushes[i].move))
            spot.forced |= 1 << way_of_move(pushes[i].move)


@entry(seconds=lambda inquest, pushes, way, adds, moves, *_: 4e-6 * (len(pushes) + 3 * len(moves)))
def replay_pass(
    inquest: Inquest, pushes: Array, way: int, adds: bool, moves: Array, ends: Placed, notes: Placed
) -> None:
    """Follow a pass's moves. Unless its way is NO_WAY, blame the forces that it left unmet."""
    cells, corners = ends
    for i in range(len(moves)):
        start = key_ahead(_key_at(corners, cells[i]), opposite_of(way_of_move(moves[i])))
        spot = inquest.spots[inquest.slots[_slot_of(inquest, start)]]
        spot.own, spot.went = 0, 1 << way_of_move(moves[i])
    if way != NO_WAY:
        _take_in_notes(inquest, way, notes)
        for i in range(len(pushes)):
            move, at = pushes[i].move, signed(inquest.spot_of[i])
            if way_of_move(move) == way and at and inquest.spots[at].went != 1 << way:
                _add_stopped(
                    inquest, move, _blame_for(inquest, at, entity_of_move(move), way, adds)
                )
        _forget_notes(inquest, notes)
    for i in range(len(moves)):
        spot = inquest.spots[_spot_at(inquest, _key_at(corners, cells[i]))]
        spot.own = blame_of(CLAIMED, entity_of_move(moves[i]))


@kernel
def _take_in_notes(inquest: Inquest, way: int, notes: Placed) -> None:
    listed, corners = notes
    for i in range(len(listed)):
        spot, blame = inquest.spots[_spot_at(inquest, _key_at(corners, listed[i, 0]))], listed[i, 1]
        if spot.went:
            continue
        if blame == HAS_GONE:
            spot.went = 1 << way
        elif blame < 0:
            spot.lane, spot.lane_way = -blame, 1 << way
        else:
            spot.own = blame


@kernel
def _forget_notes(inquest: Inquest, notes: Placed) -> None:
    """Weight is to blame in one pass alone."""
    listed, corners = notes
    for i in range(len(listed)):
        if cause_of(listed[i, 1]) == WEIGHT:
            spot = inquest.spots[_spot_at(inquest, _key_at(corners, listed[i, 0]))]
            if spot.own == listed[i, 1]:
                spot.own = blame_of(IN_THE_WAY, culprit_of(spot.own))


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
        if adds and spot.forced >> opposite_of(way) & 1:
            least = min(least, blame_of(OPPOSED, culprit_of(spot.own)))
        if cause_of(spot.own) != IN_THE_WAY:
            least = min(least, int(spot.own))
        spot.lane, spot.lane_way = least, 1 << way
    return least
