from dataclasses import dataclass

import pytest

from jostle.components import Body, Direction, Force, Position
from jostle.engine import InvalidValue, NotFound, System
from jostle.engine.levels import Piece
from jostle.systems.testing import Scene, assert_steps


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
    scene = assert_steps(">*  D D", " >$ D D", " .>$D D", legend=legend)
    assert len(scene.all("D")) == 2
    scene.world.add(scene[">"], Position(0, 0))
    scene.world.add(scene["$"], Position(1, 0))
    scene.expect(">*  D D")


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
