"""Tilesets and templates: where they are kept, and where a tile's shapes come to lie."""

import os
import warnings
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ....components._checks import Point
from ..._errors import FileError
from .. import _limits as limits
from .._source import quoted, read_text
from .art import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Sheet
from .art_reader import sheet_in
from .grid import TILE_ID
from .node import Node, parse_node
from .properties import Classes, PropertyReader
from .shapes import Outline, box, shape_of

T = TypeVar("T")

_ANCHORS = {
    "unspecified": (0.0, 1.0),
    "topleft": (0.0, 0.0),
    "top": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}
_SHAPE_KEYS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")


@dataclass(frozen=True, slots=True)
class TileSource:
    """`TileSource` is a tile as its tileset has it. `shapes` are in the pixels of its image."""

    size: Point
    class_name: str
    properties: dict[str, Any]
    shapes: tuple[Outline, ...]


@dataclass(frozen=True, slots=True)
class Tileset:
    """A tileset has its tiles by id, and says how they are placed."""

    tiles: dict[int, TileSource]
    plain: TileSource  # stands for every tile without an entry
    sheet: Sheet


NO_TILESET = Tileset({}, TileSource((1.0, 1.0), "", {}, ()), Sheet())


@dataclass(frozen=True, slots=True)
class TileUse:
    """`TileUse` is a tile with its flips."""

    tileset: Tileset
    source: TileSource
    gid: int
    first_gid: int

    def fitted(self, shape: Outline, size: Point) -> Outline:
        """Return a shape of the tile as drawn in a box of this size at (0, 0)."""
        (width, height), (image_width, image_height) = size, self.source.size
        sx, sy = width / image_width, height / image_height
        if self.tileset.sheet.keeps_aspect:
            sx = sy = min(sx, sy)
        shape = shape.moved(-image_width / 2, -image_height / 2).scaled(sx, sy)
        centre = width / 2, height / 2
        if self.gid & FLIP_DIAGONAL:  # comes first, and leaves the bottom-left corner in place
            shape = shape.at((y, x) for x, y in shape.points)
            centre = height / 2, height - width / 2
        shape = shape.scaled(-1 if self.gid & FLIP_X else 1, -1 if self.gid & FLIP_Y else 1)
        dx, dy = self.tileset.sheet.offset
        return shape.moved(centre[0] + dx * sx, centre[1] + dy * sy)


class Tilesets:
    """`Tilesets` holds the tilesets of a map or a template, found by gid."""

    def __init__(self, by_first_gid: dict[int, Tileset]) -> None:
        self.by_first_gid = {0: NO_TILESET} | by_first_gid
        self.first_gids = sorted(self.by_first_gid)

    def __getitem__(self, gid: int) -> TileUse:
        first = self.first_gids[bisect_right(self.first_gids, gid & TILE_ID) - 1]
        tileset = self.by_first_gid[first]
        return TileUse(
            tileset, tileset.tiles.get((gid & TILE_ID) - first, tileset.plain), gid, first
        )

    def entry_count(self) -> int:
        """Return how many tiles have an entry."""
        return sum(len(tileset.tiles) for tileset in self.by_first_gid.values())

    def described(self) -> list[int]:
        """Return the gids of the tiles that have an entry, in order."""
        entries = self.by_first_gid.items()
        return sorted(first + tile for first, tileset in entries for tile in tileset.tiles)


@dataclass(frozen=True, slots=True)
class Template:
    """A template is an object in a file of its own, from which others take their fields."""

    root: Node
    thing: Node
    properties: dict[str, Any]

    def applied(self, thing: Node) -> Node:
        """Return the object with the fields that it does not override."""
        hidden = _SHAPE_KEYS if any(key in thing for key in _SHAPE_KEYS) else ()
        inherited = {key: value for key, value in self.thing.fields.items() if key not in hidden}
        return Node(thing.path, inherited | thing.fields, thing.line)


