"""Guess what is solid in a map that was made for some other game."""

import re
import warnings
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from ..._errors import InvalidType
from .data import PART_OF, ObjectLayer, Tile, TiledMap, TiledObject, TileLayer, with_tiles

_Layer = TileLayer | ObjectLayer
_Test = Callable[[Tile | TiledObject], bool]

_SOLID = re.compile("wall|solid|colli|block|platform|obstacle", re.IGNORECASE)
_ONLY_SOLID = re.compile(rf"({_SOLID.pattern})s?[\W\d_]*", re.IGNORECASE)
_COLLISION = re.compile("solid|colli", re.IGNORECASE)
_DENIAL = re.compile(r"(?<![a-z])(no|non|not)[ _-]?(solid|colli|block)", re.IGNORECASE)
_BACKDROP = re.compile(
    "back.?(ground|drop)|behind|(?<!su)bg|wall.?paper|shadow|deco(?!rated)|detail(?!ed)",
    re.IGNORECASE,
)
_SOLID_FLAG = re.compile("(is.?)?(solid|colli|block)", re.IGNORECASE)
_SCENERY = re.compile(
    r"over|above|\btop\b|fore|back|roof|deco|detail|sky|cloud|shadow"
    "|floor|grass|path|road|coin|item|ladder",
    re.IGNORECASE,
)
_GROUND_SHARE = 0.6  # a layer that covers this much of a map is what one walks on
_FULL_SHARE = 0.99  # walls can cover most of a cave, but not so much that no room is left


class SolidGuess(NamedTuple):
    """Pass `level` and `layers` to `spawn_level`. `why` says in words what was chosen.

    Where only part of a layer is solid, `level` is a copy in which that part is a layer of its own.
    """

    level: TiledMap
    layers: tuple[str, ...]
    why: str


def guess_solid(level: TiledMap) -> SolidGuess:
    """Choose what is solid: by layers' names, else by marks on their contents, else by size.

    It takes the first of these that finds anything:

    1. Layers with a true `solid` property, or with `wall`, `solid`, `colli`, `block`, `platform` or
       `obstacle` in their name. Objects elsewhere join them if they have a true property such as
       `solid`, or are called just that, as `collision` and `Wall 2` are and `wall torch` is not.
    2. Tiles and objects with such a name or class, with a true property such as `solid` or
       `collides`, or with collision shapes of their own.
    3. Tile layers that cover under 60% of the map, unless their names suggest scenery, as `Over`
       does.
    4. Shapes that have no name and no class.

    In the first step, a backdrop counts only if no other layer is named. A layer is a backdrop if:

    - its name has a word such as `background`, `bg`, `behind`, `shadow`, `decor` or `detail`, or
    - it fills 99% of the map, alone or together with the layers for collisions.

    The layers for collisions are those with a true `solid` property, or with `solid` or `colli` in
    their name. They are never backdrops. A name such as `no collision` never counts.

    If a layer's name sounds solid and the layer is left out, a warning names it. To settle the
    matter, give the layer a `solid` property, true or false.

    Where only part of a layer is solid, `guess.level` has that part in a layer of its own, named as
    in `Props (solid)`. A legend's entry for the original layer applies to both parts.
    """
    if not isinstance(level, TiledMap):
        raise InvalidType(f"level must be a Tiled map, not a {type(level).__name__}")
    guess = _guess(level)
    for name in _left_out(level, guess):
        cause = f"the layer {name[:40]!r} is not taken as solid, in spite of its name"
        warnings.warn(f"{level.path}: {cause}", stacklevel=2)
    return guess


def _left_out(level: TiledMap, guess: SolidGuess) -> list[str]:
    """A layer's own `solid` property is no guess, so it needs no warning."""
    unstated = (x.name for x in level.layers if x.count and "solid" not in x.properties)
    return [x for x in dict.fromkeys(unstated) if _SOLID.search(x) and x not in guess.layers]


def _guess(level: TiledMap) -> SolidGuess:
    if named := _named_as_solid(level):
        why = f"the layers named as solid: {_listed(named)}"
        if more := _parts(level, _is_called_solid, f"{why}, and the objects so called in", named):
            return more._replace(layers=(*named, *more.layers))
        return SolidGuess(level, tuple(named), why)
    if guess := _parts(level, _is_marked, "the tiles and objects marked or shaped as solid in"):
        return guess
    sparse = [x.name for x in level.layers if isinstance(x, TileLayer) and _is_sparse(level, x)]
    if sparse:
        return SolidGuess(level, tuple(sparse), f"the layers that leave room: {_listed(sparse)}")
    return _parts(level, _is_bare_shape, "the shapes without a name in") or SolidGuess(
        level, (), "nothing"
    )


def _named_as_solid(level: TiledMap) -> list[str]:
    """A backdrop, such as "background walls", counts only if the map has nothing better."""
    named = [x for x in level.layers if x.properties.get("solid", _suggests(_SOLID, x.name))]
    sure = [x for x in named if _is_for_collisions(x)]
    kept = [x for x in named if _is_for_collisions(x) or not _is_backdrop(level, x, sure)]
    return [x.name for x in (kept if any(x.count for x in kept) else named)]


