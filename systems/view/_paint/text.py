"""Lettering, in the font that pygame ships."""

from functools import lru_cache

import pygame

from .colors import Rgb

_LONGEST = 300  # characters; a title from a file could otherwise ask for a vast surface


@lru_cache(maxsize=512)
def lettering(text: str, size: int, color: Rgb) -> pygame.Surface:
    """Return a picture of one line of text."""
    # No font is kept: one that outlives pygame.quit() crashes the process when it is used.
    pygame.font.init()
    shown = "".join(c if c.isprintable() and c <= "\uffff" else " " for c in text[:_LONGEST])
    # Small text is spaced unevenly, so it is set large and shrunk.
    times = 3 if size < 48 else 1
    large = pygame.font.Font(None, size * times).render(shown or " ", True, color)
    return pygame.transform.smoothscale(large, [max(side // times, 1) for side in large.get_size()])


def write(
    surface: pygame.Surface, text: str, size: int, color: Rgb, **anchor: tuple[float, float]
) -> pygame.Rect:
    """Draw text, and return where it went.

    `anchor` is one of a rectangle's points, such as `midleft=(x, y)`.
    """
    image = lettering(text, size, color)
    place = image.get_rect(**{name: (round(x), round(y)) for name, (x, y) in anchor.items()})
    surface.blit(image, place)
    return place
