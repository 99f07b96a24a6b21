"""Many values of a packed type, as an array for each field."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidType, InvalidValue, JostleError, counted
from ._packed import check_numbers, checked_number, checked_numbers, layout_of

_Kind = TypeVar("_Kind")
_WIDE = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64, "c": np.complex128}


class Columns(Generic[_Kind]):
    """`Columns` is n values of a packed type, with an array for each field as an attribute.

    A field that is left out takes its default, and one number stands for all n. An index gives one
    value, and a slice, a mask or an array of indexes gives new `Columns`. A world checks the
    numbers when it takes them.
    """

    # A field may have any name, so the fields alone are in `__dict__`.
    __slots__ = ("__dict__", "_kind")
    _kind: type[_Kind]

    def __init__(self, kind: type[_Kind], /, **fields: ArrayLike) -> None:
        checked_layout(kind)
        object.__setattr__(self, "_kind", kind)
        for name, values in (_defaults(kind, fields) | fields).items():
            setattr(self, name, values)
        length = _length_of(self)
        for name, array in vars(self).items():
            if length is not None and array.ndim and len(array) != length:
                has = f"{name} has {counted(len(array), 'row')}"
                raise InvalidValue(f"the columns must be of one length, but {has}, not {length}")
        for name, array in list(vars(self).items()):
            if not array.ndim:
                setattr(self, name, array.copy())

    def __getattr__(self, name: str) -> NDArray[Any]:
        raise AttributeError(f"these columns have no field {name!r}, only {list(vars(self))}")

    def __setattr__(self, name: str, values: ArrayLike) -> None:
        layout = checked_layout(self._kind)
        if name not in (layout.names or ()):
            raise InvalidValue(f"{self._kind.__name__} has no field {name!r}, only {layout.names}")
        if values is not vars(self).get(name):  # as it is after `columns.field += 1`
            array = _widened(name, values, layout[name])
            length = None if array.ndim else _length_of(self)
            vars(self)[name] = array if length is None else np.full(length, array)

    def __len__(self) -> int:
        if (length := _length_of(self)) is None:
            raise InvalidType("these columns have no array, so they stand for any number of values")
        return length

    @overload
    def __getitem__(self, index: int) -> _Kind: ...
    @overload
    def __getitem__(self, index: slice | ArrayLike) -> "Columns[_Kind]": ...
    def __getitem__(self, index: Any) -> Any:
        chosen = {name: x[index] if x.ndim else x for name, x in vars(self).items()}
        if isinstance(index, int | np.integer):
            value = object.__new__(self._kind)  # as a world makes one, with no `__post_init__`
            for name, number in chosen.items():
                object.__setattr__(value, name, np.asarray(number).item())
            check_numbers(value, self._kind)
            return value
        return Columns(self._kind, **chosen)

    def __iter__(self) -> Iterator[_Kind]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return columns_of, (self._kind, dict(vars(self)))

    def __repr__(self) -> str:
        fields = "".join(f", {name}={array!r}" for name, array in vars(self).items())
        return f"Columns({self._kind.__name__}{fields})"


def checked_layout(kind: Any) -> np.dtype[Any]:
    """Return the record of a packed type's fields, or raise for anything else."""
    if not isinstance(kind, type):
        raise InvalidType(f"pass a packed class, not {kind!r}")
    if (layout := layout_of(kind)) is None:
        raise InvalidType(f"{kind.__name__} is not packed: only a class with @packed has columns")
    return layout


def columns_of(kind: type[_Kind], arrays: dict[str, NDArray[Any]]) -> Columns[_Kind]:
    """Wrap an array for each field, with no check and no copy."""
    columns: Columns[_Kind] = object.__new__(Columns)
    object.__setattr__(columns, "_kind", kind)
    vars(columns).update(arrays)
    return columns


def wide_type(dtype: np.dtype[Any]) -> Any:
    """Return the type in which a field's numbers are worked on, so that sums do not wrap round."""
    return _WIDE[dtype.kind]


def kind_in(columns: Columns[_Kind]) -> type[_Kind]:
    """Return the packed type of some columns."""
    return columns._kind


def checked_arrays(columns: Columns[Any], count: int) -> dict[str, NDArray[Any]]:
    """Return each field as `count` numbers of its own type, or raise and name the first bad row."""
    kind, layout, arrays = columns._kind, checked_layout(columns._kind), {}
    for field, array in vars(columns).items():
        if array.ndim and array.shape != (count,):
            needs = f"needs {counted(count, 'row')}"
            raise InvalidValue(f"{kind.__name__}.{field} {needs}, but has {len(array)}")
    try:
        for field in layout.names or ():
            array = getattr(columns, field)
            numbers = checked_numbers(f"{kind.__name__}.{field}", array.reshape(-1), layout[field])
            arrays[field] = numbers if array.ndim else np.broadcast_to(numbers, count)
    except JostleError as error:
        raise _earliest_error(columns, count) or error from None
    return arrays


def _earliest_error(columns: Columns[Any], count: int) -> JostleError | None:
    """Go through the rows in order, since a later field may have an earlier bad one."""
    kind, layout = columns._kind, checked_layout(columns._kind)
    lists = {field: np.broadcast_to(x, count).tolist() for field, x in vars(columns).items()}
    try:
        for row, field in product(range(count), lists):
            checked_number(f"{kind.__name__}.{field}[{row}]", lists[field][row], layout[field])
    except JostleError as error:
        return error
    return None


def _length_of(columns: Columns[Any]) -> int | None:
    return next((len(array) for array in vars(columns).values() if array.ndim), None)


def _defaults(kind: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Return every field in order, with its default if it was not given."""
    values = {}
    for field in dataclasses.fields(kind):
        if field.name in given:
            values[field.name] = given[field.name]
        elif field.default is not dataclasses.MISSING:
            values[field.name] = field.default
        elif field.default_factory is not dataclasses.MISSING:
            values[field.name] = field.default_factory()
        else:
            raise InvalidValue(f"{kind.__name__}.{field.name} has no default, so it must be given")
    return values


def _widened(name: str, values: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return a new array, of the field's wide type if nothing is lost by that."""
    try:
        array = np.array(values := list(values) if isinstance(values, Iterator) else values)
    except ValueError:
        raise InvalidValue(f"{name} must be one number or n, but its rows differ") from None
    if array.ndim > 1:
        raise InvalidValue(f"{name} must have the shape (n,), not {array.shape}")
    if isinstance(values, Sequence) and not _is_faithful(array, dtype):
        return np.array(values, object)
    wide = wide_type(dtype)
    return array.astype(wide, copy=False) if np.can_cast(array.dtype, wide) else array


def _is_faithful(array: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    """Tell whether numpy has kept each item of a list as it was, as far as this field cares."""
    if array.dtype.kind == "f" and dtype.kind in "iu":
        return bool(np.abs(array).max(initial=0) < 2**53)
    return array.dtype.kind in "biuf" or array.dtype.kind == dtype.kind
