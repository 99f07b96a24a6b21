"""The pushes that await the next scheduler: single ones, and batches that stay arrays."""

from collections.abc import Iterable, Iterator

from ...components import Direction
from .._kernels.layout import Array
from .._storage.built_ins import DIRECTIONS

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
