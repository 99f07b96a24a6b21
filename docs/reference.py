"""Write docs/api.md from the source, and add new public names to tests/public_api.txt."""

import ast
import dataclasses
import enum
import importlib
import inspect
import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import source_types
from source_types import SHORT_NAMES, Source

from jostle.components import ALL

ROOT = Path(__file__).parent.parent
RECORD = ROOT / "tests" / "public_api.txt"
WIDTH = 88
"""A longer signature is set with one argument to a line."""

MODULES = {
    "jostle.components": "the built-in components",
    "jostle.engine": "the world, systems, reports, undo and errors",
    "jostle.engine.geometry": "intersections of lines and of segments",
    "jostle.engine.spatial": "what is along a ray, in an area or in a step's way",
    "jostle.engine.sight": "lines of sight and fields of view",
    "jostle.engine.paths": "paths and distance fields",
    "jostle.engine.saves": "saving and loading a world",
    "jostle.engine.replays": "recording a game and playing it again",
    "jostle.engine.levels": "reading levels and spawning them",
    "jostle.systems": "the built-in systems, and compiling",
    "jostle.systems.testing": "scenes drawn as text, for tests",
    "jostle.systems.view": "drawing, sound and the game loop",
}

MADE_BY_THE_ENGINE = {
    "Claims",
    "Crossings",
    "Distances",
    "Hits",
    "Intersections",
    "Report",
    "Systems",
}
CONSTANTS = {
    "ALL": "The mask that meets every one of the 32 layers.",
    "Level": "A level of any format.",
    "Rule": "A rule of movement.",
    "Outcome": "How a game has ended.",
}

MANUAL = {
    "tutorial.md#draw-the-level": "World World.spawn",
    "tutorial.md#push-the-mirror": "World.push World.step",
    "tutorial.md#write-a-system": "System",
    "tutorial.md#test-a-system": "Scene",
    "tutorial.md#entities-that-share-a-cell": "HiddenEntityWarning",
    "movement.md": "Body Force ForceField Position Shape Weld Sensor LineCollider World.add",
    "movement.md#which-rule": "Rule physics assert_steps",
    "movement.md#a-tick": "Direction",
    "movement.md#the-order-of-the-passes": "flow_order",
    "movement.md#coming-to-rest": "Settled settle Report.rest_after Report.declare_rest",
    "movement.md#barriers": "Barrier",
    "movement.md#asking-the-mover": "Group Stop barred group welded",
    "movement.md#moves-of-your-own": "Claims Report.claims Report.placed",
    "movement.md#the-report": "Blocked Cause Contact Report World.report",
    "movement.md#welds-and-plates-in-a-game": "Sensor Weld bodies_on",
    "movement.md#replacing-a-system": """
        ForceScheduler MovementClaim Push Raycast Schedule System Systems update_sensors
        Claims.hold Report.schedule World.systems World.take_pushes""",
    "machines.md#pistons": "Piston Pistons",
    "machines.md#rotators": "Rotator Rotators",
    "systems.md#a-plain-loop": "World World.query",
    "systems.md#packed-components": "Columns packed World.get_many World.add_many",
    "systems.md#the-array-calls": """
        BlockedArrays ContactArrays World.ids World.positions World.body_at_many World.push_many
        World.has_many World.remove_many World.despawn_many World.spawn_many
        Report.blocked_arrays Report.entered_arrays""",
    "systems.md#links": "Link World.linked",
    "systems.md#teleports-and-turns": "CellTaken World.place",
    "systems.md#a-scheduler-or-a-mover-on-arrays": """
        MoveArrays PushArrays Report.add_blocked Report.move_arrays Schedule.arrays
        Schedule.from_arrays World.take_push_arrays""",
    "geometry.md#lines-and-segments": """
        Intersection Intersections intersect_lines intersect_lines_many intersect_segments
        intersect_segments_many""",
    "geometry.md#casting-a-ray": "Hit Hits LineCollider World.raycast World.raycast_many",
    "geometry.md#layers": "ALL",
    "geometry.md#beams": "Beam Beams Ray Raycast Reflector trace_beams Report.beams",
    "geometry.md#other-queries": """
        Crossing Crossings Nearest ReportCrossings bodies_on crossings entities_in nearest
        raycast_all Report.crossings""",
    "geometry.md#sight": "line_of_sight line_of_sight_many visibility",
    "geometry.md#visible-cells": "visible_cells",
    "paths.md": "find_path",
    "paths.md#one-field-for-many-monsters": "Distances distances",
    "levels.md": "FileError Level LevelFile read_levels",
    "levels.md#a-level-in-code": "Piece TextLevel spawn_level",
    "levels.md#a-toml-level": "UserComponent read_toml",
    "levels.md#sokoban-collections": """
        LevelFile MalformedSolution SokobanLevel parse_sokoban read_sokoban""",
    "levels.md#tiled-maps": """
        ObjectLayer Tile TileLayer TiledMap TiledObject read_tiled spawn_level""",
    "levels.md#guessing-what-is-solid": "SolidGuess guess_solid",
    "state.md#undo": "History",
    "state.md#snapshots-and-forks": """
        Snapshot StateError shared skipped World.fork World.restore World.snapshot""",
    "state.md#interrupts": "StateError",
    "state.md#determinism": "World.state_hash",
    "state.md#saves": "FileError saves.load saves.save",
    "state.md#replays": "Recorder Recording Replay replay replays.load replays.save",
    "view.md": "PygameMissing",
    "view.md#a-whole-game": "Game Loop NoDisplay Outcome play play_async screenshot",
    "view.md#the-inspector": "Pass",
    "view.md#looks": "Look Vision",
    "view.md#fog": "Game.fog_cells_in_sight Game.fog_cells_remembered View.set_fog",
    "view.md#in-a-loop-of-your-own": "Camera Canvas FixedStep View",
    "art.md#tiled-maps": "Scenery map_image Game.tiled_scenery",
    "art.md#sprites": "Sprite Game.sprites",
    "art.md#hooks": """
        Canvas Moment Sound Game.after_live_tick Game.draw_under_world Game.image_for_entity""",
    "art.md#fonts": "Game.lettering_font",
    "art.md#gifs": "PillowMissing save_gif",
    "esper.md": "FixedStep",
    "esper.md#plain-esper-calls": "World",
    "install.md#the-first-run": "can_compile warm_up",
    "tutorial.md#when-a-call-fails": "InvalidType InvalidValue JostleError NotFound",
}
"""Each section, with the names that it explains. A member that is not here goes with its class."""

