"""A digest of a world's state that depends on values alone: not on addresses, seeds or history."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum
from hashlib import blake2b
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from ...components import Position
from .._errors import StateError
from .._space.contacts import contact_set
from .copying import Treatment, needs_copy, refuse_world, treatment
from .pages import Roster
from .snapshots import kept_resources

if TYPE_CHECKING:
    from .._world import World

_NAMED = type, FunctionType, BuiltinFunctionType, ModuleType
_PREVIEW_DEPTH = 4


def hash_state(world: "World", *, tick: bool = True, pushes: bool = True) -> str:
    pages, live, graph = world._pages.current(), world._entities.parts, _Graph()
    digest = blake2b(digest_size=16)
    for page in pages.values():
        digest.update(_roster_digest(page.roster) + page.positions)
        for entity, kind in sorted(page.roster.loose, key=lambda p: (p[0], p[1].__name__)):
            text = graph.describe(live[entity][kind], f"of entity {entity}")
            digest.update(f"{entity}:{text}".encode())
    rest = (
        world.tick if tick else None,
        world._entities.context.next_id,
        sorted((entity, way.name, strength) for entity, way, strength in world._pushes if pushes),
        sorted(map(tuple, contact_set(world._contacts))),
    )
    digest.update(f"{rest}{graph.describe(kept_resources(world), 'of resources')}".encode())
    return digest.hexdigest()


def _roster_digest(roster: Roster) -> bytes:
    if not roster.digest:
        texts: dict[int, str] = {}  # one value often serves many entities
        digest = blake2b(digest_size=16)
        for entity, parts in sorted(roster.parts.items()):
            for value in parts.values():
                if id(value) not in texts:
                    texts[id(value)] = _Graph().describe(value, f"of entity {entity}")
            named = sorted(kind.__name__ + texts[id(value)] for kind, value in parts.items())
            digest.update(f"{entity}:{named}".encode())
        roster.digest = digest.digest()
    return roster.digest


class _Graph:
    """Objects as text. Each mutable one is numbered when first met, and written out once."""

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
    """Types go by their bare names, since a module is `__main__` in one process only."""
    kind: type = type(value)
    if value is None or kind in (int, float, bool, str, bytes, complex):
        return ascii(value)
    if isinstance(value, np.generic):
        return ascii(value.item())
    if isinstance(value, _NAMED):
        return f"<{value.__name__}>"
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name or value.value}"
    if treatment(kind) is not Treatment.COPIED:
        return f"<{kind.__name__}>" if treatment(kind) is Treatment.SHARED else "None"
    return None


def _spelt_out(
    value: Any, text: Callable[[object], str], arrange: Callable[[Iterable[str]], list[str]] = list
) -> str:
    """A preview arranges its parts by sorting their text, so that it needs no preview itself."""
    name, unordered = value.__class__.__name__, (lambda _: "") if arrange is sorted else _preview
    if type(value) in (list, tuple) or isinstance(value, Position):
        parts = list(map(text, value))
    elif isinstance(value, set | frozenset):
        parts = arrange(map(text, sorted(value, key=unordered)))
    elif type(value) in (dict, defaultdict, Counter):
        parts = arrange(f"{text(key)}:{text(value[key])}" for key in sorted(value, key=unordered))
    else:
        parts = list(map(text, _state_of(value)))
    return f"{name}({','.join(parts)})"


def _state_of(value: Any) -> list[Any]:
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
