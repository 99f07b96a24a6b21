"""The unbounded occupancy grid: chunks of 16 by 16 cells, found through a hash table.

The table also notes every larger block that holds a chunk, so that rays can skip empty space.
Nothing is ever deleted from it: when the chunks run out, the grid is repacked without the empty
ones. Chunk 0 stays empty, and stands in for each chunk that is missing.
"""

from .hints import seldom
from .jit import as_index, entry, kernel, outlined, signed
from .layout import MAX_CELL, Array, Grid

CHUNK_BITS = 4
CHUNK_SIDE = 1 << CHUNK_BITS
CHUNK_AREA = CHUNK_SIDE * CHUNK_SIDE
BLOCK_BITS = 6  # each level of blocks is 64 times as wide as the one below
TOP_BITS = CHUNK_BITS + 4 * BLOCK_BITS
AROUND = 9  # a chunk and its eight neighbours
SLOTS_PER_CHUNK = 8  # a chunk takes at most five, so the table is never full


@kernel
def scatter(x: int, y: int, size: int) -> int:
    """Return a hash below `size` that spreads neighbours evenly, for 32-bit x and y."""
    # Fibonacci hashing. The masks keep each product within 63 bits, compiled or not.
    mixed = (int(x) & 0x7FFFFFFF) * 0x61C88647 + (int(y) & 0x7FFFFFFF) * 0x3EC0566F
    return ((mixed & 0xFFFFFFFF) * (size & 0x7FFFFFFF)) >> 32


@kernel
def _slot_of(slots: Array, x: int, y: int, bits: int) -> tuple[int, int]:
    """Where the block around a cell is, or would go, and its key."""
    column, band = (int(x) + 2 * MAX_CELL) >> bits, (int(y) + 2 * MAX_CELL) >> bits
    key = column << 34 | band << 5 | bits  # never 0, which marks a free slot
    slot = scatter(column, band, len(slots))
    while slots[slot].key != key and slots[slot].key != 0:
        # The mask tells numba that the slot is not negative.
        slot = (slot + 1) & 0x7FFFFFFF if slot + 1 < len(slots) else 0
    return slot, key


@kernel
def block_at(grid: Grid, x: int, y: int, bits: int) -> int:
    """Return a chunk within the block of side 2^bits around the cell, or 0."""
    return signed(grid.slots[_slot_of(grid.slots, x, y, bits)[0]].chunk)


@kernel
def has_chunks(grid: Grid) -> bool:
    """Tell whether the grid has any chunk but the empty one. If not, it holds no body."""
    return bool(grid.state[0].used > 1)


@kernel
def cell_index(grid: Grid, x: int, y: int) -> int:
    """Return where the cell is in `grid.cells`: below CHUNK_AREA if its chunk is missing."""
    return block_at(grid, x, y, CHUNK_BITS) * CHUNK_AREA + _within_chunk(x, y)


@kernel
def _within_chunk(x: int, y: int) -> int:
    return (int(y) & (CHUNK_SIDE - 1)) * CHUNK_SIDE + (int(x) & (CHUNK_SIDE - 1))


@kernel
def index_near(grid: Grid, index: int, dx: int, dy: int) -> int:
    """Do `cell_index` for an offset from another cell, of up to CHUNK_SIDE, with no search."""
    x = (index & (CHUNK_SIDE - 1)) + dx
    y = (index >> CHUNK_BITS & (CHUNK_SIDE - 1)) + dy
    if (x | y) >> CHUNK_BITS == 0:
        return as_index(index + dy * CHUNK_SIDE + dx)
    neighbour = 3 * (y >> CHUNK_BITS) + (x >> CHUNK_BITS) + AROUND // 2
    chunk = signed(grid.around[as_index(index >> 2 * CHUNK_BITS), as_index(neighbour)])
    return as_index(chunk * CHUNK_AREA + _within_chunk(x, y))


@kernel
def holder(grid: Grid, x: int, y: int) -> int:
    """Return the row of the body that fills the cell, or 0."""
    return signed(grid.cells[cell_index(grid, x, y)])


