"""The planes that each chunk of the occupancy grid has, and calls on any array of planes."""

from .bits import (
    PLANE_LINES,
    WORDS,
    Bits,
    crossed,
    has_any,
    no_bits,
    plane_of,
    set_plane,
    stepped,
    word_of,
)
from .grid import CHUNK_AREA, CHUNK_BITS, next_chunk, remove_chunk
from .jit import as_index, entry, kernel, signed
from .layout import Array, Bodies, Grid
from .packing import opposite_of
from .vectors import lowest_bit

FILLED = 0
NOT_PLAIN = 1  # see `is_plain`
RESISTING = 2
WALLS = 3  # the body is static
# The rest remember what has been looked up among the tiles of fields.
FIELDS_KNOWN = 4
MIXED_FIELDS = 5  # the cell has several fields, or one whose strength is not 1
BELTS = 6  # one for each way: the cell has a single field, of strength 1
GRID_PLANES = 10


@kernel
def bit_at(planes: Array, which: int, cell: int) -> int:
    """Return 1 if a plane has the cell with this index, or else 0."""
    return signed(planes[as_index(which), _line_of(cell)]) >> (cell & PLANE_LINES - 1) & 1


@kernel
def add_bit(planes: Array, which: int, cell: int) -> None:
    planes[as_index(which), _line_of(cell)] |= 1 << (cell & PLANE_LINES - 1)


@kernel
def put_bit(planes: Array, which: int, cell: int, is_in: bool) -> None:
    """Add a cell to a plane, or take it out."""
    line, column = _line_of(cell), cell & PLANE_LINES - 1
    planes[which, line] = planes[which, line] & ~(1 << column) | int(is_in) << column


@kernel
def chunk_of(cell: int) -> int:
    """Return the chunk of the cell with this index."""
    return as_index(cell >> 2 * CHUNK_BITS)


@kernel
def _line_of(cell: int) -> int:
    return as_index(cell >> CHUNK_BITS)


@kernel
def add_bits(planes: Array, chunk: int, which: int, bits: Bits) -> None:
    """Add some cells to a plane."""
    set_plane(planes, chunk, which, plane_of(planes, chunk, which) | bits)


@kernel
def drop_bits(planes: Array, chunk: int, which: int, bits: Bits) -> None:
    """Take some cells out of a plane."""
    set_plane(planes, chunk, which, plane_of(planes, chunk, which) & ~bits)


@kernel
def clear_planes(planes: Array, chunk: int, first: int, stop: int) -> None:
    """Empty a run of a chunk's planes."""
    for which in range(first, stop):
        if has_any(plane_of(planes, chunk, which)):  # a plane that is never written takes no memory
            set_plane(planes, chunk, which, no_bits())


@kernel
def just_behind(here: Bits, beyond: Bits, way: int) -> Bits:
    """Return the cells from which a step leads into a set, given for this chunk and the next."""
    return stepped(here, opposite_of(way)) | crossed(beyond, opposite_of(way))


@kernel
def behind_plane(grid: Grid, planes: Array, chunk: int, which: int, way: int) -> Bits:
    """Return the cells of a chunk from which a step leads onto a cell of a plane."""
    beyond = plane_of(planes, next_chunk(grid, chunk, way), which)
    return just_behind(plane_of(planes, chunk, which), beyond, way)


@kernel
def list_cells(bits: Bits, chunk: int, out: Array, count: int) -> int:
    """Add the index of each of these cells of a chunk to a list, and return its new length."""
    if not has_any(bits):
        return count
    for number in range(WORDS):
        word = word_of(bits, number)
        while word:
            out[as_index(count)] = chunk * CHUNK_AREA + 64 * number + lowest_bit(word)
            count += 1
            word &= word - 1
    return count


@entry
def free_empty_chunks(bodies: Bodies, wanted: int) -> int:
    """Free up to this many chunks that hold no body, and return how many that was.

    Like a clock's hand, it goes on from where it last stopped. So it costs the chunks that it
    frees, and the share of the others that lies between them.
    """
    grid, freed = bodies.grid, 0
    state = grid.state[0]
    for _ in range(1, state.used):
        state.hand = state.hand + 1 if state.hand + 1 < state.used else 1
        if not has_any(plane_of(bodies.planes, state.hand, FILLED)) and remove_chunk(
            grid, state.hand
        ):
            clear_planes(bodies.planes, state.hand, 0, GRID_PLANES)
            freed += 1
            if freed == wanted:
                break
    return freed
