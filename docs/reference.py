"""Write docs/api.md from the docstrings, and add new public names to tests/public_api.txt."""

import ast
import dataclasses
import enum
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
RECORD = ROOT / "tests" / "public_api.txt"
MODULES = [
    "jostle.components",
    "jostle.engine",
    "jostle.engine.geometry",
    "jostle.engine.spatial",
    "jostle.engine.sight",
    "jostle.engine.saves",
    "jostle.engine.replays",
    "jostle.engine.levels",
    "jostle.systems",
    "jostle.systems.testing",
    "jostle.systems.view",
]
MADE_BY_THE_ENGINE = {"Claims", "Crossings", "Hits", "Intersections", "Report", "Systems"}
CONSTANTS = {
    "ALL": "The mask that meets every one of the 32 layers.",
    "Level": "A level of any format: `TextLevel | SokobanLevel | TiledMap`.",
    "Rule": 'A rule of movement: `"alternate"`, `"sum"` or `"flow"`.',
    "Outcome": 'How a game has ended: `"won"` or `"lost"`.',
}


class Name(NamedTuple):
    module: str
    name: str
    signature: str
    doc: str
    value: Any = None

    def __str__(self) -> str:
        return f"{self.module}.{self.name}{self.signature}"


def public_names() -> Iterator[Name]:
    for module in MODULES:
        loaded = importlib.import_module(module)
        for name in loaded.__all__:
            value = getattr(loaded, name)
            if not (inspect.isclass(value) or inspect.isfunction(value)):
                yield Name(module, name, "", CONSTANTS.get(name, ""))
                continue
            yield Name(module, name, _signature(value), inspect.getdoc(value) or "", value)
            for member, signature, doc in _members(value) if inspect.isclass(value) else ():
                yield Name(module, f"{name}.{member}", signature, doc, getattr(value, member, None))


def _signature(value: Any) -> str:
    """Without annotations, which may be refined, and without what only the engine constructs."""
    is_constant_or_error = inspect.isclass(value) and issubclass(value, enum.Enum | BaseException)
    if is_constant_or_error or value.__name__ in MADE_BY_THE_ENGINE:
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self" and not _is_private_option(parameter)
    ]
    if any(parameter.name.startswith("_") for parameter in parameters):
        return ""
    text = str(inspect.Signature(parameters)).replace("4294967295", "ALL")
    return re.sub(r"<function (\w+) at \w+>", r"\1", text)


def _is_private_option(parameter: inspect.Parameter) -> bool:
    return parameter.name.startswith("_") and parameter.default is not parameter.empty


def _members(kind: type) -> Iterator[tuple[str, str, str]]:
    found = _attributes(kind)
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


def _attributes(kind: type) -> dict[str, str]:
    """Those set in the class's body or in `__init__`, with the string that follows each."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    inits = [node for node in tree.body if getattr(node, "name", "") == "__init__"]
    found = {}
    for block in (tree, *inits):
        for node, following in pairwise([*block.body, None]):
            for target in getattr(node, "targets", [getattr(node, "target", None)]):
                on_self = isinstance(target, ast.Attribute) and ast.unparse(target.value) == "self"
                if on_self or (isinstance(target, ast.Name) and block is tree):
                    doc = following.value if isinstance(following, ast.Expr) else None
                    text = inspect.cleandoc(doc.value) if isinstance(doc, ast.Constant) else ""
                    name = target.attr if on_self else target.id
                    found[name] = text or found.get(name, "")
    return found


def _typed(name: Name) -> str:
    """The signature with what it gives, as the source spells that; for an error, its bases."""
    value = getattr(name.value, "fget", name.value)
    if inspect.isclass(value) and issubclass(value, BaseException):
        return f"({', '.join(base.__name__ for base in value.__bases__)})"
    if not inspect.isroutine(value) or not hasattr(value, "__code__"):
        return name.signature
    returns = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0].returns
    gives = ast.unparse(returns).strip("'") if returns else "None"
    return name.signature if gives == "None" else f"{name.signature} -> {gives}"


def still_works(recorded: str, today: set[str]) -> bool:
    """A signature may gain keyword-only arguments with defaults, and nothing else."""
    if recorded in today or not recorded.endswith(")"):
        return recorded in today
    star = "" if "*" in recorded else r"(, )?\*"
    longer = re.compile(rf"{re.escape(recorded[:-1])}{star}(, \w+=.+)+\)")
    return any(map(longer.fullmatch, today))


def page() -> str:
    lines, module = (
        ["# API reference", "", "Made from the docstrings by `python docs/reference.py`."],
        "",
    )
    for name in public_names():
        if name.module != module:
            module = name.module
            lines += ["", f"## {module}", "", inspect.getdoc(importlib.import_module(module))]
        owner, _, member = name.name.partition(".")
        if not member:
            lines += ["", f"### {owner}", ""]
            lines += [f"`{owner}{_typed(name)}`", ""] * bool(_typed(name))
            lines += [name.doc, ""]
        else:
            lines.append(
                f"- `{member}{_typed(name)}`" + f": {' '.join(name.doc.split())}" * bool(name.doc)
            )
    bare_fields = r"(?m)^- `\w+`(\n- `\w+`$)+"
    text = re.sub(bare_fields, lambda run: run[0].replace("\n- ", ", "), "\n".join(lines))
    return re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n"


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(page(), "utf-8")
    recorded = RECORD.read_text("utf-8").splitlines() if RECORD.exists() else []
    RECORD.write_text("\n".join(sorted({*recorded, *map(str, public_names())})) + "\n", "utf-8")
