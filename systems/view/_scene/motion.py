"""Where things are drawn while the last tick's steps, diagonals and turns are being shown.

Points are complex numbers here, x + iy, so that a turn is a product.
"""

import math

import numpy as np

from ....components import Position
from ....components._checks import Point
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Placement
from .._lookup import find_sorted

_EASED = np.dtype([("entity", "i8"), ("step", "c16"), ("pivot", "c16"), ("turns", "i8")])
_CENTRE = 0.5 + 0.5j


class Motion:
    """`Motion` holds the last tick's moves, of which the share `behind` is still to be shown."""

    def __init__(self, world: World, behind: float, first_pass: int = 0) -> None:
        self.behind = behind
        self._movers, self._steps = np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
        self._placed: Array = np.zeros(0, _EASED)
        if behind:
            self._movers, self._steps = probe.moves(world, first_pass)
            if eased := [_eased(world, each) for each in probe.placements(world, first_pass)]:
                latest_first = np.concatenate(eased[::-1])
                self._placed = latest_first[np.unique(latest_first["entity"], return_index=True)[1]]

    def shifts(self, entities: Array, points: Array) -> Array:
        """Return how far from where it is a point of each entity is drawn, as an (n, 2) array."""
        shifts = np.zeros((len(entities), 2))
        if len(self._movers):
            places, moves = find_sorted(self._movers, entities)
            shifts = self._steps.take(places, axis=0) * (-self.behind * moves)[:, None]
        if len(self._placed):
            places, moves = find_sorted(self._placed["entity"], entities)
            placed = self._placed[places[moves]]
            arms = _complex(points[moves]) - placed["pivot"]
            swung = arms * (np.exp(-0.5j * math.pi * self.behind * placed["turns"]) - 1)
            back = swung - self.behind * placed["step"]
            shifts[moves] = np.column_stack([back.real, back.imag])
        return shifts

    def degrees(self, entities: Array) -> Array:
        """Return how far each entity is drawn turned back, anticlockwise as pygame counts."""
        if not len(self._placed):
            return np.zeros(len(entities))
        places, moves = find_sorted(self._placed["entity"], entities)
        return 90 * self.behind * self._placed["turns"][places] * moves  # type: ignore[no-any-return]

    def place(self, world: World, entity: int, offset: Point = (0.5, 0.5)) -> Point:
        """Return where a point of the entity's cell is drawn."""
        x, y = self.drawn(world, entity, np.array([offset]))[0].tolist()
        return x, y

    def drawn(self, world: World, entity: int, offsets: Array) -> Array:
        """Return where the points at these offsets from an entity's position are drawn."""
        cell = world.get(entity, Position) if world.has(entity, Position) else (0, 0)
        points: Array = offsets + np.array([*cell], float)
        return points + self.shifts(np.full(len(points), entity), points)


def _complex(points: Array) -> Array:
    return points[:, 0] + 1j * points[:, 1]


def _eased(world: World, placement: Placement) -> Array:
    """Entities that turned as one swing about their pivot. Of others, only the near ones slide."""
    starts, stops = _complex(placement.starts), _complex(placement.stops)
    eased = np.zeros(len(starts), _EASED)
    eased["entity"] = placement.entities
    if placement.turns:
        turn = 1j**placement.turns
        pivots = (stops - turn * starts) / (1 - turn)
        if (pivots == pivots[0]).all() and _is_beside(world, placement.entities, pivots[0]):
            eased["pivot"], eased["turns"] = pivots + _CENTRE, placement.turns
            return eased
    is_near = np.abs(placement.stops - placement.starts).max(axis=1) <= 1
    eased["pivot"], eased["turns"] = stops + _CENTRE, placement.turns * is_near
    eased["step"] = (stops - starts) * is_near
    return eased


def _is_beside(world: World, entities: Array, point: complex) -> bool:
    """A body that a portal turns has a pivot too, but that lies far from it."""
    cells = (cell for entity in entities.tolist() for cell in world.cells(entity))
    return any(max(abs(x - point.real), abs(y - point.imag)) <= 1 for x, y in cells)
