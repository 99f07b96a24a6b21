"""Draw scenery from square patches, which are kept for as long as they are on screen."""

import math
from itertools import chain, product

import numpy as np
import pygame

from ....engine._seams.for_tiles import art_of
from ...game._art import Scenery, cells_of_map, coats_named
from .._paint.canvas import Canvas
from .album import Album
from .pressing import Press
from .stamps import Stamper

_PATCH = 128  # pixels
_SMALLEST_TILE = 4  # pixels to a cell, below which a tile is a dot of its mean colour


class Backdrop:
    """A backdrop is a `Scenery` with its images opened."""

    def __init__(self, scenery: Scenery) -> None:
        self.scenery, level = scenery, scenery.level
        art, over = art_of(level), coats_named(level, scenery.over)
        album = Album(art)
        under = [coat for coat in coats_named(level, scenery.under) if coat not in over]
        self.under, self.over = (
            _Patches(
                [Stamper(level, x, album, scenery.hide, False) for x in coats], level.cell_size
            )
            for coats in (under, over)
        )
        self.is_whole = album.is_whole and album.has_images
        """Whether the art is all there, so that it can stand for the walls."""
        self.background = art.background if self.is_whole else None
        self.box = cells_of_map(level)


class _Patches:
    """These are the patches of some layers. Each is made again when one of its tiles moves on."""

    def __init__(self, stampers: list[Stamper], cell_size: tuple[int, int]) -> None:
        self._stampers, self._cell_size = stampers, cell_size
        self._press = Press((0.0, 0.0), smooth=True)
        self._kept: dict[tuple[int, int], tuple[pygame.Surface | None, float]] = {}

    def draw(self, canvas: Canvas, seconds: float) -> None:
        if not self._stampers:
            return
        scale, now = canvas.camera.scale, seconds * 1000
        if (zoom := (scale / self._cell_size[0], scale / self._cell_size[1])) != self._press.zoom:
            self._press, self._kept = Press(zoom, smooth=True), {}
        origin = [round(pixel) for pixel in canvas.camera.to_screen((0, 0))]
        spans = zip(origin, canvas.surface.get_size(), strict=True)
        shown = product(
            *(range(-at // _PATCH, (side - at - 1) // _PATCH + 1) for at, side in spans)
        )
        earlier, self._kept = self._kept, {}
        for place in shown:
            corner = place[0] * _PATCH, place[1] * _PATCH
            patch, until = earlier.get(place, (None, -1))  # type: ignore[arg-type]
            if until <= now:
                patch, until = (
                    self._printed(corner, now) if scale >= _SMALLEST_TILE else self._dotted(corner)
                )
            self._kept[place[0], place[1]] = patch, until
            if patch:
                canvas.surface.blit(patch, (origin[0] + corner[0], origin[1] + corner[1]))

    def _printed(self, corner: tuple[int, int], now: float) -> tuple[pygame.Surface | None, float]:
        (x, y), (zoom_x, zoom_y) = corner, self._press.zoom
        box = x / zoom_x, y / zoom_y, (x + _PATCH) / zoom_x, (y + _PATCH) / zoom_y
        if not (stamps := list(chain.from_iterable(x.stamps(box, now) for x in self._stampers))):
            return None, math.inf
        patch = pygame.Surface((_PATCH, _PATCH), pygame.SRCALPHA, 32)
        self._press.print(patch, corner, stamps)
        return patch, self._press.until

    def _dotted(self, corner: tuple[int, int]) -> tuple[pygame.Surface, float]:
        points = (
            np.indices((_PATCH, _PATCH)).reshape(2, -1).T[:, ::-1] + corner + 0.5
        ) / self._press.zoom
        patch = pygame.Surface((_PATCH, _PATCH), pygame.SRCALPHA, 32)
        for stamper in self._stampers:
            dots = pygame.image.frombytes(
                stamper.colours_at(points).tobytes(), patch.get_size(), "RGBA"
            )
            patch.blit(dots, (0, 0))
        return patch, math.inf
