"""How keys, clicks and pads become actions."""

import ctypes
from pathlib import Path

import pytest
from sample_games import Player, Pull

from jostle import Body, Direction, GridGame, Look, Position, World, physics
from jostle.demos.common import LEVELS
from jostle.engine import InvalidType, InvalidValue
from jostle.systems.view import Game, Sound

UP, DOWN, LEFT, RIGHT = Direction


class Logged(GridGame):
    legend, level = {"@": Body()}, "@.../...."
    ending = None

    def __init__(self, **attributes):
        super().__init__()
        vars(self).update(attributes, played=[], presses=[])

    def turn(self, world, action):
        self.played.append(action)
        world.resources["turns"] = len(self.played)

    def outcome(self, world):
        return self.ending


class Responding(Logged):
    def respond(self, world, press):
        self.presses.append(press[:2])
        return {"i": [], "mouse1": [("walk", press.cell)], "t": [UP, "twice"], "!": UP}.get(
            press.key
        )


def test_respond_hears_everything_first_and_its_actions_are_played(desk):
    desk = desk(game := Responding())
    desk.click(desk.pixel_of(2, 1))
    desk.tap("i", "t", "left")
    desk.send("CONTROLLERBUTTONDOWN", instance_id=7, button=0)
    desk.send("MOUSEBUTTONDOWN", pos=(0, 0), button=4)  # the wheel
    assert game.played == [("walk", (2, 1)), UP, "twice", LEFT, None]
    assert game.presses == [(key, (2, 1)) for key in ("mouse1", "i", "t", "left", "pad1 a")]
    desk.tap("z", "z")
    assert desk.loop.world.resources == {"turns": 3}
    with pytest.raises(InvalidType, match="respond must return a list"):
        desk.tap("!")


def test_after_the_end_the_game_still_hears_its_keys_but_no_arrow_moves(desk):
    desk = desk(game := Responding(ending="lost", keys={"n": "new game"}))
    desk.tap("left", "n")
    desk.key("KEYDOWN", "t")
    desk.wait(1)
    assert game.played == ["n", UP, "twice"]


def test_a_list_of_actions_stops_when_the_game_ends(desk):
    desk = desk(game := Pull("$+  "))
    desk.loop.play_actions([RIGHT] * 2)
    assert desk.loop.world.get(game.player(desk.loop.world), Position) == (2, 0)


def test_what_plays_a_turn_repeats_and_what_opens_a_menu_does_not(desk):
    desk = desk(game := Responding(keys={"y": "", "u": ""}))
    for key in "ityu":
        desk.key("KEYDOWN", key)
        desk.wait(1)
        desk.key("KEYUP", key)
    counts = [[key for key, _ in game.presses].count(key) for key in "ityu"]
    assert counts[0] == 1 and counts[1] >= 4 and counts[2] == counts[3] >= 7


class Steered(Logged):
    rate = 10

    def action_of_tick(self, world, held):
        return held


def test_a_tick_gets_what_is_held_and_what_was_tapped_oldest_first(desk):
    desk = desk(game := Steered())
    desk.key("KEYDOWN", "d")
    desk.tap("space", "left", "return")
    desk.send("JOYBUTTONDOWN", instance_id=3, button=0)
    desk.send("JOYHATMOTION", instance_id=5, hat=0, value=(-1, 0))
    desk.wait(0.15)
    desk.key("KEYUP", "d")
    desk.wait(0.1)
    desk.send("WINDOWFOCUSLOST")
    desk.wait(0.1)
    pads = "pad1 a", "pad2 left"
    assert game.played == [("d", "space", "left", "return", *pads), ("d", *pads), pads, ()]
    desk.tap("z")
    assert desk.loop.world.resources == {}


class Heard(Game):
    def __init__(self, **attributes):
        vars(self).update(attributes, heard=[])

    def start(self):
        return World()

    def press(self, world, key):
        self.heard.append((world.tick, key))

    move = press


def test_no_press_between_two_ticks_is_lost_or_long_delayed(desk):
    desk = desk(game := Heard(rate=10, keys=dict.fromkeys("fgh", "")))
    desk.tap(*"fghfgh", "up", "left")
    desk.wait(1)
    assert [key for _, key in game.heard] == [*"fghfgh", UP, LEFT]
    assert [tick for tick, _ in game.heard] == [0] * 6 + [1, 2]


