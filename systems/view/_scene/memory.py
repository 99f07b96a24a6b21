"""What remembered cells looked like when they were last in sight."""

from collections.abc import Callable

import numpy as np

from ....components import Barrier, LineCollider, Look, Position, Reflector
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array
from .._paint.camera import Box
from .._paint.canvas import clipped
from .findings import Findings
from .fog import CellSet, Fog
from .frame import Frame, with_margin
from .guises import Patch, Wardrobe
from .motion import Motion

_OF_A_LINE = Position, LineCollider, Look, Reflector, Barrier
_MOST_SAMPLES = 2048  # points of one segment
_EITHER_SIDE = np.array([(-0.01, -0.01), (0.01, 0.01)])  # of a line that runs between two cells


class Memory:
    """`Memory` keeps all but the movable bodies, cell by cell. A line is kept as a whole.

    A cell that the game calls remembered, and that this has never seen, is taken as it is then.
    """

    def __init__(self) -> None:
        self._ground = self._bodies = Patch()
        self._lines, self._findings = World(), Findings()
        self._copy_of: dict[int, int] = {}  # each remembered line's entity in `_lines`
        self._lines_in_sight: set[int] = set()
        self._known = CellSet(self._ground.at)
        self._fog: Fog | None = None
        self._about: tuple[World, int] | None = None

    def update(
        self, world: World, fog: Fog, wardrobe: Wardrobe, frame_of: Callable[[Box], Frame]
    ) -> None:
        """Take in what is in sight, and forget what the game no longer calls remembered."""
        about = world, probe.changes_so_far(world)
        if fog is self._fog and about == self._about:
            return
        remembered = fog.remembered.cells
        seen = CellSet(
            np.concatenate([fog.in_sight.cells, remembered[~self._known.has(remembered)]])
        )
        frame = frame_of(_box_around(seen.cells))
        stay = probe.are_static(world, frame.bodies.entities) & seen.has(frame.bodies.at)
        ground = wardrobe.patch(frame, frame.ground, seen.has(frame.ground.at))
        self._ground = _renewed(self._ground, ground, fog, seen)
        self._bodies = _renewed(self._bodies, wardrobe.patch(frame, frame.bodies, stay), fog, seen)
        self._renew_lines(frame, seen)
        self._known = CellSet(np.concatenate([fog.in_sight.cells, remembered]))
        self._fog, self._about = fog, about

    def out_of_sight(self, fog: Fog, box: Box) -> list[Patch]:
        """Return the ground and the static bodies that are remembered in a box."""
        patches = [
            each.where(((each.at >= box[:2]) & (each.at <= box[2:])).all(axis=1))
            for each in (self._ground, self._bodies)
        ]
        return [each.where(~fog.in_sight.has(each.at)) for each in patches]

    def take_over_lines(self, frame: Frame) -> Frame:
        """Leave the lines that are out of sight out of a frame. Return one of their copies."""
        owners = _unmovable(frame.world, np.unique(frame.line_owners))
        frame.drop_lines([owner for owner in owners if owner not in self._lines_in_sight])
        self._findings.begin_frame(self._lines)
        copies = Frame(self._lines, frame.box, Motion(), self._findings, frame.seconds)
        copies.drop_lines([self._copy_of[owner] for owner in self._lines_in_sight])
        return copies

    def _renew_lines(self, frame: Frame, seen: CellSet) -> None:
        owners = _unmovable(
            frame.world, _owners_among(seen, frame.box, frame.segments, frame.line_owners)
        )
        stale = set(
            _owners_among(seen, frame.box, *probe.segments(self._lines, frame.box)).tolist()
        )
        self._lines_in_sight = set(owners)
        for owner in owners:
            parts = {k: x for k, x in probe.parts(frame.world, owner).items() if k in _OF_A_LINE}
            copy = self._copy_of.get(owner)
            if copy and probe.parts(self._lines, copy) == parts:
                stale.discard(copy)
            else:
                stale.update([copy] if copy else [])
                self._copy_of[owner] = self._lines.spawn(*parts.values())
        if stale:
            self._lines.despawn_many(sorted(stale))
            self._copy_of = {owner: x for owner, x in self._copy_of.items() if x not in stale}


def _box_around(cells: Array) -> Box:
    if not len(cells):
        return 0.0, 0.0, 0.0, 0.0
    (left, top), (right, bottom) = np.array([cells.min(axis=0), cells.max(axis=0)], float).tolist()
    return with_margin((left, top, right, bottom))


def _renewed(old: Patch, new: Patch, fog: Fog, seen: CellSet) -> Patch:
    kept = old.where(fog.remembered.has(old.at) & ~seen.has(old.at))
    return Patch(*map(np.concatenate, zip(kept, new, strict=True)))


def _unmovable(world: World, entities: Array) -> list[int]:
    return entities[~probe.are_movable(world, entities)].tolist()  # type: ignore[no-any-return]


def _owners_among(cells: CellSet, box: Box, segments: Array, owners: Array) -> Array:
    """Return the owners of the segments that pass through or along any of these cells."""
    found = set()
    for (x0, y0, x1, y1), owner in zip(segments.tolist(), owners.tolist(), strict=True):
        if owner not in found and (part := clipped((x0, y0), (x1, y1), box)):
            count = min(int(3 * np.abs(np.subtract(*part)).max()) + 1, _MOST_SAMPLES)
            points = (
                part[0]
                + np.subtract(part[1], part[0]) * ((np.arange(count) + 0.5) / count)[:, None]
            )
            beside = np.floor(points[:, None] + _EITHER_SIDE).astype(np.int64).reshape(-1, 2)
            found.update([owner] if cells.has(beside).any() else [])
    return np.array(sorted(found), np.int64)
