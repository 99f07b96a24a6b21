"""How snapshots treat users' own objects: copied, shared or skipped.

Copies are made with pickle, in memory only. One pickler walks all the objects, so cycles and
shared references survive; its bytes are immutable, measurable, and equal when nothing has changed.
Saves never use it.
"""

import copy
import copyreg
import dataclasses
import io
import pickle
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...components import Position
from .._errors import InvalidType, InvalidValue, StateError
from .._storage.store import BUILT_IN_TYPES

T = TypeVar("T", bound=type)


class Treatment(Enum):
    COPIED = "copied"
    SHARED = "shared"
    SKIPPED = "skipped"


declared: dict[type, Treatment] = {}
_new_object = vars(copyreg)["__newobj__"]
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None), range})
_BY_REFERENCE = type, FunctionType, BuiltinFunctionType, ModuleType, Enum


def shared(kind: T) -> T:
    """Declare that snapshots and forks refer to instances of a type instead of copying them.

    Use it as a class decorator, or call it on another's type: `shared(pygame.Surface)`. Undo does
    not reach inside such an object, and the state hash counts only its type.
    """
    return _declare(kind, Treatment.SHARED)


def skipped(kind: T) -> T:
    """Declare that a type is no part of the state: snapshots, hashes and saves leave it out.

    `restore` leaves such components and resources as they are, on the entities that remain.
    Inside another component, one comes back as None.
    """
    return _declare(kind, Treatment.SKIPPED)


def _declare(kind: T, how: Treatment) -> T:
    if not isinstance(kind, type):
        raise InvalidType(f"only a class can be declared {how.value}, not {kind!r}")
    if kind in BUILT_IN_TYPES or kind.__module__ == "builtins":
        raise InvalidValue(f"{kind.__name__} is built in, and cannot be declared {how.value}")
    if declared.setdefault(kind, how) is not how:
        raise InvalidValue(f"{kind.__name__} is already declared {declared[kind].value}")
    treatment.cache_clear()
    return kind


@cache
def treatment(kind: type) -> Treatment:
    return next((declared[base] for base in kind.__mro__ if base in declared), Treatment.COPIED)


@cache
def _frozen_fields(kind: type) -> tuple[str, ...] | None:
    """None unless it is a frozen dataclass that compares by value, and so has no identity."""
    options = vars(kind).get("__dataclass_params__")
    if dataclasses.is_dataclass(kind) and options and options.frozen and options.eq:
        is_container = issubclass(kind, list | dict | set)
        return None if is_container else tuple(field.name for field in dataclasses.fields(kind))
    return None


def needs_copy(value: object) -> bool:
    """False for what can never change, and for what is declared not to be copied."""
    kind: type = type(value)
    if (
        kind in _ATOMS
        or kind in BUILT_IN_TYPES
        or isinstance(value, (*_BY_REFERENCE, np.number, np.bool_))
    ):
        return False
    if treatment(kind) is not Treatment.COPIED:
        return False
    if isinstance(value, tuple | frozenset) and not hasattr(value, "__dict__"):
        return any(map(_is_loose, value))
    if (names := _frozen_fields(kind)) is None:
        return True
    return any(
        _is_loose(getattr(value, name, None)) for name in {*names, *getattr(value, "__dict__", ())}
    )


def _is_loose(value: object) -> bool:
    kind: type = type(value)
    return needs_copy(value) or treatment(kind) is Treatment.SKIPPED


def refuse_world(kind: type) -> None:
    """Copying a world from within its own state would never end."""
    if hasattr(kind, "_is_a_world"):
        raise StateError("it holds a World, and state must refer only to entities")


class Copies(NamedTuple):
    """Batches of objects as they were at one moment."""

    batches: tuple[bytes, ...]
    kept: tuple[Any, ...]  # what the batches refer to by number


def _kept(number: int, copied: bool) -> Any:
    """Stands in the bytes for `_Thawer.kept`."""
    raise StateError("the bytes of a snapshot can be read only through the snapshot")


def is_plain_class(kind: Any) -> bool:
    """Written in Python from top to bottom, so that its attributes are all its state."""
    flags = [base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) for base in kind.__mro__[:-1]]
    return set(flags) == {_HEAP_TYPE} and kind.__new__ is object.__new__


@cache
def _is_bare(kind: type) -> bool:
    """Whether an instance is nothing but its `__dict__`, with no say in how it is copied."""
    hooks = {"__reduce__", "__reduce_ex__", "__getstate__", "__slots__"}
    hooks |= {"__getnewargs__", "__getnewargs_ex__", "__deepcopy__"}
    return is_plain_class(kind) and all(hooks.isdisjoint(vars(b)) for b in kind.__mro__[:-1])


class _Freezer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.kept: list[Any] = []
        self._plain: set[type] = set()
        self._bare: set[type] = set()

    def reducer_override(self, value: Any) -> Any:
        kind: type = type(value)
        if kind in self._bare:  # what pickle would work out for itself, in a fifth of the time
            return _new_object, (kind,), value.__dict__ or None
        if kind in self._plain or value is _kept:
            return NotImplemented
        if treatment(kind) is Treatment.SKIPPED:
            return self._keep(None, False)
        if treatment(kind) is Treatment.SHARED or isinstance(value, _BY_REFERENCE):
            return self._keep(value, False)
        refuse_world(kind)
        if hasattr(kind, "__deepcopy__") and not isinstance(
            value, np.ndarray | np.generic | Position
        ):
            return self._keep(copy.deepcopy(value), True)
        (self._bare if _is_bare(kind) else self._plain).add(kind)
        return NotImplemented

    def _keep(self, value: Any, copied: bool) -> Any:
        self.kept.append(value)
        return _kept, (len(self.kept) - 1, copied)


class _Thawer(pickle.Unpickler):
    def __init__(self, copies: Copies) -> None:
        super().__init__(io.BytesIO(b"".join(copies.batches)))
        self._kept = copies.kept

    def find_class(self, module: str, name: str) -> Any:
        return (
            self.kept if (module, name) == (__name__, "_kept") else super().find_class(module, name)
        )

    def kept(self, number: int, copied: bool) -> Any:
        return copy.deepcopy(self._kept[number]) if copied else self._kept[number]


def freeze(batches: Iterable[list[Any]], earlier: Sequence[bytes]) -> Copies:
    """Batches that come out as an `earlier` one did share its bytes."""
    file, known, frozen = io.BytesIO(), {batch: batch for batch in earlier}, []
    freezer = _Freezer(file)
    for batch in batches:
        freezer.dump(batch)
        frozen.append(known.get(made := file.getvalue(), made))
        file.seek(0)
        file.truncate()
    return Copies(tuple(frozen), tuple(freezer.kept))


def thaw(copies: Copies) -> list[list[Any]]:
    thawer = _Thawer(copies)
    return [thawer.load() for _ in copies.batches]


def check_copyable(value: object, where: str) -> None:
    try:
        freeze([[value]], ())
    except Exception as error:
        name = type(value).__name__
        raise StateError(
            f"the {name} {where} cannot be copied ({error}): declare it, or the type that it"
            " holds, with jostle.engine.shared or jostle.engine.skipped"
        ) from error
