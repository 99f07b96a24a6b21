"""Compile kernels with numba. This module is imported only if it is needed.

Kernels never allocate. That lets numba leave out reference counting, which otherwise costs more
than the work itself whenever a bundle of arrays is passed to a helper.
"""

import atexit
import contextlib
import functools
import pickle
from collections.abc import Callable
from types import FunctionType
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.datamodel import models
from numba.core.registry import cpu_target
from numba.extending import register_model

from . import cache
from .intrinsics import INTRINSICS
from .jobs import Job
from .linking import EntryCompiler, HelperCompiler
from .marks import INLINED, Constants

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_scopes: dict[str, dict[str, Any]] = {}
_results: list[Any] = []  # they own the machine code


class _Bundle(numba.types.NamedTuple):  # type: ignore[misc]
    """This is numba's type for a named tuple that has arrays in it."""


@register_model(_Bundle)
class _PassedWhole(models.TupleModel):  # type: ignore[misc]
    """numba would take a bundle apart at each call, into a hundred numbers, and build it again."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def _numba_type(sample: Any) -> Any:
    if hasattr(sample, "_fields"):
        fields = tuple(map(_numba_type, sample))
        if any(isinstance(field, numba.types.Array | _Bundle) for field in fields):
            return _Bundle(fields, type(sample))
    return numba.typeof(sample)


def is_disabled() -> bool:
    """Tell whether numba has been told not to compile, as its own settings can do."""
    return bool(numba.config.DISABLE_JIT)


def compiled(
    function: Callable[..., Any], samples: tuple[Any, ...], before_compiling: Callable[[], None]
) -> Any:
    """Return a kernel's machine code for arguments like `samples`, from the cache if it can."""
    with global_compiler_lock:
        types = tuple(map(_numba_type, samples))
        made_for = _made_for(types)
        if (result := _loaded(cache.fetch(function, made_for))) is None:
            before_compiling()
            dispatcher = numba.njit(_twin(function), pipeline_class=EntryCompiler, **_OPTIONS)
            dispatcher.compile(types)
            result = dispatcher.overloads[types]
            with contextlib.suppress(Exception):  # a cache is no reason to stop
                cache.keep(function, made_for, serialize.dumps(result._reduce()))
        _results.append(result)
        return result.entry_point


def is_cached(function: Callable[..., Any], samples: tuple[Any, ...]) -> bool:
    """Tell whether the cache has a kernel whole, for this processor and this numba."""
    with global_compiler_lock:
        return cache.fetch(function, _made_for(tuple(map(_numba_type, samples)))) is not None


def finish_importing() -> None:
    """Import now what numba would as it first compiles, which includes SciPy if that is there."""
    cpu_target.target_context.refresh()


def _made_for(types: tuple[Any, ...]) -> str:
    processor = cpu_target.target_context.codegen().magic_tuple()
    return f"{types} {processor} {numba.__version__} {llvmlite.__version__}"


def _loaded(data: bytes | None) -> Any:
    if data is None:
        return None
    try:
        cpu_target.target_context.refresh()
        return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data))
    except Exception:  # it is compiled anew, and replaced
        return None


def _twin(function: Any) -> FunctionType:
    """Return the same code in a copy of its module, where all that it uses is the compiled form."""
    if (scope := _scopes.get(function.__module__)) is None:
        scope = _scopes[function.__module__] = dict(function.__globals__)
        for name, value in scope.items():
            if isinstance(value, Constants):
                scope[name] = np.array(value, np.int64)
            elif isinstance(value, FunctionType):
                scope[name] = _helper(value) if value in INLINED else INTRINSICS.get(value)
    return FunctionType(function.__code__, scope)


@functools.cache
def _helper(function: Any) -> Any:
    """Whole numbers come in as 64 bits, so that none overflows and numba compiles one copy."""
    inline = INLINED[function]
    helper = numba.njit(
        _twin(function),
        pipeline_class=HelperCompiler,
        no_cpython_wrapper=True,
        forceinline=inline,
        **_OPTIONS,
    )
    resolve = functools.cache(functools.partial(helper.get_call_template, kws={}))
    helper.get_call_template = lambda args, _: resolve(tuple(map(_widened, args)))
    return helper


def _widened(kind: Any) -> Any:
    kind = numba.types.unliteral(kind)
    return numba.int64 if isinstance(kind, numba.types.Integer) else kind


@atexit.register
def _keep_threads_out_of_llvm() -> None:
    """A thread that is still inside LLVM when the process ends would crash it.

    A game's own exit handlers may yet run. Kernels that are not compiled by then stay plain.
    """
    if Job.running:
        Job.are_barred = True
        with contextlib.suppress(AttributeError):
            llvmlite.binding.ffi.lib._lock.__enter__()
