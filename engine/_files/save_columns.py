"""Entities as a column for each type, which is how a save holds a world with packed components.

Numbers are little-endian bytes in base64. Each column says which of the entities have its type.
"""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np

from ...components import LineCollider, Position, Shape
from ...components import _checks as check
from ...components._packed import NUMBER_TYPES, checked_numbers, layout_of
from .._arrays import cell_array
from .._entities.entities import Entities
from .._entities.treatment import is_skipped, needs_copy
from .._entities.vetting import misfiled
from .._errors import InvalidValue, JostleError
from .._kernels.layout import Array
from .._storage.built_ins import name_order
from .._storage.coded import Coded
from .._storage.packed_table import Fields, fields_of
from .._storage.pages import Spread
from .._storage.store import Store
from .decoder import Decoder, with_defaults
from .encoder import Encoder, encoded

_ID, _CODE, _COORDINATE = "<i8", "<u4", "<i4"
_MOST_POINTS = 1 << 25  # a shape is written once for many entities, so the file's size is no limit


def encode_columns(store: Store, encoder: Encoder) -> dict[str, Any]:
    """Return the ids of all entities, and the column of each type that is not skipped."""
    tables = store.tables
    everyone, columns = Spread(tables.ids(())), []
    for kind in sorted(tables.kinds_among(everyone), key=name_order):
        has = tables.have(everyone, kind)
        ids = everyone.ids[has]
        if kind is Position:
            held = {
                "cells": _text(store.rows.cells_of(store.rows.places.get_many(ids)), _COORDINATE)
            }
        elif table := tables.packed.get(kind):
            held = {"fields": _encode_fields(table.read(table.places.get_many(ids)))}
        else:
            values = tables.coded(Spread(ids), kind)
            is_kept = ~np.array(list(map(is_skipped, values.palette))).take(values.codes)
            has[has], held = is_kept, _encode_objects(encoder, kind, ids, values, is_kept)
        if has.any():
            columns.append(
                {"$as": encoder.name_of(kind), "who": _text(np.packbits(has), "u1"), **held}
            )
    return {"ids": _text(everyone.ids, _ID), "columns": columns}


def _encode_fields(fields: Fields) -> Any:
    """They are a list, since a field's name must not be taken for a mark of the format."""
    little = {name: numbers.dtype.newbyteorder("<").str for name, numbers in fields.items()}
    return [[name, little[name], _text(numbers, little[name])] for name, numbers in fields.items()]


def _encode_objects(
    encoder: Encoder, kind: type, ids: Array, values: Coded, is_kept: Array
) -> dict[str, Any]:
    """A mutable object is written for each of its entities, so the encoder marks it as repeated."""
    owners = ids[np.unique(values.codes, return_index=True)[1]].tolist()
    objects, codes = list(values.palette), values.codes.copy()
    for at in _repeats(values, needs_copy):
        objects.append(objects[codes[at]])
        owners.append(ids.item(at))
        codes[at] = len(objects) - 1
    palette = [
        encoded(encoder, value, f"the {kind.__name__} of entity {owner}")
        for value, owner in zip(objects, owners, strict=True)
    ]
    return {"values": palette} | (
        {"codes": _text(codes[is_kept], _CODE)} if len(palette) > 1 else {}
    )


def _repeats(values: Coded, matters: Callable[[Any], bool]) -> list[int]:
    """Return the index of each entity that is not the first to have a value that matters."""
    repeats = np.array(list(map(matters, values.palette))).take(values.codes)
    repeats[np.unique(values.codes, return_index=True)[1]] = False
    return repeats.nonzero()[0].tolist()


def decode_columns(body: dict[str, Any], entities: Entities, decoder: Decoder) -> None:
    """Fill an empty store from JSON values, checking them as it goes."""
    ids = _numbers(body["ids"], _ID)
    if not (len(ids) and ids[0] > 0 and ids[-1] < check.MAX_ID and (ids[1:] > ids[:-1]).all()):
        raise InvalidValue("its ids must be positive, and in rising order")
    entities.write_many(Spread(ids), {}, None, are_new=True)
    # Positions come last, so that each entity is put on the grid just once.
    for column in sorted(body["columns"], key=lambda column: "cells" in column):
        try:
            _decode_column(column, ids, entities, decoder)
        except (JostleError, TypeError, AttributeError, ValueError) as error:
            raise InvalidValue(f"the column of {column['$as']}: {error}") from error


