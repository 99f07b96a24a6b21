import asyncio
import threading
from contextlib import nullcontext, suppress

import pytest

from jostle.components import Body, Direction, Force, ForceField, Look, Position, Sensor
from jostle.engine import FileError, InvalidType, InvalidValue, System, Systems, World
from jostle.systems import physics, view
from jostle.systems.view import Game

FRAME = 1 / 60
RED = (200, 0, 0)


class Walk(Game):
    """A player at (0, 0) with a wall on its left, who wins at x = 30."""

    bounds = (-2, -3, 8, 3)
    features = ("alternate",)

    def __init__(self, rate=None):
        self.rate, self.keys = rate, {"f": "count"}

    def start(self):
        world = World(physics())
        world.spawn(Position(0, 0), Body(), Look(RED))
        world.spawn(Position(-1, 0), Body(static=True))
        return world

    def player(self, world):
        return 1

    def press(self, world, key):
        world.resources[key] = world.resources.get(key, 0) + 1

    def outcome(self, world):
        return "won" if world.get(1, Position).x >= 30 else None


class Player:
    """Works a loop through pygame's event queue."""

    def __init__(self, pygame, games, **options):
        self.pygame, self.loop = pygame, view.Loop(games, **options)
        self.surface = pygame.Surface((640, 360))
        self.wait(0)

    def post(self, kind, **fields):
        self.pygame.event.post(self.pygame.event.Event(kind, fields))

    def key(self, kind, name):
        self.post(kind, key=getattr(self.pygame, f"K_{name}"))

    def tap(self, names, *, then=0.6):
        for name in names.split():
            self.key(self.pygame.KEYDOWN, name)
            self.key(self.pygame.KEYUP, name)
        self.wait(then)

    def wait(self, seconds):
        self.loop.frame(self.surface, 0)
        for _ in range(round(seconds / FRAME)):
            self.loop.update(FRAME)
        self.loop.draw(self.surface)

    @property
    def cell(self):
        return tuple(self.loop.world.get(1, Position))

    def count(self, color):
        return (self.pygame.surfarray.array3d(self.surface) == color).all(axis=2).sum()

    def shows_player_at(self, x, y):
        px, py = self.loop.view.camera.to_screen((x + 0.5, y + 0.75))
        color = self.surface.get_at((int(px), int(py) + 68))
        return color.r > 150 > color.g


@pytest.fixture
def player(pygame, tmp_path):
    return Player(pygame, [Walk(), Walk()], save_folder=tmp_path)


def test_keys_pressed_within_one_frame_each_get_a_tick(player):
    player.tap("RIGHT d DOWN s a w")
    assert (player.cell, player.loop.world.tick) == ((1, 1), 6)
    assert player.shows_player_at(1, 1) and not player.shows_player_at(0, 0)


def test_a_held_key_repeats_after_a_delay_until_it_is_released(pygame, player):
    player.key(pygame.KEYDOWN, "RIGHT")
    player.wait(0.15)
    assert player.cell == (1, 0)
    player.wait(1)
    reached = player.cell
    player.key(pygame.KEYUP, "RIGHT")
    player.wait(1)
    assert player.cell == reached and 8 <= reached[0] <= 11


def test_losing_focus_releases_the_keys(pygame, player):
    player.key(pygame.KEYDOWN, "RIGHT")
    player.post(pygame.WINDOWFOCUSLOST)
    player.wait(1)
    assert player.cell == (1, 0)


def test_undo_redo_and_restart(player):
    for keys, x in [("d d d z", 2), ("z", 1), ("y", 2), ("r", 0), ("z", 2), ("z z z z", 0)]:
        player.tap(keys)
        assert player.cell == (x, 0) and player.shows_player_at(x, 0)


def test_a_bump_leaves_nothing_to_undo(player):
    player.tap("d a a a z")
    assert player.cell == (1, 0)


def test_save_and_load(player, tmp_path):
    player.tap("d F9")
    assert player.cell == (1, 0), "there is no save yet"
    player.tap("F5 d d F9")
    assert player.cell == (1, 0) and [p.name for p in tmp_path.iterdir()] == ["jostle-1.save.json"]
    player.tap("z")
    assert player.cell == (3, 0)


def test_a_games_own_key(player):
    player.tap("f f f z")
    assert player.loop.world.resources == {"f": 2}


def test_a_win_stops_play_and_enter_goes_on(player):
    first, green = player.loop.game, (92, 219, 149)
    player.tap("RETURN")
    assert player.loop.game is first and not player.count(green)
    player.tap("d " * 32, then=2)
    assert player.cell == (30, 0) and player.count(green) > 200
    player.tap("RETURN")
    assert player.loop.game is not first and player.cell == (0, 0)


def test_escape_and_the_close_button_quit(pygame, player):
    player.tap("ESCAPE")
    other = Player(pygame, Walk())
    assert other.loop.running and not player.loop.running
    other.post(pygame.QUIT)
    other.wait(0)
    assert not other.loop.running


