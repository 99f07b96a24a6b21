"""The first pass of "flow": all that need push nobody move together, each its own way.

Every cell of a unit that wants a way is marked as going that way. Those whose way will not be clear
are dropped again, with all that follow them. merges.py settles the cells that several would enter.
"""

from ...engine._kernels.bits import (
    Bits,
    count_of,
    crossed,
    has_any,
    no_bits,
    plane_of,
    set_plane,
    spread,
    stepped,
)
from ...engine._kernels.bodies import index_of_cell, is_plain
from ...engine._kernels.grid import chunk_near, index_ahead, next_chunk
from ...engine._kernels.jit import entry, kernel, outlined, signed
from ...engine._kernels.layout import Bars, Bodies
from ...engine._kernels.packing import NO_WAY, STEP_X, STEP_Y, claim_of, opposite_of, other_way
from ...engine._kernels.planes import (
    FILLED,
    NOT_PLAIN,
    RESISTING,
    add_bit,
    add_bits,
    bit_at,
    chunk_of,
    drop_bits,
    just_behind,
)
from .bars import barred_among, may_be_barred
from .rules import PassSetup
from .units import Units, WayOrder, disband_units, gather_unit, next_member, unit_of, wanted_way
from .work import (
    ARRIVED,
    FORCED,
    GOING,
    IN_PASS,
    IN_TICK,
    OF_PASS,
    OTHERS,
    PINNED,
    TO_VISIT,
    Work,
    begin_pass,
    forced_cells,
    list_chunk,
    list_row,
    listed_chunk,
    take_chunk,
    unpack_cells,
)

DROPPING = OF_PASS  # it stays, and those that follow it have yet to be told
COVERED = OF_PASS + 1  # its unit would still cover it after its move
CONTESTED = OF_PASS + 2  # another cell would enter the same cell


@entry
def find_clear_ways(
    bodies: Bodies, bars: Bars, work: Work, units: Units, setup: PassSetup, order: WayOrder
) -> int:
    """Set going each unit whose way will be clear. Return how many cells are contested."""
    begin_pass(work)
    disband_units(units)
    has_bars = may_be_barred(bodies, setup.present)
    for place in range(work.counts[IN_TICK]):
        chunk = listed_chunk(work, IN_TICK, place)
        unsettled = _set_simple_going(bodies, bars, work, setup, chunk, has_bars)
        for k in range(unpack_cells(work, unsettled, chunk)):
            _set_unit_going(
                bodies, bars, work, units, bodies.grid.cells[work.cells[k]], setup, order
            )
    for place in range(work.counts[IN_PASS]):
        _drop_the_blocked(bodies, work, listed_chunk(work, IN_PASS, place))
    drop_followers(bodies, work, units)
    count = 0
    for place in range(work.counts[IN_PASS]):
        chunk = listed_chunk(work, IN_PASS, place)
        contested = _contested(bodies, work, chunk)
        set_plane(work.planes, chunk, CONTESTED, contested)
        count += count_of(contested)
    return count


@kernel
def _set_simple_going(
    bodies: Bodies, bars: Bars, work: Work, setup: PassSetup, chunk: int, has_bars: bool
) -> Bits:
    """Deal with plain bodies that have no load, and are forced one way. Return the other cells."""
    forced = plane_of(work.planes, chunk, FORCED) & plane_of(bodies.planes, chunk, FILLED)
    forced &= ~(plane_of(work.planes, chunk, ARRIVED) | plane_of(work.planes, chunk, PINNED))
    unsettled = plane_of(bodies.planes, chunk, NOT_PLAIN) | plane_of(
        bodies.planes, chunk, RESISTING
    )
    earlier = no_bits()
    for way in range(4):
        cells = forced_cells(work, chunk, way)
        unsettled |= cells if way == setup.uphill else cells & earlier
        earlier |= cells
    list_chunk(work, IN_PASS, chunk)
    for way in range(4):
        going = forced_cells(work, chunk, way) & forced & ~unsettled
        if has_bars:
            going &= ~barred_among(bodies, bars, work, setup.present, chunk, going, way)
        add_bits(work.planes, chunk, GOING + way, going)
    return forced & unsettled


@kernel
def _set_unit_going(
    bodies: Bodies,
    bars: Bars,
    work: Work,
    units: Units,
    row: int,
    setup: PassSetup,
    order: WayOrder,
) -> None:
    """Mark the cells of a forced row's unit, unless another member has brought that about."""
    if units.members[row].leader:
        return
    if not is_plain(bodies.rows[row]):
        gather_unit(bodies, units, row)
    units.members[row].way = way = wanted_way(bodies, bars, work, units, row, setup, order)
    member = row if way != NO_WAY else 0
    while member:
        body = bodies.rows[member]
        for k in range(body.shape_size):
            cell = index_of_cell(bodies, body, k)
            add_bit(work.planes, GOING + way, cell)
            list_chunk(work, IN_PASS, chunk_of(cell))
            ahead = index_ahead(bodies.grid, cell, way)
            if unit_of(units, bodies.grid.cells[ahead]) == row:
                add_bit(work.planes, COVERED, ahead)
        member = next_member(units, member)


@kernel
def going_way(work: Work, cell: int) -> int:
    """Return the way that a cell is going, or NO_WAY."""
    found = NO_WAY
    for way in range(4):
        found += (way - NO_WAY) * bit_at(work.planes, GOING + way, cell)
    return found


