"""How a snapshot treats a user's own object: it is copied, shared or skipped."""

import dataclasses
from collections.abc import Iterable
from enum import Enum
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from ...components import Link
from ...components._packed import layout_of
from .._errors import InvalidType, InvalidValue, StateError
from .._storage.built_ins import BUILT_IN_TYPES
from .values import without_notes

_Class = TypeVar("_Class", bound=type)


class Treatment(Enum):
    """`Treatment` says what snapshots, hashes and saves do with the instances of a type."""

    COPIED = "copied"
    SHARED = "shared"
    SKIPPED = "skipped"


class StateOwner:
    """`StateOwner` marks `World` for the layers below it, which cannot import it."""

    __slots__ = ()


declared: dict[type, Treatment] = {}
BY_REFERENCE = type, FunctionType, BuiltinFunctionType, ModuleType, Enum
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # CPython's flags of a type
_SCALARS = frozenset({int, float, complex, bool, str, bytes, type(None)})
_ATOMS = _SCALARS | {range}
_FEW = 32


def shared(kind: _Class) -> _Class:
    """Declare that snapshots and forks refer to instances of a type instead of copying them.

    Use it as a class decorator, or call it on another's type: `shared(pygame.Surface)`. Undo does
    not reach inside such an object, and the state hash counts only its type.
    """
    return _declare(kind, Treatment.SHARED)


def skipped(kind: _Class) -> _Class:
    """Declare that a type is no part of the state: snapshots, hashes and saves leave it out.

    `restore` leaves such components and resources as they are, on the entities that remain.
    Inside another component, one comes back as None.
    """
    return _declare(kind, Treatment.SKIPPED)


def _is_always_state(kind: type) -> bool:
    return layout_of(kind) is not None or issubclass(kind, Link)


def _declare(kind: _Class, how: Treatment) -> _Class:
    if not isinstance(kind, type):
        raise InvalidType(f"only a class can be declared {how.value}, not {kind!r}")
    if kind in BUILT_IN_TYPES or kind.__module__ == "builtins":
        raise InvalidValue(f"{kind.__name__} is built in, and cannot be declared {how.value}")
    if _is_always_state(kind):
        raise InvalidValue(
            f"{kind.__name__} is packed or a link, and cannot be declared {how.value}"
        )
    if declared.setdefault(kind, how) is not how:
        raise InvalidValue(f"{kind.__name__} is already declared {declared[kind].value}")
    treatment.cache_clear()
    is_changeable.cache_clear()
    return kind


@cache
def treatment(kind: type) -> Treatment:
    """Return how a type is treated: as the nearest of its bases is declared, or else copied."""
    if _is_always_state(kind):
        return Treatment.COPIED
    return next((declared[base] for base in kind.__mro__ if base in declared), Treatment.COPIED)


@cache
def _frozen_fields(kind: type) -> tuple[str, ...] | None:
    """None unless it is a frozen dataclass that compares by value, and so has no identity."""
    options = vars(kind).get("__dataclass_params__")
    if dataclasses.is_dataclass(kind) and options and options.frozen and options.eq:
        is_container = issubclass(kind, list | dict | set)
        return None if is_container else tuple(field.name for field in dataclasses.fields(kind))
    return None


@cache
def is_changeable(kind: type) -> bool:
    """Tell whether `needs_copy` holds for every instance of a type, whatever the instance has."""
    is_constant = kind in _ATOMS or kind in BUILT_IN_TYPES or _frozen_fields(kind) is not None
    might_be = issubclass(kind, (*BY_REFERENCE, np.number, np.bool_, tuple, frozenset))
    return not (is_constant or might_be) and treatment(kind) is Treatment.COPIED


def is_few_atoms(mapping: dict[Any, Any]) -> bool:
    """Tell whether a dict has only a few numbers and strings, as most games' resources do."""
    for key, value in mapping.items():
        if type(value) not in _SCALARS or type(key) not in _SCALARS:
            return False
    return len(mapping) <= _FEW


def is_skipped(value: object) -> bool:
    """Tell whether a value is no part of the state."""
    kind: type = type(value)
    return treatment(kind) is Treatment.SKIPPED


def needs_copy(value: object, count_notes: bool = False) -> bool:
    """Tell whether a snapshot must copy a value: it can change, and is not shared or skipped.

    What a frozen object has cached makes no difference, unless `count_notes`.
    """
    kind: type = type(value)
    if (
        kind in _ATOMS
        or kind in BUILT_IN_TYPES
        or isinstance(value, (*BY_REFERENCE, np.number, np.bool_))
    ):
        return False
    if treatment(kind) is not Treatment.COPIED:
        return False
    if isinstance(value, tuple | frozenset) and not hasattr(value, "__dict__"):
        parts: Iterable[object] = value
    elif (names := _frozen_fields(kind)) is None:
        return True
    else:
        attributes = getattr(value, "__dict__", {})
        others = attributes if count_notes else without_notes(value, attributes)
        parts = (getattr(value, name, None) for name in {*names, *others})
    return any(needs_copy(part, count_notes) or is_skipped(part) for part in parts)


def refuse_world(kind: type) -> None:
    """Raise if the type is a world, since copying one from within its state would never end."""
    if issubclass(kind, StateOwner):
        raise StateError("it holds a World, and state must refer only to entities")


def is_plain_class(kind: Any) -> bool:
    """Tell whether a class is all written in Python, so that its attributes are its state."""
    flags = [base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) for base in kind.__mro__[:-1]]
    return set(flags) == {_HEAP_TYPE} and kind.__new__ is object.__new__
