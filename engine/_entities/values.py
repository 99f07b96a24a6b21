"""What is state in a user's object, and what is not. Snapshots, hashes and saves agree on this."""

import contextlib
import sys
from functools import cache, cached_property
from types import MemberDescriptorType
from typing import Any

GENERIC_NOTE = "__orig_class__"
"""Python notes here that an object was made as `Box[int](...)`, which no comparison counts."""

COPY_HOOKS = frozenset(
    {"__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__deepcopy__"}
)

PYGAME_VALUES = ("Color", "FRect", "Rect", "Vector2", "Vector3")
"""Each of these is a short run of numbers, which its constructor takes back."""


@cache
def cache_names(kind: type) -> frozenset[str]:
    """Return the attributes of a class that are filled in when they are first read."""
    members = {
        name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()
    }
    return frozenset(
        name for name, member in members.items() if isinstance(member, cached_property)
    )


def without_notes(value: object, attributes: dict[str, Any]) -> dict[str, Any]:
    """Return an object's attributes less those that tell only how it was made or what was read."""
    kind: type = type(value)
    cached = cache_names(kind)
    if GENERIC_NOTE not in attributes and cached.isdisjoint(attributes):
        return attributes
    return {k: v for k, v in attributes.items() if k != GENERIC_NOTE and k not in cached}


def attributes_of(value: object) -> dict[str, Any]:
    """Return all that an object has in its `__dict__` and in its slots."""
    found = dict(getattr(value, "__dict__", ()))
    kind: type = type(value)
    for name, slot in _slots_of(kind):
        with contextlib.suppress(AttributeError):  # it was never set
            found[name] = slot.__get__(value)
    return found


@cache
def _slots_of(kind: type) -> list[tuple[str, Any]]:
    slotted = [vars(base) for base in kind.__mro__ if "__slots__" in vars(base)]
    return [
        (k, v) for each in slotted for k, v in each.items() if isinstance(v, MemberDescriptorType)
    ]


def set_attributes(value: object, attributes: dict[str, Any]) -> None:
    """Give an object its attributes back, past its properties and its `__setattr__`."""
    kind: type = type(value)
    slots = dict(_slots_of(kind))
    for name, attribute in attributes.items():
        if name in slots:
            slots[name].__set__(value, attribute)
        elif hasattr(value, "__dict__"):
            vars(value)[name] = attribute
        else:
            raise AttributeError(f"{kind.__name__} has no attribute {name!r}")


@cache
def value_base(kind: type) -> type | None:
    """Return the plain run of values that a class is or extends, if it is one of those.

    That is `tuple` for a named tuple, or one of pygame's value types.
    """
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return tuple
    return next((base for base in kind.__mro__ if base is value_type_named(base.__name__)), None)


def value_type_named(name: str) -> type | None:
    """Return pygame's value type of this name, if there is one and the game has imported pygame."""
    return getattr(sys.modules.get("pygame"), name, None) if name in PYGAME_VALUES else None


@cache
def is_run_of_values(kind: type) -> bool:
    """Tell whether a class has a `value_base`, and no say of its own in how it is copied."""
    if (base := value_base(kind)) is None:
        return False
    own = [each for each in kind.__mro__ if each not in base.__mro__]
    return all(COPY_HOOKS.isdisjoint(vars(each)) for each in own)


def run_of_values(kind: Any, values: tuple[Any, ...]) -> Any:
    """Make an object of a class that has a `value_base`, with none of the user's code run."""
    base: Any = value_base(kind)
    if base is tuple:
        return tuple.__new__(kind, values)
    made = base.__new__(kind, *values)
    base.__init__(made, *values)
    return made
