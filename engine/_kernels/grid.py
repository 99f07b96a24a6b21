"""The unbounded occupancy grid: chunks of 16 by 16 cells, found through a hash table.

The table also notes every larger block that holds a chunk, so that rays can skip empty space.
When the chunks run out, a few empty ones are freed. The others keep their numbers, even when the
grid grows. Chunk 0 stays empty, and stands in for each chunk that is missing.
"""

from .hints import seldom
from .jit import Constants, as_index, entry, kernel, outlined, signed
from .layout import MAX_CELL, Array, Grid

CHUNK_BITS = 4
CHUNK_SIDE = 1 << CHUNK_BITS
CHUNK_AREA = CHUNK_SIDE * CHUNK_SIDE
BLOCK_BITS = 6  # each level of blocks is 64 times as wide as the one below
TOP_BITS = CHUNK_BITS + 4 * BLOCK_BITS
AROUND = 9  # a chunk and its eight neighbours
SLOTS_PER_CHUNK = 8  # a chunk takes at most five, so the table is never full
_MIDDLE = AROUND // 2  # of a chunk's own place in `Grid.around`, which holds 0 while it is free
_NEXT_FREE = 0  # a free chunk has the next one in this place
PLACE_AHEAD = Constants([1, 7, 3, 5])  # the neighbour's place there, for each way
# For each way: the bits of an index that a step changes, their value at the edge, and the change.
_ALONG = Constants([0xF0, 0xF0, 0x0F, 0x0F])
_AT_EDGE = Constants([0, 0xF0, 0, 0x0F])
_STRIDE = Constants([-CHUNK_SIDE, CHUNK_SIDE, -1, 1])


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
    return _search_from(slots, scatter(column, band, len(slots)), key), key


@kernel
def _search_from(slots: Array, slot: int, key: int) -> int:
    while slots[slot].key != key and slots[slot].key != 0:
        slot = _slot_after(slots, slot)
    return slot


@kernel
def _slot_after(slots: Array, slot: int) -> int:
    # The mask tells numba that the slot is not negative.
    return (slot + 1) & 0x7FFFFFFF if slot + 1 < len(slots) else 0


@kernel
def _first_slot_for(slots: Array, key: int) -> int:
    return scatter(key >> 34, key >> 5 & 0x1FFFFFFF, len(slots))


@kernel
def block_at(grid: Grid, x: int, y: int, bits: int) -> int:
    """Return the chunk around a cell or, for a larger block, how many it holds. It may be 0."""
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
    neighbour = 3 * (y >> CHUNK_BITS) + (x >> CHUNK_BITS) + _MIDDLE
    chunk = signed(grid.around[as_index(index >> 2 * CHUNK_BITS), as_index(neighbour)])
    return as_index(chunk * CHUNK_AREA + _within_chunk(x, y))


@kernel
def index_ahead(grid: Grid, index: int, way: int) -> int:
    """Do `index_near` for one step."""
    if index & _ALONG[way] != _AT_EDGE[way]:
        return as_index(index + _STRIDE[way])
    within = index & CHUNK_AREA - 1 ^ _ALONG[way]
    return as_index(next_chunk(grid, index >> 2 * CHUNK_BITS, way) * CHUNK_AREA + within)


@kernel
def chunk_near(grid: Grid, chunk: int, dx: int, dy: int) -> int:
    """Return the chunk at this offset in chunks, or 0 if it is missing or is no neighbour."""
    if max(abs(dx), abs(dy)) > 1:
        return 0
    return signed(grid.around[as_index(chunk), as_index(_MIDDLE + 3 * dy + dx)])


@kernel
def next_chunk(grid: Grid, chunk: int, way: int) -> int:
    """Return the chunk that lies next to this one, or 0."""
    return signed(grid.around[as_index(chunk), as_index(PLACE_AHEAD[way])])


@kernel
def cell_at(grid: Grid, index: int) -> tuple[int, int]:
    """Return the x and the y of the cell with this index."""
    return cell_among(grid.corners, index)


