"""Look up many keys in a sorted array at once."""

import numpy as np

from ...engine._seams.for_view import Array


def find_sorted(known: Array, keys: Array) -> tuple[Array, Array]:
    """Return where each key is among the sorted `known`, and whether it is there at all."""
    if not len(known):
        return np.zeros(keys.shape, np.intp), np.zeros(keys.shape, bool)
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return places, known[places] == keys
