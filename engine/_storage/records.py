"""Forces, rays, welds and the like as records for the kernels, kept pointing at their rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._kernels.bodies import note_welding
from .._kernels.layout import BODY, HAS_LINES, HAS_POSITION, Array
from .built_ins import BUILT_INS, InTable, homes
from .bundles import Bundles
from .coded import Coded
from .growing import grown
from .links import Links
from .places import Places
from .rows import Rows
from .tables import Tables

_TABLED = homes(InTable)
_DTYPES = {kind: home.dtype for kind, home in _TABLED.items()}


class RecordList:
    """This holds one record for each of some entities, without gaps. Place n is index n - 1."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.array: Array = np.zeros(4, dtype)
        self.places = Places()
        self.count = 0
        self.derived: Array | None = None
        """What a reader has worked out from the records. Any change to them discards it."""

    @property
    def records(self) -> Array:
        """The records that are in use."""
        return self.array[: self.count]

    def put(self, entity: int, *fields: float) -> None:
        """Add or replace an entity's record."""
        if not (place := self.places.get(entity)):
            place = self.count = self.count + 1
            self.array = grown(self.array, place)
            self.places.set(entity, place)
        self.array[place - 1] = (entity, *fields)
        self.derived = None

    def point(self, indexes: Array | int, rows: Array | int) -> None:
        """Have the records at these indexes name these rows."""
        self.array["row"][indexes] = rows
        self.derived = None

    def drop(self, entity: int) -> None:
        """Remove an entity's record, if it has one. The last record fills the gap."""
        if place := self.places.get(entity):
            self.count -= 1
            last = self.array[place - 1] = self.array.item(self.count)
            self.places.set(last[0], place)
            self.places.set(entity, 0)
            self.derived = None

    def put_many(self, records: Array) -> None:
        """Add or replace the records of distinct entities. New ones go in order of rows."""
        records = records.take(np.argsort(records["row"]))
        ids = records["entity"].copy()
        places = self.places.get_many(ids)
        if len(new := (places == 0).nonzero()[0]):
            places[new] = np.arange(self.count + 1, self.count + 1 + len(new))
            self.count += len(new)
            self.array = grown(self.array, self.count)
            self.places.set_many(ids[new], places[new])
        self.array.put(places - 1, records)
        self.derived = None

    def drop_many(self, ids: Array) -> None:
        """Do `drop` for distinct entities."""
        places = self.places.get_many(ids)
        if len(gaps := places[places != 0].astype(np.intp) - 1):
            end, self.count = self.count, self.count - len(gaps)
            fillers = np.setdiff1d(np.arange(self.count, end), gaps, assume_unique=True)
            gaps = gaps[gaps < self.count]
            self.array[gaps] = self.array[fillers]
            self.places.set_many(self.array["entity"][gaps], gaps + 1)
            self.places.set_many(ids[places != 0], 0)
            self.derived = None


