"""Decide a pass for lanes: runs of plain one-cell bodies, which need no graph.

Whatever a lane can move by itself also moves in the whole answer, under every rule. shoves.py first
settles what one force decides. The lanes of the other forces are linked through marks, and scored
from the front. Each body is linked once and moved once, so the time is linear. Other groups are
left TANGLED.
"""

from ...engine._kernels.bodies import LOOK_AHEAD
from ...engine._kernels.hints import pick, prefetch
from ...engine._kernels.jit import as_index, entry, kernel
from ...engine._kernels.layout import Array, Bars, Bodies, Forces, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    IN_THE_WAY,
    OPPOSED,
    blame_of,
    opposite_of,
    span_of,
    strength_of,
)
from ...engine._kernels.steps import barred_from
from .shoves import BATCH, settle_short_lanes
from .work import (
    ALTERNATE,
    BEFORE_PASS,
    MOVING,
    SO_FAR,
    STUCK,
    TANGLED,
    UNSEEN,
    WAITING,
    PassSetup,
    Work,
    acts,
    add_mover,
    ahead_of,
    burden_of,
    drag_of,
    fetch_pushed,
    held_fast,
    is_moving,
    mark_of,
    next_in_lane,
    opposition_to,
    power_of,
    shove_of,
    sum_of,
    visit,
)

_Linked = tuple[int, int]  # how many marks are waiting, and how many sources are tangled


@entry(seconds=lambda bodies, bars, work, forces, setup: 15e-6 * len(forces.pushes))
def decide_lanes(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup
) -> tuple[int, int, int]:
    """Claim what the lanes move. Return how many are moving, tangled and pending."""
    work.issued[BEFORE_PASS] = work.issued[SO_FAR]
    if setup.rule != ALTERNATE:
        _total_opposing(bodies, work, forces, setup)
    moved = pending = 0
    linked = 0, 0
    start, stop = span_of(forces.spans, setup.way)
    for first in range(start, stop, BATCH):
        before = pending
        moved, pending = settle_short_lanes(bodies, bars, work, forces, setup, first, moved, before)
        for i in range(before, pending):  # now, while their rows are in the cache
            at = _total_along(bodies, work, forces.pushes[work.pending[as_index(i)]], setup)
            linked = _link_source(bodies, bars, work, setup, at, linked)
    waiting, tangled = linked
    moved = _move_waiting(bodies, work, setup, waiting, moved)
    if not tangled:
        _note_blames(bodies, work, forces, setup, pending)
    return moved, tangled, pending


@entry(
    seconds=lambda bodies, bars, work, forces, setup, heavy: (
        15e-6 * (len(heavy) + len(forces.pushes))
    )
)
def decide_falls(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup, heavy: Array
) -> tuple[int, int]:
    """Claim the lanes that fall, from these rows. Return how many are moving and tangled."""
    work.issued[BEFORE_PASS] = work.issued[SO_FAR]
    _total_opposing(bodies, work, forces, setup)
    start, stop = span_of(forces.spans, setup.way)
    for i in range(start, stop):  # downward forces only offset upward ones
        if acts(bodies, forces.pushes[i]):
            _total_along(bodies, work, forces.pushes[i], setup)
    linked = 0, 0
    for i in range(len(heavy)):
        prefetch(bodies.rows, heavy[min(i + LOOK_AHEAD, len(heavy) - 1)])
        at = visit(bodies, work, heavy[i], setup)
        linked = _link_source(bodies, bars, work, setup, at, linked)
    waiting, tangled = linked
    return _move_waiting(bodies, work, setup, waiting, 0), tangled


@kernel
def _total_opposing(bodies: Bodies, work: Work, forces: Forces, setup: PassSetup) -> None:
    start, stop = span_of(forces.spans, opposite_of(setup.way))
    for i in range(start, stop):
        fetch_pushed(bodies, forces, i, stop)
        push = forces.pushes[as_index(i)]
        if acts(bodies, push):
            total = work.opposing[push.row]
            total.strength = opposition_to(work, push.row, setup) + strength_of(push.effort)
            total.stamp = setup.stamp


@kernel
def _total_along(bodies: Bodies, work: Work, push: Record, setup: PassSetup) -> int:
    """Add a pending force to its body's mark, and return that."""
    at = visit(bodies, work, push.row, setup)
    mark = work.marks[at]
    if setup.rule == ALTERNATE:
        mark.along = max(mark.along, shove_of(push, setup))
    else:
        mark.along += shove_of(push, setup)
    return at


