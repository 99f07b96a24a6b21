"""The words around the board: title, hint, status, key help and messages."""

from collections.abc import Iterable

import pygame

from .._paint.colors import BLACK, PALETTE, PANEL, WHITE, Rgb, mix
from .._paint.text import Lettering

TOP, BOTTOM, PAD = 68, 40, 20  # these and all other lengths here are at a scale of 1
GRAY = PALETTE["gray"]
KEYCAP = mix(PANEL, GRAY, 0.24)


def board_area(
    pen: Lettering, size: tuple[int, int], *, top: int = TOP, bottom: int = BOTTOM, right: int = 0
) -> pygame.Rect:
    """Return what the bars leave. A window too small for them is all board."""
    top, bottom = pen.px(top), pen.px(bottom)
    area = pygame.Rect(0, top, size[0] - pen.px(right), size[1] - top - bottom)
    return area if min(area.size) > 0 else pygame.Rect((0, 0), size)


def draw_heading(
    pen: Lettering, surface: pygame.Surface, title: str, hint: str, status: str
) -> None:
    """Draw the bar at the top."""
    width, pad = surface.get_width(), pen.px(PAD)
    surface.fill(PANEL, (0, 0, width, pen.px(TOP)))
    pen.write(surface, title, 32, WHITE, midleft=(pad, pen.px(24 if hint else TOP / 2)))
    pen.write(surface, status, 23, PALETTE["yellow"], midright=(width - pad, pen.px(24)))
    size = next((size for size in (22, 19) if pen.width(hint, size) < width - 2 * pad), 16)
    pen.write(surface, hint, size, GRAY, midleft=(pad, pen.px(50)))


def draw_keys(pen: Lettering, surface: pygame.Surface, keys: Iterable[tuple[str, str]]) -> None:
    """Draw the help for as many keys as fit, in order."""
    (width, height), px = surface.get_size(), pen.px
    surface.fill(PANEL, (0, height - px(BOTTOM), width, px(BOTTOM)))
    x, y = px(PAD), height - px(BOTTOM / 2)
    for key, does in keys:
        cap = pygame.Rect(x, y - px(11), pen.width(key, 18) + px(12), px(22))
        if cap.right + px(6) + pen.width(does, 19) > width:
            return
        pygame.draw.rect(surface, KEYCAP, cap, border_radius=px(5))
        pen.write(surface, key, 18, WHITE, center=cap.center)
        x = pen.write(surface, does, 19, GRAY, midleft=(cap.right + px(6), y)).right + px(15)


def draw_banner(
    pen: Lettering, surface: pygame.Surface, heading: str, detail: str, color: Rgb
) -> None:
    """Draw a message at the foot of the board, so that the last position stays in view."""
    px, pad = pen.px, pen.px(PAD)
    box = pygame.Rect(0, 0, pen.width(heading, 36) + pen.width(detail, 22) + 3 * pad, px(54))
    box.midbottom = surface.get_width() // 2, surface.get_height() - px(14)
    pygame.draw.rect(surface, PANEL, box, border_radius=px(12))
    pygame.draw.rect(surface, color, box, px(2), border_radius=px(12))
    pen.write(surface, heading, 36, color, midleft=(box.x + pad, box.centery))
    pen.write(surface, detail, 22, WHITE, midright=(box.right - pad, box.centery))


def draw_wait(pen: Lettering, surface: pygame.Surface, seconds: float) -> None:
    """Draw the screen that shows while a heavy game waits for its kernels."""
    (x, y), px = surface.get_rect().center, pen.px
    surface.fill(BLACK)
    pen.write(surface, "Getting the engine ready", 40, WHITE, center=(x, y - px(30)))
    note = "A game this large needs it compiled. Only the first run takes more than a moment."
    pen.write(surface, note, 22, GRAY, center=(x, y + px(8)))
    for place in range(8):
        shade = PALETTE["blue"] if place == int(seconds * 6) % 8 else KEYCAP
        square = x + px(20 * place - 78), y + px(40), px(16), px(16)
        pygame.draw.rect(surface, shade, square, border_radius=px(4))
