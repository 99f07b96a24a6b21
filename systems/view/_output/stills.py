"""Write a picture of a game, with no window."""

import os

import numpy as np
import pygame
from numpy.typing import NDArray

from ....components import _checks as check
from ....engine import FileError, InvalidType, World
from ...game._any_game import start_of
from ...game._game import Game
from .._play.screen import Screen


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
    picture = _whole_level(game, start_of(game) if world is None else world, size)
    try:
        with open(path, "wb") as file:
            pygame.image.save(picture, file, "picture.png")
    except (OSError, pygame.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(path, f"cannot write the picture: {cause}") from error


def pixels_of(game: Game, world: World, size: tuple[int, int]) -> NDArray[np.uint8]:
    """Return what `screenshot` would write, as an array of shape (height, width, 3)."""
    return pygame.surfarray.array3d(_whole_level(game, world, size)).swapaxes(0, 1).copy()


def _whole_level(game: Game, world: World, size: tuple[int, int]) -> pygame.Surface:
    screen = Screen(game, world)
    screen.framing.may_follow = False
    return picture_of(screen, checked_size(size))


def picture_of(screen: Screen, size: tuple[int, int], alpha: float = 1.0) -> pygame.Surface:
    surface = pygame.Surface(size, 0, 32)
    screen.draw(surface, screen.game.title, alpha=alpha)
    screen.draw_games_hud(surface)
    return surface


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    """Return the size of a window or a picture, or raise."""
    width, height = check.cell("size", size)
    return check.whole("width", width, 1, 16384), check.whole("height", height, 1, 16384)
