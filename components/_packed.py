"""Components of nothing but numbers, which a world keeps in an array for each field."""

import dataclasses
import functools
import math
import typing
from numbers import Complex
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from . import _checks as check
from ._errors import InvalidType, InvalidValue
from ._links import Link

_Kind = TypeVar("_Kind")
_LAYOUT = "__packed_layout__"
_PYTHONS = {int: np.int64, float: np.float64, bool: np.bool_}
NUMBER_TYPES = frozenset("b1 i1 i2 i4 i8 u1 u2 u4 f2 f4 f8 c8 c16".split())  # noqa: SIM905


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def packed(kind: type[_Kind]) -> type[_Kind]:
    """Make a class a frozen dataclass whose values a world keeps in arrays.

    Each field is an `int`, a `float`, a `bool` or one of numpy's types of number but `uint64`. A
    value holds Python's own numbers. `World.get_many` and `add_many` take many as `Columns`.
    """
    if not isinstance(kind, type):
        raise InvalidType(f"packed goes above a class, as @packed, but got {kind!r}")
    if issubclass(kind, Link):
        raise InvalidType(f"{kind.__name__} is a link, and cannot also be packed")
    options = vars(kind).get("__dataclass_params__")
    if options and not (options.frozen and options.eq):
        raise InvalidType(f"{kind.__name__} is a dataclass already: @packed replaces @dataclass")
    made: Any = kind if options else dataclasses.dataclass(frozen=True)(kind)
    setattr(made, _LAYOUT, layout := _layout_for(made))
    for field in dataclasses.fields(made):
        if field.default is not dataclasses.MISSING:
            checked_number(
                f"the default of {kind.__name__}.{field.name}", field.default, layout[field.name]
            )
    unchecked = made.__init__

    @functools.wraps(unchecked)
    def __init__(self: Any, /, *args: Any, **fields: Any) -> None:
        unchecked(self, *args, **fields)
        check_numbers(self, made)
        if type(self) is made and len(getattr(self, "__dict__", ())) > len(layout.names or ()):
            raise InvalidType(f"a world keeps only the fields of a {made.__name__}: use a property")

    made.__init__ = __init__
    return kind


def layout_of(kind: type) -> np.dtype[Any] | None:
    """Return the record of a packed type's fields, or None for any other type."""
    return getattr(kind, "__dict__", {}).get(_LAYOUT)


def check_numbers(value: Any, kind: Any) -> None:
    """Give a packed value the numbers that its arrays would give back, or raise if one cannot."""
    layout = getattr(kind, _LAYOUT)
    for name in layout.names:
        number = checked_number(f"{kind.__name__}.{name}", getattr(value, name), layout[name])
        object.__setattr__(value, name, number)


def checked_numbers(name: str, values: Any, dtype: np.dtype[Any]) -> Any:
    """Return an array as one of this type, or raise and name its first row that does not fit."""
    if values.dtype.kind in "biuf" or values.dtype.kind == dtype.kind:
        with np.errstate(all="ignore"):
            cast = values.astype(dtype, copy=False)
        if not _has_lost_any(values, cast):
            return cast
    return np.array(
        [checked_number(f"{name}[{i}]", x, dtype) for i, x in enumerate(values.tolist())], dtype
    )


def _has_lost_any(values: Any, cast: Any) -> bool:
    if cast is values:
        return False
    if cast.dtype.kind in "fc":  # rounding is no loss, but overflow is
        return bool((np.isinf(cast) != np.isinf(values)).any())
    # Compared as floats, 2^63 would equal the greatest int64.
    is_vast = values.dtype.kind == "f" and np.abs(values).max(initial=0) >= np.float64(2**63)
    return bool(is_vast or (cast != values).any())


def checked_number(name: str, value: Any, dtype: np.dtype[Any]) -> Any:
    """Return a number as an array of this type would give it back, or raise."""
    value = value.item() if isinstance(value, np.generic) else value
    if dtype.kind == "b":
        return check.flag(name, value)
    if dtype.kind in "iu":
        return int(check.whole(name, value, *_bounds_of(dtype)))
    if dtype.kind == "f" or not isinstance(value, Complex):
        value = check.real(name, value)
    if dtype.char == "d":
        return value
    with np.errstate(over="ignore"):
        rounded = dtype.type(value).item()
    if math.isinf(abs(rounded)) and not math.isinf(abs(value)):
        raise InvalidValue(f"{name} {value} is out of range: it is too large for a {dtype.name}")
    return rounded


@functools.cache
def _bounds_of(dtype: np.dtype[Any]) -> tuple[int, int]:
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


def _layout_for(kind: Any) -> np.dtype[Any]:
    try:
        hints = typing.get_type_hints(kind, localns={kind.__name__: kind})
    except NameError as error:
        raise InvalidType(f"a field of {kind.__name__} has an unknown type: {error}") from None
    names = [field.name for field in dataclasses.fields(kind)]
    return np.dtype([(name, _dtype_for(f"{kind.__name__}.{name}", hints[name])) for name in names])


def _dtype_for(name: str, hint: Any) -> np.dtype[Any]:
    if name.endswith("._kind"):
        raise InvalidType(f"{name} needs another name, since Columns has an attribute of that one")
    if typing.get_origin(hint) is typing.Final:
        (hint,) = typing.get_args(hint)
    while isinstance(hint, typing.NewType):
        hint = hint.__supertype__
    scalar = _PYTHONS.get(hint, hint)
    if scalar not in np.sctypeDict.values():
        advice = "keep other data in an ordinary component, and name an entity with a Link"
        shown = hint.__name__ if isinstance(hint, type) else hint
        raise InvalidType(f"{name} is a {shown}, but must be an int, a float or a bool: {advice}")
    dtype: np.dtype[Any] = np.dtype(scalar)
    if dtype.str[1:] not in NUMBER_TYPES:
        advice = "use int" if dtype.kind == "u" else "use int, float, bool or a narrower number"
        raise InvalidType(f"{name} is a {dtype.name}, which cannot be packed: {advice}")
    return dtype
