"""The game loop: events in, turns, a frame out."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pygame

from ....components import _checks as check
from ....engine import InvalidValue, World
from ...game._any_game import checked_games
from ...game._game import Game, has_own
from ...game._grid_game import GridGame
from ...game._recordings import Recorder
from .._input.controls import Controls, Stroke
from .._paint.colors import PALETTE
from .._scene.view import View
from . import hud
from .commands import commands_to_list, offers
from .menu import Menu, Progress
from .projector import Request
from .table import Table, file_name_for

_NOTICE_SECONDS = 2.5


class Loop:
    """`Loop` plays a game, or a list of them as levels, a frame at a time.

    `play` runs one in a window. `first` is the index of the level to begin with. Saves, and the
    list of levels won, go into `save_folder`. `ui_scale` multiplies the size of the bars. With a
    path for `record`, it writes all that is played there, for `replay_recording`.
    """

    def __init__(
        self,
        games: Game | Sequence[Game],
        *,
        first: int = 0,
        save_folder: str | os.PathLike[str] = ".",
        ui_scale: float = 1.0,
        record: str | os.PathLike[str] | None = None,
    ) -> None:
        if not 0.5 <= check.real("ui_scale", ui_scale) <= 8:
            raise InvalidValue(f"ui_scale must be from 0.5 to 8, not {ui_scale}")
        self._games, self._save_folder, self._ui_scale = checked_games(games), save_folder, ui_scale
        first = check.whole("first", first, 0, len(self._games) - 1)
        self.running: bool = True
        """False once the player has asked to quit."""
        self._controls = Controls()
        self._recorder = None if record is None else Recorder(record)
        self._notice, self._notice_left = ("", ""), 0.0
        self._titles = [str(game.title) for game in self._games]
        name = file_name_for(first_game := self._games[0])
        name = type(first_game).__name__.lower() if first_game.title == Game.title else name
        self._progress = Progress(Path(save_folder, f"{name}.progress.json"), self._titles)
        self._open(first)

    @property
    def game(self) -> Game:
        """The level being played."""
        return self._table.game

    @property
    def world(self) -> World:
        """Its live world. Undo, restart and load keep the same one."""
        return self._table.run.world

    @property
    def view(self) -> View:
        """The view that draws it."""
        return self._table.screen.view

    @property
    def level_index(self) -> int:
        """The index of the level being played."""
        return self._index

    def jump_to_level(self, index: int) -> None:
        """Open the level with this index, as it starts."""
        self._open(check.whole("the level's index", index, 0, len(self._games) - 1))

    def play_actions(self, actions: Sequence[Any]) -> None:
        """Play and show some actions as if the player had asked for them, a turn for each."""
        self._table.projector.ask(Request(list(actions), may_share_a_tick=False))

    def frame(self, surface: pygame.Surface, seconds: float) -> None:
        """Handle pygame's waiting events, let this much time pass, and draw."""
        for event in pygame.event.get():
            self.handle(event)
        self.update(seconds)
        self.draw(surface)

    def handle(self, event: pygame.event.Event) -> None:
        """Answer one event."""
        if event.type == pygame.QUIT:
            self._table.projector.catch_up()
            self.running = False
        for stroke in self._controls.strokes(event):
            self._press(stroke)
        if not self._controls.is_repeating:
            self._table.projector.drop_repeats()
        if self._menu:
            self._menu.scroll(event)
        else:
            self._table.point(event)

    def update(self, seconds: float) -> None:
        """Let time pass: repeat held keys, and play and show what falls due."""
        if not 0 <= check.real("seconds", seconds) < math.inf:
            raise InvalidValue(f"seconds must be the frame's length, not {seconds}")
        for stroke in self._controls.strokes_of_sticks():
            self._press(stroke)
        if not self._controls.is_repeating:
            self._table.projector.drop_repeats()
        patience = 0.0 if self._menu else self._table.patience()
        if repeated := self._controls.repeat(seconds, patience=patience):
            self._press(repeated, is_repeat=True)
        self._notice_left -= seconds
        if self._menu:
            return
        projector = self._table.projector
        projector.advance(seconds)
        self._table.screen.seconds += seconds
        self._note_win()
        if projector.next_level is not None and projector.alpha == 1:
            self.jump_to_level(projector.next_level)

    def draw(self, surface: pygame.Surface) -> None:
        """Draw the board and everything around it."""
        screen, projector, count = self._table.screen, self._table.projector, len(self._games)
        if self._menu:
            self._menu.draw(screen.pen, surface)
            return
        title = self.game.title or "Untitled"
        title = f"{self._index + 1}/{count}   {title}" if count > 1 else title
        screen.draw(surface, title, alpha=projector.alpha, passes=projector.passes)
        if screen.area.bottom < surface.get_height():
            hud.draw_keys(screen.pen, surface, self._help())
        outcome = self._table.run.outcome
        if self._notice_left > 0:
            board = surface.subsurface(screen.area)
            hud.draw_banner(screen.pen, board, *self._notice, PALETTE["yellow"])
        elif outcome and projector.is_at_rest and offers(self.game, "banner"):
            screen.draw_ending(surface, outcome, self._what_next(outcome))
        screen.draw_games_hud(surface)

    def _open(self, index: int) -> None:
        self._index = index % len(self._games)
        self._table = Table(
            self._games[self._index], self._controls, self._ui_scale, self._recorder
        )
        self._menu: Menu | None = None
        self._controls.forget()
        if self._recorder:
            self._recorder.open_level(self._index, self.game, self.world)

    def _press(self, stroke: Stroke, *, is_repeat: bool = False) -> None:
        if self._menu:
            self._press_in_menu(stroke, self._menu, is_repeat)
            return
        command = self._table.press(stroke, is_repeat=is_repeat)
        self._note_win()
        has_levels = len(self._games) > 1
        match command:
            case "quit":
                self.running = False
            case "save" | "load":
                self._say(*self._table.use_file(command, self._save_folder, self._index + 1))
            case "levels" if has_levels:
                self._menu = Menu(self._titles, self._progress, self._index)
                self._controls.forget()
            case "next level" | "last level" if has_levels:
                self._open(self._index + (1 if command == "next level" else -1))
            case "go on" if has_levels and self._table.run.outcome == "won":
                self._open(self._index + 1)
            case _:
                self._table.carry_out(command)

    def _press_in_menu(self, stroke: Stroke, menu: Menu, is_repeat: bool) -> None:
        verdict = menu.press(stroke)
        if verdict == "moved" and not is_repeat:
            self._controls.keep_repeating(stroke)
        elif verdict == "chosen" and menu.chosen != self._index:
            self._open(menu.chosen)
        elif verdict in ("chosen", "closed"):
            self._menu = None
            self._controls.forget()

    def _say(self, heading: str, detail: str) -> None:
        self._notice, self._notice_left = (heading, detail), _NOTICE_SECONDS

    def _note_win(self) -> None:
        if self._table.run.outcome == "won" and len(self._games) > 1:
            try:
                self._progress.note_win(self._index)
            except OSError as error:
                self._say("Solved, but not remembered", error.strerror or str(error))

    def _typed(self, key: str) -> str | None:
        return self._controls.layout.how_to_type(key, self.game.keys)

    def _what_next(self, outcome: str) -> str:
        ways = {"Z": "undo", "R": "restart"}
        if outcome == "won" and self._index + 1 < len(self._games):
            return f"{self._typed('Enter') or 'N'} for the next level"
        offered = [
            (self._typed(key), does) for key, does in ways.items() if offers(self.game, does)
        ]
        return ", ".join(f"{key} to {does}" for key, does in offered if key)

    def _help(self) -> list[tuple[str, str]]:
        game, screen, projector = self.game, self._table.screen, self._table.projector
        has_moves = has_own(game, "move") or has_own(game, "turn", GridGame)
        has_moves = has_moves or game.player(screen.world) is not None
        keys = [("Arrows", "move")] * (has_moves and not has_own(game, "action_of_tick", GridGame))
        keys += [(key.capitalize(), does) for key, does in game.keys.items()]
        queued = len(projector.waiting) * projector.paused
        words = {
            "pause": "resume" if projector.paused else "pause",
            "inspect": "close" if screen.inspector else "inspect",
            "one tick": f"one tick ({queued} queued)" if queued else "one tick",
            "next level": "next",
            "last level": "back",
        }
        is_stepping = bool(screen.inspector or projector.paused)
        listed = commands_to_list(game, has_levels=len(self._games) > 1, is_stepping=is_stepping)
        typed = [(self._typed(key), words.get(command, command)) for key, command in listed]
        return [*keys, *((key, does) for key, does in typed if key)]
