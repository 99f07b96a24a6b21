"""Test games and systems with scenes drawn as text.

| Character | Is |
|---|---|
| `.` or a space | nothing |
| `#` | a wall |
| `o` | a free body |
| `>` `<` `^` `v` | a body with a force of 1 |
| a capital letter | one body, of all the cells with that letter, unless the legend has it |

Rows are parted by `/` or by line breaks. In a `floor` drawing, the arrows are belts and `_` is a
sensor; the floor is never drawn back or compared. A `legend` adds characters or replaces these,
and may be a level's. A scene has no walls but those that you draw.

Where entities share a cell, it shows the legend's character for that pile, or else the top one. A
body is on top, then the highest `Look.z`, then the newest entity. What that hides gets a
`HiddenEntityWarning`. Pass `under=` to draw it, or `under=""` to fail if anything is hidden.
"""

import textwrap
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import esper

from ..components import Body, Direction, Force, ForceField, Look, Piston, Position, Sensor
from ..components._checks import Cell
from ..components._errors import counted
from ..engine import InvalidType, InvalidValue, NotFound, Report, World
from ..engine._seams.for_drawings import (
    as_piece,
    character_legend,
    classes_by_name,
    level_of_rows,
    plan_piece,
    resolved,
)
from ..engine.levels import Piece
from ._physics import physics
from .game import GridGame
from .game._any_game import start_of

__all__ = ["HiddenEntityWarning", "Scene", "assert_play", "assert_steps"]

_Legend = Mapping[str, object]
_Under = str | Iterable[str] | None
_Board = dict[Cell, str]
_Piles = dict[Cell, list[int]]
"""The entities on each cell, from the bottom up."""

_ARROWS = dict(zip("^v<>", Direction, strict=True))
_BODIES = {"#": Piece(Body(static=True)), "o": Piece(Body())}
_BODIES |= {arrow: Piece(Body(), Force(way)) for arrow, way in _ARROWS.items()}
_FLOOR = {arrow: Piece(ForceField(way)) for arrow, way in _ARROWS.items()} | {"_": Piece(Sensor())}
_ONE_BODY = Piece(Body(), join="all")
_MOST_SHOWN = 60  # cells beyond the drawing


class HiddenEntityWarning(UserWarning):
    """A drawing has passed, but it would also pass if an entity that it hides were gone."""


class _Hidden(NamedTuple):
    """This is an entity that a drawing leaves out. It is `on_top` if the drawing should show it."""

    message: str
    on_top: bool


