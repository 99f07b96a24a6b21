import pytest

from jostle.components import Body, Direction, ForceField, LineCollider, Position, Reflector, Shape
from jostle.engine import InvalidType, InvalidValue
from jostle.engine.levels import Piece, TextLevel, UserComponent, read_toml


def test_a_map_loses_its_margins():
    level = TextLevel("\n\n      o  \n\n    o.o\n  ", {"o": Body()})
    assert (level.rows, level.width, level.height) == (("  o", "", "o.o"), 3, 3)


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: TextLevel("ox", {"o": []}), InvalidValue, r"'x' at \(1, 0\)"),
        (lambda: TextLevel("\to\n    o", {"o": []}), InvalidValue, "a tab"),
        (lambda: TextLevel(" \n", {}), InvalidValue, "empty"),
        (lambda: TextLevel(["o"], {}), InvalidType, "map must be a string"),
        (lambda: TextLevel(".", ["o"]), InvalidType, "must be a dict"),
        (lambda: TextLevel(".", {"oo": []}), InvalidValue, "one visible character"),
        (lambda: TextLevel(".", {"o": [Body]}), InvalidType, r"write Body\(\)"),
        (lambda: TextLevel(".", {"o": "o"}), InvalidValue, "no components for 'o'"),
        (lambda: TextLevel(".", {}, lines=[[Reflector()]]), InvalidType, "LineCollider"),
        (lambda: TextLevel(".", {}, gravity="down"), InvalidType, "Direction"),
        (lambda: Piece(Position(0, 0)), InvalidValue, "Position"),
        (lambda: Piece(Shape([(0, 0)]), join="all"), InvalidValue, "Shape"),
    ],
)
def test_bad_arguments(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


def test_a_toml_level_equals_the_same_in_code(samples):
    player = UserComponent("Player", {"facing": "left", "home": [1, 1]})
    assert read_toml(samples / "yard.toml") == TextLevel(
        "#######\n#@AA*>#\n#######",
        {
            "#": Piece(Body(static=True), join="all"),
            "@": [Body(), player],
            "$": Body(resistance=1),
            ".": UserComponent("Goal", {}),
            "*": "$.",
            ">": ForceField(Direction.RIGHT, 2),
            "A": Piece(Body(weight=3), join="touching"),
        },
        title="Café",
        lines=[[LineCollider([(1, 1), (2.5, 2)], solid=False), Reflector()]],
        rule="sum",
        gravity=Direction.DOWN,
        solution="RR.l",
        game="crates",
        hint="Wait for the belt.",
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("title =", "titel =", 1, "did you mean 'title'"),
        ('"Café"', "3", 1, "title must be a string"),
        ('"sum"', "sum", 4, "invalid TOML"),
        ('"sum"', '"add"', 4, "'add'"),
        ('"down"', '"south"', 5, "up, down, left, right"),
        ("2R. l", "2Rx", 6, "'x'"),
        ("#@AA", "#@AB", 9, "'B' at (3, 1)"),
        ("[legend]", "[legends]", 13, "did you mean 'legend'"),
        ('"all"', '"any"', 14, "join must be"),
        ("resistance", "resistence", 16, "did you mean 'resistance'"),
        ("resistance = 1", "resistance = -1", 16, "negative"),
        ("Goal = {}", "Goal = true", 17, "Goal = {}"),
        ("Goal = {}", "Weld = { a = 1, b = 2 }", 17, "names entities"),
        ('"$."', '"$?"', 18, "'?'"),
        ('direction = "right", ', "", 19, "direction"),
        ('join = "touching"', 'jion = "touching"', 22, "did you mean 'join'"),
        ("Body = { weight", "body = { weight", 23, "did you mean 'Body'"),
        ("Body = { weight = 3 }", "Body.weight = 3\nBody.statik = true", 24, "'static'"),
        (", [2.5, 2]]", "]", 25, "two points"),
        ("solid =", "solide =", 27, "did you mean 'solid'"),
        ("Reflector = {}", 'solution = "R"', 28, "above the first"),
        ("Reflector = {}", "[[lines]]\n# solid = 1\nclosd = true", 30, "'closed'"),
    ],
)
def test_a_mistake_is_reported_with_its_line(samples, write, refusal, old, new, line, cause):
    text = (samples / "yard.toml").read_text("utf-8").replace(old, new)
    error = refusal(read_toml, write("level.toml", text))
    assert cause in error.cause
    assert error.line == line


def test_lines_are_found_inside_an_array(write, refusal):
    text = "map = '.'\nlines = [\n  { points = [[0, 0], [1, 1]] },\n  { pionts = [] },\n]"
    assert refusal(read_toml, write("level.toml", text)).line == 4
