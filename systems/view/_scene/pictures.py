"""Draw cells as pictures: figures or sprites, in the order of their `z`."""

import math
from typing import Any, NamedTuple

import numpy as np
import pygame

from ....components._checks import Point
from ....engine._seams.for_view import Array
from ...game._art import Sprite
from .._paint.camera import Box
from .._paint.canvas import Canvas
from .._paint.colors import BLACK
from .cells import DARK_FIGURES
from .figures import BELT_PHASES, tile
from .guises import Guise, Patch
from .motion import Motion
from .sprites import Sprites
from .style import Style

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor
_NO_FOOT = -math.inf
BODIES = 0, True  # the tier of most bodies


class Picture(NamedTuple):
    """A picture is one cell, or one sprite, with its place in the order of drawing."""

    tier: tuple[int, bool]  # its `z`, and whether it is a body
    foot: float  # how far down the screen a sprite stands. Figures come before all sprites
    image: pygame.Surface
    pixel: Any
    label: tuple[Point, Style] | None
    cell: Array | None  # that of a `Sprite`, which may reach beyond it


class Painter(NamedTuple):
    """A painter makes the pictures of one frame."""

    canvas: Canvas
    sprites: Sprites
    motion: Motion
    seconds: float

    def pictures(self, patch: Patch, are_bodies: bool) -> list[Picture]:
        """Return the pictures of these cells, in no order."""
        if not len(patch.at):
            return []
        camera, motion = self.canvas.camera, self.motion
        size, shifts = int(camera.scale), motion.shifts(patch.entities, patch.at + 0.5)
        pixels = np.rint((patch.at + shifts) * size + camera.to_screen((0, 0))).astype(np.int64)
        # A belt's pattern repeats twice in a cell, and keeps pace with its load.
        phase = int(-motion.behind * 2 * BELT_PHASES) % BELT_PHASES
        made, usual = [], BODIES if are_bodies else (0, False)
        labelled, drawn_once = set(), set()
        columns = patch.entities, patch.guises, patch.joins, motion.degrees(patch.entities), pixels
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for k, (entity, guise, joins, degrees, pixel) in enumerate(rows):
            style, image = guise.style, guise.image
            foot, cell, label = _NO_FOOT, None, None
            if image is None:
                image = tile(style, joins, size, phase * (style.figure == "belt"))
                image, pixel = _turned(image, degrees, pixel) if degrees else (image, pixel)
            elif not isinstance(image, Sprite):
                image = self.sprites.drawn(image, (size, size), 0)
            elif entity in drawn_once:
                continue
            else:
                stand = pygame.Rect(pixel, (size, size))
                if guise.box:
                    drawn_once.add(entity)
                    stand = self._on_screen(entity, guise.box)
                image, pixel = self._sprite(guise, stand, degrees)
                foot, cell = stand.bottom, patch.at[k]
            if style.label and entity not in labelled:
                labelled.add(entity)
                label = self._drawn_at(entity, np.add(guise.label_cell, 0.5)), style
            tier = (style.z, are_bodies) if style.z else usual
            made.append(_new(Picture, (tier, foot, image, pixel, label, cell)))
        return made

    def _sprite(
        self, guise: Guise, stand: pygame.Rect, degrees: float
    ) -> tuple[pygame.Surface, tuple[int, int]]:
        sprite, scale = guise.image, int(self.canvas.camera.scale)
        turn = degrees + guise.angle if sprite.turns else 0
        image = self.sprites.picture(sprite, scale, self.seconds - guise.began, turn)
        if sprite.turns:
            return image, image.get_rect(center=stand.center).topleft
        return image, image.get_rect(midbottom=stand.midbottom).topleft

    def _drawn_at(self, entity: int, point: Array) -> Point:
        x, y = (point + self.motion.shifts(np.array([entity]), point[None])[0]).tolist()
        return x, y

    def _on_screen(self, entity: int, box: Box) -> pygame.Rect:
        """Return where a box that moves with an entity is drawn."""
        camera, (low, high) = self.canvas.camera, np.reshape(box, (2, 2))
        drawn = pygame.Rect((0, 0), ((high - low) * camera.scale).clip(max=1 << 24).tolist())
        x, y = camera.to_screen(self._drawn_at(entity, (low + high) / 2))
        drawn.center = round(x), round(y)
        return drawn


def draw_pictures(canvas: Canvas, pictures: list[Picture]) -> None:
    """Draw pictures in the order given, and then their labels."""
    canvas.surface.blits([(picture.image, picture.pixel) for picture in pictures], False)
    for point, style in [picture.label for picture in pictures if picture.label]:
        ink = style.color if style.figure in (*DARK_FIGURES, "none") else BLACK
        canvas.text(point, style.label, ink, size=0.6)


def _turned(
    picture: pygame.Surface, degrees: float, corner: list[int]
) -> tuple[pygame.Surface, list[int]]:
    """Return a cell's picture turned about its centre, with its new corner."""
    size = picture.get_width()
    turned = pygame.transform.rotozoom(picture, degrees, 1 + 2 / size)  # it overlaps, to hide seams
    margins = (turned.get_width() - size) // 2, (turned.get_height() - size) // 2
    return turned, [corner[0] - margins[0], corner[1] - margins[1]]
