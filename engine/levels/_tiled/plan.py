"""The entities that a Tiled map calls for."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from ....components import Body, LineCollider, Shape
from ....components._checks import Cell, Point
from ..._errors import InvalidType, InvalidValue
from .. import _limits as limits
from .._legend import as_piece, is_function
from .._named_components import unknown
from .._plan import Batch, one_entity, plan_piece
from .data import PART_OF, ObjectLayer, Tile, TiledMap, TiledObject, TileLayer

_UNIT_SQUARE = [(0, 0), (0, 1), (1, 0), (1, 1)]


def plan_tiled(
    level: TiledMap, legend: Mapping[str, object], solid: Collection[str]
) -> list[Batch]:
    """Return the batches for a map's solid layers, and for what the legend names."""
    names = list(dict.fromkeys(layer.name for layer in level.layers))
    for name in solid:
        if name not in names:
            raise InvalidValue(unknown("layer", name, names))
    planner = _Planner(level.path, legend, solid)
    for layer in level.layers:
        if isinstance(layer, TileLayer):
            planner.add_tiles(layer)
        else:
            planner.add_objects(layer)
    return list(planner.finish())


class _Planner:
    """The planner gathers batches layer by layer, and joins all solid tiles into one body."""

    def __init__(self, path: str, legend: Mapping[str, object], solid: Collection[str]) -> None:
        self.solid = solid
        self.legend = {key: e if is_function(e) else as_piece(e) for key, e in legend.items()}
        self.cells = limits.Budget(path, limits.LEVEL_CELLS, "cells in entities")
        self.walls: list[Cell] = []
        self.wall_layers: dict[str, None] = {}
        self.batches: list[Batch] = []

    def finish(self) -> Iterator[Batch]:
        if self.walls:
            yield one_entity(tuple(self.wall_layers), (Body(static=True),), self.walls)
        yield from self.batches

    def key(self, *names: str) -> str | None:
        return next((name for name in names if name and name in self.legend), None)

    def add_tiles(self, layer: TileLayer) -> None:
        is_solid = layer.name in self.solid
        default = self.key(*_names_of(layer))
        keys = {gid: self.key(tile.class_name) or default for gid, tile in layer.tiles.items()}
        if not (is_solid or default or any(keys.values())):
            return
        lines = {gid: tile.colliders for gid, tile in layer.tiles.items() if _needs_lines(tile)}
        dx, dy = (math.floor(shift + 0.5) for shift in layer.offset)
        named: dict[str, list[Cell]] = {}
        walls_before = len(self.walls)
        for x, y, gid in zip(*layer.cells.T.tolist(), layer.gids.tolist(), strict=True):
            if key := keys.get(gid, default):
                named.setdefault(key, []).append((x + dx, y + dy))
            elif is_solid and gid in lines:
                corner = x + layer.offset[0], y + layer.offset[1]
                self.cells.spend(sum(len(line.points) for line in lines[gid]))
                self.add_lines(layer.name, [_moved(line, corner) for line in lines[gid]])
            elif is_solid:
                self.walls.append((x + dx, y + dy))
                self.wall_layers[layer.name] = None
        self.cells.spend(len(self.walls) - walls_before)
        for key, cells in named.items():
            if is_function(self.legend[key]):
                raise InvalidType(f"{key!r} names tiles, but a function can serve only objects")
            self.cells.spend(len(cells))
            self.batches += plan_piece(key, as_piece(self.legend[key]), cells)

    def add_objects(self, layer: ObjectLayer) -> None:
        for thing in layer.objects:
            lines = thing.colliders if layer.name in self.solid else ()
            if key := self.key(thing.name, thing.class_name, *_names_of(layer)):
                self.add_named(key, thing, lines)
            else:
                self.add_lines(layer.name, lines)

    def add_named(self, key: str, thing: TiledObject, lines: Sequence[LineCollider]) -> None:
        entry = self.legend[key]
        components = as_piece(entry(thing) if callable(entry) else entry).components
        cells = _covered(thing, lambda amount: self.cells.spend(amount, thing.line))
        kinds = {type(component) for component in components}
        if lines and kinds.isdisjoint((Body, LineCollider)):
            components += (_moved(lines[0], (-cells[0][0], -cells[0][1])),)
            self.add_lines(None, lines[1:])  # an entity holds one line
        self.batches.append(one_entity((key,), components, cells[:1] if Shape in kinds else cells))

    def add_lines(self, key: str | None, lines: Sequence[LineCollider]) -> None:
        self.batches += [Batch(() if key is None else (key,), (line,)) for line in lines]


def _names_of(layer: TileLayer | ObjectLayer) -> tuple[str, str]:
    return layer.name, str(layer.properties.get(PART_OF, ""))


def _needs_lines(tile: Tile) -> bool:
    """A tile whose shape is just its cell is better off in the body."""
    if len(tile.colliders) != 1:
        return bool(tile.colliders)
    (line,) = tile.colliders
    return not (line.closed and sorted(line.points) == _UNIT_SQUARE)


def _moved(line: LineCollider, by: Point) -> LineCollider:
    return LineCollider([(x + by[0], y + by[1]) for x, y in line.points], closed=line.closed)


def _covered(thing: TiledObject, spend: Callable[[int], None]) -> list[Cell]:
    """The cells whose centres the object covers, row by row, or else the cell of its middle."""
    if thing.shape not in ("point", "polyline") and (cells := _inside(thing.outline, spend)):
        return cells
    xs, ys = zip(*thing.outline, strict=True)
    return [(math.floor((min(xs) + max(xs)) / 2), math.floor((min(ys) + max(ys)) / 2))]


def _inside(polygon: Sequence[Point], spend: Callable[[int], None]) -> list[Cell]:
    """A scan along the centre of each row. Top and left edges count, so neighbours never share."""
    crossings: dict[int, list[float]] = {}
    for (x0, y0), (x1, y1) in pairwise((*polygon, polygon[0])):
        rows = _centres(min(y0, y1), max(y0, y1))
        spend(len(rows))
        for y in rows:
            crossings.setdefault(y, []).append(x0 + (y + 0.5 - y0) * (x1 - x0) / (y1 - y0))
    spans = []
    for y, xs in sorted(crossings.items()):
        xs.sort()
        spans += [(y, _centres(*ends)) for ends in zip(xs[::2], xs[1::2], strict=True)]
    spend(sum(len(columns) for _, columns in spans))
    return [(x, y) for y, columns in spans for x in columns]


def _centres(low: float, high: float) -> range:
    return range(math.ceil(low - 0.5), math.ceil(high - 0.5))
