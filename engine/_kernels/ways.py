"""Search for the cheapest ways, with the mover's own test of a step.

A place is a position of the walker. The search runs backward from the goals, so that each place
learns its first step. It keeps its places in a grid of its own, which grows with what it reaches.

A direct search goes depth first, so on open ground it costs the length of its way. Any way that it
finds is a cheapest one. It tries left and right first, which is the order of ties read backward.
"""

from typing import NamedTuple

from .bodies import off_grid
from .grid import CHUNK_AREA, CHUNK_BITS, CHUNK_SIDE, cell_index, holder, reserve
from .hints import seldom
from .jit import entry, kernel, outlined, signed
from .layout import STATIC, Array, Bars, Grid, Record, Tiles, record
from .packing import (
    BLAMELESS,
    NO_WAY,
    SHUT,
    STEP_X,
    STEP_Y,
    UNREACHED,
    cost_of_label,
    label_of,
    opposite_of,
    way_of_label,
)
from .steps import FENCES, barred_from
from .tiles import first_tile
from .touch import is_among

FOOT = record(dx="i8", dy="i8", layer="i8", inner="i4", covers="i4")
"""A cell of the walker, or a position that only has to stay on the grid.

`inner` has a bit for each way in which the next cell is part of the same body.
"""
LEAD = record(key="u4", at="u4", x="i4", y="i4")
"""A place that waits to be searched from, and its index in the field. The least key goes first."""
TALLY = record(first="i8", stop="i8", reached="i8")
"""The leads are those from `first` to `stop`."""

IS_GOAL, SURVEYED, IS_WALLED, IS_CROWDED = 1, 2, 4, 8  # the bits of a place's note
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
    """A field is one search. The cells of its grid hold labels: see packing.py."""

    grid: Grid
    notes: Array
    leads: Array
    tally: Array


class Errand(NamedTuple):
    """An errand says what a search is for."""

    limit: int
    mask: int
    present: int  # see steps.py
    is_aimed: bool = False  # whether it ends once the place (x, y) is settled
    x: int = 0
    y: int = 0
    is_forward: bool = False  # whether the walker goes out from the seeds, and not toward them
    is_direct: bool = (
        False  # whether it tries only ways on which each step nears (x, y) and costs 1
    )


@entry(
    seconds=lambda terrain, field, errand, goals, seeds: (
        2e-6 * len(field.notes) + 20e-6 * len(seeds)
    )
)
def seed_field(terrain: Terrain, field: Field, errand: Errand, goals: Array, seeds: Array) -> None:
    """Note the cells that are always free, and the places that cost nothing."""
    for i in range(len(goals)):
        field.notes[reserve(field.grid, goals[i, 0], goals[i, 1])] |= IS_GOAL
    for i in range(len(seeds)):
        x, y = signed(seeds[i, 0]), signed(seeds[i, 1])
        at = reserve(field.grid, x, y)
        if not field.notes[at] & SURVEYED:
            _survey_chunk(terrain, field, errand, x, y)
        is_new = field.grid.cells[at] != label_of(0, 0)
        field.grid.cells[at] = label_of(0, 0)
        _add_lead(terrain, field, errand, (_to_go(errand, x, y), at, x, y), is_new)


@entry(seconds=lambda terrain, field, errand: 5e-6 * len(field.notes))
def spread_field(terrain: Terrain, field: Field, errand: Errand) -> bool:
    """Search on. Return True at the end, or False if the field needs more room."""
    tally = field.tally[0]
    while tally.first < tally.stop:
        if tally.stop + 4 > len(field.leads) and 2 * tally.first > tally.stop:
            _close_up(field.leads, tally)
        free_chunks = len(field.grid.corners) - field.grid.state[0].used
        if free_chunks < 2 or tally.stop + 4 > len(field.leads):
            return False
        key, at, x, y = _take_lead(terrain, field, errand)
        if errand.is_aimed and _is_settled_below(field, errand, key):
            break
        cost = cost_of_label(signed(field.grid.cells[at]))
        is_latest = key == cost + _to_go(errand, x, y)  # else a cheaper way has been found since
        if is_latest and not field.notes[at] & (IS_WALLED | IS_CROWDED):
            tally.reached += 1
            toll = _toll_at(terrain, x, y) if len(terrain.costly) else 1
            if errand.is_direct and toll > 1 and cost:  # every way pays the goal's own toll
                continue
            cost += toll
            # The compiler would not unroll a loop, and each of these is far simpler on its own.
            _reach(terrain, field, errand, (x, y, at), 0, cost)
            _reach(terrain, field, errand, (x, y, at), 1, cost)
            _reach(terrain, field, errand, (x, y, at), 2, cost)
            _reach(terrain, field, errand, (x, y, at), 3, cost)
    return True


