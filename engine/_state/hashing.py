"""A digest of a world's state that depends on values alone: not on addresses, seeds or history."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum
from hashlib import blake2b
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...components import Position
from .._entities.state import FACTS, State
from .._entities.treatment import Treatment, needs_copy, refuse_world, treatment
from .._errors import StateError
from .._storage.built_ins import BUILT_INS
from .pages import Pages, Roster

_NAMED = type, FunctionType, BuiltinFunctionType, ModuleType
_PREVIEW_DEPTH = 4
# The prefix tells a later built-in component from a game's own class that had its name first.
_PREFIXED = {
    kind: f"jostle.{kind.__name__}" for kind, b in BUILT_INS.items() if not b.has_bare_name
}


def hash_state(state: State, pages: Pages, **stand_ins: object) -> str:
    """Return the state's digest. A keyword leaves that fact out, and gives what stands for it."""
    current, live = pages.current(), state.entities.parts
    graph = _Graph()
    digest = blake2b(digest_size=16)
    for page in current.values():
        digest.update(_roster_digest(page.roster) + page.positions)
        for entity, kind in sorted(page.roster.loose, key=lambda p: (p[0], p[1].__name__)):
            text = graph.describe(live[entity][kind], f"of entity {entity}")
            digest.update(f"{entity}:{text}".encode())
    facts = {fact.name: fact.hashed(getattr(state, fact.name)) for fact in FACTS} | stand_ins
    resources = graph.describe(state.kept_resources(), "of resources")
    digest.update(f"{tuple(facts.values())}{resources}".encode())
    return digest.hexdigest()


def _name_of(named: Any) -> str:
    """Types go by their bare names, since a module is `__main__` in one process only."""
    return _PREFIXED.get(named) or named.__name__


def _roster_digest(roster: Roster) -> bytes:
    if not roster.digest:
        texts: dict[int, str] = {}  # one value often serves many entities
        digest = blake2b(digest_size=16)
        for entity, parts in sorted(roster.parts.items()):
            for value in parts.values():
                if id(value) not in texts:
                    texts[id(value)] = _Graph().describe(value, f"of entity {entity}")
            named = sorted(_name_of(kind) + texts[id(value)] for kind, value in parts.items())
            digest.update(f"{entity}:{named}".encode())
        roster.digest = digest.digest()
    return roster.digest


class _Graph:
    """The graph writes objects as text. Each mutable one is numbered, and written out once."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._met: list[object] = []  # holding each keeps its id its own

    def describe(self, value: object, where: str) -> str:
        first = len(self._met)
        try:
            texts = [self._text(value)]
            while (following := first + len(texts) - 1) < len(self._met):
                texts.append(_spelt_out(self._met[following], self._text))
        except Exception as error:
            raise StateError(
                f"the {type(value).__name__} {where} cannot be hashed ({error}): declare it, or the"
                " type that it holds, with jostle.engine.shared or jostle.engine.skipped"
            ) from error
        return ";".join(texts)

    def _text(self, value: object) -> str:
        if (leaf := _leaf(value)) is not None:
            return leaf
        if isinstance(value, tuple | Position) or not needs_copy(value):
            return _spelt_out(value, self._text)
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._met)
            self._met.append(value)
        return f"#{self._numbers[id(value)]}"


def _preview(value: object, depth: int = _PREVIEW_DEPTH) -> str:
    """Enough of a value to sort a set or a dict's keys by."""
    if (leaf := _leaf(value)) is not None:
        return leaf
    below = depth - needs_copy(value)
    return _spelt_out(value, lambda part: _preview(part, below), sorted) if depth else ""


def _leaf(value: Any) -> str | None:
    """Return the text of a value that has no parts, or None."""
    kind: type = type(value)
    if value is None or kind in (int, float, bool, str, bytes, complex):
        return ascii(value)
    if isinstance(value, np.generic):
        return ascii(value.item())
    if isinstance(value, _NAMED):
        return f"<{_name_of(value)}>"
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name or value.value}"
    if treatment(kind) is not Treatment.COPIED:
        return f"<{kind.__name__}>" if treatment(kind) is Treatment.SHARED else "None"
    return None


def _spelt_out(
    value: Any, text: Callable[[object], str], arrange: Callable[[Iterable[str]], list[str]] = list
) -> str:
    """A preview arranges its parts by sorting their text, so that it needs no preview itself."""
    unordered = (lambda _: "") if arrange is sorted else _preview
    if type(value) in (list, tuple) or isinstance(value, Position):
        parts = list(map(text, value))
    elif isinstance(value, set | frozenset):
        parts = arrange(map(text, sorted(value, key=unordered)))
    elif type(value) in (dict, defaultdict, Counter):
        parts = arrange(f"{text(key)}:{text(value[key])}" for key in sorted(value, key=unordered))
    else:
        parts = list(map(text, _state_of(value)))
    return f"{_name_of(value.__class__)}({','.join(parts)})"


def _state_of(value: Any) -> list[Any]:
    if described := BUILT_INS.get(type(value)):
        return sorted(described.stated_fields(value).items())
    if isinstance(value, np.ndarray):
        plain = value.tolist() if value.dtype.hasobject else blake2b(value.tobytes()).hexdigest()
        return [value.dtype.str, value.shape, plain]
    if isinstance(value, np.random.Generator):  # how it reduces differs between numpy's versions
        return [value.bit_generator.state]
    if dataclasses.is_dataclass(value) and not isinstance(value, list | dict):
        fields = {
            field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)
        }
        return sorted((fields | getattr(value, "__dict__", {})).items())
    refuse_world(type(value))
    _, *state = value.__reduce_ex__(4)  # as `copy` sees it; the last two parts are iterators
    return [*state[:2], *(list(items or ()) for items in state[2:4])]
