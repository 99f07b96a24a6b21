"""Write docs/api.md from the source, and add new public names to tests/public_api.txt."""

import enum
import inspect
import math
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import griffe
from public_names import MODULES, RECORD, ROOT, Name, parameters, public_names, source_of

import jostle
from jostle.components import ALL

WIDTH = 88
"""A longer signature is set with one argument to a line."""

SHORT_NAMES = {
    "Cell": "a cell `(x, y)`",
    "Point": "a point or a vector `(x, y)`, in cells unless the entry says pixels",
    "Box": "a rectangle `(left, top, right, bottom)`, in cells",
    "Color": 'a name from the palette, `"#rrggbb"` or `(r, g, b)`',
    "Viewpoint": "an entity, a point, or a `Position` for the centre of its cell",
}
"""The private aliases that say more than their definitions do. All others are written out."""

OLDER = {
    "`Game` with `move` and `press`": "[`GridGame` with `turn`](rules.md#a-game)",
    "`world.push` and `world.step` for one step of a puzzle": "[`world.move`](rules.md#moving)",
    "`Game.level_to_jump_to` for stairs": "[floors in one world](recipes.md#floors-and-stairs)",
    "a `Loop` subclass for keys or a menu": "[`respond`](view.md#modes-menus-and-the-mouse)",
    "`jostle.demos.base.Demo` and `jostle.demos.solver`": "[`solve`](command.md#solve)",
}

OPENING = """\
# API reference

This page lists every public name, with its types and what it does. Use it to look up a call. To
learn Jostle, start with the [tutorial](tutorial.md). `python docs/reference.py` makes the page from
the source.

| Module | Has |
|---|---|
{modules}

## How to read an entry

Import a name from the module that it is listed under. These come from `jostle` itself too:
{front_door}.

An entry has these parts:

- The signature. Arguments after a `*` go by keyword, and a default of `...` is one that the text
  describes. A class without a signature is an enum, an error, or one that only Jostle makes.
- What it does.
- **Manual** links to the sections that explain it, and **Types** to the types that the entry uses.
- A class's members. `name: type` is a field or a property, and `name(...)` is a method. One that is
  explained apart from its class has a link of its own.

## Older ways

These keep working, and the manual teaches what to use in their place.

| Older | Today |
|---|---|
{older}

## Types in signatures

An entity is an `int`, and a component is any `object`. Where a cell or a point is taken as an
`Iterable[int]` or an `Iterable[float]`, pass any pair, such as a tuple or a `Position`. `Iterable`,
`Collection`, `Sequence`, `Mapping` and `Callable` are from `collections.abc`, and `np` is numpy.

| Name | Is |
|---|---|
| `ArrayLike` | from `numpy.typing`: an array, or a number or nested sequences that make one |
| `NDArray` | from `numpy.typing`: an array, with the type of its elements in brackets |
| `Self` | the class on which the method is called |
| `T` | any one type, the same throughout a signature or a generic class such as `LevelFile` |
| `U` | a second such type |

These short names are not for import. In your own annotations, write what they stand for.

| Name | Stands for | Is |
|---|---|---|
{short_names}"""


# Signatures with their types


class Declaration(NamedTuple):
    """A declaration is `head(arguments)tail`, or only a head if it is not called."""

    head: str
    arguments: list[str] | None = None
    tail: str = ""

    def __str__(self) -> str:
        if self.arguments is None:
            return self.head
        return f"{self.head}({', '.join(self.arguments)}){self.tail}"

    def is_long(self) -> bool:
        """Tell whether it needs more than a line."""
        return bool(self.arguments) and len(str(self)) > WIDTH

    def markdown(self) -> str:
        """Return it as code. A block is `text`, since the tests run every `python` one."""
        if not self.is_long():
            return f"`{self}`"
        arguments = [f"    {argument}," for argument in self.arguments]
        return "\n".join(["```text", f"{self.head}(", *arguments, f"){self.tail}", "```"])


@cache
def type_links() -> dict[str, str]:
    """Return the anchor at which each of Jostle's types is explained."""
    types = [n.name for n in public_names() if re.fullmatch(r"[A-Z][a-z]\w*", n.name)]
    entries = {name: anchor(name) for name in types}
    return entries | dict.fromkeys([*SHORT_NAMES, "T", "U"], anchor("Types in signatures"))