@kernel
def _to_go(errand: Errand, x: int, y: int) -> int:
    """Return a lower bound on the cost that is still to come."""
    return abs(x - errand.x) + abs(y - errand.y) if errand.is_aimed else 0


@kernel
def _is_settled_below(field: Field, errand: Errand, key: int) -> bool:
    """Leads that tie are all searched, so that ties between steps go by the same order."""
    cost = _read(field.grid, errand.x, errand.y)[0]
    return cost >= 0 and (errand.is_direct or cost < key)


@kernel
def _reach(
    terrain: Terrain,
    field: Field,
    errand: Errand,
    origin: tuple[int, int, int],
    way: int,
    cost: int,
) -> None:
    """Offer a cost to the place from which a step this way leads to the origin."""
    x, y = origin[0] - STEP_X[way], origin[1] - STEP_Y[way]
    key = cost + _to_go(errand, x, y)
    if key > errand.limit:
        return
    if errand.is_direct and _to_go(errand, x, y) > _to_go(errand, origin[0], origin[1]):
        return
    if ((x ^ origin[0]) | (y ^ origin[1])) >> CHUNK_BITS:
        at = reserve(field.grid, x, y)
        if not field.notes[at] & SURVEYED:
            _survey_chunk(terrain, field, errand, x, y)
    else:
        at = origin[2] - STEP_X[way] - STEP_Y[way] * CHUNK_SIDE
    at &= 0x7FFFFFFFFFFF  # the mask tells numba that it is not negative
    known, offered = signed(field.grid.cells[at]), label_of(cost, way)
    if errand.present and not (offered < known and _can_step(terrain, errand, x, y, way)):
        return
    # Among walls the outcome cannot be predicted, so there is no branch on it.
    field.grid.cells[at] = min(known, offered)
    _add_lead(terrain, field, errand, (key, at, x, y), cost < cost_of_label(known))


@outlined
def _survey_chunk(terrain: Terrain, field: Field, errand: Errand, x: int, y: int) -> None:
    """Note what a walker would overlap at each place of the chunk around this one."""
    seldom()
    left, top = x & -CHUNK_SIDE, y & -CHUNK_SIDE
    start, held = cell_index(field.grid, left, top), cell_index(terrain.grid, left, top)
    is_plain = len(terrain.feet) == 1 and not off_grid(
        abs(left) + CHUNK_SIDE, abs(top) + CHUNK_SIDE
    )
    for k in range(CHUNK_AREA):
        if is_plain:  # its places are the cells of one of the world's chunks
            body = terrain.rows[terrain.grid.cells[held + k]]
            is_goal = field.notes[start + k] & IS_GOAL != 0
            field.notes[start + k] |= SURVEYED | _note_for(terrain, errand, body, is_goal)
        else:
            place_x, place_y = left + k % CHUNK_SIDE, top + k // CHUNK_SIDE
            field.notes[start + k] |= _survey(terrain, field, errand, place_x, place_y)
        field.grid.cells[start + k] = SHUT if field.notes[start + k] & IS_WALLED else UNREACHED


@kernel
def _survey(terrain: Terrain, field: Field, errand: Errand, x: int, y: int) -> int:
    """Return the note for what a walker at this place would overlap."""
    note = SURVEYED
    for k in range(len(terrain.feet)):
        foot = terrain.feet[k]
        cell_x, cell_y = x + foot.dx, y + foot.dy
        if off_grid(cell_x, cell_y):
            return SURVEYED | IS_WALLED
        row = holder(terrain.grid, cell_x, cell_y) if foot.covers else 0
        if row:
            is_goal = field.notes[cell_index(field.grid, cell_x, cell_y)] & IS_GOAL != 0
            note |= _note_for(terrain, errand, terrain.rows[row], is_goal)
    return note


