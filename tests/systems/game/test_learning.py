"""`GameEnv`."""

import warnings

import numpy as np
import pytest
from sample_games import Crate, Goal, Ice, Player, Pull

from jostle import Direction
from jostle.engine import InvalidValue, StateError

gymnasium = pytest.importorskip("gymnasium")
GameEnv = pytest.importorskip("jostle.systems.learning").GameEnv

UP, DOWN, LEFT, RIGHT, WAIT, KEY = range(6)


def made(**options):
    return GameEnv([Ice("#@$.#"), Ice("#####/#@$.#/#####")], [Player, Crate, Goal], **options)


def test_it_passes_gymnasiums_check():
    from gymnasium.utils.env_checker import check_env

    with warnings.catch_warnings(action="error"):
        check_env(made(), skip_render_check=True)


def test_an_episode_is_observed_rewarded_and_ended():
    env = made(max_steps=2)
    assert env.actions == [*Direction, None, "x"]
    seen, info = env.reset(options={"level": 1})
    assert (seen.shape, info) == ((3, 3, 5), {"level": 1})
    assert np.argwhere(seen).tolist() == [[0, 1, 1], [1, 1, 2], [2, 1, 3]]
    assert [env.step(action)[1:4] for action in (WAIT, KEY)] == [
        (0, False, False),
        (1, True, False),
    ]
    env.reset()
    assert [env.step(WAIT)[1:4] for _ in range(2)] == [(0, False, False), (0, False, True)]


def test_a_loss_and_a_reward_of_ones_own():
    class Doomed(Pull):
        def outcome(self, world):
            return "lost"

    for reward, expected in (None, -1), (lambda world: len(world.ids(Player)) / 4, 0.25):
        env = GameEnv(Doomed("@"), types=[Player], reward=reward)
        env.reset()
        assert env.step(LEFT)[1:3] == (expected, True)


def test_a_seed_decides_the_levels():
    def levels(seed):
        env = made()
        return [env.reset(seed=None if k else seed)[1]["level"] for k in range(20)]

    assert levels(1) == levels(1) != levels(2)


@pytest.mark.parametrize("kind", ["SyncVectorEnv", "AsyncVectorEnv"])
def test_it_works_in_vector_environments(kind):
    options = {"context": "spawn"} if kind.startswith("Async") else {}
    envs = getattr(gymnasium.vector, kind)([lambda: GameEnv(Ice("#@$.#"), [Crate])] * 2, **options)
    envs.reset(seed=0)
    seen, rewards, ended, *_ = envs.step([KEY, WAIT])
    envs.close()
    assert (seen.argmax(axis=3).ravel().tolist(), [*rewards], [*ended]) == ([3, 2], [1, 0], [1, 0])


def test_it_draws_the_board():
    pytest.importorskip("pygame")
    env = made(render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(KEY)
    assert before.shape == (360, 480, 3) and (env.render() != before).any()


def test_bad_input_is_refused():
    with pytest.raises(StateError, match="call reset"):
        made().step(0)
    with pytest.raises(InvalidValue, match="types must list"):
        GameEnv(Pull("@"), [])
    (env := made()).reset()
    with pytest.raises(InvalidValue, match="action"):
        env.step(6)
