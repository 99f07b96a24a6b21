"""`GridGame`, files of several levels, and `assert_play`."""

import warnings
from dataclasses import dataclass

import pytest
from sample_games import Crate, Goal, Ice, Player, Pull

from jostle import Body, Direction, GridGame, Position, World, settle
from jostle.engine import FileError, InvalidType, InvalidValue, StateError, saves
from jostle.engine.levels import TextLevel, parse_sokoban, read_levels, read_toml
from jostle.systems.game import Game, actions_in, each_turn
from jostle.systems.testing import HiddenEntityWarning, assert_play

UP, DOWN, LEFT, RIGHT = Direction
TWO_LEVELS = """
hint = "Shared"
[legend]
o = { Body = {}, Note = { text = "hi" } }

[[levels]]
title = "One"
solution = "R"
map = "#$+ o"

[[levels]]
title = "Two"
hint = "Own"
gravity = "down"
map = '''
@
 .
'''
[[levels.lines]]
points = [[0, 3], [2, 3]]
"""


@dataclass
class Note:
    text: str


class Noted(Pull):
    pass


@pytest.fixture
def write(tmp_path):
    def write(text, name="levels.toml"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def test_a_drawn_map_is_a_level_and_the_rules_never_tick():
    game = Pull("#####/#$+ #/#####")
    world = game.start()
    assert (game.bounds, game.level.height, game.outcome(world)) == ((0, 0, 5, 3), 3, None)
    assert game.play_moves(world, "r") == [("pulled", game.spawned["$"][0])]
    assert (game.outcome(world), world.tick) == ("won", 0)


def test_a_game_needs_no_level_and_may_keep_its_map_on_the_class():
    class Fixed(Pull):
        level, bounds, title = "@.", (-1, -1, 3, 2), "Fixed"

    assert (GridGame().start().query(), GridGame().bounds) == ([], None)
    assert (Fixed().level.rows, Fixed().bounds, Fixed().title) == (("@.",), Fixed.bounds, "Fixed")
    with pytest.raises(InvalidType, match="level must be a drawn map"):
        Pull(["@."])


def test_the_default_turn_pushes_what_was_drawn_as_the_player():
    class Plain(GridGame):
        legend = {"@": Body(), "o": [Body(), Crate()]}

    assert assert_play(Plain, "@o..", "2R", "..@o").world.tick == 2


def test_a_file_has_several_levels_that_share_what_stands_above_them(write):
    one, two = Noted.levels_from(write(TWO_LEVELS))
    assert [(x.title, x.hint, x.solution) for x in (one, two)] == [
        ("One", "Shared", "R"),
        ("Two", "Own", ""),
    ]
    assert [note for _, (note,) in one.start().query(Note)] == [Note("hi")]
    assert (len(one.level.lines), len(two.level.lines)) == (0, 1)
    assert settle(world := two.start()) and world.get(two.player(world), Position) == (0, 2)


def test_a_files_legend_comes_before_that_of_the_class(write):
    path = write('map = "@#"\n[legend]\n"#" = { Goal = {} }')
    for game in (*Pull.levels_from(path), Pull(TextLevel("#", {"#": Goal()}))):
        assert len(game.start().query(Goal)) == 1


def test_a_file_with_no_legend_is_read_and_its_game_then_judges_it(write):
    (level,) = read_levels(write('map = "@?"')).levels
    with pytest.raises(FileError, match=r"'\?' at \(1, 0\), which is not in the legend"):
        Pull(level).start()
    with pytest.raises(FileError, match=r"levels.toml:1: .*'\?'"):
        Pull.levels_from(level.path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[levels]]\nmap = "@"\n[[levels]]\ntitle = "x"', ":3: this level has no map"),
        ('map = "@"\n[[levels]]\nmap = "@"', ":1: a file with [[levels]]"),
        ('[levels]\nmap = "@"', ":1: levels must be a list"),
        ("levels = []", ":1: levels must be a list"),
        ('[[levels]]\nmap = "@"\n[[levels]]\nmap = "@"\ntitel = "x"', ":5: unknown key 'titel'"),
        (
            '[[levels]]\nmap = "@"\n[[levels]]\nmap = "@"\nsolution = "R[x"',
            ":5: the solution has a '['",
        ),
        (
            '[[levels]]\nmap = "@"\n[[lines]]\npoints = [[0, 0], [1, 1]]',
            ":3: [[lines]] stands under",
        ),
        ('[[levels]]\nmap = "@"\n[[levels]]\nmap = """\n@\n!\n"""', ":6: the map has '!'"),
    ],
)
def test_a_bad_file_of_levels_names_its_line(write, text, cause):
    with pytest.raises(FileError) as raised:
        Pull.levels_from(write(text))
    assert cause in str(raised.value)


