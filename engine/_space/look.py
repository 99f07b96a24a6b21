"""One look around: its checked arguments, and what exact rays and outlines find for it."""

import math
from typing import NamedTuple

import numpy as np

from ...components._checks import Point
from .._entities.entities import Entities
from .._errors import InvalidValue
from .._kernels.cast import see_many
from .._kernels.layout import Array
from .._kernels.touch import Filter
from .._storage.store import Store
from .._threads import in_slices
from .lit_cells import Light
from .visibility import FULL_VIEW, Seen, outline_from, view_of

MOST_CELLS = 25_000_000


class Look(NamedTuple):
    """A look has an eye, a range and a cone. `own` is the entity that looks, or 0."""

    entities: Entities
    eye: Point
    own: int
    others: Filter  # what it can see, before `own` is left out
    radius: float
    facing: Point
    fov: float

    @property
    def only(self) -> Filter:
        """What it can see."""
        ignore = self.others.ignore
        return Filter(
            self.others.mask, np.sort(np.append(ignore, self.own)) if self.own else ignore
        )

    def outline(self) -> Seen | None:
        """Return the outline of what is seen, or None if that is nothing."""
        if not (self.radius and self.fov and self.reaches(np.array([self.eye]))[0]):
            return None
        view = FULL_VIEW if self.fov == 360 else view_of(self.facing, self.fov)
        seen = outline_from(self.entities.store, self.eye, self.radius, view, self.only)
        return seen if len(seen.corners) else None

    def cells_by_rays(self) -> Array:
        """Return the cells in sight by the default rule, from any point and among any lines."""
        if not (seen := self.outline()):
            return self.own_cell()
        found = [np.floor([self.eye]), self._open_cells(seen), self._lit_cells(seen)]
        return sorted_cells(np.concatenate(found).astype(np.int64))

    def own_cell(self) -> Array:
        """Return what a look with no range or no width sees: its own cell, if nothing covers it."""
        cell = np.floor([self.eye]).astype(np.int64)
        return cell.compress(self.reaches(np.array([self.eye])), axis=0)

    def is_in_view(self, points: Array) -> Array:
        """Tell for each point whether it is within the cone and the radius."""
        dx, dy = (points - self.eye).T
        within: Array = np.sqrt(dx * dx + dy * dy) <= self.radius
        if self.fov < 360:
            turn = np.degrees(np.arctan2(dy, dx) - math.atan2(self.facing[1], self.facing[0]))
            within &= np.abs((turn + 180) % 360 - 180) <= self.fov / 2 + 1e-9
        return within

    def reaches(self, points: Array, unless_by: Array | None = None) -> Array:
        """Tell for each point whether the way to it touches nothing, other than one entity each."""
        skip = np.zeros(points.shape, np.int64)
        skip[:, 0] = self.own
        if unless_by is not None:
            skip[:, 1] = unless_by
        pairs = np.tile(self.eye, (len(points), 1)), np.ascontiguousarray(points), skip
        return clear_between(self.entities.store, pairs, self.others, None)

    def extent(self, seen: Seen) -> tuple[int, int, int, int]:
        """Return the left, top, width and height of the cells around an outline, or raise."""
        xs = np.append(seen.corners["x"], self.eye[0])
        ys = np.append(seen.corners["y"], self.eye[1])
        left, top = math.floor(xs.min()), math.floor(ys.min())
        width, height = math.floor(xs.max()) - left + 1, math.floor(ys.max()) - top + 1
        if width * height > MOST_CELLS:
            shown = f"radius {self.radius:g} shows {width} by {height} cells"
            raise InvalidValue(f"{shown}: the limit is {MOST_CELLS:,}")
        return left, top, width, height

    def _open_cells(self, seen: Seen) -> Array:
        left, top, width, height = self.extent(seen)
        cells = np.add(np.indices((width, height)).reshape(2, -1).T, (left, top))
        cells = cells.compress(self.is_in_view(cells + 0.5), axis=0)
        return cells.compress(self.reaches(cells + 0.5), axis=0)

    def _lit_cells(self, seen: Seen) -> Array:
        """Return the cells of bodies of which a side or a line is in sight."""
        if not self.entities.store.occupancy.has_cells:
            return np.zeros((0, 2))
        light = Light(self.entities, self.eye, self.only)
        light.add_outline(seen)
        furthest = np.hypot(seen.corners["x"] - self.eye[0], seen.corners["y"] - self.eye[1]).max()
        ends = light.edge_on_ends(float(furthest))
        for x, y in ends[self.is_in_view(ends)].tolist():
            light.add_ray((x, y), self.radius)
        return light.cells()


def sorted_cells(cells: Array) -> Array:
    """Return cells in order, each once."""
    cells = cells[np.lexsort(cells.T[::-1])]
    is_new = np.append(True, (cells[1:] != cells[:-1]).any(axis=1))
    return cells.compress(is_new[: len(cells)], axis=0)


def clear_between(
    store: Store, pairs: tuple[Array, Array, Array], only: Filter, threads: int | None
) -> Array:
    """Tell for each pair of points whether nothing lies between them, but its two entities."""
    scene, out = store.scene(), np.empty(len(pairs[0]), bool)
    in_slices(lambda start, stop: see_many(scene, pairs, only, out, start, stop), len(out), threads)
    return out
