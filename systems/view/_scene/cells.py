"""Draw the floor, cells as dots, and welds."""

import math
from functools import cache

import numpy as np
import pygame

from ....components import Look, Piston, Rotator, Weld
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Cells
from .._paint.camera import DETAILED, Box
from .._paint.canvas import Canvas
from .._paint.colors import BLACK, FLOOR, FLOOR_LIGHT, PALETTE, WHITE, Rgb, mix
from .frame import Frame
from .guises import Patch
from .style import Style, style_of

_MOST_PICTURES = 6000  # more cells than this are dots at any scale, to keep the frame rate
_CLEAR = (255, 0, 254)
DARK_FIGURES = {"ring": 0.5, "plate": 0.6, "belt": 0.7, "stand": 0.6, "gate": 0.5, "rotator": 0.5}


def draw_floor(canvas: Canvas, level: Box | None) -> None:
    """Draw a chequered floor within the level's box, or everywhere."""
    camera, surface = canvas.camera, canvas.surface
    surface.fill(BLACK)
    seen = camera.visible
    seen = seen[0] - 1, seen[1] - 1, seen[2] + 1, seen[3] + 1
    left, top = (math.floor(max(seen[k], (level or seen)[k])) for k in (0, 1))
    right, bottom = (math.ceil(min(seen[k], (level or seen)[k])) for k in (2, 3))
    if left >= right or top >= bottom:
        return
    (x0, y0), (x1, y1) = camera.to_screen((left, top)), camera.to_screen((right, bottom))
    area = pygame.Rect(x0, y0, x1 - x0, y1 - y0)
    size = int(camera.scale)
    inner = area.inflate(-size // 4, -size // 4) if level else area  # within walls' round corners
    inner = inner.clip(surface.get_rect())
    surface.fill(FLOOR, inner)
    for y in range(top, bottom) if size >= 2 * DETAILED else ():
        for x in range(left + (left + y) % 2, right, 2):
            square = area.x + (x - left) * size, area.y + (y - top) * size, size, size
            surface.fill(FLOOR_LIGHT, inner.clip(square))


def is_detailed(canvas: Canvas, count: int) -> bool:
    """Tell whether cells are large enough, and so many of them few enough, to be pictures."""
    return canvas.camera.scale >= DETAILED and count <= _MOST_PICTURES


def draw_dots(canvas: Canvas, frame: Frame, cells: Cells) -> None:
    """Draw each cell as a square of its entity's colour."""
    if len(cells.at):
        corners = cells.at + np.rint(frame.shifts(cells))
        _draw_squares(canvas, corners, _packed_colors(frame, cells.entities))


def draw_remembered_dots(canvas: Canvas, patch: Patch) -> None:
    """Do `draw_dots` for cells whose entities may be gone."""
    if len(patch.at):
        color_of = cache(lambda style: _packed(_dot_color(style)))
        colors = [color_of(guise.style) for guise in patch.guises.tolist()]
        _draw_squares(canvas, patch.at, np.array(colors, np.uint32))


def _draw_squares(canvas: Canvas, corners: Array, colors: Array) -> None:
    """Draw a pixel for each cell on a small image, and stretch that over the screen."""
    camera = canvas.camera
    left, top, right, bottom = camera.visible
    left, top, shrink = math.floor(left), math.floor(top), min(camera.scale, 1.0)
    size = math.ceil((right - left) * shrink) + 1, math.ceil((bottom - top) * shrink) + 1
    x, y = np.floor((corners - (left, top)) * shrink).astype(np.int64).T
    clear = _packed(_CLEAR)
    shown = (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1]) & (colors != clear)
    pixels = np.full(size, clear, np.uint32)
    pixels[x[shown], y[shown]] = colors[shown]
    image = pygame.Surface(size, 0, 32, (0xFF0000, 0xFF00, 0xFF, 0))
    pygame.surfarray.blit_array(image, pixels)
    image = pygame.transform.scale(image, [round(side * camera.scale / shrink) for side in size])
    image.set_colorkey(_CLEAR)
    canvas.surface.blit(image, camera.to_screen((left, top)))


def _packed_colors(frame: Frame, entities: Array) -> Array:
    """Components are shared values, so a few entities can stand for all that have the same ones."""
    samples, which = probe.alike(frame.world, entities, (Look, Piston, Rotator))
    palette = [
        _packed(_dot_color(style_of(probe.parts(frame.world, sample)))) for sample in samples
    ]
    return np.array(palette, np.uint32).take(which)


def _dot_color(style: Style) -> Rgb:
    if style.figure == "none":
        return _CLEAR
    dimmed = DARK_FIGURES.get(style.figure)
    return mix(style.color, FLOOR, dimmed) if dimmed else style.color


def _packed(color: Rgb) -> int:
    return color[0] << 16 | color[1] << 8 | color[2]


def draw_welds(canvas: Canvas, frame: Frame, bodies: Array, *, under: bool) -> None:
    """Draw a strap over each two welded bodies or, for a weld with a `Look`, a band under them."""
    entities = np.unique(bodies).tolist()
    pairs = {tuple(sorted(pair)) for pair in probe.welds(frame.world, entities)}
    pairs = {pair for pair in pairs if frame.hidden.isdisjoint(pair)}
    styled = frame.world.query(Weld, Look) if pairs else ()
    looks = {tuple(sorted((weld.a, weld.b))): look for _, (weld, look) in styled}
    for pair in sorted(pairs & looks.keys() if under else pairs - looks.keys()):
        a, b = (frame.motion.place(frame.world, entity, (0.5, 0.46)) for entity in pair)
        if not under:
            canvas.line(a, b, mix(PALETTE["slate"], BLACK, 0.4), width=0.3)
            canvas.line(a, b, WHITE, width=0.18)
        elif looks[pair].figure != "none":
            canvas.line(a, b, looks[pair].color or WHITE, width=0.56)
