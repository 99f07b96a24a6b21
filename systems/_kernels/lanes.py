"""Decide a pass for lanes: runs of plain one-cell bodies, which need no graph.

Whatever a lane can move by itself also moves in the whole answer, under every rule. Each body is
scanned once and moved once, so the time is linear. Other groups are left TANGLED.
"""

from ...engine._kernels.bodies import LOOK_AHEAD, fetch_early
from ...engine._kernels.hints import prefetch
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import Bars, Bodies, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    IN_THE_WAY,
    OPPOSED,
    blame_of,
    is_claimed_since,
    is_from_field,
    opposite_of,
    span_of,
    strength_of,
)
from ...engine._kernels.steps import barred_from, pinned
from .work import (
    ALTERNATE,
    BEFORE_PASS,
    FLOW,
    GRAVITY,
    MOVING,
    SO_FAR,
    STUCK,
    TANGLED,
    UNSEEN,
    WAITING,
    Forces,
    PassSetup,
    Work,
    acts,
    add_mover,
    ahead_of,
    drag_of,
    held_fast,
    is_moving,
    mark_of,
    power_of,
    score_of,
    visit,
    went,
)


def _seconds_uncompiled(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup
) -> float:
    return 15e-6 * (setup.heavy + len(forces.pushes))


@entry(seconds=_seconds_uncompiled)
def decide_lanes(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup
) -> tuple[int, int, int]:
    """Claim what the lanes move. Return how many are moving, tangled and pending."""
    work.issued[BEFORE_PASS] = work.issued[SO_FAR]
    if setup.rule != ALTERNATE:
        _total_opposing(bodies, work, forces, setup)
    moved, sources, pending = _total_along(bodies, bars, work, forces, setup)
    if setup.rule == GRAVITY:
        sources = _list_heavy(bodies, work, setup)
    tangled = 0
    for i in range(sources):
        soon = min(i + LOOK_AHEAD, sources - 1)
        prefetch(bodies.rows, work.marks[work.sources[soon]].row)
        prefetch(bodies.rows, work.rows_ahead[soon])
        at = work.sources[i]
        if work.marks[at].state == UNSEEN:
            depth = _stack_lane(bodies, bars, work, at, setup)
            moved = _decide_stack(bodies, work, depth, setup, moved)
        if work.marks[at].state == TANGLED:
            work.sources[tangled] = at
            tangled += 1
    if not tangled and setup.rule != GRAVITY:
        _note_blames(bodies, work, forces, setup, pending)
    return moved, tangled, pending


@kernel
def _total_opposing(bodies: Bodies, work: Work, forces: Forces, setup: PassSetup) -> None:
    start, stop = span_of(forces.spans, opposite_of(setup.way))
    for i in range(start, stop):
        prefetch(bodies.rows, forces.pushes[min(i + LOOK_AHEAD, stop - 1)].row)
        push = forces.pushes[i]
        if acts(bodies, push) and not is_claimed_since(bodies.rows[push.row].claim, setup.serial):
            work.marks[visit(bodies, work, push.row)].against += strength_of(push.effort)


@kernel
def _total_along(
    bodies: Bodies, bars: Bars, work: Work, forces: Forces, setup: PassSetup
) -> tuple[int, int, int]:
    """Move what is simply free to go, and total the other forces on their bodies' marks."""
    moved = sources = pending = 0
    start, stop = span_of(forces.spans, setup.way)
    for i in range(start, stop):
        if i + 2 * LOOK_AHEAD < stop:
            soon, later = forces.pushes[i + LOOK_AHEAD], forces.pushes[i + 2 * LOOK_AHEAD]
            fetch_early(bodies, soon.row, later.row)
        push = forces.pushes[i]
        body = bodies.rows[push.row]
        shoves = not (setup.rule == FLOW and is_from_field(push.effort))
        if not acts(bodies, push) or went(body, setup.serial, setup.way):
            continue
        if pinned(body, setup.serial) != BLAMELESS and setup.rule != GRAVITY:
            push.blame = pinned(body, setup.serial)
            continue
        ahead = ahead_of(bodies, body, 0, setup.way)
        if not ahead and shoves and _walks_free(bodies, bars, work, push, setup):
            moved = add_mover(bodies, work, push.row, setup.stamp, setup.way, moved)
            continue
        work.pending[pending] = i
        pending += 1
        at = visit(bodies, work, push.row)
        mark = work.marks[at]
        # List each body once, without a branch: the next source overwrites a repeat.
        work.sources[sources] = at
        work.rows_ahead[sources] = ahead
        sources += 1 - mark.listed
        mark.listed = 1
        if setup.rule == ALTERNATE:
            mark.along = max(mark.along, strength_of(push.effort))
        elif shoves:
            mark.along += strength_of(push.effort)
    return moved, sources, pending


@kernel
def _walks_free(bodies: Bodies, bars: Bars, work: Work, push: Record, setup: PassSetup) -> bool:
    """Tell whether a body with a free cell ahead simply goes. This common case needs no mark."""
    body = bodies.rows[push.row]
    if body.shape_start or body.weld or strength_of(push.effort) <= body.resistance:
        return False
    if setup.rule == GRAVITY or setup.way == setup.uphill:
        return False
    if setup.rule != ALTERNATE and mark_of(work, body):
        return False
    return barred_from(bars, setup.present, body.x, body.y, setup.way, body.layer) == BLAMELESS


@kernel
def _list_heavy(bodies: Bodies, work: Work, setup: PassSetup) -> int:
    for i in range(setup.heavy):
        work.sources[i] = visit(bodies, work, work.heavy[i])
    return setup.heavy


@kernel
def _stack_lane(bodies: Bodies, bars: Bars, work: Work, at: int, setup: PassSetup) -> int:
    """Stack the undecided bodies from this mark forward, and return how many there are."""
    depth = 0
    while work.marks[at].state == UNSEEN:
        mark = work.marks[at]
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
        work.stack[depth] = at
        depth += 1
        row = ahead_of(bodies, body, 0, setup.way)
        at = visit(bodies, work, row) if row else 0
        mark.ahead = at
    return depth


@kernel
def _decide_stack(bodies: Bodies, work: Work, depth: int, setup: PassSetup, moved: int) -> int:
    """Decide the stacked lane from its front, and return the new count of movers."""
    for k in range(depth - 1, -1, -1):
        mark = work.marks[work.stack[k]]
        body = bodies.rows[mark.row]
        ahead = work.marks[mark.ahead]
        if ahead.state == STUCK or ahead.state == TANGLED:
            mark.state = ahead.state
            mark.blame = ahead.blame
            continue
        mark.state = WAITING
        mark.score = score_of(body, mark, setup)
        mark.blame = drag_of(body, mark, setup)
        if ahead.state == WAITING:
            mark.score += ahead.score
            mark.blame = min(mark.blame, ahead.blame)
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
        push = forces.pushes[work.pending[i]]
        mark = work.marks[mark_of(work, bodies.rows[push.row])]
        if mark.state != MOVING and mark.blame == BLAMELESS:
            mark.blame = _first_in_the_way(bodies, push.row, setup)
        push.blame = 0 if mark.state == MOVING else mark.blame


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
