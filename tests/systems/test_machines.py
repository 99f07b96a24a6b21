"""Pistons and rotators."""

import random
from dataclasses import replace

import esper
import pytest
from models.machines import Strokes, Turns
from models.scenes import WAYS, build, crowd_plan, with_barriers

from jostle.components import (
    Barrier,
    Body,
    Direction,
    LineCollider,
    Piston,
    Position,
    Rotator,
    Sensor,
    Shape,
    Weld,
)
from jostle.engine import InvalidType, InvalidValue, StateError, System, World, saves
from jostle.systems import ForceScheduler, MovementClaim, Pistons, Rotators, physics, settle
from jostle.systems.testing import Scene, assert_steps

UP, DOWN, LEFT, RIGHT = Direction
SYSTEMS = [ForceScheduler(), Pistons(), MovementClaim(), Rotators()]
LEGEND = {
    "r": [Body(), Piston(RIGHT, active=True)],
    "l": [Body(), Piston(LEFT, active=True)],
    "d": [Body(), Piston(DOWN, active=True, strength=2)],
    "s": [Body(), Piston(RIGHT, active=True, sticky=True)],
    "$": Body(resistance=1),
    "c": Rotator(),
    "a": Rotator(-1),
}


def scene_of(drawing, floor=""):
    return Scene(drawing, SYSTEMS, legend=LEGEND, floor=floor)


def cells_of(world):
    return {entity: set(world.cells(entity)) for entity, _ in world.query(Body, Position)}


def switch(world, entity, active):
    world.add(entity, replace(world.get(entity, Piston), active=active))


def shuffled(plan, rng, system):
    offset = rng.choice([(0, 0), (-3, 13), (2**30 - 40, 40 - 2**30)])
    world, _ = build(plan, "alternate", None, rng.sample(range(len(plan)), len(plan)), offset)
    world.systems.replace(MovementClaim, system)
    return world


def test_pistons_match_the_model():
    pushes = pulls = 0
    for seed in range(300):
        rng = random.Random(seed)
        plan = with_barriers(crowd_plan(rng), rng) if seed % 2 else crowd_plan(rng)
        for _, parts in plan:
            if isinstance(parts[0], Body) and (0, 0) in parts[1].cells and rng.random() < 0.6:
                sticky, strength = rng.random() < 0.6, rng.randint(0, 4)
                parts.append(Piston(rng.choice(WAYS), sticky=sticky, strength=strength))
        world = shuffled(plan, rng, Pistons())
        for _ in range(5):
            for entity, _ in world.query(Piston):
                switch(world, entity, rng.random() < 0.6)
            model = Strokes(world)
            assert (world.step().moves, cells_of(world)) == (model.moves, model.cells), seed
            assert {e for e, (piston,) in world.query(Piston) if piston.extended} == model.extended
            pushes += bool(model.moves and model.extended)
            pulls += model.pulls
    assert pushes > 200 and pulls > 20


def test_rotators_match_the_model():
    arms = 0
    for seed in range(400):
        rng = random.Random(seed)
        plan = with_barriers(crowd_plan(rng), rng) if seed % 2 else crowd_plan(rng)
        plan = [(cell and (cell[0] * 2, cell[1] * (1 + seed % 3)), parts) for cell, parts in plan]
        for cell, parts in plan[:12]:
            if isinstance(parts[0], Body) and rng.random() < 0.7:
                plan.append((cell, [Rotator(rng.choice([1, -1]), active=rng.random() < 0.9)]))
        try:
            world = shuffled(plan, rng, Rotators())
        except InvalidValue:  # spreading them out made two overlap
            continue
        for _ in range(3):
            before, model = cells_of(world), Turns(world)
            assert (set(world.step().placed), cells_of(world)) == (model.turned, model.cells), seed
            arms += before != model.cells
    assert arms > 150


def test_a_piston_pushes_and_a_sticky_one_pulls_back_to_the_same_state():
    scene = scene_of("soo./r$../d.../$.../....")
    scene.step()
    scene.expect("ssoo/r$../d.../d.../$...")
    switch(scene.world, scene["s"], False)
    assert scene.step().moves == {2: LEFT}
    assert scene.world.components(1) == [Body(), Piston(RIGHT, sticky=True), Position(0, 0)]


def test_a_piston_welded_to_its_own_load_stays_put():
    scene = scene_of("ro.")
    scene.world.spawn(Weld(scene["r"], scene["o"]))
    assert settle(scene.world) == (True, 1)
    scene.expect("ro.")


