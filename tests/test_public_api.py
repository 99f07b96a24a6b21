import ast
import builtins
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UPDATE = "run `python docs/reference.py`"
STANDARD = {"Any", "Callable", "Iterable", "Literal", "Mapping", "Sequence", "Generic"}
STANDARD |= {
    "Collection",
    "Iterator",
    "Protocol",
    "Enum",
    "NamedTuple",
    "esper",
    "np",
    "os",
    "pygame",
    *dir(builtins),
}


@pytest.fixture(scope="module")
def reference():
    pytest.importorskip("pygame", reason="the view is part of the API")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "docs")  # as when it is run as a script
        names = runpy.run_path(str(ROOT / "docs" / "public_names.py"))
        return names | runpy.run_path(str(ROOT / "docs" / "reference.py"))


@pytest.fixture(scope="module")
def page():
    return (ROOT / "docs" / "api.md").read_text("utf-8")


@pytest.fixture(scope="module")
def entries(reference, page):
    """Pair each public name and member with the text of the entry that it is in."""
    texts = {}
    for section in page.split("\n## ")[1:]:
        opening, *parts = section.split("\n### ")
        texts |= {(opening.split()[0], part.split()[0]): part for part in parts}
    names = reference["public_names"]()
    return [
        (name, texts[reference["home_of"](name), name.name.partition(".")[0]]) for name in names
    ]


def test_no_public_name_has_gone_or_changed(reference):
    recorded = set(reference["RECORD"].read_text("utf-8").splitlines())
    today = set(map(str, reference["public_names"]()))
    assert [name for name in recorded if not reference["still_works"](name, today)] == []
    assert today - recorded == set(), UPDATE


@pytest.mark.parametrize(
    ("recorded", "today", "works"),
    [
        ("f(a)", "f(a, *, b=1)", True),
        ("f(a)", "f(a, b=1)", True),
        ("f(a)", "f(a, *more)", True),
        ("f(*, a=1, c=2)", "f(*, a=1, b=(0, 0), c=2)", True),
        ("f(a)", "f(a, b)", False),
        ("f(a)", "f(a, *, b)", False),
        ("f(a)", "f(b)", False),
        ("f(a)", "g(a)", False),
        ("f(a)", "f(a, /)", False),
        ("f(a=1)", "f(a=2)", False),
        ("f(a, b=1)", "f(a, c=1, b=1)", False),
        ("f(a, b=1)", "f(a, *, b=1)", False),
        ("f(*, a=1)", "f()", False),
    ],
)
def test_a_signature_may_gain_only_optional_arguments(reference, recorded, today, works):
    assert reference["still_works"](recorded, {today}) == works


def test_the_reference_is_up_to_date(reference):
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == reference["page"](), UPDATE


def test_every_public_function_and_class_has_a_docstring(reference):
    names = reference["public_names"]()
    assert [
        str(n) for n in names if not reference["doc_of"](n) and (n.signature or "." not in n.name)
    ] == []


def shown_function(name, entry):
    """Parse the signature that an entry shows for a function, a class or a method."""
    head = rf"(?:async )?(?:\w+\.)?{name.name.rpartition('.')[2]}"
    short = re.search(rf"(?m)^(?:- )?`{head}(\((?!\.\.\.).*?)`", entry)
    long = re.search(rf"(?ms)^ *```text\n *{head}(\(.*?)\n *```", entry)
    return ast.parse(f"def f{(short or long)[1]}: ...").body[0]


def arguments_of(function):
    return [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]


def shown_types(name, entry):
    """Return the annotations that an entry shows for a name."""
    if name.signature:
        function = shown_function(name, entry)
        return [function.returns, *(node.annotation for node in arguments_of(function))]
    field = re.search(rf"`{name.name.rpartition('.')[2]}(?::| =) (.*?)`", entry)
    return [ast.parse(field[1])] if field else []


def words_in(annotations):
    nodes = [node for annotation in annotations if annotation for node in ast.walk(annotation)]
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def headings_of(text):
    """Map each anchor to the first heading that has it, which is where a link leads."""
    headings = reversed(re.findall(r"(?m)^#+ (.*)", text))
    return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-"): h for h in headings}


def test_every_argument_and_result_is_shown_with_its_type(entries):
    for name, entry in entries:
        if not name.signature:
            continue
        shown = shown_function(name, entry)
        recorded = ast.parse(f"def f{name.signature}: ...").body[0]
        typed = [node.arg for node in arguments_of(shown) if node.annotation]
        assert typed == [node.arg for node in arguments_of(recorded)], name.name
        assert len(shown.args.args) == len(recorded.args.args), name.name
        assert shown.returns or isinstance(name.value, type), name.name


def test_every_property_and_annotated_field_is_shown_with_its_type(entries):
    for name, entry in entries:
        is_property = hasattr(name.value, "fget") or hasattr(name.value, "attrname")
        is_annotated = name.name.partition(".")[2] in getattr(name.owner, "__annotations__", ())
        if is_property or is_annotated:
            assert shown_types(name, entry), name.name


def test_every_type_is_standard_or_explained(entries, page):
    explained = set(re.findall(r"(?m)^\| `(\w+)` \|", page.partition("\n### ")[0]))
    for name, entry in entries:
        linked = set(re.findall(r"\[`(\w+)`\]\(#", entry))
        known = STANDARD | explained | linked | {name.name.partition(".")[0]}
        assert words_in(shown_types(name, entry)) <= known, name.name


def test_a_types_link_leads_to_its_own_entry(page):
    headings = headings_of(page)
    for name, anchor in re.findall(r"\[`([\w.]+)`\]\(#(.*?)\)", page):
        is_in_the_table = headings[anchor] == "Types in signatures" and f"\n| `{name}` |" in page
        assert headings[anchor] == name or is_in_the_table, name


@pytest.mark.parametrize(
    "shown",
    [
        "`remove(entity: int, type: type[T]) -> T`",
        "`shared(kind: type[T]) -> type[T]`",
        "`ids(*types: type, without: Iterable[type] | type = ()) -> NDArray[np.int64]`",
        "`turned(turns: int) -> Force`",
        "`Shape.rectangle(width: int, height: int) -> Self`",
        "`kind: Literal['tiles']`",
        "`claims: Claims`",
        "`systems: Systems`",
        "async play_async(",
        "It derives from `JostleError` and `KeyError`.",
    ],
)
def test_types_are_spelled_as_a_user_would(page, shown):
    assert shown in page


def test_signatures_are_short_or_have_one_argument_to_a_line(reference, page):
    inline = re.findall(r"(?m)^(?:- )?`([\w. ]+\(.*?)`", page)
    assert [text for text in inline if len(text) > reference["WIDTH"]] == []


def test_every_name_links_to_a_section_of_the_manual(entries):
    for name, entry in entries:
        assert re.search(r"(?m)^\*\*Manual:\*\* \[.+\]\(.+\.md", entry), name.name
    links = {link for _, entry in entries for link in re.findall(r"\]\((\S+\.md)#?(.*?)\)", entry)}
    for file, anchor in links:
        assert file != "api.md"
        headings = headings_of((ROOT / "docs" / file).read_text("utf-8"))
        assert not anchor or anchor in headings, (file, anchor)


@pytest.mark.parametrize(
    ("name", "section"), [("Barrier", "movement.md#barriers"), ("Piston", "machines.md#pistons")]
)
def test_a_names_first_link_is_to_the_section_about_it(entries, name, section):
    entry = next(entry for each, entry in entries if each.name == name)
    assert re.search(r"\*\*Manual:\*\* \[.*?\]\((.*?)\)", entry)[1] == section
