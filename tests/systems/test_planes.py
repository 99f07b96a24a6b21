"""The mover decides plain bodies on the bit planes of chunks. These scenes try their seams."""

import random

import numpy as np
import pytest
from models.pushing import LargeTick, Tick
from models.scenes import SHAPES, WAYS, build, crowd_plan, with_barriers

from jostle.components import Body, Direction, Force, ForceField, Position, Shape, Weld
from jostle.engine import Cause, CellTaken, System, World
from jostle.engine._kernels import bits
from jostle.engine._kernels.bits import (
    count_of,
    crossed,
    has_any,
    plane_of,
    set_plane,
    spread,
    stepped,
)
from jostle.engine._kernels.jit import entry
from jostle.engine._world import internals_of
from jostle.systems import physics

UP, DOWN, LEFT, RIGHT = Direction
RULES = ["alternate", "sum", "flow"]


def grid_of(world):
    return internals_of(world).state.store.bundles.grid


@entry
def apply_each(planes, way):
    cells, through = plane_of(planes, 1, 0), plane_of(planes, 1, 1)
    set_plane(planes, 1, 2, stepped(cells, way))
    set_plane(planes, 1, 3, crossed(cells, way))
    set_plane(planes, 1, 4, spread(cells, through, way))
    set_plane(planes, 1, 5, cells & ~through | through & ~cells)
    return count_of(cells), has_any(cells)


@pytest.mark.parametrize("way", range(4))
def test_sets_of_cells_match_pythons_own(way):
    rng, (dx, dy) = np.random.default_rng(way), WAYS[way]
    square = {(x, y) for x in range(16) for y in range(16)}

    def as_set(plane):
        return {(x, y) for x, y in square if plane[bits.PLANE_LINES + y] >> x & 1}

    for share in (0, 0.01, 0.1, 0.5, 1):
        planes = np.zeros((6, 3 * bits.PLANE_LINES), np.uint16)
        for which, chance in enumerate((share, 0.9)):
            planes[which, 16:32] = (rng.random((16, 16)) < chance) @ (1 << np.arange(16))
        cells, through = as_set(planes[0]), as_set(planes[1])
        assert apply_each(planes, way) == (len(cells), bool(cells))
        after, reached = {(x + dx, y + dy) for x, y in cells}, set(cells)
        for _ in range(16):
            reached |= {(x + dx, y + dy) for x, y in reached} & through
        beyond = {(x % 16, y % 16) for x, y in after - square}
        assert list(map(as_set, planes[2:])) == [after & square, beyond, reached, cells ^ through]
        assert not planes[:, :16].any() and not planes[:, 32:].any()


def near_a_corner(rng):
    return Position(rng.randint(-3, 2), rng.randint(-3, 2))


def meddle(world, rng):
    """Make one of the changes that the planes and their survey of the fields must follow."""
    bodies, fields = (world.ids(kind).tolist() for kind in (Body, ForceField))
    body, field, way = rng.choice(bodies), rng.choice(fields), rng.choice(WAYS)
    rng.choice(
        [
            lambda: world.add(field, ForceField(way, rng.choice([0, 1, 1, 2]))),
            lambda: world.add(field, near_a_corner(rng)),
            lambda: world.place([field], [near_a_corner(rng)]),
            lambda: world.despawn(field),
            lambda: world.spawn(near_a_corner(rng), ForceField(way)),
            lambda: world.add(body, Body(resistance=rng.randint(0, 1), static=rng.random() < 0.2)),
            lambda: world.add(body, Shape(rng.choice([[(0, 0)], *SHAPES[:2]]))),
            lambda: world.add(body, Force(way, rng.choice([0, 1, 1, 2]))),
            lambda: world.spawn(Weld(*rng.sample(bodies, 2))),
            lambda: world.despawn_many(world.ids(Weld)),
            lambda: world.spawn(near_a_corner(rng), Body()),
        ]
    )()


