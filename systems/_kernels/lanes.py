"""Decide a pass for lanes: runs of plain one-cell bodies, which need no graph.

Whatever a lane can move by itself also moves in the whole answer, under every rule. Each body is
scanned once and moved once, so the time is linear. Other groups are left TANGLED.
"""

from ...engine._kernels.bodies import cell_of, claim_of, is_movable
from ...engine._kernels.grid import holder
from ...engine._kernels.jit import entry, kernel
from ...engine._kernels.layout import STEP_X, STEP_Y, Bodies, Lines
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
    claim,
    drag_of,
    pinned,
    power_of,
    score_of,
    visit,
)


@entry
def decide_lanes(
    bodies: Bodies, lines: Lines, work: Work, forces: Forces, turn: Pass
) -> tuple[int, int]:
    """Returns how many rows move, and how many tangled ones are left in `work.sources`."""
    moved = tangled = 0
    for i in range(_load(bodies, work, forces, turn)):
        row = int(work.sources[i])
        if work.marks[row].state == UNSEEN:
            moved = _settle(bodies, work, _scan(bodies, lines, work, row, turn), turn, moved)
        if work.marks[row].state == TANGLED:
            work.sources[tangled] = row
            tangled += 1
    if not tangled and turn.rule != GRAVITY:
        _note_blames(bodies, work, forces, turn)
    return moved, tangled


@kernel
def _load(bodies: Bodies, work: Work, forces: Forces, turn: Pass) -> int:
    """Total each body's forces on its mark, and list the bodies that are pushed."""
    count = 0
    for i in range(forces.spans[2 * turn.direction], forces.spans[2 * turn.direction + 1]):
        push = forces.pushes[i]
        if acts(bodies, push):
            work.sources[count] = push.row
            count += int(work.marks[push.row].stamp != turn.stamp)
            mark = visit(work, push.row, turn)
            if turn.rule == ALTERNATE:
                mark.along = max(mark.along, push.strength)
            elif not (turn.rule == FLOW and push.field):
                mark.along += push.strength
    if turn.rule != ALTERNATE:
        back = turn.direction ^ 1
        for i in range(forces.spans[2 * back], forces.spans[2 * back + 1]):
            push = forces.pushes[i]
            if acts(bodies, push):
                visit(work, push.row, turn).against += push.strength
    return _list_heavy(bodies, work, turn) if turn.rule == GRAVITY else count


@kernel
def _list_heavy(bodies: Bodies, work: Work, turn: Pass) -> int:
    count = 0
    for row in range(len(bodies.rows)):
        if is_movable(bodies.rows[row]) and bodies.rows[row].weight:
            visit(work, row, turn)
            work.sources[count] = row
            count += 1
    return count


@kernel
def _scan(bodies: Bodies, lines: Lines, work: Work, row: int, turn: Pass) -> int:
    """Stack the undecided bodies from this one forward, and return how many."""
    depth = 0
    while row:
        body, mark = bodies.rows[row], visit(work, row, turn)
        if mark.state != UNSEEN:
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
        work.stack[depth] = row
        depth += 1
        row = holder(bodies.grid, body.x + STEP_X[turn.direction], body.y + STEP_Y[turn.direction])
        mark.ahead = row
    return depth


@kernel
def _settle(bodies: Bodies, work: Work, depth: int, turn: Pass, moved: int) -> int:
    """Decide the stack from the front. A body's load is the score of all that it would move."""
    for k in range(depth - 1, -1, -1):
        row = int(work.stack[k])
        body, mark = bodies.rows[row], work.marks[row]
        ahead = work.marks[mark.ahead]  # the mark of row 0 is always MOVING
        if ahead.state == STUCK or ahead.state == TANGLED:
            mark.state, mark.blame = ahead.state, ahead.blame
            continue
        mark.state, mark.load = WAITING, score_of(body, mark, turn)
        mark.blame = drag_of(body, mark, turn)
        if ahead.state == WAITING:
            mark.load += ahead.load
            mark.blame = min(mark.blame, ahead.blame)
        if mark.load + power_of(mark, turn) > 0:
            while work.marks[row].state == WAITING:
                moved = claim(bodies, work, row, turn.serial, turn.direction, moved)
                row = int(work.marks[row].ahead)
    return moved


@entry
def note_blames(bodies: Bodies, work: Work, forces: Forces, turn: Pass) -> None:
    _note_blames(bodies, work, forces, turn)


@kernel
def _note_blames(bodies: Bodies, work: Work, forces: Forces, turn: Pass) -> None:
    """Write what stopped it on each force whose body did not go its way, in this pass or before."""
    for i in range(forces.spans[2 * turn.direction], forces.spans[2 * turn.direction + 1]):
        push = forces.pushes[i]
        went = bodies.rows[push.row].claim == claim_of(turn.serial, turn.direction)
        push.blame = 0 if went or not acts(bodies, push) else work.marks[push.row].blame
        if push.blame == BLAMELESS:
            push.blame = _first_in_the_way(bodies, work, push.row, turn)
            work.marks[push.row].blame = push.blame  # for the body's other forces


@kernel
def _first_in_the_way(bodies: Bodies, work: Work, row: int, turn: Pass) -> int:
    """For a belt, which never shoves. With the way clear, the body wanted to go another way."""
    blame, body = BLAMELESS, bodies.rows[row]
    for k in range(body.shape_size):
        x, y = cell_of(bodies, body, k)
        other = holder(bodies.grid, x + STEP_X[turn.direction], y + STEP_Y[turn.direction])
        if other != row and work.marks[other].state != MOVING:
            blame = min(blame, IN_THE_WAY | int(bodies.rows[other].entity))
    return blame if blame != BLAMELESS else OPPOSED | int(body.entity)
