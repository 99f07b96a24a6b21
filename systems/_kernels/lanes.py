"""Decide a pass for lanes: runs of plain one-cell bodies, which need no graph.

Whatever a lane can move by itself also moves in the whole answer, under every rule. Each body is
scanned once and moved once, so the time is linear. Other groups are left TANGLED.
"""

from ...engine._kernels.bodies import LOOK_AHEAD, fetch_early, is_claimed, is_movable
from ...engine._kernels.hints import prefetch
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import Bodies, Lines, Record
from .fences import barred
from .work import (
    ALTERNATE,
    BLAMELESS,
    FLOW,
    GRAVITY,
    IN_THE_WAY,
    MOVING,
    OPPOSED,
    STUCK,
    TANGLED,
    UNSEEN,
    WAITING,
    Forces,
    Pass,
    Work,
    acts,
    ahead_of,
    claim,
    drag_of,
    is_moving,
    mark_of,
    pinned,
    power_of,
    score_of,
    span_of,
    visit,
    went,
)


@entry
def decide_lanes(
    bodies: Bodies, lines: Lines, work: Work, forces: Forces, turn: Pass
) -> tuple[int, int, int]:
    """Returns how many rows move, and how many of `work.sources` and `work.pending` are left."""
    work.issued[0] = work.issued[1]
    if turn.rule != ALTERNATE:
        _load_opposing(bodies, work, forces, turn)
    moved, sources, pending = _load(bodies, lines, work, forces, turn)
    tangled = 0
    sources = _list_heavy(bodies, work) if turn.rule == GRAVITY else sources
    for i in range(sources):
        soon = work.marks[work.sources[min(i + LOOK_AHEAD, sources - 1)]]
        prefetch(bodies.rows, soon.row)
        prefetch(bodies.rows, soon.ahead)
        at = work.sources[i]
        if work.marks[at].state == UNSEEN:
            moved = _settle(bodies, work, _scan(bodies, lines, work, at, turn), turn, moved)
        if work.marks[at].state == TANGLED:
            work.sources[tangled] = at
            tangled += 1
    if not tangled and turn.rule != GRAVITY:
        _note_blames(bodies, work, forces, turn, pending)
    return moved, tangled, pending


@kernel
def _load_opposing(bodies: Bodies, work: Work, forces: Forces, turn: Pass) -> None:
    start, stop = span_of(forces, turn.direction ^ 1)
    for i in range(start, stop):
        prefetch(bodies.rows, forces.pushes[min(i + LOOK_AHEAD, stop - 1)].row)
        push = forces.pushes[i]
        if acts(bodies, push) and not is_claimed(bodies.rows[push.row], turn.serial):
            work.marks[visit(bodies, work, push.row)].against += abs(push.strength)


@kernel
def _load(
    bodies: Bodies, lines: Lines, work: Work, forces: Forces, turn: Pass
) -> tuple[int, int, int]:
    """Move what is simply free to go, and total the other forces on their bodies' marks."""
    moved = sources = pending = 0
    start, stop = span_of(forces, turn.direction)
    for i in range(start, stop):
        if i + 2 * LOOK_AHEAD < stop:
            soon, later = forces.pushes[i + LOOK_AHEAD], forces.pushes[i + 2 * LOOK_AHEAD]
            fetch_early(bodies, soon.row, later.row)
        push = forces.pushes[i]
        body, is_field = bodies.rows[push.row], push.strength < 0
        counts = not (turn.rule == FLOW and is_field)  # there, belts never shove
        if not acts(bodies, push) or went(body, turn.serial, turn.direction):
            continue
        if pinned(body, turn) != BLAMELESS and turn.rule != GRAVITY:
            push.blame = pinned(body, turn)
            continue
        ahead = ahead_of(bodies, body, 0, turn.direction)
        if not ahead and counts and _walks_free(bodies, lines, work, push, turn):
            moved = claim(bodies, work, push.row, turn.stamp, turn.direction, moved)
            continue
        at = visit(bodies, work, push.row)
        mark, work.sources[sources], work.pending[pending] = work.marks[at], at, i
        sources, pending, mark.listed = sources + 1 - mark.listed, pending + 1, 1
        mark.ahead = ahead
        if turn.rule == ALTERNATE:
            mark.along = max(mark.along, abs(push.strength))
        elif counts:
            mark.along += abs(push.strength)
    return moved, sources, pending


