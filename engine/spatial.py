"""Questions about space: what is along a row or a ray or in an area, and what a step would meet."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..components import ALL, Body, Direction, LineCollider, Position
from ..components import _checks as check
from ..components._checks import Point
from ..components._grid import checked_direction
from ._arrays import cell_array
from ._entities.parts import cells_of
from ._entities.queries import check_types
from ._errors import InvalidType, InvalidValue
from ._kernels.cast import collect_touches, describe_collected
from ._kernels.crossings import touch_box
from ._kernels.group_search import NOTHING_CLAIMED
from ._kernels.layout import Array, Arrow
from ._kernels.packing import BLAMELESS, NO_WAY
from ._kernels.touch import CLOSE, FACE, TOUCH, Filter
from ._space.compass import unit_step
from ._space.crossings import Crossings, find_crossings
from ._space.groups import blame_for_step, find_group
from ._space.nearby import (
    EVERYWHERE,
    cell_box,
    cells_shown,
    filled,
    segment_ends,
    segments_shown,
    square_around,
)
from ._space.rays import Hit, ray_filter
from ._space.surroundings import cells_along, entities_within
from ._space.windows import fill_windows
from ._storage.built_ins import WAY_OF
from ._storage.growing import gathered
from ._storage.store import Store
from ._tick.claims import row_of_body
from ._tick.report import Cause, cause_and_culprit
from ._world import World, internals_of

__all__ = [
    "Group",
    "Nearest",
    "Stop",
    "along",
    "barred",
    "bodies_on",
    "crossings",
    "entities_in",
    "group",
    "nearest",
    "raycast_all",
    "welded",
    "windows",
    "within",
]


_MOST_IN_WINDOWS = 1 << 30  # numbers


class Nearest(NamedTuple):
    """`Nearest` is the closest point of the closest collider."""

    entity: int
    point: Point
    distance: float


class Group(NamedTuple):
    """`Group` holds the sorted ids of the bodies that would move together.

    `cause` is None if they are free to. If not, it and `by` are as in `report.blocked`.
    """

    bodies: list[int]
    cause: Cause | None
    by: int | None


class Stop(NamedTuple):
    """`Stop` says what bars a step, as `report.blocked` would."""

    cause: Cause
    by: int | None


def along(world: World, cell: Iterable[int], step: Iterable[int], limit: float) -> list[Position]:
    """Return up to `limit` cells that follow a cell in one of the eight directions.

    The list ends with the first cell that holds a body. It stops before a step that a line or a
    barrier would stop on layer 1, and before a diagonal one that the rule `"cut"` forbids.
    """
    start, (dx, dy, _) = check.cell("cell", cell), unit_step(step)
    return cells_along(_store_of(world), start, (dx, dy), check.distance("limit", limit))


def within(world: World, cell: Iterable[int], radius: float, *types: type) -> list[int]:
    """Return the entities that have all these types and a cell within `radius` of this one.

    Distances are between the cells' centres. The nearest come first, and then the lowest ids.
    """
    middle, reach = check.cell("cell", cell), check.distance("radius", radius)
    check_types(types)
    return entities_within(_store_of(world), middle, reach, types)


def windows(
    world: World,
    corners: ArrayLike | Iterable[Iterable[int]],
    size: Iterable[int],
    types: Iterable[type],
    out: NDArray[np.uint8] | None = None,
) -> NDArray[np.uint8]:
    """Return a window of `size`, which is (width, height), for each of n top-left corners.

    The array has the shape (n, types, height, width). It is 1 where an entity of that type covers
    the cell, and else 0. If you pass such an array as `out`, that is filled and returned.
    """
    if isinstance(types, type) or not isinstance(types, Iterable):
        raise InvalidType(f"types must be a list of component classes, not {types!r}")
    check_types(kinds := tuple(types))
    cells, (width, height) = cell_array("corners", corners), check.pair("size", size)
    sides = check.amount("height", height), check.amount("width", width)
    shape = len(cells), len(kinds), *sides
    if math.prod(shape) > _MOST_IN_WINDOWS:
        raise InvalidValue(f"windows of shape {shape} are over the limit of {_MOST_IN_WINDOWS:,}")
    if out is None:
        out = np.empty(shape, np.uint8)
    elif not (isinstance(out, np.ndarray) and out.flags.writeable):
        raise InvalidType(
            f"out must be a numpy array that can be written, not {type(out).__name__}"
        )
    elif out.shape != shape or out.dtype != np.uint8:
        raise InvalidValue(f"out must be uint8 of shape {shape}, not {out.dtype} of {out.shape}")
    if out.size:
        fill_windows(_store_of(world), cells, kinds, out)
    return out


def raycast_all(
    world: World,
    origin: Iterable[float],
    direction: Iterable[float],
    max_distance: float = math.inf,
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
) -> list[Hit]:
    """Return the first hit on each entity along a ray, nearest first.

    It begins with `raycast`'s.
    """
    ray = check.point("origin", origin) + check.vector("direction", direction)
    reach, only = check.distance("max_distance", max_distance), ray_filter(ignore, mask)
    scene = _store_of(world).scene()
    touches = gathered(lambda out: collect_touches(scene, ray, reach, only, out), TOUCH)
    hits: dict[int, Hit] = {}
    for index in _in_order(ray, touches):
        if touches["entity"][index] not in hits:
            hit = Hit(*describe_collected(scene, ray, reach, only, touches, index))
            hits[touches["entity"].item(index)] = hit
    return [hit for hit in hits.values() if hit.entity >= 0]


def _in_order(ray: Arrow, touches: Array) -> Iterable[int]:
    """By rounded distance, and by fractions within each run that is too close to call."""
    order = np.argsort(touches["t"][1:]) + 1
    t = touches["t"][order]
    for run in np.split(order, np.flatnonzero(t[1:] > t[:-1] * CLOSE) + 1):
        if len(run) < 2:
            yield from run.tolist()
            continue
        exact = sorted((_exact_t(ray, touches.item(i)[1:5]), i) for i in run.tolist())
        for _, tie in groupby(exact, key=lambda pair: pair[0]):
            indexes = [i for _, i in tie]
            tied = touches[indexes]
            behind = (tied["kind"] >= FACE) & tied["on_face"].any()
            yield from (indexes[k] for k in np.lexsort([tied["source"], tied["entity"], behind]))


def _exact_t(ray: Arrow, gate: Arrow) -> Fraction:
    x, y, dx, dy, x0, y0, x1, y1 = map(Fraction, ray + gate)
    return ((x0 - x) * (y1 - y0) - (y0 - y) * (x1 - x0)) / (dx * (y1 - y0) - dy * (x1 - x0))


def entities_in(
    world: World,
    corner: Iterable[float],
    opposite: Iterable[float],
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
) -> list[int]:
    """Return the entities whose cells or lines touch a rectangle, edges included, in id order.

    One that is neither a body nor a line, such as a belt, counts as being on layer 1.
    """
    (x0, y0), (x1, y1) = check.point("corner", corner), check.point("opposite", opposite)
    box, only = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), ray_filter(ignore, mask)
    store = _store_of(world)
    rows = filled(store, box)[1]
    found = set(rows["entity"][rows["layer"] & only.mask != 0].tolist())
    for entity in set(store.ground.everything.within(cell_box(box))["entity"].tolist()):
        if getattr(store.tables.get(entity, LineCollider), "layer", 1) & only.mask:
            found.add(entity)
    if len(store.scene().lines.nodes):
        segments = segments_shown(store, box, only)
        touch_box(segments, box, touching := np.empty(len(segments), bool))
        found.update(segments["entity"][touching].tolist())
    return sorted(found.difference(only.ignore.tolist()))


def nearest(
    world: World,
    point: Iterable[float],
    max_distance: float = math.inf,
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
) -> Nearest | None:
    """Return the nearest thing that a ray could meet, or None.

    Equal distances go to the lower id.
    """
    at, only = check.point("point", point), ray_filter(ignore, mask)
    limit = min(check.distance("max_distance", max_distance), EVERYWHERE)
    store, reach = _store_of(world), min(2.0, limit)
    while True:
        best = _nearest_within(store, at, reach, only)
        if best and best.distance <= reach:
            return best
        if reach == limit:
            return None
        reach = min(best.distance if best else 2 * reach, limit)


def _nearest_within(store: Store, at: Point, reach: float, only: Filter) -> Nearest | None:
    box = square_around(at, reach * CLOSE)
    segments, (cells, owners) = segments_shown(store, box, only), cells_shown(store, box, only)
    if not len(segments) and not len(cells):
        return None
    starts, ends = np.hsplit(segment_ends(segments), 2)
    edges = ends - starts
    along, lengths = ((at - starts) * edges).sum(axis=1), (edges * edges).sum(axis=1)
    share = np.divide(along, lengths, out=np.zeros_like(along), where=lengths > 0)[:, None]
    on_lines = np.where(share >= 1, ends, starts + np.maximum(share, 0) * edges)
    points = np.concatenate([on_lines, np.clip(at, cells, cells + 1)])
    entities = np.concatenate([segments["entity"], owners])
    distances = np.sqrt(((points - at) * (points - at)).sum(axis=1))
    best = np.lexsort([entities, distances])[0]
    return Nearest(entities.item(best), tuple(points[best].tolist()), distances.item(best))


def crossings(world: World, *, ignore: Iterable[int] = (), mask: int = ALL) -> Crossings:
    """Return every place where the lines of two entities meet, once each, with `a` the lower id."""
    store, only = _store_of(world), ray_filter(ignore, mask)
    store.scene()
    segments = store.index.segments
    asking = np.flatnonzero(segments["layer"] & only.mask)
    masks = np.array([only.mask], np.int64)
    return find_crossings(store, asking, masks, both=False, ignore=only.ignore)


def bodies_on(world: World, entity: int) -> list[int]:
    """Return the other bodies that are on any of an entity's cells now, in id order."""
    cells = cells_of(internals_of(world).state.entities.of(entity))
    occupancy = _store_of(world).occupancy
    return sorted({occupancy.body_at(x, y) for x, y in cells} - {0, entity})


