"""Search for the cheapest ways, with the mover's own test of a step.

The search runs backward from the goals, so that each place learns its first step. In a forward
search, each place learns the step back toward the start.

A direct search goes depth first, so on open ground it costs the length of its way. Any way that it
finds is a cheapest one. It tries left and right first, which is the order of ties read backward.
With diagonals it goes forward, and then tries the steps in the order of ties itself.
"""

from .grid import CHUNK_BITS, CHUNK_SIDE, holder, reserve
from .jit import entry, kernel, outlined, signed
from .layout import Array, Grid
from .leads import (
    NOT_NEGATIVE,
    add_lead,
    has_leads,
    has_room,
    keeping_of,
    take_lead,
)
from .packing import (
    COMPASS_X,
    COMPASS_Y,
    NO_WAY,
    UNREACHED,
    cost_of_label,
    label_of,
    way_of_label,
    way_of_step,
)
from .steps import AVOID, NO_DIAGONALS, SQUEEZE
from .terrain import (
    IS_CORNER,
    IS_CROWDED,
    IS_GOAL,
    IS_WALLED,
    Errand,
    Field,
    Terrain,
    can_step,
    surveyed_place,
    toll_at,
    way_bits_of,
)

Place = tuple[int, int, int]
"""Its x, its y and its index in the field."""


@entry
def seed_field(terrain: Terrain, field: Field, errand: Errand, goals: Array, seeds: Array) -> None:
    """Note the cells that are always free, and the places that cost nothing."""
    for i in range(len(goals)):
        field.notes[reserve(field.grid, goals[i, 0], goals[i, 1])] |= IS_GOAL
    free, keeping = label_of(0, 0, way_bits_of(errand)), keeping_of(terrain, errand)
    for i in range(len(seeds)):
        x, y = signed(seeds[i, 0]), signed(seeds[i, 1])
        at = surveyed_place(terrain, field, errand, x, y)
        is_new = field.grid.cells[at] != free
        field.grid.cells[at] = free
        add_lead(field.leads, field.tallies[0], keeping, (to_go(errand, x, y), at, x, y), is_new)


@entry
def spread_field(terrain: Terrain, field: Field, errand: Errand) -> bool:
    """Search on. Return True at the end, or False if the field needs more room."""
    while has_leads(field):
        if not has_room(field):
            return False
        key, at, x, y = take_lead(field, keeping_of(terrain, errand))
        if errand.is_aimed and _is_settled_below(field, errand, key):
            break
        cost = cost_of_label(signed(field.grid.cells[at]), way_bits_of(errand))
        is_latest = key == cost + to_go(errand, x, y)  # else a cheaper way has been found since
        if is_latest and not field.notes[at] & (IS_WALLED | IS_CROWDED):
            field.tallies[0].reached += 1
            _spread_from(terrain, field, errand, (x, y, at), cost)
    return True


@kernel
def to_go(errand: Errand, x: int, y: int) -> int:
    """Return a lower bound on the cost that is still to come."""
    if not errand.is_aimed:
        return 0
    across, down = abs(x - errand.x), abs(y - errand.y)
    straight = min(errand.straight_cost, errand.diagonal_cost)
    diagonal = min(errand.diagonal_cost, 2 * errand.straight_cost)
    return straight * abs(across - down) + diagonal * min(across, down)


@kernel
def _is_settled_below(field: Field, errand: Errand, key: int) -> bool:
    """Leads that tie are all searched, so that ties between steps go by the same order."""
    cost = _read(field.grid, way_bits_of(errand), errand.x, errand.y)[0]
    return cost >= 0 and (errand.is_direct or cost < key)


@kernel
def _spread_from(terrain: Terrain, field: Field, errand: Errand, origin: Place, cost: int) -> None:
    pays_here = len(terrain.costly) > 0 and not errand.is_forward
    toll = toll_at(terrain, origin[0], origin[1]) if pays_here else 1
    if errand.is_direct and toll > 1 and cost:  # every way pays the goal's own toll
        return
    if errand.corners != NO_DIAGONALS:
        for way in range(4, 8):
            _reach(terrain, field, errand, origin, way, cost, toll)
    # The compiler would not unroll a loop, and each of these is far simpler on its own.
    _reach(terrain, field, errand, origin, 0, cost, toll)
    _reach(terrain, field, errand, origin, 1, cost, toll)
    _reach(terrain, field, errand, origin, 2, cost, toll)
    _reach(terrain, field, errand, origin, 3, cost, toll)