class Scene:
    """`Scene` is a world made from a drawing, with `physics()` unless you give it other `systems`.

    `str(scene)` draws it as it is now. Each entity shows as the character of the legend that fits
    it best, so the drawing follows what your systems spawn and change. `scene["o"]` is the entity
    drawn as that character. `components` are the classes that a TOML level's legend names.
    """

    def __init__(
        self,
        drawing: str,
        systems: Iterable[esper.Processor] | None = None,
        *,
        legend: _Legend | None = None,
        floor: str = "",
        components: Iterable[type] = (),
    ) -> None:
        self.world: World = World(physics() if systems is None else systems)
        """The world itself, for anything that a drawing cannot show."""
        classes, own = classes_by_name(components), dict(legend or {})
        self._lay_out(drawing, _resolved(_BODIES | own, classes))
        self._spawn(self._board(drawing, self._legend), self._legend)
        under = _resolved(_FLOOR | own, classes)
        self._floor = set(self._spawn(self._board(floor, under), under))

    def _lay_out(self, drawing: str, legend: dict[str, Piece | str]) -> None:
        self._legend, self._floor = legend, set()
        self._stacks = {_sorted(of): char for char, of in legend.items() if isinstance(of, str)}
        self._drawn_as: dict[int, str] = {}
        rows = self._rows(drawing)
        self._corner = max(map(len, rows), default=1) - 1, len(rows) - 1

    def _so_far(self) -> str:
        return counted(self.world.tick, "tick")

    def __getitem__(self, char: str) -> int:
        """The one entity that was drawn with this character."""
        found = self.all(char)
        if len(found) != 1:
            raise NotFound(
                f"{len(found)} entities were drawn as {char!r}, not one: try scene.all()"
            )
        return found[0]

    def all(self, char: str) -> list[int]:
        """Return the entities that were drawn with this character, in reading order."""
        return [entity for entity, drawn in self._drawn_as.items() if drawn == char]

    def step(self, *args: Any) -> Report:
        """Step the world once. `args` go to plain esper processors."""
        return self.world.step(*args)

    def expect(self, drawing: str, *, under: str | Iterable[str] | None = None) -> None:
        """Raise `AssertionError`, showing both boards, unless the scene looks like this.

        `under` draws all that this hides: as one drawing, or a list of them from the top down. So
        with `under=""`, nothing may be hidden. Without it, a hidden entity gets a warning.
        """
        __tracebackhide__ = True
        _answer_for(self._check(drawing, under, {}))

    def _check(self, drawing: str, under: _Under, unseen: dict[int, _Hidden]) -> dict[int, _Hidden]:
        """Check one drawing. Return the entities that no drawing has shown since one hid them."""
        __tracebackhide__ = True
        piles = self._piles() if under is not None else self._piles_as_drawn(drawing)
        top, hidden = self._top_of(piles)
        self._compare("the board", drawing, top)
        for layer in [under] if isinstance(under, str) else under or ():
            below, hidden = self._top_of(hidden)
            self._compare("what lies under the board", layer, below)
        left_out = {
            entity: self._hidden(entity, cell, top[cell], piles[cell][-1])
            for cell, pile in sorted(hidden.items())
            for entity in pile
        }
        if left_out and under is not None:
            raise AssertionError(next(iter(left_out.values())).message)
        shown = {e for cell, pile in piles.items() for e in pile if e not in hidden.get(cell, ())}
        left_out |= {e: x for e, x in unseen.items() if x.on_top or e not in left_out}
        return {entity: each for entity, each in left_out.items() if entity not in shown}

    def _piles_as_drawn(self, drawing: str) -> _Piles:
        """A drawing may ignore `Look.z`, as long as a later one shows the entity that it hides."""
        piles, expected = self._piles(), self._board(drawing, self._legend)
        by_age = {
            c: sorted(x, key=lambda e: (self.world.has(e, Body), e)) for c, x in piles.items()
        }
        top, top_by_age = self._top_of(piles)[0], self._top_of(by_age)[0]
        return piles | {
            c: x for c, x in by_age.items() if top[c] != top_by_age[c] == expected.get(c)
        }

    def _hidden(self, entity: int, cell: Cell, shown: str, cover: int) -> _Hidden:
        char, when = self._char_of(entity), f"at {cell} after {self._so_far()}"
        if char != self._char_of(cover) and self._height(entity) > self._height(cover):
            return _Hidden(f"{char!r} is on top of {shown!r} {when}, but is not drawn", True)
        advice = "draw it with under=, or give the legend a character for the pile"
        fault = f"{char!r} lies hidden under {shown!r} {when}"
        return _Hidden(f"{fault}. If it should be there, {advice}", False)

    def _compare(self, what: str, drawing: str, actual: _Board) -> None:
        __tracebackhide__ = True
        if (expected := self._board(drawing, self._legend)) != actual:
            cells = [*expected, *actual]
            left, right = self._draw(expected, cells), self._draw(actual, cells)
            width = max(len("expected"), len(left[0]))
            lines = [f"{'expected':{width}}   actual"] + [
                f"{a:{width}}   {b}{'   <-- differs' * (a != b)}"
                for a, b in zip(left, right, strict=True)
            ]
            heading = f"{what} differs after {self._so_far()}"
            raise AssertionError("\n".join([heading, *lines]))

    def __str__(self) -> str:
        board, _ = self._top_of(self._piles())
        return "\n".join(self._draw(board, list(board)))

    def __repr__(self) -> str:
        return f"Scene({str(self).replace(chr(10), '/')!r})"

    def _rows(self, drawing: str) -> list[str]:
        text = textwrap.dedent(drawing).strip("\n").rstrip() if "\n" in drawing else drawing
        return (text if "/" in self._legend else text.replace("/", "\n")).splitlines()

    def _spawn(self, board: _Board, legend: dict[str, Piece | str]) -> list[int]:
        """In reading order, so that a test can tell the ids from the drawing."""
        cells: dict[str, list[Cell]] = {}
        for cell, char in board.items():
            if char not in legend and not char.isupper():
                raise InvalidValue(f"{char!r} at {cell} is not in the legend: {' '.join(legend)}")
            stack = legend.get(char)
            for part in stack if isinstance(stack, str) else char:
                cells.setdefault(part, []).append(cell)
        planned = [
            (y, x, char, batch.components)
            for char in cells
            for batch in plan_piece(char, as_piece(legend.get(char, _ONE_BODY)), cells[char])
            for x, y in batch.cells or ()
        ]
        spawned = []
        for y, x, char, parts in sorted(planned, key=lambda plan: plan[:2]):
            spawned += self.world.spawn_many([(x, y)], *parts)
            self._drawn_as[spawned[-1]] = char
        return spawned

    def _height(self, entity: int) -> tuple[bool, int]:
        z = self.world.get(entity, Look).z if self.world.has(entity, Look) else 0
        return self.world.has(entity, Body), z

    def _piles(self) -> _Piles:
        placed = [entity for entity, _ in self.world.query(Position) if entity not in self._floor]
        piles: _Piles = {}
        for entity in sorted(filter(self._char_of, placed), key=self._height):
            for cell in self.world.cells(entity):
                piles.setdefault(cell, []).append(entity)
        return piles

    def _top_of(self, piles: _Piles) -> tuple[_Board, _Piles]:
        """Return the character that each pile shows, and the entities that this leaves out."""
        board: _Board = {}
        hidden: _Piles = {}
        for cell, pile in piles.items():
            chars = list(map(self._char_of, pile))
            if stack := self._stacks.get(_sorted(chars)):
                board[cell] = stack
            elif stack := self._stacks.get(_sorted(set(chars))):  # some are there twice
                board[cell] = stack
                hidden[cell] = [e for at, e in enumerate(pile) if chars[at] in chars[at + 1 :]]
            else:
                board[cell] = chars[-1]
                if len(pile) > 1:
                    hidden[cell] = pile[:-1]
        return board, hidden

    def _char_of(self, entity: int) -> str:
        drawn = self._drawn_as.get(entity, "")
        if drawn and drawn not in self._legend:
            return drawn
        has = {type(part): part for part in self.world.components(entity)}
        fits = [
            (
                sum(_likeness(part, has[type(part)]) for part in parts),
                len(parts),
                char == drawn,
                char,
            )
            for char, piece in self._legend.items()
            if isinstance(piece, Piece) and ((parts := piece.components) or char == drawn)
            if all(type(part) in has for part in parts)
        ]
        return max(fits)[-1] if fits else "?" * (Body in has)

    def _board(self, drawing: str, legend: Mapping[str, object]) -> _Board:
        blank = " " if "." in legend else " ."
        rows = enumerate(self._rows(drawing))
        return {(x, y): char for y, row in rows for x, char in enumerate(row) if char not in blank}

    def _draw(self, board: _Board, cells: list[Cell]) -> list[str]:
        spans = []
        for axis, last in enumerate(self._corner):
            used = [0, last, *(cell[axis] for cell in cells)]
            spans.append(
                range(max(min(used), -_MOST_SHOWN), min(max(used), last + _MOST_SHOWN) + 1)
            )
        blank = " " if "." in self._legend else "."
        return ["".join(board.get((x, y), blank) for x in spans[0]) for y in spans[1]]


