"""Keep the places that wait to be searched from, so that the one with the least key comes first.

In general the leads are a binary heap. Where all steps cost the same they come in order, and a
queue will do. A direct search keeps them as a stack. Only flood.py uses `diagonal_leads`.
"""

from .jit import kernel, signed
from .layout import Array, Record, record
from .steps import NO_DIAGONALS
from .terrain import Errand, Field, Terrain

LEAD = record(key="u4", at="u4", x="i4", y="i4")
"""A place that waits, and its index in the field."""
TALLY = record(first="i8", stop="i8", reached="i8")
"""An array's leads are those from `first` to `stop`. The first tally counts the places searched."""

QUEUE, HEAP, STACK = range(3)
NOT_NEGATIVE = 0x7FFFFFFFFFFF  # this mask tells numba so
MOST_NEW_CHUNKS = 3  # around one place
_MOST_FROM_A_PLACE = 8

PathLead = tuple[int, int, int, int]


@kernel
def keeping_of(terrain: Terrain, errand: Errand) -> int:
    """Return how a search keeps its leads."""
    if errand.is_direct:
        return STACK
    is_even = errand.corners == NO_DIAGONALS or errand.diagonal_cost == errand.straight_cost
    return QUEUE if is_even and not (errand.is_aimed or len(terrain.costly)) else HEAP


@kernel
def has_leads(field: Field) -> bool:
    """Tell whether any place waits."""
    straight, diagonal = field.tallies[0], field.tallies[1]
    return bool(straight.first < straight.stop or diagonal.first < diagonal.stop)


@kernel
def has_room(field: Field) -> bool:
    """Tell whether the chunks and the leads around one more place would fit."""
    return (
        len(field.grid.corners) - field.grid.state[0].used >= MOST_NEW_CHUNKS
        and _has_room_for_leads(field.leads, field.tallies[0])
        and _has_room_for_leads(field.diagonal_leads, field.tallies[1])
    )


@kernel
def _has_room_for_leads(leads: Array, tally: Record) -> bool:
    """A queue goes back to the start of its array, which so stays small and in the cache."""
    if tally.stop + _MOST_FROM_A_PLACE <= len(leads):
        return True
    if 2 * tally.first <= tally.stop:
        return False
    for at in range(tally.first, tally.stop):
        leads[at - tally.first] = leads[at]
    tally.first, tally.stop = 0, tally.stop - tally.first
    return True


@kernel
def add_lead(leads: Array, tally: Record, keeping: int, lead: PathLead, counts: bool) -> None:
    """Write a lead in any case, to spare a branch. The next overwrites one that does not count."""
    at = signed(tally.stop) & NOT_NEGATIVE
    tally.stop += int(counts)
    while keeping == HEAP and counts and at and leads[(at - 1) >> 1].key > lead[0]:
        leads[at] = leads[(at - 1) >> 1]
        at = (at - 1) >> 1
    leads[at].key, leads[at].at, leads[at].x, leads[at].y = lead


@kernel
def take_lead(field: Field, keeping: int) -> PathLead:
    """Remove the next lead, and return it."""
    leads, tally = field.leads, field.tallies[0]
    if keeping == STACK:
        tally.stop -= 1
        return lead_at(leads, tally.stop)
    if keeping == HEAP:
        least = lead_at(leads, 0)
        _drop_top(leads, tally)
        return least
    tally.first += 1
    return lead_at(leads, tally.first - 1)


@kernel
def lead_at(leads: Array, index: int) -> PathLead:
    """Return the key, the index in the field, the x and the y of a lead."""
    lead = leads[index & NOT_NEGATIVE]
    return signed(lead.key), signed(lead.at), signed(lead.x), signed(lead.y)


@kernel
def _drop_top(heap: Array, tally: Record) -> None:
    tally.stop -= 1
    at, last = 0, signed(tally.stop)
    while 2 * at + 1 < last:
        child = 2 * at + 1
        child += int(heap[child + 1].key < heap[child].key)  # at worst, that is the last itself
        if heap[child].key >= heap[last].key:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = heap[last]