OPENING = """\
# API reference

This page lists every public name, with its types and what it does. Use it to look up a call. To
learn Jostle, start with the [tutorial](tutorial.md). `python docs/reference.py` makes the page from
the source.

| Module | Has |
|---|---|
{modules}

## How to read an entry

Import a name from the module that it is listed under. Its entry has these parts:

- The signature. Arguments after a `*` go by keyword, and a default of `...` is one that the text
  describes. A class without a signature is an enum, an error, or one that only Jostle makes.
- What it does.
- **Manual** links to the sections that explain it, and **Types** to the types that the entry uses.
- A class's members. `name: type` is a field or a property, and `name(...)` is a method. One that is
  explained apart from its class has a link of its own.

## Types in signatures

An entity is an `int`, and a component is any `object`. Where a cell or a point is taken as an
`Iterable[int]` or an `Iterable[float]`, pass any pair, such as a tuple or a `Position`. `Iterable`,
`Sequence`, `Mapping` and `Callable` are those of `collections.abc`, and `np` is numpy.

| Name | Is |
|---|---|
| `ArrayLike` | from `numpy.typing`: an array, or a number or nested sequences that make one |
| `NDArray` | from `numpy.typing`: an array, with the type of its elements in brackets |
| `Self` | the class on which the method is called |
| `T` | any one type, the same throughout a signature or a generic class such as `LevelFile` |

These short names are not for import. In your own annotations, write what they stand for.

| Name | Stands for | Is |
|---|---|---|
{short_names}"""


class Name(NamedTuple):
    """A name is public, or a member of a public class. Its `signature` is the record's."""

    module: str
    name: str
    signature: str
    doc: str
    value: Any = None
    owner: type | None = None

    def __str__(self) -> str:
        return f"{self.module}.{self.name}{self.signature}"