def test_a_fixed_rate_ticks_without_keys_and_pauses(pygame):
    player = Player(pygame, Walk(rate=10))
    player.wait(0.95)
    assert player.loop.world.tick == 10
    player.tap("p")
    assert player.loop.world.tick == 10
    player.tap("d PERIOD PERIOD")
    assert (player.loop.world.tick, player.cell) == (12, (1, 0))
    player.tap("p z", then=0)
    assert (player.loop.world.tick, player.cell) == (10, (0, 0))


def test_a_repeat_is_dropped_if_its_key_is_released_before_the_tick(pygame):
    player = Player(pygame, Walk(rate=2))
    player.key(pygame.KEYDOWN, "d")
    player.wait(0.9)
    reached = player.cell
    player.key(pygame.KEYUP, "d")
    player.wait(1)
    assert player.cell == reached == (1, 0)


def test_the_inspector_steps_through_the_passes(player):
    player.loop.world.spawn(Position(4, 1), Body(), Force(Direction.UP))
    player.tap("p d COMMA")
    assert player.cell == (1, 0) and player.shows_player_at(0, 0)
    player.tap("COMMA")
    assert player.shows_player_at(0, 0), "up comes before right"
    player.tap("COMMA")
    assert player.shows_player_at(1, 0) and player.loop.world.tick == 1


def test_the_inspector_says_why_a_body_stayed(player):
    from jostle.systems.view._play.inspector import Inspector

    red = (255, 92, 108)
    player.tap("i SPACE")
    calm = player.count(red)
    player.tap("a")
    assert player.count(red) > calm
    rows = {label: value for label, value, _ in Inspector().rows(player.loop.world, None)}
    assert rows["#1 (0, 0) left"] == "wall #2" and rows["order"] == "right, left, down, up"
    assert rows["MovementClaim"].endswith(" ms") and rows["Forces"] == "1"


def test_the_mouse_pans_and_zooms_and_zero_fits_again(pygame, player):
    camera = player.loop.view.camera
    fitted = camera.center, camera.scale
    player.post(pygame.MOUSEWHEEL, x=0, y=2)
    player.post(pygame.MOUSEMOTION, pos=(9, 99), rel=(50, 0), buttons=(1, 0, 0))
    player.wait(0)
    assert camera.center != fitted[0] and camera.scale > fitted[1]
    player.tap("0")
    assert (camera.center, camera.scale) == fitted


@pytest.mark.parametrize("size", [(3, 3), (200, 90), (310, 120), (1400, 900)])
def test_any_window_size_will_do(pygame, player, size):
    player.surface = pygame.Surface(size)
    player.tap("i d F5")
    left, _, right, _ = player.loop.view.camera.visible
    assert left <= -2 and right >= 8


def test_the_camera_follows_the_player_of_a_large_level(pygame):
    game = Walk()
    game.bounds = (-250, -250, 250, 250)
    player = Player(pygame, game)
    player.tap("d d")
    assert player.loop.view.camera.center == (2.5, 0.5) and player.shows_player_at(2, 0)


@pytest.fixture
def window(pygame, monkeypatch):
    from jostle.systems.view._output import window

    monkeypatch.setattr(window, "_INVISIBLE_DRIVERS", ())
    return window


class Brief(Walk):
    """It has the player walk one cell, and then quit."""

    def __init__(self, pygame):
        super().__init__()
        self.pygame, self.columns = pygame, []

    def annotate(self, world, canvas):
        self.columns.append(world.get(self.player(world), Position).x)
        if len(self.columns) == 1:
            self.post(self.pygame.KEYDOWN, key=self.pygame.K_d)
            self.post(self.pygame.KEYUP, key=self.pygame.K_d)
        elif self.columns[-1]:
            self.post(self.pygame.QUIT)

    def post(self, kind, **fields):
        self.pygame.event.post(self.pygame.event.Event(kind, **fields))


def test_play_shows_a_frame_before_it_asks_for_any_feature(pygame, window, monkeypatch):
    game, asked = Brief(pygame), []
    monkeypatch.setattr(window, "can_compile", lambda: True)
    monkeypatch.setattr(
        window, "use_features", lambda names: asked.append((names, [*game.columns]))
    )
    view.play(game, size=(320, 240))
    assert (asked, game.columns[-1]) == ([(["alternate"], [0])], 1)
    game.features = ["lasers"]
    with pytest.raises(InvalidValue, match="unknown feature 'lasers'"):
        view.play(game)


def test_play_async_gives_way_after_each_frame_and_starts_no_thread(pygame, window, monkeypatch):
    game, seen = Brief(pygame), set()
    monkeypatch.setattr(threading.Thread, "start", None)

    async def main():
        playing = asyncio.create_task(view.play_async(game, size=(320, 240)))
        while not playing.done():
            seen.add(len(game.columns))
            await asyncio.sleep(0)
        await playing

    asyncio.run(main())
    assert (seen, game.columns[-1]) == (set(range(len(game.columns) + 1)), 1)


