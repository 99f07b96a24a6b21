"""Draw cells as pictures: figures or sprites, in the order of their `z`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pygame

from ....components import Direction
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Cells
from .._lookup import find_sorted
from .._paint.canvas import Canvas
from .._paint.colors import BLACK
from .._rules.art import Moment, Sprite
from .cells import DARK_FIGURES
from .figures import BELT_PHASES, NEIGHBOURS, tile
from .frame import Frame
from .sprites import Sprites
from .style import STYLING_TYPES, Style, style_of

ImageHook = Callable[[int, Moment], Any]
_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor
_NO_FOOT = -math.inf
BODIES = 0, True  # the tier of most bodies


class Picture(NamedTuple):
    """A picture is one cell, or one sprite, with its place in the order of drawing."""

    tier: tuple[int, bool]  # its `z`, and whether it is a body
    foot: float  # how far down the screen a sprite stands. Figures come before all sprites
    image: pygame.Surface
    pixel: Any
    entity: int
    style: Style
    cell: Array | None  # that of a `Sprite`, which may reach beyond it


class Painter:
    """A painter chooses the pictures. It remembers which way each entity last slid."""

    def __init__(self, sprites: Sprites) -> None:
        self.sprites = sprites
        self.hook: ImageHook | None = None
        self._facing: dict[int, Direction] = {}

    def pictures(
        self, canvas: Canvas, frame: Frame, cells: Cells, are_bodies: bool
    ) -> list[Picture]:
        """Return the pictures of these cells, in no order."""
        if not len(cells.at):
            return []
        size, entities = int(canvas.camera.scale), cells.entities.tolist()
        shifts, turned = frame.shifts(cells), frame.motion.degrees(cells.entities).tolist()
        corners = np.rint((cells.at + shifts) * size + canvas.camera.to_screen((0, 0)))
        pixels, joined = corners.astype(np.int64).tolist(), _joins(cells).tolist()
        firsts = np.unique(cells.entities, return_index=True)[1].tolist()
        samples, which = probe.alike(frame.world, cells.entities, STYLING_TYPES)
        palette = [style_of(probe.parts(frame.world, sample)) for sample in samples]
        styles = dict(zip(entities, map(palette.__getitem__, which.tolist()), strict=True))
        images = {
            entities[k]: self._image(frame, entities[k], style, shifts[k])
            for k, style in zip(firsts, styles.values(), strict=True)
            if self.hook or style.sprite is not None
        }
        # A belt's pattern repeats twice in a cell, and keeps pace with its load.
        phase = int(-frame.motion.behind * 2 * BELT_PHASES) % BELT_PHASES
        made, drawn_once, usual = [], set(), BODIES if are_bodies else (0, False)
        columns = range(len(entities)), entities, joined, turned, pixels
        for k, entity, joins, degrees, pixel in zip(*columns, strict=True):
            style, image = styles[entity], images.get(entity)
            foot, cell = _NO_FOOT, None
            if image is None:
                image = tile(style, joins, size, phase * (style.figure == "belt"))
                image, pixel = _turned(image, degrees, pixel) if degrees else (image, pixel)
            elif not isinstance(image, Sprite):
                image = self.sprites.drawn(image, (size, size), 0)
            elif entity in drawn_once:
                continue
            else:
                stand = pygame.Rect(pixel, (size, size))
                if image.once:
                    drawn_once.add(entity)
                    stand = _box_of(canvas, frame, entity)
                image, pixel = self._sprite(
                    image, stand, size, frame, degrees + self._angle(entity, style)
                )
                foot, cell = stand.bottom, cells.at[k]
            made.append(
                _new(
                    Picture,
                    (
                        (style.z, are_bodies) if style.z else usual,
                        foot,
                        image,
                        pixel,
                        entity,
                        style,
                        cell,
                    ),
                )
            )
        return made

    def _image(self, frame: Frame, entity: int, style: Style, shift: Array) -> Any:
        """Return the surface or the sprite for an entity, or None if it is drawn as a figure."""
        wanted, step = style.sprite, _step_of(*shift.tolist())
        if step:
            self._facing[entity] = step
        moment = Moment(frame.seconds, 1 - frame.motion.behind, step, self._facing.get(entity))
        if self.hook and (chosen := self.hook(entity, moment)) is not None:
            wanted = chosen
        return None if wanted is None else self.sprites.find(wanted)

    def _angle(self, entity: int, style: Style) -> float:
        x, y = style.heading or self._facing.get(entity, Direction.RIGHT)
        return -math.degrees(math.atan2(y, x))

    def _sprite(
        self, sprite: Sprite, stand: pygame.Rect, scale: int, frame: Frame, degrees: float
    ) -> tuple[pygame.Surface, tuple[int, int]]:
        image = self.sprites.picture(sprite, scale, frame.seconds, degrees if sprite.turns else 0)
        place = (
            image.get_rect(center=stand.center)
            if sprite.turns
            else image.get_rect(midbottom=stand.midbottom)
        )
        return image, place.topleft


def draw_pictures(canvas: Canvas, frame: Frame, pictures: list[Picture]) -> None:
    """Draw pictures in the order given, and then their labels."""
    canvas.surface.blits([(picture.image, picture.pixel) for picture in pictures], False)
    for entity, style in {each.entity: each.style for each in pictures if each.style.label}.items():
        ink = style.color if style.figure in (*DARK_FIGURES, "none") else BLACK
        canvas.text(frame.motion.place(frame.world, entity), style.label, ink, size=0.6)


def _step_of(dx: float, dy: float) -> Direction | None:
    """Return the way of a slide, from how far back the entity is drawn."""
    if not (dx or dy):
        return None
    if abs(dx) >= abs(dy):
        return Direction.RIGHT if dx < 0 else Direction.LEFT
    return Direction.DOWN if dy < 0 else Direction.UP


def _box_of(canvas: Canvas, frame: Frame, entity: int) -> pygame.Rect:
    """Return the box around all of an entity's cells, where it is drawn."""
    cells = np.array(frame.world.cells(entity))
    low, high = cells.min(axis=0), cells.max(axis=0) + 1
    middle = np.array([(low + high) / 2])
    box = pygame.Rect((0, 0), ((high - low) * canvas.camera.scale).clip(max=1 << 24).tolist())
    x, y = canvas.camera.to_screen((middle + frame.motion.shifts(np.array([entity]), middle))[0])
    box.center = round(x), round(y)
    return box


def _turned(
    picture: pygame.Surface, degrees: float, corner: list[int]
) -> tuple[pygame.Surface, list[int]]:
    """Return a cell's picture turned about its centre, with its new corner."""
    size = picture.get_width()
    turned = pygame.transform.rotozoom(picture, degrees, 1 + 2 / size)  # it overlaps, to hide seams
    margins = (turned.get_width() - size) // 2, (turned.get_height() - size) // 2
    return turned, [corner[0] - margins[0], corner[1] - margins[1]]


def _joins(cells: Cells) -> Array:
    """Return, for each cell, a bit for each neighbour that the same entity covers."""
    x, y = (cells.at - cells.at.min(axis=0) + 1).T
    width, height = x.max() + 2, y.max() + 2
    keys = (np.unique(cells.entities, return_inverse=True)[1] * height + y) * width + x
    wanted = keys[:, None] + [dy * width + dx for dx, dy in NEIGHBOURS]
    _, found = find_sorted(np.sort(keys), wanted)
    return found @ (1 << np.arange(len(NEIGHBOURS)))  # type: ignore[no-any-return]
