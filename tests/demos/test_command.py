import json
import subprocess
import sys
from pathlib import Path

import pytest

from jostle.demos.base import LEVELS
from jostle.demos.cli import _terminal

CORRIDOR = "Corridor\n\n######\n#@$ .#\n######\n"
YARD = """<map orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
 <tileset firstgid="1" tilewidth="8" tileheight="8"/>
 <layer name="Grass" width="4" height="2"><data encoding="csv">1,1,1,1,1,1,1,1</data></layer>
 <layer name="Walls" width="4" height="2"><data encoding="csv">0,0,0,1,1,1,1,1</data></layer>
 <objectgroup name="Things"><object type="Player" width="8" height="8"/></objectgroup>
</map>"""
DROP = """gravity = "down"
map = '''
@$
## #
##.#
####
'''
[legend]
"#" = { Body = { static = true } }
"@" = { Body = {}, Player = { lives = 3 } }
"$" = { Body = {}, Treasure = { worth = 5 } }
"." = { Goal = {} }
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_every_published_solution_is_replayed(jostle, published):
    ran = jostle("verify", published / "sokoban" / "solved.sok", "--json")
    expected = json.loads((published / "sokoban" / "solved.expected.json").read_text())
    assert (ran.status, json.loads(ran.out)["levels"]) == (0, expected)


@pytest.mark.parametrize(
    ("solution", "status", "solved", "pushes"),
    [("RR", 0, True, 2), ("rr", 0, True, 2), ("Rl", 1, False, 1), ("", 0, None, 0)],
)
def test_verify(jostle, write, solution, status, solved, pushes):
    text = CORRIDOR + (f"\nSolution\n{solution}\n" if solution else "")
    ran = jostle("verify", write("a.sok", text), "--json")
    level = {"title": "Corridor", "solved": solved, "moves": len(solution), "pushes": pushes}
    assert (ran.status, json.loads(ran.out)) == (status, {"levels": [level]})


def test_verify_reads_a_solution_file_beside_the_levels(jostle, write):
    write("a.sol", "2r\n")
    assert "1 solved, 0 not solved" in jostle("verify", write("a.sok", CORRIDOR)).out


def test_verify_fails_a_malformed_solution(jostle, write):
    ran = jostle("verify", write("a.sok", CORRIDOR + "\nSolution\n2(RR\n"))
    assert ran.status == 1 and "a.sok:8" in ran.err


def test_verify_takes_a_toml_level(jostle):
    assert "1 solved" in jostle("verify", LEVELS / "lasers-4-doorstop.toml").out


def test_run_prints_a_sokoban_board(jostle, write):
    ran = jostle("run", write("a.sok", CORRIDOR), "--moves", "2R", "--ticks", 3, "--json")
    board = ["######", "#  @*#", "######"]
    assert json.loads(ran.out) == {"solved": True, "ticks": 5, "board": board}
    assert jostle("run", "a.sok").out.splitlines()[:3] == CORRIDOR.splitlines()[2:]


def test_run_takes_another_games_toml_level(jostle, write):
    ran = jostle("run", write("a.toml", DROP), "--moves", "R", "--ticks", 2, "--json")
    board = [" @", "## #", "##$#", "####"]
    assert json.loads(ran.out) == {"solved": True, "ticks": 3, "board": board}
    assert "Treasure" in ran.err


def test_run_finds_a_tiled_maps_walls_and_player(jostle, write):
    assert jostle("run", write("a.tmx", YARD), "--moves", "RRRR").out.startswith("  @#\n####\n")
    assert jostle("run", "a.tmx", "--solid", "Things", "--moves", "D").out.startswith("\n@\n")


@pytest.mark.parametrize("moves", ["UUU", "LLL"])
def test_a_player_cannot_walk_off_a_tiled_map(jostle, write, moves):
    assert jostle("run", write("a.tmx", YARD), "--moves", moves).out.startswith("@  #\n####\n")


def test_a_player_in_a_wall_starts_beside_it_and_that_is_said(jostle, write):
    buried = YARD.replace('type="Player"', 'type="Player" x="8" y="8"')
    ran = jostle("run", write("a.tmx", buried))
    assert ran.out.startswith(" @ #\n####\n")
    assert "cell (1, 1) is solid or taken, so it starts at (1, 0)" in ran.err
    ran = jostle("run", "a.tmx", "--solid", "Grass")
    assert "@" not in ran.out and "so it is left out" in ran.err


@pytest.mark.filterwarnings("default")
def test_a_layer_that_sounds_solid_and_is_left_out_is_named(jostle, write):
    ran = jostle("run", write("a.tmx", YARD.replace("Grass", "Background walls")))
    assert ran.out.startswith("@  #\n####\n")
    assert "the layer 'Background walls' is not taken as solid" in ran.err


def test_moves_on_a_map_without_a_player_are_not_ignored_in_silence(jostle, write):
    level = write("a.tmx", YARD.replace("Player", "Hero"))
    assert jostle("run", level, "--moves", "RR").err.count("the moves do nothing") == 1
    assert jostle("run", level).err == ""


def test_the_command_takes_an_encoding(jostle, tmp_path):
    (tmp_path / "a.sok").write_bytes(CORRIDOR.replace("Corridor", "Склад").encode("cp1251"))
    assert "Склад" in jostle("info", "a.sok", "--encoding", "cp1251").out
    assert jostle("info", "a.sok", "--encoding", "klingon").status == 2


def test_a_far_flung_board_is_cut_to_an_excerpt(jostle, write):
    far = YARD.replace('type="Player"', 'type="Player" x="800000000" y="800000000"')
    ran = jostle("run", write("a.tmx", far))
    assert ran.status == 0 and "@" in ran.out and len(ran.out) < 30_000
    assert "100,000,001 x 100,000,001" in ran.err


def test_info(jostle, write):
    (level,) = json.loads(jostle("info", write("a.tmx", YARD), "--json").out)["levels"]
    assert [tuple(layer.values()) for layer in level["layers"]] == [
        ("Grass", "tiles", 8),
        ("Walls", "tiles", 5),
        ("Things", "objects", 1),
    ]
    ran = jostle("info", write("a.sok", CORRIDOR + "\nBroken\n\n####\n#@$#\n####\n"), "--json")
    assert json.loads(ran.out) == {"levels": [{"title": "Corridor", "width": 6, "height": 3}]}
    assert ran.status == 0 and ran.err.startswith("jostle: a.sok:9: ")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("info missing.sok", "missing.sok"),
        ("verify empty.sok", "empty.sok"),
        ("play empty.sok", "empty.sok"),
        ("info .", "."),
        ("run a.sok --level 2", "a.sok: there is no level 2"),
        ("run a.sok --level 0", "a.sok: there is no level 0"),
        ("run a.sok --moves RX", "'X'"),
        ("run a.sok --ticks -1", "'-1'"),
        ("run a.sok --solid Walls", "a.sok"),
        ("run a.tmx --solid Wals", "a.tmx: unknown layer 'Wals'"),
        ("run typo.toml", "typo.toml:11: unknown component 'Bodyy'"),
        ("demo chess", "'chess'"),
        ("demo lasers --level 99", "no level 99"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(jostle, write, words, named):
    write("empty.sok", "no levels here")
    write("a.sok", CORRIDOR)
    write("a.tmx", YARD)
    write("typo.toml", DROP.replace("Treasure", "Bodyy"))
    ran = jostle(*words.split())
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1) and named in ran.err


@pytest.mark.parametrize("command", ["info", "verify", "run"])
def test_control_characters_never_reach_the_terminal(jostle, write, command):
    good = jostle(command, write("a.sok", "\x1b[2J\x9b\u202e" + CORRIDOR))
    bad = jostle(command, "\x1b]0;missing\a.sok")
    assert (good.status, bad.status) == (0, 2)
    assert "".join([*good[1:], *bad[1:]]).replace("\n", "").isprintable()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(jostle, write, monkeypatch, terminal):
    monkeypatch.setattr(_terminal, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    ran = jostle("run", write("a.sok", CORRIDOR), "--ticks", 9)
    assert ("0 of 9 ticks" in ran.err) == terminal and "\r" not in ran.out
    assert "\x1b" not in ran.err and ran.err.endswith(" " * 12 + "\r") == terminal


@pytest.mark.parametrize("failing", ["write", "flush"])
def test_a_closed_pipe_on_windows_ends_the_command_quietly(failing):
    ran = python(f"""