def _suggests(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(name)) and not _DENIAL.search(name)


def _is_for_collisions(layer: _Layer) -> bool:
    return bool(layer.properties.get("solid", _suggests(_COLLISION, layer.name)))


def _is_backdrop(level: TiledMap, layer: _Layer, sure: list[_Layer]) -> bool:
    """Its name says so, or it fills all the room that the layers for collisions leave."""
    if _BACKDROP.search(layer.name):
        return True
    return _fill_map(level, [layer, *sure]) and not _fill_map(level, sure)


def _fill_map(level: TiledMap, layers: list[_Layer]) -> bool:
    tiled = [x for x in layers if isinstance(x, TileLayer) and x.count]
    if sum(x.count for x in tiled) < _FULL_SHARE * _area(level):
        return False
    cells = np.concatenate([x.cells for x in tiled]).astype(np.int64)
    return len(np.unique((cells[:, 0] << 32) + cells[:, 1])) >= _FULL_SHARE * _area(level)


def _area(level: TiledMap) -> int:
    """An infinite map's tiles may lie beyond its stated size."""
    tiled = (x.cells for x in level.layers if isinstance(x, TileLayer))
    cells = np.concatenate([[(0, 0), (level.width - 1, level.height - 1)], *tiled])
    width, height = (np.ptp(cells.astype(np.int64), axis=0) + 1).tolist()
    return int(width * height)


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:8]) + " and more" * (len(names) > 8)


def _stated_flag(thing: Tile | TiledObject) -> bool | None:
    """Return what a thing's own properties say of whether it is solid, or None if they do not."""
    flags = [value for key, value in thing.properties.items() if _SOLID_FLAG.match(key)]
    stated = [flag in (True, "true") for flag in flags if flag in (True, False, "true", "false")]
    return any(stated) if stated else None


def _is_marked(thing: Tile | TiledObject) -> bool:
    if (stated := _stated_flag(thing)) is not None:
        return stated
    if isinstance(thing, Tile):
        return bool(thing.colliders) or _suggests(_SOLID, thing.class_name)
    has_shapes = thing.shape == "tile" and [x.points for x in thing.colliders] != [thing.outline]
    is_player = "player" in (thing.name.lower(), thing.class_name.lower())
    return not is_player and (has_shapes or _suggests(_SOLID, f"{thing.name} {thing.class_name}"))


def _is_called_solid(thing: Tile | TiledObject) -> bool:
    """Beside solid layers, a shape proves nothing, and nor does a name such as "wall torch"."""
    if isinstance(thing, Tile) or not _is_marked(thing):
        return False
    names = thing.name, thing.class_name
    is_named = any(_COLLISION.search(name) or _ONLY_SOLID.fullmatch(name) for name in names)
    return is_named or bool(_stated_flag(thing))


def _is_bare_shape(thing: Tile | TiledObject) -> bool:
    if isinstance(thing, Tile) or thing.name or thing.class_name:
        return False
    return thing.shape != "tile" and bool(thing.colliders)


def _is_sparse(level: TiledMap, layer: TileLayer) -> bool:
    if not layer.count or layer.properties.get("solid") is False or _SCENERY.search(layer.name):
        return False
    return not _DENIAL.search(layer.name) and _leaves_room(level, layer)


def _leaves_room(level: TiledMap, layer: TileLayer) -> bool:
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
    level: TiledMap, is_solid: _Test, what: str, but_for: Collection[str] = ()
) -> SolidGuess | None:
    """Return the guess that just these tiles and objects are solid, if there are any."""
    layers, parts = list(level.layers), []
    for at, layer in enumerate(level.layers):
        if layer.properties.get("solid") is not False and layer.name not in but_for:
            part, rest = _split(layer, is_solid)
            if part.count and not (isinstance(part, TileLayer) and _is_all_wall(level, part)):
                layers[at] = rest
                parts.append(replace(part, properties={**part.properties, PART_OF: layer.name}))
    if not parts:
        return None
    why = f"{what} {_listed([part.properties[PART_OF] for part in parts])}"
    return SolidGuess(replace(level, layers=(*layers, *parts)), tuple(x.name for x in parts), why)


def _split(layer: _Layer, is_solid: _Test) -> tuple[_Layer, _Layer]:
    """Return the solid part of a layer, and the rest."""
    name = f"{layer.name} (solid)"
    if isinstance(layer, TileLayer):
        chosen = np.isin(layer.gids, [gid for gid, tile in layer.tiles.items() if is_solid(tile)])
        return with_tiles(layer, name, chosen), with_tiles(layer, layer.name, ~chosen)
    part, rest = filter(is_solid, layer.objects), filterfalse(is_solid, layer.objects)
    return replace(layer, name=name, objects=tuple(part)), replace(layer, objects=tuple(rest))


def _is_all_wall(level: TiledMap, part: TileLayer) -> bool:
    """Some tilesets give their ground a collision shape too, for another use."""
    return part.count == level.width * level.height > 9
