"""The game loop: events in, ticks, a frame out."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pygame

from ....components import Direction
from ....components import _checks as check
from ....engine import FileError, InvalidType, InvalidValue, World
from .._paint.colors import PALETTE
from .._rules.game import Game, has_own
from .._scene.view import View
from . import hud
from .inspector import Inspector
from .keys import HeldKeys, Key
from .layouts import WASD, Layout
from .menu import Menu, Progress
from .pads import CONFIRM, OWN_KEY, SECOND_OWN_KEY, Pads
from .playthrough import Playthrough, file_name_for
from .screen import Screen

_ARROWS = pygame.K_UP, pygame.K_DOWN, pygame.K_LEFT, pygame.K_RIGHT
_DIRECTIONS = dict(zip(_ARROWS + WASD, [*Direction] * 2, strict=True))
_REPEATING = {*_DIRECTIONS, pygame.K_z, pygame.K_y, pygame.K_SPACE, pygame.K_PERIOD}
_NOTICE_SECONDS = 2.5


def checked_games(games: Game | Sequence[Game]) -> list[Game]:
    """Return one game or several as a list, or raise."""
    listed = list(games) if isinstance(games, Sequence) else [games]
    if not listed:
        raise InvalidValue("there is nothing to play: the list of games is empty")
    for game in listed:
        if not isinstance(game, Game):
            raise InvalidType(f"games must be instances of Game, but one is {game!r}")
    return listed


class Loop:
    """`Loop` plays a game, or a list of them as levels, a frame at a time.

    `play` runs one in a window. `first` is the index of the level to begin with. Saves, and the
    list of levels won, go into `save_folder`. `ui_scale` multiplies the size of the bars.
    """

    def __init__(
        self,
        games: Game | Sequence[Game],
        *,
        first: int = 0,
        save_folder: str | os.PathLike[str] = ".",
        ui_scale: float = 1.0,
    ) -> None:
        if not 0.5 <= check.real("ui_scale", ui_scale) <= 8:
            raise InvalidValue(f"ui_scale must be from 0.5 to 8, not {ui_scale}")
        self._games, self._save_folder = checked_games(games), save_folder
        self.running = True
        """False once the player has asked to quit."""
        self._held, self._commands = HeldKeys(), self._bind()
        self._notice, self._notice_left = ("", ""), 0.0
        self._unframed, self._ui_scale = True, ui_scale
        self._layout, self._pads = Layout(), Pads()
        self._down: dict[int, Key] = {}  # what each key that is down was taken for
        self._titles = [str(game.title) for game in self._games]
        name = file_name_for(first_game := self._games[0])
        name = type(first_game).__name__.lower() if first_game.title == Game.title else name
        progress = Path(save_folder, f"{name}.progress.json")
        self._progress = Progress(progress, self._titles)
        self._open(check.whole("first", first, 0, len(self._games) - 1))

    @property
    def game(self) -> Game:
        """The level being played."""
        return self._playthrough.game

    @property
    def world(self) -> World:
        """Its world. Undo, restart and load keep the same one."""
        return self._playthrough.world

    @property
    def view(self) -> View:
        """The view that draws it."""
        return self._screen.view

    @property
    def level_index(self) -> int:
        """The index of the level being played."""
        return self._index

    def jump_to_level(self, index: int) -> None:
        """Open the level with this index, as it starts."""
        self._open(check.whole("the level's index", index, 0, len(self._games) - 1))

    def frame(self, surface: pygame.Surface, seconds: float) -> None:
        """Handle pygame's waiting events, let this much time pass, and draw."""
        for event in pygame.event.get():
            self.handle(event)
        self.update(seconds)
        self.draw(surface)

    def handle(self, event: pygame.event.Event) -> None:
        """Answer one event."""
        if event.type == pygame.QUIT:
            self.running = False
        elif event.type == pygame.KEYDOWN:
            own = None if self._menu else self._layout.own_name(event, self.game.keys)
            key = self._layout.key_of(event)
            self._down[getattr(event, "scancode", 0) or -event.key] = own or key
            self._go_down(own or key, repeats=key in _REPEATING)
        elif event.type == pygame.KEYUP:  # it frees what it pressed, even if Ctrl has changed since
            self._come_up(self._down.pop(getattr(event, "scancode", 0) or -event.key, 0))
        elif changes := self._pads.changes(event):
            for key, is_down in changes:
                self._change_pad(key, is_down)
        elif event.type == pygame.WINDOWFOCUSLOST:  # the key's release will go elsewhere
            self._held.clear()
        elif self._menu:
            self._point_in_menu(event, self._menu)
        elif not self._drag(event):
            self.view.handle(event, origin=self._screen.area.topleft)

    def update(self, seconds: float) -> None:
        """Repeat held keys and run the ticks that fall due."""
        if not 0 <= check.real("seconds", seconds) < float("inf"):
            raise InvalidValue(f"seconds must be the frame's length, not {seconds}")
        key = self._held.repeat(seconds, ready=not self._playthrough.buffer)
        if key is not None:
            self._press(key)
        self._notice_left -= seconds
        if self._menu:
            return
        run = self._playthrough
        run.advance(seconds)
        self._screen.seconds += seconds
        self._note_win()
        if run.next_level is not None and run.alpha == 1:
            self.jump_to_level(run.next_level)

    def draw(self, surface: pygame.Surface) -> None:
        """Draw the board and everything around it."""
        run, screen, count = self._playthrough, self._screen, len(self._games)
        if self._unframed:
            screen.frame_level(surface.get_size())
            self._unframed = False
        if self._menu:
            self._draw_menu(surface, self._menu)
            return
        title = self.game.title or "Untitled"
        title = f"{self._index + 1}/{count}   {title}" if count > 1 else title
        screen.draw(surface, title, alpha=run.alpha, passes=run.passes)
        if screen.area.top:
            hud.draw_keys(screen.pen, surface, self._help())
        if self._notice_left > 0:
            hud.draw_banner(
                screen.pen, surface.subsurface(screen.area), *self._notice, PALETTE["yellow"]
            )
        elif run.outcome and run.alpha == 1:
            onward = run.outcome == "won" and self._index + 1 < count
            undo, restart = (self._layout.name_of(key, self.game.keys) for key in "ZR")
            detail = (
                "Enter for the next level" if onward else f"{undo} to undo, {restart} to restart"
            )
            screen.draw_ending(surface, run.outcome, detail)

    def _open(self, index: int) -> None:
        self._index = index % len(self._games)
        self._playthrough = Playthrough(self._games[self._index])
        self._screen, self._unframed = Screen(self.game, self.world, self._ui_scale), True
        self._grabbed: object | None = None
        self._menu: Menu | None = None
        self._held.clear()

    def _bind(self) -> dict[int, Callable[[], object]]:
        return {
            pygame.K_ESCAPE: partial(setattr, self, "running", False),
            pygame.K_z: lambda: self._jump(self._playthrough.history.undo),
            pygame.K_y: lambda: self._jump(self._playthrough.history.redo),
            pygame.K_r: lambda: self._jump(self._playthrough.history.restart),
            pygame.K_F5: lambda: self._use_file("Saved", self._playthrough.save),
            pygame.K_F9: lambda: self._use_file("Loaded", self._load),
            pygame.K_RETURN: lambda: self._turn_to(int(self._playthrough.outcome == "won")),
            pygame.K_m: self._toggle_menu,
            pygame.K_n: partial(self._turn_to, 1),
            pygame.K_b: partial(self._turn_to, -1),
            pygame.K_SPACE: lambda: self._playthrough.ask(None),
            pygame.K_i: self._toggle_inspector,
            pygame.K_p: self._toggle_pause,
            pygame.K_PERIOD: lambda: self._step(self._playthrough.step_tick),
            pygame.K_COMMA: lambda: self._step(self._playthrough.step_pass),
            pygame.K_EQUALS: lambda: self.view.camera.zoom(1.25),
            pygame.K_MINUS: lambda: self.view.camera.zoom(0.8),
            pygame.K_0: partial(setattr, self, "_unframed", True),
        }

    def _go_down(self, key: Key, *, repeats: bool) -> None:
        if repeats:
            self._held.press(key)
        self._press(key)

    def _come_up(self, key: Key) -> None:
        if self._held.release(key):
            self._playthrough.buffer.clear()  # or the player would go one cell too far

    def _change_pad(self, key: int, is_down: bool) -> None:
        own = dict(zip((OWN_KEY, SECOND_OWN_KEY), self.game.keys, strict=False))
        if is_down:
            self._go_down(own.get(key, key), repeats=key in _REPEATING)
        else:
            self._come_up(key)

    def _press(self, key: Key) -> None:
        if key == CONFIRM:
            key = pygame.K_RETURN if self._menu or self._playthrough.outcome else pygame.K_SPACE
        if self._menu:
            self._press_in_menu(key, self._menu)
        elif isinstance(key, str):
            self._playthrough.ask(key)
        elif key in _DIRECTIONS:
            self._playthrough.ask(_DIRECTIONS[key])
        elif key in self._commands:
            self._playthrough.catch_up()
            self._note_win()
            self._commands[key]()

    def _note_win(self) -> None:
        if self._playthrough.outcome == "won" and len(self._games) > 1:
            try:
                self._progress.note_win(self._index)
            except OSError as error:
                self._notice = "Solved, but not remembered", error.strerror or str(error)
                self._notice_left = _NOTICE_SECONDS

    def _toggle_menu(self) -> None:
        is_wanted = not self._menu and len(self._games) > 1
        self._menu = Menu(self._titles, self._progress, self._index) if is_wanted else None
        self._held.clear()

    def _press_in_menu(self, key: Key, menu: Menu) -> None:
        if isinstance(key, int) and key in _DIRECTIONS:
            menu.move(_DIRECTIONS[key])
        elif key in (pygame.K_RETURN, pygame.K_SPACE) and menu.chosen != self._index:
            self._open(menu.chosen)
        elif key in (pygame.K_RETURN, pygame.K_SPACE, pygame.K_ESCAPE, pygame.K_m, pygame.K_z):
            self._menu = None
            self._held.clear()

    def _point_in_menu(self, event: pygame.event.Event, menu: Menu) -> None:
        if event.type == pygame.MOUSEWHEEL and event.y:
            menu.move(Direction.UP if event.y > 0 else Direction.DOWN)
        is_click = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if is_click and (card := menu.card_at(event.pos)) is not None:
            menu.chosen = card
            self._press_in_menu(pygame.K_RETURN, menu)

    def _draw_menu(self, surface: pygame.Surface, menu: Menu) -> None:
        pen = self._screen.pen
        menu.draw(pen, surface, area := hud.board_area(pen, surface.get_size()))
        if area.top:
            hud.draw_heading(pen, surface, "Levels", "", menu.status())
            hud.draw_keys(pen, surface, [("Arrows", "choose"), ("Enter", "play"), ("Esc", "back")])

    def _jump(self, travel: Callable[[], object]) -> None:
        if travel() is not False:
            self._playthrough.jumped()
            self._grabbed = None

    def _turn_to(self, step: int) -> None:
        if step and len(self._games) > 1:
            self._open(self._index + step)

    def _load(self, path: Path) -> None:
        self._jump(partial(self._playthrough.load, path))

    def _use_file(self, done: str, use: Callable[[Path], None]) -> None:
        path = self._playthrough.save_path(self._save_folder, self._index + 1)
        try:
            use(path)
            self._notice = done, path.name
        except FileError as error:
            self._notice = f"Not {done.lower()}", f"{path.name}: {error.cause}"
        self._notice_left = _NOTICE_SECONDS

    def _toggle_inspector(self) -> None:
        self._screen.inspector = None if self._screen.inspector else Inspector()
        if not self._screen.inspector:
            self._playthrough.paused, self._playthrough.passes = False, None

    def _toggle_pause(self) -> None:
        self._playthrough.paused, self._playthrough.passes = not self._playthrough.paused, None

    def _step(self, step: Callable[[], None]) -> None:
        self._playthrough.paused = True
        self._screen.inspector = self._screen.inspector or Inspector()
        step()

    def _drag(self, event: pygame.event.Event) -> bool:
        """Whether the game took this event for a drag of its own."""
        if event.type not in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
            return False
        area = self._screen.area
        if event.type == pygame.MOUSEBUTTONDOWN or self._grabbed is not None:
            self._screen.doubt_fog()
        point = self.view.camera.to_world((event.pos[0] - area.x, event.pos[1] - area.y))
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._grabbed = self.game.grab(self.world, point)
            if self._grabbed is not None:
                self._playthrough.history.checkpoint()
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._grabbed = None
        elif event.type == pygame.MOUSEMOTION and self._grabbed is not None:
            self.game.drag(self.world, self._grabbed, point)
            self._playthrough.outcome = self.game.outcome(self.world)
        return self._grabbed is not None

    def _help(self) -> list[tuple[str, str]]:
        run = self._playthrough
        keys = [("Arrows", "move")] * (
            has_own(self.game, "move") or self.game.player(self.world) is not None
        )
        keys += [(key.capitalize(), does) for key, does in self.game.keys.items()]
        if self._screen.inspector or run.paused:
            queued = f" ({len(run.buffer)} queued)" if run.paused and run.buffer else ""
            keys += [("P", "resume" if run.paused else "pause"), (".", f"one tick{queued}")]
            keys += [(",", "one pass"), ("I", "close" if self._screen.inspector else "inspect")]
            return [*keys, ("Z", "undo"), ("+ -", "zoom"), ("0", "fit"), ("Esc", "quit")]
        commands = {"Z": "undo", "Y": "redo", "R": "restart"}
        keys += [(self._layout.name_of(key, self.game.keys), commands[key]) for key in commands]
        keys += [("M", "levels"), ("N", "next"), ("B", "back")] * (len(self._games) > 1)
        keys += [("P", "pause")] * bool(self.game.rate)
        return [*keys, ("F5", "save"), ("F9", "load"), ("I", "inspect"), ("Esc", "quit")]