@pytest.mark.parametrize(("tick", "left_is_out"), [(0, False), (1, True)])
def test_two_pistons_that_face_one_cell_take_the_ticks_order(tick, left_is_out):
    for order in 1, -1:
        world = World(SYSTEMS)
        for _ in range(tick):
            world.step()
        for x, way in [(0, RIGHT), (2, LEFT)][::order]:
            world.spawn(Position(x, 0), Body(static=True), Piston(way, active=True))
        world.step()
        assert (world.body_at((1, 0)) == world.body_at((0, 0))) == left_is_out
        assert sum(piston.extended for _, (piston,) in world.query(Piston)) == 1


def test_nothing_is_duplicated_or_lost_when_a_piston_is_pushed_or_despawned_in_mid_stroke():
    scene = scene_of("so./...")
    world, piston, crate = scene.world, scene["s"], scene["o"]
    world.push(piston, DOWN)
    scene.step()  # it extends, and is then pushed with its head
    scene.expect("..o/ss.")
    switch(world, piston, False)
    world.push(piston, UP)
    scene.step()
    scene.expect("s.o/...")
    switch(world, piston, True)
    scene.step()
    world.despawn(piston)
    scene.step()
    assert cells_of(world) == {crate: {(2, 0)}}
    assert world.body_at_many([(0, 0), (1, 0), (0, 1), (1, 1)]).tolist() == [-1] * 4


def test_a_piston_in_anothers_load_and_a_held_one_wait():
    assert_steps("rr...", "rrr..", "rrrr.", systems=SYSTEMS, legend=LEGEND)

    class Hold(System):
        def update(self, world):
            world.report.claims.hold(1)

    assert_steps("r.", "r.", systems=[Hold(), *SYSTEMS], legend=LEGEND)


def test_a_piston_that_is_said_to_be_extended_but_has_no_head_grows_one():
    world = World(SYSTEMS)
    world.spawn(Position(0, 0), Body(), Piston(UP, active=True, extended=True))
    world.step()
    assert world.cells(1) == [(0, -1), (0, 0)]


def add_through_esper(world, entity, piston):
    with world:
        esper.remove_component(entity, Piston)
        esper.add_component(entity, piston)


@pytest.mark.parametrize("add", [World.add, add_through_esper])
@pytest.mark.parametrize(
    ("piston", "drawing"),
    [
        (Piston(RIGHT), "s.o/..."),
        (Piston(RIGHT, sticky=True), "so./..."),
        (Piston(RIGHT, active=True), "sso/..."),
        (Piston(DOWN, sticky=True), "s.o/..."),
        (Piston(DOWN, extended=True), "s.o/..."),
        (Piston(DOWN, active=True), "s.o/s.."),
    ],
)
def test_a_piston_that_is_replaced_leaves_no_head_behind(add, piston, drawing):
    scene = Scene("so./...", SYSTEMS, legend={"s": LEGEND["s"]})
    scene.step()
    add(scene.world, 1, piston)
    world = scene.world.fork()  # so that nothing but the state can know of the old head
    for each in (world, scene.world):
        each.step()
        assert each.get(1, Piston) == replace(piston, extended=piston.active)
        assert each.has(1, Shape) == piston.active
    scene.expect(drawing)


def test_a_wide_piston_loses_only_its_head():
    for change in (lambda w: w.add(1, Piston(DOWN)), lambda w: w.remove(1, Piston)):
        world = World(SYSTEMS)
        world.spawn(Position(0, 0), Body(), Shape.rectangle(1, 2), Piston(RIGHT, active=True))
        world.step()
        change(world)
        world.step()
        assert (world.cells(1), world.body_at((1, 0))) == ([(0, 0), (0, 1)], None)


@pytest.mark.parametrize(
    ("calls", "base"),
    [
        ([(0, 1)], [(0, 0)]),
        ([(0, 1)], [(0, 0), (0, 1)]),
        ([(0, 1)], [(0, 0), (0, -1)]),  # the old head's cell becomes one of the body
        ([(0,), (1,)], [(0, 0)]),
        ([(0,), (1,)], [(0, 0), (0, 1)]),
    ],
)
def test_a_piston_that_the_game_has_turned_still_retracts(calls, base):
    world = World(SYSTEMS)
    world.spawn(Position(0, 0), Body(), Shape(base), Piston(RIGHT, active=True))
    world.step()
    changes = [
        lambda: Shape([(-y, x) for x, y in world.get(1, Shape).cells]),
        lambda: replace(world.get(1, Piston), direction=DOWN, active=False),
    ]
    for call in calls:
        world.add(1, *(changes[at]() for at in call))
    world.step()
    assert set(world.cells(1)) == {(-y, x) for x, y in base}


