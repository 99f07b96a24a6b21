"""Sprites, hooks, the menu, keyboards, pads, fonts, sounds and GIFs."""

import json

import numpy as np
import pytest

from jostle.components import Body, Direction, Force, Look, Position, Shape
from jostle.demos.base import LEVELS
from jostle.engine import FileError, InvalidType, InvalidValue, World
from jostle.systems import physics, view
from jostle.systems.view import Game, Sound, Sprite

UP, DOWN, LEFT, RIGHT = Direction
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


class Walk(Game):
    """The player starts at (0, 0), and wins at x = 2."""

    bounds = (-3, -3, 4, 3)

    def __init__(self, title="Walk", **attributes):
        vars(self).update(attributes, title=title)

    def start(self):
        world = World(physics())
        world.spawn(Position(0, 0), Body(), Look(sprite="hero" if self.sprites else None))
        return world

    def player(self, world):
        return 1

    def outcome(self, world):
        return "won" if world.get(1, Position).x >= 2 else None


class Session:
    def __init__(self, pygame, games, **options):
        self.pygame, self.loop = pygame, view.Loop(games, **options)
        self.surface = pygame.Surface((640, 480))
        self.wait(0)

    def wait(self, seconds=0.2):
        for _ in range(4):
            self.loop.update(seconds / 4)
        self.loop.draw(self.surface)

    def send(self, kind, **fields):
        self.loop.handle(self.pygame.event.Event(kind, **fields))

    def tap(self, *labels, place=None, mod=0):
        for label in labels:
            key = ord(label) if len(label) == 1 else getattr(self.pygame, f"K_{label}")
            scancode = getattr(self.pygame, f"KSCAN_{place}") if place else 0
            for kind in self.pygame.KEYDOWN, self.pygame.KEYUP:
                self.send(kind, key=key, scancode=scancode, mod=mod)
            self.wait()

    def at(self, x, y):
        column, row = self.loop.view.camera.to_screen((x, y))
        return self.surface.get_at((int(column), int(row) + 68))[:3]

    @property
    def cell(self):
        return self.loop.world.get(1, Position)


@pytest.fixture
def play(pygame, tmp_path):
    return lambda games, **options: Session(pygame, games, save_folder=tmp_path, **options)


@pytest.fixture
def strip(pygame):
    def made(*colours, size=(4, 4)):
        surface = pygame.Surface((size[0] * len(colours), size[1]))
        for k, colour in enumerate(colours):
            surface.fill(colour, (k * size[0], 0, *size))
        return surface

    return made


def test_a_sheet_is_animated_outside_the_state(play, strip):
    hero = Sprite(strip(RED, GREEN, BLUE), frame_size=(4, 4), frames=[2, 0], rate=2)
    session, colours = play(Walk(sprites={"hero": hero})), []
    before = session.loop.world.state_hash()
    for _ in range(3):
        colours.append(session.at(0.5, 0.5))
        session.wait(0.51)
    assert colours == [BLUE, RED, BLUE] and session.loop.world.state_hash() == before


def test_replacing_a_sprite_or_the_whole_table_takes_effect(play, strip):
    session = play(game := Walk(sprites={"hero": strip(RED)}))
    game.sprites["hero"] = strip(GREEN)
    session.wait()
    assert session.at(0.5, 0.5) == GREEN
    game.sprites = {"hero": strip(BLUE)}
    session.wait()
    assert session.at(0.5, 0.5) == BLUE


def test_a_tall_sprite_stands_on_its_cell_in_front_of_what_is_behind(play, strip):
    tall = {"hero": Sprite(strip(RED, size=(4, 8))), "tree": Sprite(strip(GREEN, size=(4, 8)))}
    session = play(Walk(sprites=tall))
    session.loop.world.spawn(Position(0, -1), Body(), Look(sprite="tree"))
    session.wait()
    assert [session.at(0.5, y) for y in (0.9, -0.9, -1.9)] == [RED, RED, GREEN]


