"""Write a picture of a game, with no window."""

import os

import pygame

from ....components import _checks as check
from ....engine import FileError, InvalidType, World
from .._play import hud
from .._play.screen import Screen
from .._rules.game import Game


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
    picture = still_of(Screen(game, game.start() if world is None else world), checked_size(size))
    try:
        with open(path, "wb") as file:
            pygame.image.save(picture, file, "picture.png")
    except (OSError, pygame.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(path, f"cannot write the picture: {cause}") from error


def still_of(screen: Screen, size: tuple[int, int], alpha: float = 1.0) -> pygame.Surface:
    """Return a picture of a screen, without its key help."""
    surface = pygame.Surface((size[0], size[1] + hud.BOTTOM), 0, 32)
    screen.draw(surface, screen.game.title, alpha=alpha)
    return surface.subsurface((0, 0), size)


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    """Return the size of a window or a picture, or raise."""
    width, height = check.cell("size", size)
    return check.whole("width", width, 1, 16384), check.whole("height", height, 1, 16384)
