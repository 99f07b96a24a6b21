"""Mark functions as kernels, and run them compiled. `NUMBA_DISABLE_JIT=1` runs them as they are."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

COMPILED = os.environ.get("NUMBA_DISABLE_JIT", "0") in ("", "0")
CHECKS_TYPES = bool(os.environ.get("JOSTLE_CHECK_KERNELS"))


def kernel(function: F) -> F:
    """Mark a helper of other kernels, which is inlined where it is called. Python may call it."""
    return _helper(function, inline=True)


def outlined(function: F) -> F:
    """Mark a helper that is too large, or too seldom reached, to be copied into each caller."""
    return _helper(function, inline=False)


def _helper(function: F, inline: bool) -> F:
    @functools.wraps(function)
    def widened(*args: Any) -> Any:
        # numpy's narrow integers would overflow where compiled code does not.
        return function(*[int(arg) if isinstance(arg, np.integer) else arg for arg in args])

    vars(widened)["inline"] = inline  # by this the compiler knows a helper
    return cast(F, widened)


def entry(function: F) -> F:
    """Mark a kernel that Python calls. It is compiled on first use, for the types of that call.

    Later calls skip numba's type dispatch, which would cost 1.5 µs each. So callers must always
    pass the same types. The tests set `JOSTLE_CHECK_KERNELS`, which makes any others an error.
    """
    ready: Callable[..., Any] | None = None

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        nonlocal ready
        if ready is None:
            ready = _prepare(function, args)
        return ready(*args)

    return cast(F, _type_checked(call) if CHECKS_TYPES else call)


def _prepare(function: Callable[..., Any], args: tuple[Any, ...]) -> Callable[..., Any]:
    if COMPILED:
        from .compiler import compile_entry

        # Ctrl-C comes to the main thread, and would leave numba broken if it found it there.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(compile_entry, function, args).result()
    quiet = np.errstate(over="ignore", under="ignore")(function)
    return lambda *args: _plain(quiet(*args))


def _plain(result: Any) -> Any:
    """Convert to Python's own numbers, which is what a compiled kernel returns."""
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return result.item() if isinstance(result, np.generic) else result


def _type_checked(function: Callable[..., Any]) -> Callable[..., Any]:
    first: list[object] = []

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        types = _type_of(args)
        if not first:
            first.append(types)
        if types != first[0]:
            raise TypeError(f"{function.__name__} takes {first[0]}, but was given {types}")
        return function(*args)

    return call


def _type_of(value: Any) -> object:
    """Return as much of a value's type as compiled code depends on."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous
    if isinstance(value, tuple):
        return type(value), *map(_type_of, value)
    return np.dtype(type(value))
