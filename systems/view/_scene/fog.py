"""Fog of war: what is in sight is clear, what is remembered is dim, and the rest is dark."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any

import numpy as np
import pygame

from ....engine._seams.for_view import Array, cell_array
from .._lookup import find_sorted
from .._paint.canvas import Canvas
from .._paint.colors import BLACK, Rgb
from .._paint.images import with_alpha

_DARK, _DIM, _CLEAR = 255, 150, 0  # how much of the fog's colour covers a cell
_BITS = 32


class CellSet:
    """`CellSet` keeps cells as sorted numbers, so that a frame costs the cells on screen."""

    def __init__(self, cells: Array) -> None:
        self._keys, firsts = np.unique(_keys(cells), return_index=True)
        self.cells = cells[firsts]

    def has(self, cells: Array) -> Array:
        """Tell for each of (n, 2) cells whether it is in the set."""
        return find_sorted(self._keys, _keys(cells))[1]


class Fog:
    """`Fog` says which cells are in sight and which are remembered, and covers the others."""

    def __init__(self, in_sight: Any, remembered: Any) -> None:
        self.in_sight = CellSet(cell_array("in_sight", in_sight))
        self.remembered = CellSet(cell_array("remembered", remembered))

    def draw(self, canvas: Canvas, sprites: list[tuple[pygame.Surface, Any, Array]]) -> None:
        """Cover all that is not in sight.

        Each sprite has its picture, its pixel and its cell. If that is in sight, so is all of it.
        """
        image, (x, y) = self._cover(canvas, BLACK, _DIM)
        shown = self.in_sight.has(np.array([cell for *_, cell in sprites], np.int64).reshape(-1, 2))
        for picture, pixel, _ in compress(sprites, shown):
            outline = picture.copy()
            outline.fill((0, 0, 0, 255), special_flags=pygame.BLEND_RGBA_MULT)
            image.blit(outline, (pixel[0] - x, pixel[1] - y), special_flags=pygame.BLEND_RGBA_SUB)
        canvas.surface.blit(image, (x, y))

    @contextmanager
    def only_in_sight(self, canvas: Canvas) -> Iterator[None]:
        """Take back whatever is drawn within this block on cells that are not in sight."""
        before = with_alpha(canvas.surface)
        before.blit(*self._cover(canvas, (255, 255, 255), _DARK), None, pygame.BLEND_RGBA_MULT)
        yield
        canvas.surface.blit(before, (0, 0))

    def _cover(self, canvas: Canvas, color: Rgb, dim: int) -> tuple[pygame.Surface, Any]:
        """Return an image and its place. It is made with a pixel to a cell, and then stretched."""
        camera = canvas.camera
        left, top, right, bottom = camera.visible
        left, top, shrink = math.floor(left), math.floor(top), min(camera.scale, 1.0)
        size = math.ceil((right - left) * shrink) + 1, math.ceil((bottom - top) * shrink) + 1
        cells = (np.indices(size).reshape(2, -1).T / shrink).astype(np.int64)
        cells += left, top
        cover = np.where(self.remembered.has(cells), dim, _DARK)
        cover[self.in_sight.has(cells)] = _CLEAR
        image = pygame.Surface(size, pygame.SRCALPHA)
        image.fill(color)
        pygame.surfarray.pixels_alpha(image)[:] = cover.reshape(size)
        stretched = [round(side * camera.scale / shrink) for side in size]
        return pygame.transform.scale(image, stretched), camera.to_screen((left, top))


def _keys(cells: Array) -> Array:
    return (cells[:, 0] << _BITS) + cells[:, 1]  # type: ignore[no-any-return]
