"""The command on a user's `.py` file, and `jostle new`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from jostle.demos import user_code


@pytest.fixture
def game(jostle, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    assert jostle("new", "my crates").status == 0
    yield Path("my crates", "game.py")
    user_code.forget_modules("my crates/game.py")


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_new_game_passes_its_own_tests_and_overwrites_nothing(jostle, game):
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=game.parent, capture_output=True
    )
    assert b"3 passed" in ran.stdout and "class MyCratesGame(" in game.read_text()
    game.unlink()
    again = jostle("new", "my crates")
    assert (again.status, game.exists()) == (2, False) and "exists already" in again.err


def test_every_command_takes_the_game(jostle, game):
    assert "2 solved, 0 not solved" in jostle("verify", game).out
    assert jostle("info", game).out.splitlines()[1] == "   1    8 x 5    First push"
    assert jostle("run", game, "--solution").out.splitlines()[2::3] == [
        "#   @* #",
        "solved after 3 moves",
    ]
    ran = jostle("solve", game, "--all", "--json")
    assert (ran.status, [x["moves"] for x in json.loads(ran.out)["levels"]]) == (0, [3, 17])
    change(game.with_name("levels.toml"), "#@ $ . #", "#$@  . #")
    ran = jostle("solve", game, "--all")
    assert ran.status == 1 and ["no solution" in line for line in ran.out.splitlines()] == [
        True,
        False,
    ]
    assert jostle("verify", game).status == 1


@pytest.mark.compiled
def test_processes_share_the_search_of_a_users_game(jostle, game):
    change(
        game.with_name("levels.toml"),
        "#      #\n#@ $ . #\n#      #",
        "#  .   #\n#@ $ $ #\n#      #\n#     .#",
    )
    assert jostle("solve", game, "--jobs", 2) == jostle("solve", game)


def test_verify_replays_a_recording_and_names_the_turn_that_differs(jostle, game):
    pygame = pytest.importorskip("pygame")
    from desk import Desk

    from jostle.systems.view import Loop

    pygame.display.init()
    Desk(pygame, Loop(user_code.levels_in(str(game)), record="bug.jsonl")).tap("d", "d", "z", "w")
    assert jostle("verify", game, "--recording", "bug.jsonl")[:2] == (
        0,
        "3 turns came out as recorded\n",
    )
    change(game, "strength=2", "strength=0")
    ran = jostle("verify", game, "--recording", "bug.jsonl")
    assert ran[:2] == (1, "turn 2 differs: Direction.RIGHT in level 1, 'First push'\n")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "way, strength=2)",
            "way, strength=1 // 0)",
            "game.py:29: ZeroDivisionError: integer division",
        ),
        ("way, strength=2)", "(2, 0))", "game.py:29: step must lead"),
        ("class Goal: ...", "class Goal ...", "game.py:12: SyntaxError: "),
        ('"levels.toml"', '"gone.toml"', "game.py:36: gone.toml: No such file"),
        ("levels = ", "stages = ", "game.py: it has no list called levels"),
        ('.levels_from("levels.toml")', "", "game.py: levels is <class"),
        ("world, way):", "world):", "game.py: TypeError: "),
        (
            'if __name__ == "__main__":\n    play(levels)',
            "raise SystemExit",
            "it exits when it is imported",
        ),
    ],
)
def test_an_error_is_shown_with_the_users_own_line(jostle, game, old, new, said):
    change(game, old, new)
    ran = jostle("verify", game)
    assert (ran.status, ran.out) == (2, "") and said in ran.err and "Traceback" not in ran.err
    if re.match(r"game.py:\d", said):
        assert new in ran.err.splitlines()[1]


def test_an_error_in_another_of_the_games_modules_is_shown_there(jostle, game):
    game.with_name("crate_rules.py").write_text("def boom():\n    return [][0]\n")
    change(
        game,
        "        player = ",
        "        import crate_rules; crate_rules.boom()\n        player = ",
    )
    assert jostle("solve", game).err.endswith(
        "crate_rules.py:2: IndexError: list index out of range\n    return [][0]\n"
    )


def test_an_unknown_key_in_a_solution_is_named(jostle, game):
    change(game.with_name("levels.toml"), '"RRR"', '"R[x]"')
    ran = jostle("verify", game)
    assert ran.status == 2 and "move 2 is the unknown key [x]" in ran.err


def test_no_level_file_makes_the_command_run_code(jostle):
    Path("trap.py").write_text("open('sprung', 'w')")
    for name in "trap", "trap.py":
        Path("a.toml").write_text(f'game = "{name}"\nmap = "."')
        assert jostle("run", "a.toml").status == 0
    assert not Path("sprung").exists()


@pytest.mark.parametrize("command", [["solve"], ["verify"], ["run", "--moves", "R"]])
@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("outcome = lambda *_: True", 'outcome must return "won", "lost" or None, not True'),
        ("start = lambda *_: None", "start must return a World"),
        ("turn = lambda *_: __import__('sys').exit()", "SystemExit"),
    ],
)
def test_a_slip_in_a_games_method_is_named(jostle, game, command, method, cause):
    game.write_text(f"{game.read_text()}\nMyCratesGame.{method}\n")
    ran = jostle(command[0], game, *command[1:])
    assert ran.status == 2 and cause in ran.err
