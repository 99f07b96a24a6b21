"""Who has which components, and their values: one table for each type, built-in or not.

A table is a mask on each page, with the values in one of three homes. Positions are in the rows, a
packed type's numbers are in a `PackedTable`, and any other object is in a column of its page.
"""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import repeat
from typing import Any

from ...components import Position
from ...components._packed import layout_of
from .._kernels.layout import PAGE_BITS, Array
from .built_ins import Parts
from .coded import Coded, coded, grouped
from .columns import Column, as_list, can_stand_for, values_at
from .packed_table import Fields, PackedTable
from .pages import BITS, WITHIN_PAGE, Spread, ids_in, offsets_in

Values = Coded | Fields | None
"""One type's values for many entities. Positions go to the rows instead, so they are None."""
Order = tuple[type, ...]


class Page:
    """A page has the entities of 256 neighbouring ids. It has no mask of 0 and no unused column."""

    __slots__ = ("alive", "columns", "masks", "orders")

    def __init__(
        self, alive: int, masks: dict[type, int], columns: dict[type, Column], orders: Column
    ) -> None:
        self.alive = alive
        self.masks = masks
        self.columns = columns
        self.orders = orders
        """Each entity's types in the order that it got them. Some may since have been removed."""

    def order_at(self, offset: int) -> Order:
        return self.orders[offset % len(self.orders)]  # type: ignore[no-any-return]

    def note_gain(self, offset: int, gained: Order, is_new: bool) -> None:
        """Put these types last in one entity's order."""
        order = _followed_by(() if is_new else self.order_at(offset), gained)
        if order != self.order_at(offset):
            is_alone = self.alive == BITS[offset]
            self.orders = orders = (order,) if is_alone else as_list(self.alive, self.orders)
            if type(orders) is list:
                orders[offset] = order

    def note_gains(self, gainers: int, gained: Order, are_new: bool) -> None:
        """Do `note_gain` for the entities of a mask."""
        offsets = offsets_in(gainers)
        if are_new or len(self.orders) == 1:
            order = _followed_by(() if are_new else self.orders[0], gained)
            if gainers == self.alive or self.orders == (order,):
                self.orders = (order,)
                return
            orders: Iterable[Order] = repeat(order)
        else:
            orders = map(_followed_by, values_at(self.orders, offsets), repeat(gained))
        self.orders = listed = as_list(self.alive, self.orders)
        any(map(listed.__setitem__, offsets, orders))


@lru_cache(maxsize=4096)
def _followed_by(order: Order, gained: Order) -> Order:
    return (*[kind for kind in order if kind not in gained], *gained)


NO_ORDERS: Column = ((),)
NO_PAGE = Page(0, {}, {}, NO_ORDERS)


