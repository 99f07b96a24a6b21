"""Draw beams and fields of vision, as light that adds to what is under it."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pygame

from ....components import Position, Vision
from ....components._checks import Point
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine.sight import visibility
from .._paint.camera import Box
from .._paint.canvas import Canvas, clipped
from .._paint.colors import WHITE, Rgb, mix, rgb
from .beam_paths import BeamPath
from .frame import Frame
from .style import style_of

_DARK = (0, 0, 0)
_MOST_SMOOTH = 400  # legs of beams
_FALLOFF_SIDE = 96
_LARGEST_FALLOFF = 700  # pixels of radius; a wider field is lit evenly


def draw_beams(canvas: Canvas, frame: Frame, paths: list[BeamPath]) -> None:
    """Draw the beams themselves: smoothly, unless there are many."""
    smooth = sum(len(path.points) for path in paths) <= _MOST_SMOOTH
    for path in paths:
        color = _color(frame, path)
        strokes = [(color, 0.1), (mix(color, WHITE, 0.8), 0.04)] if smooth else [(color, 0.0)]
        for shade, width in strokes:
            for a, b in pairwise(path.points):
                canvas.line(a, b, shade, width=width)


def draw_glow(canvas: Canvas, frame: Frame, paths: list[BeamPath]) -> None:
    """Draw the beams on a small image and stretch it: a blur that both pygames can make."""
    camera, shrink = canvas.camera, max(round(canvas.camera.scale / 10), 3)
    width, height = (side // (2 * shrink) + 1 for side in canvas.surface.get_size())
    glow, unit = pygame.Surface((2 * width, 2 * height), 0, 32), camera.scale / shrink
    for path in paths:
        color = _color(frame, path)
        for a, b in pairwise(path.points):
            if part := clipped(a, b, frame.box):
                start, end = (np.divide(camera.to_screen(tip), shrink).tolist() for tip in part)
                pygame.draw.line(glow, mix(_DARK, color, 0.3), start, end, int(unit * 0.3) | 1)
        for x, y in path.points[1 : None if path.strikes else -1]:
            if clipped((x, y), (x, y), frame.box):
                spot = np.divide(camera.to_screen((x, y)), shrink).tolist()
                pygame.draw.circle(glow, mix(_DARK, color, 0.45), spot, unit * 0.26)
                canvas.dot((x, y), WHITE, radius=0.075)
    glow = pygame.transform.smoothscale(glow, (width, height))
    # Stretching lines up the first pixels' centres and not their corners, hence the shift.
    size = 2 * shrink * (width - 1), 2 * shrink * (height - 1)
    glow = pygame.transform.smoothscale(glow, (max(size[0], 1), max(size[1], 1)))
    canvas.surface.blit(glow, (shrink, shrink), special_flags=pygame.BLEND_RGB_ADD)


def _color(frame: Frame, path: BeamPath) -> Rgb:
    return style_of(probe.parts(frame.world, path.source)).color


def draw_vision(canvas: Canvas, frame: Frame) -> None:
    """Light up what each entity with a `Vision` sees."""
    left, top, right, bottom = frame.box
    for entity, (vision, (x, y)) in frame.world.query(Vision, Position):
        gap = math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))
        if gap > vision.radius or entity in frame.hidden:
            continue
        eye = frame.motion.place(frame.world, entity)
        if _faces_away(eye, vision, frame.box):
            continue
        # A power of two changes seldom as the camera moves.
        enough = 2 ** math.ceil(math.log2(gap + math.dist((left, top), (right, bottom))))
        cone = eye, min(vision.radius, enough), vision.facing, vision.fov
        if len(seen := frame.findings.of(_seen_by, entity, *cone)) > 2:
            _shine(canvas, seen, eye, vision)


def _faces_away(eye: Point, vision: Vision, box: Box) -> bool:
    """Tell whether the whole box lies outside one edge of a cone, or behind the eye."""
    if vision.fov > 180:
        return False
    left, top, right, bottom = box
    corners = [(x - eye[0], y - eye[1]) for x in (left, right) for y in (top, bottom)]
    middle, turn = math.atan2(vision.facing[1], vision.facing[0]), math.radians(90 - vision.fov / 2)
    inwards = [
        (math.cos(angle), math.sin(angle)) for angle in (middle - turn, middle, middle + turn)
    ]
    return any(all(x * dx + y * dy < 0 for x, y in corners) for dx, dy in inwards)


def _seen_by(
    world: World, entity: int, eye: Point, radius: float, facing: Point, fov: float
) -> probe.Array:
    return visibility(world, eye, radius, facing=facing, fov=fov, ignore=[entity])


def _shine(canvas: Canvas, seen: probe.Array, eye: tuple[float, float], vision: Vision) -> None:
    camera = canvas.camera
    pixels = np.clip(seen * camera.scale + camera.to_screen((0, 0)), -30_000, 30_000)
    low, high = np.floor(pixels.min(axis=0)), np.ceil(pixels.max(axis=0))
    area = pygame.Rect(low.tolist(), (high - low + 1).tolist()).clip(canvas.surface.get_rect())
    if not area:
        return
    light, radius = pygame.Surface(area.size, 0, 32), vision.radius * camera.scale + 2
    corners, color = (pixels - area.topleft).tolist(), mix(_DARK, rgb(vision.color), 0.42)
    pygame.draw.polygon(light, color, corners)
    pygame.draw.aalines(light, color, True, corners)
    if radius <= _LARGEST_FALLOFF:
        x, y = camera.to_screen(eye)
        corner = x - radius - area.x, y - radius - area.y
        light.blit(_falloff(round(2 * radius)), corner, special_flags=pygame.BLEND_RGB_MULT)
    else:
        light.fill((140, 140, 140), special_flags=pygame.BLEND_RGB_MULT)
    canvas.surface.blit(light, area, special_flags=pygame.BLEND_RGB_ADD)


@lru_cache(maxsize=8)
def _falloff(size: int) -> pygame.Surface:
    x, y = np.indices((_FALLOFF_SIDE, _FALLOFF_SIDE)) / (_FALLOFF_SIDE - 1) * 2 - 1
    shade = (255 * (1 - 0.7 * np.minimum(np.hypot(x, y), 1))).astype(np.uint8)
    image = pygame.Surface(shade.shape, 0, 32)
    pygame.surfarray.blit_array(image, np.dstack([shade] * 3))
    return pygame.transform.smoothscale(image, (size, size))