def assert_steps(
    before: str,
    *after: str,
    systems: Iterable[esper.Processor] | None = None,
    legend: _Legend | None = None,
    floor: str = "",
    components: Iterable[type] = (),
    under: str | Iterable[str | Iterable[str] | None] | None = None,
) -> Scene:
    """Check a scene against one drawing for each tick, and return it.

    `under` is as for `Scene.expect`: one drawing for all ticks, or a list with an entry for each.
    Without it, a hidden entity gets a warning unless a later drawing shows it.
    """
    __tracebackhide__ = True
    if not all(isinstance(drawing, str) for drawing in after):
        raise InvalidType("assert_steps takes only drawings by position: pass systems= by name")
    if not after:
        raise InvalidValue("assert_steps needs a drawing of the result, or it would check nothing")
    unders = [under] * len(after) if isinstance(under, str | None) else list(under)
    if len(unders) != len(after):
        needed = f"an entry for each of the {counted(len(after), 'drawing')} of the result"
        raise InvalidValue(f"a list for under needs {needed}, but has {len(unders)}")
    scene = Scene(before, systems, legend=legend, floor=floor, components=components)
    unseen: dict[int, _Hidden] = {}
    for drawing, below in zip(after, unders, strict=True):
        scene.step()
        unseen = scene._check(drawing, below, unseen)
    _answer_for(unseen)
    return scene


