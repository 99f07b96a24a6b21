"""Keep what a tick knows of its stopped forces, and work out their blames when they are read."""

import numpy as np

from ..engine._kernels.layout import Array
from ..engine._seams.for_systems import empty_grid
from ._kernels.blame import SPOT, STOPPED, Inquest, Placed, enter_forces, replay_pass

NO_NOTES: Array = np.zeros((0, 2), np.int64)
NO_MOVES: Array = np.zeros(0, np.int64)
NO_ENDS: Array = np.zeros(0, np.uint32)

KeptPass = tuple[int, Array, Placed, Placed]
"""The way of the forces that a pass may have stopped, or NO_WAY, and its moves, ends and notes."""


class Blames:
    """The mover fills this in as `_kernels/blame.py` describes, and the report calls it."""

    __slots__ = ("_adds", "_pushes", "_starts", "_stopped", "passes")

    def __init__(self, pushes: Array, starts: Placed, adds: bool) -> None:
        self._starts = starts
        self.passes: list[KeptPass] = []
        self._pushes = pushes
        self._adds = adds
        self._stopped: Array | None = None

    def __call__(self) -> Array:
        """Return the packed move of each force that was stopped, above its blame."""
        if self._stopped is None:
            inquest = self._new_inquest()
            enter_forces(inquest, self._pushes, self._starts)
            for way, moves, ends, notes in self.passes:
                replay_pass(inquest, self._pushes, way, self._adds, moves, ends, notes)
            self._stopped = inquest.stopped[:, : inquest.counts[STOPPED]]
        return self._stopped

    def _new_inquest(self) -> Inquest:
        pushes = len(self._pushes)
        spots = 1 + pushes + sum(len(moves) + len(notes[0]) for _, moves, _, notes in self.passes)
        corners = [self._starts[1], *[ends[1] for _, _, ends, _ in self.passes]]
        chunks = sum({id(each): len(each) for each in corners}.values())
        spot_of, arrivals, stack = np.zeros((3, spots), np.uint32)
        stopped, counts = np.empty((2, pushes), np.int64), np.zeros(2, np.int64)
        grid = empty_grid(min(chunks, spots))
        return Inquest(grid, np.zeros(spots, SPOT), spot_of, arrivals, stack, stopped, counts)
