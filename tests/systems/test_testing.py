import warnings
from dataclasses import dataclass

import pytest

from jostle.components import Body, Direction, Force, Look, Position
from jostle.engine import InvalidValue, NotFound, System
from jostle.engine.levels import Piece
from jostle.systems.testing import HiddenEntityWarning, Scene, assert_steps


@dataclass
class Health:
    points: int


def test_a_failure_shows_both_boards_side_by_side():
    with pytest.raises(AssertionError) as failure:
        assert_steps(">o./..#", ">.o/..#")
    assert str(failure.value).splitlines()[1:] == [
        "expected   actual",
        ">.o        .>o   <-- differs",
        "..#        ..#",
    ]


def test_a_body_that_leaves_the_drawing_is_not_overlooked():
    with pytest.raises(AssertionError, match=r"\.\.\. +<\.\."):
        assert_steps("<.", "..")


def test_drawings_may_be_indented_blocks():
    scene = Scene("""
        >AA.
         A
    """)
    scene.step()
    assert str(scene) == ".>AA\n..A."


def test_the_drawing_follows_what_systems_change_and_spawn():
    class Meddle(System):
        def update(self, world):
            world.add(1, Force(Direction.LEFT, 5))
            world.get(2, Health).points -= 1
            world.spawn(Position(3, 0), Body(), Health(9))

    legend = {"h": [Body(), Health(3)], "*": [Health(0)]}
    scene = assert_steps(">hh.*", "<hhh*", systems=[Meddle()], legend=legend)
    assert [health.points for _, (health,) in scene.world.query(Health)] == [2, 3, 0, 9]


def test_a_levels_legend_means_the_same_in_a_scene():
    legend = {
        "$": Piece(Body(resistance=0), Health(1)),
        ".": Health(0),
        "*": "$.",
        "D": Body(weight=2),
    }
    with warnings.catch_warnings(action="error"):  # the last drawing shows the goal again
        scene = assert_steps(">*  D D", " >$ D D", " .>$D D", legend=legend)
    assert len(scene.all("D")) == 2
    scene.world.add(scene[">"], Position(0, 0))
    scene.world.add(scene["$"], Position(1, 0))
    scene.expect(">*  D D")


class Ghost:
    pass


@pytest.mark.parametrize("look", [[], [Look(z=1)], [Look(z=-1)]])
@pytest.mark.parametrize("cover", "h#")
def test_an_entity_that_has_gone_under_another_is_not_taken_for_gone(cover, look):
    scene = Scene(f"g{cover}", legend={"g": [Ghost(), *look], "h": Health(1)})
    scene.world.add(scene["g"], Position(1, 0))
    fault = r"'g' lies hidden|'g' is on top|\.g +<-- differs"
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises((AssertionError, HiddenEntityWarning), match=fault),
    ):
        scene.expect(f".{cover}")
    with pytest.raises(AssertionError, match=fault):
        scene.expect(f".{cover}", under="")
    scene.world.despawn(scene["g"])
    scene.expect(f".{cover}", under="")


class Drift(System):
    def update(self, world):
        for ghost, (cell, _) in world.query(Position, Ghost):
            world.report.claims.place([ghost], [cell + Direction.RIGHT])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("look", [[], [Look(z=1)]])
@pytest.mark.parametrize("cover", "h#")
def test_an_entity_may_pass_under_another_if_it_is_seen_again(cover, look):
    legend = {"g": [Ghost(), *look], "h": Health(1)}
    assert_steps(f"g{cover}.", f".{cover}.", f".{cover}g", systems=[Drift()], legend=legend)


def test_a_ghost_in_a_wall_passes_with_a_warning_that_points_at_the_test():
    scene = Scene("g#", [Drift()], legend={"g": Ghost()})
    scene.step()
    with pytest.warns(HiddenEntityWarning, match="'g' lies hidden under '#'") as warned:
        scene.expect(".#")
        assert_steps("g#", ".#", systems=[Drift()], legend={"g": Ghost()})
    assert [warning.filename for warning in warned] == [__file__] * 2


def test_an_entity_that_is_on_top_must_be_drawn():
    legend = {"g": [Ghost(), Look(z=1)], "h": Health(1)}
    with pytest.raises(AssertionError, match=r"'g' is on top of 'h' at \(1, 0\) after 1 tick,"):
        assert_steps("gh", ".h", systems=[Drift()], legend=legend)
    scene = assert_steps("gh", ".g", systems=[Drift()], legend=legend, under=".h")
    with pytest.raises(AssertionError, match="'g' is on top"):
        scene.expect(".h")


def test_assert_steps_checks_what_is_hidden_in_each_tick():
    key = {"k": Health(1)}
    with pytest.warns(HiddenEntityWarning, match="'k' lies hidden under '>'"):
        assert_steps(">k", ".>", legend=key)
    with pytest.raises(AssertionError, match="what lies under the board differs after 1 tick"):
        assert_steps(">k.", ".>.", ".k>", legend=key, under="")
    assert_steps(">k.", ".>.", ".k>", legend=key, under=[".k", ""])
    assert_steps(">k#", ".>#", ".>#", legend=key, under=".k")
    with pytest.raises(InvalidValue, match="each of the 2 drawings of the result, but has 1"):
        assert_steps(">k.", ".>.", ".k>", legend=key, under=[".k"])


def test_what_a_body_covers_is_drawn_or_warned_of():
    scene = Scene(">h", legend={"h": Health(1)})
    scene.step()
    scene.expect(".>", under=".h")
    with pytest.warns(UserWarning, match="'h' lies hidden under '>'"):
        scene.expect(".>")
    with pytest.raises(AssertionError, match="what lies under the board differs after 1 tick\n"):
        scene.expect(".>", under="")
    scene.world.spawn(Position(1, 0), Health(1))
    with pytest.raises(AssertionError, match="'h' lies hidden"):
        scene.expect(".>", under=".h")
    scene.expect(".>", under=[".h", ".h"])


def test_a_character_for_a_pile_does_not_hide_a_second_of_one_kind():
    scene = Scene("*h", legend={"h": Health(1), "$": Body(), "*": "$h"})
    scene.world.add(scene.all("h")[1], Position(0, 0))
    with pytest.warns(UserWarning, match="'h' lies hidden under '\\*'"):
        scene.expect("*.")


def test_a_capital_of_the_legend_shows_that_it_has_changed():
    scene = Scene("D", legend={"D": [Body(), Health(1)], "d": [Health(1)]})
    scene.world.remove(1, Body)
    scene.expect("d")


def test_a_legend_may_take_over_the_slash():
    assert Scene("/.\n./", legend={"/": Body()}).all("/") == [1, 2]


def test_mistakes_in_a_test_are_named():
    with pytest.raises(InvalidValue, match=r"'\$' at \(1, 0\)"):
        Scene("o$")
    with pytest.raises(NotFound, match="2 entities"):
        Scene("oo")["o"]
    with pytest.raises(InvalidValue, match="check nothing"):
        assert_steps("o")


def test_two_of_a_kind_in_one_cell_pass_as_one_with_a_warning():
    scene = Scene("hh.", legend={"h": Health(1)})
    scene.world.place(scene.all("h"), [(2, 0)] * 2)
    with pytest.warns(UserWarning, match="'h' lies hidden under 'h'"):
        scene.expect("..h")
