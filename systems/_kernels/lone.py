"""Move a tick's only force, as a puzzle's is, along a short lane of plain bodies.

One force has no other to meet, so it needs no planes. Setting those up would add a quarter to the
step of a small level, and would more than double it uncompiled, which a solver notices.
"""

from ...engine._kernels.bodies import GRID_FULL, is_plain, step_row
from ...engine._kernels.grid import CHUNK_AREA, index_ahead, reserve
from ...engine._kernels.jit import entry, signed
from ...engine._kernels.layout import Array, Bars, Bodies, Logs
from ...engine._kernels.packing import (
    BLAMELESS,
    RESISTANCE,
    STEP_X,
    STEP_Y,
    blame_of,
    claim_of,
    strength_of,
    way_of_move,
)
from ...engine._kernels.steps import barred_from, pinned

NOT_SO_SIMPLE = -1


@entry
def push_alone(
    bodies: Bodies, bars: Bars, logs: Logs, pushes: Array, serial: int, present: int, moves: Array
) -> tuple[int, int]:
    """Return how many `moves` it made, and what stopped the force or else BLAMELESS.

    It returns NOT_SO_SIMPLE, and changes nothing, for a lane that is longer than `moves` or that
    has another kind of body. Likewise it returns GRID_FULL if it needs a chunk and none is free.
    """
    way, spare = way_of_move(pushes[0].move), strength_of(pushes[0].effort)
    cell, count, drag = signed(bodies.cells[pushes[0].row]), 0, BLAMELESS
    while bodies.grid.cells[cell]:
        row = bodies.grid.cells[cell]
        body = bodies.rows[row]
        stop = pinned(body, serial)
        if stop == BLAMELESS:
            if count == len(moves) or not is_plain(body):
                return NOT_SO_SIMPLE, BLAMELESS
            stop = barred_from(bars, present, body.x, body.y, way, body.layer)
        if stop != BLAMELESS:
            has_gone = count == 0 and body.claim == claim_of(serial, way)
            return 0, BLAMELESS if has_gone else stop
        if body.resistance:
            spare, drag = spare - body.resistance, min(drag, blame_of(RESISTANCE, body.entity))
        moves[count] = row
        count += 1
        cell = index_ahead(bodies.grid, cell, way)
    if spare <= 0:
        return 0, drag
    if count and cell < CHUNK_AREA:
        front = bodies.rows[moves[count - 1]]
        if not reserve(bodies.grid, front.x + STEP_X[way], front.y + STEP_Y[way]):
            return GRID_FULL, BLAMELESS
    for k in range(count):
        bodies.rows[moves[k]].claim = claim_of(serial, way)
        moves[k] = step_row(bodies, logs, moves[k])
    return count, BLAMELESS