class Library:
    """`Library` holds the files that a map refers to.

    Each is read once, and together they share the limits.
    """

    def __init__(self, path: str, classes: Classes) -> None:
        self.characters = limits.Budget(path, limits.FILE_BYTES, "characters in linked files")
        self.details = limits.Budget(path, limits.DETAILS, "points and properties")
        self.properties = PropertyReader(path, classes, self.details)
        self.loaded: dict[tuple[str, str], Any] = {}
        self.real_paths: dict[str, str] = {}
        self.art_fault = ""
        self._missing: set[str] = set()

    @property
    def lacks_tilesets(self) -> bool:
        """Whether the file of any tileset was missing."""
        return bool(self._missing)

    def tilesets(self, entries: list[Node]) -> Tilesets:
        """Return the tilesets of these entries, reading those that are in other files."""
        return Tilesets({each.whole("firstgid", 1, low=1): self._entry(each) for each in entries})

    def template(self, thing: Node) -> Template | None:
        """Return an object's template, or None if it has none."""
        if not thing.text("template"):
            return None
        return self._load(thing, "template", "template", self._template)

    def template_tilesets(self, template: Template, user: Node) -> Tilesets:
        """Return the tileset in which a template's own gid counts."""
        entry = template.root.child("tileset")
        if "source" not in entry:
            raise user.error(f"template {user.text('template')[-200:]} names no tileset file")
        return self.tilesets([entry])

    def _template(self, root: Node) -> Template:
        thing = _template_object(root)
        return Template(root, thing, self.properties.own(thing))

    def _entry(self, entry: Node) -> Tileset:
        if "source" not in entry:
            return self._tileset(entry)
        if entry.text("source").startswith(":/"):  # built into the editor
            return NO_TILESET
        if os.path.exists(path := _linked_path(entry, "source")):
            return self._load(entry, "source", "tileset", self._tileset)
        if path not in self._missing:
            self._missing.add(path)
            lost = "is missing, so its tiles have no pictures, shapes, classes or properties"
            fault = entry.error(f"tileset {entry.text('source')[-200:]} {lost}")
            warnings.warn(str(fault), stacklevel=1)
        return NO_TILESET

    def _load(self, owner: Node, key: str, kind: str, build: Callable[[Node], T]) -> T:
        name, path = owner.text(key), _linked_path(owner, key)
        try:
            identity = kind, self._real_path(path)
            if identity not in self.loaded:
                text = read_text(path)
                self.characters.spend(len(text))
                self.loaded[identity] = build(parse_node(path, text, kind))
        except FileError as error:
            place = name[-200:] if error.line is None else f"{name[-200:]}:{error.line}"
            raise owner.error(f"{kind} {place}: {error.cause}") from None
        result: T = self.loaded[identity]
        return result

    def _real_path(self, path: str) -> str:
        if path not in self.real_paths:
            self.real_paths[path] = os.path.realpath(path) if os.path.exists(path) else path
        return self.real_paths[path]

    def _tileset(self, node: Node) -> Tileset:
        size = node.whole("tilewidth") or 1.0, node.whole("tileheight") or 1.0
        alignment = node.text("objectalignment", "unspecified")
        if alignment not in _ANCHORS:
            raise node.error(f"objectalignment {quoted(alignment)} is not known")
        offset, entries = node.child("tileoffset"), _tile_entries(node)
        tiles = {tile.whole("id", None): self._tile(tile, size) for tile in entries}
        sheet = Sheet(
            offset=(offset.number("x"), offset.number("y")),
            anchor=_ANCHORS[alignment],
            drawn_at_grid_size=node.text("tilerendersize") == "grid",
            keeps_aspect=node.text("fillmode") == "preserve-aspect-fit",
        )
        try:
            sheet = sheet_in(node, entries, sheet)
        except FileError as error:
            self.art_fault = str(error)
        return Tileset(tiles, TileSource(size, "", {}, ()), sheet)

    def _tile(self, tile: Node, size: Point) -> TileSource:
        width = tile.whole("width") or tile.whole("imagewidth") or size[0]
        height = tile.whole("height") or tile.whole("imageheight") or size[1]
        group = tile.child("objectgroup")
        dx, dy = group.number("offsetx"), group.number("offsety")
        shapes = []
        for thing in group.children("objects"):
            if template := self.template(thing):
                thing = template.applied(thing)
            kind, shape = shape_of(thing)
            self.details.spend(len(shape.points))
            if kind not in ("point", "text") and "gid" not in thing:
                shapes.append(shape.placed(thing).moved(dx, dy))
        return TileSource((width, height), class_of(tile), self.properties.own(tile), tuple(shapes))


def _linked_path(owner: Node, key: str) -> str:
    return os.path.join(os.path.dirname(owner.path), owner.text(key).replace("\\", "/"))


def class_of(node: Node) -> str:
    """Return the class of an object or a tile. Tiled 1.9 alone writes it as `class`."""
    return node.label("type") or node.label("class")


def tile_object(thing: Node, use: TileUse) -> tuple[Outline, list[Outline]]:
    """Return the box of a tile object and its tile's shapes, measured from the object's origin."""
    width = thing.number("width") or use.source.size[0]
    height = thing.number("height") or use.source.size[1]
    dx, dy = -use.tileset.sheet.anchor[0] * width, -use.tileset.sheet.anchor[1] * height
    outline, *shapes = (
        use.fitted(shape, (width, height)).moved(dx, dy)
        for shape in (box(*use.source.size), *use.source.shapes)
    )
    return outline, shapes


def _template_object(root: Node) -> Node:
    if "object" not in root:
        raise root.error("object is missing")
    thing = root.child("object")
    # Each use reads the fields again, so a large template would multiply the work.
    size = sum(10 + len(each) if isinstance(each, str) else 10 for each in thing.fields.values())
    if size > 4 * limits.LABEL:
        raise thing.error(f"the object is over the limit of {4 * limits.LABEL:,} characters")
    return thing


def _tile_entries(tileset: Node) -> list[Node]:
    if not isinstance(tileset.fields.get("tiles", {}), dict):
        return tileset.children("tiles")
    # Before Tiled 1.2, JSON had tiles and their properties in two tables, by id.
    tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
    types = tileset.child("tilepropertytypes").fields
    return [
        Node(
            tileset.path,
            tiles.child(key).fields
            | {
                "id": key,
                "properties": properties.fields.get(key),
                "propertytypes": types.get(key),
            },
        )
        for key in tiles.fields | properties.fields
    ]
