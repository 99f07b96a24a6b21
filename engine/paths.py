"""Find ways that obey the same walls, lines and barriers as the mover."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..components import ALL, Body, Position, Shape
from ..components import _checks as check
from ._arrays import cell_array, whole_array
from ._errors import InvalidType
from ._kernels.group_search import NOTHING_CLAIMED
from ._kernels.layout import Array
from ._kernels.packing import MOST_COST, MOST_COST_WITH_DIAGONALS, NO_WAY
from ._kernels.steps import NO_DIAGONALS
from ._kernels.terrain import EVERY_LAYER, FOOT, Errand, Field, Terrain
from ._kernels.ways import read_field, read_place
from ._space.compass import EIGHT_STEPS, Diagonal, Step, corner_rule
from ._space.groups import find_group
from ._space.routes import NO_ENTITIES, Route
from ._space.searching import Search
from ._storage.built_ins import DIRECTIONS
from ._tick.claims import row_of_body
from ._world import World, internals_of

__all__ = ["Distances", "distances", "find_path"]

Cells = ArrayLike | Iterable[Iterable[int]]

_ONE_CELL = np.array([(0, 0, 1, 0, 1)], FOOT)
_STEPS_OR_NONE = np.array([*EIGHT_STEPS, (0, 0)], np.int64)  # NO_WAY is the last row
_AS_STEP = {step: step for step in EIGHT_STEPS}  # it turns a pair into its `Direction`
_MOST_STEP_COST = 1_000_000


class Distances:
    """`Distances` holds the least cost from each cell to a goal, and the first step of that way.

    `distances` makes one. It describes the world as it was then, and never changes.
    """

    __slots__ = ("_grid", "_way_bits")

    def __init__(self, field: Field, way_bits: int = 2) -> None:
        self._grid, self._way_bits = field.grid, way_bits

    def at(self, cell: Iterable[int]) -> int | None:
        """Return the least cost from a cell to a goal, or None if there is no way in the limit."""
        cost = read_place(self._grid, self._way_bits, *check.cell("cell", cell))[0]
        return None if cost < 0 else cost

    def toward(self, cell: Iterable[int]) -> Step | None:
        """Return the first step of a cheapest way, or None at a goal and where there is no way.

        Ties go up, down, left, right. Diagonals come after those, in reading order, and are pairs.
        """
        way = read_place(self._grid, self._way_bits, *check.cell("cell", cell))[1]
        return None if way == NO_WAY else EIGHT_STEPS[way]

    def at_many(self, cells: Cells) -> NDArray[np.int64]:
        """Do `at` for (n, 2) cells, with -1 for None."""
        return self._read(cells)[0]

    def toward_many(self, cells: Cells) -> NDArray[np.int64]:
        """Do `toward` for (n, 2) cells, as an (n, 2) array of steps, with (0, 0) for None."""
        return _STEPS_OR_NONE.take(self._read(cells)[1], axis=0)

    def _read(self, cells: Cells) -> tuple[Array, Array]:
        checked = cell_array("cells", cells)
        costs, ways = np.empty(len(checked), np.int64), np.empty(len(checked), np.int64)
        read_field(self._grid, self._way_bits, checked, costs, ways)
        return costs, ways


def distances(
    world: World,
    goals: Cells | Iterable[int],
    limit: float,
    *,
    mover: int | None = None,
    ignore: Iterable[int] = (),
    mask: int = ALL,
    costs: Mapping[int, int] | None = None,
    diagonal: Diagonal | None = None,
    step_costs: tuple[int, int] = (1, 1),
) -> Distances:
    """Search outward from the goal cells, up to the cost `limit`. The result serves many walkers.

    A step is allowed if the mover would allow it without pushing. The walker is one cell on layer
    1, or else the body `mover` with all that is welded to it. Entities in `ignore`, bodies outside
    the `mask` and the goals' own cells are no obstacle. A step costs 1, or the highest
    `costs[entity]` of what it lands on. It raises if it would reach more than 4,194,304 cells.

    With a rule of `World.move` for `diagonal`, it takes diagonal steps too. `step_costs` multiply
    the cost of a straight step and of a diagonal one.
    """
    is_one = isinstance(goals, Position) or (isinstance(goals, tuple) and _is_pair(goals))
    seeds = cell_array("goals", [goals] if is_one else goals)
    errand = _errand(limit, mask, diagonal, step_costs)
    search = Search(*_survey(world, errand, mover, ignore, costs), seeds, seeds)
    while search.goes_on():
        if search.is_large:
            search.refuse_if_in_the_open(internals_of(world).state.store)
    return Distances(search.field, search.way_bits)


def find_path(
    world: World,
    entity: int,
    goal: Iterable[int],
    limit: float,
    *,
    ignore: Iterable[int] = (),
    mask: int = ALL,
    costs: Mapping[int, int] | None = None,
    diagonal: Diagonal | None = None,
    step_costs: tuple[int, int] = (1, 1),
    nearest: bool = False,
) -> list[Step] | None:
    """Return the steps of a cheapest way for one body to a cell, or None if `limit` allows none.

    The rules, and the choice among ties, are those of `distances`. With `nearest`, it never returns
    None: it leads as near to the goal as the body can get, which may be where it is.
    """
    errand, target = _errand(limit, mask, diagonal, step_costs), check.cell("goal", goal)
    terrain, errand = _survey(world, errand, entity, ignore, costs)
    x, y = world.get(entity, Position)
    route, will_do_near = Route(terrain, errand, (x, y), target), check.flag("nearest", nearest)
    steps = route.steps()
    if steps is None and will_do_near:
        steps = route.nearest(internals_of(world).state.store).steps()
    return steps and [_AS_STEP[step] for step in steps]


def _is_pair(values: tuple[Any, ...]) -> bool:
    return len(values) == 2 and all(isinstance(value, Real) for value in values)


def _errand(
    limit: float, mask: int, diagonal: Diagonal | None, step_costs: tuple[int, int]
) -> Errand:
    """Check the arguments of a search that do not depend on the world."""
    corners = NO_DIAGONALS if diagonal is None else corner_rule(diagonal)
    straight, slanted = (
        check.whole("step_costs", cost, 1, _MOST_STEP_COST)
        for cost in check.pair("step_costs", step_costs)
    )
    most = MOST_COST_WITH_DIAGONALS
    if diagonal is None:
        most, slanted = MOST_COST, 2 * straight
    most, layers = int(min(check.distance("limit", limit), most)), check.layers("mask", mask)
    return Errand(most, EVERY_LAYER if layers == ALL else layers, 0, corners, straight, slanted)


def _survey(
    world: World,
    errand: Errand,
    mover: int | None,
    ignore: Iterable[int],
    costs: Mapping[int, int] | None,
) -> tuple[Terrain, Errand]:
    """Check the other arguments. Return the terrain, and the errand as it applies there."""
    state, most = internals_of(world).state, errand.limit
    absent, feet = check.entity_ids("ignore", ignore), _ONE_CELL
    if mover is not None:
        row, others = row_of_body(state.entities, mover), [e for e in absent if e != mover]
        unit = find_group(state.store, row, NO_WAY, NOTHING_CLAIMED, [], others)[0]
        absent, feet = sorted({*absent, *unit}), _feet_of(world, mover, unit)
        if any(body != mover and world.get(body, Body).static for body in unit):
            most = 0
    store, (bars, present) = state.store, state.store.bars()
    bars = bars._replace(ignore=np.array(absent, np.int64)) if absent else bars
    ground = store.ground.everything.tiles
    terrain = Terrain(store.bundles.rows, store.bundles.grid, bars, ground, *_tolls(costs), feet)
    return terrain, errand._replace(limit=most, present=present)


def _feet_of(world: World, mover: int, unit: list[int]) -> Array:
    """Return the unit's cells and positions, as offsets from the mover's position."""
    feet = []
    for body in unit:
        x, y = world.get(body, Position) - world.get(mover, Position)
        offsets = set(world.get(body, Shape).cells) if world.has(body, Shape) else {(0, 0)}
        layer = world.get(body, Body).layer
        for offset in offsets | {(0, 0)}:
            inner = sum(1 << way for way, step in enumerate(DIRECTIONS) if step + offset in offsets)
            feet.append((x + offset[0], y + offset[1], layer, inner, offset in offsets))
    return np.array(feet, FOOT)


def _tolls(costs: Mapping[int, int] | None) -> tuple[Array, Array]:
    """Return the entities that have a cost, sorted, and those costs."""
    if not isinstance(costs, Mapping | None):
        raise InvalidType(f"costs must be a dict from entities to whole numbers, not {costs!r}")
    if not costs:
        return NO_ENTITIES, NO_ENTITIES
    entities = whole_array("the keys of costs", list(costs), 1, check.MAX_ID)
    tolls = whole_array("the values of costs", list(costs.values()), 1, MOST_COST)
    order = np.argsort(entities)
    return entities[order], tolls[order]
