"""Print stamps on a surface, at some scale."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pygame

from ....components._checks import Point
from .._paint.images import resized
from .stamps import Stamp

Placed = Iterable[tuple[Stamp, float, float]]

_LARGEST_KEPT = 1024 * 1024  # pixels; of a larger picture, only the part in view is scaled
_MOST_KEPT = 32 * _LARGEST_KEPT


class Press:
    """A press keeps the pictures that it has scaled. `zoom` is its pixels to one of the map's."""

    def __init__(self, zoom: Point, *, smooth: bool) -> None:
        self.zoom = zoom
        self.until = math.inf
        """The millisecond at which the last print goes out of date."""
        self._resize = resized if smooth else pygame.transform.scale
        self._scaled: dict[tuple[pygame.Surface, int, int], pygame.Surface] = {}
        self._pixels = 0

    def print(self, surface: pygame.Surface, corner: tuple[int, int], stamps: Placed) -> None:
        """Print on a surface whose top-left pixel is `corner`."""
        self.until = math.inf
        surface.blits(list(self._pictures(surface, corner, stamps)), False)

    def print_exactly(
        self, surface: pygame.Surface, corner: tuple[int, int], stamps: Placed
    ) -> None:
        """Do `print`, but blend half-clear pixels rightly even where the surface is half clear."""
        is_plain: dict[pygame.Surface, bool] = {}
        for picture, at in self._pictures(surface, corner, stamps):
            if picture not in is_plain:
                is_plain[picture] = not (pygame.surfarray.array_alpha(picture) % 255).any()
            if is_plain[picture]:
                surface.blit(picture, at)
            elif area := picture.get_rect(topleft=at).clip(surface.get_rect()):
                _blend(surface.subsurface(area), picture.subsurface(area.move(-at[0], -at[1])))

    def _pictures(
        self, surface: pygame.Surface, corner: tuple[int, int], stamps: Placed
    ) -> Iterator[tuple[pygame.Surface, tuple[int, int]]]:
        (zoom_x, zoom_y), (limit_x, limit_y) = self.zoom, surface.get_size()
        for (picture, left, top, width, height, until), x, y in stamps:
            # Both edges are rounded, so that neighbours meet at any scale.
            x0, x1 = (
                math.floor((x + left + each) * zoom_x + 0.5) - corner[0] for each in (0, width)
            )
            y0, y1 = (
                math.floor((y + top + each) * zoom_y + 0.5) - corner[1] for each in (0, height)
            )
            if max(x0, 0) < min(x1, limit_x) and max(y0, 0) < min(y1, limit_y):
                self.until = min(self.until, until)
                if (x1 - x0) * (y1 - y0) <= _LARGEST_KEPT:
                    yield self._at_size(picture, x1 - x0, y1 - y0), (x0, y0)
                else:
                    yield (
                        _sampled(picture, (x0, x1, limit_x), (y0, y1, limit_y)),
                        (max(x0, 0), max(y0, 0)),
                    )

    def _at_size(self, picture: pygame.Surface, width: int, height: int) -> pygame.Surface:
        if (key := (picture, width, height)) not in self._scaled:
            if self._pixels > _MOST_KEPT:
                self._scaled, self._pixels = {}, 0
            self._scaled[key] = self._resize(picture, (width, height))
            self._pixels += width * height
        return self._scaled[key]


def _sampled(picture: pygame.Surface, *spans: tuple[int, int, int]) -> pygame.Surface:
    """Return the part in view of a stretched picture. A span is two edges and the view's size."""
    xs, ys = (
        ((np.arange(max(low, 0), min(high, limit)) + 0.5 - low) * side / (high - low)).astype(
            np.intp
        )
        for (low, high, limit), side in zip(spans, picture.get_size(), strict=True)
    )
    part = pygame.Surface((len(xs), len(ys)), pygame.SRCALPHA, picture)
    pygame.surfarray.pixels2d(part)[:] = pygame.surfarray.pixels2d(picture)[np.ix_(xs, ys)]
    return part


def _blend(under: pygame.Surface, over: pygame.Surface) -> None:
    """Lay one picture over another of its size."""
    colours, alphas = pygame.surfarray.pixels3d(under), pygame.surfarray.pixels_alpha(under)
    top = pygame.surfarray.array_alpha(over)[..., None] / 255
    below = alphas[..., None] / 255 * (1 - top)
    mixed = pygame.surfarray.array3d(over) * top + colours * below
    colours[:] = np.rint(mixed / np.maximum(top + below, 1e-9))
    alphas[:] = np.rint(255 * (top + below)[..., 0])
