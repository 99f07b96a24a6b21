"""Decide one direction's pass on the planes, a chunk at a time.

A lane is a run of plain, unclaimed bodies in the way of the pass. Each step below is a flood along
the lanes: forward from the forces, backward from what stops them, and forward again from those that
win. Whatever a lane can move by itself also moves in the whole answer, under every rule. A lane
that runs into a body that is not plain is left to the graph in groups.py.
"""

from ...engine._kernels.bits import (
    Bits,
    count_of,
    crossed,
    has_any,
    plane_of,
    spread,
    stepped,
)
from ...engine._kernels.grid import index_ahead, next_chunk
from ...engine._kernels.hints import pick
from ...engine._kernels.jit import as_index, kernel, signed
from ...engine._kernels.layout import Bars, Bodies
from ...engine._kernels.packing import (
    BLAMELESS,
    CLAIMED,
    IN_THE_WAY,
    WALL,
    blame_of,
    claim_of,
    opposite_of,
)
from ...engine._kernels.planes import (
    FILLED,
    NOT_PLAIN,
    RESISTING,
    WALLS,
    add_bit,
    add_bits,
    behind_plane,
    bit_at,
    just_behind,
    put_bit,
)
from ...engine._kernels.steps import pinned
from .bars import barred_among, may_be_barred
from .blame import HAS_GONE, add_note
from .forces import pull_on
from .rules import PassSetup, drag_of, held_fast, score_of
from .work import (
    ARRIVED,
    BARRED,
    FALLING,
    FORCED,
    GOING,
    IN_PASS,
    IN_TICK,
    OF_PASS,
    PINNED,
    PUSHED,
    SOURCES,
    Work,
    begin_pass,
    body_in,
    forced_cells,
    list_chunk,
    list_row,
    listed_chunk,
    unpack_cells,
)

TOUCHED = OF_PASS  # a force reaches it
HALTED = OF_PASS + 1  # the body ahead cannot move, though it has not arrived in this tick
JAMMED = OF_PASS + 2
TANGLED = OF_PASS + 3  # it would have to move a body that is not plain
BURDENED = OF_PASS + 4  # it would have to overcome a load or a force


@kernel
def decide_pass(bodies: Bodies, bars: Bars, work: Work, setup: PassSetup) -> tuple[int, int]:
    """Mark the lanes that go. Return how many bodies that is, and how many forced ones stay."""
    begin_pass(work)
    has_bars, unmet = may_be_barred(bodies, setup.present), 0
    for place in range(work.counts[IN_TICK]):
        chunk = listed_chunk(work, IN_TICK, place)
        driven = _driven(work, chunk, setup)
        if has_any(driven):
            unmet += count_of(driven)
            _touch(bodies, bars, work, setup, chunk, driven, has_bars)
            _list_sources(bodies, work, setup, chunk, driven & _awkward(bodies, work, chunk, setup))
    chunks, are_burdened = work.counts[IN_PASS], False
    for place in range(chunks):
        are_burdened |= _hold_back(bodies, work, setup, listed_chunk(work, IN_PASS, place))
    for place in range(chunks if are_burdened else 0):
        _weigh_lanes(bodies, work, setup, listed_chunk(work, IN_PASS, place))
    for place in range(chunks):
        _set_going(bodies, work, setup, listed_chunk(work, IN_PASS, place))
    count = 0
    for place in range(chunks):
        chunk = listed_chunk(work, IN_PASS, place)
        going = plane_of(work.planes, chunk, GOING + setup.way)
        count += count_of(going)
        unmet -= count_of(going & _driven(work, chunk, setup))
        if not setup.rule.falls:
            _note_what_stays(bodies, work, setup, chunk)
    return count, unmet


@kernel
def _driven(work: Work, chunk: int, setup: PassSetup) -> Bits:
    if setup.rule.falls:
        return plane_of(work.planes, chunk, FALLING)
    return forced_cells(work, chunk, setup.way)


@kernel
def _shoving(work: Work, chunk: int, setup: PassSetup) -> Bits:
    return plane_of(work.planes, chunk, FALLING if setup.rule.falls else PUSHED + setup.way)


