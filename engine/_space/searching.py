"""Run a search for ways, and give it more room as it asks."""

import math
from typing import Any

import numpy as np

from ...components._checks import MAX_CELL, Cell
from .._errors import InvalidValue
from .._kernels.flood import flood_field
from .._kernels.grid import CHUNK_AREA, CHUNK_BITS, CHUNK_SIDE
from .._kernels.layout import Array
from .._kernels.leads import LEAD, MOST_NEW_CHUNKS, TALLY
from .._kernels.packing import SHUT, UNREACHED
from .._kernels.terrain import Errand, Field, Terrain, way_bits_of
from .._kernels.ways import read_place, seed_field, spread_field
from .._storage.bundles import LEAST_CHUNKS, empty_grid, larger_grid
from .._storage.growing import grown
from .._storage.store import Store

MOST_REACHED = 4_194_304
WORTH_A_CHECK = 2048  # places: from then on, it pays to look for a reason to stop early
_GROWTH = 4
_MOST_FIRST_CHUNKS = 512
_SPARE_LEADS = 4096


class Search:
    """A search spreads from its seeds. The cells of `goals` are free, whatever is in them."""

    def __init__(self, terrain: Terrain, errand: Errand, goals: Array, seeds: Array) -> None:
        self._terrain, self._errand = terrain, errand
        self.way_bits = way_bits_of(errand)
        chunks = len(goals) + len(seeds)
        if chunks > LEAST_CHUNKS:
            chunks = len(np.unique((goals[:, 0] >> CHUNK_BITS << 32) + (goals[:, 1] >> CHUNK_BITS)))
        most_steps = errand.limit // min(errand.straight_cost, errand.diagonal_cost)
        in_reach = (most_steps // (CHUNK_SIDE // 2) + 2) ** 2
        likely = min(in_reach, terrain.grid.state.item(0)[0], _MOST_FIRST_CHUNKS)
        grid = empty_grid(LEAST_CHUNKS + chunks + likely)
        leads = np.empty(len(seeds) + _SPARE_LEADS, LEAD), np.empty(_SPARE_LEADS, LEAD)
        self.field = Field(grid, np.zeros(len(grid.cells), np.uint8), *leads, np.zeros(2, TALLY))
        seed_field(terrain, self.field, errand, goals, seeds)

    @property
    def reached(self) -> int:
        """How many places it has searched from."""
        return int(self.field.tallies.item(0)[2])

    @property
    def is_large(self) -> bool:
        """Whether it has reached enough places to make a check worth its cost."""
        return self.reached > WORTH_A_CHECK

    def goes_on(self) -> bool:
        """Search a stretch further, and tell whether there is more. Raise if it is too much."""
        terrain, errand = self._terrain, self._errand
        is_plain = not (errand.is_aimed or errand.present or len(terrain.costly))
        is_done = (flood_field if is_plain else spread_field)(terrain, self.field, errand)
        if self.reached > MOST_REACHED:
            raise self._too_much()
        if not is_done:
            self._make_room()
        return not is_done

    def read(self, x: int, y: int) -> tuple[int, int]:
        """Return the cost of a place, or -1, and the way of its step toward a seed, or NO_WAY."""
        return read_place(self.field.grid, self.way_bits, x, y)

    def has_reached(self, x: int, y: int) -> bool:
        """Tell whether a place has a cost."""
        return self.read(x, y)[0] >= 0

    def nearest_to(self, goal: Cell) -> Cell:
        """Return the reached place that is nearest to a cell, and then the cheapest."""
        grid = self.field.grid
        at = np.flatnonzero((grid.cells != SHUT) & (grid.cells != UNREACHED))
        chunks, within = np.divmod(at, CHUNK_AREA)
        x, y = grid.corners[chunks].T + np.divmod(within, CHUNK_SIDE)[::-1]
        across, down = np.abs([x - goal[0], y - goal[1]]).astype(np.uint64)
        squares = across * across + down * down
        near = np.flatnonzero(squares == squares.min())
        best = near[np.lexsort([x[near], y[near], grid.cells[at[near]] >> self.way_bits])[0]]
        return int(x[best]), int(y[best])

    def refuse_if_in_the_open(self, store: Store) -> None:
        """Raise at once if the search has got beyond all that the world holds, with far to go."""
        leads = np.concatenate(self._waiting())
        far = math.sqrt(MOST_REACHED) * self._errand.straight_cost
        leads = leads[leads["key"] < self._errand.limit - far]
        if len(leads):
            is_clear = self._are_beyond(leads, *_bounds(store))
            is_roomy = np.abs([leads["x"], leads["y"]]).max(axis=0) < MAX_CELL // 2 - self._margin()
            if (is_clear & is_roomy).any():
                raise self._too_much()

    def keep_near(self, store: Store, cells: list[Cell]) -> None:
        """Search no further beyond the box around these cells and all that the world holds."""
        corners = np.array([*_bounds(store), *cells])
        low, high = corners.min(axis=0), corners.max(axis=0)
        kept = [leads[~self._are_beyond(leads, low, high)] for leads in self._waiting()]
        self._wait_for([leads[np.argsort(leads["key"])] for leads in kept])  # that is a heap too

    def _are_beyond(self, leads: Array, low: Array, high: Array) -> Array:
        places, margin = np.column_stack([leads["x"], leads["y"]]), self._margin()
        return np.asarray(((places < low - margin) | (places > high + margin)).any(axis=1))

    def _margin(self) -> int:
        """Return how far from something the walker's position must be to go round it freely."""
        feet = self._terrain.feet
        return int(max(np.abs(feet["dx"]).max(), np.abs(feet["dy"]).max())) + 2

    def _too_much(self) -> InvalidValue:
        reach = f"limit {self._errand.limit:,} would reach more than {MOST_REACHED:,} cells"
        return InvalidValue(f"{reach}: lower it, or wall the level in")

    def _make_room(self) -> None:
        grid = self.field.grid
        if (used := grid.state["used"].item()) + MOST_NEW_CHUNKS > len(grid.corners):
            grid = larger_grid(grid, _GROWTH * used, _GROWTH * used)
            notes = grown(self.field.notes, len(grid.cells))
            self.field = self.field._replace(grid=grid, notes=notes)
        self._wait_for(self._waiting())

    def _waiting(self) -> list[Array]:
        """Return the leads of each of the field's two arrays."""
        arrays = self.field.leads, self.field.diagonal_leads
        tallies = self.field.tallies.tolist()
        return [leads[first:stop] for leads, (first, stop, _) in zip(arrays, tallies, strict=True)]

    def _wait_for(self, waiting: list[Array]) -> None:
        """Put these leads in new arrays, with room to spare."""
        straight, diagonal = (grown(each, _GROWTH * len(each) + _SPARE_LEADS) for each in waiting)
        self.field.tallies["first"], self.field.tallies["stop"] = 0, list(map(len, waiting))
        self.field = self.field._replace(leads=straight, diagonal_leads=diagonal)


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