def public_names() -> Iterator[Name]:
    """Yield the public names, with each class's members after it."""
    for module in MODULES:
        loaded = importlib.import_module(module)
        for name in loaded.__all__:
            value = getattr(loaded, name)
            if not (inspect.isclass(value) or inspect.isfunction(value)):
                yield Name(module, name, "", CONSTANTS.get(name, ""), value)
                continue
            yield Name(module, name, _signature(value), inspect.getdoc(value) or "", value)
            for member, signature, doc in _members(value) if inspect.isclass(value) else ():
                found = getattr(value, member, None)
                yield Name(module, f"{name}.{member}", signature, doc, found, value)


def _signature(value: Any) -> str:
    """Return the signature for the record, without annotations, since they may be refined."""
    parameters = _parameters(value)
    if parameters is None:
        return ""
    text = str(inspect.Signature(parameters)).replace(str(ALL), "ALL")
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def _parameters(value: Any) -> list[inspect.Parameter] | None:
    """Return the parameters that a user may pass, or None for what only the engine constructs."""
    is_constant_or_error = inspect.isclass(value) and issubclass(value, enum.Enum | BaseException)
    if is_constant_or_error or value.__name__ in MADE_BY_THE_ENGINE:
        return None
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self" and not _is_private_option(parameter)
    ]
    return None if any(parameter.name.startswith("_") for parameter in parameters) else parameters


def _is_private_option(parameter: inspect.Parameter) -> bool:
    return parameter.name.startswith("_") and parameter.default is not parameter.empty


def _members(kind: type) -> Iterator[tuple[str, str, str]]:
    found = {name: attribute.doc for name, attribute in source_types.attributes(kind).items()}
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for name in [*fields, *getattr(kind, "_fields", ()), *getattr(kind, "__members__", ())]:
        found.setdefault(name, "")
    yield from ((name, "", doc) for name, doc in found.items() if not name.startswith("_"))
    for name, member in vars(kind).items():
        if name.startswith("_") or name in found:
            continue
        if isinstance(member, property | cached_property):
            yield name, "", inspect.getdoc(member) or ""
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield name, _signature(getattr(kind, name)), inspect.getdoc(getattr(kind, name)) or ""


def still_works(recorded: str, today: set[str]) -> bool:
    """A signature may gain keyword-only arguments with defaults, and nothing else."""
    if recorded in today or not recorded.endswith(")"):
        return recorded in today
    star = "" if "*" in recorded else r"(, )?\*"
    longer = re.compile(rf"{re.escape(recorded[:-1])}{star}(, \w+=.+)+\)")
    return any(map(longer.fullmatch, today))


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
    return entries | dict.fromkeys([*SHORT_NAMES, "T"], anchor("Types in signatures"))


def _spell(annotation: Source) -> str:
    return source_types.spell(annotation, set(type_links()))


def _annotated(name: str, annotation: Source | None) -> str:
    return f"{name}: {_spell(annotation)}" if annotation else name


def declaration(name: Name) -> Declaration | None:
    """Return how a name is declared, or None for a class that a user does not call."""
    if name.owner:
        return _member_declaration(name)
    if inspect.isfunction(name.value):
        return _function_declaration(name.name, name.value, source_types.definition(name.value))
    if inspect.isclass(name.value):
        types = source_types.constructor_arguments(name.value)
        return Declaration(name.name, _arguments(name.value, types)) if name.signature else None
    if name.name in type_links():
        return Declaration(f"{name.name} = {_spell(source_types.lookup(name.module, name.name))}")
    return Declaration(f"{name.name}: {type(name.value).__name__}")


def _member_declaration(name: Name) -> Declaration:
    member = name.name.partition(".")[2]
    method = source_types.method(name.owner, member)
    if name.signature:
        is_called_on_the_class = not inspect.isfunction(vars(name.owner)[member])
        head = name.name if is_called_on_the_class else member
        return _function_declaration(head, name.value, method)
    if method:
        return Declaration(_annotated(member, source_types.returned(method)))
    return Declaration(_annotated(member, source_types.attributes(name.owner)[member].annotation))


def _function_declaration(head: str, function: Any, source: Source) -> Declaration:
    prefix = "async " if inspect.iscoroutinefunction(function) else ""
    arguments = _arguments(function, source_types.arguments(source))
    returned = source_types.returned(source)
    return Declaration(prefix + head, arguments, f" -> {_spell(returned)}" if returned else "")