import errno, io, sys
from jostle.demos.cli import main
class Closed(io.TextIOWrapper):
    def {failing}(self, *_):
        del Closed.{failing}
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = Closed(sys.stdout.buffer)
sys.exit(main(["demo", "--list"]))
""")
    assert (ran.returncode, ran.stderr) == (141, "")


def test_without_numba_the_avalanche_shrinks_and_says_why():
    ran = python("""
import sys
sys.modules["numba"] = None
from jostle.demos.avalanche import Avalanche
print(Avalanche().grains, Avalanche(grains=900).grains, Avalanche().hint)
""")
    assert ran.stdout.startswith("300 900 Without numba")


def test_info_runs_as_a_module_and_uses_no_kernel():
    ran = python(f"""
import runpy, sys
from jostle.engine._kernels.jit import entries
entries._Entry._consider_compiling = entries.run_plain = None
sys.argv = ["jostle", "info", {str(LEVELS / "sokoban-1-loading-bay.toml")!r}]
runpy.run_module("jostle.demos", run_name="__main__")
""")
    assert (ran.returncode, ran.stderr) == (0, "") and "Loading bay" in ran.stdout


def test_without_pygame_the_demo_prints_its_boards_and_names_the_extra():
    ran = python("""
import sys
sys.modules["pygame"] = None
from jostle.demos.cli import main
sys.exit(main(["demo"]))
""")
    assert ran.returncode == 0 and ran.stdout.count("solved after") >= 5
    assert "jostle[pygame-ce]" in ran.stderr


@pytest.mark.parametrize("flag", ["--png", "--gif"])
def test_without_pygame_a_picture_that_was_asked_for_is_an_error(flag, tmp_path):
    ran = python(f"""
