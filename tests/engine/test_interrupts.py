"""Ctrl-C at any line leaves a world whole, or else raising until a restore mends it."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import esper
import pytest

from jostle import engine, systems
from jostle.components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Link,
    Piston,
    Position,
    Ray,
    Rotator,
    Sensor,
    Shape,
    Weld,
    packed,
)
from jostle.engine import History, StateError, System, World, skipped, spatial
from jostle.systems import ForceScheduler, Pistons, Rotators, physics

SOURCES = (*(str(Path(package.__file__).parent) for package in (engine, systems)), esper.__file__)
RIGHT, DOWN = Direction.RIGHT, Direction.DOWN


@dataclass
class Purse:
    coins: int


@packed
class Ant:
    energy: int = 0


class HeldBy(Link, despawns=True): ...


@skipped
class Sound:
    pass


def scene():
    world = World(physics("flow"))
    for x in range(3):
        world.spawn(Position(13 + x, 0), Body(), Force(RIGHT), Purse(x), Sound())
    world.spawn(Position(15, 2), Shape.rectangle(1, 2), Body(), LineCollider([(0, 0), (1, 1)]))
    world.spawn(Weld(3, 4))
    world.spawn(Position(16, 0), Sensor(), ForceField(DOWN))
    world.spawn(Position(20, 2), Ray((-1, 0)), LineCollider([(0, 0), (0, 1)]))
    world.add(5, HeldBy(4), Ant(1))
    start = world.snapshot()
    world.step()
    world.despawn(2)
    world.add(1, Position(9, 9))
    world.push(1, DOWN)
    world.resources["score"] = 1
    return world, start


def change_in_esper(world):
    with world:
        esper.add_component(1, Position(5, 5))
        esper.delete_entity(4)
        esper.create_entity(Position(9, 9), Body())


CALLS = {
    "step": lambda world, start: world.step(),
    "snapshot": lambda world, start: world.snapshot(),
    "restore": lambda world, start: world.restore(start),
    "spawn": lambda world, start: world.spawn(Position(99, 0), Body(), Force(DOWN), Weld(1, 3)),
    "spawn_many": lambda world, start: world.spawn_many([(40, 0), (41, 0)], Body(), Force(DOWN)),
    "spawn_each": lambda world, start: world.spawn_many([(40, 0), (41, 0)], Sensor()),
    "despawn": lambda world, start: world.despawn(4),
    "add": lambda world, start: world.add(6, Position(0, 0)),
    "add_many": lambda world, start: world.add_many([3, 1], Ant(2), Force(DOWN)),
    "overwrite": lambda world, start: world.add_many([5], Ant(2)),
    "remove_many": lambda world, start: world.remove_many([1, 3], Position),
    "despawn_many": lambda world, start: world.despawn_many([4, 1]),
    "place": lambda world, start: world.place([1, 3, 6], [(50, 0), (9, 9), (1, 1)]),
    "turn": lambda world, start: world.place([4], [(50, 0)], turns=1),
    "move": lambda world, start: world.move(3, DOWN),
    "move_diagonally": lambda world, start: world.move(1, (1, 1)),
    "move_no_body": lambda world, start: world.move(6, DOWN),
    "windows": lambda world, start: spatial.windows(world, [(13, 0)], (5, 5), [Purse, Sensor]),
    "raycast": lambda world, start: world.raycast((30, 2.5), (-1, 0)),
    "query": lambda world, start: world.query(Position, Purse),
    "sync": lambda world, start: world.body_at((0, 0)),
}
NEVER_TORN = {"snapshot", "raycast", "query", "windows"}


def interrupted(call, line):
    """Run `call`, and raise in it at this one of our or esper's lines. False if it has fewer."""
    lines = 0

    def trace(frame, event, _):
        nonlocal lines
        path = frame.f_code.co_filename
        if not path.startswith(SOURCES) or "_kernels" in path:
            return None
        lines += event == "line"
        if lines == line:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


def behaviour(world):
    """All that can be seen of a world, now and over two ticks."""
    seen = []
    for _ in range(2):
        bodies = [(e, [world.body_at(c) for c in world.cells(e)]) for e, _ in world.query(Body)]
        with world:
            shown = sorted((e, tuple(position)) for e, position in esper.get_component(Position))
        seen += world.state_hash(), bodies, shown, world.raycast((30, 2.5), (-1, 0))
        seen.append(world.query(Position, Purse))
        seen.append(spatial.windows(world, [(13, 0)], (5, 5), [Purse, Sensor]).tolist())
        report = world.step()
        seen += report.moves, report.blocked, report.entered, dict(report.beams)
    return [*seen, world.spawn()]


