"""One step at once, in any of eight directions."""

import random

import esper
import pytest
from models.scenes import WAYS, build, crowd_plan, with_barriers
from models.stepping import EIGHT, Steps

from jostle.components import Body, Direction, Force, LineCollider, Position, Sensor
from jostle.engine import Cause, InvalidType, InvalidValue, Move, NotFound, System, World
from jostle.systems import physics, settle
from jostle.systems.testing import Scene

UP, DOWN, LEFT, RIGHT = Direction
RULES = "cut", "avoid", "squeeze"


class Does(System):
    def __init__(self, update):
        self.update = update


def crowd(seed, keep=lambda part: True):
    rng = random.Random(seed)
    plan = crowd_plan(rng) if seed % 3 == 0 else with_barriers(crowd_plan(rng), rng)
    plan = [(cell, list(filter(keep, parts))) for cell, parts in plan]
    offset = rng.choice([(0, 0), (-2, 13), (2**30 - 8, -(2**30))])
    return rng, build(plan, "alternate", None, rng.sample(range(len(plan)), len(plan)), offset)[0]


def places(world):
    return {e: at for e, (at,) in world.query(Position)}


def move_at_random(world, rng, claimed=()):
    """Hold one move to the model, and return its entity, its step and its result."""
    before = places(world)
    entity = rng.choice(rng.choice([list(before), world.ids(Body, Position).tolist()]))
    step, strength, rule = rng.choice(EIGHT), rng.choice([0, 1, 1, 2, 9]), rng.choice(RULES)
    expected = Steps(world, claimed).answer(entity, step, strength, rule)
    move = world.move(entity, step, strength=strength, diagonal=rule)
    assert move == expected
    assert bool(move) == (expected[1] is None)
    gone = move.bodies if move else []
    assert places(world) == {e: at + step if e in gone else at for e, at in before.items()}
    assert all(e in world.at(cell) for e in before for cell in world.cells(e))
    return entity, step, move


def test_moves_match_the_model():
    outcomes = set()
    for seed in range(120):
        rng, world = crowd(seed)
        start, digest = world.snapshot(), world.state_hash()
        for _ in range(15):
            entity, step, move = move_at_random(world, rng)
            outcomes.add((world.has(entity, Body), step in WAYS, move.cause))
        fork = world.fork()
        assert (world.tick, world.step().moves) == (0, fork.step().moves)
        assert world.state_hash() == fork.state_hash()
        world.restore(start)
        assert world.state_hash() == digest
    common = None, Cause.WALL, Cause.LINE, Cause.EDGE
    assert outcomes == {
        (is_body, is_straight, cause)
        for is_body in (True, False)
        for is_straight in (True, False)
        for cause in (*common, *[Cause.RESISTANCE] * is_body)
    }


def test_in_a_tick_a_move_is_that_ticks_move():
    causes = set()

    def play(world, rng, made):
        for _ in range(8):
            entity, step, move = move_at_random(world, rng, made)
            causes.add(move.cause)
            if move and world.has(entity, Body):
                made.update(dict.fromkeys(move.bodies, step))
            assert set(world.report.claims) == made.keys()

    for seed in range(60):
        (rng, world), made = crowd(seed), {}
        before = places(world)
        world.systems.add(Does(lambda w, r=rng, m=made: play(w, r, m)), before=type(physics()[0]))
        report = world.step()
        for body, step in made.items():
            cell = before[body]
            assert world.get(body, Position) == cell + step
            if step in WAYS:
                assert report.moves[body] == step
            else:
                assert report.placed[body] == (cell, cell + step)
    assert Cause.CLAIMED in causes


def test_a_strong_move_goes_where_a_push_and_a_step_would():
    for seed in range(80):
        rng, world = crowd(seed, lambda part: not hasattr(part, "strength"))
        twin = world.fork()
        for body in world.ids(Body, Position).tolist():
            move = world.move(body, way := rng.choice(WAYS), strength=99)
            twin.push(body, way, 99)
            blocked = [entry[2:] for entry in twin.step().blocked]
            assert (places(world), blocked) == (places(twin), [] if move else [move[1:]])