class Records:
    """`Records` follows the components whose home is a list of records or the welds.

    What they name may come later.
    """

    def __init__(self, bundles: Bundles, rows: Rows, tables: Tables, links: Links) -> None:
        self.lists = {kind: RecordList(dtype) for kind, dtype in _DTYPES.items()}
        self.welds = Welds(bundles)
        self._bundles, self._rows, self._tables, self._links = bundles, rows, tables, links

    def write(self, owner: int, kind: type, component: Any) -> None:
        """Follow a change to one of an entity's components, which is None if it has gone."""
        named = [] if component is None else BUILT_INS[kind].named_by(component)
        if kind not in _TABLED:
            self.welds.part((owner, kind))
            if named and all(rows := list(map(self._rows.places.get, named))):
                self.welds.join((owner, kind), *rows)
        elif component is None:
            self.lists[kind].drop(owner)
        else:
            target = named[0] if named else owner
            fields = _TABLED[kind].pack(component)
            self.lists[kind].put(owner, target, self._row_for(kind, target), *fields)

    def write_many(self, ids: Array, kind: type, values: Coded) -> None:
        """Do `write` for distinct entities. Only welds cost Python work for each."""
        if kind not in _TABLED:
            for owner, weld in zip(ids.tolist(), values.spelt_out(), strict=True):
                self.write(owner, kind, weld)
            return
        if not (is_present := values.is_present()).all():
            self.lists[kind].drop_many(ids[~is_present])
            ids, values = ids[is_present], values.of(is_present)
        if len(ids):
            samples = np.array([_sample(kind, value) for value in values.palette], _DTYPES[kind])
            records = samples.take(values.codes)
            targets = np.where(records["target"] < 0, ids, records["target"])
            records["entity"], records["target"] = ids, targets
            records["row"] = self._rows_for(kind, targets)
            self.lists[kind].put_many(records)

    def row_changed(self, entity: int) -> None:
        """Point the records at an entity's row, after it has gained or lost one, or a body."""
        for kind, listed in self.lists.items():
            if listed.count and (place := listed.places.get(entity)):
                target = listed.array["target"].item(place - 1)
                listed.point(place - 1, self._row_for(kind, target))
        if entity in self._links.owners:
            self._rewrite_those_that_name(entity)

    def rows_changed(self, ids: Array) -> None:
        """Do `row_changed` for many."""
        for kind, listed in self.lists.items():
            if listed.count:
                places = listed.places.get_many(ids)
                if len(at := places[places != 0] - 1):
                    listed.point(at, self._rows_for(kind, listed.array["target"][at]))
        for entity in self._links.named_among(ids):
            self._rewrite_those_that_name(entity)

    def _rewrite_those_that_name(self, entity: int) -> None:
        for kind, owners in self._links.owners[entity].items():
            for owner in owners if kind in BUILT_INS else ():
                self.write(owner, kind, self._tables.get(owner, kind))

    def _row_for(self, kind: type, target: int) -> int:
        row = self._rows.places.get(target)
        return row if self._bundles.traits_of[row] & _trait_for(kind) else 0

    def _rows_for(self, kind: type, targets: Array) -> Array:
        return self._rows.rows_of(targets, _trait_for(kind))


def _trait_for(kind: type) -> int:
    return BODY if _TABLED[kind].needs_body else HAS_POSITION | HAS_LINES


def _sample(kind: type, component: Any) -> tuple[float, ...]:
    """Return a record with no entity and no row. Its target is -1 if that is its own entity."""
    if component is None:
        return (0,) * len(_DTYPES[kind])
    return 0, (*BUILT_INS[kind].named_by(component), -1)[0], 0, *_TABLED[kind].pack(component)


class Welds:
    """`Welds` keeps the welds whose two entities both have rows. A weld's ends lie side by side."""

    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles
        self._first_end: dict[tuple[int, type], int] = {}
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self._first_end)

    def join(self, owner: tuple[int, type], a: int, b: int) -> None:
        """Weld two rows, on behalf of an entity's component."""
        bundles = self._bundles
        first = self._free.pop() if self._free else 2 * len(self) + 2  # ends 0 and 1 are blank
        self._first_end[owner] = first
        if first + 2 > len(bundles.weld_ends):
            bundles.replace(weld_ends=grown(bundles.weld_ends, first + 2))
        ends, heads = bundles.weld_ends, bundles.rows["weld"]
        for end, row, other in ((first, a, b), (first + 1, b, a)):
            ends[end] = other, heads[row], 0
            ends["previous"][heads[row]] = end
            heads[row] = end
            note_welding(bundles.bodies, bundles.logs, row)

    def part(self, owner: tuple[int, type]) -> None:
        """Break the weld that this component made, if it made one."""
        if not (first := self._first_end.pop(owner, 0)):
            return
        self._free.append(first)
        bundles, ends = self._bundles, self._bundles.weld_ends
        for end, far_end in ((first, first + 1), (first + 1, first)):
            _, following, previous = ends.item(end)
            row = ends["other"].item(far_end)
            ends["previous"][following] = previous
            if previous:
                ends["next"][previous] = following
            else:
                bundles.rows["weld"][row] = following
            note_welding(bundles.bodies, bundles.logs, row)

    def partners(self, row: int) -> Iterator[int]:
        """Yield the row at the other end of each weld on this one."""
        end = self._bundles.rows["weld"].item(row)
        while end:
            other, end, _ = self._bundles.weld_ends.item(end)
            yield other
