"""The pushes that await the next scheduler: single ones, and batches that stay arrays."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from ...components import Direction
from .._kernels.layout import Array
from .._storage.built_ins import DIRECTIONS, WAY_OF

PendingPush = tuple[int, Direction, int]
"""An entity, a direction and a strength."""

Pending = PendingPush | Array
"""A push, or an (n, 3) int64 array of entities, ways and strengths that is never changed."""


def each_push(pending: Iterable[Pending]) -> Iterator[PendingPush]:
    """Yield every push on its own, in the order that they were made."""
    for item in pending:
        if isinstance(item, tuple):
            yield item
        else:
            entities, ways, strengths = item.T.tolist()
            yield from zip(entities, map(DIRECTIONS.__getitem__, ways), strengths, strict=True)


def as_batch(pending: list[Pending]) -> Array:
    """Return every push in one (n, 3) array, in the order that they were made."""
    runs: list[Array] = [np.zeros((0, 3), np.int64)]
    for are_single, items in groupby(pending, lambda item: isinstance(item, tuple)):
        if are_single:
            singles = [(entity, WAY_OF[way], strength) for entity, way, strength in items]
            runs.append(np.array(singles, np.int64))
        else:
            runs += items  # type: ignore[arg-type]
    return np.concatenate(runs)


def has_new_pushes(pending: list[Pending], earlier: list[Pending]) -> bool:
    """Tell whether any pending push is unlike all the earlier ones."""
    if all(isinstance(item, tuple) for item in (*pending, *earlier)):
        return not set(earlier).issuperset(pending)
    now, before = as_batch(pending), as_batch(earlier)
    if np.array_equal(now, before):
        return False
    return len(np.unique(np.concatenate([now, before]), axis=0)) > len(np.unique(before, axis=0))
