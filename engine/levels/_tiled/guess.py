"""Guess what is solid in a map that was made for some other game."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._errors import InvalidType
from .data import ObjectLayer, Tile, TiledMap, TiledObject, TileLayer, with_tiles

_SOLID = re.compile("wall|solid|colli|block|platform|obstacle", re.IGNORECASE)
_SOLID_FLAG = re.compile("(is.?)?(solid|colli|block)", re.IGNORECASE)
_SCENERY = re.compile(
    r"over|above|\btop\b|fore|back|roof|deco|detail|sky|cloud|shadow"
    "|floor|grass|path|road|coin|item|ladder",
    re.IGNORECASE,
)
_GROUND_SHARE = 0.6  # a layer that covers this much of a map is what one walks on


class SolidGuess(NamedTuple):
    """Pass `level` and `layers` to `spawn_level`. `why` says in words what was chosen.

    Where only part of a layer is solid, `level` is a copy with one more layer for that part.
    """

    level: TiledMap
    layers: tuple[str, ...]
    why: str


def guess_solid(level: TiledMap) -> SolidGuess:
    """Choose what is solid: by layers' names, else by marks on their contents, else by size."""
    if not isinstance(level, TiledMap):
        raise InvalidType(f"level must be a Tiled map, not a {type(level).__name__}")
    named = [x.name for x in level.layers if x.properties.get("solid", _SOLID.search(x.name))]
    if named:
        return SolidGuess(level, tuple(named), f"the layers named as solid: {_listed(named)}")
    if guess := _parts(level, _is_marked, "the tiles and objects marked or shaped as solid in"):
        return guess
    sparse = [x.name for x in level.layers if isinstance(x, TileLayer) and _is_sparse(level, x)]
    if sparse:
        return SolidGuess(level, tuple(sparse), f"the layers that leave room: {_listed(sparse)}")
    return _parts(level, _is_bare_shape, "the shapes without a name in") or SolidGuess(
        level, (), "nothing"
    )


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:8]) + " and more" * (len(names) > 8)


def _is_marked(thing: Tile | TiledObject) -> bool:
    flags = [value for key, value in thing.properties.items() if _SOLID_FLAG.match(key)]
    if stated := [
        flag in (True, "true") for flag in flags if flag in (True, False, "true", "false")
    ]:
        return any(stated)
    if isinstance(thing, Tile):
        return bool(thing.colliders or _SOLID.search(thing.class_name))
    has_shapes = thing.shape == "tile" and [x.points for x in thing.colliders] != [thing.outline]
    is_player = "player" in (thing.name.lower(), thing.class_name.lower())
    return not is_player and bool(has_shapes or _SOLID.search(f"{thing.name} {thing.class_name}"))


def _is_bare_shape(thing: Tile | TiledObject) -> bool:
    if isinstance(thing, Tile) or thing.name or thing.class_name:
        return False
    return thing.shape != "tile" and bool(thing.colliders)


def _is_sparse(level: TiledMap, layer: TileLayer) -> bool:
    if not layer.count or layer.properties.get("solid") is False or _SCENERY.search(layer.name):
        return False
    others = (x.count for x in level.layers if isinstance(x, TileLayer))
    # An infinite map's stated size means nothing, so a layer must not fill its own box either.
    box = np.ptp(layer.cells.astype(np.int64), axis=0) + 1
    fills_box = (
        layer.count == max(others) and box.min() > 3 and layer.count >= _GROUND_SHARE * box.prod()
    )
    return not fills_box and layer.count < _GROUND_SHARE * max(
        level.width * level.height, box.prod()
    )


def _parts(
    level: TiledMap, is_solid: Callable[[Tile | TiledObject], bool], what: str
) -> SolidGuess | None:
    """Return the guess that just these tiles and objects are solid, if there are any."""
    parts: list[tuple[str, TileLayer | ObjectLayer]] = []
    for layer in (x for x in level.layers if x.properties.get("solid") is not False):
        name, part = f"{layer.name} (solid)", layer
        if isinstance(layer, TileLayer):
            gids = [gid for gid, tile in layer.tiles.items() if is_solid(tile)]
            part = with_tiles(layer, name, np.isin(layer.gids, gids))
        else:
            part = replace(layer, name=name, objects=tuple(filter(is_solid, layer.objects)))
        if part.count and not (isinstance(part, TileLayer) and _is_all_wall(level, part)):
            parts.append((layer.name, part))
    if not parts:
        return None
    added = tuple(part for _, part in parts)
    names, why = (
        tuple(part.name for part in added),
        f"{what} {_listed([name for name, _ in parts])}",
    )
    return SolidGuess(replace(level, layers=level.layers + added), names, why)


def _is_all_wall(level: TiledMap, part: TileLayer) -> bool:
    """Some tilesets give their ground a collision shape too, for another use."""
    return part.count == level.width * level.height > 9
