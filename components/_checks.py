"""Turn what users pass into plain numbers, or say what is wrong with it."""

import math
import operator
import sys
from numbers import Real
from typing import Any

from ._errors import InvalidType, InvalidValue

ALL: int = 0xFFFF_FFFF
"""The mask that meets every one of the 32 layers."""

MAX_CELL = 1 << 30
MAX_AMOUNT = (1 << 31) - 1  # so that sums over any number of bodies fit 64 bits
MAX_ID = (1 << 56) - 1  # kernels pack a cause or a direction beside an id
MAX_COORDINATE = 1e15  # beyond it, floats can no longer tell neighbouring cells apart
MAX_FLOAT = sys.float_info.max

Cell = tuple[int, int]
Point = tuple[float, float]


def whole(name: str, value: Any, low: int, high: int) -> int:
    """Return a value as an int from `low` to `high`, or raise. A float must have no fraction."""
    if type(value) is not int:
        try:
            value = operator.index(value)
        except TypeError:
            if not real(name, value).is_integer():
                raise InvalidValue(f"{name} must be a whole number, not {value}") from None
            value = int(value)
    if not low <= value <= high:
        limit = "not be negative" if low == 0 and value < 0 else f"be from {low} to {high}"
        raise InvalidValue(f"{name} {value} is out of range: it must {limit}")
    return value  # type: ignore[no-any-return]


def real(name: str, value: Any) -> float:
    """Return a value as a float, or raise."""
    if not isinstance(value, float | int | Real):
        raise InvalidType(f"{name} must be a number, not {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise InvalidValue(f"{name} is out of range: it is too large for a float") from None


def flag(name: str, value: Any) -> bool:
    """Return a value as a bool, or raise if it is neither true nor false."""
    if value not in (True, False):
        raise InvalidType(f"{name} must be True or False, not {value!r}")
    return bool(value)


def amount(name: str, value: Any) -> int:
    """Return a strength, a weight or a count, which is a whole number that is not negative."""
    if type(value) is int and 0 <= value <= MAX_AMOUNT:  # the common case spares a call
        return value
    return whole(name, value, 0, MAX_AMOUNT)


def entity_id(name: str, value: Any) -> int:
    """Return a whole number that can be the id of an entity, or raise."""
    return whole(name, value, 0, MAX_ID)


def entity_ids(name: str, values: Any) -> list[int]:
    """Return some entities' ids as a sorted list, or raise."""
    if not hasattr(values, "__iter__"):
        raise InvalidType(f"{name} must be a list of entities, such as [{values!r}]")
    return sorted([entity_id(f"an entity in {name}", value) for value in values])


def layers(name: str, value: Any) -> int:
    """Return a set of layers as 32 bits.

    Negative values wrap, so that `~GLASS` means every layer but that one.
    """
    return whole(name, value, ~ALL, ALL) & ALL


def pair(name: str, value: Any) -> tuple[Any, Any]:
    """Return the two parts of a value, or raise if it has another number of them."""
    try:
        x, y = value
    except TypeError:
        raise InvalidType(f"{name} must be a pair (x, y), not {value!r}") from None
    except ValueError:
        raise InvalidValue(f"{name} must be a pair (x, y), not {value!r}") from None
    return x, y


def cell(name: str, value: Any) -> Cell:
    """Return a value as a cell that is within the grid, or raise."""
    try:
        x, y = value
    except (TypeError, ValueError):
        x, y = pair(name, value)  # which says what is wrong
    if type(x) is type(y) is int and abs(x) <= MAX_CELL >= abs(y):
        return x, y
    return whole(f"{name} x", x, -MAX_CELL, MAX_CELL), whole(f"{name} y", y, -MAX_CELL, MAX_CELL)


def point(name: str, value: Any, limit: float = MAX_COORDINATE) -> Point:
    """Return a value as two finite floats within the limit, or raise."""
    x, y = pair(name, value)
    if not type(x) is type(y) is float:
        x, y = real(name, x), real(name, y)
    if not abs(x) <= limit >= abs(y):
        if not (math.isfinite(x) and math.isfinite(y)):
            raise InvalidValue(f"{name} {x, y} must be finite, with no NaN or infinity")
        raise InvalidValue(f"{name} {x, y} is out of range: the limit is {limit:g} either way")
    return x + 0.0, y + 0.0  # equal values must hash and save alike, so drop the sign of zero


def vector(name: str, value: Any, limit: float = MAX_FLOAT) -> Point:
    """Return a value as a point other than (0, 0), or raise."""
    x, y = point(name, value, limit)
    if x == y == 0:
        raise InvalidValue(f"{name} {x, y} is zero, so it points nowhere")
    return x, y


def distance(name: str, value: Any) -> float:
    """Return a value as a float that is not negative, or raise. It may be infinite."""
    length = real(name, value)
    if not length >= 0:
        raise InvalidValue(f"{name} must not be negative or NaN, but is {value}")
    return length + 0.0


def set_fields(component: object, **fields: object) -> None:
    """Store checked values on a frozen dataclass."""
    for name, value in fields.items():
        object.__setattr__(component, name, value)