def test_a_sprite_may_span_a_shape_and_turn_to_its_heading(play, strip):
    session = play(Walk(sprites={"hero": Sprite(strip(RED, GREEN), size=(1, 1), turns=True)}))
    assert session.at(0.8, 0.5) == GREEN
    session.loop.world.add(1, Force(UP, 0))
    session.wait()
    assert (session.at(0.5, 0.2), session.at(0.5, 0.8)) == (GREEN, RED)
    session.loop.game.sprites = {"hero": Sprite(strip(RED, GREEN), size=(2, 1), once=True)}
    session.loop.world.add(1, Shape.rectangle(2, 1))
    session.wait()
    assert [session.at(x, 0.5) for x in (0.1, 0.9, 1.1, 1.9)] == [RED, RED, GREEN, GREEN]


@pytest.mark.parametrize(("z", "on_top"), [(0, RED), (1, GREEN)])
def test_a_non_body_can_be_drawn_above_a_body(play, strip, z, on_top):
    session = play(Walk(sprites={"hero": strip(RED)}))
    session.loop.world.spawn(Position(0, 0), Look(GREEN, figure="disc", z=z))
    session.wait()
    assert session.at(0.5, 0.5) == on_top


def test_the_hooks_draw_under_the_world_and_choose_images(play, strip):
    seen = []

    class Hooked(Walk):
        def draw_under_world(self, world, canvas):
            canvas.image((1, 0.5), strip(BLUE), size=(4, 1))

        def image_for_entity(self, world, entity, moment):
            seen.append((moment.step, moment.facing))
            return strip(RED)

        def annotate(self, world, canvas):
            seen.append(canvas.center_of(1))

    session = play(Hooked(rate=1))
    assert (session.at(0.5, 0.5), session.at(1.5, 0.5)) == (RED, BLUE)
    session.wait(0.9)
    session.tap("DOWN")
    session.wait(0.4)
    session.wait(1)
    assert seen[-4:] == [(DOWN, DOWN), pytest.approx((0.5, 1.0)), (None, DOWN), (0.5, 1.5)]


def test_only_a_live_tick_is_heard(play):
    heard = []
    session = play(game := Walk(after_live_tick=lambda world, report: heard.append(report.moves)))
    session.tap("LEFT", "z", "y", "r", "UP")
    game.turn(game.start(), DOWN)
    assert heard == [{1: LEFT}, {1: UP}]


def test_the_menu_remembers_wins_from_one_run_to_the_next(play, pygame, tmp_path):
    def greens(session):
        return (pygame.surfarray.array3d(session.surface) == Look("green").color).all(axis=2).sum()

    session = play([Walk("One"), Walk("Two"), Walk("Three")])
    session.tap("m")
    assert not greens(session)
    session.tap("RIGHT", "RETURN", "RIGHT", "RIGHT")
    assert json.loads((tmp_path / "one.progress.json").read_text())["won"] == [[2, "Two"]]
    session = play([Walk("One"), Walk("Two"), Walk("Three")])
    session.tap("m")
    assert greens(session) > 20
    session.send(pygame.MOUSEBUTTONDOWN, pos=(60, 175), button=1)
    assert session.loop.level_index == 2
    session.tap("m", "ESCAPE")
    assert session.loop.running


def test_a_damaged_list_of_wins_is_set_aside_and_a_bad_folder_is_no_crash(play, pygame, tmp_path):
    (tmp_path / "one.progress.json").write_text("{")
    play([Walk("One"), Walk()]).tap("RIGHT", "RIGHT")
    assert (tmp_path / "one.progress.damaged").read_text() == "{"
    session = Session(pygame, [Walk("One"), Walk()], save_folder=tmp_path / "one.progress.json")
    session.tap("RIGHT", "RIGHT", "RETURN")
    assert session.loop.level_index == 1


def test_a_game_jumps_to_a_level(play):
    def stairs(world):
        return 2 if world.get(1, Position).y else None

    session = play([Walk(level_to_jump_to=stairs), Walk(), Walk("Cellar")])
    session.tap("LEFT")
    assert session.loop.level_index == 0
    session.tap("DOWN")
    assert (session.loop.game.title, session.cell) == ("Cellar", (0, 0))
    with pytest.raises(InvalidValue, match="index"):
        session.loop.jump_to_level(3)


