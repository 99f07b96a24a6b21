"""List Jostle's public names, and tell whether those of a release still work."""

import ast
import enum
import importlib
import inspect
import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import griffe

from jostle.components import ALL

ROOT = Path(__file__).parent.parent
RECORD = ROOT / "tests" / "public_api.txt"

MODULES = {
    "jostle.systems.game": ("rules.md", "a game's rules, and playing them with no window"),
    "jostle.components": ("rules.md", "the built-in components"),
    "jostle.engine": ("rules.md", "the world, systems, reports, undo and errors"),
    "jostle.engine.levels": ("levels.md", "reading levels and spawning them"),
    "jostle.engine.spatial": ("geometry.md", "what is in an area, along a ray or in a step's way"),
    "jostle.engine.sight": ("geometry.md", "lines of sight and fields of view"),
    "jostle.engine.paths": ("paths.md", "paths and distance fields"),
    "jostle.engine.geometry": ("geometry.md", "intersections of lines and of segments"),
    "jostle.engine.saves": ("state.md", "saving and loading a world"),
    "jostle.engine.replays": ("state.md", "recording a world's ticks and playing them again"),
    "jostle.systems": ("movement.md", "the built-in systems, and compiling"),
    "jostle.systems.testing": ("rules.md", "tests of games, and of scenes drawn as text"),
    "jostle.systems.solving": ("command.md", "the solver"),
    "jostle.systems.learning": ("command.md", "a game as a Gymnasium environment"),
    "jostle.systems.view": ("view.md", "drawing, sound and the game loop"),
}
"""Each public module, with its page of the manual and what it has."""

NOT_CALLED = {
    "Claims", "Crossings", "Distances", "Hits", "Intersections", "LikeALoop", "Pool", "Report",
    "Systems",
}  # fmt: skip
"""A user does not call these classes: the engine makes them, or they are protocols."""


class Name(NamedTuple):
    """A name is public, or a member of a public class. Its `signature` is the record's."""

    module: str
    name: str
    signature: str
    source: Any
    value: Any
    owner: type | None = None

    def __str__(self) -> str:
        return f"{self.module}.{self.name}{self.signature}"


@cache
def package() -> Any:
    """Read the source. griffe cannot follow the mapping of folders in pyproject.toml."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("components", "engine", "systems"):
            skipped = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / folder, Path(scratch, "jostle", folder), ignore=skipped)
        Path(scratch, "jostle", "__init__.py").touch()
        return griffe.load("jostle", search_paths=[scratch], try_relative_path=False)


def source_of(path: str) -> Any:
    """Return the definition that a dotted path leads to, or None if that is not Jostle's."""
    try:
        found = package().modules_collection[path]
        return found.final_target if found.is_alias else found
    except (KeyError, griffe.AliasResolutionError):
        return None


def public_names() -> Iterator[Name]:
    """Yield the public names, with each class's members after it."""
    for module in MODULES:
        loaded = importlib.import_module(module)
        for name in loaded.__all__:
            value, source = getattr(loaded, name), source_of(f"{module}.{name}")
            yield Name(module, name, _signature(value, source), source, value)
            for member in source.members.values() if source.is_class else ():
                if not member.name.startswith("_"):
                    found = getattr(value, member.name, None)
                    signature = _signature(found, member)
                    yield Name(module, f"{name}.{member.name}", signature, member, found, value)


def _signature(value: Any, source: Any) -> str:
    """Return the signature for the record, without annotations, since they may be refined."""
    found = parameters(value) if callable(value) and not source.is_attribute else None
    if found is None:
        return ""
    text = str(inspect.Signature(found)).replace(str(ALL), "ALL")
    return re.sub(r"<(?:function|class) '?(\w+).*?>", r"\1", text)


def parameters(value: Any) -> list[inspect.Parameter] | None:
    """Return the parameters that a user may pass, or None for what only the engine constructs."""
    is_constant_or_error = inspect.isclass(value) and issubclass(value, enum.Enum | BaseException)
    if is_constant_or_error or value.__name__ in NOT_CALLED:
        return None
    found = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self" and not _is_private_option(parameter)
    ]
    return None if any(parameter.name.startswith("_") for parameter in found) else found


def _is_private_option(parameter: inspect.Parameter) -> bool:
    return parameter.name.startswith("_") and parameter.default is not parameter.empty


def still_works(recorded: str, today: set[str]) -> bool:
    """Tell whether each call that a recorded signature took is taken, as it was, by today's."""
    if recorded in today or not recorded.endswith(")"):
        return recorded in today
    name = recorded.partition("(")[0]
    matches = [each for each in today if each.startswith(f"{name}(")]
    return any(_only_gains_options(_arguments(recorded), _arguments(each)) for each in matches)


def _arguments(line: str) -> tuple[list[str], set[str]]:
    """Return a signature's arguments that go by position, and those that go by keyword."""
    text = line.partition("(")[2].replace("=_", "=")  # a private default may be renamed
    arguments = ast.parse(f"def f({text}: ...").body[0].args
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    by_keyword = {
        f"{a.arg}={ast.unparse(default)}" if default else a.arg for a, default in keywords
    }
    arguments.kwonlyargs, arguments.kw_defaults = [], []
    return list(filter(None, ast.unparse(arguments).split(", "))), by_keyword


def _only_gains_options(old: tuple[list[str], set[str]], new: tuple[list[str], set[str]]) -> bool:
    (old_places, old_keywords), (new_places, new_keywords) = old, new
    gained = [*new_places[len(old_places) :], *(new_keywords - old_keywords)]
    is_kept = new_places[: len(old_places)] == old_places and old_keywords <= new_keywords
    return is_kept and all("=" in each or each.startswith("*") for each in gained)
