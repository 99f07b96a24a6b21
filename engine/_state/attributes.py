"""Carry over to a world's copy what a subclass or a game has set on the world itself."""

import copy
import io
import pickle
from typing import Any

from .._entities.state import State
from .._entities.treatment import StateOwner, needs_copy
from .._entities.values import attributes_of, set_attributes
from .pages import Books, loose_values, with_loose

_ENGINES_OWN = "systems", "_internals", "_entities"


def copy_attributes(
    world: object, other: object, states: tuple[State, State], books: Books, memo: dict[int, Any]
) -> None:
    """Give `other` copies of them. A component or a resource becomes its counterpart there."""
    if not (attributes := _added(world)):
        return
    state, copied = states
    memo[id(state.resources)] = copied.resources
    theirs = copied.resources
    memo |= {id(value): theirs[key] for key, value in state.resources.items() if key in theirs}
    memo |= {id(view): copied.entities.views.of(e) for e, view in state.entities.views.items()}
    for page in with_loose(books):
        ours = map(id, loose_values(state.entities.tables, *page))
        memo.update(zip(ours, loose_values(copied.entities.tables, *page), strict=True))
    set_attributes(other, {name: _copy_or_share(value, memo) for name, value in attributes.items()})


def share_attributes(world: object, other: object) -> None:
    """Give `other` the very same ones."""
    set_attributes(other, _added(world))


def what_can_be_pickled(world: object) -> tuple[type, dict[str, Any]]:
    """Return the nearest of a world's classes that can be pickled, and the attributes that can."""
    kind = next(
        base for base in type(world).__mro__ if issubclass(base, StateOwner) and _pickles(base)
    )
    return kind, {name: value for name, value in _added(world).items() if _pickles(value)}


def _added(world: object) -> dict[str, Any]:
    return {name: value for name, value in attributes_of(world).items() if name not in _ENGINES_OWN}


def _copy_or_share(value: Any, memo: dict[int, Any]) -> Any:
    """Share only what cannot be copied, and not the list or the dict that holds it."""
    finished = len(memo)
    try:
        return copy.deepcopy(value, memo) if needs_copy(value) else value
    except Exception:
        for unfinished in list(memo)[finished:]:
            del memo[unfinished]
    made: Any = value
    if type(value) is dict:
        made = memo[id(value)] = {}
        made.update({key: _copy_or_share(item, memo) for key, item in value.items()})
    elif type(value) is list:
        made = memo[id(value)] = []
        made.extend([_copy_or_share(item, memo) for item in value])
    return made


class _Probe(pickle.Pickler):
    """This pickler passes over worlds, since an attribute may lead back to its own."""

    def persistent_id(self, value: object) -> str | None:
        return "world" if isinstance(value, StateOwner) else None


def _pickles(value: object) -> bool:
    try:
        _Probe(io.BytesIO()).dump(value)
    except Exception:
        return False
    return True