class _PlayedScene(Scene):
    """This is a game's own world, drawn with the game's own legend."""

    def __init__(self, game_class: type[GridGame], drawing: str, moves: str) -> None:
        self._lay_out(drawing, _resolved(game_class.legend, classes_by_name(game_class.components)))
        game = game_class(level_of_rows(self._rows(drawing), game_class.legend))
        self.world, self._moves = start_of(game), moves
        self._drawn_as = {entity: key for key, made in game.spawned.items() for entity in made}
        game.play_moves(self.world, moves)

    def _so_far(self) -> str:
        return f"the moves {self._moves!r}"


def assert_play(
    game: type[GridGame], before: str, moves: str, after: str, *, under: _Under = None
) -> Scene:
    """Check that some moves take a game from one drawing to another, and return the scene.

    The drawings are in the class's `legend`. `under` is as for `Scene.expect`.
    """
    __tracebackhide__ = True
    if not (isinstance(game, type) and issubclass(game, GridGame)):
        raise InvalidType(f"assert_play takes a subclass of GridGame first, not {game!r}")
    if not (isinstance(before, str) and isinstance(after, str)):
        raise InvalidType("assert_play takes a drawing, the moves and a drawing, each as a string")
    scene = _PlayedScene(game, before, moves)
    _answer_for(scene._check(after, under, {}))
    return scene


def _answer_for(unseen: dict[int, _Hidden]) -> None:
    """A key that is left under a body looks just like a goal, so most can only get a warning."""
    __tracebackhide__ = True
    for hidden in unseen.values():
        if hidden.on_top:
            raise AssertionError(hidden.message)
    for message in dict.fromkeys(hidden.message for hidden in unseen.values()):
        warnings.warn(message, HiddenEntityWarning, stacklevel=3)


def _sorted(chars: Iterable[str]) -> str:
    return "".join(sorted(chars))


def _resolved(legend: _Legend, classes: Mapping[str, type]) -> dict[str, Piece | str]:
    """Return a legend with an instance in place of each component that is only named."""
    entries = character_legend(legend)
    for char, entry in entries.items():
        if isinstance(entry, Piece):
            parts = (resolved(part, classes, None) for part in entry.components)
            entries[char] = Piece(*parts, join=entry.join)
    return entries


def _likeness(a: Any, b: Any) -> int:
    if a == b or (hasattr(a, "__dict__") and vars(a) == vars(b)):
        return 2
    same_way = isinstance(a, Force | ForceField | Piston) and a.direction == b.direction
    return int(same_way or (isinstance(a, Body) and a.static == b.static))
