"""The compiled forms of the functions in hints.py, written in LLVM's own instructions."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .. import hints
from .bit_intrinsics import BIT_INTRINSICS
from .vector_intrinsics import VECTOR_INTRINSICS


def _stack_floats(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        element = context.get_value_type(numba.float64)
        with builder.goto_entry_block():
            return builder.alloca(element, size=cgutils.intp_t(hints.SCRATCH_SIZE))

    return numba.types.CPointer(numba.float64)(), generate


def _four_zeros(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        element = context.get_value_type(numba.int64)
        zeros = cgutils.alloca_once_value(builder, ir.Constant(ir.ArrayType(element, 4), None))
        return builder.bitcast(zeros, element.as_pointer())

    return numba.types.CPointer(numba.int64)(), generate


def _mark_cold(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("cold")
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.types.none(), generate


def _pick(_: Any, condition: Any, if_so: Any, if_not: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        # Without this note, LLVM turns many such choices back into branches.
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return numba.int64(numba.boolean, numba.int64, numba.int64), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.gep(data, [context.cast(builder, args[1], index, numba.intp)])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep, of_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), read, keep, of_data])
        return context.get_dummy_value()

    return numba.types.none(array, index), generate


INTRINSICS: dict[Callable[..., Any], Any] = {
    hints.scratch_floats: intrinsic(_stack_floats),
    hints.four_zeros: intrinsic(_four_zeros),
    hints.seldom: intrinsic(_mark_cold),
    hints.pick: intrinsic(_pick),
    hints.prefetch: intrinsic(_prefetch),
    **BIT_INTRINSICS,
    **VECTOR_INTRINSICS,
}
