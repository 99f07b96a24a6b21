"""Under "flow", bodies that lose a merge queue for their turn."""

import contextlib
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from models.pushing import Tick
from models.scenes import SHAPES, WAYS, build

from jostle.components import Body, Direction, ForceField, Position, Shape, Weld
from jostle.engine import CellTaken, FileError, History, replays, saves
from jostle.systems import MovementClaim, physics, settle
from jostle.systems.testing import Scene

STORED = Path(__file__).parents[1] / "engine" / "stored"


@dataclass(frozen=True)
class From:
    feeder: int


def feed(world, feeders, sink, every, delivered):
    if world.tick % every == 0 and (item := world.body_at(sink)):
        delivered[world.get(item, From).feeder] += 1
        world.despawn(item)
    for number, cell in enumerate(feeders):
        if not world.body_at(cell):
            world.spawn(Position(*cell), Body(), From(number))


NETWORKS = {
    "one merge": ("..v../..v../>>>>.", [(0, 2), (2, 0)], (4, 2), [1, 1]),
    "three ways": ("..v../..v../>>>>./..^../..^..", [(0, 2), (2, 0), (2, 4)], (4, 2), [1, 1, 1]),
    "in a row": ("..v..v../..v..v../>>>>>>>.", [(0, 2), (2, 0), (5, 0)], (7, 2), [1, 1, 2]),
    "side by side": ("..vv../..vv../>>>>>.", [(0, 2), (2, 0), (3, 0)], (5, 2), [1, 1, 2]),
    "three in a row": (
        "..v...v../..v...v../>>>>>>>>./....^..../....^....",
        [(0, 2), (2, 0), (4, 4), (6, 0)],
        (8, 2),
        [1, 1, 2, 4],
    ),
}


@pytest.mark.parametrize("every", [1, 2, 3, 4, 8])
@pytest.mark.parametrize("name", NETWORKS)
def test_every_feeder_gets_its_share(name, every):
    floor, feeders, sink, shares = NETWORKS[name]
    world, delivered = Scene(".", physics("flow"), floor=floor).world, Counter()
    for _ in range(100 * every):
        feed(world, feeders, sink, every, delivered)
        world.step()
    assert delivered.total() >= 90
    for feeder, share in enumerate(shares):
        assert abs(delivered[feeder] - delivered.total() * share / sum(shares)) <= 2


def belt_tangle(rng):
    """Belts that lead inward, under bodies of which some are wide or welded."""
    plan, taken = [], set()
    for _ in range(18):
        x, y, offsets = rng.randrange(6), rng.randrange(6), rng.choice(SHAPES + [[(0, 0)]] * 12)
        if taken.isdisjoint(cells := {(x + dx, y + dy) for dx, dy in offsets}):
            taken |= cells
            plan.append(((x, y), [Body(), Shape(offsets)]))
    plan += [(None, [Weld(0, 1)])] * rng.randint(0, 1)
    for x, y in ((x, y) for x in range(8) for y in range(8)):
        inward = [way for way in WAYS if way.dx * (3.5 - x) + way.dy * (3.5 - y) > -2]
        plan.append(((x, y), [ForceField(rng.choice(inward))]))
    return plan


def saved_queue(world, path):
    saves.save(world, path)
    return json.loads(path.read_text()).get("queue", [])


@pytest.mark.compiled
def test_the_queue_matches_the_model(tmp_path):
    changed = gave_up = 0
    for seed in range(40):
        rng, queue = random.Random(seed), {}
        plan, offset = belt_tangle(rng), rng.choice([(0, 0), (-4, 13)])
        world, _ = build(plan, "flow", None, rng.sample(range(len(plan)), len(plan)), offset)
        for _ in range(14):
            for _ in range(6):  # traffic comes from anywhere, and leaves in the middle
                cell = Position(rng.randrange(8), rng.randrange(8)) + offset
                with contextlib.suppress(CellTaken):
                    world.spawn(cell, Body(), Shape(rng.choice(SHAPES[:2] + [[(0, 0)]] * 4)))
            if gone := world.body_at(Position(rng.randint(3, 4), rng.randint(3, 4)) + offset):
                world.despawn(gone)
                queue.pop(gone, None)
            unfair, model = world.fork(), Tick(world, "flow", queue=queue)
            unfair.systems.replace(MovementClaim, MovementClaim("flow", fair=False))
            assert world.step().moves == model.moves, seed
            changed += unfair.step().moves != model.moves
            gave_up += model.gave_up
        ticks = sorted(set(queue.values()))
        expected = [sorted(e for e in queue if queue[e] == tick) for tick in ticks]
        assert saved_queue(world, tmp_path / "game.json") == expected, seed
    assert changed > 10 and gave_up > 3


