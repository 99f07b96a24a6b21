"""Draw line colliders: mirrors bright, fences with posts, and lines that stop no body thin."""

import itertools

import numpy as np
import pygame

from ....components import Barrier, LineCollider, Look, Reflector
from ....components._checks import Point
from ....engine._seams import for_view as probe
from .._paint.canvas import Canvas, clipped
from .._paint.colors import BLACK, WHITE, Rgb, mix
from .frame import Frame
from .style import style_of

_MOST_SMOOTH = 1500  # more segments than this are hairlines, to keep the frame rate
_LARGEST_FILL = 20_000  # pixels; pygame fills a polygon row by row, on screen or not


def draw_lines(canvas: Canvas, frame: Frame) -> None:
    """Draw every line collider that is on screen."""
    plain = len(frame.segments) > _MOST_SMOOTH
    rows = zip(frame.line_owners.tolist(), frame.segments.tolist(), strict=True)
    for entity, group in itertools.groupby(rows, key=lambda row: row[0]):
        ends = [((x0, y0), (x1, y1)) for _, (x0, y0, x1, y1) in group]
        color = style_of(probe.parts(frame.world, entity)).color
        if plain:
            _draw_hairlines(canvas, frame, ends, color)
        else:
            _draw_collider(canvas, frame, entity, ends, color)


def _draw_hairlines(
    canvas: Canvas, frame: Frame, ends: list[tuple[Point, Point]], color: Rgb
) -> None:
    for a, b in ends:
        if part := clipped(a, b, frame.box):
            start, end = map(canvas.camera.to_screen, part)
            pygame.draw.line(canvas.surface, color, start, end)


def _draw_collider(
    canvas: Canvas, frame: Frame, entity: int, ends: list[tuple[Point, Point]], color: Rgb
) -> None:
    parts = probe.parts(frame.world, entity)
    line, filled = parts[LineCollider], getattr(parts.get(Look), "figure", None) == "block"
    is_fence = line.solid or Barrier in parts
    if filled and line.closed and len(line.points) > 2:
        _fill(canvas, frame.motion.drawn(frame.world, entity, np.array(line.points)), color)
        strokes = [(mix(color, WHITE, 0.3), 0.07)]
    elif Reflector in parts:
        strokes = [(mix(color, BLACK, 0.35), 0.16), (mix(color, WHITE, 0.65), 0.075)]
    else:
        strokes = [(color, 0.08 if is_fence else 0.05)]
    for (shade, width), (a, b) in itertools.product(strokes, ends):
        canvas.line(a, b, shade, width=width)
    if is_fence and not (filled or line.closed or Reflector in parts):
        for post in dict.fromkeys(itertools.chain(*ends)):
            canvas.dot(post, mix(color, WHITE, 0.3), radius=0.1)
    for a, b in ends if Barrier in parts else ():
        _mark_way_through(canvas, a, b, parts[Barrier], mix(color, WHITE, 0.5))


def _mark_way_through(canvas: Canvas, a: Point, b: Point, barrier: Barrier, color: Rgb) -> None:
    """Draw an arrow across a segment, if a barrier lets bodies through it one way only."""
    x, y = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
    for stopped in barrier.directions:
        dx, dy = through = stopped.opposite
        if through not in barrier.directions and dx * (b[1] - a[1]) != dy * (b[0] - a[0]):
            canvas.arrow((x - dx / 5, y - dy / 5), (x + dx / 5, y + dy / 5), color, width=0.05)


def _fill(canvas: Canvas, corners: probe.Array, color: Rgb) -> None:
    pixels = corners * canvas.camera.scale + canvas.camera.to_screen((0, 0))
    if np.abs(pixels).max() < _LARGEST_FILL:
        pygame.draw.polygon(canvas.surface, color, pixels.tolist())
