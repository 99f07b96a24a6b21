"""Spell any value out as text, for the hash. Stored replays depend on every character of it."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum
from hashlib import blake2b
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...components import Position
from .._entities.treatment import Treatment, is_changeable, needs_copy, refuse_world, treatment
from .._entities.values import attributes_of, is_run_of_values, without_notes
from .._errors import StateError
from .._kernels.layout import Array
from .._storage.built_ins import BUILT_INS
from .copying import is_bare

_NAMED = type, FunctionType, BuiltinFunctionType, ModuleType
_PREVIEW_DEPTH = 4
_SHORT_TEXT, _LEAST_GENERATION = 200, 1 << 18  # in characters
_X87_MANTISSA, _X87_BYTES = 63, 10  # Intel's long double is padded with whatever was in memory
# The prefix tells a later built-in component from a game's own class that had its name first.
_PREFIXED = {
    kind: f"jostle.{kind.__name__}" for kind, b in BUILT_INS.items() if not b.has_bare_name
}


def name_of(named: Any) -> str:
    """Return a type's or a function's bare name: a module is `__main__` in one process only."""
    return _PREFIXED.get(named) or named.__name__


class Speller:
    """A speller writes objects as text. Each mutable one is numbered, and written out once.

    A `literal` one also spells what is no part of the state: see `literal_hash`.
    """

    def __init__(self, literal: bool) -> None:
        self._literal = literal
        self._numbers: dict[int, int] = {}
        self._met: list[object] = []  # holding each keeps its id its own

    def describe(self, value: object, where: str) -> str:
        """Return the text of a value and of the objects that it is the first to lead to."""
        following, kind = len(self._met), type(value)
        if _can_be_a_marker(kind) and not (
            vars(value) or self._literal or id(value) in self._numbers
        ):
            return self._marker(value, name_of(kind), following)
        try:
            texts = [self._text(value)]
            while following < len(self._met):
                texts.append(self._spelt_out(self._met[following], self._text))
                following += 1
        except Exception as error:
            raise StateError(
                f"the {type(value).__name__} {where} cannot be hashed ({error}): declare it, or the"
                " type that it holds, with jostle.engine.shared or jostle.engine.skipped"
            ) from error
        return ";".join(texts)

    def _marker(self, value: object, name: str, number: int) -> str:
        """Spell an instance of a class such as `class Crate: ...`. Most games have many."""
        self._numbers[id(value)] = number
        self._met += value, [], []
        return f"#{number};{name}(tuple(<{name}>),None,#{number + 1},#{number + 2});list();list()"

    def _text(self, value: object) -> str:
        if (leaf := _leaf(value)) is not None:
            return leaf
        if isinstance(value, tuple | Position) or not needs_copy(value, self._literal):
            return self._spelt_out(value, self._text)
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._met)
            self._met.append(value)
        return f"#{self._numbers[id(value)]}"

    def _preview(self, value: object, depth: int = _PREVIEW_DEPTH) -> str:
        """Return enough of a value to sort a set or a dict's keys by."""
        if (leaf := _leaf(value)) is not None:
            return leaf
        below = depth - needs_copy(value, self._literal)
        return (
            self._spelt_out(value, lambda part: self._preview(part, below), sorted) if depth else ""
        )

    def _spelt_out(
        self,
        value: Any,
        text: Callable[[object], str],
        arrange: Callable[[Iterable[str]], list[str]] = list,
    ) -> str:
        """A preview arranges its parts by sorting their text, so it needs no preview itself."""
        order = (lambda _: "") if arrange is sorted else self._preview
        if type(value) in (list, tuple) or isinstance(value, Position):
            parts = list(map(text, value))
        elif isinstance(value, set | frozenset):
            parts = arrange(map(text, sorted(value, key=order)))
        elif type(value) in (dict, defaultdict, Counter):
            parts = arrange(f"{text(key)}:{text(value[key])}" for key in sorted(value, key=order))
        else:
            parts = list(map(text, self._state_of(value)))
        return f"{name_of(value.__class__)}({','.join(parts)})"

    def _state_of(self, value: Any) -> list[Any]:
        kind: type = type(value)
        if described := BUILT_INS.get(kind):
            return sorted(described.stated_fields(value).items())
        if isinstance(value, np.ndarray):
            return _array_state(value if self._literal else _canonical(value))
        if isinstance(
            value, np.random.Generator
        ):  # how it reduces differs between numpy's versions
            return [value.bit_generator.state]
        if is_run_of_values(kind) and not (self._literal or isinstance(value, tuple)):
            attributes = without_notes(value, attributes_of(value))
            return [tuple(value), attributes] if attributes else [tuple(value)]
        if dataclasses.is_dataclass(value) and not isinstance(value, list | dict):
            fields = {f.name: getattr(value, f.name, None) for f in dataclasses.fields(value)}
            others = getattr(value, "__dict__", {})
            return sorted(
                (fields | (others if self._literal else without_notes(value, others))).items()
            )
        refuse_world(kind)
        _, *state = value.__reduce_ex__(4)  # as `copy` sees it; the last two parts are iterators
        if len(state) > 1 and not self._literal:
            state[1] = _state_without_notes(value, state[1])
        return [*state[:2], *(list(items or ()) for items in state[2:4])]


