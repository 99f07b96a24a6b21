"""Small levels: a step beside Griddly's, a move beside a step, and the solver."""

import random
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter

from jostle import Body, Direction, Position, World, physics, solve
from jostle.demos.catalog import demo_levels

from .measure import Row, Settings, against, duration, player, require, side_by_side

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


def _push_and_step(world: World, hero: int, way: Direction) -> None:
    world.push(hero, way, 2)
    world.step()


def _move(world: World, hero: int, way: Direction) -> None:
    world.move(hero, way, strength=2)


def _playing(
    ways: list[Direction], step: Callable[[World, int, Direction], None]
) -> Callable[[], list[list[int]]]:
    """Return a call that plays the board from its start, and gives the cells of what can move."""
    world, legend = World(physics()), {"w": Body(static=True), "b": Body(resistance=1), "A": Body()}
    for y, row in enumerate(_ROWS):
        for x, char in enumerate(row):
            if char in legend:
                world.spawn(Position(x, y), legend[char])
    hero, start = world.body_at((3, 3)), world.snapshot()

    def play() -> list[list[int]]:
        world.restore(start)
        for way in ways:
            step(world, hero, way)
        return [list(at) for _, (at, body) in world.query(Position, Body) if not body.static]

    return play


def _random_ways(settings: Settings) -> list[Direction]:
    return random.Random(7).choices(list(Direction), k=settings.size(10_000))


def small_level(settings: Settings) -> Iterator[Row]:
    if settings.griddly:
        ways = _random_ways(settings)
        times = _beside_griddly(settings.griddly, ways, _playing(ways, _push_and_step))
        mine, peer = (time / len(ways) for time in times)
        work = "`push` and `step`, small Sokoban"
        yield Row(work, peer / mine, against(mine, peer, "Griddly"), at_least=1)


def single_moves(settings: Settings) -> Iterator[Row]:
    ways = _random_ways(settings)
    moving, pushing = _playing(ways, _move), _playing(ways, _push_and_step)
    require(moving() == pushing(), "`move`")
    mine, theirs = (time / len(ways) for time in side_by_side(moving, pushing))
    detail = against(mine, theirs, "`push` and `step`")
    yield Row("`move`, small Sokoban, time", mine / theirs, detail, at_most=1)


def solver(settings: Settings) -> Iterator[Row]:
    """The solver has no peer that takes the same rules, so this is a rate on one core."""
    for name, number in [("lasers", 0)] if settings.tiny else [("sokoban", 1), ("lasers", 0)]:
        game, counts = demo_levels(name)[number], []
        search = partial(solve, game, progress=lambda states, _, note=counts.append: note(states))
        (seconds,) = side_by_side(search, rounds=1 if settings.tiny else 3)
        require(search(), f"{name} has a solution")
        detail = f"{counts[-1]:,} states in {duration(seconds)}"
        yield Row(f"`solve`, {name} level {number + 1}", counts[-1] / seconds, detail, unit="/s")
