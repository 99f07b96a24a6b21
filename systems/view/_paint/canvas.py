"""Smooth lines, dots and words, placed in cell coordinates."""

import math
from collections.abc import Callable
from functools import lru_cache

import pygame

from ....components import Position
from ....components import _checks as check
from ....components._checks import Point
from ....engine import InvalidType, InvalidValue, StateError
from .camera import Box, Camera
from .colors import Color, Rgb, rgb
from .images import resized, with_alpha
from .text import Lettering

Spot = Point | Position
_ANCHORS = {"left": "midleft", "center": "center", "right": "midright"}
_LARGEST_SMOOTH_DOT, _LARGEST_TEXT, _LARGEST_IMAGE = 128, 400, 8192  # pixels


class Canvas:
    """`Canvas` is a surface seen through a camera.

    Points and sizes are in cells; colours are as in `Look`.
    """

    def __init__(self, surface: pygame.Surface, camera: Camera) -> None:
        self.surface: pygame.Surface = surface
        """For anything else that pygame can draw."""
        self.camera: Camera = camera
        """It turns cells into the surface's pixels."""
        self._lettering = Lettering()
        self._place_of: Callable[[int], Point] | None = None

    def center_of(self, entity: int) -> Point:
        """Return where the middle of an entity's cell is drawn in this frame, sliding or not."""
        if self._place_of is None:
            raise StateError("only a canvas from View.draw knows where entities are drawn")
        return self._place_of(entity)

    def pointed_cell(self) -> Position:
        """Return the cell under the mouse pointer, if the surface is all or part of a window."""
        x, y = pygame.mouse.get_pos() if pygame.display.get_init() else (0, 0)
        left, top = self.surface.get_abs_offset()
        return self.camera.cell_at((x - left, y - top))

    def image(
        self, center: Spot, image: pygame.Surface, *, size: Point | None = None, degrees: float = 0
    ) -> None:
        """Draw a surface, turned clockwise. By default it is a cell wide, and in proportion."""
        if not isinstance(image, pygame.Surface):
            raise InvalidType(f"image must be a pygame.Surface, not {image!r}")
        cells = (1, image.get_height() / max(image.get_width(), 1)) if size is None else size
        width, height = (round(side * self.camera.scale) for side in check.point("size", cells))
        if min(width, height) > 0 and (pixel := self._near_screen(center, width + height)):
            picture = resized(
                with_alpha(image), (min(width, _LARGEST_IMAGE), min(height, _LARGEST_IMAGE))
            )
            picture = pygame.transform.rotate(picture, -degrees) if degrees else picture
            self.surface.blit(picture, picture.get_rect(center=(round(pixel[0]), round(pixel[1]))))

    def line(self, start: Spot, end: Spot, color: Color, *, width: float = 0.06) -> None:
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

    def arrow(self, start: Spot, end: Spot, color: Color, *, width: float = 0.06) -> None:
        """Draw a segment with a head at its end."""
        self.line(start, end, color, width=width)
        back = math.atan2(start[1] - end[1], start[0] - end[0])
        for turn in (back - 0.7, back + 0.7):
            barb = end[0] + 2.8 * width * math.cos(turn), end[1] + 2.8 * width * math.sin(turn)
            self.line(end, barb, color, width=width)

    def dot(self, center: Spot, color: Color, *, radius: float = 0.1) -> None:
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
        self, at: Spot, text: str, color: Color, *, size: float = 0.5, align: str = "center"
    ) -> None:
        """Draw one line of text, `size` cells high.

        `align` is `"left"`, `"center"` or `"right"`.
        """
        if align not in _ANCHORS:
            raise InvalidValue(f"align must be one of {', '.join(_ANCHORS)}, not {align!r}")
        height = min(round(size * self.camera.scale), _LARGEST_TEXT)
        if height >= 6 and (pixel := self._near_screen(at, height * len(text))):
            self._lettering.write(
                self.surface, text, height, rgb(color), **{_ANCHORS[align]: pixel}
            )

    def _near_screen(self, point: Spot, margin: float) -> Point | None:
        (x, y), (width, height) = self.camera.to_screen(point), self.surface.get_size()
        return (x, y) if -margin < x < width + margin and -margin < y < height + margin else None


def canvas_for_frame(
    surface: pygame.Surface, camera: Camera, lettering: Lettering, place_of: Callable[[int], Point]
) -> Canvas:
    """Return a canvas that has a view's font, and knows where its entities are drawn."""
    canvas = Canvas(surface, camera)
    canvas._lettering, canvas._place_of = lettering, place_of
    return canvas


def clipped(start: Spot, end: Spot, box: Box) -> tuple[Point, Point] | None:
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
