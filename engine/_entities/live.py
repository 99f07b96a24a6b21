"""What esper holds in place of a position."""

from typing import Any, Protocol

from ...components import Position
from .._errors import NotFound


class Whereabouts(Protocol):
    """A live position asks one of these where its entity is."""

    def position(self, entity: int) -> Position:
        """Return the entity's cell."""

    def cell(self, entity: int) -> tuple[int, int]:
        """Return it as a plain pair, which is quicker to make."""

    def sync_quietly(self) -> None:
        """Take in pending changes, which may hand the view to another source."""

    def move(self, entity: int, to: Position) -> None:
        """Put the entity on a cell."""


class Adrift:
    """This answers for a position that esper has and the world does not, yet or any more.

    It can be set like any other component in esper.
    """

    __slots__ = ("_cell",)

    def __init__(self, cell: Position) -> None:
        self._cell = cell

    def position(self, entity: int) -> Position:
        """Return the cell that it holds."""
        return self._cell

    def cell(self, entity: int) -> tuple[int, int]:
        """Return it as a plain pair."""
        return self._cell.x, self._cell.y

    def sync_quietly(self) -> None:
        """Do nothing, since no world has a say."""

    def move(self, entity: int, to: Position) -> None:
        """Hold another cell."""
        self._cell = to


class LastSeen(Adrift):
    """This answers for a position that one of the world's own calls has taken away."""

    __slots__ = ()

    def move(self, entity: int, to: Position) -> None:
        """Refuse, since there is nothing to move."""
        raise NotFound(f"entity {entity} no longer has this position")


class LivePosition(Position):
    """This view reads the entity's present cell, and moves the entity when `x` or `y` is set."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]
    # A view has no use for the two slots that it inherits, so it keeps its own two values there.
    _entity: int = vars(Position)["x"]
    _source: Whereabouts = vars(Position)["y"]

    def __init__(self, source: Whereabouts, entity: int) -> None:
        _set_source(self, source)
        _set_entity(self, entity)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `dataclasses.replace` makes a plain position."""
        return Position

    def now(self) -> Position:
        """Return the present cell, as a value that does not change."""
        return self._source.position(self._entity)

    def shows(self) -> tuple[Whereabouts, int]:
        """Return the source that it asks, and the entity that it asks about."""
        return self._source, self._entity

    def follow(self, source: Whereabouts) -> None:
        """Ask this source from now on."""
        _set_source(self, source)

    @property
    def x(self) -> int:
        """The entity's present column."""
        return self._source.cell(self._entity)[0]

    @property
    def y(self) -> int:
        """The entity's present place from the top."""
        return self._source.cell(self._entity)[1]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("x", "y"):
            raise AttributeError(f"a position has only x and y, not {name!r}")
        self._source.sync_quietly()
        x, y = self._source.cell(self._entity)
        self._source.move(self._entity, Position(value, y) if name == "x" else Position(x, value))

    def __repr__(self) -> str:
        return repr(self.now())

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, tuple(self)


_set_source = vars(LivePosition)["_source"].__set__
_set_entity = vars(LivePosition)["_entity"].__set__


class Views(dict[int, LivePosition]):
    """`Views` holds the live view of each entity for which one has been asked."""

    def __init__(self, source: Whereabouts) -> None:
        self._source = source

    def of(self, entity: int) -> LivePosition:
        if (view := self.get(entity)) is None:
            view = self[entity] = object.__new__(LivePosition)  # this spares a call of `__init__`
            _set_source(view, self._source)
            _set_entity(view, entity)
        return view

    def detach(self, entity: int, last: Position) -> None:
        """Leave the view of an entity that loses its position showing its last cell."""
        self[entity].follow(LastSeen(last))
        del self[entity]
