"""Lettering, in the game's font or in pygame's, and in the system's where those lack a letter."""

import os
from functools import lru_cache
from typing import NamedTuple

import pygame

from ....engine import FileError
from .colors import Rgb

_LONGEST = 300  # characters; a title from a file could otherwise ask for a vast surface
_OWN_FONTS_SHRINK = 0.6875  # pygame makes its own font this much smaller than any other
_WIDE_FONTS = (
    "notosanscjksc notosanscjkjp notosanscjkkr sourcehansans microsoftyahei yugothic meiryo "
    "msgothic simsun malgungothic pingfangsc hiraginosans hiraginosansgb applesdgothicneo "
    "wenquanyimicrohei wenquanyizenhei droidsansfallback ipagothic ipaexgothic takaogothic "
    "vlgothic nanumgothic arialunicodems dejavusans notosans segoeui unifont"
)


class Lettering(NamedTuple):
    """Lettering has a font, and a scale by which it multiplies every size."""

    font: str | os.PathLike[str] | None = None
    scale: float = 1.0

    def px(self, length: float) -> int:
        """Return a length of the layout in pixels."""
        return round(length * self.scale)

    def picture(self, text: str, size: int, color: Rgb) -> pygame.Surface:
        return _picture(text[:_LONGEST], self.px(size), color, os.fspath(self.font or "") or None)

    def width(self, text: str, size: int) -> int:
        """Return the width of one line of text, in pixels."""
        return self.picture(text, size, (0, 0, 0)).get_width()

    def write(
        self,
        surface: pygame.Surface,
        text: str,
        size: int,
        color: Rgb,
        **anchor: tuple[float, float],
    ) -> pygame.Rect:
        """Draw text at a rectangle's point, such as `midleft=(x, y)`, and return its box."""
        image = self.picture(text, size, color)
        place = image.get_rect(**{name: (round(x), round(y)) for name, (x, y) in anchor.items()})
        surface.blit(image, place)
        return place


@lru_cache(maxsize=512)
def _picture(text: str, size: int, color: Rgb, font: str | None) -> pygame.Surface:
    # No font is kept: one that outlives pygame.quit() crashes the process when it is used.
    pygame.font.init()
    shown = "".join(c if c.isprintable() and c <= "\uffff" else " " for c in text) or " "
    path = _font_for(frozenset(c for c in shown if not c.isascii()), font)
    # Small text is spaced unevenly, so it is set large and shrunk.
    times = 3 if size < 48 else 1
    try:
        face = pygame.font.Font(path, round(size * times * (_OWN_FONTS_SHRINK if path else 1)))
        large = face.render(shown, True, color)
    except (OSError, pygame.error) as error:
        if path is None:
            raise
        raise FileError(path, f"cannot use the font: {error}") from error
    return pygame.transform.smoothscale(large, [max(side // times, 1) for side in large.get_size()])


@lru_cache(maxsize=512)
def _font_for(letters: frozenset[str], font: str | None) -> str | None:
    """Return the first font that has all these letters, or else the one that lacks the fewest."""
    chosen = font and _path_of(font)
    if not (lacking := _lacking(chosen, letters)):
        return chosen
    for path in filter(None, map(pygame.font.match_font, _WIDE_FONTS.split())):
        if (count := _lacking(path, letters)) < lacking:
            chosen, lacking = path, count
        if not lacking:
            break
    return chosen


def _path_of(font: str) -> str | None:
    """A system font that is not installed gives way to pygame's. A missing file is an error."""
    if os.path.isfile(font):
        return font
    if os.path.splitext(font)[1].lower() in (".ttf", ".otf", ".ttc") or os.path.dirname(font):
        raise FileError(font, "there is no such font file")
    return pygame.font.match_font(font)


def _lacking(path: str | None, letters: frozenset[str]) -> int:
    """A letter that a font lacks is drawn just as a character that no font has."""
    if not letters:
        return 0
    try:
        face = pygame.font.Font(path, 16)
        marks = [
            pygame.image.tobytes(face.render(f"{c}.", True, "white"), "RGBA")
            for c in ("\uffef", *letters)
        ]
    except (OSError, pygame.error):
        return len(letters)
    return marks[1:].count(marks[0])
