"""One frame's worth of a world: what is on screen, and how far each body still has to slide."""

import numpy as np

from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Cells
from .._paint.camera import Box
from .findings import Findings
from .fog import Fog
from .motion import Motion

_MARGIN = 2  # a body slides in from one cell away, and its outline depends on the next


def with_margin(visible: Box) -> Box:
    """Return the box of all that is on screen or about to be."""
    left, top, right, bottom = visible
    return left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN


class Frame:
    """A frame holds the bodies, the ground and the lines that are on screen or about to be."""

    def __init__(
        self, world: World, visible: Box, motion: Motion, findings: Findings, fog: Fog | None
    ) -> None:
        findings.begin_frame(world)
        self.world, self.motion, self.findings = world, motion, findings
        self.box = with_margin(visible)
        self.bodies = findings.of(probe.bodies, self.box)
        self.ground = findings.of(probe.ground, self.box)
        ends, self.line_owners = findings.of(probe.segments, self.box)
        self.hidden: set[int] = set()
        """The movable bodies near the screen of which no cell is in sight."""
        if fog:
            at, entities = self.bodies
            shown = fog.shows(at) | probe.are_static(world, entities)
            self.bodies = Cells(at[shown], entities[shown])
            hidden = np.setdiff1d(entities, self.bodies.entities)
            self.hidden, kept = set(hidden.tolist()), ~np.isin(self.line_owners, hidden)
            ends, self.line_owners = ends[kept], self.line_owners[kept]
        shifts = motion.shifts(self.line_owners.repeat(2), ends.reshape(-1, 2))
        self.line_shifts = shifts.reshape(-1, 4)
        self.segments = ends + self.line_shifts

    def shifts(self, cells: Cells) -> Array:
        """Return how far from its place each of these cells is drawn."""
        return self.motion.shifts(cells.entities, cells.at + 0.5)
