"""Users' images, loaded once and scaled to the cell."""

from collections.abc import Mapping

import pygame

from ....engine import FileError, InvalidType


class Sprites:
    """This keeps each image at the size at which it was last drawn."""

    def __init__(self, named: Mapping[str, pygame.Surface]) -> None:
        for name, image in named.items():
            if not isinstance(image, pygame.Surface):
                raise InvalidType(f"the sprite {name!r} must be a pygame.Surface, not {image!r}")
        self._originals = dict(named)
        self._scaled: dict[str, pygame.Surface] = {}

    def get(self, name: str, size: int) -> pygame.Surface:
        """Return the image with this name or path, `size` pixels square."""
        if name not in self._scaled or self._scaled[name].get_width() != size:
            original = self._original(name)
            image = pygame.Surface(original.get_size(), pygame.SRCALPHA)
            image.blit(original, (0, 0))  # a palette image cannot be scaled smoothly
            shrinks = image.get_width() > size  # pixel art that is enlarged should stay crisp
            scale = pygame.transform.smoothscale if shrinks else pygame.transform.scale
            self._scaled[name] = scale(image, (size, size))
        return self._scaled[name]

    def _original(self, name: str) -> pygame.Surface:
        if name not in self._originals:
            try:
                self._originals[name] = pygame.image.load(name)
            except (OSError, ValueError, pygame.error) as error:
                cause = f"this sprite is neither a key of sprites= nor an image file ({error})"
                raise FileError(name, cause) from error
        return self._originals[name]
