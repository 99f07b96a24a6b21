"""Custom properties as their types say, with the defaults of their classes."""

import os
import posixpath
import re
from typing import Any, NamedTuple

from ..._errors import FileError
from .. import _limits as limits
from .node import Node

Values = dict[str, Any]

# An absolute path, a drive, a URL or one of Tiled's own resources.
_NOT_RELATIVE = re.compile(r"[/\\]|[A-Za-z][\w+.-]*:|:/")
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "int": (int,),
    "object": (int,),
    "float": (int, float),
    "bool": (bool,),
    "class": (dict,),
    "list": (list,),
}


class CustomClass(NamedTuple):
    """A class has members, each with a type and a default, and says what it can be used for."""

    members: dict[str, Node]
    uses: tuple[str, ...]


Classes = dict[str, CustomClass]


class PropertyReader:
    """This reads the properties of one map, and of the files that it refers to."""

    def __init__(self, map_path: str, classes: Classes, budget: limits.Budget) -> None:
        self._folder = os.path.dirname(map_path)
        self._classes = classes
        self._budget = budget
        self._defaults: dict[str, Values] = {}

    def own(self, node: Node) -> Values:
        """Return the properties that are set on a node itself."""
        if isinstance(old := node.fields.get("properties"), dict):  # before Tiled 1.2
            types = node.child("propertytypes").fields
            return {
                name: self._rebased(value, node) if types.get(name) == "file" else value
                for name, value in old.items()
            }
        return {each.text("name", None): self._value(each) for each in node.children("properties")}

    def merged(self, class_name: str, use: str, *layers: Values) -> Values:
        """Return the defaults of a class, if it can have this use, under each layer in turn.

        No list or dict in the result is shared with another.
        """
        definition = self._classes.get(class_name)
        fits = definition and use in definition.uses
        merged = dict(self.defaults_of(class_name)) if fits else {}
        for layer in layers:
            merged |= layer
        copied: Values = self._copied(merged, limits.NESTING)
        return copied

    def _value(self, node: Node) -> Any:
        match node.fields.get("type"):
            case "int" | "object":
                return node.integer("value")
            case "float":
                return node.real("value")
            case "bool":
                return node.flag("value", False)
            case "class":
                return self._class_value(node)
            case "list":
                return [self._value(item) for item in node.children("value")]
        value = node.fields.get("value", "") if node.line is None else node.text("value")
        return self._rebased(value, node) if node.fields.get("type") == "file" else value

    def _class_value(self, node: Node) -> Values:
        name = node.text("propertytype") or node.text("propertyType")  # a project has the second
        members = self._classes[name].members if name in self._classes else {}
        stated = self.own(node) or {
            member: self._member(node, value, members.get(member))
            for member, value in node.child("value").fields.items()
        }
        defaults = self.defaults_of(name)
        self._budget.spend(len(defaults), node.line)
        return defaults | stated

    def _member(self, holder: Node, value: Any, definition: Node | None) -> Any:
        """JSON gives a member no type, so that comes from its class, or else from its looks."""
        if definition and _has_type(value, definition.fields.get("type")):
            return self._value(Node(holder.path, definition.fields | {"value": value}))
        if isinstance(value, dict):
            return {name: self._member(holder, inner, None) for name, inner in value.items()}
        if isinstance(value, list):
            return [
                self._value(Node(holder.path, item)) if _is_typed(item) else item for item in value
            ]
        return value

    def defaults_of(self, name: str) -> Values:
        """Return the defaults of a class, which are not to be changed. An unknown one has none."""
        if name not in self._defaults:
            self._defaults[name] = {}  # a class may hold a list of its own kind
            members = self._classes[name].members if name in self._classes else {}
            self._defaults[name] = {member: self._value(node) for member, node in members.items()}
        return self._defaults[name]

    def _rebased(self, path: Any, holder: Node) -> Any:
        """A file is relative to the file that names it, and becomes relative to the map."""
        folder = os.path.dirname(holder.path)
        if (
            not (path and isinstance(path, str))
            or folder == self._folder
            or _NOT_RELATIVE.match(path)
        ):
            return path
        target = os.path.join(folder, path.replace("\\", "/"))
        try:
            target = os.path.relpath(target, self._folder or os.curdir)
        except ValueError:  # it is on another drive
            target = os.path.abspath(target)
        return target.replace(os.sep, posixpath.sep)

    def _copied(self, value: Any, depth: int) -> Any:
        if not isinstance(value, dict | list):
            return value
        if not depth:
            raise FileError(self._budget.path, f"nesting is over the limit of {limits.NESTING}")
        self._budget.spend(len(value))
        if isinstance(value, list):
            return [self._copied(item, depth - 1) for item in value]
        return {name: self._copied(item, depth - 1) for name, item in value.items()}


def _is_typed(item: object) -> bool:
    return isinstance(item, dict) and "type" in item and "value" in item


def _has_type(value: object, kind: object) -> bool:
    """A map may be older than its project, and have a member of another type than it now is."""
    allowed = _JSON_TYPES.get(kind, (str,)) if isinstance(kind, str) else ()
    return type(value) in allowed
