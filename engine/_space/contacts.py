"""Which bodies are on which sensors."""

from typing import NamedTuple

import numpy as np

from .._kernels.layout import Array
from .._storage.store import Store

NO_CONTACTS: Array = np.zeros((0, 2), np.int64)


class Contact(NamedTuple):
    """A body on a sensor."""

    sensor: int
    body: int


def find_contacts(store: Store) -> Array:
    """(sensor, body) for each covered cell of a sensor, in no order."""
    if not store.sensors.spans:
        return NO_CONTACTS
    covered = store.sensors.covered(store.grid)
    tiles, bodies = store.sensors.tiles.tiles[covered[:, 0]], store.rows[covered[:, 1]]
    sensed = (tiles["value"] & bodies["layer"]) != 0
    return np.column_stack([tiles["entity"][sensed], bodies["entity"][sensed]])


def contact_set(pairs: Array) -> set[Contact]:
    return set(map(Contact._make, pairs.tolist()))
