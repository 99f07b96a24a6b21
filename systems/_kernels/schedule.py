"""Gather a tick's forces from components, pushes and fields."""

from ...engine._kernels.bits import Bits, has_any, plane_of
from ...engine._kernels.bodies import is_movable
from ...engine._kernels.grid import cell_at, holder
from ...engine._kernels.jit import as_index, entry, kernel, signed
from ...engine._kernels.layout import Array, Bodies, Directory, Record, Tiles
from ...engine._kernels.lookup import place_of
from ...engine._kernels.packing import effort_of, move_of
from ...engine._kernels.planes import (
    BELTS,
    FIELDS_KNOWN,
    FILLED,
    GRID_PLANES,
    MIXED_FIELDS,
    NOT_PLAIN,
    add_bit,
    add_bits,
    drop_bits,
    list_cells,
)
from ...engine._kernels.tiles import first_tile

_TILES_WORTH_A_CHUNK = 8


@entry
def collect_forces(forces: Array, out: Array) -> int:
    """Write the standing forces to `out`, and return how many they are."""
    count = 0
    for i in range(len(forces)):
        force = forces[i]
        count = _add(out, count, move_of(force.target, force.way), force.row, force.strength)
    return count


@entry
def collect_pushes(cells: Array, directory: Directory, batch: Array, out: Array, count: int) -> int:
    """Add a batch's pushes on bodies, and return the new count."""
    for i in range(len(batch)):
        row = place_of(directory, batch[i, 0])
        if cells[row]:
            count = _add(out, count, move_of(batch[i, 0], batch[i, 1]), row, batch[i, 2])
    return count


@kernel
def _add(out: Array, count: int, move: int, row: int, effort: int) -> int:
    if not (row and effort):
        return count
    push = out[as_index(count)]
    push.move, push.row, push.effort = move, row, effort
    return count + 1


@entry
def collect_fields(
    bodies: Bodies, fields: Tiles, used: int, cells: Array, out: Array, count: int
) -> int:
    """Add a force for each tile of a field that a movable body covers, and return the new count.

    It goes by the tiles or by the chunks, whichever is less work. `cells` has room for one chunk.
    """
    chunks = int(bodies.grid.state[0].used)
    if used < _TILES_WORTH_A_CHUNK * chunks:
        for i in range(1, used):
            tile = fields.tiles[i]
            if tile.entity:
                count = _add_tile(bodies, tile, holder(bodies.grid, tile.x, tile.y), out, count)
        return count
    for chunk in range(1, chunks):
        filled = plane_of(bodies.planes, chunk, FILLED)
        unknown = filled & ~plane_of(bodies.planes, chunk, FIELDS_KNOWN)
        if has_any(unknown):
            _survey(bodies, fields, chunk, unknown, cells)
        not_plain = plane_of(bodies.planes, chunk, NOT_PLAIN)
        others = plane_of(bodies.planes, chunk, MIXED_FIELDS)
        for way in range(4):
            belts = plane_of(bodies.planes, chunk, BELTS + way)
            others |= belts & not_plain
            for k in range(list_cells(filled & belts & ~not_plain, chunk, cells, 0)):
                row = bodies.grid.cells[cells[k]]
                count = _add(
                    out, count, move_of(bodies.entities[row], way), row, effort_of(1, True)
                )
        for k in range(list_cells(filled & others, chunk, cells, 0)):
            count = _add_tiles_of_cell(bodies, fields, cells[k], out, count)
    return count


@kernel
def _add_tile(bodies: Bodies, tile: Record, row: int, out: Array, count: int) -> int:
    body = bodies.rows[as_index(row)]
    if not is_movable(body):
        return count
    return _add(out, count, move_of(body.entity, tile.way), row, effort_of(tile.value, True))


@kernel
def _add_tiles_of_cell(bodies: Bodies, fields: Tiles, cell: int, out: Array, count: int) -> int:
    x, y = cell_at(bodies.grid, cell)
    at = first_tile(fields, x, y)
    while at:
        tile = fields.tiles[at]
        if tile.x == x and tile.y == y:
            count = _add_tile(bodies, tile, bodies.grid.cells[cell], out, count)
        at = signed(tile.next)
    return count


@kernel
def _survey(bodies: Bodies, fields: Tiles, chunk: int, unknown: Bits, cells: Array) -> None:
    """Look up the fields under these cells, and have the chunk's planes remember them."""
    for which in range(MIXED_FIELDS, GRID_PLANES):
        drop_bits(bodies.planes, chunk, which, unknown)
    add_bits(bodies.planes, chunk, FIELDS_KNOWN, unknown)
    for k in range(list_cells(unknown, chunk, cells, 0)):
        x, y = cell_at(bodies.grid, cells[k])
        found, at = 0, first_tile(fields, x, y)
        while at:
            tile = fields.tiles[at]
            if tile.x == x and tile.y == y:
                found = MIXED_FIELDS if found or tile.value != 1 else BELTS + signed(tile.way)
            at = signed(tile.next)
        if found:
            add_bit(bodies.planes, found, cells[k])
