"""Every number that packs two things, with the functions that pack and unpack it.

Kernels and Python both call these, on single numbers or on whole arrays.
"""

from typing import TypeVar

from .jit import Constants, kernel
from .layout import MAX_CELL, Array
from .vectors import PIECE_MASK, PIECE_SHIFT

Whole = TypeVar("Whole", int, Array)

# A way is the number of a direction: up, down, left, right.

NO_WAY = -1
STEP_X = Constants([0, 0, -1, 1])
STEP_Y = Constants([-1, 1, 0, 0])
# Where diagonal steps are allowed, they are the ways 4 to 7.
COMPASS_X = Constants([0, 0, -1, 1, -1, 1, -1, 1])
COMPASS_Y = Constants([-1, 1, 0, 0, -1, -1, 1, 1])
_WAY_BY_STEP = Constants([2, 0, NO_WAY, 1, 3])


@kernel
def way_of_step(dx: int, dy: int) -> int:
    """Return the way of a unit step, or NO_WAY for (0, 0)."""
    return _WAY_BY_STEP[2 * dx + dy + 2]


@kernel
def opposite_of(way: int) -> int:
    """Return the way that points in the other direction."""
    return way ^ 1


@kernel
def other_way(way: int, which: int) -> int:
    """Return one of the three other ways, for `which` from 1 to 3."""
    return way ^ which


# A claim is the serial of a tick, above the way that the body went. Serials come from one rising
# count, so an old claim is simply too low, and is never cleared.

HELD = 4  # in place of a way: the body is claimed without having moved
_CLAIM_BITS = 3


@kernel
def claim_of(serial: int, way: int) -> int:
    """Pack a claim that is made in the tick with this serial."""
    return (serial << _CLAIM_BITS) + way


@kernel
def is_claimed_since(claim: int, serial: int) -> bool:
    """Tell whether a claim was made in the tick with this serial, or later."""
    return claim >= serial << _CLAIM_BITS


@kernel
def way_of_claim(claim: int) -> int:
    """Return the way that a claimed body went, or HELD."""
    return claim & ((1 << _CLAIM_BITS) - 1)


# What a fence or a door stops is a bit for each way, under a bit that overrides its mask.

ANY_LAYER = 1 << 4
EVERY_STEP = ANY_LAYER | 0b1111  # as a solid line without a `Barrier` does


@kernel
def stops_step(ways: int, mask: int, way: int, layer: int) -> bool:
    """Tell whether a fence or a door with these ways and this mask stops such a step."""
    return ways >> way & 1 != 0 and (ways & ANY_LAYER != 0 or mask & layer != 0)


# A move is an entity above the way that it went or is pushed, so sorted moves are in id order.

_MOVE_BITS = 2


@kernel
def move_of(entity: Whole, way: Whole) -> Whole:
    return (entity << _MOVE_BITS) + way  # type: ignore[no-any-return]


@kernel
def entity_of_move(move: Whole) -> Whole:
    return move >> _MOVE_BITS


@kernel
def way_of_move(move: Whole) -> Whole:
    return move & ((1 << _MOVE_BITS) - 1)


# A cell's key is its two coordinates as one number. It is never 0.


@kernel
def key_of(x: int, y: int) -> int:
    """Pack a cell that is on the grid or beside it."""
    return (x + MAX_CELL + 2) * (3 * MAX_CELL) + y + MAX_CELL + 2


# A blame is a cause above the entity at fault. A group takes the least blame of its members, which
# is the first cause and then the lowest id, whatever the order of the search.

WALL, LINE, EDGE, CLAIMED, OPPOSED, WEIGHT, RESISTANCE, IN_THE_WAY = range(1, 9)  # as in `Cause`
NO_CULPRIT = 0
_CULPRIT_BITS = 56
BLAMELESS = (IN_THE_WAY + 1) << _CULPRIT_BITS  # above every blame, so that `min` ignores it


@kernel
def blame_of(cause: int, culprit: int) -> int:
    return cause << _CULPRIT_BITS | culprit


@kernel
def cause_of(blame: Whole) -> Whole:
    return blame >> _CULPRIT_BITS


@kernel
def culprit_of(blame: Whole) -> Whole:
    """Return the entity at fault, or NO_CULPRIT."""
    return blame & ((1 << _CULPRIT_BITS) - 1)


# A rank decides a merge under "flow", and the least wins. It is a bit for not being in a loop,
# above a ticket of the queue, above the place of a way in the tick's order.

_ORDER_BITS = 2
OUT_OF_LOOP = 1 << 30
NO_TICKET = (OUT_OF_LOOP >> _ORDER_BITS) - 1
LAST_TICKET = NO_TICKET - 1


@kernel
def first_rank(place: int) -> int:
    """Pack the rank of a unit that is in no loop and in no queue."""
    return OUT_OF_LOOP | NO_TICKET << _ORDER_BITS | place


@kernel
def with_ticket(rank: int, ticket: int) -> int:
    """Return a rank with this ticket, unless its own is earlier."""
    return min(rank, rank & ~(NO_TICKET << _ORDER_BITS) | ticket << _ORDER_BITS)


# A label is the cost of a way to a goal, above the way of its first step. So the least label is the
# cheapest, and then the one with the first way. The way takes 2 bits, or 3 if it may be a diagonal.

SHUT = 0  # below every label, so that none replaces it. Its cost is -1
UNREACHED = 0xFFFFFFFF
MOST_COST = 1_000_000_000
MOST_COST_WITH_DIAGONALS = MOST_COST // 2


@kernel
def label_of(cost: int, way: int, way_bits: int) -> int:
    return (cost + 1) << way_bits | way


@kernel
def cost_of_label(label: int, way_bits: int) -> int:
    return (label >> way_bits) - 1


@kernel
def way_of_label(label: int, way_bits: int) -> int:
    """Return the way of the first step."""
    return label & ((1 << way_bits) - 1)


# A spot is a point within a cell of the line index, or a direction, with y above x. A piece is the
# part of a segment in such a cell. It has the top eight bits of each of its ends' coordinates,
# interleaved so that one shift and one mask give either end as a spot. line_search.py and
# vectors.py each unpack them, since vectors.py cannot import kernels: the compiler imports it.


@kernel
def spot_of(x: int, y: int) -> int:
    """Pack two numbers that each fit in 16 bits, with their signs."""
    return (y & 0xFFFF) << 16 | x & 0xFFFF


@kernel
def piece_of(start: int, end: int) -> int:
    """Pack two spots that lie within their cell."""
    return (start & PIECE_MASK) >> PIECE_SHIFT | (end & PIECE_MASK) << PIECE_SHIFT


# An effort is the strength of a scheduled force, negated if the force comes from a field. A flag
# of its own would make the record a third larger.


@kernel
def effort_of(strength: int, from_field: bool) -> int:
    return -strength if from_field else strength


@kernel
def strength_of(effort: int) -> int:
    return abs(effort)


@kernel
def is_from_field(effort: int) -> bool:
    """Tell whether the force comes from a `ForceField`."""
    return effort < 0
