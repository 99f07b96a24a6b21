"""50,000 ants eat, breed and die. Their numbers are packed, so a tick has no loop over them."""

import math

import numpy as np
from numpy.typing import NDArray

from .. import (
    Body,
    Columns,
    Direction,
    GridGame,
    Look,
    Position,
    Shape,
    System,
    World,
    packed,
    physics,
)
from ..systems import can_compile

_ANTS, _ANTS_UNCOMPILED = 50_000, 300
_CELLS_FOR_EACH = 5
_MEAL, _FULL = 8, 60  # energy
_REGROWTH, _LIFE, _PATIENCE = 24, 120, 16  # ticks
_ROAMING = 10  # cells
_BODY = Body(resistance=1)
_LOOKS = [Look(color, figure="disc") for color in ("green", "orange", "cyan", "purple")]
_STEPS = np.array(list(Direction))

Numbers = NDArray[np.int64]


@packed
class Ant:
    """An ant spends one unit of energy in each tick, and walks towards its goal."""

    energy: np.int16
    goal_x: np.int16
    goal_y: np.int16
    age: np.uint8 = np.uint8(0)
    clan: np.uint8 = np.uint8(0)


class Live(System):
    """`Live` is all the rules. It runs before the scheduler, so its pushes count in this tick."""

    def __init__(self, most: int) -> None:
        self.most = most

    def update(self, world: World) -> None:
        """Read every ant at once, and write them all back."""
        ids = world.ids(Ant)
        ants, cells = world.get_many(ids, Ant), world.positions(ids)
        ants.age += 1
        ants.energy += _MEAL * _graze(world, cells) - 1
        np.minimum(ants.energy, _FULL, out=ants.energy)
        dies = (ants.energy <= 0) | (ants.age > _LIFE)
        parents, nests = self._choose_parents(world, (ants.energy == _FULL) & ~dies, cells)
        ants.energy[parents] //= 2
        steps = _steer(world, ants, cells)
        world.add_many(ids, ants)
        world.push_many(ids, steps * ~dies[:, None], 2)
        world.despawn_many(ids[dies])
        young = ants[parents]
        young.age = np.zeros(len(parents), np.int64)
        _spawn_ants(world, nests, young)

    def _choose_parents(
        self, world: World, are_fit: NDArray[np.bool_], cells: Numbers
    ) -> tuple[Numbers, Numbers]:
        """Return the rows of the ants that breed, and a free cell beside each."""
        random, room = world.resources["random"], max(self.most - len(cells), 0)
        rows = np.flatnonzero(are_fit)
        rows = rows[random.choice(len(rows), min(len(rows), 2 * room), replace=False)]
        nests = cells[rows] + _STEPS[random.integers(4, size=len(rows))]
        is_first = np.zeros(len(rows), bool)  # two ants may have chosen one nest
        is_first[np.unique(nests @ (1 << 16, 1), return_index=True)[1]] = True
        chosen = np.flatnonzero(is_first & (world.body_at_many(nests) < 0))[:room]
        return rows[chosen], nests[chosen]


def _graze(world: World, cells: Numbers) -> NDArray[np.bool_]:
    """Eat the grass that is ripe, and tell which ants have had a meal."""
    ripe_at = world.resources["ripe_at"]
    spots = np.ravel_multi_index(tuple(cells.T), ripe_at.shape)
    eats: NDArray[np.bool_] = ripe_at.take(spots) <= world.tick
    ripe_at.put(spots[eats], world.tick + _REGROWTH)
    return eats


def _steer(world: World, ants: Columns[Ant], cells: Numbers) -> Numbers:
    """Give a new goal to each ant that has arrived or is bored, and return each one's step."""
    x, y = cells.T
    bored = np.flatnonzero((ants.goal_x == x) & (ants.goal_y == y) | (ants.age % _PATIENCE == 0))
    roam = world.resources["random"].integers(-_ROAMING, _ROAMING + 1, (2, len(bored)))
    ants.goal_x[bored], ants.goal_y[bored] = cells[bored].T + roam
    dx, dy = ants.goal_x - x, ants.goal_y - y
    across = abs(dx) > abs(dy)
    return np.column_stack([np.sign(dx) * across, np.sign(dy) * ~across])


def _spawn_ants(world: World, cells: Numbers, ants: Columns[Ant]) -> None:
    world.spawn_many(cells, _BODY, [_LOOKS[clan] for clan in ants.clan.tolist()], ants)


class Colony(GridGame):
    """`Colony` is four clans of ants in a walled meadow, each of which begins in a quarter."""

    title = "Colony"
    hint = "Every ant is a body with a packed component. It eats, breeds and dies. Scroll to zoom."
    rate = 20
    features = ("alternate",)
    solution = "." * _LIFE

    def __init__(self, *, ants: int | None = None) -> None:
        if ants is None and not can_compile():
            ants = _ANTS_UNCOMPILED
            self.hint = f"Without numba's compiled kernels, {ants} ants stand in for {_ANTS:,}."
        self.ants = _ANTS if ants is None else ants
        side = round(math.sqrt(_CELLS_FOR_EACH * self.ants))
        self.size, self.bounds = (side, side), (0, 0, side, side)

    def start(self) -> World:
        """Spawn the wall as one body, and the ants in bulk."""
        world = World([Live(self.ants + self.ants // 100), *physics()])
        random, (side, _) = np.random.default_rng(1), self.size
        world.resources.update(random=random, ripe_at=np.zeros(self.size, np.int32))
        is_wall = np.pad(np.zeros((side - 2, side - 2), bool), 1, constant_values=True)
        world.spawn(Position(0, 0), Shape(np.argwhere(is_wall).tolist()), Body(static=True))
        cells = random.choice(np.argwhere(~is_wall), self.ants, replace=False)
        x, y = cells.T
        ants = Columns(
            Ant,
            energy=random.integers(_FULL // 3, _FULL, len(cells)),
            goal_x=x,
            goal_y=y,
            age=random.integers(_LIFE, size=len(cells)),
            clan=(2 * x >= side) + 2 * (2 * y >= side),
        )
        _spawn_ants(world, cells, ants)
        return world

    def status(self, world: World) -> str:
        """Return how many ants live, and how long the last tick took."""
        return f"{len(world.ids(Ant)):,} ants    tick {sum(world.report.seconds) * 1000:.1f} ms"
