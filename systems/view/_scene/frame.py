"""One frame's worth of a world: what is on screen, and where it is drawn."""

import numpy as np

from ....components import Body, LineCollider, Position, Shape
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Cells
from .._paint.camera import Box
from .findings import Findings
from .fog import Fog
from .motion import Motion

_MARGIN = 2  # a body slides in from one cell away, and its outline depends on the next
_GEOMETRY = {Position, Shape, Body, LineCollider}


def with_margin(visible: Box, more: float = 0) -> Box:
    """Return the box of all that is on screen or about to be."""
    left, top, right, bottom = visible
    margin = _MARGIN + more
    return left - margin, top - margin, right + margin, bottom + margin


class Frame:
    """A frame holds the bodies, the ground and the lines that are in a box."""

    def __init__(
        self, world: World, box: Box, motion: Motion, findings: Findings, seconds: float
    ) -> None:
        self.world, self.motion, self.findings = world, motion, findings
        self.box, self.seconds = box, seconds
        self.bodies = findings.of(probe.bodies, box)
        self.ground = findings.of(probe.ground, box)
        ends, self.line_owners = findings.of(probe.segments, box)
        self.line_shifts = motion.shifts(self.line_owners.repeat(2), ends.reshape(-1, 2)).reshape(
            -1, 4
        )
        self.segments = ends + self.line_shifts
        self.hidden: set[int] = set()
        """The movable bodies in the box of which no cell is in sight."""

    def shifts(self, cells: Cells) -> Array:
        """Return how far from its place each of these cells is drawn."""
        return self.motion.shifts(cells.entities, cells.at + 0.5)

    def hide_in(self, fog: Fog) -> None:
        """Leave out the cells of movable bodies that are not in sight."""
        at, entities = self.bodies
        shown = fog.in_sight.has(at) | probe.are_static(self.world, entities)
        self.bodies = Cells(at[shown], entities[shown])
        self.hidden = set(np.setdiff1d(entities, self.bodies.entities).tolist())
        self.drop_lines(list(self.hidden))

    def hide_geometry(self) -> None:
        """Leave out each wall and line that has no other component, since scenery stands for it."""
        bare = []
        for entity in np.union1d(self.bodies.entities, self.line_owners).tolist():
            parts = probe.parts(self.world, entity)
            if parts.keys() <= _GEOMETRY and (Body not in parts or parts[Body].static):
                bare.append(entity)
        self.bodies, self.ground = (
            Cells(*(each[~np.isin(cells.entities, bare)] for each in cells))
            for cells in (self.bodies, self.ground)
        )
        self.drop_lines(bare)

    def drop_lines(self, owners: list[int]) -> None:
        """Leave out these entities' lines."""
        kept = ~np.isin(self.line_owners, owners)
        self.line_owners, self.line_shifts = self.line_owners[kept], self.line_shifts[kept]
        self.segments = self.segments[kept]
