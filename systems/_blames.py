"""Keep what a tick knows of its stopped forces, and work out their blames when they are read."""

import numpy as np

from ..engine._kernels.layout import Array
from ..engine._seams.for_systems import empty_grid
from ._kernels.blame import SPOT, STOPPED, Inquest, WithCorners, enter_forces, replay_pass

NO_NOTES: WithCorners = np.zeros((0, 2), np.int64), np.zeros((0, 2), np.int64)
NO_MOVES: Array = np.zeros(0, np.int64)
NO_ENDS: Array = np.zeros(0, np.uint32)

KeptPass = tuple[int, Array, Array, WithCorners]
"""The way of the forces that a pass may have stopped or NO_WAY, its moves, the corners after those,
and its notes."""


class Blames:
    """This holds what `_kernels/blame.py` needs of a tick. The report calls it."""

    __slots__ = ("_adds", "_ends", "_passes", "_pushes", "_starts", "_stopped")

    def __init__(
        self, pushes: Array, starts: WithCorners, ends: Array, passes: list[KeptPass], adds: bool
    ) -> None:
        self._pushes, self._starts, self._ends = pushes, starts, ends
        self._passes, self._adds = passes, adds
        self._stopped: Array | None = None

    def __call__(self) -> Array:
        """Return the packed move of each force that was stopped, above its blame."""
        if self._stopped is None:
            inquest, later_ends = self._new_inquest(), self._ends
            enter_forces(inquest, self._pushes, self._starts)
            for way, moves, corners, notes in self._passes:
                ends = later_ends, corners
                replay_pass(inquest, self._pushes, way, self._adds, moves, ends, notes)
                later_ends = later_ends[len(moves) :]
            self._stopped = inquest.stopped[:, : inquest.counts[STOPPED]]
        return self._stopped

    def _new_inquest(self) -> Inquest:
        pushes = len(self._pushes)
        spots = 1 + pushes + sum(len(moves) + len(notes[0]) for _, moves, _, notes in self._passes)
        corners = [self._starts[1], *[after for _, _, after, _ in self._passes]]
        chunks = sum({id(each): len(each) for each in corners}.values())
        spot_of, arrivals, stack = np.zeros((3, spots), np.uint32)
        stopped, counts = np.empty((2, pushes), np.int64), np.zeros(2, np.int64)
        grid = empty_grid(min(chunks, spots))
        return Inquest(grid, np.zeros(spots, SPOT), spot_of, arrivals, stack, stopped, counts)
