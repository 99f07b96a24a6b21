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
from .._entities.entities import Entities
from .._entities.live import LivePosition
from .._entities.treatment import (
    BY_REFERENCE,
    Treatment,
    is_plain_class,
    is_skipped,
    refuse_world,
    treatment,
)
from .._entities.values import (
    COPY_HOOKS,
    attributes_of,
    cache_names,
    is_run_of_values,
    run_of_values,
    set_attributes,
)
from .._errors import StateError

_new_object = vars(copyreg)["__newobj__"]


class Copies(NamedTuple):
    """`Copies` holds batches of objects as they were at one moment."""

    batches: tuple[bytes, ...]
    kept: tuple[Any, ...]  # what the batches refer to by number


def _kept(number: int, copied: bool) -> Any:
    """This stands in the bytes for `_Finder.kept`."""
    raise StateError("the bytes of a snapshot can be read only through the snapshot")


def _live(entity: int, x: int, y: int) -> Any:
    """This stands in the bytes for `_Finder.live`."""
    raise StateError("the bytes of a snapshot can be read only through the snapshot")


_PICKLE_HOOKS = COPY_HOOKS | {"__getnewargs__", "__getnewargs_ex__"}


@cache
def _has_none_of(kind: type, names: frozenset[str]) -> bool:
    return all(names.isdisjoint(vars(base)) for base in kind.__mro__[:-1])


@cache
def is_bare(kind: type) -> bool:
    """Tell whether an instance is nothing but its `__dict__`, with no say in how it is copied."""
    return is_plain_class(kind) and _has_none_of(kind, _PICKLE_HOOKS | {"__slots__"})


class _Freezer(pickle.Pickler):
    """This pickler keeps aside whatever is not to be copied, or knows how to copy itself."""

    def __init__(self, file: io.BytesIO, entities: Entities | None) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.kept: list[Any] = []
        self._entities = entities
        self._plain: set[type] = set()
        self._bare: set[type] = set()

    def reducer_override(self, value: Any) -> Any:
        kind: type = type(value)
        if kind in self._bare:  # what pickle would work out for itself, in a fifth of the time
            return _new_object, (kind,), value.__dict__ or None
        if kind in self._plain or value is _kept or value is _live:
            return NotImplemented
        if treatment(kind) is Treatment.SKIPPED:
            return self._keep(None, False)
        if treatment(kind) is Treatment.SHARED or isinstance(value, BY_REFERENCE):
            return self._keep(value, False)
        refuse_world(kind)
        if kind is LivePosition:
            return self._reduce_view(value)
        if hasattr(kind, "__deepcopy__") and not isinstance(value, np.ndarray | np.generic):
            return self._keep(copy.deepcopy(value), True)
        if is_run_of_values(kind):
            # Pickle would fail on a colour, drop a vector's attributes or call a user's `__new__`.
            state = _copyable_attributes(value) or None
            return run_of_values, (kind, tuple(value)), state, None, None, set_attributes
        if cache_names(kind) and is_plain_class(kind) and _has_none_of(kind, _PICKLE_HOOKS):
            state = _copyable_attributes(value) or None
            return _new_object, (kind,), state, None, None, set_attributes
        (self._bare if is_bare(kind) else self._plain).add(kind)
        return NotImplemented

    def _reduce_view(self, view: LivePosition) -> Any:
        """A view of this world's entity becomes one of the same entity, wherever it is thawed."""
        source, entity = view.shows()
        if source is self._entities:
            return _live, (entity, *view)
        return self._keep(view, False) if isinstance(source, Entities) else NotImplemented

    def _keep(self, value: Any, copied: bool) -> Any:
        self.kept.append(value)
        return _kept, (len(self.kept) - 1, copied)


def _copyable_attributes(value: object) -> dict[str, Any]:
    """Leave out what is cached and would not come back, since it can be worked out again."""
    attributes = attributes_of(value)
    kind: type = type(value)
    for name in cache_names(kind).intersection(attributes):
        if is_skipped(attributes[name]) or not _can_be_pickled(attributes[name]):
            del attributes[name]
    return attributes


def _can_be_pickled(cached: object) -> bool:
    """What is cached may lead back to its owner, so this probe does not look into caches."""
    try:
        _Probe(io.BytesIO(), None).dump(cached)
    except Exception:
        return False
    return True


class _Probe(_Freezer):
    """This pickler only finds out whether an object can be copied."""

    def reducer_override(self, value: Any) -> Any:
        kind: type = type(value)
        return self._keep(None, False) if cache_names(kind) else super().reducer_override(value)


class _Finder:
    """This finds again what the freezer kept aside.

    The unpickler remembers its methods. If they were the unpickler's own, that cycle would keep
    every thawed object alive until the next collection.
    """

    def __init__(self, kept: tuple[Any, ...], entities: Entities) -> None:
        self.views: dict[int, LivePosition] = {}
        self._kept = kept
        self._entities = entities

    def kept(self, number: int, copied: bool) -> Any:
        return copy.deepcopy(self._kept[number]) if copied else self._kept[number]

    def live(self, entity: int, x: int, y: int) -> LivePosition:
        return self.views.setdefault(entity, self._entities.view_for(entity, Position(x, y)))


class _Thawer(pickle.Unpickler):
    """This unpickler puts a finder's methods in place of their stand-ins."""

    def __init__(self, copies: Copies, finder: _Finder) -> None:
        super().__init__(io.BytesIO(b"".join(copies.batches)))
        self._finder = finder

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__:
            return self._finder.kept if name == _kept.__name__ else self._finder.live
        return super().find_class(module, name)


def freeze(
    batches: Iterable[list[Any]], earlier: Sequence[bytes], entities: Entities | None
) -> Copies:
    """Copy batches of objects. Those that come out as an `earlier` one did share its bytes."""
    file = io.BytesIO()
    known = {batch: batch for batch in earlier}
    frozen = []
    freezer = _Freezer(file, entities)
    for batch in batches:
        freezer.dump(batch)
        frozen.append(known.get(made := file.getvalue(), made))
        file.seek(0)
        file.truncate()
    return Copies(tuple(frozen), tuple(freezer.kept))


def thaw(copies: Copies, entities: Entities) -> tuple[list[list[Any]], dict[int, LivePosition]]:
    """Return new objects, batch by batch, and the live views among them for `Entities.attach`."""
    finder = _Finder(copies.kept, entities)
    thawer = _Thawer(copies, finder)
    return [thawer.load() for _ in copies.batches], finder.views


def check_copyable(value: object, where: str) -> None:
    """Raise a `StateError` that names a value and where it is, if it cannot be copied."""
    try:
        freeze([[value]], (), None)
    except Exception as error:
        name = type(value).__name__
        raise StateError(
            f"the {name} {where} cannot be copied ({error}): declare it, or the type that it"
            " holds, with jostle.engine.shared or jostle.engine.skipped"
        ) from error