@kernel
def reserve(grid: Grid, x: int, y: int) -> int:
    """Return the cell's index, adding its chunk if that is missing. Return 0 if none is free."""
    index = cell_index(grid, x, y)
    return index if index >= CHUNK_AREA else _add_chunk(grid, int(x), int(y))


@outlined
def _add_chunk(grid: Grid, x: int, y: int) -> int:
    seldom()
    state = grid.state[0]
    chunk = int(state.used)
    if chunk == len(grid.corners):
        return 0
    state.used += 1
    left, top = x & -CHUNK_SIDE, y & -CHUNK_SIDE  # rounded down to the chunk's corner
    grid.corners[chunk, 0], grid.corners[chunk, 1] = left, top
    state.left, state.right = min(state.left, left), max(state.right, left + CHUNK_SIDE - 1)
    state.top, state.bottom = min(state.top, top), max(state.bottom, top + CHUNK_SIDE - 1)
    for bits in range(CHUNK_BITS, TOP_BITS + 1, BLOCK_BITS):
        slot, key = _slot_of(grid.slots, x, y, bits)
        grid.slots[slot].key = key
        grid.slots[slot].chunk = chunk
    _link_neighbours(grid, chunk, left, top)
    return chunk * CHUNK_AREA + _within_chunk(x, y)


@kernel
def _link_neighbours(grid: Grid, chunk: int, left: int, top: int) -> None:
    for k in range(grid.around.shape[1]):  # a constant would have the search compiled nine times
        x, y = left + (k % 3 - 1) * CHUNK_SIDE, top + (k // 3 - 1) * CHUNK_SIDE
        other = block_at(grid, x, y, CHUNK_BITS)
        grid.around[chunk, k] = other
        if other:
            grid.around[other, AROUND - 1 - k] = chunk


@entry(seconds=lambda grid, corners: 30e-6 * len(corners))
def add_chunks(grid: Grid, corners: Array) -> None:
    """Add an empty chunk at each of these corners, in order."""
    for i in range(len(corners)):
        _add_chunk(grid, corners[i, 0], corners[i, 1])


@entry()
def chunk_start(slots: Array, x: int, y: int) -> int:
    """Return where the chunk around a cell starts in the grid's cells, or 0 if it is missing."""
    return signed(slots[_slot_of(slots, x, y, CHUNK_BITS)[0]].chunk) * CHUNK_AREA


def _area(box: tuple[int, int, int, int]) -> int:
    return (box[2] - box[0] + 1) * (box[3] - box[1] + 1)


@entry(seconds=lambda grid, box, out: 0.3e-6 * min(_area(box), len(grid.cells)))
def filled_cells(grid: Grid, box: tuple[int, int, int, int], out: Array) -> int:
    """List (x, y, row) for the box, edges included. Return how many there are, room or not.

    It costs the chunks in the box or the chunks in use, whichever are fewer.
    """
    left, top = box[0] >> CHUNK_BITS, box[1] >> CHUNK_BITS
    columns, bands = (box[2] >> CHUNK_BITS) - left + 1, (box[3] >> CHUNK_BITS) - top + 1
    used = int(grid.state[0].used)
    count = 0
    for i in range(min(columns * bands, used)):
        chunk = i
        if columns * bands < used:
            x, y = (left + i % columns) * CHUNK_SIDE, (top + i // columns) * CHUNK_SIDE
            chunk = block_at(grid, x, y, CHUNK_BITS)
        if chunk:
            count = _list_chunk(grid, chunk, box, out, count)
    return count


@kernel
def _list_chunk(
    grid: Grid, chunk: int, box: tuple[int, int, int, int], out: Array, count: int
) -> int:
    left, top = int(grid.corners[chunk, 0]), int(grid.corners[chunk, 1])
    for y in range(max(top, box[1]), min(top + CHUNK_SIDE, box[3] + 1)):
        for x in range(max(left, box[0]), min(left + CHUNK_SIDE, box[2] + 1)):
            row = grid.cells[chunk * CHUNK_AREA + _within_chunk(x, y)]
            if row and count < len(out):
                out[count, 0], out[count, 1], out[count, 2] = x, y, row
            count += int(row != 0)
    return count