@kernel
def _note_for(terrain: Terrain, errand: Errand, body: Record, is_goal: bool) -> int:
    """Return the note for overlapping a row, which is blank for an empty cell."""
    is_heeded = (errand.mask == EVERY_LAYER) | (body.layer & errand.mask != 0)
    is_obstacle = (body.entity != 0) & is_heeded & (not is_goal)
    if len(terrain.bars.ignore) and is_obstacle:
        is_obstacle = not is_among(terrain.bars.ignore, body.entity)
    return int(is_obstacle) * (IS_WALLED if body.traits & STATIC else IS_CROWDED)


@outlined
def _can_step(terrain: Terrain, errand: Errand, x: int, y: int, way: int) -> bool:
    """Tell whether no line or barrier stops the step between this place and the next."""
    if errand.is_forward:
        x, y, way = x + STEP_X[way], y + STEP_Y[way], opposite_of(way)
    for k in range(len(terrain.feet)):
        foot = terrain.feet[k]
        tested = errand.present & FENCES if foot.inner >> way & 1 else errand.present
        tested = tested if foot.covers else 0
        if (
            barred_from(terrain.bars, tested, x + foot.dx, y + foot.dy, way, foot.layer)
            != BLAMELESS
        ):
            return False
    return True


@outlined
def _toll_at(terrain: Terrain, x: int, y: int) -> int:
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


# The leads are a binary heap. Where every step costs 1 they come in order, and a queue will do.
# A direct search keeps them as a stack.


@kernel
def _needs_heap(terrain: Terrain, errand: Errand) -> bool:
    return not errand.is_direct and (errand.is_aimed or len(terrain.costly) > 0)


@kernel
def _add_lead(
    terrain: Terrain, field: Field, errand: Errand, lead: tuple[int, ...], counts: bool
) -> None:
    """Write a lead in any case, to spare a branch. The next overwrites one that does not count."""
    leads, at = field.leads, signed(field.tally[0].stop) & 0x7FFFFFFFFFFF
    field.tally[0].stop += int(counts)
    while _needs_heap(terrain, errand) and counts and at and leads[(at - 1) >> 1].key > lead[0]:
        leads[at] = leads[(at - 1) >> 1]
        at = (at - 1) >> 1
    leads[at].key, leads[at].at, leads[at].x, leads[at].y = lead


@kernel
def _close_up(leads: Array, tally: Record) -> None:
    """Move the queue back to the start of its array, which so stays small and in the cache."""
    for at in range(tally.first, tally.stop):
        leads[at - tally.first] = leads[at]
    tally.first, tally.stop = 0, tally.stop - tally.first


@kernel
def _take_lead(terrain: Terrain, field: Field, errand: Errand) -> tuple[int, int, int, int]:
    leads, tally = field.leads, field.tally[0]
    top = leads[(tally.stop - 1 if errand.is_direct else tally.first) & 0x7FFFFFFFFFFF]
    least = signed(top.key), signed(top.at), signed(top.x), signed(top.y)
    if errand.is_direct:
        tally.stop -= 1
        return least
    if not _needs_heap(terrain, errand):
        tally.first += 1
        return least
    tally.stop -= 1
    at, last = 0, signed(tally.stop)
    while 2 * at + 1 < last:
        child = 2 * at + 1
        child += int(leads[child + 1].key < leads[child].key)  # at worst, that is the last itself
        if leads[child].key >= leads[last].key:
            break
        leads[at] = leads[child]
        at = child
    leads[at] = leads[last]
    return least


@entry(seconds=lambda grid, cells, *_: 4e-6 * len(cells))
def read_field(grid: Grid, cells: Array, costs: Array, ways: Array) -> None:
    """Write each cell's cost, or -1, and the way of its first step, or NO_WAY."""
    for i in range(len(cells)):
        costs[i], ways[i] = _read(grid, cells[i, 0], cells[i, 1])


@entry()
def read_place(grid: Grid, x: int, y: int) -> tuple[int, int]:
    """Do `read_field` for one cell."""
    return _read(grid, x, y)


@kernel
def _read(grid: Grid, x: int, y: int) -> tuple[int, int]:
    label = holder(grid, x, y)
    cost = -1 if label == UNREACHED else cost_of_label(label)
    return cost, way_of_label(label) if cost > 0 else NO_WAY
