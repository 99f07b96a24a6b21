"""`Bits` is a set of the cells of one chunk, which the processor works on all at once.

These are the stand-ins that run uncompiled, in which it is an int with a bit for each cell, in
reading order. jit/bit_intrinsics.py has their compiled forms, in which it is a vector. Both take
`&`, `|` and `& ~`. In memory such a set is a *plane*: 16 lines of 16 bits. An array of planes has a
row for each kind of plane, in which all chunks lie end to end. So unused kinds take up no cache.
"""

from typing import Any

Bits = int

PLANE_LINES = 16
WORDS = 4  # of 64 bits
_BYTES = 2 * PLANE_LINES
_ALL = (1 << PLANE_LINES * PLANE_LINES) - 1
_TOP = (1 << PLANE_LINES) - 1
_LEFT = _ALL // _TOP
_EDGES = _TOP, _TOP << PLANE_LINES * (PLANE_LINES - 1), _LEFT, _LEFT << PLANE_LINES - 1  # by way
_STRIDES = PLANE_LINES, PLANE_LINES, 1, 1


def no_bits() -> Bits:
    """Return the empty set."""
    return 0


def plane_of(planes: Any, chunk: int, which: int) -> Bits:
    start = which * planes.strides[0] + chunk * _BYTES
    return int.from_bytes(planes.cast("B")[start : start + _BYTES], "little")


def set_plane(planes: Any, chunk: int, which: int, bits: Bits) -> None:
    start = which * planes.strides[0] + chunk * _BYTES
    planes.cast("B")[start : start + _BYTES] = bits.to_bytes(_BYTES, "little")


def has_any(bits: Bits) -> bool:
    """Tell whether the set has any cell."""
    return bits != 0


def count_of(bits: Bits) -> int:
    """Return how many cells the set has."""
    return bits.bit_count()


def word_of(bits: Bits, number: int) -> int:
    """Return the bits of 64 of the cells. Compiled, it may be negative."""
    return bits >> 64 * number & 0xFFFFFFFFFFFFFFFF


def stepped(bits: Bits, way: int) -> Bits:
    """Return where these cells are after a step, without those that leave the chunk."""
    staying = bits & ~_EDGES[way]
    return staying << _STRIDES[way] if way & 1 else staying >> _STRIDES[way]


def crossed(bits: Bits, way: int) -> Bits:
    """Return where those that leave the chunk by a step are, in the next chunk."""
    leaving, across = bits & _EDGES[way], _STRIDES[way] * (PLANE_LINES - 1)
    return leaving >> across if way & 1 else leaving << across


def spread(bits: Bits, through: Bits, way: int) -> Bits:
    """Return these cells, and all that they reach by stepping one way onto cells of `through`."""
    while more := stepped(bits, way) & through & ~bits:
        bits |= more
    return bits
