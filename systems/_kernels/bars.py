"""Mark the plain bodies whose step a line, a barrier or the edge of the grid stops."""

from ...engine._kernels.bits import Bits, plane_of
from ...engine._kernels.bodies import off_grid
from ...engine._kernels.hints import prefetch
from ...engine._kernels.jit import kernel, outlined
from ...engine._kernels.layout import Bars, Bodies
from ...engine._kernels.packing import BLAMELESS
from ...engine._kernels.planes import add_bit
from ...engine._kernels.steps import barred_from
from .blame import add_note
from .work import BARRED, IN_PASS, Work, body_in, list_chunk, unpack_cells


@kernel
def may_be_barred(bodies: Bodies, present: int) -> bool:
    """Tell whether anything of the kind might stop any step."""
    box = bodies.grid.state[0]
    is_at_edge = off_grid(box.left - 1, box.top - 1) or off_grid(box.right + 1, box.bottom + 1)
    return present != 0 or is_at_edge


@outlined
def barred_among(
    bodies: Bodies, bars: Bars, work: Work, present: int, chunk: int, cells: Bits, way: int
) -> Bits:
    """Return those of these cells that are barred, and note the blame of each."""
    list_chunk(work, IN_PASS, chunk)
    count = unpack_cells(work, cells & ~plane_of(work.planes, chunk, BARRED), chunk)
    for k in range(count):
        prefetch(bodies.rows, bodies.grid.cells[work.cells[k]])
    for k in range(count):
        body = body_in(bodies, work.cells[k])
        blame = barred_from(bars, present, body.x, body.y, way, body.layer)
        if blame != BLAMELESS:
            add_bit(work.planes, BARRED, work.cells[k])
            add_note(work, work.cells[k], blame, True)
    return cells & plane_of(work.planes, chunk, BARRED)