@pytest.mark.parametrize("name", CALLS)
def test_an_interrupted_call_is_done_or_undone_or_says_so(name):
    def prepared():
        world, start = scene()
        if name == "sync":
            change_in_esper(world)
        if name == "query":  # which then has a change and a move to catch up with
            world.spawn_many([(x, 50) for x in range(40)], Body(), Purse(0))
            (last, _), *_ = reversed(world.query(Position, Purse))
            world.add(last - 9, Purse(5))
            world.push(last, DOWN)
            world.step()
        if name == "raycast":  # which then has to bring the index of lines up to date
            world.spawn(LineCollider([(25, 0), (25, 5)]))
        return world, start

    world, start = prepared()
    CALLS[name](world, start)
    done, undone = behaviour(world), behaviour(prepared()[0])
    world.restore(start)
    restored, line, torn = behaviour(world), 1, 0
    while True:
        world, start = prepared()
        if not interrupted(lambda: CALLS[name](world, start), line):  # noqa: B023
            break
        try:
            world.has(1, Body)
        except StateError:
            torn += 1
            for call in (world.step, world.snapshot, world.spawn, world.query):
                with pytest.raises(StateError, match="interrupted"):
                    call()
            world.restore(start)
            assert behaviour(world) == restored, line
        else:
            assert behaviour(world) in (done, undone), line
        line += 1
    assert line > 20
    assert bool(torn) == (name not in NEVER_TORN)


class OwnPistons(Pistons):
    pass


@pytest.mark.parametrize("system", [Pistons, Rotators, OwnPistons])
def test_an_interrupted_machine_leaves_no_half_stroke(system):
    def machines():
        world = World([ForceScheduler(), system()])
        world.spawn(Position(0, 0), Body(), Piston(RIGHT, active=True))
        pulling = Piston(RIGHT, sticky=True, extended=True)
        world.spawn(Position(0, 2), Body(), Shape.rectangle(2, 1), pulling)
        world.spawn_many([(1, 0), (2, 2)], Body())
        world.spawn_many([(9, 0), (9, 9)], Body(), Shape.rectangle(2, 1))
        world.spawn_many([(9, 0), (9, 9)], Rotator())
        return world

    def board(world):
        return [(world.cells(entity), world.components(entity)) for entity in world.ids(Body)]

    before = board(world := machines())
    world.step()
    after, line, torn = board(world), 1, 0
    while interrupted((world := machines()).step, line):
        try:
            assert board(world) in (before, after), line
        except StateError:
            torn += 1
        line += 3
    assert before != after and torn > 100


def torn_world():
    world, start = scene()
    with world:
        view = esper.component_for_entity(3, Position)
    assert interrupted(world.step, 60)
    return world, start, view


def test_mending_keeps_views_and_skipped_components_however_often_it_is_interrupted():
    world, start, view = torn_world()
    with pytest.raises(StateError, match="interrupted"):
        view.x  # noqa: B018
    line = 1
    while interrupted(lambda: world.restore(start), line):
        line += 7
    world.step()
    assert (view, world.has(3, Sound)) == (world.get(3, Position), True)
    assert line > 200


def test_undo_mends_a_world():
    world, _ = scene()
    history, before = History(world), world.state_hash()
    history.checkpoint()
    assert interrupted(world.step, 60)
    assert (history.undo(), history.redo(), world.state_hash()) == (True, False, before)


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, ValueError])
def test_whatever_a_games_system_raises_leaves_the_world_whole(error):
    class Fails(System):
        def update(self, world):
            raise error

    world, _ = scene()
    world.systems.add(Fails())
    with pytest.raises(error):
        world.step()
    world.systems.remove(Fails)
    assert (esper.current_world, behaviour(world.fork())) == ("default", behaviour(world))


def test_an_interrupt_in_plain_esper_code_leaves_esper_and_the_world_usable():
    class Spawn(esper.Processor):
        def process(self):
            esper.add_component(esper.create_entity(Position(0, 0), Purse(1)), Body())

    line = 1
    with ThreadPoolExecutor(1) as other_thread:
        while interrupted((world := World([Spawn()])).step, line):
            assert esper.current_world == "default", line
            assert other_thread.submit(World([Spawn()]).step).result(timeout=60), line
            try:
                found = [world.query(kind) for kind in (Position, Purse, Body)]
            except StateError:
                pass
            else:
                assert found == [world.fork().query(kind) for kind in (Position, Purse, Body)], line
            line += 1
    assert line > 100
