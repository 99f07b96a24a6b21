"""One view of Tiled's two formats: XML is given the layout of the JSON, and values are checked."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ..._errors import FileError
from ..._files.nesting import json_depth
from .. import _limits as limits
from .._source import printable, quoted
from .._xml import Element, parse_xml

T = TypeVar("T")

_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks"}
_LISTS["frame"] = "frames"
_BOOLEANS = {"0": False, "1": True, "false": False, "true": True}
_MAX_NUMBER = 1e12


@dataclass(frozen=True, slots=True)
class Node:
    """`Node` is a JSON object or an XML element.

    Only XML has lines, and gives its numbers as strings.
    """

    path: str
    fields: dict[str, Any]
    line: int | None = None

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def error(self, cause: str) -> FileError:
        """Return an error that points at this node's file and line."""
        return FileError(self.path, cause, self.line)

    def text(self, key: str, default: str | None = "") -> str:
        """Return a field as a string. With None as the default, it must be there."""
        return self._read(key, default, "text", _string)

    def label(self, key: str) -> str:
        """Return a field as a name that is short and safe to print."""
        return printable(self.text(key)[: limits.LABEL])

    def number(self, key: str, default: float | None = 0.0) -> float:
        """Return a field as a float. With None as the default, it must be there."""
        return self._read(key, default, f"a number up to {_MAX_NUMBER:g}", _number)

    def whole(self, key: str, default: int | None = 0, *, low: int = 0, high: int = 1 << 32) -> int:
        """Return a field as an int from `low` to just under `high`."""
        value = self._read(key, default, "a whole number", _whole)
        if not low <= value < high:
            raise self.error(f"{key} must be from {low} to {high - 1}, not {value}")
        return value

    def flag(self, key: str, default: bool) -> bool:
        """Return a field as a bool."""
        return self._read(key, default, "true or false", _boolean)

    def child(self, key: str) -> "Node":
        """Return the node in a field. An empty node stands for one that is missing."""
        return self._wrap(key, self.fields[key] if key in self else {})

    def children(self, key: str) -> list["Node"]:
        """Return the nodes in a field that holds a list of them."""
        values = self.fields[key] if key in self else []
        if not isinstance(values, list):
            raise self.error(f"{key} must be a list, not {quoted(values)}")
        return [self._wrap(key, value) for value in values]

    def integer(self, key: str) -> int:
        """Return a field as an int of any size."""
        return self._read(key, 0, "a whole number", _integer)

    def real(self, key: str) -> float:
        """Return a field as a float of any size."""
        return self._read(key, 0.0, "a number", float)

    def _wrap(self, key: str, value: object) -> "Node":
        if isinstance(value, Node):
            return value
        if not isinstance(value, dict):
            raise self.error(f"{key} must hold named fields, not {quoted(value)}")
        return Node(self.path, value, self.line)

    def _read(self, key: str, default: T | None, kind: str, convert: Callable[[Any], T]) -> T:
        value = self.fields.get(key)
        if value is None:
            if default is None:
                raise self.error(f"{key} is missing")
            return default
        try:
            return convert(value)
        except (TypeError, ValueError, KeyError, OverflowError):
            raise self.error(f"{key} must be {kind}, not {quoted(value)}") from None


def parse_node(path: str, text: str, kind: str) -> Node:
    """Return the root of a file that should hold a "map", a "tileset" or a "template"."""
    if re.match(r"\s*<", text):
        root = parse_xml(path, text)
        node, found = _from_xml(path, root), root.tag
    elif re.match(r"\s*\{", text):
        node = Node(path, _parse_json(path, text))
        found = node.text("type", kind)
    else:
        raise FileError(path, f"this is not a Tiled {kind}: it is neither XML nor a JSON object")
    if found != kind:
        raise node.error(f"this is not a Tiled {kind}, but a {quoted(found)}")
    return node


def _parse_json(path: str, text: str) -> dict[str, Any]:
    # Counted first, because each of these costs far more as an object than as text.
    limits.Budget(path, limits.ELEMENTS, "JSON objects").spend(text.count("{") + text.count("["))
    limits.Budget(path, 10 * limits.ELEMENTS, "JSON strings").spend(text.count('"') // 2)
    if json_depth(text) > limits.NESTING:
        raise FileError(path, f"nesting is over the limit of {limits.NESTING}")
    try:
        fields: dict[str, Any] = json.loads(text)
    except json.JSONDecodeError as error:
        raise FileError(path, f"invalid JSON: {error.msg}", error.lineno) from None
    except ValueError:
        raise FileError(path, "invalid JSON: a number has too many digits") from None
    return fields


def _from_xml(path: str, element: Element) -> Node:
    fields: dict[str, Any] = dict(element.attributes)
    lists: dict[str, list[Node]] = {}
    for child in element.children:
        node = _from_xml(path, child)
        if child.tag == "properties":
            fields["properties"] = node.fields.get("properties", [])
        elif child.tag == "animation":
            fields["animation"] = node.fields.get("frames", [])
        elif key := _list_name(element.tag, child.tag):
            lists.setdefault(key, []).append(node)
        elif child.tag == "data":
            fields.update(node.fields)
        elif child.tag in ("polygon", "polyline"):
            fields[child.tag] = _points(node)
        elif child.tag == "image":
            fields["image"] = child.attributes.get("source")
            fields["imagedata"] = node.fields.get("data")
            fields["transparentcolor"] = child.attributes.get("trans")
            fields["imagewidth"] = child.attributes.get("width")
            fields["imageheight"] = child.attributes.get("height")
        else:
            fields[child.tag] = node
    if element.tag in _LAYER_TAGS:
        fields["type"] = "tilelayer" if element.tag == "layer" else element.tag
    elif element.tag in ("data", "chunk"):
        fields["data"] = element.text
    elif element.tag in ("property", "item") and fields.get("type") not in ("class", "list"):
        fields.setdefault("value", element.text)  # where text of several lines goes
    return Node(path, fields | lists, element.line)


def _list_name(parent: str, tag: str) -> str | None:
    if parent == "template":
        return None
    if tag in _LAYER_TAGS:
        return None if parent == "tile" else "layers"
    return {"property": "properties", "item": "value"}.get(tag) or _LISTS.get(tag)


def _points(node: Node) -> list[dict[str, str]]:
    text = node.text("points")
    if text.count(",") > limits.ELEMENTS:
        raise node.error(f"the shape is over the limit of {limits.ELEMENTS:,} points")
    pairs = (pair.partition(",") for pair in text.split(maxsplit=limits.ELEMENTS))
    return [{"x": x, "y": y} for x, _, y in pairs]


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _number(value: Any) -> float:
    if not abs(number := float(value)) <= _MAX_NUMBER:
        raise ValueError
    return number


def _whole(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError
    return int(number)


def _integer(value: Any) -> int:
    return _whole(value) if isinstance(value, float) else int(value)


def _boolean(value: object) -> bool:
    return _BOOLEANS[str(value).strip().lower()]