def group(
    world: World,
    entity: int,
    direction: Direction,
    *,
    fixed: Iterable[int] = (),
    ignore: Iterable[int] = (),
) -> Group:
    """Return the bodies that a step of this one would move, and whether they are stuck.

    The search neither lists nor passes through a static, claimed or `fixed` body. Other entities in
    `ignore` are as if absent, with their lines and barriers. Forces and resistance play no part.
    """
    internals, way = internals_of(world), WAY_OF[checked_direction("direction", direction)]
    row, ledger = row_of_body(internals.state.entities, entity), internals.ticker.ledger
    serial = NOTHING_CLAIMED if ledger.entities is None else ledger.serial
    absent = [other for other in check.entity_ids("ignore", ignore) if other != entity]
    held = check.entity_ids("fixed", fixed)
    bodies, blame = find_group(internals.state.store, row, way, serial, held, absent)
    return Group(bodies, *((None, None) if blame == BLAMELESS else cause_and_culprit(blame)))


def welded(world: World, entity: int) -> list[int]:
    """Return the entity and every body that is welded to it, however indirectly, in id order."""
    parts, store = internals_of(world).state.entities.of(entity), _store_of(world)
    if Body not in parts or Position not in parts:
        return [int(entity)]
    return find_group(store, store.rows.places.get(int(entity)), NO_WAY, NOTHING_CLAIMED, [], [])[0]


def barred(
    world: World,
    cell: Iterable[int],
    direction: Direction,
    *,
    mover: int | None = None,
    ignore: Iterable[int] = (),
) -> Stop | None:
    """Return the line, barrier or edge that stops a step from one cell, or None.

    Bodies play no part. The step is on layer 1, or else is that of a cell of the body `mover`.
    """
    start, way = check.cell("cell", cell), WAY_OF[checked_direction("direction", direction)]
    store, layer, is_new = _store_of(world), 1, True
    if mover is not None:
        layer = store.bundles.rows["layer"].item(
            row_of_body(internals_of(world).state.entities, mover)
        )
        is_new = store.occupancy.body_at(*(direction + start)) != mover
    blame = blame_for_step(store, start, way, layer, is_new, check.entity_ids("ignore", ignore))
    return None if blame == BLAMELESS else Stop(*cause_and_culprit(blame))


def _store_of(world: World) -> Store:
    return internals_of(world).state.store
