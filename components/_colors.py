"""The palette, and the ways to write a colour."""

import re
from collections.abc import Sequence
from numbers import Integral

from ._errors import InvalidValue

Rgb = tuple[int, int, int]
Color = str | Sequence[int]

PALETTE: dict[str, Rgb] = {
    "red": (255, 92, 108),
    "orange": (244, 158, 76),
    "yellow": (255, 214, 102),
    "green": (92, 219, 149),
    "cyan": (92, 214, 236),
    "blue": (94, 156, 255),
    "purple": (178, 136, 255),
    "pink": (255, 138, 200),
    "white": (236, 240, 248),
    "gray": (142, 152, 176),
    "slate": (68, 79, 110),
    "black": (13, 15, 23),
}


def rgb(color: Color) -> Rgb:
    """Return any way of writing a colour as three whole numbers, or raise."""
    if isinstance(color, str):
        if color in PALETTE:
            return PALETTE[color]
        if re.fullmatch("#[0-9a-fA-F]{6}", color):
            return int(color[1:3], 16), int(color[3:5], 16), int(color[5:], 16)
    elif (
        hasattr(color, "__len__")
        and len(color) in (3, 4)  # a pygame.Color has an alpha
        and all(isinstance(part, int | Integral) and 0 <= part <= 255 for part in color)
    ):
        return int(color[0]), int(color[1]), int(color[2])
    raise InvalidValue(
        f'color must be "#rrggbb", three whole numbers from 0 to 255 or one of '
        f"{', '.join(PALETTE)}, not {color!r}"
    )
