"""Small levels: one board and a thousand beside Griddly, and the solver beside the release."""

import random
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

from jostle.components import Body, Direction, Position
from jostle.demos.boards import BOXES
from jostle.demos.sokoban_env import SokobanVectorEnv
from jostle.engine import World
from jostle.engine.levels import parse_sokoban
from jostle.systems import physics

from .measure import Row, Settings, against, player, require

_RELEASE = "a1399ef"
_UP, _DOWN, _LEFT, _RIGHT = Direction
_GRIDDLY_ACTION = {_LEFT: 1, _UP: 2, _RIGHT: 3, _DOWN: 4}
_ROWS = """
wwwwwwwwwwwww
w....w......w
w.b...b..w..w
w..A.....b..w
w.w..b.w....w
w...........w
w..b..ww..b.w
w...........w
wwwwwwwwwwwww
""".split()  # noqa: SIM905 (a board reads best as a block)


def _beside_griddly(
    python: str, ways: list[Direction], play: Callable[[], list[list[int]]]
) -> tuple[float, float]:
    """Return the seconds of `play` and of Griddly for these moves. Both must end alike."""
    task, times = {"rows": _ROWS, "actions": [_GRIDDLY_ACTION[way] for way in ways]}, []
    with player(python, "griddly_player.py") as ask:
        for _ in range(16):
            start, cells, end = perf_counter(), play(), perf_counter()
            theirs = ask(task)
            require(sorted(cells) == theirs["cells"], "Griddly")
            times.append((end - start, theirs["seconds"]))
    mine, peer = map(statistics.median, zip(*times[1:], strict=True))
    return mine, peer


def small_level(settings: Settings) -> Iterator[Row]:
    if not settings.griddly:
        return
    ways = random.Random(7).choices(list(Direction), k=settings.size(10_000))
    world, legend = World(physics()), {"w": Body(static=True), "b": Body(resistance=1), "A": Body()}
    for y, row in enumerate(_ROWS):
        for x, char in enumerate(row):
            if char in legend:
                world.spawn(Position(x, y), legend[char])
    hero, start = world.body_at((3, 3)), world.snapshot()

    def play() -> list[list[int]]:
        world.restore(start)
        for way in ways:
            world.push(hero, way, 2)
            world.step()
        return [list(at) for _, (at, body) in world.query(Position, Body) if not body.static]

    mine, peer = (time / len(ways) for time in _beside_griddly(settings.griddly, ways, play))
    work = "`push` and `step`, small Sokoban"
    yield Row(work, peer / mine, against(mine, peer, "Griddly"), at_least=1)


def many_boards(settings: Settings) -> Iterator[Row]:
    """Each board has moves of its own. Griddly plays those of the first."""
    if not settings.griddly:
        return
    board = [row.translate(str.maketrans("wbA.", "#$@ ")) for row in _ROWS]
    board[7] = "#......     #"  # a Sokoban level needs goals
    count, steps = settings.size(1_000), 199
    env = SokobanVectorEnv(parse_sokoban("\n".join(board)).levels, count)
    actions = np.random.default_rng(7).integers(4, size=(steps, count))

    def play() -> list[list[int]]:
        env.reset()
        for each in actions:
            planes = env.step(each)[0]
        return np.argwhere(planes[0, BOXES:].any(axis=0).T).tolist()

    ways = [list(Direction)[action] for action in actions[:, 0]]
    mine, peer = _beside_griddly(settings.griddly, ways, play)
    mine, peer = mine / (steps * count), peer / steps
    work = "1,000 boards with observations"
    yield Row(work, peer / mine, against(mine, peer, "Griddly") + " a step", at_least=10)


def solver(settings: Settings) -> Iterator[Row]:
    """The release comes from this clone's history, and is compiled afresh."""
    if settings.tiny:
        return
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.tar")
        command = ["git", "archive", "--prefix=jostle/", f"--output={archive}", _RELEASE]
        subprocess.run(command, cwd=Path(__file__).parents[1], check=True)
        with tarfile.open(archive) as files:
            files.extractall(folder, filter="data")
        ours = player(sys.executable, "solver_player.py")
        release = player(sys.executable, "solver_player.py", PYTHONPATH=folder)
        with ours as ask_ours, release as ask_release:
            for level in ("sokoban", 1), ("lasers", 0):
                pairs = [(ask_ours(level), ask_release(level)) for _ in range(7)]
                require(all(a["length"] == b["length"] for a, b in pairs), "the solver")
                mine, peer = (
                    statistics.median(pair[k]["seconds"] for pair in pairs) for k in (0, 1)
                )
                detail = against(mine, peer, "the release") + " a state"
                yield Row(f"the solver, {level[0]}", peer / mine, detail, at_least=3)
