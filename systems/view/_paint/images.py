"""Open images, within limits, and bring them to one format and to any size."""

import io
import re
import warnings

import imagesize
import pygame

from ....engine import FileError

LONGEST_SIDE, MOST_PIXELS = 16_384, 8192 * 8192
_LIMIT = f"{LONGEST_SIDE:,} pixels a side and {MOST_PIXELS:,} in all"
_OS2_BITMAP = re.compile(rb"BM.{12}\x0c", re.DOTALL)


def decoded(path: str, data: bytes) -> pygame.Surface:
    """Return the image in these bytes, or raise `FileError`. Its header is checked first."""
    _check_size(path, _stated_size(path, data))
    try:
        image = pygame.image.load(io.BytesIO(data), path[-8:].encode("ascii", "replace").decode())
    except pygame.error as error:
        raise FileError(path, f"it is damaged, or is not an image ({error})") from error
    _check_size(path, image.get_size())
    return with_alpha(image)


def with_alpha(image: pygame.Surface) -> pygame.Surface:
    """Return a copy with an alpha for each pixel. Unlike `convert_alpha`, it needs no window."""
    copy = pygame.Surface(image.get_size(), pygame.SRCALPHA, 32)
    copy.blit(image, (0, 0))
    return copy


def resized(image: pygame.Surface, size: tuple[int, int]) -> pygame.Surface:
    """Return an image that has alpha at this size. Pixel art that is enlarged stays crisp."""
    if size == image.get_size():
        return image
    shrinks = image.get_width() > size[0] or image.get_height() > size[1]
    return (pygame.transform.smoothscale if shrinks else pygame.transform.scale)(image, size)


def _check_size(path: str, size: tuple[int, int]) -> None:
    if max(size) > LONGEST_SIDE or size[0] * size[1] > MOST_PIXELS:
        raise FileError(path, f"{size[0]:,.0f} x {size[1]:,.0f} is over the limit of {_LIMIT}")


def _stated_size(path: str, data: bytes) -> tuple[int, int]:
    """Return the size in an image's header, or (-1, -1) if that cannot be read."""
    if size := _size_by_pillow(path, data):
        return size
    # imagesize reads the short header of an OS/2 bitmap as if it were the long one.
    return (-1, -1) if _OS2_BITMAP.match(data) else imagesize.get(io.BytesIO(data))


def _size_by_pillow(path: str, data: bytes) -> tuple[int, int] | None:
    """Pillow knows more formats than imagesize and their variants, but it may not be installed."""
    try:
        from PIL import Image
    except ImportError:
        return None
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            return image.size
    except Image.DecompressionBombError:
        raise FileError(path, f"its size is over the limit of {_LIMIT}") from None
    except (OSError, ValueError):
        return None
