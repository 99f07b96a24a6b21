"""Find one walker's way between two places, with as little searching as the ground allows."""

import numpy as np

from ...components._checks import Cell
from .._kernels.packing import COMPASS_X, COMPASS_Y, NO_WAY
from .._kernels.steps import NO_DIAGONALS
from .._kernels.terrain import Errand, Terrain
from .._kernels.ways import to_go
from .._storage.store import Store
from .searching import WORTH_A_CHECK, Search

NO_ENTITIES = np.zeros(0, np.int64)
_NO_CELLS = np.zeros((0, 2), np.int64)
_STRAYING = 4  # places for each step of a direct way: more than that, and the ground is not open


class Route:
    """A route leads from a start to a goal. If that `is_free`, no body there is an obstacle."""

    def __init__(
        self, terrain: Terrain, errand: Errand, start: Cell, goal: Cell, is_free: bool = True
    ) -> None:
        self._terrain, self._errand, self._start, self._goal = terrain, errand, start, goal
        self._starts, self._goals = np.array([start], np.int64), np.array([goal], np.int64)
        self._free = self._goals if is_free else _NO_CELLS
        self._backward = errand._replace(is_aimed=True, x=start[0], y=start[1])
        self._forward = errand._replace(is_aimed=True, x=goal[0], y=goal[1], is_forward=True)
        apart = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
        self._allowance = WORTH_A_CHECK + _STRAYING * apart
        self._escape: Search | None = None
        self._is_shut_in = False

    def steps(self) -> list[Cell] | None:
        """Return the steps of a cheapest way, or None if there is none within the limit."""
        if to_go(self._forward, *self._start) > self._errand.limit:
            return None
        if self._errand.corners == NO_DIAGONALS:
            direct = self._search_backward(self._backward._replace(is_direct=True))
        else:
            direct = self._search_directly_forward()
        if direct is not None or self._is_shut_in:
            return direct
        return self._search_backward(self._backward)

    def nearest(self, store: Store) -> "Route":
        """Return the route to the place nearest the goal, among all that the walker can reach."""
        outward = self._errand._replace(is_forward=True)
        search = Search(self._terrain, outward, _NO_CELLS, self._starts)
        while search.goes_on():
            if search.is_large:
                search.keep_near(store, [self._start, self._goal])
        place = search.nearest_to(self._goal)
        return Route(self._terrain, self._errand, self._start, place, is_free=False)

    def _search_backward(self, errand: Errand) -> list[Cell] | None:
        search = Search(self._terrain, errand, self._free, self._goals)
        while search.goes_on():
            if search.reached > self._allowance:
                self._try_to_escape(search.reached)
            if self._is_shut_in:
                return None
        return _steps_from(search, self._start)

    def _try_to_escape(self, effort: int) -> None:
        """If the walker is shut in, only a search from its own side would ever come to an end."""
        if self._escape is None:
            free_of_tolls = self._terrain._replace(costly=NO_ENTITIES)
            self._escape = Search(free_of_tolls, self._forward, self._free, self._starts)
        if self._escape.reached <= effort and not self._escape.has_reached(*self._goal):
            is_over = not self._escape.goes_on()
            self._is_shut_in = is_over and not self._escape.has_reached(*self._goal)

    def _search_directly_forward(self) -> list[Cell] | None:
        """Under other costs, the first direct way need not be the one that a field would give."""
        straight, diagonal = self._errand.straight_cost, self._errand.diagonal_cost
        if len(self._terrain.costly) or not straight <= diagonal < 2 * straight:
            return None
        direct = self._forward._replace(is_direct=True)
        search = Search(self._terrain, direct, self._free, self._starts)
        while search.goes_on():
            if search.reached > self._allowance:
                return None
        back = _steps_from(search, self._goal)
        return back and [(-dx, -dy) for dx, dy in reversed(back)]


def _steps_from(search: Search, place: Cell) -> list[Cell] | None:
    """Return the steps from a place to a seed of the search, or None if it was not reached."""
    x, y = place
    cost, way = search.read(x, y)
    steps = []
    while way != NO_WAY:
        steps.append((COMPASS_X[way], COMPASS_Y[way]))
        x, y = x + COMPASS_X[way], y + COMPASS_Y[way]
        way = search.read(x, y)[1]
    return None if cost < 0 else steps