def test_the_reader_of_one_level_refuses_several(write):
    with pytest.raises(FileError, match="2 levels: use read_levels"):
        read_toml(write(TWO_LEVELS), legend=Pull.legend)


def test_a_sokoban_collection_gets_the_legend_and_a_bad_board_a_warning(write):
    text = "#####\n#@$.#\n#####\n\nSolution\nR\n\n####\n#@$#\n####\n"
    with pytest.warns(UserWarning, match="a.sok:8"):
        (game,) = Pull.levels_from(write(text, "a.sok"))
    assert game.solution == "R" and len(game.start().query(Crate)) == 1
    assert Pull(parse_sokoban(text).levels[0]).bounds == (0, 0, 5, 3)


def test_the_default_components_are_the_legends_and_the_modules_own(tmp_path):
    assert {Player, Crate, Goal, Note} == set(Noted.components) == set(Noted("@").components)
    world = Noted("@$.").start()
    world.spawn(Note("kept"))
    saves.save(world, tmp_path / "a.json", components=Noted.components)
    assert saves.load(tmp_path / "a.json", [], Noted.components).state_hash() == world.state_hash()


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("2R[x]U", [RIGHT, RIGHT, "x", UP]),
        ("l . 2(d[page up])", [LEFT, None, DOWN, "page up", DOWN, "page up"]),
        ("2[f1][[7]][(][]]", ["f1", "f1", "[7]", "(", "]"]),
    ],
)
def test_moves_have_counts_waits_and_keys(text, actions):
    assert list(actions_in(text)) == actions


@pytest.mark.parametrize(
    ("moves", "cause"),
    [("R[y]", r"move 2 .* \[y\]: Ice has \[x\]"), ("RX", "'X'"), ("R[", r"'\['")],
)
def test_bad_moves_change_nothing(moves, cause):
    world = (game := Ice("#@ $.#")).start()
    before = world.state_hash()
    with pytest.raises(InvalidValue, match=cause):
        game.play_moves(world, moves)
    assert world.state_hash() == before


def test_a_push_that_no_step_follows_raises_but_not_in_a_plain_game():
    class Forgetful(Pull):
        def turn(self, world, way):
            world.push(world.first(Player), way)

    class Released(Game):
        start, turn = Pull("@").start, Forgetful.turn

    with pytest.raises(StateError, match=r"Forgetful\.turn left a push waiting"):
        assert_play(Forgetful, "@ ", "R", "@ ")
    assert list(each_turn(Released(), Released().start(), "R")) == [RIGHT]


def test_events_of_ticks_and_of_moves_come_in_order_and_stay_out_of_the_state():
    class Loud(GridGame):
        def turn(self, world, action):
            world.emit("before")
            world.step()
            world.emit("after")

    world, quiet = Loud().start(), World()
    assert Loud().play_moves(world, "..") == ["before", "after"] * 2
    quiet.step(), quiet.step()
    assert world.state_hash() == quiet.state_hash()


def test_assert_play_passes_and_fails():
    assert_play(Pull, "#$@ #", "R", "# $@#")
    assert_play(Pull, " $+ ", "R", "  *@")
    assert_play(Ice, "@  $  #", "R[x]", "  @ $ #")
    with pytest.raises(AssertionError, match=r"after the moves 'R'(?s:.*)<-- differs"):
        assert_play(Pull, "#$@ #", "R", "#$ @#")
    with pytest.raises(InvalidValue, match="'o' at"):
        assert_play(Pull, "@o", "R", "@o")
    with pytest.raises(InvalidType, match="subclass of GridGame"):
        assert_play(Pull("@"), "@", "R", " @")


def test_assert_play_tells_of_what_a_drawing_hides():
    class Bare(Pull):
        legend = {key: Pull.legend[key] for key in "@$."}

    with pytest.warns(HiddenEntityWarning):
        assert_play(Bare, "@.", "R", " @")
    with warnings.catch_warnings(action="error"):
        assert_play(Bare, "@.", "R", " @", under=" .")