@kernel
def _drop_the_blocked(bodies: Bodies, work: Work, chunk: int) -> None:
    blocked = no_bits()
    for way in range(4):
        going = plane_of(work.planes, chunk, GOING + way)
        if has_any(going):
            beyond = _shut_to(bodies, work, next_chunk(bodies.grid, chunk, way), way)
            blocked |= going & just_behind(_shut_to(bodies, work, chunk, way), beyond, way)
    _drop_soon(work, chunk, blocked)


@kernel
def _shut_to(bodies: Bodies, work: Work, chunk: int, way: int) -> Bits:
    """Return the cells that will not be vacated for a body that comes this way."""
    aside = plane_of(work.planes, chunk, GOING + other_way(way, 2))
    aside |= plane_of(work.planes, chunk, GOING + other_way(way, 3))
    vacated = plane_of(work.planes, chunk, GOING + way) | aside & ~plane_of(
        work.planes, chunk, COVERED
    )
    return plane_of(bodies.planes, chunk, FILLED) & ~vacated


@kernel
def _drop_soon(work: Work, chunk: int, cells: Bits) -> None:
    if has_any(cells):
        add_bits(work.planes, chunk, DROPPING, cells)
        list_chunk(work, TO_VISIT, chunk)


@kernel
def drop_cell_soon(work: Work, cell: int) -> None:
    """Have `drop_followers` drop a cell."""
    add_bit(work.planes, DROPPING, cell)
    list_chunk(work, TO_VISIT, chunk_of(cell))


@outlined
def drop_followers(bodies: Bodies, work: Work, units: Units) -> None:
    """Drop the cells that are due, with the rest of their units and with all that follow them."""
    while work.counts[TO_VISIT]:
        chunk = take_chunk(work, TO_VISIT)
        dropped = _with_followers(work, chunk, plane_of(work.planes, chunk, DROPPING))
        set_plane(work.planes, chunk, DROPPING, no_bits())
        for way in range(4):
            drop_bits(work.planes, chunk, GOING + way, dropped)
            behind = next_chunk(bodies.grid, chunk, opposite_of(way))
            following = crossed(dropped, opposite_of(way)) & plane_of(
                work.planes, behind, GOING + way
            )
            _drop_soon(work, behind, following)
        for k in range(
            unpack_cells(work, dropped & plane_of(bodies.planes, chunk, NOT_PLAIN), chunk)
        ):
            _drop_unit(bodies, work, units, unit_of(units, bodies.grid.cells[work.cells[k]]))


@kernel
def _with_followers(work: Work, chunk: int, cells: Bits) -> Bits:
    """Each round follows the belts of this chunk round at least one more corner."""
    before = no_bits()
    while has_any(cells & ~before):
        before = cells
        for way in range(4):
            cells = spread(cells, plane_of(work.planes, chunk, GOING + way), opposite_of(way))
    return cells


@kernel
def _drop_unit(bodies: Bodies, work: Work, units: Units, leader: int) -> None:
    row = leader if units.members[leader].way != NO_WAY else 0
    units.members[leader].way = NO_WAY
    while row:
        for k in range(bodies.rows[row].shape_size):
            drop_cell_soon(work, index_of_cell(bodies, bodies.rows[row], k))
        row = next_member(units, row)


@kernel
def _contested(bodies: Bodies, work: Work, chunk: int) -> Bits:
    contested = no_bits()
    for way in range(4):
        going = plane_of(work.planes, chunk, GOING + way)
        if has_any(going):
            here = _entered_by_rivals(bodies, work, chunk, 0, 0, way)
            beyond = _entered_by_rivals(bodies, work, chunk, STEP_X[way], STEP_Y[way], way)
            contested |= going & just_behind(here, beyond, way)
    return contested


@kernel
def _entered_by_rivals(bodies: Bodies, work: Work, chunk: int, dx: int, dy: int, way: int) -> Bits:
    """Return the cells of a chunk's neighbour, which may be missing, that other ways lead into."""
    entered, middle = no_bits(), chunk_near(bodies.grid, chunk, dx, dy)
    for which in range(1, 4):
        other = other_way(way, which)
        behind = chunk_near(bodies.grid, chunk, dx - STEP_X[other], dy - STEP_Y[other])
        entered |= stepped(plane_of(work.planes, middle, GOING + other), other)
        entered |= crossed(plane_of(work.planes, behind, GOING + other), other)
    return entered


@entry
def claim_units(bodies: Bodies, work: Work, units: Units, serial: int) -> tuple[int, int]:
    """Leave only plain bodies on the planes. Return how many go, and how many others do."""
    plain = 0
    for place in range(work.counts[IN_PASS]):
        chunk = listed_chunk(work, IN_PASS, place)
        for way in range(4):
            drop_bits(work.planes, chunk, GOING + way, plane_of(bodies.planes, chunk, NOT_PLAIN))
            plain += count_of(plane_of(work.planes, chunk, GOING + way))
    for k in range(units.gathered[0]):
        way = units.members[units.leaders[k]].way
        row = signed(units.leaders[k]) if way != NO_WAY else 0
        while row:
            bodies.rows[row].claim = claim_of(serial, way)
            list_row(work, OTHERS, row)
            row = next_member(units, row)
    return plain, int(work.counts[OTHERS])
