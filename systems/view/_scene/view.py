"""`View`: the order in which a world is drawn."""

import math
import os
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pygame

from ....components import _checks as check
from ....engine import InvalidType, InvalidValue, World
from ....engine._seams import for_view as probe
from ...game._art import Moment, Scenery, cells_of_map
from ...game._game import Cells
from .._paint.camera import DETAILED, Box, Camera, keep_within_limits
from .._paint.canvas import Canvas, canvas_for_frame
from .._paint.colors import BLACK
from .._paint.text import Lettering
from .._tiles.patches import Backdrop
from . import cells
from .beam_paths import beam_paths
from .findings import Findings
from .fog import Fog
from .frame import Frame, with_margin
from .guises import ImageHook, Wardrobe
from .layers import Layers
from .memory import Memory
from .motion import Motion
from .sprites import Sprites
from .timeline import Timeline

_ZOOM_STEP = 1.2


def smooth(alpha: float) -> float:
    """Ease a move, so that it starts and stops gently."""
    return alpha * alpha * (3 - 2 * alpha)


class View:
    """`View` draws a world on any surface. It never changes the world, and needs no window.

    Without a `camera` it fits all that the world holds when it is first drawn. `sprites` are
    images by the names that `Look.sprite` uses. `easing` maps a frame's `alpha` to the share of
    the move that is shown; the default starts and stops gently. `font` is a file or a system font.
    """

    def __init__(
        self,
        world: World,
        *,
        camera: Camera | None = None,
        sprites: Mapping[str, Any] | None = None,
        easing: Callable[[float], float] = smooth,
        scenery: Scenery | None = None,
        font: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(world, World):
            raise InvalidType(f"world must be a World, not {world!r}")
        self.world: World = world
        """What is drawn."""
        self.camera: Camera = camera or Camera()
        """Which part of it is drawn."""
        self.tiled_scenery: Scenery | None = scenery
        """The layers of a Tiled map to draw, or None."""
        self._lettering, self._easing = Lettering(font), easing
        self._wardrobe = Wardrobe(Sprites({} if sprites is None else sprites))
        self._timeline, self._began = Timeline(), time.monotonic()
        self._backdrop: Backdrop | None = None
        self._floor: Box | None = None
        self._unfitted = camera is None
        self._findings = Findings()
        self._fog: Fog | None = None
        self._memory: Memory | None = None

    def fit(self, box: Box | None = None) -> None:
        """Show `(left, top, right, bottom)`, or all the map or world, and lay the floor there."""
        if box := box or whole_of(self):
            self.camera.fit(box)
            self._floor, self._unfitted = box, False

    def set_fog(self, in_sight: Cells | None, remembered: Cells = ()) -> None:
        """From now on, show only these cells, or with None all of them.

        The `remembered` ones are shown dimly, as this view last saw them and without movable
        bodies. With None, it forgets what it has seen.
        """
        self._fog = None if in_sight is None else Fog(in_sight, remembered)
        self._memory = None if in_sight is None else self._memory or Memory()

    def draw(
        self,
        surface: pygame.Surface,
        *,
        alpha: float = 1.0,
        passes: int | None = None,
        floor: bool = True,
        seconds: float | None = None,
        under: Callable[[Canvas], object] | None = None,
        image_for: Callable[[int, Moment], Any] | None = None,
    ) -> Canvas:
        """Draw a frame over the whole surface, and return a canvas for drawing on top of it.

        `alpha` runs from 0 to 1 as the last tick's moves are shown, like `FixedStep.alpha`.
        `passes` instead shows the moves of only that many of `world.report.passes`. With
        `floor=False`, what you have drawn already is the background. `seconds` is the time for
        animations, by default since the view was made. `under` and `image_for` are as the hooks
        `draw_under_world` and `image_for_entity` of `Game`, without their first argument.
        """
        if not isinstance(surface, pygame.Surface):
            raise InvalidType(f"surface must be a pygame.Surface, not {surface!r}")
        motion = self._motion(alpha, passes)
        place_of = partial(motion.place, self.world)
        canvas = canvas_for_frame(surface, self.camera, self._lettering, place_of)
        now = time.monotonic() - self._began if seconds is None else check.real("seconds", seconds)
        backdrop = self._backdrop_now()
        self._aim(surface.get_size(), motion)
        frame = self._frame_on_screen(motion, now, image_for)
        if self._fog and self._memory:
            frame.hide_in(self._fog)
            at_rest = partial(self._frame_at_rest, now)
            self._memory.update(self.world, self._fog, self._wardrobe, at_rest)
        paths = [path for path in beam_paths(frame) if path.source not in frame.hidden]
        if backdrop and backdrop.is_whole:
            frame.hide_geometry()
            if floor:
                surface.fill((backdrop.background or BLACK)[:3])
        elif floor:
            cells.draw_floor(canvas, self._floor)
        if backdrop:
            backdrop.under.draw(canvas, now)
        if under:
            under(canvas)
        pictures = Layers(canvas, frame, self._wardrobe, self._fog, self._memory).draw(paths)
        if backdrop:
            backdrop.over.draw(canvas, now)
        if self._fog:
            tall = [(x.image, x.pixel, x.cell) for x in pictures if x.cell is not None]
            self._fog.draw(canvas, tall)
        return canvas

    def _frame_on_screen(self, motion: Motion, now: float, hook: ImageHook | None) -> Frame:
        """Return the frame of all that is on screen, or has a sprite that may reach onto it."""
        wardrobe, sprites = self._wardrobe, self._wardrobe.sprites
        wardrobe.hook = hook
        wardrobe.forget_the_gone(self.world)
        self._findings.begin_frame(self.world)
        sprites.measure_named()
        if self.camera.scale >= DETAILED:
            wardrobe.scout(self._findings, self.camera.visible, now)
        box = with_margin(self.camera.visible, math.ceil(sprites.reach))
        return Frame(self.world, box, motion, self._findings, now)

    def _frame_at_rest(self, now: float, box: Box) -> Frame:
        frame = Frame(self.world, box, Motion(), self._findings, now)
        if (backdrop := self._backdrop_now()) and backdrop.is_whole:
            frame.hide_geometry()
        return frame

    def _backdrop_now(self) -> Backdrop | None:
        if self.tiled_scenery is None:
            return None
        if not isinstance(self.tiled_scenery, Scenery):
            raise InvalidType(
                f"scenery must be a Scenery(level), not {type(self.tiled_scenery).__name__}"
            )
        if self._backdrop is None or self._backdrop.scenery is not self.tiled_scenery:
            self._backdrop = Backdrop(self.tiled_scenery)
        return self._backdrop

    def handle(self, event: pygame.event.Event, *, origin: tuple[int, int] = (0, 0)) -> bool:
        """Zoom for the mouse wheel and pan for a drag. Returns whether the event was one of those.

        `origin` is where the surface lies in the window, if it is a subsurface.
        """
        if event.type == pygame.MOUSEWHEEL:
            x, y = pygame.mouse.get_pos()
            self.camera.zoom(_ZOOM_STEP**event.y, at=(x - origin[0], y - origin[1]))
        elif event.type == pygame.MOUSEMOTION and any(event.buttons):
            self.camera.pan(event.rel)
        else:
            return False
        return True

    def _motion(self, alpha: float, passes: int | None) -> Motion:
        if not 0 <= check.real("alpha", alpha) <= 1:
            raise InvalidValue(f"alpha must be from 0 to 1, not {alpha}")
        if passes is None:
            return self._timeline.motion(self.world, alpha, 1 - self._easing(alpha))
        return self._timeline.motion_after(self.world, check.amount("passes", passes))

    def _aim(self, size: tuple[int, int], motion: Motion) -> None:
        followed = self.camera.following
        if self._unfitted and followed is None:
            self.fit()
        self.camera.resize(size)
        if followed is not None and followed in self.world:
            self.camera.center = motion.place(self.world, followed)
        keep_within_limits(self.camera)


def whole_of(view: View) -> Box | None:
    """Return the box around a view's map, or else around all that its world holds."""
    if isinstance(view.tiled_scenery, Scenery):
        return cells_of_map(view.tiled_scenery.level)
    return probe.bounds(view.world)


def timeline_of(view: View) -> Timeline:
    """Return a view's timeline, for the loop to direct."""
    return view._timeline
