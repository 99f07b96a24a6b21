"""Descriptions of a game's art. They are no part of its state, and open no file until drawn."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from ...components import Direction
from ...components import _checks as check
from ...engine import InvalidType, InvalidValue
from ...engine._seams.for_tiles import Coat, art_of, unknown
from ...engine.levels import TiledMap, TileLayer

Box = tuple[float, float, float, float]
"""The left, top, right and bottom of a part of the grid."""

LARGEST_SPRITE = 32  # cells
_CHUNK = 16  # cells; Tiled sizes an infinite map by the chunks that it has


@dataclass(frozen=True, slots=True)
class Sprite:
    """A sprite is an image that may be animated, larger than a cell, or turned.

    `image` is a path, a surface, or a list of those as frames. With `frame_size`, in pixels, it is
    a sheet whose frames are numbered in reading order, and `frames` picks some. They go round at
    `rate` a second. `size` is in cells; by default it is one cell wide, and in proportion. It
    stands on the bottom of each of the entity's cells, or with `once` on the bottom of them all. If
    it `turns`, draw it facing right: it is centred, and turned to the entity's heading.

    With `repeat=False`, it plays from its first frame when an entity gets it, and then stops.
    """

    image: Any
    _: KW_ONLY
    frame_size: tuple[int, int] | None = None
    frames: Sequence[int] | None = None
    rate: float = 8.0
    size: tuple[float, float] | None = None
    once: bool = False
    turns: bool = False
    repeat: bool = True

    def __post_init__(self) -> None:
        images = tuple(self.image) if isinstance(self.image, list | tuple) else (self.image,)
        if not (images and all(map(_is_image, images))):
            raise InvalidType(f"image must be a path, a surface or a list of them: {self.image!r}")
        frames = self.frames
        if frames is not None:
            if not (isinstance(frames, Iterable) and (frames := tuple(frames))):
                raise InvalidValue(f"frames must list some frames' numbers, not {self.frames!r}")
            frames = tuple(check.amount("a frame's number", frame) for frame in frames)
        frame_size = self.frame_size and check.cell("frame_size", self.frame_size)
        size = self.size and check.point("size", self.size)
        if min(*frame_size or (1, 1), *size or (1, 1)) <= 0 or max(size or (1, 1)) > LARGEST_SPRITE:
            raise InvalidValue(f"sizes must be positive, and a size at most {LARGEST_SPRITE} cells")
        if not 0 <= check.real("rate", self.rate) < 1e6:
            raise InvalidValue(f"rate must be a number of frames a second, not {self.rate}")
        image = images if isinstance(self.image, list | tuple) else self.image
        check.set_fields(self, image=image, frames=frames, frame_size=frame_size, size=size)


def _is_image(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "subsurface")


class Moment(NamedTuple):
    """A moment says when a frame is drawn, and what one entity is doing in it."""

    seconds: float  # on the view's own clock
    alpha: float  # how much of the last tick's moves is shown, from 0 to 1
    step: Direction | None  # the way that the entity is sliding, if it is
    facing: Direction | None  # the way that it last slid on screen


class Scenery:
    """`Scenery` says which of a Tiled map's layers are drawn under the entities, and which over.

    By default `under` is every visible layer that is not in `over`. A group's name stands for its
    layers. Tile objects with a name or class in `hide` are left out, as entities stand for them.
    """

    __slots__ = ("hide", "level", "over", "under")

    def __init__(
        self,
        level: TiledMap,
        *,
        under: Iterable[str] | None = None,
        over: Iterable[str] = (),
        hide: Iterable[str] = (),
    ) -> None:
        self.level: TiledMap = level
        self.over = checked_layers(level, over)
        self.under = None if under is None else checked_layers(level, under)
        self.hide: frozenset[str] = frozenset(_names("hide", hide))


def checked_layers(level: TiledMap, names: Iterable[str] | None) -> tuple[str, ...]:
    """Return the names of some of a map's layers or groups, or raise."""
    if not isinstance(level, TiledMap):
        raise InvalidType(f"level must be a map from read_tiled, not a {type(level).__name__}")
    art = art_of(level)
    known = dict.fromkeys(name for coat in art.coats for name in coat.names)
    listed = _names("layers", () if names is None else names)
    for name in () if art.fault else listed:
        if name not in known:
            raise InvalidValue(unknown("layer", name, known))
    return listed


def coats_named(level: TiledMap, names: tuple[str, ...] | None) -> list[Coat]:
    """Return the visible layers, or those named. Hidden ones count if no other has the name."""
    coats = art_of(level).coats
    visible = [coat for coat in coats if all(coat.shown)]
    if names is None:
        return visible
    hidden = set(names).difference(*(coat.names for coat in visible))

    def is_named(coat: Coat) -> bool:
        if all(coat.shown):
            return not set(names).isdisjoint(coat.names)
        return any(name in hidden and all(coat.shown[k + 1 :]) for k, name in enumerate(coat.names))

    return list(filter(is_named, coats))


def cells_of_map(level: TiledMap) -> tuple[int, int, int, int]:
    """Return the left, top, right and bottom of a map. An infinite one has those of its tiles."""
    filled = [x.cells for x in level.layers if isinstance(x, TileLayer) and x.count]
    if not (art_of(level).is_infinite and filled):
        return 0, 0, level.width, level.height
    left, top = (min(int(cells[:, k].min()) for cells in filled) // _CHUNK for k in (0, 1))
    right, bottom = (max(int(cells[:, k].max()) for cells in filled) // _CHUNK + 1 for k in (0, 1))
    return left * _CHUNK, top * _CHUNK, right * _CHUNK, bottom * _CHUNK


def _names(what: str, names: Iterable[str]) -> tuple[str, ...]:
    listed = (
        tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    )
    if not all(isinstance(name, str) for name in listed):
        raise InvalidType(f"{what} must be a list of names, not {names!r}")
    return listed
