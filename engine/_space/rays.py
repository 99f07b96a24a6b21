"""Check a caller's rays, cast them, and name the results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...components import ALL
from ...components import _checks as check
from ...components._checks import Point
from .._arrays import floats, point_array, same_length, vector_array
from .._errors import InvalidType, InvalidValue
from .._kernels.cast import Filter, Results, cast_many, cast_one
from .._storage.store import Store
from .._threads import in_slices

NOBODY = np.zeros(0, np.int64)
_EVERYTHING = Filter(ALL, NOBODY)


class Hit(NamedTuple):
    """`Hit` says what a ray met.

    `normal` is a unit vector on the origin's side; `distance` is in cells.
    """

    entity: int
    point: Point
    normal: Point
    distance: float


@dataclass(frozen=True, slots=True, eq=False)
class Hits:
    """`Hits` holds the fields of `Hit` as arrays.

    A miss has entity -1, distance inf, and NaN elsewhere.
    """

    entity: NDArray[np.int64]
    point: NDArray[np.float64]
    normal: NDArray[np.float64]
    distance: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.entity)

    def __getitem__(self, index: int) -> Hit | None:
        if self.entity[index] < 0:
            return None
        point, normal = tuple(self.point[index].tolist()), tuple(self.normal[index].tolist())
        return Hit(int(self.entity[index]), point, normal, float(self.distance[index]))


def ray_filter(ignore: Iterable[int], mask: int) -> Filter:
    """Check a caller's `ignore` and `mask`, and return them as the kernels take them."""
    if mask is ALL and type(ignore) is tuple and not ignore:
        return _EVERYTHING
    if not isinstance(ignore, Iterable):
        raise InvalidType(f"ignore must be a list of entities, such as [{ignore!r}]")
    ids = sorted([check.entity_id("an ignored entity", entity) for entity in ignore])
    return Filter(check.layers("mask", mask), np.array(ids, np.int64) if ids else NOBODY)


def cast(
    store: Store, origin: Any, direction: Any, max_distance: float, only: Filter
) -> Hit | None:
    """Check and cast one ray."""
    ray = check.point("origin", origin) + check.vector("direction", direction)
    found = cast_one(store.scene(), ray, check.distance("max_distance", max_distance), only)
    return tuple.__new__(Hit, found) if found[0] >= 0 else None


def cast_batch(
    store: Store,
    origins: Any,
    directions: Any,
    max_distance: Any,
    only: Filter,
    threads: int | None,
) -> Hits:
    """Check and cast a batch of rays, on several threads if it is large."""
    origins, directions = point_array("origins", origins), vector_array("directions", directions)
    count = same_length(origins=origins, directions=directions)
    distances = floats("max_distance", max_distance)
    if distances.shape not in ((), (count,)):
        raise InvalidValue(f"max_distance must be one number or {count}, not {distances.shape}")
    check.distance("max_distance", distances.min(initial=0))
    rays, scene = (origins, directions, distances.reshape(-1)), store.scene()
    block = np.empty(6 * count)  # one large block gets huge pages, which are far cheaper to fill
    entity, point, normal, distance = np.split(block, [count, 3 * count, 5 * count])
    out = Results(entity.view(np.int64), point.reshape(-1, 2), normal.reshape(-1, 2), distance)
    in_slices(lambda start, stop: cast_many(scene, rays, only, out, start, stop), count, threads)
    return Hits(*out)
