"""Create, change and delete entities, in esper and in the store together."""

from collections.abc import Callable, Collection, Iterable
from numbers import Integral
from typing import Any

from ...components import Body, Position, Shape
from ...components._checks import Cell
from .._errors import CellTaken, InvalidType, InvalidValue, JostleError, NotFound, StateError
from .._kernels.layout import MAX_CELL
from .._storage.store import BUILT_IN_TYPES, Parts, Store
from .context import Context
from .live import LivePosition

Change = tuple[int, Parts | None, Parts | None]
"""An entity, what it had and what it is to have. None means that it does not exist."""

_BUILT_IN = tuple(BUILT_IN_TYPES)
_NOTHING: Parts = {}


class Entities:
    def __init__(self) -> None:
        self.store = Store()
        self.context = Context()
        self.parts = self.context.entities
        self.edited: set[int] | None = None
        """What has changed since the last snapshot, other than by moving. None before the first."""

    def adopt(self, name: str) -> None:
        living, self.context.next_id = Context.read(name)
        for entity, parts in living.items():
            self._commit(entity, None, _with_plain_position(parts))
        self.context.adopt(name)

    def of(self, entity: int) -> Parts:
        if self.context.before:
            self.sync()
        try:
            return self.parts[entity]
        except (KeyError, TypeError):
            why = "it was despawned, or never spawned"
            why = why if isinstance(entity, Integral) else "an entity is a whole number"
            raise NotFound(f"unknown entity {entity!r}: {why}") from None

    def spawn(self, components: Iterable[object]) -> int:
        if self.context.before:
            self.sync()
        return self.create(by_type(components))

    def create(self, parts: Parts) -> int:
        entity = self.context.next_id
        self._commit(entity, None, parts, parts)
        self.context.next_id += 1
        return entity

    def despawn(self, entity: int) -> None:
        old = self.of(entity)
        self._commit(int(entity), old, None, old)

    def add(self, entity: int, components: Iterable[object]) -> None:
        old, added = self.of(entity), by_type(components)
        self._commit(int(entity), old, old | added, added)

    def remove(self, entity: int, kind: type) -> None:
        old = self.of(entity)
        self._commit(int(entity), old, {k: v for k, v in old.items() if k is not kind}, (kind,))

    def apply(self, changes: list[Change], meanwhile: Callable[[], None] | None = None) -> None:
        """Make changes that are valid together, though one at a time they may not be.

        `meanwhile` runs while the bodies that change are off the grid.
        """
        moving = [entity for entity, old, new in changes if _leaves_cells(old, new)]
        if moving:
            self.store.lift(moving)
        if meanwhile:
            meanwhile()
        for change in changes:
            self._commit(*change)

    def sync(self) -> None:
        """Take in what plain esper calls did. Undo those that are invalid, and raise the first."""
        context = self.context
        if not context.before:
            return
        if context.superseded:
            raise StateError(f"a newer world has adopted the esper context {context.name!r}")
        changes: list[Change] = []
        for entity, old in context.before.items():
            new = None if entity in context.dead else self.parts.get(entity)
            changes.append((entity, old, new and _with_plain_position(new, old)))
        refused = self._refusals(changes)
        for entity, _, _ in changes:  # forget how esper listed it: each kind is written anew
            context.write(entity, None, self.parts.get(entity, ()))
        context.before.clear()
        context.dead.clear()
        self.apply([_undone(change) if change[0] in refused else change for change in changes])
        for entity, _, _ in changes:
            if entity in self.parts:
                context.write(entity, self.parts[entity], self.parts[entity])
        if refused:
            entity, error = next(iter(refused.items()))
            error.add_note(
                f"esper's change to the built-in components of entity {entity} was undone"
            )
            raise error

    def _refusals(self, changes: list[Change]) -> dict[int, JostleError]:
        """A refused body stays where it was, which may in turn refuse another."""
        refused: dict[int, JostleError] = {}
        wanted: dict[int, list[Cell]] = {}
        for entity, old, new in changes:
            if error := new and _misfiled(new):
                refused[entity] = error
            elif _differs_in_cells(old, new):
                cells = cells_of(new or _NOTHING)
                if far := [cell for cell in cells if max(map(abs, cell)) > MAX_CELL]:
                    refused[entity] = self.store.refusal(far[0])
                else:
                    wanted[entity] = cells if new and Body in new else []
        staying = {
            e: cells for e, cells in wanted.items() if cells and self.store.body_at(*cells[0]) == e
        }
        wanted = staying | wanted  # those already there come first
        while clashes := self._clashes(wanted):
            refused |= clashes
            wanted = {entity: cells for entity, cells in wanted.items() if entity not in clashes}
        return refused

    def _clashes(self, wanted: dict[int, list[Cell]]) -> dict[int, JostleError]:
        clashes: dict[int, JostleError] = {}
        promised: dict[Cell, int] = {}
        for entity, cells in wanted.items():
            for cell in cells:
                holder = self.store.body_at(*cell)
                if by := promised.get(cell) or (holder not in wanted and holder):
                    clashes[entity] = CellTaken(cell, by)
                    break
            else:
                promised |= dict.fromkeys(cells, entity)
        return clashes

    def _commit(
        self, entity: int, old: Parts | None, new: Parts | None, kinds: Collection[type] = ()
    ) -> None:
        had, has = old or _NOTHING, new or _NOTHING
        kinds = kinds or [kind for kind in had | has if had.get(kind) is not has.get(kind)]
        view = had.get(Position)
        last = view.now() if view is not None and Position not in has else None
        self.store.change(entity, had, has, kinds)
        if Position in has:
            has[Position] = LivePosition(self, entity) if view is None else view
        elif view is not None:
            view.detach(last)
        self.context.write(entity, new, kinds)
        if self.edited is not None:
            self.edited.add(entity)
            if len(self.edited) > 2 * len(self.parts) + 1024:
                self.edited = None  # starting afresh is now cheaper, and memory stays bounded


def by_type(components: Iterable[object]) -> Parts:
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
    if isinstance(component, _BUILT_IN):
        return InvalidType(
            f"{type(component).__name__} derives from a built-in component, and would be ignored:"
            " give the entity the built-in one and a component of your own"
        )
    return None


def _misfiled(parts: Parts) -> InvalidType | None:
    for kind in BUILT_IN_TYPES.intersection(parts):
        if not isinstance(parts[kind], kind):
            return InvalidType(f"{parts[kind]!r} cannot stand in for a {kind.__name__}")
    return None


def _with_plain_position(parts: Parts, old: Parts | None = None) -> Parts:
    """Any view but the entity's own becomes the value that it shows."""
    parts = dict(parts)
    if LivePosition in parts:
        parts[Position] = parts.pop(LivePosition)
    view = parts.get(Position)
    if isinstance(view, LivePosition) and not (old and old.get(Position) is view):
        parts[Position] = view.now()
    return parts


def _differs_in_cells(old: Parts | None, new: Parts | None) -> bool:
    had, has = old or _NOTHING, new or _NOTHING
    return any(had.get(kind) is not has.get(kind) for kind in (Position, Shape, Body))


def _leaves_cells(old: Parts | None, new: Parts | None) -> bool:
    return bool(old and Body in old and Position in old and _differs_in_cells(old, new))


def _undone(change: Change) -> Change:
    """Back to its former built-in components. The user's own stay as they are."""
    entity, old, new = change
    kept = {kind: value for kind, value in (new or {}).items() if kind not in BUILT_IN_TYPES}
    return entity, old, kept | {k: v for k, v in (old or {}).items() if k in BUILT_IN_TYPES}