import sys
sys.modules["pygame"] = None
from jostle.demos.cli import main
sys.exit(main(["demo", {flag!r}, {str(tmp_path / "picture")!r}]))
""")
    assert (ran.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "jostle[pygame-ce]" in ran.stderr


@pytest.mark.parametrize("command", ["solve", "verify", "run"])
def test_a_level_of_an_unknown_game_is_not_judged_in_silence(jostle, write, command):
    assert "'my_ice' is none of" in jostle(command, write("a.toml", 'game = "my_ice"\n' + DROP)).err
    assert "general rules" not in jostle(command, write("a.toml", DROP)).err


def test_one_of_anything_is_singular(jostle, write):
    level = write("a.sok", "5#|#@$.#|5#\n\nSolution\nR\n")
    assert " 1 move, 1 push\n" in jostle("verify", level).out
    assert "solved in 1 move, after " in jostle("solve", level).out


def test_verify_tells_a_malformed_solution_from_a_board_that_is_named_like_one(jostle, write):
    broken = "\ninvalid solution\n\n####\n#@$#\n####\n"
    good = CORRIDOR + "\nMy first try\nr\n\nSolution\nRR\n"
    assert jostle("verify", write("a.sok", good + broken)).status == 0
    assert jostle("verify", write("b.sok", good + "\nSolution\n2(R\n")).status == 1


MACHINES = """
map = "@d$\\npo.\\n...\\n.L."
[legend]
"@" = { Body = {}, Player = {} }
d = { Barrier = { directions = ["right", "up"], mask = 1 } }
"$" = { Body = {} }
o = { Body = {} }
p = { Body = {}, Piston = { direction = "right", active = true } }
L = { Rotator = { turns = -1 } }
[[lines]]
points = [[2, 2], [3, 2]]
Barrier = { directions = "down" }
"""


def test_run_works_the_barriers_and_pistons_of_any_level(jostle):
    Path("level.toml").write_text(MACHINES)
    ran = jostle("run", "level.toml", "--moves", "R", "--json")
    assert (json.loads(ran.out)["board"], ran.err) == (["@d$", "ppo", "", " L"], "")


def test_another_games_barrier_or_pistol_is_still_only_ignored(jostle):
    legend = 'b = { Barrier = { hp = 3 }, Pistol = {} }\n"@" = { Body = {}, Player = {} }'
    Path("level.toml").write_text(f'map = "@b"\n[legend]\n{legend}')
    ran = jostle("run", "level.toml", "--moves", "R", "--json")
    assert json.loads(ran.out)["board"] == [" @"]
    assert (
        "Barrier (it is not Jostle's: unknown Barrier field 'hp'" in ran.err and "Pistol" in ran.err
    )


def test_a_box_on_a_goal_is_printed_so_in_a_toml_level_too(jostle):
    board = jostle("run", LEVELS / "sokoban-1-loading-bay.toml", "--solution").out
    assert "*" in board and "$" not in board


def test_a_snakes_own_segments_are_no_pushes(jostle):
    assert ", 0 pushes" in jostle("verify", LEVELS / "snake-1-first-bite.toml").out
