"""Test systems with scenes drawn as text.

| Character | Is |
|---|---|
| `.` or a space | nothing |
| `#` | a wall |
| `o` | a free body |
| `>` `<` `^` `v` | a body with a force of 1 |
| a capital letter | one body, of all the cells with that letter |

Rows are parted by `/` or by line breaks. In a `floor` drawing, the arrows are belts and `_` is a
sensor. A `legend` adds characters or replaces these.
"""

import copy
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import esper

from ..components import Body, Direction, Force, ForceField, Position, Sensor, Shape
from ..components._checks import Cell
from ..engine import InvalidValue, NotFound, Report, World
from ..engine._copying import needs_copy
from ._physics import physics

__all__ = ["Scene", "assert_steps"]

_Legend = Mapping[str, Iterable[object]]
_Board = dict[Cell, str]

_ARROWS = dict(zip("^v<>", Direction, strict=True))
_BODIES: dict[str, list[object]] = {"#": [Body(static=True)], "o": [Body()]}
_BODIES |= {arrow: [Body(), Force(way)] for arrow, way in _ARROWS.items()}
_FLOOR: dict[str, list[object]] = {arrow: [ForceField(way)] for arrow, way in _ARROWS.items()}
_FLOOR["_"] = [Sensor()]
_MOST_SHOWN = 60  # cells beyond the drawing


class Scene:
    """A world made from a drawing, with `physics()` unless you give it other `systems`.

    `str(scene)` draws it as it is now. Each entity shows as the character of the legend that
    fits it best, so the drawing follows what your systems spawn and change.
    """

    def __init__(
        self,
        drawing: str,
        systems: Iterable[esper.Processor] | None = None,
        *,
        legend: _Legend | None = None,
        floor: str = "",
    ) -> None:
        self.world = World(physics() if systems is None else systems)
        """The world itself, for anything that a drawing cannot show."""
        own = {char: _listed(parts) for char, parts in (legend or {}).items()}
        self._legend = _BODIES | own
        self._slashes = "/" not in own
        self._drawn_as: dict[int, str] = {}
        rows = self._rows(drawing)
        self._corner = max(map(len, rows), default=1) - 1, len(rows) - 1
        self._spawn(_board(rows), self._legend)
        self._floor = set(self._spawn(_board(self._rows(floor)), _FLOOR | own))

    def __getitem__(self, char: str) -> int:
        """The one entity that was drawn with this character."""
        found = self.all(char)
        if len(found) != 1:
            raise NotFound(
                f"{len(found)} entities were drawn as {char!r}, not one: try scene.all()"
            )
        return found[0]

    def all(self, char: str) -> list[int]:
        """The entities that were drawn with this character, in reading order."""
        return [entity for entity, drawn in self._drawn_as.items() if drawn == char]

    def step(self, *args: Any) -> Report:
        """Step the world once."""
        return self.world.step(*args)

    def expect(self, drawing: str) -> None:
        """Raise `AssertionError`, showing both boards, unless the scene looks like this."""
        __tracebackhide__ = True
        expected, actual = _board(self._rows(drawing)), self._now()
        if expected != actual:
            cells = [*expected, *actual]
            left, right = self._draw(expected, cells), self._draw(actual, cells)
            width = max(len("expected"), len(left[0]))
            lines = [f"{'expected':{width}}   actual"] + [
                f"{a:{width}}   {b}{'   <-- differs' * (a != b)}"
                for a, b in zip(left, right, strict=True)
            ]
            raise AssertionError(
                "\n".join([f"the board differs after {self.world.tick} ticks", *lines])
            )

    def __str__(self) -> str:
        board = self._now()
        return "\n".join(self._draw(board, list(board)))

    def __repr__(self) -> str:
        return f"Scene({str(self).replace(chr(10), '/')!r})"

    def _rows(self, drawing: str) -> list[str]:
        text = textwrap.dedent(drawing).strip("\n").rstrip() if "\n" in drawing else drawing
        return (text.replace("/", "\n") if self._slashes else text).splitlines()

    def _spawn(self, board: _Board, legend: dict[str, list[object]]) -> list[int]:
        groups: dict[object, list[Cell]] = {}
        for cell, char in board.items():
            if char not in legend and not char.isupper():
                raise InvalidValue(f"{char!r} at {cell} is not in the legend: {' '.join(legend)}")
            groups.setdefault(char if char.isupper() else cell, []).append(cell)
        spawned = []
        for cells in groups.values():
            (x, y), char = cells[0], board[cells[0]]
            parts = [copy.deepcopy(p) if needs_copy(p) else p for p in legend.get(char, [Body()])]
            if len(cells) > 1:
                parts.append(Shape((cx - x, cy - y) for cx, cy in cells))
            spawned.append(self.world.spawn(Position(x, y), *parts))
            self._drawn_as[spawned[-1]] = char
        return spawned

    def _now(self) -> _Board:
        """Bodies are drawn last, over what lies under them."""
        placed = [entity for entity, _ in self.world.query(Position) if entity not in self._floor]
        placed.sort(key=lambda entity: self.world.has(entity, Body))
        chars = [(entity, self._char_of(entity)) for entity in placed]
        return {cell: char for entity, char in chars if char for cell in self.world.cells(entity)}

    def _char_of(self, entity: int) -> str:
        drawn = self._drawn_as.get(entity, "")
        if drawn.isupper():
            return drawn
        has = {type(part): part for part in self.world.components(entity)}
        fits = [
            (
                sum(_likeness(part, has[type(part)]) for part in parts),
                len(parts),
                char == drawn,
                char,
            )
            for char, parts in self._legend.items()
            if all(type(part) in has for part in parts) and (parts or char == drawn)
        ]
        return max(fits)[-1] if fits else "?" * (Body in has)

    def _draw(self, board: _Board, cells: list[Cell]) -> list[str]:
        spans = []
        for axis, last in enumerate(self._corner):
            used = [0, last, *(cell[axis] for cell in cells)]
            spans.append(
                range(max(min(used), -_MOST_SHOWN), min(max(used), last + _MOST_SHOWN) + 1)
            )
        return ["".join(board.get((x, y), ".") for x in spans[0]) for y in spans[1]]


def assert_steps(
    before: str,
    *after: str,
    systems: Iterable[esper.Processor] | None = None,
    legend: _Legend | None = None,
    floor: str = "",
) -> Scene:
    """Check a scene against one drawing for each tick, and return it."""
    __tracebackhide__ = True
    if not after:
        raise InvalidValue("assert_steps needs a drawing of the result, or it would check nothing")
    scene = Scene(before, systems, legend=legend, floor=floor)
    for drawing in after:
        scene.step()
        scene.expect(drawing)
    return scene


def _board(rows: list[str]) -> _Board:
    return {(x, y): c for y, row in enumerate(rows) for x, c in enumerate(row) if c not in ". "}


def _listed(parts: object) -> list[object]:
    return list(parts) if isinstance(parts, list) or type(parts) is tuple else [parts]


def _likeness(a: Any, b: Any) -> int:
    if a == b or (hasattr(a, "__dict__") and vars(a) == vars(b)):
        return 2
    same_way = isinstance(a, Force | ForceField) and a.direction == b.direction
    return int(same_way or (isinstance(a, Body) and a.static == b.static))
