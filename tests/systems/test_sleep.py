"""Bodies sleep under gravity, and wake when a change can affect them. No result may show it."""

import contextlib
import random

import numpy as np
import pytest
from models.pushing import Tick
from models.scenes import SHAPES, WAYS

from jostle.components import (
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Shape,
    Weld,
)
from jostle.engine import CellTaken, InvalidValue, System, World
from jostle.engine._kernels.layout import ASLEEP, AWAKE_LOG
from jostle.engine._world import internals_of
from jostle.systems import MovementClaim, physics, settle
from jostle.systems._sleepers import Sleepers

DOWN, EDGE = Direction.DOWN, 2**30


def asleep(world):
    rows = internals_of(world).state.store.bundles.rows
    return set(rows["entity"][rows["traits"] & ASLEEP != 0].tolist())


class Meddler:
    """It builds piles on every kind of support, and changes them in every way that a game can."""

    def __init__(self, rng, rule, on_edge):
        self.rng, self.rule, self.gravity = rng, rule, DOWN
        self.left, self.top = (-EDGE, EDGE - 6) if on_edge else (0, 0)
        self.world = World(physics(rule, gravity=DOWN, fair=False))
        for x in range(0, 5, 3 if on_edge else 1):
            self.spawn_support((self.left + x, self.top + 6))
        for _ in range(12):
            self.spawn_body()
        self.saved = self.world.snapshot()

    def cell(self):
        return self.left + self.rng.randrange(5), self.top + self.rng.randrange(7)

    def any_with(self, *types):
        return self.rng.choice([entity for entity, _ in self.world.query(*types)] or [None])

    def body(self, static=0.05):
        rng = self.rng
        return Body(
            static=rng.random() < static, weight=rng.choice([0, 1, 1, 2]), layer=rng.randint(1, 3)
        )

    def barrier(self):
        return Barrier(mask=self.rng.choice([1, 2, 3, 3]), directions=self.rng.sample(WAYS, 3))

    def spawn_support(self, cell=None):
        line = LineCollider([(0, 0), (1, 0)])
        parts = [[Body(static=True)], [line], [self.barrier()], [line, self.barrier()]]
        with contextlib.suppress(CellTaken):
            self.world.spawn(Position(*cell or self.cell()), *self.rng.choice(parts))

    def spawn_body(self):
        shape = [Shape(self.rng.choice(SHAPES))] * (self.rng.random() < 0.3)
        with contextlib.suppress(InvalidValue):  # its cells are taken, or beyond the edge
            self.world.spawn_many([self.cell()], self.body(), *shape)

    def despawn(self):
        self.world.despawn(self.any_with(Position))
        self.spawn_body()

    def teleport(self):
        entity = self.any_with(Position)
        if self.rng.random() < 0.5:
            self.world.add(entity, Position(*self.cell()))
        else:
            self.world.place([entity], [self.cell()])

    def move_sleeper(self):
        if sleepers := sorted(asleep(self.world) & set(self.world.ids(Position).tolist())):
            self.world.add(self.rng.choice(sleepers), Position(*self.cell()))

    def weld(self):
        a, b = self.any_with(Position), self.any_with(Position)
        if a != b:
            self.world.spawn(Weld(a, b))

    def strip(self):
        kind = self.rng.choice([Weld, Weld, Barrier, LineCollider, Body, Shape, Force, ForceField])
        if entity := self.any_with(kind):
            self.world.remove(entity, kind)

    def replace(self):
        rng = self.rng
        line = LineCollider([(0, 0), (1, 0)], solid=rng.random() < 0.5)
        new = rng.choice([self.body(0.3), self.barrier(), Shape(rng.choice(SHAPES)), line])
        self.world.add(self.any_with(Position), new)

    def force(self):
        way, strength = self.rng.choice(WAYS), self.rng.randint(1, 6)
        if self.rng.random() < 0.5:
            self.world.spawn(Position(*self.cell()), ForceField(way, strength))
        else:
            self.world.add(self.any_with(Position), Force(way, strength))

    def undo(self):
        now = self.world.snapshot()
        self.world.restore(self.saved)
        self.saved = self.rng.choice([now, self.saved])

    def turn_gravity(self):
        self.gravity = self.rng.choice([DOWN, DOWN, DOWN, Direction.LEFT, None])
        mover = MovementClaim(self.rule, gravity=self.gravity, fair=False)
        self.world.systems.replace("MovementClaim", mover)

    def meddle(self):
        changes = [self.despawn, self.teleport, self.weld, self.strip, self.replace] * 3
        changes += [
            self.spawn_support,
            self.spawn_body,
            self.force,
            self.move_sleeper,
            self.move_sleeper,
            self.undo,
            self.undo,
            self.turn_gravity,
        ]
        with contextlib.suppress(InvalidValue):
            self.rng.choice(changes)()


