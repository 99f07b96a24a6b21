"""Mark a tick's forces on the planes, and look up those of one body.

A bit on a plane stands for a force of strength 1, which is all that most bodies have. A stronger
force, or a second one on the same plane, is also listed as an *extra*. A body's first extra has the
number of its row, and any others come after those of all rows.
"""

from ...engine._kernels.hints import pick
from ...engine._kernels.jit import as_index, kernel, outlined, signed
from ...engine._kernels.layout import Array, Bodies, record
from ...engine._kernels.packing import is_from_field, opposite_of, strength_of, way_of_move
from ...engine._kernels.planes import RESISTING, add_bit, bit_at, chunk_of
from .blame import RESISTS
from .rules import PassSetup, Physics
from .work import (
    CARRIED,
    EXTRAS,
    FALLING,
    FORCED,
    HAS_EXTRAS,
    IN_TICK,
    PINNED,
    PUSHED,
    Work,
    begin_tick,
    list_chunk,
    put_in_order,
)

EXTRA = record(
    more="u4",  # another extra of the same body, or 0
    strength="i4",
    plane="u1",
    marked="u1",  # how much of its strength the bit on the plane stands for
)


@outlined
def mark_forces(bodies: Bodies, work: Work, claimed: Array, pushes: Array, rule: Physics) -> int:
    """Begin a tick in which these rows are claimed. Return a bit for each way that has a force."""
    begin_tick(work)
    for row in claimed:
        if row:
            _mark(work, PINNED, bodies.cells[row])
    ways, of_fields = 0, PUSHED if rule.fields_shove else CARRIED
    for i in range(len(pushes)):
        push = pushes[i]
        cell = signed(bodies.cells[push.row])
        work.starts[i] = cell + RESISTS * bit_at(bodies.planes, RESISTING, cell)
        if cell:  # a system may have removed the body since the schedule was made
            way, strength = way_of_move(push.move), strength_of(push.effort)
            plane = pick(is_from_field(push.effort), of_fields, PUSHED) + way
            if bit_at(work.planes, plane, cell) | (strength != 1):
                _add_extra(bodies, work, push.row, cell, plane, strength)
            add_bit(work.planes, FORCED, cell)
            _mark(work, plane, cell)
            ways |= 1 << way
    put_in_order(work, bodies.grid.state[0].used)
    return ways


@kernel
def _mark(work: Work, plane: int, cell: int) -> None:
    add_bit(work.planes, plane, cell)
    list_chunk(work, IN_TICK, chunk_of(cell))


@kernel
def _add_extra(bodies: Bodies, work: Work, row: int, cell: int, plane: int, strength: int) -> None:
    at, more = row, 0
    if bit_at(work.planes, HAS_EXTRAS, cell):
        at, more = len(bodies.rows) + work.counts[EXTRAS], signed(work.extras[row].more)
        work.extras[row].more = at
        work.counts[EXTRAS] += 1
    extra = work.extras[as_index(at)]
    extra.more, extra.strength, extra.plane = more, strength, plane
    extra.marked = 1 - bit_at(work.planes, plane, cell)
    add_bit(work.planes, HAS_EXTRAS, cell)


@kernel
def mark_falling(bodies: Bodies, work: Work, heavy: Array) -> None:
    """Mark the rows that may fall."""
    for row in heavy:
        _mark(work, FALLING, bodies.cells[row])
    if len(heavy):
        put_in_order(work, bodies.grid.state[0].used)


@kernel
def force_on(bodies: Bodies, work: Work, cell: int, plane: int, adds: bool) -> int:
    """Return the total, or else the greatest, of a plane's forces on the unclaimed body here."""
    force = bit_at(work.planes, plane, cell)
    at = signed(bodies.grid.cells[as_index(cell)]) if bit_at(work.planes, HAS_EXTRAS, cell) else 0
    while at:
        extra = work.extras[as_index(at)]
        strength = signed(extra.strength)
        with_it = force + strength - signed(extra.marked) if adds else max(force, strength)
        force = pick(extra.plane == plane, with_it, force)
        at = signed(extra.more)
    return force


@kernel
def total_force(bodies: Bodies, work: Work, cell: int, way: int) -> int:
    """Return the total of all the forces one way on the unclaimed body here."""
    pushed = force_on(bodies, work, cell, PUSHED + way, True)
    return pushed + force_on(bodies, work, cell, CARRIED + way, True)


@kernel
def pull_on(bodies: Bodies, work: Work, cell: int, setup: PassSetup) -> tuple[int, int]:
    """Return the force that counts for an unclaimed body's move in this pass, and that against."""
    against = total_force(bodies, work, cell, opposite_of(setup.way)) if setup.rule.adds else 0
    if setup.rule.falls:
        return total_force(bodies, work, cell, setup.way), against
    return force_on(bodies, work, cell, PUSHED + setup.way, setup.rule.adds), against