@pytest.mark.compiled
def test_nothing_moves_once_settle_says_so():
    rested = 0
    for seed in range(300):
        world, _ = build(belt_tangle(random.Random(seed)), "flow")
        if settle(world, max_ticks=60):
            rested += 1
            assert not any(world.step().moved for _ in range(20)), seed
    assert rested > 50


def test_a_wide_body_and_the_one_in_its_way_do_not_block_each_other_for_ever():
    for ticks_before in range(4):
        scene = Scene("A../Ao.", physics("flow"))
        for _ in range(ticks_before):
            scene.step()
        scene.world.spawn(Position(0, 0), ForceField(Direction.RIGHT))
        scene.world.spawn(Position(1, 1), ForceField(Direction.UP))
        assert any(scene.step().moved for _ in range(2))


def waiting(fair=True):
    """A merge after one tick, in which one body has lost and the next rival has come up."""
    scene = Scene("..o../..o../oo...", physics("flow", fair=fair), floor="..v../..v../>>>>>")
    scene.step()
    return scene.world, scene.world.body_at((1, 2))


def test_undo_forks_hashes_and_saves_cover_the_queue(tmp_path):
    (world, loser), path = waiting(), tmp_path / "game.json"
    assert saved_queue(world, path) == [[loser]] and json.loads(path.read_text())["version"] == 2
    assert world.state_hash() != waiting(fair=False)[0].state_hash()
    history, before, fork = History(world), world.state_hash(), world.fork()
    history.checkpoint()
    world.step()
    history.undo()
    for each in world, fork, saves.load(path, physics("flow")):
        assert each.state_hash() == before and loser in each.step().moved


@pytest.mark.parametrize(
    "leave",
    [
        lambda world, body: world.place([body], [(1, 2)]),
        lambda world, body: [world.add(body, Position(x, 2)) for x in (9, 1)],
        lambda world, body: world.add(body, world.remove(body, Body)),
    ],
)
def test_a_body_that_is_placed_leaves_the_queue(leave, tmp_path):
    world, loser = waiting()
    leave(world, loser)
    assert world.state_hash() == waiting(fair=False)[0].state_hash()
    assert saved_queue(world, tmp_path / "game.json") == []
    assert json.loads((tmp_path / "game.json").read_text())["version"] == 1


def test_a_bad_queue_in_a_save_is_refused(tmp_path):
    (world, loser), path = waiting(), tmp_path / "game.json"
    saves.save(world, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"queue": [[loser], [loser]]}))
    with pytest.raises(FileError, match="twice"):
        saves.load(path, [], verify=False)


def feed_side_by_side(world):
    feed(world, *NETWORKS["side by side"][1:3], 1, Counter())


def test_the_releases_replay_matches_until_the_queue_changes_a_move(tmp_path):
    recording = replays.load(STORED / "replay_v1_merges.json", components=[From])
    replays.save(recording, tmp_path / "again.json")
    for each in recording, replays.load(tmp_path / "again.json", components=[From]):
        unfair = replays.replay(each, physics("flow", fair=False), handle=feed_side_by_side)
        fair = replays.replay(each, physics("flow"), handle=feed_side_by_side)
        assert unfair.diverged_at is None and fair.diverged_at is not None
    worlds = [
        Scene(".", physics("flow", fair=f), floor=NETWORKS["side by side"][0]).world for f in (0, 1)
    ]
    for tick in range(fair.diverged_at + 1):
        moves = [(feed_side_by_side(world), world.step().moves) for world in worlds]
        assert (moves[0] == moves[1]) == (tick < fair.diverged_at)
    assert fair.diverged_at > 1  # so bodies were in the queue while it still matched


def test_the_stored_files_of_version_2_open():
    recording = replays.load(STORED / "replay_v2.json", components=[From])
    replayed = replays.replay(recording, physics("flow"), handle=feed_side_by_side)
    assert (len(recording), replayed.diverged_at) == (12, None)
    world = saves.load(STORED / "save_v2.json", physics("flow"), [From])
    assert world.state_hash() == replayed.world.state_hash()