def test_the_body_straight_ahead_is_whom_a_bump_hits():
    scene = Scene("Aoo#")
    hero, (rat, other) = scene["A"], scene.all("o")
    bump = scene.world.move(hero, RIGHT, strength=0)
    assert bump == Move([hero, rat, other], Cause.RESISTANCE, rat)
    assert scene.world.move(hero, RIGHT)[1:] == (Cause.WALL, scene["#"])
    fence = scene.world.spawn(LineCollider([(1, 0), (1, 1)]))
    assert scene.world.move(hero, RIGHT, strength=0)[1:] == (Cause.LINE, fence)


@pytest.mark.parametrize(
    ("drawn", "allowed"),
    [
        ("A./..", RULES),
        ("Ao/o.", RULES),
        ("A#/..", ("cut", "squeeze")),
        ("A#/#.", ("squeeze",)),
        ("A./.o", ()),
    ],
)
def test_each_rule_passes_its_corners(drawn, allowed):
    for rule in RULES:
        scene = Scene(drawn)
        assert bool(scene.world.move(scene["A"], (1, 1), diagonal=rule)) == (rule in allowed)


def test_sensors_gravity_and_esper_all_see_a_move():
    world = World(physics(gravity=DOWN))
    world.spawn_many([(0, 1), (1, 3)], Body(static=True))
    crate, plate = world.spawn(Position(0, 0), Body()), world.spawn(Position(1, 2), Sensor())
    settle(world)
    with world:
        assert esper.component_for_entity(crate, Position) == (0, 0)
        assert world.move(crate, (1, 1))
        assert esper.component_for_entity(crate, Position) == (1, 1)
    assert world.step().entered == [(plate, crate)]


def test_a_long_walk_makes_the_grid_grow():
    world = World()
    walker = world.spawn(Position(0, 0), Body())
    for step in range(1, 1200):
        assert world.move(walker, (1, 1))
        if step % 16 == 0:
            world.spawn(Position(step + 1, step), Body())
    assert world.body_at((1199, 1199)) == walker


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"step": (2, 0)}, InvalidValue, "one of the eight next cells"),
        ({"step": (0, 0)}, InvalidValue, "one of the eight next cells"),
        ({"step": None}, InvalidType, "step must be a pair"),
        ({"step": (0.5, 1)}, InvalidValue, "whole number"),
        ({"entity": 9}, NotFound, "unknown entity 9"),
        ({"entity": -1}, NotFound, "-1"),
        ({"entity": 2}, NotFound, "needs a Position"),
        ({"entity": None}, (NotFound, InvalidType), "None"),
        ({"strength": -1}, InvalidValue, "strength"),
        ({"diagonal": "cuts"}, InvalidValue, '"cut", "avoid" or "squeeze"'),
    ],
)
def test_bad_input_is_refused_by_name_and_changes_nothing(changes, error, message):
    world = Scene("A.").world
    world.spawn(Force(UP, on=1))
    before = world.state_hash()
    with pytest.raises(error, match=message):
        world.move(**{"entity": 1, "step": RIGHT} | changes)
    assert world.state_hash() == before


def test_events_reach_later_systems_and_are_no_part_of_the_state():
    world, heard = World(), []
    world.systems.add(Does(lambda world: [world.emit("bang"), world.emit(3)]))
    world.systems.add(
        type("Listens", (Does,), {})(lambda world: heard.append(world.report.events(str)))
    )
    quiet = World()
    world.emit("unheard")
    assert world.step().events() == ["bang", 3]
    assert heard == [["bang"]]
    quiet.step()
    assert world.state_hash() == quiet.state_hash()
    with pytest.raises(InvalidType, match="class of the events"):
        world.report.events("bang")
