"""The compiled forms of the functions in bits.py. A set of cells is a vector of 16 lines."""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from .. import bits
from ..bits import PLANE_LINES, WORDS

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.IntType(16), PLANE_LINES)
_EMPTY = _VECTOR(None)
_UP, _DOWN, _LEFT, _RIGHT = range(4)


class _BitsType(numba.types.Type):  # type: ignore[misc]
    """This is what numba knows a set of cells as."""

    def __init__(self) -> None:
        super().__init__("JostleBits")


@register_model(_BitsType)
class _BitsModel(models.PrimitiveModel):  # type: ignore[misc]
    """This tells numba to keep such a set in a vector."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_BITS, _WHOLE = _BitsType(), numba.int64


def _typed(signature: Any, build: Callable[..., Any]) -> Any:
    """Return a signature with the code that `build` makes from a builder and the arguments."""
    return signature, lambda context, builder, _, args: build(builder, *args)


_both = intrinsic(lambda _, a, b: _typed(_BITS(a, b), ir.IRBuilder.and_))
_either = intrinsic(lambda _, a, b: _typed(_BITS(a, b), ir.IRBuilder.or_))
_others = intrinsic(lambda _, a: _typed(_BITS(a), ir.IRBuilder.not_))

for _operator in operator.and_, operator.iand:
    overload(_operator)(lambda a, b: (lambda a, b: _both(a, b)) if a == b == _BITS else None)
for _operator in operator.or_, operator.ior:
    overload(_operator)(lambda a, b: (lambda a, b: _either(a, b)) if a == b == _BITS else None)
overload(operator.invert)(lambda a: (lambda a: _others(a)) if a == _BITS else None)


def _address(context: Any, builder: Any, kind: Any, planes: Any, chunk: Any, which: Any) -> Any:
    array, line = context.make_array(kind)(context, builder, planes), _WORD(PLANE_LINES)
    indexes = [
        context.cast(builder, x, _WHOLE, numba.intp) for x in (which, builder.mul(chunk, line))
    ]
    first = cgutils.get_item_pointer(
        context, builder, kind, array, indexes, boundscheck=context.enable_boundscheck
    )
    return builder.bitcast(first, _VECTOR.as_pointer())


def _plane_of(_: Any, planes: Any, chunk: Any, which: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, planes, *args), align=2)

    return _BITS(planes, _WHOLE, _WHOLE), generate


def _set_plane(_: Any, planes: Any, chunk: Any, which: Any, cells: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, planes, *args[:3]), align=2)
        return context.get_dummy_value()

    return numba.types.none(planes, _WHOLE, _WHOLE, _BITS), generate


def _has_any(builder: Any, cells: Any) -> Any:
    whole = ir.IntType(PLANE_LINES * PLANE_LINES)
    return builder.icmp_unsigned("!=", builder.bitcast(cells, whole), whole(0))


def _count_of(builder: Any, cells: Any) -> Any:
    return builder.trunc(
        builder.ctpop(builder.bitcast(cells, ir.IntType(PLANE_LINES * PLANE_LINES))), _WORD
    )


def _word_of(builder: Any, cells: Any, number: Any) -> Any:
    return builder.extract_element(builder.bitcast(cells, ir.VectorType(_WORD, WORDS)), number)


def _shifted(builder: Any, cells: Any, way: int, steps: int) -> Any:
    if way in (_LEFT, _RIGHT):
        return (builder.lshr if way == _LEFT else builder.shl)(cells, _VECTOR(steps))
    sources = [line + steps if way == _UP else line - steps for line in range(PLANE_LINES)]
    lanes = [
        line if 0 <= line < PLANE_LINES else PLANE_LINES for line in sources
    ]  # PLANE_LINES is in `_EMPTY`
    return builder.shuffle_vector(cells, _EMPTY, ir.VectorType(_INDEX, PLANE_LINES)(lanes))


def _by_way(builder: Any, way: Any, build: Callable[[int], Any]) -> Any:
    """Make the code for each way. A pass takes one branch throughout, which is guessed rightly."""
    cases = [builder.append_basic_block() for _ in range(4)]
    after, switch = builder.append_basic_block(), builder.switch(way, cases[-1])
    with builder.goto_block(after):
        result = builder.phi(_VECTOR)
    for known, case in enumerate(cases):
        switch.add_case(_WORD(known), case)
        builder.position_at_end(case)
        result.add_incoming(build(known), case)
        builder.branch(after)
    builder.position_at_end(after)
    return result


def _stepped(builder: Any, cells: Any, way: Any) -> Any:
    return _by_way(builder, way, lambda known: _shifted(builder, cells, known, 1))


def _crossed(builder: Any, cells: Any, way: Any) -> Any:
    return _by_way(builder, way, lambda known: _shifted(builder, cells, known ^ 1, PLANE_LINES - 1))


def _spread(builder: Any, cells: Any, through: Any, way: Any) -> Any:
    """This is the fill of Kogge and Stone, which doubles its reach in each round."""

    def fill(known: int) -> Any:
        reached, clear = cells, through
        for steps in (1, 2, 4, 8):
            further = builder.and_(clear, _shifted(builder, reached, known, steps))
            reached = builder.or_(reached, further)
            clear = builder.and_(clear, _shifted(builder, clear, known, steps))
        return reached

    return _by_way(builder, way, fill)


BIT_INTRINSICS: dict[Callable[..., Any], Any] = {
    bits.no_bits: intrinsic(lambda _: _typed(_BITS(), lambda builder: _EMPTY)),
    bits.plane_of: intrinsic(_plane_of),
    bits.set_plane: intrinsic(_set_plane),
    bits.has_any: intrinsic(lambda _, a: _typed(numba.boolean(_BITS), _has_any)),
    bits.count_of: intrinsic(lambda _, a: _typed(_WHOLE(_BITS), _count_of)),
    bits.word_of: intrinsic(lambda _, a, k: _typed(_WHOLE(_BITS, _WHOLE), _word_of)),
    bits.stepped: intrinsic(lambda _, a, way: _typed(_BITS(_BITS, _WHOLE), _stepped)),
    bits.crossed: intrinsic(lambda _, a, way: _typed(_BITS(_BITS, _WHOLE), _crossed)),
    bits.spread: intrinsic(lambda _, a, b, way: _typed(_BITS(_BITS, _BITS, _WHOLE), _spread)),
}
