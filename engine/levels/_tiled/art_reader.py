"""Read what tilesets and layers say of their pictures. No image is opened here."""

import os
import re
from dataclasses import replace

from .._source import quoted
from .art import Area, Coat, ImageSource, Rgba, Sheet
from .node import Node

_COLOUR = re.compile("#?([0-9a-f]{2})?([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", re.IGNORECASE)


def colour_in(node: Node, key: str) -> Rgba | None:
    """Return a field that Tiled writes as #RRGGBB or #AARRGGBB, or None if it is missing."""
    if not (text := node.text(key)):
        return None
    if not (found := _COLOUR.fullmatch(text)):
        raise node.error(f"{key} must be a colour, not {quoted(text)}")
    alpha, red, green, blue = (int(part or "ff", 16) for part in found.groups())
    return red, green, blue, alpha


def image_in(node: Node) -> ImageSource | None:
    """Return the image of a tileset, a tile or a layer, or None if it has none."""
    name, transparent = node.text("image"), colour_in(node, "transparentcolor")
    if not name:
        data = node.text("imagedata")
        return ImageSource(node.path, transparent, data) if data else None
    path = os.path.join(os.path.dirname(node.path), name.replace("\\", "/"))
    return ImageSource(path, transparent)


def sheet_in(tileset: Node, tiles: list[Node], placed_as: Sheet) -> Sheet:
    """Return the art of a tileset with these entries. `placed_as` says how its tiles are placed."""
    own_images, animations = {}, {}
    for tile in tiles:
        if image := image_in(tile):
            own_images[tile.whole("id")] = image, _part_of_image(tile)
        frames = [(x.whole("tileid"), x.whole("duration")) for x in tile.children("animation")]
        if frames:
            animations[tile.whole("id")] = tuple(frames)
    return replace(
        placed_as,
        image=image_in(tileset),
        tile_size=(tileset.whole("tilewidth") or 1, tileset.whole("tileheight") or 1),
        margin=tileset.whole("margin"),
        spacing=tileset.whole("spacing"),
        own_images=own_images,
        animations=animations,
    )


def _part_of_image(tile: Node) -> Area | None:
    area = tile.whole("x"), tile.whole("y"), tile.whole("width"), tile.whole("height")
    return area if all(area[2:]) else None


def opacity_of(node: Node) -> float:
    """Return the opacity of a layer or an object, from 0 to 1."""
    return min(max(node.number("opacity", 1.0), 0.0), 1.0)


def coat_within(group: Coat, layer: Node) -> Coat:
    """Return a layer's coat, still empty, with all that the group around it adds."""
    tint = colour_in(layer, "tintcolor") or (255, 255, 255, 255)
    red, green, blue, alpha = (round(a * b / 255) for a, b in zip(group.tint, tint, strict=True))
    return Coat(
        names=(*group.names, layer.label("name")),
        shown=(*group.shown, layer.flag("visible", True)),
        offset=(
            group.offset[0] + layer.number("offsetx"),
            group.offset[1] + layer.number("offsety"),
        ),
        opacity=group.opacity * opacity_of(layer),
        tint=(red, green, blue, alpha),
    )
