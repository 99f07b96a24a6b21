"""Play in a window, or write a picture without one."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import pygame

from ...components import _checks as check
from ...engine import FileError, InvalidType, World
from .._warm_up import warm_up
from . import _hud as hud
from ._errors import NoDisplay
from ._game import Game
from ._loop import Loop, checked_games
from ._screen import Screen

_FRAME_RATE = 60
_LONGEST_FRAME = 0.1  # seconds; after a stall the game goes on from where it was
_INVISIBLE_DRIVERS = ("dummy", "offscreen", "evdev")


def play(
    games: Game | Sequence[Game],
    *,
    first: int = 0,
    size: tuple[int, int] = (1120, 760),
    save_folder: str | os.PathLike[str] = ".",
) -> None:
    """Open a resizable window and play until the player quits. The arguments are `Loop`'s.

    Kernels compile first, behind a message. Raises `NoDisplay` if no one could see the window.
    """
    levels, was_open = checked_games(games), pygame.display.get_init()
    try:
        _open_window(_checked_size(size))
        if _warm_up_behind_message(levels):
            _run(Loop(levels, first=first, save_folder=save_folder))
    finally:
        if not was_open:
            pygame.display.quit()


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


def _open_window(size: tuple[int, int]) -> None:
    try:
        pygame.display.init()
        if pygame.display.get_driver() in _INVISIBLE_DRIVERS:
            raise NoDisplay("there is no display on which to open a window")
        pygame.display.set_caption("Jostle")
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise NoDisplay(f"cannot open a window: {error}") from error


def _window() -> pygame.Surface:
    """Asked for anew at each frame, since resizing may replace it."""
    if (surface := pygame.display.get_surface()) is None:
        raise NoDisplay("the window has been closed")
    return surface


def _features(games: list[Game]) -> list[str] | None:
    if any(game.features is None for game in games):
        return None
    wanted = {feature for game in games for feature in game.features or ()}
    if "beams" in wanted:
        wanted.add("rays")  # for beams on sliding mirrors
    return sorted(wanted or {"alternate"})  # any feature brings the storage that the view reads


def _warm_up_behind_message(games: list[Game]) -> bool:
    """A thread compiles, so that the window still answers. False if the player quits meanwhile."""
    began = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(warm_up, features=_features(games))
        while not job.done():
            for event in pygame.event.get():
                if event.type == pygame.QUIT or getattr(event, "key", 0) == pygame.K_ESCAPE:
                    pygame.display.quit()  # the compiler cannot be stopped, but need not be watched
                    return False
            hud.draw_wait(_window(), time.monotonic() - began)
            pygame.display.flip()
            wait([job], timeout=0.1)
        job.result()
    return True


def _run(loop: Loop) -> None:
    clock = pygame.time.Clock()
    while loop.running:
        seconds = min(clock.tick(_FRAME_RATE) / 1000, _LONGEST_FRAME)
        for event in pygame.event.get():
            loop.handle(event)
        loop.update(seconds)
        loop.draw(_window())
        pygame.display.flip()
