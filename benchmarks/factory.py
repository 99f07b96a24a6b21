"""A factory game on packed components.

On each line, two mines feed one trunk. At its end a sorter deals the ores to two presses, which
make a gear from one ore of each kind. A depot takes the gears of each press.
"""

import numpy as np
from numpy.typing import NDArray

from jostle.components import Body, Columns, Direction, ForceField, Look, packed
from jostle.engine import System, World
from jostle.systems import physics

UP, DOWN, LEFT, RIGHT = Direction
TIN, ZINC, GEAR = range(3)
_TRUNK, _BRANCH, _OUTLET = 150, 20, 10  # cells
_DIGGING, _PRESSING, _HOPPER = 2, 3, 4
_LOOKS = [Look(color, figure="disc") for color in ("gray", "cyan", "yellow")]
_LOOSE, _FIXED = Body(), Body(static=True)

Numbers = NDArray[np.int64]


@packed
class Item:
    kind: np.uint8
    grade: np.uint8


@packed
class Mine:
    ore: np.uint8
    waited: np.int32 = np.int32(0)


@packed
class Sorter:
    """It has a bit for each ore, which says where the next of that ore goes."""

    turns: np.uint8 = np.uint8(0)


@packed
class Press:
    tin: np.uint8 = np.uint8(0)
    zinc: np.uint8 = np.uint8(0)
    grade: np.uint8 = np.uint8(0)
    work: np.uint8 = np.uint8(0)  # 0 while it is idle


@packed
class Depot:
    takings: int = 0


class Machines(System):
    def update(self, world: World) -> None:
        _sort(world)
        (dug_at, dug), (made_at, made, used) = _dig(world), _press(world)
        world.despawn_many(np.concatenate([used, _ship(world)]))
        kinds, grades = np.concatenate([dug, made], axis=1)
        _spawn_items(world, np.concatenate([dug_at, made_at]), kinds, grades)


def _items_at(world: World, cells: Numbers) -> tuple[Numbers, Numbers, Columns[Item]]:
    """Return which of these cells have an item, its entity and its values."""
    found = world.body_at_many(cells)
    which = np.flatnonzero(found >= 0)
    return which, found[which], world.get_many(found[which], Item)


def _dig(world: World) -> tuple[Numbers, Numbers]:
    ids = world.ids(Mine)
    mines, outlets = world.get_many(ids, Mine), world.positions(ids) + RIGHT
    mines.waited += 1
    digs = (mines.waited >= _DIGGING) & (world.body_at_many(outlets) < 0)
    mines.waited[digs] = 0
    world.add_many(ids, mines)
    grades = world.resources["random"].integers(5, size=digs.sum())
    return outlets[digs], np.array([mines.ore[digs], grades])


def _sort(world: World) -> None:
    ids = world.ids(Sorter)
    sorters, cells = world.get_many(ids, Sorter), world.positions(ids)
    busy, items, values = _items_at(world, cells)
    steps = np.array([UP, DOWN])[sorters.turns[busy] >> values.kind & 1]
    is_clear = world.body_at_many(cells[busy] + steps) < 0
    world.push_many(items[is_clear], steps[is_clear])
    sorters.turns[busy[is_clear]] ^= 1 << values.kind[is_clear]
    world.add_many(ids, sorters)


def _press(world: World) -> tuple[Numbers, Numbers, Numbers]:
    """Return where gears come out, their kinds and grades, and the ores that have gone in."""
    ids = world.ids(Press)
    presses, cells = world.get_many(ids, Press), world.positions(ids)
    fed, ores, values = _items_at(world, cells + LEFT)
    fits = np.where(values.kind == TIN, presses.tin[fed], presses.zinc[fed]) < _HOPPER
    presses.tin[fed] += fits & (values.kind == TIN)
    presses.zinc[fed] += fits & (values.kind == ZINC)
    presses.grade[fed[fits]] = np.maximum(presses.grade[fed], values.grade)[fits]
    starts = (presses.work == 0) & (presses.tin > 0) & (presses.zinc > 0)
    presses.tin -= starts
    presses.zinc -= starts
    presses.work = np.minimum(presses.work + (starts | (presses.work > 0)), _PRESSING)
    ends = (presses.work == _PRESSING) & (world.body_at_many(cells + RIGHT) < 0)
    gears = np.array([np.full(ends.sum(), GEAR), presses.grade[ends]])
    presses.work[ends] = presses.grade[ends] = 0
    world.add_many(ids, presses)
    return cells[ends] + RIGHT, gears, ores[fits]


def _ship(world: World) -> Numbers:
    ids = world.ids(Depot)
    depots = world.get_many(ids, Depot)
    reached, gears, values = _items_at(world, world.positions(ids) + LEFT)
    depots.takings[reached] += 1 + values.grade
    world.add_many(ids, depots)
    return gears


def _spawn_items(world: World, cells: Numbers, kinds: Numbers, grades: Numbers) -> None:
    looks = [_LOOKS[kind] for kind in kinds.tolist()]
    world.spawn_many(cells, _LOOSE, looks, Columns(Item, kind=kinds, grade=grades))


def factory(lines: int) -> World:
    """Each line has seven machines, and some 170 items once it is running."""
    world = World([Machines(), *physics("flow")])
    world.resources["random"] = np.random.default_rng(4)
    sorter = _TRUNK + 1
    press = sorter + _BRANCH
    depot = press + _OUTLET + 1
    origins = np.column_stack(np.divmod(np.arange(lines), 100)) * (depot + 4, 4)

    def on_each_line(xs: range | list[int], ys: list[int]) -> Numbers:
        return (origins[:, None] + [(x, y) for x in xs for y in ys]).reshape(-1, 2)

    world.spawn_many(on_each_line([1], [-1]), ForceField(DOWN))
    world.spawn_many(on_each_line([1], [1]), ForceField(UP))
    world.spawn_many(trunks := on_each_line(range(1, sorter), [0]), ForceField(RIGHT))
    for start, stop in (sorter, press), (press + 1, depot):
        world.spawn_many(on_each_line(range(start, stop), [-1, 1]), ForceField(RIGHT))
    world.spawn_many(on_each_line([0], [-1]), _FIXED, Mine(TIN), Look("orange"))
    world.spawn_many(on_each_line([0], [1]), _FIXED, Mine(ZINC), Look("orange"))
    world.spawn_many(on_each_line([sorter], [0]), Sorter(), Look("purple"))
    world.spawn_many(on_each_line([press], [-1, 1]), _FIXED, Press(), Look("blue"))
    world.spawn_many(on_each_line([depot], [-1, 1]), _FIXED, Depot(), Look("red"))
    _spawn_items(world, trunks, trunks[:, 0] % 2, np.zeros(len(trunks), np.int64))
    return world
