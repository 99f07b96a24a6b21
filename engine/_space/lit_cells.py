"""Which bodies' cells an outline of sight lights."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...components import Body, LineCollider
from ...components._checks import MAX_CELL, Cell, Point
from .._entities.entities import Entities
from .._entities.parts import cells_of
from .._kernels.envelope import start_on_wall
from .._kernels.layout import BODY, HAS_LINES, Array
from .._kernels.touch import Filter
from .nearby import segment_ends, segments_shown, square_around
from .rays import cast
from .visibility import Seen

_SLIVER = 1e-9  # the ends of a lit stretch are rounded, so less of it than this lights no cell


class Light:
    """This gathers the cells of bodies that one eye sees some of."""

    def __init__(self, entities: Entities, eye: Point, only: Filter) -> None:
        self._entities = entities
        self._store = entities.store
        self._eye = eye
        self._only = only
        self._ignored = set(only.ignore.tolist())
        self._lit: dict[Cell, int] = {}
        self._seen_lines: dict[int, Point] = {}  # a visible point on each line of a body

    def add_outline(self, seen: Seen) -> None:
        """Light the cells that the walls of an outline lie on or run through."""
        for (x0, y0, _), (x1, y1, wall) in pairwise(seen.corners.tolist()):
            if owner := seen.owners.item(wall) if wall >= 0 else 0:
                for point in _middles(start_on_wall(x0, y0, x1, y1), (x1, y1)):
                    self._add_point(point, owner)

    def edge_on_ends(self, radius: float) -> Array:
        """Return the ends of the bodies' segments that point at the eye, which no outline has."""
        store = self._store
        segments = segments_shown(store, square_around(self._eye, radius), self._only)
        segments = segments[store.bundles.traits[segments["row"]] & BODY != 0]
        ends = segment_ends(segments).reshape(-1, 2, 2)
        (ax, ay), (bx, by) = (ends - self._eye).transpose(1, 2, 0)
        edge_on = np.abs(ax * by - ay * bx) <= _SLIVER * (np.abs(ax * by) + np.abs(ay * bx))
        found: Array = ends[edge_on].reshape(-1, 2)
        return found

    def add_ray(self, toward: Point, radius: float) -> None:
        """Light the cell of the body whose line a ray toward this point meets first, if any."""
        direction = toward[0] - self._eye[0], toward[1] - self._eye[1]
        hit = cast(self._store, self._eye, direction, radius, self._only)
        if hit and self._is_lined_body(hit.entity):
            self._seen_lines.setdefault(hit.entity, hit.point)
            if self._body_at(cell := self._cell_past(hit.point)) == hit.entity:
                self._lit[cell] = hit.entity

    def cells(self) -> Array:
        """Return the lit cells. A body whose line shows only outside it has its nearest one lit."""
        lit = list(self._lit)
        for entity in self._seen_lines.keys() - self._lit.values():
            x, y = self._seen_lines[entity]
            own = cells_of(self._entities.of(entity))
            lit.append(own[int(np.argmin(np.square(np.add(own, (0.5 - x, 0.5 - y))).sum(axis=1)))])
        return np.array(lit).reshape(-1, 2)

    def _add_point(self, point: Point, owner: int) -> None:
        """A point on a face lights the body behind it, whoever's line coats that face."""
        behind = self._cell_past(point)
        body = self._body_at(behind)
        if body and (body == owner or self._is_heeded(body)):
            self._lit[behind] = body
        if self._is_lined_body(owner):
            self._seen_lines.setdefault(owner, point)
            before = self._cell_past(point, toward_eye=True)
            if before != behind and self._body_at(before) == owner:
                self._lit[before] = owner

    def _cell_past(self, point: Point, toward_eye: bool = False) -> Cell:
        x, y = (
            math.floor(at) if (at >= eye) != toward_eye else math.ceil(at) - 1
            for at, eye in zip(point, self._eye, strict=True)
        )
        return x, y

    def _body_at(self, cell: Cell) -> int:
        return self._store.occupancy.body_at(*cell) if max(map(abs, cell)) <= MAX_CELL else 0

    def _is_heeded(self, body: int) -> bool:
        parts = self._entities.of(body)
        layer = (parts.get(LineCollider) or parts[Body]).layer
        return bool(layer & self._only.mask) and body not in self._ignored

    def _is_lined_body(self, entity: int) -> bool:
        traits = self._store.bundles.traits.item(self._store.rows.places.get(entity))
        return bool(traits & BODY and traits & HAS_LINES)


def _middles(start: Point, end: Point) -> Iterator[Point]:
    """Yield the middle of each part into which the lines between cells cut a stretch."""
    (x0, y0), (x1, y1) = start, end
    cuts = [0.0, 1.0]
    for a, b in ((x0, x1), (y0, y1)):
        crossed = range(math.floor(min(a, b)) + 1, math.ceil(max(a, b)))
        cuts += [(line - a) / (b - a) for line in crossed]
    length = math.dist(start, end)
    for low, high in pairwise(sorted(cuts)):
        if (high - low) * length > _SLIVER or len(cuts) == 2:
            share = (low + high) / 2
            yield x0 + share * (x1 - x0), y0 + share * (y1 - y0)