@pytest.mark.parametrize(
    "labels",
    ["wzr", "\u0446\u044f\u043a", "zwr", "\u03c2\u03b6\u03c1"],
    ids=["US", "Russian", "French", "Greek"],
)
def test_the_places_of_w_z_and_r_move_undo_and_restart(play, labels):
    session, (up, undo, restart) = play(Walk()), labels
    session.tap(up, up, place="W")
    session.tap(undo, place="Z")
    assert session.cell == (0, -1)
    session.tap(restart, place="R")
    assert session.cell == (0, 0)


def test_other_letters_go_by_their_labels_and_there_are_keys_that_need_none(play, pygame):
    pressed = []
    session = play(Walk(keys={"f": "fire"}, press=lambda world, key: pressed.append(key)))
    session.tap("UP", "UP", "UP")
    session.tap("z", place="Y")  # German
    session.tap("z", place="W", mod=pygame.KMOD_LCTRL)  # French
    session.tap("BACKSPACE", place="BACKSPACE")
    assert session.cell == (0, 0)
    session.tap("\u0430", place="F")
    scale = session.loop.view.camera.scale
    session.tap("KP_PLUS", place="KP_PLUS")
    assert pressed == ["f"] and session.loop.view.camera.scale > scale


def test_a_pad_moves_repeats_undoes_and_opens_the_menu(play, pygame):
    session = play([Walk(), Walk()])
    for value in (0, 1), (0, 0):
        session.send(pygame.JOYHATMOTION, instance_id=0, hat=0, value=value)
        session.wait()
    for value in -0.3, -0.7, -0.5, -0.65, 0:  # a stick that wavers presses once
        session.send(pygame.JOYAXISMOTION, instance_id=0, axis=0, value=value)
    session.wait()
    assert session.cell == (-1, -1)
    session.send(pygame.CONTROLLERBUTTONDOWN, instance_id=1, button=pygame.CONTROLLER_BUTTON_B)
    session.send(pygame.CONTROLLERBUTTONUP, instance_id=1, button=pygame.CONTROLLER_BUTTON_B)
    assert session.cell == (0, -1)
    session.send(pygame.CONTROLLERAXISMOTION, instance_id=1, axis=1, value=30000)
    session.wait(1)
    session.send(pygame.JOYDEVICEREMOVED, instance_id=1)
    session.wait()
    stopped = session.cell
    session.wait(1)
    assert session.cell == stopped and stopped.y > 1
    for button in "START", "DPAD_RIGHT", "A":
        number = getattr(pygame, f"CONTROLLER_BUTTON_{button}")
        session.send(pygame.CONTROLLERBUTTONDOWN, instance_id=1, button=number)
    assert session.loop.level_index == 1


def test_the_help_names_the_arrows_for_a_game_that_has_moves_but_no_player(play, pygame):
    class Still(Game):
        start = Walk.start

    class Tilts(Still):
        def move(self, world, direction):
            pass

    bars = [pygame.surfarray.array3d(play(x).surface)[:, -40:] for x in (Walk(), Tilts(), Still())]
    assert (bars[0] == bars[1]).all() and (bars[0] != bars[2]).any()


@pytest.mark.parametrize(
    ("desktop", "size", "scale"),
    [
        ((1280, 720), (1120, 633), 1),
        ((1920, 1080), (1120, 760), 1),
        ((3840, 2160), (2240, 1520), 2),
    ],
)
def test_the_window_fits_the_desktop(pygame, desktop, size, scale):
    from jostle.systems.view._output.window import fitted_window

    assert fitted_window((1120, 760), desktop) == (size, scale)


def heading(session):
    return session.pygame.surfarray.array3d(session.surface)[:, :68]


def test_a_game_chooses_its_font(play, pygame):
    if not (font := pygame.font.match_font("dejavuserif,timesnewroman")):
        pytest.skip("this system has neither font")
    assert (heading(play(Walk())) != heading(play(Walk(lettering_font=font)))).any()
    assert (heading(play(Walk())) == heading(play(Walk(lettering_font="No Such Font")))).all()
    with pytest.raises(FileError, match="no such font"):
        play(Walk(lettering_font="fonts/gone.ttf"))