def _decode_column(
    column: dict[str, Any], everyone: Array, entities: Entities, decoder: Decoder
) -> None:
    kind = decoder.type_named(column["$as"])
    who = np.unpackbits(_numbers(column["who"], "u1", (len(everyone) + 7) // 8))
    if not len(ids := everyone[who[: len(everyone)].view(bool)]):
        return
    if kind is Position:
        cells = _numbers(column["cells"], _COORDINATE, 2 * len(ids)).reshape(-1, 2)
        entities.write_many(Spread(ids), {kind: None}, cell_array("cells", cells), are_new=False)
        return
    if "fields" in column:
        values = _decode_fields(kind, column["fields"], len(ids), decoder)
    else:
        values = _decode_objects(kind, column, len(ids), decoder)
    entities.write_many(Spread(ids), {kind: values}, None, are_new=False)


def _decode_fields(kind: type, saved: list[Any], count: int, decoder: Decoder) -> Coded | Fields:
    fields = {}
    for name, dtype, text in saved:
        if dtype[:1] not in "<|" or dtype[1:] not in NUMBER_TYPES:
            raise InvalidValue(f"the field {name!r} cannot hold {dtype!r}")
        fields[name] = _numbers(text, dtype, count)
    if (layout := layout_of(kind)) is None or decoder.upgrades(kind):
        lists = {name: numbers.tolist() for name, numbers in fields.items()}
        rows = ({name: each[at] for name, each in lists.items()} for at in range(count))
        return _as_stored(kind, Coded([decoder.built(kind, row) for row in rows], np.arange(count)))
    return {
        name: checked_numbers(
            f"{kind.__name__}.{name}", np.broadcast_to(numbers, count), layout[name]
        )
        for name, numbers in with_defaults(kind, fields).items()
    }


def _decode_objects(
    kind: type, column: dict[str, Any], count: int, decoder: Decoder
) -> Coded | Fields:
    palette = list(map(decoder.decode, column["values"]))
    codes = _numbers(column["codes"], _CODE, count) if len(palette) != 1 else np.zeros(count)
    if codes.max() >= len(palette):
        raise InvalidValue(f"it has no value number {codes.max()}")
    codes = codes.astype(np.intp)
    # Entities that shared a value get their own, if its type has become mutable or is upgraded.
    for at in _repeats(Coded(palette, codes), lambda x: needs_copy(x) or decoder.upgrades(type(x))):
        palette.append(decoder.decode(column["values"][codes[at]]))
        codes[at] = len(palette) - 1
    used, codes = np.unique(codes, return_inverse=True)
    values = Coded([palette[at] for at in used], codes)
    for value in values.palette:
        if error := misfiled(kind, value):
            raise error
    if kind in (Shape, LineCollider):
        sizes = [len(x.cells if kind is Shape else x.points) for x in values.palette]
        if (total := int(np.take(sizes, codes).sum())) > _MOST_POINTS:
            raise InvalidValue(
                f"it has {total:,} cells or points, over the limit of {_MOST_POINTS:,}"
            )
    return _as_stored(kind, values)


def _as_stored(kind: type, values: Coded) -> Coded | Fields:
    """A type may have become packed since the save was made."""
    layout = layout_of(kind)
    return values if layout is None else fields_of(layout, values.spelt_out())


def _text(numbers: Array, dtype: str) -> str:
    return base64.b64encode(numbers.astype(dtype, copy=False).tobytes()).decode()


def _numbers(text: str, dtype: str, count: int | None = None) -> Array:
    numbers = np.frombuffer(base64.b64decode(text, validate=True), dtype)
    if count is not None and len(numbers) != count:
        raise InvalidValue(f"it has {len(numbers):,} numbers where {count:,} belong")
    if numbers.dtype.kind == "b":
        return numbers.view(np.uint8) != 0  # type: ignore[no-any-return]
    return numbers.astype(numbers.dtype.newbyteorder("="))
