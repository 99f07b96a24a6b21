"""One type's objects on one page.

A column is a tuple of one value, which all its entities share, or else has a value at each entity's
offset and None at the rest. Snapshots share the tuples, so a column becomes a list to be changed.
"""

from collections.abc import Sequence
from dataclasses import fields
from itertools import compress
from operator import is_not
from typing import Any

from ...components import LineCollider, Ray
from .built_ins import BUILT_IN_TYPES
from .pages import BITS, PAGE_SIZE, offsets_in

Column = Sequence[Any]

_INTERCHANGEABLE = BUILT_IN_TYPES - {LineCollider, Ray}  # those two compare without `remainders`


def as_list(mask: int, column: Column | None) -> list[Any]:
    """Return a column that can be changed, which is the column itself if it is a list."""
    if type(column) is list:
        return column
    values = [None] * PAGE_SIZE
    if column and len(column) > 1:
        values[: len(column)] = column
    elif column:
        for offset in offsets_in(mask):
            values[offset] = column[0]
    return values


def values_at(column: Column, offsets: Sequence[int]) -> list[Any]:
    """Return the values of the entities at these offsets, which must all have one."""
    if len(column) == 1:
        return [column[0]] * len(offsets)
    return list(map(column.__getitem__, offsets))


def differing(mask: int, column: Column, other: Column) -> int:
    """Return the mask of those of these entities whose objects differ between two columns."""
    if column is other or not mask:
        return 0
    if len(column) == len(other) == 1:
        return 0 if column[0] is other[0] else mask
    first, second = (tuple(x) * PAGE_SIZE if len(x) == 1 else x for x in (column, other))
    return sum(compress(BITS, map(is_not, first, second))) & mask


def can_stand_for(kept: Any, value: Any) -> bool:
    """Tell whether a value that is kept already can serve for another that many are to share."""
    kind = type(value)
    if kept is value or type(kept) is not kind:
        return kept is value
    options = vars(kind).get("__dataclass_params__")
    is_frozen = options is not None and options.frozen and kind.__bases__ == (object,)
    is_tag = is_frozen and not (fields(kind) or getattr(value, "__dict__", None))
    return (kind in _INTERCHANGEABLE or is_tag) and kept == value
