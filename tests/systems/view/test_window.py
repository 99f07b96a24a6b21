"""The window's size, and its fonts."""

import pytest
from walking import Walk

from jostle.engine import FileError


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
