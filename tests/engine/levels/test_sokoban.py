import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.engine import FileError
from jostle.engine.levels import MalformedSolution, SokobanLevel, parse_sokoban, read_sokoban

BOARD = "#####\n#@$.#\n#####\n"
ROWS = ("#####", "#@$.#", "#####")


@pytest.fixture
def read(write):
    """`{}` stands for a valid board."""
    return lambda text: read_sokoban(write("set.sok", text.replace("{}\n", BOARD)))


def test_a_collection(samples):
    collection = read_sokoban(samples / "pair.sok")
    assert (collection.title, collection.errors) == ("Pair", ())
    assert collection.levels[1] == SokobanLevel(
        "Corner", ("#####", "#+$ #", "# * #", "#   #", "#####"), 5, 5, 17, ("ddrruuL",)
    )


def test_an_slc_collection(samples):
    collection = read_sokoban(samples / "pair.slc")
    assert (collection.title, len(collection.levels)) == ("Pair", 2)
    rows = ("  ####", "###  #", "#@$ .#", "######")
    assert collection.levels[0] == SokobanLevel("Café", rows, 6, 4, 7)


@pytest.mark.parametrize(
    "text",
    [
        "WWWWW\nWpb.W\nWWWWW",
        "5#|#@$.#|5#",
        "> 5#|#@$.#|5#",
        "2(2#)#|\n#pb.#|\n#####",
        "--#####--\n__#@$.#\n  #####",
        "\t#####\n        #@$.#\n\t#####",
        "> #####\n> #@$.#\n> #####\n>",
        "> >#####\n> >#@$.#\n> >#####",
        "-----\n#####\n#@$.# ; the middle\n#####\n-----",
        "#########\n# Rooms #\n#########\n\n#1\n#####\n#@$.#\n#####",
    ],
)
def test_spellings_of_a_board(read, text):
    collection = read(text)
    assert ([level.rows for level in collection.levels], collection.errors) == ([ROWS], ())


def test_rows_without_walls_can_be_part_of_a_board(read):
    assert read(" * *\n-\n{}\n").levels[0].rows == (" * *", "", *ROWS)


@pytest.mark.parametrize("tab", [4, 8])
def test_tabs_are_as_wide_as_makes_the_walls_meet(read, tab):
    wall = "#" * (tab + 4)
    assert read(f"{wall}\n#\t@$.#\n{wall}").levels[0].rows[1] == "#".ljust(tab) + "@$.#"


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("One\n\n{}\n\nTwo\n\n{}\n", ["One", "Two"]),
        ("; 0\n{}\n\n; 1\n{}\n", ["0", "1"]),
        ("One\n{}\nTwo\n{}\nThe end", ["One", "Two"]),
        ("One\n\n{}\nEasy.\n\nTwo\n\n{}\nHard.", ["One", "Two"]),
        ("{}\n; 1\n\n{}\n; 2\n", ["1", "2"]),
        ("{}\n; 1\n{}\n; 2\n", ["1", "2"]),
        ("; My set\n\n{}\n; 1\n\n{}\n; 2\n", ["1", "2"]),
        ("Title: Set\n\n{}\nTitle: One\n\n{}\nAuthor: X\nTITLE: Two", ["One", "Two"]),
        ("Title: One\nAuthor: X\n{}\n\nTitle: Two\nAuthor: X\n{}\n", ["One", "Two"]),
        ("Title: Set\n\nOne\n\n{}\n\nTwo\n\n{}\n", ["One", "Two"]),
        ("Title: Only\n\n{}\n", ["Only"]),
        ("Line\n\n{}\nTitle: Key", ["Key"]),
        ("; 1\n'Hall'\n\n{}\n\nAttic\nAuthor: X\n{}\n", ["1", "Attic"]),
        ("Part 1: Up\n-------\n{}\n\n#2\n{}\n", ["Part 1: Up", "#2"]),
        ("One\n\n{}\n\nDull\n\n{}\n\nL2\n\n{}\n", ["One", "Dull", "L2"]),
        ("Some notes\non two lines\n{}\nAuthor: X\n\n{}\n", ["", ""]),
        ("{}\n\nSolution\nR\n\n{}\n", ["", ""]),
        ("{}\nComment:\nTitle: No\n{}\nComment-End:\nTitle: Yes", ["Yes"]),
        ("\x1b[2JRed\x07\x9b\u202e\n{}\n", ["[2JRed"]),
    ],
)
def test_titles(read, text, titles):
    assert [level.title for level in read(text).levels] == titles


AWKWARD = ["Solution in sight", "Solution", "Snapshot", "Saved game 2", "#3b", "#2p", "# 3 #", "#1"]
AWKWARD += ["# Go #", "Dull", "Lull dull 2", "3D", "Note: hard", "$$$", "...", "42", "Web", "(2)"]


