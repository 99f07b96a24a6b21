"""Print results that must be the same wherever Jostle runs, and however its kernels do.

It needs neither pytest nor pygame, so that it can run in Pyodide.
"""

import contextlib
import hashlib
import tempfile
from pathlib import Path

import numpy as np

from jostle import solve
from jostle.demos.avalanche import Avalanche
from jostle.demos.catalog import DEMOS, demo_levels
from jostle.demos.colony import Colony
from jostle.engine import FileError, History, saves, sight, spatial
from jostle.engine.levels import read_tiled
from jostle.systems.game import each_turn


def digest(*values):
    plain = [value.tolist() if isinstance(value, np.ndarray) else value for value in values]
    return hashlib.sha256(repr(plain).encode()).hexdigest()[:16]


def played(game, folder):
    world = game.start()
    history = History(world)
    history.checkpoint()
    ticks = [
        (world.state_hash(), dict(world.report.beams))
        for _ in each_turn(game, world, game.solution)
    ]
    yield game.outcome(world), world.state_hash(), digest(ticks)
    # Two threads are asked for, which a browser does not have.
    ways = np.indices((91, 91)).reshape(2, -1).T - (45.5, 44.25)
    hits = world.raycast_many(np.full(ways.shape, 2.25), ways, threads=2)
    yield digest(hits.entity, hits.distance, sight.visible_cells(world, (2.25, 2.25), 9))
    yield digest(list(spatial.crossings(world)))
    saves.save(world, folder / "save.json")
    history.undo()
    yield world.state_hash()
    yield saves.load(folder / "save.json", [], game.components).state_hash()


def refusals(folder):
    """Pyodide must survive the deepest nesting that is parsed, and never parse deeper."""
    for depth in (1499, 1_000_000):
        (path := folder / "deep.json").write_text('{"a":' + "[" * depth + "]" * depth + "}")
        for read in (read_tiled, lambda path: saves.load(path, [])):
            with contextlib.suppress(FileError):
                yield read(path)


def results():
    heavy = ("avalanche", "colony")
    games = [game for name in DEMOS if name not in heavy for game in demo_levels(name)]
    with tempfile.TemporaryDirectory() as folder:
        for game in [*games, Avalanche(grains=100), Colony(ants=40)]:
            yield f"{game.title}: {list(played(game, Path(folder)))}"
        yield f"solved through the front door: {solve(demo_levels('garden')[0])}"
        yield f"deep files that were read: {list(refusals(Path(folder)))}"


if __name__ == "__main__":
    print(*results(), sep="\n")
