"""What a game's own data costs: a colony of bodies with a shared look and a packed component.

The unit is one plain esper loop that adds a velocity to as many positions.
"""

import gc
import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import esper
import numpy as np

from jostle.components import Body, Columns, Direction, ForceField, Look, Position, Sensor, packed
from jostle.demos.colony import Colony
from jostle.engine import World, saves
from jostle.systems import physics

from .measure import Row, Settings, against, bytes_held, duration, require

_BODY, _LOOK = Body(resistance=1), Look("green", figure="disc")
_CHURN = 0.009  # the share that dies and is born in each tick


@packed
class Agent:
    energy: int = 10
    age: int = 0


@dataclass
class Place:
    x: int
    y: int


@dataclass
class Velocity:
    x: int
    y: int


def _cells(count: int) -> np.ndarray:
    """One cell in five of a square is filled, in no order."""
    side = int((5 * count) ** 0.5) + 1
    return np.c_[np.divmod(np.random.default_rng(0).choice(side**2, count, replace=False), side)]


def _colony(cells: np.ndarray) -> World:
    world = World(physics())
    world.spawn_many(cells, _BODY, _LOOK, Columns(Agent, energy=np.arange(len(cells))))
    return world


def _tick(world: World) -> None:
    """Every agent ages and moves. Some die, and as many are born in their places."""
    ids = world.ids(Agent)
    _live(world)
    dead = np.random.default_rng(world.tick).choice(ids, int(len(ids) * _CHURN) + 1, replace=False)
    nests = world.positions(dead)
    world.despawn_many(dead)
    world.spawn_many(nests, _BODY, _LOOK, Agent())
    world.push_many(world.ids(Agent), list(Direction)[world.tick % 4], len(ids) * 2)
    require(len(world.step().move_arrays().entities) == len(ids), "every agent moves")


def _live(world: World) -> None:
    ids = world.ids(Agent)
    agents = world.get_many(ids, Agent)
    agents.energy -= 1
    agents.age += 1
    world.add_many(ids, agents)


def _fill_esper(cells: list[list[int]]) -> None:
    esper.clear_database()
    for x, y in cells:
        esper.create_entity(Place(x, y), Velocity(1, 0))


def _esper_loop() -> None:
    for _, (place, velocity) in esper.get_components(Place, Velocity):
        place.x += velocity.x
        place.y += velocity.y


def _seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def colony_state(settings: Settings) -> Iterator[Row]:
    """Each job is timed just after a tick of its own, and then the unit is."""
    cells = _cells(settings.size(50_000))
    world, latest = _colony(cells), []
    _fill_esper(cells.tolist())
    _esper_loop()
    for _ in range(20):
        _tick(world)

    def after_a_tick(job: Callable[[], object]) -> tuple[float, float]:
        world.state_hash()
        latest[:] = [world.snapshot()]
        _tick(world)
        return _seconds(job), _seconds(_esper_loop)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "colony.json")
        for work, job, bar in [
            ("`ids`, `get_many`, change two fields, `add_many`", lambda: _live(world), 0.2),
            ("snapshot", world.snapshot, 1),
            ("restore", lambda: world.restore(latest[0]), 3),
            ("hash", world.state_hash, 5),
            ("fork", world.fork, 5),
            ("save", lambda: saves.save(world, path), 50),
            ("load", lambda: saves.load(path, physics(), [Agent]), 50),
        ]:
            rounds = [after_a_tick(job) for _ in range(15)]
            mine, unit = map(statistics.median, zip(*rounds, strict=True))
            detail = against(mine, unit, "esper loop")
            yield Row(f"colony of 50,000: {work}", mine / unit, detail, at_most=bar)
        saves.save(world, path)
        require(saves.load(path, [], [Agent]).state_hash() == world.state_hash(), "save and load")
    esper.clear_database()