@pytest.mark.parametrize("rule", RULES)
def test_belts_that_change_where_four_chunks_meet_match_the_model(rule):
    moves = 0
    for seed in range(40):
        rng, queue = random.Random(seed), {}
        gravity = rng.choice([None, None, None, DOWN])
        world = World(physics(rule, gravity=gravity))
        square = [(x, y) for x in range(-4, 4) for y in range(-4, 4)]
        world.spawn_many(square, [ForceField(rng.choice(WAYS)) for _ in square])
        world.spawn_many(rng.sample(square, rng.choice([12, 24, 40])), Body())
        for _ in range(8):
            model = LargeTick(world, rule, gravity, queue=queue)
            report = world.step()
            assert (report.moves, report.blocked) == (model.moves, model.blocked), seed
            moves += len(model.moves)
            for _ in range(3):
                try:
                    meddle(world, rng)
                except CellTaken:
                    continue
    assert moves > 1000


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("way", WAYS)
def test_a_lane_through_several_chunks_is_weighed_as_one(rule, way):
    partly = 0
    for seed in range(6):
        rng, world = random.Random(seed), World(physics(rule))
        for place in range(-20, 20):
            against = rng.random() < (0.7 if place > 0 else 0.25)
            force = Force(way.opposite if against else way, rng.choice([0, 1, 1, 1, 2]))
            world.spawn(Position(*way * place), Body(resistance=int(rng.random() < 0.05)), force)
        model = LargeTick(world, rule)
        report = world.step()
        assert (report.moves, report.blocked) == (model.moves, model.blocked), seed
        partly += 0 < len(model.moves) < 40 or len(model.blocked) > 5
    assert partly > 3


def winding_loop():
    """Return the belts of a loop that goes to and fro over the edge of a chunk."""
    path = [(x if y % 2 else 1 - x, y) for y in range(-3, 3) for x in range(-1, 3)]
    path += [(-2, y) for y in range(2, -4, -1)]
    pairs = zip(path, [*path[1:], path[0]], strict=True)
    return {(x, y): Direction((to_x - x, to_y - y)) for (x, y), (to_x, to_y) in pairs}


@pytest.mark.parametrize("is_jammed", [False, True])
def test_a_full_winding_loop_goes_before_its_feeder_or_backs_up_all_round(is_jammed):
    world, belts = World(physics("flow")), winding_loop()
    world.spawn_many(list(belts), [ForceField(way) for way in belts.values()])
    looped = world.spawn_many(list(belts), Body())
    world.spawn(Position(-3, 0), Body(), Force(RIGHT), ForceField(RIGHT))
    world.add(looped[7], Body(static=is_jammed))
    for _ in range(4):
        expected = LargeTick(world, "flow").blocked
        report = world.step()
        assert (report.moved, report.blocked) == ([] if is_jammed else looped, expected)


class Interfere(System):
    """It holds one body and moves another, and then works out what the mover must do."""

    def __init__(self, rng, rule, gravity):
        self.rng, self.rule, self.gravity, self.queue = rng, rule, gravity, {}

    def update(self, world):
        held, moved = self.rng.sample(world.ids(Body).tolist(), 2)
        way, claimed = self.rng.choice(WAYS), {held: None}
        world.report.claims.hold(held)
        is_free = all(
            world.body_at(way + Position(*x)) in (None, moved) for x in world.cells(moved)
        )
        if is_free and not world.get(moved, Body).static:
            world.report.claims.move([moved], way)
            claimed[moved] = way
            self.queue.pop(moved, None)
        self.model = Tick(world, self.rule, self.gravity, queue=self.queue, claimed=claimed)


