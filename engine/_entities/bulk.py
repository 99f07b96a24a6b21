"""Create many entities in one call."""

import copy
from itertools import repeat
from typing import Any

import numpy as np

from ...components import Body, Force, Look, Position, Shape, Vision
from .._arrays import cell_array
from .._errors import InvalidValue
from .._kernels import bodies as kernels
from .._kernels.layout import Array
from .._state.copying import needs_copy
from .._storage.links import NUMBER_OF
from .._storage.store import BUILT_IN_TYPES, Parts, Store, body_fields, movable_cells
from .entities import Entities, by_type
from .live import LivePosition


def spawn_many(entities: Entities, cells: Any, components: tuple[object, ...]) -> list[int]:
    entities.sync()
    at = cell_array("cells", cells)
    if not len(at):
        return []
    shared, columns = _sort_out(components, len(at))
    built_in = BUILT_IN_TYPES.intersection(shared | columns)
    forces = columns.get(Force) or [shared.get(Force)]
    if (
        Body in shared
        and built_in <= {Body, Shape, Force, Look, Vision}
        and Shape not in columns
        and all(force is None or force.on is None for force in forces)
    ):
        return _spawn_bodies(entities, at, shared, columns)
    return _spawn_each(entities, at, shared, columns)


def _sort_out(components: tuple[object, ...], count: int) -> tuple[Parts, dict[type, list[Any]]]:
    """The values that all the entities share, and those of which each has its own."""
    for column in components:
        if isinstance(column, list) and (len(column) != count or len(set(map(type, column))) != 1):
            kinds = ", ".join(sorted({type(value).__name__ for value in column}))
            raise InvalidValue(
                f"a list needs {count} components of one type, but has {len(column)} ({kinds})"
            )
    samples = by_type([Position(0, 0), *(c[0] if isinstance(c, list) else c for c in components)])
    shared, columns = {}, {}
    for kind, given in zip(list(samples)[1:], components, strict=True):
        if isinstance(given, list):
            columns[kind] = given
        elif needs_copy(given):
            columns[kind] = [copy.deepcopy(given) for _ in range(count)]
        else:
            shared[kind] = given
    return shared, columns


def _spawn_each(
    entities: Entities, at: Array, shared: Parts, columns: dict[type, list[Any]]
) -> list[int]:
    first = entities.context.next_id
    try:
        return [
            entities.spawn([Position(*cell), *shared.values(), *own])
            for cell, *own in zip(at.tolist(), *columns.values(), strict=True)
        ]
    except BaseException:
        for entity in range(first, entities.context.next_id):
            entities.despawn(entity)
        entities.context.next_id = first
        raise


def _spawn_bodies(
    entities: Entities, at: Array, shared: Parts, columns: dict[type, list[Any]]
) -> list[int]:
    store, context = entities.store, entities.context
    span = range(context.next_id, context.next_id + len(at))
    ids = list(span)
    rows = _fill_rows(store, span, at, shared)
    store.row_of.update(zip(ids, rows.tolist(), strict=True))
    if forces := columns.get(Force) or (Force in shared and [shared[Force]]):
        records = store.links.forces.extend(ids)
        records["target"], records["row"] = records["entity"], rows
        records["strength"] = [force.strength for force in forces]
        records["direction"] = [NUMBER_OF[force.direction] for force in forces]
    store.movable_cells += len(ids) * movable_cells(shared)
    store.calm = False
    store.links.rows_added(span)
    views = map(LivePosition, repeat(entities), ids)
    parts = [{Position: view, **shared} for view in views]
    for kind, column in columns.items():
        for own, value in zip(parts, column, strict=True):
            own[kind] = value
    context.write_new(ids, parts, parts[0])
    context.next_id = span.stop
    if entities.edited is not None:
        entities.edited.update(ids)
    return ids


def _fill_rows(store: Store, ids: range, at: Array, shared: Parts) -> Array:
    start, size = store.add_shape(shared.get(Shape))
    rows = store.take_rows(len(at))
    flags, resistance, weight, layer = body_fields(shared[Body], 0)
    store.traits[rows] |= flags
    for name, value in {
        "entity": np.arange(ids.start, ids.stop), "claim": 0, "x": at[:, 0], "y": at[:, 1],
        "shape_start": start, "shape_size": size,
        "resistance": resistance, "weight": weight, "layer": layer,
    }.items():  # fmt: skip
        store.rows[name][rows] = value

    def fill(done: int) -> int:
        done, barred = kernels.fill_many(store.bodies, rows, done)
        if barred >= 0:
            error = store.refusal(tuple((at[done] + store.shapes.array[start + barred]).tolist()))
            kernels.lift_many(store.bodies, rows[:done])
            store.free_rows(rows)
            raise error
        return done

    store.with_room(fill, len(rows))
    return rows
