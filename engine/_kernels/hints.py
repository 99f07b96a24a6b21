"""What kernels can ask of the compiler that Python cannot say. Uncompiled, each has a stand-in."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from .jit import COMPILED

SCRATCH_SIZE = 1056  # the longest expansion that exact.py can build, with room to spare


def _stack_floats(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        element = context.get_value_type(numba.float64)
        with builder.goto_entry_block():
            return builder.alloca(element, size=cgutils.intp_t(SCRATCH_SIZE))

    return numba.types.CPointer(numba.float64)(), generate


scratch_floats: Callable[[], list[float]] = (
    intrinsic(_stack_floats) if COMPILED else lambda: [0.0] * SCRATCH_SIZE
)
"""Room for `SCRATCH_SIZE` floats that lasts until the calling kernel returns."""


def _mark_cold(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("cold")
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.types.none(), generate


seldom: Callable[[], None] = intrinsic(_mark_cold) if COMPILED else lambda: None
"""Says that the calling `outlined` kernel is rarely reached, to keep it out of hot loops."""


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


prefetch: Callable[[Any, int], None] = intrinsic(_prefetch) if COMPILED else lambda *_: None
"""Says that `array[index]` will soon be read. It changes no result."""
