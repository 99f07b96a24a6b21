"""Paint one cell of a figure. pygame does not smooth edges, so each is painted large and shrunk.

A cell knows which of its eight neighbours belong to the same entity, which is all that it takes
to outline a piece of any shape a cell at a time.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

import pygame

from ....components._checks import Point
from .._paint.colors import BLACK, FLOOR, PALETTE, WHITE, Rgb, mix
from .style import Style

NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
"""In the order of their bits in `joins`."""
BELT_PHASES = 8


@lru_cache(maxsize=1024)
def tile(style: Style, joins: int, size: int, phase: int) -> pygame.Surface:
    """Return the picture of one cell. `joins` has a bit for each neighbour of the same entity."""
    brush = _Brush(style, joins, size * (4 if size < 48 else 2), phase / BELT_PHASES)
    _PAINTERS[style.figure](brush)
    return pygame.transform.smoothscale(brush.surface, (size, size))


class _Brush:
    """`_Brush` paints in fractions of a cell."""

    def __init__(self, style: Style, joins: int, size: int, phase: float) -> None:
        self.color, self.heading, self.phase, self.size = style.color, style.heading, phase, size
        self.dark, self.light = mix(self.color, BLACK, 0.45), mix(self.color, WHITE, 0.3)
        self.joined = {way for bit, way in enumerate(NEIGHBOURS) if joins >> bit & 1}
        self.surface = pygame.Surface((size, size), pygame.SRCALPHA)
        self.surface.fill((*self.dark, 0))  # shrinking blends this colour into the edges

    def box(self, color: Rgb, edges: Iterable[float], radii: Iterable[float] = ()) -> None:
        left, top, right, bottom = (round(edge * self.size) for edge in edges)
        corners = [round(radius * self.size) for radius in radii]
        pygame.draw.rect(
            self.surface, color, (left, top, right - left, bottom - top), 0, 0, *corners
        )

    def piece(self, color: Rgb, inset: float, radius: float, lip: float = 0.0) -> None:
        """This cell's part of the whole shape, less `inset` all round and `lip` more below."""
        near, far, foot = inset, 1 - inset, 1 - inset - lip
        corners = NEIGHBOURS[4:]
        free = [not {(dx, 0), (0, dy)} & self.joined for dx, dy in corners]
        self.box(color, (near, near, far, foot), [radius * corner for corner in free])
        xs = {-1: (0.0, near), 0: (near, far), 1: (far, 1.0)}
        ys = {-1: (0.0, near), 0: (near, foot), 1: (foot, 1.0)}
        for dx, dy in self.joined:
            if not (dx and dy) or {(dx, 0), (0, dy)} <= self.joined:
                self.box(color, (xs[dx][0], ys[dy][0], xs[dx][1], ys[dy][1]))

    def disc(self, color: Rgb, center: Point, radius: float, width: float = 0.0) -> None:
        at = center[0] * self.size, center[1] * self.size
        pygame.draw.circle(self.surface, color, at, radius * self.size, round(width * self.size))

    def polygon(self, color: Rgb, points: Iterable[Point]) -> None:
        pygame.draw.polygon(
            self.surface, color, [(x * self.size, y * self.size) for x, y in points]
        )

    def ahead(self, along: float, across: float = 0.0, y: float = 0.5) -> Point:
        """Return a point measured from the middle, along the heading and across it."""
        dx, dy = self.heading or (0.0, 1.0)
        length = math.hypot(dx, dy)
        return 0.5 + (along * dx - across * dy) / length, y + (along * dy + across * dx) / length

    def chevron(self, color: Rgb, at: float, half: float, depth: float, y: float = 0.5) -> None:
        back = at - half * 0.75
        outline = [(at, 0), (back, half), (back - depth, half), (at - depth, 0)]
        outline += [(back - depth, -half), (back, -half)]
        self.polygon(color, [self.ahead(along, across, y) for along, across in outline])


def _slab(brush: _Brush) -> None:
    brush.piece(brush.dark, 0.04, 0.16)
    brush.piece(brush.light, 0.04, 0.16, 0.09)
    brush.piece(brush.color, 0.075, 0.13, 0.08)


def _block(brush: _Brush) -> None:
    _slab(brush)
    if brush.heading:
        brush.chevron(brush.dark, 0.19, 0.24, 0.17, 0.46)


def _crate(brush: _Brush) -> None:
    _slab(brush)
    brush.piece(mix(brush.color, BLACK, 0.22), 0.19, 0.05, 0.08)
    if brush.heading:
        brush.chevron(brush.light, 0.16, 0.2, 0.14, 0.46)
    elif not brush.joined:
        for a, b in ((0.17, 0.83), (0.83, 0.17)):
            brace = [(a - 0.06, 0.17), (a + 0.06, 0.17), (b + 0.06, 0.75), (b - 0.06, 0.75)]
            brush.polygon(brush.color, brace)


def _bars(brush: _Brush) -> None:
    brush.piece(brush.color, 0.04, 0.1)
    brush.piece(mix(brush.color, BLACK, 0.8), 0.12, 0.04)
    for x in (0.3, 0.5, 0.7):
        brush.box(brush.color, (x - 0.04, 0.1, x + 0.04, 0.9))


def _disc(brush: _Brush) -> None:
    brush.disc(brush.dark, (0.5, 0.54), 0.39)
    brush.disc(brush.light, (0.5, 0.47), 0.39)
    brush.disc(brush.color, (0.5, 0.48), 0.36)


