"""Read a Tiled map: its geometry, and what it says of its pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ....components import LineCollider
from ....components._checks import Point
from ..._errors import FileError
from .. import _limits as limits
from .._source import FilePath, path_name, printable, quoted, read_text, stem
from .art import Coat, MapArt, PlacedTile
from .art_reader import coat_within, colour_in, image_in, opacity_of
from .data import ObjectLayer, Tile, TiledMap, TiledObject, TileLayer, packed_tiles
from .grid import TILE_ID, placed_tiles, stated_cells
from .node import Node, parse_node
from .project import read_classes
from .properties import Classes
from .shapes import Outline, shape_of
from .tileset import Library, Template, TileUse, class_of, tile_object


def read_tiled(
    path: FilePath, *, project: FilePath | None = None, encoding: str | None = None
) -> TiledMap:
    """Read an orthogonal Tiled map, XML or JSON, with its tilesets and templates.

    Images are not opened. It raises `FileError` for a wrong file or another orientation, and warns
    of a missing tileset. `encoding` is that of the map's own file, as for `read_levels`.

    A custom property has the type that the map states: a class becomes a dict, and a list becomes a
    list. An object has the properties of its class, its tile, its template and itself. Where they
    disagree, the later in that order wins. The path in a `file` property is relative to the map,
    whichever file holds the property.

    Tiled keeps the defaults of classes in a project file, which you can name with `read_tiled(path,
    project=...)`. Otherwise the reader uses the nearest `.tiled-project` in or above the map's
    folder. If a project that it found in that way is damaged, it warns and reads the map without
    it.

    A JSON map does not say which members of a class are files; only the project does. So without a
    project, such a member's path stays as it was written.
    """
    name = path_name(path)
    text = read_text(name, encoding)
    return parse_tiled(name, text, None if project is None else path_name(project))


def parse_tiled(path: str, text: str, project: str | None = None) -> TiledMap:
    """Do as `read_tiled`, given the map's text."""
    root = parse_node(path, text, "map")
    if "orientation" not in root and "tilewidth" not in root:
        raise root.error("this is not a Tiled map: it has no orientation and no tile size")
    if (orientation := root.text("orientation", "orthogonal")) != "orthogonal":
        raise root.error(f"the map is {quoted(orientation)}, but only orthogonal maps can be read")
    width, height = root.whole("width", None), root.whole("height", None)
    limits.Budget(path, limits.FILE_CELLS, "cells").spend(stated_cells(root))
    reader = _Reader(root, read_classes(path, project))
    properties = reader.properties(root, "map")
    title = printable(str(properties.get("title") or properties.get("name") or "")) or stem(path)
    layers = tuple(reader.layers(root, (0.0, 0.0), True))
    art = reader.art(root, layers)
    return TiledMap(title, width, height, reader.cell_size, properties, layers, path, art)


