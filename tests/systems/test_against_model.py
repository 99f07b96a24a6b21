import random

import pytest
from models.closure import best_closed_set
from models.pushing import LargeTick, Tick, shifted
from models.scenes import WAYS, build, crowd_plan, with_barriers, with_ids

from jostle.components import Body, Direction, Force, Position, Shape, Weld
from jostle.engine import Cause

RULES = ["alternate", "sum", "flow"]


def cells_by_body(world):
    return {entity: set(world.cells(entity)) for entity, _ in world.query(Body, Position)}


@pytest.mark.parametrize("barriers", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_kernels_match_the_model(rule, barriers):
    moves = 0
    for seed in range(400):
        rng = random.Random(seed)
        gravity = rng.choice([None, None, Direction.DOWN, Direction.LEFT])
        plan, queue = crowd_plan(rng), {}
        world, _ = build(with_barriers(plan, rng) if barriers else plan, rule, gravity)
        for _ in range(4):
            before = cells_by_body(world)
            pushes = [(rng.choice(list(before)), rng.choice(WAYS), rng.randint(1, 5))]
            world.push(*pushes[0])
            model = Tick(world, rule, gravity, pushes, queue)
            report = world.step()
            after = cells_by_body(world)
            assert (report.moves, after) == (model.moves, model.cells), f"seed {seed}"
            assert all(after[e] == shifted(before[e], report.moves.get(e, (0, 0))) for e in before)
            assert all(world.body_at(cell) == e for e in after for cell in after[e])
            vacated = set().union(*before.values()) - set().union(*after.values())
            assert not any(map(world.body_at, vacated))
            assert report.blocked == model.blocked, f"seed {seed}"
            moves += len(report.moved)
    assert moves > 2000


@pytest.mark.parametrize("rule", RULES)
def test_blocked_gives_the_first_cause_and_then_the_lowest_id(rule):
    """Ids are shuffled, so that the lowest is not the first that a search would meet."""
    causes = set()
    for seed in range(2000, 2300):
        rng = random.Random(seed)
        plan, gravity = crowd_plan(rng), rng.choice([None, None, Direction.DOWN])
        offset = rng.choice([(0, 0), (2**30 - 8, 2**30 - 8), (-(2**30), -(2**30))])
        world, _ = build(plan, rule, gravity, rng.sample(range(len(plan)), len(plan)), offset)
        queue = {}
        for _ in range(3):
            expected = Tick(world, rule, gravity, queue=queue).blocked
            assert world.step().blocked == expected, f"seed {seed}"
            causes |= {cause for _, _, cause, _ in expected}
    never = {
        "alternate": {Cause.OPPOSED, Cause.WEIGHT, Cause.IN_THE_WAY},
        "sum": {Cause.IN_THE_WAY},
    }
    assert causes == set(Cause) - never.get(rule, set())


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("filled", [0.3, 0.6, 0.95])
def test_crowds_of_several_chunks_match_the_model(rule, filled):
    """Most forces go one way, so that lanes of every length overlap and straddle chunks."""
    rng, (world, _) = random.Random(1), build([], rule)
    side, queue = int((480 / filled) ** 0.5), {}
    for x, y in rng.sample([(x, y) for x in range(side) for y in range(side)], 440):
        body = Body(resistance=int(rng.random() < 0.2), static=rng.random() < 0.01)
        force = Force(rng.choice([*WAYS, *[Direction.RIGHT] * 6]), rng.randint(1, 3))
        world.spawn(Position(x - 10, y - 10), body, force)
    for _ in range(2):
        pushes = [(rng.randint(1, 440), rng.choice(WAYS), rng.randint(1, 3)) for _ in range(60)]
        for push in pushes:
            world.push(*push)
        model = LargeTick(world, rule, None, pushes, queue)
        report = world.step()
        assert (report.moves, report.blocked) == (model.moves, model.blocked)
        assert cells_by_body(world) == model.cells
        assert len(report.moves) > 100 and len(report.blocked) > 30


def test_contested_piles_match_the_model():
    """Too tangled for the greedy sweep of the minimum cut, with few enough pushers to model."""
    partly = 0
    for seed in range(100):
        rng = random.Random(seed)
        world, _ = build([], "sum")
        for y in range(6):
            for x in range(y % 2, 14, 2):
                body = Body(resistance=rng.choice([0, 1, 1, 2, 3]))
                force = Force(Direction.UP, rng.randint(1, 25) * (y == 5 or rng.random() < 0.03))
                world.spawn(Position(x, y), Shape.rectangle(2, 1), body, force)
        expected = Tick(world, "sum").moves
        assert world.step().moves == expected, seed
        partly += 0 < len(expected) < 38
    assert partly > 10


@pytest.mark.parametrize("scattered", [0, 0.05, 0.5])
def test_large_piles_that_can_only_just_be_lifted_match_augmenting_paths(scattered):
    partly = 0
    for seed in range(40):
        rng, world, score = random.Random(seed), build([], "sum")[0], {}
        bricks = [(x, y) for y in range(12) for x in range(y % 2, 24, 2)]
        for x, y in rng.sample(bricks, len(bricks) - 8):
            resistance = rng.randint(0, 2)
            strength = rng.randint(0, 24 - int(30 * scattered)) if y == 11 else 0
            strength += rng.randint(1, 2) * (rng.random() < scattered)
            parts = (
                Shape.rectangle(2, 1),
                Body(resistance=resistance),
                Force(Direction.UP, strength),
            )
            score[world.spawn(Position(x, y), *parts)] = strength - resistance
        ahead = {
            e: {world.body_at(cell) for cell in shifted(world.cells(e), Direction.UP)} - {None}
            for e in score
        }
        for _ in range(seed % 3):
            a, b = rng.sample(sorted(score), 2)
            world.spawn(Weld(a, b))
            ahead[a].add(b)
            ahead[b].add(a)
        expected = best_closed_set(score, ahead)
        assert set(world.step().moved) == expected, seed
        partly += 0 < len(expected) < len(score)
    assert partly > 10


@pytest.mark.parametrize("rule", RULES)
def test_creation_order_and_offset_make_no_difference(rule):
    for seed in range(1000, 1200):
        rng = random.Random(seed)
        plan, gravity = crowd_plan(rng), rng.choice([None, Direction.DOWN])
        plan = with_barriers(plan, rng) if seed % 2 else plan
        offset = rng.choice([(-3, -3), (13, 14), (2**30 - 20, 20 - 2**30)])
        plain, plain_ids = build(plan, rule, gravity)
        other, ids = build(plan, rule, gravity, rng.sample(range(len(plan)), len(plan)), offset)
        for _ in range(4):
            ours, theirs = plain.step(), other.step()
            assert [ours.moves.get(e) for e in plain_ids] == [theirs.moves.get(e) for e in ids], (
                seed
            )
            assert sorted(b.cause.value for b in ours.blocked) == sorted(
                b.cause.value for b in theirs.blocked
            )


@pytest.mark.parametrize("rule", RULES)
def test_far_apart_scenes_do_not_affect_each_other(rule):
    plans = [crowd_plan(random.Random(seed)) for seed in range(300)]
    parts = [
        build(plan, rule, offset=(40 * (k % 17), 40 * (k // 17)))[0] for k, plan in enumerate(plans)
    ]
    whole, firsts = build([], rule)[0], []
    for part in parts:
        firsts.append(len(whole.query()))
        ids = range(firsts[-1], firsts[-1] + 100)
        for entity, _ in part.query():
            whole.spawn(*(with_ids(component, ids) for component in part.components(entity)))
    assert len(whole.query(Position)) > 4096
    for _ in range(3):
        expected = {
            first + entity: way
            for first, part in zip(firsts, parts, strict=True)
            for entity, way in part.step().moves.items()
        }
        assert whole.step().moves == expected
