"""Spread a whole field over plain ground, which has no tolls, lines or barriers.

All straight steps cost the same there, so the leads that they make come in order. So do those of
the diagonal steps. A queue for each will do, and a step needs nothing but the field's own notes.
"""

from .grid import CHUNK_AREA, index_near
from .jit import entry, kernel, outlined, signed
from .layout import Array, Record
from .leads import NOT_NEGATIVE, PathLead, has_leads, has_room, lead_at
from .packing import COMPASS_X, COMPASS_Y, UNREACHED, cost_of_label, label_of
from .steps import AVOID, NO_DIAGONALS, SQUEEZE
from .terrain import (
    IS_CORNER,
    IS_CROWDED,
    IS_WALLED,
    Errand,
    Field,
    Terrain,
    surveyed_place,
    way_bits_of,
)


@entry
def flood_field(terrain: Terrain, field: Field, errand: Errand) -> bool:
    """Search on. Return True at the end, or False if the field needs more room."""
    while has_leads(field):
        if not has_room(field):
            return False
        needs_chunks, x, y = _flood(field, errand)
        for way in range(1 << way_bits_of(errand) if needs_chunks else 0):
            surveyed_place(terrain, field, errand, x + COMPASS_X[way], y + COMPASS_Y[way])
    return True


@outlined
def _flood(field: Field, errand: Errand) -> tuple[bool, int, int]:
    """Search on while there is room. Tell whether it stopped at a place that lacks neighbours."""
    straight, diagonal = field.tallies[0], field.tallies[1]
    while has_leads(field) and has_room(field):
        is_diagonal = _is_diagonal_next(field)
        if is_diagonal:
            lead = lead_at(field.diagonal_leads, diagonal.first)
        else:
            lead = lead_at(field.leads, straight.first)
        key, at, x, y = lead
        is_latest = key == cost_of_label(signed(field.grid.cells[at]), way_bits_of(errand))
        if is_latest and not field.notes[at] & (IS_WALLED | IS_CROWDED):
            if not _spread_from(field, errand, lead):
                return True, x, y
            straight.reached += 1
        straight.first += int(not is_diagonal)
        diagonal.first += int(is_diagonal)
    return False, 0, 0


@kernel
def _is_diagonal_next(field: Field) -> bool:
    straight, diagonal = field.tallies[0], field.tallies[1]
    if diagonal.first == diagonal.stop or straight.first == straight.stop:
        return bool(diagonal.first < diagonal.stop)
    key = lead_at(field.diagonal_leads, diagonal.first)[0]
    return key < lead_at(field.leads, straight.first)[0]


@kernel
def _spread_from(field: Field, errand: Errand, lead: PathLead) -> bool:
    """Offer a cost to each place next to a lead, or return False if a chunk is missing."""
    grid, (cost, at, _, _) = field.grid, lead
    above, below = index_near(grid, at, 0, -1), index_near(grid, at, 0, 1)
    left, right = index_near(grid, at, -1, 0), index_near(grid, at, 1, 0)
    if min(above, below, left, right) < CHUNK_AREA:
        return False
    if errand.corners != NO_DIAGONALS and cost + errand.diagonal_cost <= errand.limit:
        sides = above, below, left, right
        if not _spread_diagonally(field, errand, lead, sides):
            return False
    cost += errand.straight_cost
    if cost <= errand.limit:
        leads, tally = field.leads, field.tallies[0]
        _offer(field, errand, (leads, tally), lead, (cost, below, 0), True)
        _offer(field, errand, (leads, tally), lead, (cost, above, 1), True)
        _offer(field, errand, (leads, tally), lead, (cost, right, 2), True)
        _offer(field, errand, (leads, tally), lead, (cost, left, 3), True)
    return True


@kernel
def _spread_diagonally(
    field: Field, errand: Errand, lead: PathLead, sides: tuple[int, int, int, int]
) -> bool:
    grid, cost, (above, below, left, right) = field.grid, lead[0] + errand.diagonal_cost, sides
    above_left, above_right = index_near(grid, above, -1, 0), index_near(grid, above, 1, 0)
    below_left, below_right = index_near(grid, below, -1, 0), index_near(grid, below, 1, 0)
    if min(above_left, above_right, below_left, below_right) < CHUNK_AREA:
        return False
    top, bottom = field.notes[above] & IS_CORNER, field.notes[below] & IS_CORNER
    west, east = field.notes[left] & IS_CORNER, field.notes[right] & IS_CORNER
    walls_allowed = 2 if errand.corners == SQUEEZE else 0 if errand.corners == AVOID else 1
    most = walls_allowed * IS_CORNER
    queue = field.diagonal_leads, field.tallies[1]
    _offer(field, errand, queue, lead, (cost, below_right, 4), bottom + east <= most)
    _offer(field, errand, queue, lead, (cost, below_left, 5), bottom + west <= most)
    _offer(field, errand, queue, lead, (cost, above_right, 6), top + east <= most)
    _offer(field, errand, queue, lead, (cost, above_left, 7), top + west <= most)
    return True


@kernel
def _offer(
    field: Field,
    errand: Errand,
    queue: tuple[Array, Record],
    origin: PathLead,
    offer: tuple[int, int, int],
    is_open: bool,
) -> None:
    """Offer a cost to the place at an index, from which a step this way leads to the origin.

    Among walls the outcome cannot be predicted, so there is no branch on it.
    """
    (leads, tally), (cost, at, way) = queue, offer
    known, offered = signed(field.grid.cells[at]), label_of(cost, way, way_bits_of(errand))
    field.grid.cells[at] = min(known, offered | UNREACHED * int(not is_open))
    lead = leads[signed(tally.stop) & NOT_NEGATIVE]  # the next overwrites one that does not count
    lead.key, lead.at = cost, at
    lead.x, lead.y = origin[2] - COMPASS_X[way], origin[3] - COMPASS_Y[way]
    tally.stop += int(is_open & (cost < cost_of_label(known, way_bits_of(errand))))
