"""The compiled forms of the functions in vectors.py.

They use LLVM's portable vectors, which it fits to whatever processor it compiles for.
"""

import sys
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from .. import vectors
from ..vectors import LANES, PIECE_MASK, PIECE_SHIFT, PIECE_SLACK, ROUNDED_OFF

_WORD = ir.IntType(32)
_WORDS = ir.VectorType(_WORD, LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)  # a word that is a spot has two
_TWICE_THE_WORDS = ir.VectorType(_WORD, 2 * LANES)
_EVEN, _ODD = (_WORDS(list(range(first, 2 * LANES, 2))) for first in (0, 1))


def _in_each_lane(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_WORDS(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _ends_of_pieces(builder: Any, first_entry: Any) -> list[Any]:
    """Load the pieces of `LANES` entries, and return their starts and their ends as spots."""
    words = builder.load(builder.bitcast(first_entry, _TWICE_THE_WORDS.as_pointer()), align=4)
    pieces = builder.shuffle_vector(words, words, _EVEN)
    shifted = (shift(pieces, _WORDS(PIECE_SHIFT)) for shift in (builder.shl, builder.lshr))
    return [builder.bitcast(builder.and_(each, _WORDS(PIECE_MASK)), _HALVES) for each in shifted]


def _turned(builder: Any, spot: Any) -> Any:
    """Return (-y, x). A dot product with that is a cross product with (x, y)."""
    x, y = builder.shl(spot, _WORD(16)), builder.lshr(spot, _WORD(16))
    return builder.or_(x, builder.and_(builder.neg(y), _WORD(0xFFFF)))


def _dot(builder: Any, a: Any, b: Any) -> Any:
    """Return each lane's dot product. This pattern is one instruction on x86."""
    products = builder.mul(builder.sext(a, _TWICE_THE_WORDS), builder.sext(b, _TWICE_THE_WORDS))
    return builder.add(*(builder.shuffle_vector(products, products, at) for at in (_EVEN, _ODD)))


def _are_missed(builder: Any, ends: list[Any], spot: Any, heading: Any) -> Any:
    origin, forward, sideways = (
        builder.bitcast(_in_each_lane(builder, word), _HALVES)
        for word in (spot, heading, _turned(builder, heading))
    )
    origin = builder.sub(origin, _HALVES(ROUNDED_OFF))
    ways = [builder.sub(end, origin) for end in ends]
    sides = [_dot(builder, way, sideways) for way in ways]
    aheads = [_dot(builder, way, forward) for way in ways]

    def both(figures: list[Any], relation: str, bound: int) -> Any:
        return builder.and_(*(builder.icmp_signed(relation, f, _WORDS(bound)) for f in figures))

    aside = builder.or_(both(sides, "<", -PIECE_SLACK), both(sides, ">", PIECE_SLACK))
    return builder.or_(aside, both(aheads, "<", -PIECE_SLACK))


def _as_bits(builder: Any, truths: Any) -> Any:
    bits = builder.bitcast(truths, ir.IntType(LANES))
    return bits if sys.byteorder == "little" else builder.bitreverse(bits)


def _pieces_ahead(_: Any, entries: Any, start: Any, count: Any, spot: Any, heading: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(entries)(context, builder, args[0]).data
        ends = _ends_of_pieces(builder, builder.gep(data, [args[1]]))
        missed = _are_missed(builder, ends, args[3], args[4])
        counts = _in_each_lane(builder, args[2])
        in_use = builder.icmp_signed("<", _WORDS(list(range(LANES))), counts)
        kept = builder.and_(in_use, builder.not_(missed))
        return builder.zext(_as_bits(builder, kept), ir.IntType(64))

    return numba.int64(entries, numba.int64, numba.int32, numba.uint32, numba.uint32), generate


def _lowest_bit(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        never_zero = ir.IntType(1)(1)
        return builder.cttz(args[0], never_zero)

    return numba.int64(numba.int64), generate


VECTOR_INTRINSICS: dict[Callable[..., Any], Any] = {
    vectors.pieces_ahead: intrinsic(_pieces_ahead),
    vectors.lowest_bit: intrinsic(_lowest_bit),
}