def spell(annotation: Any) -> str:
    """Return an annotation as text, in which no alias remains but those that the page explains."""
    if isinstance(annotation, str):
        return annotation
    if isinstance(annotation, griffe.ExprName):
        return _spell_name(annotation)
    if isinstance(annotation, griffe.ExprAttribute):
        return str(annotation)
    return "".join(map(spell, annotation.iterate(flat=False)))


def _spell_name(name: griffe.ExprName) -> str:
    found = None if name.name in type_links() else source_of(name.canonical_path)
    if found is None or not found.is_attribute:
        return name.name
    is_type_variable = isinstance(found.value, griffe.ExprCall)
    if is_type_variable:
        letter = "U" if name.name == "B" else "T"
        return f"type[{letter}]" if "bound=type" in str(found.value) else letter
    return spell(found.value)


def _annotated(name: str, annotation: Any) -> str:
    return f"{name}: {spell(annotation)}" if annotation else name


def declaration(name: Name) -> Declaration | None:
    """Return how a name is declared, or None for a class that a user does not call."""
    source = name.source
    if source.is_class:
        return Declaration(name.name, _arguments(name.value, source)) if name.signature else None
    if source.is_attribute and name.name in type_links():
        return Declaration(f"{name.name} = {spell(source.value)}")
    if not name.signature:
        return Declaration(_annotated(source.name, source.annotation))
    head = name.name if source.labels & {"classmethod", "staticmethod"} else source.name
    prefix = "async " if "async" in source.labels else ""
    # The last overload is the general one, and says more than the implementation does.
    general = source.overloads[-1] if source.overloads else source
    arguments = _arguments(name.value, general)
    return Declaration(prefix + head, arguments, f" -> {spell(general.returns)}")


def _arguments(value: Any, source: Any) -> list[str]:
    types = {each.name: each.annotation for each in source.parameters or source.attributes.values()}
    written: list[str] = []
    for parameter in parameters(value) or ():
        has_star = any(text.startswith("*") for text in written)
        if parameter.kind is parameter.KEYWORD_ONLY and not has_star:
            written.append("*")
        bare = str(parameter.replace(default=parameter.empty))
        written.append(_annotated(bare, types.get(parameter.name)) + _default(parameter))
        if parameter.kind is parameter.POSITIONAL_ONLY:
            written = [text for text in written if text != "/"] + ["/"]
    return written


def _default(parameter: inspect.Parameter) -> str:
    value = parameter.default
    if value is parameter.empty:
        return ""
    if inspect.isfunction(value) or value is ...:
        return " = ..."
    if inspect.isclass(value):
        return f" = {value.__name__}"
    if isinstance(value, tuple) and value and isinstance(value[0], enum.Enum):
        kind = type(value[0])
        return f" = tuple({kind.__name__})" if value == tuple(kind) else f" = {value!r}"
    known = {repr(ALL): "ALL", repr(math.inf): "math.inf"}
    return f" = {known.get(repr(value), repr(value))}"


def bases(source: Any) -> Iterator[str]:
    """Yield a class's bases, with the bases of each private one in its place."""
    for base in source.bases if source.is_class else ():
        private = None if str(base) in type_links() else source_of(base.canonical_path)
        yield from bases(private) if private is not None else [spell(base)]


def _short_name_rows() -> Iterator[str]:
    homes = sorted({name.source.module.path for name in public_names()})
    for name, meaning in SHORT_NAMES.items():
        found = [source_of(f"{module}.{name}") for module in homes]
        (text,) = {str(source.value).replace("|", r"\|") for source in found if source is not None}
        yield f"| `{name}` | `{text}` | {meaning} |"


# Links


def anchor(heading: str) -> str:
    """Return the anchor that GitHub gives to the first heading with this text."""
    return "#" + re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


@cache
def _code_by_section() -> dict[str, str]:
    """Return a link to each section of the manual, with all the code that the section has."""
    sections: dict[str, str] = {}
    for path in sorted((ROOT / "docs").glob("*.md")):
        if path.stem in ("api", "architecture", "performance"):
            continue
        parts = re.finditer(r"(?ms)^```.*?^```|^(#+) (.*?)$|`.*?`", path.read_text("utf-8"))
        for part in parts:
            if part[1] == "#":
                title, link = part[2], f"[{part[2]}]({path.name})"
            elif part[1]:
                link = f"[{title} > {part[2]}]({path.name}{anchor(part[2])})"
            sections[link] = f"{sections.get(link, '')} {part[0]}"
    return sections


