"""Spread the solver and the environments over Ray. It needs the extra `jostle[ray]`.

`python -m jostle.demos.cluster FILE` does both for a Sokoban collection, on this machine alone.
"""

import argparse
import contextlib
import os
import site
import sys
import tempfile
from collections.abc import Iterator, Sequence
from logging import ERROR
from pathlib import Path
from typing import Any
from unittest import mock

from ..engine import StateError
from ..engine.levels import SokobanLevel, read_sokoban
from ..systems.game import Game
from ..systems.solving import solve
from .sokoban import Sokoban
from .sokoban_env import SokobanVectorEnv


@contextlib.contextmanager
def local_ray(cpus: int = 2) -> Iterator[Any]:
    """Run a new Ray instance that listens on loopback, and sends nothing to any other host."""
    if "ray" in sys.modules and os.environ.get("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER") != "0":
        raise StateError("call local_ray before Ray is imported, which is when it picks an address")
    # In spite of its name, the first keeps Ray to loopback on Linux too.
    os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
    import ray

    with tempfile.TemporaryDirectory() as home:
        # Even with its reports off, Ray asks the clouds' metadata addresses where it is running,
        # unless it finds this file in the home folder. So its processes get a home of their own.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}", "utf-8")
        moved = {"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()}
        try:
            with mock.patch.dict(os.environ, moved):
                ray.init("local", num_cpus=cpus, include_dashboard=False, logging_level=ERROR)
            yield ray
        finally:
            ray.shutdown()


def solve_on_ray(game: Game) -> str | None:
    """Share each depth of the search among all the processors that Ray has."""
    from ray.util.multiprocessing import Pool

    with Pool() as pool:
        return solve(game, pool=pool)


def random_play(levels: Sequence[SokobanLevel], boards: int, steps: int, seed: int) -> float:
    """Return the total reward of random moves. A learner's own loop would go here."""
    env = SokobanVectorEnv(levels, boards)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    return sum(float(env.step(env.action_space.sample())[1].sum()) for _ in range(steps))


def main(path: str) -> None:
    """Solve a collection's first level, and then play two environments at once."""
    levels = read_sokoban(path).levels
    with local_ray() as ray:
        print("solution:", solve_on_ray(Sokoban(levels[0])))
        jobs = [ray.remote(random_play).remote(levels, 100, 50, seed) for seed in range(2)]
        print("rewards:", *(f"{total:.1f}" for total in ray.get(jobs)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument("file", metavar="FILE", help="a Sokoban collection")
    main(parser.parse_args().file)