def assert_forest_is_whole(world):
    """Each sleeper is in the list of its support, and in no other. If not, a step may never end."""
    sleepers = internals_of(world).workbench.memory(Sleepers)
    beds, listed = vars(sleepers)["_beds"].of_row, {}
    for support in np.flatnonzero(beds["first"]).tolist():
        row = int(beds["first"][support])
        while row:
            assert row not in listed
            listed[row], row = support, int(beds["next"][row])
    assert listed == {row: int(beds["support"][row]) for row in np.flatnonzero(beds["support"])}


@pytest.mark.parametrize("on_edge", [False, True])
@pytest.mark.parametrize("rule", ["alternate", "sum", "flow"])
def test_sleeping_piles_match_the_model_through_every_kind_of_change(rule, on_edge):
    slept = woken_to_fall = 0
    for seed in range(40):
        meddler = Meddler(random.Random(seed), rule, on_edge)
        world = meddler.world
        for tick in range(40):
            sleepers = asleep(world)
            for _ in range(meddler.rng.choice([0, 1, 1, 3]) if tick > 4 else 0):
                meddler.meddle()
            model, report = Tick(world, rule, meddler.gravity), world.step()
            assert (report.moves, report.blocked) == (model.moves, model.blocked), (seed, tick)
            assert_forest_is_whole(world)
            slept += len(sleepers)
            woken_to_fall += sum(report.moves.get(e) == meddler.gravity for e in sleepers)
    assert slept > 3000 and woken_to_fall > 100


def columns(count, height, support):
    world = World(physics(gravity=DOWN))
    floor = [world.spawn(Position(x, height), support) for x in range(count)]
    cells = np.indices((count, height)).reshape(2, -1).T
    return world, floor, np.reshape(world.spawn_many(cells, Body()), (count, height))


SUPPORTS = [Body(static=True), Barrier(), LineCollider([(0, 0), (1, 0)])]


@pytest.mark.parametrize("support", SUPPORTS)
def test_only_what_rested_on_a_change_wakes(support):
    world, floor, bodies = columns(4, 5, support)
    world.step()
    assert asleep(world) == set(bodies.flat)
    assert internals_of(world).state.store.bundles.logs.counts[AWAKE_LOG] == 0
    world.despawn(floor[1])
    world.despawn(int(bodies[2, 2]))
    assert world.step().moved == [*bodies[1], *bodies[2, :2]]
    assert asleep(world) == {*bodies[0], *bodies[2, 3:], *bodies[3]}


def test_a_pile_sleeps_on_a_weightless_body_and_at_the_edge():
    world = World(physics(gravity=DOWN))
    cushion = world.spawn(Position(0, 2**30), Body(weight=0))
    world.step()
    load = world.spawn(Position(0, 2**30 - 3), Body())
    settle(world)
    world.step()
    assert asleep(world) == {cushion, load}


def test_a_body_that_is_only_held_does_not_let_its_load_sleep():
    class Hold(System):
        def update(self, world):
            if world.tick < 3:
                world.report.claims.hold(lower)

    world = World(physics(gravity=DOWN))
    upper, lower = world.spawn_many([(0, 0), (0, 1)], Body())
    world.systems.add(Hold(), before="MovementClaim")
    assert [world.step().moved for _ in range(4)] == [[], [], [], [upper, lower]]


@pytest.mark.compiled
def test_sleepers_wake_rightly_after_the_rows_have_grown():
    world, floor, bodies = columns(50, 40, Barrier())
    for k in range(4):
        world.step()
        world.spawn_many(np.indices((60, 60)).reshape(2, -1).T + 100 * (k + 1), Body(static=True))
        world.step()
        world.despawn(floor[k])
        assert world.step().moved == bodies[: k + 1].ravel().tolist()
