"""One level being played: its world, its history and the clock. It knows nothing of pygame."""

import os
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ....components import Direction
from ....engine import History, InvalidType, InvalidValue, Report, Snapshot, World, saves
from ....engine._seams import for_view as probe
from .._rules.game import Game, ticks_of_turn

Action = Direction | str | None

_SLIDE_SECONDS = 0.11  # of a move in a game of one tick to a key press
_MOST_BUFFERED = 32
_MOST_BUFFERED_IN_REAL_TIME = 3  # more would play out long after the keys were pressed
_MOST_TICKS_A_FRAME = 3


def file_name_for(game: Game) -> str:
    """Return a game's title as the start of a file's name."""
    return re.sub(r"[\W_]+", "-", game.title.lower()).strip("-")[:60] or "level"


class Playthrough:
    """A playthrough turns the player's actions and the passing time into ticks."""

    def __init__(self, game: Game) -> None:
        if game.rate is not None and not 0 < game.rate < 1e6:
            raise InvalidValue(f"rate must be None or a number of ticks a second, not {game.rate}")
        self.game, self.world = game, game.start()
        if not isinstance(self.world, World):
            raise InvalidType(f"{type(game).__name__}.start must return a World, not {self.world}")
        self._history = History(self.world)
        self._turn_began: tuple[Snapshot, str] | None = None
        self.outcome = game.outcome(self.world)
        self.next_level: int | None = None
        """The level that the game has asked for. No tick runs while there is one."""
        self.paused = False
        self.alpha = 1.0
        self.passes: int | None = None
        """How many of the last tick's passes are shown, while they are being stepped through."""
        self.buffer: deque[Action] = deque()
        self._turn: Iterator[Report] | None = None  # the rest of a turn, in a game that settles

    @property
    def history(self) -> History:
        """The history, with the turn so far entered in it."""
        self._enter_turn()
        return self._history

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, or has asked for another level."""
        return bool(self.outcome) or self.next_level is not None

    def _enter_turn(self) -> None:
        """A turn takes an undo only if it has left the world other than it found it."""
        if self._turn_began:
            before, likeness = self._turn_began
            self._turn_began = None
            if probe.likeness(self.world) != likeness:
                self._history.checkpoint(before)

    def ask(self, action: Action) -> None:
        """Queue an action for a tick of its own."""
        room = _MOST_BUFFERED if self.game.rate is None else _MOST_BUFFERED_IN_REAL_TIME
        if len(self.buffer) < room and not self.outcome:
            self.buffer.append(action)

    def advance(self, seconds: float) -> None:
        """Let time pass, and run the ticks that fall due."""
        rate = self.game.rate or (1 + len(self.buffer)) / _SLIDE_SECONDS  # hurry to catch up
        self.alpha += seconds * rate
        for _ in range(_MOST_TICKS_A_FRAME):
            if self.alpha < 1 or self.paused or self.is_over:
                break
            if self.game.rate is None and not (self.buffer or self._turn):
                break
            carried = self.alpha - 1 if self.game.rate else 0.0
            self.step_tick()
            self.alpha = carried
        self.alpha = min(self.alpha, 1.0)

    def step_tick(self) -> None:
        """Run a tick now. The history notes it if it was the player's, and came to something."""
        self.passes = None
        if self.is_over:
            return
        if not (self._turn and next(self._turn, None)):
            self._turn = None
            self._enter_turn()
            if self.buffer or self.game.rate or self.paused:
                self._begin_turn(self.buffer.popleft() if self.buffer else None)
            else:
                return
        self.alpha, self.outcome = 0.0, self.game.outcome(self.world)
        self.game.after_live_tick(self.world, self.world.report)
        self.next_level = self.game.level_to_jump_to(self.world)

    def _begin_turn(self, action: Action) -> None:
        world = self.world
        if self.game.rate:
            if action is not None:
                self.history.checkpoint()
            self.game.turn(world, action)
            return
        self._turn_began = world.snapshot(), probe.likeness(world)
        if self.game.settles:
            self._turn = ticks_of_turn(self.game, world, action)
            next(self._turn)
        else:
            self.game.turn(world, action)
            self._enter_turn()

    def step_pass(self) -> None:
        """Show one more pass of the last tick, or begin the next with none shown."""
        if self.passes is not None and self.passes < len(probe.pass_sizes(self.world)):
            self.passes += 1
        elif not self.outcome:
            self.step_tick()
            self.passes, self.alpha = 0, 1.0

    def catch_up(self) -> None:
        """Make the moves that are queued, so that undo and save come after them as typed."""
        while (self.buffer or self._turn) and not (self.game.rate or self.paused or self.is_over):
            self.step_tick()

    def jumped(self) -> None:
        """Call when the world has changed other than by a tick."""
        self.buffer.clear()
        self._turn = self.next_level = None
        self.alpha, self.passes, self.outcome = 1.0, None, self.game.outcome(self.world)
        if self.game.rate:
            self.alpha = 0.0  # a whole tick in which to see where things are

    def save_path(self, folder: str | os.PathLike[str], number: int) -> Path:
        """Return the path of the save for the level with this number."""
        return Path(folder, f"{file_name_for(self.game)}-{number}.save.json")

    def save(self, path: Path) -> None:
        """Save the world, unless the file could not be loaded with `Game.components`."""
        saves.save(self.world, path, components=self.game.components)

    def load(self, path: Path) -> None:
        """Load a save into the world. It can be undone like a move."""
        loaded = saves.load(path, (), self.game.components).snapshot()
        history, before = self.history, self.world.snapshot()
        self.world.restore(loaded)
        history.checkpoint(before)
