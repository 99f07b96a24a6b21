"""Run a kernel as plain Python, on views of its arrays.

numpy's own scalars are slow, and overflow where compiled code does not. So records are read through
ctypes, and other arrays through memory views. Both give Python's own numbers.
"""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

_MOST_REMEMBERED = 64

# Most bundles are the same from call to call. Holding each one keeps its id its own.
_bundles: dict[int, tuple[Any, Any]] = {}


def run_plain(function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Call a kernel uncompiled, with the result that it would give compiled."""
    return function(*map(_viewed, args))


def forget_bundles() -> None:
    """Let go of the arrays of earlier calls."""
    _bundles.clear()


def _viewed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _numbers(value) if value.dtype.names is None else _records(value)
    if type(value) is tuple:
        return tuple(map(_viewed, value))
    if isinstance(value, tuple):
        if not (known := _bundles.get(id(value))):
            if len(_bundles) >= _MOST_REMEMBERED:
                _bundles.clear()
            known = _bundles[id(value)] = value, tuple.__new__(type(value), map(_viewed, value))
        return known[1]
    return value.item() if isinstance(value, np.generic) else value


def _numbers(array: Any) -> Any:
    """An array over ctypes spells out its byte order, and a memory view cannot index that."""
    is_spelt_out = array.dtype.byteorder in "<>"
    return memoryview(array.view(array.dtype.char) if is_spelt_out else array)


def _records(array: Any) -> Any:
    if array.ndim > 1:
        return [_records(part) for part in array]
    # Ray hands arrays back read-only, and ctypes can view only what it could write.
    return _run_of(array.dtype, len(array)).from_buffer(
        array if array.flags.writeable else array.copy()
    )


@lru_cache(maxsize=256)
def _run_of(dtype: np.dtype[Any], length: int) -> Any:
    return _structure(dtype) * length


@cache
def _structure(dtype: Any) -> Any:
    """An aligned dtype is laid out as C lays out a structure."""
    fields = [(name, np.ctypeslib.as_ctypes_type(dtype[name])) for name in dtype.names]
    return type("Record", (ctypes.Structure,), {"_fields_": fields})
