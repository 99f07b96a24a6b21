"""What esper holds in place of a position."""

from typing import TYPE_CHECKING, Any

from ...components import Position
from .._errors import NotFound

if TYPE_CHECKING:
    from .entities import Entities


class LivePosition(Position):
    """Reads the entity's current cell, and moves the entity when `x` or `y` is set.

    Once the entity has lost its position, the view keeps the last one.
    """

    __slots__ = ("_entity", "_source")
    __hash__ = None  # type: ignore[assignment]
    _entity: int
    _source: "Entities | Position"

    def __init__(self, source: "Entities", entity: int) -> None:
        _set_source(self, source)
        _set_entity(self, entity)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `dataclasses.replace` makes a plain position."""
        return Position

    def now(self) -> Position:
        source = self._source
        return source if isinstance(source, Position) else source.store.position(self._entity)

    def detach(self, last: Position) -> None:
        _set_source(self, last)

    @property
    def x(self) -> int:
        return self.now().x

    @property
    def y(self) -> int:
        return self.now().y

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("x", "y"):
            raise AttributeError(f"a position has only x and y, not {name!r}")
        if not isinstance(self._source, Position):
            self._source.sync()
        if isinstance(self._source, Position):
            raise NotFound(f"entity {self._entity} no longer has this position")
        moved = Position(value, self.y) if name == "x" else Position(self.x, value)
        self._source.add(self._entity, (moved,))

    def __repr__(self) -> str:
        return repr(self.now())

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, tuple(self)


_set_source = vars(LivePosition)["_source"].__set__
_set_entity = vars(LivePosition)["_entity"].__set__
