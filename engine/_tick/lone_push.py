"""Schedule a tick that has just one push, as a puzzle's has, with no kernel.

On a small level, making the kernel's arrays and calling it would take a sixth of the tick.
"""

import numpy as np

from .._entities.state import State
from .._kernels.layout import BODY, PUSH, Array
from .._kernels.packing import move_of
from .._storage.built_ins import WAY_OF

_BLOCK = 64  # pushes; numpy is as slow to make one record as to make this many


class LonePushes:
    """`LonePushes` writes each lone push into the next record of a block."""

    __slots__ = ("_block", "_efforts", "_moves", "_rows", "_state", "_store", "_used")

    def __init__(self, state: State) -> None:
        self._state = state
        self._store = state.store
        self._used = _BLOCK

    def forces(self) -> Array | None:
        """Return the tick's forces if they are just one pending push on a body, or else None."""
        store, pending = self._store, self._state.pushes
        if len(pending) != 1 or store.forces.count or store.fields.count:
            return None
        if type(push := pending[0]) is not tuple:
            return None
        entity, direction, strength = push
        row = store.rows.places.get(entity)
        if not (strength and store.bundles.traits_of[row] & BODY):
            return None
        if self._used == _BLOCK:
            self._begin_block()
        at = self._used
        self._used = at + 1
        self._moves[at] = move_of(entity, WAY_OF[direction])
        self._rows[at], self._efforts[at] = row, strength
        return self._block[at : at + 1]

    def _begin_block(self) -> None:
        self._block = block = np.zeros(_BLOCK, PUSH)
        # These take one number in a fraction of the time that an array does.
        self._moves, self._rows = block["move"].data, block["row"].data
        self._efforts = block["effort"].data
        self._used = 0