class Tables:
    """`Tables` only keeps values. `Store` sees to all that follows from a change of them."""

    def __init__(self, position_of: Callable[[int], Position]) -> None:
        self.pages: dict[int, Page] = {}
        self.packed: dict[type, PackedTable] = {}
        self.readers: dict[type, Callable[[int], Any]] = {Position: position_of}
        """For each type that is not in columns, the function that gives an entity's value."""
        self.count = 0

    # One entity

    def __contains__(self, entity: int) -> bool:
        return self.pages.get(entity >> PAGE_BITS, NO_PAGE).alive & BITS[entity & WITHIN_PAGE] != 0

    def has(self, entity: int, kind: type) -> bool:
        """Tell whether an entity exists and has a component of this type."""
        masks = self.pages.get(entity >> PAGE_BITS, NO_PAGE).masks
        return masks.get(kind, 0) & BITS[entity & WITHIN_PAGE] != 0

    def get(self, entity: int, kind: type) -> Any:
        """Return an entity's component, or None."""
        page, at = self.pages.get(entity >> PAGE_BITS, NO_PAGE), entity & WITHIN_PAGE
        if not page.masks.get(kind, 0) & BITS[at]:
            return None
        if (column := page.columns.get(kind)) is None:
            return self.readers[kind](entity)
        return column[at] if len(column) > 1 else column[0]

    def kinds_of(self, entity: int) -> list[type]:
        """Return the types of an entity's components."""
        masks, bit = self.pages.get(entity >> PAGE_BITS, NO_PAGE).masks, BITS[entity & WITHIN_PAGE]
        return [kind for kind, mask in masks.items() if mask & bit]

    def parts(
        self,
        entity: int,
        among: Collection[type] | None = None,
        position_of: Callable[[int], Position] | None = None,
    ) -> Parts:
        """Return all of an entity's components, or those of some types, in the order of adding."""
        page, at = self.pages.get(entity >> PAGE_BITS, NO_PAGE), entity & WITHIN_PAGE
        bit, parts, masks, columns = BITS[at], {}, page.masks, page.columns
        for kind in page.orders[at % len(page.orders)] if page.alive & bit else ():
            if (among is None or kind in among) and masks.get(kind, 0) & bit:
                if kind in columns:
                    parts[kind] = columns[kind][at % len(columns[kind])]
                else:
                    given = kind is Position and position_of
                    parts[kind] = (given or self.readers[kind])(entity)
        return parts

    def matches(self, entity: int, types: Iterable[type], excluded: Iterable[type]) -> bool:
        """Tell whether `ids` would list an entity."""
        page = self.pages.get(entity >> PAGE_BITS, NO_PAGE)
        return _matching(page, types, excluded) & BITS[entity & WITHIN_PAGE] != 0

    def put(self, entity: int, parts: Parts) -> bool:
        """Give components to an entity, which may be new. Tell whether it or any type is new."""
        at = entity & WITHIN_PAGE
        page, bit = self.pages.get(entity >> PAGE_BITS) or self._page(entity >> PAGE_BITS), BITS[at]
        if is_new := not page.alive & bit:
            page.alive |= bit
            self.count += 1
        masks, columns = page.masks, page.columns
        gained: Order = ()
        for kind, value in parts.items():
            mask, column = masks.get(kind, 0), columns.get(kind)
            if type(column) is list:
                column[at] = value
            elif kind is Position:
                pass  # it is in the entity's row
            elif column is None and (table := self.table_for(kind)):
                table.put(entity, value)
            elif column is None or mask == bit:
                columns[kind] = (value,)
            elif len(column) > 1 or column[0] is not value:
                values = columns[kind] = as_list(mask, column)
                values[at] = value
            if not mask & bit:
                masks[kind] = mask | bit
                gained += (kind,)
        if has_grown := is_new or bool(gained):
            page.note_gain(at, gained, is_new)
        return has_grown

    def drop(self, entity: int, kinds: Iterable[type], *, for_good: bool) -> None:
        """Take away components that an entity has. `for_good`, they are all, and it goes too."""
        page, at = self.pages[entity >> PAGE_BITS], entity & WITHIN_PAGE
        masks, columns, bit = page.masks, page.columns, BITS[at]
        for kind in kinds:
            if kind in self.packed:
                self.packed[kind].drop(entity)
            column = columns.get(kind, ())
            if masks[kind] == bit or (len(column) > 1 and type(column) is not list):
                _vacate(page, kind, bit, (at,))
                continue
            masks[kind] ^= bit
            if type(column) is list:
                column[at] = None
        if for_good:
            self._end(entity >> PAGE_BITS, bit)

    # Many entities

    def ids(self, types: Iterable[type], excluded: Iterable[type] = ()) -> Array:
        """Return the sorted entities that have all of some types and none of others."""
        pages = self.pages
        return ids_in({n: x for n in sorted(pages) if (x := _matching(pages[n], types, excluded))})

    def count_of(self, kind: type) -> int:
        """Return how many entities have a component of this type."""
        return sum(page.masks.get(kind, 0).bit_count() for page in self.pages.values())

    def have(self, spread: Spread, kind: type | None) -> Array:
        """Do `has` for many. With no type, tell whether each exists."""
        pages = map(self.pages.get, spread.numbers, repeat(NO_PAGE))
        return spread.are_in([x.alive if kind is None else x.masks.get(kind, 0) for x in pages])

    def kinds_among(self, spread: Spread) -> dict[type, None]:
        """Return, as keys, the types that any of these entities has."""
        return {
            kind: None
            for number, chosen in spread.masks.items()
            for kind, mask in self.pages.get(number, NO_PAGE).masks.items()
            if mask & chosen
        }

    def objects(self, spread: Spread, kind: type) -> list[Any]:
        """Return each entity's component of a type, other than `Position`, that they all have."""
        if kind in self.packed:
            return self.packed[kind].objects(spread.ids)
        found: list[Any] = []
        offsets = spread.offsets.tolist()
        for number, run in spread.runs():
            found += values_at(self.pages[number].columns[kind], offsets[run])
        return found

    def coded(self, spread: Spread, kind: type) -> Coded:
        """Return these entities' objects of one type. A page's shared value is read only once."""
        values: list[Any] = []
        counts: list[int] = []
        for (number, run), chosen in zip(spread.runs(), spread.masks.values(), strict=True):
            page = self.pages.get(number, NO_PAGE)
            mask, column = page.masks.get(kind, 0), page.columns.get(kind, (None,))
            if not mask & chosen or (len(column) == 1 and mask & chosen == chosen):
                values.append(column[0] if mask & chosen else None)
                counts.append(run.stop - run.start)
            else:
                values += values_at(as_list(mask, column), spread.offsets[run].tolist())
                counts += [1] * (run.stop - run.start)
        palette, codes = coded(values)
        return Coded(palette, codes.repeat(counts))

    def groups(self, spread: Spread, among: Collection[type], changes: dict[type, Any]) -> Coded:
        """Return these entities' objects of some types, as `grouped` does, after some changes."""
        kept = [kind for kind in among if kind not in changes]
        kinds = [kind for kind in self.kinds_among(spread) if kind in kept] if kept else []
        columns = {kind: self.coded(spread, kind) for kind in kinds}
        columns |= {kind: column for kind, column in changes.items() if kind in among}
        return grouped(columns, len(spread.ids))

    def begin_many(self, spread: Spread, kinds: Order) -> None:
        """Make new entities, which are about to be given these types."""
        for number, chosen in spread.masks.items():
            page = self._page(number)
            page.alive |= chosen
            page.note_gains(chosen, kinds, are_new=True)
        self.count += len(spread.ids)

    def note_gains(self, spread: Spread, kind: type) -> None:
        """Put a type last in the order of each of these entities that is about to gain it."""
        for number, chosen in spread.masks.items():
            page = self.pages[number]
            if gainers := chosen & ~page.masks.get(kind, 0):
                page.note_gains(gainers, (kind,), are_new=False)

    def put_many(self, spread: Spread, kind: type, values: Values) -> None:
        """Give each of these entities a component of one type."""
        if isinstance(values, Coded):
            self._put_objects(spread, kind, values)
        elif values is not None and (table := self.table_for(kind)):
            table.put_many(spread.ids, values)
        for number, chosen in spread.masks.items():
            masks = self.pages[number].masks
            masks[kind] = masks.get(kind, 0) | chosen

    def drop_many(self, spread: Spread, kinds: Collection[type], *, for_good: bool) -> None:
        """Do `drop` for many, each of which may lack some of the types."""
        for kind in self.packed.keys() & kinds:
            self.packed[kind].drop_many(spread.ids)
        offsets = spread.offsets.tolist()
        for (number, run), chosen in zip(spread.runs(), spread.masks.values(), strict=True):
            page = self.pages[number]
            masks, columns = page.masks, page.columns
            for kind in kinds:
                mask = masks.get(kind, 0)
                if (left := mask & ~chosen) and len(columns.get(kind, ())) < 2:
                    masks[kind] = left  # the usual case, in which no object is let go
                elif left != mask:
                    _vacate(page, kind, chosen, offsets[run])
            if for_good:
                self._end(number, chosen)

    def set_page(self, number: int, page: Page) -> None:
        """Replace a page's masks and columns. Its rows and packed values are left to the caller."""
        self.count += page.alive.bit_count() - self.pages.get(number, NO_PAGE).alive.bit_count()
        self.pages[number] = page
        if not page.alive:
            del self.pages[number]

    def table_for(self, kind: type) -> PackedTable | None:
        """Return the table of a packed type, or None for any other type."""
        if kind not in self.packed and (layout := layout_of(kind)) is not None:
            table = PackedTable(kind, layout)
            self.readers[kind], self.packed[kind] = table.get, table
        return self.packed.get(kind)

    def _put_objects(self, spread: Spread, kind: type, values: Coded) -> None:
        shared: Column | None = tuple(values.palette) if len(values.palette) == 1 else None
        for (number, run), chosen in zip(spread.runs(), spread.masks.values(), strict=True):
            page = self.pages[number]
            mask, column = page.masks.get(kind, 0), page.columns.get(kind)
            if shared and column and len(column) == 1 and can_stand_for(column[0], shared[0]):
                shared = column
            elif shared and not mask & ~chosen:
                page.columns[kind] = shared
            else:
                listed = page.columns[kind] = as_list(mask, column)
                offsets = spread.offsets[run].tolist()
                any(map(listed.__setitem__, offsets, values.of(run).spelt_out()))

    def _page(self, number: int) -> Page:
        return self.pages.get(number) or self.pages.setdefault(number, Page(0, {}, {}, NO_ORDERS))

    def _end(self, number: int, going: int) -> None:
        page = self.pages[number]
        page.alive ^= going
        self.count -= going.bit_count()
        if not page.alive:
            del self.pages[number]


def _matching(page: Page, types: Iterable[type], excluded: Iterable[type]) -> int:
    found = page.alive
    for kind in types:
        found &= page.masks.get(kind, 0)
    for kind in excluded:
        found &= ~page.masks.get(kind, 0)
    return found


def _vacate(page: Page, kind: type, going: int, offsets: Iterable[int]) -> None:
    """Take some entities out of one type's mask and column, and let go of their objects."""
    column = page.columns.get(kind)
    if not (mask := page.masks[kind] & ~going):
        del page.masks[kind]
        page.columns.pop(kind, None)
        return
    page.masks[kind] = mask
    if column and len(column) > 1:
        values = page.columns[kind] = as_list(mask, column)
        any(map(values.__setitem__, offsets, repeat(None)))
