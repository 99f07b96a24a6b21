"""Fog of war: what is in sight is clear, what is remembered is dim, and the rest is dark."""

import math
from itertools import compress
from typing import Any

import numpy as np
import pygame

from ....engine._seams.for_view import Array, cell_array
from .._lookup import find_sorted
from .._paint.canvas import Canvas
from .._paint.colors import BLACK

_DARK, _DIM, _CLEAR = 255, 150, 0  # how much of the fog's colour covers a cell
_BITS = 32


class Fog:
    """`Fog` keeps cells as sorted numbers, so that a frame costs the cells on screen."""

    def __init__(self, in_sight: Any, remembered: Any) -> None:
        self._in_sight = np.unique(_keys(cell_array("in_sight", in_sight)))
        self._remembered = np.unique(_keys(cell_array("remembered", remembered)))

    def shows(self, cells: Array) -> Array:
        """Tell for each of (n, 2) cells whether it is in sight."""
        _, in_sight = find_sorted(self._in_sight, _keys(cells))
        return in_sight

    def draw(self, canvas: Canvas, sprites: list[tuple[pygame.Surface, Any, Array]]) -> None:
        """Cover all that is not in sight. A small image with a pixel to a cell is stretched.

        Each sprite has its picture, its pixel and its cell. If that is in sight, so is all of it.
        """
        camera = canvas.camera
        left, top, right, bottom = camera.visible
        left, top, shrink = math.floor(left), math.floor(top), min(camera.scale, 1.0)
        size = math.ceil((right - left) * shrink) + 1, math.ceil((bottom - top) * shrink) + 1
        cells = (np.indices(size).reshape(2, -1).T / shrink).astype(np.int64) + np.array(
            [left, top]
        )
        _, remembered = find_sorted(self._remembered, _keys(cells))
        cover = np.where(remembered, _DIM, _DARK)
        image = pygame.Surface(size, pygame.SRCALPHA)
        image.fill(BLACK)
        pygame.surfarray.pixels_alpha(image)[:] = np.where(
            self.shows(cells), _CLEAR, cover
        ).reshape(size)
        image = pygame.transform.scale(
            image, [round(side * camera.scale / shrink) for side in size]
        )
        x, y = camera.to_screen((left, top))
        shown = self.shows(np.array([cell for *_, cell in sprites], np.int64).reshape(-1, 2))
        for picture, pixel, _ in compress(sprites, shown):
            outline = picture.copy()
            outline.fill((0, 0, 0, 255), special_flags=pygame.BLEND_RGBA_MULT)
            image.blit(outline, (pixel[0] - x, pixel[1] - y), special_flags=pygame.BLEND_RGBA_SUB)
        canvas.surface.blit(image, (x, y))


def _keys(cells: Array) -> Array:
    return (cells[:, 0] << _BITS) + cells[:, 1]  # type: ignore[no-any-return]