@given(
    st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3),
    st.sampled_from(["", "\n"]),
    st.sampled_from(["", "\nSolution\nR\n", "\nA try\nl\n", "Author: X\n"]),
)
def test_a_title_may_be_any_text(read, awkward, gap, notes):
    titles = [title for each in awkward for title in ("Plain", each)] + ["Plain"]
    collection = read("".join(f"{title}\n{gap}{BOARD}{notes}\n" for title in titles))
    assert ([level.title for level in collection.levels], collection.errors) == (titles, ())
    solutions = ("R",) if "Solution" in notes else ()
    assert {(level.rows, level.solutions) for level in collection.levels} == {(ROWS, solutions)}


@pytest.mark.parametrize("title", [title for title in AWKWARD if ":" not in title])
def test_the_first_and_only_title_may_be_any_text(read, title):
    assert [level.title for level in read(f"{title}\n{BOARD}").levels] == [title]


@pytest.mark.parametrize(
    ("notes", "solutions"),
    [
        ("Solution\n3r4U", ("rrrUUUU",)),
        ("Solution\n2(2(dl)R)", ("dldlRdldlR",)),
        ("Solution\nu1\n2r\n2(l\n)", ("u" + "r" * 12 + "ll",)),
        ("Solution: r r *d", ("rrd",)),
        ("\nrrd", ("rrd",)),
        ("Best Solution 1/1\nR\n\nSolver: X\n\nSolution/Pushes\nlR", ("R", "lR")),
        ("Saved game 1\nl\n\nReversed\n[r]L\n\nSolution\nR", ("R",)),
        ("Solution 12/3\nnot written down yet", ()),
        ("\nMy first try\nl\n\nSolution\nR", ("R",)),
        ("\nlu\n\nl*R\n\n2(l", ("lR",)),
        ("\nStuck\nlud\n\nAt last\nR", ("R",)),
        ("\nPartial solution\nl\n\nSolution attempt\nu\n\nSolution by X\nd", ("d",)),
    ],
)
def test_solutions(read, notes, solutions):
    collection = read("{}\n" + notes)
    assert (collection.levels[0].solutions, collection.errors) == (solutions, ())


@pytest.mark.parametrize("moves", ["2(R", "R)", "R3", "0R", "RRxRR", "RR\nRRxRR", "{r}R"])
def test_a_bad_solution_does_not_cost_its_level(read, moves):
    collection = read("{}\nSolution\n" + moves)
    assert collection.levels[0].solutions == ()
    assert [(type(error), error.line) for error in collection.errors] == [(MalformedSolution, 5)]


@pytest.mark.parametrize(
    ("board", "line", "cause"),
    [
        ("#####\n# $.#\n#####", 6, "one player, but has 0"),
        ("######\n#@@$.#\n######", 6, "one player, but has 2"),
        ("######\n#@$$.#\n######", 6, "has 1 for 2"),
        ("###\n#@#\n###", 6, "no boxes"),
        ("#####\n#@$.#", 6, "do not enclose"),
        ("## ##\n#@$.#\n#####", 6, "do not enclose"),
        ("#####\n#@$.\n#####", 6, "do not enclose"),
        ("#####\n @$.#\n#####", 6, "do not enclose"),
        ("######\n#@$x.#\n######", 7, "'x' is not a square"),
        ("5#|#@$.#|2(5#", 6, "never closed"),
    ],
)
def test_a_bad_board_does_not_cost_the_others(read, board, line, cause):
    collection = read("{}\n\nBad\n" + board + "\n\nGood\n{}\n")
    assert [level.title for level in collection.levels] == ["", "Good"]
    (error,) = collection.errors
    assert error.line == line
    assert "'Bad'" in error.cause
    assert cause in error.cause


def test_a_file_without_a_valid_board_is_refused(write, refusal):
    assert "no levels" in refusal(read_sokoban, write("a.sok", "Notes\n####\nlurd")).cause
    assert refusal(read_sokoban, write("b.sok", "\n####\n#@$#\n####")).line == 2


@pytest.mark.parametrize(
    ("beside", "solutions"),
    [
        ("2r\n\nl", [("rr",), ("l",)]),
        ("Two\nR", [(), ("R",)]),
        ("6#|#@$-.#|6#\n\nSolution\nRR", [(), ("RR",)]),
    ],
)
def test_solutions_beside_the_collection(read, write, beside, solutions):
    write("set.SOL", beside)
    collection = read("One\n{}\n\nTwo\n6#|#@$ .#|6#")
    assert [level.solutions for level in collection.levels] == solutions


def test_solutions_that_fit_no_level_are_reported(read, write):
    path = write("set.sol", "R")
    (error,) = read("{}\n\n{}\n").errors
    assert error.path == str(path)
    assert "1 solution to 2 levels" in error.cause


def test_a_string_is_read_as_a_file_would_be(tmp_path):
    text = "Title: Two\r\n\r\n#####\r\n#@$.#\r\n#####\r\n\r\n#####\r\n# $.#\r\n#####\r\n"
    (tmp_path / "two.sok").write_bytes(text.encode())
    parsed = parse_sokoban(text, name=str(tmp_path / "two.sok"))
    read = read_sokoban(tmp_path / "two.sok")
    assert parsed.levels == read.levels and len(parsed.levels) == 1
    assert list(map(str, parsed.errors)) == list(map(str, read.errors)) != []
    with pytest.raises(FileError, match="<string>"):
        parse_sokoban("no board here")
