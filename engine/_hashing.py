"""A digest of a world's state that depends on values alone: not on addresses, seeds or history."""

import dataclasses
import functools
from collections.abc import Iterable
from enum import Enum
from hashlib import blake2b
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..components import Position
from ._contacts import contact_set
from ._copying import Treatment, treatment
from ._errors import StateError
from ._pages import Roster
from ._snapshots import kept_resources

if TYPE_CHECKING:
    from ._world import World

_NAMED = type, FunctionType, BuiltinFunctionType, ModuleType


def hash_state(world: "World", tick: bool) -> str:
    pages, live = world._pages.current(), world._entities.parts
    digest = blake2b(digest_size=16)
    for page in pages.values():
        digest.update(_roster_digest(page.roster) + page.positions)
        for text in sorted(
            f"{entity}:{_checked(live[entity][kind], f'of entity {entity}')};"
            for entity, kind in page.roster.loose
        ):
            digest.update(text.encode())
    rest = (
        world.tick if tick else None,
        world._entities.context.next_id,
        sorted((entity, direction.name, strength) for entity, direction, strength in world._pushes),
        sorted(map(tuple, contact_set(world._contacts))),
    )
    digest.update(f"{rest}{_checked(kept_resources(world), 'of resources')}".encode())
    return digest.hexdigest()


def _roster_digest(roster: Roster) -> bytes:
    if not roster.digest:
        texts: dict[int, str] = {}  # one value often serves many entities
        digest = blake2b(digest_size=16)
        for entity, parts in sorted(roster.parts.items()):
            for value in parts.values():
                if id(value) not in texts:
                    texts[id(value)] = _checked(value, f"of entity {entity}")
            named = sorted(kind.__name__ + texts[id(value)] for kind, value in parts.items())
            digest.update(f"{entity}:{named}".encode())
        roster.digest = digest.digest()
    return roster.digest


def _checked(value: object, where: str) -> str:
    try:
        return _text(value, [])
    except Exception as error:
        raise StateError(
            f"the {type(value).__name__} {where} cannot be hashed ({error}): declare it, or the"
            " type that it holds, with jostle.engine.shared or jostle.engine.skipped"
        ) from error


def _text(value: Any, within: list[int]) -> str:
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
    if id(value) in within:
        return f"<cycle {within.index(id(value))}>"
    name = "Position" if isinstance(value, Position) else kind.__name__
    return f"{name}({','.join(_contents(value, [*within, id(value)]))})"


def _contents(value: Any, within: list[int]) -> Iterable[str]:
    text = functools.partial(_text, within=within)
    if type(value) in (list, tuple) or isinstance(value, Position):
        return map(text, value)
    if isinstance(value, set | frozenset):
        return sorted(map(text, value))
    if type(value) is dict:
        return sorted(f"{text(key)}:{text(item)}" for key, item in value.items())
    if isinstance(value, np.ndarray):
        plain = (
            text(value.tolist()) if value.dtype.hasobject else blake2b(value.tobytes()).hexdigest()
        )
        return value.dtype.str, str(value.shape), plain
    if isinstance(value, np.random.Generator):  # how it reduces differs between numpy's versions
        return _contents(value.bit_generator.state, within)
    if dataclasses.is_dataclass(value):
        fields = {
            field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)
        }
        return _contents(fields | getattr(value, "__dict__", {}), within)
    _, *state = value.__reduce_ex__(4)  # as `copy` sees it; the last two parts are iterators
    return map(text, [*state[:2], *(list(items or ()) for items in state[2:4])])