@kernel
def _awkward(bodies: Bodies, work: Work, chunk: int, setup: PassSetup) -> Bits:
    """Return the cells whose bodies only their rows can tell about. A fall ends at any sleeper."""
    awkward = plane_of(bodies.planes, chunk, NOT_PLAIN) | plane_of(work.planes, chunk, PINNED)
    if setup.rule.falls:
        awkward |= plane_of(bodies.planes, chunk, FILLED) & ~plane_of(work.planes, chunk, FALLING)
    return awkward


@kernel
def _untouched(bodies: Bodies, work: Work, chunk: int, setup: PassSetup) -> Bits:
    """Return the cells of lanes that no force has reached yet."""
    known = plane_of(work.planes, chunk, ARRIVED) | plane_of(work.planes, chunk, TOUCHED)
    return plane_of(bodies.planes, chunk, FILLED) & ~(known | _awkward(bodies, work, chunk, setup))


@kernel
def _touch(
    bodies: Bodies,
    bars: Bars,
    work: Work,
    setup: PassSetup,
    chunk: int,
    driven: Bits,
    has_bars: bool,
) -> None:
    """Follow these forces along their lanes, as far as the first bar."""
    way = setup.way
    untouched = _untouched(bodies, work, chunk, setup)
    driven &= untouched
    while has_any(driven):
        touched = onward = spread(driven, untouched, way)
        if has_bars:
            barred = barred_among(bodies, bars, work, setup.present, chunk, touched, way)
            touched = spread(driven, untouched & ~stepped(barred, way), way)
            onward = touched & ~barred
        add_bits(work.planes, chunk, TOUCHED, touched)
        list_chunk(work, IN_PASS, chunk)
        chunk = next_chunk(bodies.grid, chunk, way)
        untouched = _untouched(bodies, work, chunk, setup)
        driven = crossed(onward, way) & untouched


@kernel
def _flood(bodies: Bodies, work: Work, which: int, chunk: int, cells: Bits, way: int) -> None:
    """Add these cells to a plane, with the touched cells that they lead to."""
    while has_any(cells):
        cells = spread(cells, plane_of(work.planes, chunk, TOUCHED), way)
        add_bits(work.planes, chunk, which, cells)
        chunk = next_chunk(bodies.grid, chunk, way)
        unreached = plane_of(work.planes, chunk, TOUCHED) & ~plane_of(work.planes, chunk, which)
        cells = crossed(cells, way) & unreached


@kernel
def _list_sources(bodies: Bodies, work: Work, setup: PassSetup, chunk: int, cells: Bits) -> None:
    """Leave these forced bodies to the graph, except those that cannot move at all."""
    for k in range(unpack_cells(work, cells, chunk)):
        row = bodies.grid.cells[work.cells[k]]
        blame = pinned(bodies.rows[row], setup.serial)
        if blame == BLAMELESS:
            list_row(work, SOURCES, row)
        elif bodies.rows[row].claim == claim_of(setup.serial, setup.way):
            add_note(work, work.cells[k], HAS_GONE, True)
        else:
            add_note(work, work.cells[k], blame, True)


@kernel
def _hold_back(bodies: Bodies, work: Work, setup: PassSetup, chunk: int) -> bool:
    """Flood backward from all that hinders this chunk's lanes. Tell whether any is burdened."""
    planes, way, back = work.planes, setup.way, opposite_of(setup.way)
    touched, beyond = plane_of(planes, chunk, TOUCHED), next_chunk(bodies.grid, chunk, way)
    walled = touched & behind_plane(bodies.grid, bodies.planes, chunk, WALLS, way)
    if has_any(walled):
        add_bits(planes, chunk, HALTED, walled)
    awkward = _awkward(bodies, work, chunk, setup), _awkward(bodies, work, beyond, setup)
    doubtful = touched & ~walled & just_behind(awkward[0], awkward[1], way)
    for k in range(unpack_cells(work, doubtful, chunk)):
        ahead = body_in(bodies, index_ahead(bodies.grid, work.cells[k], way))
        add_bit(planes, TANGLED if held_fast(ahead, setup) == BLAMELESS else HALTED, work.cells[k])
    stuck = plane_of(planes, chunk, HALTED) | behind_plane(bodies.grid, planes, chunk, ARRIVED, way)
    stuck |= plane_of(planes, chunk, BARRED)
    _flood(bodies, work, JAMMED, chunk, touched & stuck, back)
    _flood(bodies, work, TANGLED, chunk, plane_of(planes, chunk, TANGLED), back)
    burdens = touched & _burdens(bodies, work, setup, chunk) & ~plane_of(planes, chunk, JAMMED)
    _flood(bodies, work, BURDENED, chunk, burdens, back)
    return has_any(burdens)


