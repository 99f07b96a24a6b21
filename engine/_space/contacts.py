"""Which bodies are on which sensors."""

from typing import NamedTuple

import numpy as np

from .._entities.state import NO_CONTACTS
from .._kernels.layout import Array
from .._storage.store import Store


class Contact(NamedTuple):
    """`Contact` is a body on a sensor."""

    sensor: int
    body: int


def find_contacts(store: Store) -> Array:
    """Return (sensor, body) for each covered cell of a sensor, in no order."""
    sensors = store.sensors
    if not sensors.count:
        return NO_CONTACTS
    covered = sensors.covered(store.bundles.grid)
    tiles, bodies = sensors.tiles.tiles[covered[:, 0]], store.bundles.rows[covered[:, 1]]
    sensed = (tiles["value"] & bodies["layer"]) != 0
    return np.column_stack([tiles["entity"][sensed], bodies["entity"][sensed]])


def contact_set(pairs: Array) -> set[Contact]:
    return set(map(Contact._make, pairs.tolist()))
