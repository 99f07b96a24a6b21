"""`GridGame`: a game whose rules are one plain function."""

import os
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import esper

from ...components import Direction, Position
from ...engine import InvalidType, World
from ...engine._seams.for_games import Action, watching
from ...engine.levels import Level, SokobanLevel, TextLevel, TiledMap, read_levels, spawn_level
from .._physics import physics
from ._art import Box, Scenery, cells_of_map
from ._game import Game, of_any_signature
from ._own_types import OwnTypes
from ._turns import Listener, known_actions, whole_turn

COMMANDS = frozenset({
    "undo", "redo", "restart", "save", "load", "levels", "pause", "inspect", "zoom", "quit",
    "heading", "help", "banner",
})  # fmt: skip


class Press(NamedTuple):
    """A press is a key, a mouse button or a pad's button that has gone down."""

    key: str  # such as "f", "page up", "mouse1" or "pad1 a"
    cell: Position  # the one under the pointer
    event: Any  # pygame's own


class GridGame(Game):
    """`GridGame` is one level and its rules. Derive from it, and write `legend` and `turn`.

    `level` is a drawn map, whose rows are parted by line breaks or `/`, or a level of any reader.
    It gives the title, the hint, the solution and the bounds. Keep whatever changes in the world,
    so that undo, saves and the solver cover it.
    """

    legend: Mapping[str, object] = MappingProxyType({})
    """What each character of a map stands for. A level's own entries come first."""
    solid: Sequence[str] = ()
    """The layers of a Tiled map that are walls."""
    level: Any = None
    """The level, or None. A subclass may set it to a drawn map."""
    solution: str = ""
    """Moves that win the level, as `play_moves` takes them."""
    spawned: Mapping[str, list[int]] = MappingProxyType({})
    """The entities that `start` has made, by their keys in the legend."""
    components: Sequence[type] = OwnTypes()  # type: ignore[assignment]
    """The types that levels and saves may name: by default the legend's and the module's own."""
    period: int | None = None
    """After how many ticks the rules repeat. None is 4, which covers the built-in orders."""
    commands: Collection[str] = COMMANDS
    """Which of the loop's commands and bars the game offers. By default it offers all."""

    def __init__(self, level: Level | str | None = None) -> None:
        level = self.level if level is None else level
        if isinstance(level, str):
            level = TextLevel(
                level if "/" in self.legend else level.replace("/", "\n"), self.legend
            )
        if level is not None:
            facts = {name: value for name, value in _facts_of(level).items() if value}
            if self.bounds is not None:
                del facts["bounds"]
            vars(self).update(facts, level=level)  # a subclass may have made a property of any

    @classmethod
    def levels_from(
        cls, path: str | os.PathLike[str], *, encoding: str | None = None
    ) -> list[Self]:
        """Return a game for each level of a file. An invalid Sokoban board gets a warning.

        A path that the working directory lacks is taken from the folder of the game's code.
        """
        code = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if code and not os.path.exists(path) and (beside := Path(code).parent / path).exists():
            path = beside
        file = read_levels(path, encoding=encoding, legend=cls.legend)
        for error in file.errors:
            warnings.warn(str(error), stacklevel=2)
        return [cls(level) for level in file.levels]

    # The rules

    def systems(self) -> Iterable[esper.Processor]:
        """Return the systems of a tick: by default `physics()`, with a level's rule and gravity."""
        if isinstance(self.level, TextLevel):
            return physics(self.level.rule, gravity=self.level.gravity)
        return physics()

    def start(self) -> World:
        """Make the world as the level begins: by default, with `systems` and the level spawned."""
        world, level = World(self.systems()), self.level
        if level is not None:
            own = level.legend if isinstance(level, TextLevel) else {}
            self.spawned = spawn_level(
                world,
                level,
                legend={**self.legend, **own},
                solid=self.solid if isinstance(level, TiledMap) else (),
                components=self.components,
            )
        return world

    def player(self, world: World) -> int | None:
        """Return the entity that the camera follows: by default, the one that was drawn as `@`."""
        return next((entity for entity in self.spawned.get("@", ()) if entity in world), None)

    @of_any_signature
    def turn(self, world: World, action: Any = None) -> Any:
        """Play one turn. These are the rules, which may move, step and settle as they like.

        The action is a `Direction`, None for a wait, one of `keys`, or whatever `respond` or
        `action_of_tick` has returned. By default, it pushes the player and runs a tick.
        """
        return super().turn(world, action)

    def actions(self, world: World) -> Iterable[Action]:
        """Return what tools may try: by default the four directions, a wait and `keys`."""
        return [*Direction, None, *self.keys]

    def play_moves(self, world: World, text: str) -> list[Any]:
        """Play `L U R D`, dots to wait and keys in brackets, as in `2R[x]U`.

        It returns the events that were emitted. An unknown key raises, and changes nothing.
        """
        with watching(world, listener := Listener()):
            for action in known_actions(self, world, text, self.actions):
                whole_turn(self, world, action)
        return listener.events

    # In the loop

    def respond(self, world: World, press: Press) -> Sequence[Any] | None:
        """Hear a press before the loop does, even after the game has ended.

        Return the actions to play, `[]` for none, or None to leave the press to the loop.
        """
        return None

    def action_of_tick(self, world: World, held: tuple[str, ...]) -> Any:
        """Return this tick's action, in a game that has a `rate`.

        `held` names what is down, or was tapped since the last tick, oldest first.
        """
        return None

    def on_event(self, world: World, event: Any) -> None:
        """Hear an emitted event once, when its picture is shown: never in undo or a solver."""

    def draw_hud(self, world: World, surface: Any) -> None:
        """Draw over all else, in pixels, on the window's `pygame.Surface`."""

    def camera_limits(self, world: World) -> Box | None:
        """Return the box that the camera never looks beyond, or None. By default it is `bounds`."""
        return self.bounds


def _facts_of(level: Level) -> dict[str, Any]:
    if not isinstance(level, TextLevel | SokobanLevel | TiledMap):
        advice = "a drawn map, or one level such as read_levels(path).levels[0]"
        raise InvalidType(f"level must be {advice}, not a {type(level).__name__}")
    facts: dict[str, Any] = {"title": level.title, "bounds": (0, 0, level.width, level.height)}
    if isinstance(level, TextLevel):
        return facts | {"hint": level.hint, "solution": level.solution}
    if isinstance(level, SokobanLevel):
        return facts | {"solution": level.solutions[0] if level.solutions else ""}
    stated = {name: str(level.properties.get(name, "")) for name in ("hint", "solution")}
    return facts | stated | {"bounds": cells_of_map(level), "tiled_scenery": Scenery(level)}