def _arguments(value: Any, types: dict[str, Source | None]) -> list[str]:
    written: list[str] = []
    for parameter in _parameters(value) or ():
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
    if inspect.isfunction(value):
        return " = ..."
    if isinstance(value, tuple) and value and isinstance(value[0], enum.Enum):
        kind = type(value[0])
        return f" = tuple({kind.__name__})" if value == tuple(kind) else f" = {value!r}"
    known = {repr(ALL): "ALL", repr(math.inf): "math.inf"}
    return f" = {known.get(repr(value), repr(value))}"


def bases(name: Name) -> list[str]:
    """Return the public bases of a class."""
    if not inspect.isclass(name.value):
        return []
    found = source_types.bases(source_types.definition(name.value), set(type_links()))
    return [_spell(base) for base in found]


def _short_name_rows() -> Iterator[str]:
    """Yield a row for each short name, with the definition that the source gives it."""
    homes = {inspect.getmodule(n.value).__name__ for n in public_names() if n.signature}
    for name, meaning in SHORT_NAMES.items():
        found = filter(None, (source_types.lookup(module, name) for module in sorted(homes)))
        (text,) = {ast.unparse(source.node).replace("|", r"\|") for source in found}
        yield f"| `{name}` | `{text}` | {meaning} |"


# Links


def anchor(heading: str) -> str:
    """Return the anchor that GitHub gives to the first heading with this text."""
    return "#" + re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def keys(name: Name) -> set[str]:
    """Return how `MANUAL` may list a name: alone or, where two share it, after its module."""
    return {name.name, f"{name.module.rpartition('.')[2]}.{name.name}"}


def sections(name: Name) -> list[str]:
    """Return the sections of the manual that explain a name."""
    found = [section for section, listed in MANUAL.items() if keys(name) & set(listed.split())]
    if not found and not name.owner:
        raise LookupError(f"add {name.name} to MANUAL in docs/reference.py, under its section")
    return found


@cache
def _manual_link(section: str) -> str:
    """Return a link that is labelled with the page's title and the section's heading."""
    file, mark, rest = section.partition("#")
    headings = re.findall(r"(?m)^#+ (.*)", (ROOT / "docs" / file).read_text("utf-8"))
    if not mark:
        return f"[{headings[0]}]({section})"
    for heading in headings:
        if anchor(heading) == mark + rest:
            return f"[{headings[0]} > {heading}]({section})"
    raise LookupError(f"MANUAL in docs/reference.py has {section}, which is no heading")


def _manual_links(name: Name) -> str:
    return "; ".join(map(_manual_link, sections(name)))


def _type_links(name: Name, members: list[Name]) -> str:
    texts = [str(declaration(each) or "") for each in (name, *members)]
    words = set(re.findall(r"(?<![\w.])\w+", " ".join([*texts, *bases(name)])))
    used = sorted(words & type_links().keys() - {name.name})
    return ", ".join(f"[`{each}`]({type_links()[each]})" for each in used)


# The page


def _entry(name: Name, members: list[Name]) -> list[str]:
    """Return the paragraphs of a public name's entry."""
    declared = declaration(name)
    derives = " and ".join(f"`{base}`" for base in bases(name))
    types = _type_links(name, members)
    return [
        f"### {name.name}",
        declared.markdown() if declared else "",
        name.doc,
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
    return " ".join([*member.doc.split(), *([f"See {links}."] if links else [])])


def _module_paragraphs(module: str, names: Iterable[Name]) -> Iterator[str]:
    yield f"## {module}"
    yield inspect.getdoc(importlib.import_module(module))
    for _, (name, *members) in groupby(names, lambda name: name.name.partition(".")[0]):
        yield from _entry(name, members)


def _opening() -> str:
    modules = [f"| [`{module}`]({anchor(module)}) | {has} |" for module, has in MODULES.items()]
    return OPENING.format(modules="\n".join(modules), short_names="\n".join(_short_name_rows()))


def page() -> str:
    """Return the text of docs/api.md."""
    paragraphs = [_opening()]
    for module, names in groupby(public_names(), lambda name: name.module):
        paragraphs += _module_paragraphs(module, names)
    return "\n\n".join(filter(None, paragraphs)) + "\n"


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(page(), "utf-8")
    recorded = RECORD.read_text("utf-8").splitlines() if RECORD.exists() else []
    RECORD.write_text("\n".join(sorted({*recorded, *map(str, public_names())})) + "\n", "utf-8")