def _face(brush: _Brush) -> None:
    _disc(brush)
    for side in (-0.14, 0.14):
        x, y = brush.ahead(0.13, side, 0.47) if brush.heading else (0.5 + side, 0.43)
        dx, dy = brush.ahead(0.04)
        brush.disc(WHITE, (x, y), 0.11)
        brush.disc(BLACK, (x + dx - 0.5, y + dy - 0.5), 0.058)


def _diamond(brush: _Brush) -> None:
    top, right, foot, left, middle = (0.5, 0.16), (0.8, 0.5), (0.5, 0.84), (0.2, 0.5), (0.5, 0.5)
    brush.polygon(brush.color, [top, right, foot, left])
    brush.polygon(mix(brush.color, WHITE, 0.55), [top, middle, left])
    brush.polygon(brush.dark, [foot, middle, right])


def _ring(brush: _Brush) -> None:
    brush.disc(mix(brush.color, FLOOR, 0.82), (0.5, 0.5), 0.3)
    brush.disc(brush.color, (0.5, 0.5), 0.3, 0.06)
    brush.disc(brush.color, (0.5, 0.5), 0.08)


def _plate(brush: _Brush) -> None:
    brush.piece(mix(brush.color, FLOOR, 0.3), 0.07, 0.14)
    brush.piece(mix(brush.color, FLOOR, 0.82), 0.115, 0.1)


def _belt(brush: _Brush) -> None:
    brush.box(mix(brush.color, FLOOR, 0.84), (0, 0, 1, 1))
    for repeat in (-0.5, 0.0, 0.5, 1.0):
        at = repeat + brush.phase / 2 - 0.25
        brush.chevron(mix(brush.color, FLOOR, 0.56), at, 0.24, 0.11)


def _stand(brush: _Brush) -> None:
    """Rays pass through a body that has lines, so it is drawn as their mount."""
    brush.piece(mix(brush.color, FLOOR, 0.55), 0.05, 0.2)
    brush.piece(mix(brush.color, FLOOR, 0.84), 0.085, 0.17)


def _emitter(brush: _Brush) -> None:
    steel = PALETTE["gray"]
    barrel = [(0.0, 0.17), (0.48, 0.12), (0.48, -0.12), (0.0, -0.17)]
    brush.polygon(steel, [brush.ahead(*corner) for corner in barrel])
    tip = [(0.4, 0.14), (0.5, 0.14), (0.5, -0.14), (0.4, -0.14)]
    brush.polygon(brush.color, [brush.ahead(*corner) for corner in tip])
    brush.disc(steel, (0.5, 0.5), 0.33)
    brush.disc(mix(steel, BLACK, 0.7), (0.5, 0.5), 0.27)
    brush.disc(brush.color, (0.5, 0.5), 0.18)
    brush.disc(mix(brush.color, WHITE, 0.75), (0.5, 0.5), 0.08)


def _piston(brush: _Brush) -> None:
    """The head is the cell that has the rest of the piston behind it, and nothing ahead."""
    dx, dy = (int(part) for part in brush.heading or (0, 1))
    steel, is_out = PALETTE["gray"], (dx, dy) in brush.joined
    is_head = (-dx, -dy) in brush.joined and not is_out

    def bar(color: Rgb, back: float, front: float, half: float) -> None:
        (x0, y0), (x1, y1) = brush.ahead(back, -half), brush.ahead(front, half)
        brush.box(color, (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))

    bar(steel, -0.5 if is_head else 0, 0.5 if is_out else 0.3, 0.11)
    if not is_head:
        bar(mix(steel, BLACK, 0.55), -0.46, 0.2, 0.46)
        bar(mix(steel, BLACK, 0.25), -0.4, 0.14, 0.4)
        brush.chevron(brush.color, 0.06, 0.2, 0.15)
    if not is_out:
        bar(brush.dark, 0.26, 0.47, 0.46)
        bar(brush.color, 0.3, 0.47, 0.46)


def _gate(brush: _Brush) -> None:
    _plate(brush)
    if brush.heading:
        for at in (0.0, 0.26):
            brush.chevron(brush.color, at, 0.22, 0.11)
    else:
        for x in (0.3, 0.5, 0.7):
            brush.box(mix(brush.color, FLOOR, 0.3), (x - 0.03, 0.1, x + 0.03, 0.9))


def _rotator(brush: _Brush) -> None:
    """Its heading is the way that the top of the ring goes. Its corners show round a load."""
    turns = (brush.heading or (1, 0))[0]
    brush.box(mix(brush.color, FLOOR, 0.7), (0, 0, 1, 1))
    brush.disc(mix(brush.color, FLOOR, 0.88), (0.5, 0.5), 0.47)
    brush.disc(brush.color, (0.5, 0.5), 0.33, 0.06)
    for side in (-1, 1):
        y, tip = 0.5 + 0.3 * side, 0.5 - 0.14 * side * turns
        brush.polygon(brush.color, [(tip, y), (1 - tip, y - 0.14), (1 - tip, y + 0.14)])


_PAINTERS: dict[str, Callable[[_Brush], None]] = {
    "block": _block,
    "crate": _crate,
    "bars": _bars,
    "disc": _disc,
    "face": _face,
    "diamond": _diamond,
    "ring": _ring,
    "plate": _plate,
    "belt": _belt,
    "stand": _stand,
    "emitter": _emitter,
    "piston": _piston,
    "gate": _gate,
    "rotator": _rotator,
    "none": lambda brush: None,
}
