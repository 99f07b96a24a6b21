"""Open images, within limits, and bring them to one format and to any size."""

import io
import struct

import pygame

from ....engine import FileError

LONGEST_SIDE, MOST_PIXELS = 16_384, 8192 * 8192
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def decoded(path: str, data: bytes) -> pygame.Surface:
    """Return the image in these bytes, or raise `FileError`. Its header is checked first."""
    try:
        _check_size(path, _stated_size(data))
        image = pygame.image.load(io.BytesIO(data), path[-8:].encode("ascii", "replace").decode())
    except (pygame.error, struct.error) as error:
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
        limit = f"{LONGEST_SIDE:,} a side and {MOST_PIXELS:,} in all"
        raise FileError(path, f"{size[0]:,} x {size[1]:,} pixels is over the limit of {limit}")


def _stated_size(data: bytes) -> tuple[int, int]:
    """Return the size in the header of a PNG, GIF, BMP or JPEG, and else (0, 0)."""
    width = height = 0
    if data.startswith(b"\x89PNG"):
        width, height = struct.unpack_from(">II", data, 16)
    elif data.startswith(b"GIF"):
        width, height = struct.unpack_from("<HH", data, 6)
    elif data.startswith(b"BM") and data[14:15] != b"\x0c":
        width, height = struct.unpack_from("<ii", data, 18)
    elif data.startswith(b"\xff\xd8"):
        at = 2
        while (marker := struct.unpack_from(">xBH", data, at))[0] not in _JPEG_FRAMES:
            at += 1 if marker[0] == 0xFF else 2 + marker[1]
        height, width = struct.unpack_from(">HH", data, at + 5)
    return abs(width), abs(height)