@pytest.mark.parametrize("piston", [Piston(RIGHT), Piston(DOWN), Piston(LEFT)])
@pytest.mark.parametrize("base", [[(0, 0)], [(0, 0), (0, -1), (0, 1)]])
def test_a_piston_that_is_replaced_as_it_grows_or_shrinks_loses_its_head(piston, base):
    world = World(SYSTEMS)
    world.spawn(Position(0, 0), Body(), Shape(base), Piston(RIGHT, active=True))
    world.step()
    world.add(1, piston, Shape([(0, 0), (0, 1), (1, 0)]))
    world.step()
    assert world.cells(1) == [(0, 0), (0, 1)]


def test_a_game_may_retract_a_piston_itself_in_two_calls():
    world = scene_of("r.").world
    world.step()
    world.add(1, Piston(RIGHT))
    world.remove(1, Shape)
    assert world.components(1) == [Body(), Piston(RIGHT), Position(0, 0)]


def test_an_undo_gives_back_a_piston_as_it_was():
    world = scene_of("r.").world
    before, digest = world.snapshot(), world.state_hash()
    world.step()
    world.restore(before)
    assert world.state_hash() == digest


def test_machines_at_the_edge_of_the_grid_do_nothing():
    world, edge = World(SYSTEMS), 2**30
    world.spawn(Position(edge, 0), Body(), Piston(RIGHT, active=True))
    out = Piston(RIGHT, sticky=True, extended=True)
    world.spawn(Position(edge - 1, 2), Body(), out, Shape.rectangle(2, 1))
    world.spawn(Position(edge, 9), Body(), Shape.rectangle(1, 2))
    world.spawn(Position(edge, 9), Rotator(-1))
    assert world.step().placed == {}
    assert [len(cells) for cells in cells_of(world).values()] == [1, 1, 2]


def test_an_arm_turns_either_way_and_sensors_see_it_at_once():
    scene = assert_steps(".../.AA/...", ".../.A./.A.", systems=SYSTEMS, legend=LEGEND, floor="/.c")
    plate = scene.world.spawn(Position(0, 1), Sensor())
    assert scene.step().entered == [(plate, scene["A"])]
    assert_steps(".../.AA/...", ".A./.A./...", systems=SYSTEMS, legend=LEGEND, floor="/.a")


@pytest.mark.parametrize(
    "obstacle",
    [
        [LineCollider([(1, 1), (2, 1)])],
        [Position(1, 1), Barrier(directions=[DOWN])],
        [Position(1, 1), Body()],
        [Position(1, 0), Rotator()],
    ],
)
def test_an_arm_does_not_swing_through_a_fence_a_door_or_a_body_nor_on_two_rotators(obstacle):
    scene = scene_of("AA/..", floor="c")
    scene.world.spawn(*obstacle)
    assert scene.step().placed == {}


def test_two_arms_whose_ways_cross_both_stay():
    assert scene_of("AA./.../.BB", floor="c../.../..c").step().placed == {}


def test_pistons_need_a_scheduler():
    with pytest.raises(StateError, match="ForceScheduler"):
        World([Pistons(), *physics()]).step()


def test_the_new_components_survive_a_save(tmp_path):
    world = World()
    parts = Barrier(mask=6, directions=[LEFT, UP]), Piston(UP, sticky=True, strength=3), Rotator(-1)
    world.spawn(*parts)
    saves.save(world, tmp_path / "game.json")
    assert tuple(saves.load(tmp_path / "game.json", []).components(1)) == parts


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Barrier(mask=2**32), "mask"),
        (lambda: Barrier(mask="all"), "mask"),
        (lambda: Barrier(directions="up"), "list of Directions"),
        (lambda: Barrier(directions=[(0, 1)]), "must be a Direction"),
        (lambda: Piston((1, 0)), "must be a Direction"),
        (lambda: Piston(UP, strength=-1), "strength"),
        (lambda: Piston(UP, active="yes"), "active"),
        (lambda: Rotator(2), "1 or -1"),
        (lambda: Rotator(0), "1 or -1"),
        (lambda: Rotator("left"), "turns"),
    ],
)
def test_a_bad_component_is_refused_when_it_is_made(make, message):
    with pytest.raises((InvalidType, InvalidValue), match=message):
        make()
