"""Mark a tick's forces on the planes, and look up those of one body."""

from ...engine._kernels.bodies import LOOK_AHEAD, key_of_body
from ...engine._kernels.hints import pick, prefetch
from ...engine._kernels.jit import as_index, entry, kernel, signed
from ...engine._kernels.layout import BODY, Array, Bodies, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    claim_of,
    entity_of_move,
    opposite_of,
    strength_of,
    way_of_move,
)
from ...engine._kernels.planes import add_bit, bit_at, chunk_of
from ...engine._kernels.steps import pinned
from .rules import PassSetup, Physics, shoves
from .work import (
    CARRIED,
    FALLING,
    FORCED,
    IN_TICK,
    ODD,
    PINNED,
    PUSHED,
    Work,
    begin_tick,
    list_chunk,
)


@entry(seconds=lambda bodies, work, claimed, starts, *_: 8e-6 * (len(claimed) + len(starts)))
def mark_forces(
    bodies: Bodies, work: Work, claimed: Array, starts: Array, rule: Physics, serial: int
) -> int:
    """Begin a tick in which these rows are claimed. Return a bit for each way that has a force.

    Each push gets its start, as blame.py describes.
    """
    begin_tick(work)
    for row in claimed:
        if row:
            _mark(work, PINNED, bodies.rows[row].cell)
    ways, last = 0, len(starts) - 1
    for i in range(len(starts)):
        prefetch(bodies.rows, work.pushes[as_index(min(i + 2 * LOOK_AHEAD, last))].row)
        push = work.pushes[i]
        body, way = bodies.rows[push.row], way_of_move(push.move)
        blame = pinned(body, serial)
        if body.entity != entity_of_move(push.move) or not body.traits & BODY:
            starts[i] = 0  # a system has removed the body since the schedule was made
        elif blame != BLAMELESS:
            starts[i] = 0 if body.claim == claim_of(serial, way) else -blame
        else:
            starts[i] = key_of_body(bodies, body)
            _mark_force(work, body, i, (PUSHED if shoves(push.effort, rule) else CARRIED) + way)
            ways |= 1 << way
    return ways


@kernel
def _mark_force(work: Work, body: Record, number: int, plane: int) -> None:
    cell = body.cell
    has_another = bit_at(work.planes, FORCED, cell) != 0
    work.earlier[as_index(number)] = pick(has_another, body.pull, 0)
    body.pull = number + 1
    if has_another | (strength_of(work.pushes[as_index(number)].effort) != 1):
        add_bit(work.planes, ODD, cell)
    add_bit(work.planes, FORCED, cell)
    _mark(work, plane, cell)


@kernel
def _mark(work: Work, plane: int, cell: int) -> None:
    add_bit(work.planes, plane, cell)
    list_chunk(work, IN_TICK, chunk_of(cell))


@entry(seconds=lambda bodies, work, heavy: 3e-6 * len(heavy))
def mark_falling(bodies: Bodies, work: Work, heavy: Array) -> None:
    """Mark the rows that may fall."""
    for i in range(len(heavy)):
        prefetch(bodies.rows, heavy[min(i + 2 * LOOK_AHEAD, len(heavy) - 1)])
        _mark(work, FALLING, bodies.rows[heavy[i]].cell)


@kernel
def last_push_on(work: Work, body: Record) -> int:
    """Return the number of an unclaimed body's last push, from 1, or 0 if it has none."""
    return signed(body.pull) if bit_at(work.planes, FORCED, body.cell) else 0


@kernel
def pull_on(work: Work, body: Record, setup: PassSetup) -> tuple[int, int]:
    """Return the force that counts for an unclaimed body's move in this pass, and that against."""
    along = against = 0
    number = last_push_on(work, body)
    while number:
        push = work.pushes[number - 1]
        way, strength = way_of_move(push.move), strength_of(push.effort)
        if way == setup.way and shoves(push.effort, setup.rule):
            along = along + strength if setup.rule.adds else max(along, strength)
        elif way == opposite_of(setup.way) and setup.rule.adds:
            against += strength
        number = signed(work.earlier[number - 1])
    return along, against
