"""Turn the layers of a map into stamps: pictures, each with the place where it goes."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pygame

from ....components._checks import Point
from ....engine._seams.for_tiles import (
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    TILE_ID,
    UNTINTED,
    Coat,
    PlacedTile,
    Sheet,
    art_of,
)
from ....engine._seams.for_view import Array
from ....engine.levels import TiledMap
from .._lookup import find_sorted
from .._paint.camera import Box
from .._paint.colors import PALETTE
from .._paint.images import LONGEST_SIDE, MOST_PIXELS
from .album import Album, frame_at


class Stamp(NamedTuple):
    """A stamp is a picture, and the box that it fills, in the map's pixels."""

    picture: pygame.Surface
    left: float
    top: float
    width: float
    height: float
    until: float = math.inf  # the millisecond at which its animation moves on


class Stamper:
    """A stamper finds the stamps of one layer that reach into a box, at the cost of those alone."""

    def __init__(
        self, level: TiledMap, coat: Coat, album: Album, hide: Collection[str], stand_ins: bool
    ) -> None:
        self._art, self._cell, self._coat = art_of(level), level.cell_size, coat
        self._album, self._stand_ins = album, stand_ins
        self._made: dict[object, Stamp | None] = {}
        self._cells = np.frombuffer(coat.cells, np.int32).reshape(-1, 2)
        self._keys = _key(self._cells[:, 0].astype(np.int64), self._cells[:, 1].astype(np.int64))
        self._gids = np.frombuffer(coat.gids, np.uint32)
        tiles = [self._tile_stamp(gid, 0) for gid in np.unique(self._gids).tolist()]
        self._overhang = _around(_boxes(tiles))
        self._objects = [
            x for x in coat.objects if not any(name in hide for name in x.names if name)
        ]
        self._object_boxes = _boxes([self._object_stamp(each, 0) for each in self._objects])
        image = coat.image and album.image(coat.image)
        self._image = image and self._coated(image, 1.0)

    def stamps(self, box: Box, milliseconds: float) -> Iterator[tuple[Stamp, float, float]]:
        """Yield each stamp that may reach into the box, with its shift, in the order of drawing."""
        dx, dy = self._coat.offset
        box = box[0] - dx, box[1] - dy, box[2] - dx, box[3] - dy
        chosen = self._tiles_within(box)
        gids = self._gids[chosen].tolist()
        made = {gid: self._tile_stamp(gid, milliseconds) for gid in set(gids)}
        places = (self._cells[chosen] * np.array(self._cell) + self._coat.offset).tolist()
        for gid, (x, y) in zip(gids, places, strict=True):
            if stamp := made[gid]:
                yield stamp, x, y
        for k in np.flatnonzero(_reach(self._object_boxes, box)).tolist():
            if stamp := self._object_stamp(self._objects[k], milliseconds):
                yield stamp, dx, dy
        if self._image:
            stamp = Stamp(self._image, 0, 0, *self._image.get_size())
            xs, ys = (self._repeats(box[k], box[k + 2], k) for k in (0, 1))
            yield from ((stamp, x + dx, y + dy) for y in ys for x in xs)

    def colours_at(self, points: Array) -> Array:
        """Return the mean RGBA of the tile at each of (n, 2) pixels, for a view from far away."""
        colours = np.zeros((len(points), 4), np.uint8)
        if len(self._keys):
            x, y = np.floor((points - self._coat.offset) / self._cell).astype(np.int64).T
            places, is_filled = find_sorted(self._keys, _key(x, y))
            gids, which = np.unique(self._gids[places[is_filled]], return_inverse=True)
            stamps = (self._tile_stamp(gid, 0) for gid in gids.tolist())
            means = [_mean_colour(stamp.picture) if stamp else (0, 0, 0, 0) for stamp in stamps]
            colours[is_filled] = np.array(means, np.uint8).reshape(-1, 4)[which]
        return colours

    def _repeats(self, low: float, high: float, axis: int) -> range:
        assert self._image
        side = self._image.get_size()[axis]
        if not self._coat.repeats[axis]:
            return range(1)
        return range(math.floor(low / side) * side, math.ceil(high), side)

    def _tiles_within(self, box: Box) -> Array:
        if not len(self._keys):
            return np.zeros(0, np.int64)
        (width, height), (left, top, right, bottom) = self._cell, self._overhang
        first_x, last_x = math.floor((box[0] - right) / width), math.floor((box[2] - left) / width)
        first_y = max(math.floor((box[1] - bottom) / height), int(self._cells[0, 1]))
        last_y = min(math.floor((box[3] - top) / height), int(self._cells[-1, 1]))
        rows, edge = np.arange(first_y, min(last_y, first_y + LONGEST_SIDE) + 1), 1 << 30
        bounds = (np.clip(x, -edge, edge) for x in (first_x, last_x + 1))
        starts, stops = (np.searchsorted(self._keys, _key(x, rows)).tolist() for x in bounds)
        across, _, down = self._art.render_order.partition("-")
        runs = [
            np.arange(a, b)[:: -1 if across == "left" else 1]
            for a, b in zip(starts, stops, strict=True)
        ]
        return np.concatenate([np.zeros(0, np.int64), *runs[:: -1 if down == "up" else 1]])

    def _tile_stamp(self, gid: int, milliseconds: float) -> Stamp | None:
        """A tile of any size stands on the bottom-left corner of its cell."""
        sheet, tile = self._art.tile_of(gid)
        frame, until = frame_at(sheet, tile & TILE_ID, milliseconds)
        if (key := (gid, frame)) not in self._made:
            size = self._cell if sheet.drawn_at_grid_size else (0, 0)
            stamp = self._fitted(sheet, frame, tile, size, 1.0)
            self._made[key] = stamp and stamp._replace(top=stamp.top + self._cell[1])
        stamp = self._made[key]
        return stamp and stamp._replace(until=until)

    def _object_stamp(self, placed: PlacedTile, milliseconds: float) -> Stamp | None:
        frame, until = frame_at(placed.sheet, placed.tile & TILE_ID, milliseconds)
        if (key := (placed._replace(at=(0, 0), names=("", "")), frame)) not in self._made:
            tile, anchor = placed.tile & ~FLIP_DIAGONAL, placed.sheet.anchor
            stamp = self._fitted(placed.sheet, frame, tile, placed.size, placed.opacity, anchor)
            self._made[key] = stamp and _rotated(stamp, placed.rotation)
        stamp, (x, y) = self._made[key], placed.at
        return stamp and stamp._replace(left=stamp.left + x, top=stamp.top + y, until=until)

    def _fitted(
        self,
        sheet: Sheet,
        frame: int,
        tile: int,
        size: Point,
        opacity: float,
        anchor: Point = (0, 1),
    ) -> Stamp | None:
        """Return a frame of a tile in a box of this size, whose `anchor` is at (0, 0).

        `tile` has the bits of the flips. A size of 0 is the tile's own, whatever the frame's is.
        """
        if (picture := self._album.tile(sheet, frame)) is None:
            if not self._stand_ins or self._album.is_whole or self._has_image(sheet, frame):
                return None
            picture = pygame.Surface(self._cell, pygame.SRCALPHA, 32)
            picture.fill(PALETTE["slate"])
        own_width, own_height = picture.get_size()
        still = self._album.tile(sheet, tile & TILE_ID) or picture
        width, height = size[0] or still.get_width(), size[1] or still.get_height()
        sx, sy = width / own_width, height / own_height
        if sheet.keeps_aspect:
            sx = sy = min(sx, sy)
        x, y, drawn = (
            (0.5 - anchor[0]) * width,
            (0.5 - anchor[1]) * height,
            (own_width * sx, own_height * sy),
        )
        if tile & FLIP_DIAGONAL:  # it comes first, and leaves the bottom-left corner in place
            picture = pygame.transform.flip(pygame.transform.rotate(picture, 90), False, True)
            x, y, drawn = height / 2, -width / 2, (drawn[1], drawn[0])
        if min(drawn) <= 0:
            return None
        picture = pygame.transform.flip(picture, bool(tile & FLIP_X), bool(tile & FLIP_Y))
        left, top = x + sheet.offset[0] * sx - drawn[0] / 2, y + sheet.offset[1] * sy - drawn[1] / 2
        return Stamp(self._coated(picture, opacity), left, top, *drawn)

    def _has_image(self, sheet: Sheet, tile: int) -> bool:
        source = sheet.own_images.get(tile, (sheet.image,))[0]
        return bool(source and self._album.image(source))

    def _coated(self, picture: pygame.Surface, opacity: float) -> pygame.Surface:
        """Return a picture with the layer's tint and opacity in its pixels."""
        *colour, alpha = self._coat.tint
        if self._coat.tint == UNTINTED and opacity == self._coat.opacity == 1:
            return picture
        picture = picture.copy()
        # Tiled counts opacity in 256ths, and rounds that down.
        alpha = alpha * int(opacity * self._coat.opacity * 256) >> 8
        views = pygame.surfarray.pixels3d(picture), pygame.surfarray.pixels_alpha(picture)
        for view, factor in zip(views, (colour, alpha), strict=True):
            view[:] = (view * np.array(factor, np.uint16) + 127) // 255
        return picture


