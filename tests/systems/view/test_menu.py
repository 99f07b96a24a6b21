"""The menu of levels, and the wins that it remembers."""

import json

import pytest
from walking import Session, Walk

from jostle.components import Look, Position
from jostle.engine import InvalidValue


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
