"""`record=`, and `replay_recording`."""

import json
import random
from pathlib import Path

import pytest
from sample_games import Ice, Player, Pull

from jostle import Body, Direction, Position, World, physics
from jostle.demos.dungeon import Dungeon, bag_of
from jostle.demos.rivals import Rivals, Runner
from jostle.engine import FileError
from jostle.systems.game import Game, replay_recording

ROOM = "#######/#     #/# $@  #/#   $ #/#.   .#/#######"
KEYS = ["up", "down", "left", "right", "space", "x", "z", "z", "y", "r", "f5", "f9", "n", "p", "."]


class Falling(Game):
    settles, keys = True, {"x": "jump"}

    def __init__(self, rate=None):
        self.rate = rate

    def start(self):
        world = World(physics(gravity=Direction.DOWN))
        world.spawn(Position(0, random.randrange(-9, 0)), Body())
        world.spawn_many([(x, 3 + x % 3) for x in range(-60, 60)], Body(static=True))
        return world

    def player(self, world):
        return 1

    def press(self, world, key):
        world.add(1, Position(world.get(1, Position).x, -3))


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "game.jsonl"


@pytest.mark.parametrize(
    "levels",
    [lambda: [Ice(ROOM), Ice("#@ $  .#/########")], lambda: [Falling()], lambda: [Falling(20)]],
    ids=["turns", "settling", "real time"],
)
@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_pressed_replays_to_the_same_state(desk, tape, levels, seed):
    rng, desk = random.Random(seed), desk(levels(), record=tape)
    for _ in range(200):
        desk.tap(rng.choice(KEYS), then=rng.choice([0, 0, 0, 0.05, 0.3]))
    desk.tap("r")
    desk.tap("z")
    replayed = replay_recording(levels(), tape)
    assert replayed and replayed.turns > 10 and replayed.level == desk.loop.level_index
    assert replayed.world.state_hash() == desk.loop.world.state_hash()


def test_the_first_turn_that_differs_is_named(desk, tape):
    class NoPull(Pull):
        def turn(self, world, way):
            world.move(world.first(Player), way, strength=0)

    desk(Pull(ROOM), record=tape).tap("up", "z", "down", "up", "right", "up")
    replayed = replay_recording(NoPull(ROOM), tape)
    assert (bool(replayed), replayed.diverged_at, replayed.action) == (False, 4, Direction.RIGHT)


def test_the_turn_that_crashed_is_in_the_file(desk, tape):
    class Brittle(Pull):
        def turn(self, world, way):
            return 1 / way.dx

    with pytest.raises(ZeroDivisionError):
        desk(Brittle(ROOM), record=tape).tap("left", "up")
    with pytest.raises(ZeroDivisionError):
        replay_recording(Brittle(ROOM), tape)


def test_what_respond_does_to_the_world_is_followed(desk, tape):
    class Cheating(Pull):
        def respond(self, world, press):
            world.resources["presses"] = world.resources.get("presses", 0) + 1

    desk = desk(Cheating(ROOM), record=tape)
    desk.tap("up", "q", "down")
    assert replay_recording(Cheating(ROOM), tape).world.state_hash() == desk.loop.world.state_hash()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [], "not a recording"),
        (lambda lines: lines[1:], "not a recording"),
        (lambda lines: [lines[0].replace("1", "2"), *lines[1:]], "needs a newer Jostle"),
        (lambda lines: [lines[0], *lines[2:]], "does not begin with a level"),
        (lambda lines: [*lines[:2], lines[2][:-9]], ":3: this line is damaged or cut short"),
        (
            lambda lines: [x.replace('"level": 0', '"level": 4') for x in lines],
            ":2: .* does not have",
        ),
        (
            lambda lines: [x.replace("jostle.Direction", "Popen") for x in lines],
            ":3: .*unknown type 'Popen'",
        ),
    ],
)
def test_a_bad_file_is_refused(desk, tape, damage, cause):
    desk(Pull(ROOM), record=tape).tap("up")
    tape.write_text("\n".join(damage(tape.read_text().splitlines())))
    with pytest.raises(FileError, match=cause):
        replay_recording(Pull(ROOM), tape)


def test_a_path_that_cannot_be_written_is_refused_at_once(desk, tmp_path):
    with pytest.raises(FileError, match="cannot write the recording"):
        desk(Pull(ROOM), record=tmp_path / "nowhere" / "a.jsonl")


def test_the_dungeon_is_played_with_the_bag_the_mouse_undo_and_a_load(desk, tape):
    desk = desk(game := Dungeon(), record=tape)
    world = desk.loop.world
    start = world.get(game.player(world), Position)
    before = world.state_hash()
    desk.tap("i", "1")
    desk.picture()
    assert world.state_hash() == before and game.aiming
    desk.tap("escape", "f5", "i", "1")
    desk.click(desk.pixel_of(start.x, start.y + 2))
    assert desk.loop.running and not bag_of(world)
    desk.tap("z", "[3]", "f9")
    desk.picture()
    desk.click(desk.pixel_of(start.x - 1, start.y - 1))
    assert world.get(game.player(world), Position) == (start.x - 1, start.y - 1) and bag_of(world)
    assert replay_recording(Dungeon(), tape).world.state_hash() == world.state_hash()


def test_the_rivals_run_at_their_own_speeds_with_undo_and_a_load(desk, tape):
    desk = desk(Rivals(), record=tape)
    world = desk.loop.world
    desk.tap("f5")
    desk.key("KEYDOWN", "s")
    desk.send("JOYAXISMOTION", instance_id=1, axis=0, value=0.0)
    desk.send("JOYAXISMOTION", instance_id=2, axis=0, value=-1.0)
    desk.wait(0.6, draws=True)
    hare, ox = world.query(Position, Runner)
    assert (hare[1][0], hare[1][1].apples, ox[1][0]) == ((1, 6), 1, (11, 7))
    for key in "z", "f9", "right":
        desk.tap(key, then=0.3)
    assert replay_recording(Rivals(), tape).world.state_hash() == world.state_hash()


def test_a_stored_recording_replays():
    path = Path(__file__).parents[2] / "engine" / "stored" / "recording_v1.jsonl"
    kinds = [sorted(json.loads(line))[-1] for line in path.read_text("utf-8").splitlines()]
    assert kinds.count("state") == 1 and replay_recording(Ice(ROOM), path).turns == 4
    assert replay_recording(Ice(ROOM), path)
