"""Intersections and sight, beside shapely and pyvispoly."""

import math
from collections.abc import Iterator

import numpy as np
import pyvispoly
import shapely

from jostle.components import LineCollider
from jostle.engine import World
from jostle.engine.geometry import intersect_segments_many
from jostle.engine.sight import visibility
from jostle.engine.spatial import crossings

from .measure import Row, Settings, against, require, side_by_side
from .scenes import random_segments, unit_vectors, world_of


def segment_pairs(settings: Settings) -> Iterator[Row]:
    ends = np.random.default_rng(5).uniform(0, 1, (4, settings.size(1_000_000), 2))
    first, second = (shapely.linestrings(np.stack(pair, axis=1)) for pair in (ends[:2], ends[2:]))
    points, shapes = intersect_segments_many(*ends).point, shapely.intersection(first, second)
    require(
        np.allclose(points[~np.isnan(points[:, 0])], shapely.get_coordinates(shapes)), "shapely"
    )
    del shapes
    mine, peer = side_by_side(
        lambda: intersect_segments_many(*ends).point,
        lambda: shapely.intersection(first, second),
        rounds=3,
    )
    yield Row(
        "1M segment pairs, with points", peer / mine, against(mine, peer, "shapely"), at_least=20
    )


def all_crossings(settings: Settings) -> Iterator[Row]:
    """Both indexes are built beforehand."""
    segments = random_segments(settings.size(100_000))
    world, lines = world_of(segments), shapely.linestrings(segments)
    tree = shapely.STRtree(lines)
    pairs = sorted(tree.query(lines, predicate="intersects").T.tolist())
    require((crossings(world).pairs - 1).tolist() == [p for p in pairs if p[0] < p[1]], "shapely")
    mine, peer = side_by_side(
        lambda: crossings(world).points, lambda: tree.query(lines, predicate="intersects")
    )
    work = "all crossings of 100,000 segments"
    yield Row(work, peer / mine, against(mine, peer, "shapely"), at_least=5)


def sight(settings: Settings) -> Iterator[Row]:
    """pyvispoly takes only a polygon with holes, so the scene is a room of small turned squares."""
    rng, side = np.random.default_rng(6), math.isqrt(settings.size(10_000) // 4)
    centres = np.indices((side, side)).reshape(2, -1).T * 4 + rng.uniform(
        1.2, 2.8, (side * side, 2)
    )
    arms = unit_vectors(rng, len(centres)) * 0.7
    across = arms[:, ::-1] * (1, -1)
    holes = np.stack(
        [centres + arms, centres + across, centres - arms, centres - across], 1
    ).tolist()
    room = [(0, 0), (4 * side, 0), (4 * side, 4 * side), (0, 4 * side)]
    world = World()
    for corners in (room, *holes):
        world.spawn(LineCollider(corners, closed=True))
    outer, *inner = (
        pyvispoly.Polygon([pyvispoly.Point(*p) for p in ring]) for ring in (room, *holes)
    )
    calculator = pyvispoly.VisibilityPolygonCalculator(pyvispoly.PolygonWithHoles(outer, inner))
    eyes = (rng.integers(1, side, (10, 2)) * 4 + rng.uniform(-0.3, 0.3, (10, 2))).tolist()

    def ours() -> list[np.ndarray]:
        return [visibility(world, eye, 8 * side) for eye in eyes]

    def theirs() -> list[pyvispoly.Polygon]:
        return [calculator.compute_visibility_polygon(pyvispoly.Point(*eye)) for eye in eyes]

    areas = [shapely.Polygon(corners).area for corners in ours()]
    require(np.allclose(areas, [float(polygon.area()) for polygon in theirs()]), "pyvispoly")
    mine, peer = (taken / len(eyes) for taken in side_by_side(ours, theirs, rounds=5))
    work = "`visibility` among 10,000 segments"
    yield Row(work, peer / mine, against(mine, peer, "pyvispoly"), at_least=10)
