"""The words around the board: title, hint, status, key help and messages."""

from collections.abc import Iterable

import pygame

from .._paint.colors import BLACK, PALETTE, PANEL, WHITE, Rgb, mix
from .._paint.text import lettering, write

TOP, BOTTOM, PAD = 68, 40, 20
GRAY = PALETTE["gray"]
_KEYCAP = mix(PANEL, GRAY, 0.24)


def board_area(size: tuple[int, int], *, right: int = 0) -> pygame.Rect:
    """Return what the bars leave. A window too small for them is all board."""
    area = pygame.Rect(0, TOP, size[0] - right, size[1] - TOP - BOTTOM)
    return area if min(area.size) > 0 else pygame.Rect((0, 0), size)


def draw_heading(surface: pygame.Surface, title: str, hint: str, status: str) -> None:
    """Draw the bar at the top."""
    width = surface.get_width()
    surface.fill(PANEL, (0, 0, width, TOP))
    write(surface, title, 32, WHITE, midleft=(PAD, 24 if hint else TOP / 2))
    write(surface, status, 23, PALETTE["yellow"], midright=(width - PAD, 24))
    size = next((s for s in (22, 19) if lettering(hint, s, GRAY).get_width() < width - 2 * PAD), 16)
    write(surface, hint, size, GRAY, midleft=(PAD, 50))


def draw_keys(surface: pygame.Surface, keys: Iterable[tuple[str, str]]) -> None:
    """Draw the help for as many keys as fit, in order."""
    width, height = surface.get_size()
    surface.fill(PANEL, (0, height - BOTTOM, width, BOTTOM))
    x, y = PAD, height - BOTTOM // 2
    for key, does in keys:
        cap = pygame.Rect(x, y - 11, lettering(key, 18, WHITE).get_width() + 12, 22)
        if cap.right + 6 + lettering(does, 19, GRAY).get_width() > width:
            return
        pygame.draw.rect(surface, _KEYCAP, cap, border_radius=5)
        write(surface, key, 18, WHITE, center=cap.center)
        x = write(surface, does, 19, GRAY, midleft=(cap.right + 6, y)).right + 15


def draw_banner(surface: pygame.Surface, heading: str, detail: str, color: Rgb) -> None:
    """Draw a message at the foot of the board, so that the last position stays in view."""
    sides = lettering(heading, 36, color).get_width(), lettering(detail, 22, WHITE).get_width()
    box = pygame.Rect(0, 0, sum(sides) + 3 * PAD, 54)
    box.midbottom = surface.get_width() // 2, surface.get_height() - 14
    pygame.draw.rect(surface, PANEL, box, border_radius=12)
    pygame.draw.rect(surface, color, box, 2, border_radius=12)
    write(surface, heading, 36, color, midleft=(box.x + PAD, box.centery))
    write(surface, detail, 22, WHITE, midright=(box.right - PAD, box.centery))


def draw_wait(surface: pygame.Surface, seconds: float) -> None:
    """Draw the screen that shows while a heavy game waits for its kernels."""
    x, y = surface.get_rect().center
    surface.fill(BLACK)
    write(surface, "Getting the engine ready", 40, WHITE, center=(x, y - 30))
    note = "A game this large needs it compiled. Only the first run takes more than a moment."
    write(surface, note, 22, GRAY, center=(x, y + 8))
    for place in range(8):
        shade = PALETTE["blue"] if place == int(seconds * 6) % 8 else _KEYCAP
        pygame.draw.rect(surface, shade, (x - 78 + 20 * place, y + 40, 16, 16), border_radius=4)
