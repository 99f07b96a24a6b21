"""Write where an entity is, and what it is there, into its row, its tiles and the line index."""

from collections.abc import Collection

import numpy as np

from ...components import Barrier, Body, LineCollider, Position, Shape
from .._errors import InvalidValue
from .._kernels.layout import BODY, HAS_POSITION, STATIC, Array
from .built_ins import InRow, Parts, homes
from .bundles import Bundles
from .line_index import LineIndex
from .links import Links
from .occupancy import ONE_CELL, Occupancy
from .rows import Rows
from .tile_map import Ground

_TRAITS = [(kind, home.trait) for kind, home in homes(InRow).items() if home.trait]
_NOWHERE = (0, 0, *ONE_CELL)
_NOBODY = (0, 0, 0, 0, 0)


class Placer:
    """`Placer` follows the changes to the components whose home is a row or the tiles."""

    def __init__(
        self,
        bundles: Bundles,
        rows: Rows,
        occupancy: Occupancy,
        links: Links,
        index: LineIndex,
        ground: Ground,
    ) -> None:
        self._bundles, self._rows, self._occupancy = bundles, rows, occupancy
        self._links, self._index, self._ground = links, index, ground

    def place(self, entity: int, parts: Parts, changed: Collection[type]) -> None:
        """Write an entity that has a position or a line. If it raises, nothing has changed."""
        is_new = entity not in self._rows.row_of
        row = self._rows.spare() if is_new else self._rows.row_of[entity]
        if Shape not in parts:
            start, size = ONE_CELL
        elif is_new or Shape in changed:
            start, size = self._occupancy.add_shape(parts[Shape])
        else:
            records = self._bundles.rows
            start, size = records["shape_start"].item(row), records["shape_size"].item(row)
        position = parts.get(Position)
        x, y = (position.x, position.y) if position is not None else (0, 0)
        body = parts.get(Body) if position is not None else None
        self._occupancy.write_row(row, (x, y, start, size), _row_fields(entity, parts, body))
        if is_new:
            self._rows.assign(entity)
        else:
            self._ground.drop(entity)
        if is_new or Body in changed or (Position in changed and LineCollider in parts):
            self._links.row_changed(entity, body is not None)
        if position is not None and not body:
            self._ground.put(entity, x, y, self._bundles.offsets[start : start + size], parts)
        line, barrier = parts.get(LineCollider), parts.get(Barrier)
        if LineCollider in changed or (line and Barrier in changed):
            self._index.set_line(row, line, barrier)
        if line and (line.solid or barrier) and (not body or body.static):
            self._index.fences.add(entity)
        else:
            self._index.fences.discard(entity)

    def remove(self, entity: int, had: Parts) -> None:
        """Blank the row of an entity that no longer has a position or a line."""
        row = self._rows.row_of[entity]
        self._rows.release(entity)
        self._occupancy.write_row(row, _NOWHERE, _NOBODY)
        self._links.row_changed(entity, False)
        self._ground.drop(entity)
        if LineCollider in had:
            self._index.set_line(row, None, None)
            self._index.fences.discard(entity)

    def place_bodies(self, entities: list[int], cells: Array, parts: Parts) -> Array:
        """Write new bodies that are alike and have no lines, and return their rows. All or none."""
        start, size = self._occupancy.add_shape(parts.get(Shape))
        rows = self._rows.take(len(entities))
        _, traits, resistance, weight, layer = _row_fields(0, parts, parts[Body])
        records = self._bundles.rows
        records["traits"][rows] |= traits | HAS_POSITION  # a free row may still be in a log
        for name, value in {
            "entity": np.array(entities), "claim": 0, "x": cells[:, 0], "y": cells[:, 1],
            "shape_start": start, "shape_size": size,
            "resistance": resistance, "weight": weight, "layer": layer,
        }.items():  # fmt: skip
            records[name][rows] = value
        try:
            self._occupancy.fill(rows)
        except InvalidValue:
            self._rows.give_back(rows)
            raise
        self._rows.row_of.update(zip(entities, rows.tolist(), strict=True))
        self._rows.finder.note_many(rows)
        self._links.rows_added(entities)
        return rows


def _row_fields(entity: int, parts: Parts, body: Body | None) -> tuple[int, ...]:
    """Return a row's entity, traits, resistance, weight and layer."""
    traits = 0
    for kind, trait in _TRAITS:
        if kind in parts:
            traits |= trait
    if body is None:
        return entity, traits, 0, 0, 0
    traits |= BODY | STATIC if body.static else BODY
    return entity, traits, body.resistance, body.weight, body.layer
