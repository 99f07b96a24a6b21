"""Check an entity's components, and answer questions that need no world."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from ...components import Body, Columns, Position, Shape
from ...components._checks import Cell
from .._errors import InvalidType, InvalidValue
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .live import LivePosition

Change = tuple[int, Parts | None, Parts | None]
"""An entity, what it had and what it is to have. None means that it does not exist."""

NOBODY = 0
NOTHING: Parts = {}
_BUILT_IN = tuple(BUILT_IN_TYPES)


def as_id(entity: Any) -> int:
    """Return the int that a number of any type equals, or NOBODY if it cannot be an entity's."""
    is_number = isinstance(entity, int | Real)
    return int(entity) if is_number and entity % 1 == 0 else NOBODY


def check_class(kind: object) -> None:
    """Raise if what was given as a component's type is no class."""
    if not isinstance(kind, type):
        raise InvalidType(f"pass the class of a component, not {kind!r}")


def by_type(components: Iterable[object]) -> Parts:
    """File components by type, or raise if one is not a component or two have one type."""
    parts: Parts = {}
    for component in components:
        kind = type(component)
        if kind not in BUILT_IN_TYPES:
            if isinstance(component, LivePosition):
                kind, component = Position, component.now()
            elif error := _unusable(component):
                raise error
        if kind in parts:
            raise InvalidValue(
                f"an entity has one component of each type, but got {parts[kind]} and {component}"
            )
        parts[kind] = component
    return parts


def cells_of(parts: Parts) -> list[Cell]:
    """Return the cells that an entity with these components covers, sorted."""
    if Position not in parts:
        return []
    x, y = parts[Position]
    return [(x + dx, y + dy) for dx, dy in parts[Shape].cells] if Shape in parts else [(x, y)]


def _unusable(component: Any) -> InvalidType | None:
    if isinstance(component, type):
        return InvalidType(f"got the class {component.__name__}, not an instance: add the ()")
    if component is None or type(component) in (list, tuple):
        advice = "pass each as an argument, and a cell as Position(x, y)"
        return InvalidType(f"{component!r} is not a component: {advice}")
    if isinstance(component, Columns):
        return InvalidType("Columns are many values: pass them to spawn_many or add_many")
    if isinstance(component, _BUILT_IN):
        return InvalidType(
            f"{type(component).__name__} derives from a built-in component, and would be ignored:"
            " give the entity the built-in one and a component of your own"
        )
    return None


def with_plain_position(parts: Parts, old: Parts | None = None) -> Parts:
    """Return a copy in which any view but the entity's own is the value that it shows."""
    parts = dict(parts)
    if LivePosition in parts:
        parts[Position] = parts.pop(LivePosition)
    view = parts.get(Position)
    if isinstance(view, LivePosition) and not (old and old.get(Position) is view):
        parts[Position] = view.now()
    return parts


def differs_in_cells(old: Parts | None, new: Parts | None) -> bool:
    """Tell whether a change can alter which cells an entity fills."""
    had, has = old or NOTHING, new or NOTHING
    was, is_now = had.get, has.get
    if was(Position) is not is_now(Position):
        return True
    return was(Shape) is not is_now(Shape) or was(Body) is not is_now(Body)


def leaves_cells(old: Parts | None, new: Parts | None) -> bool:
    """Tell whether a change takes a body off the cells that it fills, even for a moment."""
    return bool(old and Body in old and Position in old and differs_in_cells(old, new))
