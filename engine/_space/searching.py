"""Run a search for ways, and give it more room as it asks."""

import math
from typing import Any

import numpy as np

from ...components._checks import MAX_CELL, Cell
from .._errors import InvalidValue
from .._kernels.grid import CHUNK_BITS, CHUNK_SIDE
from .._kernels.layout import Array
from .._kernels.ways import (
    LEAD,
    TALLY,
    Errand,
    Field,
    Terrain,
    read_place,
    seed_field,
    spread_field,
)
from .._storage.bundles import LEAST_CHUNKS, empty_grid, larger_grid
from .._storage.growing import grown
from .._storage.store import Store

MOST_REACHED = 4_194_304
NO_ENTITIES = np.zeros(0, np.int64)
_GROWTH = 4
_STRAYING = 4  # places for each step of a direct way: more than that, and the ground is not open
_MOST_FIRST_CHUNKS = 512
_SPARE_LEADS = 4096
_WORTH_A_CHECK = 2048  # places: from then on, it pays to look for a reason to stop early


class Search:
    """A search spreads from its seeds. The cells of `goals` are free, whatever is in them."""

    def __init__(self, terrain: Terrain, errand: Errand, goals: Array, seeds: Array) -> None:
        self._terrain, self._errand = terrain, errand
        chunks = len(goals) + len(seeds)
        if chunks > LEAST_CHUNKS:
            chunks = len(np.unique((goals[:, 0] >> CHUNK_BITS << 32) + (goals[:, 1] >> CHUNK_BITS)))
        in_reach = (errand.limit // (CHUNK_SIDE // 2) + 2) ** 2
        likely = min(in_reach, terrain.grid.state.item(0)[0], _MOST_FIRST_CHUNKS)
        grid = empty_grid(LEAST_CHUNKS + chunks + likely)
        leads = np.empty(len(seeds) + _SPARE_LEADS, LEAD)
        self.field = Field(grid, np.zeros(len(grid.cells), np.uint8), leads, np.zeros(1, TALLY))
        seed_field(terrain, self.field, errand, goals, seeds)

    @property
    def reached(self) -> int:
        """How many places it has searched from."""
        return int(self.field.tally.item(0)[2])

    @property
    def is_large(self) -> bool:
        """Whether it has reached enough places to make a check worth its cost."""
        return self.reached > _WORTH_A_CHECK

    def goes_on(self) -> bool:
        """Search a stretch further, and tell whether there is more. Raise if it is too much."""
        is_done = spread_field(self._terrain, self.field, self._errand)
        if self.reached > MOST_REACHED:
            raise self._too_much()
        if not is_done:
            self._make_room()
        return not is_done

    def has_reached(self, x: int, y: int) -> bool:
        """Tell whether a place has a cost."""
        return read_place(self.field.grid, x, y)[0] >= 0

    def refuse_if_in_the_open(self, store: Store) -> None:
        """Raise at once if the search has got beyond all that the world holds, with far to go."""
        first, stop, _ = self.field.tally.item(0)
        leads = self.field.leads[first:stop]
        leads = leads[leads["key"] < self._errand.limit - math.sqrt(MOST_REACHED)]
        if len(leads):
            feet, places = self._terrain.feet, np.column_stack([leads["x"], leads["y"]])
            margin = max(np.abs(feet["dx"]).max(), np.abs(feet["dy"]).max()) + 2
            low, high = _bounds(store)
            is_clear = ((places < low - margin) | (places > high + margin)).any(axis=1)
            if (is_clear & (np.abs(places).max(axis=1) < MAX_CELL // 2 - margin)).any():
                raise self._too_much()

    def _too_much(self) -> InvalidValue:
        reach = f"limit {self._errand.limit:,} would reach more than {MOST_REACHED:,} cells"
        return InvalidValue(f"{reach}: lower it, or wall the level in")

    def _make_room(self) -> None:
        grid, notes, leads, tally = self.field
        (first, stop, reached), used = tally.item(0), grid.state["used"].item()
        if used + 2 > len(grid.corners):
            grid = larger_grid(grid, _GROWTH * used, _GROWTH * used)
            notes = grown(notes, len(grid.cells))
        waiting = leads[first:stop]
        leads = np.empty(_GROWTH * len(waiting) + _SPARE_LEADS, LEAD)
        leads[: len(waiting)] = waiting
        tally[0] = 0, len(waiting), reached
        self.field = Field(grid, notes, leads, tally)


def search_between(terrain: Terrain, errand: Errand, start: Cell, goal: Cell) -> Field | None:
    """Return a field that holds a cheapest way from the start to the goal, or None if none does."""
    goals, starts = np.array([goal], np.int64), np.array([start], np.int64)
    backward = errand._replace(is_aimed=True, x=start[0], y=start[1])
    forward = errand._replace(is_aimed=True, x=goal[0], y=goal[1], is_forward=True)
    least_steps = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
    escape, can_get_there = None, False
    for is_direct in (True, False):
        search = Search(terrain, backward._replace(is_direct=is_direct), goals, goals)
        while search.goes_on():
            # If the body is shut in, only a search from its own side would ever come to an end.
            if can_get_there or search.reached <= _WORTH_A_CHECK + _STRAYING * least_steps:
                continue
            escape = escape or Search(terrain._replace(costly=NO_ENTITIES), forward, goals, starts)
            if escape.reached <= search.reached:
                is_over = not escape.goes_on()
                can_get_there = escape.has_reached(*goal)
                if is_over and not can_get_there:
                    return None
        if search.has_reached(*start):
            return search.field
    return None


def _bounds(store: Store) -> tuple[Array, Array]:
    """Return the corners of a box around every body, tile and line, and the origin."""
    _, left, top, right, bottom, *_ = store.bundles.grid.state.item(0)
    store.scene()
    tiles, segments = store.ground.everything.tiles.tiles, store.index.segments
    spans: list[Any] = [(min(left, 0), max(right, 0)), (min(top, 0), max(bottom, 0))]
    axes = [
        np.concatenate([span, tiles[axis], segments[f"{axis}0"], segments[f"{axis}1"]])
        for span, axis in zip(spans, "xy", strict=True)
    ]
    return np.array([axis.min() for axis in axes]), np.array([axis.max() for axis in axes])
