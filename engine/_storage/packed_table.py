"""The values of one packed type, in an array for each field."""

from collections.abc import Iterable
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from .._kernels.layout import Array
from .growing import grown
from .places import Places

Fields = dict[str, Array]
"""Many packed values, as an array for each field."""

_new = object.__new__
_set = object.__setattr__


class PackedTable:
    """The table's columns are in no order, and have gaps. Place 0 is nobody's."""

    def __init__(self, kind: type, layout: np.dtype[Any]) -> None:
        self.layout = layout
        self.places = Places()
        self._kind = kind
        self._columns: Fields = {name: np.zeros(1, layout[name]) for name in layout.names or ()}
        self._readers = [(name, column.item) for name, column in self._columns.items()]
        self._used = 1
        self._free: list[int] = []

    def get(self, entity: int) -> Any:
        """Return an entity's value as a new object. None of the game's code runs."""
        place = self.places.get(entity)
        value: Any = _new(self._kind)
        for name, number_in in self._readers:
            _set(value, name, number_in(place))
        return value

    def put(self, entity: int, value: Any) -> None:
        """Add or replace an entity's value."""
        if not (place := self.places.get(entity)):
            place = self._free.pop() if self._free else self._extend(1)
            self.places.set(entity, place)
        for name, column in self._columns.items():
            column[place] = getattr(value, name)

    def drop(self, entity: int) -> None:
        """Remove the value of an entity that has one."""
        self._free.append(self.places.get(entity))
        self.places.set(entity, 0)

    def read(self, places: Array) -> Fields:
        """Return copies of the values in these places."""
        indexes = places.astype(np.intp)
        return {name: column.take(indexes) for name, column in self._columns.items()}

    def write(self, places: Array, fields: Fields) -> None:
        """Replace the values in these places."""
        indexes = places.astype(np.intp)
        for name, column in self._columns.items():
            column[indexes] = fields[name]

    def objects(self, ids: Array) -> list[Any]:
        """Do `get` for many, with no Python frame for each."""
        values: list[Any] = list(map(_new, repeat(self._kind, len(ids))))
        for name, numbers in self.read(self.places.get_many(ids)).items():
            any(map(_set, values, repeat(name), numbers.tolist()))  # each gives None, so all run
        return values

    def put_many(self, ids: Array, fields: Fields) -> None:
        """Do `put` for each of some distinct entities."""
        places = self.places.get_many(ids)
        if len(newcomers := (places == 0).nonzero()[0]):
            places[newcomers] = self._take(len(newcomers))
            self.places.set_many(ids[newcomers], places[newcomers])
        self.write(places, fields)

    def drop_many(self, ids: Array) -> None:
        """Remove the values of those of these entities that have one."""
        places = self.places.get_many(ids)
        self._free += places[places != 0].tolist()
        self.places.set_many(ids[places != 0], 0)

    def bytes_on(self, numbers: Iterable[int]) -> bytes:
        """Return the values on these pages as records, by id. Equal values have equal bytes."""
        places = self.places.on_pages(numbers)
        records = np.empty(len(places), self.layout)
        for name, values in self.read(places).items():
            if values.dtype.kind in "fc":
                for part in (values.real, values.imag) if values.dtype.kind == "c" else (values,):
                    part[np.isnan(part)] = np.nan
            records[name] = values
        return records.tobytes()

    def put_bytes(self, ids: Array, data: bytes) -> None:
        """Give entities the values that `bytes_on` returned."""
        records = np.ndarray(len(ids), self.layout, data)
        self.put_many(ids, {name: records[name] for name in self._columns})

    def _take(self, count: int) -> Array:
        kept = max(len(self._free) - count, 0)
        reused, self._free[kept:] = self._free[kept:], []
        first = self._extend(count - len(reused))
        return np.concatenate([np.array(reused, np.intp), np.arange(first, self._used)])

    def _extend(self, count: int) -> int:
        """Make this many new places, and return the first."""
        first, self._used = self._used, self._used + count
        for name, column in self._columns.items():
            self._columns[name] = grown(column, self._used)
        self._readers = [(name, column.item) for name, column in self._columns.items()]
        return first


def fields_of(layout: np.dtype[Any], values: list[Any]) -> Fields:
    """Return packed objects as an array for each field."""
    return {
        name: np.fromiter(map(attrgetter(name), values), layout[name], len(values))
        for name in layout.names or ()
    }
