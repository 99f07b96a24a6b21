"""Create, read, change and delete many entities in one call: all of them, or none."""

import copy
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ...components import Columns, Link, Piston, Position, Shape
from ...components._columns import checked_arrays, checked_layout, columns_of, kind_in, wide_type
from ...components._errors import counted
from ...components._packed import layout_of
from .._arrays import cell_array
from .._errors import InvalidValue, NotFound
from .._kernels.layout import Array
from .._storage.built_ins import Parts
from .._storage.coded import Coded, coded, one_for_all
from .._storage.packed_table import Fields, fields_of
from .._storage.pages import Spread
from .._storage.tables import Values
from .entities import Entities
from .heads import head_changes
from .many import id_array, not_found
from .parts import by_type, check_class
from .treatment import needs_copy

_Given = dict[type, Coded | Fields]


def spawn_many(entities: Entities, cells: Any, components: tuple[object, ...]) -> list[int]:
    """Create an entity at each cell."""
    entities.sync()
    at = cell_array("cells", cells)
    # Shared values come first in an entity's order of types, which esper shows.
    ordered = sorted(components, key=lambda each: isinstance(each, list) or needs_copy(each))
    given = _by_type(entities, tuple(ordered), len(at))
    if not len(at):
        return []
    if Position in given:
        raise InvalidValue("an entity has one component of each type, and its cell is its Position")
    first = entities.context.next_id
    spread = Spread(np.arange(first, first + len(at), dtype=np.int64))
    entities.write_many(spread, {Position: None, **given}, at, are_new=True)
    return list(range(first, first + len(at)))


def get_many(entities: Entities, whom: Any, kind: Any) -> Columns[Any]:
    """Return copies of the entities' packed values."""
    checked_layout(kind)
    ids, table = id_array("entities", whom), entities.tables.table_for(kind)
    assert table is not None
    if not (places := table.places.get_many(ids)).all():
        raise not_found(entities, "entities", ids, places, (kind,))
    fields = table.read(places).items()
    return columns_of(kind, {k: v.astype(wide_type(v.dtype), copy=False) for k, v in fields})


def add_many(entities: Entities, whom: Any, components: tuple[object, ...]) -> None:
    """Add components. If an entity is listed twice, its last values count."""
    ids = id_array("entities", whom)
    entities.sync()
    given = _by_type(entities, components, len(ids))
    if not len(ids) or _overwrite(entities, ids, given):
        return
    _check_have(entities, ids, None)
    distinct, firsts = np.unique(ids[::-1], return_index=True)
    spread, lasts = Spread(distinct), len(ids) - 1 - firsts
    added: dict[type, Values] = {kind: _some_of(values, lasts) for kind, values in given.items()}
    cells = None
    if isinstance(positions := added.get(Position), Coded):
        cells = cell_array("positions", positions.palette).take(positions.codes, axis=0)
    heads = _head_changes(entities, spread, added)
    if cells is not None:
        added[Position] = None
    _with_heads(entities, heads, lambda: entities.write_many(spread, added, cells, are_new=False))


def has_many(entities: Entities, whom: Any, kind: type) -> Array:
    """Tell for each entity whether it has a component of this type."""
    ids = id_array("entities", whom)
    check_class(kind)
    _check_have(entities, ids, None)
    return _have(entities, ids, kind)


def remove_many(entities: Entities, whom: Any, kind: type) -> None:
    """Take a component off entities that all have one."""
    ids = id_array("entities", whom)
    check_class(kind)
    _check_have(entities, ids, kind)
    if len(ids):
        spread = Spread(_without_repeats(ids))
        heads = _head_changes(entities, spread, {kind: one_for_all(None, len(ids))})
        _with_heads(entities, heads, lambda: entities.erase_many(spread, (kind,), for_good=False))


def despawn_many(entities: Entities, whom: Any) -> None:
    """Delete entities at once."""
    ids = id_array("entities", whom)
    _check_have(entities, ids, None)
    entities.despawn_all(_without_repeats(ids))


def _by_type(entities: Entities, components: tuple[object, ...], count: int) -> _Given:
    """Check components, each of which is one value for all, a list or `Columns`."""
    given: _Given = {}
    for component in components:
        if isinstance(component, Columns):
            kind, values = kind_in(component), checked_arrays(component, count)
        elif count or (isinstance(component, list) and component):
            kind, values = _as_values(entities, component, count)  # type: ignore[assignment]
        else:
            continue
        if kind in given:
            raise InvalidValue(
                f"an entity has one component of each type, but got two {kind.__name__}s"
            )
        given[kind] = values
    return given


