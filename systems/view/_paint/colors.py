"""The view's own colours, and mixing."""

from ....components._colors import PALETTE, Color, Rgb, rgb

__all__ = ["PALETTE", "Color", "Rgb", "rgb"]

BLACK, WHITE = PALETTE["black"], PALETTE["white"]
PANEL: Rgb = (20, 23, 35)
FLOOR: Rgb = (26, 30, 45)
FLOOR_LIGHT: Rgb = (30, 35, 52)


def mix(a: Rgb, b: Rgb, share: float) -> Rgb:
    """Return `a` with this share of `b` in it."""
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue
