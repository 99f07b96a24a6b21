"""Components that a file gives by name and arguments."""

import contextlib
import copy
import difflib
import inspect
import typing
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Any

from ...components import Barrier, Direction, Ray
from .._errors import FileError, InvalidType, InvalidValue
from .._storage.built_ins import BUILT_INS, name_order
from ._source import quoted

BUILT_IN = {kind.__name__: kind for kind in sorted(BUILT_INS, key=name_order)}
RESERVED = {name: kind for name, kind in BUILT_IN.items() if BUILT_INS[kind].has_bare_name}
"""These names always mean a built-in component. For any other, a game's class comes first."""
_PLAIN = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


@dataclass(frozen=True, slots=True)
class UserComponent:
    """This is a component in a TOML legend that is known so far only by the name of its class.

    `spawn_level` makes it from a class in its `components`, or else from a built-in of that name.
    """

    name: str
    arguments: Mapping[str, Any]
    line: int | None = field(default=None, compare=False)


def classes_by_name(classes: Iterable[type]) -> dict[str, type]:
    """Return a game's component classes by name, or raise if a name is taken."""
    if isinstance(classes, type) or not isinstance(classes, Iterable):
        raise InvalidType(f"components must be a list of classes, not {quoted(classes)}")
    found: dict[str, type] = {}
    for each in classes:
        if not isinstance(each, type):
            raise InvalidType(f"components must be a list of classes, but has {quoted(each)}")
        name = each.__name__
        if RESERVED.get(name, each) is not each or found.setdefault(name, each) is not each:
            raise InvalidValue(f"two component classes are called {name}: rename one")
    return found


def resolved(component: object, classes: Mapping[str, type], path: str | None) -> object:
    """Return the component itself, or the instance that a `UserComponent` describes."""
    if not isinstance(component, UserComponent):
        return component
    try:
        kind = classes.get(component.name) or BUILT_IN.get(component.name)
        if kind is None:
            raise InvalidValue(unknown("component", component.name, [*classes, *BUILT_IN]))
        refuse_entity_ids(kind, component.arguments)
        return build(kind, copy.deepcopy(component.arguments))
    except (TypeError, ValueError) as error:
        if path is None:
            raise
        raise FileError(path, str(error), component.line) from error


def refuse_entity_ids(kind: type, arguments: Mapping[str, Any]) -> None:
    """Raise if a built-in component with these arguments would name an entity."""
    for name in BUILT_INS[kind].entity_fields if kind in BUILT_INS else ():
        if name in arguments or inspect.signature(kind).parameters[name].default is not None:
            raise InvalidValue(f"this {kind.__name__} names entities, which have no ids in a file")


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """Return the message for a name that is not known, with the nearest one that is."""
    by_lower = {each.lower(): each for each in known}
    if close := difflib.get_close_matches(name.lower()[:100], by_lower, 1, 0.7):
        return f"unknown {kind} {quoted(name)}: did you mean {by_lower[close[0]]!r}?"
    return f"unknown {kind} {quoted(name)}: there are {', '.join(known) or 'none'}"


def check_argument(cls: type, name: str) -> None:
    """Raise unless the class takes an argument of this name."""
    hints = _parameters(cls)
    if hints is not None and name not in hints:
        raise InvalidValue(unknown(f"{cls.__name__} field", name, hints))


def build(cls: type, arguments: Mapping[str, Any]) -> object:
    """Make an instance of a class from a file's arguments, converted as it annotates them."""
    hints = _parameters(cls) or {}
    values = {}
    for name, value in arguments.items():
        check_argument(cls, name)
        if cls is Barrier and name == "directions":
            listed = value if isinstance(value, list | tuple) else [value]
            values[name] = [converted(f"each of the {name}", each, Direction) for each in listed]
            continue
        names_direction = cls is Ray and name == "direction" and isinstance(value, str)
        values[name] = converted(name, value, Direction if names_direction else hints.get(name))
    try:
        return cls(**values)
    except TypeError as error:
        raise InvalidType(str(error).replace(".__init__()", "")) from error


def converted(name: str, value: Any, hint: Any) -> Any:
    """Return a TOML value as the annotated type: enums go by name, and lists become tuples."""
    if typing.get_origin(hint) in (UnionType, typing.Union):
        options = [each for each in typing.get_args(hint) if each is not NoneType]
        return converted(name, value, options[0]) if len(options) == 1 else value
    if isinstance(hint, type) and issubclass(hint, Enum):
        members = {key.lower(): member for key, member in hint.__members__.items()}
        if not isinstance(value, str) or value.lower() not in members:
            raise InvalidValue(f"{name} must be one of {', '.join(members)}, not {quoted(value)}")
        return members[value.lower()]
    if (typing.get_origin(hint) or hint) is tuple:
        return _frozen(value)
    expected = _PLAIN.get(hint) if isinstance(hint, type) else None
    if expected and type(value) is not hint and (hint, type(value)) != (float, int):
        raise InvalidType(f"{name} must be {expected}, not {quoted(value)}")
    return value


def _frozen(value: Any) -> Any:
    return tuple(_frozen(each) for each in value) if isinstance(value, list) else value


@lru_cache(maxsize=256)
def _parameters(cls: Any) -> dict[str, Any] | None:
    """The annotation of each argument that the class takes, or None if it takes any."""
    try:
        signature = inspect.signature(cls)
    except ValueError:
        return None
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        return None
    hints = {name: each.annotation for name, each in signature.parameters.items()}
    if any(isinstance(hint, str) for hint in hints.values()):
        with contextlib.suppress(NameError, TypeError):  # names that only a type checker sees
            found = typing.get_type_hints(cls) | typing.get_type_hints(cls.__init__)
            hints = {name: found.get(name) for name in hints}
    return hints
