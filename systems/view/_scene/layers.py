"""The order in which a frame's entities are drawn, with remembered ones among them."""

from bisect import bisect_left, bisect_right
from contextlib import AbstractContextManager, nullcontext
from operator import itemgetter
from typing import NamedTuple

from ....components import Vision
from ....engine import World
from ....engine._seams.for_view import Cells
from .._paint.canvas import Canvas
from . import cells, light, lines
from .beam_paths import BeamPath
from .fog import Fog
from .frame import Frame
from .guises import Patch, Wardrobe
from .memory import Memory
from .motion import Motion
from .pictures import BODIES, Painter, Picture, draw_pictures


class _Layer(NamedTuple):
    """A layer is the ground or the bodies. It has pictures, unless it is drawn as dots."""

    present: Cells
    remembered: Patch
    pictures: list[Picture] | None


class Layers(NamedTuple):
    """`Layers` draws all that lies between the scenery below and the scenery above."""

    canvas: Canvas
    frame: Frame
    wardrobe: Wardrobe
    fog: Fog | None
    memory: Memory | None

    def draw(self, paths: list[BeamPath]) -> list[Picture]:
        """Draw the ground, cones of vision, bodies, beams and lines. Return the pictures."""
        canvas, frame = self.canvas, self.frame
        remembered = [Patch(), Patch()]
        if self.fog and self.memory:
            remembered = self.memory.out_of_sight(self.fog, frame.box)
        ground = self._layer(frame.ground, remembered[0], are_bodies=False)
        bodies = self._layer(frame.bodies, remembered[1], are_bodies=True)
        pictures = sorted((ground.pictures or []) + (bodies.pictures or []), key=itemgetter(0, 1))
        first = bisect_left(pictures, BODIES, key=itemgetter(0))
        last = bisect_right(pictures, BODIES, key=itemgetter(0))
        if ground.pictures is None:
            self._draw_dots(ground)
        draw_pictures(canvas, pictures[:first])
        if World.first(frame.world, Vision) is not None:
            with self._only_in_sight():
                light.draw_vision(canvas, frame)
        if bodies.pictures is None:
            self._draw_dots(bodies)
        else:
            cells.draw_welds(canvas, frame, bodies.present.entities, under=True)
            draw_pictures(canvas, pictures[first:last])
            cells.draw_welds(canvas, frame, bodies.present.entities, under=False)
        self._draw_beams_and_lines(paths)
        draw_pictures(canvas, pictures[last:])
        return pictures

    def _layer(self, present: Cells, remembered: Patch, are_bodies: bool) -> _Layer:
        canvas, frame, shown = self.canvas, self.frame, present
        chosen = None
        if self.fog:  # what has never been seen is drawn too, since it may be tall enough to show
            chosen = self.fog.in_sight.has(present.at) | ~self.fog.remembered.has(present.at)
            shown = Cells(present.at[chosen], present.entities[chosen])
        if not cells.is_detailed(canvas, len(shown.at) + len(remembered.at)):
            return _Layer(shown, remembered, None)
        painter = Painter(canvas, self.wardrobe.sprites, frame.motion, frame.seconds)
        pictures = painter._replace(motion=Motion()).pictures(remembered, are_bodies)
        pictures += painter.pictures(self.wardrobe.patch(frame, present, chosen), are_bodies)
        return _Layer(shown, remembered, pictures)

    def _draw_dots(self, layer: _Layer) -> None:
        cells.draw_remembered_dots(self.canvas, layer.remembered)
        cells.draw_dots(self.canvas, self.frame, layer.present)

    def _draw_beams_and_lines(self, paths: list[BeamPath]) -> None:
        canvas, frame = self.canvas, self.frame
        if paths:
            with self._only_in_sight():
                light.draw_beams(canvas, frame, paths)
        if self.memory:
            lines.draw_lines(canvas, self.memory.take_over_lines(frame))
        lines.draw_lines(canvas, frame)
        if paths:
            with self._only_in_sight():
                light.draw_glow(canvas, frame, paths)

    def _only_in_sight(self) -> AbstractContextManager[None]:
        """Light would give away what goes on in remembered cells."""
        return self.fog.only_in_sight(self.canvas) if self.fog else nullcontext()
