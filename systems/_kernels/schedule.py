"""Gather a tick's forces from components, pushes and fields, grouped by direction."""

from ...engine._kernels.bodies import is_movable
from ...engine._kernels.jit import entry, kernel, outlined
from ...engine._kernels.layout import Array
from .work import Forces, span_of, went


@kernel
def _add(
    out: Array, spans: Array, direction: int, target: tuple[int, int], strength: int, field: bool
) -> None:
    if target[1] and strength:
        push = out[spans[2 * direction + 1]]
        push.entity, push.row = target
        push.strength, push.blame = -strength if field else strength, 0
        spans[2 * direction + 1] += 1


@entry
def collect(
    rows: Array, forces: Array, pushes: Array, fields: tuple[Array, Array], out: Array, spans: Array
) -> tuple[int, ...]:
    """Returns each direction's start and stop in `out`. `pushes` is flat: row, way, strength."""
    tiles, covered = fields
    for i in range(len(forces)):
        spans[2 * forces[i].direction + 1] += 1
    for i in range(0, len(pushes), 3):
        spans[2 * pushes[i + 1] + 1] += 1
    for i in range(len(covered)):
        spans[2 * tiles[covered[i, 0]].direction + 1] += 1
    start = 0
    for k in range(0, 8, 2):
        spans[k], spans[k + 1], start = start, start, start + spans[k + 1]
    for i in range(len(forces)):
        force = forces[i]
        _add(out, spans, force.direction, (force.target, int(force.row)), force.strength, False)
    for i in range(0, len(pushes), 3):
        _add(out, spans, pushes[i + 1], (rows[pushes[i]].entity, pushes[i]), pushes[i + 2], False)
    for i in range(len(covered)):
        tile, body = tiles[covered[i, 0]], rows[covered[i, 1]]
        if is_movable(body):
            _add(out, spans, tile.direction, (body.entity, int(covered[i, 1])), tile.value, True)
    return spans[0], spans[1], spans[2], spans[3], spans[4], spans[5], spans[6], spans[7]


@entry
def set_aside_met(rows: Array, forces: Forces, serial: int) -> tuple[int, ...]:
    """Narrow each span to the forces whose bodies have not yet gone their way."""
    spans = forces.spans
    return (
        spans[0],
        _unmet_first(rows, forces, serial, 0),
        spans[2],
        _unmet_first(rows, forces, serial, 1),
        spans[4],
        _unmet_first(rows, forces, serial, 2),
        spans[6],
        _unmet_first(rows, forces, serial, 3),
    )


@outlined
def _unmet_first(rows: Array, forces: Forces, serial: int, direction: int) -> int:
    unmet, stop = span_of(forces, direction)
    for i in range(unmet, stop):
        a, b = forces.pushes[i], forces.pushes[unmet]
        unmet += int(not went(rows[a.row], serial, direction))
        a.entity, b.entity, a.row, b.row = b.entity, a.entity, b.row, a.row
        a.strength, b.strength = b.strength, a.strength
    return unmet
