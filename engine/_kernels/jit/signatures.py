"""The types of a kernel's arguments, which are all that its compiled code depends on."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def samples_of(value: Any) -> Any:
    """Return arguments of the same types that hold no data."""
    if isinstance(value, np.ndarray):
        return np.zeros((0,) * value.ndim, value.dtype)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(samples_of, value))
    return type(value)(0)


def type_checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a kernel so that it raises if it gets other types than in its first call."""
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
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("a kernel takes only contiguous arrays")
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return type(value), *map(_type_of, value)
    return np.dtype(type(value))