def _manual_links(name: Name) -> str:
    """Link to the sections that use a name most. A member is known there as `world.spawn`."""
    owner, _, member = name.name.rpartition(".")
    pattern = rf"(?i:{owner})\.{member}\b" if owner else rf"\b{member}\b"
    uses = {link: len(re.findall(pattern, code)) for link, code in _code_by_section().items()}
    most = sorted(filter(uses.get, uses), key=uses.get, reverse=True)
    if owner:
        return "".join(most[:1])
    page = f"({MODULES[name.module][0]})"
    return "; ".join(most[:3]) or next(link for link in uses if link.endswith(page))


def _type_links(name: Name, members: list[Name]) -> str:
    texts = [str(declaration(each) or "") for each in (name, *members)]
    words = set(re.findall(r"(?<![\w.])\w+", " ".join([*texts, *bases(name.source)])))
    used = sorted(words & type_links().keys() - {name.name})
    return ", ".join(f"[`{each}`]({type_links()[each]})" for each in used)


# The page


def doc_of(name: Name) -> str:
    """Return a name's docstring. A method with none takes that of the one it overrides."""
    if name.source.docstring:
        return name.source.docstring.value
    return (inspect.getdoc(name.value) or "") if name.source.is_function else ""


def _entry(name: Name, members: list[Name]) -> list[str]:
    declared = declaration(name)
    derives = " and ".join(f"`{base}`" for base in bases(name.source))
    types = _type_links(name, members)
    return [
        f"### {name.name}",
        declared.markdown() if declared else "",
        doc_of(name),
        f"It derives from {derives}." if derives else "",
        f"**Manual:** {_manual_links(name)}." + (f"\n**Types:** {types}." if types else ""),
        "\n".join(_member_items(members)),
    ]


def _member_items(members: list[Name]) -> Iterator[str]:
    """Yield a list item for each member, but only one for a run of those with nothing to say."""
    for has_text, run in groupby(members, lambda member: bool(_member_text(member))):
        if has_text:
            yield from map(_member_item, run)
        else:
            yield "- " + ", ".join(declaration(member).markdown() for member in run)


def _member_item(member: Name) -> str:
    declared, text = declaration(member), _member_text(member)
    if not declared.is_long():
        return f"- {declared.markdown()}: {text}"
    return f"- `{declared.head}(...)`: {text}\n{textwrap.indent(declared.markdown(), '  ')}"


def _member_text(member: Name) -> str:
    links = _manual_links(member)
    return " ".join([*doc_of(member).split(), *([f"See {links}."] if links else [])])


def home_of(name: Name) -> str:
    """Return the module under which a name is explained: the first that has it."""
    return _homes()[name.source.path]


@cache
def _homes() -> dict[str, str]:
    return {name.source.path: name.module for name in reversed(list(public_names()))}


def _module_paragraphs(module: str, names: list[Name]) -> Iterator[str]:
    yield f"## {module}"
    yield source_of(module).docstring.value
    borrowed = [name.name for name in names if home_of(name) != module and not name.owner]
    if borrowed:
        yield "It also has " + ", ".join(f"[`{name}`]({anchor(name)})" for name in borrowed) + "."
    own = [name for name in names if home_of(name) == module]
    for _, (name, *members) in groupby(own, lambda name: name.name.partition(".")[0]):
        yield from _entry(name, members)


def _opening() -> str:
    modules = [f"| [`{name}`]({anchor(name)}) | {has} |" for name, (_, has) in MODULES.items()]
    return OPENING.format(
        modules="\n".join(modules),
        front_door=textwrap.fill(", ".join(f"`{name}`" for name in jostle.__all__), 100),
        older="\n".join(f"| {older} | {today} |" for older, today in OLDER.items()),
        short_names="\n".join(_short_name_rows()),
    )


def page() -> str:
    """Return the text of docs/api.md."""
    paragraphs = [_opening()]
    for module, names in groupby(public_names(), lambda name: name.module):
        paragraphs += _module_paragraphs(module, list(names))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(page(), "utf-8")
    recorded = RECORD.read_text("utf-8").splitlines() if RECORD.exists() else []
    RECORD.write_text("\n".join(sorted({*recorded, *map(str, public_names())})) + "\n", "utf-8")
