"""Play in a window, or write a picture without one."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Sequence

import pygame

from ....components import _checks as check
from ....engine import FileError, InvalidType, World
from ....engine._kernels.jit import can_compile, compiling_beside
from ..._warm_up import checked_features, use_features
from .._play import hud
from .._play.loop import Loop, checked_games
from .._play.screen import Screen
from .._rules.errors import NoDisplay
from .._rules.game import Game

_FRAME_RATE = 60
_LONGEST_FRAME = 0.1  # seconds; after a stall the game goes on from where it was
_UNANNOUNCED_WAIT = 0.3  # seconds; a message for less would only flicker
_INVISIBLE_DRIVERS = ("dummy", "offscreen", "evdev")


def play(
    games: Game | Sequence[Game],
    *,
    first: int = 0,
    size: tuple[int, int] = (1120, 760),
    save_folder: str | os.PathLike[str] = ".",
) -> None:
    """Open a resizable window and play until the player quits. The arguments are `Loop`'s.

    Play starts at once, and kernels compile beside it. Only a game that is too heavy to run
    uncompiled waits, behind a message. Raises `NoDisplay` if no one could see the window.
    """
    levels = checked_games(games)
    features, clock = _features(levels), pygame.time.Clock()
    with _opened(size) as window, contextlib.suppress(_Quit), compiling_beside(window.wait):
        loop = Loop(levels, first=first, save_folder=save_folder)
        window.show(loop)
        if can_compile():
            use_features(features)
        while loop.running:
            clock.tick(_FRAME_RATE)
            window.show(loop)


async def play_async(
    games: Game | Sequence[Game],
    *,
    first: int = 0,
    size: tuple[int, int] = (1120, 760),
    save_folder: str | os.PathLike[str] = ".",
) -> None:
    """Do `play`, but give way to asyncio after each frame, as a browser needs.

    Nothing compiles beside it, so it needs no thread and no second process.
    """
    import asyncio  # which is slow to import, and of no use to `play`

    levels = checked_games(games)
    with _opened(size) as window:
        loop = Loop(levels, first=first, save_folder=save_folder)
        while loop.running:
            due = time.monotonic() + 1 / _FRAME_RATE
            window.show(loop)
            # A browser sets the pace by itself.
            await asyncio.sleep(0 if sys.platform == "emscripten" else due - time.monotonic())


def screenshot(
    game: Game,
    path: str | os.PathLike[str],
    *,
    world: World | None = None,
    size: tuple[int, int] = (1120, 720),
) -> None:
    """Write a PNG of a game's world, by default as it starts. It needs no display."""
    if not isinstance(game, Game):
        raise InvalidType(f"screenshot takes a Game first, not {game!r}: try Game(), path, world=")
    width, height = _checked_size(size)
    surface = pygame.Surface((width, height + hud.BOTTOM), 0, 32)  # the key help is left out
    Screen(game, game.start() if world is None else world).draw(surface, game.title)
    try:
        with open(path, "wb") as file:
            pygame.image.save(surface.subsurface((0, 0, width, height)), file, "picture.png")
    except (OSError, pygame.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(path, f"cannot write the picture: {cause}") from error


def _checked_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = check.cell("size", size)
    return check.whole("width", width, 1, 16384), check.whole("height", height, 1, 16384)


def _features(games: list[Game]) -> list[str]:
    return checked_features(dict.fromkeys(name for game in games for name in game.features or ()))


class _Quit(BaseException):
    """The player has quit during a wait. No `except Exception` in a game may stop that."""


class _Resized(BaseException):
    """The window has changed its size during a wait, under a frame that was half drawn."""


class _Window:
    """This shows a loop's frames, or a message while one of them waits for the compiler."""

    def __init__(self) -> None:
        self._frame_began = time.monotonic()
        self._is_drawing = False

    def show(self, loop: Loop) -> None:
        """Run one frame, and put it on the screen."""
        before, self._frame_began = self._frame_began, time.monotonic()
        for event in pygame.event.get():
            loop.handle(event)
        loop.update(min(self._frame_began - before, _LONGEST_FRAME))
        self._is_drawing = True
        with contextlib.suppress(_Resized):
            loop.draw(_surface())
            pygame.display.flip()
        self._is_drawing = False

    def wait(self) -> None:
        """Keep the window alive. Other events stay queued, or a key would seem to be held."""
        if (waited := time.monotonic() - self._frame_began) < _UNANNOUNCED_WAIT:
            return
        size = _surface().get_size()
        for event in pygame.event.get((pygame.QUIT, pygame.KEYDOWN)):
            if event.type == pygame.QUIT or event.key == pygame.K_ESCAPE:
                raise _Quit
        hud.draw_wait(_surface(), waited)
        pygame.display.flip()
        if self._is_drawing and _surface().get_size() != size:
            raise _Resized


@contextlib.contextmanager
def _opened(size: tuple[int, int]) -> Iterator[_Window]:
    size, was_open = _checked_size(size), pygame.display.get_init()
    try:
        _open(size)
        yield _Window()
    finally:
        if not was_open:
            pygame.display.quit()


def _open(size: tuple[int, int]) -> None:
    try:
        pygame.display.init()
        if pygame.display.get_driver() in _INVISIBLE_DRIVERS:
            raise NoDisplay("there is no display on which to open a window")
        pygame.display.set_caption("Jostle")
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise NoDisplay(f"cannot open a window: {error}") from error


def _surface() -> pygame.Surface:
    """Ask for the window's surface anew at each use, since resizing may replace it."""
    if (surface := pygame.display.get_surface()) is None:
        raise NoDisplay("the window has been closed")
    return surface
