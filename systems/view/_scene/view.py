"""`View`: the order in which a world is drawn."""

from collections.abc import Callable, Mapping

import pygame

from ....components import _checks as check
from ....engine import InvalidType, InvalidValue, World
from ....engine._seams import for_view as probe
from .._paint.camera import Box, Camera
from .._paint.canvas import Canvas
from .._rules.game import Cells
from . import cells, light, lines
from .beam_paths import beam_paths
from .findings import Findings
from .fog import Fog
from .frame import Frame
from .motion import Motion
from .sprites import Sprites

_ZOOM_STEP = 1.2


def _smooth(alpha: float) -> float:
    return alpha * alpha * (3 - 2 * alpha)


class View:
    """`View` draws a world on any surface. It never changes the world, and needs no window.

    Without a `camera` it fits all that the world holds when it is first drawn. `sprites` are
    surfaces by the names that `Look.sprite` uses. `easing` maps a frame's `alpha` to the share of
    the move that is shown; the default starts and stops gently.
    """

    def __init__(
        self,
        world: World,
        *,
        camera: Camera | None = None,
        sprites: Mapping[str, pygame.Surface] | None = None,
        easing: Callable[[float], float] = _smooth,
    ) -> None:
        if not isinstance(world, World):
            raise InvalidType(f"world must be a World, not {world!r}")
        self.world = world
        """What is drawn."""
        self.camera = camera or Camera()
        """Which part of it is drawn."""
        self._sprites, self._easing = Sprites(sprites or {}), easing
        self._floor: Box | None = None
        self._unfitted = camera is None
        self._findings = Findings()
        self._fog: Fog | None = None

    def fit(self, box: Box | None = None) -> None:
        """Show `(left, top, right, bottom)`, or the whole world, and lay the floor there."""
        box = box or probe.bounds(self.world)
        if box:
            self.camera.fit(box)
            self._floor, self._unfitted = box, False

    def set_fog(self, in_sight: Cells | None, remembered: Cells = ()) -> None:
        """From now on, show only these cells, or with None all of them.

        The `remembered` ones are shown dimly, and without movable bodies.
        """
        self._fog = None if in_sight is None else Fog(in_sight, remembered)

    def draw(
        self,
        surface: pygame.Surface,
        *,
        alpha: float = 1.0,
        passes: int | None = None,
        floor: bool = True,
    ) -> Canvas:
        """Draw a frame over the whole surface, and return a canvas for drawing on top of it.

        `alpha` runs from 0 to 1 as the last tick's moves are shown, like `FixedStep.alpha`.
        `passes` instead shows the moves of only that many of `world.report.passes`. With
        `floor=False`, what you have drawn already is the background.
        """
        if not isinstance(surface, pygame.Surface):
            raise InvalidType(f"surface must be a pygame.Surface, not {surface!r}")
        motion, canvas = self._motion(alpha, passes), Canvas(surface, self.camera)
        self._aim(surface.get_size(), motion)
        frame = Frame(self.world, self.camera.visible, motion, self._findings, self._fog)
        paths = beam_paths(frame)
        if floor:
            cells.draw_floor(canvas, self._floor)
        cells.draw_cells(canvas, frame, frame.ground, self._sprites)
        light.draw_vision(canvas, frame)
        if is_detailed := cells.is_detailed(canvas, frame.bodies):
            cells.draw_welds(canvas, frame, under=True)
        cells.draw_cells(canvas, frame, frame.bodies, self._sprites)
        if is_detailed:
            cells.draw_welds(canvas, frame, under=False)
        light.draw_beams(canvas, frame, paths)
        lines.draw_lines(canvas, frame)
        if paths:
            light.draw_glow(canvas, frame, paths)
        if self._fog:
            self._fog.draw(canvas)
        return canvas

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
            return Motion(self.world, 1 - self._easing(alpha))
        return Motion(self.world, 1.0, check.amount("passes", passes))

    def _aim(self, size: tuple[int, int], motion: Motion) -> None:
        followed = self.camera.following
        if self._unfitted and followed is None:
            self.fit()
        self.camera.resize(size)
        if followed is not None and followed in self.world:
            self.camera.center = motion.place(self.world, followed)
