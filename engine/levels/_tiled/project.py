"""The custom classes that Tiled keeps in a project file."""

import os
import warnings
from pathlib import Path

from ..._errors import FileError
from .. import _limits as limits
from .._source import read_text
from .node import parse_node
from .properties import Classes, CustomClass, PropertyReader

_SUFFIX = ".tiled-project"
_EVERY_USE = ("property", "map", "layer", "object", "tile")


def read_classes(map_path: str, project: str | None) -> Classes:
    """Return the classes of the given project or else of the nearest above the map, by name.

    A project that was only found must not cost the map, so a bad one gets a warning.
    """
    if project is not None:
        return _classes(project)
    if not (found := _nearest_project(map_path)):
        return {}
    try:
        return _classes(found)
    except FileError as error:
        warnings.warn(f"class defaults are left out: {error}", stacklevel=1)
        return {}


def _classes(path: str) -> Classes:
    classes = {}
    for kind in parse_node(path, read_text(path), "project").children("propertyTypes"):
        if kind.text("type") == "class":
            members = {member.text("name", None): member for member in kind.children("members")}
            uses = kind.fields.get("useAs")  # Tiled 1.8 has none
            classes[kind.label("name")] = CustomClass(
                members, tuple(uses) if isinstance(uses, list) else _EVERY_USE
            )
    _check_nesting(path, classes)
    trial = PropertyReader(path, classes, limits.Budget(path, limits.DETAILS, "properties"))
    for name in classes:  # so that a wrong value is found now, and not in the middle of a map
        trial.defaults_of(name)
    return classes


def _check_nesting(path: str, classes: Classes) -> None:
    """Raise if classes hold classes too deeply, as one that holds itself does."""
    holds = {
        name: {m.text("propertyType") for m in kind.members.values()} & classes.keys()
        for name, kind in classes.items()
    }
    deep = set(classes)
    for _ in range(limits.NESTING):
        deep = {name for name in deep if not deep.isdisjoint(holds[name])}
    if deep:
        raise FileError(path, f"the class {min(deep)!r} nests over the limit of {limits.NESTING}")


def _nearest_project(map_path: str) -> str | None:
    """Of several in one folder, one whose own folders hold the map comes first."""
    target = Path(os.path.abspath(map_path))
    for folder in target.parents:
        try:
            names = sorted(name for name in os.listdir(folder) if name.endswith(_SUFFIX))
        except OSError:
            continue
        if projects := [str(folder / name) for name in names]:
            return next((p for p in projects[:-1] if _holds(p, target)), projects[-1])
    return None


def _holds(project: str, target: Path) -> bool:
    try:
        folders = parse_node(project, read_text(project), "project").fields.get("folders")
    except FileError:
        return False
    return any(
        target.is_relative_to(os.path.normpath(Path(project).parent / folder))
        for folder in (folders if isinstance(folders, list) else ())
        if isinstance(folder, str)
    )
