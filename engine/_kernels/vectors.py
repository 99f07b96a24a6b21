"""The tests that the processor makes on several pieces of segments at once.

These are the stand-ins that run uncompiled. jit/vector_intrinsics.py has their compiled forms.
"""

from .layout import Array

LANES = 8

# packing.py says what spots and pieces are.
SPOT_BITS = 12
SPOTS_ACROSS = 1 << SPOT_BITS  # the side of a cell
PIECE_SHIFT = SPOT_BITS - 8
PIECE_MASK = 0x00FF00FF << PIECE_SHIFT
UNIT_HEADING = 1 << 14  # the larger part of a direction
ROUNDED_OFF = 1 << PIECE_SHIFT >> 1  # what a piece's coordinates have lost, on average

PIECE_SLACK = 32 * UNIT_HEADING
"""A bound on the error of a figure that `pieces_ahead` works out.

Each figure is the cross or the dot product of the heading with the way from the spot to an end. The
arithmetic is exact, so only these inputs err. In spots, along either axis:

- An end is off by at most 8 from rounding, and by 4.1 more if it lay in the margin of its cell.
- The spot is off the ray by under 1 from rounding, 1 from a walk's nudge, and 0.1 from its floats.
- The heading is off by under 1 in 2^14, which over the side of a cell is 0.3.

That is under 15 for each of the two axes, times a part of the heading.
"""


def pieces_ahead(entries: Array, start: int, count: int, spot: int, heading: int) -> int:
    """Return a bit for each of up to `LANES` entries that a ray may touch. This only rules out.

    The ray misses a piece whose ends are both clearly to its left, to its right, or behind it.
    """
    (x, y), (dx, dy) = _parts_of(spot), _parts_of(heading)
    x, y = x - ROUNDED_OFF, y - ROUNDED_OFF
    bits = 0
    for lane in range(min(count, LANES)):
        piece = entries[start + lane].piece
        y0, x0 = divmod(piece << PIECE_SHIFT & PIECE_MASK, 1 << 16)
        y1, x1 = divmod(piece >> PIECE_SHIFT & PIECE_MASK, 1 << 16)
        sides = dx * (y0 - y) - dy * (x0 - x), dx * (y1 - y) - dy * (x1 - x)
        if min(sides) <= PIECE_SLACK and max(sides) >= -PIECE_SLACK:
            ahead = max(dx * (x0 - x) + dy * (y0 - y), dx * (x1 - x) + dy * (y1 - y))
            bits |= (ahead >= -PIECE_SLACK) << lane
    return bits


def _parts_of(spot: int) -> tuple[int, int]:
    """Return x and y, each with its sign."""
    return (spot & 0xFFFF ^ 0x8000) - 0x8000, (spot >> 16 ^ 0x8000) - 0x8000


def lowest_bit(bits: int) -> int:
    """Return the place of the lowest bit that is set. There must be one."""
    return (bits & -bits).bit_length() - 1
