"""One level on the table: what each press does to it."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pygame

from ....components import Direction
from ....engine import FileError, InvalidType
from ....engine._seams.for_games import watching
from ...game._any_game import outcome_of
from ...game._game import Game, has_own
from ...game._grid_game import GridGame, Press
from ...game._recordings import Recorder
from ...game._turns import Listener
from .._input.controls import Controls, Stroke, warn_of_misspelt
from .._input.keys import Meaning
from .commands import offers
from .inspector import Inspector
from .playthrough import Playthrough
from .projector import Projector, Request
from .screen import Screen

_OWN_KEYS = "first own key", "second own key"
_REPEATING = "undo", "redo", "one tick"
_LONGEST_WAIT = 0.5  # seconds for which a held key lets a long turn be shown


def file_name_for(game: Game) -> str:
    """Return a game's title as the start of a file's name."""
    return re.sub(r"[\W_]+", "-", game.title.lower()).strip("-")[:60] or "level"


class Table:
    """A table turns presses into one level's actions, and carries out the commands on it."""

    def __init__(
        self, game: Game, controls: Controls, ui_scale: float, recorder: Recorder | None
    ) -> None:
        self.game, self._controls = game, controls
        self.run = Playthrough(game, can_undo=offers(game, "undo"), recorder=recorder)
        self.screen = Screen(game, self.run.world, ui_scale, has_help=True)
        self.projector = Projector(self.run, self.screen, controls.take_held)
        self._grabbed: object | None = None
        self._checked_keys: set[str] = set()
        self._check_keys()

    def press(self, stroke: Stroke, *, is_repeat: bool = False) -> str:
        """Play what a stroke asks for. If it means one of the loop's commands, return that."""
        self.projector.catch_up()
        self._check_keys()
        request, command = self._asked_by(stroke)
        if request and request.actions and not (is_repeat and self.run.outcome):
            self.projector.ask(request._replace(is_repeat=is_repeat))
        if not offers(self.game, command) or (is_repeat and command not in _REPEATING):
            return ""
        if not is_repeat:
            self.projector.was_pressed |= not command
            if (request and request.actions) or command in _REPEATING:
                self._controls.keep_repeating(stroke)
        return command

    def patience(self) -> float:
        """Return for how many seconds a held key that is due to repeat should wait."""
        if self.projector.waiting:
            return float("inf")
        return 0.0 if self.game.rate or self.projector.is_at_rest else _LONGEST_WAIT

    def _asked_by(self, stroke: Stroke) -> tuple[Request | None, str]:
        game, has_ended = self.game, self.run.outcome
        if (actions := self._response_to(stroke)) is not None:
            return Request(actions), ""
        is_steered = bool(game.rate) and has_own(game, "action_of_tick", GridGame)
        if (key := self._own_key(stroke)) is not None:
            if not has_ended:
                return None if is_steered else Request([key], is_own_key=True), ""
            if has_own(game, "turn", GridGame) and not is_steered:
                return Request([key], is_own_key=True), ""
            # A plain game's `press` may count on the game going on, so there the loop answers.
            if isinstance(game, GridGame) and has_own(game, "press"):
                self._press_after_the_end(key)
                return None, ""
        meaning: Meaning = stroke.meaning
        if meaning == "confirm":
            meaning = "go on" if has_ended else "wait"
        if isinstance(meaning, Direction) or meaning == "wait":
            action = None if meaning == "wait" else meaning
            return None if has_ended or is_steered else Request([action]), ""
        if (
            stroke.event.type == pygame.MOUSEBUTTONDOWN
            and stroke.event.button == pygame.BUTTON_LEFT
        ):
            self._grab(stroke.event.pos)
        return None, "" if meaning in _OWN_KEYS else meaning

    def _response_to(self, stroke: Stroke) -> Sequence[Any] | None:
        game, world = self.game, self.run.world
        if not (isinstance(game, GridGame) and has_own(game, "respond", GridGame)):
            return None
        cell = self.screen.view.camera.cell_at(self._on_board(self._controls.pointer))
        with watching(world, listener := Listener()):
            actions = game.respond(world, Press(stroke.name, cell, stroke.event))
        for event in listener.events:
            game.on_event(world, event)
        if not (actions is None or type(actions) in (list, tuple)):
            wanted = "a list of actions, or None"
            raise InvalidType(
                f"{type(game).__name__}.respond must return {wanted}, not {actions!r}"
            )
        self._take_in_changes()
        return actions

    def _own_key(self, stroke: Stroke) -> str | None:
        keys = self.game.keys
        if stroke.meaning in _OWN_KEYS and stroke.name not in keys:
            return dict(zip(_OWN_KEYS, keys, strict=False)).get(str(stroke.meaning))
        # A plain game may list "mouse1" only for the sake of its help.
        can_be_own = isinstance(self.game, GridGame) or stroke.event.type == pygame.KEYDOWN
        return stroke.name if can_be_own and stroke.name in keys else None

    def _press_after_the_end(self, key: str) -> None:
        if not self._controls.is_repeating:
            self.run.press_after_the_end(key)
            self.screen.doubt_fog()

    def _check_keys(self) -> None:
        warn_of_misspelt(set(self.game.keys) - self._checked_keys, type(self.game).__name__)
        self._checked_keys.update(self.game.keys)

    def _take_in_changes(self) -> None:
        self.run.take_in_changes()
        self.screen.doubt_fog()

    # The mouse

    def point(self, event: pygame.event.Event) -> None:
        """Answer an event that is no press: drag what the game holds, or else move the camera."""
        if self._grabbed is None:
            if offers(self.game, "zoom"):
                self.screen.view.handle(event, origin=self.screen.area.topleft)
        elif event.type == pygame.MOUSEMOTION:
            point = self.screen.view.camera.to_world(self._on_board(event.pos))
            self.game.drag(self.run.world, self._grabbed, point)
            self.run.outcome = outcome_of(self.game, self.run.world)
            self.screen.doubt_fog()
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._grabbed = None
            self._take_in_changes()

    def _grab(self, pixel: tuple[int, int]) -> None:
        point = self.screen.view.camera.to_world(self._on_board(pixel))
        self._grabbed = self.game.grab(self.run.world, point)
        self.screen.doubt_fog()
        if self._grabbed is not None:
            self.run.history.checkpoint()

    def _on_board(self, pixel: tuple[int, int]) -> tuple[int, int]:
        return pixel[0] - self.screen.area.x, pixel[1] - self.screen.area.y

    # Commands

    def carry_out(self, command: str) -> None:
        """Carry out a command that concerns this level alone."""
        projector, screen = self.projector, self.screen
        match command:
            case "undo" | "redo":
                self._jump(getattr(self.run.history, command))
            case "restart":
                self._jump(self.run.history.restart)
                screen.forget_fog()
            case "pause":
                projector.paused, projector.passes = not projector.paused, None
            case "inspect" if screen.inspector:
                screen.inspector, projector.paused, projector.passes = None, False, None
            case "inspect":
                screen.inspector = Inspector()
            case "one tick" | "one pass":
                projector.paused, screen.inspector = True, screen.inspector or Inspector()
                (projector.step_tick if command == "one tick" else projector.step_pass)()
            case "zoom in" | "zoom out":
                screen.view.camera.zoom(1.25 if command == "zoom in" else 0.8)
            case "fit":
                screen.framing.is_due = True

    def use_file(
        self, command: str, folder: str | os.PathLike[str], number: int
    ) -> tuple[str, str]:
        """Save or load the level with this number. Return a heading and a detail for a notice."""
        path = Path(folder, f"{file_name_for(self.game)}-{number}.save.json")
        done = {"save": "Saved", "load": "Loaded"}[command]
        try:
            if command == "save":
                self.run.save(path)
            else:
                self._jump(partial(self.run.load, path))
                self.screen.forget_fog()
        except FileError as error:
            return f"Not {done.lower()}", f"{path.name}: {error.cause}"
        return done, path.name

    def _jump(self, travel: Callable[[], object]) -> None:
        if travel() is not False:
            self._grabbed = None
            self.projector.jumped()
            self.run.take_in_changes()
