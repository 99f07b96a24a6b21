"""Work out how each entity appears: as a figure, or as the image that its game has chosen."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ....components import Direction, Position
from ....components._checks import Cell
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Cells
from ...game._art import LARGEST_SPRITE, Moment, Sprite
from .._lookup import find_sorted
from .._paint.camera import Box
from .figures import NEIGHBOURS
from .findings import Findings
from .frame import Frame, with_margin
from .sprites import Sprites
from .style import STYLING_TYPES, Style, style_of

ImageHook = Callable[[int, Moment], Any]
_ASKED_AGAIN = 64  # entities beyond the screen in each frame, since a hook may change its mind


class Guise(NamedTuple):
    """A guise is all that is needed to draw an entity, even once that is gone."""

    style: Style
    image: Any = None  # a surface or a sprite, or None for a figure
    angle: float = 0.0  # for a sprite that turns
    began: float = 0.0  # when a sprite showed its first frame
    box: Box | None = None  # around all of its cells, for a sprite that is drawn once
    label_cell: Cell | None = None


class Patch(NamedTuple):
    """A patch is some covered cells. Each has an entity, a guise and a bit for each neighbour."""

    at: Array = np.zeros((0, 2), np.int64)
    entities: Array = np.zeros(0, np.int64)
    joins: Array = np.zeros(0, np.int64)
    guises: Array = np.zeros(0, object)

    def where(self, chosen: Any) -> "Patch":
        """Return some of the cells."""
        return Patch(*(column[chosen] for column in self))


class Wardrobe:
    """The wardrobe chooses guises. It remembers how each entity faces, and what it is playing."""

    def __init__(self, sprites: Sprites) -> None:
        self.sprites = sprites
        self.hook: ImageHook | None = None
        self._facing: dict[int, Direction] = {}
        self._playing: dict[int, tuple[Sprite, float]] = {}
        self._scouted: Array = np.zeros(0, np.int64)
        self._scouting_round = 0

    def forget_the_gone(self, world: World) -> None:
        """Forget the sprites of entities that are gone, since an undo may hand out their ids."""
        self._playing = {entity: each for entity, each in self._playing.items() if entity in world}

    def scout(self, findings: Findings, screen: Box, seconds: float) -> None:
        """Measure the hook's sprites beyond the screen, so that a tall one does not pop in."""
        if not self.hook or self.sprites.reach >= LARGEST_SPRITE - 1:
            return
        near = _entities_in(findings, with_margin(screen, LARGEST_SPRITE))
        rounds = len(near) // _ASKED_AGAIN + 1
        self._scouting_round += 1
        known = np.setdiff1d(self._scouted, near[self._scouting_round % rounds :: rounds])
        drawn = _entities_in(findings, with_margin(screen))
        for entity in np.setdiff1d(near, np.union1d(known, drawn)).tolist():
            chosen = self.hook(entity, Moment(seconds, 1.0, None, self._facing.get(entity)))
            if isinstance(chosen, Sprite):
                self.sprites.measure(chosen)
        self._scouted = near

    def patch(self, frame: Frame, cells: Cells, chosen: Array | None = None) -> Patch:
        """Return some of these cells with their guises. The others count only as neighbours."""
        if not len(cells.at) or (chosen is not None and not chosen.any()):
            return Patch()
        joins = _joins(cells)
        if chosen is not None:
            cells, joins = Cells(cells.at[chosen], cells.entities[chosen]), joins[chosen]
        samples, which = probe.alike(frame.world, cells.entities, STYLING_TYPES)
        palette = [Guise(style_of(probe.parts(frame.world, sample))) for sample in samples]
        guises = np.fromiter(palette, object).take(which)
        has_more = [bool(self.hook or x.style.sprite is not None or x.style.label) for x in palette]
        if len(rows := np.flatnonzero(np.take(has_more, which))):
            entities, firsts, owners = np.unique(cells.entities[rows], True, True)
            shifts = frame.motion.shifts(entities, cells.at[rows[firsts]] + 0.5).tolist()
            each = zip(entities.tolist(), guises[rows[firsts]], shifts, strict=True)
            own = [self._guise_of(frame, entity, plain, shift) for entity, plain, shift in each]
            guises[rows] = np.fromiter(own, object).take(owners)
        return Patch(cells.at, cells.entities, joins, guises)

    def _guise_of(self, frame: Frame, entity: int, plain: Guise, shift: list[float]) -> Guise:
        style, world = plain.style, frame.world
        image = self._image(frame, entity, style, shift)
        label_cell = (*world.get(entity, Position),) if style.label else None
        began = self._start_of(entity, image, frame.seconds)
        if not isinstance(image, Sprite):
            return Guise(style, image, label_cell=label_cell) if image or label_cell else plain
        x, y = style.heading or self._facing.get(entity, Direction.RIGHT)
        box = None
        if image.once:
            cells = np.array(world.cells(entity))
            box = *cells.min(axis=0).tolist(), *(cells.max(axis=0) + 1).tolist()
        return Guise(style, image, -math.degrees(math.atan2(y, x)), began, box, label_cell)

    def _image(self, frame: Frame, entity: int, style: Style, shift: list[float]) -> Any:
        """Return the surface or the sprite for an entity, or None if it is drawn as a figure."""
        wanted, step = style.sprite, _step_of(*shift)
        if step:
            self._facing[entity] = step
        moment = Moment(frame.seconds, 1 - frame.motion.behind, step, self._facing.get(entity))
        if self.hook and (chosen := self.hook(entity, moment)) is not None:
            wanted = chosen
        return None if wanted is None else self.sprites.find(wanted)

    def _start_of(self, entity: int, image: Any, now: float) -> float:
        if not isinstance(image, Sprite) or image.repeat:
            self._playing.pop(entity, None)
            return 0.0
        if self._playing.get(entity, (None,))[0] != image:
            self._playing[entity] = image, now
        return self._playing[entity][1]


def _entities_in(findings: Findings, box: Box) -> Array:
    return np.union1d(*(findings.of(find, box).entities for find in (probe.bodies, probe.ground)))


def _step_of(dx: float, dy: float) -> Direction | None:
    """Return the way of a slide, from how far back the entity is drawn."""
    if not (dx or dy):
        return None
    if abs(dx) >= abs(dy):
        return Direction.RIGHT if dx < 0 else Direction.LEFT
    return Direction.DOWN if dy < 0 else Direction.UP


def _joins(cells: Cells) -> Array:
    """Return, for each cell, a bit for each neighbour that the same entity covers."""
    x, y = (cells.at - cells.at.min(axis=0) + 1).T
    width, height = x.max() + 2, y.max() + 2
    keys = (np.unique(cells.entities, return_inverse=True)[1] * height + y) * width + x
    wanted = keys[:, None] + [dy * width + dx for dx, dy in NEIGHBOURS]
    _, found = find_sorted(np.sort(keys), wanted)
    return found @ (1 << np.arange(len(NEIGHBOURS)))  # type: ignore[no-any-return]
