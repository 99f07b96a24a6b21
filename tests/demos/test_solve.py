"""`jostle solve` on level files."""

import json
import random

import pytest

from jostle.components import Body, Direction, Piston, Position
from jostle.demos.base import LEVELS, Goal, Player
from jostle.demos.sokoban import Box, Sokoban
from jostle.demos.solver import solve
from jostle.engine.levels import Piece, TextLevel, parse_sokoban

FALLING = """
gravity = "down"
map = '''
@..
#..
#..
#g#
###
'''
[legend]
"." = {}
"#" = { Body = { static = true } }
"@" = { Body = {}, Player = {} }
"g" = { Goal = {} }
"""


class EveryBoxItsOwn(Sokoban):
    def fingerprint(self, world):
        return repr(world.query(Position))


@pytest.mark.compiled
def test_taking_boxes_to_be_alike_changes_no_answer():
    rng, lengths = random.Random(4), []
    for _ in range(20):
        cells = rng.sample("@$$..#" + " " * 10, 16)
        rows = ["#" + "".join(cells[at : at + 4]) + "#" for at in range(0, 16, 4)]
        (level,) = parse_sokoban("\n".join(["######", *rows, "######"])).levels
        quick, slow = solve(Sokoban(level)), solve(EveryBoxItsOwn(level))
        assert quick == slow
        lengths.append(quick and len(quick))
    assert None in lengths and len(set(lengths)) > 2


@pytest.mark.parametrize(
    "name",
    [
        "sokoban-1-loading-bay",
        pytest.param("lasers-1-first-light", marks=pytest.mark.compiled),
        "falling",
    ],
)
def test_what_solve_finds_run_wins(jostle, tmp_path, name):
    path = LEVELS / f"{name}.toml"
    if name == "falling":
        (path := tmp_path / "falling.toml").write_text(FALLING)
    status, out, _ = jostle("solve", path, "--json")
    answer = json.loads(out)
    assert (status, answer["solved"], answer["moves"]) == (0, True, len(answer["solution"]))
    assert json.loads(jostle("run", path, "--moves", answer["solution"], "--json").out)["solved"]


def test_solve_tells_no_way_from_giving_up(jostle, tmp_path):
    text = "#####/#$@.#/#####//#######/#@ $ .#/#######".replace("/", "\n")
    (tmp_path / "two.sok").write_text(text)
    status, out, _ = jostle("solve", "two.sok", "--json")
    assert (status, json.loads(out)["solved"]) == (1, False)
    assert jostle("solve", "two.sok", "--level", 2).out.splitlines()[0] == "RRR"
    status, out, _ = jostle("solve", "two.sok", "--level", 2, "--max-states", 1, "--json")
    assert (status, json.loads(out)["solved"]) == (1, None)


def test_a_level_with_no_goal_is_bad_input(jostle):
    status, out, err = jostle("solve", LEVELS / "factory.toml")
    assert (status, out) == (2, "") and "no goal" in err


def test_boxes_that_differ_are_not_alike_and_a_levels_pistons_work():
    legend = {
        "#": Piece(Body(static=True), join="all"),
        "@": [Body(), Player()],
        "a": [Body(resistance=1, layer=2), Box()],
        "b": [Body(resistance=1), Box()],
    }
    legend |= {
        ".": Goal(),
        "p": [Body(static=True), Piston(Direction.RIGHT, active=True, strength=2)],
    }
    one = Sokoban(TextLevel("#@ab..", legend))
    swapped = one.start()
    swapped.place(swapped.ids(Box), swapped.positions(swapped.ids(Box))[::-1])
    assert one.fingerprint(swapped) != one.fingerprint(one.start())
    assert solve(Sokoban(TextLevel("pb.\n#@#", legend)), moves=".") == "."