@pytest.mark.parametrize("rate", [None, 10])
def test_keys_may_change_at_any_time(desk, rate):
    class Modal(Heard):
        def press(self, world, key):
            super().press(world, key)
            self.keys = {"i": "bag"}

    desk = desk(game := Modal(rate=rate, keys={"f": "use"}))
    desk.tap("f", "f")
    desk.wait(1)
    assert game.heard == [(0, "f")]


def test_a_key_that_cannot_be_pressed_gets_a_warning_also_later(desk):
    with pytest.warns(UserWarning, match="'pageup': did you mean 'page up'"):
        desk = desk(game := Heard(keys={"pageup": "", "[7]": "", "mouse1": ""}))
    game.keys = {"F": ""}
    with pytest.warns(UserWarning, match="'F': did you mean 'f'"):
        desk.tap("f")


def test_after_the_end_a_plain_games_keys_give_way_to_the_loops(desk):
    desk = desk(game := Heard(keys={"escape": "menu", "f": "fire"}, outcome=lambda world: "lost"))
    desk.tap("f", "escape", then=0.3)
    assert (game.heard, desk.loop.running) == ([], False)


def test_after_the_end_a_grid_games_press_hears_its_keys(desk):
    heard = []

    class Lost(GridGame):
        keys, outcome = {"escape": "menu"}, lambda self, world: "lost"

        def press(self, world, key):
            heard.append(key)

    (desk := desk(Lost())).tap("escape")
    assert (heard, desk.loop.running) == (["escape"], True)


@pytest.mark.parametrize("name", ["mouse 1", "pad1 z", "paddle"])
def test_a_misspelt_button_gets_a_warning(desk, name):
    with pytest.warns(UserWarning, match="can never be pressed") as warned:
        desk(Logged(keys=dict.fromkeys([name, "mouse3", "pad2 left shoulder"], "")))
    assert len(warned) == 1 and name in str(warned[0].message)


def test_an_event_that_respond_emits_is_heard(desk):
    class Clicking(Logged):
        def respond(self, world, press):
            world.emit("click")
            return []

        def on_event(self, world, event):
            self.presses.append(event)

    desk(game := Clicking()).tap("i", then=0.3)
    assert game.presses == ["click"]


@pytest.mark.parametrize(("period", "tick"), [(2, 2), (None, 0)])
def test_a_wait_takes_an_undo_in_a_game_that_states_a_period(desk, period, tick):
    class Ticking(GridGame):
        legend, level = {"@": Body()}, "@..."

    (game := Ticking()).period = period
    (desk := desk(game)).tap("right", "space", "space", "z")
    assert desk.loop.world.tick == tick


def test_zooming_out_stops_when_all_within_the_limits_is_seen(desk):
    desk = desk(Logged(camera_limits=lambda world: (0, 0, 20, 20), bounds=(0, 0, 20, 20)))
    camera, whole = desk.loop.view.camera, desk.loop.view.camera.scale
    for key in "=", "=", *"-" * 6:
        desk.tap(key)
        desk.picture()
    assert camera.scale == whole


def test_the_keypad_has_arrows_and_a_wait(desk):
    desk(game := Logged()).tap("[8]", "[2]", "[4]", "[6]", "[5]")
    assert game.played == [*Direction, None]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(("lean", "way"), [((0.79, 0.62), RIGHT), ((-0.62, -0.79), UP)])
def test_a_slanted_stick_walks_along_its_stronger_axis(desk, order, lean, way):
    desk = desk(game := Logged())
    for share in 0.3, 0.7, 1, 1:
        for axis in order:
            desk.send("JOYAXISMOTION", instance_id=0, axis=axis, value=lean[axis] * share)
        desk.wait(0.2)
    assert set(game.played) == {way} and len(game.played) > 1


