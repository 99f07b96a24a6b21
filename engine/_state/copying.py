"""Copy users' mutable objects for a snapshot.

Copies are made with pickle, in memory only. One pickler walks all the objects, so cycles and
shared references survive; its bytes are immutable, measurable, and equal when nothing has changed.
Saves never use it.
"""

import copy
import copyreg
import io
import pickle
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...components import Position
from .._entities.treatment import BY_REFERENCE, Treatment, is_plain_class, refuse_world, treatment
from .._errors import StateError

_new_object = vars(copyreg)["__newobj__"]


class Copies(NamedTuple):
    """`Copies` holds batches of objects as they were at one moment."""

    batches: tuple[bytes, ...]
    kept: tuple[Any, ...]  # what the batches refer to by number


def _kept(number: int, copied: bool) -> Any:
    """Stands in the bytes for `_Thawer.kept`."""
    raise StateError("the bytes of a snapshot can be read only through the snapshot")


@cache
def _is_bare(kind: type) -> bool:
    """Whether an instance is nothing but its `__dict__`, with no say in how it is copied."""
    hooks = {"__reduce__", "__reduce_ex__", "__getstate__", "__slots__"}
    hooks |= {"__getnewargs__", "__getnewargs_ex__", "__deepcopy__"}
    return is_plain_class(kind) and all(hooks.isdisjoint(vars(b)) for b in kind.__mro__[:-1])


class _Freezer(pickle.Pickler):
    """This pickler keeps aside whatever is not to be copied, or knows how to copy itself."""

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
        if treatment(kind) is Treatment.SHARED or isinstance(value, BY_REFERENCE):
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
    """This unpickler finds again what the freezer kept aside."""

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
    """Copy batches of objects. Those that come out as an `earlier` one did share its bytes."""
    file = io.BytesIO()
    known = {batch: batch for batch in earlier}
    frozen = []
    freezer = _Freezer(file)
    for batch in batches:
        freezer.dump(batch)
        frozen.append(known.get(made := file.getvalue(), made))
        file.seek(0)
        file.truncate()
    return Copies(tuple(frozen), tuple(freezer.kept))


def thaw(copies: Copies) -> list[list[Any]]:
    """Return new objects, batch by batch, as they were when they were frozen."""
    thawer = _Thawer(copies)
    return [thawer.load() for _ in copies.batches]


def check_copyable(value: object, where: str) -> None:
    """Raise a `StateError` that names a value and where it is, if it cannot be copied."""
    try:
        freeze([[value]], ())
    except Exception as error:
        name = type(value).__name__
        raise StateError(
            f"the {name} {where} cannot be copied ({error}): declare it, or the type that it"
            " holds, with jostle.engine.shared or jostle.engine.skipped"
        ) from error