@kernel
def cell_among(corners: Array, index: int) -> tuple[int, int]:
    """Do `cell_at` for chunks that have these corners."""
    chunk = as_index(index >> 2 * CHUNK_BITS)
    x, y = index & (CHUNK_SIDE - 1), index >> CHUNK_BITS & (CHUNK_SIDE - 1)
    return int(corners[chunk, 0]) + x, int(corners[chunk, 1]) + y


@kernel
def holder(grid: Grid, x: int, y: int) -> int:
    """Return the row of the body that fills the cell, or 0."""
    return signed(grid.cells[cell_index(grid, x, y)])


@kernel
def reserve(grid: Grid, x: int, y: int) -> int:
    """Return the cell's index, adding its chunk if that is missing. Return 0 if none is free."""
    index = cell_index(grid, x, y)
    return index if index >= CHUNK_AREA else _add_chunk(grid, int(x), int(y))


@entry
def reserve_many(grid: Grid, cells: Array) -> None:
    """Do `reserve` for each cell, as far as there is room."""
    for i in range(len(cells)):
        reserve(grid, cells[i, 0], cells[i, 1])


@outlined
def _add_chunk(grid: Grid, x: int, y: int) -> int:
    seldom()
    state = grid.state[0]
    chunk = int(state.free)
    if chunk:
        state.free = grid.around[chunk, _NEXT_FREE]
    elif state.used < len(grid.corners):
        chunk = int(state.used)
        state.used += 1
    else:
        return 0
    left, top = x & -CHUNK_SIDE, y & -CHUNK_SIDE  # rounded down to the chunk's corner
    grid.corners[chunk, 0], grid.corners[chunk, 1] = left, top
    state.left, state.right = min(state.left, left), max(state.right, left + CHUNK_SIDE - 1)
    state.top, state.bottom = min(state.top, top), max(state.bottom, top + CHUNK_SIDE - 1)
    for bits in range(CHUNK_BITS, TOP_BITS + 1, BLOCK_BITS):
        slot, key = _slot_of(grid.slots, x, y, bits)
        grid.slots[slot].key = key
        grid.slots[slot].chunk += chunk if bits == CHUNK_BITS else 1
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


@kernel
def remove_chunk(grid: Grid, chunk: int) -> bool:
    """Free an empty chunk, and return True, unless it is free already."""
    if not grid.around[chunk, _MIDDLE]:
        return False
    for bits in range(CHUNK_BITS, TOP_BITS + 1, BLOCK_BITS):
        slot, _ = _slot_of(grid.slots, grid.corners[chunk, 0], grid.corners[chunk, 1], bits)
        grid.slots[slot].chunk -= chunk if bits == CHUNK_BITS else 1
        if not grid.slots[slot].chunk:
            _close_gap(grid.slots, slot)
    for k in range(AROUND):
        grid.around[grid.around[chunk, k], AROUND - 1 - k] = 0
        grid.around[chunk, k] = 0
    grid.around[chunk, _NEXT_FREE] = grid.state[0].free
    grid.state[0].free = chunk
    return True


@kernel
def _close_gap(slots: Array, gap: int) -> None:
    """Empty a slot. Those after it are entered again, since a search would stop at the gap."""
    slots[gap].key = 0
    slot = _slot_after(slots, gap)
    while slots[slot].key:
        key, chunk = int(slots[slot].key), signed(slots[slot].chunk)
        slots[slot].key = slots[slot].chunk = 0
        _enter(slots, key, chunk)
        slot = _slot_after(slots, slot)


@kernel
def _enter(slots: Array, key: int, chunk: int) -> None:
    slot = slots[_search_from(slots, _first_slot_for(slots, key), key)]
    slot.key, slot.chunk = key, chunk


@entry
def copy_slots(old: Array, new: Array) -> None:
    """Enter all that one hash table holds in a blank one."""
    for i in range(len(old)):
        if old[i].key:
            _enter(new, old[i].key, old[i].chunk)


@entry
def chunk_start(slots: Array, x: int, y: int) -> int:
    """Return where the chunk around a cell starts in the grid's cells, or 0 if it is missing."""
    return signed(slots[_slot_of(slots, x, y, CHUNK_BITS)[0]].chunk) * CHUNK_AREA


def _area(box: tuple[int, int, int, int]) -> int:
    return (box[2] - box[0] + 1) * (box[3] - box[1] + 1)


@entry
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
