"""Bring users' arrays to the one type and layout that the kernels are compiled for."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..components import Position
from ..components import _checks as check
from ._errors import InvalidType, InvalidValue
from ._kernels.layout import MAX_CELL, Array

Points = ArrayLike | Sequence[Iterable[float]]  # numpy's own type does not take a `Position`


def floats(name: str, values: Any) -> Array:
    """Return values as a contiguous float64 array of any shape, or raise."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "biufO":
            return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidValue(f"{name} is not an array of numbers of one shape: {error}") from None
    raise InvalidType(f"{name} must hold real numbers, not {array.dtype.name} values")


def pair_array(name: str, values: Any) -> Array:
    """Return values as an (n, 2) array of any floats, or raise."""
    array = floats(name, values)
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InvalidValue(f"{name} must have the shape (n, 2), not {array.shape}")
    return array


def point_array(name: str, values: Any, limit: float = check.MAX_COORDINATE) -> Array:
    """Return values as an (n, 2) array of points, or raise and name the first bad one."""
    array = pair_array(name, values)
    if len(array) and not -limit <= array.min() <= array.max() <= limit:
        bad = int(np.argmin((np.abs(array) <= limit).all(axis=1)))
        check.point(f"{name}[{bad}]", array[bad], limit)
    return array


def vector_array(name: str, values: Any, limit: float = check.MAX_FLOAT) -> Array:
    """Return values as an (n, 2) array of points, none of which may be (0, 0)."""
    array = point_array(name, values, limit)
    nonzero = (array != 0).view(np.uint16)  # both coordinates in one test
    if not nonzero.all():
        bad = int(np.argmin(nonzero))
        check.vector(f"{name}[{bad}]", array[bad])
    return array


def cell_array(name: str, values: Any) -> Array:
    """Return values as a new (n, 2) int64 array of cells, or raise and name a bad one."""
    if not isinstance(values, np.ndarray) and hasattr(values, "__iter__"):
        values = [tuple(cell) if isinstance(cell, Position) else cell for cell in values]
    elif _are_cells(values):  # they need not go through floats and back
        return np.array(values, np.int64, order="C")
    array = point_array(name, values, MAX_CELL)
    cells = array.astype(np.int64)
    if (cells != array).any():
        bad = int(np.argmax((cells != array).any(axis=1)))
        check.cell(f"{name}[{bad}]", array[bad])
    return cells


def _are_cells(values: Any) -> bool:
    if not (type(values) is np.ndarray and values.dtype.kind == "i" and values.shape[1:] == (2,)):
        return False
    return bool(values.min(initial=0) >= -MAX_CELL and values.max(initial=0) <= MAX_CELL)


def same_length(**arrays: Array) -> int:
    """Return the length that the arrays share, or raise."""
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) > 1:
        shapes = ", ".join(f"{name} has the shape {array.shape}" for name, array in arrays.items())
        raise InvalidValue(f"the arrays must be of one length, but {shapes}")
    return max(lengths.values())


def whole_array(name: str, values: Any, least: int, most: int) -> Array:
    """Return a sequence of whole numbers as an int64 array, or raise and name the first bad one."""
    listed = values if isinstance(values, np.ndarray) else _listed(name, values)
    try:
        array = np.asarray(listed)
    except ValueError:
        array = np.array(listed, object)
    if array.ndim != 1:
        raise InvalidValue(f"{name} must have the shape (n,), not {array.shape}")
    if array.dtype.kind in "iu" and (not len(array) or least <= array.min() <= array.max() <= most):
        return np.require(array, np.int64, ["C_CONTIGUOUS", "ALIGNED"])
    checked = [check.whole(f"{name}[{i}]", value, least, most) for i, value in enumerate(listed)]
    return np.array(checked, np.int64)


def _listed(name: str, values: Any) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise InvalidType(f"{name} must be a sequence or an array, not {values!r}")
    return list(values)


def first_of_each_pair(table: Array) -> Array:
    """Sort the columns of a (3, n) array, and keep the first of those that agree in two numbers."""
    table = table.take(np.lexsort(table[::-1]), axis=1)
    is_first = np.ones(table.shape[1], bool)
    is_first[1:] = (table[:2, 1:] != table[:2, :-1]).any(axis=0)
    return table.compress(is_first, axis=1)