def test_a_pad_that_was_plugged_in_before_the_loop_began_works(desk, pygame, monkeypatch):
    libraries = [*Path(pygame.__file__).parents[1].glob("pygame*.libs/libSDL2-2*")]
    if len(libraries) != 1:
        pytest.skip("the test needs SDL's own library, for a virtual pad")
    monkeypatch.setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    pygame.joystick.init()
    sdl = ctypes.CDLL(str(libraries[0]))
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(sdl.SDL_JoystickAttachVirtual(1, 6, 15, 0)))
    pygame.event.get()
    desk = desk(game := Logged())
    for is_down in 0, 1, 0:
        sdl.SDL_JoystickSetVirtualButton(pad, pygame.CONTROLLER_BUTTON_DPAD_RIGHT, is_down)
        desk.loop.frame(desk.surface, 0.01)
    assert game.played == [RIGHT]


def test_a_game_offers_only_its_commands_and_bars(desk, tmp_path):
    class Bare(Logged):
        commands = {"save"}

        def draw_hud(self, world, surface):
            surface.fill("red", (0, 0, 9, 9))

    desk = desk(game := Bare())
    desk.tap("up", "z", "r", "escape", "i", "f5")
    assert desk.loop.running and desk.loop.world.resources == {"turns": 1}
    assert len([*tmp_path.iterdir()]) == 1 and [*desk.picture()[0, 0]] == [255, 0, 0]
    assert desk.loop.view.camera.size == desk.surface.get_size()
    game.commands = {"undoo"}
    with pytest.raises(InvalidValue, match="did you mean 'undo'"):
        desk.picture()


def test_a_plain_game_may_use_the_new_hooks_names_for_its_own_ends(desk):
    names = "respond", "on_event", "draw_hud", "commands", "camera_limits", "action_of_tick"
    desk = desk(game := Heard(rate=10, **dict.fromkeys(names, 3)))
    desk.tap("up", then=0.3)
    desk.picture()
    desk.tap("z")
    assert game.heard == [(0, UP)] and desk.loop.world.tick == 0


class Wide(Game):
    bounds = (0, 0, 200, 200)

    def start(self):
        world = World(physics())
        world.spawn(Position(0, 0), Body(), Player())
        return world

    def player(self, world):
        return world.first(Player)


def test_the_camera_stays_within_the_level_and_goes_to_each_new_player(desk):
    desk = desk(Wide())
    world, camera = desk.loop.world, desk.loop.view.camera
    assert camera.visible[:2] == (0, 0)
    world.despawn(1)
    desk.picture()
    for cell in (150, 100), (900, 900):
        world.despawn_many(world.ids(Player))
        world.spawn(Position(*cell), Body(), Player())
        desk.picture()
        assert camera.center == (cell[0] + 0.5, cell[1] + 0.5)


@pytest.mark.parametrize("side", [5, 100])
def test_the_camera_goes_along_to_another_floor(desk, side):
    class Floors(GridGame):
        legend, level = {"@": [Body(), Look("red")]}, "@"

        def camera_limits(self, world):
            left = world.get(self.player(world), Position).x // 1000 * 1000
            return left, 0, left + side, side

        def turn(self, world, way):
            world.add(self.player(world), Position(1000, 0))

    desk = desk(Floors())
    desk.tap("up")
    picture = desk.picture()
    assert picture[desk.pixel_of(1000, 0)][0] > 200
    desk.loop.view.camera.pan((5000, 5000))
    desk.picture()
    assert desk.loop.view.camera.visible[2] > 1000 + min(side, 15)


def test_many_sounds_play_at_once(pygame):
    sound = Sound(LEVELS / "art-chime.wav")
    assert all(sound.play() for _ in range(20))
    assert (
        sum(pygame.mixer.Channel(k).get_busy() for k in range(pygame.mixer.get_num_channels()))
        == 20
    )


def test_the_window_turns_text_input_off(pygame, monkeypatch):
    from jostle.systems.view._output import window

    calls = []
    monkeypatch.setattr(window, "_INVISIBLE_DRIVERS", ())
    monkeypatch.setattr(
        pygame.key, "stop_text_input", lambda: calls.append(pygame.display.get_surface())
    )
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    window.play(Logged(), size=(64, 64))
    assert len(calls) == 1 and calls[0] is not None