def test_the_player_can_quit_while_a_heavy_game_waits(pygame, window, monkeypatch):
    game, waits = Brief(pygame), []
    monkeypatch.setattr(window, "_UNANNOUNCED_WAIT", 0)
    monkeypatch.setattr(window, "compiling_beside", lambda wait: nullcontext(waits.append(wait)))

    def start():
        waits[0]()
        game.post(pygame.KEYDOWN, key=pygame.K_ESCAPE)
        with suppress(Exception):
            waits[0]()
        pytest.fail("the game went on")

    game.start = start
    view.play(game, size=(320, 240))
    assert (len(waits), game.columns) == (1, [])


def test_what_cannot_be_played_is_refused(pygame, tmp_path):
    with pytest.raises(view.NoDisplay):
        view.play(Walk())
    with pytest.raises(InvalidValue, match="empty"):
        view.Loop([])
    with pytest.raises(InvalidType, match="Game"):
        view.Loop(Walk)
    with pytest.raises(InvalidValue, match="rate"):
        view.Loop(Walk(rate=0))
    with pytest.raises(FileError, match="cannot write"):
        view.screenshot(Walk(), tmp_path / "nowhere" / "shot.png")


class Cliff(Walk):
    """A ledge at (0, 1), and the ground four cells below it."""

    settles = True

    def start(self):
        world = World(physics(gravity=Direction.DOWN))
        world.spawn(Position(0, 0), Body())
        world.spawn_many([(0, 1), (1, 5)], Body(static=True))
        return world


def test_a_game_that_settles_falls_tick_by_tick_and_undoes_the_fall_as_one_move(pygame):
    player = Player(pygame, Cliff())
    player.tap("RIGHT", then=0.25)
    assert player.cell in [(1, 1), (1, 2), (1, 3)]
    player.wait(2)
    assert (player.cell, player.loop.world.tick) == ((1, 4), 6)
    player.tap("z")
    assert player.cell == (0, 0)


def test_a_turn_settles_with_no_window_and_refuses_an_unknown_key():
    game = Cliff()
    game.turn(world := game.start(), Direction.RIGHT)
    assert world.cells(1) == [(1, 4)]
    with pytest.raises(InvalidValue, match="'up' is neither"):
        game.turn(world, "up")


class Belted(Walk):
    """A belt below the cell on the player's right carries it back up."""

    settles = True

    def start(self):
        world = super().start()
        world.spawn(Position(1, 1), ForceField(Direction.UP))
        world.spawn(Position(0, 0), Sensor())
        return world


def played(pygame, game, *keys, **options):
    player = Player(pygame, game, **options)
    for key in keys:
        player.key(pygame.KEYDOWN, key)
        player.key(pygame.KEYUP, key)
        player.wait(0.6)
    return player.loop


@pytest.mark.parametrize(
    ("keys", "cell"),
    [
        ("RIGHT DOWN z", (0, 0)),
        ("RIGHT RIGHT z DOWN y", (2, 0)),
        ("LEFT RIGHT z z y", (1, 0)),
        ("RIGHT p DOWN PERIOD z", (1, 0)),
    ],
)
def test_a_turn_takes_an_undo_only_if_it_ends_elsewhere_than_it_began(pygame, keys, cell):
    assert played(pygame, Belted(), *keys.split()).world.get(1, Position) == cell


def test_a_turn_that_changes_nothing_in_its_first_tick_can_be_undone(pygame):
    class Fuse(System):
        def update(self, world):
            if world.tick == 1:
                world.despawn(2)

    class Slow(Walk):
        settles = True

        def start(self):
            world = super().start()
            world.systems = Systems([*physics("flow"), Fuse()])
            return world

    assert [2 in played(pygame, Slow(), *keys).world for keys in (["LEFT"], ["LEFT", "z"])] == [
        False,
        True,
    ]


def test_a_save_that_the_game_could_not_load_leaves_the_last_one(pygame, tmp_path):
    class Picks(Walk):
        def press(self, world, key):
            world.add(1, type("Key", (), {})())

    loop = played(pygame, Picks(), "RIGHT", "F5", "f", "RIGHT", "F5", "F9", save_folder=tmp_path)
    assert (loop.world.get(1, Position), len(loop.world.components(1))) == ((1, 0), 3)


def test_a_game_may_keep_a_pygame_colour_in_its_state(pygame, tmp_path):
    class Tinted(Walk):
        def press(self, world, key):
            world.add(1, pygame.Color("red"))

    loop = played(pygame, Tinted(), "f", "RIGHT", "F5", "r", "F9", save_folder=tmp_path)
    assert loop.world.query(pygame.Color, Position) == [(1, (pygame.Color("red"), (1, 0)))]
