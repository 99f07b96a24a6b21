"""Check a caller's rays, cast them, and name the results."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...components import ALL
from ...components import _checks as check
from ...components._checks import Point
from .._arrays import floats, pair_array, point_array, same_length, vector_array
from .._errors import InvalidType, InvalidValue
from .._kernels.cast import cast_one
from .._kernels.cast_batch import RayBatch, Results, cast_many
from .._kernels.layout import Array
from .._kernels.touch import Filter
from .._kernels.wave_rays import WAVE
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
    origins, directions = pair_array("origins", origins), pair_array("directions", directions)
    count = same_length(origins=origins, directions=directions)
    distances = floats("max_distance", max_distance)
    if distances.shape not in ((), (count,)):
        raise InvalidValue(f"max_distance must be one number or {count}, not {distances.shape}")
    refused = np.zeros(1, np.uint8)
    batch = RayBatch(
        origins.ravel(), directions.ravel(), distances.ravel(), check.MAX_COORDINATE, refused
    )
    scene, out = store.scene(), _room_for_results(count)

    def cast_slice(start: int, stop: int) -> None:
        cast_many(scene, batch, only, out, np.empty(1, WAVE), start, stop)

    in_slices(cast_slice, count, threads)
    if refused[0] or not count:
        _check_numbers(origins, directions, distances)
    return Hits(out.entity, out.point.reshape(-1, 2), out.normal.reshape(-1, 2), out.distance)


def _room_for_results(count: int) -> Results:
    block = np.empty(6 * count)  # one large block gets huge pages, which are far cheaper to fill
    entity, distance = block[:count].view(np.int64), block[count : 2 * count]
    point, normal = block[2 * count :].reshape(2, 2 * count)
    return Results(entity, point, normal, distance)


def _check_numbers(origins: Array, directions: Array, distances: Array) -> None:
    """Raise, and name the first bad number. The threads only find out that there is one."""
    point_array("origins", origins)
    vector_array("directions", directions)
    check.distance("max_distance", distances.min(initial=0))