def colony_creation(settings: Settings) -> Iterator[Row]:
    """esper is given two new objects for each entity, as its games make them."""
    cells = _cells(settings.size(50_000))
    listed = cells.tolist()

    def plain() -> float:
        esper.clear_database()
        return _seconds(lambda: _fill_esper(listed))

    for what, make in [
        ("bodies", lambda: _colony(cells)),
        ("belts", lambda: World().spawn_many(cells, ForceField(Direction.RIGHT), _LOOK, Agent())),
        ("sensors", lambda: World().spawn_many(cells, Sensor(), _LOOK, Agent())),
    ]:
        rounds = [(_seconds(make), plain()) for _ in range(9)]
        mine, theirs = map(statistics.median, zip(*rounds, strict=True))
        detail = against(mine, theirs, "`create_entity`")
        yield Row(f"`spawn_many` of 50,000 {what}", theirs / mine, detail, at_least=5)
    esper.clear_database()

    def played() -> World:
        world = _colony(cells)
        for _ in range(20):
            _tick(world)
        return world

    held = bytes_held(played) / len(cells)
    detail = "all that the world holds after 20 ticks"
    yield Row("memory for each body of the colony", held, detail, at_most=300, unit="bytes")


def one_change(settings: Settings) -> Iterator[Row]:
    """One agent gets a new value and a new cell, in a large world and in a small one."""
    worlds = [_colony(_cells(count)) for count in (settings.size(100_000), settings.size(1_000))]

    def costs(world: World, number: int) -> list[float]:
        def change() -> None:
            world.add(10, Agent(-number), Position(-1, number))

        world.state_hash()
        before = world.snapshot()
        change()
        snapshot = _seconds(world.snapshot)
        world.restore(before)
        change()
        digest = _seconds(world.state_hash)
        world.restore(before)
        change()
        return [snapshot, digest, _seconds(lambda: world.restore(before))]

    rounds = np.array([[costs(world, number) for world in worlds] for number in range(101)])
    for work, (large, small) in zip(
        ("snapshot", "hash", "undo"), np.median(rounds, 0).T, strict=True
    ):
        detail = against(large, small, "among 1,000")
        yield Row(f"{work} after one change among 100,000", large / small, detail, at_most=3)


def colony_ticks(settings: Settings) -> Iterator[Row]:
    """A whole run of the demo, with the time that the garbage collector took in each tick."""
    world, began, paused = Colony(ants=settings.size(50_000)).start(), [0.0], [0.0]

    def note(phase: str, _: object) -> None:
        if phase == "start":
            began[0] = perf_counter()
        else:
            paused[-1] += perf_counter() - began[0]

    gc.collect()
    gc.callbacks.append(note)
    ticks = []
    for _ in range(settings.size(1_000)):
        paused.append(0.0)
        ticks.append(_seconds(world.step))
    gc.callbacks.remove(note)
    usual = statistics.median(ticks)
    detail = (
        f"{duration(max(paused))}; median tick {duration(usual)}, slowest {duration(max(ticks))}"
    )
    yield Row("colony demo: longest pause for garbage, in ticks", max(paused) / usual, detail)


def esper_touches(settings: Settings) -> Iterator[Row]:
    """`component_for_entity` on entities that esper has never seen, and then again."""
    cells = _cells(settings.size(50_000))

    def read() -> None:
        for entity in range(1, len(cells) + 1):
            esper.component_for_entity(entity, Body)

    def touches(parts: list[object], collects: bool) -> list[float]:
        world = World()
        world.spawn_many(cells, *parts)
        gc.collect()  # of the world before
        if not collects:
            gc.disable()
        with world:
            taken = [_seconds(read) / len(cells) for _ in range(2)]
        gc.enable()
        return taken

    for what, parts in ("a body", [_BODY, _LOOK]), ("a packed body", [_BODY, _LOOK, Agent()]):
        rounds = [touches(parts, True) + touches(parts, False) for _ in range(7)]
        first, later, uncollected, _ = np.median(rounds, axis=0)
        detail = f"{duration(uncollected)} with no garbage collector; later {duration(later)}"
        yield Row(f"esper's first touch of {what}", first * 1e6, detail, at_most=3, unit="µs")
