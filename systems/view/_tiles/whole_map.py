"""A Tiled map as one picture, at its own size in pixels."""

from collections.abc import Iterable

import numpy as np
import pygame

from ....engine import InvalidValue
from ....engine._seams.for_tiles import art_of
from ....engine.levels import TiledMap
from ...game._art import cells_of_map, checked_layers, coats_named
from .._paint.images import LONGEST_SIDE
from .album import Album
from .pressing import Press
from .stamps import Stamper


def map_image(level: TiledMap, *, layers: Iterable[str] | None = None) -> pygame.Surface:
    """Return a picture of a map's visible layers, or of those named, at its own size in pixels.

    It is clear where nothing is drawn, and needs no window. Animated tiles show their first frame.
    An image that cannot be opened gets a warning, and its tiles are plain squares.
    """
    names = checked_layers(level, layers)
    left, top, right, bottom = np.multiply(cells_of_map(level), level.cell_size * 2).tolist()
    if max(right - left, bottom - top) > LONGEST_SIDE:
        size = f"{right - left:,} x {bottom - top:,} pixels"
        raise InvalidValue(f"the map has {size}, over the limit of {LONGEST_SIDE:,} a side")
    surface = pygame.Surface((right - left, bottom - top), pygame.SRCALPHA, 32)
    album = Album(art_of(level))
    press = Press((1.0, 1.0), smooth=False)
    for coat in coats_named(level, None if layers is None else names):
        stamper = Stamper(level, coat, album, (), stand_ins=True)
        press.print_exactly(surface, (left, top), stamper.stamps((left, top, right, bottom), 0))
    return surface
