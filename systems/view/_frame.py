"""One frame's worth of a world: what is on screen, and how far each body still has to slide."""

import numpy as np

from ...components import Position
from ...components._checks import Point
from ...engine import World
from ...engine._seams import for_view as probe
from ...engine._seams.for_view import Array
from ._camera import Box
from ._findings import Findings

_MARGIN = 2  # a body slides in from one cell away, and its outline depends on the next


def with_margin(visible: Box) -> Box:
    """Return the box of all that is on screen or about to be."""
    left, top, right, bottom = visible
    return left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN


class Motion:
    """`Motion` holds the last tick's moves, of which the share `behind` is still to be shown."""

    def __init__(self, world: World, behind: float, first_pass: int = 0) -> None:
        self.behind = behind
        self._movers, self._steps = np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
        if behind:
            self._movers, self._steps = probe.moves(world, first_pass)

    def shifts(self, entities: Array) -> Array:
        """Return how far from its cell each entity is drawn, as an (n, 2) array."""
        if not len(self._movers):
            return np.zeros((len(entities), 2))
        places = np.minimum(np.searchsorted(self._movers, entities), len(self._movers) - 1)
        shares = -self.behind * (self._movers[places] == entities)
        return self._steps[places] * shares[:, None]  # type: ignore[no-any-return]

    def place(self, world: World, entity: int, offset: Point = (0.5, 0.5)) -> Point:
        """Return where a point of the entity's cell is drawn."""
        x, y = world.get(entity, Position) if world.has(entity, Position) else (0, 0)
        dx, dy = self.shifts(np.array([entity]))[0].tolist()
        return x + dx + offset[0], y + dy + offset[1]


class Frame:
    """A frame holds the bodies, the ground and the lines that are on screen or about to be."""

    def __init__(self, world: World, visible: Box, motion: Motion, findings: Findings) -> None:
        findings.begin_frame(world)
        self.world, self.motion, self.findings = world, motion, findings
        self.box = with_margin(visible)
        self.bodies = findings.of(probe.bodies, self.box)
        self.ground = findings.of(probe.ground, self.box)
        ends, self.line_owners = findings.of(probe.segments, self.box)
        self.segments = ends + np.tile(motion.shifts(self.line_owners), 2)
