"""Users' images: loaded once, cut into frames, and scaled and turned as they are drawn."""

import contextlib
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import pygame

from ....components._errors import counted
from ....engine import FileError, InvalidType, InvalidValue
from ....engine._seams.for_tiles import read_bytes
from ...game._art import LARGEST_SPRITE, Sprite
from .._paint.images import decoded, resized, with_alpha

Image = pygame.Surface | Sprite
_MOST_KEPT = 1024
_LARGEST = 4096  # pixels a side


class Sprites:
    """This keeps pictures by the surface that they came from, so a replaced entry takes effect."""

    def __init__(self, named: Mapping[str, Any]) -> None:
        self.named = named
        for name, image in named.items():
            if not isinstance(image, str | os.PathLike):
                self.find(name)
        self.reach = 0.0
        """How many cells beyond its own the largest sprite so far has reached."""
        self._files: dict[str, pygame.Surface] = {}
        self._frames = lru_cache(_MOST_KEPT)(self._cut)
        self.drawn = lru_cache(_MOST_KEPT)(_drawn)
        """Return a surface at a size in pixels, turned anticlockwise by whole degrees."""

    def find(self, wanted: Any) -> Image:
        """Return the image for a name or a path. A surface or a sprite stands for itself."""
        if isinstance(wanted, str | os.PathLike) and wanted not in self.named:
            return self._file(wanted)
        image = self.named[wanted] if isinstance(wanted, str) else wanted
        if isinstance(image, str | os.PathLike):
            return self._file(image)
        if not isinstance(image, Image):
            what = f"the sprite {wanted!r}" if isinstance(wanted, str) else "an entity's image"
            raise InvalidType(f"{what} must be a pygame.Surface, a Sprite or a path, not {image!r}")
        return image

    def measure_named(self) -> None:
        """Bring `reach` up to date, so that a tall sprite shows before its cell is on screen."""
        for sprite in self.named.values():
            if isinstance(sprite, Sprite):
                self.measure(sprite)

    def measure(self, sprite: Sprite) -> None:
        """Have `reach` cover one sprite."""
        with contextlib.suppress(FileError):  # that is for when it is drawn
            self._size_of(sprite, self._frames(sprite)[0])

    def _size_of(self, sprite: Sprite, frame: pygame.Surface) -> tuple[float, float]:
        width, height = sprite.size or (1, frame.get_height() / max(frame.get_width(), 1))
        self.reach = max(self.reach, min(max(width, height) - 1, LARGEST_SPRITE))
        return width, height

    def picture(
        self, sprite: Sprite, scale: float, seconds: float, degrees: float
    ) -> pygame.Surface:
        """Return a sprite's frame for this time, at `scale` pixels to a cell."""
        frames = self._frames(sprite)
        number = int(seconds * sprite.rate)
        frame = frames[
            number % len(frames) if sprite.repeat else min(max(number, 0), len(frames) - 1)
        ]
        width, height = self._size_of(sprite, frame)
        size = (min(max(round(side * scale), 1), _LARGEST) for side in (width, height))
        return self.drawn(frame, tuple(size), round(degrees) % 360)

    def _cut(self, sprite: Sprite) -> list[pygame.Surface]:
        listed = sprite.image if isinstance(sprite.image, tuple) else [sprite.image]
        frames = [x if isinstance(x, pygame.Surface) else self._file(x) for x in listed]
        if sprite.frame_size:
            width, height = sprite.frame_size
            frames = [
                sheet.subsurface(x, y, width, height)
                for sheet in frames
                for y in range(0, sheet.get_height() - height + 1, height)
                for x in range(0, sheet.get_width() - width + 1, width)
            ]
        if (last := max(sprite.frames or [0])) >= len(frames):
            has = counted(len(frames), "frame")
            raise InvalidValue(f"{sprite.image!r} has {has}, so no frame {last}")
        return [frames[number] for number in sprite.frames] if sprite.frames else frames

    def _file(self, path: Any) -> pygame.Surface:
        if (name := os.fspath(path)) not in self._files:
            try:
                data = read_bytes(name)
            except FileError as error:
                cause = (
                    f"this sprite is neither a key of sprites= nor an image file ({error.cause})"
                )
                raise FileError(name, cause) from error
            self._files[name] = decoded(name, data)
        return self._files[name]


def _drawn(image: pygame.Surface, size: Any, degrees: int) -> pygame.Surface:
    picture = resized(with_alpha(image), size)  # a palette image cannot be scaled smoothly
    return pygame.transform.rotate(picture, degrees) if degrees else picture
