"""What a search for ways knows of the world: where a walker can stand and step, and at what cost.

A place is a position of the walker. A search keeps its places in a grid of its own, which grows
with what it reaches.
"""

from typing import NamedTuple

from .bodies import off_grid
from .grid import CHUNK_AREA, CHUNK_SIDE, cell_index, holder, reserve
from .hints import seldom
from .jit import kernel, outlined, signed
from .layout import STATIC, Array, Bars, Grid, Record, Tiles, record
from .packing import BLAMELESS, SHUT, STEP_X, STEP_Y, UNREACHED, opposite_of
from .steps import FENCES, NO_DIAGONALS, barred_from
from .tiles import first_tile
from .touch import is_among

FOOT = record(dx="i8", dy="i8", layer="i8", inner="i4", covers="i4")
"""A cell of the walker, or a position that only has to stay on the grid.

`inner` has a bit for each way in which the next cell is part of the same body.
"""

# The bits of a place's note. A goal is never walled, but a wall there is still a corner.
IS_GOAL, SURVEYED, IS_WALLED, IS_CROWDED, IS_CORNER = 1, 2, 4, 8, 16
EVERY_LAYER = -1  # in place of a mask: even bodies on no layer are obstacles


class Terrain(NamedTuple):
    """`Terrain` holds all that decides where a walker can go, and at what cost."""

    rows: Array
    grid: Grid
    bars: Bars  # its `ignore` applies to bodies too
    ground: Tiles
    costly: Array  # sorted entities
    tolls: Array  # the cost of each
    feet: Array


class Field(NamedTuple):
    """A field is one search. Its grid holds labels (packing.py), and the rest is for leads.py."""

    grid: Grid
    notes: Array
    leads: Array
    diagonal_leads: Array
    tallies: Array

    @property
    def size(self) -> int:
        """How much work a search may be, for the choice of whether to compile it first."""
        return len(self.notes)


class Errand(NamedTuple):
    """An errand says what a search is for."""

    limit: int
    mask: int
    present: int  # see steps.py
    corners: int  # the rule for diagonal steps
    straight_cost: int
    diagonal_cost: int  # with no diagonals, it is that of two straight steps
    is_aimed: bool = False  # whether it ends once the place (x, y) is settled
    x: int = 0
    y: int = 0
    is_forward: bool = False  # whether the walker goes out from the seeds, and not toward them
    is_direct: bool = False  # whether it tries only ways that are as cheap as on open ground


@kernel
def way_bits_of(errand: Errand) -> int:
    """Return how many bits of this search's labels hold the way."""
    return 2 if errand.corners == NO_DIAGONALS else 3


@outlined
def surveyed_place(terrain: Terrain, field: Field, errand: Errand, x: int, y: int) -> int:
    """Return the index of a place, once it is noted what a walker would overlap there."""
    seldom()
    at = reserve(field.grid, x, y)
    if not field.notes[at] & SURVEYED:
        _survey_chunk(terrain, field, errand, x & -CHUNK_SIDE, y & -CHUNK_SIDE)
    return at


@kernel
def _survey_chunk(terrain: Terrain, field: Field, errand: Errand, left: int, top: int) -> None:
    start, held = cell_index(field.grid, left, top), cell_index(terrain.grid, left, top)
    is_at_edge = off_grid(abs(left) + CHUNK_SIDE, abs(top) + CHUNK_SIDE)
    is_plain = len(terrain.feet) == 1 and not is_at_edge
    for k in range(CHUNK_AREA):
        if is_plain:  # its places are the cells of one of the world's chunks
            body = terrain.rows[terrain.grid.cells[held + k]]
            is_goal = field.notes[start + k] & IS_GOAL != 0
            field.notes[start + k] |= SURVEYED | _note_for(terrain, errand, body, is_goal)
        else:
            x, y = left + k % CHUNK_SIDE, top + k // CHUNK_SIDE
            field.notes[start + k] |= _survey(terrain, field, errand, x, y)
        field.grid.cells[start + k] = SHUT if field.notes[start + k] & IS_WALLED else UNREACHED


@kernel
def _survey(terrain: Terrain, field: Field, errand: Errand, x: int, y: int) -> int:
    """Return the note for what a walker at this place would overlap."""
    note = SURVEYED
    for k in range(len(terrain.feet)):
        foot = terrain.feet[k]
        cell_x, cell_y = x + foot.dx, y + foot.dy
        if off_grid(cell_x, cell_y):
            return SURVEYED | IS_WALLED | IS_CORNER
        row = holder(terrain.grid, cell_x, cell_y) if foot.covers else 0
        if row:
            is_goal = field.notes[cell_index(field.grid, cell_x, cell_y)] & IS_GOAL != 0
            note |= _note_for(terrain, errand, terrain.rows[row], is_goal)
    return note


@kernel
def _note_for(terrain: Terrain, errand: Errand, body: Record, is_goal: bool) -> int:
    """Return the note for overlapping a row, which is blank for an empty cell.

    A crowded place can be the start of a way, which only a backward search has use for.
    """
    is_heeded = (errand.mask == EVERY_LAYER) | (body.layer & errand.mask != 0)
    is_obstacle = (body.entity != 0) & is_heeded
    if len(terrain.bars.ignore) and is_obstacle:
        is_obstacle = not is_among(terrain.bars.ignore, body.entity)
    is_static = body.traits & STATIC != 0
    filled = IS_WALLED if is_static | errand.is_forward else IS_CROWDED
    return int(is_obstacle) * (int(not is_goal) * filled | int(is_static) * IS_CORNER)


@outlined
def can_step(terrain: Terrain, errand: Errand, x: int, y: int, way: int) -> bool:
    """Tell whether no line or barrier stops the step between this place and the next."""
    if errand.is_forward:
        x, y, way = x + STEP_X[way], y + STEP_Y[way], opposite_of(way)
    for k in range(len(terrain.feet)):
        foot = terrain.feet[k]
        tested = errand.present & FENCES if foot.inner >> way & 1 else errand.present
        tested = tested if foot.covers else 0
        blame = barred_from(terrain.bars, tested, x + foot.dx, y + foot.dy, way, foot.layer)
        if blame != BLAMELESS:
            return False
    return True


@outlined
def toll_at(terrain: Terrain, x: int, y: int) -> int:
    """Return the cost of a step to this place: the highest of all that the walker is then on."""
    toll = 1
    for k in range(len(terrain.feet)):
        if terrain.feet[k].covers:
            cell_x, cell_y = x + terrain.feet[k].dx, y + terrain.feet[k].dy
            body = terrain.rows[holder(terrain.grid, cell_x, cell_y)]
            toll = max(toll, _toll_of(terrain, body.entity))
            at = first_tile(terrain.ground, cell_x, cell_y)
            while at:
                tile = terrain.ground.tiles[at]
                if tile.x == cell_x and tile.y == cell_y:
                    toll = max(toll, _toll_of(terrain, tile.entity))
                at = signed(tile.next)
    return toll


@kernel
def _toll_of(terrain: Terrain, entity: int) -> int:
    low, high = 0, len(terrain.costly) - 1 if entity else 0
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if terrain.costly[middle] < entity else (low, middle)
    return signed(terrain.tolls[low]) if terrain.costly[low] == entity else 1
