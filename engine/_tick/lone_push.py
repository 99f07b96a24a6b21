"""Schedule a tick that has just one push, as a puzzle's has, with no kernel.

On a small level, making the kernel's arrays and calling it would take a sixth of the tick.
"""

from functools import lru_cache

import numpy as np

from .._entities.pending import Pending, PendingPush
from .._kernels.layout import BODY, PUSH, Array
from .._kernels.packing import move_of
from .._storage.built_ins import WAY_OF
from .._storage.store import Store


def lone_push(store: Store, pending: list[Pending]) -> Array | None:
    """Return the tick's forces if they are just one pending push on a body, or else None."""
    if len(pending) != 1 or store.forces.count or store.fields.count:
        return None
    if type(push := pending[0]) is not tuple:
        return None
    row = store.rows.places.get(push[0])
    return _as_forces(push, row) if push[2] and store.bundles.traits_of[row] & BODY else None


@lru_cache(maxsize=4096)  # a schedule's array is never changed, and a player repeats a few pushes
def _as_forces(push: PendingPush, row: int) -> Array:
    entity, direction, strength = push
    return np.array([(move_of(entity, WAY_OF[direction]), row, strength)], PUSH)