@kernel
def _reach(
    terrain: Terrain, field: Field, errand: Errand, origin: Place, way: int, cost: int, toll: int
) -> None:
    """Offer a cost to the place from which a step this way leads to the origin."""
    dx, dy, is_diagonal = COMPASS_X[way], COMPASS_Y[way], way >= 4
    x, y = origin[0] - dx, origin[1] - dy
    price = errand.diagonal_cost if is_diagonal else errand.straight_cost
    if errand.is_forward and len(terrain.costly):
        toll = toll_at(terrain, x, y)
    cost += price * toll
    key = cost + to_go(errand, x, y)
    if key > errand.limit:
        return
    if errand.is_direct and to_go(errand, x, y) + price > to_go(errand, origin[0], origin[1]):
        return
    at = _place_near(terrain, field, errand, origin, -dx, -dy)
    known, offered = signed(field.grid.cells[at]), label_of(cost, way, way_bits_of(errand))
    is_open = True
    if is_diagonal:
        is_open = _passes_corner(terrain, field, errand, origin, way, offered < known)
    elif errand.present:
        is_open = offered < known and can_step(terrain, errand, x, y, way)
    # Among walls the outcome cannot be predicted, so there is no branch on it.
    field.grid.cells[at] = min(known, offered | UNREACHED * int(not is_open))
    is_cheaper = is_open & (cost < cost_of_label(known, way_bits_of(errand)))
    lead = key, at, x, y
    add_lead(field.leads, field.tallies[0], keeping_of(terrain, errand), lead, is_cheaper)


@kernel
def _place_near(
    terrain: Terrain, field: Field, errand: Errand, origin: Place, dx: int, dy: int
) -> int:
    """Return the index of a place next to the origin."""
    x, y = origin[0] + dx, origin[1] + dy
    if ((x ^ origin[0]) | (y ^ origin[1])) >> CHUNK_BITS:
        return surveyed_place(terrain, field, errand, x, y) & NOT_NEGATIVE
    return (origin[2] + dx + dy * CHUNK_SIDE) & NOT_NEGATIVE


@kernel
def _passes_corner(
    terrain: Terrain, field: Field, errand: Errand, origin: Place, way: int, matters: bool
) -> bool:
    """Tell whether the rule allows this diagonal step to the origin, by the routes that it has."""
    dx, dy = COMPASS_X[way], COMPASS_Y[way]
    across = down = True
    if errand.corners != SQUEEZE:
        across = field.notes[_place_near(terrain, field, errand, origin, 0, -dy)] & IS_CORNER == 0
        down = field.notes[_place_near(terrain, field, errand, origin, -dx, 0)] & IS_CORNER == 0
    if errand.present and matters:
        x, y, sideways, upright = origin[0] - dx, origin[1] - dy, (dx, 0), (0, dy)
        across = across and _is_open_route(terrain, errand, (x, y), sideways, upright)
        down = down and _is_open_route(terrain, errand, (x, y), upright, sideways)
    return across & down if errand.corners == AVOID else across | down


@outlined
def _is_open_route(
    terrain: Terrain,
    errand: Errand,
    start: tuple[int, int],
    first: tuple[int, int],
    then: tuple[int, int],
) -> bool:
    x, y = start
    if not can_step(terrain, errand, x, y, way_of_step(first[0], first[1])):
        return False
    return can_step(terrain, errand, x + first[0], y + first[1], way_of_step(then[0], then[1]))


@entry
def read_field(grid: Grid, way_bits: int, cells: Array, costs: Array, ways: Array) -> None:
    """Write each cell's cost, or -1, and the way of its first step, or NO_WAY."""
    for i in range(len(cells)):
        costs[i], ways[i] = _read(grid, way_bits, cells[i, 0], cells[i, 1])


@entry
def read_place(grid: Grid, way_bits: int, x: int, y: int) -> tuple[int, int]:
    """Do `read_field` for one cell."""
    return _read(grid, way_bits, x, y)


@kernel
def _read(grid: Grid, way_bits: int, x: int, y: int) -> tuple[int, int]:
    label = holder(grid, x, y)
    cost = -1 if label == UNREACHED else cost_of_label(label, way_bits)
    return cost, way_of_label(label, way_bits) if cost > 0 else NO_WAY
