"""The loop's own commands, on any layout of keyboard and on a pad."""

import pytest
from walking import Walk

from jostle.components import Direction
from jostle.systems.view import Game

UP, DOWN, LEFT, RIGHT = Direction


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
