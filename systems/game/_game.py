"""`Game`: what the loop and the tools ask of every game."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from ...components import Direction
from ...components._checks import Point
from ...engine import InvalidValue, Report, World
from ...engine._seams.for_systems import watch_for_rest
from ._art import Box, Moment, Scenery

if TYPE_CHECKING:
    from ..view._paint.canvas import Canvas

_MOST_TICKS_A_TURN = 1000  # a body may fall for ever

Cells = Iterable[Iterable[int]]
"""Any cells, such as an (n, 2) array or a set of pairs."""

Outcome = Literal["won", "lost"]
"""How a game has ended."""


def of_any_signature(method: Callable[..., Any]) -> Callable[..., Any]:
    """Have type checkers accept any override, since each game has actions of its own."""
    return method


class Game:
    """`Game` is one level and its rules. Derive a new game from `GridGame`, which adds to it.

    Keep whatever changes in the world, so that undo and saves cover it.
    """

    title: str = "Jostle"
    """Shown above the board. It also names the save file."""
    hint: str = ""
    """A sentence shown under the title."""
    rate: float | None = None
    """Ticks a second, or None for one tick to a key press."""
    settles: bool = False
    """With no `rate`: go on ticking after each key press until the world is at rest."""
    components: Sequence[type] = ()
    """The game's own types, for loading a save."""
    features: Sequence[str] | None = None
    """Features of `warm_up` to compile from the start. Others compile once they are used."""
    keys: Mapping[str, str] = MappingProxyType({})
    """The game's own keys, by pygame's names, each with a word for the help: `{"f": "fire"}`."""
    sprites: Mapping[str, Any] = MappingProxyType({})
    """A surface or a `Sprite` for each name that `Look.sprite` uses. It may change at any time."""
    tiled_scenery: Scenery | None = None
    """The layers of a Tiled map to draw under and over the entities."""
    lettering_font: str | os.PathLike[str] | None = None
    """The font for all words: the path of a file, or the name of one of the system's."""
    bounds: Box | None = None
    """The `(left, top, right, bottom)` to show at the start. None is all that the world holds."""

    def start(self) -> World:
        """Make the world as the level begins."""
        raise NotImplementedError(f"{type(self).__name__} needs a start(self) method")

    def player(self, world: World) -> int | None:
        """Return the body that the arrow keys push, and that the camera follows if need be."""
        return None

    def move(self, world: World, direction: Direction) -> None:
        """Answer an arrow key, just before a tick. By default it pushes the player."""
        if (player := self.player(world)) is not None:
            world.push(player, direction)

    def press(self, world: World, key: str) -> None:
        """Answer one of `keys`, just before a tick."""

    def grab(self, world: World, point: Point) -> object | None:
        """Return what the mouse takes hold of at this point.

        With None, dragging pans the camera.
        """
        return None

    def drag(self, world: World, held: Any, point: Point) -> None:
        """Bring what `grab` returned to this point."""

    def outcome(self, world: World) -> Outcome | None:
        """`"won"` or `"lost"`, which stops the ticks, or None while the game goes on."""
        return None

    def status(self, world: World) -> str:
        """Return a few words for the top right corner, such as a score."""
        return ""

    def annotate(self, world: World, canvas: "Canvas") -> None:
        """Draw over the world, in cell coordinates."""

    def draw_under_world(self, world: World, canvas: "Canvas") -> None:
        """Draw on the floor or the scenery, before any entity is drawn."""

    def image_for_entity(self, world: World, entity: int, moment: Moment) -> Any:
        """Return a surface, a `Sprite` or a sprite's name to draw for an entity, or else None.

        It is asked in each frame, for each entity on screen. It must not change the world.
        """
        return None

    def after_live_tick(self, world: World, report: Report) -> None:
        """Start sounds and effects. Only the loop calls it: never undo, `turn` or a solver."""

    def level_to_jump_to(self, world: World) -> int | None:
        """Return the index of the level to open once this tick has been shown, or None to stay."""
        return None

    def fog_cells_in_sight(self, world: World) -> Cells | None:
        """Return the cells that the player sees, as `visible_cells` does, or None for no fog."""
        return None

    def fog_cells_remembered(self, world: World) -> Cells:
        """Return the cells to show dimly, as they were last seen and without movable bodies."""
        return ()

    @of_any_signature
    def turn(self, world: World, action: Direction | str | None = None) -> Report:
        """Play a move, one of `keys`, or a wait, with no window. It returns the last report."""
        if self.rate or not self.settles:
            answer(self, world, action)
            return world.step()
        *_, last = ticks_of_turn(self, world, action)
        return last


def has_own(game: Game, method: str, base: type[Game] = Game) -> bool:
    """Tell whether a game is of the class `base`, and has replaced one of its methods."""
    if not isinstance(game, base):
        return False
    return getattr(getattr(game, method), "__func__", None) is not getattr(base, method)


def answer(game: Game, world: World, action: object) -> None:
    """Hand an action to the game's `move` or `press`."""
    if isinstance(action, Direction):
        game.move(world, action)
    elif isinstance(action, str) and action in game.keys:
        game.press(world, action)
    elif action is not None:
        raise InvalidValue(
            f"{action!r} is neither a Direction nor one of the keys {list(game.keys)}"
        )


def ticks_of_turn(game: Game, world: World, action: Direction | str | None) -> Iterator[Report]:
    """Run each tick of a game that settles, when it is asked for."""
    answer(game, world, action)
    watch = watch_for_rest(world)
    for _ in range(_MOST_TICKS_A_TURN):
        rests = watch.rests_after(world.step)
        yield world.report
        if rests or game.outcome(world):
            return