def test_chinese_titles_are_not_all_the_same_boxes(play, pygame):
    if not pygame.font.match_font("notosanscjksc,notosanscjkjp,microsoftyahei,pingfangsc"):
        pytest.skip("this system has no Chinese font")
    assert (heading(play(Walk("\u4ed3\u5e93"))) != heading(play(Walk("\u5c71\u5ddd")))).any()


def test_a_sound_plays_or_is_silent_without_a_device(pygame, monkeypatch):
    assert Sound(LEVELS / "art-chime.wav").play() and pygame.mixer.get_busy()
    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "none of them")
    assert Sound(LEVELS / "art-chime.wav").play() is False
    with pytest.raises(FileError, match="no such sound"):
        Sound("gone.wav").play()


def test_a_gif_shows_the_moves_in_order(pygame, strip, tmp_path):
    image = pytest.importorskip("PIL.Image")
    view.save_gif(
        Walk(sprites={"hero": strip(RED)}), tmp_path / "a.gif", [RIGHT] * 2, size=(240, 240)
    )
    columns = []
    with image.open(tmp_path / "a.gif") as gif:
        for frame in range(gif.n_frames):
            gif.seek(frame)
            is_red = (abs(np.asarray(gif.convert("RGB"), int) - RED) < 9).all(axis=2)
            columns.append(np.argwhere(is_red)[:, 1].mean())
    assert len(columns) >= 8 and columns == sorted(set(columns))


@pytest.mark.parametrize(
    "options",
    [{"image": 3}, {"frames": []}, {"frame_size": (0, 4)}, {"size": (1, 99)}, {"rate": -1}],
)
def test_a_bad_sprite_is_refused_when_it_is_made(options):
    with pytest.raises((InvalidType, InvalidValue)):
        Sprite(**{"image": "a.png"} | options)


def test_a_key_is_let_go_even_if_ctrl_was_let_go_first(play, pygame):
    session = play(Walk())
    session.tap("UP", "UP", "UP")
    session.send(pygame.KEYDOWN, key=pygame.K_z, scancode=pygame.KSCAN_W, mod=pygame.KMOD_LCTRL)
    session.send(pygame.KEYUP, key=pygame.K_z, scancode=pygame.KSCAN_W, mod=0)
    session.wait(2)
    assert session.cell == (0, -2)


def test_a_games_own_z_leaves_backspace_and_the_pad_to_undo(play, pygame):
    pressed = []
    session = play(Walk(keys={"z": "zap"}, press=lambda world, key: pressed.append(key)))
    session.tap("UP", "UP", "z", "BACKSPACE")
    session.send(pygame.JOYBUTTONDOWN, instance_id=0, button=1)
    assert (pressed, session.cell) == (["z"], (0, 0))


def test_a_tall_sprite_shows_from_off_screen_and_rises_out_of_the_fog(play, strip):
    tall = {"hero": Sprite(strip(RED, size=(4, 8))), "tower": Sprite(strip(GREEN, size=(4, 40)))}
    session = play(Walk(sprites=tall, fog_cells_in_sight=lambda world: [(0, 0), (2, 0)]))
    assert session.at(0.5, -0.5) == RED
    session.loop.world.spawn(Position(2, 9), Look(sprite="tower"))
    session.wait()
    assert session.at(2.5, 0.5) == GREEN != session.at(2.5, 1.5)


@pytest.mark.parametrize(("rate", "ticks"), [(60, 60), (10, 4), (0.5, 1)])
def test_a_gif_keeps_a_games_own_pace_and_stops_at_its_ending(pygame, rate, ticks, tmp_path):
    image = pytest.importorskip("PIL.Image")
    game = Walk(rate=rate, outcome=lambda world: "lost" if world.tick >= ticks else None)
    view.save_gif(game, tmp_path / "a.gif", [UP, DOWN] * 99, size=(64, 128))
    with image.open(tmp_path / "a.gif") as gif:
        lengths = [gif.seek(k) or gif.info["duration"] for k in range(gif.n_frames)]
    assert sum(lengths) - 2500 == 1000 * ticks / rate
