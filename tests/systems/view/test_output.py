"""Sounds and GIFs."""

import numpy as np
import pytest
from walking import Walk

from jostle.components import Direction
from jostle.demos.base import LEVELS
from jostle.engine import FileError
from jostle.systems import view
from jostle.systems.view import Sound

UP, DOWN, LEFT, RIGHT = Direction
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


def test_only_a_live_tick_is_heard(play):
    heard = []
    session = play(game := Walk(after_live_tick=lambda world, report: heard.append(report.moves)))
    session.tap("LEFT", "z", "y", "r", "UP")
    game.turn(game.start(), DOWN)
    assert heard == [{1: LEFT}, {1: UP}]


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


@pytest.mark.parametrize(("rate", "ticks"), [(60, 60), (10, 4), (0.5, 1)])
def test_a_gif_keeps_a_games_own_pace_and_stops_at_its_ending(pygame, rate, ticks, tmp_path):
    image = pytest.importorskip("PIL.Image")
    game = Walk(rate=rate, outcome=lambda world: "lost" if world.tick >= ticks else None)
    view.save_gif(game, tmp_path / "a.gif", [UP, DOWN] * 99, size=(64, 128))
    with image.open(tmp_path / "a.gif") as gif:
        lengths = [gif.seek(k) or gif.info["duration"] for k in range(gif.n_frames)]
    assert sum(lengths) - 2500 == 1000 * ticks / rate