@kernel
def _burdens(bodies: Bodies, work: Work, setup: PassSetup, chunk: int) -> Bits:
    """Return the cells whose bodies may take something off a group's score."""
    burdens = plane_of(bodies.planes, chunk, _plane_of_loads(setup))
    if setup.rule.adds:
        burdens |= forced_cells(work, chunk, opposite_of(setup.way))
    return burdens


@kernel
def _plane_of_loads(setup: PassSetup) -> int:
    """Return the grid's plane of the bodies that may have resistance, or weight to be lifted."""
    return FILLED if setup.way == setup.uphill else RESISTING


@kernel
def _weigh_lanes(bodies: Bodies, work: Work, setup: PassSetup, chunk: int) -> None:
    """Weigh each lane from its foremost burden, if that is in this chunk."""
    planes = work.planes
    foremost = plane_of(planes, chunk, BURDENED)
    foremost &= ~behind_plane(bodies.grid, planes, chunk, BURDENED, setup.way)
    foremost &= ~(plane_of(planes, chunk, JAMMED) | plane_of(planes, chunk, TANGLED))
    for k in range(unpack_cells(work, foremost, chunk)):
        hindmost = _hindmost_to_go(bodies, work, setup, work.cells[k])
        put_bit(planes, GOING + setup.way, hindmost, hindmost != 0)


@kernel
def _hindmost_to_go(bodies: Bodies, work: Work, setup: PassSetup, cell: int) -> int:
    """Walk back along a lane. Return the last cell that can move all before it, or 0."""
    hindmost = total = 0
    while bit_at(work.planes, TOUCHED, cell) & ~bit_at(work.planes, JAMMED, cell):
        along, against = pull_on(bodies, work, cell, setup)
        has_load = setup.rule.falls or bit_at(bodies.planes, _plane_of_loads(setup), cell)
        row = signed(bodies.grid.cells[as_index(cell)]) if has_load else 0  # which spares a fetch
        score, power = score_of(bodies, row, along, against, setup)
        total += score
        goes = total + power > 0
        hindmost, total = pick(goes, cell, hindmost), pick(goes, 0, total)
        cell = index_ahead(bodies.grid, cell, opposite_of(setup.way))
    return hindmost


@kernel
def _set_going(bodies: Bodies, work: Work, setup: PassSetup, chunk: int) -> None:
    planes, going = work.planes, GOING + setup.way
    free = plane_of(planes, chunk, TOUCHED) & ~plane_of(planes, chunk, JAMMED)
    tangled = free & plane_of(planes, chunk, TANGLED)
    _list_sources(bodies, work, setup, chunk, tangled & _driven(work, chunk, setup))
    winners = _shoving(work, chunk, setup) & free & ~(tangled | plane_of(planes, chunk, BURDENED))
    _flood(bodies, work, going, chunk, winners | plane_of(planes, chunk, going), setup.way)


@kernel
def _note_what_stays(bodies: Bodies, work: Work, setup: PassSetup, chunk: int) -> None:
    """Keep for blame.py what it could not tell from the tick's forces and moves."""
    planes = work.planes
    staying = plane_of(planes, chunk, TOUCHED) & ~plane_of(planes, chunk, GOING + setup.way)
    staying &= ~plane_of(planes, chunk, BARRED)  # which have their notes
    halted = staying & plane_of(planes, chunk, HALTED)
    for k in range(unpack_cells(work, halted, chunk)):
        ahead = index_ahead(bodies.grid, work.cells[k], setup.way)
        cause = WALL if bit_at(bodies.planes, WALLS, ahead) else CLAIMED
        blame = blame_of(cause, bodies.entities[bodies.grid.cells[ahead]])
        add_note(work, work.cells[k], blame, True)
    if setup.way != setup.uphill:
        staying &= ~plane_of(planes, chunk, FORCED)
    for k in range(unpack_cells(work, staying & ~halted, chunk)):
        row = bodies.grid.cells[work.cells[k]]
        blame = min(drag_of(bodies, row, setup), blame_of(IN_THE_WAY, bodies.entities[row]))
        add_note(work, work.cells[k], blame, False)