def _key(x: Array, y: Array) -> Array:
    return (y << 32) + x  # type: ignore[no-any-return]


def _boxes(stamps: list[Stamp | None]) -> Array:
    nowhere = math.inf, math.inf, -math.inf, -math.inf
    boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) if s else nowhere for s in stamps]
    return np.array(boxes, float).reshape(-1, 4)


def _around(boxes: Array) -> Box:
    (left, top), (right, bottom) = (
        boxes[:, :2].min(axis=0, initial=0),
        boxes[:, 2:].max(axis=0, initial=0),
    )
    return left, top, right, bottom


def _reach(boxes: Array, box: Box) -> Array:
    return np.asarray(((boxes[:, :2] <= box[2:]) & (boxes[:, 2:] >= box[:2])).all(axis=1))


def _mean_colour(picture: pygame.Surface) -> tuple[int, ...]:
    alphas = pygame.surfarray.array_alpha(picture)
    colour = np.average(pygame.surfarray.array3d(picture), (0, 1), alphas + 1e-9)
    return *map(round, colour), round(alphas.mean())


def _rotated(stamp: Stamp, degrees: float) -> Stamp | None:
    """Return a stamp turned clockwise about (0, 0)."""
    if not degrees % 360:
        return stamp
    if (stamp.width + stamp.height) ** 2 > MOST_PIXELS:
        return None
    size = max(round(stamp.width), 1), max(round(stamp.height), 1)
    picture = pygame.transform.rotate(pygame.transform.scale(stamp.picture, size), -degrees % 360)
    centre = pygame.Vector2(stamp.left + stamp.width / 2, stamp.top + stamp.height / 2).rotate(
        degrees
    )
    width, height = picture.get_size()
    return Stamp(picture, centre.x - width / 2, centre.y - height / 2, width, height)