@kernel
def _walks_free(bodies: Bodies, lines: Lines, work: Work, push: Record, turn: Pass) -> bool:
    """With a free cell ahead and nothing against it, the commonest case, it needs no mark."""
    body = bodies.rows[push.row]
    if body.shape_start or body.weld:
        return False
    if (
        abs(push.strength) <= body.resistance
        or turn.rule == GRAVITY
        or turn.direction == turn.uphill
    ):
        return False
    if turn.rule != ALTERNATE and mark_of(work, body):
        return False
    return barred(lines, turn.fenced, body.x, body.y, turn.direction) == BLAMELESS


@kernel
def _list_heavy(bodies: Bodies, work: Work) -> int:
    count = 0
    for row in range(len(bodies.rows)):
        if is_movable(bodies.rows[row]) and bodies.rows[row].weight:
            work.sources[count] = visit(bodies, work, row)
            count += 1
    return count


@kernel
def _scan(bodies: Bodies, lines: Lines, work: Work, at: int, turn: Pass) -> int:
    """Stack the undecided bodies from this one forward, and return how many."""
    depth = 0
    while work.marks[at].state == UNSEEN:
        body, mark = bodies.rows[work.marks[at].row], work.marks[at]
        if is_moving(body, turn):
            mark.state = MOVING
            break
        mark.blame = pinned(body, turn)
        if mark.blame == BLAMELESS:
            if body.shape_start or body.weld:
                mark.state = TANGLED
                break
            mark.blame = barred(lines, turn.fenced, int(body.x), int(body.y), turn.direction)
        if mark.blame != BLAMELESS:
            mark.state = STUCK
            break
        work.stack[depth] = at
        depth += 1
        row = ahead_of(bodies, body, 0, turn.direction)
        mark.ahead = at = visit(bodies, work, row) if row else 0
    return depth


@kernel
def _settle(bodies: Bodies, work: Work, depth: int, turn: Pass, moved: int) -> int:
    """Decide the stack from the front. A body's load is the score of all that it would move."""
    for k in range(depth - 1, -1, -1):
        mark = work.marks[work.stack[k]]
        body, ahead = bodies.rows[mark.row], work.marks[mark.ahead]
        if ahead.state == STUCK or ahead.state == TANGLED:
            mark.state, mark.blame = ahead.state, ahead.blame
            continue
        mark.state, mark.load = WAITING, score_of(body, mark, turn)
        mark.blame = drag_of(body, mark, turn)
        if ahead.state == WAITING:
            mark.load += ahead.load
            mark.blame = min(mark.blame, ahead.blame)
        if mark.load + power_of(mark, turn) > 0:
            while mark.state == WAITING:
                moved = claim(bodies, work, mark.row, turn.stamp, turn.direction, moved)
                mark.state, mark = MOVING, work.marks[mark.ahead]
    return moved


@entry
def note_blames(bodies: Bodies, work: Work, forces: Forces, turn: Pass, pending: int) -> None:
    _note_blames(bodies, work, forces, turn, pending)


@kernel
def _note_blames(bodies: Bodies, work: Work, forces: Forces, turn: Pass, pending: int) -> None:
    """Write what stopped it on each force whose body did not go its way."""
    for i in range(pending):
        push = forces.pushes[work.pending[i]]
        mark = work.marks[mark_of(work, bodies.rows[push.row])]
        if mark.state != MOVING and mark.blame == BLAMELESS:
            mark.blame = _first_in_the_way(bodies, push.row, turn)
        push.blame = 0 if mark.state == MOVING else mark.blame


@kernel
def _first_in_the_way(bodies: Bodies, row: int, turn: Pass) -> int:
    """For a belt, which never shoves. With the way clear, the body wanted to go another way."""
    blame, body = BLAMELESS, bodies.rows[row]
    for k in range(body.shape_size):
        other = ahead_of(bodies, body, k, turn.direction)
        if other and other != row and not is_moving(bodies.rows[other], turn):
            blame = min(blame, IN_THE_WAY | int(bodies.rows[other].entity))
    return blame if blame != BLAMELESS else OPPOSED | int(body.entity)
