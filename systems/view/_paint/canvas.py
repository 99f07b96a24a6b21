"""Smooth lines, dots and words, placed in cell coordinates."""

import math
from functools import lru_cache

import pygame

from ....components._checks import Point
from ....engine import InvalidValue
from .camera import Box, Camera
from .colors import Color, Rgb, rgb
from .text import write

_ANCHORS = {"left": "midleft", "center": "center", "right": "midright"}
_LARGEST_SMOOTH_DOT, _LARGEST_TEXT = 128, 400  # pixels


class Canvas:
    """`Canvas` is a surface seen through a camera.

    Points and sizes are in cells; colours are as in `Look`.
    """

    def __init__(self, surface: pygame.Surface, camera: Camera) -> None:
        self.surface = surface
        """For anything else that pygame can draw."""
        self.camera = camera
        """It turns cells into the surface's pixels."""

    def line(self, start: Point, end: Point, color: Color, *, width: float = 0.06) -> None:
        """Draw a segment with round ends. However long it is, it costs only the part on screen."""
        left, top, right, bottom = self.camera.visible
        part = clipped(start, end, (left - width, top - width, right + width, bottom + width))
        if part is None:
            return
        a, b, shade = self.camera.to_screen(part[0]), self.camera.to_screen(part[1]), rgb(color)
        half, length = width * self.camera.scale / 2, math.dist(a, b)
        if half < 0.8:
            pygame.draw.aaline(self.surface, shade, a, b)
            return
        if length:
            reach = (half - 0.5) / length  # the smoothed outline adds half a pixel
            nx, ny = (a[1] - b[1]) * reach, (b[0] - a[0]) * reach
            ends = ((a, 1), (b, 1), (b, -1), (a, -1))
            corners = [(x - 0.5 + nx * side, y - 0.5 + ny * side) for (x, y), side in ends]
            pygame.draw.aalines(self.surface, shade, True, corners)
            pygame.draw.polygon(self.surface, shade, [(round(x), round(y)) for x, y in corners])
        for tip in part:
            self.dot(tip, shade, radius=width / 2)

    def arrow(self, start: Point, end: Point, color: Color, *, width: float = 0.06) -> None:
        """Draw a segment with a head at its end."""
        self.line(start, end, color, width=width)
        back = math.atan2(start[1] - end[1], start[0] - end[0])
        for turn in (back - 0.7, back + 0.7):
            barb = end[0] + 2.8 * width * math.cos(turn), end[1] + 2.8 * width * math.sin(turn)
            self.line(end, barb, color, width=width)

    def dot(self, center: Point, color: Color, *, radius: float = 0.1) -> None:
        """Draw a filled circle."""
        size = max(round(2 * radius * self.camera.scale), 2)
        if not (pixel := self._near_screen(center, size)):
            return
        if size > _LARGEST_SMOOTH_DOT:
            pygame.draw.circle(self.surface, rgb(color), pixel, size / 2)
        else:
            corner = round(pixel[0] - size / 2), round(pixel[1] - size / 2)
            self.surface.blit(_disc(size, rgb(color)), corner)

    def text(
        self, at: Point, text: str, color: Color, *, size: float = 0.5, align: str = "center"
    ) -> None:
        """Draw one line of text, `size` cells high.

        `align` is `"left"`, `"center"` or `"right"`.
        """
        if align not in _ANCHORS:
            raise InvalidValue(f"align must be one of {', '.join(_ANCHORS)}, not {align!r}")
        height = min(round(size * self.camera.scale), _LARGEST_TEXT)
        if height >= 6 and (pixel := self._near_screen(at, height * len(text))):
            write(self.surface, text, height, rgb(color), **{_ANCHORS[align]: pixel})

    def _near_screen(self, point: Point, margin: float) -> Point | None:
        (x, y), (width, height) = self.camera.to_screen(point), self.surface.get_size()
        return (x, y) if -margin < x < width + margin and -margin < y < height + margin else None


def clipped(start: Point, end: Point, box: Box) -> tuple[Point, Point] | None:
    """Return the part of a segment in a box, by Liang and Barsky's method."""
    enter, leave = 0.0, 1.0
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    for at, step, low, high in ((x, dx, box[0], box[2]), (y, dy, box[1], box[3])):
        if step:
            first, second = (low - at) / step, (high - at) / step
            enter, leave = max(enter, min(first, second)), min(leave, max(first, second))
        elif not low <= at <= high:
            return None
    if enter > leave:
        return None
    return (x + enter * dx, y + enter * dy), (x + leave * dx, y + leave * dy)


@lru_cache(maxsize=256)
def _disc(size: int, color: Rgb) -> pygame.Surface:
    large = pygame.Surface((4 * size, 4 * size), pygame.SRCALPHA)
    large.fill((*color, 0))
    pygame.draw.circle(large, color, (2 * size, 2 * size), 2 * size)
    return pygame.transform.smoothscale(large, (size, size))
