"""Where things are drawn while the last tick's steps, diagonals and turns are being shown.

Points are complex numbers here, x + iy, so that a turn is a product.
"""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ....components import Position
from ....components._checks import Point
from ....engine import World
from ....engine._seams import for_view as probe
from ....engine._seams.for_view import Array, Placement
from .._lookup import find_sorted

_EASED = np.dtype([("entity", "i8"), ("step", "c16"), ("pivot", "c16"), ("turns", "i8")])
_CENTRE = 0.5 + 0.5j


class Slides(NamedTuple):
    """`Slides` are the moves that lead to one picture of a world. The entities are sorted."""

    movers: Array = np.zeros(0, np.int64)
    steps: Array = np.zeros((0, 2), np.int64)
    placed: Array = np.zeros(0, _EASED)

    def __bool__(self) -> bool:
        return bool(len(self.movers) or len(self.placed))


NO_SLIDES = Slides()


def slides_of_tick(
    world: World, first_pass: int = 0, among: Array | None = None, more: Iterable[Placement] = ()
) -> Slides:
    """Return the last tick's moves from a pass on, with `more` that were made outside it."""
    placed = slides_of(world, [*more, *probe.placements(world, first_pass)]).placed
    return Slides(*probe.moves(world, first_pass, among), placed)


def slides_of(world: World, placements: list[Placement]) -> Slides:
    """Return the slides of some placements. Of an entity that went twice, the later one counts."""
    batches = []
    for is_turned, run in groupby(placements, key=lambda placement: bool(placement.turns)):
        alike = list(run)
        batches += alike if is_turned else [_joined(alike)]
    lasting = [each for each in (_still_there(world, x) for x in batches) if len(each.entities)]
    if not lasting:
        return NO_SLIDES
    latest_first = np.concatenate([_eased(world, each) for each in lasting])[::-1]
    return Slides(placed=latest_first[np.unique(latest_first["entity"], return_index=True)[1]])


def _joined(placements: list[Placement]) -> Placement:
    entities, starts, stops, is_body = (
        np.concatenate([x[k] for x in placements]) for k in range(4)
    )
    return Placement(entities, starts, stops, is_body, 0, 0)


def _still_there(world: World, made: Placement) -> Placement:
    """Return a placement less whatever has left its cell since."""
    stay = probe.are_at(world, made.entities, made.stops)
    entities, starts, stops = (each[stay] for each in made[:3])
    return made._replace(entities=entities, starts=starts, stops=stops)


class Motion:
    """`Motion` holds some slides, of which the share `behind` is still to be shown.

    The sorted `gliders` go at their own pace, and are drawn `lags` away from where they are.
    """

    def __init__(
        self,
        slides: Slides = NO_SLIDES,
        behind: float = 0.0,
        gliders: Array = NO_SLIDES.movers,
        lags: Array = NO_SLIDES.steps,
    ) -> None:
        self.behind = behind
        self._movers, self._steps, self._placed = slides if behind else NO_SLIDES
        self._gliders, self._lags = gliders, lags
        self.is_under_way = bool(behind or lags.any())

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
        if len(self._gliders):
            places, glides = find_sorted(self._gliders, entities)
            shifts[glides] = self._lags[places[glides]]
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
