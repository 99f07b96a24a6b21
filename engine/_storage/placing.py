"""Write where an entity is, and what it is there, into its row, its tiles and the line index."""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

import numpy as np

from ...components import Barrier, Body, LineCollider, Position, Shape
from .._errors import InvalidValue
from .._kernels.bodies import STYLE
from .._kernels.layout import BODY, HAS_LINES, HAS_POSITION, ROW, STATIC, Array
from .._kernels.packing import Whole
from .built_ins import InRow, Parts, homes
from .bundles import Bundles
from .coded import Coded
from .line_index import LineIndex
from .occupancy import ONE_CELL, Occupancy
from .records import Records
from .rows import Rows
from .tile_map import Ground

_TRAITS = [(kind, home.trait) for kind, home in homes(InRow).items() if home.trait]
_OWN_TRAITS = sum(trait for _, trait in _TRAITS) | BODY | STATIC
_BODY_FIELDS = itemgetter(*map((ROW.names or ()).index, ("x", "y", *STYLE)))
_NO_ROW = (0, 0, 0, 0)


class Placer:
    """`Placer` follows the changes to the components whose home is a row or the tiles."""

    def __init__(
        self, bundles: Bundles, rows: Rows, occupancy: Occupancy, records: Records
    ) -> None:
        self.index = LineIndex()
        self.ground = Ground(bundles)
        self.movable_cells = 0
        """How many cells the movable bodies fill, for sizing the systems' memory."""
        self._bundles, self._rows, self._occupancy = bundles, rows, occupancy
        self._records = records

    def place(self, entity: int, parts: Parts, changed: Collection[type]) -> None:
        """Write an entity that is to have these components. If it raises, nothing has changed."""
        what, old_row = _row_fields(parts), self._rows.places.get(entity)
        traits, had = what[0], self._bundles.traits_of[old_row]
        if not (traits or old_row):
            return
        row, old_size = old_row or self._rows.spare(), self._bundles.size_of[old_row]
        if Shape not in parts or not traits:
            start, size = ONE_CELL
        elif Shape in changed or not old_row:
            (start, size), *_ = self._occupancy.add_shapes([parts[Shape]])
        else:
            start, size = self._bundles.rows["shape_start"].item(row), old_size
        if not traits:
            self._rows.release(entity, row)
        cell = parts.get(Position)
        x, y = (0, 0) if cell is None else (cell.x, cell.y)
        self._occupancy.write_row(row, (x, y, start, size), (entity if traits else 0, *what))
        if not old_row:
            self._rows.assign(entity)
        self.movable_cells += size * _is_movable(traits) - old_size * _is_movable(had)
        if not (old_row and traits) or (traits ^ had) & BODY:
            self._records.row_changed(entity)
        if _is_ground(had):
            self.ground.drop(entity)
        if _is_ground(traits):
            self.ground.put(entity, row, size, parts)
        if (traits | had) & HAS_LINES:
            if LineCollider in changed or Barrier in changed:
                self.index.set_line(row, parts.get(LineCollider), parts.get(Barrier))
            self.index.note_fences((entity,), _is_fence(parts))

    def move_body(self, entity: int, cell: Position) -> bool | None:
        """Do `place` for a body with only a new position, and tell whether that is another cell.

        It returns None for any other entity, and does nothing.
        """
        row = self._rows.places.get(entity)
        if not self._bundles.traits_of[row] & BODY:
            return None
        x, y, start, size, traits, *body = _BODY_FIELDS(self._bundles.rows.item(row))
        self._occupancy.write_row(
            row, (cell.x, cell.y, start, size), (entity, traits & _OWN_TRAITS, *body)
        )
        return x != cell.x or y != cell.y  # type: ignore[no-any-return]

    def place_many(self, ids: Array, groups: Coded, cells: Array) -> None:
        """Do `place` for distinct entities at once, so that they can trade cells: for all, or none.

        Any value stands for a `Position` in the groups, since `cells` has those.
        """
        palette = groups.palette
        shapes = self._occupancy.add_shapes([parts.get(Shape) for parts in palette])
        what = [(*shape, *_row_fields(parts)) for shape, parts in zip(shapes, palette, strict=True)]
        styles = np.array(what, np.int64)
        traits, rows = styles[:, 2].take(groups.codes), self._rows.places.get_many(ids)
        if not (matters := (traits | rows) != 0).all():
            ids, rows, traits, cells = ids[matters], rows[matters], traits[matters], cells[matters]
            groups = groups.of(matters)
        old_ids, old_rows, is_new = ids[rows != 0], rows[rows != 0], rows == 0
        before = self._bundles.rows.take(old_rows)
        may_move = bool(_is_movable(styles[:, 2]).any())
        rows[is_new] = new_rows = self._rows.take(cells.compress(is_new, axis=0), may_move)
        self.index.make_room(len(self._bundles.rows) if (styles[:, 2] & HAS_LINES).any() else 0)
        try:
            self._occupancy.write_rows((rows, ids, cells, groups.codes), styles, old_rows)
        except InvalidValue:
            self._rows.give_back(new_rows)
            raise
        goes = traits[~is_new] == 0
        if goes.any():
            self._rows.release_many(old_ids[goes], old_rows[goes], before["claim"][goes])
        if len(new_rows):
            self._rows.assign_many(ids[is_new], new_rows)
        filled = (styles[:, 1] * _is_movable(styles[:, 2])).take(groups.codes).sum()
        self.movable_cells += int(
            filled - before["shape_size"][_is_movable(before["traits"])].sum()
        )
        self._records.rows_changed(ids)
        self._lay_many(ids, rows, groups, _is_ground(traits), old_ids[_is_ground(before["traits"])])
        has_lines = traits & HAS_LINES != 0
        has_lines[~is_new] |= before["traits"] & HAS_LINES != 0
        if has_lines.any():
            self._line_many(ids[has_lines], rows[has_lines], groups.of(has_lines))

    def _lay_many(self, ids: Array, rows: Array, groups: Coded, lies: Array, lay: Array) -> None:
        """Take up the tiles of those that `lay` on the ground, and lay each that `lies` there."""
        if len(lay):
            self.ground.drop_many(lay)
        if lies.any():
            self.ground.put_many(ids[lies], rows[lies], groups.of(lies))

    def _line_many(self, ids: Array, rows: Array, groups: Coded) -> None:
        for parts, members in groups.members():
            self.index.set_line(rows[members], parts.get(LineCollider), parts.get(Barrier))
            self.index.note_fences(ids[members].tolist(), _is_fence(parts))


def _row_fields(parts: Parts) -> tuple[int, ...]:
    """Return a row's traits, resistance, weight and layer. They are 0 if there is to be no row."""
    traits = 0
    for kind, trait in _TRAITS:
        if kind in parts:
            traits |= trait
    if not traits & HAS_POSITION or (body := parts.get(Body)) is None:
        return (traits, 0, 0, 0) if traits & (HAS_POSITION | HAS_LINES) else _NO_ROW
    traits |= BODY | STATIC if body.static else BODY
    return traits, body.resistance, body.weight, body.layer


def _is_movable(traits: Whole) -> Any:
    return traits & (BODY | STATIC) == BODY


def _is_ground(traits: Whole) -> Any:
    return traits & (BODY | HAS_POSITION) == HAS_POSITION


def _is_fence(parts: Parts) -> bool:
    line, body = parts.get(LineCollider), parts.get(Body) if Position in parts else None
    return bool(line and (line.solid or Barrier in parts) and (not body or body.static))
