"""Mark what kernels use, so that the compiler can find it. Uncompiled, a mark does nothing."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

INLINED: dict[Callable[..., Any], bool] = {}
"""Every helper of other kernels, and whether it is copied into its callers."""


def kernel(function: _Function) -> _Function:
    """Mark a helper of other kernels, which is inlined where it is called. Python may call it."""
    INLINED[function] = True
    return function


def outlined(function: _Function) -> _Function:
    """Mark a helper that is too large, or too seldom reached, to be copied into each caller."""
    INLINED[function] = False
    return function


@kernel
def signed(index: int) -> int:
    """Return an unsigned field as a signed number. Passing it to a helper is what converts it."""
    return index


@kernel
def as_index(number: int) -> int:
    """Return a number from 0 to 2^32 as it is, so that numba knows that it is not negative."""
    return number & 0xFFFFFFFF


class Constants(tuple[int, ...]):
    """This table of numbers becomes an array when compiled: numba indexes a tuple with a jump."""