def _as_values(entities: Entities, component: object, count: int) -> tuple[type, Coded | Fields]:
    if isinstance(component, list):
        objects = _checked_list(component, count)
        (kind,) = by_type(objects[:1])
        if issubclass(kind, Link):
            _check_links(entities, objects)
        layout = layout_of(kind)
        return kind, coded(objects) if layout is None else fields_of(layout, objects)
    ((kind, value),) = by_type([component]).items()
    entities.check_links([value])
    if (layout := layout_of(kind)) is not None:
        return kind, {k: np.broadcast_to(v, count) for k, v in fields_of(layout, [value]).items()}
    if needs_copy(value):
        return kind, Coded([copy.deepcopy(value) for _ in range(count)], np.arange(count))
    return kind, one_for_all(value, count)


def _checked_list(objects: list[Any], count: int) -> list[Any]:
    if objects and isinstance(objects[0], Position):  # some may be live views
        objects = [Position(*x) if isinstance(x, Position) else x for x in objects]
    if len(objects) == count and len(set(map(type, objects))) == 1:
        return objects
    kinds = ", ".join(sorted({type(value).__name__ for value in objects}))
    odd = [f"; row {i} differs" for i, x in enumerate(objects) if type(x) is not type(objects[0])]
    needed = f"{counted(count, 'component')} of one type"
    raise InvalidValue(f"a list needs {needed}, but has {len(objects)} ({kinds}){''.join(odd[:1])}")


def _check_links(entities: Entities, links: list[Link]) -> None:
    for row, link in enumerate(links):
        try:
            entities.check_links([link])
        except NotFound as error:
            raise NotFound(f"{type(link).__name__}[{row}]: {error}") from None


def _overwrite(entities: Entities, ids: Array, given: _Given) -> bool:
    """Write the values if they are of one packed type that all have already, and tell if so."""
    if len(given) == 1:
        ((kind, fields),) = given.items()
        table = entities.tables.packed.get(kind)
        if table and isinstance(fields, dict) and (places := table.places.get_many(ids)).all():
            entities.overwrite(ids.copy(), kind, places, fields)
            return True
    return False


def _some_of(values: Coded | Fields, chosen: Array) -> Coded | Fields:
    if isinstance(values, Coded):
        return values.of(chosen)
    return {name: numbers[chosen] for name, numbers in values.items()}


def _head_changes(entities: Entities, spread: Spread, new: dict[type, Values]) -> dict[int, Parts]:
    """Correct the `new` values of those that are pistons, and return what else must change on them.

    A value of None is to be removed.
    """
    columns: dict[type, Coded] = {
        kind: Coded(list(x.palette), x.codes.copy())
        for kind in (Piston, Shape)
        if isinstance(x := new.get(kind), Coded)
    }
    changes = {}
    for at in entities.tables.have(spread, Piston).nonzero()[0].tolist() if columns else ():
        old = entities.of(entity := spread.ids.item(at))
        parts = old | {kind: x.palette[x.codes[at]] for kind, x in columns.items()}
        also = head_changes(old, {k: v for k, v in parts.items() if v is not None})
        for kind in columns.keys() & also.keys():
            columns[kind].codes[at] = len(columns[kind].palette)
            cast(list[Any], columns[kind].palette).append(also.pop(kind))
        if also:
            changes[entity] = also
    new.update(columns)
    return changes


def _with_heads(entities: Entities, heads: dict[int, Parts], change: Callable[[], None]) -> None:
    """Make a change after those to the pistons' heads, and take those back if it is refused."""
    before = {entity: entities.tables.parts(entity, also) for entity, also in heads.items()}
    try:
        try:
            for entity, also in heads.items():
                entities.write(entity, also)
            change()
        except InvalidValue:
            for entity, parts in before.items():
                entities.write(entity, parts)
            raise
    except InvalidValue:
        raise
    except BaseException:
        entities.tear()
        raise


def _have(entities: Entities, ids: Array, kind: type | None) -> Array:
    """Do as the tables' `have`, for ids in any order."""
    if (ids[1:] > ids[:-1]).all():
        return entities.tables.have(Spread(ids), kind)
    distinct, which = np.unique(ids, return_inverse=True)
    return entities.tables.have(Spread(distinct), kind).take(which)


def _check_have(entities: Entities, ids: Array, kind: type | None) -> None:
    if not (have := _have(entities, ids, kind)).all():
        raise not_found(entities, "entities", ids, have, (kind,) if kind else ())


def _without_repeats(ids: Array) -> Array:
    """Return the ids sorted, or raise if one is there twice, as the second single call would."""
    ordered = np.sort(ids)
    if (ordered[1:] == ordered[:-1]).any():
        firsts = np.unique(ids, return_index=True)[1]
        row = np.setdiff1d(np.arange(len(ids)), firsts).item(0)
        raise InvalidValue(f"entities[{row}]: entity {ids[row]} is listed twice")
    return ordered
