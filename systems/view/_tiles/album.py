"""The images of one map, each opened once, and its tiles as they are cut from those."""

import base64
import warnings
from bisect import bisect_right
from itertools import accumulate

import pygame

from ....engine import FileError
from ....engine._seams.for_tiles import ImageSource, MapArt, Sheet, printable, read_bytes
from .._paint.images import MOST_PIXELS, decoded

_MOST_PIXELS_A_MAP = 4 * MOST_PIXELS


class Album:
    """An album warns once of each image that it cannot open."""

    def __init__(self, art: MapArt) -> None:
        self.is_whole = not art.lacks_tilesets
        """Whether every image that has been asked for could be opened."""
        self.has_images = False
        self._images: dict[ImageSource, pygame.Surface | None] = {}
        self._warned: set[str] = set()
        self._pixels = 0
        if art.fault:
            self._warn(art.fault)

    def _warn(self, fault: str) -> None:
        """Say, unless it has been said, that some of the art is lost."""
        self.is_whole = False
        if fault not in self._warned:
            self._warned.add(fault)
            warnings.warn(f"{printable(fault)}; the geometry is drawn instead", stacklevel=4)

    def image(self, source: ImageSource) -> pygame.Surface | None:
        """Return an image with its transparent colour taken out, or None if it is lost."""
        if source not in self._images:
            try:
                self._images[source], self.has_images = self._opened(source), True
            except FileError as error:
                self._images[source] = None
                self._warn(str(error))
        return self._images[source]

    def tile(self, sheet: Sheet, tile: int) -> pygame.Surface | None:
        """Return a tile's picture, or None if its image is lost or has no such tile."""
        source, area = sheet.own_images.get(tile, (sheet.image, None))
        if source is None or (image := self.image(source)) is None:
            return None
        if tile not in sheet.own_images:
            (width, height), margin, spacing = sheet.tile_size, sheet.margin, sheet.spacing
            columns = (image.get_width() - margin + spacing) // (width + spacing)
            row, column = divmod(tile, max(columns, 1))
            area = (
                margin + column * (width + spacing),
                margin + row * (height + spacing),
                width,
                height,
            )
        if area and (
            area[0] + area[2] > image.get_width() or area[1] + area[3] > image.get_height()
        ):
            return None
        return image.subsurface(area) if area else image

    def _opened(self, source: ImageSource) -> pygame.Surface:
        if self._pixels > _MOST_PIXELS_A_MAP:
            raise FileError(source.path, f"the map's images are over {_MOST_PIXELS_A_MAP:,} pixels")
        try:
            data = base64.b64decode(source.data) if source.data else read_bytes(source.path)
        except FileError:
            raise
        except ValueError:
            raise FileError(source.path, "an image inside it is not valid base64") from None
        image = decoded(source.path, data)
        self._pixels += image.get_width() * image.get_height()
        if source.transparent:
            is_key = (pygame.surfarray.pixels3d(image) == source.transparent[:3]).all(axis=2)
            alphas = pygame.surfarray.pixels_alpha(image)
            alphas[is_key & (alphas == 255)] = 0  # Tiled spares a half-clear shadow of that colour
        return image


def frame_at(sheet: Sheet, tile: int, milliseconds: float) -> tuple[int, float]:
    """Return the tile that an animation shows at this time, and when that ends."""
    frames = sheet.animations.get(tile, ((tile, 0),))
    ends = list(accumulate(duration for _, duration in frames))
    stop = next((at for at, (_, duration) in enumerate(frames) if not duration), None)
    if stop is not None and max(milliseconds, 0) >= ends[stop]:  # a frame of 0 ms lasts for ever
        return frames[stop][0], float("inf")
    within = milliseconds % ends[-1]
    frame = bisect_right(ends, within)
    return frames[frame][0], milliseconds - within + ends[frame]
