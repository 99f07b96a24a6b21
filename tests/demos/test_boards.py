"""Each board of the vector environment plays as a world of its own would."""

import sys

import numpy as np
import pytest

from jostle.components import Body, Direction, Position
from jostle.demos.base import Goal, Player
from jostle.demos.sokoban import Box, Sokoban
from jostle.demos.sokoban_env import SokobanVectorEnv
from jostle.engine import InvalidValue, StateError
from jostle.engine.levels import parse_sokoban

BOARDS = [
    "#####/#@$.#/#####",
    "######/#    #/# $$ #/#.@ .#/######",
    "  ####/###  #/#+*$ ###/#      #/########",
    "####/#. #/#$ #/#@ #/#  #/#  #/####",
]
TEXT = "\n\n".join(BOARDS).replace("/", "\n")
LEVELS = parse_sokoban(TEXT).levels


class Alone:
    def __init__(self, level):
        self.game = Sokoban(LEVELS[level])
        self.world, self.ended = self.game.start(), False

    def planes(self, shape):
        world, planes = self.world, np.zeros(shape, np.uint8)
        walls = [entity for entity, (body,) in world.query(Body) if body.static]
        others = (world.ids(Position, kind).tolist() for kind in (Goal, Box, Player))
        for plane, entities in zip(planes, [walls, *others], strict=True):
            for x, y in (cell for entity in entities for cell in world.cells(entity)):
                plane[y, x] = 1
        return planes

    def step(self, action, max_steps):
        loose = self.world.resources["loose"]
        self.game.turn(self.world, list(Direction)[action])
        won = self.game.outcome(self.world) == "won"
        self.ended = won or self.world.tick >= max_steps
        reward = -0.1 + loose - self.world.resources["loose"] + 10 * won
        return pytest.approx(reward), won, self.ended and not won


@pytest.mark.parametrize("shuffle", [True, False])
def test_each_board_matches_a_world_of_its_own(shuffle):
    env, rng = SokobanVectorEnv(LEVELS, 7, max_steps=25, shuffle=shuffle), np.random.default_rng(1)
    boards, wins = [Alone(level) for level in env.reset(seed=1)[1]["level"]], 0
    for turn in range(200):
        if turn % 40 == 39:
            chosen = rng.random(7) < 0.5
            planes, info = env.reset(options={"reset_mask": chosen})
            for k in np.flatnonzero(chosen):
                boards[k] = Alone(info["level"][k])
        else:
            actions = rng.integers(4, size=7)
            planes, *results, info = env.step(actions)
            for k, result in enumerate(zip(*results, strict=True)):
                if boards[k].ended:
                    boards[k] = Alone(info["level"][k])
                    assert result == (0, False, False)
                else:
                    assert result == boards[k].step(actions[k], 25)
            wins += results[1].sum()
        assert env.observation_space.contains(planes)
        assert (planes == [board.planes(planes.shape[1:]) for board in boards]).all()
        assert shuffle or info["level"].tolist() == [0, 1, 2, 3, 0, 1, 2]
    assert wins > 20


def test_a_seed_decides_the_levels():
    def levels(seed):
        env = SokobanVectorEnv(LEVELS, 20, max_steps=1)
        env.reset(seed=seed)
        return [env.step(np.zeros(20, int))[4]["level"].tolist() for _ in range(6)]

    assert levels(1) == levels(1) != levels(2)


def test_a_box_that_is_pushed_off_its_board_ends_only_that_episode():
    env = SokobanVectorEnv(parse_sokoban("######\n#.$ @*\n######").levels, 2)
    start = env.reset()[0]
    planes, _, won, truncated, _ = env.step([3, 0])
    assert (won.tolist(), truncated.tolist()) == ([False, False], [True, False])
    assert (planes[1] == start[1]).all() and (env.step([0, 0])[0] == start).all()


def test_gymnasiums_wrappers_take_it():
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    env = RecordEpisodeStatistics(SokobanVectorEnv(LEVELS, shuffle=False, render_mode="rgb_array"))
    env.reset(seed=0)
    assert env.step(np.full(4, 3))[4]["episode"]["r"][0] == pytest.approx(10.9)
    assert [picture.shape for picture in env.render()] == [(56, 64, 3)] * 4


def test_bad_actions_change_nothing():
    env = SokobanVectorEnv(LEVELS)
    with pytest.raises(StateError, match="call reset"):
        env.step([0] * 4)
    env.reset()
    before = env.boards.world.state_hash()
    for actions, message in ([0, 1, 4, 0], r"actions\[2\]"), ([0], "4 whole"), ([0.5] * 4, "whole"):
        with pytest.raises(InvalidValue, match=message):
            env.step(actions)
    assert env.boards.world.state_hash() == before


@pytest.mark.skipif(sys.platform != "linux", reason="Ray is only tried on Linux")
def test_ray_gives_the_answers_of_one_process(run_python, tmp_path):
    from importlib.util import find_spec

    from jostle.demos.cluster import random_play
    from jostle.demos.solver import solve

    if not find_spec("ray"):
        pytest.skip("the extra jostle[ray] is not installed")
    (tmp_path / "boards.sok").write_text(TEXT.split("\n\n", 1)[1])
    code = "from jostle.demos.cluster import main; main('boards.sok')"
    solution, rewards = run_python(code, JOSTLE_KERNELS="plain").splitlines()[-2:]
    totals = [f"{random_play(LEVELS[1:], 100, 50, seed):.1f}" for seed in range(2)]
    assert solution == f"solution: {solve(Sokoban(LEVELS[1]))}"
    assert rewards.split()[1:] == totals
