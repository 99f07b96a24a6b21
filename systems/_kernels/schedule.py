"""Gather a tick's forces from components, pushes and fields, grouped by way."""

from ...engine._kernels.bodies import is_movable
from ...engine._kernels.hints import four_zeros
from ...engine._kernels.jit import entry, kernel, outlined
from ...engine._kernels.layout import BODY, Array, Forces
from ...engine._kernels.packing import effort_of, span_of
from .work import went

PUSH_WIDTH = 3  # a single push comes as its row, its way and its strength


@entry(seconds=lambda rows, forces, singles, batch, fields, out: 6e-6 * len(out))
def collect(
    rows: Array,
    forces: Array,
    singles: Array,
    batch: tuple[Array, Array],
    fields: tuple[Array, Array],
    out: Array,
) -> tuple[int, ...]:
    """Write every force to `out`, by a counting sort on its way. Return the spans of the ways.

    `batch` is (entity, way, strength) for the pushes that came as arrays, and their bodies' rows.
    `fields` is the tiles, and (tile, row) for those that are covered.
    """
    (batched, batched_rows), (tiles, covered) = batch, fields
    ends = four_zeros()
    for i in range(len(forces)):
        ends[forces[i].way] += 1
    for i in range(0, len(singles), PUSH_WIDTH):
        ends[singles[i + 1]] += 1
    for i in range(len(batched)):
        ends[batched[i, 1]] += 1
    for i in range(len(covered)):
        ends[tiles[covered[i, 0]].way] += 1
    starts = 0, ends[0], ends[0] + ends[1], ends[0] + ends[1] + ends[2]
    ends[0], ends[1], ends[2], ends[3] = starts
    for i in range(len(forces)):
        force = forces[i]
        _add(out, ends, force.way, force.target, force.row, effort_of(force.strength, False))
    for i in range(len(batched)):
        entity, way, strength = batched[i, 0], batched[i, 1], batched[i, 2]
        _add(out, ends, way, entity, batched_rows[i], effort_of(strength, False))
    for i in range(0, len(singles), PUSH_WIDTH):
        row, way, strength = singles[i], singles[i + 1], singles[i + 2]
        if rows[row].traits & BODY:
            _add(out, ends, way, rows[row].entity, row, effort_of(strength, False))
    for i in range(len(covered)):
        tile, row = tiles[covered[i, 0]], covered[i, 1]
        if is_movable(rows[row]):
            _add(out, ends, tile.way, rows[row].entity, row, effort_of(tile.value, True))
    return starts[0], ends[0], starts[1], ends[1], starts[2], ends[2], starts[3], ends[3]


@kernel
def _add(out: Array, ends: list[int], way: int, entity: int, row: int, effort: int) -> None:
    if row and effort:
        push = out[ends[way]]
        push.entity = entity
        push.row = row
        push.effort = effort
        push.blame = 0
        ends[way] += 1


@entry()
def set_aside_met(rows: Array, forces: Forces, serial: int) -> tuple[int, ...]:
    """Return the spans, each narrowed to the forces whose bodies have not yet gone their way."""
    return (
        _unmet_first(rows, forces, serial, 0)
        + _unmet_first(rows, forces, serial, 1)
        + _unmet_first(rows, forces, serial, 2)
        + _unmet_first(rows, forces, serial, 3)
    )


@outlined
def _unmet_first(rows: Array, forces: Forces, serial: int, way: int) -> tuple[int, int]:
    start, stop = span_of(forces.spans, way)
    end = start
    for i in range(start, stop):
        # Swap in any case, to spare a branch: the end advances only past a force that is unmet.
        a, b = forces.pushes[i], forces.pushes[end]
        end += int(not went(rows[a.row], serial, way))
        a.entity, b.entity = b.entity, a.entity
        a.row, b.row = b.row, a.row
        a.effort, b.effort = b.effort, a.effort
    return start, end
