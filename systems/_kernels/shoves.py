"""Settle the forces that need no sums: most push a short lane that is either free or stuck.

A shove follows one force along its lane, one body in each round. Each body takes its load, and the
forces that oppose it, off the shove's strength. In a crowd the processor cannot guess how a round
will end, so these loops do not branch on that. They write each shove to every list that it might
belong in, and only the right list's count advances.
"""

from ...engine._kernels.bodies import LOOK_AHEAD
from ...engine._kernels.grid import CHUNK_SIDE
from ...engine._kernels.hints import prefetch
from ...engine._kernels.jit import as_index, kernel, signed
from ...engine._kernels.layout import STATIC, Bars, Bodies, Forces
from ...engine._kernels.packing import BLAMELESS, STEP_Y, claim_of, is_claimed_since, span_of
from ...engine._kernels.steps import is_barred, pinned
from .work import (
    ALTERNATE,
    PassSetup,
    Work,
    acts,
    fetch_pushed,
    is_moving,
    load_of,
    mark_of,
    next_in_lane,
    opposition_to,
    shove_of,
    went,
)

BATCH = 256  # forces; few enough for their rows to stay in the cache
SHOVE_LISTS = 3
_GOING_ON, _HALTED, _FREE = range(0, SHOVE_LISTS * BATCH, BATCH)  # their starts in `Work.shoves`

_Counts = tuple[int, int, int]  # the lengths of those three lists
_Shove = tuple[int, int, int]  # as the record


@kernel
def settle_short_lanes(
    bodies: Bodies,
    bars: Bars,
    work: Work,
    forces: Forces,
    setup: PassSetup,
    first: int,
    moved: int,
    pending: int,
) -> tuple[int, int]:
    """Settle the batch of forces from `first` on. Return the new counts of moving and pending."""
    going_on, halted, free = _first_round(bodies, bars, work, forces, setup, first)
    length, tried = 1, BATCH
    while True:
        free, pending = _sort_out_halted(bodies, work, forces, setup, halted, free, pending)
        moved = _claim_lanes(bodies, work, forces, setup, free, length, moved)
        # If hardly any have ended, the lanes are long, and the shoves would repeat each other.
        if going_on == 0 or 8 * going_on > 7 * tried:
            break
        length, tried = length + 1, going_on
        going_on, halted, free = _next_round(bodies, bars, work, setup, going_on)
    for k in range(going_on):
        work.pending[as_index(pending + k)] = work.shoves[_GOING_ON + k].push
    return moved, pending + going_on


@kernel
def _first_round(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup, first: int
) -> _Counts:
    counts = 0, 0, 0
    _, stop = span_of(forces.spans, setup.way)
    for i in range(as_index(first), min(first + BATCH, stop)):
        fetch_pushed(bodies, forces, i, stop)
        # A row that was asked for earlier has arrived, so the cells ahead of it can be asked for.
        soon = bodies.rows[forces.pushes[as_index(min(i + LOOK_AHEAD, stop - 1))].row]
        prefetch(bodies.grid.cells, int(soon.cell) + STEP_Y[setup.way] * CHUNK_SIDE)
        push = forces.pushes[as_index(i)]
        if acts(bodies, push):
            shove = i, signed(push.row), shove_of(push, setup)
            counts = _try_front(bodies, bars, work, setup, shove, counts)
    return counts


@kernel
def _next_round(bodies: Bodies, bars: Bars, work: Work, setup: PassSetup, going_on: int) -> _Counts:
    counts = 0, 0, 0
    for k in range(going_on):
        listed = work.shoves[_GOING_ON + k]
        shove = signed(listed.push), signed(listed.front), listed.spare
        counts = _try_front(bodies, bars, work, setup, shove, counts)
    return counts


@kernel
def _try_front(
    bodies: Bodies, bars: Bars, work: Work, setup: PassSetup, shove: _Shove, counts: _Counts
) -> _Counts:
    """List a shove by whether the body at its front yields, and whether another is ahead."""
    push, row, spare = shove
    going_on, halted, free = counts
    body = bodies.rows[as_index(row)]
    ahead = next_in_lane(bodies, body, setup)  # a shaped body halts, whatever this is
    prefetch(bodies.rows, ahead)
    if setup.rule != ALTERNATE:  # which keeps no totals
        prefetch(work.opposing, ahead)
    spare -= load_of(body, setup) + opposition_to(work, row, setup)
    is_plain = body.traits & STATIC | body.shape_start | body.weld | mark_of(work, body) == 0
    is_loose = is_plain & (not is_claimed_since(body.claim, setup.serial))
    yields = is_loose & (spare > 0) & (not is_barred(bars, setup.present, body, setup.way))
    is_free = yields & (ahead == 0)

    listed = work.shoves[as_index(_GOING_ON + going_on)]
    listed.push, listed.front, listed.spare = push, ahead, spare
    listed = work.shoves[as_index(_HALTED + halted)]
    listed.push, listed.front = push, row
    work.shoves[as_index(_FREE + free)].push = push
    return going_on + yields - is_free, halted + 1 - yields, free + is_free


@kernel
def _sort_out_halted(
    bodies: Bodies,
    work: Work,
    forces: Forces,
    setup: PassSetup,
    halted: int,
    free: int,
    pending: int,
) -> tuple[int, int]:
    """Blame a front that is pinned. One that has left frees its lane, and any other needs sums."""
    for k in range(halted):
        shove = work.shoves[_HALTED + k]
        push, body = forces.pushes[shove.push], bodies.rows[shove.front]
        blame = pinned(body, setup.serial)
        has_left = is_moving(body, setup)
        was_met = (push.row == shove.front) & went(body, setup.serial, setup.way)
        push.blame = blame * ((blame != BLAMELESS) & (not has_left | was_met))
        work.shoves[as_index(_FREE + free)].push = work.pending[as_index(pending)] = shove.push
        free += has_left
        pending += blame == BLAMELESS
    return free, pending


@kernel
def _claim_lanes(
    bodies: Bodies, work: Work, forces: Forces, setup: PassSetup, free: int, length: int, moved: int
) -> int:
    """Claim the lanes of the free shoves, and return the new count of movers."""
    for k in range(free):
        row = int(forces.pushes[work.shoves[_FREE + k].push].row)
        for place in range(length):
            if place:
                row = next_in_lane(bodies, bodies.rows[as_index(row)], setup)
            body = bodies.rows[as_index(row)]
            work.movers[as_index(moved)] = row
            moved += not is_moving(body, setup)  # lanes may overlap
            body.claim = claim_of(setup.stamp, setup.way)
    return moved
