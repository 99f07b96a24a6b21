"""Legends: what the characters of a map, or the names in a Tiled map, stand for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...components import Position, Shape
from .._errors import InvalidType, InvalidValue
from ._source import quoted

Join = Literal["none", "touching", "all"]


@dataclass(frozen=True, slots=True, init=False)
class Piece:
    """A piece is an entry of a legend: components, and how its cells form entities.

    `join` is "none" for an entity in each cell, "touching" for one in each set of cells that share
    edges, or "all" for a single entity. A joined entity gets a `Shape`, and its position is the
    leftmost cell of its top row. In a legend, a plain list stands for `Piece(*list)`.
    """

    components: tuple[object, ...]
    join: Join

    def __init__(self, *components: object, join: Join = "none") -> None:
        if join not in ("none", "touching", "all"):
            raise InvalidValue(f'join must be "none", "touching" or "all", not {quoted(join)}')
        check_components(components)
        if any(isinstance(component, Position) for component in components):
            raise InvalidValue("a legend cannot hold a Position: the map gives it")
        if join != "none" and any(isinstance(component, Shape) for component in components):
            raise InvalidValue("a joined piece cannot hold a Shape: the map gives it")
        object.__setattr__(self, "components", components)
        object.__setattr__(self, "join", join)


def check_components(components: tuple[object, ...]) -> None:
    """Raise if one of these is a class or a container, and not a component."""
    for component in components:
        if isinstance(component, type):
            raise InvalidType(f"{component.__name__} is a class: write {component.__name__}()")
        if component is None or type(component) in (list, tuple, dict, set, str, Piece):
            raise InvalidType(f"{quoted(component)} is not a component")


def as_piece(entry: object) -> Piece:
    if isinstance(entry, Piece):
        return entry
    return Piece(*as_components(entry))


def as_components(entry: Any) -> tuple[object, ...]:
    """Return an entry's components.

    A component that is a named tuple counts as one, not as a list.
    """
    return tuple(entry) if type(entry) in (list, tuple) else (entry,)


def is_function(entry: object) -> bool:
    """Tell whether an entry is a function that gives components."""
    return callable(entry) and not isinstance(entry, type)


def check_mapping(legend: object) -> None:
    """Raise unless a legend is a mapping with strings as keys."""
    if not isinstance(legend, Mapping) or not all(isinstance(key, str) for key in legend):
        raise InvalidType(f"a legend must be a dict with strings as keys, not {quoted(legend)}")


def character_legend(legend: Mapping[str, object]) -> dict[str, Piece | str]:
    """Return the checked legend of a drawn map."""
    check_mapping(legend)
    entries = {
        key: each if isinstance(each, str) else as_piece(each) for key, each in legend.items()
    }
    for character in entries:
        check_character(character, entries)
    return entries


def check_character(character: str, legend: Mapping[str, Piece | str]) -> None:
    """Raise unless a key is one visible character, and all that it stands for is in the legend."""
    if len(character) != 1 or character.isspace() or not character.isprintable():
        raise InvalidValue(f"the legend's key {quoted(character)} must be one visible character")
    stack = legend[character]
    if not isinstance(stack, str):
        return
    for part in stack:
        if not isinstance(legend.get(part), Piece):
            raise InvalidValue(
                f"{character!r} stands for {quoted(stack)}, "
                f"but the legend gives no components for {part!r}"
            )
    if len(set(stack)) < len(stack):
        raise InvalidValue(f"{character!r} stands for {quoted(stack)}, which repeats a character")