class _Reader:
    """The reader turns one map's layers into plain data, with its tilesets at hand."""

    def __init__(self, root: Node, classes: Classes) -> None:
        self.cell_size = root.whole("tilewidth", None, low=1), root.whole("tileheight", None, low=1)
        self.infinite = root.flag("infinite", False)
        self.library = Library(root.path, classes)
        self.tilesets = self.library.tilesets(root.children("tilesets"))
        self.library.details.spend(self.tilesets.entry_count())
        self.described = np.array([*self.tilesets.described(), 1 << 40])  # the last ends a search
        self.tiles: dict[int, Tile] = {}

    def properties(self, node: Node, use: str) -> dict[str, Any]:
        reader = self.library.properties
        return reader.merged(node.label("class"), use, reader.own(node))

    def layers(self, group: Node, origin: Point, shown: bool) -> Iterator[TileLayer | ObjectLayer]:
        for layer in group.children("layers"):
            offset = origin[0] + layer.number("offsetx"), origin[1] + layer.number("offsety")
            visible = shown and layer.flag("visible", True)
            match layer.text("type", None):
                case "group":
                    yield from self.layers(layer, offset, visible)
                case "tilelayer":
                    yield self.tile_layer(layer, offset, visible)
                case "objectgroup":
                    objects = tuple(self.object(each, offset) for each in layer.children("objects"))
                    yield ObjectLayer(
                        layer.label("name"), visible, self.properties(layer, "layer"), objects
                    )
                case "imagelayer":
                    pass
                case other:
                    raise layer.error(f"the layer type {quoted(other)} is not known")

    def art(self, root: Node, layers: Iterable[TileLayer | ObjectLayer]) -> MapArt:
        first_gids = tuple(self.tilesets.first_gids)
        try:
            return MapArt(
                tuple(self.coats(root, Coat(), iter(layers))),
                first_gids,
                tuple(self.tilesets.by_first_gid[gid].sheet for gid in first_gids),
                self.infinite,
                root.text("renderorder", "right-down"),
                colour_in(root, "backgroundcolor"),
                self.library.art_fault,
                self.library.lacks_tilesets,
            )
        except FileError as error:
            return MapArt(fault=str(error))

    def coats(
        self, group: Node, around: Coat, read: Iterator[TileLayer | ObjectLayer]
    ) -> Iterator[Coat]:
        """`read` has the layers of tiles and of objects as they were read, in this same order."""
        for layer in group.children("layers"):
            coat, kind = coat_within(around, layer), layer.text("type")
            if kind == "group":
                yield from self.coats(layer, coat, read)
            elif kind == "imagelayer":
                repeats = layer.flag("repeatx", False), layer.flag("repeaty", False)
                # Before Tiled 0.15, an image layer had a position in place of an offset.
                offset = coat.offset[0] + layer.number("x"), coat.offset[1] + layer.number("y")
                yield replace(coat, image=image_in(layer), repeats=repeats, offset=offset)
            elif isinstance(known := next(read), TileLayer):
                cells, gids = packed_tiles(known)
                yield replace(coat, cells=cells, gids=gids)
            else:
                yield replace(coat, objects=self.tile_objects(layer, known))

    def tile_objects(self, layer: Node, known: ObjectLayer) -> tuple[PlacedTile, ...]:
        placed = []
        for own, read in zip(layer.children("objects"), known.objects, strict=True):
            template = self.library.template(own) if read.shape == "tile" else None
            if read.visible and read.shape == "tile" and (use := self.tile_of(own, template)):
                thing = template.applied(own) if template else own
                at = thing.number("x"), thing.number("y")
                size = thing.number("width"), thing.number("height")
                look = thing.number("rotation"), opacity_of(thing), (read.name, read.class_name)
                placed.append(
                    PlacedTile(use.tileset.sheet, use.gid - use.first_gid, at, size, *look)
                )
        if layer.text("draworder", "topdown") == "topdown":
            placed.sort(key=lambda each: each.at[1])
        return tuple(placed)

    def tile_layer(self, layer: Node, offset: Point, visible: bool) -> TileLayer:
        name = layer.label("name")
        if not (self.infinite or layer.fields.get("data") or layer.fields.get("chunks")):
            raise layer.error(f"layer {quoted(name)} has no data")
        cells, gids = placed_tiles(layer)
        used = np.unique(gids)
        # Sifted as arrays, since a layer may hold millions of different gids.
        places = np.searchsorted(self.described, used & TILE_ID)
        used = used[self.described[places] == used & TILE_ID]
        self.library.details.spend(len(used), layer.line)
        tiles = {gid: self.tile(gid, layer) for gid in used.tolist()}
        (shift,) = self.in_cells([offset], layer)
        properties = self.properties(layer, "layer")
        return TileLayer(name, shift, visible, properties, tiles, cells.tobytes(), gids.tobytes())

    def tile(self, gid: int, layer: Node) -> Tile:
        if gid not in self.tiles:
            use = self.tilesets[gid]
            size = self.cell_size if use.tileset.sheet.drawn_at_grid_size else use.source.size
            # A tile of another size than the grid's stands on its cell's bottom-left corner.
            rise = self.cell_size[1] - size[1]
            shapes = (use.fitted(shape, size).moved(0, rise) for shape in use.source.shapes)
            colliders = self.colliders(shapes, layer)
            name = use.source.class_name
            properties = self.library.properties.merged(name, "tile", use.source.properties)
            self.tiles[gid] = Tile(name, properties, colliders)
        return self.tiles[gid]

    def object(self, own: Node, offset: Point) -> TiledObject:
        template = self.library.template(own)
        thing = template.applied(own) if template else own
        use = self.tile_of(own, template)
        if use:
            kind, (outline, shapes) = "tile", tile_object(thing, use)
        else:
            (kind, outline), shapes = shape_of(thing), []
        outline, *shapes = (shape.placed(thing).moved(*offset) for shape in (outline, *shapes))
        stated_class = class_of(own) or class_of(thing)
        class_name = stated_class or (use.source.class_name if use else "")
        properties = self.library.properties.merged(
            class_name,
            "object" if stated_class else "tile",
            use.source.properties if use else {},
            template.properties if template else {},
            self.library.properties.own(own),
        )
        return TiledObject(
            id=own.whole("id"),
            name=thing.label("name"),
            class_name=class_name,
            shape=kind,
            visible=thing.flag("visible", True),
            properties=properties,
            outline=self.in_cells(outline.points, own),
            colliders=() if kind == "text" else self.colliders(shapes or [outline], own),
            line=own.line,
        )

    def tile_of(self, own: Node, template: Template | None) -> TileUse | None:
        """A template's gid counts in the template's own tileset, and not in the map's."""
        if gid := own.whole("gid"):
            return self.tilesets[gid]
        if template and (gid := template.thing.whole("gid")):
            return self.library.template_tilesets(template, own)[gid]
        return None

    def colliders(self, shapes: Iterable[Outline], owner: Node) -> tuple[LineCollider, ...]:
        lines = []
        for shape in shapes:
            self.library.details.spend(len(shape.points), owner.line)
            if len(shape.points) > 1:
                lines.append(LineCollider(self.in_cells(shape.points, owner), closed=shape.closed))
        return tuple(lines)

    def in_cells(self, pixels: Iterable[Point], owner: Node) -> tuple[Point, ...]:
        width, height = self.cell_size
        points = tuple((x / width + 0.0, y / height + 0.0) for x, y in pixels)
        if not all(abs(x) <= limits.COORDINATE >= abs(y) for x, y in points):
            raise owner.error(f"a position is over the limit of {limits.COORDINATE:,} cells")
        return points
