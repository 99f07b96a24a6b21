"""Play in a window."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import pygame

from ....engine._kernels.jit import can_compile, compiling_beside
from ..._warm_up import checked_features, use_features
from ...game._any_game import checked_games
from ...game._game import Game
from .._errors import NoDisplay
from .._paint.text import Lettering
from .._play import hud
from .._play.loop import Loop
from .stills import checked_size

_FRAME_RATE = 60
_LONGEST_FRAME = 0.1  # seconds; after a stall the game goes on from where it was
_UNANNOUNCED_WAIT = 0.3  # seconds; a message for less would only flicker
_USUAL_DESKTOP = 1080  # pixels high; on a taller one, all is drawn larger in steps of a quarter
_SHARE_OF_DESKTOP = 0.95, 0.88  # the rest is for the title bar and the desktop's own
_INVISIBLE_DRIVERS = ("dummy", "offscreen", "evdev")


class LikeALoop(Protocol):
    """This is what a window needs of what it shows."""

    running: bool

    def handle(self, event: pygame.event.Event) -> None:
        """Answer one event."""

    def update(self, seconds: float) -> None:
        """Let time pass."""

    def draw(self, surface: pygame.Surface) -> None:
        """Draw a frame."""


def play(
    games: Game | Sequence[Game],
    *,
    first: int = 0,
    size: tuple[int, int] = (1120, 760),
    save_folder: str | os.PathLike[str] = ".",
    record: str | os.PathLike[str] | None = None,
) -> None:
    """Open a resizable window and play until the player quits. The arguments are `Loop`'s.

    Play starts at once, and kernels compile beside it. Only a game that is too heavy to run
    uncompiled waits, behind a message. Raises `NoDisplay` if no one could see the window.
    """
    levels = checked_games(games)
    options: dict[str, Any] = {"first": first, "save_folder": save_folder, "record": record}
    _run(lambda scale: Loop(levels, ui_scale=scale, **options), size, _features(levels))


def run_in_a_window(
    make: Callable[[float], LikeALoop], *, size: tuple[int, int] = (1120, 760)
) -> None:
    """Do `play` for anything that has a `Loop`'s `running`, `handle`, `update` and `draw`.

    `make` is called once the window is open, with the scale that words need on this desktop.
    """
    _run(make, size, [])


def _run(make: Callable[[float], LikeALoop], size: tuple[int, int], features: list[str]) -> None:
    clock = pygame.time.Clock()
    with _opened(size) as window, contextlib.suppress(_Quit), compiling_beside(window.wait):
        loop = make(window.scale)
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
    record: str | os.PathLike[str] | None = None,
) -> None:
    """Do `play`, but give way to asyncio after each frame, as a browser needs.

    Nothing compiles beside it, so it needs no thread and no second process.
    """
    import asyncio  # which is slow to import, and of no use to `play`

    levels = checked_games(games)
    with _opened(size) as window:
        loop = Loop(
            levels, first=first, save_folder=save_folder, ui_scale=window.scale, record=record
        )
        while loop.running:
            due = time.monotonic() + 1 / _FRAME_RATE
            window.show(loop)
            # A browser sets the pace by itself.
            await asyncio.sleep(0 if sys.platform == "emscripten" else due - time.monotonic())


def _features(games: list[Game]) -> list[str]:
    return checked_features(dict.fromkeys(name for game in games for name in game.features or ()))


class _Quit(BaseException):
    """The player has quit during a wait. No `except Exception` in a game may stop that."""


class _Resized(BaseException):
    """The window has changed its size during a wait, under a frame that was half drawn."""


class _Window:
    """This shows a loop's frames, or a message while one of them waits for the compiler."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self._frame_began = time.monotonic()
        self._is_drawing = False

    def show(self, loop: LikeALoop) -> None:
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
        hud.draw_wait(Lettering(scale=self.scale), _surface(), waited)
        pygame.display.flip()
        if self._is_drawing and _surface().get_size() != size:
            raise _Resized


@contextlib.contextmanager
def _opened(size: tuple[int, int]) -> Iterator[_Window]:
    size, was_open = checked_size(size), pygame.display.get_init()
    try:
        yield _Window(_open(size))
    finally:
        if not was_open:
            pygame.display.quit()


def fitted_window(size: tuple[int, int], desktop: tuple[int, int]) -> tuple[tuple[int, int], float]:
    """Return the size of the window on this desktop, and the scale of the words in it."""
    scale = min(max(4 * min(desktop) // _USUAL_DESKTOP / 4, 1.0), 4.0)
    wanted = size[0] * scale, size[1] * scale
    if min(desktop) <= 0 or sys.platform == "emscripten":  # a page says nothing of the desktop
        return size, 1.0
    room = desktop[0] * _SHARE_OF_DESKTOP[0], desktop[1] * _SHARE_OF_DESKTOP[1]
    width, height = (max(int(min(pair)), 1) for pair in zip(wanted, room, strict=True))
    return (width, height), scale


def _open(size: tuple[int, int]) -> float:
    """Open the window, and return the scale of its words."""
    # Or Windows would stretch a small picture over a dense screen.
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
    try:
        pygame.display.init()
        if pygame.display.get_driver() in _INVISIBLE_DRIVERS:
            raise NoDisplay("there is no display on which to open a window")
        pygame.display.set_caption("Jostle")
        size, scale = fitted_window(size, [*pygame.display.get_desktop_sizes(), (0, 0)][0])
        pygame.display.set_mode(size, pygame.RESIZABLE)
        pygame.key.stop_text_input()  # or an input method would swallow the letters
    except pygame.error as error:
        raise NoDisplay(f"cannot open a window: {error}") from error
    with contextlib.suppress(pygame.error, NotImplementedError):  # the keys will do without pads
        pygame.joystick.init()
    return scale


def _surface() -> pygame.Surface:
    """Ask for the window's surface anew at each use, since resizing may replace it."""
    if (surface := pygame.display.get_surface()) is None:
        raise NoDisplay("the window has been closed")
    return surface