def _can_be_a_marker(kind: type) -> bool:
    return is_changeable(kind) and is_bare(kind) and not hasattr(kind, "__dataclass_fields__")


def _leaf(value: Any) -> str | None:
    """Return the text of a value that has no parts, or None."""
    kind: type = type(value)
    if value is None or kind in (int, float, bool, str, bytes, complex):
        return ascii(value)
    if isinstance(value, np.generic):
        return ascii(value.item())
    if isinstance(value, _NAMED):
        return f"<{name_of(value)}>"
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name or value.value}"
    if treatment(kind) is not Treatment.COPIED:
        return f"<{kind.__name__}>" if treatment(kind) is Treatment.SHARED else "None"
    return None


def _state_without_notes(value: Any, state: Any) -> Any:
    """Return what `__getstate__` would have given if nothing had been noted on the object."""
    if type(state) is tuple and len(state) == 2 and type(state[0]) is dict:  # attributes and slots
        return _state_without_notes(value, state[0]), state[1]
    if type(state) is not dict or (kept := without_notes(value, state)) is state:
        return state
    kind: Any = type(value)
    return kept if kept or kind.__getstate__ is not object.__getstate__ else None


def _array_state(array: Array) -> list[Any]:
    values = array.tolist() if array.dtype.hasobject else blake2b(array.tobytes()).hexdigest()
    return [array.dtype.str, array.shape, values]


def _canonical(array: Array) -> Array:
    """Return the same values in one form: little-endian, with one NaN and with no stray bytes."""
    dtype = array.dtype
    if dtype.hasobject or (dtype.kind in "iuSU" and dtype.isnative):
        return array
    array = getattr(array, "filled", lambda: array)()  # a masked array's bytes are the filled ones
    plain = np.zeros(array.shape, dtype.newbyteorder("<"))
    if dtype.names:
        for name in dtype.names:
            plain[name] = _canonical(array[name])
    elif dtype.kind == "c":
        plain.real, plain.imag = _canonical(array.real), _canonical(array.imag)
    else:
        plain[...] = array.view(np.uint8) != 0 if dtype.kind == "b" else array
    if dtype.kind == "f":
        plain[np.isnan(plain)] = np.nan
    if dtype.kind in "fc" and np.finfo(dtype).nmant == _X87_MANTISSA:
        plain.reshape(-1).view(np.uint8).reshape(-1, np.longdouble().itemsize)[:, _X87_BYTES:] = 0
    return plain


class Texts:
    """`Texts` remembers how values that never change are spelt, since one edit redoes a page.

    It has two generations, and what neither has needed is forgotten.
    """

    def __init__(self) -> None:
        self._new: dict[int, tuple[object, str]] = {}  # holding each value keeps its id its own
        self._old: dict[int, tuple[object, str]] = {}
        self._weight = self._first_weight = 0

    def of(self, value: object, entity: int) -> str:
        if known := self._new.get(id(value)):
            return known[1]
        known = self._old.get(id(value))
        text = known[1] if known else Speller(False).describe(value, f"of entity {entity}")
        if type(value) in BUILT_INS or len(text) > _SHORT_TEXT:
            self._new[id(value)] = value, text
            self._weight += _SHORT_TEXT + len(text)
        return text

    def age(self) -> None:
        """Begin a new generation if this one has grown large. Call it between two hashes."""
        self._first_weight = self._first_weight or self._weight
        if self._weight > 2 * self._first_weight + _LEAST_GENERATION:
            self._old, self._new = self._new, {}
            self._weight = self._first_weight = 0
