"""Where things are: directions, positions and shapes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import total_ordering
from itertools import repeat
from typing import Self, overload

from . import _checks as check
from ._checks import MAX_CELL, Cell
from ._errors import InvalidType, InvalidValue
from ._turning import turned_vector


class Direction(tuple[int, int], Enum):
    """A direction is one step on the grid, and the vector `(dx, dy)`.

    Add it to a cell to get the next one. y grows downward.
    """

    UP = (0, -1)
    DOWN = (0, 1)
    LEFT = (-1, 0)
    RIGHT = (1, 0)

    @property
    def dx(self) -> int:
        """-1, 0 or 1."""
        return self[0]

    @property
    def dy(self) -> int:
        """-1, 0 or 1."""
        return self[1]

    @property
    def opposite(self) -> "Direction":
        """The direction that points the other way."""
        return Direction((-self[0], -self[1]))

    @property
    def clockwise(self) -> "Direction":
        """The direction a quarter turn on, as seen on the screen: up, right, down, left."""
        return self.turned(1)

    def turned(self, turns: int) -> "Direction":
        """Return the direction after this many quarter turns clockwise. Negative ones go back."""
        return Direction(turned_vector(self, turns))

    @classmethod
    def _missing_(cls, value: object) -> "Direction | None":
        """`dataclasses.asdict` copies a tuple by calling its type with an iterator."""
        return cls(tuple(value)) if isinstance(value, Iterator) else None

    # A plain tuple would be joined or repeated, with no word of warning.

    def __add__(self, other: Iterable[int]) -> Cell:  # type: ignore[override]
        x, y = check.pair("what is added to a direction", other)
        return x + self[0], y + self[1]

    def __mul__(self, times: int) -> Cell:  # type: ignore[override]
        return self[0] * times, self[1] * times

    __radd__, __rmul__ = __add__, __mul__  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"Direction.{self.name}"


def checked_direction(name: str, value: object) -> Direction:
    """Return the value if it is a `Direction`, or else raise."""
    if not isinstance(value, Direction):
        raise InvalidType(f"{name} must be a Direction, such as Direction.UP, not {value!r}")
    return value


@total_ordering
@dataclass(frozen=True, slots=True, init=False, eq=False)
class Position:
    """`Position` is the cell that an entity is in. On its own it blocks nothing.

    It unpacks, indexes, compares and sorts as the pair `(x, y)`. `position + Direction.UP` is the
    cell above, and `position - other` is the pair `(dx, dy)` that leads from the other to it.
    """

    x: int
    y: int

    def __init__(self, x: int, y: int) -> None:
        if not (type(x) is type(y) is int and abs(x) <= MAX_CELL >= abs(y)):
            x, y = check.cell("position", (x, y))
        _set_x(self, x)
        _set_y(self, y)

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y))

    def __len__(self) -> int:
        return 2

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[int, ...]: ...
    def __getitem__(self, index: int | slice) -> int | tuple[int, ...]:
        return (self.x, self.y)[index]

    def __add__(self, step: Iterable[int]) -> "Position":
        dx, dy = check.pair("what is added to a position", step)
        return Position(self.x + dx, self.y + dy)

    __radd__ = __add__

    @overload
    def __sub__(self, other: "Position") -> Cell: ...  # type: ignore[overload-overlap]
    @overload
    def __sub__(self, other: Iterable[int]) -> "Position": ...
    def __sub__(self, other: Iterable[int]) -> "Position | Cell":
        x, y = check.pair("what is taken from a position", other)
        offset = self.x - x, self.y - y
        # Two cells can be further apart than any cell is from the origin.
        return offset if isinstance(other, Position) else Position(*offset)

    def __rsub__(self, cell: Iterable[int]) -> Cell:
        x, y = check.pair("what a position is taken from", cell)
        return x - self.x, y - self.y

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Position):
            return self.x == other.x and self.y == other.y
        return (self.x, self.y) == other if isinstance(other, tuple) else NotImplemented

    def __lt__(self, other: "Position | tuple[int, ...]") -> bool:
        if isinstance(other, Position):
            return (self.x, self.y) < (other.x, other.y)
        return (self.x, self.y) < other if isinstance(other, tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.x, self.y))


# Games make positions by the thousand, and this is twice as fast as object.__setattr__.
_new = object.__new__
_set_x = vars(Position)["x"].__set__
_set_y = vars(Position)["y"].__set__


def trusted_position(x: int, y: int) -> Position:
    """Make a position of two ints that are known to be on the grid, without checking them."""
    position = _new(Position)
    _set_x(position, x)
    _set_y(position, y)
    return position


def trusted_positions(xs: list[int], ys: list[int]) -> list[Position]:
    """Do `trusted_position` for many, with no Python frame for each."""
    positions: list[Position] = list(map(object.__new__, repeat(Position, len(xs))))
    any(map(_set_x, positions, xs))  # each gives None, so this runs to the end
    any(map(_set_y, positions, ys))
    return positions


@dataclass(frozen=True, slots=True, init=False)
class Shape:
    """`Shape` is the cells of a body, field or sensor, as offsets from its position.

    They need not touch. They are kept sorted and without repeats, so equal shapes compare equal.
    """

    cells: tuple[Cell, ...]

    def __init__(self, cells: Iterable[Iterable[int]]) -> None:
        if not isinstance(cells, Iterable):
            raise InvalidType(f"a shape takes a list of (x, y) offsets, not {cells!r}")
        offsets = sorted(dict.fromkeys(check.cell("shape cell", cell) for cell in cells))
        if not offsets:
            raise InvalidValue("a shape needs at least one cell, but is empty")
        check.set_fields(self, cells=tuple(offsets))

    @classmethod
    def rectangle(cls, width: int, height: int) -> Self:
        """Return a filled rectangle whose top-left cell is the position."""
        columns = range(check.whole("width", width, 1, MAX_CELL))
        rows = range(check.whole("height", height, 1, MAX_CELL))
        return cls((x, y) for x in columns for y in rows)

    def turned(self, turns: int) -> "Shape":
        """Return the shape after this many quarter turns clockwise about the position."""
        return Shape(turned_vector(cell, turns) for cell in self.cells)