@pytest.mark.parametrize("rule", RULES)
def test_bodies_that_are_claimed_before_the_mover_match_the_model(rule):
    claimed = 0
    for seed in range(150):
        rng = random.Random(seed)
        gravity = rng.choice([None, None, DOWN])
        world, _ = build(crowd_plan(rng), rule, gravity, offset=(13, -3))
        world.systems.add(system := Interfere(rng, rule, gravity), before="ForceScheduler")
        for _ in range(3 if len(world.ids(Body)) > 1 else 0):
            report = world.step()
            moves = {entity: way for entity, way in system.model.moves.items() if way}
            assert (report.moves, report.blocked) == (moves, system.model.blocked), seed
            claimed += sum(stop.cause is Cause.CLAIMED for stop in report.blocked)
    assert claimed > 200


@pytest.mark.parametrize("rule", RULES)
def test_a_report_that_is_first_read_much_later_gives_its_own_ticks_blames(rule):
    """Meanwhile every chunk is freed and used again, and so is every row."""
    blames = 0
    for seed in range(60):
        rng, queue = random.Random(seed), {}
        world, _ = build(with_barriers(crowd_plan(rng), rng), rule, offset=(-3, 13))
        ticks = [(Tick(world, rule, queue=queue).blocked, world.step()) for _ in range(3)]
        for far in range(1, 6):
            world.despawn_many(world.ids())
            world.spawn_many([(99 * far, 16 * y) for y in range(9)], Body(), Force(DOWN))
            world.step()
        for expected, report in ticks:
            assert report.blocked == expected, seed
            blames += len(expected)
    assert blames > 300


@pytest.mark.parametrize("rule", RULES)
def test_chunks_that_are_freed_and_added_within_a_tick_change_no_blame(rule):
    """Each pair is about to leave its chunk, and its pusher is pushed aside too."""
    world, queue = World(physics(rule)), {}
    for k in range(24):
        way, middle = WAYS[k % 4], Position(80 * k + 8, 8)
        world.spawn(middle + way * 7, Body())
        pusher = world.spawn(middle + way * 6, Body(), Force(way))
        world.spawn(Force(WAYS[(k + 2) % 4], on=pusher))
    before = len(grid_of(world).corners)
    ticks = [(LargeTick(world, rule, queue=queue), world.step()) for _ in range(40)]
    for model, report in ticks:
        assert (report.moves, report.blocked) == (model.moves, model.blocked)
    assert len(grid_of(world).corners) <= 4 * before


def test_a_body_that_travels_for_ever_needs_no_more_chunks():
    world = World(physics())
    walker, before = world.spawn(Position(0, 0), Body(), Force(LEFT)), len(grid_of(world).corners)
    for _ in range(1000):
        world.step()
    assert (world.get(walker, Position), len(grid_of(world).corners)) == ((-1000, 0), before)


@pytest.mark.compiled
def test_a_large_crowd_spreads_out_without_its_cells_being_copied():
    world, rng = World(physics()), np.random.default_rng(0)
    cells = np.column_stack(np.divmod(rng.choice(300**2, 20_000, replace=False), 300))
    ids = world.spawn_many(cells, Body(), [Force(WAYS[k % 4]) for k in range(len(cells))])
    before = grid_of(world)
    for _ in range(400):
        world.step()
    assert len(grid_of(world).corners) > len(before.corners)
    assert grid_of(world).cells is before.cells
    assert world.body_at_many(world.positions(ids)).tolist() == ids


def test_standing_forces_are_gathered_anew_after_any_change_to_them():
    world = World(physics())
    first, second = world.spawn_many([(0, 0), (0, 5)], Body(), Force(RIGHT))
    for change, expected in [
        (lambda: None, {first: RIGHT, second: RIGHT}),
        (lambda: world.add(first, Force(LEFT)), {first: LEFT, second: RIGHT}),
        (lambda: world.remove(second, Body), {first: LEFT}),
        (lambda: world.add_many([second], Body()), {first: LEFT, second: RIGHT}),
        (lambda: world.add_many([first, second], Force(UP)), {first: UP, second: UP}),
        (lambda: world.remove_many([first], Force), {second: UP}),
        (lambda: world.remove(second, Force), {}),
    ]:
        change()
        report = world.step()
        assert report.moves == {push.entity: push.direction for push in report.schedule} == expected