@kernel
def _link_source(
    bodies: Bodies, bars: Bars, work: Work, setup: PassSetup, at: int, linked: _Linked
) -> _Linked:
    """List the marks of a source's lane that wait, front first, or the source if it is tangled."""
    waiting, tangled = linked
    for k in range(_stack_lane(bodies, bars, work, at, setup) - 1, -1, -1):
        mark = work.marks[work.stack[as_index(k)]]
        ahead = work.marks[mark.ahead]
        if ahead.state == STUCK or ahead.state == TANGLED:
            mark.state = ahead.state
            mark.blame = ahead.blame
        else:
            mark.state = WAITING
            work.waiting[as_index(waiting)] = work.stack[as_index(k)]
            waiting += 1
    source = work.marks[as_index(at)]
    if source.state == TANGLED and not source.listed:
        source.listed = 1
        work.sources[as_index(tangled)] = at
        tangled += 1
    return waiting, tangled


@kernel
def _stack_lane(bodies: Bodies, bars: Bars, work: Work, at: int, setup: PassSetup) -> int:
    """Stack the undecided bodies from this mark forward, and return how many there are."""
    depth = 0
    while work.marks[as_index(at)].state == UNSEEN:
        mark = work.marks[as_index(at)]
        body = bodies.rows[mark.row]
        if is_moving(body, setup):
            mark.state = MOVING
            break
        mark.blame = held_fast(body, setup)
        if mark.blame == BLAMELESS:
            if body.shape_start or body.weld:
                mark.state = TANGLED
                break
            mark.blame = barred_from(bars, setup.present, body.x, body.y, setup.way, body.layer)
        if mark.blame != BLAMELESS:
            mark.state = STUCK
            break
        mark.score = -burden_of(body, mark, setup)
        mark.blame = drag_of(body, mark, setup)
        work.stack[as_index(depth)] = at
        depth += 1
        row = next_in_lane(bodies, body, setup)
        at = visit(bodies, work, row, setup) if row else 0
        mark.ahead = at
    return depth


@kernel
def _move_waiting(bodies: Bodies, work: Work, setup: PassSetup, waiting: int, moved: int) -> int:
    """Claim each waiting body that is strong enough, with its lane. Return the count of movers."""
    for k in range(waiting):
        mark = work.marks[work.waiting[k]]
        ahead = work.marks[mark.ahead]
        waits = ahead.state == WAITING
        mark.score += sum_of(mark, setup) + pick(waits, ahead.score, 0)
        mark.blame = pick(waits & (ahead.blame < mark.blame), ahead.blame, mark.blame)
        if mark.score + power_of(mark, setup) > 0:
            while mark.state == WAITING:
                moved = add_mover(bodies, work, mark.row, setup.stamp, setup.way, moved)
                mark.state = MOVING
                mark = work.marks[mark.ahead]
    return moved


@entry()
def note_blames(bodies: Bodies, work: Work, forces: Forces, setup: PassSetup, pending: int) -> None:
    """Write what stopped it on each pending force whose body did not go its way."""
    _note_blames(bodies, work, forces, setup, pending)


@kernel
def _note_blames(
    bodies: Bodies, work: Work, forces: Forces, setup: PassSetup, pending: int
) -> None:
    for i in range(pending):
        soon = forces.pushes[work.pending[as_index(min(i + LOOK_AHEAD, pending - 1))]]
        prefetch(bodies.rows, soon.row)  # in a large pass it has left the cache again
        push = forces.pushes[work.pending[i]]
        mark = work.marks[mark_of(work, bodies.rows[push.row])]
        if (mark.state != MOVING) & (mark.blame == BLAMELESS):
            mark.blame = _first_in_the_way(bodies, push.row, setup)
        push.blame = pick(mark.state == MOVING, 0, mark.blame)


@kernel
def _first_in_the_way(bodies: Bodies, row: int, setup: PassSetup) -> int:
    """Return the blame for a belt, which never shoves.

    If the way is clear, then the body wanted to go another way.
    """
    body = bodies.rows[row]
    blame = BLAMELESS
    for k in range(body.shape_size):
        other = ahead_of(bodies, body, k, setup.way)
        if other and other != row and not is_moving(bodies.rows[other], setup):
            blame = min(blame, blame_of(IN_THE_WAY, bodies.rows[other].entity))
    return blame if blame != BLAMELESS else blame_of(OPPOSED, body.entity)
